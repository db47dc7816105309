//! What a caller can say about how to read a file.

use super::Columns;

/// What the caller needs the classes for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Classes {
    /// Every record returned has a class. Those without one are left out, with a warning.
    #[default]
    Required,
    /// Every record is kept, with its class where it plainly has one.
    Optional,
    /// Every record is kept, and no class is read.
    Ignored,
}

/// How to read a dataset. A name is needed only where the file leaves the choice open.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    pub(super) given: Columns,
    pub(super) remembered: Option<Columns>,
    pub(super) group: Option<String>,
    pub(super) skip_invalid: bool,
    pub(super) classes: Classes,
}

impl ReadOptions {
    /// Names the column, property or graph attribute that holds the class.
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.given.target = Some(name.into());
        self
    }

    /// Names the CSV column that holds the SMILES.
    pub fn smiles(mut self, name: impl Into<String>) -> Self {
        self.given.smiles = Some(name.into());
        self
    }

    /// Names the column, property or graph attribute that identifies a record.
    pub fn id(mut self, name: impl Into<String>) -> Self {
        self.given.id = Some(name.into());
        self
    }

    /// Names the node property that holds the label; `none` reads no labels.
    pub fn node_label(mut self, name: impl Into<String>) -> Self {
        self.given.node_label = Some(name.into());
        self
    }

    /// Names the numeric node properties to learn from, or says `all` or `none`.
    pub fn node_attributes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.given.node_attributes = names.into_iter().map(Into::into).collect();
        self
    }

    /// Names the column, property or graph attribute whose equal values stay together in splits.
    pub fn group(mut self, name: impl Into<String>) -> Self {
        self.group = Some(name.into());
        self
    }

    /// Whether to report unreadable records and leave them out, instead of failing at the first.
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.skip_invalid = skip;
        self
    }

    /// Says what the classes are needed for. By default they are required.
    pub fn classes(mut self, classes: Classes) -> Self {
        self.classes = classes;
        self
    }

    /// Falls back on the choices that were made for a model's training data.
    pub(crate) fn or_remembered(mut self, columns: &Columns) -> Self {
        self.remembered = Some(columns.clone());
        self
    }
}
