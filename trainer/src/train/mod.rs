//! Training.

mod monitor;
mod options;

pub(crate) use monitor::History;
pub use monitor::{Epoch, Monitor, Quiet};
pub use options::{Activation, PerGraph, Preset, Stage, TrainOptions};

use crate::Result;
use crate::data::Dataset;
use crate::model::Model;

/// What training returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The best model found.
    pub model: Model,
    /// The number of epochs run.
    pub epochs: usize,
    /// Whether the monitor stopped the run.
    pub interrupted: bool,
    pub(crate) history: History,
}

/// Trains a model.
///
/// # Errors
/// Bad options.
pub fn train(
    _training: &Dataset,
    _validation: &Dataset,
    options: &TrainOptions,
    _monitor: &mut dyn Monitor,
) -> Result<Trained> {
    options.check()?;
    Err(crate::Error::usage("training is not built yet"))
}

/// Whether classes of these sizes are so uneven that plain accuracy misleads: the rarest that
/// occurs is under a fifth of the commonest.
pub(crate) fn is_skewed(class_counts: &[usize]) -> bool {
    let present = || class_counts.iter().copied().filter(|&count| count > 0);
    present()
        .min()
        .zip(present().max())
        .is_some_and(|(rarest, commonest)| 5 * rarest < commonest)
}
