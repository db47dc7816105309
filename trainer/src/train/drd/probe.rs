//! A look at the batched path from outside, for fuzzing.
