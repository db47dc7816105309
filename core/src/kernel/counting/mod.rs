//! Counting kernels: each is the dot product of two graphs' sparse feature counts.
//!
//! A kernel of this family only says how to count, by implementing [`Features`].

mod cosine;
mod tally;
#[cfg(feature = "wl")]
mod wl;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use cosine::CosineBank;
pub use tally::Tally;
#[cfg(feature = "wl")]
pub use wl::Wl;

use super::Plugin;
use super::key::Key;
use crate::arena::{Arena, Bytes};
use crate::ego::{Size, Subgraph};
use cosine::Cosine;

pub(super) const PLUGINS: &[Plugin] = &[
    #[cfg(feature = "wl")]
    Plugin::of::<Cosine<Wl>>(2),
];

/// A way to count a graph's features. The value holds the kernel's settings.
pub trait Features: Copy + Serialize + DeserializeOwned {
    /// Whether the settings are within their limits.
    fn is_valid(&self) -> bool;

    /// The most distinct features of any graph within `size`.
    fn max_features(&self, size: Size) -> usize;

    /// What `count` takes from the arena, at most, for any graph within `size`.
    fn work_bytes<K: Key>(&self, size: Size) -> Bytes;

    /// Adds the graph's features to `tally`.
    fn count<K: Key>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
    ) -> Option<()>;
}
