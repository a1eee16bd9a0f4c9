#include "expr/lookup.h"

#include "expr/members.h"
#include "expr/syntax/caret.h"
#include "source/files.h"
#include "source/names.h"

#include <strings.h>

/* The column whose name is written here in full, though it is more than one word; or NULL. */
static const char *column_written_at(const kp_resolver *resolver, const kp_expr *name) {
    const kp_source *source = resolver->input->source;
    const char *written = resolver->text + name->span.start;
    for (size_t index = 0; index < source->column_count; index++) {
        const char *column = source->columns[index]->name;
        if (strlen(column) > name->span.end - name->span.start &&
            strncasecmp(written, column, strlen(column)) == 0) {
            return column;
        }
    }
    return NULL;
}

static kp_status find_in_row(kp_resolver *resolver, kp_expr *name) {
    static const char *const bare_calls[] = {"current_date", "current_timestamp"};
    const kp_status status =
        kp_input_column(resolver->input, name->name, &name->slot, resolver->error);
    if (status == KP_OK) {
        name->kind = KP_EXPR_COLUMN;
        name->is_input = true;
        name->type = resolver->input->columns.items[name->slot]->type;
        return KP_OK;
    }
    if (status != KP_ERROR_USAGE) {
        return status;
    }
    for (size_t index = 0; index < KP_COUNT(bare_calls); index++) {
        if (strcasecmp(name->name, bare_calls[index]) == 0) {
            return kp_rewrite(resolver, name, bare_calls[index], NULL, 0);
        }
    }
    const char *column = column_written_at(resolver, name);
    if (column != NULL) {
        return KP_REJECT(resolver, name, "this name needs backticks; write `%s`", column);
    }
    kp_point_at(resolver->error, resolver->text, name->span);
    return status;
}

kp_status kp_look_up_name(kp_resolver *resolver, kp_expr *name) {
    bool found = false;
    for (const kp_scope *scope = resolver->scope; scope != NULL && !found; scope = scope->outer) {
        KP_TRY(scope->find(resolver, scope, NULL, name->name, name, &found));
    }
    return found ? KP_OK : find_in_row(resolver, name);
}

/* In `a.b`, the nearest scope that knows `a` decides whether it is a table or a struct. */
static kp_status find_qualified(kp_resolver *resolver, kp_expr *field, bool *is_column) {
    kp_expr *head = field->args[0];
    bool is_value = false;
    for (const kp_scope *scope = resolver->scope; scope != NULL; scope = scope->outer) {
        KP_TRY(scope->find(resolver, scope, head->name, field->name, field, is_column));
        if (*is_column) {
            field->count = field->kind == KP_EXPR_COLUMN ? 0 : field->count;
            return KP_OK;
        }
        KP_TRY(scope->find(resolver, scope, NULL, head->name, head, &is_value));
        if (is_value) {
            return kp_resolve_end(resolver, head);
        }
    }
    return KP_OK;
}

/* Whether `a.b` is a column after the name of a table that is not there. */
static bool has_stray_prefix(kp_resolver *resolver, const kp_expr *field) {
    const kp_expr *head = field->args[0];
    kp_error ignored;
    size_t slot = 0;
    return head->kind == KP_EXPR_NAME && column_written_at(resolver, head) == NULL &&
           kp_input_column(resolver->input, head->name, &slot, &ignored) == KP_ERROR_USAGE &&
           kp_input_column(resolver->input, field->name, &slot, &ignored) == KP_OK;
}

static kp_status find_member(kp_resolver *resolver, kp_expr *field, kp_type whole) {
    size_t matches = 0;
    for (size_t index = 0; index < whole.member_count; index++) {
        const kp_text name = kp_text_of(whole.members[index].name);
        if (kp_names_alike(name, kp_text_of(field->name))) {
            field->slot = index;
            matches++;
        }
    }
    if (matches != 1) {
        return KP_REJECT(resolver, field, "%s has %s member named '%s'; name another",
                         kp_type_name(resolver->arena, whole),
                         matches == 0 ? "no" : "more than one", field->name);
    }
    field->type = whole.members[field->slot];
    const kp_gap *gap = field->type.gap;
    return gap != NULL ? kp_doubt_gap(resolver->input->source, gap, resolver->error) : KP_OK;
}

kp_status kp_look_up_field(kp_resolver *resolver, kp_expr *field) {
    bool is_column = false;
    if (field->args[0]->kind == KP_EXPR_NAME) {
        KP_TRY(find_qualified(resolver, field, &is_column));
    }
    if (is_column) {
        return KP_OK;
    }
    if (has_stray_prefix(resolver, field)) {
        return KP_REJECT(resolver, field,
                         "no table or struct '%s' has a '%s' here; the filtered row's columns take "
                         "no prefix%s",
                         field->args[0]->name, field->name,
                         resolver->query != NULL ? ", so rename the subquery's own, as in "
                                                   "FROM (SELECT id AS other_id FROM {{self}})"
                                                 : "");
    }
    KP_TRY(kp_resolve(resolver, field->args[0]));
    const kp_type whole = field->args[0]->type;
    if (whole.kind == KP_TYPE_STRUCT) {
        KP_TRY(find_member(resolver, field, whole));
        return kp_read_member_as_column(resolver, field);
    }
    if (whole.kind == KP_TYPE_ARRAY && whole.members->kind == KP_TYPE_STRUCT) {
        KP_TRY(find_member(resolver, field, *whole.members));
        return kp_make_array_type(resolver, field->type, &field->type);
    }
    if (whole.kind == KP_TYPE_MAP) {
        kp_expr *args[] = {field->args[0], NULL};
        const kp_value key = {.text = kp_text_of(field->name)};
        KP_TRY(kp_make_literal(resolver, field, KP_TYPE(STRING), key, &args[1]));
        return kp_rewrite(resolver, field, "[]", args, KP_COUNT(args));
    }
    return KP_REJECT(resolver, field,
                     "a value of type %s has no member '%s'; put a name that has a dot in "
                     "backticks, and read JSON text with get_json_object",
                     kp_type_name(resolver->arena, whole), field->name);
}
