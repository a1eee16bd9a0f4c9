#include "engine/pushdown_sql.h"

static kp_status plan_keys(const kp_task *task, kp_pushed *plan, kp_obstacle *obstacle,
                           kp_error *error) {
    kp_source *source = task->own.source;
    const kp_check *check = &task->result->check;
    plan->keys = KP_NEW(&source->arena, const char *, task->own.shape.part_count);
    KP_TRY_ALLOC(plan->keys, error);
    for (size_t index = 0; *obstacle == NULL && index < task->own.shape.part_count; index++) {
        const kp_remote_column *column = kp_remote_column_of(task->own.fields[index]);
        kp_buffer sql = {0};
        /* A declared type is held against every value, even if only NULLs are sought. */
        if (task->steps->form == KP_FORM_PRESENCE && column->field.declared == NULL) {
            kp_buffer_add(&sql, column->sql);
        } else {
            *obstacle = source->remote->dialect->add_key(source, column, check, &sql);
        }
        plan->keys[index] = kp_arena_take(&source->arena, &sql);
        KP_TRY_ALLOC(plan->keys[index], error);
    }
    return KP_OK;
}

void kp_pushdown_add_each(const kp_pushed *plan, size_t count, const char *test, const char *joint,
                          kp_buffer *sql) {
    for (size_t index = 0; index < count; index++) {
        kp_buffer_printf(sql, "%s(%s) %s", index > 0 ? joint : "(", plan->keys[index], test);
    }
    kp_buffer_add(sql, ")");
}

static kp_obstacle add_kept(const kp_task *task, const kp_pushed *plan, kp_buffer *sql) {
    const kp_check *check = &task->result->check;
    kp_buffer_add(sql, task->own.filter != NULL ? "(" : "(TRUE");
    const kp_obstacle obstacle =
        task->own.filter == NULL
            ? NULL
            : task->own.source->remote->dialect->add_condition(
                  kp_row_filter_input(task->own.filter), kp_row_filter_tree(task->own.filter), sql);
    kp_buffer_add(sql, ")");
    if (check->nulls != KP_NULLS_VALUE) {
        kp_buffer_add(sql, " AND ");
        kp_pushdown_add_each(plan, task->own.shape.part_count, "IS NOT NULL",
                             check->nulls == KP_NULLS_SKIP_ANY ? " AND " : " OR ", sql);
    }
    return obstacle;
}

kp_status kp_pushdown_plan(kp_task *task, kp_obstacle *obstacle, kp_error *error) {
    kp_arena *arena = &task->own.source->arena;
    const kp_remote *remote = task->own.source->remote;
    const kp_rule_sql *rule = task->steps->sql;
    kp_pushed *plan = KP_NEW(arena, kp_pushed, 1);
    KP_TRY_ALLOC(plan, error);
    *obstacle = rule == NULL                        ? "its rule"
                : kp_task_input_derives(&task->own) ? "a computed key"
                : rule->obstacle != NULL            ? rule->obstacle(remote->dialect)
                                                    : NULL;
    KP_TRY(plan_keys(task, plan, obstacle, error));
    if (*obstacle != NULL) {
        return KP_OK;
    }
    kp_buffer kept = {0};
    *obstacle = add_kept(task, plan, &kept);
    plan->kept = kp_arena_take(arena, &kept);
    plan->from = kp_arena_printf(arena, "%s AS t", remote->from);
    KP_TRY_ALLOC(plan->kept && plan->from, error);
    if (rule->add_fails != NULL) {
        kp_buffer fails = {0};
        rule->add_fails(task, plan, &fails);
        plan->fails = kp_arena_take(arena, &fails);
        KP_TRY_ALLOC(plan->fails, error);
    }
    task->pushed = *obstacle == NULL ? plan : NULL;
    return KP_OK;
}

static void add_key_names(const kp_task *task, const char *suffix, kp_buffer *sql) {
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        kp_buffer_printf(sql, "%sk%zu%s", index > 0 ? ", " : "", index, suffix);
    }
}

