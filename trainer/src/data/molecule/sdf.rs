//! Structure-data files, V2000 or V3000.

use rayon::prelude::*;
use sdfrust::{BondOrder, SdfError};
use yowl::Element;

use super::{Atom, Bond, Hydrogens, Labels, Molecule, Order};
use crate::Result;
use crate::data::choose::RecordFields;
use crate::data::collect::Collector;
use crate::data::limits::{self, MAX_MOLECULE_BYTES};
use crate::data::names::quoted;
use crate::data::plain::{Plain, property};
use crate::data::raw::{Chunk, RawGraph, RawRecord};
use crate::data::text::{Place, Text};

/// What `--id` calls a record's first line. RDKit does the same.
const TITLE: &str = "_Name";

/// The valence field's code for zero, since 0 means that none is given.
const ZERO_VALENCE: u8 = 15;

/// A record's text, and the line on which it starts.
type Block = (usize, String);

pub(in crate::data) fn read(mut text: Text, out: &mut Collector) -> Result<()> {
    let labels = Labels::choose(&mut out.chooser).map_err(|cause| out.error(cause))?;
    let mut file = File {
        name: text.name.clone(),
        labels,
        fields: None,
    };
    let mut chunk = Chunk::new();
    let mut block = (1, String::new());
    loop {
        let has_line = text.advance()?;
        if has_line && !text.line().starts_with("$$$$") {
            block.1.extend([text.line().trim_end(), "\n"]);
            limits::check(block.1.len(), MAX_MOLECULE_BYTES, "bytes in an SDF record")
                .map_err(|cause| text.error(cause))?;
            continue;
        }
        let finished = std::mem::replace(&mut block, (text.line_number + 1, String::new()));
        let bytes = finished.1.len();
        if !finished.1.trim().is_empty()
            && let Some(blocks) = chunk.push(finished, bytes)
        {
            file.convert(&blocks, out)?;
        }
        if !has_line {
            return file.convert(&chunk.take(), out);
        }
    }
}

struct File {
    name: String,
    labels: Labels,
    /// The names of the first records' properties, and those chosen among them.
    fields: Option<(Vec<String>, RecordFields)>,
}

struct Entry {
    line_number: usize,
    title: String,
    properties: Vec<(String, String)>,
    graph: Result<RawGraph, String>,
}

impl File {
    fn convert(&mut self, blocks: &[Block], out: &mut Collector) -> Result<()> {
        let entries: Vec<Entry> = blocks
            .par_iter()
            .map(|block| parse(block, self.labels))
            .collect();
        if self.fields.is_none() && entries.iter().any(|entry| entry.graph.is_ok()) {
            self.fields = Some(choose(&entries, out).map_err(|cause| out.error(cause))?);
        }
        let untitled = (
            vec![TITLE.to_owned()],
            RecordFields {
                id: Some(0),
                ..RecordFields::default()
            },
        );
        let (names, fields) = self.fields.as_ref().unwrap_or(&untitled);
        for Entry {
            line_number,
            title,
            properties,
            graph,
        } in entries
        {
            let record = RawRecord::new(graph, *fields, |field| {
                value(&title, &properties, &names[field])
            });
            out.push(Place(&self.name, line_number), record)?;
        }
        Ok(())
    }
}

fn value<'a>(title: &'a str, properties: &'a [(String, String)], name: &str) -> Option<&'a str> {
    if name == TITLE {
        Some(title)
    } else {
        property(properties, name)
    }
}

fn choose(entries: &[Entry], out: &mut Collector) -> Result<(Vec<String>, RecordFields), String> {
    let sample = Vec::from_iter(entries.iter().map(|entry| &entry.properties[..]));
    let (mut names, mut plain) = Plain::from_properties(&sample)?;
    let titles_vary = entries.iter().any(|entry| entry.title != entries[0].title);
    if titles_vary || entries.len() == 1 && !entries[0].title.is_empty() {
        plain.id = Some(names.len());
    }
    names.push(TITLE.into());
    let fields = out.chooser.record_fields("property", &names, plain)?;
    Ok((names, fields))
}

