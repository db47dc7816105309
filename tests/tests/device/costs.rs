//! Holds each cost to its record, which is the table in `docs/deployment.md`.
//!
//! `GKNN_REWRITE=1 cargo test --workspace --test device costs` measures it anew.

use std::fs;
use std::process::Command;

use gknn_tests::{root, shared};

use crate::{BOARDS, agreed, every, is_thorough, stdout_of, train, try_run};

const START: &str = "<!-- The tests read and rewrite from here. -->\n";
const END: &str = "<!-- To here. -->";
const MEAN: &str = "mean_instructions";
const SIZES: [&str; 3] = ["code_bytes", "ram_bytes", "stack_bytes"];
const NOT_MEASURED: &str = "?";

#[test]
fn all_graphs_agree_and_no_cost_has_grown() {
    let version = stdout_of(Command::new("rustc").arg("--version").output().unwrap());
    let compiler = format!("Built with Rust {}.", version.split(' ').nth(1).unwrap());
    let mut table = format!(
        "\n| Data, preset | Board | `{MEAN}` | On every 20th graph | `{}` |\n| --- | --- |{}\n",
        SIZES.join("` | `"),
        " ---: |".repeat(2 + SIZES.len())
    );
    let rewrite = std::env::var_os("GKNN_REWRITE").is_some();
    let folder = tempfile::tempdir().unwrap();
    for (name, graphs, preset) in [("MUTAG", 188, "paper"), ("NCI1", 4110, "default")] {
        let Some(data) = shared(&format!("data/tu/{name}")) else {
            return;
        };
        let model = train(&data, folder.path(), &format!("--preset {preset}"));
        let (sample, sampled) = every(20, &data, folder.path());
        for board in BOARDS {
            let some = agreed(try_run(board, &model, &sample, &[]), sampled);
            let all = (rewrite || is_thorough() || graphs < 1000)
                .then(|| agreed(try_run(board, &model, &data, &[]), graphs));
            let mean = all.as_ref().map(|all| all[MEAN].to_string());
            let sizes = SIZES.map(|key| all.as_ref().unwrap_or(&some)[key].to_string());
            table += &format!(
                "| {name}, {preset} | `{board}` | {} | {} | {} |\n",
                mean.as_deref().unwrap_or(NOT_MEASURED),
                some[MEAN],
                sizes.join(" | ")
            );
        }
    }
    table += &format!("\n{compiler}\n\n");

    let path = root().join("docs/deployment.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (record, after) = rest.split_once(END).unwrap();
    if rewrite {
        return fs::write(path, [before, START, &table, END, after].concat()).unwrap();
    }
    // The margin allows for other releases of the dependencies, and of the compiler.
    let percent = if record.contains(&compiler) { 102 } else { 125 };
    let (measured, recorded) = (numbers(&table), numbers(record));
    let holds = |(measured, recorded): (&Option<u64>, &Option<u64>)| {
        measured.is_none_or(|measured| measured * 100 <= recorded.unwrap() * percent)
    };
    assert!(
        measured.len() == recorded.len() && measured.iter().zip(&recorded).all(holds),
        "a cost has grown; if that is meant, run again with GKNN_REWRITE=1\nmeasured:{table}recorded:{record}"
    );
}

fn numbers(table: &str) -> Vec<Option<u64>> {
    let cells = table.split('|').map(str::trim);
    cells
        .map(|cell| (cell, cell.parse().ok()))
        .filter(|(cell, number)| number.is_some() || *cell == NOT_MEASURED)
        .map(|(_, number)| number)
        .collect()
}
