//! The part on a training run: its curves, and how the masks changed (GKNN paper, figure 6).

use crate::explain::drawing::{Figure, Sketch};
use crate::explain::summary::MaskSummary;
use crate::explain::{Explanation, chart};
use crate::train::History;

const MOST_MASKS: usize = 6;
const MOST_FORMS: usize = 6;

pub struct Training {
    pub epochs: usize,
    pub best_epoch: usize,
    pub charts: Vec<(&'static str, Figure)>,
    /// How many masks changed at all.
    pub changed: usize,
    /// The highest ranked of those.
    pub evolutions: Vec<Evolution>,
}

pub struct Evolution {
    pub mask: usize,
    pub changes: usize,
    /// Some of its forms, each with its epoch. The first and the last are among them.
    pub forms: Vec<(usize, Figure)>,
}

impl Training {
    pub fn new(explanation: &Explanation<'_>, history: &History) -> Self {
        let charts: [(&str, &str, &[chart::Series]); 3] = [
            (
                "loss",
                "Cross-entropy",
                &[
                    ("training", |epoch| Some(epoch.loss)),
                    ("validation", |epoch| Some(epoch.validation_loss)),
                ],
            ),
            (
                "accuracy",
                "Accuracy, in percent",
                &[("validation", |epoch| {
                    Some(100.0 * epoch.validation_accuracy)
                })],
            ),
            (
                "jsd-loss",
                "JSD loss, before its weight",
                &[("training", |epoch| epoch.jsd_loss)],
            ),
        ];
        let ranked = explanation
            .ranking
            .masks
            .iter()
            .map(|influence| influence.mask);
        let changed: Vec<usize> = ranked
            .filter(|&mask| history.masks.get(mask).is_some_and(|forms| forms.len() > 1))
            .collect();
        Self {
            epochs: history.epochs.len(),
            best_epoch: history.best_epoch,
            charts: charts
                .into_iter()
                .filter_map(|(name, title, series)| {
                    Some((title, chart::draw(name, title, history, series)?))
                })
                .collect(),
            changed: changed.len(),
            evolutions: changed
                .iter()
                .take(MOST_MASKS)
                .map(|&mask| Evolution::new(explanation, history, mask))
                .collect(),
        }
    }
}

impl Evolution {
    fn new(explanation: &Explanation<'_>, history: &History, mask: usize) -> Self {
        let mut banks = explanation
            .model
            .banks()
            .iter()
            .flat_map(|bank| bank.masks.iter().map(move |_| bank));
        let bank = banks
            .nth(mask)
            .expect("the ranking lists the model's masks");
        let (names, forms) = (
            explanation.model.label_names(bank.layer),
            &history.masks[mask],
        );
        let count = forms.len().min(MOST_FORMS);
        let draw = |position: usize| {
            let (epoch, form) = &forms[position * (forms.len() - 1) / (count - 1)];
            let form = MaskSummary::new(bank, &names, form);
            (
                *epoch,
                Sketch::of_mask(&form).draw(
                    format!("mask-{mask}-epoch-{epoch}"),
                    &format!("Mask {mask} at epoch {epoch}"),
                ),
            )
        };
        Self {
            mask,
            changes: forms.len() - 1,
            forms: (0..count).map(draw).collect(),
        }
    }
}
