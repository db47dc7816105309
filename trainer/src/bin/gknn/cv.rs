//! `gknn cv`.

use std::fmt;
use std::path::PathBuf;

use gknn_trainer::Result;
use gknn_trainer::evaluate::{Classifier, Folds, Shard};

use crate::data_options::{DataOptions, read_classified};
use crate::outputs::output_file;
use crate::train::experiment_options::ExperimentOptions;
use crate::train::progress::Console;
use crate::training_options::TrainingOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The dataset, in any format
    data: PathBuf,
    /// The number of stratified folds
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(2..))]
    folds: u16,
    /// A JSON file of published folds, to use instead
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    splits: Option<PathBuf>,
    /// What to cross-validate
    #[arg(long, value_enum, default_value_t)]
    classifier: Classifier,
    /// Write each graph's prediction, from the fold that tested it, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Make only this share of the runs, I from 1; the same command without it merges the journal
    #[arg(
        long,
        value_name = "I/N",
        requires = "journal",
        conflicts_with = "predictions"
    )]
    shard: Option<Shard>,
    #[command(flatten)]
    training: TrainingOptions,
    #[command(flatten)]
    choosing: ExperimentOptions,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(serde::Serialize)]
struct ShardDone {
    runs: usize,
}

impl fmt::Display for ShardDone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Runs added to the journal: {}. When every shard is done, run the same command without --shard.",
            self.runs
        )
    }
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let experiment = args.choosing.experiment(args.training.train_options());
    experiment.check(args.classifier)?;
    let inputs = [Some(&args.data), args.splits.as_ref()];
    let predictions = args
        .predictions
        .map(|path| output_file(&path, &inputs))
        .transpose()?;
    let folds = args
        .splits
        .map_or(Folds::Stratified(args.folds.into()), Folds::File);
    let data = read_classified(&args.data, &args.choosing.read_options(&args.reading))?;

    if let Some(shard) = args.shard {
        let runs = experiment.run_shard(&data, &folds, args.classifier, shard, &Console::new())?;
        return crate::print(&ShardDone { runs }, json);
    }
    let result = experiment.cross_validate(&data, &folds, args.classifier, &Console::new())?;
    if let Some(file) = predictions {
        file.write_with(|out| result.write_predictions(out))?;
    }
    crate::print(&result, json)
}
