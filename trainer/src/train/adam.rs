//! Adam (Kingma and Ba), with decoupled weight decay.

use crate::vector::{LANES, Lanes, vectorized};

const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Added at every step, so that the moments of an idle weight never become subnormal, and slow.
const FLOOR: f32 = 1e-30;

/// The corrections for moments that started at zero.
#[derive(Clone, Copy, Debug, Default)]
struct Warmth {
    first: f32,
    second: f32,
}

impl Warmth {
    /// Counts a step, and returns the factor on the learning rate.
    fn advance(&mut self) -> f32 {
        self.first += (1.0 - FIRST_DECAY) * (1.0 - self.first);
        self.second += (1.0 - SECOND_DECAY) * (1.0 - self.second);
        self.second.sqrt() / self.first
    }
}

/// Updates one weight's moments, and returns the direction in which it should fall.
#[inline(always)]
fn direction(gradient: f32, first: &mut f32, second: &mut f32) -> f32 {
    let gradient = gradient + 1e-18;
    *first = FIRST_DECAY * *first + (1.0 - FIRST_DECAY) * gradient;
    *second = SECOND_DECAY * *second + (1.0 - SECOND_DECAY) * (gradient * gradient + FLOOR);
    *first / (second.sqrt() + EPSILON)
}

/// The optimizer of a list of parameters.
#[derive(Clone, Debug)]
pub struct Adam {
    warmth: Warmth,
    /// To be added to between steps; a step clears it.
    pub gradient: Vec<Lanes>,
    pub first: Vec<Lanes>,
    pub second: Vec<Lanes>,
}

impl Adam {
    pub fn new(length: usize) -> Self {
        let zeros = vec![[0.0; LANES]; length];
        Self {
            warmth: Warmth::default(),
            gradient: zeros.clone(),
            first: zeros.clone(),
            second: zeros,
        }
    }

    pub fn step(&mut self, parameters: &mut [Lanes], rate: f32, weight_decay: f32) {
        let step = rate * self.warmth.advance();
        let [gradient, first, second] = [&mut self.gradient, &mut self.first, &mut self.second]
            .map(|all| all.as_flattened_mut());
        descend(
            parameters.as_flattened_mut(),
            gradient,
            first,
            second,
            step,
            1.0 - rate * weight_decay,
        );
    }
}

vectorized! {
    fn descend(parameters: &mut [f32], gradient: &mut [f32], first: &mut [f32], second: &mut [f32], step: f32, kept: f32) {
        for (((parameter, gradient), first), second) in parameters.iter_mut().zip(gradient).zip(first).zip(second) {
            *parameter = kept * *parameter - step * direction(std::mem::take(gradient), first, second);
        }
    }
}

/// The optimizer of one parameter whose gradient is known only now and then.
#[derive(Clone, Copy, Debug, Default)]
pub struct LazyAdam {
    warmth: Warmth,
    first: f32,
    second: f32,
}

impl LazyAdam {
    pub fn step(&mut self, parameter: &mut f32, gradient: f32, rate: f32) {
        *parameter -=
            rate * self.warmth.advance() * direction(gradient, &mut self.first, &mut self.second);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_gradient_moves_a_weight_by_the_rate_at_each_step() {
        let (mut adam, mut parameters) = (Adam::new(1), [[1.0; LANES]]);
        for _ in 0..3 {
            adam.gradient[0][0] = -40.0;
            adam.step(&mut parameters, 0.1, 0.0);
        }
        assert!((parameters[0][0] - 1.3).abs() < 1e-5 && parameters[0][1] == 1.0);
    }
}
