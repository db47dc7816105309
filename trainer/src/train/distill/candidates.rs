//! Candidate masks: the patterns that recur, each drawn as a small ego-net that shows it.

use rayon::prelude::*;

use super::catalog::{Catalog, Counts};
use crate::model::Mask;

use crate::train::problem::Problem;

/// A pattern's mask is the smallest among its ego-nets in this many graphs.
const EXAMPLES: usize = 6;
/// A candidate is in at least this many training graphs.
const LEAST_GRAPHS: u32 = 2;
const MOST_CANDIDATES: usize = 8000;

pub struct Candidate {
    pub pattern: u32,
    /// Its kernel's position among the sources.
    pub source: usize,
    pub mask: Mask,
    /// What the mask takes in the file as a drawing.
    pub bits: usize,
}

pub struct Candidates {
    pub all: Vec<Candidate>,
    /// Each pattern's position in `all`, if it has one.
    pub of_pattern: Vec<Option<u16>>,
}

impl Candidates {
    /// The commonest patterns whose masks have at most `most_nodes` nodes. There may be none.
    pub fn new(problem: &Problem, catalog: &Catalog, counts: &[Counts], most_nodes: usize) -> Self {
        let graphs_of = |pattern: u32| catalog.patterns[pattern as usize].graphs;
        let mut patterns: Vec<u32> = (0..catalog.patterns.len() as u32).collect();
        patterns.sort_by_key(|&pattern| std::cmp::Reverse(graphs_of(pattern)));
        // On very little data, whatever is commonest must do.
        let least = LEAST_GRAPHS.min(graphs_of(patterns[0]));
        patterns.truncate(
            patterns
                .partition_point(|&pattern| graphs_of(pattern) >= least)
                .min(MOST_CANDIDATES),
        );

        let mut of_pattern = numbered(catalog, &patterns);
        let mut wanted = vec![EXAMPLES; patterns.len()];
        let mut show = |&(pattern, _): &(u32, u16)| {
            let wanted = &mut wanted[usize::from(of_pattern[pattern as usize]?)];
            *wanted = wanted.checked_sub(1)?;
            Some(pattern)
        };
        let shown: Vec<Vec<u32>> = counts
            .iter()
            .map(|counts| counts.items.iter().filter_map(&mut show).collect())
            .collect();
        let unknown = problem.input.labels() as u16;
        let cuts = problem
            .training
            .graphs
            .par_iter()
            .zip(shown)
            .filter(|(_, shown)| !shown.is_empty())
            .flat_map_iter(|(graph, mut shown)| {
                let mut cuts = Vec::new();
                catalog.visit(graph.subgraph(), &mut Vec::new(), |sighting, pattern| {
                    let Some(place) = shown.iter().position(|&wanted| wanted == pattern) else {
                        return;
                    };
                    shown.swap_remove(place);
                    let source = usize::from(catalog.patterns[pattern as usize].source);
                    let mask = catalog.sources[source]
                        .kernel
                        .cut(graph.subgraph(), sighting);
                    if mask.labels.len() <= most_nodes && !mask.labels.contains(&unknown) {
                        cuts.push(Candidate {
                            pattern,
                            source,
                            bits: mask.packed_bits(),
                            mask,
                        });
                    }
                });
                cuts
            });
        let mut all: Vec<Candidate> = cuts.collect();
        all.sort_by_key(|candidate| (of_pattern[candidate.pattern as usize], candidate.bits));
        all.dedup_by_key(|candidate| candidate.pattern);
        of_pattern = numbered(
            catalog,
            &all.iter()
                .map(|candidate| candidate.pattern)
                .collect::<Vec<u32>>(),
        );
        Self { all, of_pattern }
    }
}

/// Each cataloged pattern's position in `chosen`.
fn numbered(catalog: &Catalog, chosen: &[u32]) -> Vec<Option<u16>> {
    let mut positions = vec![None; catalog.patterns.len()];
    chosen
        .iter()
        .zip(0..)
        .for_each(|(&pattern, position)| positions[pattern as usize] = Some(position));
    positions
}
