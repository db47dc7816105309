"""Checks the graphs that gknn makes of molecules, one by one, against RDKit.

Usage: python tests/peers/rdkit_molecules.py [GKNN] [--all]

GKNN is the program; by default, target/release/gknn. The public molecule sets are read from
GKNN_SHARED. Of a table, only every tenth molecule and the unusual ones are checked without --all.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from rdkit import Chem, rdBase

ROOT = Path(__file__).resolve().parents[2]
SETS = {"BBBP": "SMILES", "bace": "mol", "clintox": "smiles", "HIV": "smiles"}
UNUSUAL = re.compile(r"%|\[(?![CNO]@*H?[+-]?\]|n[H+]\]|Na\+|Cl-|Br-)")

ODD_SMILES = [
    *("N(C)1CC1", "C1.O1", "C%12CC%12", "C=1CC1", "C1CC=1", "C(C.O)N", "C(.O)N"),
    *(
        "c1cc[se]c1",
        "c1cc[te]c1",
        "c1ccccn1=O",
        "O=c1cccc[nH]1",
    ),
    *(
        "C1:C:C:C:C:C:1",
        "c1ccccc1c1ccccc1",
        "c1cc[o+]cc1",
        "[cH-]1cccc1",
        "C1CC1CC1CC1",
    ),
    *("CN(=O)=O", "CN=N#N", "C=N#N", "CN(C)(C)=O", "OCl(=O)(=O)=O", "CC=P(=O)O"),
    *("[2H]C([2H])O", "[13CH4]", "[H+].[Cl-]", "[CH3]", "[CH2]C", "[O][O]", "[CH3:7]O"),
    *("N->[Pt](<-N)(Cl)Cl", "N1CCN->[Cu]<-1", "F[Pt@SP1](Cl)(Br)I", "F/C=C\\F"),
    *(
        "S[As@TB1](F)(Cl)(Br)N",
        "F[P-](F)(F)(F)(F)F",
        "[BH4-]",
        "CS(C)C",
        "*C",
        "[Fe++]",
    ),
    "C" * 600,
]

Graph = tuple[list[str], list[tuple[int, int]]]


def expected_graph(molecule: Chem.Mol) -> Graph:
    """The labels and edges that gknn should find, by RDKit's account of the molecule."""
    molecule = Chem.RWMol(molecule)
    atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
    heavy = [atom for atom in atoms if atom.GetAtomicNum() != 1]
    nodes = {atom.GetIdx(): node for node, atom in enumerate(heavy)}
    hydrogens = [atom.GetTotalNumHs(includeNeighbors=True) for atom in heavy]
    edges = []
    for index in range(molecule.GetNumBonds()):
        bond = molecule.GetBondWithIdx(index)
        # RDKit does not count rings through dative bonds, and gknn does.
        bond.SetBondType(Chem.BondType.SINGLE)
        a, b = nodes.get(bond.GetBeginAtomIdx()), nodes.get(bond.GetEndAtomIdx())
        if a is not None and b is not None:
            edges.append((min(a, b), max(a, b)))
    Chem.FastFindRings(molecule)
    labels = []
    for atom, count in zip(heavy, hydrogens, strict=True):
        charge = atom.GetFormalCharge()
        label = atom.GetSymbol() if atom.GetAtomicNum() else "*"
        label += repeated("H", count) + repeated(
            "+" if charge > 0 else "-", abs(charge)
        )
        labels.append(label + " ring" * atom.IsInRing())
    return labels, sorted(edges)


def repeated(mark: str, count: int) -> str:
    return mark * count if count < 2 else f"{mark}{count}"


def reordered(graph: Graph, order: list[int]) -> Graph:
    """The graph whose node i is node order[i] of `graph`."""
    labels, edges = graph
    new = {old: node for node, old in enumerate(order)}
    pairs = ((new[a], new[b]) for a, b in edges)
    return [labels[old] for old in order], sorted(
        (min(pair), max(pair)) for pair in pairs
    )


def convert(program: Path, path: Path) -> list[Graph]:
    output = subprocess.run(
        [program, "convert", path], check=True, stdout=subprocess.PIPE
    )
    return [
        (
            [node["label"] for node in graph["nodes"]],
            [(edge["source"], edge["target"]) for edge in graph["edges"]],
        )
        for graph in map(json.loads, output.stdout.splitlines())
    ]


def compare(
    title: str, found: list[Graph], expected: list[Graph], names: list[str]
) -> int:
    """Prints and counts the molecules on which the two differ."""
    rows = zip(found, expected, names, strict=True)
    differing = [row for row in rows if not agree(row[0], row[1])]
    for ours, theirs, name in differing[:5]:
        labels = [
            pair for pair in zip(ours[0], theirs[0], strict=False) if pair[0] != pair[1]
        ]
        print(f"  {name}: (gknn, RDKit) {labels or 'differ in their bonds'}")
    print(f"{title}: {len(found) - len(differing)} of {len(found)} agree")
    return len(differing)


