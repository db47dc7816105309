//! The three ways to a response agree: the trainer's, the core's, and the exact Gram matrix.

use gknn_core::internal::head::{Activation, Pooling};
use gknn_core::{Label, RESPONSE_ONE};
use rand::Rng;
use rand::seq::SliceRandom;

use super::*;
use crate::data::{Dataset, Graph};
use crate::input::{InputOptions, InputStage, LabeledGraph};
use crate::kernel::KernelSpec;
use crate::model::blueprint::{BankPlan, Blueprint, LayerPlan};
use crate::model::head::RealHead;
use crate::model::{Mask, Model, Origin};
use crate::vector::LANES;

const LABELS: usize = 12;

fn specs() -> impl Iterator<Item = KernelSpec> {
    let others = [
        "shortest-path:labeled=false",
        "graphlet:size=3",
        "random-walk:p=4,lambda=10",
        "random-walk:lambda=0.001,labeled=false",
        "pyramid:d=3,levels=1,labeled=false",
    ];
    let names = PLUGINS.iter().map(|plugin| plugin.name);
    names.chain(others).map(|spec| spec.parse().unwrap())
}

fn random_graph(random: &mut Random, nodes: u16, labels: u16, density: f64) -> LabeledGraph {
    let pairs = (0..nodes).flat_map(|a| (a + 1..nodes).map(move |b| [a, b]));
    LabeledGraph {
        edges: pairs.filter(|_| random.random_bool(density)).collect(),
        labels: (0..nodes).map(|_| random.random_range(0..labels)).collect(),
        attributes: Vec::new(),
    }
}

fn as_graph(mask: Mask) -> LabeledGraph {
    LabeledGraph {
        labels: mask.labels,
        edges: mask.edges,
        attributes: Vec::new(),
    }
}

/// One bank of masks, in the trainer and in a model.
struct Rig {
    spec: KernelSpec,
    radius: u8,
    masks: Vec<Mask>,
    comparer: Box<dyn Comparer>,
    model: Model,
}

impl Rig {
    fn new(spec: KernelSpec, radius: u8) -> Self {
        let source = &mut random(1, 0);
        let mask = |number: usize| {
            let graph = random_graph(source, 3 + number as u16 / 2, 1 + number as u16 % 3, 0.6);
            Mask::cut(graph.subgraph(), 0, 9, true)
        };
        let masks: Vec<Mask> = (0..LANES).map(mask).collect();
        let layer = LayerInput {
            graphs: &[],
            labels: LABELS,
            label_attributes: &[],
            radius,
        };
        // The stream that `gram` draws from.
        let comparer = spec.kernel.comparer(&layer, &mut random(0, 2)).unwrap();
        let input = InputOptions {
            label_names: Some((0..LABELS).map(|label| label.to_string()).collect()),
            ..InputOptions::default()
        };
        let blueprint = Blueprint {
            input: &InputStage::fit(&Dataset::default(), &input).unwrap(),
            class_names: &["a".into(), "b".into()],
            origin: &Origin::default(),
            layers: vec![LayerPlan {
                banks: vec![BankPlan {
                    spec: &spec,
                    comparer: &*comparer,
                    radius,
                    masks: masks.clone(),
                }],
                centroids: None,
            }],
            head: RealHead {
                pooling: Pooling::Sum,
                activation: Activation::Relu,
                wide: false,
                weights: vec![vec![0.1]; LANES],
                size_weights: vec![0.0],
                hidden_biases: vec![0.0],
                output_weights: vec![vec![1.0]; 2],
                output_biases: vec![0.0; 2],
                offsets: vec![0.0; 2],
            },
        };
        let model = blueprint.build().unwrap().0;
        Self {
            spec,
            radius,
            masks,
            comparer,
            model,
        }
    }

    /// Runs in exactly the scratch that the core asks for.
    fn core(&self, graph: &LabeledGraph) -> Vec<[u16; LANES]> {
        let (core, nodes) = (self.model.core(), graph.labels.len());
        let labels = graph.labels.iter().copied().map(Label).collect();
        let graph = Graph::new(labels, graph.edges.clone()).unwrap();
        let mut scratch = vec![0xA5; core.scratch_bytes(nodes, graph.edges.len()) + 1];
        let mut rows = vec![[0; LANES]; nodes];
        core.classify_with_responses(graph.view(), &mut scratch[1..], |node, mask, response| {
            rows[usize::from(node.0)][mask] = response;
        })
        .unwrap();
        rows
    }

    fn trainer(&self, graph: &LabeledGraph) -> Vec<[f32; LANES]> {
        let masks: Vec<_> = self
            .masks
            .iter()
            .map(|mask| self.comparer.describe_mask(mask))
            .collect();
        let mut table = self.comparer.new_table();
        self.comparer
            .arrange(&masks.iter().map(Some).collect::<Vec<_>>(), &mut table);
        let egos = self.comparer.describe_egos(graph.subgraph(), &[], true);
        let mut rows = vec![[0.0; LANES]; graph.labels.len()];
        self.comparer.respond(&egos, &table, &mut rows);
        rows
    }

