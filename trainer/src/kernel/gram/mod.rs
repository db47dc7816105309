//! Gram matrices: a kernel's exact values between whole graphs.

use gknn_core::internal::key::WideKey;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::KernelSpec;
use crate::Result;
use crate::data::Dataset;
use crate::input::{InputOptions, InputStage, LabeledGraph};

/// Kernel values, with a row for each graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Gram {
    pub(crate) columns: usize,
    pub(crate) values: Vec<f64>,
}

impl Gram {
    /// The rows, in the order of the records.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.columns)
    }
}

/// The choices in computing a [`Gram`] matrix.
#[derive(Clone, Copy, Debug, Default)]
pub struct GramOptions<'a> {
    normalize: bool,
    against: Option<&'a Dataset>,
    seed: u64,
}

impl<'a> GramOptions<'a> {
    /// Divides each value by the root of both graphs' values with themselves; 0 where that is 0.
    #[must_use]
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize, ..self }
    }

    /// Takes the columns from `training`, to which anything that the kernel fits is fitted.
    #[must_use]
    pub fn against(self, training: &'a Dataset) -> Self {
        Self {
            against: Some(training),
            ..self
        }
    }

    /// Seeds the kernels that draw at random.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// What a kernel is asked for.
pub(crate) struct Request<'a> {
    /// The graphs of the columns. State is fitted to these alone.
    pub columns: &'a [LabeledGraph],
    /// The graphs of the rows, where they are not those of the columns.
    pub rows: Option<&'a [LabeledGraph]>,
    /// No label is above this.
    pub labels: usize,
    pub normalize: bool,
    pub seed: u64,
}

/// The Gram matrix of `data` under a kernel.
///
/// # Errors
/// If the kernel does not suit the graphs, or the work would be ruinous.
pub fn gram(data: &Dataset, kernel: &KernelSpec, options: GramOptions<'_>) -> Result<Gram> {
    let training = options.against.unwrap_or(data);
    let stage = InputStage::fit(
        training,
        &InputOptions {
            seed: options.seed,
            ..InputOptions::default()
        },
    )?;
    let rows = options.against.map(|_| stage.apply(data)).transpose()?;
    kernel.kernel.gram(&Request {
        columns: &stage.apply(training)?,
        rows: rows.as_deref(),
        labels: stage.labels(),
        normalize: options.normalize,
        seed: options.seed,
    })
}

/// A graph's distinct features, each with its value.
pub(crate) type SparseFeatures = Vec<(WideKey, f64)>;

/// The Gram matrix of a kernel that is a dot product of sparse features.
pub(crate) fn sparse(
    request: &Request<'_>,
    features: &(dyn Fn(&LabeledGraph) -> SparseFeatures + Sync),
) -> Result<Gram> {
    let describe = |graph: &LabeledGraph| {
        let mut features = features(graph);
        if request.normalize {
            let norm = features
                .iter()
                .map(|(_, value)| value * value)
                .sum::<f64>()
                .sqrt();
            features.iter_mut().for_each(|(_, value)| *value /= norm);
        }
        features
    };
    let mut index = FxHashMap::<WideKey, Vec<(usize, f64)>>::default();
    for (column, graph) in request.columns.iter().enumerate() {
        describe(graph)
            .into_iter()
            .for_each(|(key, value)| index.entry(key).or_default().push((column, value)));
    }
    let (rows, columns) = (
        request.rows.unwrap_or(request.columns),
        request.columns.len(),
    );
    let mut values = vec![0.0; rows.len() * columns];
    values
        .par_chunks_mut(columns)
        .zip(rows)
        .for_each(|(row, graph)| {
            for (key, value) in describe(graph) {
                index
                    .get(&key)
                    .into_iter()
                    .flatten()
                    .for_each(|&(column, other)| row[column] += value * other);
            }
        });
    Ok(Gram { columns, values })
}
