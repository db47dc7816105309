//! Users' graph files, in every format, read as they were meant or refused with the cause.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use gknn_core::Label;
use gknn_tests::{fail, json, program, shared, succeed};
use gknn_trainer::data::synth::Motif;
use gknn_trainer::data::{Classes, Dataset, DatasetBuilder, Graph, ReadOptions, read_bytes};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;
use tempfile::TempDir;

type Files<'a> = &'a [(&'a str, &'a str)];

/// A graph of class -1 whose last node is isolated, and a one-node graph of class 7.
const TOY: [&str; 2] = ["-1: 5 10 5 / 0-1", "7: 10 /"];
const TU: Files = &[
    ("toy_A.txt", "2, 1\n1, 2\n2, 1\n"),
    ("toy_graph_indicator.txt", "1\n1\n1\n2\n"),
    ("toy_graph_labels.txt", "-1\n7\n"),
    ("toy_node_labels.txt", "5\n10\n5\n10\n"),
];
const GIN: &str = "2\n3 -1\n5 1 1\n10 0\n5 0\n1 7\n10 0\n";
const JSON_LINES: &str = r#"{"class":-1,"nodes":[{"label":5},{"label":10},{"label":5}],"edges":[[1,0]]}
{"graph":{"class":7.0},"links":[],"nodes":[{"id":[0,"a"],"label":"10"}]}"#;
const GRAPHML: &str = r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="a" for="node" attr.name="label" attr.type="int"><default>5</default></key>
<key id="b" for="graph" attr.name="class" attr.type="string"/>
<graph id="G" edgedefault="undirected"><data key="b">&#45;1</data><edge source="y" target="x"/>
<node id="x"/><node id="y"><data key="a"><![CDATA[10]]></data></node><node id="z"/></graph>
<graph><node id="x"><data key="a"> 10 </data></node><data key="b">7</data></graph></graphml>"#;

