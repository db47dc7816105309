//! QEMU's `virt` board with an RV32IMAC core: a 16550 UART behind a PLIC.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Register;

const UART_DATA: Register<u8> = Register::at(0x1000_0000);
const UART_ENABLE_INTERRUPTS: Register<u8> = Register::at(0x1000_0001);
const UART_FIFO: Register<u8> = Register::at(0x1000_0002);
const UART_FORMAT: Register<u8> = Register::at(0x1000_0003);
const UART_STATE: Register<u8> = Register::at(0x1000_0005);
const UART_INTERRUPT: usize = 10;
const RECEIVED: u8 = 1 << 0;
const READY_TO_SEND: u8 = 1 << 5;

const PLIC_PRIORITY: Register = Register::at(0x0C00_0000 + 4 * UART_INTERRUPT);
const PLIC_ENABLE: Register = Register::at(0x0C00_2000);
const PLIC_CLAIM: Register = Register::at(0x0C20_0004);

static STARTED: AtomicU32 = AtomicU32::new(0);

/// Starts the UART.
pub fn init() {
    UART_FORMAT.set(0x83); // the next two writes go to the baud divisor
    UART_DATA.set(2);
    UART_ENABLE_INTERRUPTS.set(0);
    UART_FORMAT.set(0x03); // eight bits, no parity
    UART_FIFO.set(0xC7); // wake at 14 bytes, or after a pause
    UART_ENABLE_INTERRUPTS.set(RECEIVED);
    PLIC_PRIORITY.set(1);
    PLIC_ENABLE.set(1 << UART_INTERRUPT);
    // SAFETY: external interrupts may now end `wfi`, but `mstatus` still keeps them from being taken.
    unsafe { asm!("csrs mie, {}", in(reg) 1 << 11, options(nostack)) };
}

/// Waits for a byte from the UART.
pub fn read() -> u8 {
    while UART_STATE.get() & RECEIVED == 0 {
        // SAFETY: this only waits.
        unsafe { asm!("wfi", options(nostack)) };
        PLIC_CLAIM.set(PLIC_CLAIM.get());
    }
    UART_DATA.get()
}

/// Sends a byte over the UART.
pub fn write(byte: u8) {
    while UART_STATE.get() & READY_TO_SEND == 0 {}
    UART_DATA.set(byte);
}

/// Starts counting instructions.
pub fn start_timer() {
    STARTED.store(instructions(), Relaxed);
}

/// The instructions since [`start_timer`].
pub fn stop_timer() -> u32 {
    instructions().wrapping_sub(STARTED.load(Relaxed))
}

fn instructions() -> u32 {
    let count;
    // SAFETY: this only reads a counter.
    unsafe { asm!("csrr {}, minstret", out(reg) count, options(nostack)) };
    count
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}
