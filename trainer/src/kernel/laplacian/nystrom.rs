//! The levels of low-rank MLG: landmarks, and the features that overlaps with them give.

use gknn_core::internal::laplacian::bank::MAX_FEATURE;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::classes::{Classes, base_keys};
use super::describe::{Featured, Lens};
use super::table::{Float, OwnedGaussian, Table, Work};

/// How a level is rounded for keeping: not at all for a Gram matrix, and to 16 bits for a model.
pub trait Rounding: Float {
    /// Eigenvalues under this share of the largest would only magnify rounding errors.
    const EIGENVALUE_FLOOR: f64;

    /// A landmark as it comes back from storage.
    fn round_landmark(landmark: &OwnedGaussian<Self>) -> OwnedGaussian<Self>;

    /// Weights as multiples of a step, and that step.
    fn round_weights(weights: Vec<f64>) -> (Vec<Self>, Self);
}

impl Rounding for f64 {
    const EIGENVALUE_FLOOR: f64 = 1e-12;

    fn round_landmark(landmark: &OwnedGaussian<f64>) -> OwnedGaussian<f64> {
        landmark.clone()
    }

    fn round_weights(weights: Vec<f64>) -> (Vec<f64>, f64) {
        (weights, 1.0)
    }
}

/// Chooses landmarks among the classes of the level with the given number.
pub type Choose<'a> = &'a dyn Fn(usize, &Classes) -> Vec<usize>;

/// One fitted level.
pub struct Level<R: Float> {
    pub radius: u8,
    /// Before rounding.
    pub landmarks: Vec<OwnedGaussian<R>>,
    table: Table<R>,
    pub rank: usize,
    /// Landmark after landmark, its weight in each feature, as a multiple of `step`.
    pub weights: Vec<R>,
    pub step: R,
}

/// Each leading eigenvector over the root of its eigenvalue, as a [`Level`]'s rank and weights.
fn leading_directions(overlaps: DMatrix<f64>, rank: usize, floor: f64) -> (usize, Vec<f64>) {
    let eigen = overlaps.symmetric_eigen();
    let mut pairs: Vec<(f64, usize)> = eigen.eigenvalues.iter().copied().zip(0..).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let above_floor = pairs.partition_point(|pair| pair.0 > floor * pairs[0].0);
    let most = rank.min(above_floor).max(1);
    // Rounding alone would choose among the vectors of a repeated eigenvalue, so keep all or none.
    let is_clean_cut = |&kept: &usize| {
        (pairs.get(kept)).is_none_or(|next| next.0 < pairs[kept - 1].0 * (1.0 - 1e-6))
    };
    pairs.truncate((1..=most).rev().find(is_clean_cut).unwrap_or(most));
    let mut weights = Vec::new();
    for row in eigen.eigenvectors.row_iter() {
        let weight = |&(value, column): &(f64, usize)| row[column] / value.max(floor).sqrt();
        weights.extend(pairs.iter().map(weight));
    }
    (pairs.len(), weights)
}

impl<R: Rounding> Level<R> {
    fn new(radius: u8, landmarks: Vec<OwnedGaussian<R>>, rank: usize) -> Self {
        let rounded: Vec<_> = landmarks.iter().map(R::round_landmark).collect();
        let (table, count) = (Table::of(&rounded), rounded.len());
        let mut overlaps = vec![R::ZERO; count * count];
        (overlaps.par_chunks_mut(count).zip(&rounded))
            .for_each_init(Work::default, |work, (row, landmark)| {
                table.overlaps(landmark.view(), work, row)
            });
        let overlaps = DMatrix::from_iterator(count, count, overlaps.into_iter().map(Into::into));
        let (rank, weights) = leading_directions(overlaps, rank, R::EIGENVALUE_FLOOR);
        let (weights, step) = R::round_weights(weights);
        Self {
            radius,
            landmarks,
            table,
            rank,
            weights,
            step,
        }
    }

    /// The new features of some nodes, one after another.
    pub fn features(
        &self,
        lens: &Lens<R>,
        featured: &Featured<'_, R>,
        nodes: impl ExactSizeIterator<Item = usize>,
        work: &mut Work<R>,
    ) -> Vec<R> {
        let mut features = vec![R::ZERO; nodes.len() * self.rank];
        let mut rows = features.chunks_exact_mut(self.rank);
        let overlaps = &mut vec![R::ZERO; self.landmarks.len()];
        lens.egos(featured, nodes, self.radius, |ego| {
            self.table.overlaps(ego, work, overlaps);
            let row = rows.next().expect("a row per node");
            for (&overlap, weights) in overlaps.iter().zip(self.weights.chunks_exact(self.rank)) {
                for (sum, &weight) in row.iter_mut().zip(weights) {
                    *sum = *sum + overlap * weight;
                }
            }
        });
        let (low, high) = (R::from(-MAX_FEATURE), R::from(MAX_FEATURE));
        for feature in &mut features {
            *feature = nalgebra::clamp(*feature * self.step, low, high);
        }
        features
    }
}

/// Fits a level for each radius to the first `fitted` graphs, and takes all graphs from their base
/// features to those of the last level.
pub fn fit<R: Rounding>(
    lens: &Lens<R>,
    graphs: &mut [Featured<'_, R>],
    fitted: usize,
    radii: &[u8],
    rank: usize,
    choose: Choose<'_>,
) -> Vec<Level<R>> {
    let mut keys: Vec<Vec<u64>> = graphs.iter().map(base_keys).collect();
    let mut levels = Vec::new();
    for &radius in radii {
        let classes = Classes::new(graphs, &mut keys, radius, fitted);
        let mut landmarks = Vec::new();
        for number in choose(levels.len(), &classes) {
            let class = &classes.all[number];
            lens.egos(&graphs[class.graph], [class.node], radius, |ego| {
                landmarks.push(ego.into());
            });
        }
        let level = Level::new(radius, landmarks, rank);
        let features: Vec<Vec<R>> = (classes.all.par_chunk_by(|a, b| a.graph == b.graph))
            .map_init(Work::default, |work, of_graph| {
                let nodes = of_graph.iter().map(|class| class.node);
                level.features(lens, &graphs[of_graph[0].graph], nodes, work)
            })
            .collect();
        let rows: Vec<&[R]> = (features.iter())
            .flat_map(|of_graph| of_graph.chunks_exact(level.rank))
            .collect();
        for (featured, classes) in graphs.iter_mut().zip(&classes.of_nodes) {
            featured.width = level.rank;
            featured.values.clear();
            for &class in classes {
                featured.values.extend_from_slice(rows[class as usize]);
            }
        }
        levels.push(level);
    }
    levels
}
