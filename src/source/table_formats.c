#include "source/table_formats.h"

#include "model/location.h"
#include "source/objects/listing.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char export_rows[] = "export its current rows to Parquet, and check those";

/* Those that no format reads. */
static const kp_table_layout unread[] = {
    {"a Hudi", "/.hoodie/", NULL, export_rows},
};

/* NULL after the last. */
static const kp_table_layout *layout_at(size_t index) {
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        if ((*format)->layout != NULL && index-- == 0) {
            return (*format)->layout;
        }
    }
    return index < KP_COUNT(unread) ? &unread[index] : NULL;
}

/* `remedy` is NULL for the format's own. */
static kp_status refuse(kp_text folder, const kp_table_layout *format, const char *remedy,
                        kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%.*s is %s table, whose files also hold replaced and deleted rows; %s",
                   (int)folder.size, folder.data, format->name,
                   remedy != NULL ? remedy : format->remedy);
}

static bool is_table(const char *folder, const kp_table_layout *format) {
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s%s", folder, format->folder);
    if (format->sign == NULL) {
        return access(path, F_OK) == 0;
    }
    DIR *listing = opendir(path);
    if (listing == NULL) {
        return false;
    }
    const struct dirent *entry = readdir(listing);
    while (entry != NULL && fnmatch(format->sign, entry->d_name, 0) != 0) {
        entry = readdir(listing);
    }
    const bool found = entry != NULL;
    closedir(listing);
    return found;
}

bool kp_is_table_folder(const char *folder) {
    bool is_found = false;
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        is_found |= (*format)->layout != NULL && is_table(folder, (*format)->layout);
    }
    return is_found;
}

bool kp_is_listed_table(const kp_paths *objects, const char *folder) {
    bool is_found = false;
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        char path[PATH_MAX + 32];
        const kp_table_layout *layout = (*format)->layout;
        (void)snprintf(path, sizeof path, "%s%s", folder, layout != NULL ? layout->folder : "");
        is_found |= layout != NULL && kp_objects_have(objects, path, true);
    }
    return is_found;
}

/* At the path, and at each folder above it. */
static kp_status look_above(const char *path, const char *remedy, kp_error *error) {
    char folder[PATH_MAX];
    if (kp_is_url(path) || realpath(path, folder) == NULL) {
        return KP_OK;
    }
    for (char *end = strchr(folder, '\0'); end != folder; end = strrchr(folder, '/')) {
        *end = '\0';
        for (size_t index = 0; layout_at(index) != NULL; index++) {
            if (is_table(folder, layout_at(index))) {
                return refuse(kp_text_of(folder), layout_at(index), remedy, error);
            }
        }
    }
    return KP_OK;
}

static kp_text folder_of(const char *file) {
    const char *slash = strrchr(file, '/');
    return (kp_text){file, slash != NULL ? (size_t)(slash - file) : 0};
}

kp_status kp_refuse_table_formats(const kp_source *source, kp_error *error) {
    if (source->file_count == 1 && strcmp(source->files[0], source->container->paths[0]) == 0) {
        return KP_OK;
    }
    const char *remedy = source->remote != NULL ? "name it in Spark's catalog with --table" : NULL;
    for (size_t file = 0; file < source->file_count; file++) {
        if (file == 0 ||
            !kp_text_equal(folder_of(source->files[file]), folder_of(source->files[file - 1]))) {
            KP_TRY(look_above(source->files[file], remedy, error));
        }
    }
    return KP_OK;
}

/* The table that the object is a sign of; no `data` when it is none. */
static kp_text table_of(const char *object, const kp_table_layout *format) {
    const char *last = NULL;
    for (const char *at = object; (at = strstr(at, format->folder)) != NULL; at++) {
        last = at;
    }
    return last != NULL && (format->sign == NULL || fnmatch(format->sign, last, 0) == 0)
               ? (kp_text){object, (size_t)(last - object)}
               : (kp_text){0};
}

static kp_status look_in_listing(const kp_paths *objects, const char *const *files,
                                 size_t file_count, const char *remedy, kp_error *error) {
    for (size_t place = 0; layout_at(place) != NULL; place++) {
        const kp_table_layout *format = layout_at(place);
        kp_text last = {0};
        for (size_t index = 0; index < objects->count; index++) {
            const kp_text table = table_of(objects->items[index], format);
            if (table.data == NULL || kp_text_equal(table, last)) {
                continue;
            }
            last = table;
            for (size_t file = 0; file < file_count; file++) {
                if (strncmp(files[file], table.data, table.size + 1) == 0) {
                    return refuse(table, format, remedy, error);
                }
            }
        }
    }
    return KP_OK;
}

kp_status kp_refuse_listed_tables(const kp_paths *objects, const char *const *files,
                                  size_t file_count, kp_error *error) {
    return look_in_listing(objects, files, file_count, NULL, error);
}

kp_status kp_refuse_table_as_store(const kp_paths *objects, const char *folder, kp_error *error) {
    static const char remedy[] = "to list it as one table, name the folder above that";
    return objects != NULL ? look_in_listing(objects, &folder, 1, remedy, error)
                           : look_above(folder, remedy, error);
}

/* Keys are often good for one prefix only, and a folder that can't be listed is passed over as it
 * is on a disk. */
static kp_status look_in_bucket(kp_source *source, const char *address, const char *start,
                                kp_error *error) {
    kp_paths objects = {0};
    kp_status status = kp_objects_list(source, start, &objects, error);
    if (status == KP_OK) {
        status = kp_refuse_listed_tables(&objects, &address, 1, error);
    } else if (kp_server_answered(source, 403)) {
        status = KP_OK;
    }
    free((void *)objects.items);
    return status;
}

/* Those that a table would have, in each folder of the address. */
static kp_status expect_signs(kp_source *source, const char *address, kp_paths *signs,
                              kp_error *error) {
    const size_t plain_size = strcspn(address, "*?[{\\");
    for (size_t at = strlen("s3://"); at < plain_size; at++) {
        for (size_t index = 0; address[at] == '/' && layout_at(index) != NULL; index++) {
            const char *start = kp_arena_printf(&source->arena, "%.*s%s", (int)at, address,
                                                layout_at(index)->folder);
            KP_TRY_ALLOC(start != NULL && KP_PUSH(*signs, start), error);
            KP_TRY(kp_objects_expect_listing(source, start, error));
        }
    }
    return KP_OK;
}

kp_status kp_refuse_tables_above(kp_source *source, const char *address, kp_error *error) {
    kp_paths signs = {0};
    kp_status status = expect_signs(source, address, &signs, error);
    for (size_t index = 0; status == KP_OK && index < signs.count; index++) {
        status = look_in_bucket(source, address, signs.items[index], error);
    }
    free((void *)signs.items);
    return status;
}
