//! A subgraph's Gaussian: `I + F' (I + L / eta)^-1 F / (eta gamma)`.

use super::gaussian::{Gaussian, parts};
use super::number::Real;
use super::triangle::{entries, factor_one, pivot_roots, substitute};
use crate::ego::{Ego, EgoWalker};

/// The two regularizers, in the form that the scaled matrices use.
#[derive(Clone, Copy, Debug)]
pub struct Regularizers<R> {
    /// `1 / eta`.
    pub stiffness: R,
    /// `1 / (eta gamma)`.
    pub gain: R,
}

impl<R: Real> Regularizers<R> {
    /// Both must be positive.
    pub fn new(eta: R, gamma: R) -> Self {
        Self {
            stiffness: R::ONE / eta,
            gain: R::ONE / (eta * gamma),
        }
    }
}

/// The features of all of a graph's nodes.
#[derive(Clone, Copy, Debug)]
pub enum Features<'a, R> {
    /// One-hot labels.
    Labels(&'a [u16]),
    /// Numbers, node after node, and how many each node has.
    Values(&'a [R], usize),
}

/// The label of an axis that several labels share.
const MERGED: u16 = u16::MAX;

/// Lists the members' distinct labels, rising, while there is room. Gives their number, and
/// whether any were left out.
fn list_labels(members: &[u16], labels: &[u16], list: &mut [u16]) -> Option<(usize, bool)> {
    let (mut count, mut floor) = (0, 0);
    loop {
        let mut least = u32::MAX;
        for &member in members {
            let label = u32::from(*labels.get(usize::from(member))?);
            if label >= floor {
                least = least.min(label);
            }
        }
        match (u16::try_from(least), list.get_mut(count)) {
            (Ok(label), Some(slot)) => *slot = label,
            (next, _) => return Some((count, next.is_ok())),
        }
        (count, floor) = (count + 1, least + 1);
    }
}

/// The matrix `F` of one subgraph.
struct Columns<'a, R> {
    members: &'a [u16],
    features: Features<'a, R>,
    /// Each axis takes the labels from its own up to the next axis's.
    labels: &'a [u16],
}

impl<R: Real> Columns<'_, R> {
    fn write(&self, axis: usize, column: &mut [R]) -> Option<()> {
        let cells = column.iter_mut().zip(self.members);
        match self.features {
            Features::Labels(labels) => {
                let own = *self.labels.get(axis)?;
                let is_last = axis + 1 == self.labels.len();
                let range = own..=if is_last { u16::MAX } else { own };
                for (cell, &member) in cells {
                    let is_on = range.contains(labels.get(usize::from(member))?);
                    *cell = if is_on { R::ONE } else { R::ZERO };
                }
            }
            Features::Values(values, width) => {
                for (cell, &member) in cells {
                    *cell = *values.get(usize::from(member) * width + axis)?;
                }
            }
        }
        Some(())
    }
}

/// Writes `I + stiffness L` as a packed matrix.
pub fn write_laplacian<R: Real>(
    nodes: usize,
    edges: &[[u16; 2]],
    stiffness: R,
    matrix: &mut [R],
) -> Option<()> {
    matrix.fill(R::ZERO);
    for node in 0..nodes {
        *matrix.get_mut(entries(node) + node)? = R::ONE;
    }
    for &[a, b] in edges {
        let (low, high) = (usize::from(a.min(b)), usize::from(a.max(b)));
        *matrix.get_mut(entries(high) + low)? = R::ZERO - stiffness;
        for node in [low, high] {
            let diagonal = matrix.get_mut(entries(node) + node)?;
            *diagonal = *diagonal + stiffness;
        }
    }
    Some(())
}

