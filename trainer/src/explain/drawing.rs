//! Masks and graphs as SVG that stands alone or sits in a page.

use askama::Template;

use super::color::Color;
use super::layout::{Layout, Shapes};
use super::summary::MaskSummary;
use super::walk::Neighbors;
use super::{counted, render};

/// Of a larger graph, only the part around its strongest node is drawn.
const MOST_NODES: usize = 150;
const MOST_EDGES: usize = 800;
/// A longer line of a label loses its middle. The node's tooltip has all of it.
const MOST_CHARACTERS: usize = 12;
/// The sizes of a label's two lines, as in the template.
const FONT_SIZES: [f64; 2] = [11.0, 7.5];

/// An SVG document.
#[derive(Clone)]
pub(super) struct Figure {
    /// A file name with no ending. It holds none of the user's text.
    pub name: String,
    pub svg: String,
    pub width: i32,
    /// What was left out, if anything.
    pub omission: Option<String>,
}

/// A graph with a color on each node.
pub(super) struct Sketch<'a> {
    /// Empty text where a node has no label.
    pub labels: Vec<&'a str>,
    pub edges: &'a [[u16; 2]],
    pub fills: Vec<Color>,
    /// What the colors stand for; empty for a mask.
    pub values: Vec<f64>,
    /// Nodes to draw a ring around.
    pub roots: Vec<usize>,
    /// The rooted mask whose reach is shaded around each root.
    pub shade: Option<&'a MaskSummary>,
}

impl<'a> Sketch<'a> {
    pub fn of_mask(mask: &'a MaskSummary) -> Self {
        let nodes = mask.labels.len();
        let roots = Vec::from_iter(mask.root.map(usize::from));
        let fill = |node| match mask.root {
            Some(_) => Color::along(
                &Color::RESPONSES,
                f64::from(u8::from(roots.contains(&node))),
            ),
            None => Color::SAND,
        };
        Self {
            labels: mask.label_names.as_ref().map_or(vec![""; nodes], |names| {
                names.iter().map(String::as_str).collect()
            }),
            edges: &mask.edges,
            fills: (0..nodes).map(fill).collect(),
            values: Vec::new(),
            roots,
            shade: mask.root.map(|_| mask),
        }
    }

    pub fn draw(&self, name: String, title: &str) -> Figure {
        let neighbors = Neighbors::new(self.labels.len(), self.edges);
        let shown = self.shown_nodes(&neighbors);
        let edges = neighbors.edges_among(&shown);
        let lines: Vec<[String; 2]> = shown
            .iter()
            .map(|&node| label_lines(self.labels[node]))
            .collect();
        let height = if lines.iter().all(|[first, _]| first.is_empty()) {
            14.0
        } else {
            28.0
        };
        let width = |lines: &[String; 2]| {
            let widths = lines
                .iter()
                .zip(FONT_SIZES)
                .map(|(line, size)| size * ems(line) + 4.0);
            (widths.fold(height, f64::max) / 2.0).round() * 2.0
        };
        let shapes = Shapes {
            widths: lines.iter().map(width).collect(),
            height,
        };
        let layout = Layout::new(&edges, &shapes);
        let centers: Vec<[i32; 2]> = layout
            .centers
            .iter()
            .map(|center| center.map(|value| value.round() as i32))
            .collect();
        let path = |edges: &[[u16; 2]]| -> String {
            let lines = edges
                .iter()
                .map(|edge| edge.map(|end| centers[usize::from(end)]));
            lines
                .map(|[[x, y], [to_x, to_y]]| format!("M{x} {y}L{to_x} {to_y}"))
                .collect()
        };
        let shown_neighbors = Neighbors::new(shown.len(), &edges);
        let roots: Vec<usize> = (0..shown.len())
            .filter(|&at| self.roots.contains(&shown[at]))
            .collect();
        let shaded = self.shade.map_or(Vec::new(), |mask| {
            matched_edges(mask, &roots, &shown_neighbors, &edges)
        });
        let nodes = lines.into_iter().enumerate().map(|(at, lines)| Node {
            x: centers[at][0],
            y: centers[at][1],
            half_width: shapes.widths[at] as i32 / 2,
            fill: self.fills[shown[at]],
            lines,
            tooltip: self.tooltip(shown[at]),
            is_root: roots.contains(&at),
            is_cut: shown_neighbors.of(at).len() < neighbors.of(shown[at]).len(),
        });
        let drawing = Drawing {
            title: printable(title),
            width: layout.size[0].ceil() as i32,
            height: layout.size[1].ceil() as i32,
            radius: height as i32 / 2,
            shaded: path(&shaded),
            edges: path(&edges),
            is_dense: edges.len() > 2 * shown.len(),
            nodes: nodes.collect(),
        };
        let omission = (shown.len() < self.labels.len()).then(|| {
            format!(
                "showing {} of {}",
                shown.len(),
                counted(self.labels.len(), "node")
            )
        });
        Figure {
            name,
            svg: render(&drawing),
            width: drawing.width,
            omission,
        }
    }

