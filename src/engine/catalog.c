#include "engine/run.h"
#include "engine/work.h"
#include "io/zip_paths.h"
#include "model/address.h"
#include "model/definition.h"
#include "model/paths.h"
#include "source/left_out.h"
#include "source/objects/listing.h"
#include "source/table_formats.h"
#include "sql/remote.h"

#include <keyproof/catalog.h>
#include <sys/stat.h>

typedef struct catalog {
    kp_table_fn take_table;
    kp_field_fn take_field;
    void *context;
    kp_error *error;
    kp_engine engine;
    kp_container container;
    bool is_given_as_url; /* and not as a path */
    kp_work work;
    kp_arena arena;
} catalog;

static bool may_be_data(const char *name, bool is_folder) {
    return kp_is_visible(name, is_folder) && (is_folder || kp_is_named_data(name));
}

static bool is_archive_of_no_data(catalog *job, const char *path) {
    if (!kp_is_archived_folder(path)) {
        return false;
    }
    kp_paths members = {0};
    bool lacks = kp_zip_folder_list(path, job->engine.options.roots, &job->arena, &members,
                                    &(kp_error){0}) == KP_OK;
    for (size_t index = 0; lacks && index < members.count; index++) {
        lacks = !may_be_data(kp_base_name(members.items[index]), false);
    }
    free((void *)members.items);
    return lacks;
}

/* A folder that can't be listed may hold data, so it is not known to lack it. */
static bool lacks_data(catalog *job, const char *folder) {
    kp_paths files = {0};
    kp_error unknown;
    const kp_status status = kp_folder_list(folder, may_be_data, job->engine.options.roots,
                                            &job->arena, &files, &unknown);
    free((void *)files.items);
    return status == KP_OK && files.count == 0 && !kp_is_table_folder(folder);
}

/* A workbook with no sheet to list is given whole, and its fault shows when it is read. */
static kp_status give_sheets(catalog *job, kp_catalog_table table, const kp_input_format *format) {
    kp_source book = {.container = &job->container,
                      .setup = kp_work_setup(&job->work),
                      .connection = job->work.source != NULL ? job->work.source->connection : NULL,
                      .files = &table.path,
                      .addresses = &table.path,
                      .file_count = 1};
    kp_strings sheets = {0};
    kp_status status = format->list_sheets(&book, &sheets, job->error);
    sheets.count = status == KP_OK ? sheets.count : 0;
    status = status == KP_ERROR_CANCELLED ? status : KP_OK;
    for (size_t index = 0; status == KP_OK && index < KP_MAX(sheets.count, 1); index++) {
        table.sheet = sheets.count > 0 ? sheets.items[index] : NULL;
        status = kp_go_on(job->take_table(job->context, &table), job->error);
    }
    kp_objects_disconnect(&book);
    kp_arena_free(&book.arena);
    return status;
}

static kp_status give_table(catalog *job, const char *path, bool is_folder) {
    const char *entry = kp_base_name(path);
    kp_error refusal;
    const kp_status admitted =
        kp_text_valid_prefix(kp_text_of(path)) == strlen(path)
            ? kp_roots_admit(job->engine.options.roots, path, &refusal)
            : KP_FAIL(&refusal, KP_ERROR_USAGE, "the name %s is not UTF-8; rename it", path);
    const kp_catalog_table table = {
        .name =
            is_folder ? entry : kp_arena_text(&job->arena, kp_without_endings(kp_text_of(entry))),
        .error = admitted == KP_OK ? NULL : refusal.message,
        .path = admitted == KP_OK ? path : NULL};
    KP_TRY_ALLOC(table.name, job->error);
    const kp_input_format *format =
        is_folder || admitted != KP_OK ? NULL : kp_format_by_name(entry);
    return kp_format_has(format, KP_HAS_SHEETS)
               ? give_sheets(job, table, format)
               : kp_go_on(job->take_table(job->context, &table), job->error);
}

