//! `gknn inspect`.

use gknn_trainer::{Error, ErrorKind, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _json: bool) -> Result<()> {
    Err(Error::new(ErrorKind::Usage, "inspect is not built yet"))
}
