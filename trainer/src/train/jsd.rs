//! The JSD loss (eq. 7), which pushes masks to respond on different nodes.
//!
//! With `P_i` the share of mask i's response that falls on each node of a graph, and `Q` the sum
//! of the `P_i`, the loss is `-H(Q) + sum of H(P_i)`.

use crate::vector::{LANES, Lanes, ln, total, vectorized};

/// Added to each mask's total response, which is often zero.
const TOTAL_EPSILON: f32 = 0.1;
/// Added to each share inside a logarithm.
const SHARE_EPSILON: f32 = 1e-4;

/// Returns one graph's loss, and writes each mask's part of eq. 6 to `changes`: the gradient of
/// the loss, times what the mask's edit would do to the responses.
///
/// `responses` has, for each node and each group of masks, the present responses and then those
/// after the edits. `pooled` holds the sums of the former.
pub fn loss_and_changes(responses: &[[Lanes; 2]], pooled: &[Lanes], changes: &mut [Lanes]) -> f32 {
    // A constant length keeps the usual case in registers.
    match pooled {
        [pooled] => one_group(responses, pooled, changes),
        _ => many_groups(responses, pooled, changes),
    }
}

vectorized! {
    fn one_group(responses: &[[Lanes; 2]], pooled: &Lanes, changes: &mut [Lanes]) -> f32 {
        sweep(responses, &mut [Sums::new(pooled)], changes)
    }
}

vectorized! {
    fn many_groups(responses: &[[Lanes; 2]], pooled: &[Lanes], changes: &mut [Lanes]) -> f32 {
        sweep(responses, &mut pooled.iter().map(Sums::new).collect::<Vec<Sums>>(), changes)
    }
}

/// For a group of masks, sums over nodes. A slope is the loss's derivative in a share.
struct Sums {
    inverse_total: Lanes,
    loss: Lanes,
    slope_by_share: Lanes,
    slope_by_change: Lanes,
    change: Lanes,
}

impl Sums {
    #[inline(always)]
    fn new(pooled: &Lanes) -> Self {
        let zeros = [0.0; LANES];
        let inverse_total = std::array::from_fn(|lane| 1.0 / (pooled[lane] + TOTAL_EPSILON));
        Self {
            inverse_total,
            loss: zeros,
            slope_by_share: zeros,
            slope_by_change: zeros,
            change: zeros,
        }
    }
}

#[inline(always)]
fn sweep(responses: &[[Lanes; 2]], groups: &mut [Sums], changes: &mut [Lanes]) -> f32 {
    for node in responses.chunks_exact(groups.len()) {
        let mut shares = [0.0; LANES];
        for ([now, _], sums) in node.iter().zip(&*groups) {
            shares =
                std::array::from_fn(|lane| shares[lane] + now[lane] * sums.inverse_total[lane]);
        }
        let mixture = total(shares) + SHARE_EPSILON;
        let mixture_term = SHARE_EPSILON / mixture;
        for ([now, edited], sums) in node.iter().zip(&mut *groups) {
            for lane in 0..LANES {
                let share = now[lane] * sums.inverse_total[lane];
                let inverse = 1.0 / (share + SHARE_EPSILON);
                let log_ratio = ln(mixture * inverse);
                let slope = log_ratio + SHARE_EPSILON * inverse - mixture_term;
                let change = edited[lane] - now[lane];
                sums.loss[lane] += share * log_ratio;
                sums.slope_by_share[lane] += slope * share;
                sums.slope_by_change[lane] += slope * change;
                sums.change[lane] += change;
            }
        }
    }
    let mut loss = 0.0;
    for (changes, sums) in changes.iter_mut().zip(groups) {
        *changes = std::array::from_fn(|lane| {
            (sums.slope_by_change[lane] - sums.slope_by_share[lane] * sums.change[lane])
                * sums.inverse_total[lane]
        });
        loss += total(sums.loss);
    }
    loss
}

/// The mean JSD loss of many sharp masks, kept up to date as they come and go. A mask is given by
/// its matches: pairs of a graph and a node, numbered across all the graphs, in order of graph.
pub struct SharpJsd {
    graphs: usize,
    /// `Q` at each node.
    mixture: Vec<f32>,
    summed_loss: f32,
}

impl SharpJsd {
    pub fn new(graphs: usize, nodes: usize) -> Self {
        Self {
            graphs,
            mixture: vec![0.0; nodes],
            summed_loss: 0.0,
        }
    }

    pub fn loss(&self) -> f32 {
        self.summed_loss / self.graphs as f32
    }

    pub fn add(&mut self, matches: &[[u32; 2]]) {
        self.summed_loss += self.mix(matches, 1.0);
    }

    pub fn remove(&mut self, matches: &[[u32; 2]]) {
        self.summed_loss += self.mix(matches, -1.0);
    }

