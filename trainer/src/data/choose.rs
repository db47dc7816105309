//! Which column or property plays which part: the user's choice, else the model's, else the
//! plain one.

use super::limits::{self, MAX_ATTRIBUTES};
use super::names::{listed, quoted};
use super::plain::Plain;
use super::{Classes, Columns, ReadOptions};

/// The positions of the fields that describe a record as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RecordFields {
    pub target: Option<usize>,
    pub id: Option<usize>,
    pub group: Option<usize>,
}

/// Makes the choices for one input, and keeps them for the model.
pub(super) struct Chooser<'a> {
    options: &'a ReadOptions,
    pub made: Columns,
    /// Choices that the user should hear of.
    pub warnings: Vec<String>,
}

impl<'a> Chooser<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            made: Columns::default(),
            warnings: Vec::new(),
        }
    }

    /// Chooses among `names`, which are those of `kind`s such as columns.
    pub fn record_fields(
        &mut self,
        kind: &str,
        names: &[String],
        plain: Plain,
    ) -> Result<RecordFields, String> {
        let group = self
            .options
            .group
            .as_ref()
            .map(|name| required("--group", name, kind, names));
        let group = group.transpose()?;
        let id = self.named("--id", |columns| &columns.id, kind, names)?;
        let mut candidates = plain.targets;
        candidates.retain(|&field| Some(field) != group && Some(field) != id);
        if self.options.classes == Classes::Required {
            // Refusing these by name is more help than passing over them.
            candidates.extend(plain.measurements);
        }
        let target = self.target(kind, names, &candidates)?;
        let id = id.or(plain.id.filter(|&id| Some(id) != target));
        self.made.id = id.map(|id| names[id].clone());
        self.made.target = target.map(|target| names[target].clone());
        Ok(RecordFields { target, id, group })
    }

    /// The name that the user gave the SMILES column, or else that the model remembers.
    pub fn smiles_name(&self) -> Option<&'a str> {
        self.options
            .given
            .smiles
            .as_deref()
            .or(self.remembered(|columns| &columns.smiles))
    }

    fn target(
        &mut self,
        kind: &str,
        names: &[String],
        candidates: &[usize],
    ) -> Result<Option<usize>, String> {
        if self.options.classes == Classes::Ignored {
            return Ok(None);
        }
        if let Some(target) = self.named("--target", |columns| &columns.target, kind, names)? {
            return Ok(Some(target));
        }
        match candidates {
            &[only] => {
                self.mention_substitute(|columns| &columns.target, "classes", &names[only]);
                Ok(Some(only))
            }
            [] if self.options.classes == Classes::Optional => Ok(None),
            [] if names.is_empty() => Err(format!("no classes: there is no {kind} to hold them")),
            [] => Err(format!(
                "no {kind} plainly holds classes; name one of {} with --target",
                listed(names)
            )),
            several => {
                let several = listed(several.iter().map(|&field| &names[field]));
                let doubt = format!("the class could be any of {several}; choose with --target");
                if self.options.classes == Classes::Required {
                    return Err(doubt);
                }
                self.warnings.push(format!("reading no classes: {doubt}"));
                Ok(None)
            }
        }
    }

    /// Chooses the node property that holds the label.
    pub fn node_label(
        &mut self,
        names: &[String],
        plain: &[usize],
    ) -> Result<Option<usize>, String> {
        if self
            .options
            .given
            .node_label
            .as_deref()
            .is_some_and(|name| is_word(name, "none", names))
        {
            return Ok(None);
        }
        let named = self.named(
            "--node-label",
            |all| &all.node_label,
            "node property",
            names,
        )?;
        let remembered = self.options.remembered.as_ref();
        let label = match (named, plain) {
            (Some(label), _) => Some(label),
            (None, []) => None,
            (None, &[only]) => {
                self.mention_substitute(|columns| &columns.node_label, "labels", &names[only]);
                Some(only)
            }
            _ if remembered.is_some_and(|columns| columns.node_label.is_none()) => None,
            (None, several) => {
                let several = listed(several.iter().map(|&field| &names[field]));
                let doubt =
                    format!("the node label could be any of {several}; choose with --node-label");
                if self.options.classes != Classes::Optional || remembered.is_some() {
                    return Err(doubt + ", which also takes `none`");
                }
                self.warnings.push(format!("reading no labels: {doubt}"));
                None
            }
        };
        self.made.node_label = label.map(|label| names[label].clone());
        Ok(label)
    }

    /// Chooses the attributes to learn from, after the label. `numeric` are the plain ones.
    pub fn node_attributes(
        &mut self,
        names: &[String],
        numeric: &[usize],
    ) -> Result<Vec<usize>, String> {
        let given = &self.options.given.node_attributes;
        let mut chosen = Vec::new();
        match (&given[..], &self.options.remembered) {
            ([], Some(columns)) => return self.remembered_attributes(columns, names, numeric),
            ([], None) if self.made.node_label.is_some() => {}
            ([], None) => chosen.extend(numeric),
            ([word], _) if is_word(word, "none", names) => {}
            ([word], _) if is_word(word, "all", names) => {
                if numeric.is_empty() {
                    return Err("--node-attributes all: the nodes have no attributes".into());
                }
                chosen.extend(numeric);
            }
            _ => {
                for name in given {
                    let is_part = |field: &usize| list_name(&names[*field]) == Some(name.trim());
                    let before = chosen.len();
                    chosen.extend((0..names.len()).filter(is_part));
                    if chosen.len() == before {
                        chosen.push(required("--node-attributes", name, "node property", names)?);
                    }
                }
            }
        }
        limits::check(chosen.len(), MAX_ATTRIBUTES, "node attributes")?;
        self.made.node_attributes = chosen.iter().map(|&field| names[field].clone()).collect();
        // Other names for a model's attributes stand for them in order.
        if let Some(Columns {
            node_attributes: wanted,
            ..
        }) = &self.options.remembered
            && wanted.len() == chosen.len()
            && !wanted
                .iter()
                .all(|name| self.made.node_attributes.contains(name))
        {
            self.made.node_attributes.clone_from(wanted);
        }
        Ok(chosen)
    }

    fn remembered_attributes(
        &mut self,
        columns: &Columns,
        names: &[String],
        numeric: &[usize],
    ) -> Result<Vec<usize>, String> {
        let wanted = &columns.node_attributes;
        self.made.node_attributes.clone_from(wanted);
        let found: Vec<usize> = wanted.iter().filter_map(|name| find(names, name)).collect();
        if found.len() == wanted.len() {
            return Ok(found);
        }
        // The items of one list have an order, but no names of their own to disagree.
        let present: Vec<String> = numeric.iter().map(|&field| names[field].clone()).collect();
        let is_one_list = |names: &[String]| {
            names
                .iter()
                .all(|name| list_name(name).is_some() && list_name(name) == list_name(&names[0]))
        };
        if found.is_empty()
            && present.len() == wanted.len()
            && (is_one_list(wanted) || is_one_list(&present))
        {
            let (present, wanted) = (listed(present), listed(wanted));
            self.warnings.push(format!(
                "reading {present} as the model's attributes {wanted}"
            ));
            return Ok(numeric.to_vec());
        }
        let present = if present.is_empty() {
            "none".into()
        } else {
            listed(present)
        };
        Err(format!(
            "the model needs the node attributes {}, and the nodes have {present}; name them in that order with --node-attributes",
            listed(wanted)
        ))
    }

    /// The field that the user named, which must exist, or else the one that the model remembers.
    pub fn named(
        &self,
        option: &str,
        choice: fn(&Columns) -> &Option<String>,
        kind: &str,
        names: &[String],
    ) -> Result<Option<usize>, String> {
        match choice(&self.options.given) {
            Some(name) => required(option, name, kind, names).map(Some),
            None => Ok(self.remembered(choice).and_then(|name| find(names, name))),
        }
    }

    fn remembered(&self, choice: fn(&Columns) -> &Option<String>) -> Option<&'a str> {
        choice(self.options.remembered.as_ref()?).as_deref()
    }

    fn mention_substitute(
        &mut self,
        choice: fn(&Columns) -> &Option<String>,
        what: &str,
        name: &str,
    ) {
        if let Some(old) = self.remembered(choice) {
            let (old, new) = (quoted(old), quoted(name));
            self.warnings.push(format!(
                "the model took its {what} from {old}, which is not here; reading {new}"
            ));
        }
    }
}

