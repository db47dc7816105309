//! Exact MLG: the recursion of node kernels, pair of graphs by pair of graphs.
//!
//! With `P = I + L / eta` for each of two subgraphs, and their nodes' kernel values over
//! `eta gamma` as `K`, the induced FLG kernel is
//!
//! ```text
//! (det P1 det(P1 + K11) det P2 det(P2 + K22))^(1/4) / det(diag(P1, P2) + K / 2)^(1/2)
//! ```
//!
//! which needs no eigenvectors of `K`, and so no threshold on its eigenvalues.

use gknn_core::internal::Ego;
use gknn_core::internal::laplacian::covariance::{Regularizers, write_laplacian};
use gknn_core::internal::laplacian::gaussian::overlap_from_square;
use gknn_core::internal::laplacian::triangle::{entries, factor_one, pivot_roots};
use rayon::prelude::*;

use super::Exact;
use super::describe::{Featured, with_walker};
use super::table::SIZED;
use super::whole::{assemble, graphs};
use crate::input::LabeledGraph;
use crate::kernel::gram::{Gram, Request};
use crate::{Error, Result};

const MAX_NODES: usize = 300;

/// The most multiply-adds, which is a few minutes of one core.
const MAX_WORK: f64 = 2e11;

/// What setting up one comparison costs, as if its matrix had this many more rows.
const OVERHEAD_ROWS: f64 = 4.0;

/// A node kernel's values between two graphs, with a row for each node of the first.
struct NodeKernel {
    columns: usize,
    values: Vec<f64>,
}

impl NodeKernel {
    fn new<T>(rows: &[T], columns: &[T], mut value: impl FnMut(&T, &T) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        for row in rows {
            values.extend(columns.iter().map(|column| value(row, column)));
        }
        Self {
            columns: columns.len(),
            values,
        }
    }

    fn base(a: &Featured<'_, f64>, b: &Featured<'_, f64>) -> Self {
        if a.width == 0 {
            return Self::new(a.graph.labels, b.graph.labels, |a, b| f64::from(a == b));
        }
        let [a, b] = [a, b].map(|side| side.values.chunks(side.width).collect::<Vec<_>>());
        Self::new(&a, &b, |a, b| a.iter().zip(*b).map(|(a, b)| a * b).sum())
    }

    fn row(&self, node: u16) -> &[f64] {
        &self.values[usize::from(node) * self.columns..][..self.columns]
    }
}

/// What a subgraph brings to every comparison.
struct Part {
    members: Vec<u16>,
    /// `P + K / 2`, packed.
    block: Vec<f64>,
    /// Their product is `(det P det(P + K))^(1/2)`.
    scales: Vec<f64>,
}

impl Part {
    fn new(ego: Ego<'_>, within: &NodeKernel, regularizers: Regularizers<f64>) -> Option<Self> {
        let nodes = ego.members.len();
        let mut laplacian = vec![0.0; entries(nodes)];
        write_laplacian(nodes, ego.edges, regularizers.stiffness, &mut laplacian)?;
        let plus_kernel = |share: f64| -> Vec<f64> {
            let kernel = ego.members.iter().enumerate().flat_map(|(index, &row)| {
                let columns = ego.members[..=index].iter();
                columns.map(move |&column| within.row(row)[usize::from(column)])
            });
            let add = |(value, cell): (f64, &f64)| cell + share * regularizers.gain * value;
            kernel.zip(&laplacian).map(add).collect()
        };
        let (mut scales, mut roots) = (vec![0.0; nodes], vec![0.0; nodes]);
        pivot_roots(&mut plus_kernel(0.0), &mut scales)?;
        pivot_roots(&mut plus_kernel(1.0), &mut roots)?;
        (scales.iter_mut().zip(roots)).for_each(|(scale, root)| *scale *= root);
        Some(Self {
            members: ego.members.to_vec(),
            block: plus_kernel(0.5),
            scales,
        })
    }

    fn compare(&self, other: &Self, across: &NodeKernel, gain: f64, work: &mut Vec<f64>) -> f64 {
        work.clear();
        work.extend(&other.block);
        for (index, &member) in self.members.iter().enumerate() {
            let row = across.row(member);
            let cell = |&column: &u16| 0.5 * gain * row[usize::from(column)];
            work.extend(other.members.iter().map(cell));
            work.extend(&self.block[entries(index)..entries(index + 1)]);
        }
        let cells = work.len();
        work.resize(cells + other.members.len() + self.members.len(), 0.0);
        let (matrix, reciprocals) = work.split_at_mut(cells);
        factor_one(matrix, reciprocals).expect(SIZED);
        let scales = other.scales.iter().chain(&self.scales);
        let shares = scales
            .zip(&*reciprocals)
            .map(|(scale, pivot)| scale * pivot);
        overlap_from_square(shares.product())
    }
}

