//! Whatever a reader accepts is a valid dataset, and comes back the same from JSON Lines.
//!
//! An input is a byte of options and then a file, or several files with [`BREAK`] between them.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use gknn_trainer::data::{Classes, Dataset, ReadOptions, read_bytes};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A form feed, which ends one file of a zip and starts the next.
pub(crate) const BREAK: u8 = 0x0C;

pub fn tu(input: &[u8]) {
    let parts = [
        "A",
        "graph_indicator",
        "graph_labels",
        "node_labels",
        "node_attributes",
        "graph_attributes",
        "edge_labels",
    ];
    check(
        "toy.zip",
        input,
        &parts.map(|part| format!("toy/toy_{part}.txt")),
    );
}

pub fn gin(input: &[u8]) {
    check("toy.txt", input, &[]);
}

pub fn smiles(input: &[u8]) {
    check("toy.csv", input, &[]);
}

pub fn sdf(input: &[u8]) {
    check("toy.sdf", input, &[]);
}

pub fn graph_files(input: &[u8]) {
    check(
        "toy",
        input,
        &["a/1.json", "b/1.graphml", "b/2.jsonl"].map(String::from),
    );
}

fn check(name: &str, input: &[u8], members: &[String]) {
    let Some((&flags, content)) = input.split_first() else {
        return;
    };
    let is_set = |bit: u8| flags >> bit & 1 == 1;
    let classes = [
        Classes::Required,
        Classes::Optional,
        Classes::Ignored,
        Classes::Required,
    ];
    let mut options = ReadOptions::default()
        .classes(classes[usize::from(flags & 3)])
        .skip_invalid(is_set(2));
    let changes: [fn(ReadOptions) -> ReadOptions; 5] = [
        |options| options.target("class"),
        |options| options.node_attributes(["all"]),
        |options| options.node_label("none"),
        |options| options.node_label("element"),
        |options| options.group("id"),
    ];
    for (_, change) in (3..).zip(changes).filter(|&(bit, _)| is_set(bit)) {
        options = change(options);
    }
    let read = if members.is_empty() || !content.contains(&BREAK) {
        read_bytes(name, content, &options)
    } else {
        read_bytes(name, &zipped(members, content), &options)
    };
    match read {
        Ok(dataset) => {
            check_valid(&dataset, classes[usize::from(flags & 3)]);
            check_round_trip(&dataset);
        }
        Err(error) => assert!(error.to_string().contains("toy"), "no place in: {error}"),
    }
}

fn zipped(members: &[String], content: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, file) in members.iter().zip(content.split(|&byte| byte == BREAK)) {
        if !file.is_empty() {
            zip.start_file(name, stored).unwrap();
            zip.write_all(file).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn width(dataset: &Dataset) -> usize {
    let graph = dataset.records()[0].graph().view();
    graph.attributes().len() / graph.labels().len()
}

fn check_valid(dataset: &Dataset, classes: Classes) {
    for names in [dataset.class_names(), dataset.label_names()] {
        assert_eq!(BTreeSet::from_iter(names).len(), names.len(), "{names:?}");
    }
    for record in dataset.records() {
        // Viewing checks the edges and the attributes.
        let graph = record.graph().view();
        let highest = graph.labels().iter().max().expect("a graph has no nodes");
        assert!(usize::from(highest.0) < dataset.label_names().len().max(1));
        assert_eq!(
            graph.attributes().len(),
            graph.labels().len() * width(dataset)
        );
        match record.class() {
            Some(class) => {
                assert!(class < dataset.class_names().len() && classes != Classes::Ignored)
            }
            None => assert_ne!(classes, Classes::Required),
        }
    }
    assert!(!dataset.summary().to_string().is_empty());
}

fn check_round_trip(dataset: &Dataset) {
    if dataset.records().is_empty() {
        return;
    }
    let mut lines = Vec::new();
    dataset.write_json_lines(&mut lines).unwrap();
    let text = String::from_utf8(lines).unwrap();
    // Unless it is named, a field whose values tell no records apart is not taken for the id.
    let options = ReadOptions::default().classes(Classes::Optional).id("id");
    let options = options.node_attributes([if width(dataset) == 0 { "none" } else { "all" }]);
    let again = read_bytes("again.jsonl", text.as_bytes(), &options);
    let again = again.unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut lines = Vec::new();
    again.write_json_lines(&mut lines).unwrap();
    assert_eq!(String::from_utf8(lines).unwrap(), text);
    for (first, second) in dataset.records().iter().zip(again.records()) {
        let [first, second] = [first, second].map(|record| record.graph().view());
        assert_eq!(first.edges(), second.edges());
        assert_eq!(first.attributes(), second.attributes());
    }
}