void kp_pushdown_add_groups(const kp_task *task, kp_buffer *sql) {
    const kp_pushed *plan = task->pushed;
    kp_buffer_add(sql, "SELECT ");
    add_key_names(task, "", sql);
    kp_buffer_add(sql, ", count(*) AS n FROM (SELECT ");
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        kp_buffer_printf(sql, "%s%s AS k%zu", index > 0 ? ", " : "", plan->keys[index], index);
    }
    kp_buffer_printf(sql, " FROM %s WHERE %s) AS keyed GROUP BY ", plan->from, plan->kept);
    add_key_names(task, "", sql);
}

static void add_limit(size_t most, kp_buffer *sql) {
    if (most != KP_UNLIMITED) {
        kp_buffer_printf(sql, " LIMIT %zu", KP_MIN(most, (size_t)INT32_MAX));
    }
}

static void add_ranked_groups(const kp_task *task, size_t most, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT *, row_number() OVER (ORDER BY n DESC, ");
    add_key_names(task, " NULLS FIRST", sql);
    kp_buffer_add(sql, ") AS ranking FROM (");
    kp_pushdown_add_groups(task, sql);
    kp_buffer_add(sql, " HAVING count(*) > 1");
    if (most != KP_UNLIMITED) {
        kp_buffer_add(sql, " ORDER BY n DESC, ");
        add_key_names(task, " NULLS FIRST", sql);
        add_limit(most, sql);
    }
    kp_buffer_add(sql, ") AS largest");
}

void kp_pushdown_add_failing(const kp_task *task, size_t most_groups, kp_buffer *sql) {
    const kp_pushed *plan = task->pushed;
    kp_buffer_printf(sql, " FROM %s", plan->from);
    if (plan->fails != NULL) {
        kp_buffer_printf(sql, " WHERE %s AND %s", plan->kept, plan->fails);
        return;
    }
    kp_buffer_add(sql, " JOIN (");
    add_ranked_groups(task, most_groups, sql);
    kp_buffer_add(sql, ") AS g ON ");
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        char name[32];
        (void)snprintf(name, sizeof name, "g.k%zu", index);
        kp_buffer_add(sql, index > 0 ? " AND " : "");
        task->own.source->remote->dialect->add_same(plan->keys[index], name, sql);
    }
    kp_buffer_printf(sql, " WHERE %s", plan->kept);
}

void kp_pushdown_add_rows(const kp_task *task, size_t most_groups, size_t most_rows,
                          kp_buffer *sql) {
    const kp_remote *remote = task->own.source->remote;
    const bool is_grouped = task->pushed->fails == NULL;
    kp_buffer_add(sql, is_grouped ? "SELECT * FROM (SELECT g.ranking, g.n"
                                  : "SELECT 0 AS ranking, 0 AS n");
    for (size_t index = 0; index < remote->columns.count; index++) {
        kp_buffer_printf(sql, ", %s AS kp_cell%zu", remote->columns.items[index]->cell_sql, index);
    }
    if (is_grouped) {
        kp_buffer_printf(sql, ", row_number() OVER (PARTITION BY g.ranking ORDER BY %s) AS place",
                         remote->order != NULL ? remote->order : "g.ranking");
        kp_pushdown_add_failing(task, most_groups, sql);
        kp_buffer_add(sql, ") AS placed");
        if (most_rows != KP_UNLIMITED) {
            kp_buffer_printf(sql, " WHERE place <= %zu", KP_MIN(most_rows, (size_t)INT32_MAX));
        }
        kp_buffer_add(sql, " ORDER BY ranking, place");
        return;
    }
    kp_pushdown_add_failing(task, most_groups, sql);
    if (remote->order != NULL) {
        kp_buffer_printf(sql, " ORDER BY %s", remote->order);
    }
    add_limit(most_rows, sql);
}