/// The position of a name: as spelled, or else in any letter case and spacing.
pub(super) fn find(names: &[String], wanted: &str) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| {
        names
            .iter()
            .position(|name| folded(name).eq(folded(wanted)))
    })
}

/// A name without its letter case, spaces, hyphens and underscores.
pub(super) fn folded(name: &str) -> impl Iterator<Item = char> {
    let is_kept = |letter: &char| !letter.is_whitespace() && !matches!(letter, '_' | '-');
    name.chars().filter(is_kept).flat_map(char::to_lowercase)
}

/// Names for `count` values that share a name: `pos.0`, `pos.1` and so on.
pub(super) fn item_names(list: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{list}.{index}")).collect()
}

/// The `pos` of `pos.1`.
pub(super) fn list_name(name: &str) -> Option<&str> {
    let (list, index) = name.rsplit_once('.')?;
    index.parse::<usize>().is_ok().then_some(list)
}

fn is_word(name: &str, word: &str, names: &[String]) -> bool {
    name.eq_ignore_ascii_case(word) && find(names, name).is_none()
}

fn required(option: &str, name: &str, kind: &str, names: &[String]) -> Result<usize, String> {
    let Some(found) = find(names, name) else {
        let choices = if names.is_empty() {
            "none".into()
        } else {
            listed(names)
        };
        return Err(format!(
            "{option}: no {kind} is called {}; the data has {choices}",
            quoted(name)
        ));
    };
    if names[found + 1..].contains(&names[found]) {
        return Err(format!(
            "{option}: more than one {kind} is called {}; rename one",
            quoted(name)
        ));
    }
    Ok(found)
}
