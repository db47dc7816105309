//! Gathers the readers' records into datasets, under the same rules for every format.

use std::fmt::Display;
use std::mem::take;

use gknn_core::Label;
use rustc_hash::FxHashMap;

use super::choose::Chooser;
use super::dataset::Skipped;
use super::limits::{self, BATCH_BYTES, BATCH_RECORDS, MAX_CLASSES, MAX_LABELS, MAX_NAME_BYTES};
use super::names::{self, canonical_name, counted, is_missing, listed, quoted};
use super::raw::{Dropped, RawGraph, RawRecord};
use super::{Classes, Dataset, Graph, ReadOptions, Record};
use crate::{Error, Result};

/// Unreadable records are reported one by one up to this many, and then only counted.
const REPORTED_RECORDS: usize = 20;

/// Takes each batch of records.
pub(super) type EachBatch<'a> = &'a mut dyn FnMut(&Dataset) -> Result<()>;

/// Where a reader puts its records.
pub(super) struct Collector<'a> {
    /// The input, as messages call it.
    source: String,
    options: &'a ReadOptions,
    pub chooser: Chooser<'a>,
    warn: &'a mut dyn FnMut(&str),
    /// Without it, all records go into one dataset.
    each: Option<EachBatch<'a>>,
    batch: Batch,
    groups: Numbering,
    dropped: Dropped,
    seen: usize,
    invalid: usize,
    classless: usize,
    groupless: usize,
    has_edges: bool,
    are_classes_checked: bool,
}

#[derive(Default)]
struct Batch {
    records: Vec<Record>,
    skipped: Vec<Skipped>,
    classes: Numbering,
    labels: Numbering,
    bytes: usize,
}

impl<'a> Collector<'a> {
    pub fn new(
        source: String,
        options: &'a ReadOptions,
        warn: &'a mut dyn FnMut(&str),
        each: Option<EachBatch<'a>>,
    ) -> Self {
        Self {
            source,
            options,
            chooser: Chooser::new(options),
            warn,
            each,
            batch: Batch::default(),
            groups: Numbering::default(),
            dropped: Dropped::default(),
            seen: 0,
            invalid: 0,
            classless: 0,
            groupless: 0,
            has_edges: false,
            are_classes_checked: false,
        }
    }

