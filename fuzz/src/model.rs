//! A model that loads classifies every graph, in exactly the scratch that it states.

use gknn_core::internal::format::{HEADER_BYTES, header};
use gknn_core::{ClassifyError, GraphView, Model, RESPONSE_ONE};
use gknn_trainer::model::Outcome;

use crate::choices::Choices;

/// An input has this many bytes of choices, and then a model file.
pub(crate) const CHOICE_BYTES: usize = 64;

/// The file with a header that suits its body, so that mutations get past the checksum.
pub(crate) fn repaired(file: &[u8]) -> Vec<u8> {
    let body = file.get(HEADER_BYTES..).unwrap_or_default();
    [header(body).as_flattened(), body].concat()
}

pub fn check(input: &[u8]) {
    let Some((choices, file)) = input.split_at_checked(CHOICE_BYTES) else {
        return;
    };
    if let Ok(model) = Model::from_bytes(file) {
        let file = &file[..model.model_bytes()];
        assert_eq!(file, repaired(file), "a damaged model loaded");
    }
    let bytes = repaired(file);
    let on_host = gknn_trainer::model::Model::from_bytes(bytes.clone());
    let Ok(model) = Model::from_bytes(&bytes) else {
        return assert!(on_host.is_err());
    };
    assert_eq!(model.model_bytes(), bytes.len());
    assert_eq!(model.class_names().count(), model.class_count());
    assert_eq!(model.attribute_names().count(), model.attribute_count());
    if let Ok(on_host) = on_host {
        check_description(&on_host);
    }

    let choices = &mut Choices(choices);
    // Large graphs are slow, but some kernels change their method past 32 or 64 nodes.
    let most_nodes = if choices.byte() == 0xA5 { 70 } else { 12 };
    let graph = choices.graph(most_nodes, 40);
    let graph = choices.with_attributes(graph, model.attribute_count());
    check_graph(&model, graph.view(), choices);
}

fn check_description(model: &gknn_trainer::model::Model) {
    let masks: usize = model.banks().iter().map(|bank| bank.masks.len()).sum();
    assert_eq!(masks, model.core().mask_count());
    for bank in model.banks() {
        let names = model.label_names(bank.layer).len();
        let mut labels = bank.masks.iter().flat_map(|mask| mask.labels());
        assert!(labels.all(|&label| usize::from(label) < names));
    }
    assert!(model.scratch_bytes() > 0);
}

fn check_graph(model: &Model, graph: GraphView, choices: &mut Choices) {
    let (nodes, edges) = (graph.labels().len(), graph.edges().len());
    let needed_bytes = model.scratch_bytes(nodes, edges);
    let roomier = model.scratch_bytes(nodes + choices.below(256), edges + choices.below(256));
    assert!(needed_bytes <= roomier, "a larger graph needs less scratch");

    let mut scratch = vec![0; needed_bytes];
    let given_bytes = needed_bytes - 1;
    assert_eq!(
        model.classify(graph, &mut scratch[1..]),
        Err(ClassifyError::ScratchTooSmall {
            needed_bytes,
            given_bytes
        })
    );
    let outcome = Outcome::from(model.classify(graph, &mut scratch).unwrap());
    assert!(outcome.class < model.class_count());
    assert_eq!(outcome.scores.len(), model.class_count());
    assert!((outcome.probabilities.iter().sum::<f32>() - 1.0).abs() < 0.001);

    let offset = 1 + choices.below(15);
    // With room to spare, `wl` takes a quicker way to the same result.
    let spare_bytes = choices.pick(&[0, 8192]);
    let mut dirty = vec![!choices.byte(); offset + needed_bytes + spare_bytes];
    let mut seen = vec![false; nodes * model.mask_count()];
    let again =
        model.classify_with_responses(graph, &mut dirty[offset..], |node, mask, response| {
            assert!(mask < model.mask_count() && (1..=RESPONSE_ONE).contains(&response));
            let seen = &mut seen[usize::from(node.0) * model.mask_count() + mask];
            assert!(
                !std::mem::replace(seen, true),
                "a node answered a mask twice"
            );
        });
    assert_eq!(Outcome::from(again.unwrap()), outcome);
}
