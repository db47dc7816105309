//! A counting kernel in a layer: cosines between feature counts.

use std::collections::BTreeMap;

use gknn_core::RESPONSE_ONE;
use gknn_core::internal::counting::{
    CosineBank, Features, Tally, WEIGHT_BITS, ego_for, ego_size, occurrences,
};
use gknn_core::internal::key::Key;
use gknn_core::internal::{Arena, Bytes, Ego, EgoWalker, Size, Subgraph, bytes_of};
use rustc_hash::FxHashMap;

use super::Counted;
use crate::kernel::compare::{Compare, Encoded};
use crate::kernel::index::{EgoIndex, Entry, MaskFeatures, MaskTable};
use crate::kernel::scratch::with_arena;
use crate::kernel::table::OwnedKeyTable;
use crate::model::Mask;
use crate::model::mask::MAX_MASK_NODES;
use crate::vector::Lanes;
use crate::{Error, Result};

/// The same for ego-nets with the same members, in any order.
#[inline]
pub fn members_hash(ego: Ego<'_>) -> u64 {
    let hash = |member: &u16| u64::from(u32::of((*member).into())).pow(2);
    ego.members.iter().map(hash).fold(0, u64::wrapping_add)
}

pub struct Cosine<F> {
    pub features: F,
    pub radius: u8,
    /// The number of labels, counting "unknown".
    pub labels: usize,
}

impl<F: Features> Cosine<F> {
    fn count_bytes(&self, size: Size) -> Bytes {
        Tally::<u32>::bytes(self.features.tallied(size)) + self.features.work_bytes::<u32>(size)
    }

    /// Appends a graph's features to `entries`, as a vector of length 1 that belongs to `node`.
    #[inline]
    fn describe(
        &self,
        graph: Subgraph<'_>,
        node: u16,
        arena: Arena<'_>,
        tally: &mut Tally<'_, u32>,
        entries: &mut Vec<Entry>,
    ) -> Option<()> {
        let (start, mut squared_norm) = (entries.len(), 0.0);
        self.features
            .count(graph, arena, tally, |group, key, count| {
                let root = self.features.root_weight(group) as f32 / (1 << WEIGHT_BITS) as f32;
                if F::MINIMUM {
                    squared_norm += f64::from(root) * f64::from(root) * count as f64;
                    // No mask has more of anything than it has nodes.
                    let shared = occurrences(key, count.min(MAX_MASK_NODES as u64));
                    entries.extend(shared.map(|key| Entry {
                        key,
                        node,
                        weight: root,
                    }));
                } else {
                    let weight = root * count as f32;
                    squared_norm += f64::from(weight) * f64::from(weight);
                    entries.push(Entry { key, node, weight });
                }
            })?;
        let scale = (1.0 / squared_norm.sqrt()) as f32;
        entries[start..]
            .iter_mut()
            .for_each(|entry| entry.weight *= scale);
        Some(())
    }
}

impl<F: Counted> Compare for Cosine<F> {
    type Egos = EgoIndex;
    type Mask = MaskFeatures;
    type Table = MaskTable;

    fn labeled(&self) -> bool {
        self.features.labeled()
    }

    fn describe_egos(&self, graph: Subgraph<'_>, _: &[f32], kept: bool) -> EgoIndex {
        let size = graph.size(self.labels);
        let largest = ego_size::<F>(size);
        let bytes =
            EgoWalker::bytes(size) + bytes_of::<u16>(size.nodes) + self.count_bytes(largest);
        let (mut entries, mut twins) = (Vec::with_capacity(32 * size.nodes), Vec::new());
        // Ego-nets with the same members are the same graph, and are counted once.
        let mut first_with = FxHashMap::with_capacity_and_hasher(size.nodes, Default::default());
        with_arena(bytes, |mut arena| {
            let mut walker = EgoWalker::new(graph, &mut arena)?;
            let labels = arena.take(size.nodes)?;
            let mut tally = Tally::new(self.features.tallied(largest), &mut arena)?;
            for node in 0..size.nodes as u16 {
                let ego = ego_for::<F>(&mut walker, node.into(), self.radius)?;
                let original = *first_with.entry(members_hash(ego)).or_insert(node);
                if original == node {
                    let ego = ego.labeled(graph.labels, labels)?;
                    self.describe(ego, node, arena.rest(), &mut tally, &mut entries)?;
                } else {
                    twins.push([node, original]);
                }
            }
            Some(())
        })
        .expect("the arena is sized for the graph");
        EgoIndex::new(entries, twins, kept)
    }

    fn describe_mask(&self, mask: &Mask) -> MaskFeatures {
        let size = mask.subgraph().size(self.labels);
        let mut entries = Vec::with_capacity(32);
        with_arena(self.count_bytes(size), |mut arena| {
            let mut tally = Tally::new(self.features.tallied(size), &mut arena)?;
            self.describe(mask.subgraph(), 0, arena, &mut tally, &mut entries)
        })
        .expect("the arena is sized for the mask");
        entries
            .into_iter()
            .map(|entry| (entry.key, entry.weight))
            .collect()
    }

    fn arrange(&self, masks: &[Option<&MaskFeatures>], table: &mut MaskTable) {
        table.arrange(masks);
    }

    fn respond(&self, egos: &EgoIndex, table: &MaskTable, responses: &mut [Lanes]) {
        egos.respond(table, responses);
    }

    fn encode(&self, masks: &[Mask]) -> Result<Encoded> {
        let mut by_key = BTreeMap::<u32, Vec<[u16; 2]>>::new();
        for (mask, number) in masks.iter().zip(0..) {
            for (key, weight) in self.describe_mask(mask) {
                by_key
                    .entry(key)
                    .or_default()
                    .push([number, (weight * f32::from(RESPONSE_ONE)).round() as u16]);
            }
        }
        let (mut starts, mut postings) = (vec![0, 0], Vec::new());
        for of_key in by_key.values() {
            postings.extend(
                of_key
                    .as_flattened()
                    .iter()
                    .flat_map(|value| value.to_le_bytes()),
            );
            let end = u16::try_from(postings.len() / 4).map_err(|_| {
                Error::usage("one kernel's masks may have 65,535 features in all; lower --masks or --mask-nodes")
            })?;
            starts.extend(end.to_le_bytes());
        }
        let table = OwnedKeyTable::roomy(&by_key.into_keys().collect::<Vec<u32>>());
        let bank = CosineBank {
            features: self.features,
            table: table.view(),
            starts: &starts,
            postings: &postings,
        };
        Ok(Encoded {
            data: crate::model::to_postcard(&bank),
            order: (0..masks.len()).collect(),
        })
    }
}
