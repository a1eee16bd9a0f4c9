#include "engine/pushdown_plan.h"

#include "engine/pushdown_sql.h"

static kp_status verify_named(const kp_expr_input *named, kp_error *error) {
    for (size_t slot = 0; named != NULL && slot < named->columns.count; slot++) {
        KP_TRY(named->source->remote->dialect->verify_column(
            named->source, kp_remote_column_of(named->columns.items[slot]), error));
    }
    return KP_OK;
}

static kp_status verify_columns(const kp_task_input *input, kp_error *error) {
    const kp_dialect_methods *dialect = input->source->remote->dialect;
    if (dialect->verify_column == NULL) {
        return KP_OK;
    }
    for (size_t part = 0; part < input->part_count; part++) {
        KP_TRY(kp_is_computed(input, part)
                   ? KP_OK
                   : dialect->verify_column(input->source, kp_remote_column_of(input->fields[part]),
                                            error));
    }
    KP_TRY(verify_named(kp_key_operands(input), error));
    return verify_named(kp_filter_operands(input), error);
}

static kp_obstacle describe_part(const kp_task_input *input, size_t index, kp_remote_part *part) {
    const kp_derivation *steps = input->derivations[index];
    part->name = input->names[index];
    part->normalize = input->shape.normalize;
    if (steps != NULL) {
        part->parsed = steps->parsed;
        part->conversion = steps->conversion.to != NULL ? &steps->conversion : NULL;
        part->reason = steps->reason;
    }
    if (steps != NULL && steps->tree != NULL) {
        return input->source->remote->dialect->compute(&input->expressions->input, steps->tree,
                                                       part->name, &part->column);
    }
    part->column = kp_remote_column_of(input->fields[index]);
    return NULL;
}

static kp_obstacle add_part(const kp_task *task, const kp_pushed *plan, size_t index,
                            kp_buffer *sql) {
    const kp_dialect_methods *dialect = plan->source->remote->dialect;
    const kp_remote_part *part = &plan->parts[index];
    const size_t key_parts = task->own.shape.part_count;
    if (index >= key_parts) {
        return dialect->add_bound(plan->source, part, index == key_parts ? -1 : 1, sql);
    }
    /* A declared type is held against every value, even if only NULLs are sought. */
    if (task->steps->form == KP_FORM_PRESENCE && part->column->field.declared == NULL) {
        kp_buffer_add(sql, part->column->sql);
        return NULL;
    }
    return dialect->add_key(plan->source, part, sql);
}

static kp_status plan_parts(const kp_task *task, const kp_task_input *input, const kp_pushed *first,
                            kp_pushed *plan, kp_obstacle *obstacle, kp_error *error) {
    kp_arena *arena = &input->source->arena;
    plan->parts = KP_NEW(arena, kp_remote_part, input->part_count);
    plan->keys = KP_NEW(arena, const char *, input->part_count);
    KP_TRY_ALLOC(plan->parts && plan->keys, error);
    for (size_t index = 0; *obstacle == NULL && index < input->part_count; index++) {
        kp_remote_part *part = &plan->parts[index];
        part->is_met = task->result->check.other_count > 0;
        part->first = &first->parts[KP_MIN(index, input->shape.part_count)];
        *obstacle = describe_part(input, index, part);
        if (*obstacle == NULL) {
            KP_TRY_ALLOC(part->column, error);
            kp_buffer sql = {0};
            *obstacle = add_part(task, plan, index, &sql);
            plan->keys[index] = kp_arena_take(arena, &sql);
            KP_TRY_ALLOC(plan->keys[index], error);
        }
    }
    return KP_OK;
}

static kp_obstacle add_filter(const kp_task_input *input, kp_buffer *sql) {
    kp_buffer_add(sql, input->filter != NULL ? "(" : "(TRUE");
    const kp_obstacle obstacle =
        input->filter == NULL
            ? NULL
            : input->source->remote->dialect->add_condition(kp_row_filter_input(input->filter),
                                                            kp_row_filter_tree(input->filter), sql);
    kp_buffer_add(sql, ")");
    return obstacle;
}

