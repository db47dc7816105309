//! `gknn gram` and the library's `gram`: reference values, plain recomputations and properties.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use gknn_tests::{fail, json, shared, succeed};
use gknn_trainer::data::{Classes, Dataset, ReadOptions};
use gknn_trainer::kernel::{GramOptions, KernelSpec, gram};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::{Value, json};

type Matrix = Vec<Vec<f64>>;

#[derive(Clone)]
struct Graph {
    labels: Vec<usize>,
    edges: Vec<[usize; 2]>,
}

impl Graph {
    fn random(random: &mut Random, nodes: usize, labels: usize, density: f64) -> Self {
        let pairs = (0..nodes).flat_map(|b| (0..b).map(move |a| [a, b]));
        Self {
            edges: pairs.filter(|_| random.random_bool(density)).collect(),
            labels: (0..nodes).map(|_| random.random_range(0..labels)).collect(),
        }
    }

    fn plain(nodes: usize, edges: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self {
            labels: vec![0; nodes],
            edges: edges.into_iter().collect(),
        }
    }

    fn star(leaves: usize) -> Self {
        Self::plain(leaves + 1, (1..=leaves).map(|leaf| [0, leaf]))
    }

    fn cycle(nodes: usize) -> Self {
        Self::plain(nodes, (0..nodes).map(|node| [node, (node + 1) % nodes]))
    }

    fn clique(nodes: usize) -> Self {
        Self::plain(nodes, (0..nodes).flat_map(|b| (0..b).map(move |a| [a, b])))
    }

    fn renumbered(&self, random: &mut Random) -> Self {
        let mut moved: Vec<usize> = (0..self.labels.len()).collect();
        moved.shuffle(random);
        let mut labels = self.labels.clone();
        moved
            .iter()
            .zip(&self.labels)
            .for_each(|(&to, &label)| labels[to] = label);
        let edges = self
            .edges
            .iter()
            .map(|edge| edge.map(|node| moved[node]))
            .collect();
        Self { labels, edges }
    }

    fn adjacency(&self) -> Vec<Vec<bool>> {
        let mut joined = vec![vec![false; self.labels.len()]; self.labels.len()];
        for &[a, b] in &self.edges {
            (joined[a][b], joined[b][a]) = (true, true);
        }
        joined
    }
}

fn write(folder: &Path, name: &str, graphs: &[Graph]) -> PathBuf {
    let line = |graph: &Graph| {
        let node = |(id, label)| json!({"id": id, "label": format!("L{label}")});
        let nodes = Value::from_iter(graph.labels.iter().enumerate().map(node));
        let edge = |[a, b]: &[usize; 2]| json!({"source": a, "target": b});
        let edges = Value::from_iter(graph.edges.iter().map(edge));
        json!({"nodes": nodes, "edges": edges}).to_string() + "\n"
    };
    let path = folder.join(name);
    fs::write(&path, graphs.iter().map(line).collect::<String>()).unwrap();
    path
}

fn read(graphs: &[Graph], node_label: &str) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    let options = ReadOptions::default()
        .classes(Classes::Ignored)
        .node_label(node_label);
    Dataset::read(
        &write(folder.path(), "graphs.jsonl", graphs),
        &options,
        &mut |_| {},
    )
    .unwrap()
}

fn dataset(graphs: &[Graph]) -> Dataset {
    read(graphs, "label")
}

fn matrix(data: &Dataset, spec: &str, options: GramOptions) -> Matrix {
    let matrix = gram(data, &spec.parse().unwrap(), options)
        .unwrap_or_else(|error| panic!("{spec}: {error}"));
    matrix.rows().map(<[f64]>::to_vec).collect()
}

fn raw(graphs: &[Graph], spec: &str) -> Matrix {
    matrix(&dataset(graphs), spec, GramOptions::default())
}

fn normalized() -> GramOptions<'static> {
    GramOptions::default().normalize(true)
}

