//! A C-SVM on a precomputed kernel. With more than two classes, each pair has a machine and a vote.

mod solver;

use rayon::prelude::*;

use solver::Solver;

/// The graphs to fit.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// A symmetric Gram matrix, row after row.
    pub gram: &'a [f32],
    /// The number of its rows and of its columns.
    pub size: usize,
    /// The distinct rows to train on.
    pub indices: &'a [usize],
    /// The class of every row of the matrix. Only those at `indices` are read.
    pub classes: &'a [usize],
    /// Each class's C, which is positive where the class occurs.
    pub costs: &'a [f32],
}

/// The machine that tells two classes apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// A positive decision value speaks for the first, which is the lower.
    pub classes: [usize; 2],
    /// The support graphs, as indices of the Gram matrix.
    pub support: Vec<usize>,
    /// The signed weight of each support graph.
    pub coefficients: Vec<f32>,
    pub bias: f32,
}

impl Pair {
    /// The decision value of a graph, from its kernel values with the Gram matrix's graphs.
    pub fn decision(&self, row: &[f32]) -> f32 {
        let terms = self.support.iter().zip(&self.coefficients);
        let sum: f64 = terms
            .map(|(&index, &coefficient)| f64::from(coefficient) * f64::from(row[index]))
            .sum();
        (sum + f64::from(self.bias)) as f32
    }
}

/// A fitted classifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Svm {
    /// One for each pair of the classes that occur in training; none if only one does.
    pub pairs: Vec<Pair>,
}

impl Svm {
    /// Fits a classifier.
    pub fn fit(problem: &Problem<'_>) -> Self {
        Self::fit_path(problem, &[1.0]).remove(0)
    }

    /// Fits a classifier for each of the rising `factors` on the costs, starting from the last.
    pub fn fit_path(problem: &Problem<'_>, factors: &[f32]) -> Vec<Self> {
        let mut present: Vec<usize> = problem
            .indices
            .iter()
            .map(|&i| problem.classes[i])
            .collect();
        present.sort_unstable();
        present.dedup();
        let pairs: Vec<[usize; 2]> = (0..present.len())
            .flat_map(|first| (first + 1..present.len()).map(move |second| [first, second]))
            .map(|pair| pair.map(|position| present[position]))
            .collect();
        let paths: Vec<Vec<Pair>> = pairs
            .into_par_iter()
            .map(|classes| {
                let mut solver = Solver::new(problem, classes);
                factors.iter().map(|&factor| solver.solve(factor)).collect()
            })
            .collect();
        (0..factors.len())
            .map(|step| Self {
                pairs: paths.iter().map(|path| path[step].clone()).collect(),
            })
            .collect()
    }

    /// Each pair's decision value.
    pub fn decisions(&self, row: &[f32]) -> Vec<f32> {
        self.pairs.iter().map(|pair| pair.decision(row)).collect()
    }

    /// The class that wins the most pairs; the lowest of equals, as in LIBSVM.
    pub fn vote(&self, decisions: &[f32]) -> usize {
        let mut votes = vec![0; self.pairs.last().map_or(0, |pair| pair.classes[1] + 1)];
        for (pair, &decision) in self.pairs.iter().zip(decisions) {
            votes[pair.classes[usize::from(decision <= 0.0)]] += 1;
        }
        (0..votes.len())
            .rev()
            .max_by_key(|&class| votes[class])
            .unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn two_points_on_a_line_get_the_widest_margin() {
        // The points 1 and 3 under the linear kernel: the decision value is 2 - x.
        let svm = Svm::fit(&Problem {
            gram: &[1.0, 3.0, 3.0, 9.0],
            size: 2,
            indices: &[0, 1],
            classes: &[0, 1],
            costs: &[10.0, 10.0],
        });
        assert_eq!(svm.pairs[0].coefficients, [0.5, -0.5]);
        assert_eq!(svm.pairs[0].bias, 2.0);
        assert_eq!(svm.vote(&svm.decisions(&[2.5, 7.5])), 1);
    }

    #[test]
    fn every_solution_meets_the_optimality_conditions() {
        let mut random = crate::vector::random(1, 0);
        let size = 150;
        // Class 0 is large, so that some pairs read the matrix in place and some copy their part.
        let classes: Vec<usize> = (0..size).map(|i| [0, 0, 0, 1, 1, 2, 4][i % 7]).collect();
        let points: Vec<f32> = classes
            .iter()
            .map(|&c| c as f32 + 3.0 * random.random::<f32>())
            .collect();
        let gram: Vec<f32> = (0..size * size)
            .map(|cell| points[cell / size] - points[cell % size])
            .map(|gap| libm::expf(-gap * gap))
            .collect();
        let indices: Vec<usize> = (10..size).collect();
        let (costs, factors) = ([1.0, 2.0, 4.0, 0.0, 3.0], [0.01, 1.0, 100.0]);
        let problem = Problem {
            gram: &gram,
            size,
            indices: &indices,
            classes: &classes,
            costs: &costs,
        };
        for (svm, factor) in Svm::fit_path(&problem, &factors).iter().zip(factors) {
            assert_eq!(svm.pairs.len(), 6);
            for pair in &svm.pairs {
                assert!(pair.coefficients.iter().sum::<f32>().abs() < 1e-3 * factor);
                assert!(pair.support.iter().all(|index| indices.contains(index)));
                for &index in indices
                    .iter()
                    .filter(|&&i| pair.classes.contains(&classes[i]))
                {
                    let sign = if classes[index] == pair.classes[0] {
                        1.0
                    } else {
                        -1.0
                    };
                    let margin = sign * pair.decision(&gram[index * size..]);
                    let at = pair.support.iter().position(|&other| other == index);
                    let weight = at.map_or(0.0, |at| sign * pair.coefficients[at]);
                    let cost = costs[classes[index]] * factor;
                    assert!((0.0..=cost).contains(&weight));
                    assert!(weight == cost || margin > 0.995, "{weight} {margin}");
                    assert!(weight == 0.0 || margin < 1.005, "{weight} {margin}");
                }
            }
        }
    }
}
