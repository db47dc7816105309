#![no_main]

use gknn_fuzz::{capi, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::models), |input: &[u8]| capi::check(input));
