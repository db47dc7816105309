//! A sorted list of keys, searched where it lies in flash.

use serde::{Deserialize, Serialize};

/// Keys in rising order, behind a directory of their top bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct KeyTable<'a> {
    /// The number of top bits that choose a bucket, from 1 to 15.
    pub bits: u8,
    /// Where each bucket starts among the keys, then the number of keys; each a `u16`.
    pub starts: &'a [u8],
    /// Each a `u32`.
    pub keys: &'a [u8],
}

impl KeyTable<'_> {
    /// The number of keys.
    pub fn count(&self) -> usize {
        self.keys.len() / 4
    }

    /// Checks that the keys are in order, and each in its bucket.
    pub fn check(&self) -> Option<()> {
        let (starts, keys) = (self.starts.as_chunks::<2>().0, self.keys.as_chunks::<4>().0);
        ((1..16).contains(&self.bits) && starts.len() == (1 << self.bits) + 1).then_some(())?;
        let (mut seen, mut previous) = (0, 0);
        for (bucket, &start) in starts.iter().enumerate() {
            while let Some(key) = keys.get(seen).map(|&key| u32::from_le_bytes(key))
                && self.bucket(key) < bucket
            {
                (previous <= key).then_some(())?;
                (seen, previous) = (seen + 1, key);
            }
            (usize::from(u16::from_le_bytes(start)) == seen).then_some(())?;
        }
        Some(())
    }

    #[inline]
    fn bucket(&self, key: u32) -> usize {
        key.wrapping_shr(32u32.wrapping_sub(self.bits.into())) as usize
    }

    /// Calls `found` with each position that holds `key`.
    #[inline]
    pub fn find(&self, key: u32, mut found: impl FnMut(usize)) {
        self.scan(key, |position| {
            found(position);
            None
        });
    }

    /// The first position that holds `key`.
    #[inline(always)]
    pub fn position(&self, key: u32) -> Option<usize> {
        self.scan(key, Some)
    }

    #[inline(always)]
    fn scan(&self, key: u32, mut found: impl FnMut(usize) -> Option<usize>) -> Option<usize> {
        let start = self.starts.as_chunks::<2>().0.get(self.bucket(key))?;
        let mut position = usize::from(u16::from_le_bytes(*start));
        loop {
            let stored = self.keys.as_chunks::<4>().0.get(position)?;
            // The upper half settles most keys, and some cores read unaligned data byte by byte.
            let upper = u32::from(u16::from_le_bytes([stored[2], stored[3]]));
            if upper > key >> 16 {
                return None;
            }
            if upper == key >> 16
                && u16::from_le_bytes([stored[0], stored[1]]) == key as u16
                && let Some(last) = found(position)
            {
                return Some(last);
            }
            position += 1;
        }
    }
}
