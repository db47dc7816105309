//! Made-up graphs near the training graphs, on which the student can watch the teacher.

use gknn_core::internal::format::Input;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::input::LabeledGraph;
use crate::train::problem::Problem;
use crate::vector::Random;

/// Each training graph is varied this often, or as often as brings the total within `TOTAL`, but
/// never more than `MOST_PER_GRAPH` times.
const PER_GRAPH: usize = 40;
const TOTAL: [usize; 2] = [30_000, 120_000];
const MOST_PER_GRAPH: usize = 500;
/// The [`work`] that all variations may take. Each graph has an even share of it.
const WORK: u64 = 2_000_000_000;

/// In proportion to the time that finding a graph's patterns takes, given its nodes' degrees.
fn work(degrees: impl Iterator<Item = u32>) -> u64 {
    degrees.map(|degree| 100 + u64::from(degree).pow(2)).sum()
}

pub struct Generator<'a> {
    /// For each graph to be made, the training graph that it varies.
    originals: Vec<u32>,
    graphs: &'a [LabeledGraph],
    /// For each graph, where each node's neighbors start, and the neighbors.
    adjacency: Vec<(Vec<u32>, Vec<u16>)>,
    /// Where labels are degrees: their cap.
    degree_cap: Option<u16>,
}

const OUTSIDE: u16 = u16::MAX;

impl<'a> Generator<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let graphs = &problem.training.graphs[..];
        let degree_cap = match problem.input.input {
            Input::Degrees { cap } => Some(cap),
            Input::Labels | Input::Uniform => None,
        };
        let adjacency = |graph: &LabeledGraph| {
            let mut arcs: Vec<[u16; 2]> = graph
                .edges
                .iter()
                .flat_map(|&[a, b]| [[a, b], [b, a]])
                .collect();
            arcs.sort_unstable();
            let starts = (0..=graph.labels.len())
                .map(|node| arcs.partition_point(|arc| usize::from(arc[0]) < node) as u32);
            (starts.collect(), arcs.iter().map(|arc| arc[1]).collect())
        };
        let adjacency: Vec<(Vec<u32>, Vec<u16>)> = graphs.iter().map(adjacency).collect();
        let rounds = (PER_GRAPH * graphs.len())
            .clamp(TOTAL[0], TOTAL[1])
            .div_ceil(graphs.len())
            .min(MOST_PER_GRAPH);
        let share = WORK / graphs.len() as u64;
        let quota = |(starts, _): &(Vec<u32>, _)| {
            (share / work(starts.windows(2).map(|pair| pair[1] - pair[0]))) as usize
        };
        let originals = adjacency
            .iter()
            .zip(0..)
            .flat_map(|(lists, graph)| std::iter::repeat_n(graph, quota(lists).min(rounds)));
        Self {
            originals: originals.collect(),
            graphs,
            adjacency,
            degree_cap,
        }
    }

    /// How many graphs there are to make.
    pub fn count(&self) -> usize {
        self.originals.len()
    }

    fn neighbors(&self, graph: usize, node: u16) -> &[u16] {
        let (starts, neighbors) = &self.adjacency[graph];
        &neighbors[starts[usize::from(node)] as usize..starts[usize::from(node) + 1] as usize]
    }

    /// A variation on one training graph: spliced with another, truncated, or perturbed.
    ///
    /// Parts of graphs are lifelike where the cut is narrow, as in molecules. Where it is wide,
    /// small changes to the whole graph teach more.
    pub fn make(&self, number: usize, random: &mut Random) -> LabeledGraph {
        let graph = self.originals[number] as usize;
        let mut made = LabeledGraph::default();
        let first = self.append_part(graph, &mut made, random);
        let (parted, nodes_per_change) = if first.len() <= 2 {
            (0.85, 10)
        } else {
            (0.2, 4)
        };
        if !random.random_bool(parted) {
            made.labels.clone_from(&self.graphs[graph].labels);
            made.edges.clone_from(&self.graphs[graph].edges);
            self.perturb(&mut made, nodes_per_change, random);
        } else if random.random_bool(0.75) {
            let other = self.originals[random.random_range(0..self.count())];
            let second = self.append_part(other as usize, &mut made, random);
            let mut joints: Vec<[u16; 2]> =
                first.into_iter().zip(second).map(|(a, b)| [a, b]).collect();
            joints.sort_unstable();
            joints.dedup();
            made.edges.extend(joints);
        }
        if let Some(cap) = self.degree_cap {
            made.labels.fill(0);
            for &node in made.edges.as_flattened() {
                let label = &mut made.labels[usize::from(node)];
                *label = cap.min(*label + 1);
            }
        }
        made
    }

    /// Appends one side of a random cut through a graph, and returns the loose ends of the cut.
    ///
    /// The side is what lies no farther from one node than from a second, so where the two are
    /// joined by a bridge, only that bridge is cut.
    fn append_part(&self, source: usize, made: &mut LabeledGraph, random: &mut Random) -> Vec<u16> {
        let graph = &self.graphs[source];
        let nodes = graph.labels.len();
        let mut ours = vec![None; nodes];
        if let Some(&edge) = graph.edges.choose(random) {
            let mut queue = Vec::with_capacity(nodes);
            queue.extend(edge);
            if random.random() {
                queue.reverse();
            }
            (ours[usize::from(queue[0])], ours[usize::from(queue[1])]) = (Some(true), Some(false));
            let mut next = 0;
            while let Some(&node) = queue.get(next) {
                for &neighbor in self.neighbors(source, node) {
                    if ours[usize::from(neighbor)].is_none() {
                        ours[usize::from(neighbor)] = ours[usize::from(node)];
                        queue.push(neighbor);
                    }
                }
                next += 1;
            }
        }
        made.labels.reserve(nodes);
        made.edges.reserve(graph.edges.len());
        let mut places = vec![OUTSIDE; nodes];
        for (node, place) in places.iter_mut().enumerate() {
            if ours[node] != Some(false) && made.labels.len() < usize::from(OUTSIDE) {
                *place = made.labels.len() as u16;
                made.labels.push(graph.labels[node]);
            }
        }
        let mut loose = Vec::new();
        for edge in &graph.edges {
            match edge.map(|node| places[usize::from(node)]) {
                [OUTSIDE, OUTSIDE] => {}
                [end, OUTSIDE] | [OUTSIDE, end] => loose.push(end),
                kept => made.edges.push(kept),
            }
        }
        loose
    }

    /// Relabels a few nodes, or drops a few edges.
    fn perturb(&self, made: &mut LabeledGraph, nodes_per_change: usize, random: &mut Random) {
        let most = 1 + made.labels.len() / nodes_per_change;
        for _ in 0..random.random_range(1..=most) {
            if !made.edges.is_empty() && (self.degree_cap.is_some() || random.random()) {
                made.edges
                    .swap_remove(random.random_range(0..made.edges.len()));
            } else {
                let donor = self
                    .graphs
                    .choose(random)
                    .and_then(|graph| graph.labels.choose(random));
                let node = random.random_range(0..made.labels.len());
                made.labels[node] = *donor.expect("there are graphs, with nodes");
            }
        }
    }
}