#[track_caller]
fn assert_close(found: &Matrix, expected: &Matrix, tolerance: f64, what: &str) {
    assert_eq!(
        (found.len(), found[0].len()),
        (expected.len(), expected[0].len())
    );
    for (at, (a, b)) in found.concat().iter().zip(expected.concat()).enumerate() {
        assert!(
            (a - b).abs() <= tolerance * b.abs(),
            "{what}, entry {at}: {a}, not {b}"
        );
    }
}

fn pairwise<T>(items: &[T], kernel: impl Fn(&T, &T) -> f64) -> Matrix {
    items
        .iter()
        .map(|a| items.iter().map(|b| kernel(a, b)).collect())
        .collect()
}

fn dot<K: std::hash::Hash + Eq>(a: &HashMap<K, f64>, b: &HashMap<K, f64>) -> f64 {
    a.iter()
        .filter_map(|(key, count)| Some(count * b.get(key)?))
        .sum()
}

/// One node, no edges, two components, symmetric graphs, and then random ones.
fn awkward(count: usize) -> Vec<Graph> {
    let random = &mut Random::seed_from_u64(1);
    let mut graphs = vec![
        Graph::plain(1, []),
        Graph::plain(4, []),
        Graph::plain(7, [[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3]]),
        Graph::star(4),
        Graph::star(9),
        Graph::cycle(4),
        Graph::cycle(12),
        Graph::clique(8),
    ];
    graphs.extend((8..count).map(|case| {
        Graph::random(
            random,
            2 + case % 9,
            1 + case % 4,
            [0.2, 0.4, 0.8][case % 3],
        )
    }));
    graphs
}

/// Every kernel but `lg`, which is for graphs of one size and depends on node order.
fn specs() -> impl Iterator<Item = String> {
    let specs = KernelSpec::all()
        .into_iter()
        .filter(|spec| spec.name() != "lg");
    specs.map(|spec| spec.to_string())
}

fn is_laplacian(spec: &str) -> bool {
    spec.starts_with("flg") || spec.starts_with("mlg")
}

#[test]
fn reference_matrices_are_matched() {
    for (file, name) in [
        ("wl_subtree", "wl"),
        ("wl_optimal_assignment", "wl-oa"),
        ("wl_edge", "wl-edge"),
        ("shortest_path", "shortest-path"),
        ("graphlet", "graphlet"),
        ("random_walk", "random-walk"),
        ("pyramid_match", "pyramid"),
    ] {
        let Some(path) = shared(&format!("reference/{file}.json")) else {
            return;
        };
        let reference: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let tolerance = reference["relative_tolerance"].as_f64().unwrap();
        let graph = |name: &Value| {
            let graphs = reference["graphs"].as_array().unwrap();
            let graph = graphs.iter().find(|graph| graph["name"] == *name).unwrap();
            Graph {
                labels: serde_json::from_value(graph["labels"].clone()).unwrap(),
                edges: serde_json::from_value(graph["edges"].clone()).unwrap(),
            }
        };
        for case in reference["cases"].as_array().unwrap() {
            let mut parameters = case["parameters"].as_object().unwrap().clone();
            let all_pairs = parameters.remove("zero_step") == Some(json!("all_pairs"));
            // That is GraKeL's departure from the definition.
            if all_pairs && parameters["labelled"] == true {
                continue;
            }
            let settings = parameters
                .iter()
                .map(|(key, value)| format!("{key}={value},").replace("labelled", "labeled"));
            let spec = format!("{name}:{}", settings.collect::<String>());
            let data = dataset(
                &case["graphs"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(graph)
                    .collect::<Vec<_>>(),
            );
            let expected = |key: &str| serde_json::from_value(case[key].clone()).unwrap();
            let exactness = if name == "random-walk" {
                tolerance
            } else {
                0.0
            };
            assert_close(
                &matrix(&data, &spec, GramOptions::default()),
                &expected("gram"),
                exactness,
                &spec,
            );
            assert_close(
                &matrix(&data, &spec, normalized()),
                &expected("gram_normalised"),
                tolerance,
                &spec,
            );
        }
    }
}

/// Large enough for several batches of sources, blocks of labels and words of bits.
fn larger() -> Vec<Graph> {
    let random = &mut Random::seed_from_u64(2);
    let shapes = [
        (70, 1, 0.04),
        (60, 20, 0.05),
        (45, 2, 0.95),
        (30, 11, 0.4),
        (9, 3, 0.5),
    ];
    shapes
        .map(|(nodes, labels, density)| Graph::random(random, nodes, labels, density))
        .into()
}

#[test]
fn shortest_paths_match_floyd_and_warshall() {
    let count = |graph: &Graph| {
        let nodes = graph.labels.len();
        let pairs = || (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b)));
        let length = |joined| if joined { 1 } else { nodes };
        let mut distances: Vec<usize> =
            graph.adjacency().concat().into_iter().map(length).collect();
        for (via, (a, b)) in (0..nodes).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            distances[a * nodes + b] = distances[a * nodes + b]
                .min(distances[a * nodes + via] + distances[via * nodes + b]);
        }
        let mut counts = HashMap::new();
        for ((a, b), distance) in pairs().zip(distances) {
            if a != b && distance < nodes {
                *counts
                    .entry((graph.labels[a], graph.labels[b], distance))
                    .or_default() += 1.0;
            }
        }
        counts
    };
    let counts: Vec<_> = larger().iter().map(count).collect();
    assert_eq!(raw(&larger(), "shortest-path"), pairwise(&counts, dot));
}

