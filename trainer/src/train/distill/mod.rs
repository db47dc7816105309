//! The default preset: exact-match masks drawn from the data, and an MLP distilled from an SVM.
//!
//! The stages, in order: [`choice`] of kernels, the [`catalog`] of patterns, [`candidates`], the
//! [`teacher`] and its [`synthetic`] graphs, then the [`student`]'s [`course`], which [`prune`]s
//! the masks to a budget and [`refine`]s them by DRD.

mod candidates;
mod catalog;
mod choice;
mod course;
mod lessons;
mod overlap;
mod prune;
mod refine;
mod student;
mod synthetic;
mod teacher;

use rayon::prelude::*;

pub use choice::choices;

use super::budget::Budget;
use super::problem::{Examples, Problem};
use super::{DEFAULT_JSD_WEIGHT, Monitor, Stage, TrainOptions, Trained};
use crate::model::mask::MAX_MASK_NODES;
use crate::vector::random;
use crate::{Error, Result};
use candidates::Candidates;
use catalog::{Catalog, Counter, Counts, Source};
use course::Course;
use lessons::Lessons;
use prune::Pruner;
use refine::Refinement;
use student::{Regimen, Student};
use synthetic::Generator;
use teacher::{Desk, Teacher};

/// The budget when the user sets neither flash nor masks.
const FLASH_BYTES: usize = 16 * 1024;
/// The teacher's cost is quadratic. With more graphs than this, the student learns alone.
const MOST_TAUGHT_GRAPHS: usize = 6000;
/// The lessons on which DRD judges edits.
const JURY: usize = 8000;

pub fn train(
    problem: &Problem,
    choices: Vec<Vec<Source>>,
    options: &TrainOptions,
    monitor: &mut dyn Monitor,
) -> Result<Trained> {
    let (training, mut random) = (&problem.training, random(options.seed, 3));
    let mut budget = Budget::of(options);
    let most_nodes = options.mask_nodes.unwrap_or(MAX_MASK_NODES);
    let choices = prune::affordable(problem, choices, budget)?;
    let (sources, tuning) = choice::choose(problem, choices, most_nodes, &mut random);
    let (catalog, counts) = Catalog::new(sources, &training.graphs);
    let candidates = Candidates::new(problem, &catalog, &counts, most_nodes);
    if candidates.all.is_empty() {
        return Err(Error::input(format_args!(
            "no pattern of these kernels fits in a mask of {most_nodes} nodes; add --kernel rooted-wl"
        )));
    }
    if options.flash_bytes.is_none() && options.masks.is_none() {
        // Names and the output layer can be large themselves, and must leave room for masks.
        budget.flash_bytes = FLASH_BYTES.max(
            2 * prune::smallest(problem, &catalog.sources[0], 16)?
                .bytes()
                .len(),
        );
    }
    let most_masks = options.masks.unwrap_or(usize::MAX);
    let hidden = options
        .hidden
        .unwrap_or_else(|| prune::hidden_units(problem, &candidates, budget, most_masks));
    let pruner = Pruner {
        problem,
        sources: &catalog.sources,
        candidates: &candidates,
        budget,
        most_masks,
        hidden,
    };

    let mut lessons = real_lessons(problem, training, &counts, &candidates);
    let student = Student::new(
        candidates.all.len(),
        &lessons,
        hidden,
        options.activation.into(),
        &mut random,
    );
    let can_teach =
        counts.len() <= MOST_TAUGHT_GRAPHS && problem.class_names.len() <= teacher::MOST_CLASSES;
    let taught = can_teach && !options.without.contains(&Stage::Teacher);
    if taught {
        let teacher = Teacher::new(
            &catalog,
            &counts,
            &training.classes,
            &problem.class_weights(),
            tuning,
        );
        add_synthetic_lessons(
            &mut lessons,
            problem,
            &catalog,
            &candidates,
            &teacher,
            options.seed,
        );
    }
    drop(counts);
    let count = |counter: &mut Counter, graph: &crate::input::LabeledGraph| {
        catalog.count(graph.subgraph(), counter)
    };
    let validation: Vec<Counts> = problem
        .validation
        .graphs
        .par_iter()
        .map_init(Counter::default, count)
        .collect();
    let refinement = (!options.freeze_masks).then(|| Refinement {
        catalog: &catalog,
        candidates: &candidates,
        graphs: &training.graphs,
        jury: lessons.sample(JURY),
        labels: problem.input.labels(),
        most_nodes,
        jsd_weight: options.jsd_weight.unwrap_or(DEFAULT_JSD_WEIGHT),
    });
    let course = Course {
        pruner: &pruner,
        refinement,
        validation: real_lessons(problem, &problem.validation, &validation, &candidates),
        regimen: match (taught, hidden) {
            (false, _) => Regimen::ALONE,
            (true, ..=16) => Regimen::TAUGHT,
            (true, _) => Regimen::WIDE,
        },
        epochs: options
            .epochs
            .unwrap_or((500_000 / lessons.len()).clamp(20, 90)),
        patience: options.patience.unwrap_or(0),
        lessons,
    };
    course.run(student, monitor, &mut random)
}

/// Graphs with their true classes.
fn real_lessons(
    problem: &Problem,
    examples: &Examples,
    counts: &[Counts],
    candidates: &Candidates,
) -> Lessons {
    let (mut lessons, mut target) = (Lessons::default(), vec![0.0; problem.class_names.len()]);
    for (counts, &class) in counts.iter().zip(&examples.classes) {
        target[class] = 1.0;
        lessons.push(counts, candidates, &target);
        target[class] = 0.0;
    }
    lessons
}

/// Variations on the training graphs, with the teacher's answers.
fn add_synthetic_lessons(
    lessons: &mut Lessons,
    problem: &Problem,
    catalog: &Catalog,
    candidates: &Candidates,
    teacher: &Teacher,
    seed: u64,
) {
    /// Each block has a random stream of its own, so the number of threads does not matter.
    const BLOCK: usize = 500;
    let generator = Generator::new(problem);
    let total = generator.count();
    let block = |&first: &usize| {
        let mut random = random(seed, 1000 + first as u64);
        let (mut lessons, mut counter, mut desk) =
            (Lessons::default(), Counter::default(), Desk::default());
        let mut answer = vec![0.0; problem.class_names.len()];
        for number in first..total.min(first + BLOCK) {
            let counts =
                catalog.count(generator.make(number, &mut random).subgraph(), &mut counter);
            teacher.answer(&counts, &mut desk, &mut answer);
            lessons.push(&counts, candidates, &answer);
        }
        lessons
    };
    for firsts in (0..total).step_by(BLOCK).collect::<Vec<usize>>().chunks(32) {
        let blocks: Vec<Lessons> = firsts.par_iter().map(block).collect();
        blocks.iter().for_each(|block| lessons.append(block));
    }
}
