#include "import/table.h"

#include "import/reading.h"
#include "import/suite_state.h"
#include "model/caseless.h"
#include "model/paths.h"

#include <strings.h>

kp_status kp_table_matcher_start(kp_table_matcher *matcher, kp_finder *finder) {
    const kp_suite *suite = finder->suite;
    *matcher =
        (kp_table_matcher){finder,
                           KP_NEW(&finder->report->arena, kp_table_match, 2 * suite->tables.count),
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

typedef kp_status (*find_fn)(kp_finder *finder, const char *name, const kp_container **found);

/* A table with no qualified name keeps what was `found`. */
static kp_status try_names(kp_finder *finder, const kp_described_table *table, find_fn find,
                           const kp_container **found) {
    const kp_container *data = finder->suite->data;
    if (table->qualified != NULL && (data == NULL || data->format != &kp_sqlite_format)) {
        KP_TRY(find(finder, table->qualified, found));
    }
    for (size_t i = 0; *found == NULL && i < KP_MOST_TABLE_NAMES; i++) {
        if (table->known_as[i] != NULL) {
            KP_TRY(find(finder, table->known_as[i], found));
        }
    }
    return KP_OK;
}

static kp_status find_data(const kp_table_matcher *matcher, const kp_described_table *table,
                           kp_table_match *match) {
    kp_finder *finder = matcher->finder;
    const kp_container *data = finder->suite->data;
    bool may = false;
    KP_TRY(may_take_all(matcher, table, &may));
    match->found = may && table->is_nameless ? data : NULL;
    KP_TRY(try_names(finder, table, find_named, &match->found));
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

static const kp_described_table *table_of(const kp_table_matcher *matcher, size_t match) {
    const kp_suite *suite = matcher->finder->suite;
    return suite->tables.items[match < suite->tables.count ? match : match - suite->tables.count];
}

/* NULL when out of memory. */
static const char *tell_of_rivals(kp_arena *arena, const kp_container *found,
                                  const kp_described_table *first, const kp_described_table *second,
                                  bool are_checked) {
    const kp_described_table *renamed = first->qualified != NULL ? first : second;
    return kp_arena_printf(
        arena,
        "the data called '%s' may be that of '%s' or of '%s'; give each its own, such as '%s'%s",
        found->name, first->name, second->name,
        renamed->qualified != NULL ? renamed->qualified : renamed->name,
        are_checked ? ", or choose one with --only" : "");
}

/* Each tool may describe some data once. Of two of its tables, nothing tells whose the data is; but
 * one that is only referred to takes none from one with checks. */
static kp_status claim(kp_table_matcher *matcher, size_t number) {
    const kp_finder *finder = matcher->finder;
    const kp_described_table *table = table_of(matcher, number);
    kp_table_match *match = &matcher->matches[number];
    const kp_container *found = match->found;
    const char *place = finder->suite->data == NULL ? found->name
                        : found->table != NULL      ? found->table
                                                    : found->paths[0];
    const char *key = kp_arena_printf(&finder->report->arena, "%d %s", (int)table->tool, place);
    KP_TRY_ALLOC(key != NULL && kp_text_index_add(&matcher->owners, kp_text_of(key), number),
                 finder->error);
    const size_t owner = kp_text_index_find(&matcher->owners, kp_text_of(key));
    kp_table_match *first = &matcher->matches[owner];
    if (strcasecmp(first->identity, match->identity) == 0) {
        return KP_OK;
    }
    const bool is_checked = number == table->number;
    match->refusal =
        tell_of_rivals(&finder->report->arena, found, table_of(matcher, owner), table, is_checked);
    KP_TRY_ALLOC(match->refusal, finder->error);
    if (first->refusal == NULL && is_checked == (owner < finder->suite->tables.count)) {
        first->refusal = match->refusal;
    }
    return KP_OK;
}

static kp_status take_found(kp_table_matcher *matcher, size_t number) {
    const kp_described_table *table = table_of(matcher, number);
    kp_table_match *match = &matcher->matches[number];
    if (match->found == NULL) {
        return KP_OK;
    }
    match->identity = table->qualified != NULL                           ? table->qualified
                      : table->own != NULL && table->tool != KP_TOOL_DBT ? table->own->paths[0]
                                                                         : table->name;
    if (table->qualified != NULL) {
        size_t *last = kp_text_index_at(&matcher->sources, kp_text_of(table->known_as[0]));
        KP_TRY_ALLOC(last, matcher->finder->error);
        match->namesake = *last;
        *last = number;
    }
    match->refusal = kp_may_be_text(match->found) ? table->obstacle : NULL;
    return match->found != table->own ? claim(matcher, number) : KP_OK;
}

kp_status kp_match_table(kp_table_matcher *matcher, const kp_described_table *table) {
    kp_table_match *match = &matcher->matches[table->number];
    if (match->is_sought) {
        return KP_OK;
    }
    match->is_sought = true;
    KP_TRY(find_data(matcher, table, match));
    return take_found(matcher, table->number);
}

/* Where DATA is one table of a database, the others are there too. */
static kp_status find_beyond_data(kp_finder *finder, const char *name, const kp_container **found) {
    const kp_container *data = finder->suite->data;
    KP_TRY(kp_finder_in_files(finder, name, found));
    if (*found != NULL || !kp_has_tables(data)) {
        return KP_OK;
    }
    kp_container *table = KP_NEW(&finder->report->arena, kp_container, 1);
    KP_TRY_ALLOC(table, finder->error);
    *table =
        (kp_container){name,          data->paths,           data->path_count, .url = data->url,
                       .table = name, .format = data->format};
    table->paths = kp_is_database(data) ? data->paths : &table->table;
    *found = table;
    return KP_OK;
}

/* A source's bare name is often a model's too, and then the data is as likely the model's. */
static kp_status mind_models(const kp_finder *finder, const kp_described_table *source,
                             kp_table_match *match) {
    const kp_container *found = match->found;
    if (source->qualified == NULL || found == NULL || match->refusal != NULL ||
        strcasecmp(found->table != NULL ? found->table : found->name, source->qualified) == 0) {
        return KP_OK;
    }
    for (size_t i = 0; i < finder->suite->tables.count; i++) {
        const kp_described_table *model = finder->suite->tables.items[i];
        if (model->tool == source->tool && model->qualified == NULL && !model->is_disabled &&
            strcasecmp(kp_first_name(model), found->name) == 0) {
            match->refusal = tell_of_rivals(&finder->report->arena, found, model, source, false);
            KP_TRY_ALLOC(match->refusal, finder->error);
            break;
        }
    }
    return KP_OK;
}

kp_status kp_match_target(kp_table_matcher *matcher, const kp_described_table *table,
                          kp_table_match **match) {
    kp_finder *finder = matcher->finder;
    const size_t number = matcher->matches[table->number].found != NULL
                              ? table->number
                              : finder->suite->tables.count + table->number;
    kp_table_match *own = *match = &matcher->matches[number];
    if (own->is_sought) {
        return KP_OK;
    }
    own->is_sought = true;
    KP_TRY(try_names(finder, table, find_named, &own->found));
    if (own->found == NULL && finder->suite->data != NULL) {
        KP_TRY(try_names(finder, table, find_beyond_data, &own->found));
    } else if (own->found == NULL) {
        own->found = table->own;
    }
    if (own->found != NULL) {
        kp_data_index_account_for(&finder->index, own->found->paths, own->found->path_count);
    }
    KP_TRY(take_found(matcher, number));
    return mind_models(finder, table, own);
}

/* Only the database knows which schema a model's bare name leads to. NULL when out of memory. */
static const kp_container *with_schemas(const kp_table_matcher *matcher,
                                        const kp_described_table *model,
                                        const kp_container *to_read) {
    const kp_container *data = matcher->finder->suite->data;
    if (model->tool != KP_TOOL_DBT || model->qualified != NULL || data == NULL ||
        data->format != &kp_postgres_format || to_read->url != data->url ||
        to_read->table == data->table || to_read->description != NULL) {
        return to_read;
    }
    const size_t last = kp_text_index_find(&matcher->sources, kp_text_of(to_read->name));
    size_t count = 0;
    for (size_t at = last; at != KP_NOT_INDEXED; at = matcher->matches[at].namesake) {
        count++;
    }
    if (count == 0 && model->schema == NULL) {
        return to_read;
    }
    kp_arena *arena = &matcher->finder->report->arena;
    const char **schemas = KP_NEW(arena, const char *, count);
    kp_description *description = KP_NEW(arena, kp_description, 1);
    kp_container *copy = KP_COPY(arena, to_read, 1, 0);
    if (schemas == NULL || description == NULL || copy == NULL) {
        return NULL;
    }
    for (size_t i = 0, at = last; i < count; i++, at = matcher->matches[at].namesake) {
        schemas[i] = table_of(matcher, at)->schema;
    }
    *description =
        (kp_description){.custom_schema = model->schema, .source_schemas = {schemas, count}};
    copy->description = description;
    return copy;
}

const kp_container *kp_reading_of(const kp_table_matcher *matcher, const kp_container *found,
                                  const kp_described_table *table) {
    const kp_container *to_read =
        kp_described_reading(found, table, &matcher->finder->report->arena);
    return to_read != NULL ? with_schemas(matcher, table, to_read) : NULL;
}

void kp_table_matcher_free(kp_table_matcher *matcher) {
    kp_text_index_free(&matcher->owners);
    kp_text_index_free(&matcher->sources);
}
