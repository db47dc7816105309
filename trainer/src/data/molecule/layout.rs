//! Finds a table's separator, header and SMILES column from its first rows.

use csv::StringRecord;
use rustc_hash::FxHashSet;

use super::{Labels, smiles};
use crate::data::choose::{Chooser, folded};
use crate::data::format::has_extension;
use crate::data::limits::{self, MAX_COLUMNS};
use crate::data::names::listed;

const SAMPLE_ROWS: usize = 100;

pub(super) struct Layout {
    pub separator: u8,
    /// The rows to pass over, the header among them. Blank rows do not count.
    pub leading_rows: usize,
    /// From the header, or else `1`, `2` and so on.
    pub names: Vec<String>,
    pub smiles: usize,
}

pub(super) fn csv_reader<R: std::io::Read>(separator: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The number of cells that are not blank.
pub(super) fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(super) fn is_smiles(cell: &str) -> bool {
    smiles::graph(cell, Labels::None).is_ok()
}

impl Layout {
    /// The layout of the file `name`, which starts with `head`.
    pub fn find(name: &str, head: &str, chooser: &mut Chooser) -> Result<Self, String> {
        let (separator, rows, width) = split(name, head);
        limits::check(
            rows.iter().map(StringRecord::len).fold(0, usize::max),
            MAX_COLUMNS,
            "columns",
        )?;
        // A number names a column of a table that has no header.
        let wanted = chooser
            .smiles_name()
            .filter(|name| name.parse::<usize>().is_err());
        let is_exact = |cell: &str| {
            wanted
                .into_iter()
                .chain(["smiles"])
                .any(|name| folded(cell).eq(folded(name)))
        };
        let mentions_smiles = |cell: &str| cell.to_lowercase().contains("smiles");
        // A title fills one cell, even where a spreadsheet pads it to the table's width.
        let is_full = |row: &StringRecord| row.len() >= width && filled(row) >= width.min(2);
        let by_name = rows
            .iter()
            .position(|row| row.iter().any(is_exact) && (is_full(row) || row.len() == width));
        let header = by_name
            .or_else(|| rows.iter().position(is_full))
            .unwrap_or(0);
        let Some(header_row) = rows.get(header) else {
            return Err("there are no records".into());
        };

        let mut names = Vec::from_iter(header_row.iter().map(|name| name.trim().to_owned()));
        let is_named = by_name.is_some() || header_row.iter().any(mentions_smiles);
        let by_content = || smiles_columns(&rows[header..], names.len());
        let mut candidates =
            Vec::from_iter((0..names.len()).filter(|&column| is_exact(&names[column])));
        if candidates.is_empty() {
            candidates = by_content();
            if candidates
                .iter()
                .any(|&column| mentions_smiles(&names[column]))
                || candidates.is_empty()
            {
                candidates = Vec::from_iter(
                    (0..names.len()).filter(|&column| mentions_smiles(&names[column])),
                );
            }
        }
        let has_header = is_named || !candidates.iter().any(|&column| is_smiles(&names[column]));
        if !has_header {
            names = (1..=names.len()).map(|column| column.to_string()).collect();
        }
        let smiles = match (
            chooser.named("--smiles", |columns| &columns.smiles, "column", &names)?,
            &candidates[..],
        ) {
            (Some(column), _) | (None, &[column]) => column,
            (None, []) => {
                return Err(format!(
                    "this is not TU, GIN, SDF, GraphML or JSON, and as a table it has no plain column of SMILES among {}; name one with --smiles",
                    listed(&names)
                ));
            }
            (None, several) => {
                let several = listed(several.iter().map(|&column| &names[column]));
                return Err(format!(
                    "the SMILES could be in any of {several}; choose with --smiles"
                ));
            }
        };
        chooser.made.smiles = Some(names[smiles].clone());
        let leading_rows = if has_header {
            header + 1
        } else {
            // Rows that merely have fewer cells are records too.
            rows.iter()
                .position(|row| row.get(smiles).is_some_and(is_smiles))
                .unwrap_or(0)
                .min(header)
        };
        Ok(Self {
            separator,
            leading_rows,
            names,
            smiles,
        })
    }
}

/// The separator that gives the most rows of one width; the rows; and that width.
fn split(name: &str, head: &str) -> (u8, Vec<StringRecord>, usize) {
    let separators: &[u8] = if has_extension(name, &["smi", "smiles"]) {
        b" |,;\t"
    } else {
        b"|,;\t"
    };
    let attempts = separators.iter().map(|&separator| {
        let rows = csv_reader(separator, head.as_bytes())
            .into_records()
            .map_while(Result::ok);
        let rows = Vec::from_iter(rows.filter(|row| filled(row) > 0).take(SAMPLE_ROWS));
        let count = |width| rows.iter().filter(|row| row.len() == width).count();
        let (count, width) = rows
            .iter()
            .map(|row| (count(row.len()), row.len()))
            .max()
            .unwrap_or((0, 1));
        // The bars of CXSMILES are not in the header.
        let splits = width > 1 && (separator != b'|' || count == rows.len());
        (
            if splits {
                count
            } else {
                usize::from(separator == b',')
            },
            splits,
            (separator, rows, width),
        )
    });
    attempts
        .max_by_key(|&(score, splits, _)| (splits, score))
        .expect("there are separators")
        .2
}

/// The columns that hold mostly SMILES. Classes such as `N` or `CI` read as SMILES too, so a column
/// with few values counts only if there is no other.
fn smiles_columns(rows: &[StringRecord], width: usize) -> Vec<usize> {
    let molecules = |column| {
        rows.iter()
            .filter_map(move |row| row.get(column))
            .filter(|cell| is_smiles(cell))
    };
    let columns =
        Vec::from_iter((0..width).filter(|&column| 2 * molecules(column).count() >= rows.len()));
    let varies = |&column: &usize| 2 * FxHashSet::from_iter(molecules(column)).len() >= rows.len();
    let varied = Vec::from_iter(columns.iter().copied().filter(varies));
    if varied.is_empty() { columns } else { varied }
}
