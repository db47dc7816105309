//! Pruning the student's masks to a budget, and writing those that remain as a model.

use gknn_core::internal::format::MAX_MASKS;

use super::candidates::{Candidate, Candidates};
use super::catalog::Source;
use super::student::Student;
use crate::Result;
use crate::model::blueprint::{BankPlan, LayerPlan};
use crate::model::head::RealHead;
use crate::model::{Mask, Model};
use crate::train::budget::Budget;
use crate::train::problem::Problem;

/// A mask's key, and its share of the key table's directory.
const KEY_BYTES: f32 = 4.7;

/// The model of one mask of one node.
pub fn smallest(
    problem: &Problem,
    Source { spec, kernel }: &Source,
    hidden: usize,
) -> Result<Model> {
    let mask = Mask {
        labels: vec![0],
        edges: Vec::new(),
        level: kernel.levels()[0],
    };
    let bank = BankPlan {
        spec,
        comparer: &**kernel,
        radius: mask.level,
        masks: vec![mask],
    };
    let head = RealHead::blank(1, hidden, problem.class_names.len());
    Ok(problem
        .blueprint(
            vec![LayerPlan {
                banks: vec![bank],
                centroids: None,
            }],
            head,
        )
        .build()?
        .0)
}

/// The choices of kernels, less the kernels of which not even one mask fits the budget.
pub fn affordable(
    problem: &Problem,
    mut choices: Vec<Vec<Source>>,
    budget: Budget,
) -> Result<Vec<Vec<Source>>> {
    let cheapest = smallest(problem, &choices[0][0], 1)?;
    for sources in &mut choices {
        sources
            .retain(|source| smallest(problem, source, 1).is_ok_and(|model| budget.holds(&model)));
    }
    choices.retain(|sources| !sources.is_empty());
    if choices.is_empty() {
        Err(budget.refusal(&cheapest))
    } else {
        Ok(choices)
    }
}

/// The width of the MLP. Where all the candidates fit, the bytes left over widen it; a tight
/// budget narrows it, to keep more masks.
pub fn hidden_units(
    problem: &Problem,
    candidates: &Candidates,
    budget: Budget,
    most_masks: usize,
) -> usize {
    let names: usize = problem
        .class_names
        .iter()
        .chain(&problem.input.label_names)
        .map(|name| name.len() + 1)
        .sum();
    let room = budget.flash_bytes.saturating_sub(names);
    let unit_bytes = 8 + 2 * problem.class_names.len();
    let bytes = |hidden: usize| {
        let masks = candidates.all.iter().take(most_masks);
        masks
            .map(|candidate| mask_bytes(candidate, hidden))
            .sum::<f32>() as usize
            + hidden * unit_bytes
    };
    let tight = match room.min(budget.ram_bytes.saturating_mul(16)) {
        ..400 => 1,
        400..1500 => 4,
        1500..10_000 => 8,
        _ => 16,
    };
    [64, 48, 32, 16]
        .into_iter()
        .find(|&hidden| tight > 4 && bytes(hidden) <= room)
        .unwrap_or(tight)
}

fn mask_bytes(candidate: &Candidate, hidden: usize) -> f32 {
    hidden as f32 + KEY_BYTES + candidate.bits as f32 / 8.0
}

pub struct Pruner<'a> {
    pub problem: &'a Problem,
    pub sources: &'a [Source],
    pub candidates: &'a Candidates,
    pub budget: Budget,
    pub most_masks: usize,
    pub hidden: usize,
}

