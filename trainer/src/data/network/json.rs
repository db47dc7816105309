//! Node-link JSON, as NetworkX and D3 write it.
//!
//! The graph is built while parsing: a tree of JSON values would take twenty times the memory.

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::Fault;
use super::graph::{PropertyGraph, Value};
use crate::data::limits::{self, MAX_NAME_BYTES, MAX_NESTING, MAX_RECORD_BYTES};

pub(super) fn parse(text: &str) -> Result<PropertyGraph, Fault> {
    let mut graph = PropertyGraph::default();
    let mut json = serde_json::Deserializer::from_str(text);
    let parsed = Part {
        kind: Kind::Graph,
        graph: &mut graph,
    }
    .deserialize(&mut json)
    .and_then(|()| json.end());
    let Err(error) = parsed else { return Ok(graph) };
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    let line = text
        .lines()
        .nth(error.line().saturating_sub(1))
        .unwrap_or("");
    let near = line.get(error.column().saturating_sub(2)..).unwrap_or("");
    let is_not_finite = ["NaN", "nan", "Inf", "inf"]
        .iter()
        .any(|word| near.find(word).is_some_and(|start| start < 2));
    let message = match error.classify() {
        serde_json::error::Category::Data => message.chars().take(200).collect(),
        _ if is_not_finite => format!("a value at column {} is NaN or infinite", error.column()),
        _ => format!("not valid JSON at column {}: {message}", error.column()),
    };
    Err(Fault {
        lines_down: error.line().saturating_sub(1),
        message,
    })
}

/// Where the first value in `text` ends, if it is valid.
pub(super) fn end_of_value(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Graph,
    Nodes,
    Node,
    Edges,
    Edge,
}

/// Reads one part of the document into the graph.
struct Part<'a> {
    kind: Kind,
    graph: &'a mut PropertyGraph,
}

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Graph => "a graph: an object with `nodes` and `edges`",
            Kind::Nodes => "a list of nodes",
            Kind::Node => "a node: an object, or an id",
            Kind::Edges => "a list of edges",
            Kind::Edge => "an edge: an object with `source` and `target`, or a pair of ids",
        })
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<(), E> {
        match self.kind {
            Kind::Node => self.graph.end_node(Some(id)).map_err(E::custom),
            _ => Err(E::invalid_type(
                de::Unexpected::Other("a single value"),
                &self,
            )),
        }
    }

    fn visit_u64<E: de::Error>(self, id: u64) -> Result<(), E> {
        self.visit_str(&id.to_string())
    }

    fn visit_i64<E: de::Error>(self, id: i64) -> Result<(), E> {
        self.visit_str(&id.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let kind = match self.kind {
            Kind::Nodes => Kind::Node,
            Kind::Edges => Kind::Edge,
            Kind::Edge => {
                let (Some(Id(source)), Some(Id(target)), None) = (
                    items.next_element()?,
                    items.next_element()?,
                    items.next_element::<IgnoredAny>()?,
                ) else {
                    return Err(de::Error::custom(
                        "an edge that is a list must hold two ids",
                    ));
                };
                return self
                    .graph
                    .add_edge(&source, &target)
                    .map_err(de::Error::custom);
            }
            _ => {
                return Err(de::Error::invalid_type(
                    de::Unexpected::Other("a list"),
                    &self,
                ));
            }
        };
        while items
            .next_element_seed(Part {
                kind,
                graph: self.graph,
            })?
            .is_some()
        {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        match self.kind {
            Kind::Graph => read_graph(entries, self.graph),
            Kind::Node => read_node(entries, self.graph),
            Kind::Edge => read_edge(entries, self.graph),
            _ => Err(de::Error::invalid_type(
                de::Unexpected::Other("an object"),
                &self,
            )),
        }
    }
}

fn read_graph<'de, A: MapAccess<'de>>(
    mut entries: A,
    graph: &mut PropertyGraph,
) -> Result<(), A::Error> {
    let (mut has_nodes, mut has_edges) = (false, false);
    while let Some(key) = entries.next_key::<String>()? {
        match key.as_str() {
            "nodes" => {
                has_nodes = true;
                entries.next_value_seed(Part {
                    kind: Kind::Nodes,
                    graph,
                })?;
            }
            "edges" | "links" => {
                has_edges = true;
                entries.next_value_seed(Part {
                    kind: Kind::Edges,
                    graph,
                })?;
            }
            "directed" => graph.directed = entries.next_value::<Option<bool>>()?.unwrap_or(false),
            "multigraph" => drop(entries.next_value::<IgnoredAny>()?),
            _ => {
                let mut name = if key == "graph" { String::new() } else { key };
                // A list of one value, such as PyTorch's `y`, stands for that value. Longer
                // lists cannot be a class or an id.
                let mut first_items = 0;
                let keep = &mut |name: &str, value| match name
                    .rsplit_once('.')
                    .map(|(list, index)| (list, index.parse::<usize>()))
                {
                    Some((list, Ok(0))) if !list.contains('.') => {
                        first_items = 1;
                        graph.set_property(list, &value)
                    }
                    Some((_, Ok(_))) => {
                        graph
                            .properties
                            .truncate(graph.properties.len() - std::mem::take(&mut first_items));
                        Ok(())
                    }
                    _ => {
                        first_items = 0;
                        graph.set_property(name, &value)
                    }
                };
                entries.next_value_seed(Leaves {
                    name: &mut name,
                    depth: 0,
                    keep,
                })?;
            }
        }
    }
    match (has_nodes, has_edges) {
        (true, true) => Ok(()),
        (false, _) => Err(de::Error::custom(
            "not a node-link graph: there is no `nodes`",
        )),
        (true, false) => Err(de::Error::custom(
            "not a node-link graph: there is no `edges` or `links`",
        )),
    }
}

fn read_node<'de, A: MapAccess<'de>>(
    mut entries: A,
    graph: &mut PropertyGraph,
) -> Result<(), A::Error> {
    let mut id = None;
    while let Some(mut name) = entries.next_key::<String>()? {
        if name == "id" {
            id = Some(entries.next_value::<Id>()?.0);
        } else {
            let keep = &mut |name: &str, value| graph.set_node_property(name, value);
            entries.next_value_seed(Leaves {
                name: &mut name,
                depth: 0,
                keep,
            })?;
        }
    }
    graph.end_node(id.as_deref()).map_err(de::Error::custom)
}

fn read_edge<'de, A: MapAccess<'de>>(
    mut entries: A,
    graph: &mut PropertyGraph,
) -> Result<(), A::Error> {
    let (mut source, mut target) = (None, None);
    while let Some(key) = entries.next_key::<String>()? {
        match key.as_str() {
            "source" => source = Some(entries.next_value::<Id>()?),
            "target" => target = Some(entries.next_value::<Id>()?),
            other => {
                graph.has_edge_labels |= other != "key" && other != "id";
                entries.next_value::<IgnoredAny>()?;
            }
        }
    }
    let (Some(Id(source)), Some(Id(target))) = (source, target) else {
        return Err(de::Error::custom("an edge lacks its `source` or `target`"));
    };
    graph.add_edge(&source, &target).map_err(de::Error::custom)
}

/// A node's id as text. It may be any value: NetworkX writes a tuple as a list.
struct Id(String);

impl<'de> de::Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let mut id = String::new();
        let keep = &mut |name: &str, value: Value| {
            if !name.is_empty() {
                id.extend([if id.is_empty() { "" } else { " " }, name, "="]);
            }
            match value {
                // Python holds 1.0 and 1 to be the same key.
                Value::Real(number) if number.abs() < 1e15 && number.fract() == 0.0 => {
                    id.push_str(&Value::Whole(number as i64).text())
                }
                _ => id.push_str(&value.text()),
            }
            limits::check(id.len(), MAX_RECORD_BYTES, "bytes in a node id")
        };
        Leaves {
            name: &mut String::new(),
            depth: 0,
            keep,
        }
        .deserialize(json)?;
        Ok(Self(id))
    }
}

