//! The eigenvectors of a symmetric matrix, in place: Householder reflections make it tridiagonal,
//! and implicit QL steps make it diagonal.
//!
//! The entries are meant to be those of an adjacency matrix, so nothing is scaled against overflow.

use core::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::Pod;

/// A floating-point type, with the tolerances that its precision allows.
pub trait Real:
    Pod
    + PartialOrd
    + From<u16>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Less than this counts as nothing, beside an entry of 1.
    const EPSILON: Self;
    /// Eigenvalues that differ by less than this count as equal.
    const GAP: Self;
    /// A coordinate less than this below a cell's boundary counts as on it.
    const MARGIN: Self;

    /// The square root, correctly rounded.
    fn root(self) -> Self;

    /// The absolute value.
    fn magnitude(self) -> Self;

    /// Rounds toward zero, and saturates.
    fn whole(self) -> u16;
}

macro_rules! real {
    ($type:ty, $root:path, $gap:literal, $margin:literal) => {
        impl Real for $type {
            const EPSILON: Self = <$type>::EPSILON;
            const GAP: Self = $gap;
            const MARGIN: Self = $margin;

            #[inline]
            fn root(self) -> Self {
                $root(self)
            }

            #[inline]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline]
            fn whole(self) -> u16 {
                self as u16
            }
        }
    };
}

real!(f32, libm::sqrtf, 1e-3, 5e-5);
real!(f64, libm::sqrt, 1e-7, 1e-7);

/// QL takes two or three steps for an eigenvalue. This only bounds the time.
const MAX_STEPS: usize = 40;

/// Replaces `matrix` with its unit eigenvectors, one in each row, and writes their eigenvalues to
/// `values`. `work` is as long as `values`.
pub fn decompose<R: Real>(matrix: &mut [R], values: &mut [R], work: &mut [R]) -> Option<()> {
    reflect(matrix, values, work)?;
    combine_reflections(matrix, values.len())?;
    diagonalize(matrix, values, work)
}

/// The first `count` rows of a matrix with `size` columns.
#[inline]
fn rows<R>(mut matrix: &mut [R], size: usize, count: usize) -> impl Iterator<Item = &mut [R]> {
    (0..count).map_while(move |_| {
        let (row, rest) = core::mem::take(&mut matrix).split_at_mut_checked(size)?;
        matrix = rest;
        Some(row)
    })
}

#[inline]
fn dot<R: Real>(a: &[R], b: &[R]) -> R {
    a.iter()
        .zip(b)
        .fold(R::zeroed(), |sum, (&a, &b)| sum + a * b)
}

#[inline]
fn add_scaled<R: Real>(sums: &mut [R], factor: R, values: &[R]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = *sum + factor * value;
    }
}

/// Finds the tridiagonal form, where `couplings[i]` joins i and i + 1. Each row's part before the
/// diagonal is left holding the vector u of its reflection, I - u u'.
fn reflect<R: Real>(matrix: &mut [R], diagonal: &mut [R], couplings: &mut [R]) -> Option<()> {
    let (size, zero) = (diagonal.len(), R::zeroed());
    couplings.fill(zero);
    for last in (0..size).rev() {
        let (block, row) = matrix.split_at_mut_checked(last * size)?;
        *diagonal.get_mut(last)? = *row.get(last)?;
        let u = row.get_mut(..last)?;
        let Some((pivot, others)) = u.split_last_mut() else {
            break;
        };
        let to_clear = dot(others, others);
        if to_clear < R::EPSILON * R::EPSILON {
            *couplings.get_mut(last - 1)? = *pivot;
            u.fill(zero);
            continue;
        }
        let squared_norm = to_clear + *pivot * *pivot;
        let coupling = if *pivot > zero {
            -squared_norm.root()
        } else {
            squared_norm.root()
        };
        let scale = R::from(1) / (squared_norm - *pivot * coupling).root();
        *pivot = *pivot - coupling;
        u.iter_mut().for_each(|entry| *entry = *entry * scale);

        // The block B becomes B - u q' - q u'. The couplings still to find lend their room to q.
        let q = couplings.get_mut(..last)?;
        q.fill(zero);
        for (row, &factor) in rows(block, size, last).zip(&*u) {
            add_scaled(q, factor, row);
        }
        add_scaled(q, -dot(u, q) / R::from(2), u);
        for (row, (&u_row, &q_row)) in rows(block, size, last).zip(u.iter().zip(&*q)) {
            for (entry, (&u, &q)) in row.iter_mut().zip(u.iter().zip(&*q)) {
                *entry = *entry - (u_row * q + q_row * u);
            }
        }
        *q.last_mut()? = coupling;
    }
    Some(())
}

