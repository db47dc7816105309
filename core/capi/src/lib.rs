//! The C API of `gknn-core`. `include/gknn.h` is generated from this crate.
//!
//! Nothing here allocates or keeps global state. The package in `static/` makes `libgknn.a` of it.
#![no_std]
#![deny(missing_docs, unsafe_code)]
#![allow(non_camel_case_types)]

#[allow(unsafe_code)]
mod ffi;
mod status;

pub use ffi::*;
pub use status::*;
