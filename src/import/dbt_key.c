/* The keys and the conditions of dbt's tests, as a check's fields and filter. */
#include "import/dbt.h"

#include <strings.h>

/* What a test reads of one table. */
typedef struct side {
    kp_strings fields;
    const char *filter; /* or NULL */
    kp_strings columns; /* those to read as their types */
} side;

/* The name within quotes, or no text when `written` is anything else. */
static kp_text unquoted(const char *written) {
    const size_t size = strlen(written);
    const char *const closing = written[0] == '[' ? "]" : written[0] == '`' ? "`" : "\"";
    return size > 2 && strchr("\"`[", written[0]) != NULL &&
                   strcspn(written + 1, closing) == size - 2
               ? (kp_text){written + 1, size - 2}
               : (kp_text){0};
}

static bool is_expression(const char *written) {
    const char *start = kp_after_spaces(written);
    return strpbrk(written, "(|'\"`+*/,:") != NULL ||
           (strncasecmp(start, "case", strlen("case")) == 0 &&
            kp_holds_any_of(start, KP_WORDS("when ", "when\n")));
}

static kp_status add_expression(kp_import *import, const char *written, kp_dbt_reading *reading,
                                side *made, kp_draft *draft) {
    kp_dbt_sql sql;
    KP_TRY(kp_dbt_translate(import, written, reading, &made->columns, &sql));
    if (sql.unsafe != NULL) {
        KP_TRY(kp_draft_obstruct(import, draft,
                                 "'%s' in the key %.200s may mean something else in Spark SQL; "
                                 "write it as a keyproof check",
                                 sql.unsafe, written));
    }
    reading->has_expression = true;
    return kp_import_append(import, &made->fields, sql.unsafe == NULL ? sql.text : written);
}

/* dbt writes a column's name into SQL as it is, so it may be quoted, or an expression. */
static kp_status add_part(kp_import *import, const char *written, bool is_literal,
                          kp_dbt_reading *reading, side *made, kp_draft *draft) {
    const char *name = written;
    if (kp_has_jinja(written)) {
        KP_TRY(kp_draft_obstruct(import, draft, "the column '%.200s' is Jinja; write its name",
                                 written));
    } else if (!is_literal && unquoted(written).data != NULL) {
        name = kp_arena_text(import->reader.arena, unquoted(written));
        KP_TRY_ALLOC(name, import->reader.error);
    } else if (!is_literal && is_expression(written)) {
        return add_expression(import, written, reading, made, draft);
    }
    KP_TRY(kp_import_append(import, &made->fields, name));
    if (draft->check.rule != &kp_not_null_rule) {
        KP_TRY(kp_import_append(import, &made->columns, name));
    }
    if (reading->quotes_names && name[strspn(name, KP_DBT_NAME_BYTES)] != '\0') {
        /* Beside an expression, a column called a-b must not become one if the data lacks it. */
        kp_buffer quoted = {0};
        kp_buffer_add_quoted(&quoted, kp_text_of(name), '`');
        name = made->fields.items[made->fields.count - 1] =
            kp_arena_take(import->reader.arena, &quoted);
        KP_TRY_ALLOC(name, import->reader.error);
    }
    return KP_OK;
}

static kp_status read_key(kp_import *import, const kp_node *list, const kp_node *quotes,
                          kp_dbt_reading *reading, side *made, kp_draft *draft) {
    bool is_literal = false;
    KP_TRY(kp_node_flag(&import->reader, quotes, &is_literal));
    KP_TRY(kp_import_verify_key_size(import, list, kp_node_length(list)));
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const char *written = NULL;
        KP_TRY(kp_node_name(&import->reader, kp_node_at(list, i), &written));
        KP_TRY(written != NULL ? add_part(import, written, is_literal, reading, made, draft)
                               : KP_OK);
    }
    return KP_OK;
}

