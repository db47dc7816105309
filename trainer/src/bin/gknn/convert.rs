//! `gknn convert`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use gknn_trainer::data::{Classes, Dataset};

use crate::data_options::DataOptions;

/// Print a dataset as JSON Lines, to see how it was read or to use it elsewhere
#[derive(clap::Args, Debug)]
pub struct Args {
    /// The dataset, in any format
    data: PathBuf,
    #[command(flatten)]
    options: DataOptions,
}

pub fn run(args: Args) -> gknn_trainer::Result<()> {
    let options = args.options.read_options().classes(Classes::Optional);
    let mut out = BufWriter::new(io::stdout().lock());
    let warn = &mut crate::warn;
    Dataset::read_in_batches(&args.data, &options, warn, &mut |batch| {
        Ok(batch.write_json_lines(&mut out)?)
    })?;
    Ok(out.flush()?)
}
