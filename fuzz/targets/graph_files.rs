#![no_main]

use gknn_fuzz::{readers, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::graph_files), |input: &[u8]| readers::graph_files(input));
