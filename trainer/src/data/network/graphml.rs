//! GraphML. Nothing outside the file is fetched, and no declared entity is expanded.

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::Fault;
use super::graph::{PropertyGraph, Value};
use crate::data::limits::{
    self, MAX_COLUMNS, MAX_GRAPHML_GRAPHS, MAX_NAME_BYTES, MAX_NESTING, MAX_NODE_VALUES,
};
use crate::data::names::quoted;

/// Each graph in the file, after the number of lines above it.
pub(super) fn parse(text: &str) -> Result<Vec<(usize, PropertyGraph)>, Fault> {
    let mut xml = quick_xml::Reader::from_str(text);
    xml.config_mut().expand_empty_elements = true;
    let mut document = Document::default();
    let mut position = 0;
    loop {
        let step = match xml.read_event() {
            Ok(Event::Eof) if !document.open.is_empty() => {
                Err("the file ends before its elements do".into())
            }
            Ok(Event::Eof) if document.graphs.is_empty() => {
                Err("there is no <graph> element".into())
            }
            Ok(Event::Eof) => return Ok(document.graphs),
            Ok(event) => document.take(event),
            Err(cause) => Err(format!("not valid XML: {}", quoted(&cause.to_string()))),
        };
        step.map_err(|message| Fault {
            lines_down: document.lines_down,
            message,
        })?;
        let end = xml.buffer_position() as usize;
        let passed = text.as_bytes().get(position..end).unwrap_or_default();
        document.lines_down += passed.iter().filter(|&&byte| byte == b'\n').count();
        position = end;
    }
}

/// The declaration of a property.
#[derive(Default)]
struct Key {
    name: String,
    kind: String,
}

/// An element that is open.
enum Element {
    Root,
    Key {
        id: String,
        domain: String,
    },
    Default,
    Graph,
    Node {
        id: String,
    },
    Edge,
    Data {
        key: String,
    },
    /// The text that yEd draws on a node.
    DrawnLabel,
    Other,
}

#[derive(Default)]
struct Document {
    lines_down: usize,
    open: Vec<Element>,
    keys: FxHashMap<String, Key>,
    node_defaults: Vec<(String, Value)>,
    graph_defaults: Vec<(String, Value)>,
    /// Defaults multiply, so their number is limited over the whole file.
    defaults_used: usize,
    /// The text of the open `<data>` or `<default>`.
    content: String,
    graphs: Vec<(usize, PropertyGraph)>,
}

