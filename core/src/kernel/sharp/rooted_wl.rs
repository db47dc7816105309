//! `rooted-wl`: does a node have the Weisfeiler-Lehman color of the mask's root?
//!
//! A node's color in round t depends only on its ego-net of radius t, so one refinement of the
//! whole graph serves every node.

use serde::{Deserialize, Serialize};

use super::Patterns;
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Size, Subgraph};
use crate::kernel::MAX_RADIUS;
use crate::kernel::key::{Key, refine};

/// The settings of `rooted-wl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RootedWl {
    /// The last round.
    pub h: u8,
}

impl Patterns for RootedWl {
    fn is_valid(&self) -> bool {
        self.h <= MAX_RADIUS
    }

    fn work_bytes<K: Key>(&self, size: Size) -> Bytes {
        bytes_of::<[K; 2]>(size.nodes)
    }

    fn visit<K: Key>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        mut each: impl FnMut(usize, u8, K),
    ) -> Option<()> {
        let colors = arena.take::<K>(graph.labels.len())?;
        let sums = arena.take::<K>(graph.labels.len())?;
        for (color, &label) in colors.iter_mut().zip(graph.labels) {
            *color = K::of(label.into());
        }
        for round in 0..=self.h {
            if round > 0 {
                refine(colors, graph.edges, sums)?;
            }
            for (node, &color) in colors.iter().enumerate() {
                each(node, round, color);
            }
        }
        Some(())
    }
}
