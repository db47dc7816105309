//! How much input the readers accept. Each limit is far above real use.

use std::fmt::Display;

pub(super) use gknn_core::{MAX_EDGES, MAX_NODES};

/// Distinct node labels in a dataset.
pub(super) const MAX_LABELS: usize = 65_534;

/// Distinct classes in a dataset.
pub(super) const MAX_CLASSES: usize = 1_000;

/// Attributes of a node.
pub(super) const MAX_ATTRIBUTES: usize = 4_096;

/// Bytes in the name of a class or a node label.
pub(super) const MAX_NAME_BYTES: usize = 255;

/// Bytes in a line, a GraphML file, or a JSON file that is not JSON Lines.
pub(super) const MAX_RECORD_BYTES: usize = 64 << 20;

/// Bytes in a CSV row or an SDF record.
pub(super) const MAX_MOLECULE_BYTES: usize = 8 << 20;

/// Characters in a SMILES string.
pub(super) const MAX_SMILES_CHARACTERS: usize = 100_000;

/// Values of node properties, over all the nodes of a GraphML or JSON graph.
pub(super) const MAX_NODE_VALUES: usize = 1 << 22;

/// Graphs in one GraphML file.
pub(super) const MAX_GRAPHML_GRAPHS: usize = 65_536;

/// Levels of XML elements, or of lists and objects in a JSON property.
pub(super) const MAX_NESTING: usize = 64;

/// Nodes, or graphs, in a whole TU dataset.
pub(super) const MAX_TU_ROWS: usize = 1 << 24;

/// A zip may expand to this many times its size.
pub(super) const MAX_ZIP_RATIO: u64 = 100;

/// A zip may expand to this many bytes whatever its size.
pub(super) const SMALL_ZIP_BYTES: u64 = 32 << 20;

/// Properties of an SDF record, or of a GraphML or JSON graph.
pub(super) const MAX_PROPERTIES: usize = 4_096;

/// Columns in a table, or kinds of node property in a graph.
pub(super) const MAX_COLUMNS: usize = 65_536;

/// The most records in a batch.
pub(super) const BATCH_RECORDS: usize = 4_096;

/// A batch ends early once it has about this many bytes.
pub(super) const BATCH_BYTES: usize = 8 << 20;

/// Refuses a `count` of `things` that is past its `limit`.
pub(super) fn check(count: usize, limit: usize, things: impl Display) -> Result<(), String> {
    if count > limit {
        return Err(format!("past the limit of {limit} {things}"));
    }
    Ok(())
}

pub(super) fn check_nodes(count: usize) -> Result<(), String> {
    check(count, MAX_NODES, "nodes in a graph")
}

/// Counts edges as a file lists them, which may be once in each direction.
pub(super) fn check_listed_edges(count: usize) -> Result<(), String> {
    check(count.div_ceil(2), MAX_EDGES, "edges in a graph")
}
