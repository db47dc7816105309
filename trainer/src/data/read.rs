//! Tells the formats apart, and runs the right reader.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::collect::{Collector, EachBatch};
use super::files::{Files, Folder, Zip};
use super::format::{self, Format, ZIP_MAGIC};
use super::names::quoted;
use super::text::Text;
use super::{Dataset, ReadOptions, gin, molecule, network, tu};
use crate::{Error, Result};

impl Dataset {
    /// Reads a file or folder in any supported format; the path `-` is standard input.
    ///
    /// `warn` hears of whatever was left out or simplified.
    ///
    /// # Errors
    /// If the input cannot be read, is ambiguous, has no usable record, or is past a limit.
    pub fn read(path: &Path, options: &ReadOptions, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        read(path, options, warn, None)
    }

    /// Reads as [`Dataset::read`] does, but gives the records to `each` in input order, a few
    /// thousand at a time. Every batch numbers its own labels and classes.
    ///
    /// Only a TU dataset is held in memory as a whole.
    ///
    /// # Errors
    /// Those of [`Dataset::read`] and of `each`, possibly after some batches.
    pub fn read_in_batches(
        path: &Path,
        options: &ReadOptions,
        warn: &mut dyn FnMut(&str),
        each: &mut dyn FnMut(&Dataset) -> Result<()>,
    ) -> Result<()> {
        read(path, options, warn, Some(each)).map(drop)
    }
}

/// Reads the bytes of one file, whatever its format; a TU dataset comes as a zip. For fuzzing.
///
/// # Errors
/// Those of [`Dataset::read`].
#[doc(hidden)]
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Dataset> {
    let ignore = &mut |_: &str| {};
    let mut out = Collector::new(name.into(), options, ignore, None);
    if bytes.starts_with(ZIP_MAGIC) {
        read_files(&mut Zip::new(name, Cursor::new(bytes))?, &mut out)?;
    } else {
        read_text(Text::new(name, bytes), &mut out)?;
    }
    out.finish()
}

fn read<'a>(
    path: &Path,
    options: &'a ReadOptions,
    warn: &'a mut dyn FnMut(&str),
    each: Option<EachBatch<'a>>,
) -> Result<Dataset> {
    let is_standard_input = path == Path::new("-");
    let name = if is_standard_input {
        "standard input".into()
    } else {
        path.display().to_string()
    };
    let mut out = Collector::new(name.clone(), options, warn, each);
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_standard_input {
        read_text(Text::new(name, io::stdin().lock()), &mut out)?;
    } else if path.is_dir() {
        let mut files = Folder::list(path, 0)?;
        if !files.names().iter().any(|name| tu::prefix(name).is_some()) {
            files = Folder::list(path, 2)?;
        }
        read_files(&mut files, &mut out)?;
    } else {
        let error = |cause| Error::in_file(path, cause);
        let mut file = File::open(path).map_err(error)?;
        let mut start = Vec::new();
        file.by_ref()
            .take(ZIP_MAGIC.len() as u64)
            .read_to_end(&mut start)
            .map_err(error)?;
        let siblings = || Folder::list(path.parent().unwrap_or(Path::new("")), 0);
        if start == ZIP_MAGIC {
            read_files(&mut Zip::new(&name, io::BufReader::new(file))?, &mut out)?;
        } else if let Some(prefix) = tu::prefix(&file_name)
            && let Ok(mut files) = siblings()
            && files
                .names()
                .iter()
                .filter(|name| tu::prefix(name) == Some(prefix))
                .count()
                > 1
        {
            tu::read(&mut files, prefix, &mut out)?;
        } else {
            read_text(Text::new(name, Cursor::new(start).chain(file)), &mut out)?;
        }
    }
    out.finish()
}

fn read_text(mut text: Text, out: &mut Collector) -> Result<()> {
    let head = text.head()?;
    match format::detect(&text.name, &head).map_err(|cause| out.error(cause))? {
        Format::Gin => gin::read(text, out),
        Format::Table => molecule::table::read(text, &head, out),
        Format::Sdf => molecule::sdf::read(text, out),
        Format::Network(syntax) => {
            let mut reader = network::Reader::new(out);
            reader.add(text, syntax, None)?;
            reader.finish()
        }
    }
}

