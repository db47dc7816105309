//! `gknn train`.

pub mod experiment_options;
pub mod progress;

use std::path::PathBuf;

use gknn_trainer::Result;
use gknn_trainer::evaluate::{Classifier, read_validation};
use gknn_trainer::explain::training_report;
use gknn_trainer::model::Model;

use crate::data_options::{DataOptions, read_classified};
use crate::outputs::output_file;
use crate::training_options::TrainingOptions;
use experiment_options::ExperimentOptions;
use progress::Console;

#[derive(clap::Args)]
#[command(mut_arg("journal", |journal| journal.requires("search")))]
pub struct Args {
    /// The dataset, in any format
    data: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The graphs that stop training and choose among candidates [default: a stratified tenth]
    #[arg(long, value_name = "DATA")]
    validation: Option<PathBuf>,
    /// Keep the numbers of an earlier model's labels and classes, which firmware may rely on
    #[arg(long, value_name = "MODEL")]
    labels_from: Option<PathBuf>,
    /// Also write a page with the loss curves, the masks and their responses on the validation graphs
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    training: TrainingOptions,
    #[command(flatten)]
    choosing: ExperimentOptions,
    #[command(flatten)]
    reading: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let mut options = args.training.train_options();
    let mut read_options = args.choosing.read_options(&args.reading);
    if let Some(path) = &args.labels_from {
        let earlier = Model::read(path)?;
        read_options = earlier.read_options(read_options);
        options = options.labels_from(earlier);
    }
    let experiment = args.choosing.experiment(options);
    experiment.check(Classifier::Gknn)?;
    let (data, validation) = (Some(&args.data), args.validation.as_ref());
    let output = output_file(&args.output, &[data, validation])?;
    let others = [
        data,
        validation,
        Some(&args.output),
        args.labels_from.as_ref(),
    ];
    let report = args
        .report
        .as_ref()
        .map(|path| output_file(path, &others))
        .transpose()?;
    if args.validation.is_some() && args.choosing.group.is_some() {
        crate::warn("with --validation nothing is split, so --group has no effect");
    }

    let data = read_classified(&args.data, &read_options)?;
    let read = |path: &PathBuf| {
        read_validation(path, args.reading.read_options(), &data, &mut crate::warn)
    };
    let validation = args.validation.as_ref().map(read).transpose()?;
    let console = Console::new();
    console.catch_interrupt();
    let fitted = experiment.fit(&data, validation.as_ref(), &console)?;
    drop(console);

    output.write(fitted.trained.model.bytes())?;
    let path = args.output.display();
    if fitted.trained.interrupted {
        crate::note(format_args!(
            "interrupted: saved the best model so far to {path}"
        ));
    } else {
        crate::note(format_args!("saved {path}"));
    }
    if let Some(report) = report {
        report.write(training_report(&fitted.trained, &fitted.scored)?.as_bytes())?;
    }
    crate::print(&fitted, json)
}
