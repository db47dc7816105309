//! The stage before the first layer: from a dataset's labels, degrees or attributes to the labels
//! that kernels see. It is fitted here, and applied by the core's own code.

use gknn_core::internal::Subgraph;
use gknn_core::internal::attributes::{self, Attributes, MAX_ATTRIBUTES, PerGraph};
use gknn_core::internal::format::Input;
use gknn_core::{GraphView, Label};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::data::{Dataset, Graph};
use crate::kmeans::Centroids;
use crate::vector::random;
use crate::{Error, Result};

/// A graph as a layer's kernels see it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabeledGraph {
    pub labels: Vec<u16>,
    /// Each edge once; no loops.
    pub edges: Vec<[u16; 2]>,
    /// Standardized, node after node.
    pub attributes: Vec<f32>,
}

impl LabeledGraph {
    pub fn subgraph(&self) -> Subgraph<'_> {
        Subgraph {
            labels: &self.labels,
            edges: &self.edges,
        }
    }
}

/// The choices in fitting an [`InputStage`].
#[derive(Clone, Debug)]
pub struct InputOptions {
    /// With neither labels nor attributes, higher degrees count as this one.
    pub degree_cap: u16,
    /// The number of clusters of the attributes.
    pub centroids: usize,
    pub per_graph: PerGraph,
    /// A vocabulary to keep as it is.
    pub label_names: Option<Vec<String>>,
    pub seed: u64,
}

impl Default for InputOptions {
    fn default() -> Self {
        Self {
            degree_cap: u16::MAX - 1,
            centroids: 16,
            per_graph: PerGraph::Keep,
            label_names: None,
            seed: 0,
        }
    }
}

/// The owner of what a core [`Attributes`] borrows.
#[derive(Clone, Debug)]
struct FittedAttributes {
    per_graph: PerGraph,
    scaling: Vec<u8>,
    centroids: Centroids,
}

/// How graphs get their labels.
#[derive(Clone, Debug)]
pub struct InputStage {
    pub input: Input,
    /// The commonest first, since low labels take the least room in a mask.
    pub label_names: Vec<String>,
    pub attribute_names: Vec<String>,
    attributes: Option<FittedAttributes>,
}

impl InputStage {
    /// Fits the stage to a dataset that has at least one record.
    pub fn fit(data: &Dataset, options: &InputOptions) -> Result<Self> {
        if data.attribute_names.len() > MAX_ATTRIBUTES {
            return Err(Error::input(format_args!(
                "the nodes have {} attributes, and the limit is {MAX_ATTRIBUTES}; choose some with --node-attributes",
                data.attribute_names.len()
            )));
        }
        let label_names = options
            .label_names
            .clone()
            .unwrap_or_else(|| vocabulary(data));
        let input = match (label_names.is_empty(), data.attribute_names.is_empty()) {
            (false, _) => Input::Labels,
            (true, false) => Input::Uniform,
            (true, true) => Input::Degrees {
                cap: highest_degree(data).min(options.degree_cap),
            },
        };
        let attributes = (!data.attribute_names.is_empty()).then(|| fit_attributes(data, options));
        let stage = Self {
            input,
            label_names,
            attribute_names: data.attribute_names.clone(),
            attributes,
        };
        if stage.labels() > usize::from(u16::MAX) {
            return Err(Error::input(format_args!(
                "node labels times attribute clusters come to {}, and the limit is 65,535; lower --centroids",
                stage.labels()
            )));
        }
        Ok(stage)
    }

    /// The attribute stage as the core stores and runs it.
    pub fn attributes(&self) -> Option<Attributes<'_>> {
        self.attributes.as_ref().map(|fitted| Attributes {
            per_graph: fitted.per_graph,
            scaling: &fitted.scaling,
            centroids: fitted.centroids.bytes(),
        })
    }

    fn given_labels(&self) -> usize {
        match self.input {
            Input::Labels => self.label_names.len(),
            Input::Degrees { cap } => usize::from(cap) + 1,
            Input::Uniform => 1,
        }
    }

    /// The number of known labels that come out. The label of this number means "unknown".
    pub fn labels(&self) -> usize {
        self.given_labels()
            * self
                .attributes()
                .map_or(1, |stage| stage.centroids.len() / stage.count())
    }

    /// For each known label in turn, the standardized attributes of its centroid.
    pub fn label_attributes(&self) -> Vec<f32> {
        let centroids = self.attributes().map_or(&[][..], |stage| stage.centroids);
        centroids
            .repeat(self.given_labels())
            .iter()
            .map(|&byte| (f32::from(byte) - 128.0) / 32.0)
            .collect()
    }

    /// Each record's graph as the first layer sees it.
    pub fn apply(&self, data: &Dataset) -> Result<Vec<LabeledGraph>> {
        let translation = Translation::new(data, &self.label_names, &self.attribute_names)?;
        Ok(data
            .records
            .par_iter()
            .map(|record| self.label(translation.graph(&record.graph).view()))
            .collect())
    }

    /// One graph, whose labels are already positions in this stage's vocabulary.
    pub fn label(&self, graph: GraphView<'_>) -> LabeledGraph {
        let unknown = self.given_labels() as u16;
        let mut labels = vec![0; graph.labels().len()];
        self.input
            .write_labels(graph, unknown, &mut labels)
            .expect("the view is checked");
        let mut attributes = graph.attributes().to_vec();
        if let Some(stage) = self.attributes() {
            stage.standardize(&mut attributes);
            let row = &mut vec![0; stage.count()];
            stage
                .refine_labels(&attributes, &mut labels, unknown, row)
                .expect("a value per attribute");
        }
        LabeledGraph {
            labels,
            edges: graph.edges().to_vec(),
            attributes,
        }
    }
}

