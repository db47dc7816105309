// Made by core/capi/header. Do not edit.
//
// Classifies graphs with a model from `gknn train`. Nothing here allocates or keeps global state.
//
// - A model, a graph and a result are yours to place anywhere. They borrow the memory that they
//   were made from, which must stay in place and unchanged while they are used.
// - One that is zeroed is empty, and so is one that a failed call should have filled. Given an
//   empty one, a function returns GKNN_ERROR_EMPTY or, unless it says otherwise, 0.
// - An array of no items may be null. The scratch space overlaps no other argument.

#ifndef GKNN_H
#define GKNN_H

/* Generated with cbindgen:0.29.4 */

#include <stddef.h>
#include <stdint.h>

// A label that no model knows. It matches nothing, and is no error.
#define GKNN_LABEL_UNKNOWN 65535

// The score that stands for a logit of 1.
#define GKNN_SCORE_ONE 4096

// `GKNN_OK`, or one of the `GKNN_ERROR_` codes. Later releases may add codes.
typedef int32_t gknn_status;

// A checked view of a model's bytes. Several tasks may use one at the same time.
typedef struct {
  size_t opaque[5][8];
} gknn_model;

// A checked view of a graph's labels, edges and attributes.
typedef struct {
  size_t opaque[12];
} gknn_graph;

// The answer for one graph. Its scores lie in the scratch space, until that is used again.
typedef struct {
  size_t opaque[8];
} gknn_result;

// Success.
#define GKNN_OK 0

// A pointer is null or misaligned, or a length is past the address space.
#define GKNN_ERROR_BAD_POINTER 1

// The model or graph was never filled in, or the call that should have done so failed.
#define GKNN_ERROR_EMPTY 2

// The bytes are blank, as flash is before a model is written to it.
#define GKNN_ERROR_ERASED 3

// The bytes do not start as a model does.
#define GKNN_ERROR_NOT_A_MODEL 4

// The model needs a later release of this library.
#define GKNN_ERROR_TOO_NEW 5

// The model is damaged, truncated or only partly written.
#define GKNN_ERROR_DAMAGED 6

// The model needs a feature that this library was built without.
#define GKNN_ERROR_MISSING_FEATURE 7

// The graph has more than 65,535 nodes or 4,194,304 edges.
#define GKNN_ERROR_TOO_LARGE 8

// An edge ends at a missing node, or joins a node to itself.
#define GKNN_ERROR_BAD_EDGE 9

// The edges given to `gknn_graph_init_sorted` are repeated or out of order.
#define GKNN_ERROR_UNSORTED_EDGES 10

// An attribute is NaN or infinite, or their number is not the model's.
#define GKNN_ERROR_BAD_ATTRIBUTES 11

// The graph has no nodes.
#define GKNN_ERROR_NO_NODES 12

// The scratch space is shorter than `gknn_model_scratch_bytes` for this graph.
#define GKNN_ERROR_SCRATCH_TOO_SMALL 13

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A few words on a status, in static memory.
const char *gknn_status_message(gknn_status status);

// Checks a model, and copies none of it. The bytes may start at any address, and `length` may
// be that of their whole flash region.
gknn_status gknn_model_load(gknn_model *model, const uint8_t *bytes, size_t length);

// The scratch space that is enough for every graph with at most this many nodes and edges.
size_t gknn_model_scratch_bytes(const gknn_model *model, size_t nodes, size_t edges);

// A hash of the names and order of the classes, labels and attributes. Compare it with the
// constant from `gknn export` before using that header's numbers with a new model.
uint32_t gknn_model_fingerprint(const gknn_model *model);

// The number of classes.
size_t gknn_model_class_count(const gknn_model *model);

// The number of attributes that each node must have; 0 for most models.
size_t gknn_model_attribute_count(const gknn_model *model);

// A class's name, or null if there is no such class. It is `*length` bytes of UTF-8 inside the
// model, with no NUL after them.
const char *gknn_model_class_name(const gknn_model *model, size_t index, size_t *length);

// The label of a NUL-terminated name, or `GKNN_LABEL_UNKNOWN`.
uint16_t gknn_model_label(const gknn_model *model, const char *name);

// Views one label per node, and `edge_count` pairs of nodes in any order and direction.
//
// The pairs are sorted in place, and those listed more than once count once.
gknn_status gknn_graph_init(gknn_graph *graph,
                            const uint16_t *labels,
                            size_t node_count,
                            uint16_t (*edges)[2],
                            size_t edge_count);

// Views edges that are already in order, such as a table in flash: each is `{a, b}` with
// `a < b`, and the list strictly increases.
gknn_status gknn_graph_init_sorted(gknn_graph *graph,
                                   const uint16_t *labels,
                                   size_t node_count,
                                   const uint16_t (*edges)[2],
                                   size_t edge_count);

// Adds `count` raw attribute values to a graph: all of the first node's, then the second's.
gknn_status gknn_graph_set_attributes(gknn_graph *graph, const float *values, size_t count);

// Classifies a graph. `scratch` may hold anything, and start at any address.
gknn_status gknn_classify(const gknn_model *model,
                          const gknn_graph *graph,
                          uint8_t *scratch,
                          size_t scratch_bytes,
                          gknn_result *result);

// The class, from 0; `SIZE_MAX` for an empty result.
size_t gknn_result_class(const gknn_result *result);

// The probability of the chosen class.
float gknn_result_confidence(const gknn_result *result);

// The probability of a class; 0 if there is no such class.
float gknn_result_probability(const gknn_result *result, size_t index);

// A class's logit, times `GKNN_SCORE_ONE`; 0 if there is no such class.
int32_t gknn_result_score(const gknn_result *result, size_t index);

// How many nodes had a label that the model does not know.
size_t gknn_result_unknown_labels(const gknn_result *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GKNN_H */

// Checksum, with the sources: 441597923 21712
