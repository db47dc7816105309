//! A trained model on the host: its bytes, what they say, and scoring through the core.

pub(crate) mod blueprint;
mod describe;
pub(crate) mod head;
pub(crate) mod mask;

use std::io::Read;
use std::path::Path;

use gknn_core::internal::format::{self, Section, Sequence, section};
use gknn_core::{LoadError, Prediction};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use describe::Bank;
pub use mask::Mask;

use crate::data::{Columns, Dataset, Graph, ReadOptions};
use crate::input::Translation;
use crate::{Error, Result};

/// The largest model file that is read.
const MAX_MODEL_BYTES: u64 = 256 << 20;

/// How the training data was read, and the size of its largest graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub columns: Columns,
    pub most_nodes: usize,
    pub most_edges: usize,
}

/// A model file, checked.
#[derive(Clone, Debug)]
pub struct Model {
    bytes: Vec<u8>,
    banks: Vec<Bank>,
    pub(crate) origin: Origin,
}

/// What the core said of one graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The class, as a position in [`Model::class_names`].
    pub class: usize,
    /// Each class's logit, times [`gknn_core::SCORE_ONE`].
    pub scores: Vec<i32>,
    /// Each class's probability.
    pub probabilities: Vec<f32>,
    /// How many nodes had a label that the model does not know.
    pub unknown_labels: usize,
}

impl Outcome {
    /// The probability of the chosen class.
    pub fn confidence(&self) -> f32 {
        self.probabilities[self.class]
    }
}

impl From<Prediction<'_>> for Outcome {
    fn from(prediction: Prediction<'_>) -> Self {
        Self {
            class: prediction.class(),
            scores: prediction.scores().to_vec(),
            probabilities: prediction.probabilities().collect(),
            unknown_labels: prediction.unknown_labels(),
        }
    }
}

impl Model {
    /// Reads a model file.
    ///
    /// # Errors
    /// If it cannot be read, or is no whole model that this release knows.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_MODEL_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| Error::in_file(path, cause))?;
        Self::from_bytes(bytes).map_err(|cause| Error::in_file(path, cause))
    }

    /// Checks a model's bytes. Any that follow the model are dropped.
    ///
    /// # Errors
    /// If they are no whole model that this release knows.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Result<Self> {
        let length = gknn_core::Model::from_bytes(&bytes)
            .map_err(Error::input)?
            .model_bytes();
        bytes.truncate(length);
        let mut model = Self {
            bytes,
            banks: Vec::new(),
            origin: Origin::default(),
        };
        let origin = model
            .section(section::ORIGIN)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        (model.banks, model.origin) = describe::banks(&model)
            .zip(origin)
            .ok_or_else(|| Error::input(LoadError::Malformed))?;
        Ok(model)
    }

    /// The model file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The model as a device sees it.
    pub fn core(&self) -> gknn_core::Model<'_> {
        gknn_core::Model::from_bytes(&self.bytes).expect("checked when the model was made")
    }

    /// The classes, spelled as in the training data.
    pub fn class_names(&self) -> Vec<String> {
        self.core().class_names().map(str::to_owned).collect()
    }

    /// Each kernel with its masks, layer by layer, in the order in which the core numbers masks.
    pub fn banks(&self) -> &[Bank] {
        &self.banks
    }

    /// The scratch space for any graph within the most nodes and the most edges seen in training.
    pub fn scratch_bytes(&self) -> usize {
        self.core()
            .scratch_bytes(self.origin.most_nodes, self.origin.most_edges)
    }

    /// `given`, completed with the way that the training data was read.
    pub fn read_options(&self, given: ReadOptions) -> ReadOptions {
        given.or_remembered(&self.origin.columns)
    }

    /// Classifies every record through the core.
    ///
    /// # Errors
    /// If the data lacks the labels or attributes that the model reads.
    pub fn classify(&self, data: &Dataset) -> Result<Vec<Outcome>> {
        self.for_each_graph(data, |core, graph, scratch| {
            Ok(core.classify(graph.view(), scratch)?.into())
        })
    }

    /// Runs `each` in parallel on every record's graph, in the model's terms, with enough scratch.
    pub(crate) fn for_each_graph<T: Send>(
        &self,
        data: &Dataset,
        each: impl Fn(&gknn_core::Model<'_>, &Graph, &mut [u8]) -> Result<T, gknn_core::ClassifyError>
        + Sync,
    ) -> Result<Vec<T>> {
        let (core, translation) = (self.core(), self.translation(data)?);
        data.records
            .par_iter()
            .map_init(Vec::new, |scratch: &mut Vec<u8>, record| {
                let graph = translation.graph(&record.graph);
                let refuse = |cause: &dyn std::fmt::Display| {
                    Error::input(format_args!("graph {}: {cause}", record.id))
                };
                let needed = core.scratch_bytes(graph.labels.len(), graph.edges.len());
                if needed > MAX_SCRATCH_BYTES {
                    return Err(refuse(
                        &"this model's kernels would pass the limit of 512 MB of scratch on it",
                    ));
                }
                scratch.resize(needed.max(scratch.len()).max(ROOMY_SCRATCH_BYTES), 0);
                each(&core, &graph, scratch).map_err(|cause| refuse(&cause))
            })
            .collect::<Vec<Result<T>>>()
            .into_iter()
            .collect()
    }

    /// Restates the dataset's graphs with this model's labels and attributes.
    pub(crate) fn translation(&self, data: &Dataset) -> Result<Translation> {
        let core = self.core();
        let [labels, attributes] = [core.label_names(), core.attribute_names()]
            .map(|names| names.map(str::to_owned).collect::<Vec<_>>());
        Translation::new(data, &labels, &attributes)
    }

    pub(crate) fn sections(&self) -> Sequence<'_, Section<'_>> {
        Sequence::new(&self.bytes[format::HEADER_BYTES..])
    }

    /// The content of the first section with this id.
    pub(crate) fn section(&self, id: u16) -> Option<&[u8]> {
        self.sections()
            .find(|section| section.id == id)
            .map(|section| section.bytes)
    }
}

/// With this much scratch, `wl` takes its quick way on small graphs.
const ROOMY_SCRATCH_BYTES: usize = 8192;
/// The most scratch space that the host gives one graph.
const MAX_SCRATCH_BYTES: usize = 512 << 20;

pub(crate) fn to_postcard(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("the wire types are plain data")
}
