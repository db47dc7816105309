//! Everything around training: splits, scores, searches and cross-validation.
//!
//! ```
//! use gknn_trainer::data::synth::Motif;
//! use gknn_trainer::evaluate::{Classifier, Experiment, Folds};
//! use gknn_trainer::train::{Quiet, TrainOptions};
//!
//! let data = Motif::Cliques.dataset(60, 1);
//! let experiment = Experiment::new(TrainOptions::default().kernel("wl:h=2".parse()?));
//! let result = experiment.cross_validate(&data, &Folds::Stratified(3), Classifier::Svm, &Quiet)?;
//! assert_eq!(result.folds.len(), 3);
//! # Ok::<(), gknn_trainer::Error>(())
//! ```

mod baseline;
mod contest;
mod cv;
mod experiment;
mod fit;
mod journal;
mod ranking;
mod scores;
mod search;
mod split;
mod splits_file;
mod summary;
pub(crate) mod svm;
mod verdicts;

pub use experiment::{Classifier, Experiment, Folds, Progress};
pub use fit::{Fitted, read_validation};
pub use scores::{Scores, score};
pub use search::{Search, Shard};
pub use summary::{CrossValidation, Fold};
