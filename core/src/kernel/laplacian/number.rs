//! Floating-point numbers, alone or side by side.

use core::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

/// One number, or several that go through the same steps. Each lane gets the bits that it would
/// get alone.
///
/// The lanes are written out. With no loop to unroll, they compile to vector instructions on a
/// desktop, and share the cost of loop control on a microcontroller.
pub trait Lanes: Pod {
    /// The type of one lane.
    type Real: Real;

    /// The same value in every lane.
    fn splat(value: Self::Real) -> Self;
    /// The sum.
    fn plus(self, other: Self) -> Self;
    /// The difference.
    fn minus(self, other: Self) -> Self;
    /// The product.
    fn times(self, other: Self) -> Self;
    /// One over the value, or 1 where the value is not above 1.
    fn pivot_reciprocal(self) -> Self;
}

/// `f32` or `f64`.
pub trait Real:
    Lanes<Real = Self>
    + From<f32>
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The most nodes whose Laplacian is factored as a dense matrix.
    const DENSE_NODES: usize;
    /// The most steps of conjugate gradients.
    const MAX_STEPS: usize;
    /// Conjugate gradients stop once the squared residual has shrunk by this factor.
    const RESIDUAL: Self;

    /// The square root, correctly rounded.
    fn root(self) -> Self;
}

macro_rules! real {
    ($type:ty, $root:path, $dense_nodes:expr, $max_steps:expr, $residual:expr) => {
        impl Lanes for $type {
            type Real = Self;

            #[inline(always)]
            fn splat(value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self - other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn pivot_reciprocal(self) -> Self {
                1.0 / if self > 1.0 { self } else { 1.0 }
            }
        }

        impl Real for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const DENSE_NODES: usize = $dense_nodes;
            const MAX_STEPS: usize = $max_steps;
            const RESIDUAL: Self = $residual;

            #[inline]
            fn root(self) -> Self {
                $root(self)
            }
        }
    };
}

real!(f32, libm::sqrtf, 32, 256, 1e-13);
real!(f64, libm::sqrt, 160, 20_000, 1e-26);

macro_rules! lanes {
    ($count:literal: $($lane:literal)*) => {
        impl<R: Real> Lanes for [R; $count] {
            type Real = R;

            #[inline(always)]
            fn splat(value: R) -> Self {
                [value; $count]
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                [$(self[$lane] + other[$lane]),*]
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                [$(self[$lane] - other[$lane]),*]
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                [$(self[$lane] * other[$lane]),*]
            }

            #[inline(always)]
            fn pivot_reciprocal(self) -> Self {
                [$(self[$lane].pivot_reciprocal()),*]
            }
        }
    };
}

lanes!(4: 0 1 2 3);
lanes!(8: 0 1 2 3 4 5 6 7);
lanes!(16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
