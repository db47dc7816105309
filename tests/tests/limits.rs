//! Large, degenerate and hostile input, through the program and within 1 GB of address space.

use std::fs;
use std::io::Write;
use std::process::{Command, Output};

use gknn_tests::program;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder to run commands in, which starts with `small.jsonl`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("small.jsonl", small(20));
        desk
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn run_after(&self, setting: &str, command: &str) -> Output {
        Command::new("bash")
            .arg("-c")
            .arg(format!("{setting}; exec \"$0\" {command} --threads 2"))
            .arg(program())
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    /// Everything that a command prints, which must end with `status`.
    #[track_caller]
    fn expect(&self, status: i32, command: &str) -> String {
        let output = self.run_after("ulimit -v 1048576", command);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{command}: {text}");
        text
    }

    #[track_caller]
    fn says(&self, status: i32, command: &str, words: &str) {
        let text = self.expect(status, command);
        assert!(text.contains(words), "{command}: {text}");
    }
}

fn line(class: &str, nodes: usize, parent: impl Fn(usize) -> usize) -> String {
    let labels = (0..nodes).map(|node| json!({ "label": (["a", "b"][node % 2]) }));
    let edges = Vec::from_iter((1..nodes).map(|node| [parent(node), node]));
    json!({ "class": class, "nodes": Value::from_iter(labels), "edges": edges }).to_string() + "\n"
}

fn path(nodes: usize) -> String {
    line("path", nodes, |node| node - 1)
}

fn star(nodes: usize) -> String {
    line("star", nodes, |_| 0)
}

fn small(pairs: usize) -> String {
    (5..5 + pairs)
        .map(|nodes| path(nodes) + &star(nodes))
        .collect()
}

#[test]
fn a_graph_of_5000_nodes_and_a_star_of_2000_leaves_are_ordinary() {
    let desk = Desk::new();
    desk.write("large.jsonl", path(5000) + &star(2001) + &small(20));
    for options in [
        "",
        "--preset paper --epochs 20",
        "--preset paper --layers 2 --epochs 2",
    ] {
        desk.expect(0, &format!("train large.jsonl -o model {options}"));
        desk.says(0, "eval model large.jsonl --json", r#""graphs":42"#);
    }
    desk.expect(0, "train large.jsonl -o model");
    let rows = desk.expect(0, "predict model large.jsonl");
    assert!(
        rows.contains("\n1,path,") && rows.contains("\n42,star,"),
        "{rows}"
    );
    desk.expect(0, "explain model large.jsonl --graph 2 -o page.html");
    desk.says(
        0,
        "gram large.jsonl --kernel wl -o K.npy --json",
        r#""rows":42"#,
    );
}

#[test]
fn a_count_in_a_file_sizes_no_allocation() {
    let desk = Desk::new();
    let v3000 = "name\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\n\
        M  V30 COUNTS 4000000000 4000000000 0 0 0\nM  V30 END CTAB\nM  END\n$$$$\n";
    for (name, content) in [
        ("graphs.txt", "4000000000\n1 0\n0 0\n"),
        ("nodes.txt", "1\n4000000000 0\n0 0\n"),
        ("degree.txt", "1\n1 0\n0 4000000000 0\n"),
        ("atoms.sdf", v3000),
    ] {
        desk.write(name, content);
        desk.says(1, &format!("inspect {name}"), name);
    }
    desk.write("T_A.txt", "1, 2\n");
    desk.write("T_graph_indicator.txt", "1\n4000000000\n");
    desk.says(1, "inspect T_A.txt", "T_graph_indicator.txt");
}

#[test]
fn input_and_work_past_a_limit_are_refused_by_name() {
    let desk = Desk::new();
    desk.write("long.jsonl", path(65_536));
    desk.says(1, "train long.jsonl -o model", "65535 nodes");

    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["T_A.txt", "T_graph_indicator.txt"] {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(name, options).unwrap();
        zip.write_all(&b"1\n".repeat(10 << 20)).unwrap();
    }
    desk.write("bomb.zip", zip.finish().unwrap().into_inner());
    desk.says(1, "inspect bomb.zip", "limit");

    desk.write("many.jsonl", (path(2) + &star(3)).repeat(10_000));
    desk.says(1, "gram many.jsonl --kernel wl -o K.npy", "memory");
    desk.says(1, "cv many.jsonl --classifier svm", "memory");
}

#[test]
fn degenerate_input_gets_a_result_or_names_its_fault() {
    let desk = Desk::new();
    desk.write("one-class.jsonl", path(4).repeat(20));
    desk.write("rare.jsonl", path(4).repeat(20) + &star(4).repeat(2));
    desk.write("nan.txt", "2\n1 0\n0 0 0.5\n1 1\n0 0 NaN\n");
    desk.write("empty.csv", "");
    desk.says(0, "cv rare.jsonl --epochs 2", "warning");
    for command in ["train -o model", "cv", "train -o model --preset paper"] {
        desk.says(1, &format!("{command} one-class.jsonl"), "class");
        desk.says(0, &format!("{command} rare.jsonl --epochs 2"), "star");
        desk.says(
            1,
            &format!("{command} nan.txt --node-attributes all"),
            "nan.txt:5",
        );
        desk.says(1, &format!("{command} empty.csv"), "empty");
        desk.says(2, &format!("{command} small.jsonl --masks 0"), "--masks");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let desk = Desk::new();
    desk.expect(0, "train small.jsonl -o model");
    let before = ["model", "small.jsonl"].map(|name| desk.read(name));
    for command in [
        "train small.jsonl -o ./small.jsonl",
        "train small.jsonl -o new --report small.jsonl",
        "cv small.jsonl --predictions small.jsonl",
        "gram small.jsonl --kernel wl -o small.jsonl",
        "explain model small.jsonl -o model",
        "explain model small.jsonl -o small.jsonl",
        "export model --format c -o model",
    ] {
        desk.says(2, command, "uses this file already");
    }
    assert_eq!(["model", "small.jsonl"].map(|name| desk.read(name)), before);
}

#[test]
fn a_full_disk_or_a_kill_while_writing_leaves_the_old_model() {
    let desk = Desk::new();
    desk.write("model", "old");
    // Writing past this size kills the process or, with the signal ignored, fails.
    for (setting, status) in [
        ("ulimit -c 0 -f 1", None),
        ("trap '' XFSZ; ulimit -f 1", Some(1)),
    ] {
        let command = "train small.jsonl --preset paper --masks 32 --epochs 1 -o model";
        assert_eq!(desk.run_after(setting, command).status.code(), status);
        assert_eq!(desk.read("model"), b"old");
    }
}
