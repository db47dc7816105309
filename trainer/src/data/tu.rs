//! The TU Dortmund format: text files that list the nodes, edges and graphs of a whole dataset.

use rustc_hash::FxHashMap;

use super::choose::item_names;
use super::collect::Collector;
use super::files::Files;
use super::limits::{self, MAX_COLUMNS, MAX_TU_ROWS};
use super::names::{canonical_name, counted, listed, quoted, with_decimal_point};
use super::plain::Plain;
use super::raw::{self, RawGraph, RawRecord, Texts};
use super::text::{Place, Text};
use crate::{Error, Result};

const INDICATOR: &str = "_graph_indicator.txt";
const PARTS: [&str; 5] = [
    "_a.txt",
    INDICATOR,
    "_graph_labels.txt",
    "_node_labels.txt",
    "_node_attributes.txt",
];

/// What precedes the ending, if `name` is that of a file of a TU dataset.
pub(super) fn prefix(name: &str) -> Option<&str> {
    PARTS.iter().find_map(|ending| {
        let (prefix, rest) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        rest.eq_ignore_ascii_case(ending).then_some(prefix)
    })
}

/// The prefix of the one TU dataset among `files`, if there is any.
pub(super) fn find(files: &dyn Files) -> Result<Option<String>, String> {
    let mut prefixes: Vec<&str> = files
        .names()
        .iter()
        .filter_map(|name| prefix(name))
        .collect();
    prefixes.sort_unstable();
    prefixes.dedup();
    if prefixes.len() > 1 {
        return Err(format!(
            "there are several TU datasets, {}; name one's folder or its `_A.txt` file",
            listed(prefixes)
        ));
    }
    Ok(prefixes.pop().map(str::to_owned))
}

pub(super) fn read(files: &mut dyn Files, prefix: &str, out: &mut Collector) -> Result<()> {
    let mut parts = Parts { files, prefix };
    let classes = parts.table("_graph_labels.txt")?;
    let properties = parts.table("_graph_attributes.txt")?;
    let mut graphs = Graphs::read(parts.required(INDICATOR, out)?, classes.as_ref())?;

    let class_names = classes
        .as_ref()
        .map_or(Vec::new(), |table| table.names("class"));
    let property_names = properties
        .as_ref()
        .map_or(Vec::new(), |table| table.names("graph_attribute"));
    let names = [&class_names[..], &property_names].concat();
    let plain = classes.as_ref().map_or_else(Plain::default, |table| {
        Plain::among_targets(table.width, table.rows.len(), |row, column| {
            table.cell(row, column)
        })
    });
    let fields = out
        .chooser
        .record_fields("`_graph_labels.txt` column", &names, plain);
    let fields = fields.map_err(|cause| out.error(cause))?;
    if let Some(table) = &properties {
        check_rows(&table.name, table.rows.len(), graphs.sizes.len(), "graph")?;
    }

    let labels = graphs.read_labels(parts.table("_node_labels.txt")?, out)?;
    let attributes = graphs.read_attributes(parts.open("_node_attributes.txt")?, out)?;
    let mut edges = graphs.read_edges(parts.required("_A.txt", out)?)?;
    let edge_labels = parts
        .find("_edge_labels.txt")
        .or(parts.find("_edge_attributes.txt"))
        .is_some();

    let width = attributes.len() / graphs.owners.len().max(1);
    let mut by_graph = Vec::from_iter(0..graphs.owners.len());
    by_graph.sort_by_key(|&node| graphs.owners[node]);
    let mut remaining = &by_graph[..];
    for (index, &size) in graphs.sizes.iter().enumerate() {
        let members;
        (members, remaining) = remaining.split_at(size as usize);
        let build = |edges| {
            let mut graph = RawGraph::new(members.len(), edges)?;
            graph.dropped.edge_labels = edge_labels;
            for &node in members {
                labels
                    .get(node)
                    .into_iter()
                    .for_each(|label| graph.labels.push(label));
                graph
                    .attributes
                    .extend(&attributes[node * width..][..width]);
            }
            Ok(graph)
        };
        let (place, graph) = match graphs.faults.remove(&(index as u32)) {
            Some((place, fault)) => (place, Err(fault)),
            None => {
                let place = format!("{}: graph {}", graphs.name, index + 1);
                (
                    place,
                    build(edges.remove(&(index as u32)).unwrap_or_default()),
                )
            }
        };
        let value = |field: usize| match field.checked_sub(class_names.len()) {
            None => classes.as_ref()?.cell(index, field),
            Some(field) => properties.as_ref()?.cell(index, field),
        };
        out.push(place, RawRecord::new(graph, fields, value))?;
    }
    Ok(())
}

/// The files of one dataset.
struct Parts<'a> {
    files: &'a mut dyn Files,
    prefix: &'a str,
}

