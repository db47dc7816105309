//! Hashes that name colors and features, so that no dictionary grows at run time.

use bytemuck::Pod;

/// A hash of some structure: 32 bits on the device, and wider where a result must be exact.
///
/// The 32-bit functions are part of the model format.
pub trait Key: Pod + Eq {
    /// The key of a small number, such as a label.
    fn of(value: u32) -> Self;

    /// Scrambles the bits, one to one.
    fn mixed(self) -> Self;

    /// Collects keys into a multiset. It commutes, so node order cannot matter.
    fn plus(self, other: Self) -> Self;

    /// The key, [`Key::plus`] itself until it is there `count` times.
    fn times(self, count: u32) -> Self;

    /// Sets a key apart from the multiset that will be added to it.
    fn marked(self) -> Self;

    /// Some well-mixed bits, for a hash table.
    fn bits(self) -> u32;

    /// The key of an ordered pair.
    #[inline]
    fn then(self, next: Self) -> Self {
        self.marked().plus(next).mixed()
    }
}

impl Key for u32 {
    #[inline]
    fn of(value: u32) -> Self {
        value.wrapping_add(0x9E37_79B9).mixed()
    }

    // The finalizer of MurmurHash3.
    #[inline]
    fn mixed(self) -> Self {
        let x = (self ^ self >> 16).wrapping_mul(0x85EB_CA6B);
        let x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
        x ^ x >> 16
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline]
    fn times(self, count: u32) -> Self {
        self.wrapping_mul(count)
    }

    #[inline]
    fn marked(self) -> Self {
        self.wrapping_mul(0x85EB_CA6B)
    }

    #[inline]
    fn bits(self) -> u32 {
        self
    }
}

/// A key of 128 bits. Among a billion of them, two collide with odds under 1 in 10^20.
pub type WideKey = [u32; 4];

#[inline]
fn wide(key: WideKey) -> u128 {
    key.iter()
        .rev()
        .fold(0, |value, &word| value << 32 | u128::from(word))
}

#[inline]
fn words(value: u128) -> WideKey {
    [0, 32, 64, 96].map(|shift| (value >> shift) as u32)
}

const WIDE_ODD: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835;

impl Key for WideKey {
    #[inline]
    fn of(value: u32) -> Self {
        words(WIDE_ODD.wrapping_add(value.into())).mixed()
    }

    #[inline]
    fn mixed(self) -> Self {
        let fold = |x: u128| x ^ x >> 64;
        words(fold(
            fold(fold(wide(self)).wrapping_mul(WIDE_ODD)).wrapping_mul(WIDE_ODD),
        ))
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        words(wide(self).wrapping_add(wide(other)))
    }

    #[inline]
    fn times(self, count: u32) -> Self {
        words(wide(self).wrapping_mul(count.into()))
    }

    #[inline]
    fn marked(self) -> Self {
        words(wide(self).wrapping_mul(WIDE_ODD))
    }

    #[inline]
    fn bits(self) -> u32 {
        self[0]
    }
}

/// Starts a round of Weisfeiler-Lehman refinement: writes to `sums` each node's own color and the
/// multiset of its neighbors' colors. The node's new color is its sum, [`Key::mixed`].
#[inline]
pub fn gather<K: Key>(colors: &[K], edges: &[[u16; 2]], sums: &mut [K]) -> Option<()> {
    let sums = sums.get_mut(..colors.len())?;
    for (sum, color) in sums.iter_mut().zip(colors) {
        *sum = color.marked();
    }
    for &[a, b] in edges {
        let (a, b) = (usize::from(a), usize::from(b));
        let (color_a, color_b) = (*colors.get(a)?, *colors.get(b)?);
        sums.get_mut(a).map(|sum| *sum = sum.plus(color_b))?;
        sums.get_mut(b).map(|sum| *sum = sum.plus(color_a))?;
    }
    Some(())
}

/// One whole round of refinement, in place; `sums` is working space of the same length.
#[inline]
pub fn refine<K: Key>(colors: &mut [K], edges: &[[u16; 2]], sums: &mut [K]) -> Option<()> {
    gather(colors, edges, sums)?;
    for (color, sum) in colors.iter_mut().zip(sums) {
        *color = sum.mixed();
    }
    Some(())
}
