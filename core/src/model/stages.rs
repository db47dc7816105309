//! Walks a model's layers: banks, with a quantizer wherever a layer ends.

use super::format::{Section, Sequence, StoredBank, section};
use super::{LoadError, Model, quantize};
use crate::kernel::{Bank, KERNEL_NAMES, MAX_RADIUS, Plugin};

pub(super) enum Stage<'a> {
    Bank(&'static Plugin, Bank<'a>),
    /// Centroids, with a byte for each mask of the layer that they end.
    Quantizer(&'a [u8]),
}

#[derive(Clone)]
pub(super) struct Stages<'a> {
    sections: Sequence<'a, Section<'a>>,
    /// The labels of the current layer's input, counting "unknown".
    labels: usize,
    /// Attributes per node; only the first layer has any.
    attributes: usize,
    /// The masks seen so far in the current layer.
    width: usize,
}

impl<'a> Model<'a> {
    pub(super) fn stages(&self) -> Stages<'a> {
        Stages {
            sections: Sequence::new(self.layers),
            labels: usize::from(self.first_layer_labels) + 1,
            attributes: self.attribute_count(),
            width: 0,
        }
    }
}

impl<'a> Stages<'a> {
    #[inline(never)]
    pub fn next_stage(&mut self) -> Result<Option<Stage<'a>>, LoadError> {
        let Some(Section { id, bytes }) = self.sections.next() else {
            return Ok(None);
        };
        if id == section::QUANTIZER {
            self.labels = quantize::count(bytes, self.width).ok_or(LoadError::Malformed)? + 1;
            (self.attributes, self.width) = (0, 0);
            return Ok(Some(Stage::Quantizer(bytes)));
        }
        let StoredBank {
            kernel,
            radius,
            masks,
            data,
        } = postcard::from_bytes(bytes).map_err(|_| LoadError::Malformed)?;
        let plugin =
            Plugin::find(kernel).ok_or_else(|| match KERNEL_NAMES.get(usize::from(kernel)) {
                Some(feature) => LoadError::MissingFeature { feature },
                None => LoadError::UnknownKernel { id: kernel },
            })?;
        if masks == 0 || radius > MAX_RADIUS {
            return Err(LoadError::Malformed);
        }
        let masks = usize::from(masks);
        self.width += masks;
        Ok(Some(Stage::Bank(
            plugin,
            Bank {
                radius,
                masks,
                labels: self.labels,
                attributes: self.attributes,
                data,
            },
        )))
    }
}
