//! Zero-mean Gaussians and their Bhattacharyya overlap.

use super::number::{Lanes, Real};
use super::triangle::{entries, factor};

/// A covariance matrix that is at least the identity.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian<'a, T> {
    /// The label of each axis, rising; along all other labels the matrix is the identity. Empty
    /// where the axes are numeric features, which all Gaussians of one level share.
    pub labels: &'a [u16],
    /// The diagonal of the matrix's Cholesky factor.
    pub roots: &'a [T],
    /// The packed matrix.
    pub matrix: &'a [T],
}

/// The numbers that hold a Gaussian: its roots, then its matrix.
#[inline(always)]
pub const fn numbers(axes: usize) -> usize {
    entries(axes).saturating_add(axes)
}

impl<'a, T> Gaussian<'a, T> {
    /// Views the first [`numbers`] of `values`.
    #[inline(always)]
    pub fn new(labels: &'a [u16], axes: usize, values: &'a [T]) -> Option<Self> {
        let (roots, matrix) = values.get(..numbers(axes))?.split_at_checked(axes)?;
        Some(Self {
            labels,
            roots,
            matrix,
        })
    }
}

/// Divides the first [`numbers`] of `values` into roots and matrix.
#[inline(always)]
pub fn parts<T>(axes: usize, values: &mut [T]) -> Option<(&mut [T], &mut [T])> {
    values.get_mut(..numbers(axes))?.split_at_mut_checked(axes)
}

/// The overlap, given its square. Whatever rounding has made of that, the result is from 0 to 1.
#[inline]
pub fn overlap_from_square<R: Real>(square: R) -> R {
    if square >= R::ONE {
        R::ONE
    } else if square > R::ZERO {
        square.root()
    } else {
        R::ZERO
    }
}

/// One axis's factor of a squared overlap, from both roots and the sum's reciprocal pivot.
///
/// The product over the first axes is the squared overlap of two marginal distributions. It never
/// exceeds 1, so there is no need for the logarithms that determinants would call for.
#[inline(always)]
fn share<T: Lanes>(one: T::Real, other: T, reciprocal: T) -> T {
    T::splat(one)
        .times(other)
        .times(reciprocal.plus(reciprocal))
}

/// The squared overlaps of one Gaussian with each lane of another that has the same axes. `work`
/// holds [`numbers`] of those.
#[inline(always)]
pub fn squared_overlap<T: Lanes>(
    one: Gaussian<'_, T::Real>,
    other: Gaussian<'_, T>,
    work: &mut [T],
) -> Option<T> {
    let (reciprocals, sum) = parts(one.roots.len(), work)?;
    for ((sum, &a), b) in sum.iter_mut().zip(one.matrix).zip(other.matrix) {
        *sum = T::splat(a).plus(*b);
    }
    factor(sum, reciprocals)?;
    let mut square = T::splat(Real::ONE);
    for ((&a, b), reciprocal) in one.roots.iter().zip(other.roots).zip(&*reciprocals) {
        square = square.times(share(a, *b, *reciprocal));
    }
    Some(square)
}

const IN_ONE: u8 = 1;
const IN_OTHER: u8 = 2;

/// Notes, for each label of either rising list, which of them have it.
#[inline(always)]
fn merge<'a>(mut one: &[u16], mut other: &[u16], owners: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut count = 0;
    loop {
        let owner;
        (owner, one, other) = match (one, other) {
            ([], []) => return owners.get(..count),
            ([a, one @ ..], [b, other @ ..]) if a == b => (IN_ONE | IN_OTHER, one, other),
            ([a, one @ ..], [b, ..]) if a < b => (IN_ONE, one, other),
            ([_, one @ ..], []) => (IN_ONE, one, other),
            (_, [_, other @ ..]) => (IN_OTHER, one, other),
        };
        *owners.get_mut(count)? = owner;
        count += 1;
    }
}

/// [`squared_overlap`] for axes that are labels. Only the labels of either Gaussian cost anything:
/// `owners` has room for those, and `work` for their [`numbers`].
#[inline(always)]
pub fn squared_labeled_overlap<T: Lanes>(
    one: Gaussian<'_, T::Real>,
    other: Gaussian<'_, T>,
    owners: &mut [u8],
    work: &mut [T],
) -> Option<T> {
    let owners = merge(one.labels, other.labels, owners)?;
    let (reciprocals, sum) = parts(owners.len(), work)?;
    let (mut ones, mut others) = (one.matrix.iter(), other.matrix.iter());
    let mut sums = sum.iter_mut();
    for (index, &row) in owners.iter().enumerate() {
        let mut add_next = |owner: u8, absent: T::Real| {
            let a = if owner & IN_ONE == 0 {
                absent
            } else {
                *ones.next()?
            };
            *sums.next()? = if owner & IN_OTHER == 0 {
                T::splat(a + absent)
            } else {
                T::splat(a).plus(*others.next()?)
            };
            Some(())
        };
        for &column in owners.get(..index)? {
            add_next(row & column, Real::ZERO)?;
        }
        add_next(row, Real::ONE)?;
    }
    factor(sum, reciprocals)?;
    let (mut ones, mut others) = (one.roots.iter(), other.roots.iter());
    let mut square = T::splat(Real::ONE);
    for (&owner, reciprocal) in owners.iter().zip(&*reciprocals) {
        let (a, b) = match owner {
            IN_ONE => (*ones.next()?, T::splat(Real::ONE)),
            IN_OTHER => (Real::ONE, *others.next()?),
            _ => (*ones.next()?, *others.next()?),
        };
        square = square.times(share(a, b, *reciprocal));
    }
    Some(square)
}
