//! The result of cross-validation: each fold's scores, their means, and the predictions.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use serde::Serialize;

use super::Scores;
use super::contest::Winner;
use super::scores::{percent, write_table};
use super::split::Split;
use super::verdicts::{Verdicts, mean};
use crate::data::Dataset;
use crate::output::write_row;
use crate::{Error, Result};

/// The result of one fold.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fold {
    /// The scores on the test part.
    #[serde(flatten)]
    pub scores: Scores,
    /// The options that a search chose, or an SVM's kernels.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub chosen: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    c: Option<f32>,
    /// Validation scores and sizes, by their JSON keys.
    #[serde(flatten)]
    figures: BTreeMap<&'static str, serde_json::Number>,
    /// The id and the input position of each test graph.
    #[serde(skip)]
    tested: Vec<(String, usize)>,
    #[serde(skip)]
    verdicts: Verdicts,
}

/// The result of cross-validation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The means of the folds' rates, and the sums of their counts.
    #[serde(flatten)]
    pub scores: Scores,
    /// The standard error of the mean accuracy; 0 for a single fold.
    pub stderr: f64,
    #[serde(flatten)]
    figures: BTreeMap<&'static str, f64>,
    /// The folds.
    pub folds: Vec<Fold>,
}

const VALIDATION_ACCURACY: &str = "validation_accuracy";
const MODEL_BYTES: &str = "model_bytes";
const EPOCHS: &str = "epochs";

impl Fold {
    fn new(
        data: &Dataset,
        split: &Split,
        (chosen, winner): (String, Winner),
        positive: Option<&str>,
    ) -> Result<Self> {
        let measured = winner.measured;
        if measured.test.graphs.len() != split.test.len() {
            return Err(Error::input(
                "the journal is damaged; give --journal a new folder",
            ));
        }
        let validation = Scores::new(&measured.validation, positive);
        let rates = [
            (VALIDATION_ACCURACY, Some(validation.accuracy)),
            (
                "validation_balanced_accuracy",
                Some(validation.balanced_accuracy),
            ),
            ("validation_roc_auc", validation.roc_auc),
            ("validation_loss", Some(measured.validation_loss.into())),
        ];
        let rates = rates.into_iter().filter(|_| validation.graphs > 0);
        let rates =
            rates.filter_map(|(key, rate)| Some((key, serde_json::Number::from_f64(rate?)?)));
        let counts = [
            (EPOCHS, measured.epochs),
            (MODEL_BYTES, measured.model_bytes),
            ("scratch_bytes", measured.scratch_bytes),
        ];
        let counts = counts
            .into_iter()
            .filter_map(|(key, count)| Some((key, count?.into())));
        let tested = split.test.iter().map(|&index| &data.records[index]);
        Ok(Self {
            scores: Scores::new(&measured.test, positive),
            chosen,
            c: measured.cost,
            figures: rates.chain(counts).collect(),
            tested: tested
                .map(|record| (record.id.clone(), record.position))
                .collect(),
            verdicts: measured.test,
        })
    }

    fn figure(&self, key: &str) -> Option<f64> {
        self.figures.get(key)?.as_f64()
    }
}

impl CrossValidation {
    pub(super) fn new(
        data: &Dataset,
        splits: &[Split],
        winners: Vec<(String, Winner)>,
        positive: Option<&str>,
    ) -> Result<Self> {
        let folds = splits
            .iter()
            .zip(winners)
            .map(|(split, winner)| Fold::new(data, split, winner, positive));
        let folds: Vec<Fold> = folds.collect::<Result<_>>()?;
        let over = |value: &dyn Fn(&Fold) -> Option<f64>| mean(folds.iter().filter_map(value));
        let accuracy = over(&|fold| Some(fold.scores.accuracy)).unwrap_or(0.0);
        let variance = over(&|fold| {
            Some((fold.scores.accuracy - accuracy) * (fold.scores.accuracy - accuracy))
        });
        let classes = &data.class_names;
        let count = |fold: &Fold, truth: &str, class: &str| {
            Some(
                fold.scores.confusion[fold.verdicts.position(truth)?]
                    [fold.verdicts.position(class)?],
            )
        };
        let row = |truth: &String| {
            let total = |class: &String| {
                folds
                    .iter()
                    .filter_map(|fold| count(fold, truth, class))
                    .sum()
            };
            classes.iter().map(total).collect()
        };
        let recall = |name: &String| {
            Some((
                name.clone(),
                over(&|fold| fold.scores.recall.get(name).copied())?,
            ))
        };
        let keys = folds.iter().flat_map(|fold| fold.figures.keys());
        Ok(Self {
            scores: Scores {
                graphs: folds.iter().map(|fold| fold.scores.graphs).sum(),
                accuracy,
                balanced_accuracy: over(&|fold| Some(fold.scores.balanced_accuracy)).unwrap_or(0.0),
                positive: positive.map(str::to_owned),
                roc_auc: over(&|fold| fold.scores.roc_auc),
                pr_auc: over(&|fold| fold.scores.pr_auc),
                recall: classes.iter().filter_map(recall).collect(),
                classes: classes.clone(),
                confusion: classes.iter().map(row).collect(),
            },
            stderr: (variance.unwrap_or(0.0) / (folds.len() - 1).max(1) as f64).sqrt(),
            figures: keys
                .filter_map(|&key| Some((key, over(&|fold| fold.figure(key))?)))
                .collect(),
            folds,
        })
    }