/// One graph, ready to be compared.
struct Prepared<'a> {
    base: Featured<'a, f64>,
    /// Each level's ego-nets, and last the whole graph alone.
    levels: Vec<Vec<Part>>,
}

impl<'a> Prepared<'a> {
    fn new(kernel: &Exact, graph: &'a LabeledGraph, width: usize) -> Self {
        let base = Featured::base(graph.subgraph(), &graph.attributes, width);
        let (regularizers, work) = (kernel.regularizers, &mut Vec::new());
        let (mut within, mut levels) = (NodeKernel::base(&base, &base), Vec::new());
        for &radius in &kernel.radii {
            let parts: Vec<Part> = with_walker(base.graph, |walker| {
                let part = |center| Part::new(walker.ego(center, radius)?, &within, regularizers);
                (0..base.nodes()).map(part).collect()
            });
            within = NodeKernel::new(&parts, &parts, |a, b| {
                a.compare(b, &within, regularizers.gain, work)
            });
            levels.push(parts);
        }
        let whole = Ego {
            members: &(0..base.nodes() as u16).collect::<Vec<_>>(),
            edges: &graph.edges,
        };
        levels.push(vec![Part::new(whole, &within, regularizers).expect(SIZED)]);
        Self { base, levels }
    }

    fn compare(&self, other: &Self, gain: f64, work: &mut Vec<f64>) -> f64 {
        let mut across = NodeKernel::base(&self.base, &other.base);
        for (rows, columns) in self.levels.iter().zip(&other.levels) {
            across = NodeKernel::new(rows, columns, |a, b| a.compare(b, &across, gain, work));
        }
        across.values[0]
    }
}

/// For one level, the sums of the powers 0 to 3 of the sizes of the graphs' ego-nets.
fn size_moments(graphs: &[LabeledGraph], radius: u8) -> [f64; 4] {
    let mut moments = [0.0; 4];
    for graph in graphs {
        with_walker(graph.subgraph(), |walker| {
            for center in 0..graph.labels.len() {
                let size = walker.ego(center, radius)?.members.len() as f64 + OVERHEAD_ROWS / 2.0;
                let powers = [1.0, size, size * size, size * size * size];
                (moments.iter_mut().zip(powers)).for_each(|(sum, power)| *sum += power);
            }
            Some(())
        });
    }
    moments
}

/// The multiply-adds of comparing every ego-net of one set with every one of another.
fn pair_work(a: [f64; 4], b: [f64; 4]) -> f64 {
    (a[3] * b[0] + 3.0 * (a[2] * b[1] + a[1] * b[2]) + a[0] * b[3]) / 6.0
}

fn check_work(kernel: &Exact, request: &Request<'_>) -> Result<()> {
    let refuse = |fault: String| {
        let way_out = "use `mlg`, its low-rank form";
        Err(Error::input(format_args!("`mlg-exact` {fault}; {way_out}")))
    };
    let nodes = graphs(request).map(|graph| graph.labels.len()).max();
    if let Some(nodes) = nodes.filter(|&nodes| nodes > MAX_NODES) {
        return refuse(format!(
            "takes graphs of up to {MAX_NODES} nodes, and one has {nodes}"
        ));
    }
    let mut work = 0.0;
    for &radius in &kernel.radii {
        let columns = size_moments(request.columns, radius);
        work += match request.rows {
            Some(rows) => pair_work(size_moments(rows, radius), columns),
            None => pair_work(columns, columns) / 2.0,
        };
        for graph in graphs(request) {
            let own = size_moments(std::slice::from_ref(graph), radius);
            work += pair_work(own, own);
        }
        if work > MAX_WORK {
            return refuse(format!(
                "would take {work:.0e} operations or more on these graphs, and the limit is {MAX_WORK:.0e}"
            ));
        }
    }
    Ok(())
}

/// The Gram matrix of `mlg-exact`.
pub fn gram(kernel: &Exact, request: &Request<'_>) -> Result<Gram> {
    let width = kernel.base.width(request)?;
    check_work(kernel, request)?;
    let all: Vec<&LabeledGraph> = graphs(request).collect();
    let prepare = |graph| Prepared::new(kernel, graph, width);
    let prepared: Vec<Prepared<'_>> = all.into_par_iter().map(prepare).collect();
    Ok(assemble(request, &prepared, |one, work, row| {
        for (value, other) in row.iter_mut().zip(&prepared) {
            *value = one.compare(other, kernel.regularizers.gain, work);
        }
    }))
}
