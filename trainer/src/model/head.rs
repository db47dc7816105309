//! Rounds a trained MLP to the integers that the core runs.

use gknn_core::SCORE_ONE;
use gknn_core::internal::head::{Activation, Head, Pooling};

/// An MLP on the core's inputs, in real numbers.
#[derive(Clone, Debug)]
pub struct RealHead {
    pub pooling: Pooling,
    pub activation: Activation,
    /// Whether first-layer weights get 16 bits, not 8.
    pub wide: bool,
    /// For each mask, its weight in each hidden unit.
    pub weights: Vec<Vec<f32>>,
    /// Each hidden unit's weight of the base-2 logarithm of the number of nodes.
    pub size_weights: Vec<f32>,
    pub hidden_biases: Vec<f32>,
    /// For each class, the weight of each hidden unit.
    pub output_weights: Vec<Vec<f32>>,
    pub output_biases: Vec<f32>,
    /// Added to the logits only in choosing the class.
    pub offsets: Vec<f32>,
}

/// The largest shift in `range` with which `largest` stays within `limit`.
fn shift_for(largest: f64, limit: f64, range: std::ops::Range<u8>) -> u8 {
    let lowest = range.start;
    range
        .rev()
        .find(|&shift| largest * power(shift) <= limit)
        .unwrap_or(lowest)
}

fn power(shift: u8) -> f64 {
    (1u64 << shift) as f64
}

fn largest<'a>(values: impl IntoIterator<Item = &'a f32>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |largest, &value| f64::from(value.abs()).max(largest))
}

fn score(value: f32) -> [u8; 4] {
    ((value * SCORE_ONE as f32).round() as i32).to_le_bytes()
}

impl RealHead {
    /// A head of zeros, as large in a file as any narrow one of its shape.
    pub fn blank(masks: usize, hidden: usize, classes: usize) -> Self {
        let (units, per_class) = (vec![0.0; hidden], vec![0.0; classes]);
        Self {
            pooling: Pooling::RootMean,
            activation: Activation::Relu,
            wide: false,
            weights: vec![units.clone(); masks],
            output_weights: vec![units.clone(); classes],
            size_weights: units.clone(),
            hidden_biases: units,
            output_biases: per_class.clone(),
            offsets: per_class,
        }
    }

    /// The head section, with the masks' weights taken in `order`.
    pub(super) fn encode(&self, order: &[usize]) -> Vec<u8> {
        // A wide weight's high byte must stay an `i8` after its low byte is rounded off.
        let limit = if self.wide { 127.0 * 256.0 } else { 127.0 };
        let hidden = 0..self.hidden_biases.len();
        let steps: Vec<f64> = hidden
            .clone()
            .map(|unit| largest(self.weights.iter().map(|row| &row[unit])) / limit)
            .collect();
        let weight_shift = shift_for(steps.iter().copied().fold(0.0, f64::max), 65_535.0, 16..63);
        let scales: Vec<u16> = steps
            .iter()
            .map(|step| ((step * power(weight_shift)).ceil() as u16).max(1))
            .collect();
        let (mut weights, mut units, mut output_weights) = (Vec::new(), Vec::new(), Vec::new());
        for (&weight, &scale) in order
            .iter()
            .flat_map(|&mask| self.weights[mask].iter().zip(&scales))
        {
            let whole = (f64::from(weight) * power(weight_shift) / f64::from(scale))
                .round()
                .clamp(-limit, limit) as i32;
            if self.wide {
                weights.push(((whole + 128) >> 8) as u8);
            }
            weights.push(whole as u8);
        }
        let output_shift = shift_for(
            largest(self.output_weights.iter().flatten()),
            32_767.0,
            0..63,
        );
        for unit in hidden {
            units.extend(scales[unit].to_le_bytes());
            units.extend(((self.size_weights[unit] * 256.0).round() as i16).to_le_bytes());
            units.extend(score(self.hidden_biases[unit]));
            for class in &self.output_weights {
                output_weights.extend(
                    ((f64::from(class[unit]) * power(output_shift)).round() as i16).to_le_bytes(),
                );
            }
        }
        let classes = self.output_biases.iter().zip(&self.offsets);
        super::to_postcard(&Head {
            pooling: self.pooling,
            activation: self.activation,
            wide: self.wide,
            weights: &weights,
            weight_shift,
            units: &units,
            output_weights: &output_weights,
            output_shift,
            classes: &classes
                .flat_map(|(&bias, &offset)| [score(bias), score(offset)])
                .flatten()
                .collect::<Vec<u8>>(),
        })
    }
}
