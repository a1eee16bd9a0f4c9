#include "formats/json/pages.h"

#include "formats/json/paths.h"
#include "formats/json/values.h"
#include "model/near_miss.h"
#include "source/files.h"
#include "source/in_memory.h"
#include "source/names.h"

#include <pthread.h>

enum { SPACE, EXTERNAL_ID, LAST_UPDATED, OWN_COUNT };

static const char *const own_names[OWN_COUNT] = {"space", "externalId", "lastUpdatedTime"};

/* Each text is JSON, as spelling.h has it. */
typedef struct instance {
    kp_row_id page;
    size_t place; /* on that page */
    kp_text own[OWN_COUNT];
    bool is_edge;          /* which may have the same name as a node */
    kp_text properties;    /* no `data` when it has none in this view */
    const char *near_miss; /* then, a view like it that it has; or NULL */
} instance;

typedef struct pages_state {
    kp_in_memory in_memory;
    KP_VECTOR(instance) instances;
    KP_VECTOR(const char *) names;
    kp_field *fields;
    kp_json_path path[3]; /* to the view's properties */
    size_t bytes;         /* of all the pages */
    pthread_mutex_t adding;
} pages_state;

bool kp_source_has_pages(const kp_source *source) {
    bool has_items = false;
    bool has_id = false;
    for (size_t index = 0; index < source->column_count; index++) {
        has_items |= strcmp(source->columns[index]->name, "items") == 0;
        has_id |= strcmp(source->columns[index]->name, own_names[EXTERNAL_ID]) == 0;
    }
    return kp_format_has(source->format, KP_HAS_RECORDS) && has_items && !has_id;
}

static kp_status read_cell(const kp_source *source, kp_selection selection, size_t row,
                           kp_arena *arena, kp_text *cell, kp_error *error) {
    const pages_state *state = source->state;
    const instance *item = &state->instances.items[row];
    const size_t column = (size_t)(selection.field - state->fields);
    if (column < OWN_COUNT) {
        *cell = item->own[column];
    } else {
        const kp_json_path path = {NULL, kp_text_of(selection.field->name)};
        KP_TRY(kp_json_follow(item->properties, &path, arena, cell, error));
    }
    if (cell->data == NULL || selection.form == KP_FORM_WRITTEN) {
        return KP_OK;
    }
    kp_buffer scratch = {0};
    const kp_status status =
        kp_json_convert(cell, selection.form == KP_FORM_KEY ? KP_JSON_KEY : KP_JSON_TEXT,
                        KP_JSON_AS_THEY_ARE, arena, &scratch, error);
    kp_buffer_free(&scratch);
    *cell = kp_is_null_value(source->container, *cell) ? (kp_text){0} : *cell;
    return status;
}

static kp_text up_to_slash(kp_text name) {
    const char *slash = memchr(name.data, '/', name.size);
    return (kp_text){name.data, slash != NULL ? (size_t)(slash - name.data) : name.size};
}

/* The view in another version or space, or under a slip of its name. */
static kp_status find_near_miss(kp_source *source, kp_text json, instance *item, kp_error *error) {
    const pages_state *state = source->state;
    kp_text all = {0};
    KP_TRY(kp_json_follow(json, &state->path[0], &source->arena, &all, error));
    kp_json_walk spaces = {.rest = all};
    while (all.data != NULL && all.data[0] == '{' && kp_json_next(&spaces)) {
        kp_json_walk views = {.rest = spaces.value};
        while (spaces.value.data[0] == '{' && kp_json_next(&views)) {
            const kp_text space = kp_json_content(spaces.name, &source->arena);
            const kp_text view = kp_json_content(views.name, &source->arena);
            KP_TRY_ALLOC(space.data != NULL && view.data != NULL, error);
            if (kp_is_near_miss(up_to_slash(view), up_to_slash(state->path[2].name))) {
                item->near_miss =
                    kp_arena_printf(&source->arena, "properties[%.*s][%.*s]", (int)space.size,
                                    space.data, (int)view.size, view.data);
                KP_TRY_ALLOC(item->near_miss, error);
            }
        }
    }
    return KP_OK;
}

