//! Training: from a dataset to a model.

mod adam;
mod budget;
mod distill;
mod drd;
mod edit;
mod jsd;
mod judge;
mod mlp;
mod monitor;
mod options;
mod problem;

#[doc(hidden)]
pub use drd::probe;
pub(crate) use monitor::History;
pub use monitor::{Epoch, Monitor, Quiet};
pub use options::{Activation, PerGraph, Preset, Stage, TrainOptions};

use crate::Result;
use crate::data::Dataset;
use crate::model::Model;

/// The paper's weight of the JSD loss.
const DEFAULT_JSD_WEIGHT: f32 = 1e-4;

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

impl Trained {
    /// `order` gives, for each of the model's masks, its position in `history`.
    fn new(model: Model, order: &[usize], mut history: History, interrupted: bool) -> Self {
        history.masks = order
            .iter()
            .map(|&mask| std::mem::take(&mut history.masks[mask]))
            .collect();
        history
            .masks
            .iter_mut()
            .for_each(|forms| forms.retain(|&(epoch, _)| epoch <= history.best_epoch));
        Self {
            model,
            epochs: history.epochs.len(),
            interrupted,
            history,
        }
    }
}

/// Trains a model on `training`. The graphs of `validation`, which may be none, decide when to stop
/// and calibrate the probabilities. The same arguments give the same bytes on any machine.
///
/// # Errors
/// If the options are out of range, there are fewer than two classes, or no model fits the budget.
pub fn train(
    training: &Dataset,
    validation: &Dataset,
    options: &TrainOptions,
    monitor: &mut dyn Monitor,
) -> Result<Trained> {
    options.check()?;
    let problem = problem::Problem::new(training, validation, options, monitor)?;
    match distill::choices(options) {
        Some(choices) => distill::train(&problem, choices, options, monitor),
        None => drd::train(&problem, options, monitor),
    }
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
