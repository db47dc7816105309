//! Classifies graphs with a Graph Kernel Neural Network, with no heap and no panics.
//!
//! `gknn train` makes a model of a few kilobytes on a desktop. This crate reads it in place, from
//! flash, and gives the same scores on every target, bit for bit.
//!
//! ```
//! use gknn_core::{Graph, Label, Model};
//!
//! fn classify(bytes: &[u8]) -> Option<usize> {
//!     let model = Model::from_bytes(bytes).ok()?; // checks everything, copies nothing
//!
//!     let mut graph = Graph::<32, 64>::new();
//!     let carbon = graph.add_node(model.label("C").unwrap_or(Label::UNKNOWN)).ok()?;
//!     let oxygen = graph.add_node(model.label("O").unwrap_or(Label::UNKNOWN)).ok()?;
//!     graph.add_edge(carbon, oxygen).ok()?;
//!
//!     let mut scratch = [0; 4096]; // `model.scratch_bytes(32, 64)` or more
//!     Some(model.classify(graph.view(), &mut scratch).ok()?.class())
//! }
//! # assert_eq!(classify(&[0xFF; 64]), None);
//! ```
//!
//! # Features
//!
//! Each kernel has a Cargo feature of its own name, and firmware pays only for those it enables.
//! `attributes` is for models that read continuous node attributes. `gknn inspect MODEL` lists the
//! features that a model needs, and loading names one that is missing. `all-kernels` enables every
//! kernel.
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(
    not(test),
    deny(
        clippy::indexing_slicing,
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic
    )
)]

mod arena;
mod ego;
mod fixed;
mod graph;
mod kernel;
mod model;
mod sort;

#[doc(hidden)]
pub mod link;

pub use graph::{Graph, GraphError, GraphView, Label, MAX_EDGES, MAX_NODES, NodeId};
pub use model::{
    ClassifyError, FORMAT_VERSION, LoadError, Model, Names, Prediction, RESPONSE_ONE, SCORE_ONE,
};

/// What the trainer shares with the core. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::arena::{Arena, Bytes, bytes_of};
    pub use crate::ego::{Adjacency, Ego, EgoWalker, Size, Subgraph};
    pub use crate::fixed::log2_q12;
    pub use crate::kernel::*;
    pub use crate::model::{attributes, format, head, quantize};
}
