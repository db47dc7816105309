//! Trains Graph Kernel Neural Networks for microcontrollers. This is the library behind the
//! `gknn` command.
//!
//! ```
//! use gknn_trainer::data::synth::Motif;
//! use gknn_trainer::train::{Quiet, TrainOptions, train};
//!
//! let (training, validation) = (Motif::Cliques.dataset(100, 1), Motif::Cliques.dataset(20, 2));
//! let trained = train(&training, &validation, &TrainOptions::default(), &mut Quiet)?;
//!
//! // These bytes are the model file, and `classify` runs the device's own code on them.
//! assert!(trained.model.bytes().len() <= 16 * 1024);
//! assert_eq!(trained.model.classify(&validation)?.len(), 20);
//! # Ok::<(), gknn_trainer::Error>(())
//! ```
#![deny(missing_docs)]

pub mod data;
pub mod deploy;
mod error;
pub mod evaluate;
pub mod explain;
mod input;
pub mod kernel;
mod kmeans;
pub mod model;
mod output;
pub mod train;
mod vector;

pub use error::{Error, ErrorKind, Result};
pub use output::OutputFile;
