//! `gknn gram`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use gknn_trainer::Result;
use gknn_trainer::data::{Classes, Dataset};
use gknn_trainer::kernel::{GramOptions, KernelSpec, gram};
use serde::Serialize;

use crate::data_options::DataOptions;
use crate::outputs::output_file;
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
    options: DataOptions,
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
    let inputs = [Some(&args.data), args.against.as_ref()];
    let file = args
        .output
        .as_ref()
        .map(|path| output_file(path, &inputs))
        .transpose()?;
    let classes = match args.options.target {
        Some(_) => Classes::Required,
        None => Classes::Ignored,
    };
    let reading = args.options.read_options().classes(classes);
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
            rows: data.records().len(),
            columns: training.as_ref().unwrap_or(&data).records().len(),
            gram: file.is_none().then(|| matrix.rows().collect()),
        };
        serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
