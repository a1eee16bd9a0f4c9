#include "source/objects/listing.h"

#include "duckdb/database.h"
#include "source/objects/access.h"

#include <fnmatch.h>

enum { LONGEST_NAME = 1024 }; /* S3's limit on a whole key */

typedef struct gathering {
    kp_arena *arena;
    kp_paths *objects;
} gathering;

static kp_status take_object(void *context, const kp_text *cells, kp_error *error) {
    const gathering *own = context;
    /* Consoles mark a folder with an empty object. */
    if (cells[0].data[cells[0].size - 1] != '/') {
        const char *address = kp_arena_text(own->arena, cells[0]);
        KP_TRY_ALLOC(address != NULL && KP_PUSH(*own->objects, address), error);
    }
    return KP_OK;
}

kp_status kp_objects_list(kp_source *source, const char *start, kp_paths *objects,
                          kp_error *error) {
    KP_TRY(kp_source_poll(source, error));
    KP_TRY(kp_objects_connect(source, start, error));
    const kp_text plain = {start, strcspn(start, "*?[{\\")};
    const bool is_folder = start[plain.size - 1] == '/';
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SET s3_url_compatibility_mode = false; SELECT DISTINCT file FROM glob([");
    kp_sql_add_string(&sql, plain);
    if (!is_folder) {
        kp_buffer_add(&sql, " || '*', ");
        kp_sql_add_string(&sql, plain);
    }
    kp_buffer_add(&sql, is_folder ? " || '**'])" : " || '*/**'])");
    const kp_status status =
        kp_database_query(source->database, kp_buffer_string(&sql), take_object,
                          &(gathering){&source->arena, objects}, error);
    kp_buffer_free(&sql);
    KP_TRY(kp_database_run(source->database, "SET s3_url_compatibility_mode = true", error));
    if (status != KP_OK) {
        kp_error_prefix(error, "can't list %s: ", start);
    }
    KP_SORT(*objects, kp_walk_order);
    return status;
}

/* The first object that is not before the address. */
static size_t place_of(const kp_paths *objects, const char *address) {
    return KP_BISECT(at, objects->count, kp_walk_order(&objects->items[at], &address) < 0);
}

/* What follows the folder and its slash in the object at this place, or NULL. */
static const char *within(const kp_paths *objects, size_t place, const char *folder) {
    const size_t size = strlen(folder) - kp_ends_with(folder, "/");
    const char *address = place < objects->count ? objects->items[place] : "";
    return strncmp(address, folder, size) == 0 && address[size] == '/' ? address + size + 1 : NULL;
}

/* An object may have the name of a folder too. */
static size_t first_within(const kp_paths *objects, const char *folder) {
    const size_t place = place_of(objects, folder);
    return place + (place < objects->count && strcmp(objects->items[place], folder) == 0);
}

bool kp_objects_have(const kp_paths *objects, const char *address, bool as_folder) {
    const size_t first = first_within(objects, address);
    return as_folder ? within(objects, first, address) != NULL : first > place_of(objects, address);
}

static bool is_wanted(const char *rest, kp_entry_filter wanted) {
    for (const char *slash; (slash = strchr(rest, '/')) != NULL; rest = slash + 1) {
        char name[LONGEST_NAME + 1];
        (void)snprintf(name, sizeof name, "%.*s", (int)(slash - rest), rest);
        if (!wanted(name, true)) {
            return false;
        }
    }
    return wanted(rest, false);
}

bool kp_objects_below(const kp_paths *objects, const char *folder, kp_entry_filter wanted,
                      kp_paths *paths) {
    const char *rest = NULL;
    for (size_t place = first_within(objects, folder);
         (rest = within(objects, place, folder)) != NULL; place++) {
        if (is_wanted(rest, wanted) && !KP_PUSH(*paths, objects->items[place])) {
            return false;
        }
    }
    return true;
}

/* The start of the address that has as many parts as the pattern, with any slash after it. */
static kp_text cut_like(const char *address, kp_text pattern) {
    const char *end = address + strcspn(address, "/");
    for (size_t at = 0; at < pattern.size && *end != '\0'; at++) {
        end += pattern.data[at] == '/' ? 1 + strcspn(end + 1, "/") : 0;
    }
    return (kp_text){address, (size_t)(end - address) + (*end == '/')};
}

bool kp_objects_match(const kp_paths *objects, const char *pattern, kp_arena *arena,
                      kp_paths *matches) {
    const bool wants_folders = kp_ends_with(pattern, "/");
    const kp_text parts = {pattern, strlen(pattern) - wants_folders};
    const char *bare = kp_arena_text(arena, parts);
    kp_text last = {0};
    for (size_t place = 0; bare != NULL && place < objects->count; place++) {
        const kp_text cut = cut_like(objects->items[place], parts);
        const bool is_folder = cut.data[cut.size - 1] == '/';
        if (kp_text_equal(cut, last) || (wants_folders && !is_folder)) {
            continue;
        }
        last = cut;
        char *path = kp_arena_text(arena, cut);
        if (path == NULL) {
            return false;
        }
        path[cut.size - is_folder] = '\0';
        const bool is_match = fnmatch(bare, path, FNM_PATHNAME | FNM_PERIOD) == 0;
        path[cut.size - 1] = cut.data[cut.size - 1];
        if (is_match && !KP_PUSH(*matches, path)) {
            return false;
        }
    }
    return bare != NULL;
}
