//! A row for each record of a file, written while the file is read.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use gknn_core::RESPONSE_ONE;
use serde::Serialize;

use super::unknown::UnknownLabels;
use crate::Result;
use crate::data::{Classes, Dataset, ReadOptions};
use crate::model::{Model, Outcome};
use crate::output::write_row;

/// What `gknn predict` and `gknn embed` print: a row for each record, in input order.
///
/// ```no_run
/// use gknn_trainer::{data::ReadOptions, explain::Table, model::Model};
///
/// let model = Model::read("model.gknn")?;
/// Table::predictions(&model).probabilities(true).write(
///     "molecules.csv".as_ref(),
///     ReadOptions::default(),
///     &mut std::io::stdout(),
///     &mut |warning| eprintln!("{warning}"),
/// )?;
/// # Ok::<(), gknn_trainer::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Table<'a> {
    model: &'a Model,
    embeds: bool,
    probabilities: bool,
    json: bool,
}

impl<'a> Table<'a> {
    /// Each graph's class, and the model's probability of it.
    pub fn predictions(model: &'a Model) -> Self {
        Self {
            model,
            embeds: false,
            probabilities: false,
            json: false,
        }
    }

    /// Each graph's responses to each mask, summed over its nodes.
    pub fn embeddings(model: &'a Model) -> Self {
        Self {
            embeds: true,
            ..Self::predictions(model)
        }
    }

    /// Whether predictions come with the probability of every class.
    pub fn probabilities(self, probabilities: bool) -> Self {
        Self {
            probabilities,
            ..self
        }
    }

    /// Whether to write one JSON object, and not CSV.
    pub fn json(self, json: bool) -> Self {
        Self { json, ..self }
    }

    /// Reads `data` in batches, in the way that the model's training data was read unless
    /// `options` says otherwise. A record that is skipped as invalid gets a row with only its id.
    ///
    /// # Errors
    /// Those of reading, classifying and writing, possibly after some rows.
    pub fn write(
        self,
        data: &Path,
        options: ReadOptions,
        out: &mut dyn Write,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let options = self.model.read_options(options).classes(Classes::Ignored);
        if self.embeds {
            self.stream(
                &Embeddings {
                    masks: self.model.core().mask_count(),
                },
                data,
                &options,
                out,
                warn,
            )
        } else {
            let rows = Predictions {
                classes: self.model.class_names(),
                probabilities: self.probabilities,
            };
            self.stream(&rows, data, &options, out, warn)
        }
    }

    fn stream(
        self,
        rows: &impl Rows,
        data: &Path,
        options: &ReadOptions,
        out: &mut dyn Write,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let mut unknown = UnknownLabels::new(self.model);
        let mut started = false;
        Dataset::read_in_batches(data, options, warn, &mut |batch| {
            unknown.count(batch);
            // Computed first, so that data which does not suit the model prints nothing.
            let values = rows.compute(self.model, batch)?;
            let ordered = in_input_order(batch, &values);
            let is_first = !std::mem::replace(&mut started, true);
            if self.json {
                Ok(write_json(rows, &ordered, is_first, out)?)
            } else {
                Ok(write_csv(rows, &ordered, is_first, out)?)
            }
        })?;
        if self.json {
            out.write_all(b"\n]}\n")?;
        }
        if let Some(warning) = unknown.warning() {
            warn(&warning);
        }
        Ok(out.flush()?)
    }
}

/// A kind of table. Where a value is `None`, the record was skipped.
trait Rows {
    type Value;
    /// The key of the list of rows in JSON.
    const KEY: &str;

    fn compute(&self, model: &Model, batch: &Dataset) -> Result<Vec<Self::Value>>;
    /// The CSV columns after the id.
    fn columns(&self) -> Vec<String>;
    fn cells<'a>(&'a self, value: &'a Self::Value) -> impl Iterator<Item = Cow<'a, str>>;
    fn object<'a>(&'a self, id: &'a str, value: Option<&'a Self::Value>) -> impl Serialize;
}

type Row<'a, T> = (&'a str, Option<&'a T>);

fn in_input_order<'a, T>(batch: &'a Dataset, values: &'a [T]) -> Vec<Row<'a, T>> {
    let read = batch
        .records
        .iter()
        .zip(values)
        .map(|(record, value)| (record.position, (&*record.id, Some(value))));
    let skipped = batch
        .skipped
        .iter()
        .map(|record| (record.position, (&*record.id, None)));
    let mut rows: Vec<_> = read.chain(skipped).collect();
    rows.sort_by_key(|&(position, _)| position);
    rows.into_iter().map(|(_, row)| row).collect()
}

