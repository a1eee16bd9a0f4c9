#include "source/found_files.h"

#include "model/address.h"
#include "source/archives.h"
#include "source/files.h"
#include "source/foreign.h"
#include "source/table_formats.h"

#include <limits.h>
#include <sys/stat.h>

/* With its folder resolved, so that a.csv and ./a.csv are one. A link to a file is a file of its
 * own, as in stores that keep equal files once. NULL when out of memory. */
static const char *with_real_folder(kp_source *source, const char *path) {
    kp_arena *arena = &source->arena;
    const kp_archive *holder = kp_archive_holding(source, path);
    const char *file = holder != NULL ? holder->outermost->path : path;
    const char *name = path + (kp_base_name(file) - file);
    const char *folder = kp_arena_printf(arena, "%.*s.", (int)(name - path), path);
    char real[PATH_MAX];
    if (folder == NULL) {
        return NULL;
    }
    return kp_is_url(path) || strcmp(path, "-") == 0 || realpath(folder, real) == NULL
               ? path
               : kp_arena_printf(arena, "%s/%s", real, name);
}

typedef struct named_file {
    const char *real; /* first, for kp_string_order */
    const char *given;
} named_file;

/* Every row of a file that is read twice would be a duplicate. */
static kp_status refuse_repeats(kp_source *source, const kp_paths *found, kp_error *error) {
    kp_arena *arena = &source->arena;
    const size_t count = found->count;
    const bool may_differ_in_spelling = source->container->path_count > 1;
    named_file *sorted = KP_NEW(arena, named_file, count);
    KP_TRY_ALLOC(sorted, error);
    for (size_t index = 0; index < count; index++) {
        const char *path = found->items[index];
        sorted[index] =
            (named_file){may_differ_in_spelling ? with_real_folder(source, path) : path, path};
        KP_TRY_ALLOC(sorted[index].real, error);
    }
    qsort(sorted, count, sizeof *sorted, kp_string_order);
    for (size_t index = 1; index < count; index++) {
        if (strcmp(sorted[index - 1].real, sorted[index].real) == 0) {
            const char *name = kp_address_shown(sorted[index].given, arena);
            KP_TRY_ALLOC(name, error);
            return KP_FAIL(error, KP_ERROR_USAGE, "%s is in the data twice; name each file once",
                           name);
        }
    }
    return KP_OK;
}

/* What tells a file from others, however it was named. One workbook or document may hold both the
 * batch and its history. NULL when out of memory. */
static const char *identity_of(kp_source *source, const char *address) {
    const kp_container *container = source->container;
    const char *real = with_real_folder(source, address);
    return real != NULL ? kp_arena_printf(&source->arena, "%s\n%s\n%s", real,
                                          container->sheet != NULL ? container->sheet : "",
                                          container->records != NULL ? container->records : "")
                        : NULL;
}

/* Leaves `found` NULL when none of the `addresses` is in the batch. */
static kp_status find_in_batch(kp_source *source, const char *const *addresses, size_t count,
                               const bool **found, kp_error *error) {
    kp_source *batch = source->setup.batch;
    *found = NULL;
    if (batch == NULL || batch->addresses == NULL || addresses == NULL ||
        kp_format_has(batch->format, KP_IS_IN_MEMORY) ||
        kp_format_has(source->format, KP_IS_IN_MEMORY)) {
        return KP_OK;
    }
    /* Resolving a folder takes a call for each of its parts, so names are compared first. */
    kp_text_index names = {0};
    kp_text_index identities = {0};
    bool *is_in_batch = KP_NEW(&source->arena, bool, count);
    bool is_sought = is_in_batch != NULL;
    for (size_t file = 0; is_sought && file < batch->file_count; file++) {
        const char *identity = identity_of(batch, batch->addresses[file]);
        is_sought = identity != NULL && kp_text_index_add(&identities, kp_text_of(identity), 0) &&
                    kp_text_index_add(&names, kp_text_of(kp_base_name(batch->addresses[file])), 0);
    }
    for (size_t file = 0; is_sought && file < count; file++) {
        if (strcmp(addresses[file], "-") != 0 &&
            kp_text_index_find(&names, kp_text_of(kp_base_name(addresses[file]))) == 0) {
            const char *identity = identity_of(source, addresses[file]);
            is_sought = identity != NULL;
            is_in_batch[file] =
                is_sought && kp_text_index_find(&identities, kp_text_of(identity)) == 0;
            *found = is_in_batch[file] ? is_in_batch : *found;
        }
    }
    kp_text_index_free(&names);
    kp_text_index_free(&identities);
    KP_TRY_ALLOC(is_sought, error);
    if (*found != NULL && memchr(*found, false, count) == NULL) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the history %s has no files but those of the batch; name other history, "
                       "or check a first batch without any",
                       kp_source_name(source));
    }
    return KP_OK;
}

