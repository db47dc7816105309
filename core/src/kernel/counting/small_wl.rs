//! `wl` on graphs of up to 32 nodes, where a set of nodes fits in one word.
//!
//! The responses are those of [`Cosine`], which serves larger graphs. Here no ego-net is walked or
//! renumbered, and every index is masked in place of being checked.

use super::cosine::{Cosine, Scaling};
use super::{CosineBank, Wl};
use crate::arena::{Arena, Bytes};
use crate::ego::{Size, Subgraph};
use crate::kernel::key::{Key, unmixed};
use crate::kernel::{Bank, Kernel, Responses};

const NODES: usize = u32::BITS as usize;

/// A value for each node, or each slot of a table.
struct Each<T>([T; NODES]);

impl<T> Each<T> {
    #[inline(always)]
    #[allow(clippy::indexing_slicing)]
    fn at(&mut self, index: impl Into<usize>) -> &mut T {
        &mut self.0[index.into() % NODES]
    }
}

#[inline(always)]
fn bit(number: impl Into<u32>) -> u32 {
    1u32.wrapping_shl(number.into())
}

pub(super) struct SmallWl;

impl Kernel for SmallWl {
    fn check(bank: &Bank<'_>) -> Option<()> {
        Cosine::<Wl>::check(bank)
    }

    fn scratch_bytes(bank: &Bank<'_>, size: Size) -> Option<Bytes> {
        Cosine::<Wl>::scratch_bytes(bank, size)
    }

    fn respond(
        bank: &Bank<'_>,
        graph: Subgraph<'_>,
        attributes: &[f32],
        arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()> {
        if graph.labels.len() <= NODES {
            respond(bank, graph, arena, responses)
        } else {
            Cosine::<Wl>::respond(bank, graph, attributes, arena, responses)
        }
    }
}

#[inline(never)]
fn respond(
    bank: &Bank<'_>,
    graph: Subgraph<'_>,
    mut arena: Arena<'_>,
    responses: &mut Responses<'_>,
) -> Option<()> {
    let stored = Cosine::<Wl>::read(bank)?;
    let nodes = graph.labels.len();
    let (dots, balls) = (arena.take::<u32>(bank.masks)?, arena.take::<u32>(nodes)?);
    let (members, edges) = (
        arena.take::<u8>(nodes)?,
        arena.take::<[u8; 2]>(graph.edges.len())?,
    );
    let ends = arena.take::<u32>(graph.edges.len())?;
    for (ends, &[a, b]) in ends.iter_mut().zip(graph.edges) {
        *ends = bit(a) | bit(b);
    }
    let mut round = Round {
        colors: Each([0; NODES]),
        sums: Each([0; NODES]),
        slots: Each([[0; 2]; NODES]),
        used: Each([0; NODES]),
    };
    round.find_balls(graph, bank.radius, balls);
    let (mut previous, mut scaling) = (0, Scaling::default());
    for (center, &ball) in balls.iter().enumerate() {
        if ball != previous {
            previous = ball;
            let members = round.start(ball, graph.labels, members)?;
            let edges = edges_within(ball, graph.edges, ends, edges)?;
            dots.fill(0);
            // At most 32 rounds of 32 squared, so the counts need no shift.
            let (mut squared_norm, mut shared) = (0, true);
            for left in (0..=stored.features.h).rev() {
                let distinct = round.count(members, &mut squared_norm);
                // A color determines the one before, so once the masks share none, they never will.
                shared = shared && round.multiply(distinct, &stored, dots);
                if !shared && distinct == members.len() {
                    squared_norm += u32::from(left) * distinct as u32;
                    break;
                }
                if left > 0 {
                    round.gather(edges);
                }
            }
            scaling = Scaling::new(squared_norm);
        }
        responses.row(center, dots.iter().map(|&dot| scaling.cosine(dot)));
    }
    Some(())
}

/// The state of one ego-net's refinement, under the whole graph's node numbers.
struct Round {
    colors: Each<u32>,
    /// What each node's next color is mixed from.
    sums: Each<u32>,
    /// A hash table of the round's colors, each with its count.
    slots: Each<[u32; 2]>,
    used: Each<u8>,
}

impl Round {
    /// Writes the set of nodes within `radius` of each node.
    fn find_balls(&mut self, graph: Subgraph<'_>, radius: u8, balls: &mut [u32]) {
        for (node, ball) in (0u8..).zip(balls.iter_mut()) {
            (*ball, *self.colors.at(node), *self.sums.at(node)) = (bit(node), bit(node), bit(node));
        }
        for _ in 0..radius {
            for &[a, b] in graph.edges {
                *self.sums.at(a) |= *self.colors.at(b);
                *self.sums.at(b) |= *self.colors.at(a);
            }
            for (node, ball) in balls.iter_mut().enumerate() {
                *ball = *self.sums.at(node);
                *self.colors.at(node) = *ball;
            }
        }
    }

