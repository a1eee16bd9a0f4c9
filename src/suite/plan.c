/* Chooses the checks of one run, and the container of each. */
#include "import/planning.h"
#include "model/choice.h"
#include "model/location.h"
#include "suite/other_tables.h"
#include "suite/suite.h"

#include <strings.h>

typedef struct planner {
    const kp_suite *suite;
    const kp_run_options *options;
    kp_report *report;
    kp_error *error;
    bool by_name;       /* the data holds several tables, which checks pick by `container` */
    bool names_several; /* likewise, if the classes that `only` leaves out count too */
    kp_finder finder;
    kp_table_matcher imported;
    kp_other_tables others;
    kp_text_index name_counts; /* by container and name */
} planner;

/* Whether the check must find another table in the data, beside the one called `name`. */
static bool seeks_other_table(const kp_suite *suite, const kp_check *check, const char *name) {
    bool seeks = false;
    for (size_t i = 0; i < check->other_count; i++) {
        const kp_check_input *other = &check->others[i];
        bool is_defined = other->container != NULL || strcmp(other->name, name) == 0;
        for (size_t at = 0; !is_defined && at < suite->containers.count; at++) {
            is_defined = strcasecmp(suite->containers.items[at]->name, other->name) == 0;
        }
        seeks |= !is_defined;
    }
    return seeks;
}

static bool names_several_tables(const kp_suite *suite, const char *const *only) {
    const char *first = NULL;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        const char *name = entry->definition.container_name;
        const kp_check *check = &entry->definition.check;
        if (entry->container == NULL && name != NULL &&
            (check->targets == NULL || kp_is_chosen(check, only))) {
            if ((first != NULL && strcmp(first, name) != 0) ||
                (entry->origin.table == NULL && seeks_other_table(suite, check, name))) {
                return true;
            }
            first = name;
        }
    }
    return false;
}

/* For a check that has neither data nor a container in its own file. */
static kp_status borrow_container(const planner *plan, const kp_suite_entry *entry,
                                  const kp_container **container) {
    const char *name = entry->definition.container_name;
    if (name != NULL) {
        return kp_finder_in_files(&plan->finder, name, container);
    }
    *container = entry->fallback;
    if (*container == NULL) {
        const kp_reader place = {entry->file, &plan->report->arena, plan->error};
        return KP_REFUSE(&place, entry, "no data for the check '%s'; name a file, a folder or -%s",
                         entry->definition.check.name,
                         entry->file != NULL ? ", or give the check a 'container'" : "");
    }
    return KP_OK;
}

/* A shape's class picks its nodes from RDF, and its table from other data that has it. */
static kp_status find_class(planner *plan, const char *name, const kp_container **container) {
    const kp_container *data = plan->suite->data;
    if (kp_format_has(data->format, KP_IS_GRAPH) ||
        (data->path_count > 1 && !plan->names_several)) {
        return KP_OK;
    }
    KP_TRY(kp_data_index_list(&plan->finder.index, &plan->finder.declared, plan->error));
    if (data->format == NULL && plan->finder.index.is_rdf) {
        return KP_OK;
    }
    KP_TRY(kp_finder_in_data(&plan->finder, name, container));
    *container = *container != NULL || plan->by_name ? *container : data;
    return plan->names_several ? KP_OK : kp_finder_add_neighbours(&plan->finder, *container);
}

/* NULL when its table has no data. */
static kp_status choose_container(planner *plan, const kp_suite_entry *entry,
                                  const kp_container **container) {
    const kp_container *data = plan->suite->data;
    const char *name = entry->definition.container_name;
    *container = entry->container != NULL ? entry->container : data;
    if (entry->container != NULL || (data != NULL && name == NULL)) {
        return KP_OK;
    }
    if (data == NULL) {
        return borrow_container(plan, entry, container);
    }
    const bool has_tables = kp_has_tables(data) || kp_format_has(data->format, KP_IS_IN_MEMORY);
    if (entry->definition.check.targets != NULL && !has_tables) {
        return find_class(plan, name, container);
    }
    return plan->by_name || (has_tables && data->table == NULL)
               ? kp_finder_in_data(&plan->finder, name, container)
               : KP_OK;
}

/* Numbers the repeats of a default name on one container, so that each can be told apart. NULL
 * when out of memory. */
static const char *distinct_name(planner *plan, const kp_definition *definition) {
    kp_arena *arena = &plan->report->arena;
    const char *name = definition->check.name;
    const char *container = definition->container_name;
    const char *key = kp_arena_printf(arena, "%s\n%s", container != NULL ? container : "", name);
    size_t *count = key != NULL ? kp_text_index_at(&plan->name_counts, kp_text_of(key)) : NULL;
    if (count == NULL) {
        return NULL;
    }
    *count = *count == KP_NOT_INDEXED ? 1 : *count + 1;
    return *count > 1 && definition->has_default_name
               ? kp_arena_printf(arena, "%s#%zu", name, *count)
               : name;
}

