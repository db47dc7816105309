//! `wl` on graphs of up to 31 nodes, where a set of nodes fits in one word.
//!
//! The responses are those of [`Cosine`], which serves larger graphs and smaller scratch. Here no
//! ego-net is walked or renumbered: a node outside it has the color 0, which adds nothing to its
//! neighbors. Indices are masked in place of being checked.

use super::cosine::{Cosine, Scaling};
use super::{CosineBank, Wl};
use crate::arena::{Arena, Bytes};
use crate::ego::{Size, Subgraph};
use crate::kernel::key::Key;
use crate::kernel::{Bank, Kernel, Responses};

/// The most nodes, and the number that stands for no node.
const NODES: usize = 31;
/// Colors recur from one ego-net to the next, and the table remembers about this many.
const SLOTS: usize = 128;

type PerNode = [u32; NODES + 1];
/// Each node's [`link`] and its first color.
type Nodes = [[u32; 2]; NODES + 1];
/// Each node's color in even rounds and in odd ones.
type Colors = [[u32; 2]; NODES + 1];
/// An ego-net's dot product with each mask.
type Dots = [u32; 256];

/// What a color is mixed from; the color; the [`Counter::epoch`] that last saw it, plus its count
/// then; and its [`range_of`].
type Slot = [u32; 4];

#[inline(always)]
#[allow(clippy::indexing_slicing)]
fn at<T, const N: usize>(values: &mut [T; N], index: u32) -> &mut T {
    &mut values[index as usize % N]
}

#[inline(always)]
fn bit(number: u32) -> u32 {
    1u32.wrapping_shl(number)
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
        mut arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()> {
        let mut room = arena.rest();
        if graph.labels.len() <= NODES
            && bank.masks <= 256
            && let Some([dots]) = room.take(1)
            && let Some(per_node) = room.take(5).and_then(<[_]>::first_chunk_mut)
            && let Some(pairs) = room.take(2).and_then(<[_]>::first_chunk_mut)
            && let Some(slots) = room.take(SLOTS).and_then(<[_]>::first_chunk_mut)
        {
            return respond(bank, graph, dots, per_node, pairs, slots, responses);
        }
        Cosine::<Wl>::respond(bank, graph, attributes, arena, responses)
    }
}

#[inline(never)]
fn respond(
    bank: &Bank<'_>,
    graph: Subgraph<'_>,
    dots: &mut Dots,
    [balls, further, members, sets, ranges]: &mut [PerNode; 5],
    [nodes, colors]: &mut [Nodes; 2],
    slots: &mut [Slot; SLOTS],
    responses: &mut Responses<'_>,
) -> Option<()> {
    let (stored, count) = (Cosine::<Wl>::read(bank)?, graph.labels.len());
    let mut counter = Counter::new(&stored, slots);
    find_balls(graph, bank.radius, balls, members);
    link(graph, nodes, further);
    let labels = group(graph.labels, &stored, nodes, sets, ranges);
    let (mut previous, mut scaling) = (0, Scaling::default());
    *at(colors, NODES as u32) = [0; 2];
    for (center, &ball) in balls.get(..count)?.iter().enumerate() {
        if ball != previous {
            previous = ball;
            let members = enter(ball, nodes.get(..count)?, members, colors)?;
            dots.get_mut(..bank.masks)?.fill(0);
            // At most 32 rounds of 31 squared, so the counts need no shift.
            let mut squared_norm = 0;
            for (set, &range) in sets.get(..labels)?.iter().zip(&*ranges) {
                if ball & set != 0 {
                    let count = (ball & set).count_ones();
                    squared_norm += count * count;
                    add(stored.postings, range, count, dots)?;
                }
            }
            for round in 0..stored.features.h {
                squared_norm += match round % 2 {
                    0 => counter.round::<0, 1>(members, further, colors),
                    _ => counter.round::<1, 0>(members, further, colors),
                };
                counter.multiply(dots)?;
            }
            scaling = Scaling::new(squared_norm);
        }
        responses.row(center, dots.iter().map(|&dot| scaling.cosine(dot)));
    }
    Some(())
}

