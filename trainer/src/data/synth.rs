//! The motif datasets of the GKNN paper (appendix A.6): does a random graph hide the motif?
//!
//! ```
//! use gknn_trainer::data::synth::Motif;
//!
//! let dataset = Motif::Wheel.dataset(100, 0);
//! assert_eq!(dataset.class_names(), ["0", "1"]);
//! ```

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use gknn_core::Label;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Dataset, Graph, Record};
use crate::{Error, Result};

/// The number of graphs in each of the paper's datasets.
pub const DEFAULT_GRAPHS: usize = 2_000;

/// A small graph to hide in random ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motif {
    /// A cycle of 6 nodes.
    Ring,
    /// A hub joined to each node of a 5-cycle.
    Wheel,
    /// A grid of 3 by 3 nodes.
    Grid,
    /// A grid of 2 by 4 nodes.
    Ladder,
    /// Two 4-cliques joined by an edge.
    Cliques,
}

impl Motif {
    /// Every motif.
    pub const ALL: &[Self] = &[
        Self::Ring,
        Self::Wheel,
        Self::Grid,
        Self::Ladder,
        Self::Cliques,
    ];

    /// The name that the command line takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ring => "ring",
            Self::Wheel => "wheel",
            Self::Grid => "grid",
            Self::Ladder => "ladder",
            Self::Cliques => "cliques",
        }
    }

    /// The motif itself.
    pub fn graph(self) -> Graph {
        let in_grid = |a, b, width| b == a + width || (b == a + 1 && b % width != 0);
        let nodes = match self {
            Self::Ring | Self::Wheel => 6,
            Self::Ladder | Self::Cliques => 8,
            Self::Grid => 9,
        };
        let is_edge = |&[a, b]: &[u16; 2]| match self {
            Self::Ring => b == a + 1 || [a, b] == [0, 5],
            Self::Wheel => a == 0 || b == a + 1 || [a, b] == [1, 5],
            Self::Grid => in_grid(a, b, 3),
            Self::Ladder => in_grid(a, b, 4),
            Self::Cliques => a / 4 == b / 4 || [a, b] == [3, 4],
        };
        unlabeled(nodes, pairs(nodes).filter(is_edge).collect())
    }

    /// Unlabeled graphs of 30 to 50 nodes, in pairs that share a random background.
    ///
    /// The last nodes of a graph of class `1` form the motif. In class `0` they form a random
    /// graph with as many edges.
    pub fn dataset(self, graphs: usize, seed: u64) -> Dataset {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let motif = self.graph();
        let size = motif.labels.len() as u16;
        let mut records = Vec::new();
        while records.len() < graphs {
            let start = random.random_range(30..=50) - size;
            let background: Vec<_> = pairs(start).filter(|_| random.random_bool(0.1)).collect();
            let mut decoy: Vec<_> = pairs(size).collect();
            decoy.shuffle(&mut random);
            decoy.truncate(motif.edges.len());
            for (class, inserted) in [(1, &motif.edges), (0, &decoy)] {
                let mut edges = background.clone();
                edges.extend(inserted.iter().map(|edge| edge.map(|node| start + node)));
                let links = pairs(start + size).filter(|&[a, b]| a < start && b >= start);
                edges.extend(links.filter(|_| random.random_bool(0.02)));
                let position = records.len();
                records.push(Record {
                    id: (position + 1).to_string(),
                    position,
                    graph: unlabeled(start + size, edges),
                    class: Some(class),
                    group: None,
                });
            }
        }
        records.truncate(graphs);
        Dataset {
            records,
            class_names: vec!["0".into(), "1".into()],
            ..Dataset::default()
        }
    }

    /// Writes [`Motif::dataset`] as a TU folder, which is made if need be.
    ///
    /// # Errors
    /// If the folder cannot be written, or holds files of another TU dataset.
    pub fn write_dataset(self, graphs: usize, seed: u64, folder: &Path) -> Result<()> {
        super::write::unlabeled_tu(&self.dataset(graphs, seed), folder)
    }
}

impl fmt::Display for Motif {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Motif {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL
            .iter()
            .find(|motif| motif.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|motif| motif.name()).collect();
            Error::usage(format_args!("the motifs are {}", names.join(", ")))
        })
    }
}

fn pairs(nodes: u16) -> impl Iterator<Item = [u16; 2]> {
    (0..nodes).flat_map(move |a| (a + 1..nodes).map(move |b| [a, b]))
}

fn unlabeled(nodes: u16, mut edges: Vec<[u16; 2]>) -> Graph {
    edges.sort_unstable();
    Graph {
        labels: vec![Label(0); nodes.into()],
        edges,
        attributes: Vec::new(),
    }
}
