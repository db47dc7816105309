//! The graphs and classes that a run learns from, as every stage sees them.

use super::{Monitor, TrainOptions, is_skewed};
use crate::data::{Dataset, same_name};
use crate::input::{InputOptions, InputStage, LabeledGraph};
use crate::model::Origin;
use crate::model::blueprint::{Blueprint, LayerPlan};
use crate::model::head::RealHead;
use crate::{Error, Result};

/// Where nodes have no labels, degrees from this one up count as one label.
const DEGREE_CAP: u16 = 127;

/// Graphs, each with its class.
#[derive(Default)]
pub struct Examples {
    pub graphs: Vec<LabeledGraph>,
    pub classes: Vec<usize>,
}

pub struct Problem {
    pub input: InputStage,
    pub class_names: Vec<String>,
    pub origin: Origin,
    pub training: Examples,
    /// May be empty.
    pub validation: Examples,
    /// The training graphs in each class.
    pub class_counts: Vec<usize>,
    pub skewed: bool,
}

impl Problem {
    pub fn new(
        training: &Dataset,
        validation: &Dataset,
        options: &TrainOptions,
        monitor: &mut dyn Monitor,
    ) -> Result<Self> {
        if training.records.is_empty() {
            return Err(Error::input("there are no graphs to train on"));
        }
        let earlier = options.labels_from.as_ref().map(|model| model.core());
        let label_names = earlier.map(|model| model.label_names().map(str::to_owned).collect());
        let defaults = InputOptions::default();
        let input = InputStage::fit(
            training,
            &InputOptions {
                degree_cap: DEGREE_CAP,
                centroids: options.centroids.unwrap_or(defaults.centroids),
                per_graph: options.per_graph.into(),
                label_names,
                seed: options.seed,
            },
        )?;
        let mut class_names: Vec<String> = earlier
            .iter()
            .flat_map(|model| model.class_names())
            .map(str::to_owned)
            .collect();
        let mut changes = Vec::new();
        for name in &training.class_names {
            if !class_names.iter().any(|known| same_name(known, name)) {
                class_names.push(name.clone());
                changes.push(format!("class `{name}` is new"));
            }
        }
        if let Some(earlier) = earlier {
            if !earlier
                .attribute_names()
                .eq(input.attribute_names.iter().map(String::as_str))
            {
                changes.push("the node attributes differ".to_owned());
            }
            warn_of_changes(&changes, training, &input, monitor);
        }
        let both = || {
            training
                .records
                .iter()
                .chain(&validation.records)
                .map(|record| &record.graph)
        };
        let origin = Origin {
            columns: training.columns.clone(),
            most_nodes: both().map(|graph| graph.labels.len()).max().unwrap_or(0),
            most_edges: both().map(|graph| graph.edges.len()).max().unwrap_or(0),
        };
        let (training, validation) = (
            examples(training, &input, &class_names)?,
            examples(validation, &input, &class_names)?,
        );
        let class_counts = count_classes(&training.classes, class_names.len());
        match class_counts
            .iter()
            .position(|&count| count == training.classes.len())
        {
            _ if training.classes.is_empty() => Err(Error::input(
                "no graph has a class; name its source with --target",
            )),
            Some(only) => Err(Error::input(format_args!(
                "every training graph is of class `{}`, and a classifier needs at least two classes",
                class_names[only]
            ))),
            None => Ok(Self {
                skewed: is_skewed(&class_counts),
                input,
                class_names,
                origin,
                training,
                validation,
                class_counts,
            }),
        }
    }

    /// How much a graph of each class counts in judging a model; 1 on average. On skewed data,
    /// every class counts the same in all.
    pub fn class_weights(&self) -> Vec<f32> {
        self.weights_among(&self.training.classes)
    }

    /// The same for some other graphs, given their classes.
    pub fn weights_among(&self, classes: &[usize]) -> Vec<f32> {
        let counts = count_classes(classes, self.class_names.len());
        let present = counts.iter().filter(|&&count| count > 0).count();
        let balanced = |count: usize| classes.len() as f32 / (present * count.max(1)) as f32;
        counts
            .into_iter()
            .map(|count| if self.skewed { balanced(count) } else { 1.0 })
            .collect()
    }

    pub fn blueprint<'a>(&'a self, layers: Vec<LayerPlan<'a>>, head: RealHead) -> Blueprint<'a> {
        Blueprint {
            input: &self.input,
            class_names: &self.class_names,
            origin: &self.origin,
            layers,
            head,
        }
    }
}

fn count_classes(classes: &[usize], class_count: usize) -> Vec<usize> {
    let mut counts = vec![0; class_count];
    classes.iter().for_each(|&class| counts[class] += 1);
    counts
}

/// The records whose class is among `class_names`.
fn examples(data: &Dataset, input: &InputStage, class_names: &[String]) -> Result<Examples> {
    let position = |name: &String| class_names.iter().position(|known| same_name(known, name));
    let positions: Vec<Option<usize>> = data.class_names.iter().map(position).collect();
    let pairs = input.apply(data)?.into_iter().zip(&data.records);
    let (graphs, classes) = pairs
        .filter_map(|(graph, record)| Some((graph, positions[record.class?]?)))
        .unzip();
    Ok(Examples { graphs, classes })
}

/// Says how the data departs from the model that `--labels-from` names.
fn warn_of_changes(
    changes: &[String],
    training: &Dataset,
    input: &InputStage,
    monitor: &mut dyn Monitor,
) {
    if !changes.is_empty() {
        monitor.warn(&format!(
            "{}, so the fingerprint is not the earlier model's; export again and rebuild the firmware",
            changes.join(", ")
        ));
    }
    let known: std::collections::BTreeSet<&String> = input.label_names.iter().collect();
    let new: Vec<&String> = training
        .label_names
        .iter()
        .filter(|name| !known.contains(name))
        .collect();
    if let Some(first) = new.first() {
        monitor.warn(&format!(
            "the earlier model lacks {} of the node labels, such as `{first}`; they count as unknown, since firmware \
             built for it cannot send them. To learn them, train without --labels-from",
            new.len()
        ));
    }
}
