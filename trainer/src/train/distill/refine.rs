//! DRD on the masks that pruning kept.
//!
//! An edit turns a mask into another pattern, which takes over its weights. Eq. 6 screens each
//! edit, with the JSD loss; since a sharp mask's responses jump, and eq. 6 is only first-order,
//! one that passes is then confirmed by recomputing the loss where the responses change.

use std::collections::BTreeMap;

use super::candidates::Candidates;
use super::catalog::Catalog;
use super::lessons::Lessons;
use super::student::Student;
use crate::input::LabeledGraph;
use crate::train::edit::{Draft, EditSampler, label_shares};
use crate::train::jsd::SharpJsd;

use crate::train::mlp::{Input, Mlp, Pass};
use crate::vector::Random;

/// The JSD loss is taken over at most this many training graphs.
const JSD_GRAPHS: usize = 512;
/// The edits drawn for each mask.
const TRIALS: usize = 24;

/// One lesson of the jury, as the student now sees it.
struct Juror {
    inputs: Vec<Input>,
    pass: Pass,
    loss: f32,
}

impl Juror {
    fn new(mlp: &Mlp, inputs: Vec<Input>, target: &[f32]) -> Self {
        let mut pass = Pass::default();
        mlp.forward(&inputs, &mut pass);
        mlp.backpropagate(target, &mut pass);
        Self {
            loss: pass.cross_entropy(target),
            inputs,
            pass,
        }
    }
}

pub struct Refinement<'a> {
    pub catalog: &'a Catalog,
    pub candidates: &'a Candidates,
    pub graphs: &'a [LabeledGraph],
    /// Lessons in terms of all the candidates.
    pub jury: Lessons,
    /// The number of known labels.
    pub labels: usize,
    pub most_nodes: usize,
    pub jsd_weight: f32,
}

impl Refinement<'_> {
    /// Edits the student's masks, never adding to the bits that they take in all. Returns the JSD
    /// loss of the result.
    pub fn run(&self, student: &mut Student, random: &mut Random) -> f32 {
        let all = &self.candidates.all;
        let mut input_of = vec![None; all.len()];
        student
            .masks
            .iter()
            .zip(0..)
            .for_each(|(&candidate, input)| input_of[candidate] = Some(input));
        let mut columns: Vec<Vec<(usize, f32)>> = vec![Vec::new(); all.len()];
        let mut jurors = Vec::new();
        for lesson in 0..self.jury.len() {
            let mut inputs = vec![student.size_input(&self.jury, lesson)];
            for (candidate, value) in self.jury.inputs(lesson, student.scale) {
                columns[candidate as usize].push((lesson, value));
                inputs.extend(input_of[candidate as usize].map(|input| (input, value)));
            }
            jurors.push(Juror::new(&student.mlp, inputs, self.jury.target(lesson)));
        }
        let (mut jsd, matches) = self.matches();
        student
            .masks
            .iter()
            .for_each(|&candidate| jsd.add(&matches[candidate]));
        let shares = label_shares(self.graphs, self.labels);
        let mut spare_bits = vec![0; self.catalog.sources.len()];
        for (input, current) in student.masks.iter_mut().enumerate() {
            let source = all[*current].source;
            let kernel = &self.catalog.sources[source].kernel;
            // A spare node lets the mask grow.
            let mut draft = Draft::of(
                &all[*current].mask,
                (all[*current].mask.labels.len() + 1).min(self.most_nodes),
                true,
            );
            let mut sampler =
                EditSampler::new(&draft, if kernel.labeled() { &shares } else { &[1.0] });
            for trial in 0..TRIALS {
                let Some(edit) = sampler.draw(&draft, trial % 2 == 0, random) else {
                    break;
                };
                let pattern = self
                    .catalog
                    .pattern(source, kernel.key(&draft.mask_after(edit)));
                let edited = pattern
                    .and_then(|pattern| self.candidates.of_pattern[pattern as usize])
                    .map(usize::from);
                let room = spare_bits[source] + all[*current].bits;
                let Some(edited) =
                    edited.filter(|&edited| input_of[edited].is_none() && all[edited].bits <= room)
                else {
                    continue;
                };
                let jsd_change = self.jsd_weight * jsd.change(&matches[*current], &matches[edited]);
                let mut changes = BTreeMap::<usize, f32>::new();
                for (column, sign) in [(*current, -1.0), (edited, 1.0)] {
                    columns[column].iter().for_each(|&(lesson, value)| {
                        *changes.entry(lesson).or_default() += sign * value
                    });
                }
                let slope = |lesson: usize| student.mlp.input_gradient(input, &jurors[lesson].pass);
                let first_order: f32 = changes
                    .iter()
                    .map(|(&lesson, change)| slope(lesson) * change)
                    .sum();
                let estimate = first_order / jurors.len() as f32 + jsd_change;
                sampler.learn(&draft, edit, estimate);
                if estimate > 0.0 {
                    continue;
                }
                // Inputs add up, so a change is one more of them.
                let after = |(&lesson, &change): (&usize, &f32)| {
                    let inputs = [&jurors[lesson].inputs[..], &[(input as u32, change)]].concat();
                    (
                        lesson,
                        Juror::new(&student.mlp, inputs, self.jury.target(lesson)),
                    )
                };
                let after: Vec<(usize, Juror)> = changes.iter().map(after).collect();
                let exact: f32 = after
                    .iter()
                    .map(|(lesson, juror)| juror.loss - jurors[*lesson].loss)
                    .sum();
                if exact / jurors.len() as f32 + jsd_change < 0.0 {
                    after
                        .into_iter()
                        .for_each(|(lesson, juror)| jurors[lesson] = juror);
                    jsd.remove(&matches[*current]);
                    jsd.add(&matches[edited]);
                    input_of[edited] = input_of[*current].take();
                    (spare_bits[source], *current) = (room - all[edited].bits, edited);
                    draft.apply(edit);
                }
            }
        }
        jsd.loss()
    }

    /// The JSD loss of no masks on a sample of the graphs, and the nodes that each candidate matches.
    fn matches(&self) -> (SharpJsd, Vec<Vec<[u32; 2]>>) {
        let mut matches = vec![Vec::new(); self.candidates.all.len()];
        let (mut graphs, mut nodes, mut sightings) = (0, 0, Vec::new());
        for graph in self
            .graphs
            .iter()
            .step_by(self.graphs.len().div_ceil(JSD_GRAPHS))
        {
            self.catalog
                .visit(graph.subgraph(), &mut sightings, |sighting, pattern| {
                    if let Some(candidate) = self.candidates.of_pattern[pattern as usize] {
                        matches[usize::from(candidate)]
                            .push([graphs, nodes + u32::from(sighting.node)]);
                    }
                });
            (graphs, nodes) = (graphs + 1, nodes + graph.labels.len() as u32);
        }
        (SharpJsd::new(graphs as usize, nodes as usize), matches)
    }
}
