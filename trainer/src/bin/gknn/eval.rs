//! `gknn eval`.

use std::path::PathBuf;

use gknn_trainer::Result;
use gknn_trainer::data::Dataset;
use gknn_trainer::evaluate::score;
use gknn_trainer::model::Model;

use crate::data_options::DataOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Graphs with known classes, in any format
    data: PathBuf,
    /// The class that ROC-AUC and PR-AUC are for [default: the rarer of two]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    #[command(flatten)]
    reading: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let model = Model::read(&args.model)?;
    let options = model.read_options(args.reading.read_options());
    let data = Dataset::read(&args.data, &options, &mut crate::warn)?;
    crate::print(
        &score(&model, &data, args.positive.as_deref(), &mut crate::warn)?,
        json,
    )
}
