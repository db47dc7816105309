//! `libgknn.a`: the C API, and the panic handler that a Rust library needs to stand alone.
#![no_std]
#![forbid(unsafe_code)]

pub use gknn_capi::*;

/// Nothing calls this, as `firmware-example/prove-no-panic` shows.
#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
