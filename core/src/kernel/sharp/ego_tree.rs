//! The keys of unlabeled `ego-match` where the ego-net of radius 2 is a tree, as most in a sparse
//! graph are. They then follow from the degrees, with no ego-net built.

use crate::ego::Adjacency;
use crate::kernel::key::Key;

/// The radii that [`keys`] gives, as bits.
pub const RADII: u32 = 0b110;

/// The keys of radius 1 and 2, or `None` if the larger ego-net has a cycle.
///
/// `stamps` holds, for each node, the last center that it was near, and not yet this one.
#[inline(never)]
pub fn keys<K: Key>(adjacency: &Adjacency<'_>, center: u16, stamps: &mut [u16]) -> Option<[K; 2]> {
    let branches = adjacency.of(center.into());
    let (root, branch, leaf) = (K::of(1 << 16), K::of(2 << 16), K::of(3 << 16));
    *stamps.get_mut(usize::from(center))? = center;
    let mut root_sum = root.marked();
    for &node in branches {
        *stamps.get_mut(usize::from(node))? = center;
        root_sum = root_sum.plus(branch);
    }
    // The colors after one round. At radius 1, every branch is bare.
    let (root_color, bare_color, leaf_color) =
        (root_sum.mixed(), branch.then(root), leaf.then(branch));
    let bare_final = bare_color.then(root_color);
    let (mut near, mut far) = (K::of(1), K::of(2));
    let (mut near_root, mut far_root) = (root_color.marked(), root_color.marked());
    for &node in branches {
        let leaves = stamp_leaves(adjacency, center, node, stamps)?;
        let color = branch.marked().plus(root).plus(leaf.times(leaves)).mixed();
        let branch_final = color.then(root_color.plus(leaf_color.times(leaves)));
        far = far
            .plus(branch_final)
            .plus(leaf_color.then(color).times(leaves));
        far_root = far_root.plus(color);
        (near, near_root) = (near.plus(bare_final), near_root.plus(bare_color));
    }
    Some([near.plus(near_root.mixed()), far.plus(far_root.mixed())])
}

/// Counts a branch's other neighbors, unless one of them has a second way into the ego-net.
#[inline(always)]
fn stamp_leaves(
    adjacency: &Adjacency<'_>,
    center: u16,
    branch: u16,
    stamps: &mut [u16],
) -> Option<u32> {
    let around = adjacency.of(branch.into());
    for &leaf in around {
        if leaf != center {
            for &other in adjacency.of(leaf.into()) {
                if other != branch && *stamps.get(usize::from(other))? == center {
                    return None;
                }
            }
            *stamps.get_mut(usize::from(leaf))? = center;
        }
    }
    Some((around.len() as u32).wrapping_sub(1))
}

#[cfg(test)]
mod tests {
    use crate::arena::Arena;
    use crate::ego::Subgraph;
    use crate::kernel::key::{Key, WideKey};
    use crate::kernel::sharp::{EgoMatch, Patterns};

    /// With every label 0, the labeled kernel has the same keys, and never takes the short way.
    fn agree<K: Key + core::fmt::Debug>(graph: Subgraph<'_>, radii: u32) {
        let [short, general] = [false, true].map(|labeled| {
            let (mut found, mut scratch) = (heapless::Vec::<_, 64>::new(), [0; 4096]);
            let each = |node, radius, key: K| found.push((node, radius, key)).unwrap();
            EgoMatch { radii, labeled }
                .visit(graph, Arena::new(&mut scratch), each)
                .unwrap();
            found
        });
        assert_eq!(short, general, "{graph:?}");
    }

    #[test]
    fn the_keys_are_those_of_the_general_path() {
        let mut state = 1u32;
        for case in 0..600 {
            let nodes = 1 + case % 20;
            let pairs = (0..nodes).flat_map(|a| (0..a).map(move |b| [a, b]));
            let drawn = |_: &[u16; 2]| {
                state = u32::of(state);
                state as u16 % nodes < 2 + case % 2
            };
            let edges: heapless::Vec<_, 128> = pairs.filter(drawn).collect();
            let graph = Subgraph {
                labels: &[0; 20][..nodes.into()],
                edges: &edges,
            };
            agree::<u32>(graph, [0b110, 0b010, 0b100][usize::from(case % 3)]);
            agree::<WideKey>(graph, 0b110);
        }
    }
}