static kp_status add_instance(kp_source *source, kp_text json, instance item, kp_error *error) {
    pages_state *state = source->state;
    for (size_t index = 0; index < OWN_COUNT; index++) {
        const kp_json_path path = {NULL, kp_text_of(own_names[index])};
        KP_TRY(kp_json_follow(json, &path, &source->arena, &item.own[index], error));
    }
    kp_text type = {0};
    KP_TRY(kp_json_follow(json, &(kp_json_path){NULL, kp_text_of("instanceType")}, &source->arena,
                          &type, error));
    item.is_edge = type.data != NULL && kp_text_equal(type, kp_text_of("\"edge\""));
    KP_TRY(kp_json_follow(json, &state->path[2], &source->arena, &item.properties, error));
    KP_TRY(item.properties.data == NULL ? find_near_miss(source, json, &item, error) : KP_OK);
    kp_json_walk walk = {.rest = item.properties};
    while (item.properties.data != NULL && item.properties.data[0] == '{' && kp_json_next(&walk)) {
        const kp_text name = kp_json_content(walk.name, &source->arena);
        KP_TRY_ALLOC(name.data, error);
        size_t known = 0;
        while (known < state->names.count &&
               !kp_text_equal(name, kp_text_of(state->names.items[known]))) {
            known++;
        }
        if (known == state->names.count) {
            const char *kept = kp_arena_text(&source->arena, name);
            KP_TRY_ALLOC(kept != NULL && KP_PUSH(state->names, kept), error);
        }
    }
    KP_TRY_ALLOC(KP_PUSH(state->instances, item), error);
    return KP_OK;
}

static kp_status add_page(kp_source *source, const kp_batch *batch, size_t row, kp_error *error) {
    instance item = {.page = kp_batch_row(batch, row)};
    if (kp_column_is_null(batch->columns, row) || batch->columns->texts[row].data[0] != '[') {
        return KP_FAIL(error, KP_ERROR_DATA, "%s has a page without a list of 'items'; remove it",
                       kp_file_name(source, kp_row_file(item.page)));
    }
    pages_state *state = source->state;
    state->bytes += batch->columns->texts[row].size;
    KP_TRY(kp_in_memory_verify_size(source, state->bytes + state->instances.count * 2 * sizeof item,
                                    error));
    kp_json_walk walk = {.rest = batch->columns->texts[row]};
    walk.rest.data = kp_arena_text(&source->arena, walk.rest);
    KP_TRY_ALLOC(walk.rest.data, error);
    for (; kp_json_next(&walk); item.place++) {
        KP_TRY(add_instance(source, walk.value, item, error));
        source->file_rows[kp_row_file(item.page)]++;
    }
    return KP_OK;
}

static kp_status add_pages(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    kp_source *source = context;
    pages_state *state = source->state;
    kp_status status = KP_OK;
    (void)pthread_mutex_lock(&state->adding);
    for (size_t row = 0; status == KP_OK && row < batch->count; row++) {
        status = add_page(source, batch, row, error);
    }
    (void)pthread_mutex_unlock(&state->adding);
    return status;
}

static int order_by_place(const void *left, const void *right) {
    const instance *a = left;
    const instance *b = right;
    return a->page != b->page ? KP_ORDER(a->page, b->page) : KP_ORDER(a->place, b->place);
}

static int order_by_name(const void *left, const void *right) {
    const instance *a = left;
    const instance *b = right;
    /* A listing of another view says nothing of this one. */
    int order = KP_ORDER(a->properties.data != NULL, b->properties.data != NULL);
    order = order != 0 ? order : KP_ORDER(a->is_edge, b->is_edge);
    for (size_t index = 0; order == 0 && index < LAST_UPDATED; index++) {
        const kp_text none = kp_text_of("");
        order = kp_text_order(a->own[index].data != NULL ? &a->own[index] : &none,
                              b->own[index].data != NULL ? &b->own[index] : &none);
    }
    return order;
}

static long long time_of(const instance *item) {
    return item->own[LAST_UPDATED].data != NULL ? strtoll(item->own[LAST_UPDATED].data, NULL, 10)
                                                : 0;
}

static int order_by_version(const void *a, const void *b) {
    const int by_name = order_by_name(a, b);
    const int order = by_name != 0 ? by_name : KP_ORDER(time_of(a), time_of(b));
    return order != 0 ? order : order_by_place(a, b);
}

/* On instances in order by version. One that is listed only through a near miss of the view is
 * likely among the view's own, and would go unchecked. */
static kp_status refuse_near_misses(const kp_source *source, kp_error *error) {
    const pages_state *state = source->state;
    const instance *items = state->instances.items;
    for (size_t index = 0; index < state->instances.count; index++) {
        instance sought = items[index];
        sought.properties = kp_text_of("");
        if (sought.near_miss != NULL &&
            bsearch(&sought, items, state->instances.count, sizeof sought, order_by_name) == NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s: item %zu of a page has %s but not properties[%s][%s]; list the "
                           "instances through that view and version, or correct the view's file",
                           kp_file_name(source, kp_row_file(sought.page)), sought.place + 1,
                           sought.near_miss, state->path[1].name.data, state->path[2].name.data);
        }
    }
    return KP_OK;
}

