//! Models on the emulated boards, through the scripts in `firmware-example/`.

mod costs;
mod serial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gknn_tests::{json, program, root, shared, succeed, train};
use gknn_trainer::kernel::KernelSpec;
use gknn_trainer::model::Model;
use gknn_trainer::train::TrainOptions;
use serde_json::{Value, json};

const BOARDS: [&str; 3] = ["m4", "m0", "rv32"];

/// One image serves many tests, where each set of features would be a build of its own.
const EVERY_FEATURE: (&str, &str) = ("GKNN_FEATURES", "all-kernels,attributes");

type Settings<'a> = &'a [(&'a str, &'a str)];

/// A script in `firmware-example/`, to be run from elsewhere.
fn script(name: &str, settings: Settings) -> Command {
    let mut command = Command::new(root().join("firmware-example").join(name));
    command
        .env("GKNN", program())
        .envs(settings.iter().copied())
        .current_dir(std::env::temp_dir());
    command
}

fn stdout_of(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn try_run(board: &str, model: &Path, data: &Path, settings: Settings) -> Output {
    // Other tests may keep the emulator waiting for a core.
    script("run", settings)
        .arg(board)
        .args([model, data])
        .args(["--timeout", "60"])
        .output()
        .unwrap()
}

/// The report of a run, which must have this many graphs, all with the host's scores.
fn agreed(output: Output, graphs: u64) -> Value {
    let report: Value = serde_json::from_str(&stdout_of(output)).unwrap();
    assert_eq!(
        ["graphs", "mismatches", "skipped"].map(|key| report[key].as_u64()),
        [graphs, 0, 0].map(Some)
    );
    report
}

fn example_model() -> PathBuf {
    root().join("firmware-example/minimal/model.gknn")
}

/// Writes graphs of these numbers of nodes and edges. The first node is joined to all others.
fn write_hubs(folder: &Path, sizes: impl IntoIterator<Item = (usize, usize)>) -> PathBuf {
    let line = |(nodes, edges): (usize, usize)| {
        let labels = ["gateway", "router", "sensor", "never seen"]
            .iter()
            .cycle()
            .take(nodes);
        let pairs = (0..nodes)
            .flat_map(|a| (a + 1..nodes).map(move |b| [a, b]))
            .take(edges);
        let nodes: Vec<Value> = labels.map(|label| json!({ "label": label })).collect();
        json!({ "nodes": nodes, "edges": pairs.collect::<Vec<_>>() }).to_string() + "\n"
    };
    let path = folder.join("hubs.jsonl");
    fs::write(&path, sizes.into_iter().map(line).collect::<String>()).unwrap();
    path
}

fn is_thorough() -> bool {
    std::env::var_os("GKNN_THOROUGH").is_some()
}

/// A file of every `step`th graph, and their number.
fn every(step: usize, data: &Path, folder: &Path) -> (PathBuf, u64) {
    let lines = succeed(&[&"convert", &data]);
    let lines = Vec::from_iter(lines.split_inclusive('\n').step_by(step));
    let path = folder.join("sample.jsonl");
    fs::write(&path, lines.concat()).unwrap();
    (path, lines.len() as u64)
}

/// The graphs to send, which are few since the emulated UART is slow.
fn sample(data: &Path, folder: &Path) -> (PathBuf, u64) {
    every(if is_thorough() { 1 } else { 20 }, data, folder)
}

#[test]
fn the_paper_preset_agrees_with_one_layer_and_with_three() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["MUTAG", "NCI1"] {
        let Some(data) = shared(&format!("data/tu/{name}")) else {
            return;
        };
        let (sample, graphs) = sample(&data, folder.path());
        for layers in [1, 3] {
            let options = format!("--preset paper --epochs 3 --layers {layers}");
            let model = train(&data, folder.path(), &options);
            agreed(try_run("m4", &model, &sample, &[]), graphs);
        }
    }
}

/// The models that the micro:bit's 16 KB cannot hold at full capacity, as `docs/deployment.md` says.
const TOO_LARGE_FOR_THE_M0: [&str; 3] = [
    "--kernel pyramid",
    "--kernel mlg",
    "--kernel wl --kernel mlg",
];

