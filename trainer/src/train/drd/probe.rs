//! A look at the batched path from outside, for fuzzing.

use super::{Snapshot, start};
use crate::Result;
use crate::data::Dataset;
use crate::model::Model;
use crate::train::problem::Problem;
use crate::train::{Quiet, TrainOptions};
use crate::vector::random;

/// Takes one step of descent on `training`. Returns the model of that moment and, for each graph
/// of `probes`, the batched path's responses summed over the nodes, in the core's order of masks.
///
/// # Errors
/// Those of [`train`](crate::train::train).
pub fn pooled_responses(
    training: &Dataset,
    probes: &Dataset,
    options: &TrainOptions,
) -> Result<(Model, Vec<Vec<f32>>)> {
    options.check()?;
    let problem = Problem::new(training, probes, options, &mut Quiet)?;
    let random = &mut random(options.seed, 2);
    let mut descent = start(&problem, options, random)?;
    let described = descent.network.describe(&problem.training.graphs);
    let classes = problem.training.classes.iter().copied();
    let batch: Vec<_> = described.iter().zip(classes).collect();
    descent.open_trials(random);
    descent.hear(&batch, problem.class_names.len());
    descent.update();

    let (model, order) = Snapshot::of(&mut descent).build(&problem, &descent)?;
    let network = &mut descent.network;
    network.arrange(false);
    let traces = network.traces(&network.describe(&problem.validation.graphs));
    let pooled = traces
        .iter()
        .map(|trace| order.iter().map(|&mask| trace.pooled[mask]).collect());
    Ok((model, pooled.collect()))
}
