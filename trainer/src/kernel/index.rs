//! Sparse dot products between one graph's ego-nets and many masks.
//!
//! The ego-nets are indexed by feature, so only the features that some mask has cost anything. An
//! edited mask is one more lane of the same table, which makes eq. 6 incremental.

use crate::vector::{LANES, Lanes, add_scaled, vectorized};

/// A mask's features, each with its weight.
pub type MaskFeatures = Vec<(u32, f32)>;

/// One feature of one node's ego-net.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: u32,
    pub node: u16,
    pub weight: f32,
}

/// The features of all the ego-nets of a graph.
pub struct EgoIndex {
    keys: Box<[u32]>,
    /// Where each key's postings start, then their total.
    starts: Box<[u32]>,
    /// A node, and the feature's weight in its ego-net.
    postings: Box<[(u16, f32)]>,
    /// A node, and an earlier one with the same features, which alone has postings.
    twins: Box<[[u16; 2]]>,
}

impl EgoIndex {
    /// Indexes `entries`. With `merge`, each key is looked up once however many nodes have it.
    pub fn new(mut entries: Vec<Entry>, twins: Vec<[u16; 2]>, merge: bool) -> Self {
        let postings = |entries: &[Entry]| {
            entries
                .iter()
                .map(|entry| (entry.node, entry.weight))
                .collect()
        };
        if !merge {
            let keys = entries.iter().map(|entry| entry.key).collect();
            let starts = (0..=entries.len() as u32).collect();
            return Self {
                keys,
                starts,
                postings: postings(&entries),
                twins: twins.into(),
            };
        }
        entries.sort_unstable_by_key(|entry| u64::from(entry.key) << 16 | u64::from(entry.node));
        // Common features are those that masks have, so this puts the postings in use side by side.
        let mut runs: Vec<&[Entry]> = entries.chunk_by(|a, b| a.key == b.key).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        let ends = runs.iter().scan(0, |end, run| {
            *end += run.len() as u32;
            Some(*end)
        });
        Self {
            keys: runs.iter().map(|run| run[0].key).collect(),
            starts: [0].into_iter().chain(ends).collect(),
            postings: postings(&runs.concat()),
            twins: twins.into(),
        }
    }

    /// Adds each node's dot product with each of the table's masks.
    pub fn respond(&self, table: &MaskTable, responses: &mut [Lanes]) {
        self.warm();
        respond(self, table, responses);
    }

    /// Touches each cache line that is likely to be read. Loads that depend on nothing overlap, so
    /// this is quicker than missing them one by one.
    fn warm(&self) {
        let common = &self.postings[..self.postings.len() / 2];
        let keys = self.keys.iter().zip(&self.starts).step_by(16);
        std::hint::black_box((
            keys.fold(0, |bits, (key, start)| bits ^ key ^ start),
            common.iter().step_by(8).fold(0, |bits, at| bits ^ at.0),
        ));
    }
}

/// From feature to its weight in every mask.
#[derive(Default)]
pub struct MaskTable {
    /// Groups of lanes per row.
    groups: usize,
    /// Open addressing, nearly empty so that a miss is one load. 0 is free, else a row plus 1.
    slots: Vec<u32>,
    /// Each row's key, and the slot that holds it.
    keys: Vec<(u32, u32)>,
    rows: Vec<Lanes>,
}

impl MaskTable {
    /// Replaces the masks.
    pub fn arrange(&mut self, masks: &[Option<&MaskFeatures>]) {
        self.keys
            .drain(..)
            .for_each(|(_, slot)| self.slots[slot as usize] = 0);
        let features: usize = masks.iter().flatten().map(|features| features.len()).sum();
        self.slots.resize(
            self.slots.len().max((4 * features + 1).next_power_of_two()),
            0,
        );
        self.groups = masks.len() / LANES;
        self.rows.clear();
        for (lane, features) in masks.iter().enumerate() {
            for &(key, weight) in features.iter().copied().flatten() {
                let row = self.probe(key).unwrap_or_else(|slot| {
                    self.keys.push((key, slot as u32));
                    self.slots[slot] = self.keys.len() as u32;
                    self.rows
                        .resize(self.keys.len() * self.groups, [0.0; LANES]);
                    self.keys.len() - 1
                });
                self.rows[row * self.groups + lane / LANES][lane % LANES] = weight;
            }
        }
    }

    /// The key's row, or else the free slot where it would go.
    #[inline(always)]
    fn probe(&self, key: u32) -> Result<usize, usize> {
        let wrap = self.slots.len() - 1;
        let mut slot = key as usize & wrap;
        while let Some(row) = (self.slots[slot] as usize).checked_sub(1) {
            if self.keys[row].0 == key {
                return Ok(row);
            }
            slot = (slot + 1) & wrap;
        }
        Err(slot)
    }
}

vectorized! {
    fn respond(index: &EgoIndex, table: &MaskTable, responses: &mut [Lanes]) {
        let (groups, wrap) = (table.groups, table.slots.len() - 1);
        for (block, keys) in index.keys.chunks(64).enumerate() {
            // Most keys miss. Marking the rest first keeps that from being a branch.
            let mut occupied = 0u64;
            for (bit, &key) in keys.iter().enumerate() {
                occupied |= u64::from(table.slots[key as usize & wrap] != 0) << bit;
            }
            while occupied != 0 {
                let feature = 64 * block + occupied.trailing_zeros() as usize;
                occupied &= occupied - 1;
                let Ok(row) = table.probe(index.keys[feature]) else { continue };
                let postings = &index.postings[index.starts[feature] as usize..index.starts[feature + 1] as usize];
                let weights = &table.rows[row * groups..][..groups];
                // Sixteen masks and their edits are the usual case, and fit in registers.
                if let &[now, edited] = weights {
                    for &(node, weight) in postings {
                        let [first, second] = &mut responses.as_chunks_mut().0[usize::from(node)];
                        add_scaled(first, weight, &now);
                        add_scaled(second, weight, &edited);
                    }
                    continue;
                }
                for &(node, weight) in postings {
                    for (sum, weights) in responses[usize::from(node) * groups..][..groups].iter_mut().zip(weights) {
                        add_scaled(sum, weight, weights);
                    }
                }
            }
        }
        for twins in &index.twins {
            let [node, original] = twins.map(|node| usize::from(node) * groups);
            responses.copy_within(original..original + groups, node);
        }
    }
}