static kp_status give_entry(catalog *job, const char *entry) {
    const char *path = kp_arena_printf(&job->arena, "%s/%s", job->container.paths[0], entry);
    KP_TRY_ALLOC(path, job->error);
    struct stat facts;
    const bool is_folder = stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    return may_be_data(entry, is_folder) &&
                   !(is_folder ? lacks_data(job, path) : is_archive_of_no_data(job, path))
               ? give_table(job, path, is_folder)
               : KP_OK;
}

static kp_status give_prefix(catalog *job, const kp_paths *objects, const char *folder) {
    kp_paths files = {0};
    const bool is_listed = kp_objects_below(objects, folder, may_be_data, &files);
    free((void *)files.items);
    KP_TRY_ALLOC(is_listed, job->error);
    return files.count > 0 || kp_is_listed_table(objects, folder) ? give_table(job, folder, true)
                                                                  : KP_OK;
}

/* `start` is the folder that was listed, with its slash. */
static kp_status give_objects(catalog *job, const kp_paths *objects, const char *start) {
    const size_t size = strlen(start);
    kp_text last = {0};
    for (size_t index = 0; index < objects->count; index++) {
        const char *address = objects->items[index];
        if (strncmp(address, start, size) != 0) {
            continue;
        }
        const kp_text entry = {address, size + strcspn(address + size, "/")};
        const bool is_folder = address[entry.size] == '/';
        if (entry.size == size || kp_text_equal(entry, last)) {
            continue;
        }
        const char *path = kp_arena_text(&job->arena, entry);
        KP_TRY_ALLOC(path, job->error);
        if (may_be_data(path + size, is_folder)) {
            KP_TRY(is_folder ? give_prefix(job, objects, path) : give_table(job, path, false));
            last = entry;
        }
    }
    return KP_OK;
}

/* A web server has no listing, so its URL is one table. */
static kp_status list_url(catalog *job, const char *url) {
    KP_TRY(kp_roots_admit(job->engine.options.roots, url, job->error));
    KP_TRY(kp_address_of(url, &job->arena, &url, job->error));
    if (!kp_is_s3(url)) {
        return may_be_data(kp_base_name(url), false)
                   ? give_table(job, url, false)
                   : KP_FAIL(job->error, KP_ERROR_USAGE,
                             "a web server can't be listed; name one of its data files");
    }
    const char *start =
        kp_arena_printf(&job->arena, "%s%s", url, kp_ends_with(url, "/") ? "" : "/");
    KP_TRY_ALLOC(start, job->error);
    const kp_source_setup setup = kp_work_setup(&job->work);
    KP_TRY(kp_source_make(&job->container, &setup, NULL, &job->work.source, job->error));
    kp_paths objects = {0};
    kp_status status = kp_objects_list(job->work.source, start, &objects, job->error);
    status = status == KP_OK ? kp_refuse_table_as_store(&objects, start, job->error) : status;
    status = status == KP_OK ? kp_refuse_tables_above(job->work.source, start, job->error) : status;
    status = status == KP_OK ? give_objects(job, &objects, start) : status;
    free((void *)objects.items);
    return status;
}

static kp_status give_named(catalog *job, kp_catalog_table table, kp_strings names) {
    for (size_t index = 0; index < names.count; index++) {
        table.name = table.table = names.items[index];
        KP_TRY(kp_go_on(job->take_table(job->context, &table), job->error));
    }
    return KP_OK;
}

static kp_status list_rest_catalog(catalog *job, const char *url) {
    const kp_input_format *const *format = kp_input_formats;
    while ((*format)->list_tables == NULL) {
        format++;
    }
    const char *address = NULL;
    kp_strings names = {0};
    const kp_source_setup setup = kp_work_setup(&job->work);
    KP_TRY(kp_address_of(url, &job->arena, &address, job->error));
    KP_TRY(kp_source_make(&job->container, &setup, NULL, &job->work.source, job->error));
    KP_TRY((*format)->list_tables(job->work.source, address, &names, job->error));
    return give_named(job, (kp_catalog_table){.url = url}, names);
}

