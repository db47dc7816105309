//! Counts the node labels that a model has never seen, for one warning at the end.

use std::collections::BTreeSet;

use super::{counted, listed};
use crate::data::Dataset;
use crate::model::Model;

/// More names than a warning shows. Keeping them all would let memory grow with the input.
const KEPT_NAMES: usize = 16;

pub(crate) struct UnknownLabels {
    known: BTreeSet<String>,
    names: BTreeSet<String>,
    nodes: usize,
    graphs: usize,
}

impl UnknownLabels {
    pub fn new(model: &Model) -> Self {
        Self {
            known: model.core().label_names().map(str::to_owned).collect(),
            names: BTreeSet::new(),
            nodes: 0,
            graphs: 0,
        }
    }

    pub fn count(&mut self, data: &Dataset) {
        let is_unknown: Vec<bool> = data
            .label_names
            .iter()
            .map(|name| !self.known.contains(name))
            .collect();
        // A model with no vocabulary reads no labels.
        if self.known.is_empty() || !is_unknown.contains(&true) {
            return;
        }
        for record in &data.records {
            let before = self.nodes;
            for label in record.graph.labels.iter().map(|label| usize::from(label.0)) {
                if is_unknown[label] {
                    self.nodes += 1;
                    if self.names.len() < KEPT_NAMES {
                        self.names.insert(data.label_names[label].clone());
                    }
                }
            }
            self.graphs += usize::from(self.nodes > before);
        }
    }

    pub fn warning(&self) -> Option<String> {
        (self.nodes > 0).then(|| {
            format!(
                "labels that the model was not trained on match no mask, and are on {} in {}: {}",
                counted(self.nodes, "node"),
                counted(self.graphs, "graph"),
                listed(&self.names),
            )
        })
    }
}
