//! The Laplacian kernels of Kondor and Pan, on the host. The arithmetic is the core's.

mod classes;
mod describe;
mod exact;
mod layer;
mod nystrom;
mod stored;
mod table;
#[cfg(test)]
mod tests;
mod whole;

use std::sync::Arc;

use gknn_core::internal::laplacian::bank::MAX_SOFTENING;
use gknn_core::internal::laplacian::covariance::Regularizers;

use super::compare::Comparer;
use super::gram::{Gram, Request};
use super::spec::{Parameter, Plugin, Values};
use super::{Kernel, LayerInput};
use crate::vector::Random;
use crate::{Error, Result};

const fn parameter(
    key: &'static str,
    default: &'static str,
    search: &'static [&'static str],
) -> Parameter {
    Parameter {
        key,
        default,
        search,
    }
}

const RADII: Parameter = parameter("radii", "1/2", &["1/2", "1/2/3"]);
const ETA: Parameter = parameter("eta", "0.1", &["0.01", "0.1"]);
const GAMMA: Parameter = parameter("gamma", "0.01", &["0.1", "1"]);
const BASE: Parameter = parameter("base", "labels", &[]);

pub(super) const PLUGINS: &[Plugin] = &[
    Plugin {
        name: "flg",
        parameters: &[ETA, GAMMA, BASE, parameter("soften", "0", &[])],
        make: |values| Ok(Arc::new(LowRank::flat(values)?)),
    },
    Plugin {
        name: "mlg",
        parameters: &[
            RADII,
            ETA,
            GAMMA,
            parameter("landmarks", "50", &["100"]),
            parameter("rank", "10", &["30"]),
            BASE,
            parameter("soften", "2", &[]),
        ],
        make: |values| {
            Ok(Arc::new(LowRank {
                radii: values.radii("radii")?,
                landmarks: values.number("landmarks", 1..=1_000_000)?,
                rank: values.number("rank", 1..=1_000_000)?,
                ..LowRank::flat(values)?
            }))
        },
    },
    Plugin {
        name: "mlg-exact",
        parameters: &[RADII, ETA, GAMMA, BASE],
        make: |values| {
            Ok(Arc::new(Exact {
                radii: values.radii("radii")?,
                regularizers: Regularizers::new(
                    positive(values, "eta")?,
                    positive(values, "gamma")?,
                ),
                base: Base::read(values)?,
            }))
        },
    },
    Plugin {
        name: "lg",
        parameters: &[ETA, GAMMA],
        make: |values| {
            // No sum with a covariance can tell this gamma from 0, and it can be divided by.
            let gamma = values.number("gamma", 0.0..=1e6f64)?.max(1e-40);
            let regularizers = Regularizers::new(positive(values, "eta")?, gamma);
            Ok(Arc::new(Plain(regularizers)))
        },
    },
];

fn positive(values: &Values, key: &str) -> Result<f64> {
    values.number(key, 1e-6..=1e6)
}

/// What the nodes' features start from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Labels,
    Attributes,
}

impl Base {
    fn read(values: &Values) -> Result<Self> {
        values.get("base", "labels or attributes", |text| {
            match text.to_ascii_lowercase().as_str() {
                "labels" => Some(Self::Labels),
                "attributes" => Some(Self::Attributes),
                _ => None,
            }
        })
    }

    /// The number of attributes that are a node's features; 0 for labels.
    fn width(self, request: &Request<'_>) -> Result<usize> {
        match (
            self,
            request.columns.first().map_or(0, describe::attribute_count),
        ) {
            (Self::Labels, _) => Ok(0),
            (Self::Attributes, 0) => Err(Error::input(
                "`base=attributes` needs node attributes, and this data has none; name them with --node-attributes, or use `base=labels`",
            )),
            (Self::Attributes, width) => Ok(width),
        }
    }
}

/// `mlg`, or with no radii, `flg`.
struct LowRank {
    radii: Vec<u8>,
    eta: f64,
    gamma: f64,
    landmarks: usize,
    rank: usize,
    base: Base,
    /// In a layer, the number of square roots that make a response of an overlap.
    softening: u8,
}

impl LowRank {
    fn flat(values: &Values) -> Result<Self> {
        Ok(Self {
            radii: Vec::new(),
            eta: positive(values, "eta")?,
            gamma: positive(values, "gamma")?,
            landmarks: 0,
            rank: 0,
            softening: values.number("soften", 0..=MAX_SOFTENING)?,
            base: Base::read(values)?,
        })
    }
}

impl Kernel for LowRank {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        whole::low_rank(self, request, &|_, classes| {
            classes.draw(self.landmarks, request.seed)
        })
    }

    fn comparer(&self, layer: &LayerInput<'_>, random: &mut Random) -> Result<Box<dyn Comparer>> {
        Ok(Box::new(layer::Fitted::new(self, layer, random)?))
    }
}

/// `mlg-exact`.
struct Exact {
    radii: Vec<u8>,
    regularizers: Regularizers<f64>,
    base: Base,
}

impl Kernel for Exact {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        exact::gram(self, request)
    }

    fn comparer(&self, _: &LayerInput<'_>, _: &mut Random) -> Result<Box<dyn Comparer>> {
        Err(Error::usage(
            "`mlg-exact` cannot be a layer's kernel, and serves only `gram` and the SVM; use `mlg`, its low-rank form",
        ))
    }
}

/// `lg`.
struct Plain(Regularizers<f64>);

impl Kernel for Plain {
    fn gram(&self, request: &Request<'_>) -> Result<Gram> {
        whole::plain(self.0, request)
    }

    fn comparer(&self, _: &LayerInput<'_>, _: &mut Random) -> Result<Box<dyn Comparer>> {
        Err(Error::usage(
            "`lg` cannot be a layer's kernel, since it compares only graphs of one size; use `flg` or `mlg`",
        ))
    }
}
