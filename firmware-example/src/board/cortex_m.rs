//! What the two Arm boards share.

use core::arch::asm;

use super::Register;

const ENABLE_INTERRUPT: Register = Register::at(0xE000_E100);
const CLEAR_PENDING: Register = Register::at(0xE000_E280);

/// No interrupt is taken, so the table has one entry where cortex-m-rt's own would have 240.
#[unsafe(link_section = ".vector_table.interrupts")]
#[unsafe(no_mangle)]
static __INTERRUPTS: [usize; 1] = [0];

/// Lets an interrupt end [`sleep`], without being taken.
pub fn wake_on(interrupt: u32) {
    // SAFETY: this only masks interrupts.
    unsafe { asm!("cpsid i", options(nostack, preserves_flags)) };
    ENABLE_INTERRUPT.set(1 << interrupt);
}

/// Sleeps until the interrupt is pending, and clears it.
pub fn sleep(interrupt: u32) {
    // SAFETY: this only waits.
    unsafe { asm!("wfi", options(nostack, preserves_flags)) };
    CLEAR_PENDING.set(1 << interrupt);
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}
