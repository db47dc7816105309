//! Candidates compete in each fold, on validation scores alone.
//!
//! The winner does not depend on the order in which runs end, so threads, shards and resumed
//! searches all agree.

use std::cmp::Ordering;
use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::journal::{Identity, Journal};
use super::verdicts::Verdicts;
use super::{Experiment, Progress, Scores, Shard};
use crate::data::Dataset;
use crate::train::Trained;
use crate::{Error, Result};

/// One candidate's run in one fold.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trial {
    fold: usize,
    candidate: String,
    /// A candidate may fail where others work, as when it passes the byte budget.
    result: Result<Measured, String>,
}

/// What a run gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measured {
    pub validation: Verdicts,
    pub validation_loss: f32,
    pub test: Verdicts,
    pub epochs: Option<usize>,
    pub model_bytes: Option<usize>,
    pub scratch_bytes: Option<usize>,
    /// An SVM's C.
    pub cost: Option<f32>,
    /// The model itself, where it is wanted and this process made it.
    #[serde(skip)]
    pub trained: Option<Trained>,
}

impl Measured {
    /// Scores a model through the core.
    pub fn new(trained: &Trained, validation: &Dataset, test: &Dataset) -> Result<Self> {
        let model = &trained.model;
        let judge = |data| {
            model
                .classify(data)
                .map(|outcomes| Verdicts::new(model, data, &outcomes))
        };
        let validation = judge(validation)?;
        Ok(Self {
            validation_loss: validation.cross_entropy(),
            validation,
            test: judge(test)?,
            epochs: Some(trained.epochs),
            model_bytes: Some(model.bytes().len()),
            scratch_bytes: Some(model.scratch_bytes()),
            ..Self::default()
        })
    }

    /// `Less` if this is the better on validation.
    pub fn rank(&self, other: &Self, is_skewed: bool) -> Ordering {
        let merit = |measured: &Self| {
            let scores = Scores::new(&measured.validation, None);
            if is_skewed {
                scores.balanced_accuracy
            } else {
                scores.accuracy
            }
        };
        merit(other)
            .total_cmp(&merit(self))
            .then(self.validation_loss.total_cmp(&other.validation_loss))
    }
}

/// A run to make.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub fold: usize,
    pub candidate: usize,
}

/// A fold's best run.
pub struct Winner {
    pub candidate: usize,
    pub measured: Measured,
}

/// Only each fold's best run is kept, so memory does not grow with the search.
struct Standing {
    is_skewed: bool,
    is_done: Vec<bool>,
    winner: Option<Winner>,
    /// The first candidate that failed, and why.
    failure: Option<(usize, String)>,
}

impl Standing {
    fn enter(&mut self, candidate: usize, result: Result<Measured, String>) {
        self.is_done[candidate] = true;
        match result {
            Ok(measured) => {
                let beats = |old: &Winner| {
                    measured
                        .rank(&old.measured, self.is_skewed)
                        .then(candidate.cmp(&old.candidate))
                        .is_lt()
                };
                if self.winner.as_ref().is_none_or(beats) {
                    self.winner = Some(Winner {
                        candidate,
                        measured,
                    });
                }
            }
            Err(cause) => {
                self.failure = self
                    .failure
                    .take()
                    .into_iter()
                    .chain([(candidate, cause)])
                    .min()
            }
        }
    }
}

pub struct Contest<'a> {
    names: Vec<String>,
    standings: Vec<Mutex<Standing>>,
    journal: Option<Journal>,
    progress: &'a dyn Progress,
    /// This shard's runs that the journal lacks, candidate by candidate.
    pub pending: Vec<Run>,
    done: Mutex<usize>,
}

impl<'a> Contest<'a> {
    /// Starts a contest among named candidates. `skewed` says, for each fold, whether its training
    /// classes are.
    pub fn new(
        experiment: &Experiment,
        names: Vec<String>,
        skewed: &[bool],
        shard: Shard,
        identity: impl FnOnce() -> Identity,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let standing = |&is_skewed: &bool| Standing {
            is_skewed,
            is_done: vec![false; names.len()],
            winner: None,
            failure: None,
        };
        let mut standings: Vec<Standing> = skewed.iter().map(standing).collect();
        let mut recall = |trial: Trial| {
            let is_sound = trial.fold < skewed.len() && trial.result.iter().all(is_sound);
            // The journal may hold a wider search than this one.
            if let Some(candidate) = names
                .iter()
                .position(|name| is_sound && *name == trial.candidate)
            {
                standings[trial.fold].enter(candidate, trial.result);
            }
            is_sound
        };
        let folder = experiment.journal.as_ref();
        let mut journal = folder
            .map(|folder| Journal::read(folder, identity(), &mut recall))
            .transpose()?;
        let pending: Vec<Run> = (0..names.len() * skewed.len())
            .filter(|&number| shard.holds(number))
            .map(|number| Run {
                fold: number % skewed.len(),
                candidate: number / skewed.len(),
            })
            .filter(|run| !standings[run.fold].is_done[run.candidate])
            .collect();
        if let Some(journal) = journal.as_mut().filter(|_| !pending.is_empty()) {
            journal.start()?;
        }
        progress.runs(0, pending.len());
        let standings = standings.into_iter().map(Mutex::new).collect();
        Ok(Self {
            names,
            standings,
            journal,
            progress,
            pending,
            done: Mutex::new(0),
        })
    }

