//! `gknn embed`.

use std::io;
use std::path::PathBuf;

use gknn_trainer::Result;
use gknn_trainer::explain::Table;
use gknn_trainer::model::Model;

use crate::data_options::DataOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The graphs, in any format; they need no classes
    data: PathBuf,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let model = Model::read(&args.model)?;
    let table = Table::embeddings(&model).json(json);
    table.write(
        &args.data,
        args.options.read_options(),
        &mut io::stdout().lock(),
        &mut crate::warn,
    )
}
