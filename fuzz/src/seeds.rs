//! The inputs that each target starts from.

use gknn_core::link::{Reply, Request};
use gknn_trainer::data::Dataset;
use gknn_trainer::data::synth::Motif;
use gknn_trainer::kernel::KernelSpec;
use gknn_trainer::train::{Activation, PerGraph, Preset, Quiet, Stage, TrainOptions, train};

use crate::choices::Choices;
use crate::model::CHOICE_BYTES;

type Seeds = Vec<Vec<u8>>;

fn random_bytes(seed: u64, count: usize) -> Vec<u8> {
    let next = |state: &u64| Some(state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2);
    states
        .take(count)
        .map(|state| (state >> 56) as u8)
        .collect()
}

/// Random choices, several for each kernel.
pub fn noise() -> Seeds {
    (0..84)
        .map(|seed: u8| [vec![seed], random_bytes(seed.into(), 160)].concat())
        .collect()
}

/// A small model for each kernel and for each kind of section, behind random choices.
pub fn models() -> Seeds {
    let dataset = |width| {
        let graph = |seed| {
            let bytes = random_bytes(seed, 100);
            let choices = &mut Choices(&bytes);
            let graph = choices.graph(8, 4);
            choices.with_attributes(graph, width)
        };
        Dataset::numbered((0..8).map(graph).collect())
    };
    let (labeled, with_attributes) = (dataset(0), dataset(2));
    let small = TrainOptions::default()
        .masks(3)
        .hidden(2)
        .epochs(1)
        .centroids(2);
    let paper = |spec: &str| {
        small
            .clone()
            .preset(Preset::Paper)
            .radius(1)
            .kernel(spec.parse().unwrap())
    };
    let mut models = Vec::new();
    let mut add = |data: &Dataset, options: TrainOptions| {
        let model = train(data, data, &options, &mut Quiet).unwrap().model;
        let choices = random_bytes(models.len() as u64, CHOICE_BYTES);
        models.push([&choices, model.bytes()].concat());
    };
    for kernel in KernelSpec::all() {
        let options = paper(match kernel.name() {
            "mlg" => "mlg:landmarks=3,rank=2",
            name => name,
        });
        if options.check().is_ok() {
            add(&labeled, options);
        }
    }
    let mixed = paper("rooted-wl").kernel("wl".parse().unwrap());
    add(&labeled, mixed.layers(2).activation(Activation::Sigmoid));
    add(
        &with_attributes,
        paper("wl").per_graph(PerGraph::CenterAndScale),
    );
    add(&with_attributes, paper("flg:base=attributes"));
    add(
        &with_attributes,
        paper("mlg:base=attributes,landmarks=3,rank=2"),
    );
    add(&Motif::Ring.dataset(4, 0), paper("wl:h=1"));
    add(
        &labeled,
        small
            .clone()
            .without(Stage::KernelChoice)
            .without(Stage::Teacher),
    );
    models
}

/// Messages in both directions.
pub fn frames() -> Seeds {
    let request = Request::Classify {
        labels: &[0, 300, 2],
        edges: &[[2, 1], [0, 1], [1, 2]],
        edge_labels: &[1, 2, 1],
        attributes: &[0.5, -1.0, 0.0],
    };
    let reply = Reply::Prediction {
        class: 1,
        confidence: 0.75f32.to_bits(),
        ticks: 900,
        scores: vec![-4096, 12],
    };
    let messages = [
        postcard::to_allocvec(&Request::Status),
        postcard::to_allocvec(&request),
        postcard::to_allocvec(&reply),
    ];
    messages
        .into_iter()
        .map(Result::unwrap)
        .chain([vec![9; 260]])
        .collect()
}

/// Each text under a few sets of options.
fn texts(texts: &[&str]) -> Seeds {
    let under = |flags: u8| {
        texts
            .iter()
            .map(move |text| [&[flags], text.as_bytes()].concat())
    };
    [0, 0b110, 0b1_1001].into_iter().flat_map(under).collect()
}

pub fn tu() -> Seeds {
    texts(&[
        "1, 2\n2, 1\n3, 4\n4, 5\n\x0C1\n1\n2\n2\n2\n\x0C1\n-1\n",
        "1,2\r\n3,3\r\n\x0C1\n1\n2\n\x0C0\n1\n\x0C3,1\n0,1\n3,2\n\x0C0.5, 1e3\n-2, 0\n1, 1\n\x0C0.25\n7\n\x0C1\n2\n",
    ])
}

