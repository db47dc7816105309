//! Training through the library: what it learns, what it keeps the same, and its budgets.

use std::sync::Mutex;

use gknn_core::{ClassifyError, GraphView, Label, LoadError};
use gknn_tests::{json, shared, succeed};
use gknn_trainer::data::synth::Motif;
use gknn_trainer::data::{Dataset, ReadOptions};
use gknn_trainer::model::Model;
use gknn_trainer::train::{Epoch, Monitor, PerGraph, Preset, Quiet, Stage, TrainOptions, train};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json as value};

fn graph(class: &str, labels: &[&str], edges: &[[usize; 2]]) -> Value {
    let nodes: Vec<_> = labels
        .iter()
        .enumerate()
        .map(|(id, label)| value!({"id": id, "label": label}))
        .collect();
    let edges: Vec<_> = edges
        .iter()
        .map(|[a, b]| value!({"source": a, "target": b}))
        .collect();
    value!({"graph": {"class": class}, "nodes": nodes, "edges": edges})
}

fn read(graphs: &[Value]) -> Dataset {
    let file = tempfile::Builder::new()
        .suffix(".jsonl")
        .tempfile()
        .unwrap();
    std::fs::write(
        &file,
        graphs
            .iter()
            .map(|graph| format!("{graph}\n"))
            .collect::<String>(),
    )
    .unwrap();
    Dataset::read(
        file.path(),
        &ReadOptions::default().target("class"),
        &mut |_| {},
    )
    .unwrap()
}

/// Random trees of `C` and `O`, class by class, each with one node of its class's marker.
fn trees(seed: u64, classes: &[(&str, &str, usize)]) -> Vec<Value> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut tree = |class: &str, marker: &str| {
        let nodes = random.random_range(3..12);
        let mut labels: Vec<_> = (0..nodes)
            .map(|_| ["C", "C", "O"][random.random_range(0..3)])
            .collect();
        labels[random.random_range(0..nodes)] = marker;
        graph(
            class,
            &labels,
            &(1..nodes)
                .map(|node| [random.random_range(0..node), node])
                .collect::<Vec<_>>(),
        )
    };
    classes
        .iter()
        .flat_map(|&(class, marker, count)| vec![(class, marker); count])
        .map(|(class, marker)| tree(class, marker))
        .collect()
}

const THREE: [(&str, &str, usize); 3] = [("7", "N", 40), ("-1", "S", 40), ("3", "P", 40)];

fn paper() -> TrainOptions {
    TrainOptions::default().preset(Preset::Paper).epochs(150)
}

/// Each way of training: the default, its DRD route, and the paper's with one layer and three.
fn routes() -> [TrainOptions; 4] {
    [
        TrainOptions::default(),
        TrainOptions::default()
            .kernel("wl".parse().unwrap())
            .epochs(60),
        paper(),
        paper().layers(3),
    ]
}

fn fit(data: &Dataset, options: &TrainOptions) -> Model {
    train(data, &Dataset::default(), options, &mut Quiet)
        .unwrap()
        .model
}

fn predicted(model: &Model, data: &Dataset) -> Vec<String> {
    let names = model.class_names();
    model
        .classify(data)
        .unwrap()
        .iter()
        .map(|outcome| names[outcome.class].clone())
        .collect()
}

fn accuracy(model: &Model, data: &Dataset) -> f64 {
    let truth = data
        .records()
        .iter()
        .map(|record| &data.class_names()[record.class().unwrap()]);
    predicted(model, data)
        .iter()
        .zip(truth)
        .filter(|(a, b)| a == b)
        .count() as f64
        / data.records().len() as f64
}

#[test]
fn data_sorted_by_class_is_learned_and_its_class_names_come_back() {
    let (training, test) = (read(&trees(1, &THREE)), read(&trees(2, &THREE)));
    for options in routes() {
        let model = fit(&training, &options);
        assert_eq!(model.class_names(), ["-1", "3", "7"]);
        assert!(
            accuracy(&model, &test) > 0.85,
            "{} with {options:?}",
            accuracy(&model, &test)
        );
    }
}

