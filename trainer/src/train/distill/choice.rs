//! Choosing the kernels and the teacher's settings, by cross-validating teachers on a sample of
//! the training graphs. That has ten times the graphs of the validation set to go by.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::catalog::{Catalog, Counts, Source};
use super::teacher::{self, Tuning};
use crate::input::LabeledGraph;
use crate::train::problem::Problem;
use crate::train::{Preset, Stage, TrainOptions};
use crate::vector::Random;

const SAMPLE: usize = 1200;
const FOLDS: usize = 4;
const POWERS: [u32; 3] = [1, 3, 6];
const SHARPNESSES: [f32; 4] = [1.5, 2.0, 3.0, 4.0];
/// A costlier choice must beat the Brier score of a cheaper one by this share.
const MARGIN: f32 = 0.01;

/// The sets of sharp kernels to choose among, the cheapest on the device first. There are none if
/// the options call for the paper's kind of training.
pub fn choices(options: &TrainOptions) -> Option<Vec<Vec<Source>>> {
    if options.preset != Preset::Default || options.layers.is_some_and(|layers| layers > 1) {
        return None;
    }
    if !options.kernels.is_empty() {
        return Some(vec![
            options
                .kernels
                .iter()
                .map(Source::of)
                .collect::<Option<_>>()?,
        ]);
    }
    let rooted = |radius: usize| format!("rooted-wl:h={radius}");
    let ego = |from: usize, radius: usize, labeled: bool| {
        let radii: Vec<String> = (from.min(radius)..=radius)
            .map(|radius| radius.to_string())
            .collect();
        format!("ego-match:radii={},labeled={labeled}", radii.join("/"))
    };
    let far = options.radius.unwrap_or(2);
    let near = options.radius.unwrap_or(1);
    let mut lists = vec![vec![rooted(far), ego(1, far, false)]];
    if !options.without.contains(&Stage::KernelChoice) {
        let cheaper = [
            vec![rooted(near)],
            vec![rooted(far)],
            vec![rooted(options.radius.unwrap_or(3))],
            vec![rooted(near), ego(1, near, false)],
            vec![ego(0, far, true)],
        ];
        lists.splice(0..0, cheaper);
        lists.push(vec![ego(1, far, false)]);
        lists.dedup();
    }
    let source =
        |spec: &String| Source::of(&spec.parse().expect("a valid spec")).expect("a sharp kernel");
    Some(
        lists
            .iter()
            .map(|specs| specs.iter().map(source).collect())
            .collect(),
    )
}

/// The graphs to go by: shuffled, then class by class so that the folds are stratified. On skewed
/// data, no class takes more than its even share.
fn sample(problem: &Problem, random: &mut Random) -> Vec<usize> {
    let classes = &problem.training.classes;
    let mut sample: Vec<usize> = (0..classes.len()).collect();
    sample.shuffle(random);
    let share = if problem.skewed && classes.len() > SAMPLE {
        SAMPLE.div_ceil(problem.class_counts.len())
    } else {
        SAMPLE
    };
    let mut taken = vec![0; problem.class_counts.len()];
    sample.retain(|&graph| {
        taken[classes[graph]] += 1;
        taken[classes[graph]] <= share
    });
    sample.truncate(SAMPLE);
    sample.sort_by_key(|&graph| classes[graph]);
    sample
}

/// The best of `choices`, which are not none, with its teacher's settings.
pub fn choose(
    problem: &Problem,
    mut choices: Vec<Vec<Source>>,
    most_nodes: usize,
    random: &mut Random,
) -> (Vec<Source>, Tuning) {
    if problem.class_names.len() > teacher::MOST_CLASSES {
        // Nothing can judge, so pruning gets the widest choice.
        choices.sort_by_key(Vec::len);
        return (choices.pop().expect("there are choices"), Tuning::default());
    }
    let sample = sample(problem, random);
    let graphs: Vec<LabeledGraph> = sample
        .iter()
        .map(|&graph| problem.training.graphs[graph].clone())
        .collect();
    let classes: Vec<usize> = sample
        .iter()
        .map(|&graph| problem.training.classes[graph])
        .collect();
    let weights = problem.weights_among(&classes);
    let mut best: Option<(f32, Vec<Source>, Tuning)> = None;
    for sources in choices {
        let (catalog, counts) = Catalog::new(sources, &graphs);
        // Patterns too large to be masks are of no use to the student.
        if best.is_some() && !has_drawable_pattern(&catalog, &graphs, most_nodes) {
            continue;
        }
        let plain = teacher::gram(&catalog, &counts.iter().collect::<Vec<&Counts>>(), 1);
        let scores = POWERS.into_iter().flat_map(|power| {
            let gram: Vec<f32> = plain
                .iter()
                .map(|&value| teacher::raise(value, power))
                .collect();
            let tunings = SHARPNESSES.map(|sharpness| Tuning { power, sharpness });
            brier_scores(&gram, &classes, &weights)
                .into_iter()
                .zip(tunings)
        });
        let (score, tuning) = scores
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are settings");
        if best
            .as_ref()
            .is_none_or(|(lowest, ..)| score < lowest * (1.0 - MARGIN))
        {
            best = Some((score, catalog.sources, tuning));
        }
    }
    let (_, sources, tuning) = best.expect("there are choices");
    (sources, tuning)
}

fn has_drawable_pattern(catalog: &Catalog, graphs: &[LabeledGraph], most_nodes: usize) -> bool {
    let drawable = |(graph, source): (&LabeledGraph, &Source)| {
        let mut found = Vec::new();
        source.kernel.sightings(graph.subgraph(), &mut found);
        found.into_iter().take(64).any(|sighting| {
            source.kernel.cut(graph.subgraph(), sighting).labels.len() <= most_nodes
        })
    };
    graphs
        .iter()
        .flat_map(|graph| catalog.sources.iter().map(move |source| (graph, source)))
        .any(drawable)
}

/// The cross-validated squared error of the teacher's probabilities, at each sharpness.
fn brier_scores(gram: &[f32], classes: &[usize], weights: &[f32]) -> [f32; SHARPNESSES.len()] {
    let of_fold = |fold: usize| {
        let (held, rest): (Vec<usize>, Vec<usize>) =
            (0..classes.len()).partition(|graph| graph % FOLDS == fold);
        let svm = teacher::fit(gram, &rest, classes, weights);
        let (mut answer, mut sums) = (vec![0.0; weights.len()], [0.0; SHARPNESSES.len()]);
        for graph in held {
            let decisions = svm.decisions(&gram[graph * classes.len()..]);
            for (sum, sharpness) in sums.iter_mut().zip(SHARPNESSES) {
                teacher::probabilities(&svm, decisions.iter().copied(), sharpness, &mut answer);
                answer[classes[graph]] -= 1.0;
                *sum +=
                    weights[classes[graph]] * answer.iter().map(|miss| miss * miss).sum::<f32>();
            }
        }
        sums
    };
    let folds: Vec<_> = (0..FOLDS).into_par_iter().map(of_fold).collect();
    std::array::from_fn(|setting| folds.iter().map(|sums| sums[setting]).sum())
}
