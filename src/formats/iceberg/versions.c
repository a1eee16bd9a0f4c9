/* Only a catalog knows for sure which metadata is current. A folder also holds that of failed
 * commits, and of an earlier table of the same name. So the highest number is taken only when no
 * other file has it, and no file outside its history was written later. */
#include "formats/iceberg/versions.h"

#include "formats/iceberg/metadata.h"

#include <fnmatch.h>
#include <inttypes.h>

#define DIGITS "0123456789"

static const char hint_name[] = "version-hint.text";

typedef struct version {
    const char *address;
    uint64_t number;
    bool is_in_history;
} version;

typedef struct folder {
    kp_lake_storage *storage;
    KP_VECTOR(version) versions; /* by number */
    const char *hint;            /* or NULL */
    kp_error *error;
} folder;

static uint64_t leading_number(const char *name) {
    return strtoull(name + (name[0] == 'v'), NULL, 10);
}

/* Some catalogs name a file by a UUID alone. */
static bool has_number(const char *name) {
    const char *number = name + (name[0] == 'v');
    const size_t digits = strspn(number, DIGITS);
    return digits > 0 && (number[digits] == '-' || (name[0] == 'v' && number[digits] == '.')) &&
           strcspn(name, ".") != strlen("00000000-0000-0000-0000-000000000000");
}

static uint64_t number_of(const char *name) {
    return has_number(name) ? leading_number(name) : 0;
}

static bool has_ending(const char *name) {
    return fnmatch(KP_ICEBERG_METADATA_NAME, name, FNM_PERIOD) == 0 &&
           (kp_ends_with(name, ".metadata.json") || kp_ends_with(name, ".metadata.json.gz"));
}

bool kp_iceberg_is_named_as_metadata(const char *path, bool is_in_table) {
    return has_ending(kp_base_name(path)) && (is_in_table || has_number(kp_base_name(path)));
}

static bool is_wanted(const char *name, bool is_folder) {
    return !is_folder && (has_ending(name) || strcmp(name, hint_name) == 0);
}

static int version_order(const void *first, const void *second) {
    const version *a = first;
    const version *b = second;
    return a->number != b->number ? KP_ORDER(a->number, b->number) : strcmp(a->address, b->address);
}

static kp_status list_versions(folder *own) {
    kp_paths files = {0};
    kp_status status =
        kp_lake_list(own->storage, KP_ICEBERG_METADATA, is_wanted, &files, own->error);
    own->versions.count = 0;
    for (size_t index = 0; status == KP_OK && index < files.count; index++) {
        const char *name = kp_base_name(files.items[index]);
        if (strcmp(name, hint_name) == 0) {
            own->hint = files.items[index];
        } else if (!KP_PUSH(own->versions, (version){files.items[index], number_of(name), false})) {
            status = KP_FAIL_MEMORY(own->error);
        }
    }
    free((void *)files.items);
    KP_SORT(own->versions, version_order);
    return status;
}

kp_status kp_iceberg_has_versions(kp_lake_storage *storage, bool *has_versions, kp_error *error) {
    folder own = {.storage = storage, .error = error};
    const kp_status status = list_versions(&own);
    /* A hint alone shows a table that has lost its metadata. */
    *has_versions = own.versions.count > 0 || own.hint != NULL;
    free(own.versions.items);
    return status;
}

static const version *last_of(const folder *own) {
    return &own->versions.items[own->versions.count - 1];
}

/* Writers replace the hint after a commit, so it may be behind or unreadable, but never ahead. */
static kp_status heed_hint(folder *own) {
    char hint[NAME_MAX + 1] = "";
    if (own->hint != NULL &&
        kp_lake_storage_open(own->storage, &own->hint, 1, 0, own->error) == KP_OK) {
        (void)!fread(hint, 1, NAME_MAX, own->storage->stream);
    }
    const uint64_t hinted = leading_number(hint);
    /* A writer may have committed since the listing. */
    KP_TRY(own->versions.count > 0 && hinted > last_of(own)->number ? list_versions(own) : KP_OK);
    return own->versions.count > 0 && hinted <= last_of(own)->number
               ? KP_OK
               : KP_LAKE_DAMAGED(own->error, "it lacks the metadata file of version %" PRIu64,
                                 hinted);
}