pub fn gin() -> Seeds {
    texts(&[
        "2\n3 0\n1 1 1\n2 2 0 2\n1 1 1\n1 1\n0 0\n",
        "2\n2 -1\n0 1 1 0.5 2\n0 1 0 1e-3 4\n1 1\n0 0 1 1\n",
    ])
}

pub fn smiles() -> Seeds {
    texts(&[
        "id,smiles,class\na,CC(=O)Oc1ccccc1C(=O)[O-].[Na+],1\nb,\"c1cc[nH]c1\",0\n",
        "\u{FEFF}Title\n\nSMILES;class;mass\r\nC/C=C\\[C@@H]([2H])N(=O)=O;True;1,5\r\nN#N=NC%10CC%10;NA;2\r\n",
        "C[Fe+2:1]Cl(=O)(=O)=O first\n*c1[se]ccn1->[Cu] second\n",
        "smiles\tclass\n[H][H]\t1\nC[C@TH1](F)Br |c:1|\t0\n",
    ])
}

pub fn sdf() -> Seeds {
    let atom = |element: &str| {
        format!("    0.0000    1.0000    0.0000 {element:<3} 0  0  0  0  0  0  0  0  0  0  0  0\n")
    };
    let record = |elements: &[&str], bonds: &[[u8; 3]], extra: &str| {
        let counts = format!(
            "{:3}{:3}  0  0  0  0  0  0  0  0999 V2000",
            elements.len(),
            bonds.len()
        );
        let atoms: String = elements.iter().copied().map(atom).collect();
        let bond = |[a, b, order]: &[u8; 3]| format!("{a:3}{b:3}{order:3}  0\n");
        let bonds: String = bonds.iter().map(bond).collect();
        format!("name\n\n\n{counts}\n{atoms}{bonds}{extra}M  END\n> <class>\n1\n\n$$$$\n")
    };
    let ring = [[1, 2, 4], [2, 3, 4], [3, 4, 4], [4, 5, 4], [5, 1, 4]];
    texts(&[
        &record(
            &["C", "O", "H"],
            &[[1, 2, 1], [1, 3, 1]],
            "M  CHG  1   2  -1\nM  ISO  1   3   2\nM  RAD  1   1   2\n",
        )
        .repeat(2),
        &record(&["N", "C", "C", "C", "C"], &ring, ""),
        "name\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\nM  V30 COUNTS 2 1 0 0 0\n\
         M  V30 BEGIN ATOM\nM  V30 1 C 0 0 0 0 VAL=3\nM  V30 2 N 1.5 0 0 0 -\nM  V30 CHG=1 MASS=15\nM  V30 END ATOM\n\
         M  V30 BEGIN BOND\nM  V30 1 2 1 2 CFG=2\nM  V30 END BOND\nM  V30 BEGIN SGROUP\nM  V30 1 SUP 0 ATOMS=(1 2)\n\
         M  V30 END SGROUP\nM  V30 END CTAB\nM  END\n> <class>\nx\n\n$$$$\n",
    ])
}

pub fn graph_files() -> Seeds {
    let line = r#"{"class":"wave","nodes":[{"label":"wrist"},{"label":2}],"edges":[[0,1]]}"#;
    let node_link = r#"{"directed":true,"graph":{"id":"g","class":1.0},"nodes":[{"id":"a","pos":[0.5,2]},
        {"id":[1,2],"pos":[1e3,-1]}],"links":[{"source":"a","target":[1,2],"weight":1}]}"#;
    let graphml = r#"<?xml version="1.0"?><graphml><key id="c" for="graph" attr.name="class"/>
        <key id="l" for="node" attr.name="label" attr.type="string"><default>C</default></key>
        <key id="x" for="node" attr.name="x" attr.type="double"/>
        <graph id="g" edgedefault="undirected"><data key="c"><![CDATA[a]]></data>
        <node id="0"><data key="l">&amp;&#65;</data><data key="x">1.5</data></node>
        <node id="1"><data key="x">2</data></node><edge source="0" target="1"/></graph></graphml>"#;
    texts(&[
        &format!("{line}\nboot\n[12.5] {line}\n"),
        &format!("[{node_link},{node_link}]"),
        graphml,
        &format!("{line}\x0C{graphml}\x0C{line}\n"),
    ])
}
