//! Gaussians side by side, so that one is compared with many in vector instructions.

use gknn_core::internal::laplacian::gaussian::{
    Gaussian, numbers, overlap_from_square, squared_labeled_overlap, squared_overlap,
};
use gknn_core::internal::laplacian::number::{Lanes, Real};
use gknn_core::internal::laplacian::triangle::entries;

use crate::vector::vectorized;

/// A precision of the host's arithmetic.
pub trait Float: Real + Into<f64> + Default + Send + Sync {
    /// The numbers that go through together.
    type Group: Lanes<Real = Self> + Default + Send + Sync;
    const LANES: usize = size_of::<Self::Group>() / size_of::<Self>();
}

impl Float for f32 {
    type Group = crate::vector::Lanes;
}

impl Float for f64 {
    type Group = [f64; 8];
}

/// The owner of what a [`Gaussian`] borrows.
#[derive(Clone)]
pub struct OwnedGaussian<T> {
    labels: Vec<u16>,
    axes: usize,
    values: Vec<T>,
}

impl<T: Copy> From<Gaussian<'_, T>> for OwnedGaussian<T> {
    fn from(gaussian: Gaussian<'_, T>) -> Self {
        Self {
            labels: gaussian.labels.to_vec(),
            axes: gaussian.roots.len(),
            values: [gaussian.roots, gaussian.matrix].concat(),
        }
    }
}

impl<T> OwnedGaussian<T> {
    #[inline(always)]
    pub fn view(&self) -> Gaussian<'_, T> {
        let (roots, matrix) = self.values.split_at(self.axes);
        Gaussian {
            labels: &self.labels,
            roots,
            matrix,
        }
    }
}

/// Up to [`Float::LANES`] Gaussians.
enum Group<R: Float> {
    /// Over all of their axes.
    Together(OwnedGaussian<R::Group>),
    /// Where they share so few labels that comparing them one by one is quicker.
    Apart(Vec<Option<OwnedGaussian<R>>>),
}

impl<R: Float> Group<R> {
    fn new(members: &[Option<&OwnedGaussian<R>>]) -> Self {
        let present = || members.iter().flatten();
        let mut labels: Vec<u16> = present().flat_map(|one| one.labels.clone()).collect();
        labels.sort_unstable();
        labels.dedup();
        let widest = present().map(|one| one.axes).max().unwrap_or(0);
        let axes = widest.max(labels.len());
        if axes == 0 || axes > 2 * widest + 6 {
            return Self::Apart(members.iter().map(|member| member.cloned()).collect());
        }
        // Every lane starts as the identity. An absent one keeps roots of 0, and so overlaps of 0.
        let mut values = vec![R::Group::splat(R::ZERO); numbers(axes)];
        let (roots, matrix) = values.split_at_mut(axes);
        (0..axes).for_each(|axis| matrix[entries(axis) + axis] = Lanes::splat(R::ONE));
        let roots: &mut [R] = bytemuck::cast_slice_mut(roots);
        let matrix: &mut [R] = bytemuck::cast_slice_mut(matrix);
        let mut places = Vec::with_capacity(axes);
        for (lane, member) in members.iter().enumerate() {
            let Some(member) = member.map(OwnedGaussian::view) else {
                continue;
            };
            places.clear();
            places.extend(
                (0..member.roots.len()).map(|axis| match member.labels.get(axis) {
                    Some(own) => labels.partition_point(|label| label < own),
                    None => axis,
                }),
            );
            (0..axes).for_each(|axis| roots[axis * R::LANES + lane] = R::ONE);
            for (axis, &row) in places.iter().enumerate() {
                roots[row * R::LANES + lane] = member.roots[axis];
                for (&column, &cell) in places[..=axis].iter().zip(&member.matrix[entries(axis)..])
                {
                    matrix[(entries(row) + column) * R::LANES + lane] = cell;
                }
            }
        }
        Self::Together(OwnedGaussian {
            labels,
            axes,
            values,
        })
    }
}

/// Gaussians of one level, arranged for comparing.
#[derive(Default)]
pub struct Table<R: Float> {
    groups: Vec<Group<R>>,
    /// The most axes of any group.
    axes: usize,
}

/// Buffers that one thread reuses between comparisons.
#[derive(Default)]
pub struct Work<R: Float> {
    owners: Vec<u8>,
    numbers: Vec<R::Group>,
}

impl<R: Float> Table<R> {
    pub fn new(members: &[Option<&OwnedGaussian<R>>]) -> Self {
        let groups: Vec<Group<R>> = members.chunks(R::LANES).map(Group::new).collect();
        let axes = |group: &Group<R>| match group {
            Group::Together(all) => Some(all.axes),
            Group::Apart(members) => members.iter().flatten().map(|one| one.axes).max(),
        };
        Self {
            axes: groups.iter().filter_map(axes).max().unwrap_or(0),
            groups,
        }
    }

    pub fn of(members: &[OwnedGaussian<R>]) -> Self {
        Self::new(&members.iter().map(Some).collect::<Vec<_>>())
    }

    /// Writes the overlap of `one` with each member in turn, as far as `overlaps` reaches.
    pub fn overlaps(&self, one: Gaussian<'_, R>, work: &mut Work<R>, overlaps: &mut [R]) {
        let axes = self.axes + one.labels.len();
        if work.owners.len() < axes {
            work.owners.resize(axes, 0);
            work.numbers.resize(numbers(axes), Lanes::splat(R::ZERO));
        }
        for (group, overlaps) in self.groups.iter().zip(overlaps.chunks_mut(R::LANES)) {
            match group {
                Group::Together(all) => {
                    let mut squares = [Lanes::splat(R::ZERO)];
                    group_squares(one, all.view(), work, &mut squares[0]).expect(SIZED);
                    for (overlap, &square) in
                        overlaps.iter_mut().zip(bytemuck::cast_slice(&squares))
                    {
                        *overlap = overlap_from_square(square);
                    }
                }
                Group::Apart(members) => {
                    let numbers: &mut [R] = bytemuck::cast_slice_mut(&mut work.numbers);
                    for (overlap, member) in overlaps.iter_mut().zip(members) {
                        *overlap = member.as_ref().map_or(R::ZERO, |member| {
                            squared_labeled_overlap(one, member.view(), &mut work.owners, numbers)
                                .map(overlap_from_square)
                                .expect(SIZED)
                        });
                    }
                }
            }
        }
    }
}

/// Why a call into the core cannot fail.
pub const SIZED: &str = "the buffers are sized for it";

vectorized! {
    fn group_squares<R: Float>(
        one: Gaussian<'_, R>,
        all: Gaussian<'_, R::Group>,
        work: &mut Work<R>,
        squares: &mut R::Group,
    ) -> Option<()> {
        *squares = if one.labels.is_empty() && all.labels.is_empty() {
            squared_overlap(one, all, &mut work.numbers)?
        } else {
            squared_labeled_overlap(one, all, &mut work.owners, &mut work.numbers)?
        };
        Some(())
    }
}
