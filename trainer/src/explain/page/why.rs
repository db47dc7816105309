//! The part on one graph's class.

use super::graphs::color_range;
use super::{Class, Share, signed};
use crate::Result;
use crate::explain::Explanation;
use crate::explain::color::Color;
use crate::explain::drawing::{Figure, Sketch};
use crate::explain::reasons::Reasons;
use crate::explain::responses::{Rescorer, node_responses};

const MOST_REASONS: usize = 6;

pub struct Why {
    pub id: String,
    pub chosen: Class,
    pub rival: Class,
    pub truth: Option<String>,
    pub confidence: Share,
    pub rival_probability: Share,
    pub probability_without_any: Share,
    pub unknown_labels: usize,
    pub responding: usize,
    /// The graph, colored by each node's part in the decision.
    pub figure: Figure,
    pub reasons: Vec<Reason>,
}

pub struct Reason {
    pub mask: usize,
    /// The class that it speaks for here.
    pub class: Class,
    pub effect: String,
    pub probability_without: Share,
    pub figure: Figure,
}

impl Why {
    pub fn new(explanation: &Explanation<'_>, index: usize) -> Result<Self> {
        let Explanation { model, data, .. } = explanation;
        let (record, reading) = (&data.records[index], &explanation.readings[index]);
        let reasons = Reasons::new(&Rescorer::new(model), reading);
        let responses = node_responses(model, data, &[index])?.remove(0);
        let (chosen, mut rival) = (
            explanation.class(reading.outcome.class),
            explanation.class(reasons.rival),
        );
        if rival.color == chosen.color {
            rival.color = Color::of_class(reasons.rival + 1);
        }
        let values = reasons.by_node(&responses, reading.nodes.into());
        let largest = values
            .iter()
            .fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let stops = [rival.color, Color::WHITE, chosen.color];
        let names = explanation.drawn_labels(index);
        let sketch = Sketch {
            labels: names.iter().map(String::as_str).collect(),
            edges: &record.graph.edges,
            fills: values
                .iter()
                .map(|value| Color::along(&stops, 0.5 + value / largest / 2.0))
                .collect(),
            values,
            roots: Vec::new(),
            shade: None,
        };
        let shown = reasons
            .masks
            .iter()
            .take(MOST_REASONS)
            .map(|reason| Reason {
                mask: reason.mask,
                class: if reason.effect < 0.0 { &rival } else { &chosen }.clone(),
                effect: signed(reason.effect),
                probability_without: Share(reason.probability_without),
                figure: explanation.draw_responses(
                    format!("graph-mask-{}", reason.mask),
                    index,
                    reason.mask,
                    &responses[&reason.mask],
                    color_range(responses[&reason.mask].iter()),
                ),
            });
        Ok(Self {
            id: record.id.clone(),
            truth: explanation.true_class(index).map(str::to_owned),
            confidence: Share(reading.outcome.confidence().into()),
            rival_probability: Share(reading.outcome.probabilities[reasons.rival].into()),
            probability_without_any: Share(reasons.probability_without_any),
            unknown_labels: reading.outcome.unknown_labels,
            responding: reasons.masks.len(),
            figure: sketch.draw(
                "graph".into(),
                &format!("Each node's part in the class of graph {}", record.id),
            ),
            reasons: shown.collect(),
            chosen,
            rival,
        })
    }
}
