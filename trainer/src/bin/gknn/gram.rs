//! `gknn gram`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use gknn_trainer::data::{Classes, Dataset};
use gknn_trainer::kernel::{GramOptions, KernelSpec, gram};
use gknn_trainer::{OutputFile, Result};
use serde::Serialize;

use crate::data_options::DataOptions;
use crate::training_options::kernel_help;

#[derive(clap::Args)]
pub struct Args {
    /// The graphs, in any format. Each gets a row, but --target leaves out those without a class
    data: PathBuf,
    /// A kernel, as NAME or NAME:KEY=VALUE,KEY=VALUE
    #[arg(long, value_name = "SPEC", long_help = kernel_help())]
    kernel: KernelSpec,
    /// Scale the values so that each graph has 1 with itself
    #[arg(long)]
    normalize: bool,
    /// Take the columns from these graphs, for the test-by-train matrix
    #[arg(long, value_name = "TRAIN")]
    against: Option<PathBuf>,
    /// Write the matrix here: for NumPy if the name ends in .npy, else as CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The seed of the kernels that draw at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    classes: ClassesNeeded,
    #[command(flatten)]
    options: DataOptions,
}

/// Adds no option: it notes whether `--target` was given, before [`DataOptions`] takes that.
struct ClassesNeeded(Classes);

impl clap::FromArgMatches for ClassesNeeded {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let named = matches.contains_id("target");
        Ok(Self(if named {
            Classes::Required
        } else {
            Classes::Ignored
        }))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl clap::Args for ClassesNeeded {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

#[derive(Serialize)]
struct Report<'a> {
    kernel: String,
    rows: usize,
    columns: usize,
    /// Absent when the matrix went to a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    gram: Option<Vec<&'a [f64]>>,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let file = args.output.as_ref().map(OutputFile::new).transpose()?;
    let reading = args.options.read_options().classes(args.classes.0);
    let read = |path: &Path| Dataset::read(path, &reading, &mut crate::warn);
    let data = read(&args.data)?;
    let training = args.against.as_deref().map(read).transpose()?;
    let mut options = GramOptions::default()
        .normalize(args.normalize)
        .seed(args.seed);
    if let Some(training) = &training {
        options = options.against(training);
    }
    let matrix = gram(&data, &args.kernel, options)?;

    let mut out = BufWriter::new(io::stdout().lock());
    let ending = args.output.as_deref().and_then(Path::extension);
    match &file {
        Some(file) if ending.is_some_and(|ending| ending.eq_ignore_ascii_case("npy")) => {
            file.write_with(|out| matrix.write_npy(out))?;
        }
        Some(file) => file.write_with(|out| matrix.write_csv(out))?,
        None if json => {}
        None => matrix.write_csv(&mut out)?,
    }
    if json {
        let report = Report {
            kernel: args.kernel.to_string(),
            rows: matrix.rows().len(),
            columns: training.as_ref().unwrap_or(&data).records().len(),
            gram: file.is_none().then(|| matrix.rows().collect()),
        };
        serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
