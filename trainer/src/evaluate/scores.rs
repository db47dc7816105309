//! The scores of a classifier on graphs with known classes.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::ranking;
use super::verdicts::{Verdicts, mean};
use crate::data::{Dataset, same_name};
use crate::explain::UnknownLabels;
use crate::model::{Model, Outcome};
use crate::{Error, Result};

/// How well some graphs were classified. Every rate is a fraction from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The number of graphs.
    pub graphs: usize,
    /// The share of graphs given their true class.
    pub accuracy: f64,
    /// The mean of the recalls.
    pub balanced_accuracy: f64,
    /// The class that the two areas are for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The area under the ROC curve, where there are graphs both in and out of that class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc_auc: Option<f64>,
    /// The area under the precision-recall curve, as average precision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pr_auc: Option<f64>,
    /// For each class that occurs, the share of its graphs that were found.
    pub recall: BTreeMap<String, f64>,
    /// The model's classes, and then any that only the data has.
    pub classes: Vec<String>,
    /// Counts of graphs, with a row for each true class and a column for each predicted one.
    pub confusion: Vec<Vec<usize>>,
}

/// Classifies `data` through the core and scores the result.
///
/// The areas are for the class `positive` or, of two classes, for the rarer. `warn` hears of
/// classes and node labels that the model does not know.
///
/// # Errors
/// If `positive` is none of the model's classes, or the data does not suit the model.
pub fn score(
    model: &Model,
    data: &Dataset,
    positive: Option<&str>,
    warn: &mut dyn FnMut(&str),
) -> Result<Scores> {
    let known = model.class_names();
    if let Some(name) = positive {
        find_positive(&known, name)?;
    }
    let outcomes = model.classify(data)?;
    let scores = Scores::of(model, data, &outcomes, positive);
    if scores.graphs == 0 {
        return Err(Error::input(
            "no graph has a class, so there is nothing to score",
        ));
    }
    for (name, row) in scores
        .classes
        .iter()
        .zip(&scores.confusion)
        .skip(known.len())
    {
        let graphs: usize = row.iter().sum();
        if graphs > 0 {
            warn(&format!(
                "the model lacks class `{name}`, so its graphs ({graphs}) count as wrong; the model's classes are {}",
                known.join(", ")
            ));
        }
    }
    let mut unknown = UnknownLabels::new(model);
    unknown.count(data);
    if let Some(warning) = unknown.warning() {
        warn(&warning);
    }
    Ok(scores)
}

/// The position of the class that `--positive` names.
pub(super) fn find_positive(classes: &[String], name: &str) -> Result<usize> {
    classes
        .iter()
        .position(|class| same_name(class, name))
        .ok_or_else(|| {
            Error::input(format_args!(
                "--positive: there is no class `{name}`; the classes are {}",
                classes.join(", ")
            ))
        })
}

/// Of exactly two classes, the rarer; the second if they are even.
pub(super) fn rarer_of_two(counts: &[usize]) -> Option<usize> {
    match counts {
        [first, second] => Some(usize::from(second <= first)),
        _ => None,
    }
}

impl Scores {
    /// The scores of the outcomes that `model.classify(data)` gave.
    pub(crate) fn of(
        model: &Model,
        data: &Dataset,
        outcomes: &[Outcome],
        positive: Option<&str>,
    ) -> Self {
        Self::new(&Verdicts::new(model, data, outcomes), positive)
    }

    pub(super) fn new(verdicts: &Verdicts, positive: Option<&str>) -> Self {
        let (classes, graphs) = (&verdicts.classes, &verdicts.graphs);
        let mut confusion = vec![vec![0; classes.len()]; classes.len()];
        graphs
            .iter()
            .for_each(|graph| confusion[graph.truth][graph.class] += 1);
        let counts: Vec<usize> = confusion.iter().map(|row| row.iter().sum()).collect();
        let recall: BTreeMap<String, f64> = (0..classes.len())
            .filter(|&class| counts[class] > 0)
            .map(|class| {
                (
                    classes[class].clone(),
                    confusion[class][class] as f64 / counts[class] as f64,
                )
            })
            .collect();
        let positive = match positive {
            Some(name) => verdicts.position(name),
            None => rarer_of_two(&counts),
        };
        let areas = positive.and_then(|class| {
            let ranked = graphs
                .iter()
                .map(|graph| Some((graph.margin(class)?, graph.truth == class)));
            ranking::areas(ranked.collect::<Option<_>>()?)
        });
        Self {
            graphs: graphs.len(),
            accuracy: mean(
                graphs
                    .iter()
                    .map(|graph| f64::from(graph.truth == graph.class)),
            )
            .unwrap_or(0.0),
            balanced_accuracy: mean(recall.values().copied()).unwrap_or(0.0),
            positive: positive.map(|class| classes[class].clone()),
            roc_auc: areas.map(|areas| areas.0),
            pr_auc: areas.map(|areas| areas.1),
            recall,
            classes: classes.clone(),
            confusion,
        }
    }

    /// Writes every line but those of the graphs and the accuracy.
    pub(super) fn write_details(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "balanced accuracy  {}", percent(self.balanced_accuracy))?;
        if let (Some(roc), Some(pr), Some(class)) = (self.roc_auc, self.pr_auc, &self.positive) {
            writeln!(f, "ROC-AUC            {roc:.4}")?;
            writeln!(f, "PR-AUC             {pr:.4} for class {class}")?;
        }
        let header = ["true \\ predicted"]
            .into_iter()
            .chain(self.classes.iter().map(String::as_str));
        let mut rows = vec![header.chain(["recall"]).map(str::to_owned).collect()];
        for (name, counts) in self.classes.iter().zip(&self.confusion) {
            let recall = self
                .recall
                .get(name)
                .map_or("-".to_owned(), |&recall| percent(recall));
            let counts = counts.iter().map(usize::to_string);
            rows.push(
                [name.clone()]
                    .into_iter()
                    .chain(counts)
                    .chain([recall])
                    .collect(),
            );
        }
        writeln!(f)?;
        write_table(f, &rows)
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "graphs             {}", self.graphs)?;
        writeln!(f, "accuracy           {}", percent(self.accuracy))?;
        self.write_details(f)
    }
}

pub(super) fn percent(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

/// Writes rows of equal length as aligned columns.
pub(super) fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in rows {
        write!(f, "{:<1$}", row[0], widths[0])?;
        for column in 1..row.len() {
            write!(f, "  {:>1$}", row[column], widths[column])?;
        }
        writeln!(f)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::verdicts::Verdict;
    use super::*;

    #[test]
    fn scores_match_hand_worked_values_where_probabilities_saturate() {
        let graphs = [(0, 0, -5.0), (0, 0, -1.0), (0, 1, 200.0), (1, 1, 300.0)];
        let verdicts = Verdicts {
            classes: vec!["no".into(), "yes".into()],
            graphs: graphs
                .map(|(truth, class, score)| Verdict {
                    truth,
                    class,
                    confidence: None,
                    scores: vec![0.0, score],
                })
                .into(),
        };
        let scores = Scores::new(&verdicts, None);
        assert_eq!(scores.confusion, [[2, 1], [0, 1]]);
        assert_eq!(
            (scores.accuracy, scores.balanced_accuracy),
            (0.75, (2.0 / 3.0 + 1.0) / 2.0)
        );
        assert_eq!(
            (scores.positive.as_deref(), scores.roc_auc),
            (Some("yes"), Some(1.0))
        );
    }
}