/* Sets `checks`, one for each entry, to the checks as this run makes them. */
static kp_status prepare_checks(planner *plan, kp_check *checks) {
    const kp_suite *suite = plan->suite;
    kp_check *active = KP_NEW(&plan->report->arena, kp_check, suite->entries.count);
    KP_TRY_ALLOC(active, plan->error);
    size_t active_count = 0;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_definition *definition = &suite->entries.items[i].definition;
        checks[i] = definition->check;
        checks[i].fail_on_empty |= plan->options->fail_on_empty;
        checks[i].skip_missing_tables |= plan->options->skip_missing_tables;
        checks[i].name = distinct_name(plan, definition);
        KP_TRY_ALLOC(checks[i].name, plan->error);
        active[active_count] = checks[i];
        active_count += !definition->is_draft;
    }
    if (active_count == 0) {
        return KP_FAIL(plan->error, KP_ERROR_USAGE, "no check to run: %s",
                       suite->entries.count > 0 ? "all are drafts; set 'status: Active' on one"
                       : suite->warnings.count > 0
                           ? suite->warnings.items[suite->warnings.count - 1]
                           : "none was given; add one");
    }
    return kp_verify_choice(active, active_count, plan->options->only, &plan->report->arena,
                            plan->error);
}

static kp_status add_result(planner *plan, const kp_suite_entry *entry, const kp_check *check) {
    const char *name = entry->definition.container_name;
    if (entry->definition.is_draft) {
        KP_TRY_ALLOC(
            KP_PUSH(plan->report->skipped, (kp_skipped){name, check->name, "it is a draft"}),
            plan->error);
        return KP_OK;
    }
    if (entry->origin.table != NULL) {
        return kp_plan_imported(&plan->imported, entry, check);
    }
    kp_result result = {.check = *check, .container_name = name};
    KP_TRY(choose_container(plan, entry, &result.container));
    if (result.container == NULL) {
        return kp_finder_miss(&plan->finder, name, check, NULL);
    }
    result.is_on_data = result.container == plan->suite->data;
    bool is_found = false;
    KP_TRY(kp_other_tables_find(&plan->others, &result, &is_found));
    KP_TRY_ALLOC(!is_found || KP_PUSH(plan->report->results, result), plan->error);
    return KP_OK;
}

/* Of other tools' rules that are no check, `only` chooses those of its tables. */
static kp_status add_skipped(const planner *plan) {
    for (size_t i = 0; i < plan->suite->skipped.count; i++) {
        const kp_skipped *skipped = &plan->suite->skipped.items[i];
        const kp_check stand_in = {
            .name = "", .tags = &skipped->container, .tag_count = skipped->container != NULL};
        KP_TRY_ALLOC(!kp_is_chosen(&stand_in, plan->options->only) ||
                         KP_PUSH(plan->report->skipped, *skipped),
                     plan->error);
    }
    return KP_OK;
}

static kp_status add_results(planner *plan) {
    const kp_suite *suite = plan->suite;
    const char *const *only = plan->options->only;
    kp_check *checks = KP_NEW(&plan->report->arena, kp_check, suite->entries.count);
    KP_TRY_ALLOC(checks, plan->error);
    KP_TRY(prepare_checks(plan, checks));
    KP_TRY(kp_finder_start(&plan->finder, suite, plan->report, plan->error));
    plan->others.finder = &plan->finder;
    KP_TRY(kp_table_matcher_start(&plan->imported, &plan->finder));
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_described_table *table = suite->entries.items[i].origin.table;
        if (table != NULL && kp_is_chosen(&checks[i], only)) {
            KP_TRY(kp_match_table(&plan->imported, table));
        }
    }
    for (size_t i = 0; i < suite->entries.count; i++) {
        if (kp_is_chosen(&checks[i], only)) {
            KP_TRY(kp_match_reference(&plan->imported, &suite->entries.items[i]));
        }
    }
    for (size_t i = 0; i < suite->entries.count; i++) {
        if (kp_is_chosen(&checks[i], only)) {
            KP_TRY(add_result(plan, &suite->entries.items[i], &checks[i]));
        }
    }
    KP_TRY(add_skipped(plan));
    /* `only` leaves the data of other tables unread on purpose. */
    KP_TRY(only != NULL ? kp_finder_excuse_declared(&plan->finder) : KP_OK);
    return kp_finder_end(&plan->finder);
}

/* Data that no check would read must not look as if it had passed. */
static kp_status verify_data_is_used(const kp_suite *suite, kp_error *error) {
    bool any_active = false;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_suite_entry *entry = &suite->entries.items[i];
        if (!entry->definition.is_draft &&
            (entry->container == NULL ||
             seeks_other_table(suite, &entry->definition.check, entry->container->name))) {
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
    planner plan = {suite,
                    options,
                    report,
                    error,
                    .by_name = names_several_tables(suite, options->only),
                    .names_several = names_several_tables(suite, NULL)};
    const kp_status status = add_results(&plan);
    kp_finder_free(&plan.finder);
    kp_table_matcher_free(&plan.imported);
    kp_other_tables_free(&plan.others);
    kp_text_index_free(&plan.name_counts);
    return status;
}
