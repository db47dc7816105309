//! The two-layer MLP on the pooled responses, in integers.
//!
//! Each bank's sums are folded into the hidden units as soon as they are known, so the pooled
//! vector never has to be held whole.

use serde::{Deserialize, Serialize};

use crate::fixed::{log2_q12, sigmoid_q12, square_root};

/// What the MLP is given of a mask's responses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pooling {
    /// Their sum over the nodes, as in the paper.
    Sum,
    /// The square root of that sum over the number of nodes.
    RootMean,
}

/// The function of the hidden units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// `max(0, x)`.
    Relu,
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
}

/// The most hidden units.
pub const MAX_HIDDEN: usize = 4096;

/// The stored form of the MLP. Hidden values and scores are scaled by 4,096.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Head<'a> {
    /// The transform after pooling.
    pub pooling: Pooling,
    /// The function of the hidden units.
    pub activation: Activation,
    /// Whether a first-layer weight is two `i8`, worth 256 and 1, and not one.
    pub wide: bool,
    /// For each mask, its weight in each hidden unit.
    pub weights: &'a [u8],
    /// A weight is worth its unit's scale over 2 to this power, from 16 to 62.
    pub weight_shift: u8,
    /// For each hidden unit: a `u16` scale, an `i16` weight (times 256) of the logarithm of the
    /// number of nodes, and an `i32` bias.
    pub units: &'a [u8],
    /// For each hidden unit, its `i16` weight in each class.
    pub output_weights: &'a [u8],
    /// An output weight is worth one over 2 to this power, up to 62.
    pub output_shift: u8,
    /// For each class: an `i32` bias, and an `i32` offset that counts only in choosing the class.
    pub classes: &'a [u8],
}

/// `square_root(count << 15)` for the counts that are common.
const COUNT_ROOTS: [u16; 32] = {
    let mut roots = [0; 32];
    let (mut rest, mut count) = (roots.as_mut_slice(), 0);
    while let [root, later @ ..] = rest {
        *root = square_root(count << 15) as u16;
        (rest, count) = (later, count + 1);
    }
    roots
};

impl Head<'_> {
    fn hidden(&self) -> usize {
        self.units.len() / 8
    }

    /// The number of 32-bit sums that the hidden units need.
    pub fn sums(&self) -> usize {
        self.hidden() << u32::from(self.wide)
    }

    pub(super) fn check(&self, masks: usize, classes: usize) -> Option<()> {
        let sound = (1..=MAX_HIDDEN).contains(&self.hidden())
            && self.weights.len() == masks * self.sums()
            && classes > 0
            && self.classes.len() / 8 == classes
            && Some(self.output_weights.len()) == classes.checked_mul(2 * self.hidden())
            && (16..63).contains(&self.weight_shift)
            && self.output_shift < 63;
        sound.then_some(())
    }

    /// The scores for each mask's pooled responses, given whole. `sums` is working space of
    /// [`Head::sums`] values.
    pub fn score(
        &self,
        pooled: &[u32],
        nodes: u16,
        sums: &mut [i32],
        scores: &mut [i32],
    ) -> Option<()> {
        sums.fill(0);
        let mut forward = Forward::new(self, nodes, sums)?;
        forward.feed(&[], pooled)?;
        forward.finish(scores)
    }

    /// The class whose score and offset sum highest. Ties go to the first.
    pub(super) fn choose(&self, scores: &[i32]) -> usize {
        let (mut best, mut highest) = (0, i32::MIN);
        for (class, (score, &[.., a, b, c, d])) in scores
            .iter()
            .zip(self.classes.as_chunks::<8>().0)
            .enumerate()
        {
            let value = score.saturating_add(i32::from_le_bytes([a, b, c, d]));
            if value > highest {
                (best, highest) = (class, value);
            }
        }
        best
    }
}

/// The MLP partway through one graph.
pub(super) struct Forward<'a> {
    head: &'a Head<'a>,
    /// The weights of the masks still to come.
    weights: &'a [u8],
    sums: &'a mut [i32],
    nodes: u16,
    /// The bits in `nodes`.
    node_bits: u32,
    /// 2^20.5 over the square root of `nodes`.
    inverse_root: u32,
}

impl<'a> Forward<'a> {
    /// Starts on a graph, with `sums` all zero.
    pub fn new(head: &'a Head<'a>, nodes: u16, sums: &'a mut [i32]) -> Option<Self> {
        Some(Self {
            head,
            weights: head.weights,
            sums,
            nodes,
            node_bits: u16::BITS - nodes.leading_zeros(),
            inverse_root: square_root((1u32 << 31).checked_div(nodes.into())?) << 5,
        })
    }