fn dot<R: Real>(a: &[R], b: &[R]) -> R {
    a.iter().zip(b).fold(R::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// Writes `F' (I + stiffness L)^-1 F` by factoring the Laplacian.
fn by_factoring<R: Real>(
    ego: Ego<'_>,
    columns: &Columns<'_, R>,
    axes: usize,
    stiffness: R,
    matrix: &mut [R],
    work: &mut [R],
) -> Option<()> {
    let nodes = ego.members.len();
    let (laplacian, work) = work.split_at_mut_checked(entries(nodes))?;
    let (reciprocals, work) = work.split_at_mut_checked(nodes)?;
    let (scaled, solved) = work.split_at_mut_checked(nodes)?;
    write_laplacian(nodes, ego.edges, stiffness, laplacian)?;
    factor_one(laplacian, reciprocals)?;
    let mut cells = matrix.iter_mut();
    for axis in 0..axes {
        let column = solved.get_mut(axis * nodes..)?.get_mut(..nodes)?;
        columns.write(axis, column)?;
        substitute(laplacian, column)?;
        for ((scaled, &value), &reciprocal) in scaled.iter_mut().zip(&*column).zip(&*reciprocals) {
            *scaled = value * reciprocal;
        }
        for other in 0..=axis {
            *cells.next()? = dot(scaled, solved.get(other * nodes..)?);
        }
    }
    Some(())
}

/// Solves `(I + stiffness L) solution = residual` by conjugate gradients, preconditioned with
/// `scales`, which are one over the diagonal.
fn solve<R: Real>(
    edges: &[[u16; 2]],
    stiffness: R,
    scales: &[R],
    [solution, residual, direction, image]: [&mut [R]; 4],
) -> Option<()> {
    solution.fill(R::ZERO);
    direction.fill(R::ZERO);
    let (mut previous, mut enough) = (R::ONE, None);
    for _ in 0..R::MAX_STEPS {
        for ((image, &residual), &scale) in image.iter_mut().zip(&*residual).zip(scales) {
            *image = residual * scale;
        }
        let norm = dot(image, residual);
        // The fixed part keeps the divisors below far from zero.
        if norm <= *enough.get_or_insert(norm * R::RESIDUAL + R::from(1e-30)) {
            break;
        }
        let carry = norm / previous;
        previous = norm;
        for (direction, image) in direction.iter_mut().zip(image.iter_mut()) {
            *direction = *image + carry * *direction;
            *image = *direction;
        }
        for &[a, b] in edges {
            let (a, b) = (usize::from(a), usize::from(b));
            let pull = stiffness * (*direction.get(a)? - *direction.get(b)?);
            *image.get_mut(a)? = *image.get(a)? + pull;
            *image.get_mut(b)? = *image.get(b)? - pull;
        }
        let step = norm / dot(direction, image);
        for (solution, &direction) in solution.iter_mut().zip(&*direction) {
            *solution = *solution + step * direction;
        }
        for (residual, &image) in residual.iter_mut().zip(&*image) {
            *residual = *residual - step * image;
        }
    }
    Some(())
}

/// Writes the same as [`by_factoring`], in memory that is linear in the nodes.
///
/// The Laplacian leaves a constant column alone, so each column's mean is handled apart. That
/// term is by far the largest, and errors in it would swamp the rest.
fn by_iterating<R: Real>(
    ego: Ego<'_>,
    columns: &Columns<'_, R>,
    means: &mut [R],
    stiffness: R,
    matrix: &mut [R],
    work: &mut [R],
) -> Option<()> {
    let nodes = ego.members.len();
    let count = R::from(nodes as f32);
    let (scales, work) = work.split_at_mut_checked(nodes)?;
    let (solution, work) = work.split_at_mut_checked(nodes)?;
    let (column, work) = work.split_at_mut_checked(nodes)?;
    let (direction, work) = work.split_at_mut_checked(nodes)?;
    let image = work.get_mut(..nodes)?;
    scales.fill(R::ONE);
    for &node in ego.edges.as_flattened() {
        let diagonal = scales.get_mut(usize::from(node))?;
        *diagonal = *diagonal + stiffness;
    }
    scales.iter_mut().for_each(|scale| *scale = R::ONE / *scale);
    for (axis, mean) in means.iter_mut().enumerate() {
        columns.write(axis, column)?;
        *mean = column.iter().fold(R::ZERO, |sum, &value| sum + value) / count;
    }
    let write_centered = |axis: usize, mean: R, column: &mut [R]| {
        columns.write(axis, column)?;
        column.iter_mut().for_each(|value| *value = *value - mean);
        Some(())
    };
    let mut cells = matrix.iter_mut();
    for (axis, &mean) in means.iter().enumerate() {
        write_centered(axis, mean, column)?;
        let vectors = [&mut *solution, &mut *column, &mut *direction, &mut *image];
        solve(ego.edges, stiffness, scales, vectors)?;
        for (other, &other_mean) in means.iter().enumerate().take(axis + 1) {
            write_centered(other, other_mean, column)?;
            *cells.next()? = count * mean * other_mean + dot(column, solution);
        }
    }
    Some(())
}

/// Finds the Gaussians of one graph's subgraphs, one after another.
pub struct Describer<'a, R> {
    regularizers: Regularizers<R>,
    features: Features<'a, R>,
    labels: &'a mut [u16],
    values: &'a mut [R],
    axes: usize,
    /// Whether the last ego-net was the whole graph, as every one is around a hub.
    holds_whole_graph: bool,
}

impl<'a, R: Real> Describer<'a, R> {
    /// The working numbers for subgraphs of at most this many nodes and axes.
    pub fn work(nodes: usize, axes: usize) -> usize {
        let dense = nodes.min(R::DENSE_NODES);
        (entries(dense) + dense * (2 + axes))
            .max(5 * nodes)
            .max(entries(axes))
    }

    /// `labels` has room for the most label axes; if a subgraph has more labels, the highest
    /// share the last axis. `values` has room for the Gaussian's numbers.
    pub fn new(
        regularizers: Regularizers<R>,
        features: Features<'a, R>,
        labels: &'a mut [u16],
        values: &'a mut [R],
    ) -> Self {
        Self {
            regularizers,
            features,
            labels,
            values,
            axes: 0,
            holds_whole_graph: false,
        }
    }

    /// The Gaussian of the subgraph induced by some members.
    pub fn subgraph(&mut self, ego: Ego<'_>, work: &mut [R]) -> Option<Gaussian<'_, R>> {
        self.holds_whole_graph = false;
        self.describe(ego, work)?;
        self.held()
    }

    /// The Gaussian of an ego-net in a graph of `nodes` nodes.
    pub fn ego(
        &mut self,
        walker: &mut EgoWalker<'_>,
        nodes: usize,
        center: usize,
        radius: u8,
        work: &mut [R],
    ) -> Option<Gaussian<'_, R>> {
        let ego = walker.ego(center, radius)?;
        let is_whole_graph = ego.members.len() == nodes;
        if !(is_whole_graph && self.holds_whole_graph) {
            self.describe(ego, work)?;
        }
        self.holds_whole_graph = is_whole_graph;
        self.held()
    }

    fn held(&self) -> Option<Gaussian<'_, R>> {
        let labels = match self.features {
            Features::Labels(_) => self.labels.get(..self.axes)?,
            Features::Values(..) => &[],
        };
        Gaussian::new(labels, self.axes, self.values)
    }

    #[inline(never)]
    fn describe(&mut self, ego: Ego<'_>, work: &mut [R]) -> Option<()> {
        let (axes, merged) = match self.features {
            Features::Labels(labels) => list_labels(ego.members, labels, self.labels)?,
            Features::Values(_, width) => (width, false),
        };
        self.axes = axes;
        let columns = Columns {
            members: ego.members,
            features: self.features,
            labels: self.labels.get(..axes).unwrap_or_default(),
        };
        let Regularizers { stiffness, gain } = self.regularizers;
        let (roots, matrix) = parts(axes, self.values)?;
        if ego.members.len() <= R::DENSE_NODES {
            by_factoring(ego, &columns, axes, stiffness, matrix, work)?;
        } else {
            by_iterating(ego, &columns, roots, stiffness, matrix, work)?;
        }
        if merged {
            *self.labels.last_mut()? = MERGED;
        }
        matrix.iter_mut().for_each(|cell| *cell = *cell * gain);
        for axis in 0..axes {
            let diagonal = matrix.get_mut(entries(axis) + axis)?;
            *diagonal = *diagonal + R::ONE;
        }
        for (copy, &cell) in work.iter_mut().zip(&*matrix) {
            *copy = cell;
        }
        pivot_roots(work, roots)
    }
}
