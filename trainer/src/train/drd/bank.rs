//! One kernel's masks in one layer, with the edit that each has on trial.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::plan::Plan;
use crate::Result;
use crate::kernel::compare::{Comparer, Opaque};
use crate::kernel::{KernelSpec, LayerInput};
use crate::model::Mask;
use crate::train::edit::{Draft, Edit, EditSampler, label_shares};
use crate::vector::{LANES, Random};

pub struct Learner {
    pub draft: Draft,
    sampler: EditSampler,
    edge_turn: bool,
    described: Opaque,
    /// The edit on trial, and the mask that it would give.
    pub trial: Option<(Edit, Opaque)>,
}

pub struct Bank {
    pub spec: KernelSpec,
    pub comparer: Box<dyn Comparer>,
    pub learners: Vec<Learner>,
    pub table: Opaque,
}

impl Bank {
    pub fn new(
        spec: &KernelSpec,
        masks: usize,
        input: &LayerInput<'_>,
        plan: &Plan,
        random: &mut Random,
    ) -> Result<Self> {
        let comparer = spec.kernel.comparer(input, random)?;
        let (levels, labels) = (
            comparer.levels(),
            if comparer.labeled() { input.labels } else { 1 },
        );
        let shares = label_shares(input.graphs, labels);
        let mut learners: Vec<Learner> = Vec::new();
        for number in 0..masks {
            let level = levels.iter().copied().cycle().nth(number);
            let draft = if plan.from_data {
                // A repeated mask is wasted, so try a few times for a new one.
                let cuts = (0..20).map(|_| cut(input, plan.mask_nodes, level, labels, random));
                let is_new = |draft: &Draft| learners.iter().all(|learner| learner.draft != *draft);
                cuts.enumerate()
                    .find(|(tried, draft)| *tried == 19 || is_new(draft))
                    .expect("the last try counts")
                    .1
            } else {
                Draft::random(plan.mask_nodes, level, random, |random| {
                    common_label(input, labels, random)
                })
            };
            let described = comparer.describe_mask(&draft.mask());
            learners.push(Learner {
                sampler: EditSampler::new(&draft, &shares),
                draft,
                described,
                edge_turn: false,
                trial: None,
            });
        }
        Ok(Self {
            spec: spec.clone(),
            table: comparer.new_table(),
            comparer,
            learners,
        })
    }

    pub fn groups(&self) -> usize {
        self.learners.len().div_ceil(LANES)
    }

    /// Puts a new edit on trial for each mask that has none: of an edge and of a label by turns.
    pub fn propose(&mut self, random: &mut Random) {
        for learner in self
            .learners
            .iter_mut()
            .filter(|learner| learner.trial.is_none())
        {
            learner.edge_turn = !learner.edge_turn;
            let edit = learner
                .sampler
                .draw(&learner.draft, learner.edge_turn, random);
            learner.trial = edit.map(|edit| {
                (
                    edit,
                    self.comparer.describe_mask(&learner.draft.mask_after(edit)),
                )
            });
        }
    }

    /// Fills the table: each group of masks as they are and then, `with_trials`, as edited.
    pub fn arrange(&mut self, with_trials: bool) {
        let mut lanes = Vec::with_capacity(2 * LANES * self.groups());
        for group in self.learners.chunks(LANES) {
            lanes.extend((0..LANES).map(|lane| Some(&group.get(lane)?.described)));
            if with_trials {
                lanes.extend((0..LANES).map(|lane| group.get(lane).map(Learner::edited)));
            }
        }
        self.comparer.arrange(&lanes, &mut self.table);
    }

    /// Puts a mask back to an earlier form.
    pub fn restore(&mut self, mask: usize, draft: &Draft) {
        let learner = &mut self.learners[mask];
        (learner.described, learner.trial) = (self.comparer.describe_mask(&draft.mask()), None);
        learner.draft.clone_from(draft);
    }
}

impl Learner {
    fn edited(&self) -> &Opaque {
        self.trial
            .as_ref()
            .map_or(&self.described, |(_, edited)| edited)
    }

    /// Ends the trial. The edit is made if it does not raise the loss; returns whether it was.
    pub fn conclude(&mut self, loss_change: f32) -> bool {
        let Some((edit, edited)) = self.trial.take() else {
            return false;
        };
        self.sampler.learn(&self.draft, edit, loss_change);
        let accepted = loss_change <= 0.0;
        if accepted {
            self.draft.apply(edit);
            self.described = edited;
        }
        accepted
    }
}

/// The nodes nearest to a random node of the data.
fn cut(
    input: &LayerInput<'_>,
    nodes: usize,
    level: Option<u8>,
    labels: usize,
    random: &mut Random,
) -> Draft {
    let graph = input
        .graphs
        .choose(random)
        .expect("there are training graphs");
    let center = random.random_range(0..graph.labels.len()) as u16;
    let mut mask = Mask::cut(
        graph.subgraph(),
        center,
        level.unwrap_or(input.radius),
        true,
    );
    // No mask may hold the unknown label.
    mask.labels
        .iter_mut()
        .filter(|label| usize::from(**label) >= labels)
        .for_each(|label| *label = 0);
    Draft::of(&mask, nodes, level.is_some())
}

/// The label of a random node of the data.
fn common_label(input: &LayerInput<'_>, labels: usize, random: &mut Random) -> u16 {
    let label = input
        .graphs
        .choose(random)
        .and_then(|graph| graph.labels.choose(random));
    label
        .copied()
        .filter(|&label| usize::from(label) < labels)
        .unwrap_or(0)
}