/// The start and end of a color's postings, in 16 bits each; 0 if no mask has the color.
#[inline(always)]
fn range_of(color: u32, stored: &CosineBank<'_, Wl>) -> u32 {
    let range = |feature: usize| stored.starts.get(2 * feature..)?.first_chunk().copied();
    stored
        .table
        .position(color)
        .and_then(range)
        .map_or(0, u32::from_le_bytes)
}

/// Adds a color's count to the dot products.
#[inline(always)]
fn add(postings: &[u8], range: u32, count: u32, dots: &mut Dots) -> Option<()> {
    let range = range as usize & 0xFFFF..range as usize >> 16;
    for &[mask, _, low, high] in postings.as_chunks().0.get(range)? {
        let dot = at(dots, mask.into());
        *dot = dot.wrapping_add(count * u32::from(u16::from_le_bytes([low, high])));
    }
    Some(())
}

/// Writes each node's first color and, for each distinct label, its nodes and its [`range_of`].
/// Returns the number of those labels.
#[inline(never)]
fn group(
    labels: &[u16],
    stored: &CosineBank<'_, Wl>,
    nodes: &mut Nodes,
    sets: &mut PerNode,
    ranges: &mut PerNode,
) -> usize {
    let (mut grouped, mut count) = (0, 0);
    for (leader, &label) in (0..).zip(labels) {
        if grouped & bit(leader) == 0 {
            let (color, mut set) = (u32::of(label.into()), 0);
            for (node, _) in (0..).zip(labels).filter(|&(_, &other)| other == label) {
                (at(nodes, node)[1], set) = (color, set | bit(node));
            }
            (*at(sets, count), *at(ranges, count)) = (set, range_of(color, stored));
            (grouped, count) = (grouped | set, count + 1);
        }
    }
    count as usize
}

/// Writes the set of nodes within `radius` of each node.
fn find_balls(graph: Subgraph<'_>, radius: u8, balls: &mut PerNode, inner: &mut PerNode) {
    let nodes = 0..graph.labels.len() as u32;
    nodes.clone().for_each(|node| *at(balls, node) = bit(node));
    for _ in 0..radius {
        nodes
            .clone()
            .for_each(|node| *at(inner, node) = *at(balls, node));
        for edge in graph.edges {
            let [a, b] = edge.map(u32::from);
            *at(balls, a) |= *at(inner, b);
            *at(balls, b) |= *at(inner, a);
        }
    }
}

/// Marks a link whose node has more than three neighbors.
const CROWDED: u32 = 1 << 31;

/// Writes each node's link, whose bytes are the node and three neighbors, and the set of its
/// `further` neighbors.
fn link(graph: Subgraph<'_>, nodes: &mut Nodes, further: &mut PerNode) {
    const NO_NEIGHBORS: u32 = NODES as u32 * 0x0101_0100;
    for node in 0..graph.labels.len() as u32 {
        (at(nodes, node)[0], *at(further, node)) = (NO_NEIGHBORS | node, 0);
    }
    let mut join = |node: u32, neighbor: u32| {
        let [link, _] = at(nodes, node);
        if *link >> 24 == NODES as u32 {
            *link = (*link & !0xFF | neighbor) << 8 | node;
        } else {
            *link |= CROWDED;
            *at(further, node) |= bit(neighbor);
        }
    };
    for &[a, b] in graph.edges {
        join(a.into(), b.into());
        join(b.into(), a.into());
    }
}

/// Lists the links of a ball's nodes and gives them their first colors. All other nodes get none.
#[inline(never)]
fn enter<'m>(
    mut ball: u32,
    nodes: &[[u32; 2]],
    members: &'m mut PerNode,
    colors: &mut Colors,
) -> Option<&'m [u32]> {
    let mut count = 0;
    for (&[link, first], colors) in nodes.iter().zip(colors) {
        if ball & 1 == 1 {
            (*at(members, count), colors[0]) = (link, first);
            count += 1;
        } else {
            *colors = [0; 2];
        }
        ball >>= 1;
    }
    members.get(..count as usize)
}

