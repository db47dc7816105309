//! The `gknn` command. Each subcommand parses its options, calls the library and prints.

mod convert;
mod cv;
mod data_options;
mod embed;
mod eval;
mod explain;
mod export;
mod gram;
mod inspect;
mod outputs;
mod predict;
mod synth;
mod train;
mod training_options;
mod verify;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use gknn_trainer::{Error, ErrorKind, Result};

/// Trains small, readable graph classifiers that run on microcontrollers.
#[derive(Parser)]
#[command(name = "gknn", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model
    Train(train::Args),
    /// Print each graph's class, as CSV
    Predict(predict::Args),
    /// Score a model on graphs with known classes
    Eval(eval::Args),
    /// Cross-validate a GKNN or a kernel SVM
    Cv(cv::Args),
    /// Summarize a dataset or a model
    Inspect(inspect::Args),
    /// Write a page that shows what a model learned
    Explain(explain::Args),
    /// Write a model as C, Rust, Intel HEX or UF2
    Export(export::Args),
    /// Compare a board's scores with the host's, over a serial port
    Verify(verify::Args),
    /// Print each graph's pooled responses, as CSV
    Embed(embed::Args),
    /// Compute a kernel's Gram matrix
    Gram(gram::Args),
    /// Print a dataset as JSON Lines, as it was read
    Convert(convert::Args),
    /// Write one of the GKNN paper's motif datasets
    Synth(synth::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    if error.kind() == ErrorKind::BrokenPipe {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error}"));
    ExitCode::from(if error.kind() == ErrorKind::Usage {
        2
    } else {
        1
    })
}

fn run(
    Cli {
        command,
        json,
        threads,
    }: Cli,
) -> Result<()> {
    // This thread is one of the pool's, so `--threads 1` starts no other.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, usize::from))
        .use_current_thread();
    pool.build_global()
        .map_err(|cause| Error::new(ErrorKind::Input, cause))?;
    match command {
        Command::Train(args) => train::run(args, json),
        Command::Predict(args) => predict::run(args, json),
        Command::Eval(args) => eval::run(args, json),
        Command::Cv(args) => cv::run(args, json),
        Command::Inspect(args) => inspect::run(args, json),
        Command::Explain(args) => explain::run(args, json),
        Command::Export(args) => export::run(args, json),
        Command::Verify(args) => verify::run(args, json),
        Command::Embed(args) => embed::run(args, json),
        Command::Gram(args) => gram::run(args, json),
        Command::Convert(_) | Command::Completions { .. } if json => Err(Error::new(
            ErrorKind::Usage,
            "this command has its own output format, and takes no --json",
        )),
        Command::Convert(args) => convert::run(args),
        Command::Synth(args) => synth::run(args, json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gknn", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// Prints a command's result, as JSON or for a person.
fn print(result: &(impl serde::Serialize + Display), json: bool) -> Result<()> {
    let text = if json {
        serde_json::to_string(result).map_err(io::Error::from)?
    } else {
        result.to_string()
    };
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}

/// Prints a line of progress. A closed standard error is no reason to stop.
fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn warn(message: &str) {
    note(format_args!("warning: {message}"));
}
