//! A graph whose nodes have ids and named properties, as GraphML and JSON describe one.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::data::limits::{self, MAX_COLUMNS, MAX_NODE_VALUES, MAX_NODES, MAX_PROPERTIES};
use crate::data::names::{canonical_name, quoted};
use crate::data::raw::RawGraph;

/// The value of a property.
#[derive(Clone, Debug)]
pub(super) enum Value {
    Text(Box<str>),
    Whole(i64),
    Real(f64),
}

impl Value {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Whole(number) => number.to_string().into(),
            Self::Real(number) => format!("{number:?}").into(),
        }
    }
}

/// One node property, with the nodes that have it, in order.
#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub values: Vec<(u16, Value)>,
}

#[derive(Debug, Default)]
pub(super) struct PropertyGraph {
    /// Those of the graph as a whole.
    pub properties: Vec<(String, String)>,
    pub columns: Vec<Column>,
    pub nodes: usize,
    pub directed: bool,
    pub has_edge_labels: bool,
    column_numbers: FxHashMap<String, usize>,
    values: usize,
    /// A number for each id, since edges may come before their nodes.
    id_numbers: FxHashMap<String, u32>,
    /// The node that has each numbered id.
    owners: Vec<Option<u16>>,
    edges: Vec<[u32; 2]>,
}

impl PropertyGraph {
    pub fn set_property(&mut self, name: &str, value: &Value) -> Result<(), String> {
        self.properties.push((name.into(), value.text().into()));
        limits::check(self.properties.len(), MAX_PROPERTIES, "graph attributes")
    }

    /// Gives a property to the node that the next `end_node` completes.
    pub fn set_node_property(&mut self, name: &str, value: Value) -> Result<(), String> {
        self.values += 1;
        limits::check(
            self.values,
            MAX_NODE_VALUES,
            "values of node properties in a graph",
        )?;
        let number = self.column_numbers.get(name).copied().unwrap_or_else(|| {
            self.column_numbers.insert(name.into(), self.columns.len());
            self.columns.push(Column {
                name: name.into(),
                values: Vec::new(),
            });
            self.columns.len() - 1
        });
        let (node, values) = (self.nodes as u16, &mut self.columns[number].values);
        if values.last().is_some_and(|last| last.0 == node) {
            return Err(format!("a node has {} twice", quoted(name)));
        }
        values.push((node, value));
        limits::check(self.columns.len(), MAX_COLUMNS, "node properties")
    }

    /// Completes a node. Without an id, it goes by its position from 0.
    pub fn end_node(&mut self, id: Option<&str>) -> Result<(), String> {
        limits::check_nodes(self.nodes + 1)?;
        let id = id.map_or_else(|| self.nodes.to_string().into(), Cow::Borrowed);
        let number = self.id_number(&id)?;
        if self.owners[number as usize]
            .replace(self.nodes as u16)
            .is_some()
        {
            return Err(format!("two nodes have the id {}", quoted(&id)));
        }
        self.nodes += 1;
        Ok(())
    }

    pub fn add_edge(&mut self, source: &str, target: &str) -> Result<(), String> {
        let edge = [self.id_number(source)?, self.id_number(target)?];
        self.edges.push(edge);
        limits::check_listed_edges(self.edges.len())
    }

    fn id_number(&mut self, id: &str) -> Result<u32, String> {
        if let Some(&number) = self.id_numbers.get(id) {
            return Ok(number);
        }
        // Each node may go by both its id and its position.
        if self.owners.len() >= 2 * MAX_NODES {
            limits::check_nodes(self.owners.len())?;
        }
        self.id_numbers.insert(id.into(), self.owners.len() as u32);
        self.owners.push(None);
        Ok(self.owners.len() as u32 - 1)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.column_numbers
            .get(name)
            .map(|&number| &self.columns[number])
    }

    /// The id of a node, for a message.
    pub fn id_of(&self, node: usize) -> String {
        let is_node =
            |&(_, &number): &(&String, &u32)| self.owners[number as usize] == Some(node as u16);
        self.id_numbers
            .iter()
            .find(is_node)
            .map_or_else(String::new, |(id, _)| quoted(id))
    }

    /// The nodes and edges, made simple and undirected.
    pub fn structure(&self) -> Result<RawGraph, String> {
        let mut owners = self.owners.clone();
        // D3 and NetworkX 1 join nodes by their positions, whatever their ids.
        let is_by_position = self
            .edges
            .iter()
            .flatten()
            .all(|&number| owners[number as usize].is_none());
        let mut strays = Vec::from_iter(
            self.id_numbers
                .iter()
                .filter(|(_, number)| owners[**number as usize].is_none()),
        );
        strays.sort_by_key(|(_, number)| **number);
        for (id, &number) in strays {
            let position = canonical_name(id)
                .parse()
                .ok()
                .filter(|&node: &u16| usize::from(node) < self.nodes);
            owners[number as usize] = position.filter(|_| is_by_position);
            if owners[number as usize].is_none() {
                return Err(format!(
                    "an edge ends at {}, which is not the id of a node",
                    quoted(id)
                ));
            }
        }
        let edges = Vec::from_iter(
            self.edges
                .iter()
                .map(|edge| edge.map(|number| owners[number as usize].unwrap_or(0))),
        );
        let joining = edges.iter().filter(|[a, b]| a != b).count();
        let mut graph = RawGraph::new(self.nodes, edges)?;
        graph.dropped.directions = self.directed && joining > 0;
        graph.dropped.repeats = graph.edges.len() < joining;
        graph.dropped.edge_labels = self.has_edge_labels;
        Ok(graph)
    }
}
