//! Refuses, before it starts, counting that would take hours or more memory than there is.

use gknn_core::internal::counting::ego_for;
use gknn_core::internal::{Adjacency, EgoWalker, Subgraph};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Counted;
use super::cosine::members_hash;
use crate::input::LabeledGraph;
use crate::kernel::LayerInput;
use crate::kernel::gram::{Request, check_memory};
use crate::kernel::scratch::with_arena;
use crate::{Error, Result};

/// The most steps for one graph: about a minute.
const MAX_STEPS: f64 = 5e10;

/// What one feature of one graph takes, with its share of the index, in `gram` and in a layer.
const GRAM_FEATURE_BYTES: f64 = 64.0;
const LAYER_FEATURE_BYTES: f64 = 16.0;

/// Upper bounds on the work of counting.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Turns of an inner loop.
    pub steps: f64,
    /// Distinct features.
    pub features: f64,
}

/// Checks the counting of every graph of a Gram matrix.
pub fn check_gram<F: Counted>(features: F, request: &Request<'_>) -> Result<()> {
    let graphs: Vec<_> = request
        .columns
        .iter()
        .chain(request.rows.unwrap_or_default())
        .collect();
    let cost = |graph: &LabeledGraph| features.cost(graph.subgraph());
    check(&graphs, GRAM_FEATURE_BYTES, &cost, F::CHEAPER)
}

/// Checks the counting of every ego-net of a layer's graphs.
pub fn check_layer<F: Counted>(features: F, layer: &LayerInput<'_>) -> Result<()> {
    let graphs: Vec<_> = layer.graphs.iter().collect();
    // Most data would pass even if every ego-net were the whole graph, which is quick to see.
    let rough = |graph: &LabeledGraph| {
        let (whole, nodes) = (features.cost(graph.subgraph()), graph.labels.len() as f64);
        Cost {
            steps: nodes * whole.steps,
            features: nodes * whole.features,
        }
    };
    let close = |graph: &LabeledGraph| ego_costs(features, graph.subgraph(), layer.radius);
    let cheaper = format!("lower --radius, {}", F::CHEAPER);
    check(&graphs, LAYER_FEATURE_BYTES, &rough, &cheaper)
        .or_else(|_| check(&graphs, LAYER_FEATURE_BYTES, &close, &cheaper))
}

fn check(
    graphs: &[&LabeledGraph],
    feature_bytes: f64,
    cost: &(dyn Fn(&LabeledGraph) -> Cost + Sync),
    cheaper: &str,
) -> Result<()> {
    let costs: Vec<Cost> = graphs.par_iter().map(|graph| cost(graph)).collect();
    if let Some(index) = costs.iter().position(|cost| cost.steps > MAX_STEPS) {
        return Err(Error::input(format_args!(
            "a graph of {} nodes and {} edges is too much work for this kernel; {cheaper}",
            graphs[index].labels.len(),
            graphs[index].edges.len(),
        )));
    }
    let features: f64 = costs.iter().map(|cost| cost.features).sum();
    check_memory("this kernel's features", features * feature_bytes, cheaper)
}

/// The cost of a graph's distinct ego-nets, or of enough of them to show that it is too high.
fn ego_costs<F: Counted>(features: F, graph: Subgraph<'_>, radius: u8) -> Cost {
    let (mut total, mut seen) = (Cost::default(), FxHashSet::default());
    let mut labels = vec![0; graph.labels.len()];
    with_arena(EgoWalker::bytes(graph.size(0)), |mut arena| {
        let mut walker = EgoWalker::new(graph, &mut arena)?;
        for node in 0..graph.labels.len() {
            let ego = ego_for::<F>(&mut walker, node, radius)?;
            if seen.insert(members_hash(ego)) {
                let cost = features.cost(ego.labeled(graph.labels, &mut labels)?);
                total.steps += cost.steps;
                total.features += cost.features;
            }
            if total.steps > MAX_STEPS {
                break;
            }
        }
        Some(total)
    })
    .expect("the arena is sized for the graph")
}

/// The number of labels that a kernel sees in a graph.
pub fn distinct_labels(graph: Subgraph<'_>, labeled: bool) -> usize {
    if labeled {
        graph.labels.iter().collect::<FxHashSet<_>>().len()
    } else {
        1
    }
}

pub fn degrees(graph: Subgraph<'_>) -> Vec<f64> {
    let mut degrees = vec![0.0; graph.labels.len()];
    for &node in graph.edges.as_flattened() {
        degrees[usize::from(node)] += 1.0;
    }
    degrees
}

/// No two joined nodes are farther apart than this: twice the depth of a search of each component.
pub fn diameter_bound(graph: Subgraph<'_>) -> usize {
    with_arena(Adjacency::bytes(graph.size(0)), |mut arena| {
        let adjacency = Adjacency::new(graph, &mut arena).expect("the arena is sized for it");
        let mut depths = vec![None; graph.labels.len()];
        let mut queue = std::collections::VecDeque::new();
        for start in 0..depths.len() {
            if depths[start].is_none() {
                depths[start] = Some(0);
                queue.push_back((start, 0));
            }
            while let Some((node, depth)) = queue.pop_front() {
                for neighbor in adjacency.of(node).iter().map(|&node| usize::from(node)) {
                    if depths[neighbor].is_none() {
                        depths[neighbor] = Some(depth + 1);
                        queue.push_back((neighbor, depth + 1));
                    }
                }
            }
        }
        2 * depths.into_iter().flatten().max().unwrap_or(0)
    })
}
