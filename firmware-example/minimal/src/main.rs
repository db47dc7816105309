//! Filled in with its model.
#![no_std]
#![no_main]
