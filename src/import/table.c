#include "import/table.h"

#include "import/reading.h"
#include "import/suite_state.h"
#include "model/caseless.h"
#include "model/paths.h"

#include <strings.h>

typedef struct kp_table_match {
    bool is_sought;
    const kp_container *found;   /* or NULL */
    const kp_container *to_read; /* `found`, as the table describes it */
    const char *identity;        /* tables that agree in this are one */
    const char *refusal;         /* why the data can't be taken for the table's; or NULL */
    size_t namesake;             /* an earlier source's table of this name, or KP_NOT_INDEXED */
} table_match;

kp_status kp_table_matcher_start(kp_table_matcher *matcher, kp_finder *finder) {
    const kp_suite *suite = finder->suite;
    *matcher = (kp_table_matcher){finder,
                                  KP_NEW(&finder->report->arena, table_match, suite->tables.count),
                                  true,
                                  {.collation = &kp_caseless},
                                  {.collation = &kp_caseless}};
    KP_TRY_ALLOC(matcher->matches, finder->error);
    const kp_described_table *last = NULL;
    for (size_t i = 0; i < suite->entries.count; i++) {
        const kp_described_table *table = suite->entries.items[i].origin.table;
        matcher->is_alone &= table == NULL || last == NULL || table == last;
        last = table != NULL ? table : last;
    }
    return KP_OK;
}

static kp_status find_named(kp_finder *finder, const char *name, const kp_container **found) {
    const kp_container *data = finder->suite->data;
    if (data == NULL) {
        return kp_finder_in_files(finder, name, found);
    }
    const bool is_named_so =
        !kp_has_tables(data) && data->path_count == 1 && strcasecmp(data->name, name) == 0;
    *found = is_named_so ? data : NULL;
    return is_named_so || kp_format_has(data->format, KP_IS_IN_MEMORY)
               ? KP_OK
               : kp_finder_in_data(finder, name, found);
}

static bool is_known_as(const kp_described_table *table, const char *name) {
    bool is_known = table->qualified != NULL && strcasecmp(table->qualified, name) == 0;
    for (size_t i = 0; i < KP_MOST_TABLE_NAMES; i++) {
        is_known |= table->known_as[i] != NULL && strcasecmp(table->known_as[i], name) == 0;
    }
    return is_known;
}

/* Whether DATA may be this table under another name. A folder or a database that lacks the table
 * holds other tables, which must not pass for it; so does data that is named after one of them. */
static kp_status may_take_all(const kp_table_matcher *matcher, const kp_described_table *table,
                              bool *may) {
    kp_finder *finder = matcher->finder;
    const kp_container *data = finder->suite->data;
    *may = data != NULL && matcher->is_alone && (!kp_has_tables(data) || data->table != NULL);
    for (size_t i = 0; *may && !table->is_nameless && i < data->path_count; i++) {
        *may = !kp_is_folder(data->paths[i]) && !kp_is_archived_folder(data->paths[i]);
    }
    for (size_t i = 0; *may && i < finder->declared.count; i++) {
        const kp_container *other = NULL;
        if (!is_known_as(table, finder->declared.items[i])) {
            KP_TRY(find_named(finder, finder->declared.items[i], &other));
        }
        *may = other == NULL;
    }
    return KP_OK;
}

static kp_status find_data(const kp_table_matcher *matcher, const kp_described_table *table,
                           table_match *match) {
    kp_finder *finder = matcher->finder;
    const kp_container *data = finder->suite->data;
    bool may = false;
    KP_TRY(may_take_all(matcher, table, &may));
    match->found = may && table->is_nameless ? data : NULL;
    if (table->qualified != NULL && (data == NULL || data->format != &kp_sqlite_format)) {
        KP_TRY(find_named(finder, table->qualified, &match->found));
    }
    match->identity = table->qualified != NULL                           ? table->qualified
                      : table->own != NULL && table->tool != KP_TOOL_DBT ? table->own->paths[0]
                                                                         : table->name;
    for (size_t i = 0; match->found == NULL && i < KP_MOST_TABLE_NAMES; i++) {
        if (table->known_as[i] != NULL) {
            KP_TRY(find_named(finder, table->known_as[i], &match->found));
        }
    }
    if (match->found != NULL && may) {
        KP_TRY(kp_finder_add_neighbours(finder, match->found));
    } else if (may) {
        match->found = data;
        KP_TRY_ALLOC(kp_notes_add(&finder->report->warnings,
                                  "no data is called '%s', so its checks run on all of '%s'",
                                  table->name, data->name),
                     finder->error);
    }
    match->found = match->found == NULL && data == NULL ? table->own : match->found;
    return KP_OK;
}

