//! What each fuzz target asserts. The files in `targets/` only call into here.

pub mod batched;
pub mod capi;
mod choices;
pub mod kernels;
pub mod link;
pub mod model;
pub mod readers;
mod reference;
pub mod seeds;
mod setting;

use std::path::Path;
use std::{env, fs};

/// Prepares a target. With `GKNN_FUZZ_SEEDS` set, it writes the target's seeds into that folder.
pub fn start(seeds: fn() -> Vec<Vec<u8>>) {
    // Handing small inputs from thread to thread would take longer than the work on them.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();
    if let Some(folder) = env::var_os("GKNN_FUZZ_SEEDS") {
        for (number, seed) in seeds().iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
        }
    }
}