impl Pruner<'_> {
    /// The model of these candidates, whose rows `head` has in this order, and the position in
    /// `masks` of each of the model's masks.
    pub fn build(&self, masks: &[usize], mut head: RealHead) -> Result<(Model, Vec<usize>)> {
        let candidate = |input: usize| &self.candidates.all[masks[input]];
        let mut inputs: Vec<usize> = (0..masks.len()).collect();
        inputs.sort_by_key(|&input| candidate(input).source);
        head.weights = inputs
            .iter()
            .map(|&input| std::mem::take(&mut head.weights[input]))
            .collect();
        let banks = inputs
            .chunk_by(|&a, &b| candidate(a).source == candidate(b).source)
            .map(|inputs| {
                let Source { spec, kernel } = &self.sources[candidate(inputs[0]).source];
                let masks: Vec<_> = inputs
                    .iter()
                    .map(|&input| candidate(input).mask.clone())
                    .collect();
                let radius = masks.iter().map(|mask| mask.level).max().unwrap_or(0);
                BankPlan {
                    spec,
                    comparer: &**kernel,
                    radius,
                    masks,
                }
            });
        let layer = LayerPlan {
            banks: banks.collect(),
            centroids: None,
        };
        let (model, order) = self.problem.blueprint(vec![layer], head).build()?;
        Ok((model, order.into_iter().map(|mask| inputs[mask]).collect()))
    }

    /// The model that keeps only these of the student's inputs.
    fn trial(&self, student: &Student, inputs: &[usize]) -> Result<Model> {
        // A model's size does not depend on the values of its weights.
        let head = RealHead::blank(inputs.len(), self.hidden, self.problem.class_names.len());
        Ok(self
            .build(
                &inputs
                    .iter()
                    .map(|&input| student.masks[input])
                    .collect::<Vec<usize>>(),
                head,
            )?
            .0)
    }

    /// The student's inputs that could be in a model within the budget, the most useful per byte
    /// first.
    fn ranking(&self, student: &Student) -> Result<Vec<usize>> {
        let candidate = |input: usize| &self.candidates.all[student.masks[input]];
        let mut ranked: Vec<usize> = (0..student.masks.len()).collect();
        // A kernel's working memory may rule it out, whatever the number of its masks.
        let mut smallest: Option<Model> = None;
        for source in 0..self.sources.len() {
            let of_source = ranked
                .iter()
                .copied()
                .filter(|&input| candidate(input).source == source);
            if let Some(input) = of_source.min_by_key(|&input| candidate(input).bits) {
                let model = self.trial(student, &[input])?;
                if !self.budget.holds(&model) {
                    ranked.retain(|&input| candidate(input).source != source);
                    smallest.get_or_insert(model);
                }
            }
        }
        if let Some(smallest) = smallest.filter(|_| ranked.is_empty()) {
            return Err(self.budget.refusal(&smallest));
        }
        let worth =
            |input: usize| student.saliency(input) / mask_bytes(candidate(input), self.hidden);
        let worths: Vec<f32> = (0..student.masks.len()).map(worth).collect();
        ranked.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
        Ok(ranked)
    }

    /// Prunes one step, so that `steps_left` more such steps end within the budget.
    pub fn prune(&self, student: &mut Student, steps_left: usize) -> Result<()> {
        let mut ranked = self.ranking(student)?;
        let (mut fitting, mut failing) = (
            0,
            ranked
                .len()
                .min(self.most_masks)
                .min(MAX_MASKS)
                .min(self.budget.flash_bytes / self.hidden)
                + 1,
        );
        while fitting + 1 < failing {
            let middle = (fitting + failing) / 2;
            if self.budget.holds(&self.trial(student, &ranked[..middle])?) {
                fitting = middle;
            } else {
                failing = middle;
            }
        }
        if fitting == 0 {
            // The best mask is too large alone, and `ranking` has found that a smaller one is not.
            ranked.sort_by_key(|&input| self.candidates.all[student.masks[input]].bits);
            fitting = 1;
        }
        let ratio = libm::pow(
            ranked.len() as f64 / fitting as f64,
            steps_left as f64 / (steps_left + 1) as f64,
        );
        ranked.truncate((fitting as f64 * ratio) as usize);
        student.keep(&ranked);
        Ok(())
    }

    /// Whether the student as it is fits the budget.
    pub fn fits(&self, student: &Student) -> bool {
        self.build(&student.masks, student.head())
            .is_ok_and(|(model, _)| self.budget.holds(&model))
    }
}
