#![no_main]

use gknn_fuzz::{model, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::models), |input: &[u8]| model::check(input));
