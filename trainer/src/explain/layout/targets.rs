//! How far apart each pair of nodes should be drawn, if every edge were 1 long.
//!
//! Plain hop counts draw chains straight and squeeze rings. These distances are those of a
//! chemist's drawing: regular polygons, and angles of 120 degrees elsewhere.

use std::f64::consts::PI;

use crate::explain::walk::Neighbors;

/// Longer cycles are drawn as chains are.
const LARGEST_RING: usize = 24;
/// Rings up to this size keep their shape at the cost of the rest.
const LARGEST_STIFF_RING: usize = 8;
/// How many times more a pair counts where an edge, an angle or a stiff ring fixes its distance.
const STIFFNESS: f64 = 8.0;

/// Two nodes, the distance wanted between them, and how much that matters.
#[derive(Clone, Copy)]
pub struct Pair {
    pub ends: [usize; 2],
    pub distance: f64,
    pub weight: f64,
    /// Whether an edge, a ring or an angle fixes the distance. Other distances are too long.
    pub is_exact: bool,
}

/// Every pair of nodes of a connected graph.
pub struct Targets {
    pub nodes: usize,
    pub pairs: Vec<Pair>,
}

impl Targets {
    pub fn new(nodes: usize, edges: &[[u16; 2]]) -> Self {
        let neighbors = Neighbors::new(nodes, edges);
        // The distance and the stiffness of the pairs that an edge, a ring or an angle fixes.
        let mut fixed = vec![vec![None; nodes]; nodes];
        let mut rings: Vec<Vec<usize>> = edges
            .iter()
            .filter_map(|edge| smallest_ring(&neighbors, edge.map(usize::from)))
            .collect();
        rings.sort_by_key(Vec::len);
        for [a, b] in edges.iter().map(|edge| edge.map(usize::from)) {
            fixed[a.max(b)][a.min(b)] = Some((1.0, STIFFNESS));
        }
        for ring in rings {
            let angle = PI / ring.len() as f64;
            let stiffness = if ring.len() <= LARGEST_STIFF_RING {
                STIFFNESS
            } else {
                1.0
            };
            for (last, &b) in ring.iter().enumerate() {
                for (first, &a) in ring[..last].iter().enumerate() {
                    let chord = libm::sin(angle * (last - first) as f64) / libm::sin(angle);
                    fixed[a.max(b)][a.min(b)].get_or_insert((chord, stiffness));
                }
            }
        }
        let mut distances = vec![vec![f64::INFINITY; nodes]; nodes];
        for around in (0..nodes).map(|node| neighbors.of(node)) {
            for &a in around {
                around.iter().for_each(|&b| distances[a][b] = 3f64.sqrt());
                // More than three neighbors cannot all be 120 degrees apart.
                for &b in around.iter().filter(|&&b| b < a && around.len() <= 3) {
                    fixed[a][b].get_or_insert((3f64.sqrt(), STIFFNESS));
                }
            }
        }
        let all_pairs = || (0..nodes).flat_map(|b| (0..b).map(move |a| [a, b]));
        for [a, b] in all_pairs() {
            if let Some((distance, _)) = fixed[b][a] {
                (distances[a][b], distances[b][a]) = (distance, distance);
            }
        }
        shorten_by_detours(&mut distances);
        let pair = |[a, b]: [usize; 2]| {
            let (distance, stiffness) = fixed[b][a].unwrap_or((distances[a][b], 1.0));
            Pair {
                ends: [a, b],
                distance,
                weight: stiffness / (distance * distance),
                is_exact: fixed[b][a].is_some(),
            }
        };
        Self {
            nodes,
            pairs: all_pairs().map(pair).collect(),
        }
    }
}

/// The Floyd-Warshall algorithm.
fn shorten_by_detours(distances: &mut [Vec<f64>]) {
    for via in 0..distances.len() {
        let onward = distances[via].clone();
        for row in distances.iter_mut() {
            let first_leg = row[via];
            for (distance, second_leg) in row.iter_mut().zip(&onward) {
                *distance = distance.min(first_leg + second_leg);
            }
        }
    }
}

/// The nodes, in order, of a shortest cycle through an edge.
fn smallest_ring(neighbors: &Neighbors, [start, end]: [usize; 2]) -> Option<Vec<usize>> {
    let mut parents = vec![None; neighbors.nodes()];
    parents[start] = Some(start);
    let mut queue = std::collections::VecDeque::from([start]);
    while parents[end].is_none() {
        let node = queue.pop_front()?;
        for &next in neighbors.of(node) {
            if parents[next].is_none() && [node, next] != [start, end] {
                parents[next] = Some(node);
                queue.push_back(next);
            }
        }
    }
    let ring: Vec<usize> =
        std::iter::successors(Some(end), |&node| parents[node].filter(|_| node != start)).collect();
    (ring.len() <= LARGEST_RING).then_some(ring)
}