#[test]
fn every_kernel_agrees_on_every_board_that_holds_it() {
    let Some(data) = shared("data/tu/MUTAG") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let (sample, graphs) = sample(&data, folder.path());
    let trainable =
        |spec: &KernelSpec| TrainOptions::default().kernel(spec.clone()).check().is_ok();
    let kernels = KernelSpec::all()
        .into_iter()
        .filter(trainable)
        .map(|spec| format!("--kernel {}", spec.name()));
    let check = |output: Output| {
        let report = agreed(output, graphs);
        assert!(
            report["stack_bytes"].as_u64().unwrap() < 3072,
            "the stack has left its region"
        );
    };
    let (mut too_large, mut put_off) = (Vec::new(), Vec::new());
    for options in kernels.chain(["--layers 2", "--kernel wl --kernel mlg"].map(str::to_owned)) {
        let model = train(
            &data,
            folder.path(),
            &format!("--preset paper --epochs 2 --masks 4 --radius 2 {options}"),
        );
        for board in BOARDS {
            println!("{board} {options}");
            let output = try_run(board, &model, &sample, &[EVERY_FEATURE]);
            if board == "m0" && String::from_utf8_lossy(&output.stderr).contains("needs more RAM") {
                too_large.push(options.clone());
                put_off.push(fs::read(&model).unwrap());
            } else {
                check(output);
            }
        }
    }
    assert_eq!(too_large, TOO_LARGE_FOR_THE_M0);

    // These come last, since each change of capacity is a new build.
    let smaller = [EVERY_FEATURE, ("GKNN_NODES", "28"), ("GKNN_EDGES", "33")];
    let model = folder.path().join("large.gknn");
    for bytes in put_off {
        fs::write(&model, bytes).unwrap();
        check(try_run("m0", &model, &sample, &smaller));
    }
}

#[test]
fn attributes_are_scaled_and_quantized_on_the_board() {
    let Some(data) = shared("data/tu/Letter-med") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let model = train(&data, folder.path(), "--preset paper --epochs 3");
    assert_eq!(Model::read(&model).unwrap().core().attribute_count(), 2);
    let (sample, graphs) = sample(&data, folder.path());
    agreed(try_run("m4", &model, &sample, &[EVERY_FEATURE]), graphs);
}

/// The firmware sets aside exactly the stated scratch for the first of these graphs.
#[test]
fn a_graph_at_capacity_is_classified_and_one_past_it_is_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_hubs(
        folder.path(),
        [(128, 256), (129, 128), (128, 257), (1, 0), (23, 253)],
    );
    for board in BOARDS {
        let report: Value = serde_json::from_str(&stdout_of(try_run(
            board,
            &example_model(),
            &data,
            &[EVERY_FEATURE],
        )))
        .unwrap();
        assert_eq!(
            ["graphs", "mismatches", "skipped"].map(|key| report[key].as_u64()),
            [5, 0, 2].map(Some)
        );
    }
}

#[test]
fn the_m0_reads_a_model_at_an_odd_address_and_states_its_own_size() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_hubs(folder.path(), (2..20).map(|nodes| (nodes, nodes)));
    let settings = [
        ("GKNN_MODEL_ADDRESS", "0x20001"),
        ("GKNN_FEATURES", "default"),
    ];
    let report = agreed(try_run("m0", &example_model(), &data, &settings), 18);

    let firmware = stdout_of(script("build", &settings).arg("m0").output().unwrap());
    let image = folder.path().join("image.bin");
    stdout_of(
        Command::new("arm-none-eabi-objcopy")
            .args(["-O", "binary", firmware.trim()])
            .arg(&image)
            .output()
            .unwrap(),
    );
    assert_eq!(report["code_bytes"], fs::metadata(image).unwrap().len());
}

#[test]
fn a_boards_log_trains_a_model() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("uart.log");
    let text = stdout_of(script("record-log", &[]).arg("m4").output().unwrap());
    assert!(text.contains("logger: battery is fine"));
    fs::write(&log, text).unwrap();
    let model = train(&log, folder.path(), "--skip-invalid");
    let scores = json(&[&"eval", &model, &log, &"--skip-invalid"]);
    assert_eq!(scores["graphs"], 200);
    assert!(scores["accuracy"].as_f64().unwrap() > 0.95, "{scores}");
}

#[test]
fn the_minimal_example_finds_the_loop() {
    let run =
        ". ../setup.sh && need_qemu && need_targets && cargo run --quiet --release </dev/null 2>&1";
    let folder = root().join("firmware-example/minimal");
    let output = Command::new("bash")
        .args(["-c", run])
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && text.lines().any(|line| line.starts_with("loop, ")),
        "{text}"
    );
}