/// Replaces the reflections with their product, growing it from the top left corner.
fn combine_reflections<R: Real>(matrix: &mut [R], size: usize) -> Option<()> {
    for last in 0..size {
        let (block, row) = matrix.split_at_mut_checked(last * size)?;
        let (u, rest) = row.split_at_mut_checked(last)?;
        let reflects = u.last().is_some_and(|&pivot| pivot != R::zeroed());
        for row in rows(block, size, last) {
            if reflects {
                add_scaled(row, -dot(row, u), u);
            }
            *row.get_mut(last)? = R::zeroed();
        }
        u.fill(R::zeroed());
        *rest.first_mut()? = R::from(1);
    }
    Some(())
}

/// Rotates the couplings away, and the rows of `vectors` with them.
fn diagonalize<R: Real>(vectors: &mut [R], values: &mut [R], couplings: &mut [R]) -> Option<()> {
    let (size, zero, one, two) = (values.len(), R::zeroed(), R::from(1), R::from(2));
    let larger = |most: R, entry: &R| {
        if entry.magnitude() > most {
            entry.magnitude()
        } else {
            most
        }
    };
    let negligible = R::EPSILON * values.iter().chain(&*couplings).fold(one, larger);
    for first in 0..size {
        'steps: for _ in 0..MAX_STEPS {
            // The last coupling is zero, so the block ends.
            let is_split = |coupling: &R| coupling.magnitude() <= negligible;
            let end = first + couplings.get(first..)?.iter().position(is_split)?;
            if end == first {
                break;
            }
            // Shift by the eigenvalue of the leading 2 x 2 block that is nearer its corner.
            let (corner, coupling) = (*values.get(first)?, *couplings.get(first)?);
            let slope = (*values.get(first + 1)? - corner) / (two * coupling);
            let secant = (slope * slope + one).root();
            let divisor = if slope < zero {
                slope - secant
            } else {
                slope + secant
            };
            let mut carried = *values.get(end)? - corner + coupling / divisor;
            let (mut sine, mut cosine, mut moved) = (one, one, zero);
            for row in (first..end).rev() {
                let coupling = *couplings.get(row)?;
                let (bulge, kept) = (sine * coupling, cosine * coupling);
                let length = (bulge * bulge + carried * carried).root();
                let lower = *values.get(row + 1)? - moved;
                if length <= negligible * R::EPSILON {
                    // The block has split by itself.
                    *values.get_mut(row + 1)? = lower;
                    (*couplings.get_mut(row + 1)?, *couplings.get_mut(end)?) = (zero, zero);
                    continue 'steps;
                }
                *couplings.get_mut(row + 1)? = length;
                (sine, cosine) = (bulge / length, carried / length);
                let mixed = (*values.get(row)? - lower) * sine + two * cosine * kept;
                moved = sine * mixed;
                *values.get_mut(row + 1)? = lower + moved;
                carried = cosine * mixed - kept;

                let (upper, lower) = vectors.get_mut(row * size..)?.split_at_mut_checked(size)?;
                for (a, b) in upper.iter_mut().zip(lower) {
                    (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
                }
            }
            *values.get_mut(first)? = corner - moved;
            (*couplings.get_mut(first)?, *couplings.get_mut(end)?) = (carried, zero);
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::key::Key;

    #[test]
    fn rows_are_orthonormal_eigenvectors() {
        for case in 0..400 {
            // From no edge to every edge.
            let (size, density) = (1 + case % 16, case as u32 / 16);
            let entry = |at: usize| {
                let (a, b) = (at / size, at % size);
                let bits = u32::of((case << 16 | a.min(b) << 8 | a.max(b)) as u32);
                f32::from(a != b && bits % 24 < density)
            };
            let matrix: [f32; 256] = core::array::from_fn(entry);
            let (mut vectors, mut values, mut work) = (matrix, [0.0; 16], [0.0; 16]);
            let vectors = &mut vectors[..size * size];
            decompose(vectors, &mut values[..size], &mut work[..size]).unwrap();
            for (index, vector) in vectors.chunks(size).enumerate() {
                for (other, (row, second)) in
                    matrix.chunks(size).zip(vectors.chunks(size)).enumerate()
                {
                    assert!((dot(row, vector) - values[index] * vector[other]).abs() < 2e-5);
                    assert!((dot(second, vector) - f32::from(other == index)).abs() < 1e-5);
                }
            }
        }
    }
}
