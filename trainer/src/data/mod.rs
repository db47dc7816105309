//! Datasets, and the readers that make them from users' files.
//!
//! ```no_run
//! use gknn_trainer::data::{Dataset, ReadOptions};
//!
//! let options = ReadOptions::default().target("HIV_active");
//! let dataset = Dataset::read("HIV.csv".as_ref(), &options, &mut |warning| eprintln!("{warning}"))?;
//! println!("{}", dataset.summary());
//! # Ok::<(), gknn_trainer::Error>(())
//! ```

mod builder;
mod choose;
mod collect;
mod dataset;
mod files;
mod format;
mod gin;
mod limits;
mod molecule;
mod names;
mod network;
mod options;
mod plain;
mod raw;
mod read;
mod summary;
pub mod synth;
mod text;
mod tu;
mod write;

pub use builder::DatasetBuilder;
pub(crate) use dataset::Columns;
pub use dataset::{Dataset, Graph, Record};
pub(crate) use names::same_name;
pub use options::{Classes, ReadOptions};
#[doc(hidden)]
pub use read::read_bytes;
pub use summary::DataSummary;
