//! The Laplacian kernels of Kondor and Pan.

use super::spec::Plugin;

pub(super) const PLUGINS: &[Plugin] = &[];
