/* The name by which dbt_project.yml knows a test, as in dbt-core's generic_test_builders.py. */
#include "import/dbt.h"

#include <ctype.h>

bool kp_dbt_is_argument(const char *key) {
    return !kp_is_any_of(key, KP_WORDS("test_name", "name", "description", "arguments", "config",
                                       "severity", "tags", "enabled", "where", "limit", "warn_if",
                                       "error_if", "fail_calc", "store_failures",
                                       "store_failures_as", "meta", "database", "schema", "alias"));
}

/* A run of other bytes than a word's becomes one underscore. */
static void add_part(kp_buffer *name, const char *text) {
    text = kp_string_equal(text, "true") ? "True" : kp_string_equal(text, "false") ? "False" : text;
    bool is_in_run = false;
    for (; text != NULL && *text != '\0'; text++) {
        const bool is_plain =
            isascii((unsigned char)*text) && (isalnum((unsigned char)*text) || *text == '_');
        kp_buffer_append(name, is_plain ? text : "_", is_plain || !is_in_run);
        is_in_run = !is_plain;
    }
}

static int order_by_key(const void *a, const void *b) {
    return strcmp(((const kp_node *)a)->key, ((const kp_node *)b)->key);
}

/* In order of their keys. Its `items` are NULL when out of memory. */
static kp_node list_arguments(const kp_dbt_subject *subject, const kp_node *body, kp_arena *arena) {
    const kp_node *nested = kp_node_get(body, "arguments");
    kp_node all = {
        .kind = KP_NODE_MAP,
        .items = KP_NEW(arena, kp_node, body->count + (nested != NULL ? nested->count : 0) + 1)};
    const char *column = kp_text_at(subject->column, "name");
    if (column != NULL && kp_is_any_of(kp_text_at(subject->column, "quote"), KP_WORDS("true"))) {
        column = kp_arena_printf(arena, "\"%s\"", column);
        all.items = column != NULL ? all.items : NULL;
    }
    if (all.items == NULL) {
        return all;
    }
    kp_add_option(&all, "column_name", kp_node_get(nested, "column_name") == NULL ? column : NULL);
    const kp_node *const maps[] = {nested, body};
    for (size_t map = 0; map < KP_COUNT(maps); map++) {
        for (size_t i = 0;
             maps[map] != NULL && maps[map]->kind == KP_NODE_MAP && i < maps[map]->count; i++) {
            const kp_node *entry = &maps[map]->items[i];
            if (kp_dbt_is_argument(entry->key) && kp_node_entry(&all, entry->key) == NULL) {
                all.items[all.count++] = *entry;
            }
        }
    }
    qsort(all.items, all.count, sizeof *all.items, order_by_key);
    return all;
}

const char *kp_dbt_test_name(const kp_dbt_subject *subject, const char *kind, const kp_node *body,
                             kp_arena *arena) {
    if (kp_text_at(body, "name") != NULL) {
        return kp_text_at(body, "name");
    }
    const kp_node arguments = list_arguments(subject, body, arena);
    if (arguments.items == NULL) {
        return NULL;
    }
    const char *dot = strchr(kind, '.');
    kp_buffer name = {0};
    kp_buffer_printf(&name, "%.*s%s%s%s_%s_", dot != NULL ? (int)(dot - kind) : 0, kind,
                     dot != NULL ? "_" : "", subject->is_source ? "source_" : "",
                     dot != NULL ? dot + 1 : kind, subject->name);
    const char *separator = "";
    for (const kp_node *next = arguments.items; next < arguments.items + arguments.count; next++) {
        for (size_t i = 0; i < (next->text != NULL ? 1 : next->count); i++) {
            kp_buffer_add(&name, separator);
            add_part(&name, next->text != NULL ? next->text : next->items[i].text);
            separator = "__";
        }
    }
    return kp_arena_take(arena, &name);
}
