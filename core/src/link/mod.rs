//! What `gknn verify` and a board say to each other.
//!
//! The host sends a [`Request`] and waits for the [`Reply`] with the same sequence number. A
//! damaged frame gets no answer, so the host sends it again. Postcard knows fields and variants by
//! position, so a change to any type here needs a new [`VERSION`].

mod frame;
mod reply;

use serde::{Deserialize, Serialize};

pub use frame::{Fields, Frame, VERSION, receive, send};

use crate::model::format::HEADER_BYTES;
use crate::{Graph, GraphError, GraphView, Label, LoadError, NodeId};

/// What the host asks. A board reads it with [`read_request`].
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Request<'a> {
    /// Asks for a [`Status`].
    Status,
    /// Asks for a graph's scores.
    Classify {
        /// Each node's label.
        labels: &'a [u16],
        /// The edges.
        edges: &'a [[u16; 2]],
        /// Empty, or a label for each edge. No model reads them yet.
        edge_labels: &'a [u16],
        /// Raw attributes, node after node.
        attributes: &'a [f32],
    },
}

/// A [`Request`] as a board has it.
#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    /// Send a [`Status`].
    Status,
    /// Classify this graph.
    Classify(GraphView<'a>),
    /// Send this refusal.
    Refuse(Refusal),
}

/// What a board answers. `Scores` is a slice on the board and a vector on the host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply<Scores> {
    /// The answer to [`Request::Status`].
    Status(Status),
    /// The answer to [`Request::Classify`].
    Prediction {
        /// The class.
        class: u32,
        /// The bits of the class's probability.
        confidence: u32,
        /// How long classifying took, in ticks of the board's timer.
        ticks: u32,
        /// Each class's score.
        scores: Scores,
    },
    /// The request was not carried out.
    Refused(Refusal),
}

/// Why a board did not carry out a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The request is of another version, or makes no sense.
    NotUnderstood,
    /// The board has no usable model; its [`Status`] says why.
    NoModel,
    /// The graph is larger than the board holds.
    OverCapacity,
    /// The graph breaks a rule, or does not suit the model.
    BadGraph,
}

/// A board's model, capacity and use of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The [`model_id`], or why the model cannot be used.
    pub model: Result<u32, Fault>,
    /// The most nodes in a graph.
    pub nodes: u32,
    /// The most edges in a graph.
    pub edges: u32,
    /// The firmware's flash, without the model.
    pub code_bytes: u32,
    /// The RAM that is set aside for good, the model's scratch included.
    pub static_bytes: u32,
    /// The deepest stack so far.
    pub stack_bytes: u32,
}

/// Why a board cannot use the model in its flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The model's version, fingerprint or need of RAM, where that is what is wrong.
    pub model: u32,
    /// The same number for the firmware.
    pub firmware: u32,
}

/// What is wrong with a board's model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    /// The region is blank.
    Erased,
    /// The region holds something else, or part of a model.
    Damaged,
    /// The model has a later format version.
    TooNew,
    /// The model needs a kernel or a section that the firmware lacks.
    MissingFeature,
    /// The model's names are not those that the firmware was built for.
    WrongFingerprint,
    /// The model's scratch does not fit.
    TooLittleRam,
}

impl FaultKind {
    /// A few words to follow "the model", short enough for a board's flash.
    #[must_use]
    pub fn text(self) -> &'static str {
        match self {
            Self::Erased => "is erased",
            Self::Damaged => "is damaged or half-written",
            Self::TooNew => "is too new",
            Self::MissingFeature => "needs a missing feature",
            Self::WrongFingerprint => "has another fingerprint",
            Self::TooLittleRam => "needs more RAM",
        }
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        let (kind, model, firmware) = match error {
            LoadError::Erased => (FaultKind::Erased, 0, 0),
            LoadError::TooNew { found, supported } => (FaultKind::TooNew, found, supported),
            LoadError::MissingFeature { .. }
            | LoadError::UnknownKernel { .. }
            | LoadError::UnknownSection { .. } => (FaultKind::MissingFeature, 0, 0),
            LoadError::NotAModel
            | LoadError::Truncated { .. }
            | LoadError::BadChecksum
            | LoadError::Malformed => (FaultKind::Damaged, 0, 0),
        };
        Self {
            kind,
            model,
            firmware,
        }
    }
}