#[test]
fn graphlets_match_an_enumeration() {
    let count = |graph: &Graph| {
        let (joined, mut counts) = (graph.adjacency(), HashMap::new());
        for d in 0..graph.labels.len() {
            for c in 0..d {
                for set in (0..c).flat_map(|b| (0..b).map(move |a| [a, b, c, d])) {
                    // On four nodes, the degrees tell the shape.
                    let mut degrees = set.map(|a| set.iter().filter(|&&b| joined[a][b]).count());
                    degrees.sort_unstable();
                    if degrees[0] > 0 && degrees[3] > 1 {
                        *counts.entry(degrees).or_default() += 1.0;
                    }
                }
            }
        }
        counts
    };
    let counts: Vec<_> = larger().iter().map(count).collect();
    assert_eq!(raw(&larger(), "graphlet"), pairwise(&counts, dot));
}

#[test]
fn random_walks_match_the_product_graph() {
    let kernel = |g: &Graph, h: &Graph| {
        let matching = |a: usize, b: usize| f64::from(g.labels[a] == h.labels[b]);
        let mut walks: Matrix = (0..g.labels.len())
            .map(|a| (0..h.labels.len()).map(|b| matching(a, b)).collect())
            .collect();
        let both_ways = |graph: &Graph| {
            graph
                .edges
                .iter()
                .flat_map(|&[a, b]| [[a, b], [b, a]])
                .collect::<Vec<_>>()
        };
        let mut total = 0.0;
        for steps in 0..=5 {
            total += 0.3f64.powi(steps) * walks.concat().iter().sum::<f64>();
            let mut next = vec![vec![0.0; h.labels.len()]; g.labels.len()];
            for [a, to_a] in both_ways(g) {
                for [b, to_b] in both_ways(h) {
                    next[to_a][to_b] += walks[a][b] * matching(to_a, to_b);
                }
            }
            walks = next;
        }
        total
    };
    let graphs = awkward(40);
    assert_close(
        &raw(&graphs, "random-walk:p=5,lambda=0.3"),
        &pairwise(&graphs, kernel),
        1e-12,
        "random-walk",
    );
}

