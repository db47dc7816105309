//! What a model file holds, and what it needs of a device.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use gknn_core::internal::format::{HEADER_BYTES, section};
use gknn_core::{FORMAT_VERSION, LoadError};
use serde::{Serialize, Serializer};

use super::{counted, grouped, listed};
use crate::model::{Bank, Mask, Model, to_postcard};

/// Whether a file starts as a model does, be it whole, damaged, erased or too new.
pub fn is_model_file(path: &Path) -> bool {
    let mut start = Vec::new();
    // Looking into a pipe would take the bytes from its reader.
    let is_read = path.is_file()
        && File::open(path)
            .and_then(|file| file.take(8).read_to_end(&mut start))
            .is_ok();
    // A table whose first column is `GKNN_score` has the magic too, but text for a version.
    let is_text = start.len() == 8
        && start
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    is_read
        && !is_text
        && !matches!(
            gknn_core::Model::from_bytes(&start),
            Err(LoadError::NotAModel)
        )
}

/// A model in a few facts. It serializes as `gknn inspect MODEL --json` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary {
    format_version: u32,
    pub(super) fingerprint: u32,
    pub(super) classes: Vec<String>,
    node_labels: Vec<String>,
    node_attributes: Vec<String>,
    pub(super) features: Vec<&'static str>,
    pub(super) model_bytes: usize,
    #[serde(serialize_with = "as_map")]
    pub(super) section_bytes: Vec<Part>,
    pub(super) scratch_bytes: usize,
    pub(super) scratch_nodes: usize,
    pub(super) scratch_edges: usize,
    pub(super) masks: Vec<MaskSummary>,
}

/// A share of the model file.
#[derive(Clone, Debug)]
pub(super) struct Part {
    key: &'static str,
    pub title: &'static str,
    pub bytes: usize,
}

fn as_map<S: Serializer>(parts: &[Part], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parts.iter().map(|part| (part.key, part.bytes)))
}

/// A mask, with what its bank says of it.
#[derive(Clone, Debug, Serialize)]
pub(super) struct MaskSummary {
    /// From 1.
    pub layer: usize,
    pub kernel: String,
    /// The radius of the neighborhoods that it is compared with.
    pub level: u8,
    pub root: Option<u16>,
    pub labels: Vec<u16>,
    /// `None` if the kernel ignores labels.
    pub label_names: Option<Vec<String>>,
    pub edges: Vec<[u16; 2]>,
}

impl MaskSummary {
    /// Describes `mask`, given the names of its layer's labels.
    pub fn new(bank: &Bank, names: &[String], mask: &Mask) -> Self {
        let name = |&label: &u16| names.get(usize::from(label)).cloned().unwrap_or_default();
        Self {
            layer: bank.layer + 1,
            kernel: bank.spec.clone(),
            level: if bank.rooted { mask.level } else { bank.radius },
            root: bank.rooted.then_some(0),
            labels: mask.labels.clone(),
            label_names: bank.labeled.then(|| mask.labels.iter().map(name).collect()),
            edges: mask.edges.clone(),
        }
    }
}

impl ModelSummary {
    /// Summarizes a model, with the scratch that its largest training graph needs.
    pub fn new(model: &Model) -> Self {
        Self::with_graph_size(model, model.origin.most_nodes, model.origin.most_edges)
    }

    /// Summarizes a model, with the scratch for graphs of up to this many nodes and edges.
    pub fn with_graph_size(model: &Model, nodes: usize, edges: usize) -> Self {
        let core = model.core();
        let masks = model.banks().iter().flat_map(|bank| {
            let names = model.label_names(bank.layer);
            bank.masks
                .iter()
                .map(move |mask| MaskSummary::new(bank, &names, mask))
        });
        Self {
            format_version: FORMAT_VERSION,
            fingerprint: core.fingerprint(),
            classes: model.class_names(),
            node_labels: core.label_names().map(str::to_owned).collect(),
            node_attributes: core.attribute_names().map(str::to_owned).collect(),
            features: model.features(),
            model_bytes: core.model_bytes(),
            section_bytes: parts(model),
            scratch_bytes: core.scratch_bytes(nodes, edges),
            scratch_nodes: nodes,
            scratch_edges: edges,
            masks: masks.collect(),
        }
    }

    /// A line for each run of masks with one layer and kernel.
    pub(super) fn kernels(&self) -> Vec<String> {
        let describe = |masks: &[MaskSummary]| {
            let (first, count) = (&masks[0], counted(masks.len(), "mask"));
            let most = counted(
                masks
                    .iter()
                    .map(|mask| mask.labels.len())
                    .fold(0, usize::max),
                "node",
            );
            let radius = first
                .root
                .map_or(format!(", radius {}", first.level), |_| String::new());
            format!(
                "layer {}, {}{radius}: {count} of up to {most}",
                first.layer, first.kernel
            )
        };
        self.masks
            .chunk_by(|a, b| (a.layer, &a.kernel) == (b.layer, &b.kernel))
            .map(describe)
            .collect()
    }
}

/// Where the bytes go. The parts sum to the file's size.
fn parts(model: &Model) -> Vec<Part> {
    use section::*;
    const KINDS: [(&str, &str, &[u16]); 7] = [
        ("mlp", "MLP weights", &[HEAD]),
        ("kernels", "Kernel tables", &[BANK]),
        ("quantizers", "Centroids between layers", &[QUANTIZER]),
        (
            "attributes",
            "Attribute scales and centroids",
            &[ATTRIBUTES],
        ),
        ("masks", "Masks as graphs", &[MASKS]),
        (
            "names",
            "Class, label and attribute names",
            &[CLASS_NAMES, LABEL_NAMES, ATTRIBUTE_NAMES],
        ),
        ("other", "Header and data options", &[]),
    ];
    let mut parts = KINDS.map(|(key, title, _)| Part {
        key,
        title,
        bytes: 0,
    });
    let other = KINDS.len() - 1;
    parts[other].bytes = HEADER_BYTES;
    for section in model.sections() {
        let kind = KINDS
            .iter()
            .position(|(_, _, ids)| ids.contains(&section.id));
        parts[kind.unwrap_or(other)].bytes += to_postcard(&section).len();
    }
    parts.into()
}

impl fmt::Display for ModelSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, names) in [
            ("Classes:", &self.classes),
            ("Node labels:", &self.node_labels),
            ("Attributes:", &self.node_attributes),
        ] {
            match names.len() {
                0 => writeln!(f, "{title:16}none")?,
                count => writeln!(f, "{title:16}{count} ({})", listed(names))?,
            }
        }
        writeln!(f, "Masks:          {}", self.masks.len())?;
        for line in self.kernels() {
            writeln!(f, "  {line}")?;
        }
        writeln!(f, "Flash:          {}", counted(self.model_bytes, "byte"))?;
        for Part { title, bytes, .. } in self.section_bytes.iter().filter(|part| part.bytes > 0) {
            let share = 100.0 * *bytes as f64 / self.model_bytes as f64;
            writeln!(f, "  {title:33}{:>8} {share:5.1}%", grouped(*bytes))?;
        }
        writeln!(
            f,
            "Scratch RAM:    {} for graphs of up to {} and {}",
            counted(self.scratch_bytes, "byte"),
            counted(self.scratch_nodes, "node"),
            counted(self.scratch_edges, "edge"),
        )?;
        writeln!(f, "Core features:  {}", self.features.join(", "))?;
        writeln!(f, "Fingerprint:    {:#010x}", self.fingerprint)?;
        writeln!(f, "Format version: {}", self.format_version)
    }
}
