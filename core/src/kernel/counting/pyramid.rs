//! `pyramid`: places the nodes by the adjacency matrix's leading eigenvectors, and counts them in
//! ever finer cells.
//!
//! The definition leaves three cases to rounding and node order. Here they are settled so:
//!
//! - Every axis of a repeated eigenvalue takes the root mean square over its eigenvectors, which is
//!   the same in any basis of them.
//! - Of two eigenvalues of equal magnitude, the positive one is chosen first.
//! - A coordinate on a boundary belongs to the cell above.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::eigen::{Real, decompose};
use super::shortest_path::label_of;
use super::width::{aligned_bytes, take_aligned};
use super::{Features, Tally, WEIGHT_BITS, Width};
use crate::arena::{Arena, Bytes, bytes_of};
use crate::ego::{Size, Subgraph};
use crate::sort::heapsort;

/// The settings of `pyramid`. A cell's group is its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pyramid {
    /// The number of axes.
    pub d: u8,
    /// The number of levels. Level l cuts each axis into 2^l cells.
    pub levels: u8,
    /// Whether nodes match only those of the same label.
    pub labeled: bool,
}

impl Pyramid {
    /// The most axes.
    pub const MAX_AXES: u8 = 64;

    /// The most levels. Finer cells would come near the margin of their boundaries.
    pub const MAX_LEVELS: u8 = 8;

    /// A level's weight is one half to this power.
    pub fn halvings(self, level: u8) -> u8 {
        self.levels.saturating_sub(level.max(1))
    }
}

impl Features for Pyramid {
    const MINIMUM: bool = true;
    const FRACTION_BITS: u32 = 11;
    // The matrix is dense: 16 KB at this size, which is also that of the largest mask.
    const MAX_EGO_NODES: usize = 64;

    fn is_valid(&self) -> bool {
        (1..=Self::MAX_AXES).contains(&self.d) && (1..=Self::MAX_LEVELS).contains(&self.levels)
    }

    #[inline]
    fn root_weight(&self, level: u8) -> u32 {
        const ROOT_OF_HALF: u32 = 0xB5_04F3;
        let halvings = u32::from(self.halvings(level));
        let odd_part = if halvings % 2 == 1 {
            ROOT_OF_HALF
        } else {
            1 << WEIGHT_BITS
        };
        odd_part.wrapping_shr(halvings / 2)
    }

    fn tallied(&self, size: Size) -> usize {
        size.nodes
    }

    fn work_bytes<K: Width>(&self, size: Size) -> Bytes {
        let per_node = bytes_of::<u16>(size.nodes);
        aligned_bytes::<K::Real>(size.nodes.saturating_mul(size.nodes + 2)) + per_node + per_node
    }

    fn count<K: Width>(
        &self,
        graph: Subgraph<'_>,
        mut arena: Arena<'_>,
        tally: &mut Tally<'_, K>,
        mut each: impl FnMut(u8, K, u64),
    ) -> Option<()> {
        let nodes = graph.labels.len();
        let mut spectrum = Spectrum::<K::Real>::new(graph, &mut arena)?;
        let cells = arena.take::<u16>(nodes)?;
        let finest = self.levels.checked_sub(1)?;
        let axes = usize::from(self.d).min(nodes);
        let from_top = spectrum.chosen_from_top(axes)?;
        let places = (0..from_top).chain(nodes - (axes - from_top)..nodes);
        for (axis, place) in places.enumerate() {
            spectrum.locate(place, 1u16.checked_shl(finest.into())?, cells)?;
            for level in 0..self.levels {
                let grid = K::of((axis as u32) << 8 | u32::from(level));
                for (node, cell) in cells.iter().enumerate() {
                    let cell = u32::from(cell.wrapping_shr((finest - level).into()));
                    let label = u32::from(label_of(graph, self.labeled, node as u16));
                    tally.add(grid.then(K::of(cell << 16 | label)))?;
                }
                tally.drain(|key, count| each(level, key, count));
            }
        }
        Some(())
    }
}

/// The eigenvalues and eigenvectors of a graph's adjacency matrix.
struct Spectrum<'a, R> {
    vectors: &'a [R],
    values: &'a [R],
    /// The eigenvalues' indices, by falling value. A place is a position in this.
    order: &'a [u16],
    work: &'a mut [R],
}

impl<'a, R: Real> Spectrum<'a, R> {
    fn new(graph: Subgraph<'_>, arena: &mut Arena<'a>) -> Option<Self> {
        let nodes = graph.labels.len();
        let reals = take_aligned::<R>(arena, nodes.checked_mul(nodes + 2)?)?;
        let (values, reals) = reals.split_at_mut_checked(nodes)?;
        let (work, vectors) = reals.split_at_mut_checked(nodes)?;
        for edge in graph.edges {
            let [a, b] = edge.map(usize::from);
            *vectors.get_mut(a * nodes + b)? = R::from(1);
            *vectors.get_mut(b * nodes + a)? = R::from(1);
        }
        decompose(vectors, values, work)?;
        let order = arena.take::<u16>(nodes)?;
        for (index, slot) in order.iter_mut().enumerate() {
            *slot = index as u16;
        }
        heapsort(order, |&a, &b| {
            values.get(usize::from(a)) > values.get(usize::from(b))
        });
        Some(Self {
            vectors,
            values,
            order,
            work,
        })
    }

    fn value(&self, place: usize) -> Option<R> {
        self.values
            .get(usize::from(*self.order.get(place)?))
            .copied()
    }

    /// How many of the `axes` eigenvalues of largest magnitude come from the top of the order.
    /// The others come from its bottom.
    fn chosen_from_top(&self, axes: usize) -> Option<usize> {
        let (mut top, mut bottom) = (0, self.order.len());
        for _ in 0..axes {
            if self.value(top)? + R::GAP >= -self.value(bottom.checked_sub(1)?)? {
                top += 1;
            } else {
                bottom -= 1;
            }
        }
        Some(top)
    }

    /// Writes each node's cell, of `count`, along the axis of the eigenvalue at `place`.
    fn locate(&mut self, place: usize, count: u16, cells: &mut [u16]) -> Option<()> {
        let equals_next = |place: usize| match (self.value(place), self.value(place + 1)) {
            (Some(value), Some(next)) => value - next < R::GAP,
            _ => false,
        };
        let before = (0..place)
            .rev()
            .take_while(|&place| equals_next(place))
            .count();
        let after = (place..self.order.len())
            .take_while(|&place| equals_next(place))
            .count();
        let equal = self.order.get(place - before..place + after + 1)?;

        self.work.fill(Zeroable::zeroed());
        for &index in equal {
            let vector = self.vectors.get(usize::from(index) * cells.len()..)?;
            for (sum, &entry) in self.work.iter_mut().zip(vector) {
                *sum = *sum + entry * entry;
            }
        }
        for (cell, &sum) in cells.iter_mut().zip(&*self.work) {
            let coordinate = (sum / R::from(equal.len() as u16)).root() + R::MARGIN;
            *cell = (coordinate * R::from(count))
                .whole()
                .min(count.checked_sub(1)?);
        }
        Some(())
    }
}
