//! The part on how many graphs the model gets right.

use super::{Class, Share};
use crate::evaluate;
use crate::explain::Explanation;
use crate::explain::color::Color;

/// Of more classes, the matrix shows the commonest.
const MOST_CLASSES: usize = 30;

pub struct Scores {
    pub graphs: usize,
    pub accuracy: Share,
    pub balanced_accuracy: Share,
    pub roc_auc: Option<f64>,
    /// The model's classes, and those that only the data has.
    pub classes: usize,
    pub rows: Vec<Row>,
}

/// The graphs of one true class.
pub struct Row {
    pub class: Class,
    /// The count for each predicted class, shaded by its share of the row.
    pub cells: Vec<(usize, Color)>,
    pub recall: Option<Share>,
}

impl Scores {
    pub fn new(explanation: &Explanation<'_>) -> Self {
        let outcomes: Vec<_> = explanation
            .readings
            .iter()
            .map(|reading| reading.outcome.clone())
            .collect();
        let scores = evaluate::Scores::of(explanation.model, explanation.data, &outcomes, None);
        let totals: Vec<usize> = scores
            .confusion
            .iter()
            .map(|row| row.iter().sum())
            .collect();
        let mut shown: Vec<usize> = (0..totals.len()).collect();
        shown.sort_by_key(|&class| std::cmp::Reverse(totals[class]));
        shown.truncate(MOST_CLASSES);
        shown.sort_unstable();
        let row = |&class: &usize| {
            let cell = |&predicted: &usize| {
                let count = scores.confusion[class][predicted];
                (
                    count,
                    Color::along(
                        &Color::RESPONSES,
                        Share::of(count as f64, totals[class] as f64).0,
                    ),
                )
            };
            let name = &scores.classes[class];
            Row {
                class: Class {
                    name: name.clone(),
                    color: Color::of_class(class),
                },
                cells: shown.iter().map(cell).collect(),
                recall: scores.recall.get(name).copied().map(Share),
            }
        };
        Self {
            graphs: scores.graphs,
            accuracy: Share(scores.accuracy),
            balanced_accuracy: Share(scores.balanced_accuracy),
            roc_auc: scores.roc_auc,
            classes: totals.len(),
            rows: shown.iter().map(row).collect(),
        }
    }
}