    /// A fault of the input as a whole.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(format_args!("{}: {cause}", self.source))
    }

    pub fn skips_invalid(&self) -> bool {
        self.options.skip_invalid
    }

    fn warn(&mut self, message: impl Display) {
        (self.warn)(&format!("{}: {message}", self.source));
    }

    /// Adds the next record, which was found at `place`.
    pub fn push(&mut self, place: impl Display, record: RawRecord) -> Result<()> {
        for warning in take(&mut self.chooser.warnings) {
            self.warn(warning);
        }
        let position = self.seen;
        self.seen += 1;
        let RawRecord {
            mut id,
            class,
            group,
            graph,
        } = record;
        if id.is_empty() {
            id = self.seen.to_string();
        }
        self.batch.bytes += id.len();
        let graph = graph.and_then(|graph| {
            check_name("class", &class)?;
            graph
                .labels
                .iter()
                .try_for_each(|label| match label.trim() {
                    "" => Err("a node's label is empty".into()),
                    _ => check_name("node label", label),
                })?;
            Ok(graph)
        });
        match graph {
            Err(fault) => {
                self.reject(place, &fault)?;
                self.batch.skipped.push(Skipped { id, position });
            }
            Ok(_) if is_missing(&class) && self.options.classes == Classes::Required => {
                self.classless += 1;
            }
            Ok(graph) => {
                let at_place = |cause| Error::input(format_args!("{place}: {cause}"));
                let graph = self.number_labels(graph).map_err(at_place)?;
                let class = (!is_missing(&class)).then(|| self.batch.classes.number(&class));
                let group = (!is_missing(&group)).then(|| self.groups.number(&group));
                self.groupless += usize::from(group.is_none() && self.options.group.is_some());
                self.has_edges |= !graph.edges.is_empty();
                self.batch.records.push(Record {
                    id,
                    position,
                    graph,
                    class,
                    group,
                });
                if let Err(cause) = limits::check(self.batch.classes.len(), MAX_CLASSES, "classes")
                {
                    self.refuse_measurements()?;
                    return Err(at_place(format!("{cause}; name the class with --target")));
                }
            }
        }
        let count = self.batch.records.len() + self.batch.skipped.len();
        if count >= BATCH_RECORDS || self.batch.bytes >= BATCH_BYTES {
            self.hand_over()?;
        }
        Ok(())
    }

    fn reject(&mut self, place: impl Display, fault: &str) -> Result<()> {
        if !self.options.skip_invalid {
            let way_out = "mend it, or pass --skip-invalid to leave such records out";
            return Err(Error::input(format_args!("{place}: {fault}; {way_out}")));
        }
        self.invalid += 1;
        if self.invalid <= REPORTED_RECORDS {
            (self.warn)(&format!("{place}: {fault}; left out"));
        }
        Ok(())
    }

    fn number_labels(&mut self, raw: RawGraph) -> Result<Graph, String> {
        let RawGraph {
            nodes,
            labels: names,
            edges,
            attributes,
            dropped,
        } = raw;
        let mut labels = vec![Label(0); nodes];
        for (label, name) in labels.iter_mut().zip(names.iter()) {
            *label = Label(self.batch.labels.number(name) as u16);
        }
        limits::check(self.batch.labels.len(), MAX_LABELS, "node labels")
            .map_err(|cause| cause + "; name a property with fewer values with --node-label")?;
        self.dropped.directions |= dropped.directions;
        self.dropped.repeats |= dropped.repeats;
        self.dropped.loops |= dropped.loops;
        self.dropped.edge_labels |= dropped.edge_labels;
        self.batch.bytes += 2 * nodes + 4 * (edges.len() + attributes.len());
        Ok(Graph {
            labels,
            edges,
            attributes,
        })
    }

    fn refuse_measurements(&self) -> Result<()> {
        let values = &self.batch.classes.spellings;
        let records = self
            .batch
            .records
            .iter()
            .filter(|record| record.class.is_some())
            .count();
        if !names::is_continuous(values.iter().map(String::as_str), records) {
            return Ok(());
        }
        Err(self.error(format_args!(
            "{} is continuous ({}), and gknn predicts classes; sort its values into classes, or name another --target",
            quoted(self.chooser.made.target.as_deref().unwrap_or("class")),
            listed(values),
        )))
    }

    /// Passes on the records so far, if the caller asked for batches.
    fn hand_over(&mut self) -> Result<()> {
        if self.each.is_none() || self.batch.records.len() + self.batch.skipped.len() == 0 {
            return Ok(());
        }
        self.check_classes()?;
        let batch = self.take_dataset();
        self.each.as_mut().map_or(Ok(()), |each| each(&batch))
    }

    fn take_dataset(&mut self) -> Dataset {
        let Batch {
            mut records,
            skipped,
            classes,
            labels,
            ..
        } = take(&mut self.batch);
        let (class_names, class_ranks) = classes.sorted();
        let (label_names, label_ranks) = labels.sorted();
        for record in &mut records {
            record.class = record.class.map(|class| class_ranks[class]);
            for label in &mut record.graph.labels {
                label.0 = label_ranks
                    .get(usize::from(label.0))
                    .map_or(0, |&rank| rank as u16);
            }
        }
        let columns = self.chooser.made.clone();
        Dataset {
            records,
            skipped,
            class_names,
            label_names: label_names
                .iter()
                .map(|name| canonical_name(name).into())
                .collect(),
            attribute_names: columns.node_attributes.clone(),
            columns,
        }
    }

    /// Gives the closing warnings, and returns the records that were not handed over.
    pub fn finish(mut self) -> Result<Dataset> {
        self.check_classes()?;
        self.hand_over()?;
        if self.seen == 0 {
            return Err(self.error("there are no records"));
        }
        if self.invalid == self.seen && self.each.is_none() {
            return Err(self.error("no record could be read"));
        }
        if self.classless > 0 && self.invalid + self.classless == self.seen {
            return Err(self.error("no record has a class; name the class with --target"));
        }
        self.report();
        Ok(self.take_dataset())
    }

    fn report(&mut self) {
        let total = counted(self.seen, "record");
        for (count, reason) in [(self.invalid, "unreadable"), (self.classless, "no class")] {
            if count > 0 {
                self.warn(format_args!("left out {count} of {total}: {reason}"));
            }
        }
        let Dropped {
            directions,
            repeats,
            loops,
            edge_labels,
        } = self.dropped;
        let dropped = [
            (directions, "edge directions"),
            (repeats, "repeated edges"),
            (loops, "self-loops"),
        ];
        let dropped: Vec<&str> = dropped
            .iter()
            .filter(|kind| kind.0)
            .map(|kind| kind.1)
            .collect();
        if !dropped.is_empty() {
            self.warn(format_args!(
                "simplified the graphs, dropping {}",
                dropped.join(", ")
            ));
        }
        if edge_labels {
            self.warn("edge labels and edge attributes are not used");
        }
        if self.groupless > 0 {
            let count = self.groupless;
            self.warn(format_args!(
                "{count} of {total} have no group, and may fall on any side of a split"
            ));
        }
        if !self.has_edges && self.seen > self.invalid + 1 {
            self.warn("no graph has an edge");
        }
    }

    /// Looks at the classes of the first batch; a later one may be too small to judge by.
    fn check_classes(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.are_classes_checked, true) {
            return Ok(());
        }
        self.refuse_measurements()?;
        let mut by_letters = FxHashMap::default();
        let twins = self.batch.classes.spellings.iter().find_map(|name| {
            let letters = name
                .trim_end_matches('.')
                .to_lowercase()
                .replace(char::is_whitespace, "");
            by_letters
                .insert(letters, name)
                .map(|twin| listed([twin, name]))
        });
        if let Some(twins) = twins {
            self.warn(format_args!(
                "{twins} look alike, and count as separate classes"
            ));
        }
        Ok(())
    }
}