/// What a node's next color is mixed from.
#[inline(always)]
fn gather(link: u32, further: &mut PerNode, colors: &mut Colors, side: u32) -> u32 {
    let mut color = |node: u32| *at(at(colors, node), side);
    let mut sum = color(link).marked().plus(color(link >> 8));
    sum = sum.plus(color(link >> 16)).plus(color(link >> 24));
    if link & CROWDED != 0 {
        sum = sum.plus(sum_over(*at(further, link), colors, side));
    }
    sum
}

#[cold]
#[inline(never)]
fn sum_over(mut set: u32, colors: &mut Colors, side: u32) -> u32 {
    let mut sum = 0u32;
    for pair in colors {
        sum = sum.plus(at(pair, side).times(set & 1));
        set >>= 1;
        if set == 0 {
            break;
        }
    }
    sum
}

/// Counts the colors of one round after another.
struct Counter<'a> {
    /// The slots of the round's colors that some mask has.
    shared: PerNode,
    shared_count: u32,
    /// It rises with each round by more than any count, which frees every slot.
    epoch: u32,
    slots: &'a mut [Slot; SLOTS],
    stored: &'a CosineBank<'a, Wl>,
}

impl<'a> Counter<'a> {
    fn new(stored: &'a CosineBank<'a, Wl>, slots: &'a mut [Slot; SLOTS]) -> Self {
        let mut counter = Self {
            shared: [0; _],
            shared_count: 0,
            epoch: 0,
            slots,
            stored,
        };
        counter.remember(0, 0);
        let first = *at(counter.slots, 0);
        counter.slots.fill(first);
        counter
    }

    /// The slot of the color that is mixed from `sum`: the first from there on that is its own or
    /// is free. There are more slots than nodes.
    #[cold]
    #[inline(never)]
    fn find(&mut self, sum: u32) -> u32 {
        let mut place = sum;
        loop {
            let [known, _, mark, _] = *at(self.slots, place);
            if known == sum {
                return place;
            }
            if mark <= self.epoch {
                self.remember(place, sum);
                return place;
            }
            place = place.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn remember(&mut self, place: u32, sum: u32) {
        let color = sum.mixed();
        *at(self.slots, place) = [sum, color, 0, range_of(color, self.stored)];
    }

    /// Writes and counts the members' next colors, and returns the sum of the counts' squares.
    #[inline(never)]
    fn round<const FROM: u32, const TO: u32>(
        &mut self,
        members: &[u32],
        further: &mut PerNode,
        colors: &mut Colors,
    ) -> u32 {
        (self.epoch, self.shared_count) = (self.epoch + NODES as u32, 0);
        let mut equal_pairs = 0;
        for &member in members {
            let sum = gather(member, further, colors, FROM);
            let place = if at(self.slots, sum)[0] == sum {
                sum
            } else {
                self.find(sum)
            };
            let [_, color, mark, postings] = at(self.slots, place);
            *at(at(colors, member), TO) = *color;
            if *mark > self.epoch {
                equal_pairs += *mark - self.epoch;
                *mark += 1;
            } else {
                *mark = self.epoch + 1;
                if *postings != 0 {
                    *at(&mut self.shared, self.shared_count) = place;
                    self.shared_count += 1;
                }
            }
        }
        members.len() as u32 + 2 * equal_pairs
    }

    /// Adds the round's counts to the dot products.
    #[inline(never)]
    fn multiply(&mut self, dots: &mut Dots) -> Option<()> {
        for &place in self.shared.get(..self.shared_count as usize)? {
            let [.., mark, range] = *at(self.slots, place);
            add(self.stored.postings, range, mark - self.epoch, dots)?;
        }
        Some(())
    }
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
            let edges: heapless::Vec<_, 128> =
                pairs.filter(|_| below(nodes) < 2 + case % 3).collect();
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
            let [small, general] = [SmallWl::respond, Cosine::<Wl>::respond].map(|respond| {
                let mut rows = [[0; 2]; NODES];
                let mut responses = Responses {
                    counts: &mut [],
                    sums: &mut [0; 2],
                    observer: Some(&mut |node, mask, response| rows[node][mask] = response),
                };
                respond(&bank, graph, &[], Arena::new(&mut scratch), &mut responses).unwrap();
                rows
            });
            assert_eq!(small, general, "case {case}");
            assert_ne!(small[0], [0; 2]);
        }
    }
}
