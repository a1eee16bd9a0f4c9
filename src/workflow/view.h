/* A view's file, with the constraints that its published rule sets put on it. */
#ifndef KP_WORKFLOW_VIEW_H
#define KP_WORKFLOW_VIEW_H

#include "model/document.h"
#include "store/deployment.h"

typedef struct kp_view_rule {
    kp_constraint constraint;
    const char *property; /* those of a composite key are joined by commas */
    const char *rule_set_id;
    const char *rule_set_version;
    size_t namesakes; /* earlier rules of its set with the same id and property */
} kp_view_rule;

typedef struct kp_view {
    const char *space;
    const char *external_id;
    const char *version;
    const char *cron; /* or NULL */
    const kp_view_rule *rules;
    size_t rule_count;
    const kp_constraint *strays; /* of its rule sets: with no class, or a near miss of its name */
    size_t stray_count;
    kp_strings indexes;
    size_t indexes_line;

    /* The rest is read only when there are rules. */
    kp_container source;
    kp_strings instance_spaces; /* none for all */
    const char *space_column;   /* each is NULL for its default */
    const char *id_column;
    const char *time_column;
} kp_view;

/* Everything goes in the reader's arena. `skipped` may be NULL. */
KP_MUST_CHECK kp_status kp_view_read(const kp_reader *reader, const char *yaml, kp_store *store,
                                     kp_notes *warnings, kp_skips *skipped, kp_view *view);

/* A file of one mapping; `map` is NULL for an empty one. Other validation modes have keys of their
 * own, so one that is not among `keys` gets a warning only if it looks like a slip. */
KP_MUST_CHECK kp_status kp_project_file_parse(const kp_reader *reader, const char *yaml,
                                              kp_strings keys, kp_notes *warnings,
                                              const kp_node **map);

KP_MUST_CHECK kp_status kp_warn_of_slips(const kp_reader *reader, const kp_node *map,
                                         kp_strings keys, kp_notes *warnings);

#endif
