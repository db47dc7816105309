//! From a model to a chip: source and flash images, and a check of a board against the host.
//!
//! ```no_run
//! use gknn_trainer::deploy::{Export, Format};
//! use gknn_trainer::model::Model;
//!
//! let model = Model::read("leak.gknn")?;
//! let header = Export::new(Format::C).name("leak").render(&model)?;
//! # Ok::<(), gknn_trainer::Error>(())
//! ```

mod board;
mod export;
mod identifiers;
mod image;
mod source;
mod verify;

pub use board::Board;
pub use export::{Export, Format};
pub use verify::{Costs, Verification};
