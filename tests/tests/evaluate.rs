//! `gknn train`, `eval` and `cv`, as users run them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use gknn_tests::{fail, json, run, shared, succeed};
use rand::{Rng, SeedableRng};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// A short run of the cheapest preset.
const QUICK: &str = "--preset paper --layers 1 --epochs 5";

/// Chains of atoms, sorted by class, in which each class favors an element of its own.
fn molecules(folder: &TempDir, name: &str, classes: &[(&str, &str, usize)]) -> PathBuf {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut rows = vec!["id,smiles,kind,series".to_owned()];
    for &(class, element, count) in classes {
        for _ in 0..count {
            let atoms = [element, element, "C", "C", "S"];
            let smiles: String = (0..10).map(|_| atoms[random.random_range(0..5)]).collect();
            rows.push(format!(
                "m{0},{smiles},{class},s{1}",
                rows.len(),
                rows.len() % 12
            ));
        }
    }
    let path = folder.path().join(name);
    fs::write(&path, rows.join("\n")).unwrap();
    path
}

fn two_classes(folder: &TempDir) -> PathBuf {
    molecules(folder, "data.csv", &[("-1", "N", 40), ("7", "O", 60)])
}

/// Calls `call` with `COMMAND DATA --target kind`, some words, and then options that take paths.
fn with<T>(
    call: impl Fn(gknn_tests::Arguments) -> T,
    command: &str,
    data: &Path,
    words: &str,
    paths: &[(&str, &Path)],
) -> T {
    let mut all: Vec<&OsStr> = vec![command.as_ref(), data.as_ref()];
    all.extend(
        ["--target", "kind"]
            .into_iter()
            .chain(words.split_whitespace())
            .map(OsStr::new),
    );
    all.extend(
        paths
            .iter()
            .flat_map(|(option, path)| [option.as_ref(), path.as_os_str()]),
    );
    call(
        &all.iter()
            .map(|word| word as &dyn AsRef<OsStr>)
            .collect::<Vec<_>>(),
    )
}

fn warnings(arguments: gknn_tests::Arguments) -> String {
    fail(0, arguments)
}

fn bad_input(arguments: gknn_tests::Arguments) -> String {
    fail(1, arguments)
}

fn bad_usage(arguments: gknn_tests::Arguments) -> String {
    fail(2, arguments)
}

fn folds(result: &Value) -> &[Value] {
    result["folds"].as_array().unwrap()
}

fn table(path: &Path) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn train_reports_what_eval_finds_in_the_saved_model() {
    let folder = tempdir().unwrap();
    let (data, model) = (two_classes(&folder), folder.path().join("model"));
    let own = molecules(&folder, "own.csv", &[("7", "O", 9), ("-1", "N", 14)]);
    let words = "--preset paper --epochs 150";
    let trained = with(
        json,
        "train",
        &data,
        words,
        &[("-o", &model), ("--validation", &own)],
    );
    let scored = json(&[&"eval", &model, &own]);
    assert!(scored["accuracy"].as_f64().unwrap() > 0.9);
    for (key, value) in scored
        .as_object()
        .unwrap()
        .iter()
        .filter(|(key, _)| !["positive", "pr_auc"].contains(&key.as_str()))
    {
        assert_eq!(&trained[key], value, "{key}");
    }
    assert_eq!([&trained["positive"], &scored["positive"]], ["-1", "7"]);
    assert_eq!(
        json(&[&"eval", &model, &own, &"--positive", &"-1"])["pr_auc"],
        trained["pr_auc"]
    );
    assert_eq!(trained["model_bytes"], fs::metadata(&model).unwrap().len());

    let strange = molecules(&folder, "strange.csv", &[("7", "O", 5), ("new", "P", 3)]);
    let message = warnings(&[&"eval", &model, &strange]);
    assert!(
        message.contains("lacks class `new`") && message.contains("15 nodes in 3 graphs"),
        "{message}"
    );
    assert_eq!(json(&[&"eval", &model, &strange])["recall"]["new"], 0.0);
    assert!(bad_input(&[&"eval", &model, &own, &"--positive", &"8"]).contains("-1, 7"));
}

#[test]
fn a_stratified_tenth_is_held_out_unless_the_data_is_tiny() {
    let folder = tempdir().unwrap();
    let (model, report) = (
        folder.path().join("model"),
        folder.path().join("report.html"),
    );
    let trained = with(
        json,
        "train",
        &two_classes(&folder),
        QUICK,
        &[("-o", &model), ("--report", &report)],
    );
    let rows: Vec<Vec<u64>> = serde_json::from_value(trained["confusion"].clone()).unwrap();
    assert_eq!(
        rows.iter()
            .map(|row| row.iter().sum())
            .collect::<Vec<u64>>(),
        [4, 6]
    );
    assert!(fs::read_to_string(report).unwrap().contains("<svg"));

    let tiny = molecules(&folder, "tiny.csv", &[("a", "N", 1), ("b", "O", 2)]);
    assert_eq!(
        with(json, "train", &tiny, QUICK, &[("-o", &model)])["scored_on"],
        "training"
    );
    assert!(
        with(
            bad_input,
            "train",
            &tiny,
            "--search grid",
            &[("-o", &model)]
        )
        .contains("too few")
    );
    let single = molecules(&folder, "single.csv", &[("a", "N", 20)]);
    assert!(with(bad_input, "cv", &single, QUICK, &[]).contains("one class"));
}

