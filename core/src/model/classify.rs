//! One graph's way through a model, and the memory that it takes.

use core::num::Saturating;

use super::format::Input;
use super::head::Forward;
use super::stages::Stage;
use super::{ClassifyError, Model, Prediction, quantize};
use crate::arena::{Arena, bytes_of};
use crate::ego::{Size, Subgraph};
use crate::graph::{GraphView, MAX_EDGES, MAX_NODES, NodeId};
use crate::kernel::{Observer, Responses};

/// The memory for one size of graph.
struct Plan {
    scratch_bytes: usize,
    /// The most masks in a layer that is quantized; 0 in a model of one layer.
    row_bytes: usize,
}

impl Model<'_> {
    /// The scratch space that is enough for every graph with at most this many nodes and edges,
    /// at any alignment. A size past the target's address space comes out as `usize::MAX`.
    #[must_use]
    pub fn scratch_bytes(&self, nodes: usize, edges: usize) -> usize {
        self.plan(nodes.min(MAX_NODES), edges.min(MAX_EDGES))
            .map_or(usize::MAX, |plan| plan.scratch_bytes)
    }

    /// Classifies a graph. `scratch` may hold anything, and start at any address.
    ///
    /// # Errors
    /// If the graph is empty or lacks the model's attributes, or if `scratch` is shorter than
    /// [`Model::scratch_bytes`] for this graph.
    pub fn classify<'s>(
        &self,
        graph: GraphView<'_>,
        scratch: &'s mut [u8],
    ) -> Result<Prediction<'s>, ClassifyError> {
        self.checked_run(graph, scratch, None)
    }

    /// Classifies a graph, and calls `each` with a node, a mask and the node's response to it, for
    /// every response that is not zero. Responses go up to [`RESPONSE_ONE`](crate::RESPONSE_ONE),
    /// and masks are numbered as `gknn inspect` lists them.
    ///
    /// # Errors
    /// As [`Model::classify`].
    pub fn classify_with_responses<'s>(
        &self,
        graph: GraphView<'_>,
        scratch: &'s mut [u8],
        mut each: impl FnMut(NodeId, usize, u16),
    ) -> Result<Prediction<'s>, ClassifyError> {
        self.checked_run(
            graph,
            scratch,
            Some(&mut |node, mask, response| each(NodeId(node as u16), mask, response)),
        )
    }

    #[inline(never)]
    fn plan(&self, nodes: usize, edges: usize) -> Option<Plan> {
        let (mut bank_bytes, mut width, mut row_bytes) = (Saturating(0), 0, 0);
        let mut stages = self.stages();
        while let Some(stage) = stages.next_stage().ok()? {
            match stage {
                Stage::Bank(plugin, bank) => {
                    let pooled = bytes_of::<u16>(if plugin.sharp {
                        bank.masks
                    } else {
                        2 * bank.masks
                    });
                    let work = (plugin.scratch_bytes)(
                        &bank,
                        Size {
                            nodes,
                            edges,
                            labels: bank.labels,
                        },
                    )?;
                    bank_bytes = bank_bytes.max(pooled + work);
                    width += bank.masks;
                }
                Stage::Quantizer(_) => row_bytes = row_bytes.max(core::mem::take(&mut width)),
            }
        }
        let attributes = self.attribute_count();
        let total = Arena::SLACK_BYTES
            + bytes_of::<i32>(self.class_count() + self.head.sums())
            + bytes_of::<u16>(nodes)
            + bytes_of::<f32>(nodes * attributes)
            + bytes_of::<u8>(nodes * row_bytes)
            + bank_bytes.max(bytes_of::<u8>(attributes));
        Some(Plan {
            scratch_bytes: total.0,
            row_bytes,
        })
    }

    fn checked_run<'s>(
        &self,
        graph: GraphView<'_>,
        scratch: &'s mut [u8],
        observer: Option<Observer<'_>>,
    ) -> Result<Prediction<'s>, ClassifyError> {
        let (nodes, needed) = (graph.labels().len(), self.attribute_count());
        let given = graph
            .attributes()
            .len()
            .checked_div(nodes)
            .ok_or(ClassifyError::EmptyGraph)?;
        if needed != 0 && given != needed {
            return Err(ClassifyError::WrongAttributeCount { needed, given });
        }
        let plan = self
            .plan(nodes, graph.edges().len())
            .ok_or(ClassifyError::DamagedModel)?;
        if scratch.len() < plan.scratch_bytes {
            return Err(ClassifyError::ScratchTooSmall {
                needed_bytes: plan.scratch_bytes,
                given_bytes: scratch.len(),
            });
        }
        self.run(graph, Arena::new(scratch), plan.row_bytes, observer)
            .ok_or(ClassifyError::DamagedModel)
    }

    fn run<'s>(
        &self,
        graph: GraphView<'_>,
        mut arena: Arena<'s>,
        row_bytes: usize,
        mut observer: Option<Observer<'_>>,
    ) -> Option<Prediction<'s>> {
        let nodes = graph.labels().len();
        let scores = arena.take::<i32>(self.class_count())?;
        let mut forward = Forward::new(
            &self.head,
            nodes as u16,
            arena.take_zeroed(self.head.sums())?,
        )?;
        let labels = arena.take::<u16>(nodes)?;
        let unknown_labels = self.input.write_labels(graph, self.input_labels, labels)?;
        let mut attributes: &[f32] = &[];
        if let Some(stage) = self.attribute_stage() {
            let values = arena.take::<f32>(graph.attributes().len())?;
            values
                .iter_mut()
                .zip(graph.attributes())
                .for_each(|(value, &raw)| *value = raw);
            stage.standardize(values);
            stage.refine_labels(
                values,
                labels,
                self.input_labels,
                arena.rest().take(stage.count())?,
            )?;
            attributes = values;
        }
        // Each node's coarse responses in the current layer, kept for the quantizer.
        let rows = arena.take_zeroed::<u8>(nodes * row_bytes)?;
        let (mut first_mask, mut width) = (0, 0);
        let mut stages = self.stages();
        while let Some(stage) = stages.next_stage().ok()? {
            match stage {
                Stage::Bank(plugin, bank) => {
                    let kept = width + bank.masks <= row_bytes;
                    let observed = kept || observer.is_some();
                    let mut observe = |node: usize, mask: usize, response: u16| {
                        if kept && let Some(cell) = rows.get_mut(node * row_bytes + width + mask) {
                            *cell = quantize::coarse(response);
                        }
                        if let Some(observer) = &mut observer {
                            observer(node, first_mask + mask, response);
                        }
                    };
                    let mut arena = arena.rest();
                    let counted = if plugin.sharp { bank.masks } else { 0 };
                    let mut responses = Responses {
                        counts: arena.take_zeroed(counted)?,
                        sums: arena.take_zeroed(bank.masks - counted)?,
                        observer: observed.then_some(&mut observe),
                    };
                    let graph = Subgraph {
                        labels,
                        edges: graph.edges(),
                    };
                    (plugin.respond)(&bank, graph, attributes, arena, &mut responses)?;
                    forward.feed(responses.counts, responses.sums)?;
                    first_mask += bank.masks;
                    width += bank.masks;
                }
                Stage::Quantizer(centroids) => {
                    for (node, label) in labels.iter_mut().enumerate() {
                        *label = quantize::nearest(
                            centroids,
                            rows.get(node * row_bytes..)?.get(..width)?,
                        );
                    }
                    rows.fill(0);
                    (attributes, width) = (&[], 0);
                }
            }
        }
        forward.finish(scores)?;
        Some(Prediction {
            class: self.head.choose(scores),
            scores,
            unknown_labels,
        })
    }
}

impl Input {
    /// Writes each node's label, with `unknown` for those past the vocabulary, and counts those.
    pub fn write_labels(
        self,
        graph: GraphView<'_>,
        unknown: u16,
        labels: &mut [u16],
    ) -> Option<usize> {
        let mut unknown_labels = 0;
        match self {
            Self::Labels => {
                for (label, given) in labels.iter_mut().zip(graph.labels()) {
                    *label = given.0.min(unknown);
                    unknown_labels += usize::from(*label == unknown);
                }
            }
            Self::Degrees { cap } => {
                labels.fill(0);
                for &node in graph.edges().as_flattened() {
                    let degree = labels.get_mut(usize::from(node))?;
                    *degree += u16::from(*degree < cap);
                }
            }
            Self::Uniform => labels.fill(0),
        }
        Some(unknown_labels)
    }
}
