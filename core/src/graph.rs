//! Input graphs: an owner of fixed capacity, and the borrowed view that a model classifies.

use core::fmt;

/// The most nodes that a graph can have.
pub const MAX_NODES: usize = 65_535;

/// The most edges that a graph can have.
pub const MAX_EDGES: usize = 1 << 22;

/// A node's label: a position in the model's vocabulary.
///
/// [`Model::label`](crate::Model::label) finds the label of a name. A label past the end of the
/// vocabulary is unknown: it matches nothing in any mask, and is no error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Label(pub u16);

impl Label {
    /// A label that no model knows.
    pub const UNKNOWN: Self = Self(u16::MAX);
}

/// A node's position in its graph, from 0 in the order of adding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u16);

/// Why a graph could not be built. The graph is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphError {
    /// There is no room for another node.
    TooManyNodes {
        /// The most nodes that fit.
        capacity: usize,
    },
    /// There is no room for another edge.
    TooManyEdges {
        /// The most edges that fit.
        capacity: usize,
    },
    /// An edge ends at a node that the graph does not have.
    NoSuchNode {
        /// The missing node.
        node: NodeId,
    },
    /// An edge joins a node to itself.
    SelfLoop {
        /// The node at both ends.
        node: NodeId,
    },
    /// The edges given to [`GraphView::from_sorted`] are repeated or out of order.
    UnsortedEdges,
    /// The attribute values do not divide evenly among the nodes.
    RaggedAttributes,
    /// An attribute is NaN or infinite.
    NonFiniteAttribute,
}

impl fmt::Display for GraphError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyNodes { capacity } => write!(f, "a graph holds at most {capacity} nodes"),
            Self::TooManyEdges { capacity } => write!(f, "a graph holds at most {capacity} edges"),
            Self::NoSuchNode { node } => write!(f, "an edge ends at missing node {}", node.0),
            Self::SelfLoop { node } => write!(f, "an edge joins node {} to itself", node.0),
            Self::UnsortedEdges => f.write_str("the edges are repeated or out of order"),
            Self::RaggedAttributes => f.write_str("the nodes differ in their number of attributes"),
            Self::NonFiniteAttribute => f.write_str("a node attribute is NaN or infinite"),
        }
    }
}

impl core::error::Error for GraphError {}

/// An undirected graph with room for `NODES` nodes and `EDGES` edges, fit for a `static`.
///
/// ```
/// use gknn_core::{Graph, Label};
///
/// let mut graph = Graph::<8, 16>::new();
/// let carbon = graph.add_node(Label(0))?;
/// let oxygen = graph.add_node(Label(1))?;
/// graph.add_edge(carbon, oxygen)?;
/// graph.add_edge(oxygen, carbon)?; // the same edge
/// assert_eq!(graph.view().edges(), [[0, 1]]);
/// # Ok::<(), gknn_core::GraphError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Graph<const NODES: usize, const EDGES: usize> {
    labels: heapless::Vec<Label, NODES>,
    edges: heapless::Vec<[u16; 2], EDGES>,
}

impl<const NODES: usize, const EDGES: usize> Graph<NODES, EDGES> {
    /// An empty graph.
    #[must_use]
    pub const fn new() -> Self {
        const { assert!(NODES <= MAX_NODES && EDGES <= MAX_EDGES) };
        Self {
            labels: heapless::Vec::new(),
            edges: heapless::Vec::new(),
        }
    }

    /// Removes every node and edge.
    pub fn clear(&mut self) {
        self.labels.clear();
        self.edges.clear();
    }

    /// Adds a node. Any label will do for a model that takes none.
    ///
    /// # Errors
    /// [`GraphError::TooManyNodes`] when the graph is full.
    pub fn add_node(&mut self, label: Label) -> Result<NodeId, GraphError> {
        let capacity = NODES.min(MAX_NODES);
        let node = self.labels.len();
        if node >= capacity || self.labels.push(label).is_err() {
            return Err(GraphError::TooManyNodes { capacity });
        }
        Ok(NodeId(node as u16))
    }

    /// Joins two nodes. Adding an edge again, in either direction, changes nothing.
    ///
    /// Takes time in proportion to the number of edges.
    ///
    /// # Errors
    /// [`GraphError::NoSuchNode`], [`GraphError::SelfLoop`], or [`GraphError::TooManyEdges`].
    pub fn add_edge(&mut self, a: NodeId, b: NodeId) -> Result<(), GraphError> {
        let edge = checked_edge([a.0, b.0], self.labels.len())?;
        let later = |other: &&[u16; 2]| rank(**other) > rank(edge);
        let place = self.edges.len() - self.edges.iter().rev().take_while(later).count();
        if self.edges.get(place.wrapping_sub(1)) == Some(&edge) {
            return Ok(());
        }
        let capacity = EDGES.min(MAX_EDGES);
        if self.edges.len() >= capacity || self.edges.push(edge).is_err() {
            return Err(GraphError::TooManyEdges { capacity });
        }
        let mut carried = edge;
        for slot in self.edges.iter_mut().skip(place) {
            carried = core::mem::replace(slot, carried);
        }
        Ok(())
    }

    /// The view to classify.
    #[must_use]
    pub fn view(&self) -> GraphView<'_> {
        GraphView {
            labels: &self.labels,
            edges: &self.edges,
            attributes: &[],
        }
    }
}

/// A borrowed undirected graph, checked to have no loops and no repeated edges.
#[derive(Clone, Copy, Debug)]
pub struct GraphView<'a> {
    labels: &'a [Label],
    edges: &'a [[u16; 2]],
    attributes: &'a [f32],
}

