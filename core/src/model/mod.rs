//! A trained model, read in place.

pub mod attributes;
mod classify;
mod error;
pub mod format;
pub mod head;
mod prediction;
pub mod quantize;
mod stages;

pub use error::{ClassifyError, LoadError};
pub use prediction::Prediction;

use crate::graph::Label;
use attributes::Attributes;
use format::{Input, Section, Sequence, section};
use head::Head;
use stages::Stage;

/// The newest model format that this release reads.
pub const FORMAT_VERSION: u32 = 1;

/// The score that stands for a logit of 1.
pub const SCORE_ONE: i32 = 1 << 12;

/// The response of a node that matches a mask exactly.
pub const RESPONSE_ONE: u16 = 1 << 15;

/// A checked view of a model's bytes. It never changes, so several tasks can share it.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    body: &'a [u8],
    /// The part of the body from the first bank to the last.
    layers: &'a [u8],
    input: Input,
    /// The names of the classes, the labels and the attributes.
    names: [&'a [u8]; 3],
    attributes: Option<Attributes<'a>>,
    head: Head<'a>,
    /// How many labels `input` can give, not counting "unknown".
    input_labels: u16,
    /// The same, once attributes have refined them.
    first_layer_labels: u16,
    masks: usize,
}

impl<'a> Model<'a> {
    /// Checks a model, which may start at any address and be followed by anything, such as the
    /// rest of its flash region.
    ///
    /// # Errors
    /// If the bytes are blank, damaged or too new, or need a feature that is not enabled.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let body = format::body(bytes)?;
        let mut sections = Sequence::<Section<'_>>::new(body);
        let mut found = [None; section::HEAD as usize + 1];
        let (mut previous, mut layers) = (None, 0..0);
        while !sections.is_finished() {
            let start = body.len() - sections.remaining_bytes();
            let Section { id, bytes } = sections.next().ok_or(LoadError::Malformed)?;
            let in_layer = matches!(id, section::BANK | section::QUANTIZER);
            // Ids rise, except that banks and quantizers take turns.
            if previous >= Some(id) && !(in_layer && previous < Some(section::HEAD)) {
                return Err(LoadError::Malformed);
            }
            previous = Some(id);
            if in_layer {
                let start = if layers.is_empty() {
                    start
                } else {
                    layers.start
                };
                layers = start..body.len() - sections.remaining_bytes();
            } else if id < section::FIRST_OPTIONAL {
                *found
                    .get_mut(usize::from(id))
                    .ok_or(LoadError::UnknownSection { id })? = Some(bytes);
            }
        }
        let [
            input,
            classes,
            labels,
            attribute_names,
            attributes,
            _,
            _,
            head,
        ] = found;
        if attributes.is_some() && !cfg!(feature = "attributes") {
            return Err(LoadError::MissingFeature {
                feature: "attributes",
            });
        }
        let names = [classes, labels, attribute_names].map(Option::unwrap_or_default);
        let mut model = Self::assemble(body, body.get(layers), names, [input, attributes, head])
            .ok_or(LoadError::Malformed)?;
        model.masks = model.check_layers()?;
        let classes = count_names(names[0]).ok_or(LoadError::Malformed)?;
        model
            .head
            .check(model.masks, classes)
            .ok_or(LoadError::Malformed)?;
        Ok(model)
    }

    /// Reads the sections that occur once, and checks those that label the nodes.
    fn assemble(
        body: &'a [u8],
        layers: Option<&'a [u8]>,
        names: [&'a [u8]; 3],
        [input, attributes, head]: [Option<&'a [u8]>; 3],
    ) -> Option<Self> {
        let input = postcard::from_bytes(input?).ok()?;
        let vocabulary = count_names(names[1])?;
        let input_labels = match input {
            Input::Labels => u16::try_from(vocabulary).ok()?,
            Input::Degrees { cap } => cap.checked_add(1)?,
            Input::Uniform => 1,
        };
        let attributes: Option<Attributes<'_>> = match attributes {
            Some(bytes) if cfg!(feature = "attributes") => Some(postcard::from_bytes(bytes).ok()?),
            _ => None,
        };
        let clusters = attributes.map_or(Some(1), |stage| stage.check())?;
        (count_names(names[2])? == attributes.map_or(0, |stage| stage.count())).then_some(())?;
        Some(Self {
            body,
            layers: layers?,
            input,
            names,
            attributes,
            head: postcard::from_bytes(head?).ok()?,
            input_labels,
            first_layer_labels: u16::try_from(usize::from(input_labels) * clusters).ok()?,
            masks: 0,
        })
    }

    /// Checks every bank and quantizer, and counts the masks.
    fn check_layers(&self) -> Result<usize, LoadError> {
        let (mut masks, mut layers) = (0, 1);
        let mut stages = self.stages();
        while let Some(stage) = stages.next_stage()? {
            match stage {
                Stage::Bank(plugin, bank) => {
                    (plugin.check)(&bank).ok_or(LoadError::Malformed)?;
                    masks += bank.masks;
                }
                Stage::Quantizer(_) => layers += 1,
            }
            if masks > format::MAX_MASKS || layers > format::MAX_LAYERS {
                return Err(LoadError::Malformed);
            }
        }
        Ok(masks)
    }

    /// The length of the model in bytes, without whatever followed it.
    #[must_use]
    pub fn model_bytes(&self) -> usize {
        format::HEADER_BYTES + self.body.len()
    }

    /// The number of classes.
    #[must_use]
    pub fn class_count(&self) -> usize {
        self.head.classes.len() / 8
    }

    /// The number of masks in all layers together.
    #[must_use]
    pub fn mask_count(&self) -> usize {
        self.masks
    }

    /// The number of attributes that each node must have; 0 for most models.
    #[must_use]
    pub fn attribute_count(&self) -> usize {
        self.attribute_stage().map_or(0, |stage| stage.count())
    }

    /// The classes, spelled as in the training data.
    #[must_use]
    pub fn class_names(&self) -> Names<'a> {
        Names(Sequence::new(self.names[0]))
    }

    /// The vocabulary, from `Label(0)` on. It is empty for a model that ignores labels.
    #[must_use]
    pub fn label_names(&self) -> Names<'a> {
        Names(Sequence::new(self.names[1]))
    }

    /// The attributes that each node must have, in order.
    #[must_use]
    pub fn attribute_names(&self) -> Names<'a> {
        Names(Sequence::new(self.names[2]))
    }

    /// The label of a name, if the model was trained with it.
    #[must_use]
    pub fn label(&self, name: &str) -> Option<Label> {
        let position =
            Sequence::<&[u8]>::new(self.names[1]).position(|known| known == name.as_bytes())?;
        u16::try_from(position).ok().map(Label)
    }

    /// A hash of the names and order of the classes, labels and attributes.
    ///
    /// Firmware with those numbers compiled in compares this with the constant from `gknn export`
    /// before it trusts a new model.
    #[must_use]
    pub fn fingerprint(&self) -> u32 {
        let [classes, labels, attributes] = self.names;
        // No text holds this byte.
        format::checksum(&[classes, &[0xFF], labels, &[0xFF], attributes])
    }

    /// The attribute stage, in a way that lets the compiler drop its code without the feature.
    fn attribute_stage(&self) -> Option<&Attributes<'a>> {
        self.attributes
            .as_ref()
            .filter(|_| cfg!(feature = "attributes"))
    }
}

/// Names from a model, in order.
#[derive(Clone, Debug)]
pub struct Names<'a>(Sequence<'a, &'a [u8]>);

impl<'a> Iterator for Names<'a> {
    type Item = &'a str;

    // Text is checked here and not on loading, so firmware that prints no names pays nothing.
    fn next(&mut self) -> Option<&'a str> {
        self.0
            .next()
            .map(|name| str::from_utf8(name).unwrap_or("\u{FFFD}"))
    }
}

fn count_names(bytes: &[u8]) -> Option<usize> {
    let mut names = Sequence::<&[u8]>::new(bytes);
    let count = names.by_ref().count();
    names.is_finished().then_some(count)
}
