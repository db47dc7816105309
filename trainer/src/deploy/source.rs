//! A model as C or Rust source. Both have the same constants, and are pure ASCII.

use super::identifiers::endings;
use crate::model::Model;
use crate::{Error, Result};

const BYTES_PER_LINE: usize = 16;

enum Value<'a> {
    Size(usize),
    Label(usize),
    Hash(u32),
    Text(String),
    Names(Vec<String>),
    Bytes(&'a [u8]),
}

/// Constants under one comment, named without the prefix.
struct Group<'a> {
    comment: &'static str,
    constants: Vec<(String, Value<'a>)>,
}

/// What a source file defines.
pub(super) struct Constants<'a> {
    prefix: String,
    /// The options that make this file again.
    options: String,
    groups: Vec<Group<'a>>,
}

impl<'a> Constants<'a> {
    pub fn new(model: &'a Model, name: &str, nodes: usize, edges: usize) -> Result<Self> {
        let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || character == '_');
        if !is_identifier {
            return Err(Error::usage(format_args!(
                "--name `{name}` cannot start a symbol; use an ASCII letter, then letters, digits or underscores"
            )));
        }
        let core = model.core();
        let group = |comment, constants: Vec<(&str, _)>| Group {
            comment,
            constants: constants
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
        };
        let groups = vec![
            group(
                "The features of gknn-core that the model needs.",
                vec![("FEATURES", Value::Text(model.features().join(",")))],
            ),
            group(
                "A model with this fingerprint numbers its classes, labels and attributes as below.",
                vec![("FINGERPRINT", Value::Hash(core.fingerprint()))],
            ),
            group(
                "This much scratch is enough for every graph within these numbers of nodes and edges.",
                vec![
                    (
                        "SCRATCH_BYTES",
                        Value::Size(core.scratch_bytes(nodes, edges)),
                    ),
                    ("MAX_NODES", Value::Size(nodes)),
                    ("MAX_EDGES", Value::Size(edges)),
                ],
            ),
            Group::numbered("The classes.", "CLASS", core.class_names(), Value::Size),
            Group::numbered(
                "The node labels. A model that has none ignores them.",
                "LABEL",
                core.label_names(),
                Value::Label,
            ),
            Group::numbered(
                "The order of each node's attributes.",
                "ATTRIBUTE",
                core.attribute_names(),
                Value::Size,
            ),
            group("The model.", vec![("BYTES", Value::Bytes(model.bytes()))]),
        ];
        Ok(Self {
            prefix: name.trim_end_matches('_').to_ascii_uppercase(),
            options: format!("--name {name} --nodes {nodes} --edges {edges}"),
            groups,
        })
    }

    pub fn to_c(&self) -> String {
        let prefix = &self.prefix;
        let unused = format!("{prefix}_MAYBE_UNUSED");
        let body = self.body(|name, value| match value {
            Value::Size(number) | Value::Label(number) => format!("#define {name} {number}"),
            Value::Hash(hash) => format!("#define {name} UINT32_C({hash:#010X})"),
            Value::Text(text) => format!("#define {name} {}", c_string(text)),
            Value::Names(names) => {
                let (count, lines) = (names.len(), lines(names, c_string));
                format!("{unused} static const char *const {name}[{count}] = {{\n{lines}}};")
            }
            Value::Bytes(bytes) => {
                let (count, lines) = (bytes.len(), byte_lines(bytes));
                format!("{unused} static const uint8_t {name}[{count}] = {{\n{lines}}};")
            }
        });
        format!(
            "{}\
             #ifndef {prefix}_GKNN_EXPORT_H\n#define {prefix}_GKNN_EXPORT_H\n\n\
             #include <stdint.h>\n\n\
             #ifdef __GNUC__\n#define {unused} __attribute__((unused))\n#else\n#define {unused}\n#endif\n\
             {body}\n#endif\n",
            self.heading("c")
        )
    }

    /// Attributes go on each item, so that the file works with `include!` as well as with `mod`.
    pub fn to_rust(&self) -> String {
        let body = self.body(|name, value| {
            let item = match value {
                Value::Size(number) => format!("const {name}: usize = {number}"),
                Value::Label(number) => format!("const {name}: u16 = {number}"),
                Value::Hash(hash) => format!("const {name}: u32 = {hash:#010X}"),
                Value::Text(text) => format!("const {name}: &str = {}", rust_string(text)),
                Value::Names(names) => {
                    format!(
                        "static {name}: [&str; {}] = [\n{}]",
                        names.len(),
                        lines(names, rust_string)
                    )
                }
                Value::Bytes(bytes) => format!(
                    "static {name}: [u8; {}] = [\n{}]",
                    bytes.len(),
                    byte_lines(bytes)
                ),
            };
            let case = if name == name.to_ascii_uppercase() {
                ""
            } else {
                ", non_upper_case_globals"
            };
            format!("#[allow(dead_code, missing_docs{case})]\npub {item};")
        });
        self.heading("rust") + &body
    }

    fn heading(&self, format: &str) -> String {
        let (version, options) = (env!("CARGO_PKG_VERSION"), &self.options);
        format!(
            "// Made by `gknn export --format {format} {options}`, version {version}. Do not edit.\n"
        )
    }

    fn body(&self, define: impl Fn(&str, &Value<'_>) -> String) -> String {
        let mut text = String::new();
        for Group { comment, constants } in &self.groups {
            text += &format!("\n// {comment}\n");
            for (name, value) in constants {
                text += &define(&format!("{}_{name}", self.prefix), value);
                text.push('\n');
            }
        }
        text
    }
}

impl Group<'_> {
    /// A count, a constant for each name, and the names as text.
    fn numbered(
        comment: &'static str,
        kind: &str,
        names: gknn_core::Names<'_>,
        value: fn(usize) -> Value<'static>,
    ) -> Self {
        let names: Vec<String> = names.map(str::to_owned).collect();
        let mut constants = vec![(format!("{kind}_COUNT"), Value::Size(names.len()))];
        for (number, ending) in endings(&names).iter().enumerate() {
            constants.push((format!("{kind}_{ending}"), value(number)));
        }
        // C has no empty arrays.
        if !names.is_empty() {
            constants.push((format!("{kind}_NAMES"), Value::Names(names)));
        }
        Self { comment, constants }
    }
}

fn lines(names: &[String], quote: fn(&str) -> String) -> String {
    names
        .iter()
        .map(|name| format!("    {},\n", quote(name)))
        .collect()
}

fn byte_lines(bytes: &[u8]) -> String {
    let line = |row: &[u8]| {
        let cells: String = row.iter().map(|byte| format!(" {byte:#04x},")).collect();
        format!("   {cells}\n")
    };
    bytes.chunks(BYTES_PER_LINE).map(line).collect()
}

fn c_string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        // Two question marks can start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        // An octal escape ends after three digits; a hexadecimal one would swallow the next letter.
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

fn rust_string(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}
