//! Writes datasets as files that can be read again.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::files::{Files, Folder};
use super::{Dataset, Record, tu};
use crate::{Error, OutputFile, Result};

impl Dataset {
    /// Writes each record as a line of node-link JSON, with what was read of it and nothing else.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_json_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        let labels: Vec<String> = self.label_names.iter().map(|name| json(name)).collect();
        let attributes: Vec<String> = self.attribute_names.iter().map(|name| json(name)).collect();
        let mut line = Vec::new();
        for record in &self.records {
            line.clear();
            write!(line, r#"{{"graph":{{"id":{}"#, json(&record.id))?;
            if let Some(class) = record.class {
                write!(line, r#","class":{}"#, json(&self.class_names[class]))?;
            }
            write!(line, r#"}},"nodes":["#)?;
            let mut values = record.graph.attributes.iter();
            for (node, label) in record.graph.labels.iter().enumerate() {
                write!(line, r#"{}{{"id":{node}"#, comma(node))?;
                if let Some(name) = labels.get(usize::from(label.0)) {
                    write!(line, r#","label":{name}"#)?;
                }
                for (name, value) in attributes.iter().zip(&mut values) {
                    write!(line, ",{name}:{value:?}")?;
                }
                line.push(b'}');
            }
            write!(line, r#"],"edges":["#)?;
            for (index, [a, b]) in record.graph.edges.iter().enumerate() {
                write!(line, r#"{}{{"source":{a},"target":{b}}}"#, comma(index))?;
            }
            line.extend(b"]}\n");
            out.write_all(&line)?;
        }
        Ok(())
    }
}

fn json(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}

/// Writes the edges and classes of a dataset as a TU folder. The files take the folder's name.
pub(super) fn unlabeled_tu(dataset: &Dataset, folder: &Path) -> Result<()> {
    let error = |cause| Error::in_file(folder, format_args!("cannot write: {cause}"));
    fs::create_dir_all(folder).map_err(error)?;
    let full_path = fs::canonicalize(folder).map_err(error)?;
    let prefix = full_path.file_name().unwrap_or_default().to_string_lossy();
    let names = ["A", "graph_indicator", "graph_labels"].map(|part| format!("{prefix}_{part}.txt"));
    let present = Folder::list(folder, 0)?;
    let is_foreign = |name: &&String| tu::prefix(name).is_some() && !names.contains(name);
    if let Some(name) = present.names().iter().find(is_foreign) {
        return Err(Error::in_file(
            folder,
            format_args!("{name} belongs to another dataset; name a new folder"),
        ));
    }
    let [edges, indicator, classes] = names.map(|name| OutputFile::new(folder.join(name)));
    let (edges, indicator, classes) = (edges?, indicator?, classes?);
    edges.write_with(|out| {
        let mut first = 1;
        for Record { graph, .. } in &dataset.records {
            for edge in &graph.edges {
                let [a, b] = edge.map(|node| first + usize::from(node));
                writeln!(out, "{a}, {b}\n{b}, {a}")?;
            }
            first += graph.labels.len();
        }
        Ok(())
    })?;
    indicator.write_with(|out| {
        (1..)
            .zip(&dataset.records)
            .try_for_each(|(id, record): (usize, _)| {
                out.write_all(
                    format!("{id}\n")
                        .repeat(record.graph.labels.len())
                        .as_bytes(),
                )
            })
    })?;
    classes.write_with(|out| {
        let mut classes = dataset.records.iter().filter_map(Record::class);
        classes.try_for_each(|class| writeln!(out, "{}", dataset.class_names[class]))
    })
}
