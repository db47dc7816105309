//! `predict`, `embed` and `inspect`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use gknn_tests::{fail, json, program, run, succeed};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A model that tells alcohols from amines, in a folder for the test's files.
struct Bench {
    folder: TempDir,
    model: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let bench = Self {
            model: folder.path().join("model"),
            folder,
        };
        let rows = (1..=20).map(|length| format!("{0}O,=OH\n{0}N,-1\n", "C".repeat(length)));
        let data = bench.file(
            "training.csv",
            format!("smiles,kind\n{}", rows.collect::<String>()),
        );
        succeed(&[
            &"train",
            &data,
            &"--target=kind",
            &"--kernel=rooted-wl",
            &"-o",
            &bench.model,
        ]);
        bench
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }
}

fn cells(table: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(table.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_record_gets_a_row_in_order_and_formulas_stay_text() {
    let bench = Bench::new();
    let data = bench.file(
        "new.csv",
        "name,smiles\nbroken,C(\n\"=A1,2\",CCCO\n@x,C1\namine,CCCN\nlast,((\n",
    );
    assert!(fail(1, &[&"predict", &bench.model, &data]).contains("--skip-invalid"));
    let arguments: gknn_tests::Arguments = &[
        &"predict",
        &bench.model,
        &data,
        &"--id=name",
        &"--skip-invalid",
        &"--probabilities",
    ];
    let rows = cells(&succeed(arguments));
    assert_eq!(rows[0], ["id", "class", "confidence", "p_-1", "p_=OH"]);
    let starts: Vec<[&str; 2]> = rows[1..].iter().map(|row| [&*row[0], &*row[1]]).collect();
    assert_eq!(
        starts,
        [
            ["broken", ""],
            ["'=A1,2", "'=OH"],
            ["'@x", ""],
            ["amine", "-1"],
            ["last", ""]
        ]
    );
    assert_eq!(
        (&rows[2][2], rows[2][2].len()),
        (&rows[2][4], "0.1234".len())
    );

    let objects = &json(arguments)["predictions"];
    assert_eq!(
        objects[0],
        json!({"id": "broken", "class": null, "confidence": null, "probabilities": null})
    );
    let [confidence, amine, alcohol] =
        [2, 3, 4].map(|column| rows[2][column].parse::<f64>().unwrap());
    assert_eq!(
        objects[1],
        json!({"id": "=A1,2", "class": "=OH", "confidence": confidence, "probabilities": {"-1": amine, "=OH": alcohol}})
    );
}

#[test]
fn many_batches_make_one_table_and_one_warning_and_stop_quietly_at_a_closed_pipe() {
    let bench = Bench::new();
    let data = bench.file(
        "many.csv",
        format!("smiles\n{}", "CCO\nCCN\nClCCCl\n".repeat(5000)),
    );
    let output = run(&[&"predict", &bench.model, &data]);
    let rows = cells(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(rows.len(), 15_001);
    for (position, row) in rows.iter().enumerate().skip(1) {
        assert_eq!(row[0], position.to_string());
        assert_eq!(row[1..], rows[(position - 1) % 3 + 1][1..]);
    }
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert_eq!(warnings.lines().count(), 1, "{warnings}");
    assert!(
        warnings.contains(r#"10,000 nodes in 5,000 graphs: "Cl""#),
        "{warnings}"
    );
    assert_eq!(
        json(&[&"predict", &bench.model, &data])["predictions"][14_999]["id"],
        "15000"
    );

    for command in [
        &["predict"][..],
        &["embed"],
        &["embed", "--json"],
        &["explain", "--json"],
    ] {
        let data = bench.file("known.csv", format!("smiles\n{}", "CCO\n".repeat(15_000)));
        let mut child = Command::new(program())
            .args(command)
            .args([&bench.model, &data])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{command:?}: {output:?}"
        );
    }
}

#[test]
fn an_embedding_counts_the_matches_of_the_masks_that_inspect_lists() {
    let bench = Bench::new();
    let data = bench.file("new.csv", "smiles\nOCC(O)CN\n");
    let rows = cells(&succeed(&[&"embed", &bench.model, &data]));
    let summary = json(&[&"inspect", &bench.model]);
    let masks = summary["masks"].as_array().unwrap();
    assert_eq!((rows[0].len(), &*rows[0][1]), (masks.len() + 1, "mask_0"));
    // Each node's label, then its neighbors' in alphabetical order.
    let nodes = [
        "OH: CH2",
        "CH2: CH OH",
        "CH: CH2 CH2 OH",
        "OH: CH",
        "CH2: CH NH2",
        "NH2: CH2",
    ];
    let mut matches = 0;
    for (mask, cell) in masks
        .iter()
        .zip(&rows[1][1..])
        .filter(|(mask, _)| mask["level"].as_u64() < Some(2))
    {
        let mut names: Vec<&str> = mask["label_names"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap())
            .collect();
        names[1..].sort_unstable();
        let pattern = format!("{}: {}", names[0], names[1..].join(" "));
        let is_match = |node: &&&str| {
            if mask["level"] == 0 {
                node.starts_with(&pattern)
            } else {
                **node == pattern
            }
        };
        let count = nodes.iter().filter(is_match).count();
        assert_eq!(*cell, count.to_string(), "{pattern}");
        matches += count;
    }
    assert!(matches > 0);
    let sums: Vec<f64> = rows[1][1..]
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect();
    assert_eq!(
        json(&[&"embed", &bench.model, &data]),
        json!({"embeddings": [{"id": "1", "responses": sums}]})
    );
}

#[test]
fn inspect_accounts_for_every_byte_and_sizes_the_scratch() {
    let bench = Bench::new();
    let bytes = fs::read(&bench.model).unwrap();
    let core = gknn_core::Model::from_bytes(&bytes).unwrap();
    let summary = json(&[&"inspect", &bench.model]);
    let parts = summary["section_bytes"].as_object().unwrap().values();
    assert_eq!(
        parts.filter_map(Value::as_u64).sum::<u64>(),
        bytes.len() as u64
    );
    for (key, value) in [
        ("model_bytes", json!(bytes.len())),
        ("classes", json!(["-1", "=OH"])),
        ("features", json!(["rooted-wl"])),
        ("fingerprint", json!(core.fingerprint())),
    ] {
        assert_eq!(summary[key], value, "{key}");
    }
    assert_eq!(
        [&summary["masks"][0]["layer"], &summary["masks"][0]["root"]],
        [1, 0]
    );
    let sized = json(&[&"inspect", &bench.model, &"--nodes=500", &"--edges=900"]);
    assert_eq!(sized["scratch_bytes"], core.scratch_bytes(500, 900));
    assert!(fail(2, &[&"inspect", &bench.model, &"--nodes=500"]).contains("--edges"));
    assert!(succeed(&[&"inspect", &bench.model]).contains("MLP weights"));
}

#[test]
fn inspect_tells_a_damaged_model_from_data() {
    let bench = Bench::new();
    let bytes = fs::read(&bench.model).unwrap();
    let changed = |at: usize, to: u8| [&bytes[..at], &[to], &bytes[at + 1..]].concat();
    for damaged in [
        changed(4, 99),
        changed(40, !bytes[40]),
        bytes[..30].to_vec(),
        bytes[..4].to_vec(),
        vec![0xFF; 64],
    ] {
        let expected = gknn_core::Model::from_bytes(&damaged)
            .unwrap_err()
            .to_string();
        let message = fail(1, &[&"inspect", &bench.file("damaged.csv", damaged)]);
        assert!(message.contains(&expected), "{message}");
    }
    let data = bench.file("data.gknn", "GKNN_score,smiles\n0.3,CCO\n0.4,C1CC1\n");
    let summary = json(&[&"inspect", &data]);
    assert_eq!(
        [&summary["graphs"], &summary["nodes"], &summary["edges"]],
        [2, 6, 5]
    );
}
