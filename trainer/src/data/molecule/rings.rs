//! Which nodes lie on a cycle.

/// For each node, whether it lies on a cycle. The edges are distinct.
///
/// Every edge outside a spanning forest closes a cycle with the forest's path between its ends.
/// Marked paths are contracted, so that each edge of the forest is walked once.
pub(super) fn membership(nodes: usize, edges: &[[u16; 2]]) -> Vec<bool> {
    let ends = |edge: &[u16; 2]| edge.map(usize::from);
    let mut starts = vec![0; nodes + 1];
    edges
        .iter()
        .flat_map(ends)
        .for_each(|node| starts[node] += 1);
    (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
    let mut neighbors = vec![0; 2 * edges.len()];
    for [from, to] in edges.iter().map(ends).flat_map(|[a, b]| [[a, b], [b, a]]) {
        starts[from] -= 1;
        neighbors[starts[from]] = to;
    }

    let mut parents = Vec::from_iter(0..nodes);
    let mut depths = vec![0_u32; nodes];
    let mut pending = Vec::new();
    for root in 0..nodes {
        if depths[root] == 0 {
            depths[root] = 1;
            pending.push(root);
        }
        while let Some(node) = pending.pop() {
            for &next in &neighbors[starts[node]..starts[node + 1]] {
                if depths[next] == 0 {
                    (parents[next], depths[next]) = (node, depths[node] + 1);
                    pending.push(next);
                }
            }
        }
    }

    let mut in_ring = vec![false; nodes];
    // Each node points toward the top of the marked part of the forest that it lies in.
    let mut tops = Vec::from_iter(0..nodes);
    for [mut a, mut b] in edges.iter().map(ends) {
        if parents[a] == b || parents[b] == a {
            continue;
        }
        loop {
            (a, b) = (top(&mut tops, a), top(&mut tops, b));
            if a == b {
                break;
            }
            let lower = if depths[a] > depths[b] { a } else { b };
            tops[lower] = parents[lower];
            in_ring[lower] = true;
            in_ring[parents[lower]] = true;
        }
    }
    in_ring
}

fn top(tops: &mut [usize], mut node: usize) -> usize {
    while tops[node] != node {
        tops[node] = tops[tops[node]];
        node = tops[node];
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_between_two_rings_is_in_neither() {
        let edges = [
            [0, 1],
            [0, 2],
            [1, 2],
            [2, 3],
            [3, 4],
            [4, 5],
            [4, 6],
            [5, 6],
            [6, 7],
        ];
        let expected = [true, true, true, false, true, true, true, false, false];
        assert_eq!(membership(9, &edges), expected);
    }
}