/* Pages that were saved at different times may overlap. On instances in order by version. */
static void forget_earlier_versions(pages_state *state) {
    for (size_t index = 0; index + 1 < state->instances.count; index++) {
        instance *item = &state->instances.items[index];
        if (item->own[EXTERNAL_ID].data != NULL && order_by_name(item, item + 1) == 0) {
            *item = (instance){.page = item->page, .place = item->place};
        }
    }
    KP_SORT(state->instances, order_by_place);
}

static bool warn_of_other_views(const kp_source *source) {
    const pages_state *state = source->state;
    size_t count = 0;
    for (size_t index = 0; index < state->instances.count; index++) {
        count += state->instances.items[index].properties.data == NULL;
    }
    return count == 0 ||
           kp_notes_add(source->setup.warnings,
                        "%s: properties[%s][%s] is missing from %zu of the %zu items, which are "
                        "left out; list the instances through that view and version",
                        kp_source_name(source), state->path[1].name.data, state->path[2].name.data,
                        count, state->instances.count);
}

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    pages_state *state = source->state;
    const char *place =
        kp_arena_printf(&source->arena, "properties[%s][%s] of %s", state->path[1].name.data,
                        state->path[2].name.data, kp_source_name(source));
    size_t index = KP_NO_NAME;
    KP_TRY_ALLOC(place, error);
    const kp_names names = {state->names.items, state->names.count, place, NULL};
    KP_TRY(kp_names_match(names, kp_text_of(name), &index, error));
    if (index == KP_NO_NAME && state->instances.count > 0) {
        return KP_FAIL_UNKNOWN_NAME(names, name, error);
    }
    /* Without instances, any field will do. */
    *field = &state->fields[index != KP_NO_NAME ? index : 0];
    return KP_OK;
}

static bool list_columns(kp_source *source) {
    pages_state *state = source->state;
    const size_t count = state->names.count;
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, count);
    state->fields = KP_NEW(&source->arena, kp_field, count);
    if (columns == NULL || state->fields == NULL) {
        return false;
    }
    qsort((void *)(state->names.items + OWN_COUNT), count - OWN_COUNT, sizeof(const char *),
          kp_string_order);
    for (size_t index = 0; index < count; index++) {
        state->fields[index] =
            (kp_field){state->names.items[index], KP_KIND_TEXT, .notation = KP_NOTATION_JSON};
        columns[index] = &state->fields[index];
    }
    source->columns = columns;
    source->column_count = count;
    return true;
}

static void close_instances(kp_source *source) {
    pages_state *state = source->state;
    free(state->instances.items);
    free((void *)state->names.items);
}

static bool take_over(kp_source *source, const kp_source *pages, const char *space,
                      const char *view) {
    static const kp_source_methods methods = {.find = find_field,
                                              .find_typed = kp_in_memory_find_typed,
                                              .read = kp_in_memory_read,
                                              .close = close_instances};
    *source = (kp_source){.container = pages->container, .setup = pages->setup};
    pages_state *state = KP_NEW(&source->arena, pages_state, 1);
    const char **files = KP_NEW(&source->arena, const char *, pages->file_count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, pages->file_count);
    if (state == NULL || files == NULL || source->file_rows == NULL) {
        return false;
    }
    *state = (pages_state){.in_memory.cell = read_cell,
                           .path = {{NULL, kp_text_of("properties")},
                                    {&state->path[0], kp_text_of(space)},
                                    {&state->path[1], kp_text_of(view)}},
                           .adding = PTHREAD_MUTEX_INITIALIZER};
    source->methods = &methods;
    source->state = state;
    source->files = files;
    source->file_count = pages->file_count;
    bool copied = true;
    for (size_t file = 0; copied && file < pages->file_count; file++) {
        files[file] = kp_arena_string(&source->arena, pages->files[file]);
        copied = files[file] != NULL;
    }
    for (size_t index = 0; copied && index < OWN_COUNT; index++) {
        copied = KP_PUSH(state->names, own_names[index]);
    }
    return copied;
}

kp_status kp_pages_open(kp_source *pages, const char *space, const char *view,
                        kp_source **instances, kp_error *error) {
    kp_source *source = *instances = calloc(1, sizeof *source);
    KP_TRY_ALLOC(source != NULL && take_over(source, pages, space, view), error);
    kp_selection items = {.form = KP_FORM_WRITTEN};
    KP_TRY(pages->methods->find(pages, "items", &items.field, error));
    KP_TRY(pages->methods->read(pages, &(kp_read){&items, 1, NULL, add_pages, source}, error));
    pages_state *state = source->state;
    KP_SORT(state->instances, order_by_version);
    KP_TRY(refuse_near_misses(source, error));
    KP_TRY_ALLOC(warn_of_other_views(source), error);
    forget_earlier_versions(state);
    KP_TRY_ALLOC(list_columns(source), error);
    return KP_OK;
}
