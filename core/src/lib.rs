//! Graph Kernel Neural Network inference with no heap.
#![no_std]
#![forbid(unsafe_code)]

mod graph;
mod sort;

pub use graph::{Graph, GraphError, GraphView, Label, MAX_EDGES, MAX_NODES, NodeId};
