//! The choices of `gknn export`.

use super::{image, source};
use crate::model::Model;
use crate::{Error, Result};

/// Where the example firmware looks for a model, on its Arm boards.
const EXAMPLE_ADDRESS: u32 = 0x2_0000;

/// What to write a model as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// A C99 header
    C,
    /// A Rust module
    Rust,
    /// An Intel HEX image
    Hex,
    /// A UF2 image
    Uf2,
}

/// How to export a model. A setting that the format has no use for is ignored.
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    format: Format,
    name: String,
    nodes: Option<usize>,
    edges: Option<usize>,
    address: Option<u32>,
    family: u32,
}

impl Export {
    /// The defaults for a format.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            name: "model".to_owned(),
            nodes: None,
            edges: None,
            address: None,
            family: image::RP2040_FAMILY,
        }
    }

    /// The prefix of every symbol in source, which is put in capitals. It is `model` by default.
    pub fn name(mut self, prefix: impl Into<String>) -> Self {
        self.name = prefix.into();
        self
    }

    /// The most nodes that the scratch size in source allows for, in place of the most in training.
    pub fn nodes(mut self, nodes: usize) -> Self {
        self.nodes = Some(nodes);
        self
    }

    /// The most edges that the scratch size in source allows for, in place of the most in training.
    pub fn edges(mut self, edges: usize) -> Self {
        self.edges = Some(edges);
        self
    }

    /// Where an image puts the model. By default that is 0x20000 for HEX, and 0x10020000 for an
    /// RP2040's UF2; other families have no default.
    pub fn address(mut self, address: u32) -> Self {
        self.address = Some(address);
        self
    }

    /// The family ID of a UF2 image. It is the RP2040's, 0xE48BFF56, by default.
    pub fn family(mut self, family: u32) -> Self {
        self.family = family;
        self
    }

    /// The content of the file.
    ///
    /// # Errors
    /// If the name is no identifier, or the address does not suit the format.
    pub fn render(&self, model: &Model) -> Result<Vec<u8>> {
        let constants = || {
            let nodes = self.nodes.unwrap_or(model.origin.most_nodes);
            let edges = self.edges.unwrap_or(model.origin.most_edges);
            source::Constants::new(model, &self.name, nodes, edges)
        };
        match self.format {
            Format::C => Ok(constants()?.to_c().into_bytes()),
            Format::Rust => Ok(constants()?.to_rust().into_bytes()),
            Format::Hex => image::hex(model.bytes(), self.address.unwrap_or(EXAMPLE_ADDRESS)),
            Format::Uf2 => {
                let default = (self.family == image::RP2040_FAMILY)
                    .then_some(image::RP2040_FLASH + EXAMPLE_ADDRESS);
                let address = self.address.or(default).ok_or_else(|| {
                    Error::usage("this UF2 family has no default address; give one with --address")
                })?;
                image::uf2(model.bytes(), address, self.family)
            }
        }
    }
}
