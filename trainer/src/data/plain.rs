//! Which fields plainly hold a record's class and name, judging by the first records.

use rustc_hash::{FxHashMap, FxHashSet};

use super::choose::folded;
use super::limits::{self, BATCH_RECORDS, MAX_CLASSES, MAX_PROPERTIES};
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
    /// For a file whose `fields` are all meant as targets, with `value(record, field)`.
    pub fn among_targets<'a>(
        fields: usize,
        records: usize,
        value: impl Fn(usize, usize) -> Option<&'a str>,
    ) -> Self {
        let is_continuous = |&field: &usize| {
            Field::new(field, "", (0..records).map(|record| value(record, field))).continuous
        };
        let (measurements, targets) = (0..fields).partition(is_continuous);
        Self {
            targets,
            measurements,
            id: None,
        }
    }

    /// Judges the named properties of the first records. Also returns their names, in the order
    /// in which they appear.
    pub fn from_properties(records: &[&[(String, String)]]) -> Result<(Vec<String>, Self), String> {
        let mut names = Vec::new();
        let mut fields = FxHashMap::<String, usize>::default();
        let mut values = FxHashMap::default();
        for (record, properties) in records.iter().enumerate() {
            for (name, value) in *properties {
                let field = *fields.entry(folded(name).collect()).or_insert_with(|| {
                    names.push(name.clone());
                    names.len() - 1
                });
                limits::check(names.len(), MAX_PROPERTIES, "kinds of property")?;
                values.entry((record, field)).or_insert(value.as_str());
            }
        }
        let value = |record, field| values.get(&(record, field)).copied();
        let plain = Self::from_sample(&names, records.len(), value, None);
        Ok((names, plain))
    }

    /// Judges the fields by `value(record, field)` in the first `records` records.
    /// The field `structure` holds the graph itself.
    pub fn from_sample<'a>(
        names: &[String],
        records: usize,
        value: impl Fn(usize, usize) -> Option<&'a str>,
        structure: Option<usize>,
    ) -> Self {
        let value = &value;
        let values = |field| (0..records).map(move |record| value(record, field));
        let others = (0..names.len()).filter(|&field| Some(field) != structure);
        let fields =
            Vec::from_iter(others.map(|field| Field::new(field, &names[field], values(field))));

        // A name that every record shares, such as GraphML's customary `G`, identifies none.
        let varies = |field: &&Field| field.distinct > 1 || field.filled == 1;
        let by_name = ID_NAMES.iter().find_map(|name| {
            fields
                .iter()
                .filter(varies)
                .find(|field| field.name == *name)
        });
        let by_ending = || {
            fields.iter().find(|field| {
                field.ends_as_id && field.filled > 0 && field.distinct == field.filled
            })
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
            if candidates.len() > 1 {
                candidates.retain(|field| field.looks_like_classes());
            }
            candidates.retain(|field| field.continuous || field.distinct <= MOST_UNNAMED_CLASSES);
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
    fn new<'a>(field: usize, name: &str, values: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut distinct = FxHashSet::default();
        let mut filled = 0;
        for value in values.flatten().filter(|value| !is_missing(value)) {
            distinct.insert(canonical_name(value));
            filled += 1;
            if distinct.len() > MAX_CLASSES {
                break;
            }
        }
        let lowercase = name.to_lowercase();
        Self {
            field,
            name: folded(name).collect(),
            distinct: distinct.len(),
            filled,
            continuous: is_continuous(distinct.iter().map(|text| &**text), filled),
            ends_as_id: name.ends_with("ID")
                || [" id", "_id", "name"]
                    .iter()
                    .any(|end| lowercase.ends_with(end)),
        }
    }

    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    fn looks_like_classes(&self) -> bool {
        !self.continuous && self.distinct <= (self.filled / 2).max(2)
    }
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