#define FAIL_IN_DOUBT(error, format, ...)                                                         \
    KP_FAIL(error, KP_ERROR_USAGE,                                                                \
            "its folder doesn't tell which version is current, since " format "; name the table " \
            "by its metadata file, or by its REST catalog",                                       \
            __VA_ARGS__)

static void mark_history(folder *own, const json_t *metadata) {
    const json_t *log = json_object_get(metadata, "metadata-log");
    version *versions = own->versions.items;
    versions[own->versions.count - 1].is_in_history = true;
    for (size_t index = 0; index < json_array_size(log); index++) {
        const char *path = kp_lake_text(json_array_get(log, index), "metadata-file").data;
        const char *name = kp_base_name(path != NULL ? path : "");
        const uint64_t number = number_of(name);
        for (size_t place = KP_BISECT(at, own->versions.count, versions[at].number < number);
             place < own->versions.count && versions[place].number == number; place++) {
            versions[place].is_in_history |=
                strcmp(kp_base_name(versions[place].address), name) == 0;
        }
    }
}

/* The log keeps only the last versions. Of a plain run of older ones, the ends speak for all. */
static bool is_within_run(const folder *own, size_t place) {
    const version *at = &own->versions.items[place];
    return place > 0 && !at[1].is_in_history && at[-1].number + 1 == at->number &&
           at->number + 1 == at[1].number;
}

static json_int_t time_of(const json_t *metadata) {
    return json_integer_value(json_object_get(metadata, "last-updated-ms"));
}

static kp_status vet_rivals(folder *own, const json_t *metadata) {
    mark_history(own, metadata);
    /* Hadoop writes a commit to UUID.metadata.json, and then renames it. */
    const bool is_hadoops = kp_base_name(last_of(own)->address)[0] == 'v';
    for (size_t place = 0; place < own->versions.count; place++) {
        const version *rival = &own->versions.items[place];
        if (rival->is_in_history || is_within_run(own, place) ||
            (is_hadoops && !has_number(kp_base_name(rival->address)))) {
            continue;
        }
        json_t *other = NULL;
        const kp_status status = kp_iceberg_load(own->storage, rival->address, &other, own->error);
        const bool is_later = time_of(other) >= time_of(metadata);
        json_decref(other);
        /* One that is cut short was never committed. */
        KP_TRY(status == KP_ERROR_DATA ? KP_OK : status);
        if (is_later) {
            return FAIL_IN_DOUBT(own->error, "%s is no older than %s, and not in its history",
                                 kp_base_name(rival->address), kp_base_name(last_of(own)->address));
        }
    }
    return KP_OK;
}

static kp_text without_slash(kp_text path) {
    path.size -= path.size > 0 && path.data[path.size - 1] == '/';
    return path;
}

bool kp_iceberg_keeps_metadata_elsewhere(const json_t *metadata) {
    const kp_text path =
        without_slash(kp_lake_text(json_object_get(metadata, "properties"), "write.metadata.path"));
    const kp_text table = without_slash(kp_lake_text(metadata, "location"));
    return path.data != NULL &&
           !(table.data != NULL && path.size > table.size &&
             memcmp(path.data, table.data, table.size) == 0 &&
             kp_text_equal((kp_text){path.data + table.size, path.size - table.size},
                           without_slash(kp_text_of(KP_ICEBERG_METADATA))));
}

static kp_status load_last(folder *own, json_t **metadata) {
    KP_TRY(list_versions(own));
    KP_TRY(heed_hint(own));
    const version *last = last_of(own);
    const char *name = kp_base_name(last->address);
    if (own->versions.count > 1 && last[-1].number == last->number) {
        return FAIL_IN_DOUBT(own->error, "%s and %s have one number, or none",
                             kp_base_name(last[-1].address), name);
    }
    KP_TRY(kp_iceberg_load(own->storage, last->address, metadata, own->error));
    return kp_iceberg_keeps_metadata_elsewhere(*metadata)
               ? FAIL_IN_DOUBT(own->error, "%s sends later ones to its write.metadata.path", name)
               : vet_rivals(own, *metadata);
}

kp_status kp_iceberg_load_current(kp_lake_storage *storage, json_t **metadata, kp_error *error) {
    folder own = {.storage = storage, .error = error};
    const kp_status status = load_last(&own, metadata);
    free(own.versions.items);
    return status;
}
