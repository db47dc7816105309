//! Links only if nothing that it reaches can panic: its panic handler calls a missing function.
//!
//! It is never run. Every input is hidden from the optimizer, so the proof holds for any model and
//! graph.
#![no_std]
#![no_main]

use core::hint::black_box;

use gknn_core::{Graph, GraphView, Label, Model, NodeId, link};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn a_panic_path_remains() -> !;
    }
    a_panic_path_remains()
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    black_box(build_graphs as fn(_, _, _, _));
    black_box(describe as fn(_, _));
    black_box(classify as fn(_, _, _));
    black_box(receive as fn(_, _, _));
    // `prove-no-panic` checks that this list is complete.
    black_box([
        gknn_capi::gknn_status_message as *const (),
        gknn_capi::gknn_model_load as *const (),
        gknn_capi::gknn_model_scratch_bytes as *const (),
        gknn_capi::gknn_model_fingerprint as *const (),
        gknn_capi::gknn_model_class_count as *const (),
        gknn_capi::gknn_model_attribute_count as *const (),
        gknn_capi::gknn_model_class_name as *const (),
        gknn_capi::gknn_model_label as *const (),
        gknn_capi::gknn_graph_init as *const (),
        gknn_capi::gknn_graph_init_sorted as *const (),
        gknn_capi::gknn_graph_set_attributes as *const (),
        gknn_capi::gknn_classify as *const (),
        gknn_capi::gknn_result_class as *const (),
        gknn_capi::gknn_result_confidence as *const (),
        gknn_capi::gknn_result_probability as *const (),
        gknn_capi::gknn_result_score as *const (),
        gknn_capi::gknn_result_unknown_labels as *const (),
    ]);
}

fn build_graphs(
    graph: &mut Graph<128, 256>,
    labels: &[Label],
    edges: &mut [[u16; 2]],
    attributes: &[f32],
) {
    let _ = black_box(graph.add_node(black_box(Label(0))));
    let _ = black_box(graph.add_edge(black_box(NodeId(0)), black_box(NodeId(0))));
    let _ = black_box(graph.view().with_attributes(attributes));
    black_box(graph).clear();
    let _ = black_box(GraphView::from_sorted(labels, edges));
    let _ = black_box(GraphView::new(labels, edges));
}

fn describe(bytes: &[u8], name: &str) {
    let Ok(model) = black_box(Model::from_bytes(bytes)) else {
        return;
    };
    black_box((
        model.model_bytes(),
        model.class_count(),
        model.mask_count(),
        model.attribute_count(),
    ));
    black_box((model.fingerprint(), model.label(name)));
    black_box(model.scratch_bytes(black_box(0), black_box(0)));
    for name in model
        .class_names()
        .chain(model.label_names())
        .chain(model.attribute_names())
    {
        black_box(name);
    }
}

fn classify(model: &Model<'_>, graph: GraphView<'_>, scratch: &mut [u8]) {
    let _ = black_box(
        model.classify_with_responses(graph, scratch, |node, mask, response| {
            black_box((node, mask, response));
            // Only a kernel calls this, so the canary also shows that the proof reaches the kernels.
            #[cfg(feature = "canary")]
            black_box(graph.labels()[usize::from(node.0)]);
        }),
    );
    if let Ok(prediction) = black_box(model.classify(graph, scratch)) {
        black_box((prediction.class(), prediction.scores()));
        black_box((prediction.confidence(), prediction.unknown_labels()));
        for probability in prediction.probabilities() {
            black_box(probability);
        }
    }
}

fn receive(bytes: &[u8], graph: &mut Graph<128, 256>, attributes: &mut [f32]) {
    black_box(link::receive(bytes.iter().copied(), |fields| {
        link::read_request(fields, graph, attributes)
    }));
}
