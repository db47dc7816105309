//! `shortest-path`: counts the ordered pairs of nodes by their labels and their distance.
//!
//! One breadth-first search serves 32 sources of one label, a bit for each. Counts are kept for a
//! block of target labels at a time, so that memory is linear in the nodes.

use serde::{Deserialize, Serialize};

use super::{Features, Tally, Width};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Adjacency, Size, Subgraph};
use crate::sort::heapsort;

/// The settings of `shortest-path`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShortestPath {
    /// Whether the labels of the two ends count.
    pub labeled: bool,
}

impl ShortestPath {
    /// The number of target labels that one pass over the sources counts.
    pub fn block(self, nodes: usize, labels: usize) -> usize {
        let labels = if self.labeled { labels } else { 1 };
        (nodes / 32).clamp(4, 64).min(labels).max(1)
    }
}

impl Features for ShortestPath {
    fn is_valid(&self) -> bool {
        true
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        let per_node = bytes_of::<u16>(size.nodes);
        let counts = bytes_of::<u32>(size.nodes * self.block(size.nodes, size.labels));
        Search::bytes(size) + per_node + per_node + per_node + counts
    }

    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        _: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        let nodes = graph.labels.len();
        let label = |node: &u16| label_of(graph, self.labeled, *node);
        let by_label = arena.take::<u16>(nodes)?;
        for (node, slot) in by_label.iter_mut().enumerate() {
            *slot = node as u16;
        }
        if self.labeled {
            heapsort(by_label, |a, b| label(a) < label(b));
        }
        // As `chunk_by`, which has a panic path.
        let runs = || {
            let mut rest = &*by_label;
            core::iter::from_fn(move || {
                let first = label(rest.first()?);
                let length = rest.iter().take_while(|node| label(node) == first).count();
                let run;
                (run, rest) = rest.split_at_checked(length)?;
                Some(run)
            })
        };

        // The labels that occur, and each node's place among them.
        let (present, ranks) = (arena.take::<u16>(nodes)?, arena.take::<u16>(nodes)?);
        let mut distinct = 0;
        for (run, slot) in runs().zip(present.iter_mut()) {
            *slot = label(run.first()?);
            for &node in run {
                *ranks.get_mut(usize::from(node))? = distinct as u16;
            }
            distinct += 1;
        }

        let block = self.block(nodes, distinct);
        let counts = arena.take_zeroed::<u32>(nodes * block)?;
        let mut search = Search::new(graph, &mut arena)?;
        for (sources, &source_label) in runs().zip(&*present) {
            let mut first = 0;
            while first < distinct {
                let mut farthest = 0;
                for batch in sources.chunks(32) {
                    search.run(batch, |target, distance, sources| {
                        let column = usize::from(*ranks.get(target)?).wrapping_sub(first);
                        if column < block {
                            // Fewer than 2^32 pairs exist.
                            *counts.get_mut(distance * block + column)? += sources.count_ones();
                            farthest = farthest.max(distance);
                        }
                        Some(())
                    })?;
                }
                for (column, &target_label) in
                    present.get(first..distinct)?.iter().take(block).enumerate()
                {
                    let ends = K::of(u32::from(source_label) << 16 | u32::from(target_label));
                    for distance in 1..farthest + 1 {
                        let count = core::mem::take(counts.get_mut(distance * block + column)?);
                        if count != 0 {
                            each(0, ends.then(K::of(distance as u32)), count.into());
                        }
                    }
                }
                first += block;
            }
        }
        Some(())
    }
}

/// A node's label, or 0 for a kernel that is told to ignore labels.
#[inline]
pub(super) fn label_of(graph: Subgraph<'_>, labeled: bool, node: u16) -> u16 {
    match graph.labels.get(usize::from(node)) {
        Some(&label) if labeled => label,
        _ => 0,
    }
}

/// A breadth-first search from up to 32 sources at once.
struct Search<'a> {
    adjacency: Adjacency<'a>,
    /// For each node, the sources that have reached it.
    seen: &'a mut [u32],
    ring: Ring<'a>,
    next: Ring<'a>,
}

/// The nodes at one distance from some source.
struct Ring<'a> {
    nodes: &'a mut [u16],
    /// For each node, the sources at this distance. All are zero between searches.
    sources: &'a mut [u32],
}

impl<'a> Search<'a> {
    fn bytes(size: Size) -> Bytes {
        let ring = bytes_of::<u16>(size.nodes) + bytes_of::<u32>(size.nodes);
        Adjacency::bytes(size) + bytes_of::<u32>(size.nodes) + ring + ring
    }

    fn new(graph: Subgraph<'_>, arena: &mut Arena<'a>) -> Option<Self> {
        let nodes = graph.labels.len();
        let mut ring = || {
            Some(Ring {
                nodes: arena.take(nodes)?,
                sources: arena.take_zeroed(nodes)?,
            })
        };
        Some(Self {
            ring: ring()?,
            next: ring()?,
            seen: arena.take(nodes)?,
            adjacency: Adjacency::new(graph, arena)?,
        })
    }

    /// Calls `each` with a node, a distance from 1 up, and the sources at that distance from it.
    #[inline]
    fn run(
        &mut self,
        sources: &[u16],
        mut each: impl FnMut(usize, usize, u32) -> Option<()>,
    ) -> Option<()> {
        let (mut ring, mut next) = (&mut self.ring, &mut self.next);
        self.seen.fill(0);
        for ((bit, &source), slot) in (0..32).zip(sources).zip(ring.nodes.iter_mut()) {
            *slot = source;
            *ring.sources.get_mut(usize::from(source))? = 1 << bit;
            *self.seen.get_mut(usize::from(source))? = 1 << bit;
        }
        let (mut in_ring, mut distance) = (sources.len(), 0);
        while in_ring > 0 {
            let mut in_next = 0;
            for &node in ring.nodes.get(..in_ring)? {
                let arrived = core::mem::take(ring.sources.get_mut(usize::from(node))?);
                if distance > 0 {
                    each(node.into(), distance, arrived)?;
                }
                for &neighbor in self.adjacency.of(node.into()) {
                    let seen = self.seen.get_mut(usize::from(neighbor))?;
                    let fresh = arrived & !*seen;
                    if fresh != 0 {
                        *seen |= fresh;
                        let waiting = next.sources.get_mut(usize::from(neighbor))?;
                        if *waiting == 0 {
                            *next.nodes.get_mut(in_next)? = neighbor;
                            in_next += 1;
                        }
                        *waiting |= fresh;
                    }
                }
            }
            (ring, next, in_ring, distance) = (next, ring, in_next, distance + 1);
        }
        Some(())
    }
}
