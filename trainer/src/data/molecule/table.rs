//! CSV and its kin, with a column of SMILES.

use std::io::{self, Read};

use csv::StringRecord;
use rayon::prelude::*;

use super::layout::{Layout, csv_reader, filled, is_smiles};
use super::{Labels, smiles};
use crate::data::choose::RecordFields;
use crate::data::collect::Collector;
use crate::data::limits::{self, MAX_MOLECULE_BYTES};
use crate::data::names::with_decimal_point;
use crate::data::plain::Plain;
use crate::data::raw::{Chunk, RawRecord};
use crate::data::text::{Place, Text};
use crate::{Error, Result};

/// A row, and the line on which it starts.
type Row = (usize, StringRecord);

pub(in crate::data) fn read(text: Text, head: &str, out: &mut Collector) -> Result<()> {
    let layout =
        Layout::find(&text.name, head, &mut out.chooser).map_err(|cause| out.error(cause))?;
    let labels = Labels::choose(&mut out.chooser).map_err(|cause| out.error(cause))?;
    let mut reader = csv_reader(
        layout.separator,
        Lines {
            text,
            line: io::Cursor::default(),
            first_line: None,
            row_bytes: 0,
        },
    );
    let mut table = Table {
        name: reader.get_ref().text.name.clone(),
        layout,
        labels,
        fields: None,
    };
    let mut chunk = Chunk::new();
    let mut row = StringRecord::new();
    let mut leading_rows = table.layout.leading_rows;
    while reader.read_record(&mut row).map_err(Error::input)? {
        let lines = reader.get_mut();
        let line_number = lines.first_line.take().unwrap_or(0);
        lines.row_bytes = 0;
        if filled(&row) == 0 {
            continue;
        }
        if table.swallows_rows(&row) {
            let place = Place(&table.name, line_number);
            return Err(Error::input(format_args!(
                "{place}: a quotation mark is not closed, and takes in the rows below"
            )));
        }
        // Files that were joined repeat their header.
        if leading_rows > 0 || row.iter().map(str::trim).eq(&table.layout.names) {
            leading_rows = leading_rows.saturating_sub(1);
            continue;
        }
        // A clone would keep the spare capacity of the longest row so far.
        let bytes = row.as_slice().len() + size_of::<usize>() * row.len();
        let mut kept = StringRecord::with_capacity(row.as_slice().len(), row.len());
        match table.layout.separator {
            b';' => row
                .iter()
                .for_each(|cell| kept.push_field(&with_decimal_point(cell.trim()))),
            _ => kept.extend(&row),
        }
        if let Some(rows) = chunk.push((line_number, kept), bytes) {
            table.convert(&rows, out)?;
        }
    }
    table.convert(&chunk.take(), out)
}

struct Table {
    name: String,
    layout: Layout,
    labels: Labels,
    /// Chosen by the first rows.
    fields: Option<RecordFields>,
}

impl Table {
    /// Whether a cell of several lines holds what was meant as further rows.
    fn swallows_rows(&self, row: &StringRecord) -> bool {
        let Layout {
            separator,
            names,
            smiles,
            ..
        } = &self.layout;
        let is_row = |line: &str| {
            let cells = || line.split(char::from(*separator));
            cells().count() >= names.len() && cells().nth(*smiles).is_some_and(is_smiles)
        };
        row.as_slice().contains('\n') && row.iter().any(|cell| cell.lines().skip(1).any(is_row))
    }

    fn convert(&mut self, rows: &[Row], out: &mut Collector) -> Result<()> {
        let Layout {
            names,
            smiles,
            separator,
            ..
        } = &self.layout;
        if rows.is_empty() {
            return Ok(());
        }
        let fields = match self.fields {
            Some(fields) => fields,
            None => {
                let plain = Plain::from_sample(
                    names,
                    rows.len(),
                    |row, column| rows[row].1.get(column),
                    Some(*smiles),
                );
                let fields = out.chooser.record_fields("column", names, plain);
                *self
                    .fields
                    .insert(fields.map_err(|cause| out.error(cause))?)
            }
        };
        let convert = |(_, row): &Row| {
            // In a `.smi` file, the name is the rest of the line.
            let overflows = *separator != b' '
                && row
                    .iter()
                    .skip(names.len())
                    .any(|cell| !cell.trim().is_empty());
            let graph = if overflows {
                Err(format!(
                    "{} cells in a table of {} columns; a cell that holds the separator needs quotation marks",
                    row.len(),
                    names.len()
                ))
            } else {
                smiles::graph(row.get(*smiles).unwrap_or(""), self.labels)
            };
            RawRecord::new(graph, fields, |column| row.get(column))
        };
        let records: Vec<RawRecord> = rows.par_iter().map(convert).collect();
        rows.iter()
            .zip(records)
            .try_for_each(|(row, record)| out.push(Place(&self.name, row.0), record))
    }
}

/// Gives the CSV parser a line at a time, so that each row's line and size are known.
struct Lines<'a> {
    text: Text<'a>,
    line: io::Cursor<Vec<u8>>,
    /// Where the row that is being read starts.
    first_line: Option<usize>,
    row_bytes: usize,
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.line.read(buffer)?;
        let advance = if self.first_line.is_some() {
            Text::advance
        } else {
            Text::advance_past_blanks
        };
        if count > 0 || !advance(&mut self.text).map_err(io::Error::other)? {
            return Ok(count);
        }
        let place = Place(
            &self.text.name,
            *self.first_line.get_or_insert(self.text.line_number),
        );
        self.row_bytes += self.text.line().len() + 1;
        limits::check(
            self.row_bytes,
            MAX_MOLECULE_BYTES,
            "bytes in a row; is a quotation mark not closed?",
        )
        .map_err(|cause| io::Error::other(format!("{place}: {cause}")))?;
        self.line = io::Cursor::new([self.text.line().as_bytes(), b"\n"].concat());
        self.line.read(buffer)
    }
}
