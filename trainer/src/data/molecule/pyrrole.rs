//! The hydrogens that an SDF record with aromatic bonds leaves unsaid.
//!
//! Such a record draws the nitrogen of pyrrole like that of pyridine. The ring tells them apart:
//! every atom with a valence to spare must share a double bond, or be a nitrogen with a hydrogen.

use yowl::Element;

use super::{Hydrogens, Molecule, Order};

/// These bound the search, which is exponential; real ring systems are far smaller.
const MAX_ATOMS: usize = 500;
const MAX_STEPS: usize = 100_000;

impl Molecule {
    /// Gives a hydrogen to each aromatic nitrogen that cannot have a double bond.
    pub(super) fn protonate_pyrroles(&mut self) -> Result<(), String> {
        let aromatic_bonds = || {
            self.bonds
                .iter()
                .filter(|bond| bond.order == Order::Aromatic)
        };
        if aromatic_bonds().next().is_none() {
            return Ok(());
        }
        let unsaturated = self.aromatic_with_spare_valence();
        let mut neighbors = vec![Vec::new(); self.atoms.len()];
        for [a, b] in aromatic_bonds().map(|bond| bond.atoms) {
            if unsaturated[a] && unsaturated[b] && a != b {
                neighbors[a].push(b);
                neighbors[b].push(a);
            }
        }
        let may_take_hydrogen = Vec::from_iter(self.atoms.iter().map(|atom| {
            atom.element == Some(Element::N)
                && atom.charge == 0
                && matches!(atom.hydrogens, Hydrogens::Implied { .. })
        }));
        let mut unseen = unsaturated;
        let mut paired = vec![false; self.atoms.len()];
        let mut steps = 0;
        for start in 0..self.atoms.len() {
            let system = ring_system(start, &neighbors, &mut unseen);
            if system.len() > MAX_ATOMS || !system.iter().any(|&atom| may_take_hydrogen[atom]) {
                continue;
            }
            let mut search = Search {
                neighbors: &neighbors,
                may_take_hydrogen: &may_take_hydrogen,
                paired: &mut paired,
                steps: &mut steps,
                protonated: Vec::new(),
                best: None,
                is_tied: false,
            };
            search.extend(&system);
            let (best, is_tied) = (search.best.unwrap_or_default(), search.is_tied);
            if is_tied || steps > MAX_STEPS {
                return Err("the aromatic bonds leave open which nitrogen has a hydrogen; write the hydrogens, or single and double bonds".into());
            }
            for atom in best {
                self.atoms[atom].hydrogens = Hydrogens::Exactly(1);
            }
        }
        Ok(())
    }
}

/// The unseen atoms that are joined to `start`, nearest first. They are then seen.
fn ring_system(start: usize, neighbors: &[Vec<usize>], unseen: &mut [bool]) -> Vec<usize> {
    let mut system = Vec::from_iter(std::mem::take(&mut unseen[start]).then_some(start));
    let mut done = 0;
    while let Some(&atom) = system.get(done) {
        system.extend(
            neighbors[atom]
                .iter()
                .filter(|&&next| std::mem::take(&mut unseen[next])),
        );
        done += 1;
    }
    system
}

/// Tries each way to place a ring system's double bonds, for the fewest added hydrogens.
struct Search<'a> {
    neighbors: &'a [Vec<usize>],
    may_take_hydrogen: &'a [bool],
    paired: &'a mut [bool],
    steps: &'a mut usize,
    protonated: Vec<usize>,
    best: Option<Vec<usize>>,
    is_tied: bool,
}

impl Search<'_> {
    fn extend(&mut self, remaining: &[usize]) {
        *self.steps += 1;
        let is_beaten = |best: &Vec<usize>| best.is_empty() || best.len() < self.protonated.len();
        if *self.steps > MAX_STEPS || self.best.as_ref().is_some_and(is_beaten) {
            return;
        }
        let Some(next) = remaining.iter().position(|&atom| !self.paired[atom]) else {
            match &self.best {
                Some(best) if best.len() == self.protonated.len() => {
                    self.is_tied |= *best != self.protonated
                }
                _ => (self.best, self.is_tied) = (Some(self.protonated.clone()), false),
            }
            return;
        };
        let (atom, rest) = (remaining[next], &remaining[next + 1..]);
        self.paired[atom] = true;
        for &partner in &self.neighbors[atom] {
            if !std::mem::replace(&mut self.paired[partner], true) {
                self.extend(rest);
                self.paired[partner] = false;
            }
        }
        if self.may_take_hydrogen[atom] {
            self.protonated.push(atom);
            self.extend(rest);
            self.protonated.pop();
        }
        self.paired[atom] = false;
    }
}
