#![no_main]

use gknn_fuzz::{readers, seeds, start};

libfuzzer_sys::fuzz_target!(init: start(seeds::smiles), |input: &[u8]| readers::smiles(input));
