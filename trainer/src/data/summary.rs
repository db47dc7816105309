//! What a dataset holds, in a few numbers.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Dataset;
use super::names::listed;

/// Totals and extremes of a dataset. It serializes as `gknn inspect DATA --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// The number of graphs.
    pub graphs: usize,
    /// The nodes in all graphs.
    pub nodes: usize,
    /// The undirected edges in all graphs.
    pub edges: usize,
    /// Each class, with its number of graphs.
    #[serde(serialize_with = "as_map")]
    pub classes: Vec<(String, usize)>,
    /// The column or property that the classes came from.
    pub target: Option<String>,
    /// The distinct node labels.
    pub node_labels: Vec<String>,
    /// The node attributes that training would use.
    pub node_attributes: Vec<String>,
    /// The most nodes in one graph.
    pub max_nodes: usize,
    /// The most edges in one graph.
    pub max_edges: usize,
    /// The most neighbors of one node.
    pub max_degree: usize,
    /// The unreadable records that were left out.
    pub skipped: usize,
}

fn as_map<S: Serializer>(pairs: &[(String, usize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, count)| (name, count)))
}

impl Dataset {
    /// Counts the graphs, nodes, edges and classes.
    pub fn summary(&self) -> DataSummary {
        let mut summary = DataSummary {
            graphs: self.records.len(),
            classes: self
                .class_names
                .iter()
                .map(|name| (name.clone(), 0))
                .collect(),
            target: self.columns.target.clone(),
            node_labels: self.label_names.clone(),
            node_attributes: self.attribute_names.clone(),
            skipped: self.skipped.len(),
            ..DataSummary::default()
        };
        for record in &self.records {
            let (nodes, edges) = (record.graph.labels.len(), &record.graph.edges);
            summary.nodes += nodes;
            summary.edges += edges.len();
            summary.max_nodes = summary.max_nodes.max(nodes);
            summary.max_edges = summary.max_edges.max(edges.len());
            let mut degrees = vec![0; nodes];
            edges
                .iter()
                .flatten()
                .for_each(|&node| degrees[usize::from(node)] += 1);
            summary.max_degree = degrees.into_iter().fold(summary.max_degree, usize::max);
            if let Some(class) = record.class {
                summary.classes[class].1 += 1;
            }
        }
        summary
    }
}

impl fmt::Display for DataSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Graphs:          {}", self.graphs)?;
        if self.skipped > 0 {
            writeln!(f, "Left out:        {}", self.skipped)?;
        }
        for (title, total, most) in [
            ("Nodes", self.nodes, self.max_nodes),
            ("Edges", self.edges, self.max_edges),
        ] {
            let mean = total as f64 / self.graphs.max(1) as f64;
            writeln!(
                f,
                "{title}:           {total} ({mean:.1} per graph, at most {most})"
            )?;
        }
        writeln!(f, "Highest degree:  {}", self.max_degree)?;
        for (title, names) in [
            ("Node labels:", &self.node_labels),
            ("Attributes used:", &self.node_attributes),
        ] {
            match names.len() {
                0 => writeln!(f, "{title:16} none")?,
                count => writeln!(f, "{title:16} {count} ({})", listed(names))?,
            }
        }
        match (self.classes.len(), &self.target) {
            (0, _) => write!(
                f,
                "Classes:         none found; --target names their column"
            )?,
            (count, None) => write!(f, "Classes:         {count}")?,
            (count, target) => write!(f, "Classes:         {count}, from {}", listed(target))?,
        }
        let width = self
            .classes
            .iter()
            .map(|(name, _)| name.chars().count())
            .fold(14, usize::max);
        for (name, count) in &self.classes {
            write!(
                f,
                "\n  {name:width$} {count} ({:.1}%)",
                100.0 * *count as f64 / self.graphs as f64
            )?;
        }
        Ok(())
    }
}
