//! The status codes, and which error of the core each stands for.

use core::ffi::CStr;

use gknn_core::{ClassifyError, GraphError, LoadError};

// Not an enum, since the size of those depends on a C compiler's flags.
/// `GKNN_OK`, or one of the `GKNN_ERROR_` codes. Later releases may add codes.
pub type gknn_status = i32;

/// Success.
pub const GKNN_OK: gknn_status = 0;
/// A pointer is null or misaligned, or a length is past the address space.
pub const GKNN_ERROR_BAD_POINTER: gknn_status = 1;
/// The model or graph was never filled in, or the call that should have done so failed.
pub const GKNN_ERROR_EMPTY: gknn_status = 2;
/// The bytes are blank, as flash is before a model is written to it.
pub const GKNN_ERROR_ERASED: gknn_status = 3;
/// The bytes do not start as a model does.
pub const GKNN_ERROR_NOT_A_MODEL: gknn_status = 4;
/// The model needs a later release of this library.
pub const GKNN_ERROR_TOO_NEW: gknn_status = 5;
/// The model is damaged, truncated or only partly written.
pub const GKNN_ERROR_DAMAGED: gknn_status = 6;
/// The model needs a feature that this library was built without.
pub const GKNN_ERROR_MISSING_FEATURE: gknn_status = 7;
/// The graph has more than 65,535 nodes or 4,194,304 edges.
pub const GKNN_ERROR_TOO_LARGE: gknn_status = 8;
/// An edge ends at a missing node, or joins a node to itself.
pub const GKNN_ERROR_BAD_EDGE: gknn_status = 9;
/// The edges given to `gknn_graph_init_sorted` are repeated or out of order.
pub const GKNN_ERROR_UNSORTED_EDGES: gknn_status = 10;
/// An attribute is NaN or infinite, or their number is not the model's.
pub const GKNN_ERROR_BAD_ATTRIBUTES: gknn_status = 11;
/// The graph has no nodes.
pub const GKNN_ERROR_NO_NODES: gknn_status = 12;
/// The scratch space is shorter than `gknn_model_scratch_bytes` for this graph.
pub const GKNN_ERROR_SCRATCH_TOO_SMALL: gknn_status = 13;

pub(crate) fn message(status: gknn_status) -> &'static CStr {
    match status {
        GKNN_OK => c"success",
        GKNN_ERROR_BAD_POINTER => c"a pointer is null or misaligned",
        GKNN_ERROR_EMPTY => c"the model or graph is not set up",
        GKNN_ERROR_ERASED => c"no model is there: the bytes are blank",
        GKNN_ERROR_NOT_A_MODEL => c"not a gknn model",
        GKNN_ERROR_TOO_NEW => c"the model needs a later release of gknn",
        GKNN_ERROR_DAMAGED => c"the model is damaged or incomplete",
        GKNN_ERROR_MISSING_FEATURE => c"the model needs a feature that is not in GKNN_FEATURES",
        GKNN_ERROR_TOO_LARGE => c"the graph is too large",
        GKNN_ERROR_BAD_EDGE => c"an edge is a loop or ends at a missing node",
        GKNN_ERROR_UNSORTED_EDGES => c"the edges are repeated or out of order",
        GKNN_ERROR_BAD_ATTRIBUTES => {
            c"the attributes are not finite, or not as many as the model reads"
        }
        GKNN_ERROR_NO_NODES => c"the graph has no nodes",
        GKNN_ERROR_SCRATCH_TOO_SMALL => c"the scratch space is too small",
        _ => c"unknown status",
    }
}

pub(crate) fn of_load(error: LoadError) -> gknn_status {
    match error {
        LoadError::Erased => GKNN_ERROR_ERASED,
        LoadError::NotAModel => GKNN_ERROR_NOT_A_MODEL,
        LoadError::TooNew { .. }
        | LoadError::UnknownKernel { .. }
        | LoadError::UnknownSection { .. } => GKNN_ERROR_TOO_NEW,
        LoadError::MissingFeature { .. } => GKNN_ERROR_MISSING_FEATURE,
        _ => GKNN_ERROR_DAMAGED,
    }
}

pub(crate) fn of_graph(error: GraphError) -> gknn_status {
    match error {
        GraphError::TooManyNodes { .. } | GraphError::TooManyEdges { .. } => GKNN_ERROR_TOO_LARGE,
        GraphError::UnsortedEdges => GKNN_ERROR_UNSORTED_EDGES,
        GraphError::RaggedAttributes | GraphError::NonFiniteAttribute => GKNN_ERROR_BAD_ATTRIBUTES,
        _ => GKNN_ERROR_BAD_EDGE,
    }
}

pub(crate) fn of_classify(error: ClassifyError) -> gknn_status {
    match error {
        ClassifyError::ScratchTooSmall { .. } => GKNN_ERROR_SCRATCH_TOO_SMALL,
        ClassifyError::EmptyGraph => GKNN_ERROR_NO_NODES,
        ClassifyError::WrongAttributeCount { .. } => GKNN_ERROR_BAD_ATTRIBUTES,
        _ => GKNN_ERROR_DAMAGED,
    }
}
