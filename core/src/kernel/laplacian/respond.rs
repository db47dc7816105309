//! `flg` and `mlg` in a layer. Each level gives every node new features, from the whole graph;
//! a response is then the overlap of the node's ego-net with a mask. `flg` has no levels.

use core::num::Saturating;

use super::bank::{MAX_LABEL_AXES, Reader, StoredGaussian, Targets, soften};
use super::covariance::{Describer, Features, Regularizers};
use super::gaussian::{
    Gaussian, numbers, overlap_from_square, squared_labeled_overlap, squared_overlap,
};
use crate::RESPONSE_ONE;
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{EgoWalker, Size, Subgraph};
use crate::kernel::{Bank, Kernel, Responses};

/// Ego-nets with numeric features go through together, so that each target is expanded once for
/// all of them.
type Batch = [f32; BATCH];
const BATCH: usize = 4;

/// Told of each node in turn, with its overlap with each target.
type Each<'a> = &'a mut dyn FnMut(usize, &[f32]) -> Option<()>;

/// The lengths of the buffers for comparing a graph's ego-nets with some targets.
struct Room {
    ego_axes: usize,
    /// The axes of an ego-net and a target together.
    joint_axes: usize,
    /// Shared by describing and comparing, which take turns.
    work: usize,
    batch: usize,
    overlaps: usize,
}

impl Room {
    fn new(targets: &Targets<'_>, size: Size) -> Self {
        let (ego_axes, joint_axes, lanes, batch) = if targets.width == 0 {
            let axes = MAX_LABEL_AXES.min(size.nodes).min(size.labels);
            (axes, axes + targets.axes, 1, 0)
        } else {
            (targets.width, targets.width, BATCH, numbers(targets.width))
        };
        Self {
            ego_axes,
            joint_axes,
            work: Describer::<f32>::work(size.nodes, ego_axes).max(lanes * numbers(joint_axes)),
            batch,
            overlaps: lanes * targets.count,
        }
    }

    fn bytes(targets: &Targets<'_>, size: Size) -> Bytes {
        let room = Self::new(targets, size);
        let gaussian = |axes| bytes_of::<u16>(axes) + bytes_of::<f32>(numbers(axes));
        gaussian(room.ego_axes)
            + gaussian(targets.axes)
            + bytes_of::<u8>(room.joint_axes)
            + bytes_of::<f32>(room.work + room.overlaps)
            + bytes_of::<Batch>(room.batch)
    }
}

#[inline(never)]
fn labeled_overlap(
    target: Gaussian<'_, f32>,
    ego: Gaussian<'_, f32>,
    owners: &mut [u8],
    work: &mut [f32],
) -> Option<f32> {
    squared_labeled_overlap(target, ego, owners, work).map(overlap_from_square)
}

#[inline(never)]
fn batch_squares(target: Gaussian<'_, f32>, egos: &[Batch], work: &mut [f32]) -> Option<Batch> {
    let egos = Gaussian::new(&[], target.roots.len(), egos)?;
    squared_overlap(target, egos, work.as_chunks_mut().0)
}

/// One graph on its way through a bank.
struct Pass<'a> {
    regularizers: Regularizers<f32>,
    size: Size,
    walker: EgoWalker<'a>,
}

impl Pass<'_> {
    /// Compares every node's ego-net with every target.
    #[inline(never)]
    fn compare(
        &mut self,
        targets: &Targets<'_>,
        features: Features<'_, f32>,
        mut arena: Arena<'_>,
        each: Each<'_>,
    ) -> Option<()> {
        let (room, nodes) = (Room::new(targets, self.size), self.size.nodes);
        let mut describer = Describer::new(
            self.regularizers,
            features,
            arena.take(room.ego_axes)?,
            arena.take(numbers(room.ego_axes))?,
        );
        let labels = arena.take(targets.axes)?;
        let values = arena.take(numbers(targets.axes))?;
        let owners = arena.take(room.joint_axes)?;
        let work = arena.take(room.work)?;
        let overlaps = arena.take::<f32>(room.overlaps)?;
        let batch = arena.take_zeroed::<Batch>(room.batch)?;
        for node in 0..nodes {
            let ego = describer.ego(&mut self.walker, nodes, node, targets.radius, work)?;
            let mut bytes = targets.bytes;
            if targets.width == 0 {
                for overlap in overlaps.iter_mut() {
                    let target = StoredGaussian::take(&mut bytes, true)?.expand(labels, values)?;
                    *overlap = labeled_overlap(target, ego, owners, work)?;
                }
                each(node, overlaps)?;
                continue;
            }
            let lane = node % BATCH;
            for (lanes, &value) in batch.iter_mut().zip(ego.roots.iter().chain(ego.matrix)) {
                *lanes.get_mut(lane)? = value;
            }
            if lane + 1 < BATCH && node + 1 < nodes {
                continue;
            }
            for index in 0..targets.count {
                let target = StoredGaussian::take(&mut bytes, false)?.expand(labels, values)?;
                let squares = batch_squares(target, batch, work)?;
                for (row, &square) in squares.get(..=lane)?.iter().enumerate() {
                    *overlaps.get_mut(row * targets.count + index)? = overlap_from_square(square);
                }
            }
            for row in 0..=lane {
                let own = overlaps.get(row * targets.count..)?.get(..targets.count)?;
                each(node - lane + row, own)?;
            }
        }
        Some(())
    }
}

