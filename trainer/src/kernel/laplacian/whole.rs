//! The Gram matrices that compare one Gaussian per graph: `lg`, `flg` and `mlg`.

use gknn_core::internal::laplacian::covariance::Regularizers;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::LowRank;
use super::describe::{Featured, Lens};
use super::nystrom::{self, Choose};
use super::table::{OwnedGaussian, Table, Work};
use crate::input::LabeledGraph;
use crate::kernel::gram::{Gram, Request};
use crate::{Error, Result};

/// The most axes of a whole graph's Gaussian.
const MAX_AXES: usize = 1024;

/// The most label axes of an ego-net's.
const EGO_LABEL_AXES: usize = 256;

/// The most multiply-adds in factoring, which is some minutes of one core.
const MAX_WORK: f64 = 2e12;

/// The graphs of the columns, then those of the rows where they are others.
pub fn graphs<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a LabeledGraph> + use<'a> {
    request.columns.iter().chain(request.rows.unwrap_or(&[]))
}

/// Builds a Gram matrix from an item for each of [`graphs`]. `fill` writes the start of an item's
/// row; where the matrix is symmetric, that is the part before the diagonal.
pub fn assemble<T: Sync, W: Default>(
    request: &Request<'_>,
    items: &[T],
    fill: impl Fn(&T, &mut W, &mut [f64]) + Sync,
) -> Gram {
    let (columns, is_symmetric) = (request.columns.len(), request.rows.is_none());
    let rows = &items[if is_symmetric { 0 } else { columns }..];
    // Every graph's overlap with itself is 1, so there is nothing to normalize.
    let mut values = vec![1.0; rows.len() * columns];
    (values.par_chunks_mut(columns).zip(rows).enumerate()).for_each_init(
        W::default,
        |work, (index, (row, item))| {
            fill(
                item,
                work,
                &mut row[..if is_symmetric { index } else { columns }],
            );
        },
    );
    if is_symmetric {
        // In bands, so that the rows being read stay in the cache.
        for band in (0..columns).step_by(32) {
            for column in 0..columns.min(band + 32) {
                for row in band.max(column + 1)..columns.min(band + 32) {
                    values[column * columns + row] = values[row * columns + column];
                }
            }
        }
    }
    Gram::new(columns, values)
}

fn overlaps(request: &Request<'_>, gaussians: &[OwnedGaussian<f64>]) -> Gram {
    let table = Table::of(&gaussians[..request.columns.len()]);
    assemble(request, gaussians, |one, work: &mut Work<f64>, row| {
        table.overlaps(one.view(), work, row);
    })
}

/// The multiply-adds of one overlap.
fn overlap_work(axes: usize) -> f64 {
    let axes = axes as f64;
    axes * axes * axes / 6.0
}

/// Refuses graphs with these numbers of axes if comparing them, after `more` work, is ruinous.
fn check_work(request: &Request<'_>, axes: &[usize], more: f64, way_out: &str) -> Result<()> {
    let widest = axes.iter().copied().max().unwrap_or(0);
    let each_pair = axes.iter().copied().map(overlap_work).sum::<f64>() / axes.len() as f64;
    let rows = (request.rows).map_or(request.columns.len() / 2, <[_]>::len);
    let work = more + each_pair * rows as f64 * request.columns.len() as f64;
    if widest > MAX_AXES || work > MAX_WORK {
        return Err(Error::input(format_args!(
            "this Gram matrix would take about {work:.0e} operations on matrices of up to {widest} rows, and the limits are {MAX_WORK:.0e} and {MAX_AXES}; {way_out}"
        )));
    }
    Ok(())
}

/// The Gram matrix of `flg` or `mlg`.
pub fn low_rank(kernel: &LowRank, request: &Request<'_>, choose: Choose<'_>) -> Result<Gram> {
    let width = kernel.base.width(request)?;
    let mut featured: Vec<Featured<'_, f64>> = graphs(request)
        .map(|graph| Featured::base(graph.subgraph(), &graph.attributes, width))
        .collect();
    let lens = |label_axes| Lens {
        regularizers: Regularizers::new(kernel.eta, kernel.gamma),
        label_axes,
    };
    if kernel.radii.is_empty() {
        let axes = |graph: &LabeledGraph| match width {
            0 => graph.labels.iter().collect::<FxHashSet<_>>().len(),
            _ => width,
        };
        let axes: Vec<usize> = graphs(request).map(axes).collect();
        check_work(
            request,
            &axes,
            0.0,
            "use `mlg`, whose matrices have `rank` rows",
        )?;
    } else {
        let nodes: usize = featured.iter().map(Featured::nodes).sum();
        let landmarks = kernel.landmarks.min(nodes);
        let (rank, levels) = (kernel.rank.min(landmarks), kernel.radii.len() as f64);
        let per_landmark = overlap_work(width) + (levels - 1.0) * overlap_work(rank);
        // An eigendecomposition takes as long as some 200 overlaps of its size.
        let work = nodes as f64 * landmarks as f64 * (per_landmark + rank as f64)
            + levels * 200.0 * overlap_work(landmarks);
        let way_out = "lower `rank` or `landmarks`, or use fewer attributes";
        check_work(request, &[rank], work, way_out)?;
        let (lens, fitted) = (lens(EGO_LABEL_AXES), request.columns.len());
        nystrom::fit(&lens, &mut featured, fitted, &kernel.radii, rank, choose);
    }
    let lens = lens(MAX_AXES);
    let gaussians: Vec<_> = featured.par_iter().map(|one| lens.whole(one)).collect();
    Ok(overlaps(request, &gaussians))
}

/// The Gram matrix of `lg`, which is `flg` with each node its own label.
pub fn plain(regularizers: Regularizers<f64>, request: &Request<'_>) -> Result<Gram> {
    let sizes = || graphs(request).map(|graph| graph.labels.len());
    let (fewest, nodes) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    if fewest != nodes {
        return Err(Error::input(format_args!(
            "`lg` compares only graphs of one size, and these have from {fewest} to {nodes} nodes; use `flg` or `mlg`"
        )));
    }
    check_work(request, &[nodes], 0.0, "use `flg` or `mlg`")?;
    let lens = Lens {
        regularizers,
        label_axes: nodes,
    };
    let labels: Vec<u16> = (0..nodes as u16).collect();
    let describe = |graph: &LabeledGraph| {
        let mut graph = graph.subgraph();
        graph.labels = &labels;
        lens.whole(&Featured::base(graph, &[], 0))
    };
    let all: Vec<&LabeledGraph> = graphs(request).collect();
    let gaussians: Vec<_> = all.into_par_iter().map(describe).collect();
    Ok(overlaps(request, &gaussians))
}
