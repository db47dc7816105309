//! The layers of masks in floating point, and one graph's way through them.

use gknn_core::RESPONSE_ONE;
use gknn_core::internal::{Subgraph, quantize};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::bank::{Bank, Learner};
use super::plan::Plan;
use crate::Result;
use crate::input::LabeledGraph;
use crate::kernel::LayerInput;
use crate::kernel::compare::Opaque;
use crate::kmeans::Centroids;
use crate::train::jsd;
use crate::train::problem::Problem;
use crate::vector::{LANES, Lanes, Random, add_scaled, vectorized};

/// Deeper layers and the MLP's standardization start from this many training graphs.
const SAMPLE: usize = 256;

pub struct Layer {
    pub banks: Vec<Bank>,
    /// Each mask's place among the layer's lanes; each bank starts a new group.
    lanes: Vec<usize>,
    /// The last layer has none.
    pub centroids: Option<Centroids>,
}

pub struct Network {
    pub layers: Vec<Layer>,
    /// Whether the tables hold the edits on trial.
    with_trials: bool,
}

/// A graph, with its ego-nets as each bank of the first layer describes them. These never change.
pub struct Described<'a> {
    pub graph: &'a LabeledGraph,
    egos: Vec<Opaque>,
}

/// What one graph gave, with an entry for each mask of each layer in turn.
#[derive(Clone, Default)]
pub struct Trace {
    pub nodes: usize,
    pub pooled: Vec<f32>,
    /// The same as `pooled`, after each mask's edit on trial.
    pub edited: Vec<f32>,
    /// What each edit would do to the JSD loss.
    pub jsd_changes: Vec<f32>,
    pub jsd_loss: f32,
    /// For each layer with a quantizer: the nodes' coarse responses, and the labels they got.
    pub quantized: Vec<(Vec<u8>, Vec<u16>)>,
}

/// Memory that one thread reuses from graph to graph.
#[derive(Default)]
pub struct Workspace {
    responses: Vec<Lanes>,
    of_bank: Vec<Lanes>,
    sums: Vec<Lanes>,
}

impl Network {
    /// Starts each layer on what the ones before it make of a sample, whose traces it returns too.
    pub fn new(problem: &Problem, plan: &Plan, random: &mut Random) -> Result<(Self, Vec<Trace>)> {
        let sample: Vec<LabeledGraph> = problem
            .training
            .graphs
            .choose_multiple(random, SAMPLE)
            .cloned()
            .collect();
        let (mut relabeled, mut traces) = (sample.clone(), Vec::new());
        let mut network = Self {
            layers: Vec::new(),
            with_trials: false,
        };
        let (label_attributes, radius) = (problem.input.label_attributes(), plan.radius);
        for depth in 0..plan.layers {
            let input = if depth == 0 {
                LayerInput {
                    graphs: &problem.training.graphs,
                    labels: problem.input.labels(),
                    label_attributes: &label_attributes,
                    radius,
                }
            } else {
                LayerInput {
                    graphs: &relabeled,
                    labels: plan.centroids,
                    label_attributes: &[],
                    radius,
                }
            };
            network.layers.push(Layer::new(&input, plan, random)?);
            network.arrange(false);
            let is_last = depth + 1 == plan.layers;
            if !is_last {
                // A stand-in, so that the traces hold the vectors to which the real ones are fitted.
                network.layers[depth].centroids =
                    Some(Centroids::fit(&vec![0; plan.masks], plan.masks, 1, random));
            }
            traces = network.traces(&network.describe(&sample));
            if !is_last {
                let vectors: Vec<u8> = traces
                    .iter()
                    .flat_map(|trace| &trace.quantized[depth].0)
                    .copied()
                    .collect();
                let centroids = Centroids::fit(&vectors, plan.masks, plan.centroids, random);
                for (graph, trace) in relabeled.iter_mut().zip(&traces) {
                    (graph.labels, graph.attributes) =
                        (centroids.assign(&trace.quantized[depth].0), Vec::new());
                }
                network.layers[depth].centroids = Some(centroids);
            }
        }
        Ok((network, traces))
    }

    pub fn banks(&mut self) -> impl Iterator<Item = &mut Bank> {
        self.layers.iter_mut().flat_map(|layer| &mut layer.banks)
    }

    pub fn learners(&mut self) -> impl Iterator<Item = &mut Learner> {
        self.banks().flat_map(|bank| &mut bank.learners)
    }

    /// Brings the tables up to date with the masks.
    pub fn arrange(&mut self, with_trials: bool) {
        self.with_trials = with_trials;
        self.banks().for_each(|bank| bank.arrange(with_trials));
    }

