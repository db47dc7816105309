//! The kernels that count things.

use std::collections::BTreeMap;

use super::Plain;

/// Every occurrence of a feature in a graph.
pub type Bag = Vec<Vec<usize>>;

fn compare(bags: [Bag; 2], combine: fn(f64, f64) -> f64) -> f64 {
    let mut counts = BTreeMap::<_, [f64; 2]>::new();
    for (side, bag) in bags.into_iter().enumerate() {
        for feature in bag {
            counts.entry(feature).or_default()[side] += 1.0;
        }
    }
    counts.into_values().map(|[a, b]| combine(a, b)).sum()
}

pub fn dot(bags: [Bag; 2]) -> f64 {
    compare(bags, |a, b| a * b)
}

pub fn intersection(bags: [Bag; 2]) -> f64 {
    compare(bags, f64::min)
}

/// Numbers the Weisfeiler-Lehman colors of any number of graphs alike.
#[derive(Default)]
struct Palette(BTreeMap<(usize, Vec<usize>), usize>);

impl Palette {
    /// Each node's color in rounds 0 to `rounds`.
    fn refine(&mut self, graph: &Plain, rounds: usize) -> Vec<Vec<usize>> {
        let mut colors = vec![graph.labels.clone()];
        for round in 0..rounds {
            let before = &colors[round];
            let recolor = |(&own, neighbors): (&usize, &Vec<usize>)| {
                let mut around: Vec<usize> = neighbors.iter().map(|&node| before[node]).collect();
                around.sort_unstable();
                let unused = self.0.len();
                *self.0.entry((own, around)).or_insert(unused)
            };
            colors.push(before.iter().zip(&graph.neighbors).map(recolor).collect());
        }
        colors
    }
}

pub fn colors(pair: [&Plain; 2], rounds: usize) -> [Bag; 2] {
    let mut palette = Palette::default();
    pair.map(|graph| {
        let mut bag = Bag::new();
        for (round, colors) in palette.refine(graph, rounds).iter().enumerate() {
            bag.extend(colors.iter().map(|&color| vec![round, color]));
        }
        bag
    })
}

pub fn colored_edges(pair: [&Plain; 2], rounds: usize) -> [Bag; 2] {
    let mut palette = Palette::default();
    pair.map(|graph| {
        let mut bag = Bag::new();
        for (round, colors) in palette.refine(graph, rounds).iter().enumerate() {
            for (a, neighbors) in graph.neighbors.iter().enumerate() {
                let ends = neighbors
                    .iter()
                    .filter(|&&b| a < b)
                    .map(|&b| (colors[a], colors[b]));
                bag.extend(ends.map(|(a, b)| vec![round, a.min(b), a.max(b)]));
            }
        }
        bag
    })
}

pub fn egos(pair: [&Plain; 2], radii: &[usize], labeled: bool) -> [Bag; 2] {
    let mut palette = Palette::default();
    pair.map(|graph| {
        let mut bag = Bag::new();
        for center in 0..graph.nodes() {
            for &radius in radii {
                let mut ego = graph.ego(center, radius);
                for (node, distance) in ego.reached(0) {
                    ego.labels[node] = distance << 16 | ego.label(node, labeled);
                }
                let mut feature = palette.refine(&ego, 2).swap_remove(2);
                feature.sort_unstable();
                feature.push(radius);
                bag.push(feature);
            }
        }
        bag
    })
}

pub fn paths(graph: &Plain, labeled: bool) -> Bag {
    let mut bag = Bag::new();
    for source in 0..graph.nodes() {
        for &(end, distance) in &graph.reached(source)[1..] {
            bag.push(vec![
                graph.label(source, labeled),
                graph.label(end, labeled),
                distance,
            ]);
        }
    }
    bag
}

pub fn graphlets(graph: &Plain, size: usize) -> Bag {
    let mut sets = vec![Vec::new()];
    for _ in 0..size {
        let grow = |set: &Vec<usize>| -> Bag {
            let lower = 0..set.last().copied().unwrap_or(graph.nodes());
            lower.map(|node| [set, &[node][..]].concat()).collect()
        };
        sets = sets.iter().flat_map(grow).collect();
    }
    let shape = |set: &Vec<usize>| {
        let part = graph.induced(set);
        // Up to four nodes, the degrees tell the shape.
        let mut degrees: Vec<usize> = part.neighbors.iter().map(Vec::len).collect();
        degrees.sort_unstable();
        (part.reached(0).len() == size).then_some(degrees)
    };
    sets.iter().filter_map(shape).collect()
}

/// Counts the walks in the product graph.
pub fn walks([g, h]: [&Plain; 2], steps: usize, lambda: f64, labeled: bool) -> f64 {
    let pairs = || (0..g.nodes()).flat_map(|a| (0..h.nodes()).map(move |b| (a, b)));
    let matching = |(a, b)| f64::from(g.label(a, labeled) == h.label(b, labeled));
    let mut ending: Vec<f64> = pairs().map(matching).collect();
    let mut total: f64 = ending.iter().sum();
    for _ in 0..steps {
        let arriving = |(a, b): (usize, usize)| {
            let row = |&a: &usize| {
                h.neighbors[b]
                    .iter()
                    .map(|b| ending[a * h.nodes() + b])
                    .sum::<f64>()
            };
            lambda * matching((a, b)) * g.neighbors[a].iter().map(row).sum::<f64>()
        };
        ending = pairs().map(arriving).collect();
        total += ending.iter().sum::<f64>();
    }
    total
}