fn folder(files: Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn tu(changes: Files) -> TempDir {
    folder(&[TU, changes].concat())
}

fn zipped(files: Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn options() -> ReadOptions {
    ReadOptions::default()
}

fn read(path: impl AsRef<Path>, options: ReadOptions) -> (Dataset, Vec<String>) {
    let mut warnings = Vec::new();
    let dataset = Dataset::read(path.as_ref(), &options, &mut |text| {
        warnings.push(text.to_owned())
    });
    (dataset.unwrap(), warnings)
}

fn fault(path: impl AsRef<Path>, options: ReadOptions) -> String {
    Dataset::read(path.as_ref(), &options, &mut |_| {})
        .unwrap_err()
        .to_string()
}

fn parse(text: &str, options: ReadOptions) -> Dataset {
    read_bytes("data", text.as_bytes(), &options).unwrap()
}

fn refusal(text: &str, options: ReadOptions) -> String {
    read_bytes("data", text.as_bytes(), &options)
        .unwrap_err()
        .to_string()
}

/// Each record as `class: labels / edges`.
fn sketch(dataset: &Dataset) -> Vec<String> {
    let sketches = dataset.records().iter().map(|record| {
        let class = record
            .class()
            .map_or("", |class| &dataset.class_names()[class]);
        let mut words = vec![format!("{}:", class.trim_end_matches(".0"))];
        let graph = record.graph().view();
        let names = graph
            .labels()
            .iter()
            .map(|label| dataset.label_names().get(usize::from(label.0)));
        words.extend(names.flatten().cloned());
        words.push("/".into());
        words.extend(graph.edges().iter().map(|[a, b]| format!("{a}-{b}")));
        words.join(" ")
    });
    sketches.collect()
}

fn ids(dataset: &Dataset) -> Vec<&str> {
    dataset.records().iter().map(|record| record.id()).collect()
}

#[track_caller]
fn mentions(message: &str, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{parts:?} in {message}"
    );
}

#[test]
fn every_format_gives_the_same_graphs_however_it_was_saved() {
    let list = format!(
        "[\n{}\n]",
        JSON_LINES.replace('\n', ",\n").replace(":[", ":\n[")
    );
    for text in [GIN, JSON_LINES, &list, GRAPHML] {
        let wide = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let saved = [
            text.into(),
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n\r\n"),
            text.replace('\n', "\r"),
        ];
        for bytes in saved.map(String::into_bytes).into_iter().chain([wide]) {
            assert_eq!(
                sketch(&read_bytes("data", &bytes, &options()).unwrap()),
                TOY,
                "{text}"
            );
        }
    }
    let files = tu(&[]);
    assert_eq!(sketch(&read(&files, options()).0), TOY);
    assert_eq!(
        sketch(&read(files.path().join("toy_A.txt"), options()).0),
        TOY
    );
    let names = Vec::from_iter(TU.iter().map(|(name, _)| format!("toy//{name}")));
    let mut entries = Vec::from_iter(names.iter().zip(TU).map(|(name, file)| (&**name, file.1)));
    entries.push(("__MACOSX/toy/._toy_A.txt", "litter"));
    assert_eq!(
        sketch(&read_bytes("toy.zip", &zipped(&entries), &options()).unwrap()),
        TOY
    );
}

#[test]
fn tu_files_from_numpy_or_a_spreadsheet_are_read() {
    let files = tu(&[
        ("toy_A.txt", "2.000e+00 1.000e+00\n\"1\";\"2\"\n,\n"),
        ("toy_graph_labels.txt", "\u{feff}-1.0\r\n7\r\n\r\n"),
        ("toy_node_labels.txt", "5.0,\n1E+01,\n5,\n10,\n"),
        ("toy_node_attributes.txt", "0,5;1\n2;3\n4;5\n6;7\n"),
    ]);
    let dataset = read(&files, options().node_attributes(["all"])).0;
    assert_eq!(sketch(&dataset), TOY);
    assert_eq!(
        dataset.records()[0].graph().view().attributes(),
        [0.5, 1., 2., 3., 4., 5.]
    );
}

#[test]
fn a_tu_graph_without_nodes_never_shifts_the_classes() {
    let files = tu(&[
        ("toy_graph_indicator.txt", "1\n1\n1\n3\n"),
        ("toy_graph_labels.txt", "-1\n3\n7\n3\n"),
    ]);
    mentions(
        &fault(&files, options()),
        &["graph 2", "no nodes", "--skip-invalid"],
    );
    let (dataset, warnings) = read(&files, options().skip_invalid(true));
    assert_eq!(sketch(&dataset), TOY);
    assert_eq!(ids(&dataset), ["1", "3"]);
    mentions(&warnings.concat(), &["graph 2", "graph 4", "2 of 4"]);
}

#[test]
fn tu_faults_give_the_file_line_and_cause() {
    for (name, text, parts) in [
        (
            "toy_A.txt",
            "1, 2\n3, 4\n",
            ["toy_A.txt:2", "joins graphs 1 and 2"],
        ),
        ("toy_A.txt", "0, 1\n", ["toy_A.txt:1", "count from 1"]),
        ("toy_A.txt", "1, 2\n\n1, x\n", ["toy_A.txt:3", "`1, x`"]),
        (
            "toy_graph_indicator.txt",
            "1\n1\n1\n4000000000\n",
            ["indicator.txt:4", "only 2 rows"],
        ),
        (
            "toy_graph_labels.txt",
            "class\n-1\n7\n",
            ["graph_labels.txt", "no header"],
        ),
        (
            "toy_node_labels.txt",
            "5\n10\n5\n",
            ["node_labels.txt", "3 rows for 4 nodes"],
        ),
        ("other_A.txt", "", ["several TU datasets", "`other`"]),
    ] {
        mentions(&fault(tu(&[(name, text)]), options()), &parts);
    }
    mentions(&fault(folder(&TU[1..]), options()), &["lacks", "toy_A.txt"]);
}

#[test]
fn tu_columns_can_be_chosen() {
    let files = tu(&[
        ("toy_graph_labels.txt", "0, -1\n1, 7\n"),
        ("toy_node_labels.txt", "5, 0\n10, 0\n5, 1.0\n10, 0\n"),
        ("toy_node_attributes.txt", "1, 2\n3, 4\n5, 6\nNaN, 8\n"),
    ]);
    mentions(
        &fault(&files, options()),
        &["`class.0`, `class.1`", "--target"],
    );
    let chosen = || options().target("class.1");
    let dataset = read(&files, chosen()).0;
    assert_eq!(dataset.label_names(), ["10/0", "5/0", "5/1"]);
    assert!(dataset.summary().node_attributes.is_empty());
    let dataset = read(
        &files,
        chosen()
            .node_label("label.0")
            .node_attributes(["attribute.1"]),
    )
    .0;
    assert_eq!(sketch(&dataset), TOY);
    assert_eq!(dataset.records()[1].graph().view().attributes(), [8.0]);
    mentions(
        &fault(&files, chosen().node_label("none")),
        &["node_attributes.txt:4", "NaN"],
    );
}

#[test]
fn gin_faults_give_the_line() {
    for (text, parts) in [
        ("2\n1 0\n0 0\n", ["data:3", "promises 2 graphs"]),
        ("1\n2 0\n0 1 2\n0 0\n", ["data:3", "nodes 0 to 1"]),
        ("1\n2 0\n0 1 1\n0 2 0\n", ["data:4", "2 neighbors"]),
        ("1\n1 0\n0 0\n1 0\n", ["data:4", "after the last graph"]),
    ] {
        mentions(&refusal(text, options()), &parts);
    }
}

#[test]
fn directions_repeats_and_loops_go_with_one_warning() {
    let line =
        r#"{"directed":true,"y":[1],"nodes":["a","b"],"links":[["a","b"],["b","a"],["a","a"]]}"#;
    let files = folder(&[("data", &[line; 3].join("\n"))]);
    let (dataset, warnings) = read(files.path().join("data"), options());
    assert_eq!(sketch(&dataset), ["1: / 0-1"; 3]);
    assert_eq!(warnings.len(), 1);
    mentions(
        &warnings[0],
        &["directions", "repeated edges", "self-loops"],
    );
}

#[test]
fn edges_name_nodes_by_id_or_else_by_position() {
    let graph = |nodes, edge| format!(r#"{{"class":1,"nodes":{nodes},"links":[{edge}]}}"#);
    for (nodes, edge) in [
        (
            r#"[{"id":2},{"id":0},{"id":1}]"#,
            r#"{"source":0,"target":1}"#,
        ),
        (
            r#"[{"id":"a"},{"id":"b"},{"id":"c"}]"#,
            r#"{"source":1,"target":2}"#,
        ),
        (
            r#"[{"id":[0,0]},{"id":[0,1]},{"id":[1,0]}]"#,
            r#"{"source":[0,1],"target":[1,0]}"#,
        ),
    ] {
        assert_eq!(sketch(&parse(&graph(nodes, edge), options())), ["1: / 1-2"]);
    }
    mentions(
        &refusal(&graph("[1,2]", "[0,1]"), options()),
        &["ends at `0`"],
    );
    mentions(
        &refusal(&graph("[1,1]", ""), options()),
        &["two nodes have the id `1`"],
    );
}

#[test]
fn attributes_are_used_without_labels_and_on_request_beside_them() {
    let text = r#"{"class":1,"nodes":[{"kind":"a","pos":[1,2.5],"t":3},{"t":6,"pos":[4,5],"kind":"b"}],"edges":[]}"#;
    let attributes = |options| {
        parse(text, options).records()[0]
            .graph()
            .view()
            .attributes()
            .to_vec()
    };
    assert!(attributes(options()).is_empty());
    assert_eq!(
        attributes(options().node_label("none")),
        [1., 2.5, 3., 4., 5., 6.]
    );
    assert_eq!(
        attributes(options().node_attributes(["t", "pos"])),
        [3., 1., 2.5, 6., 4., 5.]
    );
    mentions(
        &refusal(text, options().node_attributes(["z"])),
        &["`z`", "`pos.0`"],
    );
    mentions(
        &refusal(&text.replace("2.5", "NaN"), options()),
        &["data:1", "NaN"],
    );
    mentions(
        &refusal(&text.replace("2.5", "1e39"), options().node_label("none")),
        &["`pos.1`", "finite"],
    );
    let doubtful = text
        .replace(r#""t":3"#, r#""t":"x""#)
        .replace(r#""t":6"#, r#""t":"y""#);
    mentions(
        &refusal(&doubtful, options()),
        &["`kind`, `t`", "--node-label"],
    );
}

#[test]
fn subfolders_are_classes() {
    let one = r#"{"nodes":[{"label":"a"}],"edges":[]}"#;
    let xml = r#"<graphml><graph><node id="1"><data key="label">b</data></node></graph></graphml>"#;
    let files = [
        ("up/10.json", one),
        ("up/9.json", one),
        ("down/1.GraphML", xml),
        ("README", ""),
        (".x/1.json", ""),
    ];
    let dataset = read(folder(&files), options()).0;
    assert_eq!(sketch(&dataset), ["down: b /", "up: a /", "up: a /"]);
    assert_eq!(ids(&dataset), ["down/1.GraphML", "up/9.json", "up/10.json"]);
    assert_eq!(
        read_bytes("all.zip", &zipped(&files), &options()).unwrap(),
        dataset
    );
    mentions(
        &fault(folder(&[files[0], ("up/2.json", "")]), options()),
        &["2.json:1", "--skip-invalid"],
    );
    let mixed = folder(&[("train/up/1.json", one), ("test/up/1.json", one)]);
    mentions(&fault(mixed, options()), &["separate collections"]);
}

#[test]
fn a_log_on_standard_input_is_read_with_its_chatter_skipped() {
    let (first, second) = JSON_LINES.split_once('\n').unwrap();
    let log = format!(
        "[0.01] boot\0\r\n{}\r\n[0.52] {first}\r\nok\r\n{second}\r\n",
        &first[..30]
    );
    let mut child = Command::new(program())
        .args(["convert", "-", "--skip-invalid"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(log.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    mentions(
        &String::from_utf8_lossy(&output.stderr),
        &["standard input:4", "3 of 5"],
    );
    let converted = read_bytes("out", &output.stdout, &options()).unwrap();
    assert_eq!(sketch(&converted), TOY);
    assert_eq!(ids(&converted), ["3", "5"]);
    mentions(&refusal(&log, options()), &["data:1", "--skip-invalid"]);
}

#[test]
fn batches_hold_the_same_records_in_order() {
    let line = |index: usize| {
        format!(
            r#"{{"class":{},"nodes":[{{"label":{}}}],"edges":[]}}"#,
            index / 5_000,
            index / 3_000
        )
    };
    let files = folder(&[("data", &Vec::from_iter((0..10_000).map(line)).join("\n"))]);
    let path = files.path().join("data");
    let mut batches = Vec::new();
    let each = &mut |batch: &Dataset| {
        batches.push(sketch(batch));
        Ok(())
    };
    Dataset::read_in_batches(&path, &options(), &mut |_| {}, each).unwrap();
    assert_eq!(batches.len(), 3);
    assert_eq!(batches.concat(), sketch(&read(&path, options()).0));
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let graph = |nodes: String| {
        format!(
            r#"{{"class":1,"edges":[],"nodes":[{}]}}"#,
            nodes.trim_end_matches(',')
        )
    };
    assert_eq!(
        parse(&graph("{},".repeat(65_535)), options())
            .summary()
            .nodes,
        65_535
    );
    let labeled = |count| {
        graph(
            (0..count)
                .map(|label| format!(r#"{{"label":{label}}},"#))
                .collect(),
        )
    };
    assert_eq!(
        parse(&labeled(65_534), options().node_label("label"))
            .label_names()
            .len(),
        65_534
    );
    mentions(
        &refusal(&labeled(65_535), options().node_label("label")),
        &["65534 node labels"],
    );
    let classes = |count| {
        format!(
            "{count}\n{}",
            String::from_iter((0..count).map(|class| format!("1 c{class}\n0 0\n")))
        )
    };
    assert_eq!(parse(&classes(1_000), options()).class_names().len(), 1_000);
    for (text, limit) in [
        (classes(1_001), "1000 classes"),
        (graph("{},".repeat(65_536)), "65535 nodes"),
        ("1\n4000000000 0\n".into(), "65535 nodes"),
        (
            graph(format!(r#"{{"x":{}"#, "[".repeat(100_000))),
            "64 levels of nesting",
        ),
        (
            format!("<graphml><graph>{}", "<a>".repeat(100_000)),
            "64 levels of nesting",
        ),
        (
            format!("1\n1 0\n{} 0\n", "x".repeat(256)),
            "255 bytes in a node label",
        ),
        (format!("1\n{}", " ".repeat(65 << 20)), "bytes in a line"),
    ] {
        mentions(&refusal(&text, options()), &["past the limit", limit]);
    }
    let bomb = zipped(&[("a_graph_indicator.txt", &"1\n".repeat(17 << 20))]);
    mentions(
        &read_bytes("a.zip", &bomb, &options())
            .unwrap_err()
            .to_string(),
        &["zip expansion"],
    );
}

#[test]
fn what_is_no_dataset_is_called_what_it_is() {
    let entity = r#"<!DOCTYPE g [<!ENTITY a "b">]><graphml><graph><data key="c">&a;</data></graph></graphml>"#;
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"\x1f\x8b\x08\0", "compressed"),
        (b"GKNN\0\0\x01", "not text"),
        (
            &zipped(&[("[Content_Types].xml", "")]),
            "save its table as CSV",
        ),
        (b"PK\x03\x04", "cannot read the zip"),
        (entity.as_bytes(), "entity `a`"),
        (b"1\n1 caf\xe9\n0 0\n", "not UTF-8"),
    ] {
        mentions(
            &read_bytes("data", bytes, &options())
                .unwrap_err()
                .to_string(),
            &[cause],
        );
    }
    mentions(&fail(1, &[&"convert", &"no-such-file"]), &["no-such-file"]);
}

#[test]
fn damaged_files_give_an_error_or_valid_graphs() {
    let table =
        "name,smiles,class\na,C[C@@H](N)c1cc[se]c1,1\n\"b,c\",[Na+].O=N(=O)C%11CC%11->[Pt@SP1],0\n";
    let v2000 = "a\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n    \
        0.0000    0.0000    0.0000 C   0  0\n    0.0000    0.0000    0.0000 O   0  0\n  \
        1  2  1  0\nM  CHG  1   2  -1\nM  END\n> <class>\n1\n\n$$$$\n";
    let v3000 = "a\n\n\n  0  0  0     0  0            999 V3000|BEGIN CTAB|COUNTS 2 1 0 0 0\
        |BEGIN ATOM|1 C 0 0 0 0|2 O 0 0 0 0 CHG=-1|END ATOM|BEGIN BOND|1 1 1 2|END BOND\
        |END CTAB\nM  END\n$$$$\n"
        .replace('|', "\nM  V30 ");
    let list = format!("[{}]", JSON_LINES.replace('\n', ",\n"));
    let mut seeds =
        Vec::from([GIN, JSON_LINES, &list, GRAPHML, table, v2000, &v3000].map(Vec::from));
    seeds.push(zipped(TU));
    let pieces = [
        "99999999999",
        "é",
        "\n",
        "-",
        "[",
        "]",
        "@",
        "\"",
        "0",
        " ",
        ",",
        "(",
        ".",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let options = options().classes(Classes::Optional).skip_invalid(true);
    for seed in seeds {
        let mut readable = 0;
        for _ in 0..2_000 {
            let mut bytes = seed.clone();
            for _ in 0..random.random_range(1..4) {
                let start = random.random_range(0..bytes.len());
                let end = bytes.len().min(start + random.random_range(0..3));
                bytes.splice(
                    start..end,
                    pieces[random.random_range(0..pieces.len())].bytes(),
                );
            }
            for record in read_bytes("data", &bytes, &options)
                .iter()
                .flat_map(Dataset::records)
            {
                assert!(!record.graph().view().labels().is_empty());
                readable += 1;
            }
        }
        assert!(readable > 0);
    }
}

#[test]
fn motif_sets_follow_the_paper() {
    let sizes = Motif::ALL
        .iter()
        .map(|motif| motif.graph())
        .map(|graph| (graph.view().labels().len(), graph.view().edges().len()));
    assert_eq!(
        Vec::from_iter(sizes),
        [(6, 6), (6, 10), (9, 12), (8, 10), (8, 13)]
    );
    let motif = Motif::Grid.graph();
    let dataset = Motif::Grid.dataset(200, 3);
    for record in dataset.records() {
        let graph = record.graph().view();
        assert!((30..=50).contains(&graph.labels().len()));
        let start = graph.labels().len() as u16 - 9;
        let inserted = graph.edges().iter().filter(|edge| edge[0] >= start);
        let inserted = Vec::from_iter(inserted.map(|edge| edge.map(|node| node - start)));
        assert_eq!(inserted.len(), 12);
        assert_eq!(inserted == motif.view().edges(), record.class() == Some(1));
    }
    assert_ne!(dataset, Motif::Grid.dataset(200, 4));

    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("new/grid");
    succeed(&[
        &"synth",
        &"grid",
        &"-o",
        &path,
        &"--graphs",
        &"200",
        &"--seed",
        &"3",
    ]);
    assert_eq!(read(&path, options()).0.records(), dataset.records());
    mentions(
        &fail(1, &[&"synth", &"ring", &"-o", &tu(&[]).path()]),
        &["another dataset"],
    );
    mentions(&fail(2, &[&"synth", &"star", &"-o", &path]), &["ladder"]);
}

#[test]
fn the_public_graph_files_have_their_published_sizes() {
    let Some(data) = shared("data") else { return };
    let inspect = |name| json(&[&"inspect", &data.join(name)]);
    for (name, totals) in [
        ("tu/MUTAG", [188, 3_371, 3_721]),
        ("tu/MUTAG.zip", [188, 3_371, 3_721]),
        ("splits/gknn/MUTAG.txt", [188, 3_371, 3_721]),
        ("tu/PTC_MR.zip", [344, 4_915, 5_054]),
        ("tu/NCI1", [4_110, 122_747, 132_753]),
        ("tu/PROTEINS", [1_113, 43_471, 81_044]),
        ("tu/ENZYMES", [600, 19_580, 37_282]),
        ("tu/IMDB-BINARY", [1_000, 19_773, 96_531]),
        ("formats/karate.json", [1, 34, 78]),
        ("formats/mutag_0.graphml", [1, 17, 19]),
        ("formats/polbooks.graphml", [1, 105, 441]),
    ] {
        let summary = inspect(name);
        assert_eq!(
            ["graphs", "nodes", "edges"].map(|key| summary[key].as_u64().unwrap()),
            totals,
            "{name}"
        );
    }
    assert_eq!(inspect("tu/MUTAG")["classes"], json!({"-1": 63, "1": 125}));
    assert_eq!(
        inspect("formats/polbooks.graphml")["node_labels"],
        json!(["c", "l", "n"])
    );

    let letters = read(data.join("tu/Letter-med"), options()).0;
    assert_eq!(
        letters.summary().node_attributes,
        ["attribute.0", "attribute.1"]
    );
    let converted = succeed(&[&"convert", &data.join("tu/Letter-med")]);
    assert_eq!(parse(&converted, options()).records(), letters.records());
}

#[test]
fn a_dataset_built_in_code_equals_the_same_graphs_in_a_file() {
    let graph = |labels: &[u16], edges: &[[u16; 2]]| {
        Graph::new(labels.iter().copied().map(Label).collect(), edges.to_vec()).unwrap()
    };
    let build = |mut builder: DatasetBuilder| {
        builder.push(graph(&[2, 0, 2], &[[1, 0]]), "-1");
        builder.push(graph(&[0], &[]), " 7.0");
        builder.build().map_err(|error| error.to_string())
    };
    let named = DatasetBuilder::default().label_names(["10", "unused", "5"]);
    let built = build(named.clone()).unwrap();
    assert_eq!(sketch(&built), TOY);
    assert_eq!(built.label_names(), parse(GIN, options()).label_names());
    assert_eq!(ids(&built), ["1", "2"]);

    let message = build(DatasetBuilder::default()).unwrap_err();
    assert!(message.contains("graph 1: label 2"), "{message}");
    let message = build(named.clone().attribute_names(["x"])).unwrap_err();
    assert!(message.contains("`attribute_names` has 1"), "{message}");
    let message = named.build().unwrap_err().to_string();
    assert!(message.contains("no records"), "{message}");
}

#[test]
fn ids_that_tell_no_records_apart_are_kept_only_when_named() {
    for given in [&["G", "G"][..], &["NULL"], &["1", "1.0"]] {
        let line =
            |id| json!({"graph": {"id": id, "class": "a"}, "nodes": [{"id": 0}], "edges": []});
        let text = String::from_iter(given.iter().map(|id| format!("{}\n", line(id))));
        assert_eq!(ids(&parse(&text, options())), ["1", "2"][..given.len()]);
        assert_eq!(ids(&parse(&text, options().id("id"))), given);
    }
}