kp_status kp_files_in_batch(kp_source *source, const bool **is_in_batch, kp_error *error) {
    return find_in_batch(source, source->addresses, source->file_count, is_in_batch, error);
}

kp_status kp_files_leave_out_batch(kp_source *source, kp_paths *found, kp_error *error) {
    const bool *is_in_batch = NULL;
    KP_TRY(find_in_batch(source, (const char *const *)found->items, found->count, &is_in_batch,
                         error));
    size_t kept = 0;
    for (size_t index = 0; index < found->count; index++) {
        found->items[kept] = found->items[index];
        kept += is_in_batch == NULL || !is_in_batch[index];
    }
    found->count = kept;
    return KP_OK;
}

kp_status kp_files_choose_format(const kp_source *source, const kp_input_format **format,
                                 kp_error *error) {
    *format = source->container->format;
    if (*format != NULL) {
        return KP_OK;
    }
    for (size_t index = 0; index < source->file_count; index++) {
        const char *path = source->files[index];
        const kp_input_format *own = kp_format_by_name(path);
        struct stat facts;
        if (own == NULL && strcmp(path, "-") != 0 &&
            !kp_ends_with(path, kp_input_formats[0]->other_ending) &&
            (kp_is_url(path) || kp_archive_holding(source, path) != NULL ||
             (stat(path, &facts) == 0 && S_ISREG(facts.st_mode)))) {
            KP_TRY(kp_refuse_foreign_file(path, source->setup.roots, error));
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the name of %s doesn't tell its format; give --input-format %s "
                           "(`format` in a check file)",
                           path, kp_any_of_formats(kp_format_names()).text);
        }
        own = own != NULL ? own : kp_input_formats[0];
        if (index > 0 && own != *format) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s is %s but %s is %s, and one container has one format; choose with "
                           "a pattern or --exclude, or check them apart",
                           source->files[0], (*format)->title, path, own->title);
        }
        *format = own;
    }
    return KP_OK;
}

kp_status kp_files_publish(kp_source *source, const kp_paths *found, kp_error *error) {
    const size_t count = found->count;
    if (count == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s has no files that are not excluded, or that a stream has committed; "
                       "check the path and --exclude",
                       source->container->name);
    }
    if (count > KP_MAX_FILES) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s has %zu files; the limit is %d",
                       source->container->name, count, KP_MAX_FILES);
    }
    KP_TRY(refuse_repeats(source, found, error));
    for (size_t index = 0; index < count; index++) {
        const char *path = found->items[index];
        KP_TRY(kp_archive_holding(source, path) == NULL
                   ? kp_roots_admit(source->setup.roots, path, error)
                   : KP_OK);
    }
    const char **files = KP_NEW(&source->arena, const char *, count);
    const char **addresses = KP_NEW(&source->arena, const char *, count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, count);
    KP_TRY_ALLOC(files && addresses && source->file_rows, error);
    for (size_t index = 0; index < count; index++) {
        addresses[index] = found->items[index];
        files[index] = kp_archive_holding(source, addresses[index]) != NULL
                           ? addresses[index]
                           : kp_address_shown(addresses[index], &source->arena);
        KP_TRY_ALLOC(files[index], error);
    }
    source->files = files;
    source->addresses = addresses;
    source->file_count = count;
    /* One file that is named by itself may lie in a table. */
    if (count > 1 || strcmp(files[0], source->container->paths[0]) != 0) {
        KP_TRY(kp_refuse_archived_tables(source, error));
    }
    return kp_refuse_table_formats(source, error);
}
