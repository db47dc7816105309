//! `gknn export`

use std::num::ParseIntError;
use std::path::PathBuf;

use gknn_core::{MAX_EDGES, MAX_NODES};
use gknn_trainer::Result;
use gknn_trainer::deploy::{Export, Format};
use gknn_trainer::model::Model;

use crate::outputs::output_file;

#[derive(clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// For c and rust: the prefix of every symbol [default: model]
    #[arg(long, value_name = "PREFIX")]
    name: Option<String>,
    /// For c and rust: the most nodes that the scratch size allows for [default: as in training]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_NODES as i64))]
    nodes: Option<u32>,
    /// For c and rust: the most edges that the scratch size allows for [default: as in training]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=MAX_EDGES as i64))]
    edges: Option<u32>,
    /// For hex and uf2: where the model goes [default: 0x20000 for hex, 0x10020000 for an RP2040]
    #[arg(long, value_name = "0xN", value_parser = number)]
    address: Option<u32>,
    /// For uf2: the board's family ID [default: 0xE48BFF56, the RP2040]
    #[arg(long, value_name = "ID", value_parser = number)]
    family: Option<u32>,
}

/// A number in decimal, or in hexadecimal after `0x`.
fn number(text: &str) -> Result<u32, ParseIntError> {
    let text = text.to_ascii_lowercase().replace('_', "");
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let model = Model::read(&args.model)?;
    let output = output_file(&args.output, &[Some(&args.model)])?;
    let mut export = Export::new(args.format);
    if let Some(name) = args.name {
        export = export.name(name);
    }
    if let Some(nodes) = args.nodes {
        export = export.nodes(nodes as usize);
    }
    if let Some(edges) = args.edges {
        export = export.edges(edges as usize);
    }
    if let Some(address) = args.address {
        export = export.address(address);
    }
    if let Some(family) = args.family {
        export = export.family(family);
    }
    output.write(&export.render(&model)?)?;
    if json {
        crate::print(
            &serde_json::json!({ "model_bytes": model.bytes().len() }),
            json,
        )?;
    }
    Ok(())
}