impl<'a> GraphView<'a> {
    /// Views one label per node and a list of edges, in any order and direction.
    ///
    /// The edges are sorted in place, and those listed more than once count once. Afterwards
    /// `edges` still lists the same graph.
    ///
    /// # Errors
    /// A missing node, a loop, or more than [`MAX_NODES`] or [`MAX_EDGES`].
    pub fn new(labels: &'a [Label], edges: &'a mut [[u16; 2]]) -> Result<Self, GraphError> {
        for &edge in edges.iter() {
            checked_edge(edge, labels.len())?;
        }
        for edge in edges.iter_mut() {
            *edge = [edge[0].min(edge[1]), edge[0].max(edge[1])];
        }
        crate::sort::heapsort(edges, |a, b| rank(*a) < rank(*b));
        let distinct = crate::sort::dedup(edges);
        Self::from_sorted(labels, edges.get(..distinct).unwrap_or_default())
    }

    /// Views edges that are already in order, such as a table in flash: each is `[a, b]` with
    /// `a < b`, and the list strictly increases.
    ///
    /// # Errors
    /// [`GraphError::UnsortedEdges`], and those of [`GraphView::new`].
    pub fn from_sorted(labels: &'a [Label], edges: &'a [[u16; 2]]) -> Result<Self, GraphError> {
        if labels.len() > MAX_NODES {
            return Err(GraphError::TooManyNodes {
                capacity: MAX_NODES,
            });
        }
        if edges.len() > MAX_EDGES {
            return Err(GraphError::TooManyEdges {
                capacity: MAX_EDGES,
            });
        }
        let mut previous = 0;
        for &edge in edges {
            if checked_edge(edge, labels.len())? != edge || rank(edge) <= previous {
                return Err(GraphError::UnsortedEdges);
            }
            previous = rank(edge);
        }
        Ok(Self {
            labels,
            edges,
            attributes: &[],
        })
    }

    /// Adds raw node attributes: all of the first node's values, then the second node's, and so
    /// on, in the order of [`Model::attribute_names`](crate::Model::attribute_names).
    ///
    /// # Errors
    /// [`GraphError::RaggedAttributes`] or [`GraphError::NonFiniteAttribute`].
    pub fn with_attributes(self, attributes: &'a [f32]) -> Result<Self, GraphError> {
        let count = attributes.len();
        if count.checked_rem(self.labels.len()).unwrap_or(count) != 0 {
            return Err(GraphError::RaggedAttributes);
        }
        if !attributes.iter().all(|value| value.is_finite()) {
            return Err(GraphError::NonFiniteAttribute);
        }
        Ok(Self { attributes, ..self })
    }

    /// Each node's label.
    #[must_use]
    pub fn labels(&self) -> &'a [Label] {
        self.labels
    }

    /// Each edge once, as `[a, b]` with `a < b`, in increasing order.
    #[must_use]
    pub fn edges(&self) -> &'a [[u16; 2]] {
        self.edges
    }

    /// The node attributes, node after node; empty if there are none.
    #[must_use]
    pub fn attributes(&self) -> &'a [f32] {
        self.attributes
    }
}

/// The edge with its lower node first.
fn checked_edge([a, b]: [u16; 2], nodes: usize) -> Result<[u16; 2], GraphError> {
    let (low, high) = (a.min(b), a.max(b));
    if usize::from(high) >= nodes {
        Err(GraphError::NoSuchNode { node: NodeId(high) })
    } else if low == high {
        Err(GraphError::SelfLoop { node: NodeId(low) })
    } else {
        Ok([low, high])
    }
}

fn rank([a, b]: [u16; 2]) -> u32 {
    u32::from(a) << 16 | u32::from(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_graph_refuses_more_and_stays_whole() {
        let mut graph = Graph::<3, 2>::new();
        let [a, b, c] = [0, 1, 2].map(|label| graph.add_node(Label(label)).unwrap());
        assert_eq!(
            graph.add_node(Label(0)),
            Err(GraphError::TooManyNodes { capacity: 3 })
        );
        graph.add_edge(c, b).unwrap();
        graph.add_edge(b, a).unwrap();
        assert_eq!(graph.add_edge(b, c), Ok(()));
        assert_eq!(
            graph.add_edge(a, c),
            Err(GraphError::TooManyEdges { capacity: 2 })
        );
        assert_eq!(graph.add_edge(a, a), Err(GraphError::SelfLoop { node: a }));
        assert_eq!(
            graph.add_edge(a, NodeId(3)),
            Err(GraphError::NoSuchNode { node: NodeId(3) })
        );
        assert_eq!(graph.view().edges(), [[0, 1], [1, 2]]);
    }

    #[test]
    fn edges_in_any_order_or_twice_count_once() {
        let labels = [Label(0); 4];
        let mut edges = [[3, 2], [0, 1], [2, 3], [1, 0], [2, 0]];
        assert_eq!(
            GraphView::from_sorted(&labels, &edges).err(),
            Some(GraphError::UnsortedEdges)
        );
        for _ in 0..2 {
            let view = GraphView::new(&labels, &mut edges).unwrap();
            assert_eq!(view.edges(), [[0, 1], [0, 2], [2, 3]]);
        }
    }

    #[test]
    fn bad_attributes_are_refused() {
        let view = GraphView::from_sorted(&[Label(0); 2], &[]).unwrap();
        assert_eq!(
            view.with_attributes(&[1.0; 3]).err(),
            Some(GraphError::RaggedAttributes)
        );
        let refused = view.with_attributes(&[1.0, f32::NAN]).err();
        assert_eq!(refused, Some(GraphError::NonFiniteAttribute));
    }
}
