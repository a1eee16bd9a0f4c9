#include "import/planning.h"

#include "import/reading.h"
#include "import/reference.h"
#include "model/paths.h"

static kp_status resolve(const kp_table_matcher *matcher, const kp_origin *origin,
                         kp_target *target) {
    const kp_finder *finder = matcher->finder;
    return kp_reference_resolve(&(kp_reader){NULL, &finder->report->arena, finder->error},
                                finder->suite, origin, target);
}

kp_status kp_match_reference(kp_table_matcher *matcher, const kp_suite_entry *entry) {
    const kp_origin *origin = &entry->origin;
    if (origin->reference == NULL) {
        return KP_OK;
    }
    kp_target target;
    KP_TRY(resolve(matcher, origin, &target));
    kp_table_match *match = NULL;
    return target.table != NULL && !target.table->is_disabled
               ? kp_match_target(matcher, target.table, &match)
               : KP_OK;
}

static kp_status refuse(kp_finder *finder, const char *refusal) {
    KP_TRY_ALLOC(kp_notes_add(&finder->report->errors, "%s", refusal), finder->error);
    return KP_OK;
}

static kp_status obstruct(kp_finder *finder, const kp_suite_entry *entry, const char *obstacle) {
    KP_TRY_ALLOC(obstacle != NULL &&
                     kp_notes_add(&finder->report->errors, "%s:%zu: can't run '%s' on '%s': %s",
                                  entry->file, entry->line, entry->origin.kind,
                                  entry->origin.table->name, obstacle),
                 finder->error);
    return KP_OK;
}

static bool is_settled(const kp_container *found, const char *needs_type) {
    return needs_type != NULL && found != NULL && kp_declares_type(found, needs_type);
}

static kp_status miss_target(kp_finder *finder, const kp_suite_entry *entry, const kp_check *check,
                             const kp_described_table *target) {
    if (check->skip_missing_tables) {
        return kp_finder_miss(finder, target->name, check, NULL);
    }
    return obstruct(finder, entry,
                    kp_arena_printf(&finder->report->arena,
                                    "it refers to '%s', and no data is called so; add that as DATA "
                                    "or as a container, or give --skip-missing-tables",
                                    target->name));
}

/* A folder that has the target's name may hold the other tables too. */
static bool holds(const kp_container *outer, const kp_container *inner) {
    for (size_t i = 0; !kp_has_tables(outer) && i < outer->path_count; i++) {
        const size_t size = strlen(outer->paths[i]);
        if (strncmp(outer->paths[i], inner->paths[0], size) == 0 && kp_is_folder(outer->paths[i]) &&
            (kp_ends_with(outer->paths[i], "/") || inner->paths[0][size] == '/')) {
            return true;
        }
    }
    return false;
}

static bool has_types_of(const kp_described_table *table, const kp_described_table *typed) {
    size_t shared = 0;
    for (size_t i = 0; i < typed->type_count; i++) {
        for (size_t at = 0; at < table->type_count; at++) {
            shared += strcmp(table->types[at].field, typed->types[i].field) == 0 &&
                      strcmp(table->types[at].name, typed->types[i].name) == 0;
        }
    }
    return shared == typed->type_count;
}

/* Sets how both sides are read. Where it can, one reading serves several, as a stream needs. */
static kp_status read_sides(const kp_table_matcher *matcher, const kp_origin *origin,
                            const kp_container *found, kp_target *target, kp_result *result) {
    kp_finder *finder = matcher->finder;
    const kp_reader reader = {NULL, &finder->report->arena, finder->error};
    kp_check *check = &result->check;
    kp_described_table own = *origin->table;
    KP_TRY(kp_declare_unrounded(&reader, &own,
                                (kp_strings){(const char **)check->fields, check->field_count}));
    KP_TRY(kp_declare_unrounded(&reader, &target->typed,
                                (kp_strings){target->fields, check->field_count}));
    if (!has_types_of(origin->table, &own)) {
        result->container = kp_reading_of(matcher, matcher->matches[own.number].found, &own);
    }
    const bool is_shared = target->table == origin->table && has_types_of(&own, &target->typed);
    const kp_check_input input = {
        .container = is_shared ? result->container : kp_reading_of(matcher, found, &target->typed),
        .fields = target->fields,
        .filter = origin->reference->filter,
        .label = kp_first_name(target->table)};
    check->others = KP_COPY(reader.arena, &input, 1, 0);
    check->other_count = 1;
    KP_TRY_ALLOC(result->container != NULL && input.container != NULL && check->others != NULL,
                 reader.error);
    return KP_OK;
}

/* Gives the check its `others`, or else tells the report why it has none. */
static kp_status add_target(kp_table_matcher *matcher, const kp_suite_entry *entry,
                            kp_result *result) {
    kp_finder *finder = matcher->finder;
    kp_arena *arena = &finder->report->arena;
    const kp_described_table *own = entry->origin.table;
    kp_target target;
    KP_TRY(resolve(matcher, &entry->origin, &target));
    if (target.table == NULL) {
        return result->check.skip_missing_tables && target.is_undescribed
                   ? kp_finder_miss(finder, entry->origin.reference->name, &result->check, NULL)
                   : obstruct(finder, entry, target.obstacle);
    }
    if (target.table->is_disabled) {
        finder->has_disabled_target = true;
        const kp_skipped skipped = {own->name, result->check.name, "its target is disabled"};
        KP_TRY_ALLOC(KP_PUSH(finder->report->skipped, skipped), finder->error);
        return KP_OK;
    }
    kp_table_match *match = NULL;
    KP_TRY(kp_match_target(matcher, target.table, &match));
    if (match->found == NULL) {
        return miss_target(finder, entry, &result->check, target.table);
    }
    if (match->refusal != NULL) {
        return refuse(finder, match->refusal);
    }
    if (target.obstacle != NULL && !is_settled(match->found, target.needs_type)) {
        return obstruct(finder, entry, target.obstacle);
    }
    if (target.table != own && holds(match->found, result->container)) {
        return obstruct(finder, entry,
                        kp_arena_printf(arena,
                                        "the folder of '%s' holds that table too; name the "
                                        "files in it as DATA",
                                        target.table->name));
    }
    return read_sides(matcher, &entry->origin, match->found, &target, result);
}

kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_suite_entry *entry,
                           const kp_check *check) {
    kp_finder *finder = matcher->finder;
    const kp_origin *origin = &entry->origin;
    const kp_described_table *table = origin->table;
    kp_table_match *match = &matcher->matches[table->number];
    if (match->found == NULL) {
        return kp_finder_miss(finder, table->name, check,
                              finder->suite->data == NULL ? table->unreadable : NULL);
    }
    kp_data_index_account_for(&finder->index, match->found->paths, match->found->path_count);
    if (match->refusal != NULL) {
        return refuse(finder, match->refusal);
    }
    if (origin->obstacle != NULL && !is_settled(match->found, origin->needs_type)) {
        return obstruct(finder, entry, origin->obstacle);
    }
    match->to_read =
        match->to_read != NULL ? match->to_read : kp_reading_of(matcher, match->found, table);
    KP_TRY_ALLOC(match->to_read, finder->error);
    kp_result result = {.check = *check,
                        .container = match->to_read,
                        .container_name = kp_first_name(table),
                        .is_on_data = match->found == finder->suite->data};
    KP_TRY(origin->reference != NULL ? add_target(matcher, entry, &result) : KP_OK);
    KP_TRY_ALLOC((origin->reference != NULL && result.check.other_count == 0) ||
                     KP_PUSH(finder->report->results, result),
                 finder->error);
    return KP_OK;
}
