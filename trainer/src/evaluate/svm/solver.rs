//! Sequential minimal optimization for two classes, with the second-order choice of the working
//! pair by Fan, Chen and Lin (2005).
//!
//! The unknowns are the signed weights. They sum to zero, and each lies between 0 and its class's
//! signed cost. A step moves weight from one graph to another.

use std::borrow::Cow;

use super::{Pair, Problem};
use crate::vector::vectorized;

/// The largest violation of the optimality conditions that is left, as in LIBSVM.
const TOLERANCE: f32 = 1e-3;
/// Stands in for the curvature between equal graphs.
const LEAST_CURVATURE: f32 = 1e-12;
/// Ends a run that rounding or an indefinite matrix keeps from converging.
const MOST_STEPS_PER_GRAPH: usize = 2000;

pub struct Solver<'a> {
    classes: [usize; 2],
    /// The whole matrix, where most of it takes part, or else a copy of the part that does.
    gram: Cow<'a, [f32]>,
    /// The problem's index of each row of `gram`.
    indices: Vec<usize>,
    diagonal: Vec<f32>,
    /// Positive for the first class, negative for the second, and 0 for a row that takes no part.
    costs: Vec<f32>,
    weights: Vec<f64>,
    /// Each graph's sign, less its decision value without the bias.
    slopes: Vec<f32>,
    /// 0 where the weight can rise, else minus infinity. Adding it keeps the loops free of branches.
    rise_bars: Vec<f32>,
    /// 0 where the weight can fall, else infinity.
    fall_bars: Vec<f32>,
}

impl<'a> Solver<'a> {
    pub fn new(problem: &Problem<'a>, classes: [usize; 2]) -> Self {
        let mut signed_costs = vec![0.0; problem.size];
        for &index in problem.indices {
            if let Some(side) = classes
                .iter()
                .position(|&class| class == problem.classes[index])
            {
                signed_costs[index] = [1.0, -1.0][side] * problem.costs[classes[side]];
            }
        }
        let members: Vec<usize> = (0..problem.size)
            .filter(|&i| signed_costs[i] != 0.0)
            .collect();
        let (gram, indices) = if 2 * members.len() > problem.size {
            (Cow::Borrowed(problem.gram), (0..problem.size).collect())
        } else {
            let mut part = Vec::with_capacity(members.len() * members.len());
            for &row in &members {
                let row = &problem.gram[row * problem.size..];
                part.extend(members.iter().map(|&column| row[column]));
            }
            (Cow::Owned(part), members)
        };
        let size = indices.len();
        let costs: Vec<f32> = indices.iter().map(|&index| signed_costs[index]).collect();
        Self {
            classes,
            diagonal: (0..size).map(|row| gram[row * size + row]).collect(),
            slopes: costs.iter().map(|cost| cost.signum()).collect(),
            weights: vec![0.0; size],
            rise_bars: vec![0.0; size],
            fall_bars: vec![0.0; size],
            gram,
            indices,
            costs,
        }
    }

    /// Solves with the costs times `factor`, which is no less than in the last call.
    pub fn solve(&mut self, factor: f32) -> Pair {
        let size = self.indices.len();
        (0..size).for_each(|graph| self.set_bars(graph, factor));
        let mut keys = vec![0; size];
        for _ in 0..MOST_STEPS_PER_GRAPH * size {
            let rising = steepest(&self.slopes, &self.rise_bars, &mut keys);
            let slope = self.slopes[rising] + self.rise_bars[rising];
            let Some(falling) = best_partner(self, rising, slope, &mut keys) else {
                break;
            };
            self.step(rising, falling, factor);
        }
        let support = || (0..size).filter(|&graph| self.weights[graph] != 0.0);
        Pair {
            classes: self.classes,
            support: support().map(|graph| self.indices[graph]).collect(),
            coefficients: support().map(|graph| self.weights[graph] as f32).collect(),
            bias: self.bias(),
        }
    }

    fn bounds(&self, graph: usize, factor: f32) -> (f64, f64) {
        let cost = f64::from(self.costs[graph] * factor);
        (cost.min(0.0), cost.max(0.0))
    }

    fn set_bars(&mut self, graph: usize, factor: f32) {
        let ((low, high), weight) = (self.bounds(graph, factor), self.weights[graph]);
        self.rise_bars[graph] = if weight < high {
            0.0
        } else {
            f32::NEG_INFINITY
        };
        self.fall_bars[graph] = if weight > low { 0.0 } else { f32::INFINITY };
    }

