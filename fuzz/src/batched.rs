//! The trainer's batched floats, the core's integers and the reference give the same responses.

use gknn_core::{GraphView, Label, RESPONSE_ONE};
use gknn_trainer::data::Dataset;
use gknn_trainer::model::Model;
use gknn_trainer::train::probe::pooled_responses;
use gknn_trainer::train::{Preset, TrainOptions};

use crate::choices::Choices;
use crate::reference::{self, Plain};
use crate::setting::Setting;

/// The stated error of one response.
const TOLERANCE: f64 = 0.002;

pub fn check(input: &[u8]) {
    let choices = &mut Choices(input);
    let setting = Setting::deployable(choices);
    let mut options = TrainOptions::default()
        .preset(choices.pick(&[Preset::Paper, Preset::Default]))
        .kernel(setting.spec())
        .masks(choices.pick(&[2, 3, 9, 17]))
        .mask_nodes(1 + choices.below(8))
        .radius(choices.below(4))
        .centroids(1 + choices.below(4))
        .trial_graphs(1)
        .seed(choices.byte().into());
    // After soft responses, rounding may put a node in another cluster, so no more can be compared.
    if setting.is_sharp() {
        options = options.layers(1 + choices.below(2));
    }
    let width = choices.pick(&[0, 0, 0, 2]);
    let mut graph = |most_nodes, labels| {
        let graph = choices.graph(most_nodes, labels);
        choices.with_attributes(graph, width)
    };
    let training = Dataset::numbered(vec![graph(8, 4), graph(8, 4)]);
    let probe = graph(10, 6);
    let (model, pooled) =
        match pooled_responses(&training, &Dataset::numbered(vec![probe.clone()]), &options) {
            Ok(both) => both,
            Err(error) => {
                let is_limit = |words| error.to_string().contains(words);
                return assert!(
                    is_limit("--flash") || is_limit("65,535 features"),
                    "{error}"
                );
            }
        };

    let (core, given) = (model.core(), probe.view());
    let translate = |label: &Label| core.label(&label.0.to_string()).unwrap_or(Label::UNKNOWN);
    let labels: Vec<Label> = given.labels().iter().map(translate).collect();
    let graph = GraphView::from_sorted(&labels, given.edges()).unwrap();
    let graph = graph.with_attributes(given.attributes()).unwrap();
    let mut responses = vec![vec![0.0; labels.len()]; core.mask_count()];
    let spare_bytes = choices.pick(&[8192, 0]);
    let scratch = &mut vec![0; core.scratch_bytes(labels.len(), graph.edges().len()) + spare_bytes];
    let run = core.classify_with_responses(graph, scratch, |node, mask, response| {
        responses[mask][usize::from(node.0)] = f64::from(response) / f64::from(RESPONSE_ONE);
    });
    run.unwrap();

    assert_eq!(pooled[0].len(), responses.len());
    for (&batched, by_node) in pooled[0].iter().zip(&responses) {
        let sum: f64 = by_node.iter().sum();
        assert!(
            (f64::from(batched) - sum).abs() <= TOLERANCE * labels.len() as f64,
            "{setting:?}: the trainer has {batched} and the core {sum}, on {graph:?}"
        );
    }
    // The others match rooted patterns, or have tolerances and fitted features of their own.
    let is_plain_cosine = !(setting.is_sharp()
        || setting.is_laplacian()
        || matches!(setting, Setting::Pyramid { .. }));
    if is_plain_cosine && width == 0 {
        check_reference(setting, &model, graph, &responses);
    }
}

fn check_reference(setting: Setting, model: &Model, graph: GraphView, responses: &[Vec<f64>]) {
    let (bank, graph) = (&model.banks()[0], Plain::of(graph));
    for (mask, by_node) in bank.masks.iter().zip(responses).take(3) {
        let mask = Plain::new(mask.labels().iter().copied(), mask.edges());
        for (node, found) in by_node.iter().enumerate() {
            let ego = graph.ego(node, bank.radius.into());
            if let Some(expected) = reference::normalized(setting, &ego, &mask) {
                assert!(
                    (found - expected).abs() <= TOLERANCE,
                    "{setting:?}: {found}, not {expected}, for {ego:?} and {mask:?}"
                );
            }
        }
    }
}
