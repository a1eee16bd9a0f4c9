#include "check/imported/table.h"

#include "check/paths.h"
#include "check/suite_state.h"

#include <strings.h>
#include <sys/stat.h>

#define WARN(matcher, ...) \
    KP_TRY_ALLOC(kp_notes_add(&(matcher)->report->warnings, __VA_ARGS__), (matcher)->error)

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static bool has_tables(const kp_container *data) {
    return kp_is_database(data) || data->format == KP_INPUT_CATALOG;
}

static bool is_only_table(const kp_suite *suite, const kp_described_table *table) {
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_described_table *other = suite->entries.items[i].origin.table;
        if (other != NULL && other != table) {
            return false;
        }
    }
    return true;
}

/* Whether the table's data may be among what `data` holds, rather than all of it. */
static bool can_search(const kp_container *data, bool is_alone) {
    if (data->format == KP_INPUT_ARROW) {
        return false;
    }
    return !is_alone || has_tables(data) || data->path_count > 1 || is_folder(data->paths[0]) ||
           strpbrk(data->paths[0], "*?[") != NULL;
}

static kp_status find_named(const kp_table_matcher *matcher, const char *name, bool is_alone,
                            const kp_container **found) {
    const kp_suite *suite = matcher->suite;
    const kp_container *data = suite->data;
    for (size_t i = 0; data == NULL && i < suite->containers.count; i++) {
        if (strcasecmp(suite->containers.items[i]->name, name) != 0) {
            continue;
        }
        if (*found != NULL) {
            return KP_FAIL(matcher->error, KP_ERROR_USAGE,
                           "several containers are called '%s'; rename all but one", name);
        }
        *found = suite->containers.items[i];
    }
    if (data == NULL) {
        return KP_OK;
    }
    if (!has_tables(data) && data->path_count == 1 && strcasecmp(data->name, name) == 0) {
        *found = data;
    } else if (can_search(data, is_alone)) {
        KP_TRY(matcher->find(matcher->context, name, found));
        *found = (*found)->path_count > 0 ? *found : NULL;
    }
    return KP_OK;
}

/* A folder or a database that lacks the table holds other tables, which must not pass for it. */
static bool is_one_table(const kp_container *data) {
    for (size_t i = 0; i < data->path_count; i++) {
        if (is_folder(data->paths[i])) {
            return false;
        }
    }
    return !has_tables(data) || data->table != NULL;
}

static kp_status find_data(const kp_table_matcher *matcher, const kp_described_table *table,
                           const kp_container **found) {
    const kp_container *data = matcher->suite->data;
    const bool is_alone = is_only_table(matcher->suite, table);
    if (data != NULL && is_alone && table->is_nameless &&
        (!has_tables(data) || data->table != NULL)) {
        *found = data;
        return KP_OK;
    }
    if (table->qualified != NULL && (data == NULL || data->format != KP_INPUT_SQLITE)) {
        KP_TRY(find_named(matcher, table->qualified, is_alone, found));
    }
    for (size_t i = 0; *found == NULL && i < KP_MOST_TABLE_NAMES; i++) {
        if (table->known_as[i] != NULL) {
            KP_TRY(find_named(matcher, table->known_as[i], is_alone, found));
        }
    }
    if (*found == NULL && data == NULL) {
        *found = table->own;
    } else if (*found == NULL && is_alone && is_one_table(data)) {
        *found = data;
        WARN(matcher, "no data is called '%s', so its checks run on all of '%s'", table->name,
             data->name);
    }
    return KP_OK;
}

static bool declares(const kp_container *container, const char *field) {
    for (size_t i = 0; i < container->type_count; i++) {
        if (strcasecmp(container->types[i].field, field) == 0) {
            return true;
        }
    }
    return false;
}

/* NULL when out of memory. */
static const kp_container *with_description(const kp_container *found,
                                            const kp_described_table *table, kp_arena *arena) {
    const bool is_typed = has_tables(found) || found->format == KP_INPUT_ARROW;
    const size_t type_count = is_typed ? 0 : table->type_count;
    if (type_count == 0 && table->null_values.count == 0) {
        return found;
    }
    kp_container *copy = KP_NEW(arena, kp_container, 1);
    kp_declared_type *types = KP_NEW(arena, kp_declared_type, found->type_count + type_count);
    const char **nulls =
        KP_NEW(arena, const char *, found->null_value_count + table->null_values.count);
    if (copy == NULL || types == NULL || nulls == NULL) {
        return NULL;
    }
    *copy = *found;
    copy->types = types;
    copy->null_values = nulls;
    for (size_t i = 0; i < found->type_count; i++) {
        types[i] = found->types[i];
    }
    for (size_t i = 0; i < type_count; i++) {
        if (!declares(copy, table->types[i].field)) {
            types[copy->type_count++] = table->types[i];
            copy->described_count++;
        }
    }
    for (size_t i = 0; i < found->null_value_count; i++) {
        nulls[i] = found->null_values[i];
    }
    for (size_t i = 0; i < table->null_values.count; i++) {
        nulls[copy->null_value_count++] = table->null_values.items[i];
    }
    return copy;
}

