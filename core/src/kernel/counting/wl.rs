//! `wl`: the Weisfeiler-Lehman subtree kernel counts the nodes of each color in each round.

use serde::{Deserialize, Serialize};

use super::{Features, Tally};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Size, Subgraph};
use crate::kernel::MAX_RADIUS;
use crate::kernel::key::{Key, gather};

/// The settings of `wl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wl {
    /// The number of refinements.
    pub h: u8,
}

impl Features for Wl {
    fn is_valid(&self) -> bool {
        self.h <= MAX_RADIUS
    }

    fn max_features(&self, size: Size) -> usize {
        size.nodes.min(size.labels) + size.nodes * usize::from(self.h)
    }

    fn work_bytes<K: Key>(&self, size: Size) -> Bytes {
        bytes_of::<[K; 2]>(size.nodes)
    }

    #[inline]
    fn count<K: Key>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
    ) -> Option<()> {
        let colors = arena.take::<K>(graph.labels.len())?;
        let sums = arena.take::<K>(graph.labels.len())?;
        for (color, &label) in colors.iter_mut().zip(graph.labels) {
            *color = K::of(label.into());
            tally.add(*color, 1)?;
        }
        for _ in 0..self.h {
            gather(colors, graph.edges, sums)?;
            for (color, sum) in colors.iter_mut().zip(&*sums) {
                *color = sum.mixed();
                tally.add(*color, 1)?;
            }
        }
        Some(())
    }
}