    /// Makes some runs in parallel. `measure` gives `None` to decline one.
    pub fn hold(
        &self,
        runs: &[Run],
        measure: impl Fn(Run) -> Option<Result<Measured>> + Sync,
    ) -> Result<()> {
        // A parallel iterator over the runs would let a thread that waits inside one run start
        // another, with no bound on how many are in memory.
        let queue = Mutex::new(runs.iter().enumerate());
        let lock = || queue.lock().expect("no worker panics");
        let next = || lock().next();
        let work = |_| {
            while let Some((place, &run)) = next() {
                if let Some(Err(error)) = measure(run).map(|result| self.enter(run, result)) {
                    lock().by_ref().for_each(drop);
                    return Some((place, error));
                }
            }
            None
        };
        let workers = (0..rayon::current_num_threads())
            .into_par_iter()
            .with_max_len(1);
        let failure = workers.filter_map(work).min_by_key(|&(place, _)| place);
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }

    fn enter(&self, run: Run, result: Result<Measured>) -> Result<()> {
        let result = match result {
            Err(error) if self.names.len() == 1 => return Err(error),
            result => result.map_err(|error| error.to_string()),
        };
        let is_cut_short = result
            .iter()
            .flat_map(|measured| &measured.trained)
            .any(|trained| trained.interrupted);
        let trial = Trial {
            fold: run.fold,
            candidate: self.names[run.candidate].clone(),
            result,
        };
        if let Some(journal) = self.journal.as_ref().filter(|_| !is_cut_short) {
            journal.append(&trial)?;
        }
        self.standings[run.fold]
            .lock()
            .expect("no worker panics")
            .enter(run.candidate, trial.result);
        let mut done = self.done.lock().expect("no worker panics");
        *done += 1;
        self.progress.runs(*done, self.pending.len());
        Ok(())
    }

    /// Each fold's winner, with its candidate's name.
    pub fn winners(self) -> Result<Vec<(String, Winner)>> {
        let winner = |standing: Mutex<Standing>| {
            let standing = standing.into_inner().expect("no worker panics");
            let failure = standing
                .failure
                .map(|(candidate, cause)| format!("`{}`: {cause}", self.names[candidate]));
            let Some(winner) = standing.winner else {
                return Err(Error::input(failure.map_or(
                    "stopped before any candidate was trained".to_owned(),
                    |failure| format!("every candidate failed; the first was {failure}"),
                )));
            };
            if let Some(failure) = failure {
                self.progress.warn(&format!(
                    "candidates that failed were passed over; the first was {failure}"
                ));
            }
            Ok((self.names[winner.candidate].clone(), winner))
        };
        self.standings.into_iter().map(winner).collect()
    }
}

/// Whether a recorded run's classes are in range.
fn is_sound(measured: &Measured) -> bool {
    [&measured.validation, &measured.test]
        .iter()
        .all(|verdicts| {
            verdicts
                .graphs
                .iter()
                .all(|graph| graph.truth.max(graph.class) < verdicts.classes.len())
        })
}

#[cfg(test)]
mod tests {
    use super::super::verdicts::Verdict;
    use super::*;

    /// A run that gave these classes to four graphs of class 0 and then one of class 1.
    fn run(classes: [usize; 5], validation_loss: f32) -> Measured {
        let verdict = |(truth, class)| Verdict {
            truth,
            class,
            confidence: None,
            scores: Vec::new(),
        };
        let validation = Verdicts {
            classes: vec!["0".into(), "1".into()],
            graphs: [0, 0, 0, 0, 1]
                .into_iter()
                .zip(classes)
                .map(verdict)
                .collect(),
        };
        Measured {
            validation,
            validation_loss,
            ..Measured::default()
        }
    }

    #[test]
    fn always_saying_no_does_not_win_on_skewed_data_and_loss_breaks_ties() {
        let (always_no, finds_it) = (run([0; 5], 0.1), run([0, 0, 1, 1, 1], 0.5));
        assert!(
            always_no.rank(&finds_it, false).is_lt() && finds_it.rank(&always_no, true).is_lt()
        );
        assert!(always_no.rank(&run([0; 5], 0.2), false).is_lt());
    }
}
