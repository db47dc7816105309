//! What the firmware programs share: a board's UART and timer, and its memory.
#![no_std]
#![deny(missing_docs)]

pub mod board;
pub mod memory;
#[cfg(target_arch = "arm")]
mod small_routines;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

/// Writes text to the UART.
#[inline(never)]
pub fn print(text: &str) {
    text.bytes().for_each(board::write);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    print("gknn: panic\r\n");
    loop {
        board::read();
    }
}
