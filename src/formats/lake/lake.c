#include "formats/lake/lake.h"

#include "formats/parquet/parquet.h"
#include "model/address.h"

kp_status kp_lake_path(kp_source *source, const kp_lake_format *lake, const char **path,
                       kp_error *error) {
    const kp_container *container = source->container;
    const bool is_asked = container->format == lake->format;
    *path = NULL;
    if (is_asked && container->path_count != 1) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s table is checked alone; %s",
                       lake->format->layout->name, lake->advice);
    }
    if (!is_asked && (container->format != NULL || container->path_count != 1)) {
        return KP_OK;
    }
    const char *given = container->paths[0];
    KP_TRY(kp_roots_admit(source->setup.roots, given, error));
    KP_TRY(kp_is_url(given) ? kp_address_of(given, &source->arena, &given, error) : KP_OK);
    kp_text plain = kp_text_of(given);
    while (plain.size > 1 && given[plain.size - 1] == '/' && !kp_url_is_on_web(given)) {
        plain.size--;
    }
    *path = kp_arena_text(&source->arena, plain);
    KP_TRY_ALLOC(*path, error);
    return KP_OK;
}

kp_status kp_lake_find_folder(kp_source *source, const kp_lake_format *lake, const char *path,
                              kp_error *error) {
    const bool is_asked = source->container->format == lake->format;
    /* Listing a bucket takes a right that reading one object doesn't. */
    const bool may_be_table =
        is_asked || (kp_format_by_name(path) == NULL && strpbrk(path, "*?[{") == NULL);
    bool is_table = false;
    if (!kp_is_url(path) || (kp_is_s3(path) && may_be_table)) {
        kp_lake_storage storage = {.source = source, .folder = path};
        const kp_status status = lake->is_table(&storage, &is_table, error);
        kp_lake_storage_close(&storage);
        KP_TRY(status);
    }
    source->title = is_table ? path : NULL;
    if (!is_asked || is_table) {
        return KP_OK;
    }
    path = kp_url_shown(path, &source->arena);
    KP_TRY_ALLOC(path, error);
    return KP_FAIL(error, KP_ERROR_USAGE, "%s is not %s table; %s", path,
                   lake->format->layout->name, lake->advice);
}

kp_status kp_lake_open(kp_source *source, const kp_lake_format *lake, kp_error *error) {
    kp_lake_storage storage = {
        .source = source, .folder = source->title, .is_remote = kp_is_s3(source->title)};
    kp_parquet_table table = {0};
    kp_status status = lake->read(&storage, &table, error);
    kp_lake_storage_close(&storage);
    status = status == KP_OK ? kp_parquet_open_table(source, &table, error) : status;
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't read the %s table %s: ", lake->format->title, source->title);
    }
    return status;
}

static bool is_hudi_file(const char *name, bool is_folder) {
    return !is_folder && strcmp(name, "hoodie.properties") == 0;
}

static kp_status doubt_hudi(kp_lake_storage *storage, kp_error *error) {
    const kp_source *source = storage->source;
    kp_paths signs = {0};
    const kp_status status = kp_lake_list(storage, "/.hoodie/", is_hudi_file, &signs, error);
    free((void *)signs.items);
    return status != KP_OK || signs.count == 0
               ? status
               : kp_doubts_add(source->setup.doubts, (kp_doubt){0}, error,
                               "%s is both %s and a Hudi table, and keyproof can't read Hudi's "
                               "rows, which may be newer; if they are not, give --input-format %s "
                               "(`format` in a check file)",
                               source->title, source->format->layout->name,
                               source->format->names[0]);
}

kp_status kp_lake_doubt_format(kp_lake_storage *storage, const char *copies, kp_error *error) {
    kp_source *source = storage->source;
    const kp_input_format *own = source->format;
    const char *folder = source->title;
    kp_container other = *source->container;
    if (other.format != NULL || other.snapshot != NULL) {
        return KP_OK;
    }
    const kp_input_format *const *at = kp_input_formats;
    /* Those before its own have looked already, and found nothing. */
    while (*at++ != own) {
    }
    for (; *at != NULL; at++) {
        other.format = *at;
        if ((*at)->find_table == NULL ||
            (copies != NULL && strcasestr(copies, (*at)->names[0]) != NULL)) {
            continue;
        }
        source->title = NULL;
        const kp_status status = (*at)->find_table(source, error);
        const bool is_found = source->title != NULL;
        source->title = folder;
        KP_TRY(status);
        if (is_found) {
            KP_TRY(kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other}, error,
                                 "%s is both %s and %s table, and either may be out of date; give "
                                 "--input-format %s or %s (`format` in a check file)",
                                 folder, own->layout->name, (*at)->layout->name, own->names[0],
                                 (*at)->names[0]));
        }
    }
    return copies != NULL && strcasestr(copies, "hudi") != NULL ? KP_OK
                                                                : doubt_hudi(storage, error);
}

static kp_status open_nothing(kp_source *side, kp_error *error) {
    (void)side;
    (void)error;
    return KP_OK;
}

kp_status kp_lake_side_source(const kp_lake_storage *storage, kp_source **side, kp_error *error) {
    static const kp_container plain = {.name = "the table", .format = &kp_parquet_format};
    kp_source_setup setup = storage->source->setup;
    setup.checked_field_count = 0;
    setup.doubts = NULL;
    setup.first_reading = NULL;
    KP_TRY(kp_source_make(&plain, &setup, open_nothing, side, error));
    (*side)->connection = storage->source->connection;
    return KP_OK;
}
