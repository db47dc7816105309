//! Gram matrices: a kernel's exact values between whole graphs.

mod memory;
mod product;
mod write;

use std::io;
use std::sync::OnceLock;

use gknn_core::internal::format::Input;
use rustc_hash::FxHashSet;

pub(crate) use memory::check_memory;
pub(crate) use product::{SparseFeatures, sparse, weighted};

use super::KernelSpec;
use crate::data::Dataset;
use crate::input::{InputOptions, InputStage, LabeledGraph};
use crate::{Error, Result};
use product::Factors;

/// Kernel values, with a row for each graph.
///
/// A counting kernel's are multiplied out on first use. Writing them does not keep them in memory.
#[derive(Clone, Debug)]
pub struct Gram {
    shape: (usize, usize),
    values: OnceLock<Vec<f64>>,
    /// Absent when the values were there from the start.
    factors: Option<Factors>,
}

impl Gram {
    pub(crate) fn new(columns: usize, values: Vec<f64>) -> Self {
        Self {
            shape: (values.len() / columns, columns),
            values: values.into(),
            factors: None,
        }
    }

    fn factored(factors: Factors) -> Self {
        Self {
            shape: factors.shape(),
            values: OnceLock::new(),
            factors: Some(factors),
        }
    }

    /// The rows, in the order of the records.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values().chunks_exact(self.shape.1)
    }

    pub(crate) fn values(&self) -> &[f64] {
        // Not `get_or_init`: while it waits, this thread may take up a job that comes here too.
        if let (None, Some(factors)) = (self.values.get(), &self.factors) {
            let _ = self.values.set(factors.whole());
        }
        self.values.get().expect("given, or just computed")
    }

    /// Gives `each` a few whole rows at a time.
    fn for_each_block(&self, each: &mut dyn FnMut(&[f64]) -> io::Result<()>) -> io::Result<()> {
        match (self.values.get(), &self.factors) {
            (None, Some(factors)) => factors.for_each_block(each),
            _ => self.values().chunks(64 * self.shape.1).try_for_each(each),
        }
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
/// Nodes without labels are labeled as in training: by the cluster of their attributes, or else by
/// their degree.
///
/// ```
/// use gknn_trainer::data::synth::Motif;
/// use gknn_trainer::kernel::{GramOptions, gram};
///
/// let data = Motif::Ring.dataset(10, 0);
/// let matrix = gram(&data, &"wl:h=2".parse()?, GramOptions::default().normalize(true))?;
/// assert!(matrix.rows().enumerate().all(|(index, row)| row[index] == 1.0));
/// # Ok::<(), gknn_trainer::Error>(())
/// ```
///
/// # Errors
/// If there are no graphs, the kernel does not suit them, or the work would be ruinous.
pub fn gram(data: &Dataset, kernel: &KernelSpec, options: GramOptions<'_>) -> Result<Gram> {
    let training = options.against.unwrap_or(data);
    let (rows, columns) = (data.records.len(), training.records.len());
    if rows == 0 || columns == 0 {
        return Err(Error::input("there are no graphs to compare"));
    }
    check_memory(
        &format!("a Gram matrix of {rows} by {columns} graphs"),
        rows as f64 * columns as f64 * size_of::<f64>() as f64,
        "compute it in parts with --against, or train a GKNN, whose memory is linear in the graphs",
    )?;
    let input = InputOptions {
        seed: options.seed,
        ..InputOptions::default()
    };
    let mut stage = InputStage::fit(training, &input)?;
    if options.against.is_some() {
        extend_labels(&mut stage, data)?;
    }
    let rows = options.against.map(|_| stage.apply(data)).transpose()?;
    kernel.kernel.gram(&Request {
        columns: &stage.apply(training)?,
        rows: rows.as_deref(),
        labels: stage.labels(),
        normalize: options.normalize,
        seed: options.seed,
    })
}

/// Gives labels of their own to the names or degrees that only `data` has. Were they all
/// "unknown", its graphs' values with themselves would be too high.
fn extend_labels(stage: &mut InputStage, data: &Dataset) -> Result<()> {
    if stage.label_names.is_empty() != data.label_names.is_empty() {
        return Err(Error::input(
            "only one of the two datasets has node labels; name them in both with --node-label, or give `--node-label none`",
        ));
    }
    let known: FxHashSet<String> = stage.label_names.iter().cloned().collect();
    let unseen = data
        .label_names
        .iter()
        .filter(|&name| !known.contains(name));
    stage.label_names.extend(unseen.cloned());
    if let Input::Degrees { cap } = &mut stage.input
        && let Input::Degrees { cap: highest } =
            InputStage::fit(data, &InputOptions::default())?.input
    {
        *cap = highest.max(*cap);
    }
    if stage.labels() > usize::from(u16::MAX) {
        return Err(Error::input(format_args!(
            "the two datasets have {} node labels between them, and the limit is 65,535; choose others with --node-label",
            stage.labels()
        )));
    }
    Ok(())
}