static kp_status match_table(kp_table_matcher *matcher, const kp_described_table *table,
                             kp_table_match *match) {
    for (size_t i = matcher->matches.count; i > 0; i--) {
        if (matcher->matches.items[i - 1].table == table) {
            *match = matcher->matches.items[i - 1];
            return KP_OK;
        }
    }
    *match = (kp_table_match){.table = table};
    KP_TRY(find_data(matcher, table, &match->found));
    for (size_t i = 0; match->found != NULL && i < matcher->matches.count; i++) {
        const kp_table_match *other = &matcher->matches.items[i];
        if (other->found == match->found && strcmp(other->table->name, table->name) != 0) {
            WARN(matcher,
                 "'%s' and '%s' are both checked on the data called '%s'; choose one with --only",
                 other->table->name, table->name, match->found->name);
        }
    }
    if (match->found != NULL) {
        match->to_read = with_description(match->found, table, &matcher->report->arena);
        KP_TRY_ALLOC(match->to_read, matcher->error);
    }
    KP_TRY_ALLOC(KP_PUSH(matcher->matches, *match), matcher->error);
    return KP_OK;
}

kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_origin *origin,
                           const kp_check *check) {
    kp_report *report = matcher->report;
    kp_table_match match;
    KP_TRY(match_table(matcher, origin->table, &match));
    /* With no DATA the run is of the whole package, and must not pass without one of its keys. */
    if (match.found == NULL && matcher->suite->data == NULL && origin->table->unreadable != NULL &&
        check->rule == KP_RULE_UNIQUE) {
        KP_TRY_ALLOC(kp_notes_add(&report->errors, "%s", origin->table->unreadable),
                     matcher->error);
        return KP_OK;
    }
    if (match.found == NULL) {
        WARN(matcher, "skipped the checks of '%s': the data has no table, file or folder so called",
             origin->table->name);
        return KP_OK;
    }
    const bool is_settled = origin->needs_type != NULL && declares(match.found, origin->needs_type);
    if (origin->refusal != NULL && !is_settled) {
        KP_TRY_ALLOC(kp_notes_add(&report->errors, "%s", origin->refusal), matcher->error);
        return KP_OK;
    }
    const kp_described_table *table = origin->table;
    const kp_result result = {.check = *check,
                              .container = match.to_read,
                              .container_name = table->known_as[0] != NULL ? table->known_as[0]
                                                                           : table->known_as[1],
                              .is_on_data = match.found == matcher->suite->data};
    KP_TRY_ALLOC(KP_PUSH(report->results, result), matcher->error);
    return KP_OK;
}

static bool is_read(const kp_report *report, const char *path) {
    for (size_t i = 0; i < report->results.count; i++) {
        const kp_container *container = report->results.items[i].container;
        for (size_t j = 0; j < container->path_count; j++) {
            if (strcmp(container->paths[j], path) == 0) {
                return true;
            }
        }
    }
    return false;
}

kp_status kp_plan_imported_end(const kp_table_matcher *matcher) {
    const kp_report *report = matcher->report;
    const kp_container *data = matcher->suite->data;
    if (matcher->matches.count == 0) {
        return KP_OK;
    }
    if (report->results.count == 0 && report->errors.count > 0) {
        return KP_FAIL(matcher->error, KP_ERROR_USAGE, "%s", report->errors.items[0]);
    }
    if (report->results.count == 0) {
        return KP_FAIL(matcher->error, KP_ERROR_USAGE,
                       "no check to run: no data is called '%s'%s; name the folder or the database "
                       "that holds the tables, or define them under 'containers' in a check file",
                       matcher->matches.items[0].table->name,
                       matcher->matches.count > 1 ? ", nor as any of the other tables" : "");
    }
    /* It may be more of a table, under another name. */
    for (size_t i = 0; data != NULL && data->path_count > 1 && i < data->path_count; i++) {
        const char *path = data->paths[i];
        if (!is_folder(path) && strpbrk(path, "*?[") == NULL && !is_read(report, path)) {
            WARN(matcher,
                 "no check reads %s; if it is part of a table, put that table's files in a folder "
                 "of its name",
                 path);
        }
    }
    return KP_OK;
}