impl Parts<'_> {
    fn find(&self, ending: &str) -> Option<usize> {
        let is_part = |name: &String| {
            name.strip_prefix(self.prefix)
                .is_some_and(|rest| rest.eq_ignore_ascii_case(ending))
        };
        self.files.names().iter().position(is_part)
    }

    fn open(&mut self, ending: &str) -> Result<Option<Text<'_>>> {
        self.find(ending)
            .map(|index| self.files.open(index))
            .transpose()
    }

    fn required(&mut self, ending: &str, out: &Collector) -> Result<Text<'_>> {
        let missing = out.error(format_args!(
            "the TU dataset lacks its file {}{ending}",
            self.prefix
        ));
        self.open(ending)?.ok_or(missing)
    }

    fn table(&mut self, ending: &str) -> Result<Option<Table>> {
        let Some(mut text) = self.open(ending)? else {
            return Ok(None);
        };
        let mut table = Table {
            name: text.name.clone(),
            width: 0,
            rows: Texts::default(),
        };
        while next_row(&mut text)? {
            check_width(&text, &mut table.width)?;
            table.rows.push(text.line());
            check_length(&text, table.rows.len())?;
        }
        Ok(Some(table))
    }
}

/// A file with a row per node or per graph.
struct Table {
    name: String,
    width: usize,
    rows: Texts,
}

impl Table {
    fn names(&self, name: &str) -> Vec<String> {
        if self.width == 1 {
            vec![name.into()]
        } else {
            item_names(name, self.width)
        }
    }

    fn cell(&self, row: usize, column: usize) -> Option<&str> {
        cells(self.rows.get(row)?).nth(column)
    }
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    // NumPy separates values with spaces alone.
    let separator = [';', '\t', ',']
        .into_iter()
        .find(|&separator| row.contains(separator));
    let cells = row.trim_end().split_terminator(separator.unwrap_or(' '));
    let cells = cells.map(|cell| cell.trim_matches([' ', '\t', '"']));
    cells.filter(move |cell| separator.is_some() || !cell.is_empty())
}

fn is_separator(letter: char) -> bool {
    matches!(letter, ',' | ';' | ' ' | '\t' | '"')
}

