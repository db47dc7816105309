//! The options that `train` and `cv` share.

use gknn_trainer::Result;
use gknn_trainer::kernel::KernelSpec;
use gknn_trainer::train::{Activation, PerGraph, Preset, Stage, TrainOptions};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Training")]
pub struct TrainingOptions {
    /// The defaults for the other options
    #[arg(long, value_enum, default_value_t)]
    preset: Preset,
    /// A kernel, as NAME or NAME:KEY=VALUE,KEY=VALUE; repeat it to mix kernels
    #[arg(long = "kernel", value_name = "SPEC", long_help = kernel_help())]
    pub kernels: Vec<KernelSpec>,
    /// Masks per layer, shared among its kernels
    #[arg(long, value_name = "N")]
    masks: Option<usize>,
    /// The most nodes in a mask
    #[arg(long, value_name = "N")]
    mask_nodes: Option<usize>,
    /// The radius of the ego-nets
    #[arg(long, value_name = "N")]
    radius: Option<usize>,
    /// Layers of masks
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// Labels that k-means makes, between layers and of node attributes
    #[arg(long, value_name = "N")]
    centroids: Option<usize>,
    /// Hidden units in the MLP
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// The most epochs
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Stop after this many epochs with no gain on validation; 0 never stops early
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
    /// Graphs on which an edit must hold; 32 judges it on one batch, as the paper does
    #[arg(long, value_name = "N")]
    trial_graphs: Option<usize>,
    /// The weight of the JSD loss, which keeps masks apart
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    jsd_weight: Option<f32>,
    /// The function of the hidden units
    #[arg(long, value_enum, default_value_t)]
    activation: Activation,
    /// What to remove from each graph's node attributes, for coordinates that drift
    #[arg(long, value_enum, default_value_t, value_name = "WHAT")]
    per_graph: PerGraph,
    /// Leave the masks as they start, with no edits
    #[arg(long)]
    freeze_masks: bool,
    /// Leave out a stage of the default preset, to see what it adds
    #[arg(long, value_enum, value_name = "STAGE")]
    without: Vec<Stage>,
    /// The most bytes in the model file; 16K is 16,384
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    flash: Option<usize>,
    /// The most bytes of scratch for the largest training graph
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    ram: Option<usize>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

type Setter = fn(TrainOptions, usize) -> TrainOptions;

impl TrainingOptions {
    /// The options as the library takes them, not yet checked against what a device can run.
    pub fn train_options(&self) -> TrainOptions {
        let mut options = TrainOptions::default()
            .preset(self.preset)
            .activation(self.activation)
            .per_graph(self.per_graph)
            .freeze_masks(self.freeze_masks)
            .seed(self.seed);
        let numbers: [(Option<usize>, Setter); 11] = [
            (self.masks, TrainOptions::masks),
            (self.mask_nodes, TrainOptions::mask_nodes),
            (self.radius, TrainOptions::radius),
            (self.layers, TrainOptions::layers),
            (self.centroids, TrainOptions::centroids),
            (self.hidden, TrainOptions::hidden),
            (self.epochs, TrainOptions::epochs),
            (self.patience, TrainOptions::patience),
            (self.trial_graphs, TrainOptions::trial_graphs),
            (self.flash, TrainOptions::flash_bytes),
            (self.ram, TrainOptions::ram_bytes),
        ];
        for (number, set) in numbers {
            options = number.into_iter().fold(options, set);
        }
        options = self
            .jsd_weight
            .into_iter()
            .fold(options, TrainOptions::jsd_weight);
        options = self
            .without
            .iter()
            .copied()
            .fold(options, TrainOptions::without);
        self.kernels
            .iter()
            .cloned()
            .fold(options, TrainOptions::kernel)
    }
}

/// The help of `--kernel`, with every kernel and its defaults.
pub fn kernel_help() -> String {
    let specs: Vec<String> = KernelSpec::all()
        .iter()
        .map(|spec| format!("  {spec}"))
        .collect();
    format!(
        "A kernel, as NAME or NAME:KEY=VALUE,KEY=VALUE. With their defaults:\n{}",
        specs.join("\n")
    )
}

/// A size such as `4096`, `4K`, `1.5 KB` or `1M`.
fn bytes(text: &str) -> Result<usize, String> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit {
        "" | "B" => Some(1.0),
        "K" | "KB" | "KIB" => Some(1024.0),
        "M" | "MB" | "MIB" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let size = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(unit)
        .filter(|&(number, unit)| number >= 0.0 && (unit > 1.0 || !text.contains('.')));
    size.map(|(number, unit)| (number * unit) as usize)
        .ok_or("write a size as 4096, 4K or 1M".to_owned())
}

#[test]
fn sizes_are_read_as_people_type_them() {
    assert_eq!(
        ["4096", "4k", "4 KB", "0.5M"].map(|text| bytes(text).unwrap()),
        [4096, 4096, 4096, 524_288]
    );
    assert!(
        ["", "K", "-1", "4G", "16.384"]
            .iter()
            .all(|text| bytes(text).is_err())
    );
}