fn write_csv<R: Rows>(
    rows: &R,
    batch: &[Row<'_, R::Value>],
    is_first: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let columns = rows.columns();
    if is_first {
        write_row(
            &mut table,
            ["id"].into_iter().chain(columns.iter().map(String::as_str)),
        )?;
    }
    for &(id, value) in batch {
        let id = [Cow::Borrowed(id)].into_iter();
        match value {
            Some(value) => write_row(&mut table, id.chain(rows.cells(value)))?,
            None => write_row(&mut table, id.chain(columns.iter().map(|_| "".into())))?,
        }
    }
    table.flush()
}

fn write_json<R: Rows>(
    rows: &R,
    batch: &[Row<'_, R::Value>],
    is_first: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for (index, &(id, value)) in batch.iter().enumerate() {
        if is_first && index == 0 {
            writeln!(out, "{{\"{}\":[", R::KEY)?;
        } else {
            writeln!(out, ",")?;
        }
        serde_json::to_writer(&mut out, &rows.object(id, value))?;
    }
    out.flush()
}

struct Predictions {
    classes: Vec<String>,
    probabilities: bool,
}

impl Rows for Predictions {
    type Value = Outcome;
    const KEY: &str = "predictions";

    fn compute(&self, model: &Model, batch: &Dataset) -> Result<Vec<Outcome>> {
        model.classify(batch)
    }

    fn columns(&self) -> Vec<String> {
        let each = self
            .classes
            .iter()
            .filter(|_| self.probabilities)
            .map(|name| format!("p_{name}"));
        ["class".into(), "confidence".into()]
            .into_iter()
            .chain(each)
            .collect()
    }

    fn cells<'a>(&'a self, outcome: &'a Outcome) -> impl Iterator<Item = Cow<'a, str>> {
        let each = outcome
            .probabilities
            .iter()
            .copied()
            .filter(|_| self.probabilities);
        let numbers = [outcome.confidence()]
            .into_iter()
            .chain(each)
            .map(|value| format!("{:.4}", four_decimals(value)).into());
        [self.classes[outcome.class].as_str().into()]
            .into_iter()
            .chain(numbers)
    }

    fn object<'a>(&'a self, id: &'a str, outcome: Option<&'a Outcome>) -> impl Serialize {
        #[derive(Serialize)]
        struct Object<'a> {
            id: &'a str,
            class: Option<&'a str>,
            confidence: Option<f64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            probabilities: Option<Option<serde_json::Value>>,
        }
        let by_class = |outcome: &Outcome| {
            let values = outcome
                .probabilities
                .iter()
                .map(|&value| four_decimals(value));
            self.classes.iter().zip(values).collect()
        };
        Object {
            id,
            class: outcome.map(|outcome| self.classes[outcome.class].as_str()),
            confidence: outcome.map(|outcome| four_decimals(outcome.confidence())),
            probabilities: self.probabilities.then(|| outcome.map(by_class)),
        }
    }
}

pub(super) fn four_decimals(probability: f32) -> f64 {
    (f64::from(probability) * 1e4).round() / 1e4
}

struct Embeddings {
    masks: usize,
}

impl Rows for Embeddings {
    type Value = Vec<f32>;
    const KEY: &str = "embeddings";

    fn compute(&self, model: &Model, batch: &Dataset) -> Result<Vec<Vec<f32>>> {
        model.for_each_graph(batch, |core, graph, scratch| {
            let mut sums = vec![0u32; self.masks];
            core.classify_with_responses(graph.view(), scratch, |_, mask, response| {
                sums[mask] += u32::from(response)
            })?;
            Ok(sums.into_iter().map(real_response).collect())
        })
    }

    fn columns(&self) -> Vec<String> {
        (0..self.masks).map(|mask| format!("mask_{mask}")).collect()
    }

    fn cells<'a>(&'a self, sums: &'a Vec<f32>) -> impl Iterator<Item = Cow<'a, str>> {
        // Most of a sharp model's sums are zero.
        sums.iter().map(|&sum| {
            if sum == 0.0 {
                "0".into()
            } else {
                sum.to_string().into()
            }
        })
    }

    fn object<'a>(&'a self, id: &'a str, responses: Option<&'a Vec<f32>>) -> impl Serialize {
        #[derive(Serialize)]
        struct Object<'a> {
            id: &'a str,
            responses: Option<&'a Vec<f32>>,
        }
        Object { id, responses }
    }
}

/// One of the core's responses, or a sum of them, on the scale where an exact match is 1.
pub(super) fn real_response(response: u32) -> f32 {
    response as f32 / f32::from(RESPONSE_ONE)
}
