//! Tells a file's format from how it starts.

use super::network::Syntax;

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub(super) enum Format {
    Gin,
    /// Rows with a column of SMILES.
    Table,
    Sdf,
    Network(Syntax),
}

/// The format of the file `name`, which starts with `head`.
pub(super) fn detect(name: &str, head: &str) -> Result<Format, &'static str> {
    let mut lines = lines(head);
    let Some(first) = lines.next() else {
        return Err("there are no records: the input is empty");
    };
    // In a CSV file, a structure in a quoted cell has more than two lines before its counts.
    let is_counts = |line: &str| line.ends_with("V2000") || line.ends_with("V3000");
    let has_counts = self::lines(head).take(4).any(is_counts)
        && !self::lines(head).take(2).any(|line| line.contains(",\""));
    if has_counts || has_extension(name, &["sdf", "sd", "mol"]) {
        return Ok(Format::Sdf);
    }
    if first.starts_with('<') && head.contains("<graph")
        || first.starts_with('{')
        || is_json_list(head)
        || has_graph_line(head)
        || is_network_file(name)
    {
        return Ok(Format::Network(network_syntax(name, head)));
    }
    if head.starts_with("\x1f\u{fffd}") || head.as_bytes().starts_with(ZIP_MAGIC) {
        return Err("this is compressed; unpack it first");
    }
    // One stray zero byte spoils a record at most.
    if first.contains('\0') || head.matches('\0').count() > 1 + head.len() / 1_000 {
        return Err("this is not text in UTF-8, nor a zip, so it is no dataset that gknn reads");
    }
    let is_count = |word: &str| word.parse::<u128>().is_ok();
    if is_count(first)
        && lines
            .next()
            .is_none_or(|line| line.split_whitespace().take(1).all(is_count))
    {
        return Ok(Format::Gin);
    }
    Ok(Format::Table)
}

/// The syntax of a file that is known to hold GraphML or JSON.
pub(super) fn network_syntax(name: &str, head: &str) -> Syntax {
    let start = head.trim_start();
    if is_json_list(head) {
        Syntax::Json
    } else if has_graph_line(head) || has_extension(name, &["jsonl", "ndjson"]) {
        Syntax::JsonLines
    } else if start.starts_with('<') || has_extension(name, &["graphml"]) {
        Syntax::GraphMl
    } else if lines(head).nth(1).is_none() && !start.is_empty() {
        // The first line may be longer than the head.
        Syntax::JsonLines
    } else {
        Syntax::Json
    }
}

/// Whether a file in a folder is one to read graphs from.
pub(super) fn is_network_file(name: &str) -> bool {
    has_extension(name, &["graphml", "json", "jsonl", "ndjson"])
}

/// A key that sorts `2.json` before `10.json`.
pub(super) fn file_order(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        (
            if run[0].is_ascii_digit() {
                run.len()
            } else {
                usize::MAX
            },
            run,
        )
    })
    .collect()
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let found = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions
        .iter()
        .any(|extension| extension.eq_ignore_ascii_case(found))
}

fn lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
}

fn is_json_list(head: &str) -> bool {
    head.trim_start()
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with(['{', ']']))
}

/// Whether some line holds a whole graph in JSON.
fn has_graph_line(head: &str) -> bool {
    lines(head).any(|line| {
        line.ends_with('}')
            && line
                .split_once("\"nodes\"")
                .is_some_and(|(before, after)| before.contains('{') && after.contains('['))
    })
}
