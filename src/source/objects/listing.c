#include "source/objects/listing.h"

#include "source/objects/connection.h"

#include <fnmatch.h>

enum { LONGEST_NAME = 1024 }; /* S3's limit on a whole key */

typedef struct gathering {
    kp_connection *connection;
    kp_text bucket; /* from s3:// to the slash after it */
    kp_buffer address;
    kp_paths *objects;
} gathering;

static kp_status take_object(void *context, const kp_s3_entry *entry, kp_error *error) {
    gathering *own = context;
    kp_connection *connection = own->connection;
    /* Consoles mark a folder with an empty object. */
    if (kp_ends_with(entry->key, "/")) {
        return KP_OK;
    }
    own->address.size = 0;
    kp_buffer_append(&own->address, own->bucket.data, own->bucket.size);
    kp_buffer_add(&own->address, entry->key);
    const char *address = kp_buffer_string(&own->address);
    kp_object *object = address != NULL ? kp_object_at(connection, address) : NULL;
    KP_TRY_ALLOC(object != NULL && KP_PUSH(*own->objects, object->address), error);
    /* A server that takes no notice of tokens would go on for ever. */
    if (object->listing == connection->listings) {
        return KP_FAIL(error, KP_ERROR_DATA, "has an object twice");
    }
    object->listing = connection->listings;
    if (!object->is_open && object->probe == NULL) {
        const bool has_etag =
            entry->etag != NULL && strspn(entry->etag, "\"") < strlen(entry->etag);
        object->size = entry->size;
        object->etag = has_etag ? kp_arena_string(&connection->arena, entry->etag) : NULL;
        KP_TRY_ALLOC(object->etag != NULL || !has_etag, error);
    }
    return KP_OK;
}

static kp_text plain_part(const char *start) {
    return (kp_text){start, strcspn(start, "*?[{\\")};
}

bool kp_listing_covers(const char *start, const char *address) {
    return strncmp(address, start, plain_part(start).size) == 0;
}

/* Takes the call that is under way, if the listing was expected. */
static kp_status start_listing(kp_connection *connection, const char *start, kp_http_call **first,
                               kp_error *error) {
    for (size_t index = 0; index < connection->expected.count; index++) {
        kp_expected_listing *own = &connection->expected.items[index];
        if (strcmp(own->start, start) == 0) {
            *first = own->first;
            *own = connection->expected.items[--connection->expected.count];
            return KP_OK;
        }
    }
    return kp_s3_list_start(connection->s3, connection->http, plain_part(start), first, error);
}

kp_status kp_objects_expect_listing(kp_source *source, const char *start, kp_error *error) {
    KP_TRY(kp_objects_connect(source, start, error));
    kp_connection *connection = source->connection;
    kp_expected_listing made = {kp_arena_string(&connection->arena, start), NULL};
    KP_TRY_ALLOC(made.start && KP_RESERVE(connection->expected, connection->expected.count + 1),
                 error);
    KP_TRY(start_listing(connection, start, &made.first, error));
    connection->expected.items[connection->expected.count++] = made;
    return KP_OK;
}

kp_status kp_objects_list(kp_source *source, const char *start, kp_paths *objects,
                          kp_error *error) {
    KP_TRY(kp_objects_connect(source, start, error));
    kp_connection *connection = source->connection;
    connection->refusal = 0;
    connection->listings++;
    const size_t bucket_size = strlen("s3://") + strcspn(start + strlen("s3://"), "/") + 1;
    gathering own = {connection, {start, bucket_size}, .objects = objects};
    kp_http_call *first = NULL;
    kp_status status = start_listing(connection, start, &first, error);
    if (status == KP_OK) {
        status = kp_s3_list(connection->s3, connection->http, plain_part(start), first, take_object,
                            &own, &connection->refusal, error);
    }
    kp_buffer_free(&own.address);
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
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

/* Uploaders that join paths write keys such as t/./a.csv. That is no hidden folder. */
static bool is_wanted(const char *rest, kp_entry_filter wanted) {
    for (const char *slash; (slash = strchr(rest, '/')) != NULL; rest = slash + 1) {
        char name[LONGEST_NAME + 1];
        (void)snprintf(name, sizeof name, "%.*s", (int)(slash - rest), rest);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !wanted(name, true)) {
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
