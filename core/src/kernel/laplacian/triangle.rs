//! Symmetric matrices, packed as the rows of their lower triangle, and their `L D L'` factors.

use super::number::{Lanes, Real};

/// The entries of a packed matrix with this many rows, which is also where the next row starts.
#[inline(always)]
pub const fn entries(rows: usize) -> usize {
    rows.saturating_mul(rows.saturating_add(1)) / 2
}

/// Replaces `vector` with `L^-1 vector`, given at least as many rows of a factor.
#[inline(always)]
pub fn substitute<T: Lanes>(mut factor: &[T], vector: &mut [T]) -> Option<()> {
    for index in 0..vector.len() {
        let (row, later) = factor.split_at_checked(index + 1)?;
        factor = later;
        let (solved, unsolved) = vector.split_at_mut_checked(index)?;
        let target = unsolved.first_mut()?;
        let mut value = *target;
        for (known, weight) in solved.iter().zip(row) {
            value = value.minus(known.times(*weight));
        }
        *target = value;
    }
    Some(())
}

/// Factors a matrix that is at least the identity: Cholesky's method without its square roots.
/// `L` replaces the entries below the diagonal, and `reciprocals` gets one over each pivot.
///
/// A pivot under 1 can only come from rounding, and counts as 1.
#[inline(always)]
pub fn factor<T: Lanes>(matrix: &mut [T], reciprocals: &mut [T]) -> Option<()> {
    let mut start = 0;
    for index in 0..reciprocals.len() {
        let (earlier, rest) = matrix.split_at_mut_checked(start)?;
        let (row, rest) = rest.split_at_mut_checked(index)?;
        start += index + 1;
        substitute(earlier, row)?;
        let mut pivot = *rest.first()?;
        for (entry, reciprocal) in row.iter_mut().zip(&*reciprocals) {
            let scaled = entry.times(*reciprocal);
            pivot = pivot.minus(entry.times(scaled));
            *entry = scaled;
        }
        *reciprocals.get_mut(index)? = pivot.pivot_reciprocal();
    }
    Some(())
}

/// [`factor`] for one matrix, compiled once.
#[inline(never)]
pub fn factor_one<R: Real>(matrix: &mut [R], reciprocals: &mut [R]) -> Option<()> {
    factor(matrix, reciprocals)
}

/// Factors a matrix, leaving in `roots` the square roots of its pivots.
pub fn pivot_roots<R: Real>(matrix: &mut [R], roots: &mut [R]) -> Option<()> {
    factor_one(matrix, roots)?;
    for root in roots {
        *root = (R::ONE / *root).root();
    }
    Some(())
}
