//! Writes the key tables that the core searches.

use gknn_core::internal::table::KeyTable;

/// The owner of what a [`KeyTable`] borrows.
pub struct OwnedKeyTable {
    bits: u8,
    starts: Vec<u8>,
    keys: Vec<u8>,
}

impl OwnedKeyTable {
    /// A table of up to 65,535 sorted keys, with one to three of them in an average bucket.
    pub fn compact(keys: &[u32]) -> Self {
        Self::new(keys, keys.len() * 2 / 3)
    }

    /// A table with four times the buckets, for keys that are looked up in every ego-net.
    pub fn roomy(keys: &[u32]) -> Self {
        Self::new(keys, keys.len() * 8 / 3)
    }

    fn new(keys: &[u32], most_buckets: usize) -> Self {
        let bits = most_buckets.clamp(2, 1 << 15).ilog2() as u8;
        let start = |bucket: u32| keys.partition_point(|key| key >> (32 - bits) < bucket) as u16;
        Self {
            bits,
            starts: (0..=1 << bits)
                .map(start)
                .flat_map(u16::to_le_bytes)
                .collect(),
            keys: keys.iter().copied().flat_map(u32::to_le_bytes).collect(),
        }
    }

    pub fn view(&self) -> KeyTable<'_> {
        KeyTable {
            bits: self.bits,
            starts: &self.starts,
            keys: &self.keys,
        }
    }
}
