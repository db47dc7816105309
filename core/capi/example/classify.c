// Builds a graph in code, and classifies it with an embedded model.
#include <stdio.h>

#include "gknn.h"
#include "model.h" // from `gknn export --format c`

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

static uint8_t scratch[MODEL_SCRATCH_BYTES];

int main(void) {
    // A gateway and two routers in a loop, and a sensor.
    const uint16_t labels[] = {MODEL_LABEL_gateway, MODEL_LABEL_router, MODEL_LABEL_router,
                               MODEL_LABEL_sensor};
    uint16_t edges[][2] = {{0, 1}, {1, 2}, {2, 0}, {2, 3}};

    gknn_model model;
    gknn_graph graph;
    gknn_result result;
    gknn_status status = gknn_model_load(&model, MODEL_BYTES, sizeof MODEL_BYTES);
    if (status == GKNN_OK) {
        status = gknn_graph_init(&graph, labels, COUNT(labels), edges, COUNT(edges));
    }
    if (status == GKNN_OK) {
        status = gknn_classify(&model, &graph, scratch, sizeof scratch, &result);
    }
    if (status != GKNN_OK) {
        printf("error: %s\n", gknn_status_message(status));
        return 1;
    }

    size_t chosen = gknn_result_class(&result);
    printf("%s, with confidence %.9f and score %ld\n", MODEL_CLASS_NAMES[chosen],
           (double)gknn_result_confidence(&result), (long)gknn_result_score(&result, chosen));
    return 0;
}
