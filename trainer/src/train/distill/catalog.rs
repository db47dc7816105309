//! Every pattern that sharp kernels see in the training graphs, and each graph's counts of them.

use std::sync::Arc;

use gknn_core::internal::Subgraph;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::input::LabeledGraph;
use crate::kernel::KernelSpec;
use crate::kernel::sharp::{SharpKernel, Sighting};

/// A sharp kernel, with the spec that made it.
#[derive(Clone)]
pub struct Source {
    pub spec: KernelSpec,
    pub kernel: Arc<dyn SharpKernel>,
}

impl Source {
    pub fn of(spec: &KernelSpec) -> Option<Self> {
        Some(Self {
            kernel: spec.kernel.sharp()?,
            spec: spec.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Its kernel's position among the sources.
    pub source: u8,

    /// The number of training graphs that show it.
    pub graphs: u32,
}

/// How many nodes of a graph show each pattern.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub nodes: usize,
    /// A pattern, once, and its count.
    pub items: Vec<(u32, u16)>,
}

pub struct Catalog {
    pub sources: Vec<Source>,
    pub patterns: Vec<Pattern>,
    /// For each source, the pattern of each key.
    ids: Vec<FxHashMap<u32, u32>>,
}

/// Memory that one thread reuses from graph to graph.
#[derive(Default)]
pub struct Counter {
    sightings: Vec<Sighting>,
    /// All zero between graphs.
    tally: Vec<u16>,
}

impl Catalog {
    /// Catalogs the graphs, and returns their counts too.
    pub fn new(sources: Vec<Source>, graphs: &[LabeledGraph]) -> (Self, Vec<Counts>) {
        let mut catalog = Self {
            ids: vec![FxHashMap::default(); sources.len()],
            sources,
            patterns: Vec::new(),
        };
        let mut all_counts = Vec::with_capacity(graphs.len());
        for block in graphs.chunks(1024) {
            let distinct = |graph: &LabeledGraph| -> Vec<(u8, Sighting, u16)> {
                let (mut runs, mut found) = (Vec::new(), Vec::new());
                for (source, number) in catalog.sources.iter().zip(0..) {
                    found.clear();
                    source.kernel.sightings(graph.subgraph(), &mut found);
                    found.sort_unstable_by_key(|sighting| sighting.key);
                    runs.extend(
                        found
                            .chunk_by(|a, b| a.key == b.key)
                            .map(|run| (number, run[0], run.len() as u16)),
                    );
                }
                runs
            };
            let runs: Vec<_> = block.par_iter().map(distinct).collect();
            for (runs, graph) in runs.into_iter().zip(block) {
                let items = runs
                    .into_iter()
                    .map(|(source, sighting, count)| (catalog.enter(source, sighting), count));
                all_counts.push(Counts {
                    nodes: graph.labels.len(),
                    items: items.collect(),
                });
            }
        }
        (catalog, all_counts)
    }

    fn enter(&mut self, source: u8, sighting: Sighting) -> u32 {
        let id = *self.ids[usize::from(source)]
            .entry(sighting.key)
            .or_insert_with(|| {
                self.patterns.push(Pattern { source, graphs: 0 });
                self.patterns.len() as u32 - 1
            });
        self.patterns[id as usize].graphs += 1;
        id
    }

    /// The pattern of a source's key, if a training graph shows it.
    pub fn pattern(&self, source: usize, key: u32) -> Option<u32> {
        self.ids[source].get(&key).copied()
    }

    /// Calls `each` with every sighting of a cataloged pattern, and that pattern.
    pub fn visit(
        &self,
        graph: Subgraph<'_>,
        sightings: &mut Vec<Sighting>,
        mut each: impl FnMut(Sighting, u32),
    ) {
        for (source, ids) in self.sources.iter().zip(&self.ids) {
            sightings.clear();
            source.kernel.sightings(graph, sightings);
            for &sighting in &*sightings {
                if let Some(&id) = ids.get(&sighting.key) {
                    each(sighting, id);
                }
            }
        }
    }

    /// Any graph's counts of the cataloged patterns.
    pub fn count(&self, graph: Subgraph<'_>, Counter { sightings, tally }: &mut Counter) -> Counts {
        tally.resize(self.patterns.len(), 0);
        let mut items = Vec::with_capacity(128);
        self.visit(graph, sightings, |_, id| {
            let count = &mut tally[id as usize];
            if *count == 0 {
                items.push((id, 0));
            }
            *count = count.saturating_add(1);
        });
        items
            .iter_mut()
            .for_each(|(id, count)| *count = std::mem::take(&mut tally[*id as usize]));
        Counts {
            nodes: graph.labels.len(),
            items,
        }
    }
}
