//! What the core reports of each graph, and what the MLP would say with a mask silenced.

use std::collections::BTreeMap;

use gknn_core::SCORE_ONE;
use gknn_core::internal::format::section;
use gknn_core::internal::head::Head;

use crate::Result;
use crate::data::Dataset;
use crate::model::{Model, Outcome};

/// One mask's responses over the nodes of one graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pooled {
    pub mask: u16,
    pub peak: u16,
    pub sum: u32,
}

/// One graph's way through the model.
#[derive(Debug)]
pub(super) struct Reading {
    pub outcome: Outcome,
    pub nodes: u16,
    /// The masks that respond, in the core's order.
    pub pooled: Vec<Pooled>,
}

impl Reading {
    pub fn of_each(model: &Model, data: &Dataset) -> Result<Vec<Self>> {
        model.for_each_graph(data, |core, graph, scratch| {
            let mut all = vec![Pooled::default(); core.mask_count()];
            let prediction =
                core.classify_with_responses(graph.view(), scratch, |_, mask, response| {
                    let Pooled { peak, sum, .. } = all[mask];
                    all[mask] = Pooled {
                        mask: mask as u16,
                        peak: peak.max(response),
                        sum: sum + u32::from(response),
                    };
                })?;
            Ok(Self {
                outcome: prediction.into(),
                nodes: graph.labels.len() as u16,
                pooled: all
                    .iter()
                    .copied()
                    .filter(|pooled| pooled.sum > 0)
                    .collect(),
            })
        })
    }

    pub fn of_mask(&self, mask: usize) -> Option<Pooled> {
        let found = self
            .pooled
            .binary_search_by_key(&mask, |pooled| pooled.mask.into());
        found.ok().map(|at| self.pooled[at])
    }
}

/// For each mask that responds, every node's response.
pub(super) type NodeResponses = BTreeMap<usize, Vec<u16>>;

/// The responses in the records at `indices`.
pub(super) fn node_responses(
    model: &Model,
    data: &Dataset,
    indices: &[usize],
) -> Result<Vec<NodeResponses>> {
    model.for_each_graph(&data.subset(indices), |core, graph, scratch| {
        let mut masks = NodeResponses::new();
        core.classify_with_responses(graph.view(), scratch, |node, mask, response| {
            masks
                .entry(mask)
                .or_insert_with(|| vec![0; graph.labels.len()])[usize::from(node.0)] = response;
        })?;
        Ok(masks)
    })
}

/// The core's MLP, run on responses of our choosing. Later layers keep the labels that they had.
pub(super) struct Rescorer<'a> {
    head: Head<'a>,
    masks: usize,
}

impl<'a> Rescorer<'a> {
    pub fn new(model: &'a Model) -> Self {
        let head = model
            .section(section::HEAD)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        Self {
            head: head.expect("checked when the model was made"),
            masks: model.core().mask_count(),
        }
    }

    /// The scores with each responding mask zeroed in turn.
    pub fn without_each(&self, reading: &Reading) -> Vec<Vec<i32>> {
        let mut sums = vec![0; self.masks];
        for pooled in &reading.pooled {
            sums[usize::from(pooled.mask)] = pooled.sum;
        }
        let without = |pooled: &Pooled| {
            sums[usize::from(pooled.mask)] = 0;
            let scores = self.score(&sums, reading);
            sums[usize::from(pooled.mask)] = pooled.sum;
            scores
        };
        reading.pooled.iter().map(without).collect()
    }

    /// The scores of a graph of the same size in which no mask responds.
    pub fn without_any(&self, reading: &Reading) -> Vec<i32> {
        self.score(&vec![0; self.masks], reading)
    }

    /// About how many multiplications [`Rescorer::without_each`] is worth.
    pub fn work(&self, reading: &Reading) -> u64 {
        let (active, units) = (reading.pooled.len() as u64, self.head.sums() as u64);
        let classes = reading.outcome.scores.len() as u64;
        // A mask's square root costs about as much as 64 of its weights.
        active * (active * (units + 64) + units * classes + self.masks as u64)
    }

    fn score(&self, sums: &[u32], reading: &Reading) -> Vec<i32> {
        let mut scores = vec![0; reading.outcome.scores.len()];
        let scored = self.head.score(
            sums,
            reading.nodes,
            &mut vec![0; self.head.sums()],
            &mut scores,
        );
        scored.expect("the core has scored this graph with this head");
        scores
    }
}

pub(super) fn logit(score: i32) -> f64 {
    f64::from(score) / f64::from(SCORE_ONE)
}

/// The natural logarithm of each class's probability.
pub(super) fn log_probabilities(scores: &[i32]) -> Vec<f64> {
    let highest = logit(scores.iter().copied().fold(i32::MIN, i32::max));
    let odds: f64 = scores
        .iter()
        .map(|&score| libm::exp(logit(score) - highest))
        .sum();
    let total = highest + libm::log(odds);
    scores.iter().map(|&score| logit(score) - total).collect()
}
