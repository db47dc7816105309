//! The settings of a DRD run, from the preset and the user's options.

use gknn_core::internal::head::{Activation, Pooling};

use crate::kernel::KernelSpec;
use crate::train::{Preset, TrainOptions, knob};

#[derive(Clone, Debug)]
pub struct Plan {
    pub kernels: Vec<KernelSpec>,
    pub layers: usize,
    /// Per layer.
    pub masks: usize,
    pub mask_nodes: usize,
    pub radius: u8,
    pub centroids: usize,
    pub hidden: usize,
    pub activation: Activation,
    pub pooling: Pooling,
    pub epochs: usize,
    pub patience: usize,
    pub rate: f32,
    pub weight_decay: f32,
    pub jsd_weight: f32,
    pub frozen: bool,
    /// Whether to depart from the paper: masks start as ego-nets of the data, the MLP gets
    /// standardized inputs and the graph's size, and edits are judged on many batches, with
    /// a curvature term.
    pub mended: bool,
}

impl Plan {
    /// The plan, with `masks` in place of the preset's own number.
    pub fn new(options: &TrainOptions, masks: Option<usize>) -> Self {
        let mended = options.preset == Preset::Default;
        let mut kernels = options.kernels.clone();
        if kernels.is_empty() {
            kernels.push("wl".parse().expect("a valid spec"));
        }
        let masks = options
            .masks
            .or(masks)
            .unwrap_or(if mended { 32 } else { 16 });
        Self {
            kernels,
            layers: options.layers.unwrap_or(1),
            masks,
            mask_nodes: options.mask_nodes.unwrap_or(if mended { 8 } else { 6 }),
            radius: options.radius.unwrap_or(if mended { 2 } else { 3 }) as u8,
            centroids: options.centroids.unwrap_or(16),
            hidden: options.hidden.unwrap_or(masks),
            activation: options.activation.into(),
            pooling: if mended && knob("ROOT", 1.0) > 0.0 {
                Pooling::RootMean
            } else {
                Pooling::Sum
            },
            epochs: options.epochs.unwrap_or(if mended { 300 } else { 1000 }),
            patience: options.patience.unwrap_or(if mended { 60 } else { 200 }),
            rate: if mended { knob("RATE", 3e-3) } else { 1e-3 },
            weight_decay: if mended { knob("WD", 0.03) } else { 0.0 },
            jsd_weight: options.jsd_weight.unwrap_or(1e-4),
            frozen: options.freeze_masks,
            mended,
        }
    }
}
