#include "import/finder.h"

#include "import/suite_state.h"
#include "model/caseless.h"
#include "model/description.h"

#include <strings.h>

#define SEVERAL (KP_NOT_INDEXED - 1)

static bool declare(kp_finder *finder, const char *name) {
    return name == NULL || KP_PUSH(finder->declared, name);
}

static bool list_declared(kp_finder *finder) {
    const kp_suite *suite = finder->suite;
    bool listed = true;
    for (size_t i = 0; listed && i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        listed = entry->container != NULL || entry->origin.table != NULL ||
                 declare(finder, entry->definition.container_name);
        const kp_check *check = &entry->definition.check;
        for (size_t at = 0; listed && at < check->other_count; at++) {
            listed = check->others[at].container != NULL || declare(finder, check->others[at].name);
        }
    }
    for (size_t i = 0; i < suite->tables.count; i++) {
        for (size_t at = 0; at < KP_MOST_TABLE_NAMES; at++) {
            listed = listed && declare(finder, suite->tables.items[i]->known_as[at]);
        }
        listed = listed && declare(finder, suite->tables.items[i]->qualified);
    }
    return listed;
}

kp_status kp_finder_start(kp_finder *finder, const kp_suite *suite, kp_report *report,
                          kp_error *error) {
    *finder = (kp_finder){suite, report, error, .index = {suite->data, &report->arena},
                          .containers.collation = &kp_caseless};
    for (size_t i = 0; i < suite->containers.count; i++) {
        size_t *known =
            kp_text_index_at(&finder->containers, kp_text_of(suite->containers.items[i]->name));
        KP_TRY_ALLOC(known, error);
        *known = *known == KP_NOT_INDEXED ? i : SEVERAL;
    }
    KP_TRY_ALLOC(list_declared(finder), error);
    return KP_OK;
}

kp_status kp_finder_in_files(const kp_finder *finder, const char *name,
                             const kp_container **found) {
    const size_t known = kp_text_index_find(&finder->containers, kp_text_of(name));
    if (known == SEVERAL) {
        return KP_FAIL(finder->error, KP_ERROR_USAGE,
                       "several files define the container '%s'; rename all but one", name);
    }
    *found = known != KP_NOT_INDEXED ? finder->suite->containers.items[known] : NULL;
    return KP_OK;
}

/* In a database, a name is a table's; it must be the one that was asked for, if one was. */
static bool pick_table(kp_container *table) {
    const char *asked = table->table;
    const char *last_dot = asked != NULL ? strrchr(asked, '.') : NULL;
    table->table = asked != NULL ? asked : table->name;
    return asked == NULL || strcasecmp(asked, table->name) == 0 ||
           (last_dot != NULL && strcasecmp(last_dot + 1, table->name) == 0);
}

typedef bool (*search_fn)(const kp_data_index *index, const char *name, kp_paths *found);

static kp_status search(kp_finder *finder, search_fn find, const char *name, kp_strings *paths) {
    KP_TRY(kp_data_index_list(&finder->index, &finder->declared, finder->error));
    kp_paths found = {0};
    paths->items = find(&finder->index, name, &found)
                       ? KP_COPY(&finder->report->arena, found.items, found.count, 0)
                       : NULL;
    paths->count = found.count;
    free((void *)found.items);
    return paths->items != NULL ? KP_OK : KP_FAIL_MEMORY(finder->error);
}

static kp_status pick_files(kp_finder *finder, kp_container *table) {
    kp_description *description = KP_NEW(&finder->report->arena, kp_description, 1);
    KP_TRY_ALLOC(description, finder->error);
    kp_strings paths = {0};
    KP_TRY(search(finder, kp_data_index_find, table->name, &paths));
    table->paths = paths.items;
    table->path_count = paths.count;
    table->description = description;
    return search(finder, kp_data_index_find_lookalikes, table->name, &description->lookalikes);
}

kp_status kp_finder_add_neighbours(kp_finder *finder, const kp_container *found) {
    /* The finder made it. */
    kp_description *description = (kp_description *)found->description;
    return description != NULL && description->neighbours.items == NULL
               ? search(finder, kp_data_index_find_neighbours, found->name,
                        &description->neighbours)
               : KP_OK;
}

