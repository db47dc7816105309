//! What a user can ask of training.

use gknn_core::internal::format::{MAX_LAYERS, MAX_MASKS};
use gknn_core::internal::quantize::MAX_CENTROIDS;
use gknn_core::internal::{MAX_RADIUS, attributes, head};

use crate::kernel::KernelSpec;
use crate::model::Model;
use crate::model::mask::MAX_MASK_NODES;
use crate::{Error, Result};

/// A set of defaults, which every other option overrides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Preset {
    /// The best model that fits a small chip
    #[default]
    Default,
    /// The baseline of the GKNN paper
    Paper,
}

/// The function of the MLP's hidden units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Activation {
    /// max(0, x)
    #[default]
    Relu,
    /// 1 / (1 + exp(-x))
    Sigmoid,
}

/// What is removed from each graph's attributes, for coordinates that drift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum PerGraph {
    /// Nothing
    #[default]
    Keep,
    /// The position of the bounding box
    Center,
    /// The position and the size of the bounding box
    CenterAndScale,
}

/// A stage of the default preset that can be left out, to see what it adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Stage {
    /// Choosing among the kernels by cross-validation on the training graphs
    KernelChoice,
    /// The teacher and its synthetic graphs
    Teacher,
}

/// Training options. Whatever is left unset comes from the preset.
///
/// ```
/// use gknn_trainer::train::{Preset, TrainOptions};
///
/// let options = TrainOptions::default().preset(Preset::Paper).kernel("wl:h=2".parse()?).masks(8);
/// options.check()?;
/// # Ok::<(), gknn_trainer::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TrainOptions {
    pub(crate) preset: Preset,
    pub(crate) kernels: Vec<KernelSpec>,
    pub(crate) masks: Option<usize>,
    pub(crate) mask_nodes: Option<usize>,
    pub(crate) radius: Option<usize>,
    pub(crate) layers: Option<usize>,
    pub(crate) centroids: Option<usize>,
    pub(crate) hidden: Option<usize>,
    pub(crate) epochs: Option<usize>,
    pub(crate) patience: Option<usize>,
    pub(crate) trial_graphs: Option<usize>,
    pub(crate) jsd_weight: Option<f32>,
    pub(crate) activation: Activation,
    pub(crate) per_graph: PerGraph,
    pub(crate) freeze_masks: bool,
    pub(crate) without: Vec<Stage>,
    pub(crate) flash_bytes: Option<usize>,
    pub(crate) ram_bytes: Option<usize>,
    pub(crate) labels_from: Option<Model>,
    pub(crate) seed: u64,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $name.into();
            self
        }
    )*};
}

impl TrainOptions {
    setters! {
        /// The defaults for everything else.
        preset: Preset,
        /// The number of masks in a layer, shared among its kernels.
        masks: usize,
        /// The most nodes in a mask.
        mask_nodes: usize,
        /// The radius of the ego-nets.
        radius: usize,
        /// The number of layers.
        layers: usize,
        /// The number of labels that k-means makes, between layers and of attributes.
        centroids: usize,
        /// The number of hidden units in the MLP.
        hidden: usize,
        /// The most epochs.
        epochs: usize,
        /// Stops after this many epochs with no gain on validation; 0 never stops early.
        patience: usize,
        /// The graphs on which an edit must hold before it is made. With 32 or fewer, one batch
        /// decides by eq. 6 alone, as in the letter of the paper.
        trial_graphs: usize,
        /// The weight of the JSD loss, which keeps masks apart.
        jsd_weight: f32,
        /// The function of the hidden units.
        activation: Activation,
        /// What is removed from each graph's attributes.
        per_graph: PerGraph,
        /// Leaves the masks as they start, with no DRD.
        freeze_masks: bool,
        /// The most bytes in the model file.
        flash_bytes: usize,
        /// The most bytes of scratch for the largest training graph.
        ram_bytes: usize,
        /// Keeps the numbers of an earlier model's labels and classes.
        labels_from: Model,
        /// The seed of every random choice.
        seed: u64,
    }

    /// Adds a kernel to every layer, in place of the preset's own.
    #[must_use]
    pub fn kernel(mut self, kernel: KernelSpec) -> Self {
        self.kernels.push(kernel);
        self
    }

    /// Leaves out a stage of the default preset.
    #[must_use]
    pub fn without(mut self, stage: Stage) -> Self {
        self.without.push(stage);
        self
    }

    /// Checks what can be checked without data.
    ///
    /// # Errors
    /// If an option is out of its range, or a kernel cannot run on a device.
    pub fn check(&self) -> Result<()> {
        let layers = self.layers.unwrap_or(1).clamp(1, MAX_LAYERS);
        for (option, value, range) in [
            ("--layers", self.layers, 1..=MAX_LAYERS),
            (
                "--masks",
                self.masks,
                self.kernels.len().max(1)..=MAX_MASKS / layers,
            ),
            ("--mask-nodes", self.mask_nodes, 1..=MAX_MASK_NODES),
            ("--radius", self.radius, 0..=MAX_RADIUS.into()),
            ("--centroids", self.centroids, 1..=MAX_CENTROIDS),
            ("--hidden", self.hidden, 1..=head::MAX_HIDDEN),
            ("--trial-graphs", self.trial_graphs, 1..=1_000_000),
            ("--epochs", self.epochs, 1..=1_000_000),
        ] {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (low, high) = range.into_inner();
                return Err(Error::usage(format_args!(
                    "{option} must be from {low} to {high}, not {value}"
                )));
            }
        }
        if let Some(weight) = self
            .jsd_weight
            .filter(|weight| !(0.0..=1e6).contains(weight))
        {
            return Err(Error::usage(format_args!(
                "--jsd-weight must be from 0 to 1000000, not {weight}"
            )));
        }
        if self.kernels.len() > MAX_KERNELS {
            return Err(Error::usage(format_args!(
                "a layer can mix at most {MAX_KERNELS} kernels"
            )));
        }
        match self.kernels.iter().find(|kernel| kernel.id().is_none()) {
            Some(kernel) => Err(Error::usage(format_args!(
                "kernel `{}` does not run on a device, so a model cannot use it; those that do are {}",
                kernel.name(),
                gknn_core::internal::KERNEL_NAMES.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

const MAX_KERNELS: usize = 16;

impl From<Activation> for head::Activation {
    fn from(activation: Activation) -> Self {
        match activation {
            Activation::Relu => Self::Relu,
            Activation::Sigmoid => Self::Sigmoid,
        }
    }
}

impl From<PerGraph> for attributes::PerGraph {
    fn from(per_graph: PerGraph) -> Self {
        match per_graph {
            PerGraph::Keep => Self::Keep,
            PerGraph::Center => Self::Center,
            PerGraph::CenterAndScale => Self::CenterAndScale,
        }
    }
}