#[test]
fn narrow_bins_hold_the_nodes_of_equal_label_distributions() {
    let count = |graph: &Graph| {
        let one_hot = |&label: &usize| std::array::from_fn(|at| f64::from(at == label));
        let mut rows: Vec<[f64; 4]> = graph.labels.iter().map(one_hot).collect();
        let mut counts = HashMap::new();
        for round in 0..3 {
            for row in &rows {
                *counts
                    .entry((round, row.map(|share| (share * 1e9).round() as u64)))
                    .or_default() += 1.0;
            }
            let mean = |joined: &Vec<bool>| {
                let neighbors: Vec<_> = rows
                    .iter()
                    .zip(joined)
                    .filter(|(_, joined)| **joined)
                    .collect();
                std::array::from_fn(|label| {
                    neighbors
                        .iter()
                        .map(|(row, _)| row[label] / neighbors.len() as f64)
                        .sum()
                })
            };
            rows = graph.adjacency().iter().map(mean).collect();
        }
        counts
    };
    let graphs = awkward(30);
    let counts: Vec<_> = graphs.iter().map(count).collect();
    assert_eq!(
        raw(&graphs, "propagation:t=3,w=1e-7"),
        pairwise(&counts, dot)
    );
    assert_eq!(
        raw(&graphs, "propagation:t=1,w=1e-12"),
        raw(&graphs, "wl:h=0")
    );
}

#[test]
fn two_labels_share_a_wide_bin_as_often_as_cauchy_draws_do() {
    // The ends of an edge keep their one label in every round.
    let edges = [0, 1].map(|label| Graph {
        labels: vec![label; 2],
        edges: vec![[0, 1]],
    });
    let data = dataset(&edges);
    let shared_bins = |seed| matrix(&data, "propagation:t=20,w=2", normalized().seed(seed))[0][1];
    // The mean of max(0, 1 - |x| / w), where x is Cauchy of scale 2 and w is 2.
    let expected = 0.5 - std::f64::consts::LN_2 / std::f64::consts::PI;
    let found = (0..200).map(shared_bins).sum::<f64>() / 200.0;
    assert!((found - expected).abs() < 0.025, "{found}, not {expected}");
}

#[test]
fn pyramid_settles_repeated_eigenvalues_ties_and_boundaries() {
    // A 4-cycle has the eigenvalues 2, 0, 0 and -2, and every coordinate is 1/2: the upper cell.
    // So is an edge's 0.707, on its two axes.
    let graphs = [Graph::cycle(4), Graph::star(1)];
    assert_eq!(
        raw(&graphs, "pyramid:d=4,levels=2"),
        [[16.0, 4.0], [4.0, 4.0]]
    );
    // A 4-cycle beside a triangle has 2, 2 and -2. With both positive eigenvalues chosen, every
    // node lies below 1/2 on both axes, and meets the edge only at level 0.
    let both = Graph::plain(7, [[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 4]]);
    assert_eq!(
        raw(&[both, Graph::star(1)], "pyramid:d=2,levels=2")[0][1],
        2.0
    );
}

#[test]
fn every_kernel_is_symmetric_finite_and_positive_semidefinite() {
    let data = dataset(&awkward(75));
    for spec in specs() {
        let (plain, mut unit) = (
            matrix(&data, &spec, GramOptions::default()),
            matrix(&data, &spec, normalized()),
        );
        let indices: Vec<usize> = (0..unit.len()).collect();
        assert_close(
            &plain,
            &pairwise(&indices, |&a, &b| plain[b][a]),
            1e-12,
            &spec,
        );
        let cosine = |&a: &usize, &b: &usize| match plain[a][a] * plain[b][b] {
            0.0 => 0.0,
            product => plain[a][b] / product.sqrt(),
        };
        assert_close(&unit, &pairwise(&indices, cosine), 1e-9, &spec);
        assert!((unit[7][7] - 1.0).abs() < 1e-12, "{spec}: {}", unit[7][7]);
        // Elimination meets only positive pivots, once a little is added to the diagonal.
        for pivot in 0..unit.len() {
            let (done, rest) = unit.split_at_mut(pivot + 1);
            let diagonal = done[pivot][pivot] + 1e-7;
            assert!(diagonal > 0.0, "{spec}: pivot {pivot} is {diagonal}");
            for row in rest {
                let factor = row[pivot] / diagonal;
                row.iter_mut()
                    .zip(&done[pivot])
                    .for_each(|(value, above)| *value -= factor * above);
            }
        }
    }
}

