/* The uniqueness that SHACL shapes declare, as Unique checks. */
#ifndef KP_MODEL_SHACL_H
#define KP_MODEL_SHACL_H

#include "base/notes.h"
#include "model/check.h"
#include "rdf/graph.h"

typedef struct kp_constraint {
    kp_check check; /* its name is the rule id */
    const char *shape;
    const char *severity; /* such as "Violation" */
    kp_strings dimensions;
    const char *file;
    size_t line;
} kp_constraint;

typedef KP_VECTOR(kp_constraint) kp_constraints;

/* Appends those of a sealed graph that are active, with their texts in `arena`, and warns of the
 * other kinds of constraint. */
KP_MUST_CHECK kp_status kp_shacl_read(const kp_graph *graph, kp_arena *arena,
                                      kp_constraints *constraints, kp_notes *warnings,
                                      kp_error *error);

#endif
