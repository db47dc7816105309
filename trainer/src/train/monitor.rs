//! Watching a run, and stopping it.

use crate::model::Mask;

/// How one epoch went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// The epoch, from 1.
    pub number: usize,
    /// The most epochs that the run may take.
    pub most: usize,
    /// The mean cross-entropy on the training graphs.
    pub loss: f32,
    /// The mean JSD loss, before its weight, in the epochs that compute it.
    pub jsd_loss: Option<f32>,
    /// The mean cross-entropy on the validation graphs.
    pub validation_loss: f32,
    /// The accuracy on the validation graphs, before rounding to integers.
    pub validation_accuracy: f32,
}

/// Told of a run as it goes.
pub trait Monitor {
    /// An epoch has ended.
    fn epoch(&mut self, _epoch: &Epoch) {}

    /// Something that the user should know.
    fn warn(&mut self, _message: &str) {}

    /// Whether to stop now, and return the best model so far.
    fn interrupted(&self) -> bool {
        false
    }
}

/// A monitor that says nothing.
#[derive(Clone, Copy, Debug)]
pub struct Quiet;

impl Monitor for Quiet {}

/// The course of a run, up to the model that it returned.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// Every epoch that was run.
    pub epochs: Vec<Epoch>,
    /// The epoch whose model was kept.
    pub best_epoch: usize,
    /// For each of the model's masks, in the core's order: the forms that it took, each with the
    /// epoch at whose end it had it (0 for the start). The last form is the model's.
    pub masks: Vec<Vec<(usize, Mask)>>,
}
