//! The text format of GIN and DGCNN.
//!
//! The number of graphs comes first. Each graph is a line `nodes class`, and then a line
//! `label degree neighbors... attributes...` per node, with nodes counted from 0 in their graph.

use super::choose::item_names;
use super::collect::Collector;
use super::limits;
use super::names::{counted, quoted};
use super::plain::Plain;
use super::raw::{self, RawGraph, RawRecord, Texts};
use super::text::{Place, Text};
use crate::Result;

pub(super) fn read(mut text: Text, out: &mut Collector) -> Result<()> {
    text.advance_past_blanks()?;
    let Ok(graphs) = text.line().trim().parse::<usize>() else {
        return Err(text.error("a GIN file starts with its number of graphs"));
    };
    let fields = out.chooser.record_fields(
        "field",
        &["class".into()],
        Plain {
            targets: vec![0],
            ..Plain::default()
        },
    );
    let fields = fields.map_err(|cause| out.error(cause))?;
    let promise = format!("the first line promises {}", counted(graphs, "graph"));
    let mut layout = None;
    for graph in 1..=graphs {
        let advance = |text: &mut Text| match text.advance_past_blanks()? {
            true => Ok(()),
            false => Err(text.error(format_args!(
                "the file ends in graph {graph}, and {promise}"
            ))),
        };
        advance(&mut text)?;
        let mut words = text.line().split_whitespace();
        let (Some(Ok(count)), class, None) =
            (words.next().map(str::parse), words.next(), words.next())
        else {
            let found = quoted(text.line());
            return Err(text.error(format_args!(
                "expected `nodes class` for graph {graph}, found {found}"
            )));
        };
        let class = class.map(str::to_owned);
        let mut line_number = text.line_number;
        let mut nodes = limits::check_nodes(count).map(|()| Nodes {
            count,
            ..Nodes::default()
        });
        if let (Err(cause), false) = (&nodes, out.skips_invalid()) {
            return Err(text.error(cause));
        }
        for node in 0..count {
            advance(&mut text)?;
            let layout = match &layout {
                Some(layout) => layout,
                None => layout.insert(Layout::choose(text.line(), out)?),
            };
            if let Ok(Err(fault)) = nodes
                .as_mut()
                .map(|nodes| nodes.add(node, text.line(), layout))
            {
                (nodes, line_number) = (Err(fault), text.line_number);
            }
        }
        let graph = nodes.and_then(
            |Nodes {
                 count,
                 labels,
                 edges,
                 attributes,
             }| {
                Ok(RawGraph {
                    labels,
                    attributes,
                    ..RawGraph::new(count, edges)?
                })
            },
        );
        out.push(
            Place(&text.name, line_number),
            RawRecord::new(graph, fields, |_| class.as_deref()),
        )?;
    }
    if text.advance_past_blanks()? {
        return Err(text.error(format_args!(
            "there is more after the last graph; {promise}"
        )));
    }
    Ok(())
}

/// What is read from each node's line.
struct Layout {
    labeled: bool,
    attribute_names: Vec<String>,
    chosen: Vec<usize>,
}

impl Layout {
    fn choose(first_node: &str, out: &mut Collector) -> Result<Self> {
        let mut words = first_node.split_whitespace().skip(1);
        let degree = words.next().and_then(|word| word.parse().ok());
        let width = words.skip(degree.unwrap_or(usize::MAX)).count();
        let mut choose = || {
            limits::check(width, limits::MAX_COLUMNS, "columns")?;
            let attribute_names = item_names("attribute", width);
            let labeled = out.chooser.node_label(&["label".into()], &[0])?.is_some();
            let chosen = out
                .chooser
                .node_attributes(&attribute_names, &Vec::from_iter(0..width))?;
            Ok(Self {
                labeled,
                attribute_names,
                chosen,
            })
        };
        choose().map_err(|cause: String| out.error(cause))
    }
}

#[derive(Default)]
struct Nodes {
    count: usize,
    labels: Texts,
    edges: Vec<[u16; 2]>,
    attributes: Vec<f32>,
}

impl Nodes {
    fn add(&mut self, node: usize, line: &str, layout: &Layout) -> Result<(), String> {
        let mut words = line.split_whitespace();
        let (Some(label), Some(Ok(degree))) = (words.next(), words.next().map(str::parse::<usize>))
        else {
            return Err(format!(
                "expected `label degree neighbors...`, found {}",
                quoted(line)
            ));
        };
        let miscounted = || {
            format!(
                "node {node} does not list the {} that it promises",
                counted(degree, "neighbor")
            )
        };
        for _ in 0..degree {
            let word = words.next().ok_or_else(miscounted)?;
            let Some(neighbor) = word
                .parse()
                .ok()
                .filter(|&other: &usize| other < self.count)
            else {
                let last = self.count - 1;
                return Err(format!(
                    "neighbor {} is not one of the nodes 0 to {last}",
                    quoted(word)
                ));
            };
            self.edges.push([node as u16, neighbor as u16]);
            limits::check_listed_edges(self.edges.len())?;
        }
        let values: Vec<&str> = words.take(layout.attribute_names.len() + 1).collect();
        if values.len() != layout.attribute_names.len() {
            return Err(
                miscounted() + ", or differs from the first node in its number of attributes"
            );
        }
        for &column in &layout.chosen {
            self.attributes.push(raw::attribute(
                &layout.attribute_names[column],
                values[column],
            )?);
        }
        if layout.labeled {
            self.labels.push(label);
        }
        Ok(())
    }
}
