/* Opens a SQLite file for reading, and makes no file beside it. */
#ifndef KP_SQL_SQLITE_FILE_H
#define KP_SQL_SQLITE_FILE_H

#include "base/arena.h"
#include "io/roots.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct kp_sqlite_file {
    sqlite3 *database;   /* in a transaction */
    sqlite3 *guard;      /* holds a shared lock on the file */
    bool is_unannounced; /* writers don't know of the transaction */
    bool is_pinned;
    kp_pin folder;
    const char *path; /* for SQLite */
    struct stat stamp;
} kp_sqlite_file;

/* Takes a zeroed one. Close it even after a failure. */
KP_MUST_CHECK kp_status kp_sqlite_file_find(kp_sqlite_file *file, const char *path, kp_roots roots,
                                            kp_arena *arena, kp_error *error);

/* Opens what was found, and gives SQLite's result code. */
KP_MUST_CHECK int kp_sqlite_file_open(kp_sqlite_file *file);

/* Whether a writer may have spoilt what was read so far. */
bool kp_sqlite_file_changed(const kp_sqlite_file *file);

void kp_sqlite_file_close(kp_sqlite_file *file);

#endif
