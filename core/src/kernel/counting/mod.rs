//! Counting kernels: each compares two graphs by their sparse feature counts.
//!
//! A kernel of this family only says how to count, by implementing [`Features`]. All of it is
//! generic, so a kernel that is not in the list of plug-ins takes no flash.

mod cosine;
mod eigen;
mod graphlet;
mod propagation;
mod pyramid;
mod random_walk;
mod shortest_path;
mod small_wl;
mod tally;
mod width;
mod wl;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use cosine::CosineBank;
pub use graphlet::Graphlet;
pub use propagation::Propagation;
pub use pyramid::Pyramid;
pub use random_walk::RandomWalk;
pub use shortest_path::ShortestPath;
pub use tally::Tally;
pub use width::Width;
pub use wl::{Wl, WlAssignment, WlEdge};

use super::Plugin;
use super::key::Key;
use crate::arena::{Arena, Bytes};
use crate::ego::{Ego, EgoWalker, Size, Subgraph};
use cosine::Cosine;

pub(super) const PLUGINS: &[Plugin] = &[
    #[cfg(feature = "wl")]
    Plugin::of::<small_wl::SmallWl>(2),
    #[cfg(feature = "wl-oa")]
    Plugin::of::<Cosine<WlAssignment>>(3),
    #[cfg(feature = "wl-edge")]
    Plugin::of::<Cosine<WlEdge>>(4),
    #[cfg(feature = "shortest-path")]
    Plugin::of::<Cosine<ShortestPath>>(5),
    #[cfg(feature = "graphlet")]
    Plugin::of::<Cosine<Graphlet>>(6),
    #[cfg(feature = "random-walk")]
    Plugin::of::<Cosine<RandomWalk>>(7),
    #[cfg(feature = "propagation")]
    Plugin::of::<Cosine<Propagation>>(8),
    #[cfg(feature = "pyramid")]
    Plugin::of::<Cosine<Pyramid>>(9),
];

/// The fraction bits of [`Features::root_weight`].
pub const WEIGHT_BITS: u32 = 24;

/// A way to count a graph's features. The value holds the kernel's settings.
///
/// Features come in groups. The kernel is a weighted sum, over the groups, of the dot product of
/// two graphs' counts.
pub trait Features: Copy + Serialize + DeserializeOwned {
    /// Whether the smaller of two counts stands in for their product. That is a dot product too,
    /// once each of a key's [`occurrences`] is a feature of its own.
    const MINIMUM: bool = false;

    /// The fraction bits that a device keeps of a weighted count; 0 if every weight is 1.
    const FRACTION_BITS: u32 = 0;

    /// In a layer, a larger ego-net is taken at the greatest radius at which it is no larger.
    const MAX_EGO_NODES: usize = usize::MAX;

    /// Whether the settings are within the limits of a model.
    fn is_valid(&self) -> bool;

    /// The square root of a group's weight.
    fn root_weight(&self, _group: u8) -> u32 {
        1 << WEIGHT_BITS
    }

    /// The most distinct keys that `count` has in its tally at once, for any graph within `size`.
    fn tallied(&self, _size: Size) -> usize {
        0
    }

    /// What `count` takes from the arena, at most, for any graph within `size`.
    fn work_bytes<K: Width>(&self, size: Size) -> Bytes;

    /// Calls `each` once for each of the graph's features, with its group, its key and its count,
    /// which is not zero. `tally` is empty before and after.
    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        each: impl FnMut(u8, K, u64),
    ) -> Option<()>;
}

/// The keys of the first, second and later occurrences of `key`.
#[inline]
pub fn occurrences<K: Key>(key: K, count: u64) -> impl Iterator<Item = K> {
    // No label has this key.
    let step = K::of(1 << 16);
    core::iter::successors(Some(key), move |key| Some(key.plus(step))).take(count as usize)
}

/// The ego-net that a layer of `F` compares with its masks.
#[inline]
pub fn ego_for<'w, F: Features>(
    walker: &'w mut EgoWalker<'_>,
    center: usize,
    radius: u8,
) -> Option<Ego<'w>> {
    if F::MAX_EGO_NODES == usize::MAX {
        return walker.ego(center, radius);
    }
    let (mut nodes, mut edges) = (0, 0);
    let whole = walker.nested(center, radius, |_, ego| {
        if ego.members.len() <= F::MAX_EGO_NODES {
            (nodes, edges) = (ego.members.len(), ego.edges.len());
        }
        Some(())
    })?;
    Some(Ego {
        members: whole.members.get(..nodes)?,
        edges: whole.edges.get(..edges)?,
    })
}

/// Bounds every result of [`ego_for`] in a graph within `size`.
pub fn ego_size<F: Features>(size: Size) -> Size {
    Size {
        nodes: size.nodes.min(F::MAX_EGO_NODES),
        ..size
    }
}
