/* The table that a test or a constraint of dbt points to: a ref(), a source() or a warehouse's
 * name. */
#include "import/dbt.h"

#include <strings.h>

/* Steps over `text` and the spaces after it, if that is next. */
static bool take(const char **at, const char *text) {
    const bool is_next = strncmp(*at, text, strlen(text)) == 0;
    *at = is_next ? kp_after_spaces(*at + strlen(text)) : *at;
    return is_next;
}

/* What is within a pair of `quotes`, or else a run of `bare`. Empty when neither is next. */
static kp_text take_text(const char **at, const char *quotes, const char *bare) {
    const char *end = **at != '\0' && strchr(quotes, **at) != NULL ? strchr(*at + 1, **at) : NULL;
    const kp_text text = end != NULL ? (kp_text){*at + 1, (size_t)(end - *at - 1)}
                                     : (kp_text){*at, strspn(*at, bare)};
    *at = kp_after_spaces(end != NULL ? end + 1 : *at + text.size);
    return text;
}

typedef struct call {
    kp_text names[2];
    size_t count;
    kp_text version;
} call;

/* From after the opening parenthesis. Only constants are arguments. */
static bool take_arguments(const char **at, call *made) {
    while (!take(at, ")")) {
        if (take(at, "version") || take(at, "v")) {
            made->version = take(at, "=") ? take_text(at, "'\"", "0123456789.") : (kp_text){0};
            if (made->version.size == 0) {
                return false;
            }
        } else if (made->count == KP_COUNT(made->names) ||
                   (made->names[made->count++] = take_text(at, "'\"", "")).size == 0) {
            return false;
        }
        if (!take(at, ",") && **at != ')') {
            return false;
        }
    }
    return made->count > 0;
}

static kp_status read_call(kp_import *import, const kp_node *place, const char **at,
                           kp_reference *reference) {
    kp_arena *arena = import->reader.arena;
    const bool has_braces = take(at, "{{");
    const bool is_source = take(at, "source");
    call made = {0};
    if (!(is_source || take(at, "ref")) || !take(at, "(") || !take_arguments(at, &made) ||
        (has_braces && !take(at, "}}")) || (is_source && made.count != 2)) {
        return KP_OK;
    }
    const char *first = kp_arena_text(arena, made.names[0]);
    const char *last = kp_arena_text(arena, made.names[made.count - 1]);
    const char *version = made.version.size > 0 ? kp_arena_text(arena, made.version) : "";
    KP_TRY_ALLOC(first != NULL && last != NULL && version != NULL, import->reader.error);
    KP_TRY(is_source ? kp_dbt_stand_in_for_source(import, first, last, &reference->stand_in)
                     : kp_dbt_stand_in_for_model(import, place, made.count == 2 ? first : NULL,
                                                 last, version, &reference->stand_in));
    reference->name = reference->stand_in->name;
    reference->package = !is_source && made.count == 2 ? first : NULL;
    return KP_OK;
}

/* Such as sales."Orders". The schema that dbt builds in is as good as none. */
static kp_status read_relation(kp_import *import, const char **at, kp_reference *reference) {
    kp_arena *arena = import->reader.arena;
    const char *next = *at;
    if (take(&next, "{{") && (take(&next, "target.schema") || take(&next, "this.schema")) &&
        take(&next, "}}") && take(&next, ".")) {
        *at = next;
    }
    kp_buffer path = {0};
    kp_text part;
    do {
        part = take_text(at, "\"`", KP_DBT_NAME_BYTES "$-");
        kp_buffer_printf(&path, "%s%.*s", path.size > 0 ? "." : "", (int)part.size, part.data);
    } while (part.size > 0 && take(at, "."));
    const char *name = kp_arena_take(arena, &path);
    KP_TRY_ALLOC(name, import->reader.error);
    if (part.size == 0 || kp_has_jinja(name)) {
        return KP_OK;
    }
    const char *dot = strrchr(name, '.');
    kp_described_table *table = kp_import_new_stand_in(import, KP_TOOL_DBT, name);
    KP_TRY_ALLOC(table, import->reader.error);
    if (dot != NULL) {
        table->qualified = name;
        table->known_as[0] = dot + 1;
        table->schema = kp_arena_text(arena, (kp_text){name, (size_t)(dot - name)});
        KP_TRY_ALLOC(table->schema, import->reader.error);
    }
    *reference = (kp_reference){.naming = KP_BY_RELATION, .name = name, .stand_in = table};
    return KP_OK;
}

/* Leaves the reference with no `stand_in` when no table is next. */
static kp_status read_table(kp_import *import, const kp_node *place, const char **at,
                            kp_reference *reference) {
    const char *start = *at = kp_after_spaces(*at);
    KP_TRY(read_call(import, place, at, reference));
    if (reference->stand_in != NULL) {
        return KP_OK;
    }
    *at = start;
    return read_relation(import, at, reference);
}

kp_status kp_dbt_read_target(kp_import *import, const kp_node *to, kp_reference *reference,
                             kp_draft *draft) {
    const char *at = "";
    KP_TRY(kp_node_text(&import->reader, to, &at));
    KP_TRY(read_table(import, to, &at, reference));
    return reference->stand_in != NULL && *at == '\0'
               ? KP_OK
               : kp_draft_obstruct(import, draft,
                                   "its 'to' is %.200s; write it as ref('model') or "
                                   "source('source', 'table')",
                                   to->text);
}

kp_status kp_dbt_read_references_clause(kp_import *import, const kp_node *expression,
                                        kp_reference *reference, kp_draft *draft) {
    const char *at = "";
    KP_TRY(kp_node_text(&import->reader, expression, &at));
    KP_TRY(read_table(import, expression, &at, reference));
    bool is_read = reference->stand_in != NULL && take(&at, "(");
    for (bool has_more = is_read; has_more; has_more = is_read && take(&at, ",")) {
        const char *name =
            kp_arena_text(import->reader.arena, take_text(&at, "\"`", KP_DBT_NAME_BYTES "$"));
        KP_TRY_ALLOC(name, import->reader.error);
        is_read = name[0] != '\0' && !kp_has_jinja(name);
        KP_TRY(kp_import_verify_key_size(import, expression, reference->fields.count + 1));
        KP_TRY(kp_import_append(import, &reference->fields, name));
    }
    reference->columns = reference->fields;
    /* What follows says when it is enforced, but for MATCH, which is another rule for NULLs. */
    return is_read && take(&at, ")") && !kp_has_jinja(at) &&
                   !kp_holds_any_of(at, KP_WORDS("full", "partial"))
               ? KP_OK
               : kp_draft_obstruct(import, draft,
                                   "its expression, %.200s, is not just a table and its columns; "
                                   "give it 'to' and 'to_columns'",
                                   expression->text);
}