#[test]
fn node_order_does_not_matter() {
    let (graphs, random) = (awkward(40), &mut Random::seed_from_u64(3));
    let renumbered: Vec<_> = graphs
        .iter()
        .map(|graph| graph.renumbered(random))
        .collect();
    let (data, renumbered) = (dataset(&graphs), dataset(&renumbered));
    for spec in specs() {
        // Against the same columns, since `mlg` draws its landmarks from them.
        let rows = |rows| matrix(rows, &spec, normalized().against(&data));
        let tolerance = if is_laplacian(&spec) { 1e-5 } else { 0.0 };
        assert_close(&rows(&renumbered), &rows(&data), tolerance, &spec);
    }
}

#[test]
fn test_rows_equal_those_of_the_joint_matrix_even_with_unseen_labels() {
    let random = &mut Random::seed_from_u64(4);
    let mut graphs = awkward(45);
    graphs.extend([Graph::star(12), Graph::star(14), Graph::plain(1, [])]);
    graphs.extend((0..4).map(|_| Graph::random(random, 8, 9, 0.4)));
    // Without labels, it is the degrees 12 and 14 that are unseen.
    graphs.push(Graph::plain(
        28,
        (2..28).map(|leaf| [usize::from(leaf >= 14), leaf]),
    ));
    for node_label in ["label", "none"] {
        let [joint, training, test] =
            [&graphs, &graphs[..45], &graphs[45..]].map(|graphs| read(graphs, node_label));
        for spec in specs() {
            let rows = matrix(&test, &spec, normalized().against(&training));
            assert!(
                rows.concat()
                    .iter()
                    .all(|value| (0.0..1.000_001).contains(value)),
                "{spec}"
            );
            if !spec.starts_with("propagation") && !spec.starts_with("mlg:") {
                let expected = matrix(&joint, &spec, normalized())[45..]
                    .iter()
                    .map(|row| row[..45].to_vec())
                    .collect();
                assert_close(
                    &rows,
                    &expected,
                    if is_laplacian(&spec) { 1e-6 } else { 0.0 },
                    &spec,
                );
            }
        }
    }
}

#[test]
fn hubs_and_long_cycles_are_counted_exactly() {
    let data = dataset(&[
        Graph::star(2000),
        Graph::cycle(5000),
        Graph::star(3),
        Graph::clique(200),
        Graph::clique(4),
    ]);
    let value = |spec, a: usize, b: usize| matrix(&data, spec, GramOptions::default())[a][b];
    assert_eq!(value("graphlet", 0, 2), 2000.0 * 1999.0 * 1998.0 / 6.0);
    assert_eq!(value("graphlet", 1, 1), 5000.0 * 5000.0);
    assert_eq!(
        value("graphlet", 3, 4),
        200.0 * 199.0 * 198.0 * 197.0 / 24.0
    );
    assert_eq!(
        value("shortest-path", 0, 1),
        (4000.0 + 2000.0 * 1999.0) * 10_000.0
    );
    assert_eq!(value("wl-oa", 0, 0), 4.0 * 2001.0);
    // A star of n leaves has n + 1, 2n, n(n + 1), 2n^2 and n^2(n + 1) walks of 0 to 4 steps.
    let walks = |n: f64| {
        [
            n + 1.0,
            2.0 * n,
            n * (n + 1.0),
            2.0 * n * n,
            n * n * (n + 1.0),
        ]
    };
    let expected: f64 = walks(2000.0)
        .iter()
        .zip(walks(3.0))
        .map(|(a, b)| a * b)
        .sum();
    assert_eq!(value("random-walk:p=4,lambda=1", 0, 2), expected);
}

#[test]
fn ruinous_work_is_refused_with_a_cheaper_option() {
    let refusal = |data: &Dataset, spec: &str| {
        gram(data, &spec.parse().unwrap(), normalized())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&dataset(&[Graph::cycle(5000)]), "pyramid").contains("wl-oa"));
    let dense = dataset(&[Graph::random(&mut Random::seed_from_u64(5), 100, 100, 0.9)]);
    assert!(refusal(&dense, "random-walk:p=6").contains("lower p"));
    assert!(refusal(&dense, "random-walk:p=20,labeled=false").contains("lower p"));
    let many = dataset(&[Graph::plain(1, [])]).subset(&vec![0; 1_000_000]);
    for spec in KernelSpec::all() {
        assert!(refusal(&many, spec.name()).contains("8000.0 GB"), "{spec}");
    }
    assert!(refusal(&dense.subset(&[]), "wl").contains("no graphs"));
}