static kp_status list_database(catalog *job) {
    const kp_container *place = &job->container;
    kp_strings names = {0};
    KP_TRY(kp_work_connect(&job->work, job->error));
    KP_TRY(kp_remote_tables(job->work.source, &names, job->error));
    const kp_catalog_table table = {.url = place->url,
                                    .path = place->url == NULL ? place->paths[0] : NULL,
                                    .format = job->work.source->remote->dialect->format};
    return give_named(job, table, names);
}

static kp_status list_tables(catalog *job) {
    if (kp_is_database(&job->container)) {
        return list_database(job);
    }
    const char *folder = job->container.paths[0];
    if (job->container.path_count > 1) {
        return KP_FAIL(job->error, KP_ERROR_USAGE, "tables are listed in one folder; name one");
    }
    if (kp_is_url(folder)) {
        return job->is_given_as_url && kp_url_is_on_web(folder) ? list_rest_catalog(job, folder)
                                                                : list_url(job, folder);
    }
    kp_paths names = {0};
    kp_status status =
        kp_folder_names(folder, job->engine.options.roots, &job->arena, &names, job->error);
    status = status == KP_OK ? kp_refuse_table_as_store(NULL, folder, job->error) : status;
    for (size_t index = 0; status == KP_OK && index < names.count; index++) {
        status = give_entry(job, names.items[index]);
    }
    free((void *)names.items);
    return status;
}

static void add_type(kp_source *source, const kp_field *field, kp_buffer *out) {
    kp_error unnamed;
    if (field->declared != NULL) {
        kp_buffer_add(out, field->declared->name);
    } else if (kp_format_has(source->format,
                             KP_HAS_RECORDS)) { /* a filter's type would cost a whole read */
        kp_buffer_add(out, "json");
    } else if (source->remote != NULL && source->remote->dialect->dynamic_type != NULL) {
        kp_buffer_add(out, source->remote->dialect->dynamic_type);
    } else if (kp_format_has(source->format, KP_HAS_HEADER | KP_IS_GRAPH)) {
        kp_buffer_add(out, "string");
    } else if (source->remote != NULL ||
               source->methods->find_typed(source, field->name, &field, &unnamed) == KP_OK) {
        kp_type_add_name(out, field->type);
    } else {
        kp_buffer_add(out, "unknown");
    }
}

static kp_status list_fields(catalog *job) {
    KP_TRY(kp_work_open(&job->work, job->error));
    kp_source *source = job->work.source;
    KP_TRY(kp_source_find_columns(source, NULL, job->error));
    for (size_t index = 0; index < source->column_count; index++) {
        kp_buffer type = {0};
        add_type(source, source->columns[index], &type);
        const char *type_name = kp_arena_take(&job->arena, &type);
        KP_TRY_ALLOC(type_name, job->error);
        KP_TRY(kp_go_on(job->take_field(job->context, source->columns[index]->name, type_name),
                        job->error));
    }
    return KP_OK;
}

static kp_status begin(catalog *job, const char *json, const kp_run_options *options) {
    const kp_reader reader = {NULL, &job->arena, job->error};
    kp_node root = {0};
    job->work = (kp_work){.engine = &job->engine, .container = &job->container};
    KP_TRY(kp_parse_json(&reader, kp_text_of(json), &root));
    KP_TRY(kp_container_read(&reader, &root, &job->container));
    job->is_given_as_url = kp_node_get(&root, "url") != NULL;
    return kp_engine_start(&job->engine, options, job->error);
}

static kp_status end(catalog *job, kp_status status) {
    kp_work_free(&job->work);
    kp_report_free(job->engine.report);
    kp_arena_free(&job->arena);
    return status;
}

kp_status kp_catalog_each_table(const char *place_json, const kp_run_options *options,
                                kp_table_fn take, void *context, kp_error *error) {
    catalog job = {.take_table = take, .context = context, .error = error};
    const kp_status status = begin(&job, place_json, options);
    return end(&job, status == KP_OK ? list_tables(&job) : status);
}

kp_status kp_catalog_each_field(const char *container_json, const kp_run_options *options,
                                kp_field_fn take, void *context, kp_error *error) {
    catalog job = {.take_field = take, .context = context, .error = error};
    const kp_status status = begin(&job, container_json, options);
    return end(&job, status == KP_OK ? list_fields(&job) : status);
}