    /// Takes the next masks' pooled responses: counts of matches, then sums of responses.
    #[inline(never)]
    pub fn feed(&mut self, counts: &[u16], sums: &[u32]) -> Option<()> {
        let mut add_count = |mask: usize, count: u16| match count {
            0 => Some(()),
            _ => self.add(mask, u32::from(count) << 15),
        };
        // Most counts are zero, so they are passed over two at a time.
        let (pairs, last) = counts.as_chunks::<2>();
        for (pair, &[first, second]) in pairs.iter().enumerate() {
            if u32::from(first) | u32::from(second) << 16 != 0 {
                add_count(2 * pair, first)?;
                add_count(2 * pair + 1, second)?;
            }
        }
        if let &[count] = last {
            add_count(2 * pairs.len(), count)?;
        }
        for (mask, &sum) in sums.iter().enumerate().filter(|(_, sum)| **sum != 0) {
            self.add(counts.len() + mask, sum)?;
        }
        self.weights = self
            .weights
            .get((counts.len() + sums.len()) * self.sums.len()..)?;
        Some(())
    }

    #[inline(never)]
    fn add(&mut self, mask: usize, sum: u32) -> Option<()> {
        // Either way the input has 12 bits.
        let input = match self.head.pooling {
            Pooling::Sum => sum >> (self.node_bits + 3),
            Pooling::RootMean => {
                let root = match COUNT_ROOTS.get(sum as usize >> 15) {
                    Some(&root) if sum.trailing_zeros() >= 15 => root.into(),
                    _ => square_root(sum),
                };
                root.wrapping_mul(self.inverse_root) >> 16
            }
        };
        let input = input.min(4095) as i32;
        let weights = self
            .weights
            .get(mask * self.sums.len()..)?
            .get(..self.sums.len())?;
        let add = |sum: &mut i32, weight: u8| *sum += input * i32::from(weight as i8);
        // Unrolled here, since a build for size does not do it.
        let ((sums, last_sums), (weights, last_weights)) =
            (self.sums.as_chunks_mut(), weights.as_chunks());
        for ([a, b, c, d], &[e, f, g, h]) in sums.iter_mut().zip(weights) {
            add(a, e);
            add(b, f);
            add(c, g);
            add(d, h);
        }
        for (sum, &weight) in last_sums.iter_mut().zip(last_weights) {
            add(sum, weight);
        }
        Some(())
    }

    /// Writes each class's score.
    pub fn finish(self, scores: &mut [i32]) -> Option<()> {
        let head = self.head;
        let shift = match head.pooling {
            Pooling::Sum => u32::from(head.weight_shift).wrapping_sub(self.node_bits),
            Pooling::RootMean => head.weight_shift.into(),
        };
        let log_nodes = log2_q12(self.nodes);
        for (unit, &[a, b, c, d, e, f, g, h]) in head.units.as_chunks::<8>().0.iter().enumerate() {
            let sum = match self.sums.get(unit << u32::from(head.wide)..)? {
                &[high, low, ..] if head.wide => i64::from(high) * 256 + i64::from(low),
                sums => i64::from(*sums.first()?),
            };
            let value = (sum * i64::from(u16::from_le_bytes([a, b]))).wrapping_shr(shift)
                + i64::from((log_nodes * i32::from(i16::from_le_bytes([c, d]))) >> 8)
                + i64::from(i32::from_le_bytes([e, f, g, h]));
            // The slot is free: its sum belongs to this unit or an earlier one.
            *self.sums.get_mut(unit)? = match head.activation {
                Activation::Relu => saturate(value).max(0),
                Activation::Sigmoid => sigmoid_q12(saturate(value)),
            };
        }
        let (hidden, weights) = (
            self.sums.get(..head.hidden())?,
            head.output_weights.as_chunks::<2>().0,
        );
        let classes = scores.len();
        for (class, (score, &[a, b, c, d, ..])) in scores
            .iter_mut()
            .zip(head.classes.as_chunks::<8>().0)
            .enumerate()
        {
            let mut sum = 0;
            for (unit, &value) in hidden.iter().enumerate().filter(|(_, value)| **value != 0) {
                sum += i64::from(value)
                    * i64::from(i16::from_le_bytes(*weights.get(unit * classes + class)?));
            }
            *score = saturate(
                sum.wrapping_shr(head.output_shift.into())
                    + i64::from(i32::from_le_bytes([a, b, c, d])),
            );
        }
        Some(())
    }
}

fn saturate(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
