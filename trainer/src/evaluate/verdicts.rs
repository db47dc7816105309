//! What a classifier said of some graphs, beside the truth. Every score derives from this.

use serde::{Deserialize, Serialize};

use crate::data::{Dataset, same_name};
use crate::model::{Model, Outcome};

/// The answer for one graph. Classes are positions in [`Verdicts::classes`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub truth: usize,
    pub class: usize,
    /// The probability of `class`; an SVM gives none.
    pub confidence: Option<f32>,
    /// A score for each class that the classifier knows. A model's are its integer logits, scaled
    /// exactly, which still differ where probabilities have run into 0 or 1.
    pub scores: Vec<f32>,
}

impl Verdict {
    /// The log-odds of `class` against all the others, if the classifier knows it.
    pub fn margin(&self, class: usize) -> Option<f64> {
        let own = f64::from(*self.scores.get(class)?);
        let others = || {
            let scores = self.scores.iter().enumerate();
            scores
                .filter(|&(other, _)| other != class)
                .map(|(_, &score)| f64::from(score))
        };
        let highest = others().reduce(f64::max)?;
        let odds: f64 = others().map(|score| libm::exp(score - highest)).sum();
        Some(own - highest - libm::log(odds))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdicts {
    /// The classifier's classes, and then any that only the data has.
    pub classes: Vec<String>,
    pub graphs: Vec<Verdict>,
}

impl Verdicts {
    /// Matches the data's classes with the model's by name. Records with no class are passed over.
    pub fn new(model: &Model, data: &Dataset, outcomes: &[Outcome]) -> Self {
        let mut classes = model.class_names();
        let mut place = |name: &String| {
            let known = classes.iter().position(|known| same_name(known, name));
            known.unwrap_or_else(|| {
                classes.push(name.clone());
                classes.len() - 1
            })
        };
        let places: Vec<usize> = data.class_names.iter().map(&mut place).collect();
        let logit = |&score: &i32| score as f32 / gknn_core::SCORE_ONE as f32;
        let graphs = data
            .records
            .iter()
            .zip(outcomes)
            .filter_map(|(record, outcome)| {
                Some(Verdict {
                    truth: places[record.class?],
                    class: outcome.class,
                    confidence: Some(outcome.confidence()),
                    scores: outcome.scores.iter().map(logit).collect(),
                })
            });
        Self {
            graphs: graphs.collect(),
            classes,
        }
    }

    pub fn position(&self, class: &str) -> Option<usize> {
        self.classes.iter().position(|name| same_name(name, class))
    }

    /// The mean cross-entropy, over the graphs whose class the classifier knows.
    pub fn cross_entropy(&self) -> f32 {
        let margins = self
            .graphs
            .iter()
            .filter_map(|graph| graph.margin(graph.truth));
        let losses =
            margins.map(|margin| (-margin).max(0.0) + libm::log1p(libm::exp(-margin.abs())));
        mean(losses).unwrap_or(0.0) as f32
    }
}

/// The mean, if there are any values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}
