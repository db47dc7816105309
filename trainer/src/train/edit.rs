//! The moves of Discrete Randomized Descent: masks under edit, and the learned probabilities with
//! which edits are drawn (eq. 8 to 10).

use rand::Rng;

use super::adam::LazyAdam;
use crate::input::LabeledGraph;
use crate::model::Mask;
use crate::model::mask::pair_index;
use crate::vector::Random;

/// The paper's learning rate for the probabilities.
const RATE: f32 = 0.01;
/// Logits stay within this, so that no edit becomes impossible.
const LOGIT_LIMIT: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Adds the edge between two nodes, the lower first, or removes it.
    Toggle(usize, usize),
    /// Gives a node a label.
    Relabel(usize, u16),
}

/// A mask under edit. It keeps all its nodes, connected or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    labels: Vec<u16>,
    /// Each node's neighbors, as bits.
    neighbors: Vec<u64>,
    /// The level, if the mask is rooted.
    level: Option<u8>,
}

impl Draft {
    /// A random tree, with as many tries at a further edge as a third of its nodes.
    pub fn random(
        nodes: usize,
        level: Option<u8>,
        random: &mut Random,
        mut label: impl FnMut(&mut Random) -> u16,
    ) -> Self {
        let mut draft = Self {
            labels: (0..nodes).map(|_| label(random)).collect(),
            neighbors: vec![0; nodes],
            level,
        };
        for node in 1..nodes {
            draft.join(random.random_range(0..node), node);
        }
        for _ in 0..nodes / 3 {
            let node = random.random_range(1..nodes);
            draft.join(random.random_range(0..node), node);
        }
        draft
    }

    /// The first `nodes` nodes of a mask. If it has fewer, the rest are isolated.
    pub fn of(mask: &Mask, nodes: usize, rooted: bool) -> Self {
        let labels = mask.labels.iter().copied().cycle().take(nodes).collect();
        let mut draft = Self {
            labels,
            neighbors: vec![0; nodes],
            level: rooted.then_some(mask.level),
        };
        for [a, b] in mask.edges.iter().map(|edge| edge.map(usize::from)) {
            if a.max(b) < nodes {
                draft.join(a, b);
            }
        }
        draft
    }

    fn join(&mut self, a: usize, b: usize) {
        self.neighbors[a] |= 1 << b;
        self.neighbors[b] |= 1 << a;
    }

    fn has_edge(&self, a: usize, b: usize) -> bool {
        self.neighbors[a] >> b & 1 == 1
    }

    /// Makes the edit, and returns the one that undoes it.
    pub fn apply(&mut self, edit: Edit) -> Edit {
        match edit {
            Edit::Toggle(a, b) => {
                self.neighbors[a] ^= 1 << b;
                self.neighbors[b] ^= 1 << a;
                edit
            }
            Edit::Relabel(node, label) => {
                Edit::Relabel(node, std::mem::replace(&mut self.labels[node], label))
            }
        }
    }

    /// The nodes within `radius` of `start`, as bits.
    fn reach(&self, start: usize, radius: u8) -> u64 {
        let (mut reached, mut ring) = (0, 1 << start);
        for _ in 0..=radius {
            reached |= ring;
            ring = members(ring).fold(0, |next, node| next | self.neighbors[node]) & !reached;
            if ring == 0 {
                break;
            }
        }
        reached
    }

    /// What the kernel sees: the largest component, ties going to the one with the lowest node.
    /// Of a rooted mask, it sees what is within the level of the root.
    pub fn mask(&self) -> Mask {
        let mut seen = self.reach(0, self.level.unwrap_or(u8::MAX));
        let mut covered = seen;
        while self.level.is_none() && (covered.count_ones() as usize) < self.labels.len() {
            let component = self.reach(covered.trailing_ones() as usize, u8::MAX);
            covered |= component;
            if component.count_ones() > seen.count_ones() {
                seen = component;
            }
        }
        let below = |node: usize| seen & ((1 << node) - 1);
        let place = |node: usize| below(node).count_ones() as u16;
        let mut mask = Mask {
            labels: Vec::with_capacity(self.labels.len()),
            edges: Vec::with_capacity(2 * self.labels.len()),
            level: self.level.unwrap_or(0),
        };
        for node in members(seen) {
            mask.labels.push(self.labels[node]);
            mask.edges.extend(
                members(self.neighbors[node] & below(node))
                    .map(|other| [place(other), place(node)]),
            );
        }
        mask
    }

    /// The mask as it would be after an edit.
    pub fn mask_after(&mut self, edit: Edit) -> Mask {
        let undo = self.apply(edit);
        let mask = self.mask();
        self.apply(undo);
        mask
    }
}

