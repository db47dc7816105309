//! Walks over a graph, for choosing what to draw.

use std::collections::VecDeque;

/// Each node's neighbors.
pub(super) struct Neighbors(Vec<Vec<usize>>);

impl Neighbors {
    pub fn new(nodes: usize, edges: &[[u16; 2]]) -> Self {
        let mut lists = vec![Vec::new(); nodes];
        for [a, b] in edges.iter().map(|edge| edge.map(usize::from)) {
            lists[a].push(b);
            lists[b].push(a);
        }
        Self(lists)
    }

    pub fn nodes(&self) -> usize {
        self.0.len()
    }

    pub fn of(&self, node: usize) -> &[usize] {
        &self.0[node]
    }

    /// Each node's number of steps from `source`; `usize::MAX` where there is no way.
    pub fn steps_from(&self, source: usize) -> Vec<usize> {
        let mut steps = vec![usize::MAX; self.nodes()];
        self.visit(source, &mut steps);
        steps
    }

    /// The components, each with its nodes in the order of their distance from its first.
    pub fn components(&self) -> Vec<Vec<usize>> {
        self.components_from(0..self.nodes())
    }

    /// The same, with each component entered at the first of `starts` that it holds.
    pub fn components_from(&self, starts: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut steps = vec![usize::MAX; self.nodes()];
        let component =
            |start: usize| (steps[start] == usize::MAX).then(|| self.visit(start, &mut steps));
        starts.into_iter().filter_map(component).collect()
    }

    /// The edges between `members`, which are numbered by their positions there.
    pub fn edges_among(&self, members: &[usize]) -> Vec<[u16; 2]> {
        let mut positions = vec![None; self.nodes()];
        let mut edges = Vec::new();
        for (&node, position) in members.iter().zip(0..=u16::MAX) {
            edges.extend(
                self.of(node)
                    .iter()
                    .filter_map(|&other| Some([positions[other]?, position])),
            );
            positions[node] = Some(position);
        }
        edges
    }

    /// Breadth-first search. It returns the nodes in the order reached.
    fn visit(&self, source: usize, steps: &mut [usize]) -> Vec<usize> {
        steps[source] = 0;
        let (mut reached, mut queue) = (Vec::new(), VecDeque::from([source]));
        while let Some(node) = queue.pop_front() {
            reached.push(node);
            for &next in self.of(node) {
                if steps[next] == usize::MAX {
                    steps[next] = steps[node] + 1;
                    queue.push_back(next);
                }
            }
        }
        reached
    }
}
