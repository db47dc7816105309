//! One student's course: epochs over the lessons, with pruning along the way and then DRD.

use rand::seq::SliceRandom;

use super::lessons::Lessons;
use super::prune::Pruner;
use super::refine::Refinement;
use super::student::{Regimen, Student};
use crate::Result;
use crate::train::judge::{calibrate, judge};
use crate::train::{Epoch, History, Monitor, Trained};
use crate::vector::Random;

const BATCH: usize = 256;

const PRUNING_STEPS: usize = 10;
/// The shares of the course after which the first and the last of them come.
const FIRST_PRUNING: f32 = 0.1;
const LAST_PRUNING: f32 = 0.6;

pub struct Course<'a> {
    pub pruner: &'a Pruner<'a>,
    /// Absent when the masks are frozen.
    pub refinement: Option<Refinement<'a>>,
    /// Every lesson in terms of all the candidates; this gives them again after edits.
    pub lessons: Lessons,

    pub validation: Lessons,
    pub regimen: Regimen,

    pub epochs: usize,
    pub patience: usize,
}

/// For each candidate or input, its position in `kept`.
fn numbers(count: usize, kept: impl IntoIterator<Item = usize>) -> Vec<Option<u16>> {
    let mut numbers = vec![None; count];
    kept.into_iter()
        .zip(0..)
        .for_each(|(old, new)| numbers[old] = Some(new));
    numbers
}

impl Course<'_> {
    /// `lessons` in terms of the student's inputs.
    fn restated(&self, lessons: &Lessons, student: &Student) -> Lessons {
        lessons.renumbered(&numbers(
            self.pruner.candidates.all.len(),
            student.masks.iter().copied(),
        ))
    }

    pub fn run(
        self,
        mut student: Student,
        monitor: &mut dyn Monitor,
        random: &mut Random,
    ) -> Result<Trained> {
        let problem = self.pruner.problem;
        // Even a few lessons are split into several steps.
        let batch = BATCH.min(self.lessons.len().div_ceil(8));
        let steps = self.epochs * self.lessons.len().div_ceil(batch);
        let mut order: Vec<u32> = (0..self.lessons.len() as u32).collect();
        let (mut lessons, mut validation) = (None, self.validation.clone());
        let (mut step, mut pruned, mut interrupted) = (0, 0, false);
        let (mut history, mut best) = (History::default(), None);
        for number in 1..=self.epochs {
            order.shuffle(random);
            let (mut loss, mut seen, mut jsd_loss) = (0.0, 0, None);
            for batch in order.chunks(batch) {
                let rate = self.regimen.rate * (1.0 - step as f32 / steps as f32);
                loss += student.study(
                    lessons.as_ref().unwrap_or(&self.lessons),
                    batch,
                    rate,
                    self.regimen,
                    random,
                );
                (step, seen, interrupted) = (step + 1, seen + batch.len(), monitor.interrupted());
                let progress =
                    (step as f32 / steps as f32 - FIRST_PRUNING) / (LAST_PRUNING - FIRST_PRUNING);
                let due = if interrupted {
                    PRUNING_STEPS
                } else {
                    PRUNING_STEPS.min((progress * (PRUNING_STEPS - 1) as f32 + 1.0) as usize)
                };
                if due > pruned {
                    pruned = due;
                    self.pruner.prune(&mut student, PRUNING_STEPS - pruned)?;
                    if pruned == PRUNING_STEPS {
                        jsd_loss =
                            self.refine(&mut student, number, interrupted, &mut history, random);
                    }
                    drop(lessons.take());
                    (lessons, validation) = (
                        Some(self.restated(&self.lessons, &student)),
                        self.restated(&self.validation, &student),
                    );
                }
                if interrupted {
                    break;
                }
            }
            let verdict = judge(problem, &student.logits(&validation));
            let epoch = Epoch {
                number,
                most: self.epochs,
                loss: loss / seen as f32,
                jsd_loss,
                validation_loss: verdict.loss,
                validation_accuracy: verdict.accuracy,
            };
            monitor.epoch(&epoch);
            history.epochs.push(epoch);
            // Only a pruned student can be kept. With no patience set, the last one is.
            if pruned == PRUNING_STEPS {
                let stops_early = self.patience > 0 && validation.len() > 0;
                if !stops_early
                    || best
                        .as_ref()
                        .is_none_or(|(lowest, _)| verdict.loss < *lowest)
                {
                    (best, history.best_epoch) = (Some((verdict.loss, student.clone())), number);
                }
                if interrupted || (stops_early && number >= history.best_epoch + self.patience) {
                    break;
                }
            }
        }
        let (_, student) = best.expect("pruning ends before the last step");
        let mut head = student.head();
        calibrate(problem, &student.logits(&validation), &mut head);
        let (model, order) = self.pruner.build(&student.masks, head)?;
        Ok(Trained::new(model, &order, history, interrupted))
    }

    /// Runs DRD unless the masks are frozen or time is up, and notes each mask's forms.
    fn refine(
        &self,
        student: &mut Student,
        epoch: usize,
        hurried: bool,
        history: &mut History,
        random: &mut Random,
    ) -> Option<f32> {
        let before = student.masks.clone();
        let jsd_loss = self
            .refinement
            .as_ref()
            .filter(|_| !hurried)
            .map(|refinement| refinement.run(student, random));
        if !self.pruner.fits(student) {
            student.masks.clone_from(&before);
        }
        let form = |epoch: usize, candidate: usize| {
            (epoch, self.pruner.candidates.all[candidate].mask.clone())
        };
        let forms = |(&old, &new): (&usize, &usize)| {
            [form(0, old)]
                .into_iter()
                .chain((new != old).then(|| form(epoch, new)))
                .collect()
        };
        history.masks = before.iter().zip(&student.masks).map(forms).collect();
        jsd_loss
    }
}
