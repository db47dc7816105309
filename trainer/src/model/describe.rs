//! What a model says for people: its kernels, its masks, and the names of their labels.

use gknn_core::internal::KERNEL_NAMES;
use gknn_core::internal::attributes::Attributes;
use gknn_core::internal::format::{Input, Sequence, StoredBank, section};
use serde::{Deserialize, Serialize};

use super::{Mask, Model};

/// A kernel in a layer, with its masks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bank {
    /// The layer, from 0.
    pub layer: usize,
    /// The kernel's name, which is also the core's Cargo feature for it.
    pub kernel: &'static str,
    /// The kernel with its parameters.
    pub spec: String,
    /// The radius of the ego-nets; a rooted mask has its own.
    pub radius: u8,
    /// Whether each mask's node 0 is compared with the ego-net's center.
    pub rooted: bool,
    /// Whether the masks' labels mean anything.
    pub labeled: bool,
    /// The masks.
    pub masks: Vec<Mask>,
}

/// One bank's part of the masks section.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredMasks<'a> {
    /// The spec, less the kernel's name.
    pub parameters: &'a str,
    pub rooted: bool,
    pub labeled: bool,
    /// The packed masks, from the lowest bit of each byte.
    pub bits: &'a [u8],
}

pub(super) fn banks(model: &Model) -> Option<Vec<Bank>> {
    let mut stored_masks = Sequence::<StoredMasks<'_>>::new(model.section(section::MASKS)?);
    let (mut banks, mut layer) = (Vec::new(), 0);
    let mut labels = model.try_label_names(0)?.len();
    for section in model.sections() {
        if section.id == section::QUANTIZER {
            let width: usize = banks
                .iter()
                .filter(|bank: &&Bank| bank.layer == layer)
                .map(|bank| bank.masks.len())
                .sum();
            (layer, labels) = (layer + 1, section.bytes.len() / width);
        } else if section.id == section::BANK {
            let bank: StoredBank<'_> = postcard::from_bytes(section.bytes).ok()?;
            let StoredMasks {
                parameters,
                rooted,
                labeled,
                bits,
            } = stored_masks.next()?;
            let mut bits = bits
                .iter()
                .flat_map(|byte| (0..8).map(move |place| byte >> place & 1 == 1));
            let known = |mask: &Mask| mask.labels.iter().all(|&label| usize::from(label) < labels);
            let masks = (0..bank.masks)
                .map(|_| Mask::unpack(&mut bits).filter(known))
                .collect::<Option<_>>()?;
            let kernel = KERNEL_NAMES[usize::from(bank.kernel)];
            let spec = format!("{kernel}{parameters}");
            banks.push(Bank {
                layer,
                kernel,
                spec,
                radius: bank.radius,
                rooted,
                labeled,
                masks,
            });
        }
    }
    Some(banks)
}

impl Model {
    /// What the labels in a layer's masks stand for: the data's own names, degrees, or clusters.
    pub fn label_names(&self, layer: usize) -> Vec<String> {
        self.try_label_names(layer).unwrap_or_default()
    }

    fn try_label_names(&self, layer: usize) -> Option<Vec<String>> {
        if let Some(before) = layer.checked_sub(1) {
            let centroids = self
                .sections()
                .filter(|section| section.id == section::QUANTIZER)
                .nth(before)?;
            let width: usize = self
                .banks
                .iter()
                .filter(|bank| bank.layer == before)
                .map(|bank| bank.masks.len())
                .sum();
            return Some(
                (0..centroids.bytes.len() / width)
                    .map(|cluster| format!("#{cluster}"))
                    .collect(),
            );
        }
        let given: Vec<String> = match postcard::from_bytes(self.section(section::INPUT)?).ok()? {
            Input::Labels => self.core().label_names().map(str::to_owned).collect(),
            Input::Degrees { cap } => (0..cap)
                .map(|degree| format!("d{degree}"))
                .chain([format!("d{cap}+")])
                .collect(),
            Input::Uniform => vec![String::new()],
        };
        let Some(attributes) = self.section(section::ATTRIBUTES) else {
            return Some(given);
        };
        let clusters = postcard::from_bytes::<Attributes<'_>>(attributes)
            .ok()?
            .check()?;
        Some(
            given
                .iter()
                .flat_map(|name| (0..clusters).map(move |cluster| format!("{name}#{cluster}")))
                .collect(),
        )
    }

    /// The Cargo features of `gknn-core` that loading this model needs.
    pub fn features(&self) -> Vec<&'static str> {
        let mut features: Vec<&str> = self.banks.iter().map(|bank| bank.kernel).collect();
        features.extend(self.section(section::ATTRIBUTES).map(|_| "attributes"));
        features.sort_unstable();
        features.dedup();
        features
    }
}
