//! What a caller says about an experiment, and hears from it.

use std::path::PathBuf;

use super::scores::{find_positive, rarer_of_two};
use super::{Search, split};
use crate::data::Dataset;
use crate::train::{Epoch, Monitor, Quiet, TrainOptions};
use crate::{Error, Result};

/// Training options, with the way to choose among them and to score the result.
#[derive(Clone, Debug)]
#[must_use]
pub struct Experiment {
    pub(super) options: TrainOptions,
    pub(super) search: Option<Search>,
    pub(super) journal: Option<PathBuf>,
    pub(super) positive: Option<String>,
}

impl Experiment {
    /// An experiment with exactly these options.
    pub fn new(options: TrainOptions) -> Self {
        Self {
            options,
            search: None,
            journal: None,
            positive: None,
        }
    }

    /// Chooses the options that were left unset by their validation scores.
    pub fn search(mut self, search: Search) -> Self {
        self.search = Some(search);
        self
    }

    /// Records each finished run in this folder, and repeats none that is there already.
    pub fn journal(mut self, folder: impl Into<PathBuf>) -> Self {
        self.journal = Some(folder.into());
        self
    }

    /// Names the class that ROC-AUC and PR-AUC are for. By default it is the rarer of two.
    pub fn positive(mut self, class: impl Into<String>) -> Self {
        self.positive = Some(class.into());
        self
    }

    /// Checks that the data has classes to tell apart, and names the positive one.
    pub(super) fn positive_class(&self, data: &Dataset) -> Result<Option<String>> {
        let counts = split::class_counts(data, 0..data.records.len());
        if counts.iter().filter(|&&count| count > 0).count() < 2 {
            return Err(Error::input(
                "the data has only one class, and a classifier needs at least two; --target names where the class is",
            ));
        }
        let class = match &self.positive {
            Some(name) => Some(find_positive(&data.class_names, name)?),
            None => rarer_of_two(&counts),
        };
        Ok(class.map(|class| data.class_names[class].clone()))
    }
}

/// What is cross-validated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Classifier {
    /// A model as `gknn train` makes it
    #[default]
    Gknn,
    /// A C-SVM on the sum of the kernels' normalized Gram matrices
    Svm,
}

/// Where the folds come from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// This many random folds, which keep the classes in proportion and the groups whole.
    Stratified(usize),
    /// A JSON file of graph positions.
    File(PathBuf),
}

/// Told of an experiment as it goes, from any thread.
pub trait Progress: Sync {
    /// An epoch has ended, in a run that has no other beside it.
    fn epoch(&self, _epoch: &Epoch) {}

    /// So many of the runs to make, one for each fold and candidate, have ended.
    fn runs(&self, _done: usize, _total: usize) {}

    /// Something that the user should know. Several runs may say the same.
    fn warn(&self, _message: &str) {}

    /// Whether [`Experiment::fit`] should stop now, and return the best model so far.
    fn interrupted(&self) -> bool {
        false
    }
}

impl Progress for Quiet {}

/// Passes on what one training run says.
pub(super) struct Relay<'a> {
    pub progress: &'a dyn Progress,
    pub shows_epochs: bool,
    pub can_stop: bool,
}

impl Monitor for Relay<'_> {
    fn epoch(&mut self, epoch: &Epoch) {
        if self.shows_epochs {
            self.progress.epoch(epoch);
        }
    }

    fn warn(&mut self, message: &str) {
        self.progress.warn(message);
    }

    fn interrupted(&self) -> bool {
        self.can_stop && self.progress.interrupted()
    }
}
