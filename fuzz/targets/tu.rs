#![no_main]

use gknn_fuzz::{readers, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::tu), |input: &[u8]| readers::tu(input));
