#include "expr/members.h"

#include "source/names.h"

/* The column that a chain of members starts from, or NULL. */
static const kp_expr *root_of(const kp_expr *expr) {
    while (expr->kind == KP_EXPR_FIELD && expr->args[0]->type.kind == KP_TYPE_STRUCT) {
        expr = expr->args[0];
    }
    return expr->kind == KP_EXPR_COLUMN ? expr : NULL;
}

static void add_path(kp_buffer *out, const kp_expr_input *input, const kp_expr *expr) {
    if (expr->kind == KP_EXPR_COLUMN) {
        kp_buffer_add(out, input->columns.items[expr->slot]->name);
    } else {
        add_path(out, input, expr->args[0]);
        kp_buffer_printf(out, ".%s", expr->args[0]->type.members[expr->slot].name);
    }
}

/* A struct that a subquery has passed on holds its members as they are stored. */
static kp_status verify_passed_on(kp_resolver *resolver, const kp_expr *field) {
    const kp_container *container = resolver->input->source->container;
    bool is_respelt = container->null_value_count > 0 && field->type.kind == KP_TYPE_STRING;
    for (size_t index = 0; index < container->type_count; index++) {
        const char *dot = strrchr(container->types[index].field, '.');
        is_respelt |= dot != NULL && kp_names_alike(kp_text_of(dot + 1), kp_text_of(field->name));
    }
    return is_respelt ? KP_REJECT(resolver, field,
                                  "--null and --type don't reach a member of a subquery's column; "
                                  "select the member itself from {{self}}")
                      : KP_OK;
}

kp_status kp_read_member_as_column(kp_resolver *resolver, kp_expr *field) {
    const kp_expr *root = root_of(field);
    if (root == NULL || kp_is_collection(field->type)) {
        return KP_OK;
    }
    if (!root->is_input) {
        return verify_passed_on(resolver, field);
    }
    kp_expr_input *input = resolver->input;
    kp_buffer written = {0};
    add_path(&written, input, field);
    const char *path = kp_arena_take(resolver->arena, &written);
    KP_TRY_ALLOC(path, resolver->error);
    /* The source would give the column of that name. */
    if (kp_source_has_column(input->source, path)) {
        return KP_OK;
    }
    size_t slot = 0;
    KP_TRY(kp_input_member(input, path, field->type, &slot, resolver->error));
    const char *name = field->name;
    const kp_span span = field->span;
    *field = *root;
    field->name = name;
    field->span = span;
    field->slot = slot;
    field->type = input->columns.items[slot]->type;
    return KP_OK;
}