#[test]
fn values_that_are_written_in_blocks_equal_those_that_are_kept() {
    let (data, training) = (dataset(&awkward(300)), dataset(&awkward(9)));
    for spec in specs().filter(|spec| !is_laplacian(spec)) {
        for options in [normalized(), GramOptions::default().against(&training)] {
            let matrix = gram(&data, &spec.parse().unwrap(), options).unwrap();
            let (mut streamed, mut kept) = (Vec::new(), Vec::new());
            matrix.write_npy(&mut streamed).unwrap();
            assert_eq!(matrix.rows().len(), 300);
            matrix.write_npy(&mut kept).unwrap();
            assert!(streamed == kept, "{spec}");
        }
    }
}

#[test]
fn the_command_writes_the_same_numbers_in_every_form() {
    let folder = tempfile::tempdir().unwrap();
    let graphs = awkward(70);
    let data = write(folder.path(), "all.jsonl", &graphs);
    let training = write(folder.path(), "train.jsonl", &graphs[..3]);
    let parse = |text: &str| -> Matrix {
        text.lines()
            .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
            .collect()
    };
    let spec = "--kernel=random-walk";
    let text = succeed(&[&"gram", &data, &spec, &"--normalize", &"--threads=1"]);
    let expected = matrix(&dataset(&graphs), "random-walk", normalized());
    assert_eq!(parse(&text), expected);

    let csv = folder.path().join("K.csv");
    assert_eq!(
        succeed(&[
            &"gram",
            &data,
            &spec,
            &"--normalize",
            &"--threads=3",
            &"-o",
            &csv
        ]),
        ""
    );
    assert_eq!(fs::read_to_string(csv).unwrap(), text);

    let npy = folder.path().join("K.NPY");
    let report = json(&[
        &"gram",
        &data,
        &spec,
        &"--normalize",
        &"--against",
        &training,
        &"-o",
        &npy,
    ]);
    assert_eq!(
        report,
        json!({"kernel": "random-walk:p=3,lambda=0.1,labeled=true", "rows": 70, "columns": 3})
    );
    // As `numpy.save` writes it.
    let header = format!(
        "{:117}\n",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (70, 3), }"
    );
    let values = expected
        .iter()
        .flat_map(|row| &row[..3])
        .flat_map(|value| value.to_le_bytes());
    let bytes = [
        b"\x93NUMPY\x01\x00v\x00",
        header.as_bytes(),
        &values.collect::<Vec<_>>(),
    ]
    .concat();
    assert_eq!(fs::read(npy).unwrap(), bytes);

    let report = json(&[&"gram", &training, &"--kernel=wl:h=0"]);
    assert_eq!(
        report["gram"],
        json!([[1.0, 4.0, 7.0], [4.0, 16.0, 28.0], [7.0, 28.0, 49.0]])
    );

    let seeded = |seed: &str| {
        succeed(&[
            &"gram",
            &data,
            &"--kernel=propagation:w=0.5",
            &"--seed",
            &seed,
        ])
    };
    assert_eq!(seeded("1"), seeded("1"));
    assert_ne!(seeded("1"), seeded("2"));

    let message = fail(2, &[&"gram", &data, &"--kernel=graphlet:size=5"]);
    assert!(
        message.contains("size=5") && message.contains("3 to 4"),
        "{message}"
    );
}

#[test]
fn a_named_target_leaves_out_the_records_that_lack_it() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("molecules.csv");
    fs::write(&table, "smiles,toxic\nCC,1\nCCC,\nCO,0\n").unwrap();
    assert_eq!(json(&[&"gram", &table, &"--kernel=wl:h=0"])["rows"], 3);
    assert_eq!(
        json(&[&"gram", &table, &"--kernel=wl:h=0", &"--target=toxic"])["rows"],
        2
    );
}
