/* The SQL of a check that runs in a remote engine. Of the text that users wrote, it holds only what
 * the dialect has quoted. */
#ifndef KP_ENGINE_PUSHDOWN_SQL_H
#define KP_ENGINE_PUSHDOWN_SQL_H

#include "engine/pushdown_plan.h"

/* How a rule runs in a remote engine. */
typedef struct kp_rule_sql {
    /* A query whose rows are two counts, and what each row adds to the result. */
    void (*add_counts)(const kp_task *task, kp_buffer *sql);
    void (*take_counts)(kp_result *result, uint64_t first, uint64_t second);
    /* The plan's `fails`. NULL if no row fails on its own. */
    void (*add_fails)(const kp_task *task, const kp_pushed *plan, kp_buffer *sql);
    /* What it needs and the dialect lacks. May be NULL. */
    kp_obstacle (*obstacle)(const kp_dialect_methods *dialect);

    /* For groups that are more than the rows of one table with one key, in place of the first two:
     * a query of keys `k0`, `k1`... with their own `records`, the `failed` and the `clashing` among
     * those, and the size `n` of their group on all sides, or 0. */
    void (*add_tallies)(const kp_task *task, kp_buffer *sql);
    /* With periods: the same keys, `n` and `failed`, for each value that a failing one `starts` at.
     */
    void (*add_failing_starts)(const kp_task *task, kp_buffer *sql);
    /* Fails for rows that the local engine would refuse. `plans` are queried through `source`. */
    kp_status (*verify)(const kp_task *task, kp_source *source, const kp_pushed *plans,
                        size_t count, kp_error *error);
} kp_rule_sql;

/* Adds `test` on each of the `count` keys, with `joint` between them. */
void kp_pushdown_add_each(const kp_pushed *plan, size_t count, const char *test, const char *joint,
                          kp_buffer *sql);

/* The list `k0`, `k1`... */
void kp_pushdown_add_key_names(const kp_task *task, kp_buffer *sql);

/* The SELECT list of an input's key by those names, and of any period as `starts` and `ends`. */
void kp_pushdown_add_parts(const kp_task *task, const kp_pushed *plan, kp_buffer *sql);

/* A query for each key of the rows that count, and how many have it, as `n`. */
void kp_pushdown_add_groups(const kp_task *task, kp_buffer *sql);

/* Whether the input's key is that of the row `o`, which has the names above. */
void kp_pushdown_add_match(const kp_task *task, const kp_pushed *plan, bool has_no_nulls,
                           kp_buffer *sql);

/* Adds a FROM and a WHERE for the input's failing rows. Grouped ones are joined to `g`, with the
 * size `n`, the own rows `failed` and the keys; of the `most_groups` largest, or of all for
 * KP_UNLIMITED. `g.ranking` numbers them by size, then by key. */
void kp_pushdown_add_failing(const kp_task *task, const kp_pushed *plan, size_t most_groups,
                             kp_buffer *sql);

/* A row is its group's `ranking`, `n` and `failed` (0 if it has none), then a cell for each of the
 * table's `columns`. `most_rows` is of each group, and may be KP_UNLIMITED. */
void kp_pushdown_add_rows(const kp_task *task, const kp_pushed *plan, size_t most_groups,
                          size_t most_rows, kp_buffer *sql);

#endif
