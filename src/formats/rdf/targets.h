/* The nodes of a graph that a SHACL shape is about. */
#ifndef KP_FORMATS_RDF_TARGETS_H
#define KP_FORMATS_RDF_TARGETS_H

#include "model/check.h"
#include "rdf/graph.h"

/* `is_target` has a flag for each term, all false, and one for id 0. Fails if a target matches
 * nothing while the graph has a near miss of it. `place` names the graph. */
KP_MUST_CHECK kp_status kp_rdf_mark_targets(const kp_graph *graph, const kp_targets *targets,
                                            const char *place, bool *is_target, kp_error *error);

/* Fails if none of those nodes has the property, while one has a near miss of it. */
KP_MUST_CHECK kp_status kp_rdf_verify_property(const kp_graph *graph, const char *iri,
                                               const char *place, const bool *is_target,
                                               kp_error *error);

#endif