/* Each tool may describe some data once. Of two of its tables, nothing tells whose the data is. */
static kp_status claim(kp_table_matcher *matcher, const kp_described_table *table) {
    const kp_finder *finder = matcher->finder;
    table_match *match = &matcher->matches[table->number];
    const kp_container *found = match->found;
    const char *place = finder->suite->data == NULL ? found->name
                        : found->table != NULL      ? found->table
                                                    : found->paths[0];
    const char *key = kp_arena_printf(&finder->report->arena, "%d %s", (int)table->tool, place);
    KP_TRY_ALLOC(key != NULL && kp_text_index_add(&matcher->owners, kp_text_of(key), table->number),
                 finder->error);
    const size_t owner = kp_text_index_find(&matcher->owners, kp_text_of(key));
    table_match *first = &matcher->matches[owner];
    if (strcasecmp(first->identity, match->identity) == 0) {
        return KP_OK;
    }
    const kp_described_table *other = finder->suite->tables.items[owner];
    const kp_described_table *renamed = other->qualified != NULL ? other : table;
    match->refusal = kp_arena_printf(
        &finder->report->arena,
        "the data called '%s' may be that of '%s' or of '%s'; give each its own, such as '%s', or "
        "choose one with --only",
        found->name, other->name, table->name,
        renamed->qualified != NULL ? renamed->qualified : renamed->name);
    KP_TRY_ALLOC(match->refusal, finder->error);
    first->refusal = first->refusal != NULL ? first->refusal : match->refusal;
    return KP_OK;
}

kp_status kp_match_table(kp_table_matcher *matcher, const kp_described_table *table) {
    table_match *match = &matcher->matches[table->number];
    if (match->is_sought) {
        return KP_OK;
    }
    match->is_sought = true;
    KP_TRY(find_data(matcher, table, match));
    if (match->found == NULL) {
        return KP_OK;
    }
    if (table->qualified != NULL) {
        size_t *last = kp_text_index_at(&matcher->sources, kp_text_of(table->known_as[0]));
        KP_TRY_ALLOC(last, matcher->finder->error);
        match->namesake = *last;
        *last = table->number;
    }
    match->refusal = kp_may_be_text(match->found) ? table->obstacle : NULL;
    match->to_read = kp_described_reading(match->found, table, &matcher->finder->report->arena);
    KP_TRY_ALLOC(match->to_read, matcher->finder->error);
    return match->found != table->own ? claim(matcher, table) : KP_OK;
}

/* Only the database knows which schema a model's bare name leads to. False when out of memory. */
static bool describe_schemas(const kp_table_matcher *matcher, const kp_described_table *model,
                             table_match *match) {
    const kp_suite *suite = matcher->finder->suite;
    const kp_container *data = suite->data;
    if (model->tool != KP_TOOL_DBT || model->qualified != NULL || data == NULL ||
        data->format != &kp_postgres_format || data->table != NULL ||
        match->to_read->description != NULL) {
        return true;
    }
    const size_t last = kp_text_index_find(&matcher->sources, kp_text_of(match->found->name));
    size_t count = 0;
    for (size_t at = last; at != KP_NOT_INDEXED; at = matcher->matches[at].namesake) {
        count++;
    }
    if (count == 0 && model->schema == NULL) {
        return true;
    }
    kp_arena *arena = &matcher->finder->report->arena;
    const char **schemas = KP_NEW(arena, const char *, count);
    kp_description *description = KP_NEW(arena, kp_description, 1);
    kp_container *copy = KP_NEW(arena, kp_container, 1);
    if (schemas == NULL || description == NULL || copy == NULL) {
        return false;
    }
    for (size_t i = 0, at = last; i < count; i++, at = matcher->matches[at].namesake) {
        schemas[i] = suite->tables.items[at]->schema;
    }
    *description =
        (kp_description){.custom_schema = model->schema, .source_schemas = {schemas, count}};
    *copy = *match->to_read;
    copy->description = description;
    match->to_read = copy;
    return true;
}

kp_status kp_plan_imported(kp_table_matcher *matcher, const kp_origin *origin,
                           const kp_check *check) {
    kp_finder *finder = matcher->finder;
    const kp_described_table *table = origin->table;
    table_match *match = &matcher->matches[table->number];
    if (match->found == NULL) {
        return kp_finder_miss(finder, table->name, check,
                              finder->suite->data == NULL ? table->unreadable : NULL);
    }
    const bool is_settled =
        origin->needs_type != NULL && kp_declares_type(match->found, origin->needs_type);
    const char *refusal = match->refusal != NULL ? match->refusal
                          : is_settled           ? NULL
                                                 : origin->refusal;
    if (refusal != NULL) {
        kp_data_index_account_for(&finder->index, match->found->paths, match->found->path_count);
        KP_TRY_ALLOC(kp_notes_add(&finder->report->errors, "%s", refusal), finder->error);
        return KP_OK;
    }
    KP_TRY_ALLOC(describe_schemas(matcher, table, match), finder->error);
    const kp_result result = {.check = *check,
                              .container = match->to_read,
                              .container_name = table->known_as[0] != NULL ? table->known_as[0]
                                                                           : table->known_as[1],
                              .is_on_data = match->found == finder->suite->data};
    KP_TRY_ALLOC(KP_PUSH(finder->report->results, result), finder->error);
    return KP_OK;
}

void kp_table_matcher_free(kp_table_matcher *matcher) {
    kp_text_index_free(&matcher->owners);
    kp_text_index_free(&matcher->sources);
}
