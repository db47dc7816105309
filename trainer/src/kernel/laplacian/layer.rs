//! `flg` and `mlg` in a layer, with the core's `f32` arithmetic across many masks at once.

use gknn_core::internal::Subgraph;
use gknn_core::internal::laplacian::bank::{MAX_LABEL_AXES, MAX_WIDTH, REGULARIZERS, soften};
use gknn_core::internal::laplacian::covariance::Regularizers;
use rand::seq::IndexedRandom;
use rand_core::RngCore;

use super::describe::{Featured, Lens};
use super::nystrom::{self, Level};
use super::table::{OwnedGaussian, Table, Work};
use super::{Base, LowRank, stored};
use crate::kernel::LayerInput;
use crate::kernel::compare::{Compare, Encoded};
use crate::model::Mask;
use crate::vector::{Lanes, Random};
use crate::{Error, Result};

/// Landmarks come from at most this many graphs, so that fitting does not grow with the data.
const FITTED_GRAPHS: usize = 1000;

const MAX_LANDMARKS: usize = 1024;

/// A kernel with its levels fitted.
pub struct Fitted {
    eta: f32,
    gamma: f32,
    softening: u8,
    lens: Lens<f32>,
    /// The number of attributes that are the base features; 0 for labels.
    width: usize,
    label_attributes: Vec<f32>,
    levels: Vec<Level<f32>>,
    radius: u8,
}

fn check_limits(kernel: &LowRank, width: usize) -> Result<()> {
    for (key, value) in [("eta", kernel.eta), ("gamma", kernel.gamma)] {
        if !REGULARIZERS.contains(&(value as f32)) {
            return Err(Error::usage(format_args!(
                "`{key}={value}` is past what a model's 32-bit arithmetic can serve; in a layer, {key} must be from {} to {}",
                REGULARIZERS.start(),
                REGULARIZERS.end()
            )));
        }
    }
    for (key, value, most) in [
        ("rank", kernel.rank, MAX_WIDTH),
        ("landmarks", kernel.landmarks, MAX_LANDMARKS),
    ] {
        if value > most {
            return Err(Error::usage(format_args!(
                "`{key}={value}` is too many for a model; in a layer, {key} must be at most {most}"
            )));
        }
    }
    if width > MAX_WIDTH {
        return Err(Error::input(format_args!(
            "the nodes have {width} attributes, and in a layer `base=attributes` takes {MAX_WIDTH}; choose some with --node-attributes, or use `base=labels`"
        )));
    }
    Ok(())
}

impl Fitted {
    pub fn new(kernel: &LowRank, layer: &LayerInput<'_>, random: &mut Random) -> Result<Self> {
        // Layers after the first have no attributes, and start from their labels.
        let width = match kernel.base {
            Base::Labels => 0,
            Base::Attributes => layer.label_attributes.len() / layer.labels.max(1),
        };
        check_limits(kernel, width)?;
        let (eta, gamma) = (kernel.eta as f32, kernel.gamma as f32);
        let lens = Lens {
            regularizers: Regularizers::new(eta, gamma),
            label_axes: MAX_LABEL_AXES,
        };
        let mut graphs: Vec<Featured<'_, f32>> = (layer.graphs)
            .choose_multiple(random, FITTED_GRAPHS)
            .map(|graph| Featured::base(graph.subgraph(), &graph.attributes, width))
            .collect();
        let (seed, fitted) = (random.next_u64(), graphs.len());
        let levels = nystrom::fit(
            &lens,
            &mut graphs,
            fitted,
            &kernel.radii,
            kernel.rank,
            &|_, classes| classes.draw(kernel.landmarks, seed),
        );
        Ok(Self {
            eta,
            gamma,
            softening: kernel.softening,
            lens,
            width,
            label_attributes: layer.label_attributes.to_vec(),
            levels,
            radius: layer.radius,
        })
    }

    /// The graph with the features of the last level.
    fn embed<'a>(&self, graph: Subgraph<'a>, attributes: &[f32]) -> Featured<'a, f32> {
        let mut featured = Featured::base(graph, attributes, self.width);
        let work = &mut Work::default();
        for level in &self.levels {
            featured.values = level.features(&self.lens, &featured, 0..featured.nodes(), work);
            featured.width = level.rank;
        }
        featured
    }

    /// A mask's Gaussian, before rounding.
    fn whole_mask(&self, mask: &Mask) -> OwnedGaussian<f32> {
        let of_label =
            |&label: &u16| &self.label_attributes[usize::from(label) * self.width..][..self.width];
        let attributes: Vec<f32> = mask.labels.iter().flat_map(of_label).copied().collect();
        self.lens.whole(&self.embed(mask.subgraph(), &attributes))
    }
}

impl Compare for Fitted {
    type Egos = Vec<OwnedGaussian<f32>>;
    type Mask = OwnedGaussian<f32>;
    type Table = Table<f32>;

    fn describe_egos(&self, graph: Subgraph<'_>, attributes: &[f32], _: bool) -> Self::Egos {
        let (featured, nodes) = (self.embed(graph, attributes), graph.labels.len());
        let mut egos = Vec::with_capacity(nodes);
        (self.lens).egos(&featured, 0..nodes, self.radius, |ego| {
            egos.push(ego.into())
        });
        egos
    }

    fn describe_mask(&self, mask: &Mask) -> Self::Mask {
        stored::round(self.whole_mask(mask).view())
    }

    fn arrange(&self, masks: &[Option<&Self::Mask>], table: &mut Table<f32>) {
        *table = Table::new(masks);
    }

    fn respond(&self, egos: &Self::Egos, table: &Table<f32>, responses: &mut [Lanes]) {
        let (groups, work) = (responses.len() / egos.len().max(1), &mut Work::default());
        for (ego, row) in egos.iter().zip(responses.chunks_mut(groups.max(1))) {
            table.overlaps(ego.view(), work, row.as_flattened_mut());
        }
        for response in responses.as_flattened_mut() {
            *response = soften(*response, self.softening);
        }
    }

    fn encode(&self, masks: &[Mask]) -> Result<Encoded> {
        let mut data = [self.eta, self.gamma].map(f32::to_le_bytes).concat();
        data.extend([self.softening, self.width as u8, self.levels.len() as u8]);
        for level in &self.levels {
            stored::write_level(level, &mut data);
        }
        for mask in masks {
            stored::write_gaussian(self.whole_mask(mask).view(), &mut data);
        }
        Ok(Encoded {
            data,
            order: (0..masks.len()).collect(),
        })
    }
}
