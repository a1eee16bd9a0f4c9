#include "engine/filter_members.h"

#include "base/text_index.h"
#include "sql/remote.h"

static kp_status ignore(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)context, (void)worker, (void)batch, (void)error;
    return KP_OK;
}

/* False unless the expression is a column, or a member of the structs in one. */
static bool add_path(const kp_expr_input *input, const kp_expr *expr, kp_buffer *path) {
    if (expr->kind == KP_EXPR_COLUMN && expr->table == 0) {
        kp_buffer_add(path, input->columns.items[expr->slot]->name);
        return true;
    }
    if (expr->kind != KP_EXPR_FIELD || expr->args[0]->type.kind != KP_TYPE_STRUCT ||
        !add_path(input, expr->args[0], path)) {
        return false;
    }
    kp_buffer_printf(path, ".%s", expr->args[0]->type.members[expr->slot].name);
    return true;
}

static kp_status seek(const kp_expr_input *input, const char *path, kp_error *error) {
    kp_source *source = input->source;
    const kp_field *field = NULL;
    KP_TRY(source->methods->find(source, path, &field, error));
    if (source->remote != NULL) {
        return source->remote->dialect->verify_column(source, kp_remote_column_of(field), error);
    }
    const kp_read read = {&(kp_selection){field, KP_FORM_PRESENCE}, 1, .consume = ignore};
    return kp_format_has(source->format, KP_HAS_RECORDS)
               ? input->read(input->context, "Reading", &read, error)
               : KP_OK;
}

static kp_status seek_within(const kp_expr_input *input, const kp_expr *expr, kp_text_index *seen,
                             kp_error *error) {
    kp_buffer written = {0};
    if (expr->kind == KP_EXPR_FIELD && add_path(input, expr, &written)) {
        const char *path = kp_arena_take(&input->source->arena, &written);
        size_t *number = path != NULL ? kp_text_index_at(seen, kp_text_of(path)) : NULL;
        KP_TRY_ALLOC(number, error);
        const bool is_new = *number == KP_NOT_INDEXED;
        *number = 0;
        return is_new ? seek(input, path, error) : KP_OK;
    }
    for (size_t index = 0; index < expr->count; index++) {
        KP_TRY(seek_within(input, expr->args[index], seen, error));
    }
    return KP_OK;
}

kp_status kp_seek_members(const kp_expr_input *input, const kp_expr *tree, kp_error *error) {
    const kp_source *source = input->source;
    if (!kp_format_has(source->format, KP_HAS_RECORDS | KP_HAS_OWN_TYPES) ||
        (source->remote == NULL && source->file_count == 1) ||
        source->container->allow_missing_columns) {
        return KP_OK;
    }
    kp_text_index seen = {0};
    const kp_status status = seek_within(input, tree, &seen, error);
    kp_text_index_free(&seen);
    return status;
}
