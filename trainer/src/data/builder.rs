//! A dataset from graphs that a program has made.

use super::collect::Collector;
use super::limits::{self, MAX_ATTRIBUTES};
use super::raw::{RawGraph, RawRecord};
use super::{Classes, Dataset, Graph, ReadOptions};
use crate::Result;

/// Makes a [`Dataset`] in memory, by the same rules and limits as for a file.
///
/// ```
/// use gknn_core::Label;
/// use gknn_trainer::data::{DatasetBuilder, Graph};
///
/// let (hub, sensor) = (Label(0), Label(1));
/// let mut builder = DatasetBuilder::default().label_names(["hub", "sensor"]);
/// builder.push(Graph::new(vec![hub, sensor, sensor], vec![[0, 1], [0, 2]])?, "star");
/// builder.push(Graph::new(vec![hub, sensor, sensor], vec![[0, 1], [1, 2]])?, "chain");
/// assert_eq!(builder.build()?.class_names(), ["chain", "star"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DatasetBuilder {
    label_names: Vec<String>,
    attribute_names: Vec<String>,
    graphs: Vec<(Graph, String)>,
}

impl DatasetBuilder {
    /// Names the labels 0, 1 and so on. Without names the nodes are unlabeled, and must all have 0.
    ///
    /// The dataset keeps the names that are used, and numbers them anew in their natural order.
    pub fn label_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.label_names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Names the attributes that every node has.
    pub fn attribute_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.attribute_names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds a graph and its class, which is empty if it is not known.
    pub fn push(&mut self, graph: Graph, class: impl Into<String>) {
        self.graphs.push((graph, class.into()));
    }

    /// The dataset, with a record for each graph in turn.
    ///
    /// # Errors
    /// If there is no graph, or one has no nodes, does not fit the names or is past a limit.
    pub fn build(mut self) -> Result<Dataset> {
        let options = ReadOptions::default().classes(Classes::Optional);
        let ignore = &mut |_: &str| {};
        let mut out = Collector::new("the dataset".into(), &options, ignore, None);
        limits::check(self.attribute_names.len(), MAX_ATTRIBUTES, "attributes")
            .map_err(|cause| out.error(cause))?;
        for ((graph, class), number) in std::mem::take(&mut self.graphs).into_iter().zip(1..) {
            let place = format!("graph {number}");
            let graph = self
                .raw(graph)
                .map_err(|cause| out.error(format_args!("{place}: {cause}")))?;
            let record = RawRecord {
                id: String::new(),
                class: class.trim().into(),
                group: String::new(),
                graph: Ok(graph),
            };
            out.push(place, record)?;
        }
        out.chooser.made.node_attributes = self.attribute_names;
        out.finish()
    }

    fn raw(&self, graph: Graph) -> Result<RawGraph, String> {
        let mut raw = RawGraph::new(graph.labels.len(), graph.edges)?;
        for label in graph.labels {
            match self.label_names.get(usize::from(label.0)) {
                Some(name) => raw.labels.push(name.trim()),
                None if label.0 == 0 => {}
                None => return Err(format!("label {} is not in `label_names`", label.0)),
            }
        }
        let (width, named) = (
            graph.attributes.len() / raw.nodes,
            self.attribute_names.len(),
        );
        if width != named {
            return Err(format!(
                "the attributes of a node number {width}, and `attribute_names` has {named}"
            ));
        }
        raw.attributes = graph.attributes;
        Ok(raw)
    }
}
