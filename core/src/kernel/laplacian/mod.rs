//! The Laplacian kernels of Kondor and Pan.

use super::Plugin;

pub(super) const PLUGINS: &[Plugin] = &[];
