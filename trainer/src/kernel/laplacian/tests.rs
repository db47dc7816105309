//! What the public interface cannot reach: chosen landmarks, and the batched paths.

use std::io::Write;
use std::path::{Path, PathBuf};

use gknn_core::internal::Subgraph;
use gknn_core::internal::laplacian::bank::MAX_LABEL_AXES;
use gknn_core::internal::laplacian::gaussian::{overlap_from_square, squared_labeled_overlap};
use rand::Rng;
use serde_json::{Value, from_value};

use super::describe::{Featured, Lens};
use super::table::{Float, OwnedGaussian, Table, Work};
use super::*;
use crate::input::LabeledGraph;
use crate::vector::random;

fn reference(name: &str) -> Option<Value> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let folder = std::env::var_os("GKNN_SHARED").map_or(beside, PathBuf::from);
    let path = folder.join("reference").join(name);
    if !path.exists() && std::env::var_os("GKNN_REQUIRE_SHARED").is_none() {
        // The test harness hides `eprintln!`, but not the stream itself.
        let _ = writeln!(std::io::stderr(), "SKIPPED: {} is missing", path.display());
        return None;
    }
    Some(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

#[test]
fn low_rank_mlg_matches_the_reference_with_its_landmarks() {
    let Some(file) = reference("mlg_low_rank.json") else {
        return;
    };
    let named = |name: &Value| {
        let mut graphs = file["graphs"].as_array().unwrap().iter();
        let graph = graphs.find(|graph| graph["name"] == *name).unwrap();
        LabeledGraph {
            labels: from_value(graph["labels"].clone()).unwrap(),
            edges: from_value(graph["edges"].clone()).unwrap(),
            attributes: Vec::new(),
        }
    };
    for case in file["cases"].as_array().unwrap() {
        let graphs: Vec<_> = (case["graphs"].as_array().unwrap().iter().map(named)).collect();
        let given = &case["parameters"];
        let landmarks: Vec<Vec<usize>> = from_value(given["landmarks"].clone()).unwrap();
        let kernel = LowRank {
            radii: from_value(given["radii"].clone()).unwrap(),
            eta: given["eta"].as_f64().unwrap(),
            gamma: given["gamma"].as_f64().unwrap(),
            landmarks: landmarks[0].len(),
            rank: from_value(given["rank"].clone()).unwrap(),
            base: Base::Labels,
            softening: 0,
        };
        let request = Request {
            columns: &graphs,
            rows: None,
            labels: 100,
            normalize: false,
            seed: 0,
        };
        let gram = whole::low_rank(&kernel, &request, &|level, classes| {
            let of_nodes = classes.of_nodes.concat();
            let class = |&node: &usize| of_nodes[node] as usize;
            landmarks[level].iter().map(class).collect()
        });
        let expected: Vec<Vec<f64>> = from_value(case["gram"].clone()).unwrap();
        let (found, expected) = (gram.unwrap().values().to_vec(), expected.concat());
        assert_eq!(found.len(), expected.len());
        let tolerance = file["relative_tolerance"].as_f64().unwrap();
        for (found, expected) in found.iter().zip(expected) {
            assert!(
                (found / expected - 1.0).abs() <= tolerance,
                "{found} {expected}"
            );
        }
    }
}

/// The Gaussian of a tree, whose labels are drawn from `labels`.
fn tree<R: Float>(nodes: u16, labels: std::ops::Range<u16>, seed: u64) -> OwnedGaussian<R> {
    let random = &mut random(seed, 0);
    let graph = Subgraph {
        labels: &Vec::from_iter((0..nodes).map(|_| random.random_range(labels.clone()))),
        edges: &Vec::from_iter((1..nodes).map(|node| [random.random_range(0..node), node])),
    };
    let lens = Lens {
        regularizers: Regularizers::new(R::from(0.1), R::from(0.01)),
        label_axes: MAX_LABEL_AXES,
    };
    lens.whole(&Featured::base(graph, &[], 0))
}

fn overlap<R: Float>(a: &OwnedGaussian<R>, b: &OwnedGaussian<R>) -> R {
    let (owners, work) = (&mut [0; 64], &mut [R::ZERO; 2048]);
    overlap_from_square(squared_labeled_overlap(a.view(), b.view(), owners, work).unwrap())
}

#[test]
fn a_table_gives_the_bits_of_single_comparisons() {
    // Few labels put the members side by side, and many keep them apart.
    for labels in [5, 200] {
        let members: Vec<_> = (0..21)
            .map(|seed| tree::<f32>(6, 0..labels, seed))
            .collect();
        let mut some: Vec<_> = members.iter().map(Some).collect();
        some[3] = None;
        let (one, mut found) = (tree(9, 2..labels + 2, 99), [0.0; 21]);
        Table::new(&some).overlaps(one.view(), &mut Work::default(), &mut found);
        let single = |member: &Option<_>| member.map_or(0.0, |member| overlap(&one, member));
        assert_eq!(found.to_vec(), Vec::from_iter(some.iter().map(single)));
        assert_eq!(found.iter().filter(|&&value| value > 0.0).count(), 20);
    }
}

#[test]
fn conjugate_gradients_in_f32_agree_with_factoring_in_f64() {
    for nodes in [32, 33, 128] {
        let single = overlap::<f32>(&tree(nodes, 0..5, 1), &tree(6, 0..5, 2));
        let double = overlap::<f64>(&tree(nodes, 0..5, 1), &tree(6, 0..5, 2));
        assert!(
            (f64::from(single) / double - 1.0).abs() < 1e-3,
            "{single} {double}"
        );
    }
}

#[test]
fn sixteen_bits_hold_a_gaussian_closely() {
    for seed in 0..20 {
        let (mask, ego) = (tree::<f32>(8, 0..4, seed), tree(10, 0..5, seed + 50));
        let rounded = overlap(&stored::round(mask.view()), &ego);
        assert!((rounded / overlap(&mask, &ego) - 1.0).abs() < 2e-3);
    }
}

#[test]
fn labels_past_the_limit_share_one_axis() {
    let many = tree::<f32>(100, 0..200, 1);
    let labels = many.view().labels;
    assert_eq!(
        (labels.len(), labels.last()),
        (MAX_LABEL_AXES, Some(&u16::MAX))
    );
    assert!((overlap(&many, &many) - 1.0).abs() < 1e-4);
}
