//! The sharp kernels on the host. Each is the core's [`Patterns`] and a line in [`PLUGINS`].

use std::sync::Arc;

use gknn_core::internal::key::{Key, WideKey};
use gknn_core::internal::sharp::{EgoMatch, Patterns, RootedWl, SharpBank};
use gknn_core::internal::{MAX_RADIUS, Subgraph};

use super::compare::{Compare, Comparer, Encoded};
use super::gram::{self, Gram, Request};
use super::index::{EgoIndex, Entry, MaskFeatures, MaskTable};
use super::scratch::with_arena;
use super::spec::{Parameter, Plugin};
use super::table::OwnedKeyTable;
use super::{Kernel, LayerInput};
use crate::Result;
use crate::model::Mask;
use crate::vector::{Lanes, Random};

pub(super) const PLUGINS: &[Plugin] = &[
    Plugin {
        name: "rooted-wl",
        parameters: &[Parameter {
            key: "h",
            default: "2",
            search: &["1", "2", "3"],
        }],
        make: |values| {
            Ok(Arc::new(Sharp(RootedWl {
                h: values.number("h", 0..=MAX_RADIUS)?,
            })))
        },
    },
    Plugin {
        name: "ego-match",
        parameters: &[
            Parameter {
                key: "radii",
                default: "1/2",
                search: &["1", "1/2", "0/1/2"],
            },
            Parameter {
                key: "labeled",
                default: "false",
                search: &["false", "true"],
            },
        ],
        make: |values| {
            let radii = bits(&values.radii("radii")?);
            Ok(Arc::new(Sharp(EgoMatch {
                radii,
                labeled: values.flag("labeled")?,
            })))
        },
    },
];

fn bits(levels: &[u8]) -> u32 {
    levels.iter().fold(0, |bits, level| bits | 1 << level)
}

/// What the host needs to know of a sharp kernel beyond its patterns.
trait Rooted: Patterns + Send + Sync + 'static {
    fn levels(&self) -> Vec<u8>;
    fn labeled(&self) -> bool;
    /// The cheapest settings that still give these levels.
    fn narrowed(&self, levels: &[u8]) -> Self;
    /// Whether edges between the outermost nodes of an ego-net count.
    const SEES_RIM: bool;
}

impl Rooted for RootedWl {
    const SEES_RIM: bool = false;

    fn levels(&self) -> Vec<u8> {
        (0..=self.h).collect()
    }

    fn labeled(&self) -> bool {
        true
    }

    fn narrowed(&self, levels: &[u8]) -> Self {
        Self {
            h: levels.iter().copied().max().unwrap_or(0),
        }
    }
}

impl Rooted for EgoMatch {
    const SEES_RIM: bool = true;

    fn levels(&self) -> Vec<u8> {
        (0..=MAX_RADIUS)
            .filter(|radius| self.radii >> radius & 1 == 1)
            .collect()
    }

    fn labeled(&self) -> bool {
        self.labeled
    }

    fn narrowed(&self, levels: &[u8]) -> Self {
        Self {
            radii: bits(levels),
            ..*self
        }
    }
}

/// A pattern that a node shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub key: u32,
    pub node: u16,
    pub level: u8,
}

/// A kernel whose masks can be listed from the data instead of searched for.
pub(crate) trait SharpKernel: Comparer {
    /// Appends every pattern of every node.
    fn sightings(&self, graph: Subgraph<'_>, found: &mut Vec<Sighting>);

    /// The mask that shows a pattern, cut from the graph where it was seen.
    fn cut(&self, graph: Subgraph<'_>, sighting: Sighting) -> Mask;

    /// The key of the pattern at a mask's root.
    fn key(&self, mask: &Mask) -> u32;
}

#[derive(Clone, Copy)]
struct Sharp<P>(P);

impl<P: Rooted> Sharp<P> {
    fn visit<K: Key>(&self, graph: Subgraph<'_>, each: impl FnMut(usize, u8, K)) {
        let bytes = self.0.work_bytes::<K>(graph.size(1 << 16));
        with_arena(bytes, |arena| self.0.visit(graph, arena, each))
            .expect("the arena is sized for the graph");
    }
}

impl<P: Rooted> Kernel for Sharp<P> {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        gram::sparse(request, &|graph| {
            let mut keys: Vec<WideKey> = Vec::new();
            self.visit(graph.subgraph(), |_, _, key| keys.push(key));
            keys.sort_unstable();
            keys.chunk_by(|a, b| a == b)
                .map(|run| (run[0], run.len() as f64))
                .collect()
        })
    }

    fn comparer(&self, _: &LayerInput<'_>, _: &mut Random) -> Result<Box<dyn Comparer>> {
        Ok(Box::new(*self))
    }

    fn sharp(&self) -> Option<Arc<dyn SharpKernel>> {
        Some(Arc::new(*self))
    }
}

impl<P: Rooted> SharpKernel for Sharp<P> {
    fn sightings(&self, graph: Subgraph<'_>, found: &mut Vec<Sighting>) {
        self.visit(graph, |node, level, key| {
            found.push(Sighting {
                key,
                node: node as u16,
                level,
            })
        });
    }

    fn cut(&self, graph: Subgraph<'_>, sighting: Sighting) -> Mask {
        let mut mask = Mask::cut(graph, sighting.node, sighting.level, P::SEES_RIM);
        if !self.0.labeled() {
            mask.labels.fill(0);
        }
        mask
    }

    fn key(&self, mask: &Mask) -> u32 {
        let mut root_key = 0;
        Self(self.0.narrowed(&[mask.level])).visit(mask.subgraph(), |node, level, key| {
            if node == 0 && level == mask.level {
                root_key = key;
            }
        });
        root_key
    }
}

impl<P: Rooted> Compare for Sharp<P> {
    type Egos = EgoIndex;
    type Mask = MaskFeatures;
    type Table = MaskTable;

    fn levels(&self) -> Vec<u8> {
        self.0.levels()
    }

    fn labeled(&self) -> bool {
        self.0.labeled()
    }

    fn describe_egos(&self, graph: Subgraph<'_>, _: &[f32], kept: bool) -> EgoIndex {
        let mut entries = Vec::new();
        self.visit(graph, |node, _, key| {
            entries.push(Entry {
                key,
                node: node as u16,
                weight: 1.0,
            })
        });
        EgoIndex::new(entries, Vec::new(), kept)
    }

    fn describe_mask(&self, mask: &Mask) -> MaskFeatures {
        vec![(self.key(mask), 1.0)]
    }

    fn arrange(&self, masks: &[Option<&MaskFeatures>], table: &mut MaskTable) {
        table.arrange(masks);
    }

    fn respond(&self, egos: &EgoIndex, table: &MaskTable, responses: &mut [Lanes]) {
        egos.respond(table, responses);
    }

    fn encode(&self, masks: &[Mask]) -> Result<Encoded> {
        let mut keyed: Vec<(u32, usize)> =
            masks.iter().map(|mask| self.key(mask)).zip(0..).collect();
        keyed.sort_unstable();
        let (keys, order): (Vec<u32>, Vec<usize>) = keyed.into_iter().unzip();
        let levels: Vec<u8> = masks.iter().map(|mask| mask.level).collect();
        let table = OwnedKeyTable::compact(&keys);
        let bank = SharpBank {
            patterns: self.0.narrowed(&levels),
            table: table.view(),
        };
        Ok(Encoded {
            data: crate::model::to_postcard(&bank),
            order,
        })
    }
}