fn check_name(what: &str, name: &str) -> Result<(), String> {
    limits::check(
        name.len(),
        MAX_NAME_BYTES,
        format_args!("bytes in a {what}"),
    )?;
    // Names that differed only in the lost bytes would merge.
    if !name.is_ascii() && name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(format!(
            "{what} {} is not UTF-8, which the file must be saved as",
            quoted(name)
        ));
    }
    Ok(())
}

/// Numbers names in the order in which they first appear.
#[derive(Default)]
struct Numbering {
    /// By canonical name.
    numbers: FxHashMap<String, usize>,
    /// The shortest spelling of each, so that the order of records does not matter.
    spellings: Vec<String>,
}

impl Numbering {
    fn len(&self) -> usize {
        self.spellings.len()
    }

    fn number(&mut self, name: &str) -> usize {
        let canonical = canonical_name(name);
        let Some(&number) = self.numbers.get(&*canonical) else {
            self.numbers
                .insert(canonical.into_owned(), self.spellings.len());
            self.spellings.push(name.to_owned());
            return self.spellings.len() - 1;
        };
        let spelling = &mut self.spellings[number];
        if (name.len(), name) < (spelling.len(), spelling.as_str()) {
            name.clone_into(spelling);
        }
        number
    }

    /// The names in natural order, and each number's position among them.
    fn sorted(mut self) -> (Vec<String>, Vec<usize>) {
        let mut order: Vec<(String, usize)> = self.numbers.into_iter().collect();
        order.sort_by(|a, b| names::natural_order(&a.0, &b.0));
        let mut ranks = vec![0; order.len()];
        for (rank, (_, number)) in order.iter().enumerate() {
            ranks[*number] = rank;
        }
        (
            order
                .iter()
                .map(|(_, number)| take(&mut self.spellings[*number]))
                .collect(),
            ranks,
        )
    }
}
