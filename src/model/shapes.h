/* What a shapes graph says of its nodes. Only shacl.c asks. */
#ifndef KP_MODEL_SHAPES_H
#define KP_MODEL_SHAPES_H

#include "model/check.h"
#include "rdf/graph.h"

#define KP_SH "http://www.w3.org/ns/shacl#"
#define KP_DQS "http://purl.org/cognite/dqs#"

/* Set the first three members of a zeroed one. */
typedef struct kp_shapes {
    const kp_graph *graph;
    kp_arena *arena;
    kp_error *error;
    struct kp_holdings *holdings; /* see kp_shapes_open */
} kp_shapes;

/* Finds which shapes hold which. Close it even after a failure. */
KP_MUST_CHECK bool kp_shapes_open(kp_shapes *shapes);
void kp_shapes_close(kp_shapes *shapes);

typedef KP_VECTOR(kp_term_id) kp_nodes;

static inline kp_triples kp_shapes_about(const kp_shapes *shapes, kp_term_id node,
                                         const char *predicate) {
    const kp_term_id wanted = kp_graph_iri(shapes->graph, predicate);
    return wanted != 0 ? kp_graph_about(shapes->graph, node, wanted) : (kp_triples){0};
}

static inline const kp_term *kp_shapes_object(const kp_shapes *shapes, const kp_triple *triple) {
    return kp_graph_term(shapes->graph, triple->object);
}

/* The node's first value of the predicate, or NULL. */
const char *kp_shapes_text(const kp_shapes *shapes, kp_term_id node, const char *predicate);

bool kp_is_boolean_term(const kp_term *term, bool value);
bool kp_shapes_is_active(const kp_shapes *shapes, kp_term_id node);

/* Fails, with the file and line of the triple. */
KP_MUST_CHECK kp_status kp_shapes_refuse(const kp_shapes *shapes, const kp_triple *at,
                                         const char *cause);

/* Appends to a shape the active ones that put it on their own nodes, through sh:property, sh:node
 * and sh:and. `is_turned_off` tells that every way up ends at an inactive one. */
KP_MUST_CHECK kp_status kp_shapes_holders(const kp_shapes *shapes, kp_nodes *holders,
                                          bool *is_turned_off);

/* Copies the values that these nodes have for the predicate. */
KP_MUST_CHECK kp_status kp_shapes_values(const kp_shapes *shapes, const kp_nodes *nodes,
                                         const char *predicate, kp_strings *values);

KP_MUST_CHECK kp_status kp_shapes_targets(const kp_shapes *shapes, const kp_nodes *nodes,
                                          kp_targets *targets);

/* How many constraints there are of kinds other than uniqueness. */
size_t kp_shapes_count_others(const kp_shapes *shapes);

#endif