/// The features per node of two buffers, which the levels fill by turns.
fn buffer_widths(bank: &Bank<'_>, mut each: impl FnMut(&Targets<'_>)) -> Option<[usize; 2]> {
    let (mut reader, mut widths) = (Reader::new(bank)?, [0; 2]);
    while reader.levels > 0 {
        let (landmarks, projection) = reader.level()?;
        each(&landmarks);
        // The last level fills the first buffer.
        let width = widths.get_mut(usize::from(reader.levels % 2))?;
        *width = projection.rank.max(*width);
    }
    each(&reader.masks(bank)?);
    Some(widths)
}

/// `mlg` if it has `LEVELS`, else `flg`.
pub(super) struct Laplacian<const LEVELS: bool>;

impl<const LEVELS: bool> Kernel for Laplacian<LEVELS> {
    fn check(bank: &Bank<'_>) -> Option<()> {
        let mut is_sound = (Reader::new(bank)?.levels > 0) == LEVELS;
        buffer_widths(bank, |targets| is_sound &= targets.check().is_some())?;
        is_sound.then_some(())
    }

    fn scratch_bytes(bank: &Bank<'_>, size: Size) -> Option<Bytes> {
        let mut room = Saturating(0);
        let [even, odd] = buffer_widths(bank, |targets| {
            room = room.max(Room::bytes(targets, size));
        })?;
        Some(EgoWalker::bytes(size) + bytes_of::<f32>(size.nodes * (even + odd)) + room)
    }

    fn respond(
        bank: &Bank<'_>,
        graph: Subgraph<'_>,
        attributes: &[f32],
        mut arena: Arena<'_>,
        responses: &mut Responses<'_>,
    ) -> Option<()> {
        let (mut reader, size) = (Reader::new(bank)?, graph.size(bank.labels));
        let mut pass = Pass {
            regularizers: reader.regularizers,
            size,
            walker: EgoWalker::new(graph, &mut arena)?,
        };
        let mut features = match reader.width {
            0 => Features::Labels(graph.labels),
            width => Features::Values(attributes, width),
        };
        if LEVELS {
            let [even, odd] = buffer_widths(bank, |_| ())?;
            let mut current = arena.take::<f32>(size.nodes * even)?;
            let mut next = arena.take::<f32>(size.nodes * odd)?;
            if reader.levels % 2 == 1 {
                core::mem::swap(&mut current, &mut next);
            }
            let mut base = Some(features);
            while reader.levels > 0 {
                let (landmarks, projection) = reader.level()?;
                let rank = projection.rank;
                let features = base
                    .take()
                    .unwrap_or(Features::Values(current, landmarks.width));
                pass.compare(&landmarks, features, arena.rest(), &mut |node, overlaps| {
                    projection.apply(overlaps, next.get_mut(node * rank..)?.get_mut(..rank)?)
                })?;
                core::mem::swap(&mut current, &mut next);
            }
            features = Features::Values(current, reader.width);
        }
        let (softening, masks) = (reader.softening, reader.masks(bank)?);
        pass.compare(&masks, features, arena, &mut |node, overlaps| {
            let scale = |&overlap: &f32| {
                (soften(overlap, softening) * f32::from(RESPONSE_ONE) + 0.5) as u32
            };
            responses.row(node, overlaps.iter().map(scale));
            Some(())
        })
    }
}
