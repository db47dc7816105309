//! Sharp kernels: a node either shows a mask's rooted pattern or does not.
//!
//! A pattern is a key, so a bank is one table from key to mask, and a node costs a few look-ups
//! however many masks there are.

#[cfg(feature = "ego-match")]
mod ego_match;
#[cfg(feature = "ego-match")]
mod ego_tree;
#[cfg(feature = "rooted-wl")]
mod rooted_wl;

use core::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[cfg(feature = "ego-match")]
pub use ego_match::EgoMatch;
#[cfg(feature = "rooted-wl")]
pub use rooted_wl::RootedWl;

use super::key::Key;
use super::table::KeyTable;
use super::{Bank, Kernel, Plugin, Responses};
use crate::arena::{Arena, Bytes};
use crate::ego::{Size, Subgraph};

pub(super) const PLUGINS: &[Plugin] = &[
    #[cfg(feature = "rooted-wl")]
    Plugin::of::<Sharp<RootedWl>>(0),
    #[cfg(feature = "ego-match")]
    Plugin::of::<Sharp<EgoMatch>>(1),
];

/// A way to name the patterns around each node. The value holds the kernel's settings.
pub trait Patterns: Copy + Serialize + DeserializeOwned {
    /// Whether the settings are within their limits.
    fn is_valid(&self) -> bool;

    /// What `visit` takes from the arena.
    fn work_bytes<K: Key>(&self, size: Size) -> Bytes;

    /// Calls `each` with a node, a level and the key of a pattern, for every pattern of every
    /// node. The level is the radius of the ego-net that decides the pattern.
    fn visit<K: Key>(
        &self,
        graph: Subgraph<'_>,
        arena: Arena<'_>,
        each: impl FnMut(usize, u8, K),
    ) -> Option<()>;
}

/// The bytes of a sharp bank.
#[derive(Serialize, Deserialize)]
pub struct SharpBank<'a, P> {
    /// The kernel's settings.
    pub patterns: P,
    /// Each mask's key. Masks are numbered in the order of their keys.
    #[serde(borrow)]
    pub table: KeyTable<'a>,
}

struct Sharp<P>(PhantomData<P>);

impl<P: Patterns> Sharp<P> {
    #[inline(never)]
    fn read<'a>(bank: &Bank<'a>) -> Option<SharpBank<'a, P>> {
        postcard::from_bytes(bank.data).ok()
    }
}

impl<P: Patterns> Kernel for Sharp<P> {
    const SHARP: bool = true;

    fn check(bank: &Bank<'_>) -> Option<()> {
        let SharpBank { patterns, table } = Self::read(bank)?;
        (patterns.is_valid() && table.count() == bank.masks).then_some(())?;
        table.check()
    }

    fn scratch_bytes(bank: &Bank<'_>, size: Size) -> Option<Bytes> {
        Some(Self::read(bank)?.patterns.work_bytes::<u32>(size))
    }

    fn respond(
        bank: &Bank<'_>,
        graph: Subgraph<'_>,
        _: &[f32],
        arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()> {
        let SharpBank { patterns, table } = Self::read(bank)?;
        patterns.visit(graph, arena, |node, _, key| {
            table.find(key, |mask| responses.hit(node, mask))
        })
    }
}
