//! The bytes of an `flg` or `mlg` bank. `docs/laplacian.md` gives the layout.

use core::ops::RangeInclusive;

use super::covariance::Regularizers;
use super::gaussian::{Gaussian, parts};
use super::triangle::entries;
use crate::kernel::{Bank, MAX_RADIUS};

/// The most label axes of one Gaussian, so that memory does not grow with the vocabulary.
pub const MAX_LABEL_AXES: usize = 24;

/// The most numeric features of a node: attributes, or a level's rank.
pub const MAX_WIDTH: usize = 64;

/// The values of `eta` and `gamma` that `f32` can serve.
pub const REGULARIZERS: RangeInclusive<f32> = 1e-3..=1e3;

/// The values that one unit of a stored `i16` may stand for.
pub const STEPS: RangeInclusive<f32> = 1e-9..=1e3;

/// Features from landmarks are cut off here. Those of a fitted model stay near 1 or below.
pub const MAX_FEATURE: f32 = 8.0;

/// The most square roots that may be taken of an overlap to make a response.
pub const MAX_SOFTENING: u8 = 4;

/// A response: the overlap after `softening` square roots.
///
/// Overlaps in ten dimensions are mostly near 0, where neither an MLP nor 15 bits can tell them
/// apart. A root keeps their order, and spreads them out.
#[inline]
pub fn soften(overlap: f32, softening: u8) -> f32 {
    (0..softening).fold(overlap, |value, _| libm::sqrtf(value))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (taken, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*taken)
}

fn take_float(bytes: &mut &[u8], range: RangeInclusive<f32>) -> Option<f32> {
    Some(f32::from_le_bytes(take(bytes)?)).filter(|value| range.contains(value))
}

fn take_pairs<'a>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [[u8; 2]]> {
    let (taken, rest) = bytes.split_at_checked(2 * count)?;
    *bytes = rest;
    Some(taken.as_chunks().0)
}

#[inline(always)]
fn units(pair: [u8; 2]) -> f32 {
    f32::from(i16::from_le_bytes(pair))
}

/// A Gaussian as its Cholesky factor, which 16 bits hold well where the matrix would need 32.
pub struct StoredGaussian<'a> {
    axes: usize,
    step: f32,
    labels: &'a [[u8; 2]],
    factor: &'a [[u8; 2]],
}

impl<'a> StoredGaussian<'a> {
    /// Reads one from the front of `bytes`.
    #[inline]
    pub fn take(bytes: &mut &'a [u8], labeled: bool) -> Option<Self> {
        let axes = usize::from(u8::from_le_bytes(take(bytes)?));
        Some(Self {
            axes,
            step: f32::from_le_bytes(take(bytes)?),
            labels: take_pairs(bytes, if labeled { axes } else { 0 })?,
            factor: take_pairs(bytes, entries(axes))?,
        })
    }

    fn is_sound(&self) -> bool {
        let label = |pair: &[u8; 2]| u16::from_le_bytes(*pair);
        let diagonal = |axis: usize| self.factor.get(entries(axis) + axis);
        STEPS.contains(&self.step)
            && self.labels.iter().map(label).is_sorted_by(|a, b| a < b)
            && (0..self.axes).all(|axis| diagonal(axis).is_some_and(|&pair| units(pair) > 0.0))
    }

    /// Multiplies the factor out.
    pub fn expand<'b>(
        &self,
        labels: &'b mut [u16],
        values: &'b mut [f32],
    ) -> Option<Gaussian<'b, f32>> {
        let labels = labels.get_mut(..self.labels.len())?;
        for (label, &pair) in labels.iter_mut().zip(self.labels) {
            *label = u16::from_le_bytes(pair);
        }
        let (roots, mut matrix) = parts(self.axes, values)?;
        for (cell, &pair) in matrix.iter_mut().zip(self.factor) {
            *cell = units(pair) * self.step;
        }
        // From the last entry back, each needs only entries that are not yet overwritten.
        for (axis, root) in roots.iter_mut().enumerate().rev() {
            let (earlier, mut row) = matrix.split_at_mut_checked(entries(axis))?;
            let square = row.iter().fold(0.0, |sum, value| sum + value * value);
            let diagonal;
            (diagonal, row) = row.split_last_mut()?;
            *root = core::mem::replace(diagonal, square);
            let mut others = &*earlier;
            while let Some(start) = others.len().checked_sub(row.len()) {
                let Some((cell, before)) = row.split_last_mut() else {
                    break;
                };
                let other;
                (others, other) = others.split_at_checked(start)?;
                let mut sum = *cell * other.last()?;
                for (a, b) in before.iter().zip(other) {
                    sum += a * b;
                }
                (*cell, row) = (sum, before);
            }
            matrix = earlier;
        }
        Gaussian::new(labels, self.axes, values)
    }
}

