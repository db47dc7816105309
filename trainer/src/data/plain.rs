//! Which fields plainly hold a record's class and name, judging by the first records.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::choose::folded;
use super::limits::BATCH_RECORDS;
use super::names::{canonical_name, is_continuous, is_missing};

/// Names that say that a field holds the class.
const CLASS_NAMES: &[&str] = &[
    "class",
    "label",
    "target",
    "y",
    "graphlabel",
    "classlabel",
    "folder",
];

/// Names that say that a field identifies the record, the likeliest first.
const ID_NAMES: &[&str] = &["id", "name", "title", "cid", "molid", "compound", "file"];

/// Names of fields that may look like classes, and are not.
const OTHER_NAMES: &[&str] = &[
    "",
    "unnamed:0",
    "index",
    "num",
    "split",
    "fold",
    "set",
    "subset",
    "group",
    "subject",
];

/// A field with more values than this is taken for the class only if its name says so.
const MOST_UNNAMED_CLASSES: usize = 50;

/// What the data suggests where the user has not chosen.
#[derive(Debug, Default)]
pub(super) struct Plain {
    /// The fields that could hold the class.
    pub targets: Vec<usize>,
    /// Fields that are meant as the target, but are continuous.
    pub measurements: Vec<usize>,
    pub id: Option<usize>,
}

impl Plain {
    pub fn targets(targets: Range<usize>) -> Self {
        Self {
            targets: targets.collect(),
            ..Self::default()
        }
    }

    /// Judges the fields by `value(record, field)` in the first `records` records.
    /// The field `structure` holds the graph itself.
    pub fn from_sample<'a>(
        names: &[String],
        records: usize,
        value: impl Fn(usize, usize) -> Option<&'a str>,
        structure: Option<usize>,
    ) -> Self {
        let values = |field| {
            let value = &value;
            (0..records).map(move |record| {
                value(record, field)
                    .filter(|text| !is_missing(text))
                    .map(canonical_name)
            })
        };
        let mut fields = Vec::new();
        for (field, name) in names
            .iter()
            .enumerate()
            .filter(|&(field, _)| Some(field) != structure)
        {
            let distinct: FxHashSet<_> = values(field).flatten().collect();
            let filled = values(field).flatten().count();
            let continuous = is_continuous(distinct.iter().map(|text| &**text), filled);
            let lowercase = name.to_lowercase();
            let ends_as_id = name.ends_with("ID")
                || [" id", "_id", "name"]
                    .iter()
                    .any(|end| lowercase.ends_with(end));
            fields.push(Field {
                field,
                name: folded(name).collect(),
                distinct: distinct.len(),
                filled,
                continuous,
                ends_as_id,
            });
        }

        // A name that every record shares, such as GraphML's customary `G`, identifies none.
        let varies = |field: &&Field| field.distinct > 1 || field.filled == 1;
        let by_name = ID_NAMES.iter().find_map(|name| {
            fields
                .iter()
                .filter(varies)
                .find(|field| field.name == *name)
        });
        let by_ending = || {
            fields
                .iter()
                .find(|field| field.ends_as_id && field.distinct == records)
        };
        let id = by_name.or_else(by_ending).map(|field| field.field);

        let mut candidates =
            Vec::from_iter(fields.iter().filter(|field| field.is_one_of(CLASS_NAMES)));
        if let [first, second] = candidates[..]
            && values(first.field).eq(values(second.field))
        {
            candidates.pop();
        }
        if candidates.is_empty() {
            let is_other = |field: &Field| {
                field.is_one_of(ID_NAMES) || field.is_one_of(OTHER_NAMES) || field.ends_as_id
            };
            candidates.extend(
                fields
                    .iter()
                    .filter(|field| field.filled > 0 && !is_other(field)),
            );
            if candidates.len() > 1 || candidates.iter().any(|field| !field.continuous) {
                candidates.retain(|field| field.looks_like_classes());
            }
            // In a longer file that is sorted by class, the other classes may be yet to come.
            if records < BATCH_RECORDS && candidates.iter().any(|field| field.distinct > 1) {
                candidates.retain(|field| field.distinct > 1);
            }
        }
        let those = |continuous| {
            candidates
                .iter()
                .filter(|field| field.continuous == continuous)
                .map(|field| field.field)
                .collect()
        };
        Self {
            targets: those(false),
            measurements: those(true),
            id,
        }
    }
}

struct Field {
    field: usize,
    name: String,
    distinct: usize,
    filled: usize,
    continuous: bool,
    ends_as_id: bool,
}

impl Field {
    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    fn looks_like_classes(&self) -> bool {
        !self.continuous && self.distinct <= (self.filled / 2).clamp(2, MOST_UNNAMED_CLASSES)
    }
}

/// The distinct names, in the order in which they first appear.
pub(super) fn distinct_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    names
        .filter(|name| seen.insert(folded(name).collect::<String>()))
        .map(str::to_owned)
        .collect()
}

/// The value of the property with this name, as spelled or else in any letter case.
pub(super) fn property<'a>(properties: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let exact = properties.iter().find(|(key, _)| key == name);
    let found = exact.or_else(|| {
        properties
            .iter()
            .find(|(key, _)| folded(key).eq(folded(name)))
    });
    found.map(|(_, value)| value.as_str())
}
