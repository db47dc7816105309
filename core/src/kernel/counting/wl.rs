//! The Weisfeiler-Lehman kernels count colors, or edges between colors, in each round.

use serde::{Deserialize, Serialize};

use super::{Features, Tally, Width};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Size, Subgraph};
use crate::kernel::MAX_RADIUS;
use crate::kernel::key::{Key, refine};

/// The settings of `wl`, the subtree kernel, which counts the nodes of each color.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wl {
    /// The number of refinements.
    pub h: u8,
}

impl Wl {
    /// Shows `each` the nodes' colors in every round.
    #[inline]
    fn rounds<K: Key>(
        self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        mut each: impl FnMut(&[K]) -> Option<()>,
    ) -> Option<()> {
        let colors = arena.take::<K>(graph.labels.len())?;
        let sums = arena.take::<K>(graph.labels.len())?;
        for (color, &label) in colors.iter_mut().zip(graph.labels) {
            *color = K::of(label.into());
        }
        let mut left = self.h;
        loop {
            each(colors)?;
            if left == 0 {
                return Some(());
            }
            left -= 1;
            refine(colors, graph.edges, sums)?;
        }
    }
}

impl Features for Wl {
    fn is_valid(&self) -> bool {
        self.h <= MAX_RADIUS
    }

    fn tallied(&self, size: Size) -> usize {
        size.nodes
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        bytes_of::<[K; 2]>(size.nodes)
    }

    #[inline]
    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        self.rounds(graph, arena, |colors| {
            tally.count(colors, |color, count| each(0, color, count))
        })
    }
}

/// The settings of `wl-oa`, the optimal assignment kernel: the counts of `wl`, by their minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WlAssignment(pub Wl);

impl Features for WlAssignment {
    const MINIMUM: bool = true;

    fn is_valid(&self) -> bool {
        self.0.is_valid()
    }

    fn tallied(&self, size: Size) -> usize {
        self.0.tallied(size)
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        self.0.work_bytes::<K>(size)
    }

    #[inline]
    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        self.0.count(graph, arena, tally, each)
    }
}

/// The settings of `wl-edge`, which counts the edges by the colors of their ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WlEdge(pub Wl);

impl Features for WlEdge {
    fn is_valid(&self) -> bool {
        self.0.is_valid()
    }

    fn tallied(&self, size: Size) -> usize {
        size.edges
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        self.0.work_bytes::<K>(size)
    }

    #[inline]
    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        self.0.rounds(graph, arena, |colors: &[K]| {
            for &[a, b] in graph.edges {
                let (a, b) = (colors.get(usize::from(a))?, colors.get(usize::from(b))?);
                tally.add(a.plus(*b).mixed())?;
            }
            tally.drain(|pair, count| each(0, pair, count));
            Some(())
        })
    }
}
