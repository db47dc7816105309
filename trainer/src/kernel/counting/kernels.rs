//! Each counting kernel's parameters, and what its work grows with.

use std::sync::Arc;

use gknn_core::internal::counting::{
    Graphlet, Propagation, Pyramid, RandomWalk, ShortestPath, WEIGHT_BITS, Wl, WlAssignment, WlEdge,
};
use gknn_core::internal::{MAX_RADIUS, Subgraph};

use super::cost::{Cost, degrees, diameter_bound, distinct_labels};
use super::{Counted, Counting};
use crate::Result;
use crate::kernel::Kernel;
use crate::kernel::spec::{Parameter, Plugin, Values};

const fn parameter(
    key: &'static str,
    default: &'static str,
    search: &'static [&'static str],
) -> Parameter {
    Parameter {
        key,
        default,
        search,
    }
}

const ROUNDS: Parameter = parameter("h", "3", &["1", "3", "5"]);
const LABELED: Parameter = parameter("labeled", "true", &[]);

pub const PLUGINS: &[Plugin] = &[
    Plugin {
        name: "wl",
        parameters: &[ROUNDS],
        make: |values| unweighted(wl(values)?),
    },
    Plugin {
        name: "wl-oa",
        parameters: &[ROUNDS],
        make: |values| unweighted(WlAssignment(wl(values)?)),
    },
    Plugin {
        name: "wl-edge",
        parameters: &[ROUNDS],
        make: |values| unweighted(WlEdge(wl(values)?)),
    },
    Plugin {
        name: "shortest-path",
        parameters: &[LABELED],
        make: |values| {
            unweighted(ShortestPath {
                labeled: values.flag("labeled")?,
            })
        },
    },
    Plugin {
        name: "graphlet",
        parameters: &[parameter("size", "4", &["3", "4"])],
        make: |values| {
            unweighted(Graphlet {
                size: values.number("size", 3..=4)?,
            })
        },
    },
    Plugin {
        name: "random-walk",
        parameters: &[
            parameter("p", "3", &[]),
            parameter("lambda", "0.1", &["0.01", "0.1", "1"]),
            LABELED,
        ],
        make: random_walk,
    },
    Plugin {
        name: "propagation",
        parameters: &[
            parameter("t", "5", &["2", "5"]),
            parameter("w", "0.01", &["0.0001", "0.01"]),
        ],
        make: propagation,
    },
    Plugin {
        name: "pyramid",
        parameters: &[
            parameter("d", "6", &[]),
            parameter("levels", "4", &["2", "4", "6"]),
            LABELED,
        ],
        make: pyramid,
    },
];

/// Why a spec that parses may still not serve in a layer.
pub const ONLY_IN_GRAM: &str =
    "in a model, `random-walk` takes p up to 4; longer walks are for `gram` and the SVM";

fn unweighted(features: impl Counted) -> Result<Arc<dyn Kernel>> {
    let weights = vec![1.0];
    Ok(Arc::new(Counting { features, weights }))
}

fn wl(values: &Values) -> Result<Wl> {
    let h = values.number("h", 0..=MAX_RADIUS)?;
    Ok(Wl { h })
}

fn random_walk(values: &Values) -> Result<Arc<dyn Kernel>> {
    let lambda: f64 = values.number("lambda", 0.0..=10.0)?;
    let features = RandomWalk {
        p: values.number("p", 0..=MAX_RADIUS)?,
        root_lambda: (lambda.sqrt() * f64::from(1 << WEIGHT_BITS)).round() as u32,
        labeled: values.flag("labeled")?,
    };
    let powers = std::iter::successors(Some(1.0), |power| Some(power * lambda));
    let weights = powers.take(usize::from(features.p) + 1).collect();
    Ok(Arc::new(Counting { features, weights }))
}

fn propagation(values: &Values) -> Result<Arc<dyn Kernel>> {
    let width: f64 = values.get("w", "a number above 0, up to 1000", |text| {
        text.parse()
            .ok()
            .filter(|&width| width > 0.0 && width <= 1000.0)
    })?;
    unweighted(Propagation {
        t: values.number("t", 1..=MAX_RADIUS)?,
        width: (width * (1u64 << Propagation::POINT) as f64).ceil() as u64,
        seed: 0,
    })
}

