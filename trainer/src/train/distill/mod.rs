//! The default preset: exact-match masks drawn from the data, and an MLP distilled from an SVM.

mod candidates;
mod catalog;
mod course;
mod lessons;
mod overlap;
mod prune;
mod refine;
mod student;
mod synthetic;
mod teacher;

use gknn_core::internal::format::Input;
use rayon::prelude::*;

use super::budget::Budget;
use super::problem::Problem;
use super::{Monitor, Preset, Stage, TrainOptions, Trained, knob};
use crate::model::mask::MAX_MASK_NODES;
use crate::vector::random;
use crate::{Error, Result};
use candidates::Candidates;
use catalog::{Catalog, Counter, Counts, Source};
use course::Course;
use lessons::Lessons;
use prune::Pruner;
use refine::Refinement;
use student::{Restraint, Student};
use synthetic::Generator;
use teacher::{Desk, Teacher};

pub fn kernel_choices(options: &TrainOptions) -> Option<Vec<Vec<Source>>> {
    if options.preset != Preset::Default || options.layers.is_some_and(|layers| layers > 1) {
        return None;
    }
    let mut specs = options.kernels.clone();
    if specs.is_empty() {
        specs = ["rooted-wl", "ego-match"]
            .map(|spec| spec.parse().unwrap())
            .to_vec();
    }
    Some(vec![specs.iter().map(Source::of).collect::<Option<_>>()?])
}

fn lessons_of(
    counts: &[Counts],
    classes: &[usize],
    candidates: &Candidates,
    class_count: usize,
) -> Lessons {
    let mut lessons = Lessons::default();
    for (counts, &class) in counts.iter().zip(classes) {
        let target: Vec<f32> = (0..class_count)
            .map(|other| f32::from(other == class))
            .collect();
        lessons.push(counts, candidates, &target);
    }
    lessons
}

pub fn train(
    problem: &Problem,
    choices: &[Vec<Source>],
    options: &TrainOptions,
    monitor: &mut dyn Monitor,
) -> Result<Trained> {
    let (graphs, classes) = (&problem.training.graphs, problem.class_names.len());
    let (catalog, counts) = Catalog::new(choices[0].clone(), graphs);
    let most_nodes = options.mask_nodes.unwrap_or(MAX_MASK_NODES);
    let candidates = Candidates::new(problem, &catalog, &counts, most_nodes);
    if candidates.all.is_empty() {
        return Err(Error::input("no pattern"));
    }
    let mut lessons = lessons_of(&counts, &problem.training.classes, &candidates, classes);
    let validation: Vec<Counts> = problem
        .validation
        .graphs
        .par_iter()
        .map_init(Counter::default, |counter, graph| {
            catalog.count(graph.subgraph(), counter)
        })
        .collect();
    let hidden = options.hidden.unwrap_or(16);
    let mut random = random(options.seed, 3);
    let student = Student::new(
        candidates.all.len(),
        &lessons,
        hidden,
        options.activation.into(),
        &mut random,
    );
    let taught = !options.without.contains(&Stage::Teacher) && graphs.len() <= 6000;
    let mut order: Vec<u32> = (0..graphs.len() as u32).collect();
    if taught {
        let teacher = Teacher::new(
            &catalog,
            &counts,
            &problem.training.classes,
            &problem.class_weights(),
            knob("POWER", 3.0) as u32,
        );
        if knob("SAY", 0.0) > 0.0 {
            let mut answer = vec![0.0; classes];
            let logits = validation
                .iter()
                .map(|counts| {
                    teacher.answer(counts, &mut Desk::default(), &mut answer);
                    answer.iter().map(|p| p.max(1e-9).ln()).collect()
                })
                .collect();
            let verdict = super::judge::judge(problem, &logits);
            eprintln!(
                "STAT tacc {}\nSTAT tloss {}",
                verdict.accuracy, verdict.loss
            );
        }
        let cap = match problem.input.input {
            Input::Degrees { cap } => Some(cap),
            _ => None,
        };
        let generator = Generator::new(graphs, cap);
        let total =
            (graphs.len() * knob("PER", 40.0) as usize).max(knob("LEAST", 20000.0) as usize);
        let block = |block: usize| {
            let mut random = crate::vector::random(options.seed, 1000 + block as u64);
            let (mut lessons, mut counter, mut desk, mut answer) = (
                Lessons::default(),
                Counter::default(),
                Desk::default(),
                vec![0.0; classes],
            );
            for number in 1000 * block..total.min(1000 * (block + 1)) {
                let counts = catalog.count(
                    generator
                        .vary(number % graphs.len(), &mut random)
                        .subgraph(),
                    &mut counter,
                );
                teacher.answer(&counts, &mut desk, &mut answer);
                lessons.push(&counts, &candidates, &answer);
            }
            lessons
        };
        for blocks in (0..total.div_ceil(1000)).collect::<Vec<usize>>().chunks(16) {
            blocks
                .par_iter()
                .copied()
                .map(block)
                .collect::<Vec<Lessons>>()
                .iter()
                .for_each(|block| lessons.append(block));
        }
        order = order.repeat(1 + (knob("REAL", 0.0) * total as f32 / graphs.len() as f32) as usize);
        order.extend(graphs.len() as u32..lessons.len() as u32);
    }
    let mut budget = Budget::of(options);
    if options.flash_bytes.is_none() && options.masks.is_none() {
        budget.flash_bytes = 16 * 1024;
    }
    let pruner = Pruner {
        problem,
        sources: &catalog.sources,
        candidates: &candidates,
        budget,
        most_masks: options.masks.unwrap_or(usize::MAX),
        hidden,
    };
    let jury = lessons.sample(8000);
    let refinement = Refinement {
        catalog: &catalog,
        candidates: &candidates,
        graphs,
        jury: &jury,
        labels: problem.input.labels(),
        most_nodes,
        jsd_weight: options.jsd_weight.unwrap_or(1e-4),
    };
    let course = Course {
        pruner: &pruner,
        refinement: (!options.freeze_masks).then_some(refinement),
        lessons,
        order,
        validation: lessons_of(
            &validation,
            &problem.validation.classes,
            &candidates,
            classes,
        ),
        restraint: if taught {
            Restraint {
                weight_decay: knob("WD", 0.03),
                lasso: knob("LASSO", 0.01),
                dropout: knob("DROP", 0.0),
            }
        } else {
            Restraint {
                weight_decay: knob("WD", 0.3),
                lasso: knob("LASSO", 0.01),
                dropout: knob("DROP", 0.2),
            }
        },
        batch: knob("BATCH", 256.0) as usize,
        epochs: options.epochs.unwrap_or(if taught { 20 } else { 90 }),
        patience: options.patience.unwrap_or(0),
    };
    let trained = course.run(student, monitor, &mut random)?;
    if knob("SAY", 0.0) > 0.0 {
        let last = trained.history.epochs.last().unwrap();
        eprintln!(
            "STAT facc {}\nSTAT loss {}",
            last.validation_accuracy, last.validation_loss
        );
    }
    Ok(trained)
}
