//! The teacher: an SVM on a power of the normalized minimum kernel over all the patterns. It is
//! accurate, but needs the training graphs at run time, so only its answers reach the device.

use rayon::prelude::*;

use super::catalog::{Catalog, Counts};
use super::overlap::Overlap;
use crate::evaluate::svm::{self, Svm};

use crate::vector::{LANES, Lanes, total, vectorized};

/// There is a machine for each pair of classes, so with more than this there is no teacher.
pub const MOST_CLASSES: usize = 40;
/// The SVM's C.
const COST: f32 = 3.0;

/// The teacher's settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// The power of the kernel, up to 7. A higher one heeds only the most similar graphs.
    pub power: u32,
    /// The logit of a decision value of 1.
    pub sharpness: f32,
}

/// A kernel value to a power of up to 7, in a form that vectorizes.
#[inline(always)]
pub fn raise(value: f32, power: u32) -> f32 {
    let square = value * value;
    let factor = |bit: u32, factor: f32| if power & bit == 0 { 1.0 } else { factor };
    factor(1, value) * factor(2, square) * factor(4, square * square)
}

/// The kernel between any graph and a list of graphs.
struct Similarity {
    overlap: Overlap,
    /// One over the root of each listed graph's overlap with itself.
    scales: Vec<f32>,
    /// The patterns that each node shows.
    levels: usize,
    power: u32,
}

impl Similarity {
    fn new(catalog: &Catalog, graphs: &[&Counts], power: u32) -> Self {
        let levels = catalog
            .sources
            .iter()
            .map(|source| source.kernel.levels().len())
            .sum();
        let scales = graphs.iter().map(|counts| scale(counts, levels)).collect();
        Self {
            overlap: Overlap::new(graphs, catalog.patterns.len()),
            scales,
            levels,
            power,
        }
    }

    fn row(&self, counts: &Counts, overlaps: &mut Vec<u16>, row: &mut [f32]) {
        self.overlap.row(counts, overlaps);
        normalize(
            overlaps,
            &self.scales,
            scale(counts, self.levels),
            self.power,
            row,
        );
    }
}

fn scale(counts: &Counts, levels: usize) -> f32 {
    1.0 / ((counts.nodes * levels).max(1) as f32).sqrt()
}

/// The graphs' Gram matrix.
pub fn gram(catalog: &Catalog, graphs: &[&Counts], power: u32) -> Vec<f32> {
    let similarity = Similarity::new(catalog, graphs, power);
    let mut gram = vec![0.0; graphs.len() * graphs.len()];
    gram.par_chunks_mut(graphs.len())
        .zip(graphs)
        .for_each_init(Vec::new, |overlaps, (row, counts)| {
            similarity.row(counts, overlaps, row)
        });
    gram
}

/// Fits the SVM to some rows of a Gram matrix.
pub fn fit(gram: &[f32], indices: &[usize], classes: &[usize], class_weights: &[f32]) -> Svm {
    let costs: Vec<f32> = class_weights.iter().map(|weight| COST * weight).collect();
    Svm::fit(&svm::Problem {
        gram,
        size: classes.len(),
        indices,
        classes,
        costs: &costs,
    })
}

/// Couples each pair's decision value into probabilities (Price, Knerr, Personnaz and Dreyfus).
pub fn probabilities(
    svm: &Svm,
    decisions: impl Iterator<Item = f32>,
    sharpness: f32,
    probabilities: &mut [f32],
) {
    // A class's probability is one over the sum of every class's odds against it.
    probabilities.fill(0.0);
    for (pair, decision) in svm.pairs.iter().zip(decisions) {
        let odds = libm::expf((sharpness * decision).clamp(-20.0, 20.0));
        probabilities[pair.classes[0]] += 1.0 / odds;
        probabilities[pair.classes[1]] += odds;
    }
    probabilities
        .iter_mut()
        .filter(|against| **against > 0.0)
        .for_each(|against| *against = 1.0 / (1.0 + *against));
    let sum = probabilities.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    probabilities
        .iter_mut()
        .for_each(|probability| *probability /= sum);
}

pub struct Teacher {
    svm: Svm,
    /// With the support graphs, class by class, each class padded to whole groups of lanes.
    similarity: Similarity,
    /// For each pair and each of its classes: the first group of lanes, and the coefficients.
    coefficients: Vec<[(usize, Vec<Lanes>); 2]>,
    sharpness: f32,
}

/// Memory that one thread reuses from graph to graph.
#[derive(Default)]
pub struct Desk {
    overlaps: Vec<u16>,
    row: Vec<f32>,
}

impl Teacher {
    pub fn new(
        catalog: &Catalog,
        counts: &[Counts],
        classes: &[usize],
        class_weights: &[f32],
        Tuning { power, sharpness }: Tuning,
    ) -> Self {
        let everyone: Vec<usize> = (0..counts.len()).collect();
        let svm = fit(
            &gram(catalog, &counts.iter().collect::<Vec<&Counts>>(), power),
            &everyone,
            classes,
            class_weights,
        );
        let mut supports = vec![false; counts.len()];
        svm.pairs
            .iter()
            .flat_map(|pair| &pair.support)
            .for_each(|&graph| supports[graph] = true);
        let padding = Counts::default();
        let (mut listed, mut places, mut starts) = (Vec::new(), vec![0; counts.len()], vec![0]);
        for class in 0..class_weights.len() {
            for &graph in everyone
                .iter()
                .filter(|&&graph| supports[graph] && classes[graph] == class)
            {
                places[graph] = listed.len();
                listed.push(&counts[graph]);
            }
            listed.resize(listed.len().next_multiple_of(LANES), &padding);
            starts.push(listed.len() / LANES);
        }
        let side = |pair: &svm::Pair, class: usize| {
            let mut lanes = vec![[0.0; LANES]; starts[class + 1] - starts[class]];
            for (&graph, &coefficient) in pair
                .support
                .iter()
                .zip(&pair.coefficients)
                .filter(|(graph, _)| classes[**graph] == class)
            {
                lanes.as_flattened_mut()[places[graph] - starts[class] * LANES] = coefficient;
            }
            (starts[class], lanes)
        };
        let coefficients = svm
            .pairs
            .iter()
            .map(|pair| pair.classes.map(|class| side(pair, class)))
            .collect();
        Self {
            similarity: Similarity::new(catalog, &listed, power),
            coefficients,
            svm,
            sharpness,
        }
    }

    /// Writes each class's probability.
    pub fn answer(&self, counts: &Counts, Desk { overlaps, row }: &mut Desk, answer: &mut [f32]) {
        row.resize(self.similarity.scales.len(), 0.0);
        self.similarity.row(counts, overlaps, row);
        let part = |(start, coefficients): &(usize, Vec<Lanes>)| {
            dot(coefficients, &row.as_chunks().0[*start..])
        };
        let decisions = self
            .svm
            .pairs
            .iter()
            .zip(&self.coefficients)
            .map(|(pair, [first, second])| part(first) + part(second) + pair.bias);
        probabilities(&self.svm, decisions, self.sharpness, answer);
    }
}

vectorized! {
    fn normalize(overlaps: &[u16], scales: &[f32], scale: f32, power: u32, row: &mut [f32]) {
        for ((value, &overlap), other) in row.iter_mut().zip(overlaps).zip(scales) {
            *value = raise(f32::from(overlap) * (scale * other), power);
        }
    }
}

vectorized! {
    fn dot(a: &[Lanes], b: &[Lanes]) -> f32 {
        let mut sum = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            sum = std::array::from_fn(|lane| sum[lane] + a[lane] * b[lane]);
        }
        total(sum)
    }
}
