/* What a suite holds. Only this folder and suite/ look inside. */
#ifndef KP_IMPORT_SUITE_STATE_H
#define KP_IMPORT_SUITE_STATE_H

#include "base/notes.h"
#include "import/table.h"
#include "model/definition.h"

typedef struct kp_suite_entry {
    kp_definition definition;
    const kp_container *container; /* the one that its own file defines, or NULL */
    const kp_container *fallback;  /* without a name or data: its file's only container */
    const char *file;              /* NULL when it came through kp_suite_add_check */
    size_t line;
    kp_origin origin;
} kp_suite_entry;

struct kp_suite {
    kp_arena arena;
    const kp_container *data;    /* or NULL */
    struct kp_arrow_data *arrow; /* or NULL */
    KP_VECTOR(kp_suite_entry) entries;
    KP_VECTOR(const kp_container *) containers; /* those of all the check files */
    KP_VECTOR(kp_described_table *) tables;     /* those of other tools, with checks or without */
    kp_paths files;                             /* that the definitions were read from */
    kp_skips skipped; /* the rules of other tools that are no check of ours */
    kp_notes warnings;
};

/* Adds the uniqueness constraints of a Turtle or *.RuleSetVersion.yaml file. */
KP_MUST_CHECK kp_status kp_suite_add_shapes(kp_suite *suite, const char *path, kp_error *error);

#endif
