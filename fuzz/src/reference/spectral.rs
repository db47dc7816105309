//! The kernels that rest on linear algebra.

use super::Plain;
use super::counting::{Bag, intersection};
use crate::setting::Ridge;

type Matrix = Vec<Vec<f64>>;

/// The tolerance of `pyramid` in a Gram matrix.
const TIE: f64 = 1e-7;

fn square(size: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
    (0..size)
        .map(|a| (0..size).map(|b| entry(a, b)).collect())
        .collect()
}

/// The eigenvalues of a symmetric matrix with their vectors, largest first, by Jacobi's rotations.
fn eigen(mut matrix: Matrix) -> Vec<(f64, Vec<f64>)> {
    let size = matrix.len();
    let mut vectors = square(size, |a, b| f64::from(a == b));
    let mut is_diagonal = false;
    while !std::mem::replace(&mut is_diagonal, true) {
        for (a, b) in (0..size).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if matrix[a][b].abs() < 1e-13 {
                continue;
            }
            is_diagonal = false;
            let angle = (2.0 * matrix[a][b] / (matrix[a][a] - matrix[b][b])).atan() / 2.0;
            let (sine, cosine) = angle.sin_cos();
            let turn = |x: f64, y: f64| (cosine * x + sine * y, cosine * y - sine * x);
            for row in &mut matrix {
                (row[a], row[b]) = turn(row[a], row[b]);
            }
            for rows in [&mut matrix, &mut vectors] {
                let [first, second] = rows.get_disjoint_mut([a, b]).unwrap();
                for (x, y) in first.iter_mut().zip(second) {
                    (*x, *y) = turn(*x, *y);
                }
            }
        }
    }
    let mut pairs: Vec<_> = (0..size).map(|at| matrix[at][at]).zip(vectors).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

/// For each axis, each node's coordinate.
fn embedding(graph: &Plain, axes: usize) -> Matrix {
    let spectrum = eigen(square(graph.nodes(), |a, b| {
        f64::from(graph.neighbors[a].contains(&b))
    }));
    let mut chosen: Vec<f64> = spectrum.iter().map(|&(value, _)| value).collect();
    let magnitude = |value: f64| (value + TIE).max(-value);
    chosen.sort_by(|&a, &b| magnitude(b).total_cmp(&magnitude(a)));
    chosen.truncate(axes);
    chosen.sort_by(|a, b| b.total_cmp(a));
    let axis = |value: f64| {
        let equal = || {
            spectrum
                .iter()
                .filter(|(other, _)| (other - value).abs() < TIE)
        };
        let energy = |node: usize| equal().map(|(_, vector)| vector[node].powi(2)).sum::<f64>();
        (0..graph.nodes())
            .map(|node| (energy(node) / equal().count() as f64).sqrt())
            .collect()
    };
    chosen.into_iter().map(axis).collect()
}

pub fn pyramid(pair: [&Plain; 2], axes: usize, levels: usize, labeled: bool) -> f64 {
    let embedded = pair.map(|graph| (graph, embedding(graph, axes)));
    let matches = |level: usize| {
        let cells = 1usize << level;
        intersection(embedded.each_ref().map(|(graph, embedding)| {
            let mut bag = Bag::new();
            for (axis, coordinates) in embedding.iter().enumerate() {
                for (node, coordinate) in coordinates.iter().enumerate() {
                    let cell = (((coordinate + TIE) * cells as f64) as usize).min(cells - 1);
                    bag.push(vec![axis, cell, graph.label(node, labeled)]);
                }
            }
            bag
        }))
    };
    let finest = levels - 1;
    let new_at = |level| (matches(level) - matches(level + 1)) / f64::from(1 << (finest - level));
    matches(finest) + (0..finest).map(new_at).sum::<f64>()
}

/// Clears what lies below the diagonal of the leading square, which must be positive definite.
fn eliminate(matrix: &mut Matrix) {
    for pivot in 0..matrix.len() {
        let (done, rest) = matrix.split_at_mut(pivot + 1);
        for row in rest {
            let factor = row[pivot] / done[pivot][pivot];
            for (value, above) in row.iter_mut().zip(&done[pivot]) {
                *value -= factor * above;
            }
        }
    }
}

/// `F' (L + eta I)^-1 F + gamma I`, where `features` has a row for each node.
fn covariance(graph: &Plain, features: &[&Vec<f64>], Ridge { eta, gamma }: Ridge) -> Matrix {
    let nodes = graph.nodes();
    let mut system = square(nodes, |a, b| {
        let own = graph.neighbors[a].len() as f64 + eta;
        if a == b {
            own
        } else {
            -f64::from(graph.neighbors[a].contains(&b))
        }
    });
    for (row, &features) in system.iter_mut().zip(features) {
        row.extend(features);
    }
    eliminate(&mut system);
    square(features[0].len(), |a, b| {
        let term = |(pivot, row): (usize, &Vec<f64>)| row[nodes + a] * row[nodes + b] / row[pivot];
        system.iter().enumerate().map(term).sum::<f64>() + f64::from(a == b) * gamma
    })
}

fn overlap(first: &Matrix, second: &Matrix) -> f64 {
    let log_determinant = |mut matrix: Matrix| {
        eliminate(&mut matrix);
        (0..matrix.len()).map(|at| matrix[at][at].ln()).sum::<f64>()
    };
    let mean = square(first.len(), |a, b| (first[a][b] + second[a][b]) / 2.0);
    let [first, second, mean] = [first.clone(), second.clone(), mean].map(log_determinant);
    ((first + second) / 4.0 - mean / 2.0).exp()
}

pub fn node_for_node(pair: [&Plain; 2], ridge: Ridge) -> f64 {
    let identity = square(pair[0].nodes(), |a, b| f64::from(a == b));
    let [first, second] = pair.map(|graph| covariance(graph, &Vec::from_iter(&identity), ridge));
    overlap(&first, &second)
}

/// The multiscale Laplacian kernel. With no radii it is the feature-space one.
pub fn multiscale([g, h]: [&Plain; 2], radii: &[usize], ridge: Ridge) -> f64 {
    let shifted = |neighbors: &Vec<usize>| neighbors.iter().map(|node| node + g.nodes()).collect();
    let both = Plain {
        labels: [&g.labels[..], &h.labels].concat(),
        neighbors: g
            .neighbors
            .iter()
            .cloned()
            .chain(h.neighbors.iter().map(shifted))
            .collect(),
    };
    let (nodes, highest) = (both.nodes(), *both.labels.iter().max().unwrap());
    let one_hot = |&label: &usize| (0..=highest).map(|at| f64::from(at == label)).collect();
    let mut features: Matrix = both.labels.iter().map(one_hot).collect();
    let describe = |members: Vec<usize>, features: &Matrix| {
        let rows = Vec::from_iter(members.iter().map(|&node| &features[node]));
        covariance(&both.induced(&members), &rows, ridge)
    };
    for &radius in radii {
        let egos =
            Vec::from_iter((0..nodes).map(|node| describe(both.within(node, radius), &features)));
        let mut spectrum = eigen(square(nodes, |a, b| {
            overlap(&egos[a.min(b)], &egos[a.max(b)])
        }));
        spectrum.retain(|&(value, _)| value > 1e-12);
        let row = |node: usize| {
            spectrum
                .iter()
                .map(|(value, vector)| value.sqrt() * vector[node])
                .collect()
        };
        features = (0..nodes).map(row).collect();
    }
    let [first, second] =
        [0..g.nodes(), g.nodes()..nodes].map(|part| describe(part.collect(), &features));
    overlap(&first, &second)
}
