/* A version of a rule set: Turtle with a name, as a *.RuleSetVersion.yaml file has it. */
#ifndef KP_MODEL_RULE_SET_H
#define KP_MODEL_RULE_SET_H

#include "model/result.h"
#include "model/shacl.h"
#include "rdf/turtle.h"

typedef struct kp_rule_set {
    const char *id; /* NULL for a Turtle file by itself */
    const char *version;
    kp_turtle *parts;
    size_t part_count;
    const char *file;
    size_t line;
} kp_rule_set;

typedef KP_VECTOR(kp_rule_set) kp_rule_sets;

bool kp_is_rule_set_file(const char *path);

/* Appends the rule sets of such a file, or a Turtle file as one. `path` must outlive them. */
KP_MUST_CHECK kp_status kp_rule_sets_read(const char *path, kp_arena *arena, kp_rule_sets *sets,
                                          kp_error *error);

/* Fills a zeroed graph, and seals it. Free it even after a failure. */
KP_MUST_CHECK kp_status kp_rule_set_graph(const kp_rule_set *set, kp_graph *graph, kp_error *error);

/* As kp_shacl_read. The other constraints are added to `skipped`, unless it is NULL. */
KP_MUST_CHECK kp_status kp_rule_set_constraints(const kp_rule_set *set, kp_arena *arena,
                                                kp_constraints *constraints, kp_notes *warnings,
                                                kp_skips *skipped, kp_error *error);

#endif
