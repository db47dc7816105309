//! Implied hydrogens and charge-separated forms, in agreement with RDKit.

use yowl::Element;

use super::{Atom, Hydrogens, Molecule, Order};

/// The bonds at one atom.
#[derive(Clone, Copy, Default)]
struct Bonding {
    neighbors: u32,
    /// The sum of the orders, with 1 for an aromatic bond.
    orders: u32,
    has_aromatic: bool,
    has_multiple: bool,
    has_other_than_oxygen: bool,
}

impl Molecule {
    fn bonding(&self) -> Vec<Bonding> {
        let mut all = vec![Bonding::default(); self.atoms.len()];
        for bond in &self.bonds {
            for (end, &atom) in bond.atoms.iter().enumerate() {
                let order = match bond.order {
                    Order::Plain(order) => order,
                    Order::Aromatic => 1,
                    Order::Dative => end as u32,
                };
                let bonding = &mut all[atom];
                bonding.neighbors += 1;
                bonding.orders += order;
                bonding.has_aromatic |= bond.order == Order::Aromatic || self.atoms[atom].aromatic;
                bonding.has_multiple |= order > 1;
                bonding.has_other_than_oxygen |=
                    self.atoms[bond.atoms[1 - end]].element != Some(Element::O);
            }
        }
        all
    }

    /// For each atom, whether it is aromatic and has room for a double bond in its ring.
    pub(super) fn aromatic_with_spare_valence(&self) -> Vec<bool> {
        let has_room = |(atom, bonding): (&Atom, Bonding)| {
            let valence = usual_valences(atom).first();
            bonding.has_aromatic
                && !bonding.has_multiple
                && valence.is_some_and(|&valence| valence > bonding.orders)
        };
        self.atoms
            .iter()
            .zip(self.bonding())
            .map(has_room)
            .collect()
    }

    /// Each atom's hydrogens, apart from those that are written as atoms.
    pub(super) fn hydrogen_counts(&self) -> Vec<u32> {
        let count = |(atom, bonding): (&Atom, Bonding)| {
            // An aromatic atom with a valence to spare spends it on a double bond in its ring.
            let used = bonding.orders + u32::from(bonding.has_aromatic && !bonding.has_multiple);
            match atom.hydrogens {
                Hydrogens::Exactly(count) => count,
                Hydrogens::UpTo(valence) => valence.saturating_sub(used),
                Hydrogens::Implied { unpaired_electrons } => {
                    let used = used + unpaired_electrons;
                    let choices = if bonding.has_aromatic { 1 } else { usize::MAX };
                    let mut usual = usual_valences(atom).iter().take(choices);
                    usual
                        .find_map(|valence| valence.checked_sub(used))
                        .unwrap_or(0)
                }
            }
        };
        self.atoms.iter().zip(self.bonding()).map(count).collect()
    }

    /// Rewrites groups that have two customary spellings: `N(=O)=O` becomes `[N+](=O)[O-]`, and
    /// likewise N-oxides, azides, diazo groups, metaphosphonates and oxyanions of the halogens.
    pub(super) fn separate_charges(&mut self, hydrogens: &[u32]) {
        let bonding = self.bonding();
        let valence = |atom: usize| {
            let Bonding {
                neighbors,
                orders,
                has_aromatic,
                ..
            } = bonding[atom];
            // A third neighbor's multiple bond lies outside the ring, which has its own.
            orders + hydrogens[atom] + u32::from(has_aromatic && neighbors == 3)
        };
        let sides = || {
            self.bonds.iter().flat_map(|bond| {
                [
                    (bond.atoms, bond.order),
                    ([bond.atoms[1], bond.atoms[0]], bond.order),
                ]
            })
        };
        let mut is_ylide = vec![false; self.atoms.len()];
        for ([atom, other], order) in sides() {
            is_ylide[atom] |= order == Order::Plain(2)
                && matches!(self.atoms[other].element, Some(Element::C | Element::N))
                && bonding[other].neighbors >= 2;
        }
        let neutral = Vec::from_iter(
            self.atoms
                .iter()
                .map(|atom| atom.element.filter(|_| atom.charge == 0)),
        );
        // Double bonds go first, so that `N#N=O` and `O=N#N` end alike.
        let of_order = |wanted| sides().filter(move |side| side.1 == Order::Plain(wanted));
        for ([atom, other], order) in of_order(2).chain(of_order(3)) {
            let is_oxo = order == Order::Plain(2) && neutral[other] == Some(Element::O);
            let is_untouched = self.atoms[atom].charge == 0;
            let separates = match neutral[atom] {
                Some(Element::N) => {
                    let is_diazo = order == Order::Plain(3) && neutral[other] == Some(Element::N);
                    is_untouched && valence(atom) == 5 && (is_oxo || is_diazo)
                }
                Some(Element::P) => {
                    is_untouched
                        && is_oxo
                        && is_ylide[atom]
                        && valence(atom) == 5
                        && bonding[atom].neighbors == 3
                }
                Some(Element::Cl | Element::Br | Element::I) => {
                    is_oxo
                        && matches!(valence(atom), 3 | 5 | 7)
                        && !bonding[atom].has_other_than_oxygen
                }
                _ => false,
            };
            if separates {
                self.atoms[atom].charge += 1;
                self.atoms[other].charge -= 1;
            }
        }
    }
}

/// An ion bonds like the element that has as many electrons.
fn usual_valences(atom: &Atom) -> &'static [u32] {
    let Some(element) = atom.element else {
        return &[];
    };
    let number = element.atomic_number() as i32;
    if of_element(number).is_empty() {
        &[]
    } else {
        of_element(number - atom.charge)
    }
}

/// Transition metals, and all others not listed, get no implied hydrogens.
fn of_element(atomic_number: i32) -> &'static [u32] {
    match atomic_number {
        1 | 3 | 11 | 19 | 37 | 55 | 87 => &[1], // hydrogen and the alkali metals
        4 | 12 | 20 | 38 | 56 | 88 => &[2],     // the alkaline earths
        5 | 13 | 31 | 49 => &[3],               // B, Al, Ga, In
        6 | 14 | 32 => &[4],                    // C, Si, Ge
        50 | 82 => &[2, 4],                     // Sn, Pb
        7 => &[3],                              // N
        15 | 33 | 51 | 83 => &[3, 5],           // P, As, Sb, Bi
        8 => &[2],                              // O
        16 | 34 | 52 | 84 => &[2, 4, 6],        // S, Se, Te, Po
        9 | 17 | 35 => &[1],                    // F, Cl, Br
        53 | 85 => &[1, 3, 5],                  // I, At
        54 => &[0, 2, 4, 6],                    // Xe
        _ => &[],
    }
}
