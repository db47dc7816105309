//! Models saved by a release open whole, and score as they did. Their files never change.
//!
//! `GKNN_ADD_MODELS=1 cargo test --workspace --test released` adds those that the current
//! format version lacks.

use std::fs;
use std::path::{Path, PathBuf};

use gknn_core::internal::KERNEL_NAMES;
use gknn_core::internal::format::checksum;
use gknn_core::{FORMAT_VERSION, LoadError};
use gknn_tests::{fail, json, root, train};
use gknn_trainer::data::{Dataset, ReadOptions};
use gknn_trainer::model::Model;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

/// Beside one model for each kernel, these cover the other parts of the format.
const VARIANTS: [(&str, &str); 8] = [
    ("default-preset", "--flash 1K"),
    (
        "labeled-ego-match",
        "--kernel ego-match:radii=0/1/2,labeled=true --masks 8",
    ),
    (
        "degrees",
        "--node-label none --node-attributes none --flash 1K",
    ),
    (
        "three-layers",
        "--preset paper --layers 3 --masks 3 --centroids 4 --activation sigmoid",
    ),
    (
        "mixed",
        "--kernel wl --kernel mlg:landmarks=6,rank=3 --masks 4",
    ),
    (
        "attributes",
        "--preset paper --masks 3 --node-label none --per-graph center-and-scale",
    ),
    (
        "labels-and-attributes",
        "--preset paper --masks 3 --node-attributes all --centroids 3",
    ),
    (
        "flg-attributes",
        "--kernel flg:base=attributes --masks 3 --node-label none",
    ),
];

fn folder(version: u32) -> PathBuf {
    root().join(format!("tests/models/v{version}"))
}

/// Sparse random graphs, some disconnected. The first have sizes at which kernels change methods.
fn generated(seed: u64, labels: &[&str], count: usize) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let graph = |number: usize| {
        let usual = random.random_range(4..14);
        let nodes: usize = *[1, 2, 40, 70].get(number).unwrap_or(&usual);
        let mut edges = Vec::new();
        for node in 1..nodes {
            for _ in 0..[0, 1, 1, 1, 1, 1, 2][random.random_range(0..7)] {
                edges.push([random.random_range(0..node.div_ceil(2)), node]);
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let node = |_| {
            let label = labels[random.random_range(0..labels.len())];
            let position = [(); 2].map(|()| f64::from(random.random_range(-8..8)) / 4.0);
            json!({ "label": label, "pos": position })
        };
        let class = ["sparse", "tree", "dense"][(edges.len() + 2).clamp(nodes, nodes + 2) - nodes];
        let nodes = Vec::from_iter((0..nodes).map(node));
        json!({ "class": class, "nodes": nodes, "edges": edges }).to_string() + "\n"
    };
    (0..count).map(graph).collect()
}

/// What a model file says of itself, and of the graphs beside it.
fn observe(path: &Path) -> Value {
    let model = Model::read(path).unwrap();
    let options = model.read_options(ReadOptions::default());
    let graphs = path.with_file_name("graphs.jsonl");
    let data = Dataset::read(&graphs, &options, &mut |_| {}).unwrap();
    let outcomes = model.classify(&data).unwrap();
    json!({
        "inspect": json(&[&"inspect", &path]),
        "classes": Vec::from_iter(outcomes.iter().map(|outcome| outcome.class)),
        "scores": Vec::from_iter(outcomes.iter().map(|outcome| &outcome.scores)),
    })
}

fn add(path: &Path, options: &str) {
    let graphs = path.with_file_name("graphs.jsonl");
    if !graphs.exists() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(graphs, generated(1, &["C", "C", "N", "O", "unseen"], 12)).unwrap();
    }
    let work = tempfile::tempdir().unwrap();
    let data = work.path().join("training.jsonl");
    fs::write(&data, generated(2, &["C", "C", "N", "O"], 200)).unwrap();
    let model = train(&data, work.path(), &format!("{options} --epochs 10"));
    fs::copy(model, path).unwrap();
    fs::write(path.with_extension("json"), format!("{}\n", observe(path))).unwrap();
}

/// Later releases may add keys, and may need less scratch.
fn assert_kept(recorded: &Value, found: &Value, place: &str) {
    match (recorded, found) {
        (Value::Object(recorded), _) => {
            for (key, value) in recorded {
                assert_kept(value, &found[key], &format!("{place}/{key}"));
            }
        }
        (Value::Array(recorded), Value::Array(found)) if recorded.len() == found.len() => {
            for (recorded, found) in recorded.iter().zip(found) {
                assert_kept(recorded, found, place);
            }
        }
        _ if place.ends_with("/scratch_bytes") => {
            assert!(
                found.as_u64().unwrap() <= recorded.as_u64().unwrap(),
                "{place}"
            );
        }
        _ => assert_eq!(found, recorded, "{place}"),
    }
}

#[test]
fn every_released_model_opens_whole_and_scores_as_recorded() {
    let kernels = KERNEL_NAMES.map(|name| (name, format!("--kernel {name} --masks 4")));
    let variants = VARIANTS.map(|(name, options)| (name, options.to_owned()));
    for (name, options) in kernels.iter().chain(&variants) {
        let path = folder(FORMAT_VERSION).join(format!("{name}.gknn"));
        if !path.exists() && std::env::var_os("GKNN_ADD_MODELS").is_some() {
            add(&path, options);
        }
        assert!(path.exists(), "{name} has no model; set GKNN_ADD_MODELS=1");
    }
    for entry in (1..=FORMAT_VERSION).flat_map(|version| fs::read_dir(folder(version)).unwrap()) {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "gknn") {
            let recorded = fs::read(path.with_extension("json")).unwrap();
            let recorded: Value = serde_json::from_slice(&recorded).unwrap();
            assert_kept(&recorded, &observe(&path), &path.display().to_string());
            let scores = recorded["scores"].as_array().unwrap();
            assert!(
                scores.iter().any(|row| *row != scores[0]),
                "{path:?} ignores its input"
            );
        }
    }
}

#[test]
fn a_newer_format_is_refused_with_both_versions() {
    let newer = FORMAT_VERSION + 41;
    let mut bytes = fs::read(folder(1).join("wl.gknn")).unwrap();
    bytes[4..8].copy_from_slice(&newer.to_le_bytes());
    let sum = checksum(&[&bytes[..12], &bytes[16..]]);
    bytes[12..16].copy_from_slice(&sum.to_le_bytes());
    let error = gknn_core::Model::from_bytes(&bytes).unwrap_err();
    assert!(matches!(error, LoadError::TooNew { .. }), "{error:?}");

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let message = fail(1, &[&"inspect", &file.path()]);
    for version in [newer, FORMAT_VERSION] {
        assert!(message.contains(&format!("version {version}")), "{message}");
    }
}
