//! The two-layer MLP in floating point, with its gradient. Inputs are sparse.

use gknn_core::internal::head::{Activation, Pooling};
use rand::Rng;

use crate::model::head::RealHead;
use crate::vector::{LANES, Lanes, Random, add_scaled, ln, total, vectorized};

/// An input's position and value.
pub type Input = (u32, f32);

/// The parameters lie in one list, so that gradients and optimizer state share its layout: hidden
/// biases, a row of output weights per class, output biases, then a row per input.
#[derive(Clone, Debug)]
pub struct Mlp {
    activation: Activation,
    hidden: usize,
    classes: usize,
    /// The lanes in a row. Units past `hidden` are padding, and stay zero.
    pub groups: usize,
    pub parameters: Vec<Lanes>,
}

/// The working state of one example.
#[derive(Clone, Default)]
pub struct Pass {
    hidden: Vec<Lanes>,
    /// After `backward`, the loss's gradient before the activation.
    errors: Vec<Lanes>,
    pub logits: Vec<f32>,
    pub probabilities: Vec<f32>,
}

impl Pass {
    /// After `forward`: the cross-entropy against the probabilities `target`.
    pub fn cross_entropy(&self, target: &[f32]) -> f32 {
        -target
            .iter()
            .zip(&self.probabilities)
            .map(|(target, &given)| target * ln(given))
            .sum::<f32>()
    }
}

impl Mlp {
    /// Starts each weight uniformly within one over the root of its layer's `fan_in` or width.
    pub fn new(
        inputs: usize,
        fan_in: usize,
        hidden: usize,
        classes: usize,
        activation: Activation,
        random: &mut Random,
    ) -> Self {
        let groups = hidden.div_ceil(LANES);
        let mut mlp = Self {
            activation,
            hidden,
            classes,
            groups,
            parameters: Vec::new(),
        };
        let first_row = mlp.first_row();
        mlp.parameters = vec![[0.0; LANES]; first_row + inputs * groups];
        let (rest, rows) = mlp.parameters.split_at_mut(first_row);
        for (rows, fan_in) in [
            (&mut rest[groups..(1 + classes) * groups], hidden),
            (rows, fan_in),
        ] {
            let bound = 1.0 / (fan_in.max(1) as f32).sqrt();
            for row in rows.chunks_mut(groups) {
                row.as_flattened_mut()[..hidden]
                    .fill_with(|| (2.0 * random.random::<f32>() - 1.0) * bound);
            }
        }
        mlp
    }

    #[inline(always)]
    fn first_output_bias(&self) -> usize {
        (1 + self.classes) * self.groups
    }

    /// Where the inputs' rows start among the parameters.
    #[inline(always)]
    pub fn first_row(&self) -> usize {
        self.first_output_bias() + self.classes.div_ceil(LANES)
    }

    /// Where an input's row lies among the parameters.
    #[inline(always)]
    pub fn row(&self, input: usize) -> std::ops::Range<usize> {
        let start = self.first_row() + input * self.groups;
        start..start + self.groups
    }

    /// Computes the logits and probabilities.
    pub fn forward(&self, inputs: &[Input], pass: &mut Pass) {
        forward(self, inputs, pass);
    }

    /// After `forward`: adds `weight` times the gradient of the cross-entropy against the
    /// probabilities `target` to `gradient`.
    pub fn backward(
        &self,
        inputs: &[Input],
        target: &[f32],
        weight: f32,
        pass: &mut Pass,
        gradient: &mut [Lanes],
    ) {
        backward(self, inputs, target, weight, pass, gradient);
    }

