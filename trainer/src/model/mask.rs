//! Masks as graphs, and the compact form in which a model file holds them.

use gknn_core::internal::{EgoWalker, Subgraph};

use crate::kernel::scratch::with_arena;

/// The most nodes in a mask.
pub(crate) const MAX_MASK_NODES: usize = 64;

/// A small connected graph that ego-nets are compared with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask {
    pub(crate) labels: Vec<u16>,
    pub(crate) edges: Vec<[u16; 2]>,
    /// For a rooted mask, whose root is node 0, the radius of the pattern that it stands for.
    pub(crate) level: u8,
}

impl Mask {
    /// Each node's label, as a position in [`Model::label_names`](super::Model::label_names).
    pub fn labels(&self) -> &[u16] {
        &self.labels
    }

    /// Each edge once.
    pub fn edges(&self) -> &[[u16; 2]] {
        &self.edges
    }

    pub(crate) fn subgraph(&self) -> Subgraph<'_> {
        Subgraph {
            labels: &self.labels,
            edges: &self.edges,
        }
    }

    /// The ego-net of `root`, nearest nodes first, with or without the edges along its rim.
    pub(crate) fn cut(graph: Subgraph<'_>, root: u16, radius: u8, with_rim: bool) -> Self {
        with_arena(EgoWalker::bytes(graph.size(0)), |mut arena| {
            let mut walker = EgoWalker::new(graph, &mut arena)?;
            let mut inside = 0;
            let ego = walker.nested(root.into(), radius, |distance, ego| {
                if distance < radius || with_rim {
                    inside = ego.members.len();
                }
                Some(())
            })?;
            Some(Self {
                labels: ego
                    .members
                    .iter()
                    .map(|&member| graph.labels[usize::from(member)])
                    .collect(),
                edges: ego
                    .edges
                    .iter()
                    .copied()
                    .filter(|&[a, b]| usize::from(a.min(b)) < inside)
                    .collect(),
                level: radius,
            })
        })
        .expect("the arena is sized for the graph")
    }

    /// Appends the mask: its level, size and labels in Elias's gamma code, then a bit for each
    /// pair of nodes.
    pub(super) fn pack(&self, bits: &mut Vec<bool>) {
        let head = [u16::from(self.level), self.labels.len() as u16 - 1];
        for &number in head.iter().chain(&self.labels) {
            let code = u32::from(number) + 1;
            bits.extend(
                (0..=2 * code.ilog2())
                    .rev()
                    .map(|place| u64::from(code) >> place & 1 == 1),
            );
        }
        let start = bits.len();
        bits.resize(start + pair_index(0, self.labels.len()), false);
        for &[a, b] in &self.edges {
            bits[start + pair_index(a.min(b).into(), a.max(b).into())] = true;
        }
    }

    /// The bits that the mask takes in a model file.
    pub(crate) fn packed_bits(&self) -> usize {
        let mut bits = Vec::new();
        self.pack(&mut bits);
        bits.len()
    }

    /// Reads what [`Mask::pack`] wrote.
    pub(super) fn unpack(bits: &mut impl Iterator<Item = bool>) -> Option<Self> {
        let mut number = || {
            let zeros = bits.by_ref().take(17).position(|bit| bit)?;
            let code =
                (0..zeros).try_fold(1u32, |code, _| Some(code << 1 | u32::from(bits.next()?)))?;
            u16::try_from(code - 1).ok()
        };
        let level = u8::try_from(number()?).ok()?;
        let last = number().filter(|&last| usize::from(last) < MAX_MASK_NODES)?;
        let labels = (0..=last).map(|_| number()).collect::<Option<_>>()?;
        let mut edges = Vec::new();
        for edge in (0..=last).flat_map(|b| (0..b).map(move |a| [a, b])) {
            if bits.next()? {
                edges.push(edge);
            }
        }
        Some(Self {
            labels,
            edges,
            level,
        })
    }
}

/// The place of the pair `a < b` when pairs are listed by `b`, then by `a`.
pub(crate) fn pair_index(a: usize, b: usize) -> usize {
    b * b.saturating_sub(1) / 2 + a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_packs_into_known_bits() {
        let mask = Mask {
            labels: vec![0, 2, 0],
            edges: vec![[0, 1], [1, 2]],
            level: 1,
        };
        let mut bits = Vec::new();
        mask.pack(&mut bits);
        let text: String = bits
            .iter()
            .map(|&bit| if bit { '1' } else { '0' })
            .collect();
        assert_eq!(text, ["010", "011", "1", "011", "1", "101"].concat());
        assert_eq!(Mask::unpack(&mut bits.into_iter()), Some(mask));
    }
}