    /// What replacing one mask with another would do to the loss.
    pub fn change(&mut self, old: &[[u32; 2]], new: &[[u32; 2]]) -> f32 {
        let change = self.mix(old, -1.0) + self.mix(new, 1.0);
        self.mix(new, -1.0);
        self.mix(old, 1.0);
        change / self.graphs as f32
    }

    /// Adds a mask, or with a `sign` of -1 removes it. Returns the change in the summed loss.
    fn mix(&mut self, matches: &[[u32; 2]], sign: f32) -> f32 {
        let surprise = |share: f32| -share * ln(share.max(0.0) + SHARE_EPSILON);
        let mut change = 0.0;
        for of_graph in matches.chunk_by(|a, b| a[0] == b[0]) {
            let share = 1.0 / (of_graph.len() as f32 + TOTAL_EPSILON);
            change += sign * of_graph.len() as f32 * surprise(share);
            for &[_, node] in of_graph {
                let mixture = &mut self.mixture[node as usize];
                change += surprise(*mixture) - surprise(*mixture + sign * share);
                *mixture += sign * share;
            }
        }
        change
    }
}

#[cfg(test)]
pub mod tests {
    use rand::Rng;

    use super::*;

    /// Eq. 7 as written, for a row of responses per node.
    pub fn plain_loss(rows: &[Vec<f64>]) -> f64 {
        let entropy = |shares: &[f64]| {
            -shares
                .iter()
                .map(|p| p * (p + f64::from(SHARE_EPSILON)).ln())
                .sum::<f64>()
        };
        let (mut mixture, mut loss) = (vec![0.0; rows.len()], 0.0);
        for mask in 0..rows[0].len() {
            let total = rows.iter().map(|row| row[mask]).sum::<f64>() + f64::from(TOTAL_EPSILON);
            let shares: Vec<f64> = rows.iter().map(|row| row[mask] / total).collect();
            mixture
                .iter_mut()
                .zip(&shares)
                .for_each(|(sum, share)| *sum += share);
            loss += entropy(&shares);
        }
        loss - entropy(&mixture)
    }

    /// The derivative of [`plain_loss`] as one mask's responses move toward `edited`.
    pub fn plain_change(rows: &[Vec<f64>], mask: usize, edited: &[f64]) -> f64 {
        let at = |step: f64| {
            let mut rows = rows.to_vec();
            rows.iter_mut()
                .zip(edited)
                .for_each(|(row, edited)| row[mask] += step * (edited - row[mask]));
            plain_loss(&rows)
        };
        (at(1e-8) - at(-1e-8)) / 2e-8
    }

    #[test]
    fn the_loss_of_sharp_masks_follows_a_replacement() {
        let plain = |second: [f64; 3]| {
            plain_loss(&[
                vec![1.0, second[0]],
                vec![1.0, second[1]],
                vec![0.0, second[2]],
            ])
        };
        let (first, overlapping, apart) = ([[0, 0], [0, 1]], [[0, 1]], [[0, 2]]);
        let mut jsd = SharpJsd::new(1, 3);
        jsd.add(&first);
        jsd.add(&overlapping);
        let change = f64::from(jsd.change(&overlapping, &apart));
        assert!((f64::from(jsd.loss()) - plain([0.0, 1.0, 0.0])).abs() < 1e-4);
        assert!(
            change < -0.5
                && (change - plain([0.0, 0.0, 1.0]) + plain([0.0, 1.0, 0.0])).abs() < 1e-4
        );
    }

    #[test]
    fn gradient_matches_finite_differences_also_at_zero_responses() {
        let mut random = crate::vector::random(0, 0);
        for (groups, density) in [(1, 1.0), (2, 0.4), (1, 0.0)] {
            let mut draw = |density| {
                if random.random_bool(density) {
                    random.random()
                } else {
                    0.0
                }
            };
            let responses: Vec<[Lanes; 2]> = (0..5 * groups)
                .map(|_| [density, 0.5].map(|d| std::array::from_fn(|_| draw(d))))
                .collect();
            let side = |side: usize| -> Vec<Vec<f64>> {
                responses
                    .chunks(groups)
                    .map(|node| {
                        node.iter()
                            .flat_map(|pair| pair[side].map(f64::from))
                            .collect()
                    })
                    .collect()
            };
            let (now, edited) = (side(0), side(1));
            let pooled: Vec<f32> = (0..groups * LANES)
                .map(|mask| now.iter().map(|row| row[mask] as f32).sum())
                .collect();
            let mut changes = vec![[0.0; LANES]; groups];
            let loss = loss_and_changes(&responses, pooled.as_chunks().0, &mut changes);
            assert!((f64::from(loss) - plain_loss(&now)).abs() < 1e-3);
            for (mask, &change) in changes.as_flattened().iter().enumerate() {
                let plain = plain_change(
                    &now,
                    mask,
                    &edited.iter().map(|row| row[mask]).collect::<Vec<_>>(),
                );
                assert!(
                    (f64::from(change) - plain).abs() < 1e-3 * (1.0 + plain.abs()),
                    "{change} {plain}"
                );
            }
        }
    }
}
