//! Why loading or classifying can fail.

use core::fmt;

/// Why bytes could not be used as a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are blank, as flash is before a model is written to it.
    Erased,
    /// The bytes do not start as a model does.
    NotAModel,
    /// The model is in a newer format than this release reads.
    TooNew {
        /// The model's format version.
        found: u32,
        /// The newest version that this release reads.
        supported: u32,
    },
    /// The bytes end before the model does.
    Truncated {
        /// The length that the model states.
        needed_bytes: usize,
        /// The length given.
        given_bytes: usize,
    },
    /// The model is damaged, or was only partly written.
    BadChecksum,
    /// The checksum is right, but the content breaks the format's rules.
    Malformed,
    /// The model needs a Cargo feature of this crate that is not enabled.
    MissingFeature {
        /// The feature: a kernel's name, or `attributes`.
        feature: &'static str,
    },
    /// The model needs a kernel from a later release.
    UnknownKernel {
        /// The kernel's id.
        id: u16,
    },
    /// The model needs a section from a later release.
    UnknownSection {
        /// The section's id.
        id: u16,
    },
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Erased => f.write_str("no model is there: the bytes are blank"),
            Self::NotAModel => f.write_str("not a gknn model"),
            Self::TooNew { found, supported } => write!(
                f,
                "the model has format version {found}, and this release reads up to version {supported}; upgrade gknn"
            ),
            Self::Truncated {
                needed_bytes,
                given_bytes,
            } => {
                write!(
                    f,
                    "the model is truncated: {given_bytes} of {needed_bytes} bytes"
                )
            }
            Self::BadChecksum => f.write_str("the model is damaged: its checksum is wrong"),
            Self::Malformed => f.write_str("the model is damaged: its content breaks the format"),
            Self::MissingFeature { feature } => {
                write!(f, "the model needs the `{feature}` feature of gknn-core")
            }
            Self::UnknownKernel { id } => write!(
                f,
                "the model needs kernel {id}, from a later release; upgrade gknn"
            ),
            Self::UnknownSection { id } => write!(
                f,
                "the model needs section {id}, from a later release; upgrade gknn"
            ),
        }
    }
}

impl core::error::Error for LoadError {}

/// Why a graph could not be classified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClassifyError {
    /// The scratch space cannot hold this graph's working state.
    ScratchTooSmall {
        /// What [`Model::scratch_bytes`](crate::Model::scratch_bytes) gives for this graph.
        needed_bytes: usize,
        /// The length given.
        given_bytes: usize,
    },
    /// The graph has no nodes, so there is nothing to pool.
    EmptyGraph,
    /// The model reads node attributes, and the graph has another number of them.
    WrongAttributeCount {
        /// The model's attributes per node.
        needed: usize,
        /// The graph's attributes per node.
        given: usize,
    },
    /// The model's bytes no longer agree with what loading checked, as when flash fails.
    DamagedModel,
}

impl fmt::Display for ClassifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ScratchTooSmall {
                needed_bytes,
                given_bytes,
            } => {
                write!(
                    f,
                    "this graph needs {needed_bytes} bytes of scratch, not {given_bytes}"
                )
            }
            Self::EmptyGraph => f.write_str("the graph has no nodes"),
            Self::WrongAttributeCount { needed, given } => {
                write!(
                    f,
                    "the model reads {needed} attributes per node, and the graph has {given}"
                )
            }
            Self::DamagedModel => f.write_str("the model is damaged"),
        }
    }
}

impl core::error::Error for ClassifyError {}
