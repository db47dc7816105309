//! Sorts nodes into classes whose ego-nets have equal Gaussians, so that each is computed once.
//!
//! `(L + eta I)^-1 F` is constant on the cells of the stable Weisfeiler-Lehman coloring that
//! starts from the features, and follows from the cells' counts of neighbors. So a hash of that
//! coloring settles the Gaussian. It is in integers, so node order cannot move it.

use gknn_core::internal::Ego;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::describe::{Featured, with_walker};
use super::table::Float;

/// SplitMix64's output function.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

/// A hash of each node's base features.
pub fn base_keys<R: Float>(featured: &Featured<'_, R>) -> Vec<u64> {
    let key = |(node, &label): (usize, &u16)| match featured.of(node) {
        [] => mix(label.into()),
        values => (values.iter()).fold(0, |key, &value| mix(key ^ value.into().to_bits())),
    };
    featured.graph.labels.iter().enumerate().map(key).collect()
}

#[derive(Default)]
struct Refiner {
    colors: Vec<u64>,
    sums: Vec<u64>,
}

impl Refiner {
    fn distinct_colors(&mut self) -> usize {
        self.sums.clone_from(&self.colors);
        self.sums.sort_unstable();
        self.sums.chunk_by(u64::eq).count()
    }

    fn key(&mut self, ego: Ego<'_>, keys: &[u64]) -> u64 {
        self.colors.clear();
        let own = |&member: &u16| keys[usize::from(member)];
        self.colors.extend(ego.members.iter().map(own));
        let mut distinct = self.distinct_colors();
        loop {
            for (sum, color) in self.sums.iter_mut().zip(&self.colors) {
                *sum = mix(*color);
            }
            for &edge in ego.edges {
                let [a, b] = edge.map(usize::from);
                self.sums[a] = self.sums[a].wrapping_add(self.colors[b]);
                self.sums[b] = self.sums[b].wrapping_add(self.colors[a]);
            }
            for (color, sum) in self.colors.iter_mut().zip(&self.sums) {
                *color = mix(*sum);
            }
            let before = distinct;
            if before < self.colors.len() {
                distinct = self.distinct_colors();
            }
            if distinct <= before {
                return mix(self.colors.iter().copied().fold(0, u64::wrapping_add));
            }
        }
    }
}

fn ego_keys<R: Float>(featured: &Featured<'_, R>, keys: &[u64], radius: u8) -> Vec<u64> {
    let (mut refiner, mut whole) = (Refiner::default(), None);
    with_walker(featured.graph, |walker| {
        let key = |center| {
            let ego = walker.ego(center, radius)?;
            Some(if ego.members.len() == keys.len() {
                *whole.get_or_insert_with(|| refiner.key(ego, keys))
            } else {
                refiner.key(ego, keys)
            })
        };
        (0..keys.len()).map(key).collect()
    })
}

/// Nodes with equal Gaussians.
pub struct Class {
    key: u64,
    /// The graph and the node of its first member.
    pub graph: usize,
    pub node: usize,
    /// Its members in the graphs that landmarks may come from.
    eligible: usize,
}

/// The classes of a collection's nodes at one level.
pub struct Classes {
    /// In the order of their first members.
    pub all: Vec<Class>,
    /// For each graph, each node's class.
    pub of_nodes: Vec<Vec<u32>>,
}

impl Classes {
    /// `keys` hash each node's features, and are replaced with those for the next level.
    /// Landmarks may come from the first `fitted` graphs.
    pub fn new<R: Float>(
        graphs: &[Featured<'_, R>],
        keys: &mut [Vec<u64>],
        radius: u8,
        fitted: usize,
    ) -> Self {
        keys.par_iter_mut()
            .zip(graphs)
            .for_each(|(keys, featured)| *keys = ego_keys(featured, keys, radius));
        let (mut all, mut numbers) = (Vec::<Class>::new(), FxHashMap::default());
        let mut class_of = |graph: usize, node: usize, key: u64| {
            let number = *numbers.entry(key).or_insert_with(|| {
                all.push(Class {
                    key,
                    graph,
                    node,
                    eligible: 0,
                });
                all.len() - 1
            });
            all[number].eligible += usize::from(graph < fitted);
            number as u32
        };
        let of_graph = |(graph, keys): (usize, &Vec<u64>)| {
            let nodes = keys.iter().enumerate();
            nodes
                .map(|(node, &key)| class_of(graph, node, key))
                .collect()
        };
        let of_nodes = keys.iter().enumerate().map(of_graph).collect();
        Self { all, of_nodes }
    }

    /// Draws nodes at random until `count` distinct classes have come up, or all of them. Each
    /// class's waiting time comes from its key, so the order of nodes and graphs does not matter.
    pub fn draw(&self, count: usize, seed: u64) -> Vec<usize> {
        let wait = |class: &Class| {
            let uniform = ((mix(class.key ^ mix(seed)) >> 11) + 1) as f64 / (1u64 << 53) as f64;
            -libm::log(uniform) / class.eligible as f64
        };
        let mut waits: Vec<(f64, usize)> = (self.all.iter().zip(0..))
            .filter(|(class, _)| class.eligible > 0)
            .map(|(class, number)| (wait(class), number))
            .collect();
        waits.sort_by(|a, b| a.0.total_cmp(&b.0));
        waits.iter().take(count).map(|wait| wait.1).collect()
    }
}
