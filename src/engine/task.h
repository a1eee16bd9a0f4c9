/* A task is a check at work. The engine reads the data, and the `steps` of the check's rule make
 * counts of it.
 *
 * Call order:  bind -> start -> (consume each batch -> advance)... -> conclude -> rest -> free
 *
 * A task never reads for itself. It says what it wants next: an input in `reading`, and that
 * input's rows in `chosen`. engine/scan.c then serves, with one read, all tasks that want the same
 * source. A task may be started again, alone, so `begin` assumes nothing of an earlier run.
 *
 * A task ends `is_done`, and either judged or abandoned. Its result is an error until it is judged,
 * so a task that is forgotten can't pass.
 *
 * Only `consume` runs on the workers, many at once. It writes to nothing but what is that worker's:
 * its lane, and its part of the kernel or of the rule's `state`. */
#ifndef KP_ENGINE_TASK_H
#define KP_ENGINE_TASK_H

#include "base/workers.h"
#include "engine/progress.h"
#include "engine/task_input.h"
#include "kernel/duplicates.h"
#include "kernel/elements.h"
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
    size_t constant_bytes;          /* see kp_expr_input */
    kp_shared_session *session;     /* see kp_source_setup */
    struct kp_baselines *baselines; /* or NULL */
} kp_engine;

/* A worker's own part of a task. */
typedef struct kp_task_lane {
    alignas(KP_CACHE_LINE) kp_keys keys;
    kp_elements elements;
    const kp_field *listing; /* see kp_task */
    uint64_t rows;
    uint64_t failures;
    kp_first_rows failing;
} kp_task_lane;

typedef struct kp_task kp_task;

/* How a rule runs. */
typedef struct kp_rule_steps {
    kp_form form; /* in which it reads its fields */
    kp_status (*begin)(kp_task *task, kp_error *error);
    /* The batch's columns are the input's parts. `rows` are those that pass its filter, or that the
     * task has chosen. */
    kp_status (*consume)(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error);
    /* Follows each read: fills in the result's counts and sets `is_done`, or asks for another. */
    kp_status (*advance)(kp_task *task, kp_error *error);

    /* The rest may each be left out. */

    /* Once the fields are found. It may give the result a `variant`, whose steps then run. */
    kp_status (*bind)(kp_task *task, kp_error *error);
    /* After a verdict other than a failure. Fails if the check holds under only one reading. */
    kp_status (*review)(const kp_task *task, kp_error *error);
    /* Frees what `state` holds. */
    void (*end)(kp_task *task);
    /* For a row that fails on its own, and has no message in the data. NULL when out of memory. */
    const char *(*row_message)(const kp_task_input *input, const kp_text *parts, kp_arena *arena);
    /* Its `suspects` are exactly the failed rows, of which a group may have only one. */
    bool has_exact_suspects;
    /* The doubts that can't change its verdict: a bit for each kp_doubt_reach. */
    unsigned immune_to;
    /* Without it, a database's rows are streamed to the steps above. */
    const struct kp_rule_sql *sql;
} kp_rule_steps;

struct kp_task {
    kp_engine *engine;
    kp_result *result;
    kp_task_input own;     /* input 0: the container whose rows the result is about */
    kp_task_input *others; /* inputs 1 and on: one for each of the check's `others` */
    const kp_rule_steps *steps;
    const kp_field *message_field; /* or NULL */
    kp_budget budget;              /* for each thread */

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
    size_t reading;  /* the input of the next read */
    const kp_row_set *chosen; /* its rows; NULL for all */
    kp_row_set narrowed; /* the rows of that input that may matter; zeroed unless that is known */
    void *state;         /* the rule's own, in `lane_arena` */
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

static inline kp_task_input *kp_task_input_at(kp_task *task, size_t index) {
    return index == 0 ? &task->own : &task->others[index - 1];
}

/* Those that it has so far: one that was abandoned may lack its `others`. */
static inline size_t kp_task_input_count(const kp_task *task) {
    return 1 + (task->others != NULL ? task->result->check.other_count : 0);
}

/* Follows a read of the input that the task is `reading`, to note which keys look untidy there. */
void kp_task_take_untidy(kp_task *task);

/* Finds the fields, and chooses the steps, of a zeroed task that has its engine, its result and the
 * source of each input. */
KP_MUST_CHECK kp_status kp_task_bind(kp_task *task, kp_error *error);

/* Makes a bound task ready for its first read, forgetting any that it has had. */
KP_MUST_CHECK kp_status kp_task_start(kp_task *task, kp_error *error);

/* Warns of keys that look untidy, and judges the result of a task that is done. */
KP_MUST_CHECK kp_status kp_task_conclude(kp_task *task, kp_error *error);

/* Abandons a judged task that its rule's `review` refuses. */
KP_MUST_CHECK kp_status kp_task_review(kp_task *task, kp_error *error);

/* Ends the task with the failure in `error` as its result. Fails only when the run can't go on. */
KP_MUST_CHECK kp_status kp_task_abandon(kp_task *task, kp_error *error);

/* Frees all that a task which is done no longer needs: it keeps what it found. */
void kp_task_rest(kp_task *task);

/* Frees what a read made. */
void kp_task_free(kp_task *task);

/* And what binding did. */
void kp_task_unbind(kp_task *task);

#endif
