//! Why one graph got its class.

use super::responses::{NodeResponses, Reading, Rescorer, log_probabilities, logit};

/// What one mask does for the chosen class of one graph.
pub(super) struct Reason {
    pub mask: usize,
    /// How much the chosen class's lead over its rival, in log-odds, falls without the mask.
    pub effect: f64,
    /// The chosen class's probability without the mask.
    pub probability_without: f64,
}

pub(super) struct Reasons {
    /// The class with the highest score but for the chosen one; that one, if there is no other.
    pub rival: usize,
    /// The masks that respond, those with the largest effects either way first.
    pub masks: Vec<Reason>,
    /// The chosen class's probability in a graph of this size where no mask responds.
    pub probability_without_any: f64,
}

impl Reasons {
    pub fn new(rescorer: &Rescorer<'_>, reading: &Reading) -> Self {
        let (chosen, scores) = (reading.outcome.class, &reading.outcome.scores);
        let others = (0..scores.len()).rev().filter(|&class| class != chosen);
        let rival = others.max_by_key(|&class| scores[class]).unwrap_or(chosen);
        let lead = |scores: &[i32]| logit(scores[chosen]) - logit(scores[rival]);
        let probability = |scores: &[i32]| libm::exp(log_probabilities(scores)[chosen]);
        let rescored = reading.pooled.iter().zip(rescorer.without_each(reading));
        let mut masks: Vec<Reason> = rescored
            .map(|(pooled, without)| Reason {
                mask: pooled.mask.into(),
                effect: lead(scores) - lead(&without),
                probability_without: probability(&without),
            })
            .collect();
        masks.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        Self {
            rival,
            masks,
            probability_without_any: probability(&rescorer.without_any(reading)),
        }
    }

    /// Each mask's effect, shared among the nodes by their responses to it.
    pub fn by_node(&self, responses: &NodeResponses, nodes: usize) -> Vec<f64> {
        let mut effects = vec![0.0; nodes];
        for reason in &self.masks {
            let responses = &responses[&reason.mask];
            let sum: f64 = responses.iter().copied().map(f64::from).sum();
            for (effect, &response) in effects.iter_mut().zip(responses) {
                *effect += reason.effect * f64::from(response) / sum;
            }
        }
        effects
    }
}