impl Document {
    fn take(&mut self, event: Event) -> Result<(), String> {
        let wants_text = matches!(
            self.open.last(),
            Some(Element::Data { .. } | Element::Default | Element::DrawnLabel)
        );
        match event {
            Event::Start(tag) => {
                let element = self.start(&tag)?;
                self.open.push(element);
                limits::check(self.open.len(), MAX_NESTING, "levels of nesting")?;
            }
            Event::End(_) => self.end()?,
            Event::Text(text) if wants_text => self.content.push_str(&text.xml10_content()),
            Event::CData(text) if wants_text => self.content.push_str(&text.xml10_content()),
            Event::GeneralRef(name) if wants_text => {
                match (name.resolve_char_ref(), resolve_predefined_entity(&name)) {
                    (Ok(Some(character)), _) => self.content.push(character),
                    (_, Some(text)) => self.content.push_str(text),
                    _ => {
                        return Err(format!(
                            "the entity {} is not one of XML's own",
                            quoted(&name)
                        ));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart) -> Result<Element, String> {
        let name = tag.local_name();
        let name: &str = name.as_ref();
        let optional = |key: &str| -> Result<Option<String>, String> {
            let invalid = |cause: &dyn std::fmt::Display| {
                format!("not valid XML: {}", quoted(&cause.to_string()))
            };
            let Some(attribute) = tag
                .try_get_attribute(key)
                .map_err(|cause| invalid(&cause))?
            else {
                return Ok(None);
            };
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|cause| invalid(&cause))?;
            Ok(Some(value.into_owned()))
        };
        let required = |key| optional(key)?.ok_or_else(|| format!("<{name}> lacks its `{key}`"));
        let graph = self.graphs.last_mut().map(|(_, graph)| graph);
        Ok(match (self.open.last(), name, graph) {
            (None, "graphml", _) => Element::Root,
            (None, _, _) => {
                return Err(format!(
                    "not GraphML: the outermost element is {}",
                    quoted(name)
                ));
            }
            (Some(Element::Root), "key", _) => {
                let id = required("id")?;
                let is_drawing =
                    optional("yfiles.type")?.is_some_and(|kind| kind == "nodegraphics");
                let name = optional("attr.name")?.unwrap_or_else(|| {
                    if is_drawing {
                        "NodeLabel".into()
                    } else {
                        id.clone()
                    }
                });
                limits::check(name.len(), MAX_NAME_BYTES, "bytes in a property's name")?;
                self.keys.insert(
                    id.clone(),
                    Key {
                        name,
                        kind: optional("attr.type")?.unwrap_or_default(),
                    },
                );
                limits::check(self.keys.len(), MAX_COLUMNS, "properties")?;
                Element::Key {
                    id,
                    domain: optional("for")?.unwrap_or("all".into()),
                }
            }
            (Some(Element::Key { .. }), "default", _) => Element::Default,
            (Some(Element::Root), "graph", _) => {
                let mut graph = PropertyGraph::default();
                graph.directed = optional("edgedefault")?.is_some_and(|kind| kind == "directed");
                // `G` is the placeholder that most programs write.
                if let Some(id) = optional("id")?.filter(|id| id != "G") {
                    graph.properties.push(("id".into(), id));
                }
                self.graphs.push((self.lines_down, graph));
                limits::check(
                    self.graphs.len(),
                    MAX_GRAPHML_GRAPHS,
                    "graphs in a GraphML file",
                )?;
                Element::Graph
            }
            (Some(Element::Graph), "node", _) => Element::Node {
                id: required("id")?,
            },
            (Some(Element::Graph), "edge", Some(graph)) => {
                graph.add_edge(&required("source")?, &required("target")?)?;
                graph.directed |= optional("directed")?.is_some_and(|directed| directed == "true");
                Element::Edge
            }
            (Some(Element::Graph), "hyperedge", _) => {
                return Err("hyperedges are not supported".into());
            }
            (Some(Element::Node { .. } | Element::Edge), "graph", _) => {
                return Err("nested graphs are not supported".into());
            }
            (Some(Element::Edge), "data", Some(graph)) => {
                graph.has_edge_labels = true;
                Element::Other
            }
            (Some(Element::Graph | Element::Node { .. }), "data", _) => Element::Data {
                key: required("key")?,
            },
            (_, "NodeLabel", _) if matches!(self.open[..], [.., Element::Data { .. }, _]) => {
                Element::DrawnLabel
            }
            _ => Element::Other,
        })
    }

    fn end(&mut self) -> Result<(), String> {
        let closed = self.open.pop();
        let graph = self.graphs.last_mut().map(|(_, graph)| graph);
        match (closed, self.open.last(), graph) {
            (Some(Element::Default), Some(Element::Key { id, domain }), _) => {
                limits::check(
                    self.content.trim().len(),
                    MAX_NAME_BYTES,
                    "bytes in a default value",
                )?;
                let default = property(&self.keys, id, &mut self.content);
                match domain.as_str() {
                    "node" | "all" => self.node_defaults.extend(default),
                    "graph" => self.graph_defaults.extend(default),
                    _ => {}
                }
            }
            (Some(Element::Data { key }), parent, Some(graph)) => {
                match (property(&self.keys, &key, &mut self.content), parent) {
                    (Some((name, value)), Some(Element::Graph)) => {
                        graph.set_property(&name, &value)?
                    }
                    (Some((name, value)), _) => graph.set_node_property(&name, value)?,
                    (None, _) => {}
                }
            }
            (Some(Element::Node { id }), _, Some(graph)) => {
                for (name, value) in &self.node_defaults {
                    let last = graph.column(name).and_then(|column| column.values.last());
                    if last.is_none_or(|(node, _)| usize::from(*node) < graph.nodes) {
                        graph.set_node_property(name, value.clone())?;
                    }
                }
                self.defaults_used += self.node_defaults.len();
                graph.end_node(Some(&id))?;
            }
            (Some(Element::Graph), _, Some(graph)) => {
                // The first property of a name is the one that counts.
                self.graph_defaults
                    .iter()
                    .try_for_each(|(name, value)| graph.set_property(name, value))?;
                self.defaults_used += self.graph_defaults.len();
            }
            _ => {}
        }
        limits::check(
            self.defaults_used,
            MAX_NODE_VALUES,
            "default values used in a file",
        )
    }
}

/// The name and value that `content` gives to the property `id`, unless it is empty.
fn property(
    keys: &FxHashMap<String, Key>,
    id: &str,
    content: &mut String,
) -> Option<(String, Value)> {
    let content = std::mem::take(content);
    let text = Some(content.trim()).filter(|text| !text.is_empty())?;
    let (name, kind) = keys.get(id).map_or((id, ""), |key| (&key.name, &key.kind));
    let number = match kind {
        "int" | "long" | "integer" | "short" => text.parse().ok().map(Value::Whole),
        "float" | "double" => text.parse().ok().map(Value::Real),
        _ => None,
    };
    Some((
        name.into(),
        number.unwrap_or_else(|| Value::Text(text.into())),
    ))
}