    /// Cuts out each of the first `nodes` ego-nets, and compares it as a whole graph.
    fn exact(&self, graph: &LabeledGraph, nodes: usize) -> Gram {
        let most = if self.spec.name() == "pyramid" {
            64
        } else {
            usize::MAX
        };
        let ego = |node| {
            let mut egos = (0..=self.radius)
                .rev()
                .map(|radius| Mask::cut(graph.subgraph(), node as u16, radius, true));
            as_graph(egos.find(|ego| ego.labels.len() <= most).unwrap())
        };
        let request = Request {
            columns: &self.masks.iter().cloned().map(as_graph).collect::<Vec<_>>(),
            rows: Some(&(0..nodes).map(ego).collect::<Vec<_>>()),
            labels: LABELS,
            normalize: true,
            seed: 0,
        };
        self.spec.kernel.gram(&request).unwrap()
    }

    /// How many responses of the first `nodes` are not exact. The core's must be the trainer's.
    fn disagreements(&self, graph: &LabeledGraph, nodes: usize) -> usize {
        let (core, trainer, exact) = (
            self.core(graph),
            self.trainer(graph),
            self.exact(graph, nodes),
        );
        let mut off = 0;
        for (at, exact) in exact.rows().flatten().enumerate() {
            let core = f64::from(core.as_flattened()[at]) / f64::from(RESPONSE_ONE);
            let trainer = f64::from(trainer.as_flattened()[at]);
            assert!(
                (core - trainer).abs() < 2e-3,
                "{}: {core}, {trainer}",
                self.spec
            );
            assert!(
                (trainer - exact).abs() < 0.02,
                "{}: {trainer}, {exact}",
                self.spec
            );
            off += usize::from((trainer - exact).abs() > 1e-4);
        }
        off
    }
}

#[test]
fn the_trainer_and_the_core_give_the_exact_cosines() {
    for spec in specs() {
        let (rig, source) = (Rig::new(spec, 2), &mut random(2, 0));
        let (mut off, mut nodes, mut responding) = (0, 0, 0);
        for case in 0..30 {
            // The last of the labels is the unknown one.
            let labels = [1, 3, LABELS as u16 + 1][case % 3];
            let graph = random_graph(
                source,
                1 + case as u16,
                labels,
                [0.1, 0.2, 0.0, 0.9][case % 4],
            );
            off += rig.disagreements(&graph, graph.labels.len());
            nodes += graph.labels.len();
            responding += rig
                .core(&graph)
                .iter()
                .filter(|row| **row != [0; LANES])
                .count();
        }
        // In `f32`, the margin below a cell's boundary is wider.
        let allowed = if rig.spec.name() == "pyramid" {
            nodes * LANES / 20
        } else {
            0
        };
        assert!(off <= allowed, "{}: {off} of {nodes}", rig.spec);
        assert!(responding > nodes / 3, "{}: {responding}", rig.spec);
    }
}

#[test]
fn counts_past_sixteen_bits_keep_their_cosines() {
    let star = LabeledGraph {
        labels: (0..700).map(|node| u16::from(node % 7 == 0)).collect(),
        edges: (1..700).map(|leaf| [0, leaf]).collect(),
        attributes: Vec::new(),
    };
    let dense = random_graph(&mut random(3, 0), 90, 2, 0.9);
    for spec in specs() {
        let rig = Rig::new(spec, 2);
        assert_eq!(rig.disagreements(&star, 3), 0, "{}", rig.spec);
        assert_eq!(rig.disagreements(&dense, 3), 0, "{}", rig.spec);
    }
}

#[test]
fn node_order_changes_no_bit_in_the_core() {
    for spec in specs() {
        let (rig, source) = (Rig::new(spec, 2), &mut random(4, 0));
        let (mut changed, mut nodes, mut largest) = (0, 0, 0);
        for case in 0..60 {
            let graph = random_graph(
                source,
                2 + case / 2,
                1 + case % 3,
                [0.08, 0.15, 0.9][usize::from(case / 3 % 3)],
            );
            let mut moved: Vec<u16> = (0..graph.labels.len() as u16).collect();
            moved.shuffle(source);
            let mut other = graph.clone();
            other
                .edges
                .as_flattened_mut()
                .iter_mut()
                .for_each(|node| *node = moved[usize::from(*node)]);
            for (&to, &label) in moved.iter().zip(&graph.labels) {
                other.labels[usize::from(to)] = label;
            }
            let after = rig.core(&other);
            for (before, &to) in rig.core(&graph).iter().zip(&moved) {
                let changes = before
                    .iter()
                    .zip(after[usize::from(to)])
                    .map(|(a, b)| a.abs_diff(b));
                let change = changes.max().unwrap();
                (changed, nodes, largest) = (
                    changed + usize::from(change > 0),
                    nodes + 1,
                    largest.max(change),
                );
            }
        }
        let allowed = if rig.spec.name() == "pyramid" {
            nodes / 100
        } else {
            0
        };
        assert!(
            changed <= allowed && largest < RESPONSE_ONE / 50,
            "{}: {changed} of {nodes}, by {largest}",
            rig.spec
        );
    }
}

#[test]
fn scratch_for_128_nodes_and_256_edges_is_small() {
    for plugin in PLUGINS {
        let bytes = Rig::new(plugin.name.parse().unwrap(), 3)
            .model
            .core()
            .scratch_bytes(128, 256);
        let limit = if plugin.name == "pyramid" { 23 } else { 12 };
        assert!(bytes <= limit * 1024, "{}: {bytes}", plugin.name);
    }
}
