/* History and Exists In in a remote engine. */
#include "rules/two_inputs.h"

static void add_side(const kp_task *task, const kp_pushed *plan, kp_buffer *sql) {
    kp_buffer_printf(sql, "SELECT %d AS is_own, ", plan == task->pushed);
    kp_pushdown_add_parts(task, plan, sql);
    kp_buffer_printf(sql, " FROM %s WHERE %s", plan->from, plan->kept);
}

void kp_two_inputs_add_sides(const kp_task *task, kp_buffer *sql) {
    add_side(task, task->pushed, sql);
    for (size_t place = 1; place < kp_task_input_count(task); place++) {
        kp_buffer_add(sql, " UNION ALL ");
        add_side(task, kp_pushed_at(task, place), sql);
        kp_buffer_add(sql, " AND EXISTS (SELECT 1 FROM (");
        add_side(task, task->pushed, sql);
        kp_buffer_add(sql, ") AS o WHERE ");
        kp_pushdown_add_match(task, kp_pushed_at(task, place), task->pushed->has_no_nulls, sql);
        kp_buffer_add(sql, ")");
    }
}

static void add_clashes(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT ");
    kp_pushdown_add_key_names(task, sql);
    kp_buffer_add(sql, ", sum(is_own) AS records, "
                       "CASE WHEN count(*) > 1 THEN sum(is_own) ELSE 0 END AS failed, "
                       "CASE WHEN min(is_own) = 0 THEN sum(is_own) ELSE 0 END AS clashing, "
                       "CASE WHEN count(*) > 1 THEN count(*) ELSE 0 END AS n FROM (");
    kp_two_inputs_add_sides(task, sql);
    kp_buffer_add(sql, ") AS sides GROUP BY ");
    kp_pushdown_add_key_names(task, sql);
}

const kp_rule_sql kp_unique_against_sql = {.add_tallies = add_clashes};

/* A row without a key counts all the records, so that the keys that are found need no join. */
static void add_missing_keys(const kp_task *task, kp_buffer *sql) {
    const kp_pushed *own = task->pushed;
    kp_buffer_add(sql, "SELECT ");
    kp_pushdown_add_key_names(task, sql);
    kp_buffer_add(sql, ", 0 AS records, count(*) AS failed, 0 AS clashing, count(*) AS n FROM (");
    add_side(task, own, sql);
    kp_buffer_printf(sql, ") AS o WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s AND ",
                     own->others->from, own->others->kept);
    kp_pushdown_add_match(task, own->others, own->has_no_nulls, sql);
    kp_buffer_add(sql, ") GROUP BY ");
    kp_pushdown_add_key_names(task, sql);
    kp_buffer_add(sql, " UNION ALL SELECT ");
    for (size_t part = 0; part < task->own.shape.part_count; part++) {
        kp_buffer_add(sql, "NULL, ");
    }
    kp_buffer_printf(sql, "count(*), 0, 0, 0 FROM %s WHERE %s", own->from, own->kept);
}

const kp_rule_sql kp_exists_in_sql = {.add_tallies = add_missing_keys};
