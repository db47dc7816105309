//! An explanation for scripts. The graphs are written a batch at a time, since they are many.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::Explanation;
use super::reasons::Reasons;
use super::responses::{NodeResponses, Rescorer, node_responses};
use super::summary::MaskSummary;
use super::table::{four_decimals, real_response};
use crate::Result;

const BATCH_GRAPHS: usize = 256;

#[derive(Serialize)]
struct RankedMask<'a> {
    mask: usize,
    loss_rise: f64,
    class: Option<&'a str>,
    graphs: usize,
    examples: Vec<&'a str>,
    #[serde(flatten)]
    drawing: &'a MaskSummary,
}

#[derive(Serialize)]
struct Graph<'a> {
    id: &'a str,
    class: &'a str,
    confidence: f64,
    true_class: Option<&'a str>,
    nodes: u16,
    label_names: Option<Vec<&'a str>>,
    edges: &'a [[u16; 2]],
    responses: Vec<Responses>,
    #[serde(flatten)]
    why: Option<Why<'a>>,
}

#[derive(Serialize)]
struct Responses {
    mask: usize,
    nodes: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<f64>,
}

#[derive(Serialize)]
struct Why<'a> {
    rival: &'a str,
    node_effects: Vec<f64>,
}

pub(super) fn write(explanation: &Explanation<'_>, out: &mut dyn Write) -> Result<()> {
    let Explanation {
        model,
        data,
        summary,
        ranking,
        ..
    } = explanation;
    let masks = ranking.masks.iter().map(|influence| RankedMask {
        mask: influence.mask,
        loss_rise: influence.loss_rise,
        class: influence.class.map(|class| &*summary.classes[class]),
        graphs: influence.graphs,
        examples: influence
            .examples
            .iter()
            .map(|&index| data.records[index].id())
            .collect(),
        drawing: &summary.masks[influence.mask],
    });
    let mut out = BufWriter::new(out);
    write_after(&mut out, r#"{"ranked_on":"#, &ranking.sample)?;
    write_after(&mut out, r#","masks":"#, &masks.collect::<Vec<_>>())?;
    out.write_all(br#","graphs":["#)?;
    let indices: Vec<usize> = explanation
        .chosen
        .map_or(0..data.records.len(), |index| index..index + 1)
        .collect();
    let mut separator = "\n";
    for batch in indices.chunks(BATCH_GRAPHS) {
        for (&index, responses) in batch.iter().zip(node_responses(model, data, batch)?) {
            write_after(&mut out, separator, &graph(explanation, index, &responses))?;
            separator = ",\n";
        }
    }
    out.write_all(b"\n]}\n")?;
    Ok(out.flush()?)
}

fn write_after(out: &mut impl Write, text: &str, value: &impl Serialize) -> io::Result<()> {
    out.write_all(text.as_bytes())?;
    Ok(serde_json::to_writer(out, value)?)
}

fn graph<'a>(
    explanation: &'a Explanation<'_>,
    index: usize,
    responses: &NodeResponses,
) -> Graph<'a> {
    let (record, reading) = (
        &explanation.data.records[index],
        &explanation.readings[index],
    );
    let classes = &explanation.summary.classes;
    let reasons = explanation
        .chosen
        .map(|_| Reasons::new(&Rescorer::new(explanation.model), reading));
    let effect = |mask: usize| {
        Some(
            reasons
                .as_ref()?
                .masks
                .iter()
                .find(|reason| reason.mask == mask)?
                .effect,
        )
    };
    let of_mask = |(&mask, nodes): (&usize, &Vec<u16>)| Responses {
        mask,
        nodes: nodes
            .iter()
            .map(|&response| real_response(response.into()))
            .collect(),
        effect: effect(mask),
    };
    Graph {
        id: &record.id,
        class: &classes[reading.outcome.class],
        confidence: four_decimals(reading.outcome.confidence()),
        true_class: explanation.true_class(index),
        nodes: reading.nodes,
        label_names: explanation.label_names(index),
        edges: &record.graph.edges,
        responses: responses.iter().map(of_mask).collect(),
        why: reasons.map(|reasons| Why {
            rival: &classes[reasons.rival],
            node_effects: reasons.by_node(responses, reading.nodes.into()),
        }),
    }
}
