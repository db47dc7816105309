//! The dot products between many graphs' sparse features.
//!
//! A feature that many graphs have is a column of a dense block, which vector instructions
//! multiply. Any other has a list of its graphs. Counts are whole numbers, so their products add up
//! exactly, in any order, while below 2^53; weights and normalization come after that.

use std::io;

use gknn_core::internal::key::WideKey;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Gram, Request};
use crate::Result;
use crate::input::LabeledGraph;
use crate::vector::vectorized;

/// A graph's distinct features, each with its value.
pub type SparseFeatures = Vec<(WideKey, f64)>;

/// The columns in a panel of the dense block: as many sums as stay in registers.
const PANEL: usize = 32;

/// The rows computed together, so that a panel is fetched once for all of them.
const BAND: usize = 32;

/// A feature is dense if one graph in this many has it.
const DENSE_SHARE: usize = 12;

/// The Gram matrix of a kernel that is a dot product of sparse features.
pub fn sparse(
    request: &Request<'_>,
    features: &(dyn Fn(&LabeledGraph) -> SparseFeatures + Sync),
) -> Result<Gram> {
    weighted(request, &[1.0], &|graph| vec![features(graph)])
}

/// The Gram matrix of a weighted sum of dot products. `features` gives a group for each weight.
pub fn weighted(
    request: &Request<'_>,
    weights: &[f64],
    features: &(dyn Fn(&LabeledGraph) -> Vec<SparseFeatures> + Sync),
) -> Result<Gram> {
    let (by_column, column_selves) = describe(request.columns, weights, features);
    let by_row = request.rows.map(|rows| describe(rows, weights, features));
    let (by_row, row_selves) = by_row.unzip();
    let mut by_row = by_row.into_iter().flatten();
    let products: Vec<Product> = by_column
        .into_iter()
        .map(|columns| Product::new(columns, by_row.next()))
        .collect();

    Ok(Gram::factored(Factors {
        products,
        weights: weights.to_vec(),
        row_selves: row_selves.unwrap_or_else(|| column_selves.clone()),
        column_selves,
        normalize: request.normalize,
        symmetric: request.rows.is_none(),
    }))
}

/// A Gram matrix that is yet to be multiplied out.
#[derive(Clone, Debug)]
pub struct Factors {
    products: Vec<Product>,
    weights: Vec<f64>,
    /// Each graph's value with itself.
    row_selves: Vec<f64>,
    column_selves: Vec<f64>,
    normalize: bool,
    symmetric: bool,
}

impl Factors {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.row_selves.len(), self.column_selves.len())
    }

    /// All the values, row after row.
    pub fn whole(&self) -> Vec<f64> {
        let (rows, columns) = self.shape();
        let mut values = vec![0.0; rows * columns];
        self.fill(0, self.symmetric, &mut values);
        if self.symmetric {
            mirror(&mut values, columns);
        }
        values
    }

    /// Gives `each` the same values a few rows at a time. That takes no advantage of symmetry,
    /// but takes about as long, since fresh memory costs as much as the multiplying.
    pub fn for_each_block(&self, each: &mut dyn FnMut(&[f64]) -> io::Result<()>) -> io::Result<()> {
        let ((rows, columns), mut block) = (self.shape(), Vec::new());
        let height = BAND * rayon::current_num_threads();
        (0..rows).step_by(height).try_for_each(|first| {
            block.resize(height.min(rows - first) * columns, 0.0);
            self.fill(first, false, &mut block);
            each(&block)
        })
    }

    /// Overwrites the rows from `start` on. With `lower`, each band stops where its diagonal does.
    fn fill(&self, start: usize, lower: bool, values: &mut [f64]) {
        let columns = self.column_selves.len();
        let bands = values.par_chunks_mut(BAND * columns).enumerate();
        bands.for_each_init(Vec::new, |term, (number, band)| {
            let first = start + number * BAND;
            let width = if lower {
                columns.min(first + BAND)
            } else {
                columns
            };
            if self.weights == [1.0] {
                multiply(&self.products[0], first, width, band);
            } else {
                band.fill(0.0);
                term.resize(band.len(), 0.0);
                for (product, weight) in self.products.iter().zip(&self.weights) {
                    multiply(product, first, width, term);
                    for (sums, terms) in band.chunks_mut(columns).zip(term.chunks(columns)) {
                        sums.iter_mut()
                            .zip(&terms[..width])
                            .for_each(|(sum, term)| *sum += weight * term);
                    }
                }
            }
            if self.normalize {
                for (row, &own) in band.chunks_mut(columns).zip(&self.row_selves[first..]) {
                    normalize(&mut row[..width], own, &self.column_selves);
                }
            }
        });
    }
}

/// Each group's features of every graph, and each graph's value with itself.
fn describe(
    graphs: &[LabeledGraph],
    weights: &[f64],
    features: &(dyn Fn(&LabeledGraph) -> Vec<SparseFeatures> + Sync),
) -> (Vec<Vec<SparseFeatures>>, Vec<f64>) {
    let (mut groups, mut selves) = (vec![Vec::new(); weights.len()], Vec::new());
    for described in graphs.par_iter().map(features).collect::<Vec<_>>() {
        let mut own = 0.0;
        for ((group, features), weight) in groups.iter_mut().zip(described).zip(weights) {
            own += weight * features.iter().map(|(_, value)| value * value).sum::<f64>();
            group.push(features);
        }
        selves.push(own);
    }
    (groups, selves)
}

/// A graph's features, as numbers with values.
type Numbered = Vec<(usize, f64)>;

