//! `graphlet`: counts the connected induced subgraphs of three or of four nodes, by shape.
//!
//! None is listed. Copies of each shape, induced or not, follow from degrees and from the
//! triangles on each edge; those inside denser shapes are then taken away. Every edge is scanned
//! from its end of lower degree, so a hub costs no more than its edges.
//!
//! With at most 2^22 edges, every count is below 2^56.

use core::num::Saturating;

use serde::{Deserialize, Serialize};

use super::{Features, Tally, Width};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Adjacency, Size, Subgraph};
use crate::fixed::square_root;

/// The settings of `graphlet`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graphlet {
    /// The number of nodes: 3 or 4.
    pub size: u8,
}

const NONE: u16 = u16::MAX;

impl Features for Graphlet {
    fn is_valid(&self) -> bool {
        matches!(self.size, 3 | 4)
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        let per_node = bytes_of::<u16>(size.nodes);
        let most = most_later(size.edges);
        let cliques = bytes_of::<u32>(size.nodes + 1)
            + bytes_of::<u16>(size.edges)
            + bytes_of::<u32>(most * most.div_ceil(32));
        Adjacency::bytes(size)
            + bytes_of::<u32>(size.nodes)
            + per_node
            + bytes_of::<[u16; 2]>(size.nodes).max(if self.size == 4 {
                cliques
            } else {
                Saturating(0)
            })
    }

    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        _: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        let adjacency = Adjacency::new(graph, &mut arena)?;
        // Nodes are ordered by degree, and then by number.
        let ranks = arena.take::<u32>(graph.labels.len())?;
        for (node, rank) in ranks.iter_mut().enumerate() {
            *rank = (adjacency.of(node).len() as u32) << 16 | node as u32;
        }
        let copies = Copies::count(adjacency, ranks, arena.rest())?;
        let less = u64::wrapping_sub;
        let counts = if self.size == 3 {
            let paths = less(copies.wedges, copies.triangle_sides);
            [paths, copies.triangle_sides / 3, 0, 0, 0, 0]
        } else {
            // A clique holds six diamonds, so most sparse graphs need no search for one.
            let cliques = match copies.diamonds {
                0..6 => 0,
                _ => cliques(adjacency, ranks, graph.edges.len(), arena)?,
            };
            let diamonds = less(copies.diamonds, 6 * cliques);
            let cycles = less(copies.cycles, diamonds + 3 * cliques);
            let paws = less(copies.paws_twice / 2, 4 * diamonds + 12 * cliques);
            let stars = less(copies.stars_thrice / 3, paws + 2 * diamonds + 4 * cliques);
            let denser = 2 * paws + 4 * cycles + 6 * diamonds + 12 * cliques;
            let paths = less(copies.paths, denser);
            [paths, stars, cycles, paws, diamonds, cliques]
        };
        for (shape, count) in (0..6).zip(counts) {
            if count != 0 {
                each(0, K::of(shape), count);
            }
        }
        Some(())
    }
}

/// The copies of each shape, whether or not they are induced.
#[derive(Default)]
struct Copies {
    wedges: u64,
    triangle_sides: u64,
    paths: u64,
    stars_thrice: u64,
    cycles: u64,
    paws_twice: u64,
    diamonds: u64,
}

