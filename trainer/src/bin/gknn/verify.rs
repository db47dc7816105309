//! `gknn verify`

use std::path::PathBuf;
use std::time::Duration;

use gknn_trainer::Result;
use gknn_trainer::data::{Classes, Dataset};
use gknn_trainer::deploy::Board;
use gknn_trainer::model::Model;

use crate::data_options::DataOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The model file, which the board must hold too
    model: PathBuf,
    /// The graphs to send; they need no classes
    data: PathBuf,
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, value_name = "PATH")]
    port: String,
    /// The port's speed
    #[arg(long, value_name = "N", default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// How long to wait for one graph's reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// For `firmware-example/run`: the rate of an emulated board's timer
    #[arg(long, hide = true)]
    ticks_per_instruction: Option<f64>,
    #[command(flatten)]
    data_options: DataOptions,
}

pub fn run(args: Args, json: bool) -> Result<()> {
    let model = Model::read(&args.model)?;
    let mut board = Board::open(
        &args.port,
        args.baud,
        Duration::from_secs(args.timeout.into()),
    )?;
    let options = model
        .read_options(args.data_options.read_options())
        .classes(Classes::Ignored);
    let data = Dataset::read(&args.data, &options, &mut crate::warn)?;
    let result = board.verify(&model, &data, args.ticks_per_instruction, &mut crate::warn)?;
    crate::print(&result, json)?;
    result.check()
}
