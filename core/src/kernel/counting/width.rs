//! The two widths at which features are counted: a device's, and that of a Gram matrix.

use bytemuck::Pod;

use super::eigen::Real;
use crate::arena::{Arena, Bytes, bytes_of};
use crate::kernel::key::{Key, WideKey};

/// A key, and the floating-point type that goes with it.
pub trait Width: Key {
    /// What eigenvectors are computed in.
    type Real: Real;
}

impl Width for u32 {
    type Real = f32;
}

impl Width for WideKey {
    type Real = f64;
}

/// What [`take_aligned`] uses up.
pub(super) fn aligned_bytes<T>(count: usize) -> Bytes {
    bytes_of::<T>(count) + bytes_of::<u32>(1)
}

/// Takes items of zero that may be aligned to eight bytes, which is more than the arena is.
pub(super) fn take_aligned<'a, T: Pod>(arena: &mut Arena<'a>, count: usize) -> Option<&'a mut [T]> {
    let words = arena.take_zeroed::<u32>(aligned_bytes::<T>(count).0 / 4)?;
    let skipped = usize::from(!words.as_ptr().addr().is_multiple_of(align_of::<T>()));
    let words = words.get_mut(skipped..)?;
    let words = words.get_mut(..count.checked_mul(size_of::<T>() / 4)?)?;
    bytemuck::try_cast_slice_mut(words).ok()
}
