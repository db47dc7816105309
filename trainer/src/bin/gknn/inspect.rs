//! `gknn inspect`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use gknn_core::{MAX_EDGES, MAX_NODES};
use gknn_trainer::Result;
use gknn_trainer::data::{Classes, Dataset};
use gknn_trainer::explain::{ModelSummary, is_model_file};
use gknn_trainer::model::Model;

use crate::data_options::DataOptions;

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a dataset in any format
    #[arg(value_name = "MODEL|DATA")]
    path: PathBuf,
    /// Give a model's scratch for graphs of up to this many nodes [default: the most in training]
    #[arg(long, value_name = "N", requires = "edges", value_parser = RangedU64ValueParser::<usize>::from(1..=MAX_NODES as u64))]
    nodes: Option<usize>,
    /// The most edges in those graphs
    #[arg(long, value_name = "N", requires = "nodes", value_parser = RangedU64ValueParser::<usize>::from(0..=MAX_EDGES as u64))]
    edges: Option<usize>,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    if let Some((nodes, edges)) = args.nodes.zip(args.edges) {
        let model = Model::read(&args.path)?;
        crate::print(&ModelSummary::with_graph_size(&model, nodes, edges), json)
    } else if is_model_file(&args.path) {
        crate::print(&ModelSummary::new(&Model::read(&args.path)?), json)
    } else {
        let options = args.options.read_options().classes(Classes::Optional);
        crate::print(
            &Dataset::read(&args.path, &options, &mut crate::warn)?.summary(),
            json,
        )
    }
}
