//! The Laplacian kernels: reference values, low rank against exact, large graphs and models.

use gknn_core::{GraphView, Label, RESPONSE_ONE};
use gknn_tests::shared;
use gknn_trainer::Result;
use gknn_trainer::data::{Dataset, ReadOptions, read_bytes};
use gknn_trainer::kernel::{GramOptions, gram};
use gknn_trainer::model::Model;
use gknn_trainer::train::{Quiet, TrainOptions, train};
use rand::{Rng, SeedableRng};
use serde_json::{Value, from_value, json};

/// Each node's label, and the edges.
type Shape = (Vec<u16>, Vec<[u16; 2]>);

/// A tree with a few more edges.
fn sparse(nodes: u16, labels: u16, seed: u64) -> Shape {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
    let ends = (1..nodes).chain((1..nodes).step_by(5));
    let edges = ends.map(|end| [random.random_range(0..end), end]).collect();
    let labels = (0..nodes).map(|_| random.random_range(0..labels));
    (labels.collect(), edges)
}

fn star(leaves: u16) -> Shape {
    let edges = (1..=leaves).map(|leaf| [0, leaf]).collect();
    ((0..=leaves).map(|node| node % 3).collect(), edges)
}

/// Graphs of two classes, whose nodes have the attributes `x` and `y` if `attributed`.
fn dataset(shapes: &[Shape], attributed: bool) -> Dataset {
    let mut lines = String::new();
    for (index, (labels, edges)) in shapes.iter().enumerate() {
        let nodes = labels.iter().enumerate().map(|(id, label)| {
            json!({"id": id, "label": format!("L{label}"), "x": (id * 7 + index) % 5, "y": label})
        });
        let graph = json!({"class": index % 2, "nodes": Vec::from_iter(nodes), "edges": edges});
        lines += &format!("{graph}\n");
    }
    let mut options = ReadOptions::default().node_label("label");
    if attributed {
        options = options.node_attributes(["x", "y"]);
    }
    read_bytes("shapes.jsonl", lines.as_bytes(), &options).unwrap()
}

fn values(data: &Dataset, spec: &str) -> Result<Vec<f64>> {
    let matrix = gram(data, &spec.parse()?, GramOptions::default())?;
    Ok(matrix.rows().flatten().copied().collect())
}

fn worst_ratio(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let errors = found.iter().zip(expected).map(|(a, b)| (a / b - 1.0).abs());
    errors.max_by(f64::total_cmp).unwrap()
}

fn model(data: &Dataset, spec: &str) -> Result<Model> {
    let options = TrainOptions::default().masks(16).radius(3).epochs(2);
    Ok(train(data, data, &options.kernel(spec.parse()?), &mut Quiet)?.model)
}

/// The core's responses, by node and mask, with exactly the scratch that the model asks for.
fn responses(model: &Model, (labels, mut edges): Shape) -> Vec<[f64; 16]> {
    let labels: Vec<Label> = labels.into_iter().map(Label).collect();
    let graph = GraphView::new(&labels, &mut edges).unwrap();
    let (core, mut rows) = (model.core(), vec![[0.0; 16]; labels.len()]);
    let scratch = &mut vec![0xFF; core.scratch_bytes(labels.len(), graph.edges().len())];
    core.classify_with_responses(graph, scratch, |node, mask, response| {
        rows[usize::from(node.0)][mask] = f64::from(response) / f64::from(RESPONSE_ONE);
    })
    .unwrap();
    rows
}

#[test]
fn lg_flg_and_exact_mlg_match_their_references() {
    for name in ["lg", "flg", "mlg-exact"] {
        let Some(path) = shared(&format!("reference/{}.json", name.replace('-', "_"))) else {
            return;
        };
        let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let all: Vec<Value> = from_value(file["graphs"].clone()).unwrap();
        let shape = |name: &Value| {
            let graph = all.iter().find(|graph| graph["name"] == *name).unwrap();
            from_value(json!([graph["labels"], graph["edges"]])).unwrap()
        };
        for case in file["cases"].as_array().unwrap() {
            let shapes = Vec::from_iter(case["graphs"].as_array().unwrap().iter().map(shape));
            let mut spec = format!("{name}:");
            for (key, value) in case["parameters"].as_object().unwrap() {
                let value = value.to_string().replace(',', "/").replace(['[', ']'], "");
                spec += &format!("{key}={value},");
            }
            let expected: Vec<Vec<f64>> = from_value(case["gram"].clone()).unwrap();
            let found = values(&dataset(&shapes, false), &spec).unwrap();
            let error = worst_ratio(&found, &expected.concat());
            assert!(
                error <= file["relative_tolerance"].as_f64().unwrap(),
                "{spec} {error}"
            );
        }
    }
}

#[test]
fn every_node_a_landmark_at_full_rank_is_exact() {
    let mut shapes = Vec::from_iter((1..9).map(|nodes| sparse(nodes, 3, nodes.into())));
    shapes.extend([star(5), (vec![0, 1, 1], vec![])]);
    for (settings, attributed) in [
        ("radii=1", false),
        ("radii=1/2", false),
        ("radii=0/1/3,eta=1,gamma=0.1", false),
        ("radii=1/2,gamma=0.1,base=attributes", true),
    ] {
        let data = dataset(&shapes, attributed);
        let low_rank = values(&data, &format!("mlg:{settings},landmarks=999,rank=999")).unwrap();
        let exact = values(&data, &format!("mlg-exact:{settings}")).unwrap();
        let error = worst_ratio(&low_rank, &exact);
        assert!(error < 1e-5, "{settings}: {error}");
        let cut = values(&data, &format!("mlg:{settings},rank=2")).unwrap();
        assert!(worst_ratio(&cut, &exact) > 0.1);
    }
}

