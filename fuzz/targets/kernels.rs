#![no_main]

use gknn_fuzz::{kernels, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::noise), |input: &[u8]| kernels::check(input));
