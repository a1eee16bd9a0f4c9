/* Chooses the checks of one run, and the container of each. */
#include "check/address.h"
#include "check/choice.h"
#include "check/location.h"
#include "check/paths.h"
#include "check/suite.h"
#include "check/suite_state.h"

#include <strings.h>

typedef struct planner {
    const kp_suite *suite;
    kp_report *report;
    kp_error *error;
    bool by_name; /* the data holds several tables, which checks pick by `container` */
    KP_VECTOR(const kp_container *) tables; /* those looked for so far; no paths when not found */
    kp_table_matcher imported;
} planner;

static bool names_several_tables(const kp_suite *suite, const char *const *only) {
    const char *first = NULL;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        const char *name = entry->definition.container_name;
        const kp_check *check = &entry->definition.check;
        if (entry->container == NULL && name != NULL &&
            (check->targets == NULL || kp_is_chosen(check, only))) {
            if (first != NULL && strcmp(first, name) != 0) {
                return true;
            }
            first = name;
        }
    }
    return false;
}

static kp_status make_table(planner *plan, const char *name, const kp_paths *found,
                            const kp_container **made) {
    kp_arena *arena = &plan->report->arena;
    kp_container *table = KP_NEW(arena, kp_container, 1);
    const char **paths = KP_NEW(arena, const char *, found->count);
    KP_TRY_ALLOC(table != NULL && paths != NULL && KP_PUSH(plan->tables, table), plan->error);
    for (size_t i = 0; i < found->count; i++) {
        paths[i] = found->items[i];
    }
    *table = *plan->suite->data;
    table->name = name;
    table->paths = paths;
    table->path_count = found->count;
    *made = table;
    return KP_OK;
}

/* In a database, a name is a table's; it must be the one that was asked for, if one was. */
static kp_status pick_table(planner *plan, const char *name, const kp_container **made) {
    const kp_container *data = plan->suite->data;
    const char *last_dot = data->table != NULL ? strrchr(data->table, '.') : NULL;
    const bool is_meant = data->table == NULL || strcasecmp(data->table, name) == 0 ||
                          (last_dot != NULL && strcasecmp(last_dot + 1, name) == 0);
    const kp_paths found = {.items = (const char **)data->paths, .count = is_meant};
    KP_TRY(make_table(plan, name, &found, made));
    ((kp_container *)*made)->table = data->table != NULL ? data->table : name;
    return KP_OK;
}

static bool has_tables(const kp_container *data) {
    return kp_is_database(data) || data->format == KP_INPUT_CATALOG ||
           data->format == KP_INPUT_ARROW;
}

static kp_status find_table(planner *plan, const char *name, const kp_container **table) {
    for (size_t i = 0; i < plan->tables.count; i++) {
        if (strcmp(plan->tables.items[i]->name, name) == 0) {
            *table = plan->tables.items[i];
            return KP_OK;
        }
    }
    if (has_tables(plan->suite->data)) {
        return pick_table(plan, name, table);
    }
    kp_paths found = {0};
    kp_status status =
        kp_paths_named(plan->suite->data, name, &plan->report->arena, &found, plan->error);
    if (status == KP_OK) {
        status = make_table(plan, name, &found, table);
    }
    free(found.items);
    return status;
}

static kp_status find_imported(void *plan, const char *name, const kp_container **table) {
    return find_table(plan, name, table);
}

/* For a check that has neither data nor a container in its own file. */
static kp_status borrow_container(const planner *plan, const kp_suite_entry *entry,
                                  const kp_container **container) {
    const kp_reader place = {entry->file, &plan->report->arena, plan->error};
    const char *name = entry->definition.container_name;
    *container = entry->fallback;
    for (size_t i = 0; name != NULL && i < plan->suite->containers.count; i++) {
        const kp_container *candidate = plan->suite->containers.items[i];
        if (strcmp(candidate->name, name) != 0) {
            continue;
        }
        if (*container != NULL) {
            return KP_REFUSE(&place, entry,
                             "several files define the container '%s'; rename one, or move this "
                             "check beside its container",
                             name);
        }
        *container = candidate;
    }
    if (*container == NULL && name != NULL) {
        return KP_REFUSE(&place, entry,
                         "no data for the container '%s'; name its file or folder, or define it "
                         "under 'containers'",
                         name);
    }
    if (*container == NULL) {
        return KP_REFUSE(&place, entry, "no data for the check '%s'; name a file, a folder or -%s",
                         entry->definition.check.name,
                         entry->file != NULL ? ", or give the check a 'container'" : "");
    }
    return KP_OK;
}

static bool is_rdf(const kp_container *data) {
    return data->format == KP_INPUT_RDF ||
           (data->format == KP_INPUT_BY_NAME && kp_format_by_name(data->paths[0]) == KP_INPUT_RDF);
}

