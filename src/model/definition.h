/* The one validation of checks and containers, whether they come from flags, files or the API. */
#ifndef KP_MODEL_DEFINITION_H
#define KP_MODEL_DEFINITION_H

#include "model/check.h"
#include "model/document.h"

/* A check, with what its definition says about when and where it runs. */
typedef struct kp_definition {
    kp_check check;
    const char *container_name; /* or NULL */
    bool has_default_name;
    bool is_draft;
} kp_definition;

KP_MUST_CHECK kp_status kp_check_read(const kp_reader *reader, const kp_node *node,
                                      kp_definition *definition);

/* 1 for an absent node. */
KP_MUST_CHECK kp_status kp_coverage_read(const kp_reader *reader, const kp_node *node,
                                         kp_coverage *coverage);

/* The name is the node's key, or else comes from the path. Only in a file is ${NAME} expanded, and
 * are paths taken from the file's folder. */
KP_MUST_CHECK kp_status kp_container_read(const kp_reader *reader, const kp_node *node,
                                          kp_container *container);

#endif
