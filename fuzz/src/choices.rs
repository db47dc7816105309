//! Turns a fuzzer's bytes into numbers and graphs.

use gknn_core::Label;
use gknn_trainer::data::Graph;

/// A source of choices. Past its end, each is the first of its options.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Mostly a small number, and now and then any bits at all.
    pub fn float(&mut self) -> f32 {
        match self.byte() {
            0xFF => f32::from_le_bytes([(); 4].map(|()| self.byte())),
            byte => f32::from(byte as i8) / 16.0,
        }
    }

    /// A graph of 1 to `most_nodes` nodes, with labels below `labels`.
    pub fn graph(&mut self, most_nodes: usize, labels: usize) -> Graph {
        let (nodes, used) = (1 + self.below(most_nodes), 1 + self.below(labels));
        // Regular shapes are where eigenvalues repeat and counts peak, and chance seldom makes them.
        let shape: fn(usize, usize) -> bool = self.pick(&[
            (|_, _| false) as fn(usize, usize) -> bool,
            |a, b| a + 1 == b,
            |a, _| a == 0,
            |a, b| (a + b) % 2 == 1,
            |_, _| true,
        ]);
        let flipped: Vec<[usize; 2]> = (0..self.below(2 * nodes))
            .map(|_| [self.below(nodes), self.below(nodes)])
            .map(|[a, b]| [a.min(b), a.max(b)])
            .collect();
        let edges = (0..nodes)
            .flat_map(|b| (0..b).map(move |a| [a, b]))
            .filter(|&[a, b]| shape(a, b) != flipped.contains(&[a, b]))
            .map(|edge| edge.map(|node| node as u16));
        let labels = (0..nodes).map(|_| Label(self.below(used) as u16));
        Graph::new(labels.collect(), edges.collect()).unwrap()
    }

    /// The graph with `width` finite attributes on each node.
    pub fn with_attributes(&mut self, graph: Graph, width: usize) -> Graph {
        let values = (0..graph.view().labels().len() * width)
            .map(|_| self.float())
            .map(|value| if value.is_finite() { value } else { f32::MAX });
        graph.with_attributes(values.collect()).unwrap()
    }

    /// The same graph with its nodes in another order, and no attributes.
    pub fn renumbered(&mut self, graph: &Graph) -> Graph {
        let view = graph.view();
        let mut places: Vec<usize> = (0..view.labels().len()).rev().collect();
        for last in 1..places.len() {
            places.swap(last, last - self.below(last + 1));
        }
        let mut labels = view.labels().to_vec();
        for (&place, &label) in places.iter().zip(view.labels()) {
            labels[place] = label;
        }
        let moved = |edge: &[u16; 2]| edge.map(|node| places[usize::from(node)] as u16);
        Graph::new(labels, view.edges().iter().map(moved).collect()).unwrap()
    }
}