/// Restates a dataset's graphs in a model's terms, matching labels and attributes by name.
pub struct Translation {
    /// The model's label for each of the dataset's.
    labels: Vec<Label>,
    /// The dataset's column for each of the model's attributes.
    columns: Vec<usize>,
    width: usize,
}

impl Translation {
    pub fn new(data: &Dataset, label_names: &[String], attribute_names: &[String]) -> Result<Self> {
        let is_empty = data.records.is_empty();
        if !label_names.is_empty() && data.label_names.is_empty() && !is_empty {
            return Err(Error::input(
                "the model reads node labels, and this data has none; if they are there, name them with --node-label",
            ));
        }
        let known: FxHashMap<&String, u16> = label_names.iter().zip(0..=u16::MAX).collect();
        let label = |name: &String| {
            known
                .get(name)
                .map_or(Label::UNKNOWN, |&label| Label(label))
        };
        let column = |name: &String| {
            data.attribute_names
                .iter()
                .position(|have| have == name)
                .or(is_empty.then_some(0))
                .ok_or_else(|| {
                    Error::input(format_args!(
                        "the model reads the node attribute `{name}`, and this data lacks it"
                    ))
                })
        };
        Ok(Self {
            labels: data.label_names.iter().map(label).collect(),
            columns: attribute_names.iter().map(column).collect::<Result<_>>()?,
            width: data.attribute_names.len(),
        })
    }

    pub fn graph(&self, graph: &Graph) -> Graph {
        let label = |label: &Label| {
            self.labels
                .get(usize::from(label.0))
                .copied()
                .unwrap_or(Label::UNKNOWN)
        };
        let rows = graph.attributes.chunks(self.width.max(1));
        Graph {
            labels: graph.labels.iter().map(label).collect(),
            edges: graph.edges.clone(),
            attributes: rows
                .flat_map(|row| self.columns.iter().map(|&column| row[column]))
                .collect(),
        }
    }
}

/// The labels that occur, the commonest first.
fn vocabulary(data: &Dataset) -> Vec<String> {
    let mut counts = vec![0usize; data.label_names.len().max(1)];
    for label in data.records.iter().flat_map(|record| &record.graph.labels) {
        counts[usize::from(label.0)] += 1;
    }
    let mut names: Vec<(usize, &String)> = counts
        .into_iter()
        .zip(&data.label_names)
        .filter(|(count, _)| *count > 0)
        .collect();
    names.sort_by_key(|&(count, name)| (std::cmp::Reverse(count), name));
    names.into_iter().map(|(_, name)| name.clone()).collect()
}

fn highest_degree(data: &Dataset) -> u16 {
    let highest = |graph: &Graph| {
        let mut degrees = vec![0u16; graph.labels.len()];
        graph
            .edges
            .as_flattened()
            .iter()
            .for_each(|&node| degrees[usize::from(node)] += 1);
        degrees.into_iter().max()
    };
    data.records
        .iter()
        .filter_map(|record| highest(&record.graph))
        .max()
        .unwrap_or(0)
}

/// k-means is fitted on at most this many nodes, so that its cost does not grow with the data.
const CLUSTERED_NODES: usize = 30_000;

fn fit_attributes(data: &Dataset, options: &InputOptions) -> FittedAttributes {
    let (width, per_graph) = (data.attribute_names.len(), options.per_graph);
    let mut values = Vec::new();
    for record in &data.records {
        let start = values.len();
        values.extend(&record.graph.attributes);
        per_graph.apply(&mut values[start..], width);
    }
    let nodes = (values.len() / width) as f64;
    let mut scaling = Vec::new();
    for column in 0..width {
        let column = || {
            values
                .iter()
                .skip(column)
                .step_by(width)
                .map(|&value| f64::from(value))
        };
        let mean = column().sum::<f64>() / nodes;
        let deviation = (column()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f64>()
            / nodes)
            .sqrt();
        let scale =
            Some((1.0 / deviation) as f32).filter(|scale| scale.is_finite() && *scale > 0.0);
        scaling.extend(
            [mean as f32, scale.unwrap_or(1.0)]
                .map(f32::to_le_bytes)
                .as_flattened(),
        );
    }
    Attributes {
        per_graph: PerGraph::Keep,
        scaling: &scaling,
        centroids: &[],
    }
    .standardize(&mut values);
    let mut random = random(options.seed, 1);
    let rows: Vec<&[f32]> = values.chunks_exact(width).collect();
    let sample = rows
        .choose_multiple(&mut random, CLUSTERED_NODES)
        .flat_map(|row| *row);
    let coarse: Vec<u8> = sample.map(|&value| attributes::coarse(value)).collect();
    let centroids = Centroids::fit(&coarse, width, options.centroids, &mut random);
    FittedAttributes {
        per_graph,
        scaling,
        centroids,
    }
}
