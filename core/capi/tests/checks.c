// The C API as C sees it. `core/capi/check` runs this on the host and in QEMU.
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <string.h>

#include "gknn.h"
#include "model.h"

static gknn_model model;
static gknn_graph graph;
static gknn_result result;
static uint8_t scratch[MODEL_SCRATCH_BYTES + 4];
static uint8_t flash[sizeof MODEL_BYTES + 8];

static const uint16_t LABELS[] = {MODEL_LABEL_gateway, MODEL_LABEL_router, MODEL_LABEL_router,
                                  GKNN_LABEL_UNKNOWN};

static gknn_status classify(void) {
    return gknn_classify(&model, &graph, scratch, sizeof scratch, &result);
}

static void models_are_checked_at_any_address(void) {
    uint8_t *odd = flash + 1 - (uintptr_t)flash % 2;
    assert(classify() == GKNN_ERROR_EMPTY);
    memset(flash, 0xFF, sizeof flash);
    assert(gknn_model_load(&model, odd, sizeof flash - 1) == GKNN_ERROR_ERASED);
    memcpy(odd, MODEL_BYTES, sizeof MODEL_BYTES / 2);
    assert(gknn_model_load(&model, odd, sizeof flash - 1) == GKNN_ERROR_DAMAGED);
    memcpy(odd, MODEL_BYTES, sizeof MODEL_BYTES);
    assert(gknn_model_load(&model, odd + 1, sizeof flash - 2) == GKNN_ERROR_NOT_A_MODEL);
    odd[4] += 1;
    assert(gknn_model_load(&model, odd, sizeof flash - 1) == GKNN_ERROR_TOO_NEW);
    odd[4] -= 1;
    assert(gknn_model_load(&model, NULL, 16) == GKNN_ERROR_BAD_POINTER);
    assert(gknn_model_load(NULL, odd, 16) == GKNN_ERROR_BAD_POINTER);
    assert(gknn_model_class_count(&model) == 0);
    assert(gknn_model_load(&model, odd, sizeof flash - 1) == GKNN_OK);
}

static void the_model_agrees_with_its_header(void) {
    size_t length;
    const char *name = gknn_model_class_name(&model, MODEL_CLASS_tree, &length);
    assert(length == 4 && memcmp(name, "tree", 4) == 0);
    assert(gknn_model_class_name(&model, MODEL_CLASS_COUNT, &length) == NULL && length == 0);
    assert(gknn_model_class_count(&model) == MODEL_CLASS_COUNT);
    assert(gknn_model_attribute_count(&model) == MODEL_ATTRIBUTE_COUNT);
    assert(gknn_model_fingerprint(&model) == MODEL_FINGERPRINT);
    assert(gknn_model_scratch_bytes(&model, MODEL_MAX_NODES, MODEL_MAX_EDGES) == MODEL_SCRATCH_BYTES);
    assert(gknn_model_label(&model, "gateway") == MODEL_LABEL_gateway);
    assert(gknn_model_label(&model, "toaster") == GKNN_LABEL_UNKNOWN);
    assert(gknn_model_label(&model, NULL) == GKNN_LABEL_UNKNOWN);
}

static void bad_graphs_are_refused(void) {
    static const uint16_t unsorted[][2] = {{1, 2}, {0, 1}};
    uint16_t loop[][2] = {{1, 1}}, missing[][2] = {{0, 4}};
    const float values[] = {1, 2, 3, 4, NAN};
    assert(gknn_graph_init(&graph, LABELS, 4, loop, 1) == GKNN_ERROR_BAD_EDGE);
    assert(gknn_graph_init(&graph, LABELS, 4, missing, 1) == GKNN_ERROR_BAD_EDGE);
    assert(gknn_graph_init(&graph, LABELS, SIZE_MAX, NULL, 0) == GKNN_ERROR_BAD_POINTER);
    assert(gknn_graph_init_sorted(&graph, LABELS, 4, unsorted, 2) == GKNN_ERROR_UNSORTED_EDGES);
    assert(classify() == GKNN_ERROR_EMPTY);
    assert(gknn_graph_init(&graph, NULL, 0, NULL, 0) == GKNN_OK);
    assert(classify() == GKNN_ERROR_NO_NODES);
    assert(gknn_graph_init_sorted(&graph, LABELS, 4, unsorted, 1) == GKNN_OK);
    assert(gknn_graph_set_attributes(&graph, values, 4) == GKNN_OK);
    assert(gknn_graph_set_attributes(&graph, values + 1, 4) == GKNN_ERROR_BAD_ATTRIBUTES);
}

static void the_stated_scratch_is_exact_at_any_address(void) {
    uint16_t edges[][2] = {{2, 0}, {0, 1}, {1, 2}, {2, 1}, {3, 2}};
    size_t needed = gknn_model_scratch_bytes(&model, 4, 4);
    assert(gknn_graph_init(&graph, LABELS, 4, edges, 5) == GKNN_OK && classify() == GKNN_OK);
    int32_t score = gknn_result_score(&result, MODEL_CLASS_loop);
    for (size_t offset = 0; offset < 4; offset++) {
        memset(scratch, 0xA5, sizeof scratch);
        assert(gknn_classify(&model, &graph, scratch + offset, needed, &result) == GKNN_OK);
        assert(gknn_result_score(&result, MODEL_CLASS_loop) == score);
        assert(gknn_result_unknown_labels(&result) == 1);
        assert(gknn_result_probability(&result, gknn_result_class(&result)) ==
               gknn_result_confidence(&result));
        assert(scratch[offset + needed] == 0xA5);
        assert(gknn_classify(&model, &graph, scratch + offset, needed - 1, &result) ==
               GKNN_ERROR_SCRATCH_TOO_SMALL);
        assert(gknn_result_class(&result) == SIZE_MAX);
    }
    assert(strstr(gknn_status_message(GKNN_ERROR_SCRATCH_TOO_SMALL), "scratch") != NULL);
}

int main(void) {
    models_are_checked_at_any_address();
    the_model_agrees_with_its_header();
    bad_graphs_are_refused();
    the_stated_scratch_is_exact_at_any_address();
    return 0;
}
