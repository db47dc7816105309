//! One step of training: Adam for the MLP, and eq. 6 for the edits on trial.

use gknn_core::internal::head::Pooling;
use rayon::prelude::*;

use super::network::{Described, Network, Trace, Workspace};
use super::plan::Plan;
use crate::Result;
use crate::model::head::RealHead;
use crate::train::adam::Adam;
use crate::train::edit::Draft;
use crate::train::judge::Logits;
use crate::train::mlp::{Input, Mlp, Pass, log_size};
use crate::train::problem::Problem;
use crate::vector::Random;

/// Sums over the graphs on which one edit has been tried. A change is what the edit does to the
/// MLP's input, and a slope is the loss's derivative in that input.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    graphs: usize,
    change: f32,
    slope: f32,
    slope_by_change: f32,
    /// The squared slope, times the change to the powers 0, 1 and 2.
    curvature: [f32; 3],
    jsd_change: f32,
}

impl Evidence {
    /// Eq. 6: the first-order change in the summed loss.
    pub fn first_order(&self) -> f32 {
        self.slope_by_change + self.jsd_change
    }

    /// The same to second order, with squared slopes for curvature, when `shift` is taken off
    /// every change.
    fn second_order(&self, shift: f32) -> f32 {
        let [constant, linear, square] = self.curvature;
        self.first_order() - shift * self.slope
            + 0.5 * (square - 2.0 * shift * linear + shift * shift * constant)
    }
}

/// Everything that training changes.
pub struct Descent {
    pub plan: Plan,
    pub network: Network,
    pub mlp: Mlp,
    adam: Adam,
    /// The mean and scale of each of the MLP's inputs: the masks, then the size.
    standardization: Vec<[f32; 2]>,
    /// For each mask.
    pub evidence: Vec<Evidence>,
    /// The graphs on which an edit must hold.
    trial_graphs: usize,
    traces: Vec<Trace>,
}

impl Descent {
    pub fn new(problem: &Problem, plan: Plan, random: &mut Random) -> Result<Self> {
        let (network, sample) = Network::new(problem, &plan, random)?;
        let masks = plan.layers * plan.masks;
        let mlp = Mlp::new(
            masks + 1,
            masks,
            plan.hidden,
            problem.class_names.len(),
            plan.activation,
            random,
        );
        let trial_graphs = problem.training.graphs.len().min(plan.trial_graphs);
        let mut descent = Self {
            adam: Adam::new(mlp.parameters.len()),
            standardization: vec![[0.0, 1.0]; masks + 1],
            evidence: vec![Evidence::default(); masks],
            plan,
            network,
            mlp,
            trial_graphs,
            traces: Vec::new(),
        };
        descent.standardize(&sample);
        if !descent.plan.from_data {
            // The paper's MLP is not told the size.
            descent.standardization[masks] = [0.0, 0.0];
        }
        Ok(descent)
    }

    fn standardize(&mut self, sample: &[Trace]) {
        let rows: Vec<Vec<Input>> = sample
            .iter()
            .map(|trace| self.inputs(trace).collect())
            .collect();
        for (input, standardization) in self.standardization.iter_mut().enumerate() {
            let values = || rows.iter().map(|row| row[input].1);
            let mean = values().sum::<f32>() / rows.len() as f32;
            let variance = values()
                .map(|value| (value - mean) * (value - mean))
                .sum::<f32>()
                / rows.len() as f32;
            // The floor keeps a nearly constant input from magnifying the core's rounding.
            *standardization = [mean, 1.0 / (variance.sqrt() + 0.03)];
        }
    }

    #[inline]
    pub fn input(&self, mask: usize, pooled: f32, nodes: usize) -> f32 {
        let [mean, scale] = self.standardization[mask];
        let raw = match self.plan.pooling {
            Pooling::Sum => pooled,
            Pooling::RootMean => (pooled.max(0.0) / nodes as f32).sqrt(),
        };
        (raw - mean) * scale
    }

