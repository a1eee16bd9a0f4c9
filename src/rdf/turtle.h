/* Reading Turtle, of which N-Triples is a part. */
#ifndef KP_RDF_TURTLE_H
#define KP_RDF_TURTLE_H

#include "rdf/graph.h"

typedef struct kp_turtle {
    kp_text text;        /* terminated */
    const char *file;    /* must outlive the graph */
    size_t lines_before; /* in that file */
    const char *base;    /* of relative IRIs; NULL for the file's own */
} kp_turtle;

/* A mistake is KP_ERROR_DATA, with file, line and cause. */
KP_MUST_CHECK kp_status kp_turtle_read(const kp_turtle *turtle, kp_graph *graph, kp_error *error);

#endif
