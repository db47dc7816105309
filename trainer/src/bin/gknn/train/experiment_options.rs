//! The options about choosing and scoring that `train` and `cv` share.

use std::path::PathBuf;

use gknn_trainer::data::ReadOptions;
use gknn_trainer::evaluate::{Experiment, Search};
use gknn_trainer::train::TrainOptions;

use crate::data_options::DataOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing and scoring")]
pub struct ExperimentOptions {
    /// Choose the options left unset by their validation scores
    #[arg(long, value_name = "grid|random:N")]
    search: Option<Search>,
    /// Record a search's or the folds' finished runs in this folder, and resume from it
    #[arg(long, value_name = "FOLDER")]
    journal: Option<PathBuf>,
    /// The column, property or graph attribute whose equal values stay on one side of every split
    #[arg(long, value_name = "NAME")]
    pub group: Option<String>,
    /// The class that ROC-AUC and PR-AUC are for [default: the rarer of two]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
}

impl ExperimentOptions {
    pub fn experiment(&self, options: TrainOptions) -> Experiment {
        let experiment = self
            .search
            .into_iter()
            .fold(Experiment::new(options), Experiment::search);
        let experiment = self.journal.iter().fold(experiment, Experiment::journal);
        self.positive.iter().fold(experiment, Experiment::positive)
    }

    pub fn read_options(&self, reading: &DataOptions) -> ReadOptions {
        self.group
            .iter()
            .fold(reading.read_options(), ReadOptions::group)
    }
}
