#include "source/table_formats.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_entry(const char *folder, const char *name) {
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, F_OK) == 0;
}

static bool has_iceberg_metadata(const char *folder) {
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/metadata", folder);
    DIR *listing = opendir(path);
    if (listing == NULL) {
        return false;
    }
    const struct dirent *entry = readdir(listing);
    while (entry != NULL && strstr(entry->d_name, ".metadata.json") == NULL) {
        entry = readdir(listing);
    }
    const bool found = entry != NULL;
    closedir(listing);
    return found;
}

static const char *table_format(const char *folder) {
    if (has_entry(folder, "_delta_log")) {
        return "a Delta";
    }
    if (has_entry(folder, ".hoodie")) {
        return "a Hudi";
    }
    return has_iceberg_metadata(folder) ? "an Iceberg" : NULL;
}

static kp_status look_above(const char *file, kp_error *error) {
    char folder[PATH_MAX];
    if (realpath(file, folder) == NULL) {
        return KP_OK;
    }
    for (char *slash = strrchr(folder, '/'); slash != folder; slash = strrchr(folder, '/')) {
        *slash = '\0';
        const char *format = table_format(folder);
        if (format != NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s is %s table, whose files also hold replaced and deleted rows; "
                           "export its current rows to Parquet, and check those",
                           folder, format);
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
    for (size_t file = 0; file < source->file_count; file++) {
        if (file == 0 ||
            !kp_text_equal(folder_of(source->files[file]), folder_of(source->files[file - 1]))) {
            KP_TRY(look_above(source->files[file], error));
        }
    }
    return KP_OK;
}
