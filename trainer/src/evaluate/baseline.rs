//! The kernel SVM as a classifier to cross-validate.

use super::contest::Measured;
use super::split::{self, Split};
use super::svm::{Problem, Svm};
use super::verdicts::{Verdict, Verdicts, mean};
use crate::data::Dataset;
use crate::kernel::{GramOptions, KernelSpec, gram};
use crate::train::is_skewed;
use crate::{Error, Result};

/// The values of C among which validation chooses. The last can cost more than all the rest, so it
/// is tried only where the one before it wins.
const COSTS: [f32; 5] = [0.1, 1.0, 10.0, 100.0, 1000.0];
/// The value for a fold too small to have a validation part.
const UNCHOSEN_COST: [f32; 1] = [10.0];

/// One Gram matrix, which serves every fold.
pub struct Baseline<'a> {
    data: &'a Dataset,
    classes: Vec<usize>,
    gram: Vec<f32>,
}

impl<'a> Baseline<'a> {
    /// Sums the kernels' normalized Gram matrices.
    pub fn new(data: &'a Dataset, kernels: &[KernelSpec], seed: u64) -> Result<Self> {
        let mut sum = Vec::new();
        for kernel in kernels {
            let matrix = gram(
                data,
                kernel,
                GramOptions::default().normalize(true).seed(seed),
            )?;
            let size = data.records.len();
            sum.resize(size * size, 0.0);
            for (sums, row) in sum.chunks_exact_mut(size).zip(matrix.rows()) {
                sums.iter_mut()
                    .zip(row)
                    .for_each(|(sum, &value)| *sum += value as f32);
            }
        }
        Ok(Self {
            data,
            classes: split::classes(data)?,
            gram: sum,
        })
    }

    /// Fits the training part, chooses C on the validation part, and classifies the test part.
    pub fn measure(&self, split: &Split) -> Result<Measured> {
        let counts = split::class_counts(self.data, split.training.iter().copied());
        let present = counts.iter().filter(|&&count| count > 0).count();
        if present < 2 {
            return Err(Error::input(
                "a fold's training graphs are all of one class",
            ));
        }
        let is_skewed = is_skewed(&counts);
        // On skewed data every class weighs the same in all, and the mean weight stays 1.
        let weight = |&count: &usize| {
            if is_skewed {
                split.training.len() as f32 / (present * count.max(1)) as f32
            } else {
                1.0
            }
        };
        let problem = Problem {
            gram: &self.gram,
            size: self.classes.len(),
            indices: &split.training,
            classes: &self.classes,
            costs: &counts.iter().map(weight).collect::<Vec<_>>(),
        };
        let choose = |costs: &[f32]| {
            let machines = Svm::fit_path(&problem, costs).into_iter().zip(costs);
            let on_validation = machines.map(|(svm, &cost)| {
                let (validation, validation_loss) = self.judge(&svm, &split.validation);
                (
                    svm,
                    Measured {
                        validation,
                        validation_loss,
                        cost: Some(cost),
                        ..Measured::default()
                    },
                )
            });
            on_validation
                .min_by(|a, b| a.1.rank(&b.1, is_skewed))
                .expect("there are costs")
        };
        let usual = &COSTS[..COSTS.len() - 1];
        let (mut svm, mut best) = choose(if split.validation.is_empty() {
            &UNCHOSEN_COST
        } else {
            usual
        });
        if best.cost.as_ref() == usual.last() {
            (svm, best) = choose(&COSTS[usual.len() - 1..]);
        }
        Ok(Measured {
            test: self.judge(&svm, &split.test).0,
            ..best
        })
    }

    /// The verdicts on some graphs, and their mean hinge loss in the pairs that hold their class.
    fn judge(&self, svm: &Svm, indices: &[usize]) -> (Verdicts, f32) {
        let (classes, mut losses) = (self.data.class_names.clone(), Vec::new());
        let verdict = |&index: &usize| {
            let truth = self.classes[index];
            let decisions = svm.decisions(&self.gram[index * self.classes.len()..]);
            let mut scores = vec![0.0; classes.len()];
            for (pair, &decision) in svm.pairs.iter().zip(&decisions) {
                for (class, signed) in pair.classes.into_iter().zip([decision, -decision]) {
                    // Halved, so that two classes' scores differ by the decision value.
                    scores[class] += signed / 2.0;
                    losses.extend((class == truth).then_some(f64::from(1.0 - signed).max(0.0)));
                }
            }
            Verdict {
                truth,
                class: svm.vote(&decisions),
                confidence: None,
                scores,
            }
        };
        let graphs = indices.iter().map(verdict).collect();
        (
            Verdicts { classes, graphs },
            mean(losses).unwrap_or(0.0) as f32,
        )
    }
}
