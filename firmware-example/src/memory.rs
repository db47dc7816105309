//! The regions that `memory/layout.x` lays out, and how much of them is used.

use core::slice;

unsafe extern "C" {
    static _model_start: u8;
    static _model_end: u8;
    static _code_bytes: u8;
    static _ram_origin: u8;
    static mut _spare_start: u32;
    static mut _spare_end: u32;
    static _stack_start: u8;
}

/// What unused stack holds.
const PAINT: u32 = 0xC5C5_C5C5;

/// The flash region that a model is written to.
pub fn model_region() -> &'static [u8] {
    let start = &raw const _model_start;
    // SAFETY: the region is mapped, and changes only while the firmware is stopped.
    unsafe { slice::from_raw_parts(start, &raw const _model_end as usize - start as usize) }
}

/// The RAM between the statics and the stack.
///
/// # Safety
/// Call it only once.
pub unsafe fn spare_ram() -> &'static mut [u32] {
    let start = &raw mut _spare_start;
    // SAFETY: nothing else is placed there, and any bits are a valid `u32`.
    unsafe {
        slice::from_raw_parts_mut(start, (&raw const _spare_end as usize - start as usize) / 4)
    }
}

/// The size of the firmware's image in flash.
pub fn code_bytes() -> usize {
    &raw const _code_bytes as usize
}

/// The size of the statics.
pub fn static_bytes() -> usize {
    &raw const _spare_start as usize - &raw const _ram_origin as usize
}

/// Fills the unused stack with a pattern, for [`deepest_stack_bytes`].
#[inline(always)]
pub fn paint_stack() {
    let in_use = crate::board::stack_pointer();
    let mut word = &raw mut _spare_end;
    while (word as usize) < in_use {
        // SAFETY: the word is below the stack pointer, and no interrupt is ever taken.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
}

/// The most stack that was used since [`paint_stack`].
pub fn deepest_stack_bytes() -> usize {
    let mut word = &raw const _spare_end;
    // SAFETY: the search stays in the stack, since it ends at the first word that was used.
    while unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    &raw const _stack_start as usize - word as usize
}