/// Moves to the next row that holds a value, if there is one.
fn next_row(text: &mut Text) -> Result<bool> {
    while text.advance()? {
        if !text.line().chars().all(is_separator) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Checks that the current row is as wide as the first. `width` is 0 until that is read.
fn check_width(text: &Text, width: &mut usize) -> Result<()> {
    let found = cells(text.line()).count();
    if *width == 0 {
        limits::check(found, MAX_COLUMNS, "columns").map_err(|cause| text.error(cause))?;
        *width = found;
    }
    if found != *width {
        return Err(text.error(format_args!(
            "{}, where the first row has {width}",
            counted(found, "value")
        )));
    }
    Ok(())
}

fn check_length(text: &Text, rows: usize) -> Result<()> {
    limits::check(rows, MAX_TU_ROWS, "nodes or graphs in a TU dataset")
        .map_err(|cause| text.error(cause))
}

fn check_rows(name: &str, rows: usize, expected: usize, noun: &str) -> Result<()> {
    if rows == expected {
        return Ok(());
    }
    let (rows, expected) = (counted(rows, "row"), counted(expected, noun));
    Err(Error::input(format_args!(
        "{name}: {rows} for {expected}; each {noun} needs one row, with no header"
    )))
}

/// A node or graph id, which NumPy may have written as a float.
fn id(word: &str) -> Option<u32> {
    word.parse()
        .ok()
        .or_else(|| canonical_name(word).parse().ok())
}

/// Which graph each node belongs to.
struct Graphs {
    name: String,
    /// Each node's graph, from 0.
    owners: Vec<u32>,
    /// Each node's position in its graph. It wraps only in graphs that are refused for size.
    positions: Vec<u16>,
    sizes: Vec<u32>,
    /// The place and cause of the first fault in each unreadable graph.
    faults: FxHashMap<u32, (String, String)>,
}

impl Graphs {
    fn read(mut text: Text, classes: Option<&Table>) -> Result<Self> {
        let mut owners = Vec::new();
        let (mut highest, mut highest_line) = (0, 0);
        while next_row(&mut text)? {
            let Some(graph @ 1..) = id(text.line().trim_matches(is_separator)) else {
                let found = quoted(text.line());
                return Err(
                    text.error(format_args!("{found} is not a graph id; they count from 1"))
                );
            };
            if graph > highest {
                (highest, highest_line) = (graph, text.line_number);
            }
            owners.push(graph - 1);
            check_length(&text, owners.len())?;
        }
        // Rows that exist bound the number of graphs, whatever an id claims.
        let (rows, name) = classes.map_or((owners.len(), &text.name), |table| {
            (table.rows.len(), &table.name)
        });
        if highest as usize > rows {
            let (place, rows) = (Place(&text.name, highest_line), counted(rows, "row"));
            return Err(Error::input(format_args!(
                "{place}: there is a graph {highest}, but {name} has only {rows}"
            )));
        }
        let mut sizes = vec![
            0_u32;
            if classes.is_some() {
                rows
            } else {
                highest as usize
            }
        ];
        let mut positions = Vec::with_capacity(owners.len());
        for &owner in &owners {
            positions.push(sizes[owner as usize] as u16);
            sizes[owner as usize] += 1;
        }
        // A header would pass for the first graph's class, and shift all the others.
        if let Some(table) = classes.filter(|_| sizes.last() == Some(&0))
            && table
                .cell(0, 0)
                .is_some_and(|cell| cell.parse::<f64>().is_err())
        {
            check_rows(&table.name, rows, highest as usize, "graph")?;
        }
        Ok(Self {
            name: text.name,
            owners,
            positions,
            sizes,
            faults: FxHashMap::default(),
        })
    }

    fn fault(&mut self, graph: u32, text: &Text, cause: String) {
        let place = || Place(&text.name, text.line_number).to_string();
        self.faults.entry(graph).or_insert_with(|| (place(), cause));
    }

    /// A label per node, or none. Several columns make one label unless one is chosen.
    fn read_labels(&self, table: Option<Table>, out: &mut Collector) -> Result<Texts> {
        let mut names = Vec::from_iter(table.as_ref().map(|_| "label".to_owned()));
        let plain = Vec::from_iter(0..names.len());
        let width = table.as_ref().map_or(0, |table| table.width);
        if width > 1 {
            names.extend(item_names("label", width));
        }
        let chosen = out
            .chooser
            .node_label(&names, &plain)
            .map_err(|cause| out.error(cause))?;
        let (Some(table), Some(chosen)) = (table, chosen) else {
            return Ok(Texts::default());
        };
        check_rows(&table.name, table.rows.len(), self.owners.len(), "node")?;
        let mut labels = Texts::default();
        for row in table.rows.iter() {
            if chosen == 0 && width > 1 {
                labels.push(&Vec::from_iter(cells(row).map(canonical_name)).join("/"));
            } else {
                labels.push(cells(row).nth(chosen.saturating_sub(1)).unwrap_or(""));
            }
        }
        Ok(labels)
    }

    /// The chosen attributes, node after node.
    fn read_attributes(&mut self, mut text: Option<Text>, out: &mut Collector) -> Result<Vec<f32>> {
        let mut width = 0;
        if let Some(text) = &mut text
            && next_row(text)?
        {
            check_width(text, &mut width)?;
        }
        let names = item_names("attribute", width);
        let chosen = out
            .chooser
            .node_attributes(&names, &Vec::from_iter(0..width));
        let chosen = chosen.map_err(|cause| out.error(cause))?;
        let mut values = Vec::new();
        let Some(mut text) = text.filter(|_| !chosen.is_empty()) else {
            return Ok(values);
        };
        for node in 0.. {
            check_width(&text, &mut width)?;
            let row = Vec::from_iter(cells(text.line()));
            for &column in &chosen {
                let value = raw::attribute(&names[column], &with_decimal_point(row[column]));
                values.push(*value.as_ref().unwrap_or(&0.0));
                if let (Err(cause), Some(&graph)) = (value, self.owners.get(node)) {
                    self.fault(graph, &text, cause);
                }
            }
            if !next_row(&mut text)? {
                break;
            }
        }
        check_rows(
            &text.name,
            values.len() / chosen.len(),
            self.owners.len(),
            "node",
        )?;
        Ok(values)
    }

    /// The edges of each graph that has any.
    fn read_edges(&mut self, mut text: Text) -> Result<FxHashMap<u32, Vec<[u16; 2]>>> {
        const RULE: &str = "node ids count from 1 across the whole file";
        let mut edges = FxHashMap::<u32, Vec<[u16; 2]>>::default();
        while next_row(&mut text)? {
            let mut ids = text
                .line()
                .split(is_separator)
                .filter(|word| !word.is_empty())
                .map(id);
            let (Some(Some(a)), Some(Some(b)), None) = (ids.next(), ids.next(), ids.next()) else {
                return Err(text.error(format_args!(
                    "expected two node ids, found {}",
                    quoted(text.line())
                )));
            };
            let nodes = [a, b].map(|id| (id as usize).wrapping_sub(1));
            let [Some(&graph), Some(&other)] = nodes.map(|node| self.owners.get(node)) else {
                let last = self.owners.len();
                return Err(text.error(format_args!(
                    "edge {a}-{b} ends outside the nodes 1 to {last}; {RULE}"
                )));
            };
            if graph != other {
                let (graph, other) = (graph + 1, other + 1);
                return Err(text.error(format_args!(
                    "edge {a}-{b} joins graphs {graph} and {other}; {RULE}"
                )));
            }
            let list = edges.entry(graph).or_default();
            match limits::check_listed_edges(list.len() + 1) {
                Ok(()) => list.push(nodes.map(|node| self.positions[node])),
                Err(cause) => self.fault(graph, &text, cause),
            }
        }
        Ok(edges)
    }
}
