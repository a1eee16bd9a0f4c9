/* A check at work on a source. It asks for a read, takes the batches, and then is done or asks for
 * another; the reads of all tasks on a source are shared. */
#ifndef KP_ENGINE_TASK_H
#define KP_ENGINE_TASK_H

#include "base/workers.h"
#include "engine/progress.h"
#include "engine/row_filter.h"
#include "kernel/duplicates.h"
#include "kernel/elements.h"
#include "kernel/sketch.h"
#include "model/result.h"
#include "source/source.h"

/* What all tasks of a run share. */
typedef struct kp_engine {
    kp_run_options options; /* with `threads`, `temp_dir` and `memory_limit` set */
    unsigned dropped_bits;  /* see kp_key_shape */
    bool orders_by_key;     /* see kp_duplicates_setup */
    int64_t now;            /* in microseconds */
    kp_report *report;
    kp_progress progress;
    size_t constant_bytes;                   /* see kp_input */
    struct kp_spark_session **spark_session; /* see kp_source_setup */
    struct kp_baselines *baselines;          /* or NULL */
} kp_engine;

/* A worker's own part of a task. */
typedef struct kp_task_lane {
    alignas(KP_CACHE_LINE) kp_keys keys;
    kp_sketch sketch;
    kp_elements elements;
    const kp_field *listing; /* see kp_task */
    uint64_t rows;
    uint64_t failures;
    kp_first_rows failing;
} kp_task_lane;

typedef struct kp_task kp_task;

typedef struct kp_rule_steps {
    kp_form form; /* in which the rule reads its fields */
    kp_status (*begin)(kp_task *task, kp_error *error);
    kp_status (*consume)(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error);
    /* Follows each read: fills in the result's counts and sets `is_done`, or sets `chosen`. */
    kp_status (*advance)(kp_task *task, kp_error *error);
} kp_rule_steps;

extern const kp_rule_steps kp_unique_steps;
extern const kp_rule_steps kp_distinct_count_steps;
extern const kp_rule_steps kp_not_null_steps;
extern const kp_rule_steps kp_elements_steps;

struct kp_task {
    kp_engine *engine;
    kp_source *source;
    kp_result *result;
    const kp_rule_steps *steps;
    kp_row_filter *filter;         /* or NULL; not the task's own */
    const kp_field **fields;       /* one for each of the check's */
    const kp_field *message_field; /* or NULL */
    kp_key_part *parts;            /* their columns are set for each read */
    kp_key_shape shape;
    kp_room room;       /* for each thread */
    kp_row_set targets; /* of a shape in RDF data; zeroed for all rows */

    struct kp_pushed *pushed; /* NULL unless it runs in the source's own engine */
    kp_found_groups counted;  /* there, or by a kernel that has been freed */

    /* Rows are compared, though the check asks for elements. `listing` is a field of the key in
     * which an element repeats, if its values are read as lists; or NULL. */
    bool seeks_lists;
    const kp_field *listing;

    bool is_done;
    bool is_abandoned;
    bool met_fault;  /* it was abandoned for a fault of the machine, not of the data or the check */
    kp_status cause; /* for which it was abandoned */
    bool is_doubted; /* it was abandoned, since it holds under only one reading of the data */
    const kp_row_set *chosen; /* the rows of the next read; NULL for all */
    kp_task_lane *lanes;
    kp_arena lane_arena;
    kp_duplicates *duplicates;

    /* Once done: as many as the examples need. */
    const kp_found_groups *groups; /* or NULL */
    kp_first_rows failing;
    kp_row_set suspects; /* for the failed rows: those, and maybe a few others; else zeroed */

    const struct kp_baseline_claim *baseline; /* NULL unless it is held to one, or writes one */
    const uint64_t *known_counts; /* when held to one: for each of `groups`, the new ones */
    kp_row_set new_groups;        /* likewise, for the failed rows: the first row of each */
};

/* Finds the fields, and chooses the steps, of a zeroed task whose first three members are set. */
KP_MUST_CHECK kp_status kp_task_bind(kp_task *task, kp_error *error);

/* Makes a bound task ready for its first read, forgetting any that it has had. */
KP_MUST_CHECK kp_status kp_task_start(kp_task *task, kp_error *error);

/* Warns of keys that look untidy, and judges the result of a task that is done. */
KP_MUST_CHECK kp_status kp_task_conclude(kp_task *task, kp_error *error);

/* Abandons a task that has not failed, but would by the elements of its `listing`. */
KP_MUST_CHECK kp_status kp_task_doubt_lists(kp_task *task, kp_error *error);

/* Ends the task with the failure in `error` as its result. Fails only when the run can't go on. */
KP_MUST_CHECK kp_status kp_task_abandon(kp_task *task, kp_error *error);

/* Frees all that a task which is done no longer needs: it keeps what it found. */
void kp_task_rest(kp_task *task);

/* Frees what a read made. */
void kp_task_free(kp_task *task);

/* The first of the fields' `blur`s, or NULL. */
const char *kp_task_blur(const kp_task *task);

/* The steps of finding duplicates, which Unique and the exact Distinct Count share. They leave
 * `records`, `groups` and `is_done` set. */
KP_MUST_CHECK kp_status kp_task_begin_grouping(kp_task *task, kp_duplicates_setup wishes,
                                               kp_error *error);
KP_MUST_CHECK kp_status kp_task_group(kp_task *task, size_t worker, const kp_batch *batch,
                                      const kp_mask *rows, kp_error *error);
KP_MUST_CHECK kp_status kp_task_advance_grouping(kp_task *task, kp_error *error);

#endif