impl Copies {
    fn count(adjacency: Adjacency<'_>, ranks: &[u32], mut arena: Arena<'_>) -> Option<Self> {
        // The last node that each was a neighbor of.
        let beside = arena.take::<u16>(ranks.len())?;
        // The last node that reached each in two steps, and in how many ways.
        let reached = arena.take::<[u16; 2]>(ranks.len())?;
        beside.fill(NONE);
        reached.fill([NONE, 0]);
        let pairs = |count: u32| u64::from(count * count.saturating_sub(1) / 2);
        let mut copies = Self::default();
        for &rank in ranks {
            let (node, degree) = (rank as u16, rank >> 16);
            copies.wedges += pairs(degree);
            copies.stars_thrice += pairs(degree) * u64::from(degree.saturating_sub(2));
            let neighbors = adjacency.of(node.into());
            for &neighbor in neighbors {
                *beside.get_mut(usize::from(neighbor))? = node;
            }
            for &neighbor in neighbors {
                let other_rank = *ranks.get(usize::from(neighbor))?;
                if other_rank > rank {
                    continue;
                }
                let mut triangles = 0;
                for &far in adjacency.of(neighbor.into()) {
                    let far = usize::from(far);
                    triangles += u32::from(*beside.get(far)? == node);
                    // A cycle is counted at its last node, as two ways to the opposite one.
                    if *ranks.get(far)? < rank {
                        let [from, ways] = reached.get_mut(far)?;
                        let earlier = if *from == node { *ways } else { 0 };
                        copies.cycles += u64::from(earlier);
                        (*from, *ways) = (node, earlier + 1);
                    }
                }
                let (onward, other_onward) = (degree - 1, (other_rank >> 16) - 1);
                let tails = (onward + other_onward).saturating_sub(2);
                copies.triangle_sides += u64::from(triangles);
                copies.paths += u64::from(onward * other_onward - triangles);
                copies.paws_twice += u64::from(triangles) * u64::from(tails);
                copies.diamonds += pairs(triangles);
            }
        }
        Some(copies)
    }
}

/// The most later neighbors of any node: each has at least as many edges as there are of them.
fn most_later(edges: usize) -> usize {
    square_root(2 * edges as u32) as usize
}

/// The cliques of four nodes, as the triangles among each node's later neighbors.
fn cliques(
    adjacency: Adjacency<'_>,
    ranks: &[u32],
    edges: usize,
    mut arena: Arena<'_>,
) -> Option<u64> {
    let starts = arena.take_zeroed::<u32>(ranks.len() + 1)?;
    let targets = arena.take::<u16>(edges)?;
    let mut filled = 0;
    for (&rank, end) in ranks.iter().zip(starts.iter_mut().skip(1)) {
        for &neighbor in adjacency.of(usize::from(rank as u16)) {
            if *ranks.get(usize::from(neighbor))? > rank {
                *targets.get_mut(filled)? = neighbor;
                filled += 1;
            }
        }
        *end = filled as u32;
    }
    let later = |node: usize| match starts.get(node..)? {
        &[start, end, ..] => targets.get(start as usize..end as usize),
        _ => None,
    };

    let places = arena.take::<u16>(ranks.len())?;
    places.fill(NONE);
    let mut cliques = 0;
    for node in 0..ranks.len() {
        let members = later(node)?;
        if members.len() < 3 {
            continue;
        }
        for (place, &member) in members.iter().enumerate() {
            *places.get_mut(usize::from(member))? = place as u16;
        }
        // Each member's later neighbors among the members, as a row of bits.
        let words = members.len().div_ceil(32);
        let rows = arena.rest().take_zeroed::<u32>(members.len() * words)?;
        let within = |member: u16| {
            let place = |&other: &u16| {
                places
                    .get(usize::from(other))
                    .filter(|&&place| place != NONE)
            };
            Some(
                later(member.into())?
                    .iter()
                    .filter_map(place)
                    .map(|&place| usize::from(place)),
            )
        };
        for (row, &member) in members.iter().enumerate() {
            for place in within(member)? {
                *rows.get_mut(row * words + place / 32)? |= 1 << (place % 32);
            }
        }
        let row = |place: usize| rows.get(place * words..)?.get(..words);
        for (place, &member) in members.iter().enumerate() {
            for other in within(member)? {
                let shared = row(place)?.iter().zip(row(other)?);
                cliques += u64::from(shared.map(|(a, b)| (a & b).count_ones()).sum::<u32>());
            }
        }
        for &member in members {
            *places.get_mut(usize::from(member))? = NONE;
        }
    }
    Some(cliques)
}
