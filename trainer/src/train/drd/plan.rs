//! The settings of a DRD run, from the preset and the user's options.

use gknn_core::internal::head::{Activation, Pooling};

use crate::kernel::KernelSpec;
use crate::train::{DEFAULT_JSD_WEIGHT, Preset, TrainOptions};

pub const BATCH: usize = 32;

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
    /// The graphs on which an edit must hold.
    pub trial_graphs: usize,
    /// The default preset's ways: masks start as ego-nets, and the MLP is told the graph's size.
    pub from_data: bool,
}

impl Plan {
    /// The plan, with `masks` in place of the preset's own number.
    pub fn new(options: &TrainOptions, masks: Option<usize>) -> Self {
        let paper = options.preset == Preset::Paper;
        let mut kernels = options.kernels.clone();
        if kernels.is_empty() {
            kernels.push("wl".parse().expect("a valid spec"));
        }
        let masks = options
            .masks
            .or(masks)
            .unwrap_or(if paper { 16 } else { 32 });
        Self {
            kernels,
            layers: options.layers.unwrap_or(1),
            masks,
            mask_nodes: options.mask_nodes.unwrap_or(if paper { 6 } else { 8 }),
            radius: options.radius.unwrap_or(if paper { 3 } else { 2 }) as u8,
            centroids: options.centroids.unwrap_or(16),
            hidden: options.hidden.unwrap_or(masks),
            activation: options.activation.into(),
            pooling: if paper {
                Pooling::Sum
            } else {
                Pooling::RootMean
            },
            epochs: options.epochs.unwrap_or(if paper { 1000 } else { 300 }),
            patience: options.patience.unwrap_or(if paper { 150 } else { 60 }),
            rate: if paper { 1e-3 } else { 3e-3 },
            weight_decay: if paper { 0.0 } else { 0.03 },
            jsd_weight: options.jsd_weight.unwrap_or(DEFAULT_JSD_WEIGHT),
            frozen: options.freeze_masks,
            trial_graphs: options.trial_graphs.unwrap_or(4096),
            from_data: !paper,
        }
    }

    /// Whether edits are judged with a curvature term, which is a departure from the paper.
    ///
    /// Where the MLP fits the present masks, eq. 6 is as likely to be below zero as above for any
    /// edit, however useful the mask that it spoils. Masks then wander, and learn nothing.
    pub fn is_curved(&self) -> bool {
        self.trial_graphs > BATCH
    }
}
