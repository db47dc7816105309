//! Carves the caller's scratch bytes into typed slices.

use core::num::Saturating;

use bytemuck::Pod;

/// A size that saturates, so that one too large for the target is refused and never wraps.
pub type Bytes = Saturating<usize>;

/// What [`Arena::take`] uses up for `count` items.
pub fn bytes_of<T>(count: usize) -> Bytes {
    Saturating(count.saturating_mul(size_of::<T>()).saturating_add(3) & !3)
}

/// Working memory not yet handed out.
pub struct Arena<'a> {
    words: &'a mut [u32],
}

impl<'a> Arena<'a> {
    /// The most bytes that are lost to alignment.
    pub const SLACK_BYTES: Bytes = Saturating(3);

    /// Uses `bytes`, which may start at any address.
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            words: bytemuck::pod_align_to_mut(bytes).1,
        }
    }

    /// Takes `count` items with arbitrary values. `T` is aligned to four bytes or fewer.
    #[inline]
    pub fn take<T: Pod>(&mut self, count: usize) -> Option<&'a mut [T]> {
        const {
            assert!(
                align_of::<T>() <= 4 && (size_of::<T>() <= 2 || size_of::<T>().is_multiple_of(4))
            )
        };
        let words = count.checked_mul(size_of::<T>())?.div_ceil(4);
        let (taken, rest) = core::mem::take(&mut self.words).split_at_mut_checked(words)?;
        self.words = rest;
        bytemuck::try_cast_slice_mut(taken).ok()?.get_mut(..count)
    }

    /// Takes `count` items of zero.
    #[inline]
    pub fn take_zeroed<T: Pod>(&mut self, count: usize) -> Option<&'a mut [T]> {
        let items = self.take(count)?;
        items.fill(T::zeroed());
        Some(items)
    }

    /// Lends out what is left; it comes back when the loan ends.
    #[inline]
    pub fn rest(&mut self) -> Arena<'_> {
        Arena { words: self.words }
    }
}
