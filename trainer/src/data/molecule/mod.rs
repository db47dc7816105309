//! Molecules as graphs of their heavy atoms.
//!
//! A node's label gives its element, hydrogens, charge and ring membership, such as `CH3`, `O-`
//! or `NH ring`. None of these depends on where the double bonds of an aromatic ring are drawn.

mod layout;
mod pyrrole;
mod rings;
pub(super) mod sdf;
mod smiles;
pub(super) mod table;
mod valence;

use std::fmt::Write;

use yowl::Element;

use super::choose::Chooser;
use super::limits;
use super::raw::RawGraph;

/// A molecule as a file writes it.
#[derive(Debug, Default)]
struct Molecule {
    atoms: Vec<Atom>,
    bonds: Vec<Bond>,
}

#[derive(Clone, Copy, Debug)]
struct Atom {
    /// `None` for a wildcard.
    element: Option<Element>,
    charge: i32,
    aromatic: bool,
    hydrogens: Hydrogens,
}

/// How to count an atom's hydrogens that are not written as atoms.
#[derive(Clone, Copy, Debug)]
enum Hydrogens {
    Exactly(u32),
    /// As many as make up this valence.
    UpTo(u32),
    /// As many as make up the element's next usual valence.
    Implied {
        unpaired_electrons: u32,
    },
}

#[derive(Clone, Copy, Debug)]
struct Bond {
    atoms: [usize; 2],
    order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Plain(u32),
    Aromatic,
    /// From the first atom, whose valence it leaves alone, to the second.
    Dative,
}

/// What a node's label tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Labels {
    Full,
    Element,
    None,
}

impl Labels {
    fn choose(chooser: &mut Chooser) -> Result<Self, String> {
        let chosen = chooser.node_label(&["label".into(), "element".into()], &[0])?;
        chooser.node_attributes(&[], &[])?;
        Ok(chosen.map_or(Self::None, |chosen| [Self::Full, Self::Element][chosen]))
    }
}

impl Molecule {
    fn into_graph(mut self, labels: Labels) -> Result<RawGraph, String> {
        let mut hydrogens = self.hydrogen_counts();
        self.separate_charges(&hydrogens);
        let heavy = Vec::from_iter(
            (0..self.atoms.len()).filter(|&atom| self.atoms[atom].element != Some(Element::H)),
        );
        if heavy.is_empty() {
            return Err("the molecule has no heavy atoms".into());
        }
        limits::check_nodes(heavy.len())?;
        let mut nodes = vec![None; self.atoms.len()];
        for (node, &atom) in heavy.iter().enumerate() {
            nodes[atom] = Some(node as u16);
        }
        let mut edges = Vec::with_capacity(self.bonds.len());
        for &Bond { atoms: [a, b], .. } in &self.bonds {
            match (nodes[a], nodes[b]) {
                (Some(a), Some(b)) => edges.push([a, b]),
                (Some(_), None) => hydrogens[a] += 1,
                (None, _) => hydrogens[b] += 1,
            }
        }
        let bonds = edges.len();
        let mut graph = RawGraph::new(heavy.len(), edges)?;
        if graph.edges.len() < bonds {
            return Err("two atoms are bonded twice, or one is bonded to itself".into());
        }
        let mut label = String::new();
        for (&index, in_ring) in heavy
            .iter()
            .zip(rings::membership(heavy.len(), &graph.edges))
        {
            let atom = &self.atoms[index];
            if atom.aromatic && !in_ring {
                return Err(format!("atom {} is aromatic but in no ring", index + 1));
            }
            label.clear();
            label.push_str(atom.element.map_or("*", |element| element.symbol()));
            if labels == Labels::Full {
                write_details(&mut label, hydrogens[index], atom.charge, in_ring);
            }
            if labels != Labels::None {
                graph.labels.push(&label);
            }
        }
        Ok(graph)
    }
}

fn write_details(label: &mut String, hydrogens: u32, charge: i32, in_ring: bool) {
    let sign = if charge > 0 { '+' } else { '-' };
    for (mark, count) in [('H', hydrogens), (sign, charge.unsigned_abs())] {
        if count > 0 {
            label.push(mark);
        }
        if count > 1 {
            write!(label, "{count}").expect("a string takes any text");
        }
    }
    if in_ring {
        label.push_str(" ring");
    }
}
