//! `gknn explain`.

use std::io;
use std::path::PathBuf;

use gknn_trainer::data::{Classes, Dataset};
use gknn_trainer::explain::Explanation;
use gknn_trainer::model::Model;
use gknn_trainer::{Error, ErrorKind, Result};

use crate::data_options::DataOptions;
use crate::outputs::output_file;
use crate::{note, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The graphs, in any format; without classes there is no confusion matrix
    data: PathBuf,
    /// The page to write; needed unless --json or --svg is given
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also explain the class of the graph with this id, as `gknn predict` prints it
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    graph: Option<String>,
    /// How many masks to show with examples; the others are only drawn
    #[arg(long, value_name = "N", default_value_t = Explanation::DEFAULT_TOP)]
    top: usize,
    /// Write each drawing as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let draws = args.output.is_some() || args.svg.is_some();
    if !draws && !json {
        return Err(Error::new(
            ErrorKind::Usage,
            "say what to write: -o report.html, --svg DIR or --json",
        ));
    }
    let inputs = [Some(&args.model), Some(&args.data)];
    let output = args
        .output
        .as_ref()
        .map(|path| output_file(path, &inputs))
        .transpose()?;
    let model = Model::read(&args.model)?;
    let options = model
        .read_options(args.options.read_options())
        .classes(Classes::Optional);
    let data = Dataset::read(&args.data, &options, &mut warn)?;
    let mut explanation = Explanation::new(&model, &data, &mut warn)?.top(args.top);
    if let Some(id) = &args.graph {
        explanation = explanation.graph(id, &mut warn)?;
    }
    if draws {
        let page = explanation.page()?;
        if let Some(folder) = &args.svg {
            page.write_drawings(folder)?;
        }
        if let Some(output) = output {
            output.write(page.html().as_bytes())?;
        }
        for path in args.output.iter().chain(&args.svg) {
            note(format_args!("wrote {}", path.display()));
        }
    }
    if json {
        explanation.write_json(&mut io::stdout().lock())?;
    }
    Ok(())
}
