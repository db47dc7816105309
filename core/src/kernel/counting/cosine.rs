//! The cosine between each ego-net's feature counts and each mask's, in integers.

use core::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::{Features, Tally, WEIGHT_BITS, ego_for, ego_size, occurrences};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{EgoWalker, Size, Subgraph};
use crate::fixed::square_root;
use crate::kernel::table::KeyTable;
use crate::kernel::{Bank, Kernel, Responses};

/// The bytes of a counting kernel's bank: one table from feature to masks and weights.
#[derive(Serialize, Deserialize)]
pub struct CosineBank<'a, F> {
    /// The kernel's settings.
    pub features: F,
    /// Every feature of any mask.
    #[serde(borrow)]
    pub table: KeyTable<'a>,
    /// Where each feature's postings start, then their total; each a `u16`.
    pub starts: &'a [u8],
    /// Pairs of `u16`: a mask, and its weighted count of the feature over its norm, times 32,768.
    pub postings: &'a [u8],
}

impl<F> CosineBank<'_, F> {
    #[inline]
    fn postings_of(&self, feature: usize) -> Option<&[[u8; 4]]> {
        let &[start, end, ..] = self.starts.as_chunks::<2>().0.get(feature..)? else {
            return None;
        };
        let (start, end) = (u16::from_le_bytes(start), u16::from_le_bytes(end));
        self.postings.as_chunks().0.get(start.into()..end.into())
    }
}

pub(super) struct Cosine<F>(PhantomData<F>);

impl<F: Features> Cosine<F> {
    #[inline(never)]
    pub(super) fn read<'a>(bank: &Bank<'a>) -> Option<CosineBank<'a, F>> {
        postcard::from_bytes(bank.data).ok()
    }
}

impl<F: Features> Kernel for Cosine<F> {
    fn check(bank: &Bank<'_>) -> Option<()> {
        let stored = Self::read(bank)?;
        stored.features.is_valid().then_some(())?;
        for feature in 0..stored.table.count() {
            let known = |&[low, high, ..]: &[u8; 4]| {
                usize::from(u16::from_le_bytes([low, high])) < bank.masks
            };
            stored
                .postings_of(feature)?
                .iter()
                .all(known)
                .then_some(())?;
        }
        stored.table.check()
    }

    fn scratch_bytes(bank: &Bank<'_>, size: Size) -> Option<Bytes> {
        let features = Self::read(bank)?.features;
        let per_node = bytes_of::<u16>(size.nodes);
        let ego = ego_size::<F>(size);
        Some(
            EgoWalker::bytes(size)
                + per_node
                + per_node
                + bytes_of::<u32>(bank.masks)
                + Tally::<u32>::bytes(features.tallied(ego))
                + features.work_bytes::<u32>(ego),
        )
    }

    fn respond(
        bank: &Bank<'_>,
        graph: Subgraph<'_>,
        _: &[f32],
        mut arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()> {
        let stored = Self::read(bank)?;
        let size = graph.size(bank.labels);
        let mut walker = EgoWalker::new(graph, &mut arena)?;
        let labels = arena.take::<u16>(size.nodes)?;
        let mut latest = Latest::new(size.nodes, &mut arena)?;
        let dots = arena.take::<u32>(bank.masks)?;
        let mut tally = Tally::new(stored.features.tallied(ego_size::<F>(size)), &mut arena)?;
        let mut scaling = Scaling::default();
        for node in 0..size.nodes {
            let ego = ego_for::<F>(&mut walker, node, bank.radius)?;
            if latest.replace(ego.members)? {
                let ego = ego.labeled(graph.labels, labels)?;
                scaling = Scaling::new(stored.multiply(ego, arena.rest(), &mut tally, dots)?);
            }
            responses.row(node, dots.iter().map(|&dot| scaling.cosine(dot)));
        }
        Some(())
    }
}

impl<F: Features> CosineBank<'_, F> {
    /// Writes an ego-net's dot product with each mask, and returns its squared norm.
    ///
    /// While that fits in 32 bits, so do the dot products. If it does not, the ego-net is counted
    /// again with its counts shifted down, since the cosine does not depend on their scale.
    #[inline]
    fn multiply(
        &self,
        ego: Subgraph<'_>,
        mut arena: Arena<'_>,
        tally: &mut Tally<'_, u32>,
        dots: &mut [u32],
    ) -> Option<u32> {
        let mut shift = 0;
        loop {
            let mut squared_norm = 0u64;
            dots.fill(0);
            let each = |group, key, count: u64| {
                let square = if F::MINIMUM {
                    let value = self.weighted(1, group, shift);
                    // A mask that lacks one occurrence lacks all the later ones.
                    occurrences(key, count).all(|key| self.add(key, value, dots));
                    square(value).wrapping_mul(count)
                } else {
                    let value = self.weighted(count, group, shift);
                    self.add(key, value, dots);
                    square(value)
                };
                squared_norm = squared_norm.saturating_add(square);
            };
            self.features.count(ego, arena.rest(), tally, each)?;
            if let Ok(squared_norm) = u32::try_from(squared_norm) {
                return Some(squared_norm);
            }
            shift += (34 - squared_norm.leading_zeros()) / 2;
        }
    }