/// Reads a folder or a zip.
fn read_files(files: &mut dyn Files, out: &mut Collector) -> Result<()> {
    if let Some(prefix) = tu::find(files).map_err(|cause| out.error(cause))? {
        return tu::read(files, &prefix, out);
    }
    let names = files.names().to_vec();
    if names
        .iter()
        .any(|name| name == "[Content_Types].xml" || name == "mimetype")
    {
        return Err(out.error("this is a workbook or document; save its table as CSV"));
    }
    let mut graph_files = Vec::from_iter(
        names
            .iter()
            .enumerate()
            .filter(|(_, name)| format::is_network_file(name)),
    );
    graph_files.sort_by_cached_key(|(_, name)| format::file_order(name));
    let Some((_, first)) = graph_files.first() else {
        return match names.len() {
            1 => read_text(files.open(0)?, out),
            _ => Err(out.error("there is no TU dataset here, and no .graphml, .json or .jsonl file; name the file to read")),
        };
    };
    // Folders such as `train/` and `test/` above the classes must not be mixed unnoticed.
    let above_class = |name: &str| name.rsplitn(3, '/').nth(2).map(str::to_owned);
    if let Some((_, other)) = graph_files
        .iter()
        .find(|(_, name)| above_class(name) != above_class(first))
    {
        return Err(out.error(format_args!(
            "{} and {} are in separate collections; name the folder that has one subfolder per class",
            quoted(first),
            quoted(other)
        )));
    }
    let mut reader = network::Reader::new(out);
    for (index, name) in graph_files {
        let mut text = files.open(index)?;
        let head = text.head()?;
        let syntax = format::network_syntax(name, &head);
        reader.add(text, syntax, Some(name))?;
    }
    reader.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, options: ReadOptions) -> Result<Dataset> {
        read_bytes("data", text.as_bytes(), &options)
    }

    fn attributes_after(trained: &str, new: &str, options: ReadOptions) -> Result<Vec<f32>> {
        let graph = |node| format!(r#"{{"class":1,"nodes":[{node}],"edges":[]}}"#);
        let columns = parse(&graph(trained), ReadOptions::default())?.columns;
        let dataset = parse(&graph(new), options.or_remembered(&columns))?;
        assert_eq!(dataset.attribute_names, columns.node_attributes);
        Ok(dataset.records[0].graph.attributes.clone())
    }

    #[test]
    fn a_model_gets_its_attributes_in_its_own_order() {
        let read = |new| attributes_after(r#"{"x":0,"y":0}"#, new, ReadOptions::default());
        assert_eq!(
            read(r#"{"z":3,"y":2,"label":"a","x":1}"#).unwrap(),
            [1.0, 2.0]
        );
        assert_eq!(read(r#"{"pos":[1,2]}"#).unwrap(), [1.0, 2.0]);
        assert!(
            read(r#"{"b":2,"a":1}"#)
                .unwrap_err()
                .to_string()
                .contains("--node-attributes")
        );
        let renamed = ReadOptions::default().node_attributes(["a", "b"]);
        assert_eq!(
            attributes_after(r#"{"x":0,"y":0}"#, r#"{"b":2,"a":1}"#, renamed).unwrap(),
            [1.0, 2.0]
        );
    }

    #[test]
    fn remembered_columns_settle_doubts_and_yield_where_they_are_absent() {
        let table = "from,to,a,b,key\nCC,CCO,0,1,k1\nCN,CCN,1,0,k2\n";
        let trained = parse(
            table,
            ReadOptions::default().smiles("to").target("b").id("key"),
        )
        .unwrap();
        let remembered = || ReadOptions::default().or_remembered(&trained.columns);
        assert_eq!(parse(table, remembered()).unwrap(), trained);
        let other = parse("SMILES,class\nCCO,1\n", remembered()).unwrap();
        assert_eq!(other.label_names, ["CH2", "CH3", "OH"]);
        assert_eq!(other.records[0].id, "1");
    }

    #[test]
    fn records_that_share_a_value_share_a_group() {
        let table = "smiles,y,series\nC,0,1\nN,1,b\nO,0,1.0\nS,1,\n";
        let dataset = parse(table, ReadOptions::default().group("Series")).unwrap();
        let groups = Vec::from_iter(dataset.records.iter().map(|record| record.group));
        assert_eq!(groups, [Some(0), Some(1), Some(0), None]);
    }
}
