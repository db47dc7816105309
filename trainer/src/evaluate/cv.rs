//! Cross-validation.

use super::baseline::Baseline;
use super::contest::{Contest, Measured};
use super::experiment::Relay;
use super::journal::Identity;
use super::search::{self, Candidate};
use super::split::{self, Split};
use super::{Classifier, CrossValidation, Experiment, Folds, Progress, Shard, splits_file};
use crate::data::Dataset;
use crate::train::{TrainOptions, is_skewed, train};
use crate::{Error, Result};

impl Experiment {
    /// Checks what can be checked without data.
    ///
    /// # Errors
    /// If an option is out of range, or does not apply to the classifier.
    pub fn check(&self, classifier: Classifier) -> Result<()> {
        let options = &self.options;
        if classifier == Classifier::Gknn {
            return options.check();
        }
        let relevant = TrainOptions {
            preset: options.preset,
            kernels: options.kernels.clone(),
            seed: options.seed,
            ..TrainOptions::default()
        };
        if format!("{relevant:?}") != format!("{options:?}") {
            return Err(Error::usage(
                "an SVM has no masks, layers, epochs or budget; of the training options, give only --kernel and --seed",
            ));
        }
        Ok(())
    }

    /// Trains in every fold, and scores each fold's choice on its test part. Only the validation
    /// parts choose anything. With no kernel, an SVM uses `wl`.
    ///
    /// # Errors
    /// If the options, the folds or the journal do not fit the data, or training fails.
    pub fn cross_validate(
        &self,
        data: &Dataset,
        folds: &Folds,
        classifier: Classifier,
        progress: &dyn Progress,
    ) -> Result<CrossValidation> {
        let positive = self.positive_class(data)?;
        let splits = self.splits(data, folds, progress)?;
        let winners = self
            .compete(data, &splits, classifier, Shard::WHOLE, progress)?
            .winners()?;
        CrossValidation::new(data, &splits, winners, positive.as_deref())
    }

    /// Makes one share of the runs of [`Experiment::cross_validate`], which later finds them in the
    /// journal. Returns the number of runs made.
    ///
    /// # Errors
    /// Those of [`Experiment::cross_validate`], or if there is no journal.
    pub fn run_shard(
        &self,
        data: &Dataset,
        folds: &Folds,
        classifier: Classifier,
        shard: Shard,
        progress: &dyn Progress,
    ) -> Result<usize> {
        if self.journal.is_none() {
            return Err(Error::usage("a shard needs a journal to leave its runs in"));
        }
        self.positive_class(data)?;
        let splits = self.splits(data, folds, progress)?;
        Ok(self
            .compete(data, &splits, classifier, shard, progress)?
            .pending
            .len())
    }

    fn splits(&self, data: &Dataset, folds: &Folds, progress: &dyn Progress) -> Result<Vec<Split>> {
        split::classes(data)?;
        let seed = self.options.seed;
        let splits = match folds {
            Folds::File(path) => {
                splits_file::read(path, data, seed, &|message| progress.warn(message))?
            }
            Folds::Stratified(..2) => return Err(Error::usage("--folds must be at least 2")),
            Folds::Stratified(count) => split::folds(data, *count, seed)?,
        };
        for (name, count) in data
            .class_names
            .iter()
            .zip(split::class_counts(data, 0..data.records.len()))
        {
            if (1..splits.len()).contains(&count) {
                progress.warn(&format!(
                    "class `{name}` has fewer graphs ({count}) than there are folds ({}), so some folds test none of it",
                    splits.len()
                ));
            }
        }
        if splits.iter().any(|split| split.validation.is_empty()) {
            self.allow_no_validation(progress)?;
        }
        Ok(splits)
    }

    pub(super) fn allow_no_validation(&self, progress: &dyn Progress) -> Result<()> {
        let cause = "there are too few graphs or groups to hold any out for validation";
        if self.search.is_some() {
            return Err(Error::input(format_args!(
                "{cause}, and --search needs some to choose by"
            )));
        }
        progress.warn(cause);
        Ok(())
    }

    fn compete<'a>(
        &self,
        data: &Dataset,
        splits: &[Split],
        classifier: Classifier,
        shard: Shard,
        progress: &'a dyn Progress,
    ) -> Result<Contest<'a>> {
        self.check(classifier)?;
        let options = &self.options;
        let is_skewed =
            |split: &Split| is_skewed(&split::class_counts(data, split.training.iter().copied()));
        let skewed: Vec<bool> = splits.iter().map(is_skewed).collect();
        let identity = || Identity::new(&[data], splits, (classifier, options));
        let start = |names| Contest::new(self, names, &skewed, shard, identity, progress);
        if classifier == Classifier::Svm {
            let given = if options.kernels.is_empty() {
                vec!["wl".parse()?]
            } else {
                options.kernels.clone()
            };
            let candidates = search::kernels(&given, self.search, options.seed);
            let contest = start(names(&candidates))?;
            // One candidate at a time, so that one Gram matrix is in memory.
            for runs in contest.pending.chunk_by(|a, b| a.candidate == b.candidate) {
                let baseline =
                    Baseline::new(data, &candidates[runs[0].candidate].setting, options.seed);
                let measure = |fold: usize| {
                    baseline
                        .as_ref()
                        .map_err(Error::clone)?
                        .measure(&splits[fold])
                };
                contest.hold(runs, |run| Some(measure(run.fold)))?;
            }
            return Ok(contest);
        }
        let candidates = search::models(options, self.search);
        let contest = start(names(&candidates))?;
        contest.hold(&contest.pending, |run| {
            let (split, options) = (&splits[run.fold], &candidates[run.candidate].setting);
            let validation = data.subset(&split.validation);
            let mut relay = Relay {
                progress,
                shows_epochs: false,
                can_stop: false,
            };
            let trained = train(
                &data.subset(&split.training),
                &validation,
                options,
                &mut relay,
            );
            Some(trained.and_then(|trained| {
                Measured::new(&trained, &validation, &data.subset(&split.test))
            }))
        })?;
        Ok(contest)
    }
}

pub(super) fn names<T>(candidates: &[Candidate<T>]) -> Vec<String> {
    candidates
        .iter()
        .map(|candidate| candidate.name.clone())
        .collect()
}
