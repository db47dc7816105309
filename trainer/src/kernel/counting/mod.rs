//! The counting kernels on the host. Each is the core's [`Features`] and a line in [`PLUGINS`].

mod cosine;

use std::sync::Arc;

use gknn_core::internal::MAX_RADIUS;
use gknn_core::internal::counting::{Features, Tally, Wl};
use gknn_core::internal::key::WideKey;

use super::compare::Comparer;
use super::gram::{self, Gram, Request};
use super::scratch::with_arena;
use super::spec::{Parameter, Plugin};
use super::{Kernel, LayerInput};
use crate::Result;
use crate::vector::Random;

pub(super) const PLUGINS: &[Plugin] = &[Plugin {
    name: "wl",
    parameters: &[Parameter {
        key: "h",
        default: "3",
        search: &["1", "3", "5"],
    }],
    make: |values| {
        Ok(Arc::new(Counting(Wl {
            h: values.number("h", 0..=MAX_RADIUS)?,
        })))
    },
}];

struct Counting<F>(F);

impl<F: Features + Send + Sync + 'static> Kernel for Counting<F> {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        gram::sparse(request, &|graph| {
            let size = graph.subgraph().size(request.labels + 1);
            let most = self.0.max_features(size);
            with_arena(
                Tally::<WideKey>::bytes(most) + self.0.work_bytes::<WideKey>(size),
                |mut arena| {
                    let mut tally =
                        Tally::new(most, &mut arena).expect("the arena is sized for it");
                    self.0
                        .count(graph.subgraph(), arena, &mut tally)
                        .expect("the arena is sized for it");
                    let mut features = Vec::new();
                    tally.drain(|key, count| features.push((key, f64::from(count))));
                    features
                },
            )
        })
    }

    fn comparer(&self, layer: &LayerInput<'_>, _: &mut Random) -> Result<Box<dyn Comparer>> {
        Ok(Box::new(cosine::Cosine {
            features: self.0,
            radius: layer.radius,
            labels: layer.labels + 1,
        }))
    }
}