static kp_status choose_container(planner *plan, const kp_suite_entry *entry,
                                  const kp_container **container) {
    if (entry->container != NULL) {
        *container = entry->container;
        return KP_OK;
    }
    if (plan->suite->data == NULL) {
        return borrow_container(plan, entry, container);
    }
    *container = plan->suite->data;
    const char *name = entry->definition.container_name;
    if (name != NULL && has_tables(*container) && (*container)->table == NULL) {
        return find_table(plan, name, container);
    }
    if (name == NULL || entry->definition.check.targets == NULL || has_tables(*container)) {
        return plan->by_name && name != NULL ? find_table(plan, name, container) : KP_OK;
    }
    /* A shape's class picks its nodes from RDF, and its table from other data that has it. */
    const kp_container *data = plan->suite->data;
    if (is_rdf(data) || (data->path_count > 1 && !names_several_tables(plan->suite, NULL))) {
        return KP_OK;
    }
    KP_TRY(find_table(plan, name, container));
    if ((*container)->path_count == 0) {
        *container = plan->by_name ? *container : data;
        return KP_OK;
    }
    /* What is left unread may be more of the same table. */
    const char *first = (*container)->paths[0];
    const bool is_expected =
        data->path_count == 1 && (plan->by_name || strcmp(first, data->paths[0]) == 0);
    first = kp_address_shown(first, &plan->report->arena);
    KP_TRY_ALLOC(first, plan->error);
    KP_TRY_ALLOC(is_expected ||
                     kp_notes_add(&plan->report->warnings,
                                  "the class %s is checked only in what is named after it, such as "
                                  "%s; put any more of its files in a folder called %s",
                                  name, first, name),
                 plan->error);
    return KP_OK;
}

/* Numbers the repeats of a default name on one container, so that each can be told apart. NULL
 * when out of memory. */
static const char *distinct_name(const planner *plan, size_t index) {
    const kp_definition *definition = &plan->suite->entries.items[index].definition;
    size_t earlier = 0;
    for (size_t i = 0; definition->has_default_name && i < index; i++) {
        const kp_definition *other = &plan->suite->entries.items[i].definition;
        if (strcmp(other->check.name, definition->check.name) == 0 &&
            kp_string_equal(other->container_name, definition->container_name)) {
            earlier++;
        }
    }
    return earlier == 0 ? definition->check.name
                        : kp_arena_printf(&plan->report->arena, "%s#%zu", definition->check.name,
                                          earlier + 1);
}

static kp_status add_result(planner *plan, const kp_suite_entry *entry, const kp_check *check) {
    if (entry->origin.table != NULL) {
        return kp_plan_imported(&plan->imported, &entry->origin, check);
    }
    kp_result result = {.check = *check};
    KP_TRY(choose_container(plan, entry, &result.container));
    result.container_name = entry->definition.container_name;
    result.is_on_data = result.container == plan->suite->data;
    if (result.container->path_count > 0) {
        KP_TRY_ALLOC(KP_PUSH(plan->report->results, result), plan->error);
    } else {
        KP_TRY_ALLOC(
            kp_notes_add(
                &plan->report->warnings,
                "skipped the check '%s': the data has no table, file or folder called '%s'",
                check->name, result.container->name),
            plan->error);
    }
    return KP_OK;
}

static kp_status add_results(planner *plan, const kp_run_options *options) {
    const kp_suite *suite = plan->suite;
    kp_check *active = KP_NEW(&plan->report->arena, kp_check, suite->entries.count);
    KP_TRY_ALLOC(active, plan->error);
    size_t active_count = 0;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        if (entry->definition.is_draft) {
            continue;
        }
        kp_check *check = &active[active_count++];
        *check = entry->definition.check;
        check->fail_on_empty = check->fail_on_empty || options->fail_on_empty;
        check->name = distinct_name(plan, i);
        KP_TRY_ALLOC(check->name, plan->error);
        if (kp_is_chosen(check, options->only)) {
            KP_TRY(add_result(plan, entry, check));
        }
    }
    if (active_count == 0) {
        return KP_FAIL(plan->error, KP_ERROR_USAGE, "no check to run: %s",
                       suite->entries.count > 0 ? "all are drafts; set 'status: Active' on one"
                       : suite->warnings.count > 0
                           ? suite->warnings.items[suite->warnings.count - 1]
                           : "none was given; add one");
    }
    KP_TRY(
        kp_verify_choice(active, active_count, options->only, &plan->report->arena, plan->error));
    KP_TRY(kp_plan_imported_end(&plan->imported));
    if (plan->report->results.count > 0) {
        return KP_OK;
    }
    if (plan->tables.count == 0) {
        return KP_FAIL(plan->error, KP_ERROR_USAGE, "no check to run: no name or tag was chosen");
    }
    return KP_FAIL(plan->error, KP_ERROR_USAGE,
                   "no check to run: the data has no file or folder called '%s'%s; name the folder "
                   "that holds the tables, or choose checks with --only",
                   plan->tables.items[0]->name,
                   plan->tables.count > 1 ? ", nor one for the other containers" : "");
}

/* Data that no check would read must not look as if it had passed. */
static kp_status verify_data_is_used(const kp_suite *suite, kp_error *error) {
    bool any_active = false;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        if (!entry->definition.is_draft && entry->container == NULL) {
            return KP_OK;
        }
        any_active = any_active || !entry->definition.is_draft;
    }
    if (suite->data == NULL || !any_active) {
        return KP_OK;
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "no check would read %s, since each has its own container; leave it out, or put "
                   "it in the check file",
                   kp_is_url(suite->data->paths[0]) ? "the URL" : suite->data->paths[0]);
}

kp_status kp_suite_plan(const kp_suite *suite, const kp_run_options *options, kp_report *report,
                        kp_error *error) {
    static const kp_run_options defaults = KP_RUN_OPTIONS_INIT;
    KP_TRY(verify_data_is_used(suite, error));
    for (size_t i = 0; i < suite->warnings.count; i++) {
        KP_TRY_ALLOC(kp_notes_add(&report->warnings, "%s", suite->warnings.items[i]), error);
    }
    options = options != NULL ? options : &defaults;
    planner plan = {suite, report, error, names_several_tables(suite, options->only), {0}, {0}};
    plan.imported = (kp_table_matcher){suite, report, error, find_imported, &plan, {0}};
    const kp_status status = add_results(&plan, options);
    free(plan.tables.items);
    free(plan.imported.matches.items);
    return status;
}