kp_status kp_finder_in_data(kp_finder *finder, const char *name, const kp_container **found) {
    const size_t known = kp_text_index_find(&finder->sought_by_name, kp_text_of(name));
    if (known != KP_NOT_INDEXED) {
        *found = finder->sought.items[known];
        return KP_OK;
    }
    kp_container *table = KP_NEW(&finder->report->arena, kp_container, 1);
    KP_TRY_ALLOC(table, finder->error);
    *table = *finder->suite->data;
    table->name = name;
    if (kp_has_tables(table) || kp_format_has(table->format, KP_IS_IN_MEMORY)) {
        *found = pick_table(table) ? table : NULL;
    } else {
        KP_TRY(pick_files(finder, table));
        *found = table->path_count > 0 ? table : NULL;
    }
    KP_TRY_ALLOC(
        kp_text_index_add(&finder->sought_by_name, kp_text_of(name), finder->sought.count) &&
            KP_PUSH(finder->sought, *found),
        finder->error);
    return KP_OK;
}

kp_status kp_finder_miss(kp_finder *finder, const char *table, const kp_check *check,
                         const char *cause) {
    kp_report *report = finder->report;
    finder->first_missing = finder->first_missing != NULL ? finder->first_missing : table;
    finder->misses_several |= strcmp(finder->first_missing, table) != 0;
    /* The name of Arrow data picks its checks. */
    const kp_container *data = finder->suite->data;
    if (check->skip_missing_tables ||
        (data != NULL && kp_format_has(data->format, KP_IS_IN_MEMORY))) {
        return kp_report_skip_missing(report, table, check, finder->error);
    }
    const size_t before = report->errors.count;
    KP_TRY_ALLOC(cause != NULL
                     ? kp_notes_add(&report->errors, "%s", cause)
                     : kp_notes_add(&report->errors,
                                    "no data is called '%s', so its checks can't run; %s, or give "
                                    "--skip-missing-tables",
                                    table,
                                    data != NULL ? "add a file or folder of that name"
                                                 : "name its data, define it under 'containers'"),
                 finder->error);
    finder->missing_errors += cause == NULL ? report->errors.count - before : 0;
    return KP_OK;
}

kp_status kp_finder_excuse_declared(kp_finder *finder) {
    for (size_t i = 0; finder->index.is_listed && i < finder->declared.count; i++) {
        const kp_container *found = NULL;
        KP_TRY(kp_finder_in_data(finder, finder->declared.items[i], &found));
        if (found != NULL) {
            kp_data_index_account_for(&finder->index, found->paths, found->path_count);
        }
    }
    return KP_OK;
}

static kp_status refuse_empty_plan(const kp_finder *finder) {
    const kp_notes *errors = &finder->report->errors;
    if (errors->count > finder->missing_errors) {
        kp_buffer causes = {0};
        for (size_t i = 0; i < errors->count; i++) {
            kp_buffer_printf(&causes, "%s%s", i > 0 ? "\n" : "", errors->items[i]);
        }
        const char *all = kp_arena_take(&finder->report->arena, &causes);
        KP_TRY_ALLOC(all, finder->error);
        return KP_FAIL(finder->error, KP_ERROR_USAGE, "%s", all);
    }
    if (finder->first_missing == NULL) {
        return KP_FAIL(finder->error, KP_ERROR_USAGE, "no check to run: %s",
                       finder->has_disabled_target ? "all refer to disabled tables; enable one"
                                                   : "no name or tag was chosen");
    }
    return KP_FAIL(finder->error, KP_ERROR_USAGE,
                   "no check to run: no data is called '%s'%s; name the folder or the database "
                   "that holds the tables, or define them under 'containers' in a check file",
                   finder->first_missing,
                   finder->misses_several ? ", nor as any of the other tables" : "");
}

kp_status kp_finder_end(kp_finder *finder) {
    kp_report *report = finder->report;
    if (report->results.count == 0) {
        return refuse_empty_plan(finder);
    }
    for (size_t i = 0; i < report->results.count; i++) {
        const kp_result *result = &report->results.items[i];
        if (result->is_on_data) {
            return KP_OK;
        }
        kp_data_index_account_for(&finder->index, result->container->paths,
                                  result->container->path_count);
    }
    return finder->index.is_listed ? kp_data_index_warn(&finder->index, &finder->suite->files,
                                                        &report->warnings, finder->error)
                                   : KP_OK;
}

void kp_finder_free(kp_finder *finder) {
    kp_data_index_free(&finder->index);
    free((void *)finder->sought.items);
    free((void *)finder->declared.items);
    kp_text_index_free(&finder->sought_by_name);
    kp_text_index_free(&finder->containers);
}
