//! Holds each cost to its record, which is the table in `docs/deployment.md`.
//!
//! `GKNN_REWRITE=1 cargo test --release --workspace --test device costs` measures it anew.

use std::fs;
use std::process::Command;

use gknn_tests::{root, shared};

use crate::{BOARDS, agreed, stdout_of, train, try_run};

const START: &str = "<!-- The tests read and rewrite from here. -->\n";
const END: &str = "<!-- To here. -->";
const KEYS: [&str; 4] = [
    "mean_instructions",
    "code_bytes",
    "ram_bytes",
    "stack_bytes",
];

#[test]
fn all_graphs_agree_and_no_cost_has_grown() {
    let version = stdout_of(Command::new("rustc").arg("--version").output().unwrap());
    let compiler = format!("Built with Rust {}.", version.split(' ').nth(1).unwrap());
    let mut table = format!(
        "\n| Data, preset | Board | `{}` |\n| --- | --- |{}\n",
        KEYS.join("` | `"),
        " ---: |".repeat(KEYS.len())
    );
    let folder = tempfile::tempdir().unwrap();
    for (name, graphs, preset) in [("MUTAG", 188, "paper"), ("NCI1", 4110, "default")] {
        let Some(data) = shared(&format!("data/tu/{name}")) else {
            return;
        };
        let model = train(&data, folder.path(), &format!("--preset {preset}"));
        for board in BOARDS {
            let report = agreed(try_run(board, &model, &data, &[]), graphs);
            table += &format!(
                "| {name}, {preset} | `{board}` | {} |\n",
                KEYS.map(|key| report[key].to_string()).join(" | ")
            );
        }
    }
    table += &format!("\n{compiler}\n\n");

    let path = root().join("docs/deployment.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (record, after) = rest.split_once(END).unwrap();
    if std::env::var_os("GKNN_REWRITE").is_some() {
        return fs::write(path, [before, START, &table, END, after].concat()).unwrap();
    }
    // The margin allows for other releases of the dependencies, and of the compiler.
    let percent = if record.contains(&compiler) { 102 } else { 125 };
    let (measured, recorded) = (numbers(&table), numbers(record));
    let holds = |(measured, recorded): (&u64, &u64)| measured * 100 <= recorded * percent;
    assert!(
        measured.len() == recorded.len() && measured.iter().zip(&recorded).all(holds),
        "a cost has grown; if that is meant, run again with GKNN_REWRITE=1\nmeasured:{table}recorded:{record}"
    );
}

fn numbers(table: &str) -> Vec<u64> {
    table
        .split('|')
        .filter_map(|cell| cell.trim().parse().ok())
        .collect()
}