/// Gaussians that each node's ego-net is compared with: a level's landmarks, or the masks.
#[derive(Clone, Copy)]
pub(super) struct Targets<'a> {
    pub radius: u8,
    pub count: usize,
    /// The number of numeric features that they are over; 0 for labels.
    pub width: usize,
    /// The most axes of any of them.
    pub axes: usize,
    pub bytes: &'a [u8],
}

impl<'a> Targets<'a> {
    fn take(bytes: &mut &'a [u8], radius: u8, count: usize, width: usize) -> Option<Self> {
        let (start, mut axes) = (*bytes, 0);
        let allowed = if width == 0 {
            1..=MAX_LABEL_AXES
        } else {
            width..=width
        };
        for _ in 0..count {
            let stored = StoredGaussian::take(bytes, width == 0)?;
            allowed.contains(&stored.axes).then_some(())?;
            axes = axes.max(stored.axes);
        }
        (count > 0 && radius <= MAX_RADIUS && width <= MAX_WIDTH).then_some(Self {
            radius,
            count,
            width,
            axes,
            bytes: start,
        })
    }

    pub fn check(&self) -> Option<()> {
        let mut bytes = self.bytes;
        (0..self.count).try_for_each(|_| {
            let stored = StoredGaussian::take(&mut bytes, self.width == 0)?;
            stored.is_sound().then_some(())
        })
    }
}

/// Turns a node's overlaps with a level's landmarks into its new features.
pub(super) struct Projection<'a> {
    pub rank: usize,
    step: f32,
    /// Feature after feature, a weight for each landmark.
    weights: &'a [[u8; 2]],
}

impl Projection<'_> {
    pub fn apply(&self, overlaps: &[f32], features: &mut [f32]) -> Option<()> {
        let mut weights = self.weights;
        for feature in features {
            let own;
            (own, weights) = weights.split_at_checked(overlaps.len())?;
            let mut sum = 0.0;
            for (overlap, &weight) in overlaps.iter().zip(own) {
                sum += overlap * units(weight);
            }
            *feature = (sum * self.step).clamp(-MAX_FEATURE, MAX_FEATURE);
        }
        Some(())
    }
}

/// Walks a bank: its levels, then its masks.
pub(super) struct Reader<'a> {
    pub regularizers: Regularizers<f32>,
    pub softening: u8,
    /// The levels not yet read.
    pub levels: u8,
    /// The number of numeric features of a node at this point; 0 for labels.
    pub width: usize,
    bytes: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bank: &Bank<'a>) -> Option<Self> {
        let mut bytes = bank.data;
        let eta = take_float(&mut bytes, REGULARIZERS)?;
        let gamma = take_float(&mut bytes, REGULARIZERS)?;
        let [softening, width, levels] = take(&mut bytes)?;
        (softening <= MAX_SOFTENING).then_some(())?;
        let width = usize::from(width);
        (levels <= MAX_RADIUS + 1 && (width == 0 || width == bank.attributes)).then_some(Self {
            regularizers: Regularizers::new(eta, gamma),
            softening,
            levels,
            width,
            bytes,
        })
    }

    pub fn level(&mut self) -> Option<(Targets<'a>, Projection<'a>)> {
        self.levels = self.levels.checked_sub(1)?;
        let [radius, rank, low, high] = take(&mut self.bytes)?;
        let (rank, count) = (
            usize::from(rank),
            usize::from(u16::from_le_bytes([low, high])),
        );
        let projection = Projection {
            rank,
            step: take_float(&mut self.bytes, STEPS)?,
            weights: take_pairs(&mut self.bytes, rank * count)?,
        };
        let landmarks = Targets::take(&mut self.bytes, radius, count, self.width)?;
        self.width = rank;
        (rank > 0).then_some((landmarks, projection))
    }

    pub fn masks(mut self, bank: &Bank<'_>) -> Option<Targets<'a>> {
        let masks = Targets::take(&mut self.bytes, bank.radius, bank.masks, self.width)?;
        self.bytes.is_empty().then_some(masks)
    }
}
