//! The kernels as their definitions state them: slow, with no hashes, and sharing no code with the
//! product.

mod counting;
mod spectral;

use gknn_core::GraphView;

use crate::setting::{FULL_RANK, Setting};

/// A graph as lists of neighbors.
#[derive(Clone, Debug)]
pub struct Plain {
    labels: Vec<usize>,
    neighbors: Vec<Vec<usize>>,
}

impl Plain {
    pub fn new(labels: impl IntoIterator<Item = u16>, edges: &[[u16; 2]]) -> Self {
        let labels: Vec<usize> = labels.into_iter().map(usize::from).collect();
        let mut neighbors = vec![Vec::new(); labels.len()];
        for edge in edges {
            let [a, b] = edge.map(usize::from);
            neighbors[a].push(b);
            neighbors[b].push(a);
        }
        Self { labels, neighbors }
    }

    pub fn of(graph: GraphView) -> Self {
        Self::new(graph.labels().iter().map(|label| label.0), graph.edges())
    }

    pub fn nodes(&self) -> usize {
        self.labels.len()
    }

    /// The nodes that `source` reaches, each with its distance, nearest first.
    fn reached(&self, source: usize) -> Vec<(usize, usize)> {
        let (mut found, mut next) = (vec![(source, 0)], 0);
        let mut seen = Vec::from_iter((0..self.nodes()).map(|node| node == source));
        while let Some(&(node, distance)) = found.get(next) {
            for &neighbor in &self.neighbors[node] {
                if !std::mem::replace(&mut seen[neighbor], true) {
                    found.push((neighbor, distance + 1));
                }
            }
            next += 1;
        }
        found
    }

    fn within(&self, center: usize, radius: usize) -> Vec<usize> {
        let near = |(node, distance)| (distance <= radius).then_some(node);
        self.reached(center).into_iter().filter_map(near).collect()
    }

    fn induced(&self, members: &[usize]) -> Self {
        let place = |node: &usize| members.iter().position(|member| member == node);
        let inside = |&node: &usize| self.neighbors[node].iter().filter_map(place).collect();
        Self {
            labels: members.iter().map(|&node| self.labels[node]).collect(),
            neighbors: members.iter().map(inside).collect(),
        }
    }

    /// The ego-net of `center`, which is its node 0.
    pub fn ego(&self, center: usize, radius: usize) -> Self {
        self.induced(&self.within(center, radius))
    }

    fn label(&self, node: usize, labeled: bool) -> usize {
        if labeled { self.labels[node] } else { 0 }
    }
}

/// The kernel's value, unless it depends on random draws.
pub fn kernel(setting: Setting, g: &Plain, h: &Plain) -> Option<f64> {
    use counting::{colors, dot, intersection};
    let pair = [g, h];
    Some(match setting {
        Setting::RootedWl { h } | Setting::Wl { h } => dot(colors(pair, h)),
        Setting::WlOa { h } => intersection(colors(pair, h)),
        Setting::WlEdge { h } => dot(counting::colored_edges(pair, h)),
        Setting::EgoMatch { radii, labeled } => dot(counting::egos(pair, radii, labeled)),
        Setting::ShortestPath { labeled } => dot(pair.map(|graph| counting::paths(graph, labeled))),
        Setting::Graphlet { size } => dot(pair.map(|graph| counting::graphlets(graph, size))),
        Setting::RandomWalk { p, lambda, labeled } => counting::walks(pair, p, lambda, labeled),
        Setting::Pyramid { d, levels, labeled } => spectral::pyramid(pair, d, levels, labeled),
        Setting::Flg { ridge } => spectral::multiscale(pair, &[], ridge),
        Setting::MlgExact { ridge, radii }
        | Setting::Mlg {
            ridge,
            radii,
            rank: FULL_RANK,
            ..
        } => spectral::multiscale(pair, radii, ridge),
        Setting::Lg { ridge } => spectral::node_for_node(pair, ridge),
        Setting::Propagation { .. } | Setting::Mlg { .. } => return None,
    })
}

/// The value divided by the root of both graphs' values with themselves; 0 where that is 0.
pub fn normalized(setting: Setting, g: &Plain, h: &Plain) -> Option<f64> {
    let scale = (kernel(setting, g, g)? * kernel(setting, h, h)?).sqrt();
    Some(if scale == 0.0 {
        0.0
    } else {
        kernel(setting, g, h)? / scale
    })
}