    pub fn inputs<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = Input> + 'a {
        let [mean, scale] = self.standardization[trace.pooled.len()];
        let masks = trace
            .pooled
            .iter()
            .enumerate()
            .map(|(mask, &pooled)| self.input(mask, pooled, trace.nodes));
        (0..).zip(masks.chain([(log_size(trace.nodes) - mean) * scale]))
    }

    /// Puts a new edit on trial for each mask that has none.
    pub fn open_trials(&mut self, random: &mut Random) {
        if !self.plan.frozen {
            self.network.banks().for_each(|bank| bank.propose(random));
            self.network.arrange(true);
        }
    }

    /// Gathers the MLP's gradient and the evidence on the edits from a batch, and returns its
    /// summed cross-entropy and JSD loss.
    pub fn hear(&mut self, batch: &[(&Described<'_>, usize)], classes: usize) -> [f32; 2] {
        let curved = self.plan.is_curved();
        let with_jsd = !self.plan.frozen && self.plan.jsd_weight > 0.0;
        let mut traces = std::mem::take(&mut self.traces);
        traces.resize_with(batch.len(), Trace::default);
        traces
            .par_iter_mut()
            .zip(batch)
            .with_min_len(8)
            .for_each_init(Workspace::default, |workspace, (trace, (graph, _))| {
                self.network.trace(graph, with_jsd, workspace, trace);
            });
        let (mut pass, mut inputs, mut target, mut losses) =
            (Pass::default(), Vec::new(), vec![0.0; classes], [0.0; 2]);
        for (trace, &(_, class)) in traces.iter().zip(batch) {
            inputs.clear();
            inputs.extend(self.inputs(trace));
            self.mlp.forward(&inputs, &mut pass);
            target[class] = 1.0;
            losses = [
                losses[0] + pass.cross_entropy(&target),
                losses[1] + trace.jsd_loss,
            ];
            self.mlp
                .backward(&inputs, &target, 1.0, &mut pass, &mut self.adam.gradient);
            target[class] = 0.0;
            for (mask, &edited) in trace
                .edited
                .iter()
                .enumerate()
                .filter(|_| !self.plan.frozen)
            {
                let change = self.input(mask, edited, trace.nodes) - inputs[mask].1;
                let slope = self.mlp.input_gradient(mask, &pass);
                let evidence = &mut self.evidence[mask];
                evidence.slope_by_change += slope * change;
                evidence.jsd_change +=
                    self.plan.jsd_weight * trace.jsd_changes.get(mask).unwrap_or(&0.0);
                if curved {
                    evidence.change += change;
                    evidence.slope += slope;
                    for (sum, power) in
                        evidence
                            .curvature
                            .iter_mut()
                            .zip([1.0, change, change * change])
                    {
                        *sum += slope * slope * power;
                    }
                }
            }
        }

        self.traces = traces;
        losses
    }

    /// Acts on what has been heard: moves the MLP and the centroids, and ends the trials if
    /// enough graphs have spoken.
    pub fn update(&mut self) {
        let scale = 1.0 / self.traces.len() as f32;
        self.adam
            .gradient
            .as_flattened_mut()
            .iter_mut()
            .for_each(|gradient| *gradient *= scale);
        self.adam.step(
            &mut self.mlp.parameters,
            self.plan.rate,
            self.plan.weight_decay,
        );
        self.network.move_centroids(&self.traces);
        let curved = self.plan.is_curved();
        let masks = self
            .network
            .learners()
            .zip(&mut self.evidence)
            .zip(&mut self.standardization);
        for ((learner, evidence), [mean, scale]) in masks {
            evidence.graphs += self.traces.len();
            // An input's mean follows its mask, so that an edit does not jolt the MLP.
            let shift = evidence.change / evidence.graphs as f32;
            let loss_change = if curved {
                evidence.second_order(shift)
            } else {
                evidence.first_order()
            };
            // Most edits are bad, and are dropped as soon as they look it.
            if loss_change >= 0.0 || evidence.graphs >= self.trial_graphs {
                if learner.conclude(loss_change / evidence.graphs as f32) {
                    *mean += shift / *scale;
                }
                *evidence = Evidence::default();
            }
        }
    }

    /// Puts the masks back to earlier forms.
    pub fn restore_masks(&mut self, drafts: &[Draft]) {
        let mut drafts = drafts.iter();
        for bank in self.network.banks() {
            (0..bank.learners.len())
                .zip(&mut drafts)
                .for_each(|(mask, draft)| bank.restore(mask, draft));
        }
        self.evidence.fill(Evidence::default());
    }

    pub fn logits(&mut self, graphs: &[Described<'_>]) -> Logits {
        self.network.arrange(false);
        let mut pass = Pass::default();
        let logits = |trace: &Trace| {
            self.mlp
                .forward(&self.inputs(trace).collect::<Vec<Input>>(), &mut pass);
            pass.logits.clone()
        };
        self.network.traces(graphs).iter().map(logits).collect()
    }

    pub fn head(&self) -> RealHead {
        self.mlp
            .head(&self.standardization, self.plan.pooling, true)
    }
}
