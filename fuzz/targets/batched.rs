#![no_main]

use gknn_fuzz::{batched, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::noise), |input: &[u8]| batched::check(input));
