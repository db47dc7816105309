//! Graph kernels: their specs, their Gram matrices, and how training compares with masks.

pub(crate) mod compare;
pub(crate) mod counting;
pub(crate) mod gram;
mod index;
mod laplacian;
pub(crate) mod scratch;
pub(crate) mod sharp;
mod spec;
mod table;

pub use gram::{Gram, GramOptions, gram};
pub use spec::KernelSpec;

use crate::Result;
use crate::input::LabeledGraph;
use crate::vector::Random;
use compare::Comparer;
use spec::Plugin;

fn plugins() -> impl Iterator<Item = &'static Plugin> {
    [sharp::PLUGINS, counting::PLUGINS, laplacian::PLUGINS]
        .into_iter()
        .flatten()
}

/// A kernel with its parameters set. Training knows kernels only through this.
pub(crate) trait Kernel: Send + Sync {
    /// The exact kernel values between whole graphs.
    fn gram(&self, request: &gram::Request<'_>) -> Result<Gram>;

    /// Makes the kernel ready to serve in a layer, fitting any state that it needs.
    fn comparer(&self, layer: &LayerInput<'_>, random: &mut Random) -> Result<Box<dyn Comparer>>;

    /// The kernel as a source of exact patterns, if it is a sharp one.
    fn sharp(&self) -> Option<std::sync::Arc<dyn sharp::SharpKernel>> {
        None
    }
}

/// What a layer's kernels are given.
pub(crate) struct LayerInput<'a> {
    /// The training graphs. After the first layer, their labels drift as training goes on.
    pub graphs: &'a [LabeledGraph],
    /// The number of known labels. The label of this number means "unknown".
    pub labels: usize,
    /// The attributes that a mask's node has, for each known label in turn; empty without any.
    pub label_attributes: &'a [f32],
    /// The radius of the ego-nets.
    pub radius: u8,
}
