//! The C API answers as the core does, and a failed call leaves nothing stale behind.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use gknn_capi::*;
use gknn_core::{GraphView, Label, Model};

use crate::choices::Choices;
use crate::model::{CHOICE_BYTES, repaired};

pub fn check(input: &[u8]) {
    let Some((choices, file)) = input.split_at_checked(CHOICE_BYTES) else {
        return;
    };
    let choices = &mut Choices(choices);
    let bytes = if choices.below(16) == 15 {
        file.to_vec()
    } else {
        repaired(file)
    };
    let model = Model::from_bytes(&bytes).ok();
    let mut c_model = gknn_model::default();
    // SAFETY: here and below, each pointer is null or comes with the length of a live vector.
    unsafe {
        assert_status(
            gknn_model_load(&mut c_model, bytes.as_ptr(), bytes.len()),
            model.is_some(),
        );
        check_names(&c_model, model, choices);
        // The second round reuses what the first one filled.
        let (mut c_graph, mut c_result) = Default::default();
        for _ in 0..2 {
            check_round(&c_model, model, &mut c_graph, &mut c_result, choices);
        }
        assert_eq!(
            gknn_model_load(&mut c_model, null(), 1),
            GKNN_ERROR_BAD_POINTER
        );
        check_names(&c_model, None, choices);
    }
}

#[track_caller]
fn assert_status(status: gknn_status, is_success: bool) {
    assert_eq!(status == GKNN_OK, is_success, "status {status}");
    // SAFETY: every message is a static C string.
    assert_ne!(
        unsafe { CStr::from_ptr(gknn_status_message(status)) },
        c"unknown status"
    );
}

unsafe fn check_names(c_model: &gknn_model, model: Option<Model>, choices: &mut Choices) {
    let (index, mut length) = (choices.below(4), usize::MAX);
    let class = model.and_then(|model| model.class_names().nth(index));
    let name = model
        .and_then(|model| model.label_names().nth(index))
        .unwrap_or("?");
    let label = model
        .and_then(|model| model.label(name))
        .unwrap_or(Label::UNKNOWN);
    unsafe {
        let text = gknn_model_class_name(c_model, index, &mut length);
        let found = (!text.is_null()).then(|| std::slice::from_raw_parts(text.cast(), length));
        assert_eq!(found, class.map(str::as_bytes));
        if let Ok(name) = CString::new(name) {
            assert_eq!(gknn_model_label(c_model, name.as_ptr()), label.0);
        }
        assert_eq!(gknn_model_label(c_model, null()), GKNN_LABEL_UNKNOWN);
        assert_eq!(
            gknn_model_class_count(c_model),
            model.map_or(0, |model| model.class_count())
        );
        assert_eq!(
            gknn_model_fingerprint(c_model),
            model.map_or(0, |model| model.fingerprint())
        );
    }
}

/// Builds a graph that may break any rule, and classifies it both ways.
unsafe fn check_round(
    c_model: &gknn_model,
    model: Option<Model>,
    c_graph: &mut gknn_graph,
    c_result: &mut gknn_result,
    choices: &mut Choices,
) {
    let nodes = choices.below(9);
    let numbers = Vec::from_iter((0..nodes).map(|_| u16::from(choices.byte()) % 8));
    let labels = Vec::from_iter(numbers.iter().copied().map(Label));
    let edge_count = choices.below(8);
    let mut edges =
        Vec::from_iter((0..edge_count).map(|_| [(); 2].map(|()| choices.below(nodes + 1) as u16)));
    let mut c_edges = edges.clone();
    let width = model.map_or(0, |model| model.attribute_count());
    let values = Vec::from_iter(
        (0..nodes * width + choices.pick(&[0, 0, 1, nodes])).map(|_| choices.float()),
    );
    let (is_sorted, shortfall, index) = (
        choices.flag(),
        choices.pick(&[0, 0, 0, 1]),
        choices.below(4),
    );
    unsafe {
        let (status, graph) = if is_sorted {
            let status = gknn_graph_init_sorted(
                c_graph,
                numbers.as_ptr(),
                nodes,
                c_edges.as_ptr(),
                edge_count,
            );
            (status, GraphView::from_sorted(&labels, &edges))
        } else {
            let status = gknn_graph_init(
                c_graph,
                numbers.as_ptr(),
                nodes,
                c_edges.as_mut_ptr(),
                edge_count,
            );
            (status, GraphView::new(&labels, &mut edges))
        };
        assert_status(status, graph.is_ok());
        let graph = graph.and_then(|graph| graph.with_attributes(&values)).ok();
        assert_status(
            gknn_graph_set_attributes(c_graph, values.as_ptr(), values.len()),
            graph.is_some(),
        );

        let bytes = gknn_model_scratch_bytes(c_model, nodes, edge_count).saturating_sub(shortfall);
        let (mut scratch, mut c_scratch) = (vec![0; bytes], vec![0xFF; bytes]);
        let both = model.zip(graph);
        let result = both.and_then(|(model, graph)| model.classify(graph, &mut scratch).ok());
        let status = gknn_classify(c_model, c_graph, c_scratch.as_mut_ptr(), bytes, c_result);
        assert_status(status, result.is_some());
        assert_ne!(status, GKNN_ERROR_DAMAGED);
        assert!(shortfall == 1 || status != GKNN_ERROR_SCRATCH_TOO_SMALL);

        let score = result.and_then(|result| result.scores().get(index).copied());
        let probability = result.and_then(|result| result.probabilities().nth(index));
        assert_eq!(gknn_result_score(c_result, index), score.unwrap_or(0));
        assert_eq!(
            gknn_result_probability(c_result, index),
            probability.unwrap_or(0.0)
        );
        assert_eq!(
            gknn_result_class(c_result),
            result.map_or(usize::MAX, |result| result.class())
        );
        assert_eq!(
            gknn_result_confidence(c_result),
            result.map_or(0.0, |result| result.confidence())
        );
        assert_eq!(
            gknn_classify(c_model, c_graph, null_mut(), 0, null_mut()),
            GKNN_ERROR_BAD_POINTER
        );
    }
}
