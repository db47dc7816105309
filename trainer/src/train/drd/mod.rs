//! The paper's training: masks learned by Discrete Randomized Descent, beside an MLP.

mod bank;
mod descent;
mod network;
mod plan;
pub mod probe;
#[cfg(test)]
mod tests;

use rand::seq::SliceRandom;

use super::budget::Budget;
use super::edit::Draft;
use super::judge::{Logits, calibrate, judge};
use super::problem::Problem;
use super::{Epoch, History, Monitor, TrainOptions, Trained};
use crate::Result;
use crate::kmeans::Centroids;
use crate::model::Model;
use crate::model::blueprint::{BankPlan, LayerPlan};
use crate::model::head::RealHead;
use crate::vector::{Random, random};
use descent::Descent;
use plan::{BATCH, Plan};

/// The state at the end of an epoch, enough to make a model of.
#[derive(Clone)]
struct Snapshot {
    drafts: Vec<Draft>,
    centroids: Vec<Option<Centroids>>,
    head: RealHead,
}

impl Snapshot {
    fn of(descent: &mut Descent) -> Self {
        Self {
            drafts: descent
                .network
                .learners()
                .map(|learner| learner.draft.clone())
                .collect(),
            centroids: descent
                .network
                .layers
                .iter()
                .map(|layer| layer.centroids.clone())
                .collect(),
            head: descent.head(),
        }
    }

    /// The model, and the position here of each of its masks.
    fn build(&self, problem: &Problem, descent: &Descent) -> Result<(Model, Vec<usize>)> {
        let mut masks = self.drafts.iter().map(Draft::mask);
        let layers =
            descent
                .network
                .layers
                .iter()
                .zip(&self.centroids)
                .map(|(layer, centroids)| {
                    let banks = layer.banks.iter().map(|bank| BankPlan {
                        spec: &bank.spec,
                        comparer: &*bank.comparer,
                        radius: descent.plan.radius,
                        masks: masks.by_ref().take(bank.learners.len()).collect(),
                    });
                    LayerPlan {
                        banks: banks.collect(),
                        centroids: centroids.clone(),
                    }
                });
        problem
            .blueprint(layers.collect(), self.head.clone())
            .build()
    }
}

/// Starts with as many masks as fit the budget, up to the preset's number.
fn start(problem: &Problem, options: &TrainOptions, random: &mut Random) -> Result<Descent> {
    let (budget, mut masks) = (Budget::of(options), None);
    loop {
        let mut descent = Descent::new(problem, Plan::new(options, masks), random)?;
        let (model, _) = Snapshot::of(&mut descent).build(problem, &descent)?;
        if budget.holds(&model) {
            return Ok(descent);
        }
        let fewer = descent.plan.masks * 7 / 8;
        if options.masks.is_some() || fewer < descent.plan.kernels.len() {
            return Err(budget.refusal(&model));
        }
        masks = Some(fewer);
    }
}

pub fn train(
    problem: &Problem,
    options: &TrainOptions,
    monitor: &mut dyn Monitor,
) -> Result<Trained> {
    let (mut random, budget) = (random(options.seed, 2), Budget::of(options));
    let mut descent = start(problem, options, &mut random)?;
    let training = descent.network.describe(&problem.training.graphs);
    let validation = descent.network.describe(&problem.validation.graphs);
    let mut examples: Vec<_> = training
        .iter()
        .zip(problem.training.classes.iter().copied())
        .collect();
    let mut latest = Snapshot::of(&mut descent);
    let mut history = History {
        masks: latest
            .drafts
            .iter()
            .map(|draft| vec![(0, draft.mask())])
            .collect(),
        ..History::default()
    };
    let mut best: (f32, Snapshot, Logits) = (f32::INFINITY, latest.clone(), Vec::new());
    let Plan {
        epochs,
        patience,
        frozen,
        jsd_weight,
        ..
    } = descent.plan;
    let mut interrupted = false;
    for number in 1..=epochs {
        examples.shuffle(&mut random);

        let (mut losses, mut seen) = ([0.0; 2], 0);
        for batch in examples.chunks(BATCH) {
            descent.open_trials(&mut random);
            let [loss, jsd_loss] = descent.hear(batch, problem.class_names.len());
            descent.update();
            (losses, seen) = ([losses[0] + loss, losses[1] + jsd_loss], seen + batch.len());
            interrupted = monitor.interrupted();
            if interrupted {
                break;
            }
        }
        // Edits change the size of a bank's table. Those of an epoch that overflows are undone.
        if !budget.is_unlimited()
            && !budget.holds(&Snapshot::of(&mut descent).build(problem, &descent)?.0)
        {
            descent.restore_masks(&latest.drafts);
        }
        latest = Snapshot::of(&mut descent);
        for (forms, draft) in history.masks.iter_mut().zip(&latest.drafts) {
            let mask = draft.mask();
            if forms.last().is_none_or(|(_, last)| *last != mask) {
                forms.push((number, mask));
            }
        }
        let logits = descent.logits(&validation);
        let verdict = judge(problem, &logits);
        let epoch = Epoch {
            number,
            most: epochs,
            loss: losses[0] / seen as f32,
            jsd_loss: (!frozen && jsd_weight > 0.0).then_some(losses[1] / seen as f32),
            validation_loss: verdict.loss,
            validation_accuracy: verdict.accuracy,
        };
        monitor.epoch(&epoch);
        history.epochs.push(epoch);
        let loss = if validation.is_empty() {
            epoch.loss
        } else {
            verdict.loss
        };
        if loss < best.0 {
            (best, history.best_epoch) = ((loss, latest.clone(), logits), number);
        }
        if interrupted || (patience > 0 && number >= history.best_epoch + patience) {
            break;
        }
    }
    let (_, mut snapshot, logits) = best;
    calibrate(problem, &logits, &mut snapshot.head);
    let (model, order) = snapshot.build(problem, &descent)?;
    Ok(Trained::new(model, &order, history, interrupted))
}