static kp_status read_condition(kp_import *import, const kp_node *condition, side *made,
                                kp_draft *draft) {
    const char *written = "";
    KP_TRY(kp_node_text(&import->reader, condition, &written));
    if (condition == NULL) {
        return KP_OK;
    }
    if (kp_has_jinja(written)) {
        return kp_draft_obstruct(import, draft,
                                 "its '%s' is Jinja; write it as a keyproof check, whose filter "
                                 "takes values from --var",
                                 condition->key);
    }
    kp_dbt_sql sql;
    KP_TRY(kp_dbt_translate(import, written, NULL, &made->columns, &sql));
    if (sql.unsafe != NULL) {
        return kp_draft_obstruct(import, draft,
                                 "'%s' in its '%s' may mean something else in Spark SQL; write "
                                 "it as a keyproof check with a filter",
                                 sql.unsafe, condition->key);
    }
    if (sql.text[0] == '\0') {
        return KP_OK;
    }
    made->filter = made->filter == NULL ? sql.text
                                        : kp_arena_printf(import->reader.arena, "(%s) AND (%s)",
                                                          made->filter, sql.text);
    KP_TRY_ALLOC(made->filter, import->reader.error);
    return KP_OK;
}

static kp_status read_sides(kp_import *import, const kp_dbt_keys *keys, kp_dbt_reading *reading,
                            kp_draft *draft) {
    side own = {0};
    *draft = keys->draft;
    KP_TRY(keys->own != NULL ? read_key(import, keys->own, keys->quotes, reading, &own, draft)
                             : read_key(import, kp_node_get(keys->column, "name"),
                                        kp_node_get(keys->column, "quote"), reading, &own, draft));
    KP_TRY(read_condition(import, keys->condition, &own, draft));
    KP_TRY(read_condition(import, keys->where, &own, draft));
    draft->check.fields = own.fields.items;
    draft->check.field_count = own.fields.count;
    draft->check.filter = own.filter;
    for (size_t i = 0; i < own.columns.count; i++) {
        KP_TRY(kp_declare_column(&import->reader, draft->table, own.columns.items[i]));
    }
    if (draft->check.rule != &kp_exists_in_rule) {
        return KP_OK;
    }
    kp_reference reference = keys->target;
    side other = {reference.fields, NULL, reference.columns};
    KP_TRY(read_key(import, keys->other, NULL, reading, &other, draft));
    KP_TRY(read_condition(import, keys->other_condition, &other, draft));
    reference.fields = other.fields;
    reference.columns = other.columns;
    reference.filter = other.filter;
    return kp_draft_refer(import, draft, &reference);
}

kp_status kp_dbt_read_keys(kp_import *import, const kp_dbt_keys *keys,
                           kp_draft drafts[KP_DBT_MOST_READINGS], size_t *count) {
    kp_dbt_reading met = {.concat = KP_CONCAT_AS_SPARK};
    *count = 1;
    KP_TRY(read_sides(import, keys, &met, &drafts[0]));
    if (!met.has_expression || drafts[0].obstacle != NULL) {
        return KP_OK;
    }
    /* Leaving NULLs out finds all the repeats, and keeping them finds all the NULLs. */
    const kp_check *check = &keys->draft.check;
    const bool is_plain = !met.hides_nulls && !keys->is_primary;
    const bool wants_repeats =
        is_plain && check->rule == &kp_unique_rule && check->nulls == KP_NULLS_SKIP_ANY;
    const bool wants_nulls = is_plain && check->rule == &kp_not_null_rule;
    const int first = wants_repeats ? KP_CONCAT_AS_POSTGRES : KP_CONCAT_AS_SNOWFLAKE;
    const int last = wants_nulls || !met.has_concat ? first : KP_CONCAT_AS_POSTGRES;
    *count = 0;
    for (int concat = first; concat <= last; concat++) {
        kp_dbt_reading reading = {.concat = (kp_dbt_concat)concat, .quotes_names = true};
        KP_TRY(read_sides(import, keys, &reading, &drafts[*count]));
        drafts[(*count)++].is_computed = true;
    }
    return met.has_concat
               ? kp_import_warn(import, "warehouses differ on whether concat leaves NULLs "
                                        "out, so its tests must hold either way; || is "
                                        "the same in all")
               : KP_OK;
}
