//! GraphML, node-link JSON and JSON Lines, from one file or many.

mod graph;
mod graphml;
mod json;
mod schema;

use std::sync::Arc;

use rayon::prelude::*;

use self::graph::PropertyGraph;
use self::schema::Schema;
use super::collect::Collector;
use super::names::quoted;
use super::raw::{Chunk, RawRecord};
use super::text::{Place, Text};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    GraphMl,
    /// A graph, several in a row, or a list of them.
    Json,
    JsonLines,
}

/// Why a piece of text is not a graph.
struct Fault {
    /// From the piece's first line.
    lines_down: usize,
    message: String,
}

/// The file that a piece is from.
struct Origin {
    name: String,
    syntax: Syntax,
    /// What its place in a folder says about its graphs.
    properties: Vec<(String, String)>,
}

/// Text that can be parsed by itself.
struct Piece {
    origin: Arc<Origin>,
    line_number: usize,
    text: String,
}

/// A graph of a piece, or else the piece's fault.
struct Parsed<'a> {
    origin: &'a Origin,
    line_number: usize,
    graph: Result<PropertyGraph, String>,
}

/// Reads the graphs of any number of files as one dataset.
pub(super) struct Reader<'a, 'b> {
    out: &'a mut Collector<'b>,
    pending: Chunk<Piece>,
    schema: Option<Schema>,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(out: &'a mut Collector<'b>) -> Self {
        Self {
            out,
            pending: Chunk::new(),
            schema: None,
        }
    }

    /// Reads a file. `path` is its place in a folder or zip, if it came from one.
    pub fn add(&mut self, mut text: Text, syntax: Syntax, path: Option<&str>) -> Result<()> {
        let folder = path.and_then(|path| path.rsplit('/').nth(1));
        let properties = [("folder", folder), ("file", path)].into_iter();
        let properties = properties
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect();
        let origin = Arc::new(Origin {
            name: text.name.clone(),
            syntax,
            properties,
        });
        let mut push = |line_number, text: String| {
            let bytes = text.len();
            match self.pending.push(
                Piece {
                    origin: origin.clone(),
                    line_number,
                    text,
                },
                bytes,
            ) {
                Some(pieces) => self.convert(&pieces),
                None => Ok(()),
            }
        };
        match syntax {
            Syntax::GraphMl => push(1, text.whole()?)?,
            Syntax::JsonLines => {
                while text.advance_past_blanks()? {
                    push(text.line_number, text.line().into())?;
                }
            }
            Syntax::Json => {
                let whole = text.whole()?;
                let list = whole.trim_start().strip_prefix('[');
                let mut rest = list.map_or(&*whole, |list| {
                    list.trim_end().strip_suffix(']').unwrap_or(list)
                });
                let (mut line_number, mut counted) = (1, 0);
                let mut start = whole.len() - list.unwrap_or(&whole).len();
                loop {
                    let value = rest
                        .trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
                    // An empty file in a folder is a faulty record, and must not vanish.
                    if value.is_empty() && start > 0 {
                        break;
                    }
                    start += rest.len() - value.len();
                    line_number += whole[counted..start].matches('\n').count();
                    let length = json::end_of_value(value);
                    if list.is_some()
                        && length.is_none()
                        && let Err(fault) = json::parse(value)
                    {
                        // There is no telling where the next graph starts.
                        let place = Place(&text.name, line_number + fault.lines_down);
                        return Err(Error::input(format_args!("{place}: {}", fault.message)));
                    }
                    let length = length.unwrap_or(value.len());
                    push(line_number, value[..length].into())?;
                    (counted, start, rest) = (start, start + length.max(1), &value[length..]);
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let pieces = self.pending.take();
        self.convert(&pieces)
    }

    fn convert(&mut self, pieces: &[Piece]) -> Result<()> {
        let parsed: Vec<Parsed> = pieces.par_iter().flat_map_iter(Piece::parse).collect();
        if self.schema.is_none() {
            let graphs = parsed
                .iter()
                .filter_map(|parsed| parsed.graph.as_ref().ok());
            let sample = Vec::from_iter(graphs.filter(|graph| graph.nodes > 0));
            if !sample.is_empty() {
                let schema = Schema::choose(&sample, &mut self.out.chooser);
                self.schema = Some(schema.map_err(|cause| self.out.error(cause))?);
            }
        }
        let unchosen = Schema::default();
        let schema = self.schema.as_ref().unwrap_or(&unchosen);
        let records = parsed.into_par_iter().map(
            |Parsed {
                 origin,
                 line_number,
                 graph,
             }| {
                let record = match graph {
                    Ok(graph) => schema.record(&graph),
                    Err(cause) => schema.failure(cause, &origin.properties),
                };
                (Place(&origin.name, line_number), record)
            },
        );
        let records: Vec<(Place, RawRecord)> = records.collect();
        records
            .into_iter()
            .try_for_each(|(place, record)| self.out.push(place, record))
    }
}

impl Piece {
    fn parse(&self) -> Vec<Parsed<'_>> {
        let origin = &*self.origin;
        let graphs = match origin.syntax {
            Syntax::GraphMl => graphml::parse(&self.text),
            Syntax::Json => json::parse(&self.text).map(|graph| vec![(0, graph)]),
            Syntax::JsonLines => parse_line(&self.text).map(|graph| vec![(0, graph)]),
        };
        let parsed = |lines_down, graph| Parsed {
            origin,
            line_number: self.line_number + lines_down,
            graph,
        };
        match graphs {
            Err(Fault {
                lines_down,
                message,
            }) => vec![parsed(lines_down, Err(message))],
            Ok(graphs) => Vec::from_iter(graphs.into_iter().map(|(lines_down, mut graph)| {
                graph.properties.extend_from_slice(&origin.properties);
                parsed(lines_down, Ok(graph))
            })),
        }
    }
}

/// Parses a line that may start with a logger's timestamp or tag.
fn parse_line(line: &str) -> Result<PropertyGraph, Fault> {
    let is_comment = line.trim_start().starts_with(['#', '/']);
    match line.find('{').filter(|_| !is_comment) {
        Some(0) => json::parse(line),
        // Blanks keep the columns in messages right.
        Some(start) => json::parse(&(" ".repeat(start) + &line[start..])),
        None => Err(Fault {
            lines_down: 0,
            message: format!("{} is not a graph in JSON", quoted(line)),
        }),
    }
}
