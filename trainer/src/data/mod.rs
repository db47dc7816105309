//! Datasets, and the readers that make them from users' files.

mod dataset;

pub(crate) use dataset::Columns;
pub use dataset::{Dataset, Graph, Record};
