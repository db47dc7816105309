//! A record as a reader finds it, before its names are numbered.

use super::choose::RecordFields;
use super::limits::{self, BATCH_BYTES, BATCH_RECORDS, MAX_EDGES};
use super::names::quoted;

/// Many short strings in one allocation.
#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.joined[start..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|index| self.get(index))
    }
}

/// Unparsed records that wait to be parsed side by side.
pub(super) struct Chunk<T> {
    items: Vec<T>,
    bytes: usize,
}

impl<T> Chunk<T> {
    pub fn new() -> Self {
        Self {
            items: Vec::new(),
            bytes: 0,
        }
    }

    /// Adds an item of this size, and returns all the items once there are enough.
    pub fn push(&mut self, item: T, bytes: usize) -> Option<Vec<T>> {
        self.items.push(item);
        self.bytes += bytes;
        (self.items.len() >= BATCH_RECORDS || self.bytes >= BATCH_BYTES).then(|| self.take())
    }

    pub fn take(&mut self) -> Vec<T> {
        std::mem::replace(self, Self::new()).items
    }
}

/// What was dropped to make a graph simple and undirected.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dropped {
    pub directions: bool,
    pub repeats: bool,
    pub loops: bool,
    pub edge_labels: bool,
}

/// A graph whose labels are still text.
#[derive(Debug, Default)]
pub(super) struct RawGraph {
    pub nodes: usize,
    /// One per node, or none at all.
    pub labels: Texts,
    pub edges: Vec<[u16; 2]>,
    /// Finite values, node after node.
    pub attributes: Vec<f32>,
    pub dropped: Dropped,
}

impl RawGraph {
    /// A graph with no labels yet, from edges between existing nodes, in any order and direction.
    pub fn new(nodes: usize, mut edges: Vec<[u16; 2]>) -> Result<Self, String> {
        if nodes == 0 {
            return Err("the graph has no nodes".into());
        }
        limits::check_nodes(nodes)?;
        let listed = edges.len();
        edges.retain(|[a, b]| a != b);
        let loops = edges.len() < listed;
        for edge in &mut edges {
            edge.sort_unstable();
        }
        edges.sort_unstable_by_key(|&[a, b]| u32::from(a) << 16 | u32::from(b));
        edges.dedup();
        edges.shrink_to_fit();
        limits::check(edges.len(), MAX_EDGES, "edges in a graph")?;
        Ok(Self {
            nodes,
            edges,
            dropped: Dropped {
                loops,
                ..Dropped::default()
            },
            ..Self::default()
        })
    }
}

/// One record of the input. Text that the record lacks is empty.
#[derive(Debug)]
pub(super) struct RawRecord {
    pub id: String,
    pub class: String,
    pub group: String,
    /// The graph, or why there is none.
    pub graph: Result<RawGraph, String>,
}

impl RawRecord {
    /// A record that takes its id, class and group from `value`, by the chosen positions.
    pub fn new<'a>(
        graph: Result<RawGraph, String>,
        fields: RecordFields,
        value: impl Fn(usize) -> Option<&'a str>,
    ) -> Self {
        let text = |field: Option<usize>| field.and_then(&value).unwrap_or("").trim().to_owned();
        Self {
            id: text(fields.id),
            class: text(fields.target),
            group: text(fields.group),
            graph,
        }
    }
}

/// The value of a node attribute.
pub(super) fn attribute(name: &str, text: &str) -> Result<f32, String> {
    let value = text
        .trim()
        .parse()
        .ok()
        .filter(|value: &f32| value.is_finite());
    value.ok_or_else(|| {
        format!(
            "attribute {} is {}, not a finite 32-bit number",
            quoted(name),
            quoted(text.trim())
        )
    })
}