    pub fn describe<'a>(&self, graphs: &'a [LabeledGraph]) -> Vec<Described<'a>> {
        let describe = |graph: &'a LabeledGraph| {
            let egos = self.layers[0].banks.iter().map(|bank| {
                bank.comparer
                    .describe_egos(graph.subgraph(), &graph.attributes, true)
            });
            Described {
                graph,
                egos: egos.collect(),
            }
        };
        graphs.par_iter().map(describe).collect()
    }

    /// The trace of each graph, without the JSD loss.
    pub fn traces(&self, graphs: &[Described<'_>]) -> Vec<Trace> {
        let trace = |workspace: &mut Workspace, graph| {
            let mut trace = Trace::default();
            self.trace(graph, false, workspace, &mut trace);
            trace
        };
        graphs
            .par_iter()
            .with_min_len(16)
            .map_init(Workspace::default, trace)
            .collect()
    }

    /// Runs a graph through the layers. The JSD loss needs the trials to be arranged.
    pub fn trace(
        &self,
        described: &Described<'_>,
        with_jsd: bool,
        workspace: &mut Workspace,
        trace: &mut Trace,
    ) {
        let (nodes, sides) = (
            described.graph.labels.len(),
            1 + usize::from(self.with_trials),
        );
        (trace.nodes, trace.jsd_loss) = (nodes, 0.0);
        [&mut trace.pooled, &mut trace.edited, &mut trace.jsd_changes]
            .into_iter()
            .for_each(Vec::clear);
        trace
            .quantized
            .resize_with(self.layers.len(), Default::default);
        for (depth, layer) in self.layers.iter().enumerate() {
            if let Some(before) = depth.checked_sub(1) {
                let graph = Subgraph {
                    labels: &trace.quantized[before].1,
                    edges: &described.graph.edges,
                };
                let egos: Vec<Opaque> = layer
                    .banks
                    .iter()
                    .map(|bank| bank.comparer.describe_egos(graph, &[], false))
                    .collect();
                layer.respond(&egos, nodes, sides, workspace);
            } else {
                layer.respond(&described.egos, nodes, sides, workspace);
            }
            let Workspace {
                responses,
                sums,
                of_bank: spare,
            } = workspace;
            let stride = responses.len() / nodes;
            pool(responses, stride, sums);
            let place = |lane: usize| lane / LANES * LANES * sides + lane % LANES;
            trace.pooled.extend(
                layer
                    .lanes
                    .iter()
                    .map(|&lane| sums.as_flattened()[place(lane)]),
            );
            trace.edited.extend(
                layer
                    .lanes
                    .iter()
                    .map(|&lane| sums.as_flattened()[place(lane) + (sides - 1) * LANES]),
            );
            if with_jsd {
                spare.clear();
                spare.extend(sums.iter().step_by(2));
                trace.jsd_loss += jsd::loss_and_changes(responses.as_chunks().0, spare, sums);
                trace
                    .jsd_changes
                    .extend(layer.lanes.iter().map(|&lane| sums.as_flattened()[lane]));
            }
            if let Some(centroids) = &layer.centroids {
                let (vectors, labels) = &mut trace.quantized[depth];
                vectors.clear();
                for node in responses.chunks_exact(stride).map(<[Lanes]>::as_flattened) {
                    let coarse = |&lane: &usize| {
                        quantize::coarse((node[place(lane)] * f32::from(RESPONSE_ONE)) as u16)
                    };
                    vectors.extend(layer.lanes.iter().map(coarse));
                }
                *labels = centroids.assign(vectors);
            }
        }
    }

    /// One warm-started step of k-means on a batch, for every quantizer (section 3.3).
    pub fn move_centroids(&mut self, batch: &[Trace]) {
        for (depth, layer) in self.layers.iter_mut().enumerate() {
            if let Some(centroids) = &mut layer.centroids {
                let vectors: Vec<&[u8]> = batch
                    .iter()
                    .map(|trace| &trace.quantized[depth].0[..])
                    .collect();
                let labels: Vec<&[u16]> = batch
                    .iter()
                    .map(|trace| &trace.quantized[depth].1[..])
                    .collect();
                centroids.step(&vectors.concat(), &labels.concat());
            }
        }
    }
}

impl Layer {
    fn new(input: &LayerInput<'_>, plan: &Plan, random: &mut Random) -> Result<Self> {
        let mut layer = Self {
            banks: Vec::new(),
            lanes: Vec::new(),
            centroids: None,
        };
        for (number, spec) in plan.kernels.iter().enumerate() {
            let masks = (plan.masks - layer.lanes.len()).div_ceil(plan.kernels.len() - number);
            let first = layer.groups() * LANES;
            layer.lanes.extend(first..first + masks);
            layer
                .banks
                .push(Bank::new(spec, masks, input, plan, random)?);
        }
        Ok(layer)
    }

    fn groups(&self) -> usize {
        self.banks.iter().map(Bank::groups).sum()
    }

    /// Leaves in the workspace each node's responses to all banks' tables, side by side.
    fn respond(&self, egos: &[Opaque], nodes: usize, sides: usize, workspace: &mut Workspace) {
        let fill = |bank: &Bank, egos: &Opaque, responses: &mut Vec<Lanes>| {
            responses.clear();
            responses.resize(nodes * sides * bank.groups(), [0.0; LANES]);
            bank.comparer.respond(egos, &bank.table, responses);
        };
        if let [bank] = &self.banks[..] {
            return fill(bank, &egos[0], &mut workspace.responses);
        }
        let (stride, mut start) = (sides * self.groups(), 0);
        workspace.responses.resize(nodes * stride, [0.0; LANES]);
        for (bank, egos) in self.banks.iter().zip(egos) {
            fill(bank, egos, &mut workspace.of_bank);
            let width = sides * bank.groups();
            for (row, part) in workspace
                .responses
                .chunks_exact_mut(stride)
                .zip(workspace.of_bank.chunks_exact(width))
            {
                row[start..start + width].copy_from_slice(part);
            }
            start += width;
        }
    }
}

vectorized! {
    /// Sums the rows of `stride` groups.
    fn pool(responses: &[Lanes], stride: usize, sums: &mut Vec<Lanes>) {
        sums.clear();
        for group in 0..stride {
            let mut sum = [0.0; LANES];
            for lanes in responses[group..].iter().step_by(stride) {
                add_scaled(&mut sum, 1.0, lanes);
            }
            sums.push(sum);
        }
    }
}