fn pyramid(values: &Values) -> Result<Arc<dyn Kernel>> {
    let features = Pyramid {
        d: values.number("d", 1..=Pyramid::MAX_AXES)?,
        levels: values.number("levels", 1..=Pyramid::MAX_LEVELS)?,
        labeled: values.flag("labeled")?,
    };
    let weight = |level| 1.0 / f64::from(1 << features.halvings(level));
    let weights = (0..features.levels).map(weight).collect();
    Ok(Arc::new(Counting { features, weights }))
}

impl Counted for Wl {}

impl Counted for WlAssignment {}

impl Counted for WlEdge {}

impl Counted for ShortestPath {
    const CHEAPER: &str = "set labeled=false, or use `wl`";

    fn labeled(&self) -> bool {
        self.labeled
    }

    fn cost(&self, graph: Subgraph<'_>) -> Cost {
        let labels = distinct_labels(graph, self.labeled);
        let passes = labels.div_ceil(self.block(graph.labels.len(), labels)) as f64;
        let (nodes, labels) = (graph.labels.len() as f64, labels as f64);
        let diameter = diameter_bound(graph) as f64;
        // A search from 32 sources visits a node once for each distance at which some arrive.
        let visits = nodes.min((nodes / 32.0 + labels) * (diameter + 1.0));
        Cost {
            steps: passes * visits * (nodes + 2.0 * graph.edges.len() as f64),
            features: (nodes * nodes).min(labels * labels * diameter),
        }
    }
}

impl Counted for Graphlet {
    const CHEAPER: &str = "set size=3, or use `wl`";

    fn labeled(&self) -> bool {
        false
    }

    fn cost(&self, graph: Subgraph<'_>) -> Cost {
        let degrees = degrees(graph);
        let scan = |&[a, b]: &[u16; 2]| {
            let lower = degrees[usize::from(a)].min(degrees[usize::from(b)]);
            // The search for cliques takes a row of bits for each triangle.
            lower
                * if self.size == 4 {
                    2.0 + lower / 100.0
                } else {
                    1.0
                }
        };
        Cost {
            steps: graph.edges.iter().map(scan).sum(),
            features: 0.0,
        }
    }
}

impl Counted for RandomWalk {
    const CHEAPER: &str = "lower p, or set labeled=false";

    fn labeled(&self) -> bool {
        self.labeled
    }

    fn cost(&self, graph: Subgraph<'_>) -> Cost {
        let labels = distinct_labels(graph, self.labeled) as f64;
        let mut ending = vec![1.0; graph.labels.len()];
        let (mut sequences, mut prefixes) = (labels, 1.0);
        let mut cost = Cost::default();
        for _ in 0..self.p {
            let before = std::mem::replace(&mut ending, vec![0.0; graph.labels.len()]);
            for edge in graph.edges {
                let [a, b] = edge.map(usize::from);
                ending[a] += before[b];
                ending[b] += before[a];
            }
            let walks: f64 = ending.iter().sum();
            if walks > (1u64 << 63) as f64 {
                // They could no longer be counted exactly.
                cost.steps = f64::INFINITY;
            }
            // What arrives is sorted.
            cost.steps += 10.0 * walks.min(prefixes * 2.0 * graph.edges.len() as f64);
            (prefixes, sequences) = (sequences, walks.min(sequences * labels));
            cost.features += sequences;
        }
        cost
    }
}

impl Counted for Propagation {
    fn seeded(self, seed: impl FnOnce() -> u32) -> Self {
        Self {
            seed: seed(),
            ..self
        }
    }
}

impl Counted for Pyramid {
    const CHEAPER: &str = "use `wl-oa`, whose time is linear in the nodes and not cubic";

    fn labeled(&self) -> bool {
        self.labeled
    }

    fn cost(&self, graph: Subgraph<'_>) -> Cost {
        let nodes = graph.labels.len() as f64;
        Cost {
            steps: 2.0 * nodes * nodes * nodes,
            features: nodes * f64::from(self.d).min(nodes) * f64::from(self.levels),
        }
    }
}