fn parse((first_line, text): &Block, labels: Labels) -> Entry {
    // Editors add and strip blank lines before the three-line header, so count back from its end.
    let is_counts = |line: &str| line.ends_with("V2000") || line.ends_with("V3000");
    let leading = text.len() - text.trim_start_matches('\n').len();
    let counts = text[leading..]
        .lines()
        .take(4)
        .position(is_counts)
        .map_or(3, |line| leading + line);
    let (extra, lacking) = (counts.saturating_sub(3), 3_usize.saturating_sub(counts));
    // The parser drops V3000's spelling of a valence of zero.
    let aligned = "\n".repeat(lacking) + &text[extra..].replace(" VAL=-1", " VAL=15");
    let title = aligned.lines().next().unwrap_or("").trim().to_owned();
    let mut entry = Entry {
        line_number: first_line + extra,
        title,
        properties: Vec::new(),
        graph: Err(String::new()),
    };
    if overstates_counts(&aligned) {
        entry.graph = Err("the V3000 counts promise more than the record has lines for".into());
        return entry;
    }
    entry.graph = match sdfrust::parse_sdf_string(&aligned) {
        Ok(_) if aligned.matches("\nM  END").count() > 1 => {
            Err("a `$$$$` line is missing between two molecules".into())
        }
        Ok(_) if !aligned.contains("\nM  END") => Err("the molecule has no `M  END` line".into()),
        Ok(mut parsed) => {
            entry.properties.extend(parsed.properties.drain());
            entry.properties.sort();
            molecule(&parsed).and_then(|molecule| molecule.into_graph(labels))
        }
        Err(SdfError::Parse { line, message }) => {
            entry.line_number += line.saturating_sub(1 + lacking);
            Err(format!("unreadable molecule: {}", quoted(&message)))
        }
        Err(cause) => Err(format!(
            "unreadable molecule: {}",
            quoted(&cause.to_string())
        )),
    };
    entry
}

/// The parser reserves memory for as many bonds as a V3000 record claims to have.
fn overstates_counts(record: &str) -> bool {
    let mut lines = record.lines().skip(3);
    if !lines.next().is_some_and(|line| line.contains("V3000")) {
        return false;
    }
    let is_too_many = |word: &str| word.parse().is_ok_and(|count: usize| count > record.len());
    // A line that goes on in the next could hide a count.
    let mut before_atoms = lines.take_while(|line| !line.starts_with("M  V30 BEGIN ATOM"));
    before_atoms.any(|line| line.ends_with('-') || line.split_whitespace().any(is_too_many))
}

fn molecule(parsed: &sdfrust::Molecule) -> Result<Molecule, String> {
    let mut molecule = Molecule::default();
    for atom in &parsed.atoms {
        let hydrogens = match (atom.valence, atom.radical) {
            (Some(ZERO_VALENCE), _) => Hydrogens::Exactly(0),
            (Some(valence @ 1..), _) => Hydrogens::UpTo(valence.into()),
            (_, Some(2)) => Hydrogens::Implied {
                unpaired_electrons: 1,
            }, // a doublet
            (_, Some(1 | 3)) => Hydrogens::Implied {
                unpaired_electrons: 2,
            },
            _ => Hydrogens::Implied {
                unpaired_electrons: 0,
            },
        };
        let element = element(&atom.element)?;
        molecule.atoms.push(Atom {
            element,
            charge: atom.formal_charge.into(),
            aromatic: false,
            hydrogens,
        });
    }
    for bond in &parsed.bonds {
        let order = match bond.order {
            BondOrder::Single => Order::Plain(1),
            BondOrder::Double => Order::Plain(2),
            BondOrder::Triple => Order::Plain(3),
            BondOrder::Aromatic => Order::Aromatic,
            BondOrder::Coordination => Order::Dative,
            BondOrder::Any => Order::Plain(0),
            BondOrder::Hydrogen => continue,
            _ => return Err("a bond is a query with a choice of orders".into()),
        };
        molecule.bonds.push(Bond {
            atoms: [bond.atom1, bond.atom2],
            order,
        });
    }
    molecule.protonate_pyrroles()?;
    Ok(molecule)
}

/// `None` for a wildcard or an R group.
fn element(symbol: &str) -> Result<Option<Element>, String> {
    match symbol.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "D" | "T" => Ok(Some(Element::H)),
        "*" | "A" | "Q" | "R" | "R#" | "X" => Ok(None),
        _ => {
            let found =
                Element::iter().find(|element| element.symbol().eq_ignore_ascii_case(symbol));
            found
                .map(Some)
                .ok_or_else(|| format!("{} is not an element", quoted(symbol)))
        }
    }
}