    /// Lists a ball's nodes, ready for [`Round::count`] to give them the colors of their labels.
    #[inline(never)]
    fn start<'m>(
        &mut self,
        mut ball: u32,
        labels: &[u16],
        members: &'m mut [u8],
    ) -> Option<&'m [u8]> {
        let mut count = 0;
        for (node, &label) in labels.iter().enumerate() {
            if ball & 1 == 1 {
                *members.get_mut(count)? = node as u8;
                *self.sums.at(node) = unmixed(label.into());
                count += 1;
            }
            ball >>= 1;
        }
        members.get(..count)
    }

    /// Gives the members their next colors, and counts those. Returns how many are distinct.
    #[inline(never)]
    fn count(&mut self, members: &[u8], squared_norm: &mut u32) -> usize {
        for &member in members {
            let color = self.sums.at(member).mixed();
            (*self.colors.at(member), *self.sums.at(member)) = (color, color.marked());
        }
        let (mut occupied, mut distinct, mut equal_pairs) = (0, 0, 0);
        for &member in members {
            let color = *self.colors.at(member);
            let mut slot = color % NODES as u32;
            // This ends, since there is a slot for every member.
            loop {
                let [known, count] = self.slots.at(slot as usize);
                if occupied & bit(slot) == 0 {
                    (*known, *count) = (color, 1);
                    *self.used.at(distinct) = slot as u8;
                    (occupied, distinct) = (occupied | bit(slot), distinct + 1);
                    break;
                }
                if *known == color {
                    equal_pairs += *count;
                    *count += 1;
                    break;
                }
                slot = (slot + 1) % NODES as u32;
            }
        }
        *squared_norm += members.len() as u32 + 2 * equal_pairs;
        distinct
    }

    /// Adds the round's colors to the dot products, and tells whether a mask has any of them.
    #[inline(never)]
    fn multiply(&mut self, distinct: usize, stored: &CosineBank<'_, Wl>, dots: &mut [u32]) -> bool {
        let mut shared = false;
        for &slot in self.used.0.get(..distinct).unwrap_or_default() {
            let [color, count] = *self.slots.at(slot);
            shared |= stored.add(color, count, dots);
        }
        shared
    }

    #[inline(never)]
    fn gather(&mut self, edges: &[[u8; 2]]) {
        for &[a, b] in edges {
            *self.sums.at(a) = self.sums.at(a).plus(*self.colors.at(b));
            *self.sums.at(b) = self.sums.at(b).plus(*self.colors.at(a));
        }
    }
}

/// The edges with both ends in a ball. `ends` has each edge as a set.
#[inline(never)]
fn edges_within<'e>(
    ball: u32,
    edges: &[[u16; 2]],
    ends: &[u32],
    within: &'e mut [[u8; 2]],
) -> Option<&'e [[u8; 2]]> {
    let mut count = 0;
    for (edge, &ends) in edges.iter().zip(ends) {
        if ends & !ball == 0 {
            *within.get_mut(count)? = [edge[0] as u8, edge[1] as u8];
            count += 1;
        }
    }
    within.get(..count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::counting::Features;
    use crate::kernel::counting::Tally;
    use crate::kernel::table::KeyTable;

    #[test]
    fn the_responses_are_those_of_the_general_path() {
        let (features, mut scratch) = (Wl { h: 3 }, [0; 8192]);
        // Two masks that share out the features of a labeled path.
        let mask = Subgraph {
            labels: &[0, 1, 0, 0],
            edges: &[[0, 1], [1, 2], [2, 3]],
        };
        let mut keys = heapless::Vec::<u32, 16>::new();
        let mut arena = Arena::new(&mut scratch);
        let mut tally = Tally::new(4, &mut arena).unwrap();
        features
            .count(mask, arena, &mut tally, |_, key, _| keys.push(key).unwrap())
            .unwrap();
        keys.sort_unstable();
        let bytes = |numbers: &mut dyn Iterator<Item = usize>| -> heapless::Vec<u8, 64> {
            numbers
                .flat_map(|number| (number as u16).to_le_bytes())
                .collect()
        };
        let stored = CosineBank {
            features,
            table: KeyTable {
                bits: 1,
                starts: &bytes(
                    &mut [0, keys.partition_point(|key| key >> 31 == 0), keys.len()].into_iter(),
                ),
                keys: &keys
                    .iter()
                    .flat_map(|key| key.to_le_bytes())
                    .collect::<heapless::Vec<u8, 64>>(),
            },
            starts: &bytes(&mut (0..=keys.len())),
            postings: &bytes(
                &mut (0..keys.len()).flat_map(|feature| [feature % 2, 5000 + feature]),
            ),
        };
        let mut data = [0; 256];
        let data = postcard::to_slice(&stored, &mut data).unwrap();

        let mut state = 1u32;
        let mut below = |limit: u16| {
            state = u32::of(state);
            state as u16 % limit
        };
        for case in 0..400 {
            let nodes = 1 + case % NODES as u16;
            let labels: heapless::Vec<u16, NODES> = (0..nodes).map(|_| below(2)).collect();
            let pairs = (0..nodes).flat_map(|a| (0..a).map(move |b| [a, b]));
            let edges: heapless::Vec<_, 128> = pairs.filter(|_| below(nodes) < 2).collect();
            let graph = Subgraph {
                labels: &labels,
                edges: &edges,
            };
            let bank = Bank {
                radius: (case % 5) as u8,
                masks: 2,
                labels: 3,
                attributes: 0,
                data,
            };
            let needed = SmallWl::scratch_bytes(&bank, graph.size(3)).unwrap() + Arena::SLACK_BYTES;
            let [small, general] = [SmallWl::respond, Cosine::<Wl>::respond].map(|respond| {
                let mut rows = [[0; 2]; NODES];
                let mut responses = Responses {
                    counts: &mut [],
                    sums: &mut [0; 2],
                    observer: Some(&mut |node, mask, response| rows[node][mask] = response),
                };
                respond(
                    &bank,
                    graph,
                    &[],
                    Arena::new(&mut scratch[..needed.0]),
                    &mut responses,
                )
                .unwrap();
                rows
            });
            assert_eq!(small, general, "case {case}");
            assert_ne!(small[0], [0; 2]);
        }
    }
}
