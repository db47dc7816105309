//! `random-walk`: counts the walks of up to p steps by their sequence of labels.
//!
//! Walks are not listed. For each sequence, the number of its walks that end at each node is
//! carried one step on, and split by the label that it arrives at.

use serde::{Deserialize, Serialize};

use super::shortest_path::label_of;
use super::width::{aligned_bytes, take_aligned};
use super::{Features, Tally, WEIGHT_BITS, Width};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Adjacency, Size, Subgraph};
use crate::sort::heapsort;

/// The settings of `random-walk`. A walk's group is its number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RandomWalk {
    /// The most steps.
    pub p: u8,
    /// The square root of lambda, with [`WEIGHT_BITS`] fraction bits.
    pub root_lambda: u32,
    /// Whether the labels along a walk count.
    pub labeled: bool,
}

impl RandomWalk {
    /// The most steps in a model. No graph has 2^64 walks of this length.
    pub const MAX_MODEL_STEPS: u8 = 4;

    fn lengths(self) -> usize {
        usize::from(self.p) + 1
    }
}

impl Features for RandomWalk {
    const FRACTION_BITS: u32 = 9;

    fn is_valid(&self) -> bool {
        self.p <= Self::MAX_MODEL_STEPS && self.root_lambda < 4 << WEIGHT_BITS
    }

    #[inline]
    fn root_weight(&self, steps: u8) -> u32 {
        (0..steps).fold(1 << WEIGHT_BITS, |weight, _| {
            ((u64::from(weight) * u64::from(self.root_lambda)) >> WEIGHT_BITS) as u32
        })
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        let cells = self.lengths() * size.nodes;
        Adjacency::bytes(size)
            + bytes_of::<u16>(cells)
            + aligned_bytes::<u64>(cells)
            + bytes_of::<K>(self.lengths())
            + bytes_of::<u16>(self.lengths())
    }

    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        _: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        let nodes = graph.labels.len();
        let adjacency = Adjacency::new(graph, &mut arena)?;
        // For each length: the labels before the last, the nodes at which such walks end (sorted
        // by label), how many of those are still to do, and the walks that end at each node.
        let prefixes = arena.take::<K>(self.lengths())?;
        let ends = arena.take::<u16>(self.lengths() * nodes)?;
        let pending = arena.take::<u16>(self.lengths())?;
        let walks = take_aligned::<u64>(&mut arena, self.lengths() * nodes)?;

        let label = |node: &u16| label_of(graph, self.labeled, *node);
        let sort = |ends: &mut [u16]| {
            if self.labeled {
                heapsort(ends, |a, b| label(a) < label(b));
            }
        };
        for (node, (end, walks)) in ends
            .iter_mut()
            .zip(walks.iter_mut())
            .take(nodes)
            .enumerate()
        {
            (*end, *walks) = (node as u16, 1);
        }
        sort(ends.get_mut(..nodes)?);
        (*prefixes.first_mut()?, *pending.first_mut()?) = (K::of(1 << 16), nodes as u16);

        let mut steps = 0;
        loop {
            let (ends, next_ends) = ends.get_mut(steps * nodes..)?.split_at_mut_checked(nodes)?;
            let (walks, next_walks) = walks
                .get_mut(steps * nodes..)?
                .split_at_mut_checked(nodes)?;
            let left = pending.get_mut(steps)?;
            let ends = ends.get(..usize::from(*left))?;
            let Some(last_label) = ends.last().map(label) else {
                if steps == 0 {
                    return Some(());
                }
                steps -= 1;
                continue;
            };
            let goes_on = steps < usize::from(self.p);
            let (mut total, mut reached) = (0u64, 0);
            for &node in ends
                .iter()
                .rev()
                .take_while(|node| label(node) == last_label)
            {
                *left -= 1;
                let arrived = core::mem::take(walks.get_mut(usize::from(node))?);
                total = total.saturating_add(arrived);
                for &neighbor in if goes_on {
                    adjacency.of(node.into())
                } else {
                    &[]
                } {
                    let onward = next_walks.get_mut(usize::from(neighbor))?;
                    if *onward == 0 {
                        *next_ends.get_mut(reached)? = neighbor;
                        reached += 1;
                    }
                    *onward = onward.saturating_add(arrived);
                }
            }
            let sequence = prefixes.get(steps)?.then(K::of(last_label.into()));
            each(steps as u8, sequence, total);
            if goes_on {
                sort(next_ends.get_mut(..reached)?);
                steps += 1;
                (*prefixes.get_mut(steps)?, *pending.get_mut(steps)?) = (sequence, reached as u16);
            }
        }
    }
}
