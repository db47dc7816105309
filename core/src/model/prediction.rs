//! The answer for one graph.

use micromath::F32Ext;

use super::SCORE_ONE;

/// A graph's class and scores. It borrows the scratch space that holds the scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prediction<'s> {
    pub(super) scores: &'s [i32],
    pub(super) class: usize,
    pub(super) unknown_labels: usize,
}

impl<'s> Prediction<'s> {
    /// The class, as a position in [`Model::class_names`](crate::Model::class_names).
    ///
    /// It has the highest score, unless the model was trained on skewed data: such a model
    /// chooses a rare class at a probability well under one half.
    #[must_use]
    pub fn class(&self) -> usize {
        self.class
    }

    /// Each class's logit, times [`SCORE_ONE`].
    #[must_use]
    pub fn scores(&self) -> &'s [i32] {
        self.scores
    }

    /// The probability of the chosen class.
    #[must_use]
    pub fn confidence(&self) -> f32 {
        self.probabilities().nth(self.class).unwrap_or(0.0)
    }

    /// Each class's probability: the softmax of the scores, to within 0.001.
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = f32> + use<'s> {
        let highest = self.scores.iter().copied().max().unwrap_or(0);
        let odds = move |&score: &i32| odds(highest.abs_diff(score));
        let total: f32 = self.scores.iter().map(odds).sum();
        self.scores.iter().map(move |score| odds(score) / total)
    }

    /// How many nodes had a label that the model does not know.
    #[must_use]
    pub fn unknown_labels(&self) -> usize {
        self.unknown_labels
    }
}

/// The odds of a class whose score is `gap` below the highest.
#[inline(never)]
fn odds(gap: u32) -> f32 {
    if gap == 0 {
        return 1.0;
    }
    // Called by path: on a host, `x.exp()` would be the standard library's, with other bits.
    1.0 / F32Ext::exp(gap.min(64 * SCORE_ONE as u32) as f32 / SCORE_ONE as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn confidence_is_within_its_stated_error() {
        for gap in (0..100_000).chain([i32::MAX]) {
            let prediction = Prediction {
                scores: &[0, -gap],
                class: 0,
                unknown_labels: 0,
            };
            let exact = 1.0 / (1.0 + libm::exp(-f64::from(gap) / 4096.0));
            assert!(
                (f64::from(prediction.confidence()) - exact).abs() < 0.001,
                "{gap}"
            );
            assert!(prediction.confidence() >= 0.5);
        }
    }
}