    /// After `forward`: only as much of `backward` as `input_gradient` needs.
    #[inline(always)]
    pub fn backpropagate(&self, target: &[f32], pass: &mut Pass) {
        pass.errors.clear();
        for (group, hidden) in pass.hidden.iter().enumerate() {
            let mut error = [0.0; LANES];
            for (class, (given, target)) in pass.probabilities.iter().zip(target).enumerate() {
                add_scaled(
                    &mut error,
                    given - target,
                    &self.parameters[(1 + class) * self.groups + group],
                );
            }
            pass.errors.push(match self.activation {
                Activation::Relu => {
                    std::array::from_fn(|lane| if hidden[lane] > 0.0 { error[lane] } else { 0.0 })
                }
                Activation::Sigmoid => {
                    std::array::from_fn(|lane| error[lane] * hidden[lane] * (1.0 - hidden[lane]))
                }
            });
        }
    }

    /// After `backward`: the gradient with respect to an input.
    #[inline]
    pub fn input_gradient(&self, input: usize, pass: &Pass) -> f32 {
        dot(&self.parameters[self.row(input)], &pass.errors)
    }

    /// The MLP as a head for raw inputs, given that it was fed `(raw - mean) * scale` for each
    /// `[mean, scale]`. The last input is the logarithm of the number of nodes.
    pub fn head(&self, standardization: &[[f32; 2]], pooling: Pooling, wide: bool) -> RealHead {
        let units = |row: &[Lanes]| row.as_flattened()[..self.hidden].to_vec();
        let mut hidden_biases = units(&self.parameters);
        let mut weights = Vec::new();
        for (input, [mean, scale]) in standardization.iter().enumerate() {
            let row: Vec<f32> = units(&self.parameters[self.row(input)])
                .iter()
                .map(|weight| weight * scale)
                .collect();
            hidden_biases
                .iter_mut()
                .zip(&row)
                .for_each(|(bias, weight)| *bias -= weight * mean);
            weights.push(row);
        }
        RealHead {
            pooling,
            activation: self.activation,
            wide,
            size_weights: weights.pop().expect("the last input is the size"),
            weights,
            hidden_biases,
            output_weights: self.parameters[self.groups..self.first_output_bias()]
                .chunks(self.groups)
                .map(units)
                .collect(),
            output_biases: self.parameters[self.first_output_bias()..].as_flattened()
                [..self.classes]
                .to_vec(),
            offsets: vec![0.0; self.classes],
        }
    }
}

/// The base-2 logarithm of a graph's size, as the core computes it.
pub fn log_size(nodes: usize) -> f32 {
    gknn_core::internal::log2_q12(nodes as u16) as f32 / 4096.0
}

/// Turns logits into probabilities.
#[inline]
pub fn softmax(values: &mut [f32]) {
    let highest = values.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps gradients clear of subnormal numbers, which are slow.
    values.iter_mut().for_each(|value| {
        *value = if *value == highest {
            1.0
        } else {
            libm::expf((*value - highest).max(-30.0))
        }
    });
    let scale = 1.0 / values.iter().sum::<f32>();
    values.iter_mut().for_each(|value| *value *= scale);
}

/// The position of the highest value; the first of equals.
pub fn highest(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, index| {
        if values[index] > values[best] {
            index
        } else {
            best
        }
    })
}

#[inline(always)]
fn dot(a: &[Lanes], b: &[Lanes]) -> f32 {
    let mut sum = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sum = std::array::from_fn(|lane| sum[lane] + a[lane] * b[lane]);
    }
    total(sum)
}

