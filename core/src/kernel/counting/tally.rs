//! Counts features in a hash table of fixed size.

use crate::arena::{Arena, Bytes, bytes_of};
use crate::kernel::key::Key;

/// A multiset of keys. Emptying it costs in proportion to its content, not its capacity.
pub struct Tally<'a, K> {
    keys: &'a mut [K],
    /// Zero marks a free slot.
    counts: &'a mut [u32],
    /// The slots in use, in the order of first adding.
    used: &'a mut [u32],
    distinct: usize,
}

impl<'a, K: Key> Tally<'a, K> {
    /// At most half full, so that a probe is short.
    fn slots(features: usize) -> usize {
        let roomy = features.saturating_mul(2);
        roomy.checked_next_power_of_two().unwrap_or(usize::MAX)
    }

    /// What [`Tally::new`] takes from the arena.
    pub fn bytes(features: usize) -> Bytes {
        let slots = Self::slots(features);
        bytes_of::<K>(slots) + bytes_of::<u32>(slots) + bytes_of::<u32>(features)
    }

    /// An empty tally with room for this many distinct features.
    pub fn new(features: usize, arena: &mut Arena<'a>) -> Option<Self> {
        let slots = Self::slots(features);
        Some(Self {
            keys: arena.take(slots)?,
            counts: arena.take_zeroed(slots)?,
            used: arena.take(features)?,
            distinct: 0,
        })
    }

    /// Counts one more of a feature.
    #[inline]
    pub fn add(&mut self, key: K) -> Option<()> {
        let keys = self.keys.get_mut(..self.counts.len())?;
        let wrap = keys.len().checked_sub(1)?;
        let mut slot = key.bits() as usize & wrap;
        for _ in 0..=wrap {
            let (stored, total) = (keys.get_mut(slot)?, self.counts.get_mut(slot)?);
            if *total == 0 {
                *self.used.get_mut(self.distinct)? = slot as u32;
                self.distinct += 1;
                (*stored, *total) = (key, 1);
                return Some(());
            }
            if *stored == key {
                *total = total.saturating_add(1);
                return Some(());
            }
            slot = (slot + 1) & wrap;
        }
        None
    }

    /// Gives `each` the distinct keys of a list with their counts, as adding and draining would.
    #[inline]
    pub fn count(&mut self, keys: &[K], mut each: impl FnMut(K, u64)) -> Option<()> {
        // A desktop compares a key with a short list in a few vector instructions.
        let mut lanes = [K::zeroed(); 16];
        if cfg!(target_pointer_width = "64")
            && size_of::<K>() == size_of::<u32>()
            && let Some(filled) = lanes.get_mut(..keys.len())
        {
            filled
                .iter_mut()
                .zip(keys)
                .for_each(|(lane, &key)| *lane = key);
            let mut uncounted = (1u32 << keys.len()) - 1;
            while let Some(&key) = lanes.get(uncounted.trailing_zeros() as usize) {
                let bit = |(bit, &lane)| if lane == key { 1u32 << bit } else { 0 };
                let equal: u32 = (0u32..16).zip(&lanes).map(bit).sum();
                each(key, (uncounted & equal).count_ones().into());
                uncounted &= !equal;
            }
            return Some(());
        }
        keys.iter().try_for_each(|&key| self.add(key))?;
        self.drain(each);
        Some(())
    }

    /// Empties the tally, giving each feature and its count to `each`.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(K, u64)) {
        for &slot in self.used.get(..self.distinct).unwrap_or_default() {
            if let (Some(&key), Some(count)) = (
                self.keys.get(slot as usize),
                self.counts.get_mut(slot as usize),
            ) {
                each(key, core::mem::take(count).into());
            }
        }
        self.distinct = 0;
    }
}
