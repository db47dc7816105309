//! `gknn synth`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gknn_trainer::data::synth::{DEFAULT_GRAPHS, Motif};

/// Write a dataset of random graphs, half of which hide a motif, as a TU folder
#[derive(clap::Args, Debug)]
pub struct Args {
    /// The motif to hide
    #[arg(ignore_case = true, value_parser = motifs())]
    motif: Motif,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The number of graphs
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GRAPHS as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    graphs: u32,
    /// The seed of the random draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn motifs() -> impl TypedValueParser<Value = Motif> {
    PossibleValuesParser::new(Motif::ALL.iter().map(|motif| motif.name()))
        .try_map(|name| name.parse())
}

pub fn run(args: Args, json: bool) -> gknn_trainer::Result<()> {
    let (graphs, folder) = (args.graphs, args.output.display());
    args.motif
        .write_dataset(graphs as usize, args.seed, &args.output)?;
    crate::note(format_args!("wrote {graphs} graphs to {folder}"));
    if json {
        crate::print(&serde_json::json!({ "graphs": graphs }), json)?;
    }
    Ok(())
}