/// Passes on each number or string in a value, under a name such as `pos.0`. A `null` is no value.
struct Leaves<'a> {
    name: &'a mut String,
    depth: usize,
    keep: &'a mut dyn FnMut(&str, Value) -> Result<(), String>,
}

impl Leaves<'_> {
    fn leaf<E: de::Error>(self, value: Value) -> Result<(), E> {
        (self.keep)(self.name, value).map_err(E::custom)
    }

    /// The reader of the part `key` of this value, whose own name has `length` bytes.
    fn part<E: de::Error>(
        &mut self,
        length: usize,
        key: impl fmt::Display,
    ) -> Result<Leaves<'_>, E> {
        limits::check(self.depth + 1, MAX_NESTING, "levels of nesting").map_err(E::custom)?;
        self.name.truncate(length);
        write!(self.name, "{}{key}", if length == 0 { "" } else { "." }).map_err(E::custom)?;
        limits::check(
            self.name.len(),
            MAX_NAME_BYTES,
            "bytes in a property's name",
        )
        .map_err(E::custom)?;
        Ok(Leaves {
            name: self.name,
            depth: self.depth + 1,
            keep: self.keep,
        })
    }
}

impl<'de> DeserializeSeed<'de> for Leaves<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Leaves<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.visit_str(if value { "true" } else { "false" })
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.leaf(Value::Whole(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.leaf(
            value
                .try_into()
                .map_or_else(|_| Value::Text(value.to_string().into()), Value::Whole),
        )
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.leaf(Value::Real(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.leaf(Value::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let length = self.name.len();
        let mut index = 0_usize;
        while items
            .next_element_seed(self.part(length, index)?)?
            .is_some()
        {
            index += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let length = self.name.len();
        while let Some(key) = entries.next_key::<String>()? {
            entries.next_value_seed(self.part(length, key)?)?;
        }
        Ok(())
    }
}
