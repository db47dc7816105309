//! Which properties become the labels, attributes, class and id, judging by the first graphs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Column, PropertyGraph, Value};
use crate::data::choose::{Chooser, RecordFields, folded, list_name};
use crate::data::limits::{self, MAX_COLUMNS};
use crate::data::names::quoted;
use crate::data::plain::{Plain, property};
use crate::data::raw::{self, RawGraph, RawRecord};

/// Names that say that a property is the label.
const LABEL_NAMES: &[&str] = &["label", "nodelabel"];

/// Names under which whole numbers are categories, and not measurements.
const CATEGORY_NAMES: &[&str] = &[
    "type",
    "nodetype",
    "kind",
    "category",
    "class",
    "tag",
    "element",
    "atomicnum",
];

/// A property that differs on each of more nodes than this is their name.
const FEW_NODES: usize = 20;

#[derive(Default)]
pub(super) struct Schema {
    names: Vec<String>,
    fields: RecordFields,
    label: Option<String>,
    attributes: Vec<String>,
}

impl Schema {
    pub fn choose(sample: &[&PropertyGraph], chooser: &mut Chooser) -> Result<Self, String> {
        let properties = Vec::from_iter(sample.iter().map(|graph| &graph.properties[..]));
        let (names, plain) = Plain::from_properties(&properties)?;
        let fields = chooser.record_fields("graph attribute", &names, plain)?;

        let mut node_names = Vec::new();
        let mut columns = FxHashMap::<&str, Vec<&Column>>::default();
        for column in sample.iter().flat_map(|graph| &graph.columns) {
            let alike = columns.entry(&column.name).or_default();
            if alike.is_empty() {
                node_names.push(column.name.clone());
            }
            alike.push(column);
        }
        limits::check(node_names.len(), MAX_COLUMNS, "node properties")?;
        let nodes = sample.iter().map(|graph| graph.nodes).sum();
        let roles = Vec::from_iter(
            node_names
                .iter()
                .map(|name| role(name, &columns[name.as_str()], nodes)),
        );
        let with_role =
            |wanted| Vec::from_iter((0..roles.len()).filter(|&field| roles[field] == wanted));
        let mut labels = with_role(Role::Label);
        if labels.is_empty() {
            labels = with_role(Role::Category);
        }
        let label = chooser.node_label(&node_names, &labels)?;
        let mut numeric = with_role(Role::Measurement);
        numeric.retain(|&field| Some(field) != label);
        let attributes = chooser.node_attributes(&node_names, &numeric)?;
        let name = |field: usize| node_names[field].clone();
        Ok(Self {
            names,
            fields,
            label: label.map(name),
            attributes: attributes.into_iter().map(name).collect(),
        })
    }

    pub fn record(&self, graph: &PropertyGraph) -> RawRecord {
        RawRecord::new(self.graph(graph), self.fields, |field| {
            property(&graph.properties, &self.names[field])
        })
    }

    /// The record of a graph that could not be parsed, with what its `properties` tell.
    pub fn failure(&self, cause: String, properties: &[(String, String)]) -> RawRecord {
        RawRecord::new(Err(cause), self.fields, |field| {
            property(properties, &self.names[field])
        })
    }

    fn graph(&self, source: &PropertyGraph) -> Result<RawGraph, String> {
        let mut graph = source.structure()?;
        if let Some(name) = &self.label {
            complete(source, name)?
                .iter()
                .for_each(|(_, value)| graph.labels.push(&value.text()));
        }
        let columns: Vec<_> = self
            .attributes
            .iter()
            .map(|name| complete(source, name))
            .collect::<Result<_, _>>()?;
        for node in 0..source.nodes {
            for (name, column) in self.attributes.iter().zip(&columns) {
                graph.attributes.push(match &column[node].1 {
                    Value::Real(number) if (*number as f32).is_finite() => *number as f32,
                    other => raw::attribute(name, &other.text())
                        .map_err(|cause| format!("node {}: {cause}", source.id_of(node)))?,
                });
            }
        }
        Ok(graph)
    }
}

/// The values of a property that every node must have.
fn complete<'a>(graph: &'a PropertyGraph, name: &str) -> Result<&'a [(u16, Value)], String> {
    let values = graph.column(name).map_or(&[][..], |column| &column.values);
    let lacking = (0..graph.nodes).find(|&node| {
        values
            .get(node)
            .is_none_or(|value| usize::from(value.0) != node)
    });
    match lacking {
        Some(node) => Err(format!(
            "node {} has no {}",
            graph.id_of(node),
            quoted(name)
        )),
        None => Ok(values),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Named as the label.
    Label,
    Category,
    Measurement,
    Other,
}

fn role(name: &str, columns: &[&Column], nodes: usize) -> Role {
    let values = || {
        columns
            .iter()
            .flat_map(|column| &column.values)
            .map(|(_, value)| value)
    };
    let count = values().count();
    let plain_name: String = folded(name).collect();
    let is_named = |names: &[&str]| names.contains(&plain_name.as_str());
    // A stray word among numbers makes one record invalid, and not the property a category.
    let is_numeric = 2 * values()
        .filter(|value| matches!(value, Value::Text(_)))
        .count()
        < count;
    let mut seen = FxHashSet::default();
    let mut is_unique = || count > FEW_NODES && values().all(|value| seen.insert(value.text()));
    if is_named(LABEL_NAMES) {
        if is_unique() {
            Role::Other
        } else {
            Role::Label
        }
    } else if 2 * count <= nodes || is_named(&["name", "title", "index", "id"]) {
        Role::Other
    } else if is_numeric && !is_named(CATEGORY_NAMES) {
        Role::Measurement
    } else if list_name(name).is_some() || is_unique() {
        Role::Other
    } else {
        Role::Category
    }
}
