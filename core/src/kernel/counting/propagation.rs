//! `propagation`: spreads each node's label to its neighbors, and counts the nodes in random bins.
//!
//! A node's bin depends on its label distribution only through one dot product. Spreading is
//! linear, so that one number is spread instead, and memory does not depend on the labels.

use serde::{Deserialize, Serialize};

use super::width::{aligned_bytes, take_aligned};
use super::{Features, Tally, Width};
use crate::arena::{Arena, Bytes};
use crate::ego::{Adjacency, Size, Subgraph};
use crate::kernel::MAX_RADIUS;
use crate::kernel::key::Key;

/// The settings of `propagation`, with total-variation distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Propagation {
    /// The number of rounds of binning.
    pub t: u8,
    /// The width of a bin, with [`Propagation::POINT`] fraction bits.
    pub width: u64,
    /// Every draw is a hash of this.
    pub seed: u32,
}

/// Draws lie within 2^11 of zero, so that 65,534 of them add up in 64 bits.
const RANGE_BITS: u32 = 11;

/// Values are stored plus this, which keeps them positive.
const ZERO: u64 = 1 << (Propagation::POINT + RANGE_BITS);

impl Propagation {
    /// The fraction bits of a projection.
    pub const POINT: u32 = 36;

    /// Random bits for one use in one round.
    fn bits(self, round: u8, index: u32) -> u32 {
        u32::of(self.seed).then(u32::of(u32::from(round) << 24 | index))
    }

    /// A label's standard Cauchy draw: the slope of a point drawn evenly from a half disc.
    fn draw(self, round: u8, label: u16) -> u64 {
        let attempt = |attempt: u32| {
            let bits = self.bits(round, attempt << 16 | u32::from(label));
            let (rise, run) = (bits & 0x7FFF, bits >> 17);
            (rise * rise + run * run < 1 << 30 && rise < run << RANGE_BITS).then_some(())?;
            let slope = (u64::from(rise) << Self::POINT).checked_div(run.into())?;
            Some(if bits & 0x8000 == 0 {
                ZERO + slope
            } else {
                ZERO - slope
            })
        };
        (0..16).find_map(attempt).unwrap_or(ZERO)
    }

    /// Where the bins start, from 0 to their width.
    fn offset(self, round: u8) -> u64 {
        (self.width * u64::from(self.bits(round, 16 << 16) >> 16)) >> 16
    }
}

impl Features for Propagation {
    fn is_valid(&self) -> bool {
        (1..=MAX_RADIUS).contains(&self.t) && (1..=ZERO).contains(&self.width)
    }

    fn tallied(&self, size: Size) -> usize {
        size.nodes
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        Adjacency::bytes(size) + aligned_bytes::<u64>(2 * size.nodes)
    }

    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        let nodes = graph.labels.len();
        let adjacency = Adjacency::new(graph, &mut arena)?;
        let (mut values, mut next) =
            take_aligned::<u64>(&mut arena, 2 * nodes)?.split_at_mut_checked(nodes)?;
        for round in 0..self.t {
            // Labels come in runs, and a draw costs a long division.
            let mut drawn = None;
            for (value, &label) in values.iter_mut().zip(graph.labels) {
                let known = drawn.filter(|&(known, _)| known == label);
                *value = known.map_or_else(|| self.draw(round, label), |(_, value)| value);
                drawn = Some((label, *value));
            }
            for _ in 0..round {
                for (node, value) in next.iter_mut().enumerate() {
                    let (neighbors, mut sum) = (adjacency.of(node), 0);
                    for &neighbor in neighbors {
                        sum += values.get(usize::from(neighbor))?;
                    }
                    *value = mean(sum, neighbors.len() as u32).unwrap_or(ZERO);
                }
                (values, next) = (next, values);
            }
            let offset = self.offset(round);
            for value in values.iter() {
                let bin = (value + offset).checked_div(self.width)?;
                let high = u32::from(round) << 24 | (bin >> 32) as u32;
                tally.add(K::of(high).then(K::of(bin as u32)))?;
            }
            tally.drain(|bin, count| each(0, bin, count));
        }
        Some(())
    }
}

/// The mean, rounded down, of up to 65,535 values of 48 bits. Three short divisions cost a
/// microcontroller much less than a long one.
#[inline]
fn mean(sum: u64, count: u32) -> Option<u64> {
    let (mut quotient, mut rest) = (0, (sum >> 48) as u32);
    for shift in [32, 16, 0] {
        let part = rest << 16 | u32::from((sum >> shift) as u16);
        quotient = quotient << 16 | u64::from(part.checked_div(count)?);
        rest = part.checked_rem(count)?;
    }
    Some(quotient)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_have_the_quantiles_of_the_cauchy_distribution() {
        let kernel = Propagation {
            t: 1,
            width: 1,
            seed: 7,
        };
        for point in [-10.0, -1.0, 0.0, 0.3, 1.0, 4.0] {
            let limit = (ZERO as f64 + point * (1u64 << Propagation::POINT) as f64) as u64;
            let below = (0..40_000)
                .filter(|&label| kernel.draw(2, label) < limit)
                .count();
            let expected = 0.5 + libm::atan(point) / core::f64::consts::PI;
            assert!((below as f64 / 40_000.0 - expected).abs() < 0.01, "{point}");
        }
    }

    #[test]
    fn a_mean_by_parts_is_the_mean() {
        for count in [1, 2, 3, 1000, 65_534] {
            for sum in [
                0,
                12_345_678_901_234,
                (2 * ZERO - 1) * count,
                ZERO * count - 1,
            ] {
                assert_eq!(mean(sum, count as u32), Some(sum / count));
            }
        }
        assert_eq!(mean(0, 0), None);
    }
}
