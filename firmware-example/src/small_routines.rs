//! Plain loops for the copies and fills that the compiler calls. Rust's own take 1.4 KB of flash.
//!
//! The accesses are volatile, or each loop would be compiled into a call to itself.

use core::mem::MaybeUninit;

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memcpy(
    to: *mut MaybeUninit<u8>,
    from: *const MaybeUninit<u8>,
    bytes: usize,
) {
    for offset in 0..bytes {
        // SAFETY: the caller gives `bytes` to read and to write.
        unsafe {
            to.add(offset)
                .write_volatile(from.add(offset).read_volatile())
        };
    }
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memcpy4(
    to: *mut MaybeUninit<u32>,
    from: *const MaybeUninit<u32>,
    bytes: usize,
) {
    let words = bytes / 4;
    // SAFETY: the caller gives `bytes` to read and to write, both aligned to a word.
    unsafe {
        for offset in 0..words {
            to.add(offset)
                .write_volatile(from.add(offset).read_volatile());
        }
        __aeabi_memcpy(to.add(words).cast(), from.add(words).cast(), bytes % 4);
    }
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memset(to: *mut u8, bytes: usize, value: u32) {
    for offset in 0..bytes {
        // SAFETY: the caller gives `bytes` to write.
        unsafe { to.add(offset).write_volatile(value as u8) };
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
unsafe extern "aapcs" fn __aeabi_memset4(to: *mut u32, bytes: usize, value: u32) {
    let words = bytes / 4;
    // SAFETY: the caller gives `bytes` to write, aligned to a word.
    unsafe {
        for offset in 0..words {
            to.add(offset).write_volatile((value & 0xFF) * 0x0101_0101);
        }
        __aeabi_memset(to.add(words).cast(), bytes % 4, value);
    }
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memclr(to: *mut u8, bytes: usize) {
    // SAFETY: the contract is the same.
    unsafe { __aeabi_memset(to, bytes, 0) }
}

#[unsafe(no_mangle)]
unsafe extern "aapcs" fn __aeabi_memclr4(to: *mut u32, bytes: usize) {
    // SAFETY: the contract is the same.
    unsafe { __aeabi_memset4(to, bytes, 0) }
}
