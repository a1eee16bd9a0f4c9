#include "duckdb/extensions.h"

#include <stdio.h>
#include <stdlib.h>

enum { PLATFORM_SIZE = 64 };

static kp_status take_platform(void *platform, const kp_text *cells, kp_error *error) {
    (void)error;
    (void)snprintf(platform, PLATFORM_SIZE, "%.*s", (int)cells[0].size, cells[0].data);
    return KP_OK;
}

static kp_status explain(kp_database *database, const char *name, const char *purpose,
                         const char *folder, const kp_error *cause, kp_error *error) {
    char platform[PLATFORM_SIZE] = "";
    KP_TRY(kp_database_query(database, "PRAGMA platform", take_platform, platform, error));
    const char *version = duckdb_library_version();
    const bool is_missing = strstr(cause->message, "not found") != NULL;
    kp_buffer text = {0};
    kp_buffer_printf(&text, "%s needs DuckDB's %s extension, which ", purpose, name);
    if (!is_missing) {
        kp_buffer_printf(&text, "failed to load (%s); replace it.", cause->message);
    } else if (folder != NULL) {
        kp_buffer_printf(&text, "is not in %s, the folder of KEYPROOF_EXTENSIONS.", folder);
    } else {
        kp_buffer_add(&text, "is not installed.");
    }
    kp_buffer_printf(&text,
                     " To install it:\n"
                     "  pip install duckdb==%s\n"
                     "  python3 -c \"import duckdb; duckdb.install_extension('%s')\"\n"
                     "That writes ~/.duckdb/extensions/%s/%s/%s.duckdb_extension. Offline, bring "
                     "that file from another machine, to the same place or to a folder that "
                     "KEYPROOF_EXTENSIONS names",
                     version + (version[0] == 'v'), name, version, platform, name);
    const kp_status status = kp_buffer_string(&text) != NULL
                                 ? KP_FAIL(error, KP_ERROR_SYSTEM, "%s", text.data)
                                 : KP_FAIL_MEMORY(error);
    kp_buffer_free(&text);
    return status;
}

kp_status kp_extension_load(kp_database *database, const char *name, const char *purpose,
                            kp_error *error) {
    const char *folder = getenv("KEYPROOF_EXTENSIONS");
    folder = folder != NULL && folder[0] != '\0' ? folder : NULL;
    kp_arena arena = {0};
    const char *file =
        folder != NULL ? kp_arena_printf(&arena, "%s/%s.duckdb_extension", folder, name) : name;
    kp_buffer sql = {.failed = file == NULL};
    /* Data could otherwise choose the next one, by its type or its name. */
    kp_buffer_add(&sql, "SET autoload_known_extensions = false; LOAD ");
    kp_sql_add_string(&sql, kp_text_of(file != NULL ? file : ""));
    const kp_status status = kp_database_run(database, kp_buffer_string(&sql), error);
    kp_buffer_free(&sql);
    kp_arena_free(&arena);
    if (status != KP_ERROR_DATA) {
        return status;
    }
    const kp_error cause = *error;
    return explain(database, name, purpose, folder, &cause, error);
}