vectorized! {
    fn forward(mlp: &Mlp, inputs: &[Input], pass: &mut Pass) {
        let groups = mlp.groups;
        pass.hidden.clear();
        for group in 0..groups {
            let rows = &mlp.parameters[mlp.first_row()..];
            // Two sums, so that one addition need not wait for the last.
            let (mut even, mut odd) = (mlp.parameters[group], [0.0; LANES]);
            let (pairs, last) = inputs.as_chunks::<2>();
            for &[(first, a), (second, b)] in pairs {
                add_scaled(&mut even, a, &rows[first as usize * groups + group]);
                add_scaled(&mut odd, b, &rows[second as usize * groups + group]);
            }
            for &(input, value) in last {
                add_scaled(&mut even, value, &rows[input as usize * groups + group]);
            }
            add_scaled(&mut even, 1.0, &odd);
            pass.hidden.push(match mlp.activation {
                Activation::Relu => std::array::from_fn(|lane| if even[lane] > 0.0 { even[lane] } else { 0.0 }),
                Activation::Sigmoid => even.map(|sum| 1.0 / (1.0 + libm::expf(-sum.clamp(-30.0, 30.0)))),
            });
        }
        pass.hidden.as_flattened_mut()[mlp.hidden..].fill(0.0);
        pass.logits.clear();
        let biases = mlp.parameters[mlp.first_output_bias()..].as_flattened();
        for (row, bias) in mlp.parameters[groups..mlp.first_output_bias()].chunks_exact(groups).zip(biases) {
            pass.logits.push(bias + dot(row, &pass.hidden));
        }
        pass.probabilities.clone_from(&pass.logits);
        softmax(&mut pass.probabilities);
    }
}

vectorized! {
    fn backward(mlp: &Mlp, inputs: &[Input], target: &[f32], weight: f32, pass: &mut Pass, gradient: &mut [Lanes]) {
        mlp.backpropagate(target, pass);
        let (groups, first_row) = (mlp.groups, mlp.first_row());
        for (class, (given, target)) in pass.probabilities.iter().zip(target).enumerate() {
            let miss = weight * (given - target);
            gradient[mlp.first_output_bias()..].as_flattened_mut()[class] += miss;
            for (sum, hidden) in gradient[(1 + class) * groups..].iter_mut().zip(&pass.hidden) {
                add_scaled(sum, miss, hidden);
            }
        }
        for (group, errors) in pass.errors.iter().enumerate() {
            let errors: Lanes = std::array::from_fn(|lane| weight * errors[lane]);
            add_scaled(&mut gradient[group], 1.0, &errors);
            let rows = &mut gradient[first_row + group..];
            for &(input, value) in inputs {
                add_scaled(&mut rows[input as usize * groups], value, &errors);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        for activation in [Activation::Relu, Activation::Sigmoid] {
            let mlp = Mlp::new(4, 1, 19, 3, activation, &mut crate::vector::random(1, 0));
            let (inputs, target) = ([(0, 0.7), (2, -1.3), (3, 0.0)], [0.2, 0.0, 0.8]);
            let loss = |mlp: &Mlp, inputs: &[Input]| {
                let mut pass = Pass::default();
                mlp.forward(inputs, &mut pass);
                -pass
                    .probabilities
                    .iter()
                    .zip(target)
                    .map(|(p, t)| t * p.ln())
                    .sum::<f32>()
            };
            let (mut pass, mut gradient) =
                (Pass::default(), vec![[0.0; LANES]; mlp.parameters.len()]);
            mlp.forward(&inputs, &mut pass);
            mlp.backward(&inputs, &target, 1.0, &mut pass, &mut gradient);
            let slope = |at: &dyn Fn(f32) -> f32| (at(1e-3) - at(-1e-3)) / 2e-3;
            for (index, &analytic) in gradient.as_flattened().iter().enumerate() {
                let numeric = slope(&|step| {
                    let mut moved = mlp.clone();
                    moved.parameters.as_flattened_mut()[index] += step;
                    loss(&moved, &inputs)
                });
                assert!(
                    (analytic - numeric).abs() < 1e-3,
                    "{index}: {analytic} {numeric}"
                );
            }
            for index in 0..3 {
                let numeric = slope(&|step| {
                    let mut moved = inputs;
                    moved[index].1 += step;
                    loss(&mlp, &moved)
                });
                assert!(
                    (mlp.input_gradient(inputs[index].0 as usize, &pass) - numeric).abs() < 1e-3
                );
            }
        }
    }
}