    /// A feature's value: its count times the root of its weight, shifted down, and saturating.
    #[inline]
    fn weighted(&self, count: u64, group: u8, shift: u32) -> u32 {
        let value = match (F::FRACTION_BITS, shift) {
            (0, 0) => count.into(),
            (0, _) => count.checked_shr(shift).unwrap_or(0).into(),
            (kept, _) => {
                let exact = u128::from(count) * u128::from(self.features.root_weight(group));
                let doubled = exact.checked_shr(shift + WEIGHT_BITS - kept - 1);
                doubled.unwrap_or(0).div_ceil(2)
            }
        };
        u32::try_from(value).unwrap_or(u32::MAX)
    }

    /// Adds a feature to the dot products, and tells whether any mask has it.
    #[inline]
    fn add(&self, key: u32, value: u32, dots: &mut [u32]) -> bool {
        let Some(feature) = self.table.position(key) else {
            return false;
        };
        for &[a, b, c, d] in self.postings_of(feature).unwrap_or_default() {
            if let Some(dot) = dots.get_mut(usize::from(u16::from_le_bytes([a, b]))) {
                *dot = dot.wrapping_add(value.wrapping_mul(u16::from_le_bytes([c, d]).into()));
            }
        }
        true
    }
}

/// Divides dot products by an ego-net's norm.
#[derive(Clone, Copy, Default)]
pub(super) struct Scaling {
    shift: u32,
    reciprocal: u32,
}

impl Scaling {
    /// Scales the norm to 16 bits, so that one reciprocal serves every mask.
    pub fn new(squared_norm: u32) -> Self {
        let shift = (squared_norm | 1).leading_zeros() / 2;
        let norm = square_root(squared_norm << (2 * shift));
        Self {
            shift,
            reciprocal: (1u32 << 31).checked_div(norm).unwrap_or(0),
        }
    }

    #[inline]
    pub fn cosine(self, dot: u32) -> u32 {
        (((dot << self.shift) >> 16) * self.reciprocal) >> 15
    }
}

/// A Cortex-M0 has no long multiplication, and seldom needs it here.
#[inline]
fn square(value: u32) -> u64 {
    #[cold]
    #[inline(never)]
    fn long(value: u64) -> u64 {
        value * value
    }
    match value {
        ..=0xFFFF => (value * value).into(),
        _ => long(value.into()),
    }
}

/// The members of the ego-net that was counted last. The leaves of a hub, or the nodes of a dense
/// graph, often have the same one.
struct Latest<'a> {
    /// The center of the last counted ego-net that each node was in.
    centers: &'a mut [u16],
    center: u16,
    members: usize,
}

impl<'a> Latest<'a> {
    fn new(nodes: usize, arena: &mut Arena<'a>) -> Option<Self> {
        let centers = arena.take(nodes)?;
        centers.fill(u16::MAX);
        Some(Self {
            centers,
            center: 0,
            members: 0,
        })
    }

    /// Makes `members` the latest, and tells whether that is a change.
    #[inline]
    fn replace(&mut self, members: &[u16]) -> Option<bool> {
        let known = |&member: &u16| self.centers.get(usize::from(member)) == Some(&self.center);
        if members.len() == self.members && members.iter().all(known) {
            return Some(false);
        }
        (self.center, self.members) = (*members.first()?, members.len());
        for &member in members {
            *self.centers.get_mut(usize::from(member))? = self.center;
        }
        Some(true)
    }
}
