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

/* Its `others`, once it has its rule, its fields and its filter. */
KP_MUST_CHECK kp_status kp_other_tables_read(const kp_reader *reader, const kp_node *map,
                                             kp_check *check);

/* A key that may also be among the check's `properties`, where Qualytics' client exports it. */
const kp_node *kp_key_or_property(const kp_node *check, const char *key);

/* One for each item of the list. */
KP_MUST_CHECK kp_status kp_names_read(const kp_reader *reader, const kp_node *list,
                                      const char *const **names);

/* NULL for an absent node, and for a blank one. */
KP_MUST_CHECK kp_status kp_optional_text_read(const kp_reader *reader, const kp_node *node,
                                              const char **text);

/* 1 for an absent node. */
KP_MUST_CHECK kp_status kp_coverage_read(const kp_reader *reader, const kp_node *node,
                                         kp_coverage *coverage);

/* The name is the node's key, or else comes from the path. Only in a file is ${NAME} expanded, and
 * are paths taken from the file's folder. */
KP_MUST_CHECK kp_status kp_container_read(const kp_reader *reader, const kp_node *node,
                                          kp_container *container);

#endif
