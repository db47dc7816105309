//! A model's responses on a dataset, from which the page and the JSON are both made.

use std::io::Write;

use super::ranking::Ranking;
use super::responses::Reading;
use super::unknown::UnknownLabels;
use super::{ModelSummary, Page, counted, json, listed};
use crate::data::{Dataset, same_name};
use crate::model::Model;
use crate::{Error, Result};

/// What `gknn explain` finds: which masks matter on a dataset, and where they respond.
#[derive(Debug)]
#[must_use]
pub struct Explanation<'a> {
    pub(super) model: &'a Model,
    pub(super) data: &'a Dataset,
    pub(super) summary: ModelSummary,
    pub(super) readings: Vec<Reading>,
    /// Each record's true class as one of the model's, if it has one.
    pub(super) classes: Vec<Option<usize>>,
    pub(super) ranking: Ranking,
    /// The record whose class is to be explained.
    pub(super) chosen: Option<usize>,
    pub(super) top: usize,
}

impl<'a> Explanation<'a> {
    /// How many masks a page shows with examples, unless [`Explanation::top`] says otherwise.
    pub const DEFAULT_TOP: usize = 12;

    /// Runs the model on `data`, which needs no classes, and ranks the masks.
    ///
    /// `warn` hears of classes and labels that the model does not know.
    ///
    /// # Errors
    /// If the data lacks the labels or attributes that the model reads.
    pub fn new(model: &'a Model, data: &'a Dataset, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        let (summary, readings) = (ModelSummary::new(model), Reading::of_each(model, data)?);
        let mut unknown = UnknownLabels::new(model);
        unknown.count(data);
        if let Some(warning) = unknown.warning() {
            warn(&warning);
        }
        let find = |name: &String| {
            summary
                .classes
                .iter()
                .position(|known| same_name(known, name))
        };
        let known: Vec<Option<usize>> = data.class_names.iter().map(find).collect();
        let classes: Vec<Option<usize>> = data
            .records
            .iter()
            .map(|record| known[record.class?])
            .collect();
        let strangers = data
            .records
            .iter()
            .filter(|record| record.class.is_some_and(|class| known[class].is_none()))
            .count();
        if strangers > 0 {
            warn(&format!(
                "the ranking leaves out {} with a class that the model lacks ({}); its classes are {}",
                counted(strangers, "graph"),
                listed(data.class_names.iter().filter(|name| find(name).is_none())),
                listed(&summary.classes),
            ));
        }
        let ranking = Ranking::new(model, &readings, &classes);
        Ok(Self {
            model,
            data,
            summary,
            readings,
            classes,
            ranking,
            chosen: None,
            top: Self::DEFAULT_TOP,
        })
    }

    /// Also explains the class of the graph with this id, and limits the JSON's graphs to it.
    ///
    /// `warn` hears if several graphs have the id. The first is then taken.
    ///
    /// # Errors
    /// If no graph has the id.
    pub fn graph(self, id: &str, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        let (id, records) = (id.trim(), &self.data.records);
        let found: Vec<usize> = (0..records.len())
            .filter(|&index| records[index].id == id)
            .collect();
        match found.len() {
            0 if self.data.skipped.iter().any(|record| record.id == id) => {
                return Err(Error::input(format_args!(
                    "graph {id:?} could not be read, so it has no class to explain"
                )));
            }
            0 => {
                return Err(Error::input(format_args!(
                    "no graph has the id {id:?}; the ids are those that `gknn predict` prints: {}",
                    listed(records.iter().map(|record| &record.id)),
                )));
            }
            1 => {}
            count => warn(&format!(
                "{count} graphs have the id {id:?}, and the first is explained; --id can name another source of ids"
            )),
        }
        Ok(Self {
            chosen: Some(found[0]),
            ..self
        })
    }

    /// How many of the top masks the page shows with examples. The others are only drawn.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Draws the masks and their examples.
    ///
    /// # Errors
    /// None that [`Explanation::new`] did not already report.
    pub fn page(&self) -> Result<Page> {
        Page::new(self, None)
    }

    /// Writes what `gknn explain --json` prints: the ranked masks, and each node's responses.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        json::write(self, out)
    }

    /// Whether any graph has a true class that the model knows.
    pub(super) fn has_classes(&self) -> bool {
        self.classes.iter().any(Option::is_some)
    }

    /// A record's true class, spelled as the model spells it if it is one of the model's.
    pub(super) fn true_class(&self, index: usize) -> Option<&str> {
        let known = self.classes[index].map(|class| &*self.summary.classes[class]);
        known.or(self.data.records[index]
            .class
            .map(|class| &*self.data.class_names[class]))
    }

    /// The label of each of a record's nodes, unless the data has none.
    pub(super) fn label_names(&self, index: usize) -> Option<Vec<&str>> {
        let labels = self.data.records[index].graph.labels.iter();
        labels
            .map(|label| {
                self.data
                    .label_names
                    .get(usize::from(label.0))
                    .map(String::as_str)
            })
            .collect()
    }
}
