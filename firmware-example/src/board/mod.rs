//! The board that the target stands for. Another board is one more file with these functions.
//!
//! Interrupts stay masked. The UART's only wakes the core from sleep.

#[cfg(target_arch = "arm")]
mod cortex_m;

#[cfg_attr(board = "m4", path = "m4.rs")]
#[cfg_attr(board = "m0", path = "m0.rs")]
#[cfg_attr(board = "rv32", path = "rv32.rs")]
mod chosen;

#[cfg(target_arch = "riscv32")]
pub(crate) use chosen::stack_pointer;
pub use chosen::{init, read, start_timer, stop_timer, write};
#[cfg(target_arch = "arm")]
pub(crate) use cortex_m::stack_pointer;

/// A peripheral's register. Only the board files make these, at their chips' own addresses.
#[derive(Clone, Copy)]
struct Register<T = u32>(*mut T);

impl<T> Register<T> {
    const fn at(address: usize) -> Self {
        Self(address as *mut T)
    }

    fn get(self) -> T {
        // SAFETY: the address is a register's.
        unsafe { self.0.read_volatile() }
    }

    fn set(self, value: T) {
        // SAFETY: the address is a register's, and none of these starts a transfer to memory.
        unsafe { self.0.write_volatile(value) }
    }
}