    fn shown_nodes(&self, neighbors: &Neighbors) -> Vec<usize> {
        let mut nodes: Vec<usize> = (0..self.labels.len()).collect();
        if self.values.is_empty() || (nodes.len() <= MOST_NODES && self.edges.len() <= MOST_EDGES) {
            return nodes;
        }
        nodes.sort_by(|&a, &b| self.values[b].abs().total_cmp(&self.values[a].abs()));
        let mut nearest = neighbors.components_from(nodes).concat();
        nearest.truncate(MOST_NODES);
        // The edges come in the order of their later ends.
        if let Some(&[_, first_left_out]) = neighbors.edges_among(&nearest).get(MOST_EDGES) {
            nearest.truncate(first_left_out.into());
        }
        nearest
    }

    fn tooltip(&self, node: usize) -> String {
        let label = printable(self.labels[node]);
        match self.values.get(node) {
            Some(value) if label.is_empty() => format!("node {node}: {value:.2}"),
            Some(value) => format!("node {node}, {label}: {value:.2}"),
            None => label,
        }
    }
}

/// The edges that are part of a match of `mask` at one of the roots.
fn matched_edges(
    mask: &MaskSummary,
    roots: &[usize],
    neighbors: &Neighbors,
    edges: &[[u16; 2]],
) -> Vec<[u16; 2]> {
    let level = usize::from(mask.level);
    let at_ends = |steps: &[usize], edge: &[u16; 2]| edge.map(|end| steps[usize::from(end)]);
    // Some kernels do not see the edges between the outermost nodes, and their masks have none.
    let in_mask = Neighbors::new(mask.labels.len(), &mask.edges).steps_from(0);
    let has_rim = mask
        .edges
        .iter()
        .any(|edge| at_ends(&in_mask, edge) == [level; 2]);
    let from_roots: Vec<Vec<usize>> = roots
        .iter()
        .map(|&root| neighbors.steps_from(root))
        .collect();
    let is_inside = |[a, b]: [usize; 2]| a.min(b) < level || (has_rim && a.max(b) == level);
    let is_matched = |edge: &&[u16; 2]| {
        from_roots
            .iter()
            .any(|steps| is_inside(at_ends(steps, edge)))
    };
    edges.iter().filter(is_matched).copied().collect()
}

#[derive(Template)]
#[template(path = "drawing.svg")]
struct Drawing {
    title: String,
    width: i32,
    height: i32,
    radius: i32,
    shaded: String,
    edges: String,
    is_dense: bool,
    nodes: Vec<Node>,
}

struct Node {
    x: i32,
    y: i32,
    half_width: i32,
    fill: Color,
    lines: [String; 2],
    tooltip: String,
    is_root: bool,
    /// Whether it has neighbors that are not drawn.
    is_cut: bool,
}

/// Text without the characters that XML cannot hold, even escaped.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}

/// A label's first word, and the rest, which goes below it in smaller type: `NH` over `ring`.
fn label_lines(label: &str) -> [String; 2] {
    <[&str; 2]>::from(label.trim().split_once(' ').unwrap_or((label.trim(), ""))).map(|line| {
        let mut characters: Vec<char> = printable(line).chars().collect();
        if characters.len() > MOST_CHARACTERS {
            characters.splice(
                MOST_CHARACTERS / 2..=characters.len() - MOST_CHARACTERS / 2,
                ['…'],
            );
        }
        characters.into_iter().collect()
    })
}

/// A generous width of text in a sans-serif font. The reader's font is not known.
fn ems(text: &str) -> f64 {
    let width = |character: char| match character {
        'M' | 'W' | 'm' | 'w' | '@' | '%' => 1.0,
        'A'..='Z' | '#' | '&' | '+' | '<' | '=' | '>' => 0.78,
        ' '..='~' => 0.64,
        _ => 1.1,
    };
    text.chars().map(width).sum()
}