#[test]
fn options_and_outputs_are_checked_before_the_data_is_read() {
    let folder = tempdir().unwrap();
    let (absent, nowhere) = (folder.path().join("absent"), folder.path().join("no/model"));
    assert!(with(bad_input, "train", &absent, "", &[("-o", &nowhere)]).contains("cannot write"));
    assert!(
        with(bad_input, "cv", &absent, "", &[("--predictions", &nowhere)]).contains("cannot write")
    );
    for (words, fault) in [
        ("--masks 0", "--masks"),
        ("--folds 1", "--folds"),
        ("--search random:0", "random:N"),
        ("--shard 1/2", "--journal"),
        ("--shard 0/2 --journal j", "from 1 to N"),
        ("--classifier svm --epochs 3", "only --kernel"),
    ] {
        assert!(
            with(bad_usage, "cv", &absent, words, &[]).contains(fault),
            "{words}"
        );
    }
    let data = two_classes(&folder);
    let before = fs::read(&data).unwrap();
    assert!(with(bad_usage, "train", &data, QUICK, &[("-o", &data)]).contains("another"));
    assert!(with(bad_usage, "cv", &data, QUICK, &[("--predictions", &data)]).contains("another"));
    assert_eq!(fs::read(&data).unwrap(), before);
}

#[test]
fn predictions_bear_out_the_scores_and_groups_stay_whole() {
    let folder = tempdir().unwrap();
    let (data, file) = (two_classes(&folder), folder.path().join("predictions.csv"));
    let words = format!("{QUICK} --folds 4 --group series");
    let result = with(json, "cv", &data, &words, &[("--predictions", &file)]);
    let rows = table(&file);
    assert!(
        rows.iter()
            .map(|row| row["id"].clone())
            .eq((1..=100).map(|n| format!("m{n}")))
    );
    let placed: BTreeSet<_> = rows
        .iter()
        .enumerate()
        .map(|(index, row)| (index % 12, &row["fold"]))
        .collect();
    assert_eq!(placed.len(), 12);
    let mut accuracies = Vec::new();
    for (fold, number) in folds(&result).iter().zip(1..) {
        let tested: Vec<_> = rows
            .iter()
            .filter(|row| row["fold"] == format!("{number}"))
            .collect();
        let right = tested
            .iter()
            .filter(|row| row["class"] == row["true_class"])
            .count();
        accuracies.push(right as f64 / tested.len() as f64);
        assert!((fold["accuracy"].as_f64().unwrap() - accuracies[number - 1]).abs() < 1e-12);
        assert!(fold["validation_accuracy"].is_number() && fold["model_bytes"].is_u64());
    }
    let mean = accuracies.iter().sum::<f64>() / 4.0;
    let variance = accuracies
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / 3.0;
    assert!((result["accuracy"].as_f64().unwrap() - mean).abs() < 1e-12);
    assert!((result["stderr"].as_f64().unwrap() - variance.sqrt() / 2.0).abs() < 1e-12);
}

#[test]
fn test_classes_choose_nothing() {
    let folder = tempdir().unwrap();
    let (data, splits) = (two_classes(&folder), folder.path().join("folds.json"));
    let parts = [0, 1, 2].map(|part| {
        (0..100)
            .filter(|index| index % 3 == part)
            .collect::<Vec<_>>()
    });
    fs::write(&splits, serde_json::to_string(&[parts]).unwrap()).unwrap();
    let swap = |(line, row): (usize, &str)| match line % 3 {
        0 if row.contains(",7,") => row.replace(",7,", ",-1,"),
        0 => row.replace(",-1,", ",7,"),
        _ => row.to_owned(),
    };
    let rows: Vec<String> = fs::read_to_string(&data)
        .unwrap()
        .lines()
        .enumerate()
        .map(swap)
        .collect();
    let swapped = folder.path().join("swapped.csv");
    fs::write(&swapped, rows.join("\n")).unwrap();
    for words in [
        format!("{QUICK} --search random:5"),
        "--classifier svm --search grid".to_owned(),
    ] {
        let [right, wrong] =
            [&data, &swapped].map(|data| with(json, "cv", data, &words, &[("--splits", &splits)]));
        assert!(folds(&right)[0]["chosen"].is_string());
        assert_eq!(folds(&right)[0]["chosen"], folds(&wrong)[0]["chosen"]);
        let sum = right["accuracy"].as_f64().unwrap() + wrong["accuracy"].as_f64().unwrap();
        assert!((sum - 1.0).abs() < 1e-12);
    }
}

