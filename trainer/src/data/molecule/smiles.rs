//! One SMILES string.

use rustc_hash::FxHashMap;
use yowl::feature::{AtomKind, BondKind, Rnum, Symbol};
use yowl::read::ReadError;
use yowl::walk::Follower;

use super::{Atom, Bond, Hydrogens, Labels, Molecule, Order};
use crate::data::limits::{self, MAX_SMILES_CHARACTERS};
use crate::data::names::quoted;
use crate::data::raw::RawGraph;

/// The parser recurses once per atom, so a longer string gets a stack of its own.
const SHORT_CHARACTERS: usize = 400;
const STACK_BYTES_PER_CHARACTER: usize = 2_048;

/// A character that the parser passes over.
const BLANK: u8 = b'\'';

pub(super) fn graph(smiles: &str, labels: Labels) -> Result<RawGraph, String> {
    // The extensions of CXSMILES follow between bars.
    let smiles = smiles.split(" |").next().unwrap_or("").trim();
    if smiles.is_empty() {
        return Err("there is no SMILES".into());
    }
    limits::check(
        smiles.len(),
        MAX_SMILES_CHARACTERS,
        "characters in a SMILES",
    )?;
    let molecule = if smiles.len() <= SHORT_CHARACTERS {
        parse(smiles)
    } else {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size((2 << 20) + smiles.len() * STACK_BYTES_PER_CHARACTER);
            let thread = thread
                .spawn_scoped(scope, || parse(smiles))
                .map_err(|cause| cause.to_string())?;
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    };
    let graph = molecule.and_then(|molecule| molecule.into_graph(labels));
    graph.map_err(|cause| format!("SMILES {}: {cause}", quoted(smiles)))
}

fn parse(smiles: &str) -> Result<Molecule, String> {
    let mut builder = Builder::default();
    let read = prepare(smiles).and_then(|prepared| {
        yowl::read::read(&prepared, &mut builder, None).map_err(|fault| match fault {
            ReadError::Character(index) => {
                let blanks = prepared
                    .bytes()
                    .skip(index)
                    .take_while(|&byte| byte == BLANK)
                    .count();
                ReadError::Character(index + blanks)
            }
            ReadError::EndOfLine => fault,
        })
    });
    match read {
        Err(ReadError::EndOfLine) => Err("it ends too soon".into()),
        Err(ReadError::Character(index)) => {
            let found: String = smiles.chars().skip(index).take(1).collect();
            Err(format!(
                "unexpected {} at character {}",
                quoted(&found),
                index + 1
            ))
        }
        Ok(()) => match builder.open_rings.keys().min() {
            Some(ring) => Err(format!("ring {ring} is never closed")),
            None if builder.has_conflict => Err("the two ends of a ring bond disagree".into()),
            None => Ok(builder.molecule),
        },
    }
}

/// Blanks out the stereo marks, and gives their `/` and `\` to the dative bonds `->` and `<-`,
/// which the parser lacks. Also refuses what the parser would panic on. Positions stay the same.
fn prepare(smiles: &str) -> Result<String, ReadError> {
    if let Some(index) = smiles
        .bytes()
        .position(|byte| !byte.is_ascii_graphic() || byte == BLANK)
    {
        return Err(ReadError::Character(index));
    }
    let mut bytes = smiles.as_bytes().to_vec();
    let mut index = 0;
    while index < bytes.len() {
        let digits = |from: usize| {
            bytes[from..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count()
        };
        let (length, first) = match &bytes[index..] {
            [b'-', b'>', ..] => (2, b'/'),
            [b'<', b'-', ..] => (2, b'\\'),
            [b'@', a, b, ..] if [b"TH", b"AL", b"SP", b"TB", b"OH"].contains(&&[*a, *b]) => {
                (3 + digits(index + 3), BLANK)
            }
            [b'@' | b'/' | b'\\', ..] => (1, BLANK),
            [b'[', ..] => {
                // Isotopes are ignored too.
                let length = 1 + digits(index + 1);
                match bytes.get(index + length) {
                    Some(symbol) if symbol.is_ascii_alphabetic() || *symbol == b'*' => {
                        (length, b'[')
                    }
                    Some(_) => return Err(ReadError::Character(index + length)),
                    None => return Err(ReadError::EndOfLine),
                }
            }
            rest => (1, rest[0]),
        };
        bytes[index..index + length].fill(BLANK);
        bytes[index] = first;
        index += length;
    }
    Ok(String::from_utf8(bytes).expect("all ASCII"))
}

#[derive(Default)]
struct Builder {
    molecule: Molecule,
    /// The atoms that lead to the current one.
    path: Vec<usize>,
    open_rings: FxHashMap<Rnum, (usize, BondKind)>,
    has_conflict: bool,
}

impl Builder {
    fn bond(&mut self, from: usize, to: usize, kind: BondKind) {
        let order = match kind {
            // Between aromatic atoms, a single and an aromatic bond imply the same hydrogens.
            BondKind::Elided | BondKind::Single => Order::Plain(1),
            BondKind::Double => Order::Plain(2),
            BondKind::Triple => Order::Plain(3),
            BondKind::Quadruple => Order::Plain(4),
            BondKind::Aromatic => Order::Aromatic,
            BondKind::Up | BondKind::Down => Order::Dative,
        };
        let atoms = if kind == BondKind::Down {
            [to, from]
        } else {
            [from, to]
        };
        self.molecule.bonds.push(Bond { atoms, order });
    }
}

impl Follower for Builder {
    fn root(&mut self, kind: AtomKind) {
        let (symbol, hydrogens, charge) = match kind {
            AtomKind::Symbol(symbol) => (
                symbol,
                Hydrogens::Implied {
                    unpaired_electrons: 0,
                },
                0,
            ),
            AtomKind::Bracket {
                symbol,
                hcount,
                charge,
                ..
            } => {
                let hydrogens = hcount.as_ref().map_or(0, u8::from);
                (
                    symbol,
                    Hydrogens::Exactly(hydrogens.into()),
                    charge.map_or(0, i8::from),
                )
            }
        };
        let element = match symbol {
            Symbol::Star => None,
            Symbol::Aliphatic(element) | Symbol::Aromatic(element) => Some(element),
        };
        self.path.push(self.molecule.atoms.len());
        self.molecule.atoms.push(Atom {
            element,
            charge: charge.into(),
            aromatic: kind.is_aromatic(),
            hydrogens,
        });
    }

    fn extend(&mut self, bond: BondKind, atom: AtomKind) {
        self.root(atom);
        if let [.., from, to] = self.path[..] {
            self.bond(from, to, bond);
        }
    }

    fn join(&mut self, closing: BondKind, ring: Rnum) {
        let Some(&atom) = self.path.last() else {
            return;
        };
        match self.open_rings.remove(&ring) {
            None => drop(self.open_rings.insert(ring, (atom, closing))),
            Some((start, BondKind::Elided)) => self.bond(atom, start, closing),
            Some((start, opening)) => {
                self.has_conflict |= closing != BondKind::Elided && closing != opening.reverse();
                self.bond(start, atom, opening);
            }
        }
    }

    fn pop(&mut self, depth: usize) {
        self.path.truncate(self.path.len().saturating_sub(depth));
    }
}