fn members(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The learned probability that an edge is in the mask, or that a node has a label.
#[derive(Clone, Copy, Debug)]
struct Belief {
    probability: f32,
    logit: f32,
    adam: LazyAdam,
}

impl Belief {
    fn of(logit: f32, adam: LazyAdam) -> Self {
        let logit = logit.clamp(-LOGIT_LIMIT, LOGIT_LIMIT);
        Self {
            probability: 1.0 / (1.0 + libm::expf(-logit)),
            logit,
            adam,
        }
    }
}

/// The two distributions over one mask's edits.
#[derive(Clone, Debug)]
pub struct EditSampler {
    labels: usize,
    /// One for each pair of nodes, then one for each node and label.
    beliefs: Vec<Belief>,
}

impl EditSampler {
    /// Starts with even odds on each edge, and with `shares` as the probabilities of the labels.
    pub fn new(draft: &Draft, shares: &[f32]) -> Self {
        let nodes = draft.labels.len();
        let belief =
            |share: f32| Belief::of(libm::logf(share / (1.0 - share)), LazyAdam::default());
        let of_node: Vec<Belief> = shares.iter().copied().map(belief).collect();
        let beliefs = [
            vec![belief(0.5); pair_index(0, nodes)],
            of_node.repeat(nodes),
        ]
        .concat();
        Self {
            labels: shares.len(),
            beliefs,
        }
    }

    /// The belief behind an edit, and whether the edit acts against it by removing an edge.
    fn belief(&self, draft: &Draft, edit: Edit) -> (usize, bool) {
        match edit {
            Edit::Toggle(a, b) => (pair_index(a, b), draft.has_edge(a, b)),
            Edit::Relabel(node, label) => (
                pair_index(0, draft.labels.len()) + node * self.labels + usize::from(label),
                false,
            ),
        }
    }

    /// Draws an edit of an edge, or else of a label. Where the mask allows only one kind, it is of
    /// that kind.
    pub fn draw(&self, draft: &Draft, of_edge: bool, random: &mut Random) -> Option<Edit> {
        let nodes = draft.labels.len();
        let of_edge = match (nodes > 1, self.labels > 1) {
            (false, false) => return None,
            (true, true) => of_edge,
            (edges, _) => edges,
        };
        // Rejection gives each edit its weight over the sum of all weights, without summing them.
        loop {
            let node = random.random_range(0..nodes);
            let mut other_than =
                |own: usize, count: usize| (own + random.random_range(1..count)) % count;
            let edit = if of_edge {
                let other = other_than(node, nodes);
                Edit::Toggle(node.min(other), node.max(other))
            } else {
                Edit::Relabel(
                    node,
                    other_than(draft.labels[node].into(), self.labels) as u16,
                )
            };
            let (belief, removes) = self.belief(draft, edit);
            if (random.random::<f32>() < self.beliefs[belief].probability) != removes {
                return Some(edit);
            }
        }
    }

    /// Learns from eq. 6's estimate of what an edit, not yet made, would do to the loss.
    pub fn learn(&mut self, draft: &Draft, edit: Edit, loss_change: f32) {
        let (belief, removes) = self.belief(draft, edit);
        let Belief {
            probability,
            logit,
            adam,
        } = &mut self.beliefs[belief];
        let slope = if removes { -loss_change } else { loss_change };
        adam.step(logit, slope * *probability * (1.0 - *probability), RATE);
        self.beliefs[belief] = Belief::of(*logit, *adam);
    }
}

/// The share of the nodes that has each label below `labels`.
pub fn label_shares(graphs: &[LabeledGraph], labels: usize) -> Vec<f32> {
    let mut counts = vec![0usize; labels + 1];
    graphs
        .iter()
        .flat_map(|graph| &graph.labels)
        .for_each(|&label| counts[usize::from(label).min(labels)] += 1);
    let nodes = counts.iter().sum::<usize>() as f32;
    counts[..labels]
        .iter()
        .map(|&count| count as f32 / nodes)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path() -> Mask {
        Mask {
            labels: vec![0, 1, 2, 3, 4],
            edges: vec![[0, 1], [1, 2], [2, 3], [3, 4]],
            level: 3,
        }
    }

    #[test]
    fn the_kernel_sees_the_largest_component_or_the_roots_surroundings() {
        let mut draft = Draft::of(&path(), 5, false);
        assert_eq!(draft.mask_after(Edit::Toggle(1, 2)).labels, [2, 3, 4]);
        assert_eq!(draft.mask_after(Edit::Toggle(1, 2)).edges, [[0, 1], [1, 2]]);
        assert_eq!(
            Draft::of(&path(), 4, false)
                .mask_after(Edit::Toggle(1, 2))
                .labels,
            [0, 1]
        );
        assert_eq!(Draft::of(&path(), 5, true).mask().labels, [0, 1, 2, 3]);
        assert_eq!(
            Draft::of(&path(), 5, true)
                .mask_after(Edit::Toggle(1, 2))
                .labels,
            [0, 1]
        );
    }

    #[test]
    fn edits_that_lower_the_loss_become_likelier() {
        let (draft, mut random) = (Draft::of(&path(), 3, false), crate::vector::random(0, 0));
        for (good, of_edge) in [
            (Edit::Toggle(0, 1), true),
            (Edit::Toggle(0, 2), true),
            (Edit::Relabel(1, 2), false),
        ] {
            let mut sampler = EditSampler::new(&draft, &[0.5; 3]);
            let mut drawn = 0;
            for step in 0..3000 {
                let edit = sampler.draw(&draft, of_edge, &mut random).unwrap();
                sampler.learn(&draft, edit, if edit == good { -1.0 } else { 1.0 });
                drawn += usize::from(step >= 2900 && edit == good);
            }
            assert!(drawn > 50, "{good:?}: {drawn}");
        }
    }
}
