//! The Laplacian kernels of Kondor and Pan.
//!
//! A subgraph with node features `F` and Laplacian `L` stands for a zero-mean Gaussian of
//! covariance `F' (L + eta I)^-1 F + gamma I`, and two are compared by their Bhattacharyya overlap.
//! The overlap ignores a common factor, so every matrix here is scaled to be at least the identity.
//! That gives each pivot a known floor, and makes an absent label an exact no-op.
//!
//! The numerics work on the caller's slices, in `f32` for models and `f64` for Gram matrices.

pub mod bank;
pub mod covariance;
pub mod gaussian;
pub mod number;
mod respond;
pub mod triangle;

use super::Plugin;

pub(super) const PLUGINS: &[Plugin] = &[
    #[cfg(feature = "flg")]
    Plugin::of::<respond::Laplacian<false>>(10),
    #[cfg(feature = "mlg")]
    Plugin::of::<respond::Laplacian<true>>(11),
];