#[test]
fn graphs_too_large_to_factor_get_their_exact_values() {
    // With one label, FLG's matrix is the one number n / eta + gamma.
    let [a, b] = [5000.0f64, 300.0].map(|nodes| nodes / 0.1 + 0.01);
    let expected = ((a * b).sqrt() / ((a + b) / 2.0)).sqrt();
    let uniform = dataset(&[sparse(5000, 1, 0), sparse(300, 1, 1)], false);
    assert!((values(&uniform, "flg").unwrap()[1] / expected - 1.0).abs() < 1e-12);

    // At radius 0 few classes arise, so low rank is exact; only it uses conjugate gradients.
    let data = dataset(&[sparse(200, 4, 2), star(180)], false);
    let [iterated, factored] =
        ["mlg", "mlg-exact"].map(|name| values(&data, &format!("{name}:radii=0")).unwrap());
    assert!(worst_ratio(&iterated, &factored) < 1e-6);

    let hubs = values(&dataset(&[star(2000), sparse(5000, 200, 3)], false), "mlg").unwrap();
    assert!(hubs[1] > 0.0 && hubs[1] < 1.0);
}

#[test]
fn what_cannot_work_is_refused_with_the_way_out() {
    let small = dataset(&[star(3), star(4), star(5), star(6)], false);
    let many = dataset(&vec![star(150); 8], false);
    for (refusal, expected) in [
        (values(&small, "lg").err(), "from 4 to 7 nodes; use `flg`"),
        (
            values(&dataset(&[star(400), star(2)], false), "mlg-exact").err(),
            "401; use `mlg`",
        ),
        (values(&many, "mlg-exact").err(), "use `mlg`"),
        (
            values(&many, "mlg:landmarks=9999,rank=9999").err(),
            "lower `rank`",
        ),
        (
            values(&small, "flg:base=attributes").err(),
            "--node-attributes",
        ),
        (values(&small, "flg:gamma=0").err(), "`gamma=0`"),
        (model(&small, "lg").err(), "does not run on a device"),
        (model(&small, "mlg-exact").err(), "does not run on a device"),
        (model(&small, "mlg:rank=65").err(), "at most 64"),
        (model(&small, "flg:eta=1e-5").err(), "from 0.001"),
    ] {
        let message = refusal.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_flg_mask_answers_itself_in_full_and_unknown_labels_little() {
    let shapes = Vec::from_iter((0..8).map(|seed| sparse(12, 4, seed)));
    let model = model(&dataset(&shapes, false), "flg").unwrap();
    for (index, mask) in model.banks()[0].masks.iter().enumerate() {
        let best = |labels: Vec<u16>| {
            let rows = responses(&model, (labels, mask.edges().to_vec()));
            rows.iter().map(|row| row[index]).fold(0.0, f64::max)
        };
        assert!(best(mask.labels().to_vec()) > 0.999);
        assert!(best(vec![Label::UNKNOWN.0; mask.labels().len()]) < 0.1);
    }
}

#[test]
fn models_stay_small_and_indifferent_to_node_order_with_many_labels() {
    let shapes = Vec::from_iter((0..40).map(|seed| sparse(20, [4, 200][seed % 2], seed as u64)));
    let data = dataset(&shapes, false);
    for spec in ["flg", "mlg"] {
        let model = model(&data, spec).unwrap();
        assert!(model.bytes().len() < 16 * 1024, "{spec}");
        assert!(model.core().scratch_bytes(128, 256) < 26 * 1024, "{spec}");
        for (labels, edges) in [sparse(30, 4, 1), sparse(128, 200, 2), star(2000)] {
            let last = labels.len() as u16 - 1;
            let reversed = (
                labels.iter().rev().copied().collect(),
                edges
                    .iter()
                    .map(|edge| edge.map(|end| last - end))
                    .collect(),
            );
            let (forward, backward) = (
                responses(&model, (labels, edges)),
                responses(&model, reversed),
            );
            let pairs = forward
                .as_flattened()
                .iter()
                .zip(backward.iter().rev().flatten());
            let moved = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(
                moved <= if last < 128 { 0.002 } else { 0.02 },
                "{spec} {last} {moved}"
            );
            assert!(last != 29 || forward.as_flattened().iter().any(|&value| value > 0.1));
        }
    }
}

#[test]
fn attributes_as_base_features_reach_the_core() {
    let shapes = Vec::from_iter((0..8).map(|seed| sparse(9, 2, seed)));
    let data = dataset(&shapes, true);
    for name in ["flg", "mlg"] {
        let [labels, attributes] = ["labels", "attributes"].map(|base| {
            let model = model(&data, &format!("{name}:base={base}")).unwrap();
            model.classify(&data).unwrap()
        });
        assert_ne!(labels, attributes);
        assert_ne!(attributes[0].scores, attributes[1].scores);
    }
}
