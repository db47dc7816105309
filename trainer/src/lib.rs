//! Trains Graph Kernel Neural Networks for microcontrollers.

pub mod data;
mod error;
mod output;

pub use error::{Error, ErrorKind, Result};
pub use output::OutputFile;
