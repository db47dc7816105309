//! The cosine between each ego-net's feature counts and each mask's, in integers.

use core::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::{Features, Tally};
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
    /// Pairs of `u16`: a mask, and its count of the feature over its norm, times 32,768.
    pub postings: &'a [u8],
}

impl<F> CosineBank<'_, F> {
    #[inline]
    fn postings_of(&self, feature: usize) -> Option<&[[u8; 4]]> {
        let &[start, end, ..] = self.starts.as_chunks::<2>().0.get(feature..)? else {
            return None;
        };
        let [start, end] = [start, end].map(|at| usize::from(u16::from_le_bytes(at)));
        self.postings.as_chunks().0.get(start..end)
    }
}

pub(super) struct Cosine<F>(PhantomData<F>);

impl<F: Features> Cosine<F> {
    #[inline(never)]
    fn read<'a>(bank: &Bank<'a>) -> Option<CosineBank<'a, F>> {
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
        Some(
            EgoWalker::bytes(size)
                + bytes_of::<u16>(size.nodes)
                + bytes_of::<u32>(bank.masks)
                + Tally::<u32>::bytes(features.max_features(size))
                + features.work_bytes::<u32>(size),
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
        let dots = arena.take_zeroed::<u32>(bank.masks)?;
        let mut tally = Tally::<u32>::new(stored.features.max_features(size), &mut arena)?;
        for node in 0..size.nodes {
            let ego = walker
                .ego(node, bank.radius)?
                .labeled(graph.labels, labels)?;
            stored.features.count(ego, arena.rest(), &mut tally)?;
            let shift = headroom(&tally);
            let mut squared_norm = 0u32;
            tally.drain(|key, count| {
                let count = count >> shift;
                squared_norm = squared_norm.wrapping_add(count.wrapping_mul(count));
                stored.table.find(key, |feature| {
                    for &[a, b, c, d] in stored.postings_of(feature).unwrap_or_default() {
                        if let Some(dot) = dots.get_mut(usize::from(u16::from_le_bytes([a, b]))) {
                            *dot = dot.wrapping_add(
                                count.wrapping_mul(u16::from_le_bytes([c, d]).into()),
                            );
                        }
                    }
                });
            });
            // Scale the norm to 16 bits, so that one reciprocal serves every mask.
            let scale = (squared_norm | 1).leading_zeros() / 2;
            let reciprocal = (1u32 << 31)
                .checked_div(square_root(squared_norm << (2 * scale)))
                .unwrap_or(0);
            let cosine =
                |dot: &mut u32| (((core::mem::take(dot) << scale) >> 16) * reciprocal) >> 15;
            responses.row(node, dots.iter_mut().map(cosine));
        }
        Some(())
    }
}

/// How far to shift the counts down so that their squares sum to less than 2^32. The cosine does
/// not depend on their scale, and the dot products then fit in 32 bits too.
#[inline]
fn headroom(tally: &Tally<'_, u32>) -> u32 {
    if tally.counts().fold(0, u32::saturating_add) < 1 << 16 {
        return 0;
    }
    let fits = |&shift: &u32| {
        let square = |count: u32| {
            u16::try_from(count >> shift)
                .ok()
                .map(|c| u32::from(c) * u32::from(c))
        };
        tally
            .counts()
            .try_fold(0u32, |sum, count| sum.checked_add(square(count)?))
            .is_some()
    };
    (0..31).find(fits).unwrap_or(31)
}
