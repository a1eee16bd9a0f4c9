#include "engine/pushdown_sql.h"

void kp_pushdown_add_each(const kp_pushed *plan, size_t count, const char *test, const char *joint,
                          kp_buffer *sql) {
    for (size_t index = 0; index < count; index++) {
        kp_buffer_printf(sql, "%s(%s) %s", index > 0 ? joint : "(", plan->keys[index], test);
    }
    kp_buffer_add(sql, ")");
}

static void add_key_names(const kp_task *task, const char *suffix, kp_buffer *sql) {
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        kp_buffer_printf(sql, "%sk%zu%s", index > 0 ? ", " : "", index, suffix);
    }
}

void kp_pushdown_add_key_names(const kp_task *task, kp_buffer *sql) {
    add_key_names(task, "", sql);
}

void kp_pushdown_add_parts(const kp_task *task, const kp_pushed *plan, kp_buffer *sql) {
    const size_t count = task->own.shape.part_count;
    for (size_t index = 0; index < count; index++) {
        kp_buffer_printf(sql, "%s%s AS k%zu", index > 0 ? ", " : "", plan->keys[index], index);
    }
    if (task->own.part_count > count) {
        kp_buffer_printf(sql, ", %s AS starts, %s AS ends", plan->keys[count],
                         plan->keys[count + 1]);
    }
}

void kp_pushdown_add_groups(const kp_task *task, kp_buffer *sql) {
    const kp_pushed *plan = task->pushed;
    kp_buffer_add(sql, "SELECT ");
    add_key_names(task, "", sql);
    kp_buffer_add(sql, ", count(*) AS n FROM (SELECT ");
    kp_pushdown_add_parts(task, plan, sql);
    kp_buffer_printf(sql, " FROM %s WHERE %s) AS keyed GROUP BY ", plan->from, plan->kept);
    add_key_names(task, "", sql);
}

static void add_match(const kp_task *task, const kp_pushed *plan, const char *row,
                      bool has_no_nulls, kp_buffer *sql) {
    const kp_dialect_methods *dialect = plan->source->remote->dialect;
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s.k%zu", row, index);
        kp_buffer_add(sql, index > 0 ? " AND " : "");
        if (has_no_nulls && dialect->add_lookup != NULL) {
            dialect->add_lookup(&plan->parts[index], plan->keys[index], name, sql);
        } else {
            dialect->add_same(plan->keys[index], name, sql);
        }
    }
}

void kp_pushdown_add_match(const kp_task *task, const kp_pushed *plan, bool has_no_nulls,
                           kp_buffer *sql) {
    add_match(task, plan, "o", has_no_nulls, sql);
}

static void add_limit(size_t most, kp_buffer *sql) {
    if (most != KP_UNLIMITED) {
        kp_buffer_printf(sql, " LIMIT %zu", KP_MIN(most, (size_t)INT32_MAX));
    }
}

static void add_ranking(const kp_task *task, const char *function, kp_buffer *sql) {
    kp_buffer_printf(sql, "%s() OVER (ORDER BY n DESC, ", function);
    add_key_names(task, " NULLS FIRST", sql);
    kp_buffer_add(sql, ") AS ranking FROM (");
}

static void add_ranked_groups(const kp_task *task, size_t most, kp_buffer *sql) {
    const kp_rule_sql *rule = task->steps->sql;
    kp_buffer_add(sql, rule->add_tallies != NULL ? "SELECT *, " : "SELECT *, n AS failed, ");
    add_ranking(task, "row_number", sql);
    if (rule->add_tallies != NULL) {
        kp_buffer_add(sql, "SELECT * FROM (");
        rule->add_tallies(task, sql);
        kp_buffer_add(sql, ") AS tallies WHERE n > 0");
    } else {
        kp_pushdown_add_groups(task, sql);
        kp_buffer_add(sql, " HAVING count(*) > 1");
    }
    if (most != KP_UNLIMITED) {
        kp_buffer_add(sql, " ORDER BY n DESC, ");
        add_key_names(task, " NULLS FIRST", sql);
        add_limit(most, sql);
    }
    kp_buffer_add(sql, ") AS largest");
}

static void add_ranked_starts(const kp_task *task, size_t most, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT * FROM (SELECT *, ");
    add_ranking(task, "dense_rank", sql);
    task->steps->sql->add_failing_starts(task, sql);
    kp_buffer_add(sql, ") AS failing) AS ranked");
    if (most != KP_UNLIMITED) {
        kp_buffer_printf(sql, " WHERE ranking <= %zu", KP_MIN(most, (size_t)INT32_MAX));
    }
}

void kp_pushdown_add_failing(const kp_task *task, const kp_pushed *plan, size_t most_groups,
                             kp_buffer *sql) {
    kp_buffer_printf(sql, " FROM %s", plan->from);
    if (plan->fails != NULL) {
        kp_buffer_printf(sql, " WHERE %s AND %s", plan->kept, plan->fails);
        return;
    }
    const bool has_periods = task->steps->sql->add_failing_starts != NULL;
    kp_buffer_add(sql, " JOIN (");
    (has_periods ? add_ranked_starts : add_ranked_groups)(task, most_groups, sql);
    kp_buffer_add(sql, ") AS g ON ");
    add_match(task, plan, "g", task->pushed->has_no_nulls, sql);
    if (has_periods) {
        const char *const *bounds = plan->keys + task->own.shape.part_count;
        kp_buffer_printf(sql, " AND %s = g.starts AND %s < %s", bounds[0], bounds[0], bounds[1]);
    }
    kp_buffer_printf(sql, " WHERE %s", plan->kept);
}

/* Another check's key may fail for these rows. */
static const char *cell_of(const kp_task *task, const kp_pushed *plan,
                           const kp_remote_column *column) {
    bool is_wanted = !column->is_computed;
    for (size_t part = 0; !is_wanted && part < task->own.part_count; part++) {
        is_wanted = plan->parts[part].column == column;
    }
    return is_wanted ? column->cell_sql : "NULL";
}

void kp_pushdown_add_rows(const kp_task *task, const kp_pushed *plan, size_t most_groups,
                          size_t most_rows, kp_buffer *sql) {
    const kp_remote *remote = plan->source->remote;
    const bool is_grouped = plan->fails == NULL;
    kp_buffer_add(sql, is_grouped ? "SELECT * FROM (SELECT g.ranking, g.n, g.failed"
                                  : "SELECT 0 AS ranking, 0 AS n, 0 AS failed");
    for (size_t index = 0; index < remote->columns.count; index++) {
        kp_buffer_printf(sql, ", %s AS kp_cell%zu",
                         cell_of(task, plan, remote->columns.items[index]), index);
    }
    if (is_grouped) {
        kp_buffer_printf(sql, ", row_number() OVER (PARTITION BY g.ranking ORDER BY %s) AS place",
                         remote->order != NULL ? remote->order : "g.ranking");
        kp_pushdown_add_failing(task, plan, most_groups, sql);
        kp_buffer_add(sql, ") AS placed");
        if (most_rows != KP_UNLIMITED) {
            kp_buffer_printf(sql, " WHERE place <= %zu", KP_MIN(most_rows, (size_t)INT32_MAX));
        }
        kp_buffer_add(sql, " ORDER BY ranking, place");
        return;
    }
    kp_pushdown_add_failing(task, plan, most_groups, sql);
    if (remote->order != NULL) {
        kp_buffer_printf(sql, " ORDER BY %s", remote->order);
    }
    add_limit(most_rows, sql);
}
