#include "formats/iceberg/rest_catalog.h"

#include "base/text_index.h"
#include "formats/iceberg/rest_session.h"
#include "io/url.h"

typedef struct space {
    const char *name; /* as a table's name starts, with its dot */
    const char *path; /* its levels, escaped */
} space;

typedef struct listing {
    kp_rest_session session;
    kp_arena *arena;
    KP_VECTOR(space) spaces; /* those found so far */
    kp_text_index seen;      /* their names, and the paths of the pages that were asked for */
    kp_paths tables;
    kp_error *error;
} listing;

typedef kp_status (*item_fn)(listing *own, space parent, const json_t *item);

static kp_status fail_to_list(kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "its catalog's listing is malformed, or repeats a page");
}

static void add_part(kp_buffer *name, const json_t *part) {
    const kp_text text = {json_string_value(part), json_string_length(part)};
    if (strpbrk(text.data, ".`") != NULL) {
        kp_buffer_add_quoted(name, text, '`');
    } else {
        kp_buffer_add(name, text.data);
    }
}

/* Sets `is_new` unless the text was noted before. */
static kp_status note(listing *own, const char *text, bool *is_new) {
    size_t *place = text != NULL ? kp_text_index_at(&own->seen, kp_text_of(text)) : NULL;
    KP_TRY_ALLOC(place, own->error);
    *is_new = *place == KP_NOT_INDEXED;
    *place = 0;
    return KP_OK;
}

/* A catalog with no nesting answers for any parent with its top level again. */
static kp_status take_space(listing *own, space parent, const json_t *levels) {
    (void)parent;
    bool is_sound = json_array_size(levels) > 0;
    kp_buffer name = {0};
    kp_buffer path = {0};
    for (size_t index = 0; is_sound && index < json_array_size(levels); index++) {
        const json_t *level = json_array_get(levels, index);
        is_sound = json_is_string(level);
        if (is_sound) {
            add_part(&name, level);
            kp_buffer_add(&name, ".");
            kp_buffer_add(&path, index > 0 ? own->session.separator : "");
            kp_url_add_escaped(&path, kp_text_of(json_string_value(level)), "");
        }
    }
    const space made = {kp_arena_take(own->arena, &name), kp_arena_take(own->arena, &path)};
    bool is_new = false;
    KP_TRY(is_sound ? note(own, made.name, &is_new) : fail_to_list(own->error));
    KP_TRY_ALLOC(made.path != NULL && (!is_new || KP_PUSH(own->spaces, made)), own->error);
    return KP_OK;
}

static kp_status take_table(listing *own, space parent, const json_t *identifier) {
    const json_t *part = json_object_get(identifier, "name");
    if (!json_is_string(part)) {
        return fail_to_list(own->error);
    }
    kp_buffer text = {0};
    kp_buffer_add(&text, parent.name);
    add_part(&text, part);
    const char *name = kp_arena_take(own->arena, &text);
    KP_TRY_ALLOC(name != NULL && KP_PUSH(own->tables, name), own->error);
    return KP_OK;
}

/* Sets `next` to the path of the page after this one, or to NULL. */
static kp_status take_page(listing *own, space parent, const char *first, const json_t *page,
                           const char *member, item_fn take, const char **next) {
    const json_t *items = json_object_get(page, member);
    for (size_t index = 0; index < json_array_size(items); index++) {
        KP_TRY(take(own, parent, json_array_get(items, index)));
    }
    const kp_text token = kp_lake_text(page, "next-page-token");
    *next = NULL;
    if (token.size == 0) {
        return KP_OK;
    }
    kp_buffer path = {0};
    kp_buffer_printf(&path, "%s%cpageToken=", first, strchr(first, '?') != NULL ? '&' : '?');
    kp_url_add_escaped(&path, token, "");
    *next = kp_arena_take(own->arena, &path);
    bool is_new = false;
    KP_TRY(note(own, *next, &is_new));
    return is_new ? KP_OK : fail_to_list(own->error);
}

static kp_status take_pages(listing *own, space parent, const char *first, const char *member,
                            item_fn take) {
    KP_TRY_ALLOC(first, own->error);
    for (const char *next = first; next != NULL;) {
        kp_buffer path = {0};
        kp_buffer_add(&path, next);
        json_t *page = NULL;
        kp_status status = kp_rest_get(&own->session, &path, &page, own->error);
        status =
            status == KP_OK ? take_page(own, parent, first, page, member, take, &next) : status;
        json_decref(page);
        KP_TRY(status);
    }
    return KP_OK;
}

static kp_status list_all(listing *own) {
    KP_TRY(take_pages(own, (space){0}, "namespaces", "namespaces", take_space));
    for (size_t index = 0; index < own->spaces.count; index++) {
        const space at = own->spaces.items[index];
        KP_TRY(take_pages(own, at, kp_arena_printf(own->arena, "namespaces/%s/tables", at.path),
                          "identifiers", take_table));
        KP_TRY(take_pages(own, at, kp_arena_printf(own->arena, "namespaces?parent=%s", at.path),
                          "namespaces", take_space));
    }
    return KP_OK;
}

kp_status kp_rest_catalog_list(kp_source *source, const char *url, kp_strings *names,
                               kp_error *error) {
    listing own = {.arena = &source->arena, .error = error};
    kp_status status = kp_rest_session_open(source, url, own.arena, &own.session, error);
    status = status == KP_OK ? list_all(&own) : status;
    *names =
        (kp_strings){KP_COPY(own.arena, own.tables.items, own.tables.count, 0), own.tables.count};
    free((void *)own.tables.items);
    free(own.spaces.items);
    json_decref(own.session.configuration);
    kp_text_index_free(&own.seen);
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't list the URL's tables: ");
    }
    KP_TRY(status);
    KP_TRY_ALLOC(names->items, error);
    return KP_OK;
}
