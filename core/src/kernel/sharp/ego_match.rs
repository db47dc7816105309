//! `ego-match`: does a node's rooted ego-net hash like the mask?
//!
//! The hash is the multiset of colors after two Weisfeiler-Lehman rounds inside the ego-net,
//! starting from the distance to the root. It sees the triangles and rings that plain WL cannot.

use serde::{Deserialize, Serialize};

use super::{Patterns, ego_tree};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{EgoWalker, Size, Subgraph};
use crate::kernel::key::{Key, gather};

/// The settings of `ego-match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EgoMatch {
    /// Bit r is set for each radius r that is compared.
    pub radii: u32,
    /// Whether the labels must match too.
    pub labeled: bool,
}

impl Patterns for EgoMatch {
    fn is_valid(&self) -> bool {
        self.radii != 0
    }

    fn work_bytes<K: Key>(&self, size: Size) -> Bytes {
        EgoWalker::bytes(size) + bytes_of::<[K; 3]>(size.nodes) + bytes_of::<u16>(size.nodes)
    }

    fn visit<K: Key>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        mut each: impl FnMut(usize, u8, K),
    ) -> Option<()> {
        let nodes = graph.labels.len();
        let mut walker = EgoWalker::new(graph, &mut arena)?;
        let initial = arena.take::<K>(nodes)?;
        let first = arena.take::<K>(nodes)?;
        let second = arena.take::<K>(nodes)?;
        let largest = self.radii.checked_ilog2()? as u8;
        let stamps = arena.take::<u16>(nodes)?;
        stamps.fill(u16::MAX);
        let tries_trees = !self.labeled && self.radii & !ego_tree::RADII == 0;
        for center in 0..nodes {
            if tries_trees
                && let Some(keys) = ego_tree::keys(walker.adjacency(), center as u16, stamps)
            {
                for (radius, &key) in (1..).zip(&keys) {
                    if self.radii >> radius & 1 == 1 {
                        each(center, radius, key);
                    }
                }
                continue;
            }
            let mut inner = 0;
            walker.nested(center, largest, |radius, ego| {
                let initial = initial.get_mut(..ego.members.len())?;
                for (color, &member) in initial.iter_mut().zip(ego.members).skip(inner) {
                    let label = if self.labeled {
                        *graph.labels.get(usize::from(member))?
                    } else {
                        0
                    };
                    *color = K::of((u32::from(radius) + 1) << 16 | u32::from(label));
                }
                inner = initial.len();
                if self.radii.wrapping_shr(radius.into()) & 1 == 1 {
                    let (first, second) = (first.get_mut(..inner)?, second.get_mut(..inner)?);
                    gather(initial, ego.edges, first)?;
                    first.iter_mut().for_each(|sum| *sum = sum.mixed());
                    gather(first, ego.edges, second)?;
                    let key = second
                        .iter()
                        .fold(K::of(radius.into()), |key, sum| key.plus(sum.mixed()));
                    each(center, radius, key);
                }
                Some(())
            })?;
        }
        Some(())
    }
}
