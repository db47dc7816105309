//! Training one model, with its validation part and any search.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::contest::{Contest, Measured};
use super::experiment::Relay;
use super::journal::Identity;
use super::{Experiment, Progress, Scores, Shard, cv, score, search, split};
use crate::Result;
use crate::data::{Dataset, ReadOptions};
use crate::train::{Trained, is_skewed, train};

/// A trained model, with the scores that the core gives it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fitted {
    /// The model.
    #[serde(skip)]
    pub trained: Trained,
    /// The graphs that were scored.
    #[serde(skip)]
    pub scored: Dataset,
    /// Which those are: `validation`, or `training` where the data is too small to spare any.
    pub scored_on: &'static str,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// The options that a search chose.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub chosen: String,
    epochs: usize,
    interrupted: bool,
    model_bytes: usize,
    scratch_bytes: usize,
}

/// Reads a validation set, from the same columns as the training set unless `options` names others.
///
/// # Errors
/// Those of [`Dataset::read`].
pub fn read_validation(
    path: &Path,
    options: ReadOptions,
    training: &Dataset,
    warn: &mut dyn FnMut(&str),
) -> Result<Dataset> {
    Dataset::read(path, &options.or_remembered(&training.columns), warn)
}

impl Experiment {
    /// Trains a model. With no `validation` set, a stratified tenth of `data` serves as one.
    ///
    /// # Errors
    /// If the options or the journal do not fit the data, or training fails.
    pub fn fit(
        &self,
        data: &Dataset,
        validation: Option<&Dataset>,
        progress: &dyn Progress,
    ) -> Result<Fitted> {
        self.options.check()?;
        let positive = self.positive_class(data)?;
        let (training, validation) = match validation {
            Some(validation) => (Cow::Borrowed(data), validation.clone()),
            None => {
                let all: Vec<usize> = (0..data.records.len()).collect();
                let split = split::hold_out(data, &all, self.options.seed, 0);
                (
                    Cow::Owned(data.subset(&split.training)),
                    data.subset(&split.validation),
                )
            }
        };
        if validation.records.is_empty() {
            self.allow_no_validation(progress)?;
        }
        let (chosen, trained) = if self.search.is_some() {
            self.choose(&training, &validation, progress)?
        } else {
            let mut relay = Relay {
                progress,
                shows_epochs: true,
                can_stop: true,
            };
            (
                String::new(),
                train(&training, &validation, &self.options, &mut relay)?,
            )
        };
        let (scored_on, scored) = if validation.records.is_empty() {
            ("training", training.into_owned())
        } else {
            ("validation", validation)
        };
        let model = &trained.model;
        Ok(Fitted {
            scores: score(model, &scored, positive.as_deref(), &mut |message| {
                progress.warn(&format!("in {scored_on}, {message}"))
            })?,
            epochs: trained.epochs,
            interrupted: trained.interrupted,
            model_bytes: model.bytes().len(),
            scratch_bytes: model.scratch_bytes(),
            scored,
            scored_on,
            chosen,
            trained,
        })
    }

    /// The best candidate's name and model.
    fn choose(
        &self,
        training: &Dataset,
        validation: &Dataset,
        progress: &dyn Progress,
    ) -> Result<(String, Trained)> {
        let candidates = search::models(&self.options, self.search);
        let skewed = [is_skewed(&split::class_counts(
            training,
            0..training.records.len(),
        ))];
        let identity = || Identity::new(&[training, validation], &[], &self.options);
        let contest = Contest::new(
            self,
            cv::names(&candidates),
            &skewed,
            Shard::WHOLE,
            identity,
            progress,
        )?;
        let run = |candidate: usize, is_alone: bool| {
            let mut relay = Relay {
                progress,
                shows_epochs: is_alone,
                can_stop: !is_alone,
            };
            train(
                training,
                validation,
                &candidates[candidate].setting,
                &mut relay,
            )
        };
        let measure = |candidate: usize| {
            let trained = run(candidate, false)?;
            let measured = Measured::new(&trained, validation, &validation.subset(&[]))?;
            Ok(Measured {
                trained: Some(trained),
                ..measured
            })
        };
        contest.hold(&contest.pending, |run| {
            (!progress.interrupted()).then(|| measure(run.candidate))
        })?;
        let interrupted = progress.interrupted();
        let (name, winner) = contest.winners()?.remove(0);
        // The journal holds no models, but training repeats exactly.
        let trained = winner
            .measured
            .trained
            .map_or_else(|| run(winner.candidate, true), Ok)?;
        Ok((
            name,
            Trained {
                interrupted,
                ..trained
            },
        ))
    }
}

impl fmt::Display for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.chosen.is_empty() {
            writeln!(f, "chosen             {}", self.chosen)?;
        }
        writeln!(f, "epochs             {}", self.epochs)?;
        writeln!(f, "model              {} bytes", self.model_bytes)?;
        writeln!(f, "scratch            {} bytes", self.scratch_bytes)?;
        write!(f, "\nOn the {} graphs:\n{}", self.scored_on, self.scores)
    }
}