/// What tells one model from another: the checksum that ends its header.
#[must_use]
pub fn model_id(model: &[u8]) -> u32 {
    let checksum = model.get(..HEADER_BYTES).and_then(<[u8]>::last_chunk);
    checksum.map_or(0, |&bytes| u32::from_le_bytes(bytes))
}

/// Reads a [`Request`] as it arrives, straight into `graph` and `attributes`.
pub fn read_request<'a, const NODES: usize, const EDGES: usize>(
    fields: &mut Fields<impl Iterator<Item = u8>>,
    graph: &'a mut Graph<NODES, EDGES>,
    attributes: &'a mut [f32],
) -> Option<Task<'a>> {
    // Every integer is read as a `u32`, so that the board has one copy of the decoder.
    match fields.take::<u32>()? {
        0 => return Some(Task::Status),
        1 => graph.clear(),
        _ => return None,
    }
    let refuse = |error| {
        Some(Task::Refuse(match error {
            GraphError::TooManyNodes { .. } | GraphError::TooManyEdges { .. } => {
                Refusal::OverCapacity
            }
            _ => Refusal::BadGraph,
        }))
    };
    let short = |fields: &mut Fields<_>| u16::try_from(fields.take::<u32>()?).ok();
    for _ in 0..fields.take::<u32>()? {
        if let Err(error) = graph.add_node(Label(short(fields)?)) {
            return refuse(error);
        }
    }
    for _ in 0..fields.take::<u32>()? {
        if let Err(error) = graph.add_edge(NodeId(short(fields)?), NodeId(short(fields)?)) {
            return refuse(error);
        }
    }
    for _edge_label in 0..fields.take::<u32>()? {
        short(fields)?;
    }
    if !cfg!(feature = "attributes") {
        return Some(Task::Classify(graph.view()));
    }
    let Some(values) = attributes.get_mut(..fields.take::<u32>()? as usize) else {
        return Some(Task::Refuse(Refusal::BadGraph));
    };
    for value in values.iter_mut() {
        *value = f32::from_le_bytes(fields.take()?);
    }
    graph
        .view()
        .with_attributes(values)
        .map_or_else(refuse, |view| Some(Task::Classify(view)))
}

#[cfg(all(test, feature = "attributes"))]
mod tests {
    use super::*;

    fn read<const NODES: usize, const EDGES: usize>(check: impl FnOnce(Task<'_>)) {
        let request = Request::Classify {
            labels: &[5, u16::MAX, 0],
            edges: &[[2, 1], [0, 1]],
            edge_labels: &[3, 300],
            attributes: &[0.5, -1.0, 0.0],
        };
        let mut line = heapless::Vec::<u8, 64>::new();
        send(0, &request, |byte| line.push(byte).unwrap());
        let (graph, attributes) = (&mut Graph::<NODES, EDGES>::new(), &mut [0.0; 8]);
        let frame = receive(line.into_iter(), |fields| {
            read_request(fields, graph, attributes)
        });
        check(frame.unwrap().message.unwrap());
    }

    #[test]
    fn a_graph_arrives_whole_or_is_refused() {
        read::<3, 2>(|task| {
            let Task::Classify(graph) = task else {
                panic!("{task:?}")
            };
            assert_eq!(graph.labels(), [Label(5), Label::UNKNOWN, Label(0)]);
            assert_eq!(graph.edges(), [[0, 1], [1, 2]]);
            assert_eq!(graph.attributes(), [0.5, -1.0, 0.0]);
        });
        let refused = |task: Task<'_>| assert!(matches!(task, Task::Refuse(Refusal::OverCapacity)));
        read::<2, 2>(refused);
        read::<3, 1>(refused);
    }
}
