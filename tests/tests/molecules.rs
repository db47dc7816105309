//! Chemists' tables and SDF files. `tests/peers/rdkit_molecules.py` checks the chemistry at large.

use gknn_tests::{json, shared};
use gknn_trainer::data::{Classes, Dataset, ReadOptions, read_bytes};
use serde_json::json;

const TABLE: &str = "name,smiles,active\nethanol,CCO,1\nbenzene,c1ccccc1,0\nsalt,[Na+].[Cl-],1\n";

fn options() -> ReadOptions {
    ReadOptions::default()
}

fn parse(text: &str, options: ReadOptions) -> Dataset {
    read_bytes("data", text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn refuses(text: &str, options: ReadOptions, parts: &[&str]) {
    let message = read_bytes("data", text.as_bytes(), &options)
        .unwrap_err()
        .to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{parts:?} in {message}"
    );
}

/// The first molecule's labels, in the order of its atoms.
fn labels(text: &str) -> String {
    let dataset = parse(text, options().classes(Classes::Ignored));
    let labels = dataset.records()[0].graph().view().labels();
    Vec::from_iter(
        labels
            .iter()
            .map(|label| &*dataset.label_names()[usize::from(label.0)]),
    )
    .join(", ")
}

/// A V2000 record from the fields that follow each atom's coordinates.
fn sdf(title: &str, atoms: &[&str], bonds: &[[usize; 3]], tail: &str) -> String {
    let mut text = format!(
        "{title}\n\n\n{:3}{:3}  0  0  0  0  0  0  0  0999 V2000\n",
        atoms.len(),
        bonds.len()
    );
    text.extend(
        atoms
            .iter()
            .map(|atom| format!("    0.0000    0.0000    0.0000 {atom}\n")),
    );
    text.extend(
        bonds
            .iter()
            .map(|[a, b, order]| format!("{a:3}{b:3}{order:3}  0\n")),
    );
    text + tail + "$$$$\n"
}

#[test]
fn a_molecule_has_the_same_labels_however_it_is_written() {
    let benzene = ["CH ring"; 6].join(", ");
    for (expected, spellings) in [
        (
            &*benzene,
            &[
                "c1ccccc1",
                "C1=CC=CC=C1",
                "c1=cc=cc=c1",
                "C%12:C:C:C:C:C:%12",
            ][..],
        ),
        (
            "NH ring, CH ring, CH ring, CH ring, CH ring",
            &["[nH]1cccc1", "N1C=CC=C1", "[H]n1cccc1"],
        ),
        ("CH3, N+, O-, O", &["C[N+]([O-])=O", "CN(=O)=O"]),
        ("N, N+, O-", &["N#[N+][O-]", "N#N=O"]),
        ("CH3, N, N+, N-", &["CN=[N+]=[N-]", "CN=N#N"]),
        (
            "CH3, OH",
            &["CO", "C1.O1", "[2H][13CH2]O[H]", "[CH3:1]O |$;$|"],
        ),
        ("N ring, CH3, CH2 ring, CH2 ring", &["N(C)1CC1", "N1(C)CC1"]),
        (
            "F, CH, CH, CH, NH2, OH",
            &["FC=CC(N)O", "F/C=C\\[C@@H](N)O", "FC=C[C@TH1H](N)O"],
        ),
        ("NH3, Pt+2, NH3", &["N->[Pt+2]<-N", "[NH3][Pt++][NH3]"]),
    ] {
        for smiles in spellings {
            assert_eq!(labels(&format!("smiles\n{smiles}")), expected, "{smiles}");
        }
    }
    assert_eq!(
        parse(TABLE, options().node_label("element")).label_names(),
        ["C", "Cl", "Na", "O"]
    );
}

#[test]
fn faulty_smiles_are_refused_with_the_line_and_cause() {
    for (smiles, cause) in [
        ("C1CC", "ring 1 is never closed"),
        ("C(C", "ends too soon"),
        ("C[]", "`]` at character 3"),
        ("C/C=C/Xx", "`X` at character 7"),
        ("Cé", "`é` at character 2"),
        ("C CO", "character 2"),
        ("C=1CC#1", "disagree"),
        ("C12CC12", "bonded twice"),
        ("Cc", "aromatic but in no ring"),
        ("[H][H]", "no heavy atoms"),
        ("", "no SMILES"),
        (&"C".repeat(65_536), "65535 nodes"),
        (&"C(".repeat(50_001), "100000 characters"),
    ] {
        refuses(
            &format!("{TABLE}\r\nbad,{smiles},0\n"),
            options(),
            &["data:6", cause, "--skip-invalid"],
        );
    }
    let deep = format!(
        "{TABLE}polymer,{}C{},0",
        "C(".repeat(30_000),
        ")".repeat(30_000)
    );
    assert_eq!(parse(&deep, options()).summary().max_nodes, 30_001);
}

#[test]
fn tables_as_people_save_them_equal_the_clean_one() {
    let clean = parse(TABLE, options());
    assert_eq!(clean.class_names(), ["0", "1"]);
    assert_eq!(clean.records()[1].id(), "benzene");
    let (header, rows) = TABLE.split_at(TABLE.find('\n').unwrap() + 1);
    for saved in [
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n\n")),
        TABLE.replace(',', ";").replacen(";1\n", ";1,0\n", 1),
        TABLE.replace(',', "\t"),
        TABLE.replace(',', " , ").replacen(", 1\n", ", 1.0\n", 1),
        TABLE.replace('\n', ",\n,,,\n"),
        format!(" Name ,SMILES ,ACTIVE\n{rows}"),
        format!("name,structure,active\n{rows}"),
        format!("Screen of SMILES,,\n,,\n{TABLE}"),
        format!(
            "sep=;\nExported 1 May, by hand\n{}",
            TABLE.replace(',', ";")
        ),
        TABLE.replace("salt", &format!("{header}\"salt\"")),
    ] {
        let read = parse(&saved, options());
        assert_eq!(
            (read.records(), read.class_names()),
            (clean.records(), clean.class_names()),
            "{saved}"
        );
    }
    assert_eq!(parse(rows, options().id("1")).records(), clean.records());
    let smi = read_bytes(
        "a.smi",
        b"CCO ethyl alcohol\nCC ethane\nC methane\n",
        &options().classes(Classes::Ignored),
    );
    assert_eq!(smi.unwrap().summary().graphs, 3);
}

#[test]
fn an_ambiguous_table_names_the_option_that_settles_it() {
    let two = "smiles,toxic,approved\nC,0,1\nN,1,0\n";
    refuses(two, options(), &["`toxic`, `approved`", "--target"]);
    refuses(two, options().target("tox"), &["`tox`", "`toxic`"]);
    refuses(
        two,
        options().target("toxic").group("series"),
        &["--group", "`series`"],
    );
    assert!(
        parse(two, options().classes(Classes::Optional))
            .class_names()
            .is_empty()
    );
    refuses(
        "from,to,class\nCC,CCO,0\nCN,CCN,1\n",
        options(),
        &["`from`, `to`", "--smiles"],
    );
    refuses(
        "smiles,y,y\nC,0,1\nN,1,0\n",
        options().target("y"),
        &["more than one"],
    );
    refuses(
        &format!("{TABLE}1,2-diol,OCCO,1\n"),
        options(),
        &["data:5", "4 cells"],
    );
    refuses(
        &TABLE.replace("benzene", "\"benzene"),
        options().skip_invalid(true),
        &["data:3", "quotation mark"],
    );
}

#[test]
fn a_continuous_target_is_refused() {
    let measured = "smiles,pIC50\nC,5.1\nN,5.7\nO,7.0\n";
    refuses(measured, options(), &["`pIC50` is continuous"]);
    refuses(
        measured,
        options().target("pic50"),
        &["`pIC50` is continuous"],
    );
    assert_eq!(
        parse(measured, options().classes(Classes::Optional))
            .records()
            .len(),
        3
    );
    let doses = format!("smiles,dose\n{}", "C,0.5\nN,1.5\n".repeat(3));
    assert_eq!(parse(&doses, options()).class_names(), ["0.5", "1.5"]);
}

#[test]
fn rows_without_a_class_are_left_out_only_where_classes_are_needed() {
    let text = "smiles,class\nC,\nN,1\nO,NA\nS,0\n";
    let ids = |classes| {
        Vec::from_iter(
            parse(text, options().classes(classes))
                .records()
                .iter()
                .map(|record| record.id().to_owned()),
        )
    };
    assert_eq!(ids(Classes::Required), ["2", "4"]);
    assert_eq!(ids(Classes::Ignored), ["1", "2", "3", "4"]);
    refuses("smiles,class\nC,\n", options(), &["no record has a class"]);
}

#[test]
fn sdf_charge_valence_and_radical_fields_set_the_hydrogens() {
    for (atom, tail, expected) in [
        ("N   0  0", "", "CH3, NH2"),
        ("N   0  3", "", "CH3, NH3+"),
        ("O   0  3", "M  CHG  1   2  -1\n", "CH3, O-"),
        ("S   0  0  0  0  0  4", "", "CH3, SH3"),
        ("C   0  0", "M  RAD  1   2   2\n", "CH3, CH2"),
        ("D   0  0", "", "CH4"),
        ("R#  0  0", "", "CH3, *"),
    ] {
        assert_eq!(
            labels(&sdf(
                "",
                &["C   0  0", atom],
                &[[1, 2, 1]],
                &format!("{tail}M  END\n")
            )),
            expected
        );
    }
    assert_eq!(
        labels(&sdf("", &["Na  0  0  0  0  0 15"], &[], "M  END\n")),
        "Na"
    );
    let ring = Vec::from_iter((1..=6).map(|atom| [atom, atom % 6 + 1, 4]));
    let pyridine = sdf("", &["N", "C", "C", "C", "C", "C"], &ring, "M  END\n");
    assert_eq!(labels(&pyridine), labels("smiles\nn1ccccc1"));
    let ring = Vec::from_iter((1..=5).map(|atom| [atom, atom % 5 + 1, 4]));
    let pyrrole = sdf("", &["C", "C", "N", "C", "C"], &ring, "M  END\n");
    assert_eq!(labels(&pyrrole), labels("smiles\nc1c[nH]cc1"));
    let imidazole = sdf("", &["N", "C", "N", "C", "C"], &ring, "M  END\n");
    refuses(&imidazole, options(), &["which nitrogen has a hydrogen"]);
}

#[test]
fn sdf_records_keep_their_names_and_classes_around_a_faulty_one() {
    let record = |title, atom, class| {
        sdf(
            title,
            &[atom],
            &[],
            &format!("M  END\n>  <Class>  (1) \n{class}\n\n"),
        )
    };
    let text = [
        record("methane", "C", "(A) low"),
        record("odd", "Zz", "(A) low"),
        "\n".into(),
        record("", "O", "(B) high"),
    ]
    .concat();
    refuses(&text, options(), &["data:11", "`Zz` is not an element"]);
    let dataset = parse(
        text.replace('\n', "\r\n")
            .trim_end_matches(['$', '\r', '\n']),
        options().skip_invalid(true),
    );
    let records = dataset.records().iter().map(|record| {
        (
            record.id(),
            &*dataset.class_names()[record.class().unwrap()],
        )
    });
    assert_eq!(
        Vec::from_iter(records),
        [("methane", "(A) low"), ("3", "(B) high")]
    );
    refuses(
        &text.replacen("$$$$\n", "", 1),
        options(),
        &["`$$$$` line is missing"],
    );
    let boastful = "\n\n\n  0  0  0     0  0            999 V3000|BEGIN CTAB\
        |COUNTS 0 99999999999 0 0 0|BEGIN ATOM|END ATOM|BEGIN BOND\n";
    refuses(
        &boastful.replace('|', "\nM  V30 "),
        options(),
        &["counts promise more"],
    );
}

#[test]
fn the_public_sets_have_the_atoms_and_bonds_that_rdkit_finds() {
    let Some(folder) = shared("data/molecules") else {
        return;
    };
    for (name, totals, classes) in [
        (
            "BBBP.csv",
            [2_050, 49_225, 53_125],
            json!({"0": 483, "1": 1567}),
        ),
        (
            "bace.csv",
            [1_513, 51_577, 55_768],
            json!({"0": 822, "1": 691}),
        ),
        ("clintox.csv", [1_484, 38_924, 41_500], json!({})),
    ] {
        let summary = json(&[&"inspect", &folder.join(name)]);
        assert_eq!(
            ["graphs", "nodes", "edges"].map(|key| summary[key].as_u64().unwrap()),
            totals
        );
        assert_eq!(summary["classes"], classes);
    }
    let hiv = json(&[
        &"inspect",
        &folder.join("HIV.csv"),
        &"--target",
        &"activity",
    ]);
    assert_eq!(hiv["classes"], json!({"CA": 404, "CI": 39684, "CM": 1039}));
    let solubility = json(&[&"inspect", &folder.join("solubility.test.sdf")]);
    assert_eq!(
        solubility["classes"],
        json!({"(A) low": 102, "(B) medium": 115, "(C) high": 40})
    );
}