    fn step(&mut self, rising: usize, falling: usize, factor: f32) {
        let size = self.indices.len();
        let [rising_row, falling_row] =
            [rising, falling].map(|row| &self.gram[row * size..][..size]);
        let curvature = self.diagonal[rising] + self.diagonal[falling] - 2.0 * rising_row[falling];
        let ideal = (self.slopes[rising] - self.slopes[falling]) / curvature.max(LEAST_CURVATURE);
        let (high, low) = (
            self.bounds(rising, factor).1,
            self.bounds(falling, factor).0,
        );
        let (headroom, footroom) = (high - self.weights[rising], self.weights[falling] - low);
        let step = f64::from(ideal).min(headroom).min(footroom);
        // A weight that reaches its bound must equal it, whatever the rounding.
        self.weights[rising] = if step == headroom {
            high
        } else {
            self.weights[rising] + step
        };
        self.weights[falling] = if step == footroom {
            low
        } else {
            self.weights[falling] - step
        };
        shift(&mut self.slopes, step as f32, rising_row, falling_row);
        self.set_bars(rising, factor);
        self.set_bars(falling, factor);
    }

    /// The mean over the graphs on the margin or, with none, the middle of what is allowed.
    fn bias(&self) -> f32 {
        let (mut sum, mut free) = (0.0, 0.0);
        let (mut least, mut most) = (f32::NEG_INFINITY, f32::INFINITY);
        for ((&slope, &rise), &fall) in self.slopes.iter().zip(&self.rise_bars).zip(&self.fall_bars)
        {
            (least, most) = (least.max(slope + rise), most.min(slope + fall));
            if rise == fall {
                (sum, free) = (sum + f64::from(slope), free + 1.0);
            }
        }
        if free > 0.0 {
            (sum / free) as f32
        } else {
            (least + most) / 2.0
        }
    }
}

/// An integer that orders as the float does. A maximum of integers vectorizes; one of floats won't.
#[inline(always)]
fn ordered(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The first position of a key that is there.
#[inline(always)]
fn position(keys: &[i32], wanted: i32) -> usize {
    const BLOCK: usize = 64;
    let holds = |block: &[i32; BLOCK]| {
        block
            .iter()
            .fold(false, |found, &key| found | (key == wanted))
    };
    let blocks = keys.as_chunks().0;
    let start = BLOCK * blocks.iter().position(holds).unwrap_or(blocks.len());
    start
        + keys[start..]
            .iter()
            .take_while(|&&key| key != wanted)
            .count()
}

vectorized! {
    /// The graph with the highest slope among those whose weight can rise.
    fn steepest(slopes: &[f32], bars: &[f32], keys: &mut [i32]) -> usize {
        let mut highest = i32::MIN;
        for ((key, slope), bar) in keys.iter_mut().zip(slopes).zip(bars) {
            *key = ordered(slope + bar);
            highest = highest.max(*key);
        }
        position(keys, highest)
    }
}

vectorized! {
    /// The graph whose weight is best moved to `rising`, unless the solution is good enough.
    fn best_partner(solver: &Solver<'_>, rising: usize, slope: f32, keys: &mut [i32]) -> Option<usize> {
        let size = keys.len();
        let row = &solver.gram[rising * size..][..size];
        let (slopes, bars) = (&solver.slopes[..size], &solver.fall_bars[..size]);
        let (diagonal, own) = (&solver.diagonal[..size], solver.diagonal[rising]);
        let (mut best, mut widest) = (0, 0);
        for graph in 0..size {
            let gap = slope - (slopes[graph] + bars[graph]);
            let gap = if gap > 0.0 { gap } else { 0.0 };
            let curvature = own + diagonal[graph] - 2.0 * row[graph];
            let curvature = if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE };
            // Floats that are not negative order as their bits do.
            let key = (gap * gap / curvature).to_bits() as i32;
            keys[graph] = key;
            best = best.max(key);
            widest = widest.max(gap.to_bits() as i32);
        }
        (widest >= ordered(TOLERANCE)).then(|| position(keys, best))
    }
}

vectorized! {
    fn shift(slopes: &mut [f32], step: f32, rising_row: &[f32], falling_row: &[f32]) {
        for ((slope, rising), falling) in slopes.iter_mut().zip(rising_row).zip(falling_row) {
            *slope -= step * (rising - falling);
        }
    }
}