def agree(ours: Graph, theirs: Graph) -> bool:
    """Equal, except that either oxygen of `N(=O)=O` may take the charge."""

    def blurred(graph: Graph) -> Graph:
        labels, edges = graph
        return ["O" if label == "O-" else label for label in labels], edges

    def charged(graph: Graph) -> list[int]:
        labels, edges = graph
        return sorted(
            b for edge in edges for a, b in (edge, edge[::-1]) if labels[a] == "O-"
        )

    return ours == theirs or (
        blurred(ours) == blurred(theirs)
        and sorted(ours[0]) == sorted(theirs[0])
        and charged(ours) == charged(theirs)
    )


def public_smiles(folder: Path, everything: bool) -> Iterator[str]:
    for name, column in SETS.items():
        with (folder / f"{name}.csv").open(newline="") as file:
            for index, row in enumerate(csv.DictReader(file)):
                if everything or index % 10 == 0 or UNUSUAL.search(row[column]):
                    yield row[column]


def check_smiles(program: Path, scratch: Path, candidates: list[str]) -> int:
    parsed = [(smiles, Chem.MolFromSmiles(smiles)) for smiles in candidates]
    names = [smiles for smiles, molecule in parsed if molecule]
    molecules = [molecule for _, molecule in parsed if molecule]
    print(f"RDKit refuses {len(parsed) - len(names)} of {len(parsed)} molecules")
    expected = [expected_graph(molecule) for molecule in molecules]

    def check_table(title: str, texts: list[str], graphs: list[Graph]) -> int:
        path = scratch / "molecules.csv"
        path.write_text("\n".join(["smiles", *texts]))
        return compare(title, convert(program, path), graphs, texts)

    faults = check_table("SMILES as given", names, expected)
    writers: dict[str, Callable[[Chem.Mol], Chem.Mol]] = {
        "randomized": Chem.Mol,
        "Kekule": Chem.Mol,
        "explicit hydrogens": Chem.AddHs,
    }
    rdBase.SeedRandomNumberGenerator(1)
    for title, prepare in writers.items():
        texts, graphs = [], []
        for molecule, graph in zip(molecules, expected, strict=True):
            copy = prepare(molecule)
            if title == "Kekule":
                Chem.Kekulize(copy, clearAromaticFlags=True)
            texts.append(Chem.MolToSmiles(copy, doRandom=True, canonical=False))
            order = json.loads(
                copy.GetProp("_smilesAtomOutputOrder").replace(",]", "]")
            )
            atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
            heavy = (atom.GetIdx() for atom in atoms if atom.GetAtomicNum() != 1)
            nodes = {atom: node for node, atom in enumerate(heavy)}
            graphs.append(
                reordered(graph, [nodes[atom] for atom in order if atom in nodes])
            )
        faults += check_table(f"SMILES, {title}", texts, graphs)

    for molecule in molecules:
        # Without coordinates, RDKit would spend most of its time drawing.
        molecule.AddConformer(Chem.Conformer(molecule.GetNumAtoms()))
    for version in ("V2000", "V3000"):
        path = scratch / "molecules.sdf"
        options = {"includeStereo": False, "forceV3000": version == "V3000"}
        blocks = (Chem.MolToMolBlock(molecule, **options) for molecule in molecules)
        path.write_text("".join(f"{block}$$$$\n" for block in blocks))
        faults += compare(f"SDF {version}", convert(program, path), expected, names)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "program", nargs="?", type=Path, default=ROOT / "target/release/gknn"
    )
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    rdBase.DisableLog("rdApp.*")
    table = Chem.GetPeriodicTable()
    smiles = ODD_SMILES + [
        f"[{table.GetElementSymbol(number)}]" for number in range(2, 119)
    ]
    folder = (
        Path(os.environ.get("GKNN_SHARED", ROOT.parent / "shared")) / "data/molecules"
    )
    faults = 0
    if folder.is_dir():
        smiles.extend(public_smiles(folder, arguments.all))
        for path in sorted(folder.glob("*.sdf")):
            molecules = list(Chem.SDMolSupplier(str(path)))
            names = [molecule.GetProp("_Name") for molecule in molecules]
            expected = [expected_graph(molecule) for molecule in molecules]
            faults += compare(
                path.name, convert(arguments.program, path), expected, names
            )
    elif "GKNN_REQUIRE_SHARED" in os.environ:
        sys.exit(f"{folder} is missing")
    else:
        print(f"SKIPPED: {folder} is missing")
    with tempfile.TemporaryDirectory() as scratch:
        faults += check_smiles(arguments.program, Path(scratch), smiles)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
