#include "suite/other_tables.h"

#include "import/suite_state.h"

#include <strings.h>

static kp_status find_named(kp_finder *finder, const char *name, const kp_container **found) {
    const kp_container *data = finder->suite->data;
    KP_TRY(kp_finder_in_files(finder, name, found));
    if (*found != NULL || data == NULL) {
        return KP_OK;
    }
    if (strcasecmp(data->name, name) == 0 && (data->table != NULL || !kp_has_tables(data))) {
        *found = data;
    } else if (data->table == NULL) {
        KP_TRY(kp_finder_in_data(finder, name, found));
    } else if (!kp_format_has(data->format, KP_IS_IN_MEMORY)) {
        kp_container *table = KP_NEW(&finder->report->arena, kp_container, 1);
        KP_TRY_ALLOC(table, finder->error);
        *table = (kp_container){name, .path_count = 1, .table = name, .format = &kp_catalog_format};
        table->paths = &table->table;
        *found = table;
    }
    return KP_OK;
}

/* A table with no place of its own lies where the checked one does. NULL when out of memory. */
static const kp_container *beside(const kp_container *table, const kp_container *own,
                                  kp_arena *arena) {
    if (!kp_format_has(table->format, KP_IS_CATALOG) || own->table == NULL ||
        kp_format_has(own->format, KP_IS_CATALOG | KP_IS_IN_MEMORY)) {
        return table;
    }
    kp_container *placed = KP_COPY(arena, table, 1, 0);
    if (placed != NULL) {
        placed->paths = own->paths;
        placed->url = own->url;
        placed->format = own->format;
    }
    return placed;
}

static const kp_container *as_history(kp_other_tables *tables, const kp_container *container) {
    tables->histories.collation = &kp_address_collation;
    size_t *known = kp_text_index_at(&tables->histories, kp_address_key(container, 0));
    if (known != NULL && *known == KP_NOT_INDEXED) {
        kp_container *copy = KP_COPY(&tables->finder->report->arena, container, 1, 0);
        if (copy == NULL || !KP_PUSH(tables->copies, copy)) {
            return NULL;
        }
        copy->is_history = true;
        *known = tables->copies.count - 1;
    }
    return known != NULL ? tables->copies.items[*known] : NULL;
}

static bool is_same_table(const kp_container *one, const kp_container *other) {
    return one == other || (one->table != NULL && kp_string_equal(one->table, other->table) &&
                            strcmp(one->paths[0], other->paths[0]) == 0 &&
                            one->arrow == other->arrow && kp_string_equal(one->url, other->url) &&
                            kp_string_equal(one->snapshot, other->snapshot));
}

static bool is_standard_input(const kp_container *container) {
    return container->arrow == NULL && strcmp(container->paths[0], "-") == 0;
}

static kp_status miss(kp_finder *finder, const kp_result *result, const char *name) {
    if (kp_has_target(&result->check) && result->check.skip_missing_tables) {
        return kp_report_skip_missing(finder->report, name, &result->check, finder->error);
    }
    KP_TRY_ALLOC(kp_notes_add(&finder->report->errors,
                              "no data is called '%s', which the check '%s' has as its %s; define "
                              "it under 'containers', or write it in place, as in {path: %s.csv}",
                              name, result->check.name,
                              kp_has_target(&result->check) ? "target" : "history", name),
                 finder->error);
    return KP_OK;
}

kp_status kp_other_tables_find(kp_other_tables *tables, kp_result *result, bool *is_found) {
    kp_finder *finder = tables->finder;
    kp_arena *arena = &finder->report->arena;
    kp_check *check = &result->check;
    kp_check_input *inputs = KP_COPY(arena, check->others, check->other_count, 0);
    KP_TRY_ALLOC(inputs, finder->error);
    check->others = inputs;
    *is_found = false;
    for (kp_check_input *input = inputs; input < inputs + check->other_count; input++) {
        KP_TRY(input->container == NULL ? find_named(finder, input->name, &input->container)
                                        : KP_OK);
        if (input->container == NULL) {
            return miss(finder, result, input->name);
        }
        kp_data_index_account_for(&finder->index, input->container->paths,
                                  input->container->path_count);
        input->container = beside(input->container, result->container, arena);
        KP_TRY_ALLOC(input->container, finder->error);
        if (input->container != result->container && is_standard_input(input->container) &&
            is_standard_input(result->container)) {
            return KP_FAIL(finder->error, KP_ERROR_USAGE,
                           "both tables of the check '%s' are standard input, which can be read "
                           "only once; save one of them to a file",
                           check->name);
        }
        if (kp_has_target(check)) {
            continue;
        }
        if (is_same_table(input->container, result->container)) {
            return KP_FAIL(finder->error, KP_ERROR_USAGE,
                           "'%s' is both the batch and the history of the check '%s'; name other "
                           "history, or leave it out to check the table by itself",
                           input->label, check->name);
        }
        input->container = as_history(tables, input->container);
        KP_TRY_ALLOC(input->container, finder->error);
    }
    *is_found = true;
    return KP_OK;
}

void kp_other_tables_free(kp_other_tables *tables) {
    free((void *)tables->copies.items);
    kp_text_index_free(&tables->histories);
}
