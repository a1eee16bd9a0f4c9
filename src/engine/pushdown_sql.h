/* The SQL of a check that runs in a remote engine. Of the text that users wrote, it holds only what
 * the dialect has quoted. */
#ifndef KP_ENGINE_PUSHDOWN_SQL_H
#define KP_ENGINE_PUSHDOWN_SQL_H

#include "engine/task.h"
#include "sql/remote.h"

/* In the source's arena. */
typedef struct kp_pushed {
    const char *from;    /* the table, as `t` */
    const char *kept;    /* whether a row counts */
    const char *fails;   /* whether it fails on its own; NULL when rows are grouped */
    const char **keys;   /* one for each field */
    kp_row_id first_row; /* of those that it added to the row cache */
    uint64_t row_count;
} kp_pushed;

/* How a rule runs in a remote engine. */
typedef struct kp_rule_sql {
    /* A query whose rows are two counts, and what each row adds to the result. */
    void (*add_counts)(const kp_task *task, kp_buffer *sql);
    void (*take_counts)(kp_result *result, uint64_t first, uint64_t second);
    /* The plan's `fails`. NULL if no row fails on its own. */
    void (*add_fails)(const kp_task *task, const kp_pushed *plan, kp_buffer *sql);
    /* What it needs and the dialect lacks. May be NULL. */
    kp_obstacle (*obstacle)(const kp_dialect_methods *dialect);
} kp_rule_sql;

/* Sets the task's `pushed`, or else `obstacle`. */
KP_MUST_CHECK kp_status kp_pushdown_plan(kp_task *task, kp_obstacle *obstacle, kp_error *error);

/* Adds `test` on each of the `count` keys, with `joint` between them. */
void kp_pushdown_add_each(const kp_pushed *plan, size_t count, const char *test, const char *joint,
                          kp_buffer *sql);

/* A query for each key of the rows that count, as `k0`, `k1`..., and how many have it, as `n`. */
void kp_pushdown_add_groups(const kp_task *task, kp_buffer *sql);

/* Adds a FROM and a WHERE for the failing rows. Grouped ones are joined to `g`, with the size `n`
 * and the keys `k0`, `k1`...; of the `most_groups` largest, or of all for KP_UNLIMITED. `g.ranking`
 * numbers them by size, then by key. */
void kp_pushdown_add_failing(const kp_task *task, size_t most_groups, kp_buffer *sql);

/* A row is its group's ranking and size (0 if it has none), then a cell for each of the table's
 * `columns`. `most_rows` is of each group, and may be KP_UNLIMITED. */
void kp_pushdown_add_rows(const kp_task *task, size_t most_groups, size_t most_rows,
                          kp_buffer *sql);

#endif