static kp_status plan_rows(const kp_task_input *input, const char *filter, kp_pushed *plan,
                           kp_error *error) {
    kp_source *source = input->source;
    const kp_remote *remote = source->remote;
    const kp_key_shape *shape = &input->shape;
    const bool is_guarded =
        remote->dialect->guard != NULL &&
        (kp_task_input_derives(input) || shape->normalize != 0 || plan->parts->is_met);
    const char *from = is_guarded
                           ? remote->dialect->guard(source, filter, plan->keys, input->part_count)
                           : remote->from;
    plan->from = from != NULL ? kp_arena_printf(&source->arena, "%s AS t", from) : NULL;
    kp_buffer kept = {0};
    kp_buffer_add(&kept, is_guarded ? "TRUE" : filter);
    if (shape->nulls != KP_NULLS_VALUE) {
        kp_buffer_add(&kept, " AND ");
        kp_pushdown_add_each(plan, shape->part_count, "IS NOT NULL",
                             shape->nulls == KP_NULLS_SKIP_ANY ? " AND " : " OR ", &kept);
    }
    plan->kept = kp_arena_take(&source->arena, &kept);
    KP_TRY_ALLOC(plan->from && plan->kept, error);
    return KP_OK;
}

kp_status kp_pushdown_plan_input(const kp_task *task, const kp_task_input *input,
                                 const kp_pushed *first, kp_pushed *plan, kp_obstacle *obstacle,
                                 kp_error *error) {
    plan->source = input->source;
    KP_TRY(verify_columns(input, error));
    KP_TRY(plan_parts(task, input, first != NULL ? first : plan, plan, obstacle, error));
    if (*obstacle != NULL) {
        return KP_OK;
    }
    kp_buffer sql = {0};
    *obstacle = add_filter(input, &sql);
    const char *filter = kp_arena_take(&input->source->arena, &sql);
    KP_TRY_ALLOC(filter, error);
    return *obstacle == NULL ? plan_rows(input, filter, plan, error) : KP_OK;
}

/* An engine that can't stream sends the values that it computed, so nothing is derived here. */
static void take_parts_as_sent(kp_task_input *input, const kp_pushed *plan) {
    for (size_t part = 0; part < input->part_count; part++) {
        input->fields[part] = &plan->parts[part].column->field;
        input->derivations[part] = NULL;
    }
}

kp_status kp_pushdown_plan(kp_task *task, kp_obstacle *obstacle, kp_error *error) {
    kp_arena *arena = &task->own.source->arena;
    const kp_dialect_methods *dialect = task->own.source->remote->dialect;
    const kp_rule_sql *rule = task->steps->sql;
    const size_t count = kp_task_input_count(task);
    kp_pushed *plan = KP_NEW(arena, kp_pushed, count);
    KP_TRY_ALLOC(plan, error);
    plan->others = plan + 1;
    *obstacle = rule == NULL ? "its rule" : rule->obstacle != NULL ? rule->obstacle(dialect) : NULL;
    for (size_t place = 0; *obstacle == NULL && place < count; place++) {
        KP_TRY(kp_pushdown_plan_input(task, kp_task_input_at(task, place), plan, &plan[place],
                                      obstacle, error));
    }
    if (*obstacle != NULL) {
        return KP_OK;
    }
    if (rule->add_fails != NULL) {
        kp_buffer fails = {0};
        rule->add_fails(task, plan, &fails);
        plan->fails = kp_arena_take(arena, &fails);
        KP_TRY_ALLOC(plan->fails, error);
    }
    if (dialect->stream == NULL) {
        take_parts_as_sent(&task->own, plan);
    }
    task->pushed = plan;
    return KP_OK;
}
