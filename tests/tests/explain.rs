//! `explain`: its JSON, its drawings, and its page as a browser shows it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use gknn_tests::{Arguments, fail, json, run, succeed};
use gknn_trainer::data::synth::Motif;
use gknn_trainer::explain::training_report;
use gknn_trainer::train::{Preset, Quiet, TrainOptions, train};
use serde_json::{Value, json};
use tempfile::TempDir;

const SHARP: Arguments = &[&"--kernel=rooted-wl"];
const SOFT: Arguments = &[
    &"--preset=paper",
    &"--layers=2",
    &"--masks=4",
    &"--epochs=5",
];

/// A model and the data that it was trained on, in a folder for the test's files.
struct Bench {
    folder: TempDir,
    model: PathBuf,
    data: PathBuf,
}

impl Bench {
    fn new(name: &str, content: &str, options: Arguments) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (model, data) = (folder.path().join("model"), folder.path().join(name));
        fs::write(&data, content).unwrap();
        let arguments: Arguments = &[&"train", &data, &"-o", &model];
        succeed(&[arguments, options].concat());
        Self {
            folder,
            model,
            data,
        }
    }

    /// Chains that differ in their last atom, which gives the class.
    fn molecules(options: Arguments) -> Self {
        let rows = (1..=20).map(|length| format!("{0}O,alcohol\n{0}N,amine\n", "C".repeat(length)));
        Self::new(
            "training.csv",
            &format!("smiles,class\n{}", rows.collect::<String>()),
            options,
        )
    }

    fn file(&self, name: &str, content: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    fn page(&self, data: &Path, options: Arguments) -> String {
        let page = self.folder.path().join("report.html");
        let arguments: Arguments = &[&"explain", &self.model, &data, &"-o", &page];
        assert_eq!(succeed(&[arguments, options].concat()), "");
        fs::read_to_string(page).unwrap()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn masks_that_hold_the_deciding_atom_matter_and_speak_for_its_class() {
    let bench = Bench::molecules(SHARP);
    let found = json(&[&"explain", &bench.model, &bench.data]);
    let masks = list(&found["masks"]);
    assert!(masks.is_sorted_by(|a, b| number(&a["loss_rise"]) >= number(&b["loss_rise"])));
    for (atom, class) in [("OH", "alcohol"), ("NH2", "amine")] {
        let holds_atom = |mask: &&Value| list(&mask["label_names"]).contains(&json!(atom));
        let strongest = masks.iter().find(holds_atom).unwrap();
        assert!(
            strongest["class"] == class && number(&strongest["loss_rise"]) > 0.0,
            "{strongest}"
        );
    }
    let listed = json(&[&"inspect", &bench.model]);
    assert_eq!(
        (masks.len(), &found["ranked_on"]),
        (list(&listed["masks"]).len(), &json!(40))
    );
    for mask in masks {
        let same = &listed["masks"][mask["mask"].as_u64().unwrap() as usize];
        assert_eq!(
            [&mask["labels"], &mask["edges"]],
            [&same["labels"], &same["edges"]]
        );
    }
}

#[test]
fn responses_follow_the_order_of_the_input_and_sum_to_the_embedding() {
    for options in [SHARP, SOFT] {
        let bench = Bench::molecules(options);
        let data = bench.file("new.csv", "smiles\nOCCCC\nCCCCO\n");
        let found = json(&[&"explain", &bench.model, &data]);
        let [forward, backward] = [0, 1].map(|graph| &found["graphs"][graph]);
        assert_eq!(
            forward["label_names"],
            json!(["OH", "CH2", "CH2", "CH2", "CH3"])
        );
        assert_ne!(forward["responses"], backward["responses"]);
        let embedded = json(&[&"embed", &bench.model, &data]);
        let mut rest: Vec<f64> = list(&embedded["embeddings"][0]["responses"])
            .iter()
            .map(number)
            .collect();
        for (one, other) in list(&forward["responses"])
            .iter()
            .zip(list(&backward["responses"]))
        {
            assert!(
                list(&one["nodes"])
                    .iter()
                    .eq(list(&other["nodes"]).iter().rev())
            );
            rest[one["mask"].as_u64().unwrap() as usize] -=
                list(&one["nodes"]).iter().map(number).sum::<f64>();
        }
        assert!(rest.iter().all(|rest| rest.abs() < 1e-5), "{rest:?}");
    }
}

#[test]
fn the_rise_in_loss_and_the_effect_agree_with_the_predicted_probability() {
    let bench = Bench::molecules(SOFT);
    let data = bench.file("one.csv", "smiles,class\nCCCCO,alcohol\n");
    let found = json(&[&"explain", &bench.model, &data, &"--graph=1"]);
    let graph = &found["graphs"][0];
    let sign = if graph["class"] == "alcohol" {
        1.0
    } else {
        -1.0
    };
    let lead = libm::log(number(&graph["confidence"]) / (1.0 - number(&graph["confidence"])));
    let loss = |lead: f64| libm::log1p(libm::exp(-sign * lead));
    let mut total = 0.0;
    for responses in list(&graph["responses"]) {
        let mask = list(&found["masks"])
            .iter()
            .find(|mask| mask["mask"] == responses["mask"])
            .unwrap();
        let effect = number(&responses["effect"]);
        assert!(
            (loss(lead - effect) - loss(lead) - number(&mask["loss_rise"])).abs() < 0.002,
            "{mask}"
        );
        total += effect;
    }
    assert!(number(&found["masks"][0]["loss_rise"]).abs() > 0.01);
    assert!((list(&graph["node_effects"]).iter().map(number).sum::<f64>() - total).abs() < 1e-9);
}

#[test]
fn data_without_the_models_classes_gets_a_page_without_scores() {
    let bench = Bench::molecules(SHARP);
    assert!(bench.page(&bench.data, &[]).contains("Predicted class"));
    let strange = bench.file("strange.csv", "smiles,class\nCCO,ether\n");
    for data in [&bench.file("bare.csv", "smiles\nCCO\nCCCN\n"), &strange] {
        let page = bench.page(data, &[]);
        assert!(
            page.contains("against the model's own answers") && !page.contains("Predicted class")
        );
    }
    let warning = run(&[&"explain", &bench.model, &strange, &"--json"]).stderr;
    assert!(
        String::from_utf8(warning)
            .unwrap()
            .contains(r#"lacks ("ether")"#)
    );
}

#[test]
fn a_missing_graph_or_output_is_named_and_the_old_page_survives() {
    let bench = Bench::molecules(SHARP);
    assert!(fail(2, &[&"explain", &bench.model, &bench.data]).contains("-o report.html"));
    let page = bench.file("old.html", "old");
    let message = fail(
        1,
        &[
            &"explain",
            &bench.model,
            &bench.data,
            &"--graph=41",
            &"-o",
            &page,
        ],
    );
    assert!(message.contains(r#"no graph has the id "41""#), "{message}");
    assert_eq!(fs::read_to_string(page).unwrap(), "old");
}

#[test]
fn a_large_graph_is_cut_around_its_strongest_node_and_saved_as_svg() {
    let bench = Bench::molecules(SHARP);
    let data = bench.file("large.csv", &format!("smiles\n{}O\n", "C".repeat(4999)));
    let folder = bench.folder.path().join("new/drawings");
    let page = bench.page(&data, &[&"--graph=1", &"--svg", &folder, &"--threads=1"]);
    assert!(page.contains("showing 150 of 5,000 nodes"));
    assert_eq!(page, bench.page(&data, &[&"--graph=1", &"--threads=3"]));
    let graph = fs::read_to_string(folder.join("graph.svg")).unwrap();
    assert!(graph.contains("node 4999, OH") && page.contains(&graph));
    for mask in 0..list(&json(&[&"inspect", &bench.model])["masks"]).len() {
        assert!(
            page.contains(&fs::read_to_string(folder.join(format!("mask-{mask}.svg"))).unwrap())
        );
    }
}

#[test]
fn the_page_fits_a_phone_and_users_text_stays_text() {
    let texts = [
        "<script>x</script>",
        "]]></svg>&amp;\"'\u{1}",
        &"W".repeat(200),
        "温度センサー",
    ];
    let graph = |index: usize| {
        let nodes: Vec<Value> = (0..6)
            .map(|node| json!({"id": node, "label": texts[(node * (index % 3) + index % 2) % 4]}))
            .collect();
        let edges: Vec<Value> = (0..6)
            .map(|node| json!({"source": node, "target": (node + 1) % 6}))
            .collect();
        let name = format!("<img src=x>{}{index}", texts[2]);
        format!(
            "{}\n",
            json!({"graph": {"id": name, "class": texts[index % 2 * 2]}, "nodes": nodes, "edges": edges})
        )
    };
    let lines: String = (0..30).map(graph).collect();
    let chosen = format!("--graph=<img src=x>{}1", texts[2]);
    let mut pages = Vec::from([SHARP, SOFT].map(|options| {
        let bench = Bench::new("graphs.jsonl", &lines, options);
        let page = bench.page(&bench.data, &[&chosen]);
        assert!(
            page.contains("温度センサー") && !page.contains("<script") && !page.contains("<img")
        );
        page
    }));
    let data = Motif::Wheel.dataset(40, 1);
    let options = TrainOptions::default().preset(Preset::Paper).epochs(20);
    let report =
        training_report(&train(&data, &data, &options, &mut Quiet).unwrap(), &data).unwrap();
    assert!(report.contains("<polyline") && report.contains("At the start"));
    pages.push(report);
    if let Some(faults) = faults_in_browser(&pages) {
        assert_eq!(faults, "none");
    }
}

/// Shows each page at a phone's width and a desktop's, and lists what is wrong with it there.
const INSPECTION: &str = r#"
const faults = new Set();
function inspect(page, width) {
  page.querySelectorAll("details").forEach(details => details.open = true);
  if (page.documentElement.scrollWidth > width) faults.add("wider than " + width);
  if (page.querySelector("[src], link, a:not([href^='#']):not([href^='data:'])")) faults.add("needs a network");
  if (!page.querySelector(".picture svg g")) faults.add("no drawing");
  for (const link of page.querySelectorAll("a")) {
    const target = link.getAttribute("href");
    if (target[0] == '#' && !page.querySelector(target)) faults.add("no " + target);
    if (!link.download) continue;
    const saved = new DOMParser().parseFromString(decodeURIComponent(target.slice(target.indexOf(",") + 1)), "image/svg+xml");
    if (saved.querySelector("parsererror")) faults.add("not XML: " + link.download);
  }
  for (const drawing of page.querySelectorAll(".picture svg")) {
    const boxes = [...drawing.querySelectorAll("text")].map(text => text.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    if (boxes.some((a, at) => boxes.slice(0, at).some(b => meet(a, b)))) faults.add("labels overlap");
  }
}
const frames = PAGES.flatMap(html => [340, 1200].map(width => {
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: html, width });
  return document.documentElement.appendChild(frame);
}));
onload = () => {
  frames.forEach(frame => inspect(frame.contentDocument, frame.width));
  document.documentElement.innerHTML = `<title>${[...faults].join("; ") || "none"}</title>`;
};
"#;

/// Nothing, visibly, where `chromium` is not installed.
fn faults_in_browser(pages: &[String]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let harness = folder.path().join("harness.html");
    let pages = json!(pages).to_string().replace('<', "\\u003c");
    let script = INSPECTION.replace("PAGES", &pages);
    fs::write(
        &harness,
        format!(
            "<!doctype html><meta charset=utf-8><title>not run</title><script>{{{script}}}</script>"
        ),
    )
    .unwrap();
    // Chromium refuses to start as root with its sandbox on.
    let is_root = Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|user| user.stdout == b"0\n");
    let shown = Command::new("chromium")
        .args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
            "--dump-dom",
        ])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&harness)
        .output();
    let Ok(shown) = shown else {
        let _ = writeln!(std::io::stderr(), "SKIPPED: chromium is not installed");
        return None;
    };
    let title = String::from_utf8_lossy(&shown.stdout)
        .split(['<', '>'])
        .skip_while(|&tag| tag != "title")
        .nth(1)
        .map(str::to_owned);
    Some(title.unwrap_or_else(|| String::from_utf8_lossy(&shown.stderr).into_owned()))
}
