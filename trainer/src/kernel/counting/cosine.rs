//! A counting kernel in a layer: cosines between feature counts.

use std::collections::BTreeMap;

use gknn_core::RESPONSE_ONE;
use gknn_core::internal::counting::{CosineBank, Features, Tally};
use gknn_core::internal::key::Key;
use gknn_core::internal::{Bytes, EgoWalker, Size, Subgraph, bytes_of};
use rustc_hash::FxHashMap;

use crate::kernel::compare::{Compare, Encoded};
use crate::kernel::index::{EgoIndex, Entry, MaskFeatures, MaskTable};
use crate::kernel::scratch::with_arena;
use crate::kernel::table::OwnedKeyTable;
use crate::model::Mask;
use crate::vector::Lanes;
use crate::{Error, Result};

pub struct Cosine<F> {
    pub features: F,
    pub radius: u8,
    /// The number of labels, counting "unknown".
    pub labels: usize,
}

impl<F: Features> Cosine<F> {
    fn count_bytes(&self, size: Size) -> Bytes {
        Tally::<u32>::bytes(self.features.max_features(size))
            + self.features.work_bytes::<u32>(size)
    }
}

/// Empties the tally, giving `each` the features of a vector of length 1.
#[inline]
fn drain_normalized(tally: &mut Tally<'_, u32>, mut each: impl FnMut(u32, f32)) {
    let squared_norm: u128 = tally
        .counts()
        .map(|count| u128::from(u64::from(count).pow(2)))
        .sum();
    let scale = 1.0
        / u64::try_from(squared_norm)
            .map_or_else(|_| squared_norm as f32, |small| small as f32)
            .sqrt();
    tally.drain(|key, count| each(key, count as f32 * scale));
}

impl<F: Features + Send + Sync + 'static> Compare for Cosine<F> {
    type Egos = EgoIndex;
    type Mask = MaskFeatures;
    type Table = MaskTable;

    fn describe_egos(&self, graph: Subgraph<'_>, _: &[f32], kept: bool) -> EgoIndex {
        let size = graph.size(self.labels);
        let bytes = EgoWalker::bytes(size) + bytes_of::<u16>(size.nodes) + self.count_bytes(size);
        let (mut entries, mut twins) = (Vec::with_capacity(32 * size.nodes), Vec::new());
        // Ego-nets with the same members are the same graph, and are counted once.
        let mut first_with = FxHashMap::with_capacity_and_hasher(size.nodes, Default::default());
        with_arena(bytes, |mut arena| {
            let mut walker = EgoWalker::new(graph, &mut arena)?;
            let labels = arena.take(size.nodes)?;
            let mut tally = Tally::new(self.features.max_features(size), &mut arena)?;
            for node in 0..size.nodes as u16 {
                let ego = walker.ego(node.into(), self.radius)?;
                let hash = |member: &u16| u64::from(u32::of((*member).into())).pow(2);
                let original = *first_with
                    .entry(ego.members.iter().map(hash).fold(0, u64::wrapping_add))
                    .or_insert(node);
                if original == node {
                    self.features.count(
                        ego.labeled(graph.labels, labels)?,
                        arena.rest(),
                        &mut tally,
                    )?;
                    drain_normalized(&mut tally, |key, weight| {
                        entries.push(Entry { key, node, weight })
                    });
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
        with_arena(self.count_bytes(size), |mut arena| {
            let mut tally = Tally::new(self.features.max_features(size), &mut arena)?;
            self.features.count(mask.subgraph(), arena, &mut tally)?;
            let mut features = Vec::with_capacity(32);
            drain_normalized(&mut tally, |key, weight| features.push((key, weight)));
            Some(features)
        })
        .expect("the arena is sized for the mask")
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
        let table = OwnedKeyTable::new(&by_key.into_keys().collect::<Vec<u32>>());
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