/// One group of features, ready to multiply.
#[derive(Clone, Debug)]
struct Product {
    columns: usize,
    /// Each row's dense features, by their place in a panel, and its other features.
    rows: Vec<(Numbered, Numbered)>,
    dense_features: usize,
    /// Panel after panel, each with a line for every dense feature.
    panels: Vec<[f64; PANEL]>,
    /// Where each feature's postings start, then their total.
    starts: Vec<usize>,
    /// The columns that have a feature that is not dense, in order, each with its value.
    postings: Numbered,
}

impl Product {
    fn new(columns: Vec<SparseFeatures>, rows: Option<Vec<SparseFeatures>>) -> Self {
        let mut numbers = FxHashMap::<WideKey, usize>::default();
        let mut frequencies: Vec<usize> = Vec::new();
        let mut number = |(key, value)| {
            let number = *numbers.entry(key).or_insert(frequencies.len());
            frequencies.resize(frequencies.len().max(number + 1), 0);
            frequencies[number] += 1;
            (number, value)
        };
        let columns: Vec<Numbered> = columns
            .into_iter()
            .map(|features| features.into_iter().map(&mut number).collect())
            .collect();

        let (mut places, mut dense_features) = (Vec::with_capacity(frequencies.len()), 0);
        // Each start is the feature's end at first, and moves down as its postings are filled in.
        let (mut starts, mut total) = (Vec::with_capacity(frequencies.len() + 1), 0);
        for frequency in frequencies {
            let is_dense = frequency * DENSE_SHARE > columns.len().max(PANEL);
            places.push(is_dense.then_some(dense_features as u32));
            dense_features += usize::from(is_dense);
            total += if is_dense { 0 } else { frequency };
            starts.push(total);
        }
        starts.push(total);
        let mut panels = vec![[0.0; PANEL]; columns.len().div_ceil(PANEL) * dense_features];
        let mut postings = vec![(0, 0.0); total];
        for (column, features) in columns.iter().enumerate().rev() {
            for &(number, value) in features {
                if let Some(place) = places[number] {
                    panels[column / PANEL * dense_features + place as usize][column % PANEL] =
                        value;
                } else {
                    starts[number] -= 1;
                    postings[starts[number]] = (column, value);
                }
            }
        }

        let split = |mut features: Numbered| {
            // With one order of summing, the matrix is symmetric even where sums are rounded.
            features.sort_unstable_by_key(|&(number, _)| number);
            let dense = |&(number, value): &(usize, f64)| Some((places[number]? as usize, value));
            let dense = features.iter().filter_map(dense).collect();
            features.retain(|&(number, _)| places[number].is_none());
            (dense, features)
        };
        let known = |features: SparseFeatures| {
            let number = |(key, value)| Some((*numbers.get(&key)?, value));
            features.into_iter().filter_map(number).collect()
        };
        Self {
            columns: columns.len(),
            rows: match rows {
                Some(rows) => rows.into_par_iter().map(known).map(split).collect(),
                None => columns.into_par_iter().map(split).collect(),
            },
            dense_features,
            panels,
            starts,
            postings,
        }
    }
}

vectorized! {
    /// Overwrites the first `width` values of each row of `band`, which starts at row `first`.
    fn multiply(product: &Product, first: usize, width: usize, band: &mut [f64]) {
        let rows = &product.rows[first..];
        for start in (0..width).step_by(PANEL) {
            let panel = &product.panels[start / PANEL * product.dense_features..];
            for (row, (dense, _)) in band.chunks_exact_mut(product.columns).zip(rows) {
                let mut sums = [0.0; PANEL];
                for &(place, value) in dense {
                    for (sum, other) in sums.iter_mut().zip(&panel[place]) {
                        *sum += value * other;
                    }
                }
                let row = &mut row[start..width];
                match row.first_chunk_mut() {
                    Some(whole) => *whole = sums,
                    None => row.iter_mut().zip(sums).for_each(|(cell, sum)| *cell = sum),
                }
            }
        }
        for (row, (_, rare)) in band.chunks_exact_mut(product.columns).zip(rows) {
            let row = &mut row[..width];
            for &(number, value) in rare {
                for &(column, other) in &product.postings[product.starts[number]..product.starts[number + 1]] {
                    let Some(cell) = row.get_mut(column) else { break };
                    *cell += value * other;
                }
            }
        }
    }
}

vectorized! {
    /// One root of the product, not a product of roots, so that equal graphs get exactly 1.
    fn normalize(row: &mut [f64], own: f64, others: &[f64]) {
        for (value, other) in row.iter_mut().zip(others) {
            let divisor = (own * other).sqrt();
            *value = if divisor > 0.0 { *value / divisor } else { 0.0 };
        }
    }
}

/// Copies the lower triangle of a square matrix over the upper one.
fn mirror(values: &mut [f64], size: usize) {
    let halves = values
        .chunks_exact_mut(size)
        .enumerate()
        .map(|(index, row)| row.split_at_mut(index));
    let (lower, mut upper): (Vec<_>, Vec<_>) = halves.unzip();
    upper
        .par_chunks_mut(BAND)
        .enumerate()
        .for_each(|(number, band)| {
            // In square tiles, which stay in the cache while they are read across.
            for tile in (number * BAND..size).step_by(BAND) {
                for (row, index) in band.iter_mut().zip(number * BAND..) {
                    let (start, end) = (tile.max(index + 1), size.min(tile + BAND));
                    for (cell, source) in row[start - index..end - index]
                        .iter_mut()
                        .zip(&lower[start..end])
                    {
                        *cell = source[index];
                    }
                }
            }
        });
}
