//! Ranks the masks by the rise in loss when each is zeroed (GKNN paper, section 4.2).

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::responses::{Pooled, Reading, Rescorer, log_probabilities, logit};
use crate::model::Model;
use crate::vector::random;

/// The multiplications that ranking may take, a second or two. Past them it uses a sample.
const WORK_LIMIT: u64 = 4_000_000_000;
/// The graphs that are kept as a mask's examples.
const EXAMPLES: usize = 3;

/// What one mask does on the data.
#[derive(Clone, Debug, Default)]
pub(super) struct Influence {
    /// The mask's position in the core's order.
    pub mask: usize,
    /// How much the mean cross-entropy rises without the mask.
    pub loss_rise: f64,
    /// The class whose score it raises most, unless it changes nothing.
    pub class: Option<usize>,
    /// The number of graphs in which it responds.
    pub graphs: usize,
    /// The records that excite it most, the strongest first.
    pub examples: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Ranking {
    /// The masks, those that matter most first.
    pub masks: Vec<Influence>,
    /// The number of graphs that the loss is a mean over.
    pub population: usize,
    /// How many of those were rescored.
    pub sample: usize,
}

impl Ranking {
    /// `classes` has each record's true class, where the model knows it. If no record has one, the
    /// loss is measured against the model's own probabilities.
    pub fn new(model: &Model, readings: &[Reading], classes: &[Option<usize>]) -> Self {
        let (rescorer, core) = (Rescorer::new(model), model.core());
        let has_classes = classes.iter().any(Option::is_some);
        let mut strata = vec![Vec::new(); core.class_count()];
        for (index, reading) in readings.iter().enumerate() {
            if let Some(class) = classes[index].or((!has_classes).then_some(reading.outcome.class))
            {
                strata[class].push(index);
            }
        }
        let population = strata.iter().map(Vec::len).sum();
        let work: u64 = strata
            .iter()
            .flatten()
            .map(|&index| rescorer.work(&readings[index]))
            .sum();
        let sample = sample(
            strata,
            (population as u64 * WORK_LIMIT / work.max(1)) as usize,
        );

        let mut masks: Vec<Influence> = (0..core.mask_count())
            .map(|mask| Influence {
                mask,
                ..Influence::default()
            })
            .collect();
        let mut lifts = vec![vec![0.0; core.class_count()]; masks.len()];
        // Rescored in parallel, and summed in order.
        for batch in sample.chunks(256) {
            let rescored: Vec<_> = batch
                .par_iter()
                .map(|&(index, _)| rescorer.without_each(&readings[index]))
                .collect();
            for (&(index, weight), rescored) in batch.iter().zip(rescored) {
                let Reading {
                    outcome, pooled, ..
                } = &readings[index];
                let before = log_probabilities(&outcome.scores);
                for (pooled, scores) in pooled.iter().zip(rescored) {
                    let mask = usize::from(pooled.mask);
                    masks[mask].loss_rise +=
                        weight * loss_rise(&before, &log_probabilities(&scores), classes[index]);
                    for (class, lift) in lifts[mask].iter_mut().enumerate() {
                        *lift += weight * (logit(outcome.scores[class]) - logit(scores[class]));
                    }
                }
            }
        }
        for (influence, lifts) in masks.iter_mut().zip(lifts) {
            let highest = lifts.iter().copied().fold(f64::MIN, f64::max);
            influence.class = lifts
                .iter()
                .position(|&lift| lift == highest)
                .filter(|_| lifts.iter().any(|&lift| lift < highest));
        }
        for (index, reading) in readings.iter().enumerate() {
            for &pooled in &reading.pooled {
                masks[usize::from(pooled.mask)].note(index, pooled, readings);
            }
        }
        masks.sort_by(|a, b| b.loss_rise.total_cmp(&a.loss_rise));
        Self {
            masks,
            population,
            sample: sample.len(),
        }
    }
}

impl Influence {
    /// Counts a graph in which the mask responds, and keeps it if it is among the strongest.
    fn note(&mut self, index: usize, pooled: Pooled, readings: &[Reading]) {
        self.graphs += 1;
        // A sharp mask has the same peak everywhere, so the mean over the nodes decides.
        let strength = |pooled: Pooled, index: usize| {
            (pooled.peak, pooled.sum / u32::from(readings[index].nodes))
        };
        let is_weaker = |&kept: &usize| {
            readings[kept]
                .of_mask(self.mask)
                .is_some_and(|theirs| strength(theirs, kept) < strength(pooled, index))
        };
        let place = self.examples.len()
            - self
                .examples
                .iter()
                .rev()
                .take_while(|kept| is_weaker(kept))
                .count();
        // Datasets repeat graphs, and a second copy shows nothing new.
        if place < EXAMPLES
            && self
                .examples
                .iter()
                .all(|&kept| readings[kept].pooled != readings[index].pooled)
        {
            self.examples.insert(place, index);
            self.examples.truncate(EXAMPLES);
        }
    }
}

fn loss_rise(before: &[f64], after: &[f64], class: Option<usize>) -> f64 {
    match class {
        Some(class) => before[class] - after[class],
        None => before
            .iter()
            .zip(after)
            .map(|(&before, after)| libm::exp(before) * (before - after))
            .sum(),
    }
}

/// About `size` of the records, each with its weight in a mean over all of them.
///
/// Classes get equal shares, since the rare class of skewed data holds most of the loss.
fn sample(mut strata: Vec<Vec<usize>>, mut size: usize) -> Vec<(usize, f64)> {
    let population: usize = strata.iter().map(Vec::len).sum();
    strata.sort_by_key(Vec::len);
    let (mut sample, count) = (Vec::new(), strata.len());
    for (position, mut stratum) in strata.into_iter().enumerate() {
        let taken = (size / (count - position)).max(1).min(stratum.len());
        let weight = stratum.len() as f64 / (taken * population) as f64;
        stratum.shuffle(&mut random(0, position as u64));
        sample.extend(stratum[..taken].iter().map(|&index| (index, weight)));
        size = size.saturating_sub(taken);
    }
    sample
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_keeps_the_rare_class_whole_and_its_weights_undo_that() {
        let strata = vec![(0..990).collect(), Vec::new(), (990..1000).collect()];
        let taken = sample(strata.clone(), 100);
        let rare: Vec<f64> = taken
            .iter()
            .filter(|(index, _)| *index >= 990)
            .map(|pair| pair.1)
            .collect();
        assert_eq!((taken.len(), rare), (100, vec![0.001; 10]));
        assert!((taken.iter().map(|pair| pair.1).sum::<f64>() - 1.0).abs() < 1e-9);
        assert_eq!(sample(strata, 1000).len(), 1000);
    }
}