#[test]
fn shards_threads_and_a_resumed_search_give_the_result_of_one_run() {
    let folder = tempdir().unwrap();
    let data = two_classes(&folder);
    for (name, words) in [("gknn", QUICK), ("svm", "--classifier svm")] {
        let journal = folder.path().join(name);
        let paths = [("--journal", journal.as_path())];
        let words = |more: &str| format!("{words} --folds 3 --search random:3 --json {more}");
        let shard = |shard: &str| {
            with(
                succeed,
                "cv",
                &data,
                &words(&format!("--shard {shard}")),
                &paths,
            )
        };
        let whole = with(succeed, "cv", &data, &words("--threads 1"), &[]);
        assert_eq!(shard("2/2").trim(), r#"{"runs":4}"#);

        // A kill in the middle of a write loses that run and no other.
        let file = fs::read_dir(&journal)
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let content = fs::read(&file).unwrap();
        fs::write(&file, &content[..content.len() - 20]).unwrap();
        assert_eq!(shard("2/2").trim(), r#"{"runs":1}"#);
        assert_eq!(shard("1/2").trim(), r#"{"runs":5}"#);
        assert_eq!(shard("1/1").trim(), r#"{"runs":0}"#);
        assert_eq!(with(succeed, "cv", &data, &words(""), &paths), whole);

        assert!(with(bad_input, "cv", &data, &words("--seed 1"), &paths).contains("other options"));
        assert!(
            with(bad_input, "cv", &data, &words("--group series"), &paths).contains("other folds")
        );
        let other = molecules(&folder, "other.csv", &[("-1", "P", 40), ("7", "O", 60)]);
        assert!(with(bad_input, "cv", &other, &words(""), &paths).contains("other data"));
    }
}

#[test]
fn a_search_saves_the_model_of_the_options_that_it_names() {
    let folder = tempdir().unwrap();
    let data = two_classes(&folder);
    let [searched, resumed, direct, journal] =
        ["searched", "resumed", "direct", "journal"].map(|name| folder.path().join(name));
    let search = format!("{QUICK} --masks 4 --search grid");
    let result = with(
        json,
        "train",
        &data,
        &search,
        &[("-o", &searched), ("--journal", &journal)],
    );
    with(
        json,
        "train",
        &data,
        &search,
        &[("-o", &resumed), ("--journal", &journal)],
    );
    let words = format!("{QUICK} --masks 4 {}", result["chosen"].as_str().unwrap());
    with(json, "train", &data, &words, &[("-o", &direct)]);
    let [searched, resumed, direct] =
        [searched, resumed, direct].map(|path| fs::read(path).unwrap());
    assert!(searched == direct && resumed == direct);
}

#[test]
fn the_svm_finds_a_class_that_is_rarer_than_the_folds() {
    let folder = tempdir().unwrap();
    let data = molecules(&folder, "skewed.csv", &[("no", "N", 190), ("yes", "O", 8)]);
    assert!(
        with(warnings, "cv", &data, "--classifier svm", &[])
            .contains("class `yes` has fewer graphs (8)")
    );
    let result = with(json, "cv", &data, "--classifier svm --kernel wl:h=1", &[]);
    assert!(result["recall"]["yes"].as_f64().unwrap() > 0.7 && result["positive"] == "yes");
    assert_eq!(
        folds(&result)
            .iter()
            .filter(|fold| fold["roc_auc"].is_number())
            .count(),
        8
    );
}

#[test]
fn published_folds_are_checked_against_the_data() {
    let Some(data) = shared("data") else { return };
    let cv = |graphs: &str, folds: &str| {
        let output = run(&[
            &"cv",
            &data.join(graphs),
            &"--classifier=svm",
            &"--splits",
            &data.join("splits").join(folds),
        ]);
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    for (graphs, folds, status, is_suspect) in [
        ("splits/gknn/MUTAG.txt", "gknn/MUTAG_folds_10.txt", 0, false),
        ("tu/ENZYMES", "errica2020/ENZYMES_splits.json", 0, false),
        ("tu/MUTAG", "gknn/MUTAG_folds_10.txt", 0, true),
        ("tu/MUTAG", "gknn/PTC_folds_10.txt", 1, false),
        ("tu/PTC_MR", "gknn/MUTAG_folds_10.txt", 1, false),
    ] {
        let (code, message) = cv(graphs, folds);
        assert_eq!(
            (code, message.contains("far from stratified")),
            (Some(status), is_suspect),
            "{message}"
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_best_model_so_far() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let folder = tempdir().unwrap();
    let (data, model) = (two_classes(&folder), folder.path().join("model"));
    let start = |arguments: gknn_tests::Arguments| {
        let mut command = Command::new(gknn_tests::program());
        command
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut child = with(
        start,
        "train",
        &data,
        "--preset paper --epochs 1000000 --patience 0 --json",
        &[("-o", &model)],
    );
    let (mut stderr, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    while !said.contains("epoch 1/") {
        assert_ne!(stderr.read_line(&mut said).unwrap(), 0, "{said}");
    }
    let signal = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    stderr.read_to_string(&mut said).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && said.contains("saved the best model so far"),
        "{said}"
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["interrupted"],
        true
    );
    assert_eq!(json(&[&"eval", &model, &data])["graphs"], 100);
}
