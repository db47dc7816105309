//! The minimum kernel between any graph and a fixed list of graphs: how many of their nodes can be
//! paired off by pattern.

use super::catalog::Counts;
use crate::vector::vectorized;

/// One pattern's counts in the listed graphs.
#[derive(Clone)]
enum Column {
    /// A count for every graph, for a pattern common enough that vector instructions win.
    Dense(Box<[u16]>),
    /// A graph and its count.
    Sparse(Vec<[u16; 2]>),
}

pub struct Overlap {
    columns: Vec<Column>,
    graphs: usize,
}

impl Overlap {
    /// Lists up to 65,535 graphs, whose patterns are below `patterns`.
    pub fn new(graphs: &[&Counts], patterns: usize) -> Self {
        let mut postings = vec![Vec::new(); patterns];
        for (counts, graph) in graphs.iter().zip(0..) {
            for &(pattern, count) in &counts.items {
                postings[pattern as usize].push([graph, count]);
            }
        }
        let column = |postings: Vec<[u16; 2]>| {
            if 20 * postings.len() < graphs.len() {
                return Column::Sparse(postings);
            }
            let mut counts = vec![0; graphs.len()];
            postings
                .iter()
                .for_each(|&[graph, count]| counts[usize::from(graph)] = count);
            Column::Dense(counts.into())
        };
        Self {
            columns: postings.into_iter().map(column).collect(),
            graphs: graphs.len(),
        }
    }

    /// Writes the kernel value with each listed graph. It saturates.
    pub fn row(&self, counts: &Counts, row: &mut Vec<u16>) {
        row.clear();
        row.resize(self.graphs, 0);
        accumulate(&self.columns, &counts.items, row);
    }
}

vectorized! {
    fn accumulate(columns: &[Column], items: &[(u32, u16)], row: &mut [u16]) {
        for &(pattern, count) in items {
            match &columns[pattern as usize] {
                Column::Dense(others) => {
                    for (sum, &other) in row.iter_mut().zip(others) {
                        *sum = sum.saturating_add(other.min(count));
                    }
                }
                Column::Sparse(postings) => {
                    for &[graph, other] in postings {
                        let sum = &mut row[usize::from(graph)];
                        *sum = sum.saturating_add(other.min(count));
                    }
                }
            }
        }
    }
}
