//! The ranking of the masks, and a card for each of the top ones.

use rayon::prelude::*;

use super::graphs::color_range;
use super::{Class, Share, signed};
use crate::Result;
use crate::explain::Explanation;
use crate::explain::drawing::Figure;
use crate::explain::ranking::Influence;
use crate::explain::responses::node_responses;
use crate::explain::summary::MaskSummary;
use crate::explain::table::real_response;

/// With more classes, a card shows those in which the mask is strongest.
const MOST_CLASS_BARS: usize = 6;

pub struct Masks {
    pub top: Vec<Card>,
    pub others: Vec<Rank>,
    pub has_classes: bool,
    pub sample: usize,
    pub population: usize,
}

pub struct Rank {
    pub mask: usize,
    pub loss_rise: String,
    /// The rise over the largest one.
    pub bar: Share,
    pub class: Option<Class>,
}

pub struct Card {
    pub rank: Rank,
    pub mask: MaskSummary,
    pub graphs: usize,
    /// The ends of the examples' color scale.
    pub range: [f64; 2],
    pub by_class: Vec<ClassBar>,
    pub examples: Vec<Example>,
}

/// For a rooted mask, how many of a class's graphs have it. For others, their mean response.
pub struct ClassBar {
    pub class: Class,
    pub value: Share,
}

pub struct Example {
    pub figure: Figure,
    pub id: String,
    pub predicted: Class,
    /// The true class, where it is not the predicted one.
    pub truth: Option<String>,
}

impl Masks {
    pub fn new(explanation: &Explanation<'_>) -> Result<Self> {
        let ranking = &explanation.ranking;
        let (top, others) = ranking
            .masks
            .split_at(explanation.top.min(ranking.masks.len()));
        Ok(Self {
            top: top
                .par_iter()
                .map(|influence| Card::new(explanation, influence))
                .collect::<Result<_>>()?,
            others: others
                .iter()
                .map(|influence| Rank::new(explanation, influence))
                .collect(),
            has_classes: explanation.has_classes(),
            sample: ranking.sample,
            population: ranking.population,
        })
    }
}

impl Rank {
    fn new(explanation: &Explanation<'_>, influence: &Influence) -> Self {
        Self {
            mask: influence.mask,
            loss_rise: signed(influence.loss_rise),
            bar: Share::of(influence.loss_rise, explanation.ranking.masks[0].loss_rise),
            class: influence.class.map(|class| explanation.class(class)),
        }
    }
}

impl Card {
    fn new(explanation: &Explanation<'_>, influence: &Influence) -> Result<Self> {
        let (mask, data) = (influence.mask, explanation.data);
        let responses = node_responses(explanation.model, data, &influence.examples)?;
        let range = color_range(responses.iter().flat_map(|masks| &masks[&mask]));
        let examples = influence.examples.iter().zip(responses).zip(1..).map(
            |((&index, responses), number)| {
                let predicted = explanation.class(explanation.readings[index].outcome.class);
                Example {
                    figure: explanation.draw_responses(
                        format!("mask-{mask}-example-{number}"),
                        index,
                        mask,
                        &responses[&mask],
                        range,
                    ),
                    id: data.records[index].id.clone(),
                    truth: explanation
                        .true_class(index)
                        .filter(|&truth| truth != predicted.name)
                        .map(str::to_owned),
                    predicted,
                }
            },
        );
        Ok(Self {
            rank: Rank::new(explanation, influence),
            mask: explanation.summary.masks[mask].clone(),
            graphs: influence.graphs,
            range,
            by_class: class_bars(explanation, mask),
            examples: examples.collect(),
        })
    }
}

fn class_bars(explanation: &Explanation<'_>, mask: usize) -> Vec<ClassBar> {
    let (is_rooted, has_classes) = (
        explanation.summary.masks[mask].root.is_some(),
        explanation.has_classes(),
    );
    let mut totals = vec![(0.0, 0.0); explanation.summary.classes.len()];
    for (reading, class) in explanation.readings.iter().zip(&explanation.classes) {
        if let Some(class) = class.or((!has_classes).then_some(reading.outcome.class)) {
            let value = |sum| {
                if is_rooted {
                    1.0
                } else {
                    f64::from(real_response(sum)) / f64::from(reading.nodes)
                }
            };
            totals[class].0 += reading
                .of_mask(mask)
                .map_or(0.0, |pooled| value(pooled.sum));
            totals[class].1 += 1.0;
        }
    }
    let present = totals
        .into_iter()
        .enumerate()
        .filter(|(_, (_, graphs))| *graphs > 0.0);
    let mut bars: Vec<ClassBar> = present
        .map(|(class, (sum, graphs))| ClassBar {
            class: explanation.class(class),
            value: Share::of(sum, graphs),
        })
        .collect();
    if bars.len() > MOST_CLASS_BARS {
        bars.sort_by(|a, b| b.value.0.total_cmp(&a.value.0));
        bars.truncate(MOST_CLASS_BARS);
    }
    bars
}