#[test]
fn radius_one_tells_two_triangles_from_a_six_cycle() {
    let cycle = graph(
        "cycle",
        &["a"; 6],
        &[[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 0]],
    );
    let triangles = graph(
        "triangles",
        &["a"; 6],
        &[[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3]],
    );
    let data = read(&[vec![cycle; 20], vec![triangles; 20]].concat());
    for options in [paper(), TrainOptions::default()] {
        assert_eq!(accuracy(&fit(&data, &options.radius(1)), &data), 1.0);
    }
    let wl_alone = TrainOptions::default().kernel("rooted-wl".parse().unwrap());
    assert_eq!(accuracy(&fit(&data, &wl_alone), &data), 0.5);
}

#[test]
fn renumbering_nodes_changes_no_score() {
    let data = Motif::Wheel.dataset(30, 1);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for options in routes() {
        let model = fit(&data, &options.epochs(2).without(Stage::KernelChoice));
        let mut scratch = vec![0; model.scratch_bytes()];
        for (record, outcome) in data.records().iter().zip(model.classify(&data).unwrap()) {
            let view = record.graph().view();
            let mut places: Vec<u16> = (0..view.labels().len() as u16).collect();
            places.shuffle(&mut random);
            let mut edges: Vec<_> = view
                .edges()
                .iter()
                .map(|edge| edge.map(|node| places[usize::from(node)]))
                .collect();
            let renumbered = GraphView::new(view.labels(), &mut edges).unwrap();
            assert_eq!(
                model
                    .core()
                    .classify(renumbered, &mut scratch)
                    .unwrap()
                    .scores(),
                outcome.scores
            );
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_byte_and_the_seed_does() {
    let folder = tempfile::tempdir().unwrap();
    let (data, model) = (folder.path().join("ring"), folder.path().join("model"));
    succeed(&[&"synth", &"ring", &"-o", &data, &"--graphs", &"60"]);
    for [preset, layers] in [["default", "1"], ["paper", "1"], ["paper", "2"]] {
        let [one, two, reseeded] = [["1", "4"], ["2", "4"], ["2", "5"]].map(|[threads, seed]| {
            succeed(&[
                &"train",
                &data,
                &"-o",
                &model,
                &"--preset",
                &preset,
                &"--layers",
                &layers,
                &"--epochs",
                &"3",
                &"--threads",
                &threads,
                &"--seed",
                &seed,
            ]);
            std::fs::read(&model).unwrap()
        });
        assert!(one == two && one != reseeded, "{preset} {layers}");
    }
}

#[test]
fn odd_graphs_train_and_are_scored_whole() {
    let odd = [
        graph("7", &["C", "N"], &[[0, 1]]),
        graph("7", &["C", "N"], &[[1, 0], [0, 1], [0, 1]]),
        graph("3", &["C", "N", "P"], &[[0, 1]]),
        graph("-1", &["S"], &[]),
        graph("3", &["C", "P", "O", "C"], &[[0, 1], [2, 3]]),
    ];
    let training = read(&[trees(1, &THREE), odd.to_vec()].concat());
    let unseen = read(&["Xe", "Kr"].map(|name| graph("7", &["C", "N", name], &[[0, 1], [0, 2]])));
    for options in routes() {
        let model = fit(&training, &options);
        let scores: Vec<_> = model
            .classify(&read(&odd))
            .unwrap()
            .into_iter()
            .map(|outcome| outcome.scores)
            .collect();
        assert_eq!(scores[0], scores[1], "an edge listed twice is one edge");
        assert_ne!(scores[0], scores[2], "an isolated last node counts");
        assert_eq!(
            predicted(&model, &read(&odd))[3..],
            ["-1", "3"],
            "{options:?}"
        );
        let unseen = model.classify(&unseen).unwrap();
        assert!(unseen[0] == unseen[1] && unseen[0].unknown_labels == 1);
    }
}

#[test]
fn an_unknown_label_matches_nothing_in_any_mask() {
    let model = fit(&read(&trees(1, &THREE)), &paper().epochs(5));
    let responses = |label: Label| {
        let (labels, mut scratch, mut count) = ([label], vec![0; model.scratch_bytes()], 0);
        let graph = GraphView::from_sorted(&labels, &[]).unwrap();
        model
            .core()
            .classify_with_responses(graph, &mut scratch, |_, _, _| count += 1)
            .unwrap();
        count
    };
    assert!(responses(model.core().label("C").unwrap()) > 0);
    assert_eq!([Label(5), Label::UNKNOWN].map(responses), [0, 0]);
}

#[test]
fn the_core_refuses_short_scratch_an_empty_graph_and_any_damaged_byte() {
    let data = read(&trees(1, &THREE));
    let model = fit(&data, &paper().epochs(1).layers(2));
    let (core, view) = (model.core(), data.records()[0].graph().view());
    let needed_bytes = core.scratch_bytes(view.labels().len(), view.edges().len());
    let mut scratch = vec![0xA5; needed_bytes + 3];
    for offset in 0..4 {
        assert!(
            core.classify(view, &mut scratch[offset..][..needed_bytes])
                .is_ok()
        );
    }
    let given_bytes = needed_bytes - 1;
    assert_eq!(
        core.classify(view, &mut scratch[..given_bytes]),
        Err(ClassifyError::ScratchTooSmall {
            needed_bytes,
            given_bytes
        })
    );
    assert_eq!(
        core.classify(GraphView::from_sorted(&[], &[]).unwrap(), &mut scratch),
        Err(ClassifyError::EmptyGraph)
    );
    for index in 0..model.bytes().len() {
        let mut bytes = model.bytes().to_vec();
        assert!(gknn_core::Model::from_bytes(&bytes[..index]).is_err());
        bytes[index] ^= 0x10;
        let error = gknn_core::Model::from_bytes(&bytes).unwrap_err();
        assert!(index < 12 || error == LoadError::BadChecksum);
    }
}

#[test]
fn a_model_fits_its_budget_or_the_refusal_says_what_would() {
    let data = Motif::Cliques.dataset(60, 1);
    for (options, ram) in [(TrainOptions::default(), 1500), (paper(), 12_000)] {
        let options = options.epochs(6).without(Stage::Teacher);
        let model = fit(&data, &options.clone().flash_bytes(1500).ram_bytes(ram));
        assert!((700..=1500).contains(&model.bytes().len()) && model.scratch_bytes() <= ram);
        let refusal = train(&data, &data, &options.clone().flash_bytes(20), &mut Quiet)
            .unwrap_err()
            .to_string();
        let needs: Vec<usize> = refusal
            .split(' ')
            .filter_map(|word| word.parse().ok())
            .collect();
        let smallest = fit(&data, &options.flash_bytes(needs[0]).ram_bytes(needs[1]));
        assert!(smallest.bytes().len() <= needs[0] && smallest.scratch_bytes() <= needs[1]);
    }
}

#[test]
fn options_override_either_preset() {
    let data = read(&trees(1, &THREE));
    for preset in [Preset::Default, Preset::Paper] {
        for layers in [1, 2] {
            let options = TrainOptions::default()
                .preset(preset)
                .masks(5)
                .mask_nodes(3)
                .radius(1)
                .layers(layers)
                .epochs(4);
            let trained = train(&data, &data, &options, &mut Quiet).unwrap();
            let banks = trained.model.banks();
            assert_eq!(
                (trained.epochs, trained.model.core().mask_count()),
                (4, 5 * layers)
            );
            assert!(
                banks.iter().all(|bank| bank.radius <= 1
                    && bank.masks.iter().all(|mask| mask.labels().len() <= 3))
            );
        }
    }
}

#[derive(Default)]
struct Log {
    epochs: Vec<Epoch>,
    warnings: Vec<String>,
    /// How many more times the run may ask whether to stop.
    steps_left: Option<Mutex<usize>>,
}

impl Monitor for Log {
    fn epoch(&mut self, epoch: &Epoch) {
        self.epochs.push(*epoch);
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.to_owned());
    }

    fn interrupted(&self) -> bool {
        self.steps_left.as_ref().is_some_and(|left| {
            let mut left = left.lock().unwrap();
            *left = left.saturating_sub(1);
            *left == 0
        })
    }
}

#[test]
fn early_stopping_keeps_the_best_epochs_model() {
    let (training, validation) = (Motif::Ring.dataset(40, 1), Motif::Ring.dataset(40, 2));
    let mut log = Log::default();
    let stopped = train(
        &training,
        &validation,
        &paper().epochs(1000).patience(5),
        &mut log,
    )
    .unwrap();
    let best = log
        .epochs
        .iter()
        .min_by(|a, b| a.validation_loss.total_cmp(&b.validation_loss))
        .unwrap()
        .number;
    assert_eq!(stopped.epochs, best + 5);
    let shorter = train(
        &training,
        &validation,
        &paper().epochs(best).patience(0),
        &mut Quiet,
    )
    .unwrap();
    assert_eq!(stopped.model.bytes(), shorter.model.bytes());
}

#[test]
fn an_interrupted_run_returns_a_model_within_its_budget() {
    let data = read(&trees(1, &THREE));
    for options in routes() {
        let mut log = Log {
            steps_left: Some(Mutex::new(3)),
            ..Log::default()
        };
        let trained = train(&data, &data, &options.flash_bytes(3000), &mut log).unwrap();
        assert!(trained.interrupted && trained.epochs == 1 && trained.model.bytes().len() <= 3000);
    }
}

#[test]
fn frozen_masks_stay_as_they_start_and_others_move() {
    let data = read(&trees(1, &THREE));
    let [start, frozen, learned] = [(true, 1), (true, 20), (false, 20)]
        .map(|(freeze, epochs)| fit(&data, &paper().freeze_masks(freeze).epochs(epochs)));
    assert!(start.banks() == frozen.banks() && start.banks() != learned.banks());
}

#[test]
fn retraining_can_keep_the_numbers_of_labels_and_classes() {
    let options = paper().epochs(2);
    let earlier = fit(&read(&trees(1, &THREE)), &options);
    let later = read(&trees(2, &[("7", "Xe", 90), ("3", "P", 30)]));
    assert_ne!(
        fit(&later, &options).core().fingerprint(),
        earlier.core().fingerprint()
    );

    let (options, mut log) = (options.labels_from(earlier.clone()), Log::default());
    let kept = train(&later, &later, &options, &mut log).unwrap().model;
    assert_eq!(
        (kept.label_names(0), kept.class_names()),
        (earlier.label_names(0), earlier.class_names())
    );
    assert_eq!(kept.core().fingerprint(), earlier.core().fingerprint());
    assert!(log.warnings[0].contains("`Xe`"));

    let wider = read(&trees(2, &[("0", "N", 9), ("3", "P", 9)]));
    let wider = train(&wider, &wider, &options, &mut log).unwrap().model;
    assert_eq!(wider.class_names(), ["-1", "3", "7", "0"]);
    assert!(
        wider.core().fingerprint() != earlier.core().fingerprint()
            && log.warnings[1].contains("fingerprint")
    );
}

#[test]
fn a_rare_class_is_chosen_while_confidence_stays_a_probability() {
    // The marker is in every rare graph, but only a quarter of the graphs with it are rare.
    let classes = [("no", "C", 840), ("no", "N", 120), ("yes", "N", 40)];
    let [training, validation, test] = [1, 2, 3].map(|seed| read(&trees(seed, &classes)));
    for options in [TrainOptions::default(), paper()] {
        let outcomes = train(&training, &validation, &options, &mut Quiet)
            .unwrap()
            .model
            .classify(&test)
            .unwrap();
        let said_yes = |range: std::ops::Range<usize>| {
            outcomes[range]
                .iter()
                .filter(|outcome| outcome.class == 1)
                .count()
        };
        let mean = outcomes
            .iter()
            .map(|outcome| outcome.probabilities[1])
            .sum::<f32>()
            / 1000.0;
        assert!(
            said_yes(960..1000) >= 32 && said_yes(0..840) <= 60,
            "{} {}",
            said_yes(960..1000),
            said_yes(0..840)
        );
        assert!((0.025..0.06).contains(&mean), "{mean}");
    }
}

#[test]
fn coordinates_that_drift_are_learned_once_each_graph_is_centered_and_scaled() {
    let strokes = |seed: u64, drift: f64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut stroke = |class: &str, slope: f64| {
            let (shift, size) = (
                drift * random.random::<f64>(),
                1.0 + drift * random.random::<f64>(),
            );
            let mut node = |id: u8| {
                let [x, y] = [1.0, slope].map(|axis| {
                    shift + size * (axis * f64::from(id) + 0.3 * random.random::<f64>())
                });
                value!({"id": id, "x": x, "y": y})
            };
            let edges = [0, 1].map(|node| value!({"source": node, "target": node + 1}));
            value!({"graph": {"class": class}, "nodes": [node(0), node(1), node(2)], "edges": edges})
        };
        read(
            &(0..40)
                .flat_map(|_| [stroke("up", 1.0), stroke("down", -1.0)])
                .collect::<Vec<_>>(),
        )
    };
    let (training, drifted) = (strokes(1, 0.0), strokes(2, 50.0));
    let [plain, centered] = [PerGraph::Keep, PerGraph::CenterAndScale]
        .map(|what| fit(&training, &TrainOptions::default().per_graph(what)));
    assert!(centered.core().attribute_names().eq(["x", "y"]));
    assert!(accuracy(&centered, &drifted) == 1.0 && accuracy(&plain, &drifted) < 0.8);
}

#[test]
fn the_public_datasets_train_to_better_than_guessing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, guessing) in [
        ("MUTAG", 0.67),
        ("PTC_MR", 0.56),
        ("NCI1", 0.5),
        ("PROTEINS", 0.6),
        ("IMDB-BINARY", 0.5),
        ("ENZYMES", 0.17),
    ] {
        let Some(data) = shared(&format!("data/tu/{name}")) else {
            return;
        };
        let model = folder.path().join(name);
        succeed(&[
            &"train",
            &data,
            &"-o",
            &model,
            &"--preset",
            &"paper",
            &"--epochs",
            &"100",
            &"--validation",
            &data,
        ]);
        let accuracy = json(&[&"eval", &model, &data])["accuracy"]
            .as_f64()
            .unwrap();
        assert!(accuracy > guessing + 0.03, "{name}: {accuracy}");
    }
}

#[test]
fn rounding_for_the_device_costs_at_most_half_a_point_on_nci1() {
    let Some(path) = shared("data/tu/NCI1") else {
        return;
    };
    let data = Dataset::read(&path, &ReadOptions::default(), &mut |_| {}).unwrap();
    let (held, rest): (Vec<usize>, Vec<usize>) = (0..4110).partition(|graph| graph % 4 == 0);
    let (held, mut log) = (data.subset(&held), Log::default());
    let trained = train(
        &data.subset(&rest),
        &held,
        &TrainOptions::default(),
        &mut log,
    );
    let scores = gknn_trainer::evaluate::score(&trained.unwrap().model, &held, None, &mut |_| {});
    let unrounded = f64::from(log.epochs.last().unwrap().validation_accuracy);
    let deployed = scores.unwrap().accuracy;
    println!("{unrounded} in floats, {deployed} through the core");
    assert!(unrounded > 0.8 && unrounded - deployed <= 0.005);
}