    /// Writes CSV with each graph's prediction from the fold that tested it, in input order.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_predictions(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut header = ["id", "class", "confidence", "true_class", "fold"]
            .map(str::to_owned)
            .to_vec();
        let scored: Vec<&String> = match (&self.scores.positive, &self.scores.classes[..]) {
            (Some(positive), [_, _]) => vec![positive],
            (_, classes) => classes.iter().collect(),
        };
        header.extend(scored.iter().map(|name| {
            if scored.len() == 1 {
                "score".to_owned()
            } else {
                format!("score_{name}")
            }
        }));
        let mut rows = Vec::new();
        for (fold, number) in self.folds.iter().zip(1..) {
            let names = &fold.verdicts.classes;
            let places: Vec<_> = scored
                .iter()
                .map(|name| fold.verdicts.position(name))
                .collect();
            for ((id, position), verdict) in fold.tested.iter().zip(&fold.verdicts.graphs) {
                let confidence = verdict
                    .confidence
                    .map_or(String::new(), |value| format!("{value:.4}"));
                let mut row = vec![
                    id.clone(),
                    names[verdict.class].clone(),
                    confidence,
                    names[verdict.truth].clone(),
                    format!("{number}"),
                ];
                let margins = places
                    .iter()
                    .map(|place| place.and_then(|class| verdict.margin(class)));
                row.extend(margins.map(|margin| {
                    margin.map_or(String::new(), |value| (value as f32).to_string())
                }));
                rows.push((position, row));
            }
        }
        rows.sort_by_key(|&(position, _)| position);
        let mut table = csv::Writer::from_writer(out);
        write_row(&mut table, header)?;
        rows.into_iter()
            .try_for_each(|(_, row)| write_row(&mut table, row))?;
        table.flush()
    }
}

/// A heading, and what a fold has under it.
type Column = (&'static str, fn(&Fold) -> Option<String>);

impl fmt::Display for CrossValidation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: [Column; 7] = [
            ("test", |fold| Some(percent(fold.scores.accuracy))),
            ("ROC-AUC", |fold| {
                fold.scores.roc_auc.map(|area| format!("{area:.4}"))
            }),
            ("validation", |fold| {
                fold.figure(VALIDATION_ACCURACY).map(percent)
            }),
            ("epochs", |fold| {
                fold.figure(EPOCHS).map(|count| count.to_string())
            }),
            ("bytes", |fold| {
                fold.figure(MODEL_BYTES).map(|count| count.to_string())
            }),
            ("C", |fold| fold.c.map(|cost| cost.to_string())),
            ("options", |fold| {
                Some(fold.chosen.clone()).filter(|chosen| !chosen.is_empty())
            }),
        ];
        let mut rows = vec![vec!["fold".to_owned()]];
        rows.extend((1..=self.folds.len()).map(|number| vec![number.to_string()]));
        for (heading, cell) in columns
            .iter()
            .filter(|(_, cell)| self.folds.iter().any(|fold| cell(fold).is_some()))
        {
            rows[0].push((*heading).to_owned());
            for (row, fold) in rows[1..].iter_mut().zip(&self.folds) {
                row.push(cell(fold).unwrap_or("-".to_owned()));
            }
        }
        write_table(f, &rows)?;
        let (accuracy, error) = (percent(self.scores.accuracy), 100.0 * self.stderr);
        writeln!(
            f,
            "\naccuracy           {accuracy} ± {error:.2} (mean and standard error)"
        )?;
        self.scores.write_details(f)
    }
}
