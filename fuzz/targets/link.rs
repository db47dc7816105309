#![no_main]

use gknn_fuzz::{link, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::frames), |input: &[u8]| link::check(input));
