//! The counting kernels on the host. Each is the core's [`Features`], an implementation of
//! [`Counted`], and a line in [`PLUGINS`].

mod cosine;
mod cost;
mod kernels;
#[cfg(test)]
mod tests;

use gknn_core::internal::Subgraph;
use gknn_core::internal::counting::{Features, Tally, occurrences};
use gknn_core::internal::key::WideKey;
use rand_core::RngCore;

pub(super) use kernels::PLUGINS;

use super::compare::Comparer;
use super::gram::{self, Gram, Request, SparseFeatures};
use super::scratch::with_arena;
use super::{Kernel, LayerInput};
use crate::vector::{Random, random};
use crate::{Error, Result};
use cost::Cost;

/// What the host needs to know of a counting kernel, beyond how it counts.
trait Counted: Features + Send + Sync + 'static {
    /// What to try when the work would be ruinous.
    const CHEAPER: &str = "use `wl`";

    /// Whether the kernel looks at labels.
    fn labeled(&self) -> bool {
        true
    }

    /// The same settings, with the seed for any draws taken from `seed`.
    fn seeded(self, _seed: impl FnOnce() -> u32) -> Self {
        self
    }

    /// Bounds the work of counting a graph. Work that is linear in its size goes unmentioned.
    fn cost(&self, _graph: Subgraph<'_>) -> Cost {
        Cost::default()
    }
}

struct Counting<F> {
    features: F,
    /// Each group's exact weight.
    weights: Vec<f64>,
}

impl<F: Counted> Kernel for Counting<F> {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        let features = self.features.seeded(|| random(request.seed, 2).next_u32());
        cost::check_gram(features, request)?;
        gram::weighted(request, &self.weights, &|graph| {
            let size = graph.subgraph().size(request.labels + 1);
            let tallied = features.tallied(size);
            let mut groups = vec![SparseFeatures::new(); self.weights.len()];
            let each = |group: u8, key: WideKey, count: u64| {
                let group = &mut groups[usize::from(group)];
                if F::MINIMUM {
                    group.extend(occurrences(key, count).map(|key| (key, 1.0)));
                } else {
                    group.push((key, count as f64));
                }
            };
            let bytes = Tally::<WideKey>::bytes(tallied) + features.work_bytes::<WideKey>(size);
            with_arena(bytes, |mut arena| {
                let mut tally = Tally::new(tallied, &mut arena)?;
                features.count(graph.subgraph(), arena, &mut tally, each)
            })
            .expect("the arena is sized for the graph");
            groups
        })
    }

    fn comparer(&self, layer: &LayerInput<'_>, random: &mut Random) -> Result<Box<dyn Comparer>> {
        if !self.features.is_valid() {
            return Err(Error::usage(kernels::ONLY_IN_GRAM));
        }
        cost::check_layer(self.features, layer)?;
        Ok(Box::new(cosine::Cosine {
            features: self.features.seeded(|| random.next_u32()),
            radius: layer.radius,
            labels: layer.labels + 1,
        }))
    }
}
