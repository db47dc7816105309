//! Judging a model on the validation graphs, and calibrating its probabilities there.

use super::mlp::{highest, softmax};
use super::problem::Problem;
use crate::model::head::RealHead;

/// Each validation graph's logits.
pub type Logits = Vec<Vec<f32>>;

/// The weighted means over the validation graphs.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub loss: f32,
    pub accuracy: f32,
}

/// What to add to the logits to make every class equally likely beforehand, on skewed data.
fn even_odds(problem: &Problem) -> Vec<f32> {
    let offset = |(weight, &count): (f32, &usize)| if count > 0 { libm::logf(weight) } else { 0.0 };
    problem
        .class_weights()
        .into_iter()
        .zip(&problem.class_counts)
        .map(offset)
        .collect()
}

fn verdict(
    problem: &Problem,
    logits: &Logits,
    weights: &[f32],
    adjust: impl Fn(usize, f32) -> f32,
) -> Verdict {
    let (mut loss, mut correct, mut total, mut values) = (0.0, 0.0, f32::MIN_POSITIVE, Vec::new());
    for (logits, &class) in logits.iter().zip(&problem.validation.classes) {
        values.clear();
        values.extend(
            logits
                .iter()
                .enumerate()
                .map(|(class, &logit)| adjust(class, logit)),
        );
        softmax(&mut values);
        loss -= weights[class] * libm::logf(values[class]);
        correct += weights[class] * f32::from(highest(&values) == class);
        total += weights[class];
    }
    Verdict {
        loss: loss / total,
        accuracy: correct / total,
    }
}

/// The loss and the accuracy; on skewed data, their balanced forms.
pub fn judge(problem: &Problem, logits: &Logits) -> Verdict {
    let offsets = even_odds(problem);
    verdict(problem, logits, &problem.class_weights(), |class, logit| {
        logit + offsets[class]
    })
}

/// Makes the head's probabilities fit the validation graphs, and on skewed data sets the offsets
/// with which it chooses a class so as to maximize balanced accuracy.
pub fn calibrate(problem: &Problem, logits: &Logits, head: &mut RealHead) {
    head.offsets = even_odds(problem);
    let (ones, graphs) = (vec![1.0; head.offsets.len()], logits.len() as f32);
    // Each penalty is a prior that keeps a small validation set from moving things far.
    let cost = |log_scale: f32, shift: f32| {
        let scale = libm::expf(log_scale);
        let fit = verdict(problem, logits, &ones, |class, logit| {
            scale * logit + shift * head.offsets[class]
        });
        graphs * fit.loss + 2.0 * (log_scale * log_scale + shift * shift)
    };
    let shifts = if problem.skewed { -10..=10 } else { 0..=0 };
    let grid = (-20..=10).flat_map(|scale| {
        shifts
            .clone()
            .map(move |shift| (scale as f32 / 10.0, shift as f32 / 10.0))
    });
    let costed = grid.map(|(log_scale, shift)| (cost(log_scale, shift), log_scale, shift));
    let (_, log_scale, shift) = costed
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("the grid is not empty");
    let scale = libm::expf(log_scale);
    head.output_weights
        .iter_mut()
        .flatten()
        .for_each(|weight| *weight *= scale);
    for (bias, offset) in head.output_biases.iter_mut().zip(&head.offsets) {
        *bias = scale * *bias + shift * offset;
    }
}
