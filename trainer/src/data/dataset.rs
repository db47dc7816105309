//! Graphs with their classes, whichever file they came from.

use gknn_core::{GraphError, GraphView, Label};
use serde::{Deserialize, Serialize};

/// An undirected graph on the heap, with no loops and no repeated edges.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// Positions in the dataset's label names; all 0 when it has none.
    pub(crate) labels: Vec<Label>,
    /// `[a, b]` with `a < b`, strictly increasing.
    pub(crate) edges: Vec<[u16; 2]>,
    /// Finite values, node after node.
    pub(crate) attributes: Vec<f32>,
}

impl Graph {
    /// A graph from one label per node, and edges in any order and direction.
    ///
    /// # Errors
    /// A loop, an edge to a missing node, or a graph past the core's limits.
    pub fn new(labels: Vec<Label>, mut edges: Vec<[u16; 2]>) -> Result<Self, GraphError> {
        let distinct = GraphView::new(&labels, &mut edges)?.edges().len();
        edges.truncate(distinct);
        Ok(Self {
            labels,
            edges,
            attributes: Vec::new(),
        })
    }

    /// Adds attributes, node after node.
    ///
    /// # Errors
    /// If they are not finite, or do not divide evenly among the nodes.
    pub fn with_attributes(self, attributes: Vec<f32>) -> Result<Self, GraphError> {
        self.view().with_attributes(&attributes)?;
        Ok(Self { attributes, ..self })
    }

    /// The graph as the core takes it. Its labels are the dataset's, not a model's.
    pub fn view(&self) -> GraphView<'_> {
        GraphView::from_sorted(&self.labels, &self.edges)
            .and_then(|view| view.with_attributes(&self.attributes))
            .expect("checked when the graph was made")
    }
}

/// One graph of a dataset. It has at least one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The graph's name, or else its position from 1.
    pub(crate) id: String,
    /// Its place among all the input's records, from 0, counting those left out.
    pub(crate) position: usize,
    pub(crate) graph: Graph,
    /// A position in the dataset's class names.
    pub(crate) class: Option<usize>,
    /// Records with the same number stay on one side of every split.
    pub(crate) group: Option<usize>,
}

/// A record that could not be read, and was left out on request.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Skipped {
    pub id: String,
    pub position: usize,
}

/// Which parts of a file became the graphs. A model remembers these choices.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Columns {
    pub target: Option<String>,
    pub smiles: Option<String>,
    pub id: Option<String>,
    pub node_label: Option<String>,
    pub node_attributes: Vec<String>,
}

/// Graphs, with the names of their classes, node labels and node attributes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    pub(crate) records: Vec<Record>,
    pub(crate) skipped: Vec<Skipped>,
    /// In natural order (numbers by value), so that the order of records does not matter.
    pub(crate) class_names: Vec<String>,
    /// Empty when the nodes have no labels.
    pub(crate) label_names: Vec<String>,
    /// The attributes to learn from; empty when there are none, or they go unused.
    pub(crate) attribute_names: Vec<String>,
    pub(crate) columns: Columns,
}

impl Dataset {
    /// Graphs of the classes 0 and 1 in turn, whose labels and attributes are named by their
    /// numbers. Each must have a node, and as many attributes per node as the others. For fuzzing.
    #[doc(hidden)]
    pub fn numbered(graphs: Vec<Graph>) -> Self {
        let names = |count: usize| (0..count).map(|number| number.to_string()).collect();
        let highest = graphs.iter().flat_map(|graph| &graph.labels).max();
        let width = |graph: &Graph| graph.attributes.len() / graph.labels.len();
        let record = |(position, graph): (usize, _)| Record {
            id: (position + 1).to_string(),
            position,
            graph,
            class: Some(position % 2),
            group: None,
        };
        Self {
            class_names: names(2),
            label_names: names(highest.map_or(0, |label| usize::from(label.0) + 1)),
            attribute_names: names(graphs.first().map_or(0, width)),
            records: graphs.into_iter().enumerate().map(record).collect(),
            ..Self::default()
        }
    }

    /// The records, in input order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The classes, spelled as in the input.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// The node labels, spelled as in the input; empty when the nodes have none.
    pub fn label_names(&self) -> &[String] {
        &self.label_names
    }

    /// A copy that holds only the records at these indices, in this order.
    ///
    /// # Panics
    /// If an index is past the last record.
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            records: indices
                .iter()
                .map(|&index| self.records[index].clone())
                .collect(),
            skipped: Vec::new(),
            class_names: self.class_names.clone(),
            label_names: self.label_names.clone(),
            attribute_names: self.attribute_names.clone(),
            columns: self.columns.clone(),
        }
    }
}

impl Record {
    /// The graph's name where the input gives one, else its position from 1.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The graph's class, as a position in [`Dataset::class_names`].
    pub fn class(&self) -> Option<usize> {
        self.class
    }
}
