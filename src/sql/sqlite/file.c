/* In WAL mode, even a reader makes the -wal and -shm files that it misses, and can't remove them.
 * They are then its own, and the database's owner can no longer write. So the way to read depends
 * on which of them exist:
 *
 *     both         as usual: the -shm file tells writers of our snapshot
 *     only -wal    with the WAL's index in our own memory, as in exclusive locking mode
 *     no -wal      as an immutable file, since all that is committed is in it
 *
 * A shared lock keeps a writer from removing them meanwhile, and from the checkpoint that it makes
 * as it closes. Only its other checkpoints can spoil the last two ways, and they write to the file.
 */
#include "sql/sqlite/file.h"

#include "base/buffer.h"
#include "io/input.h"
#include "sql/sqlite/pinned.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, PAUSE_MS = 10, READ_VERSION_AT = 19, WAL_VERSION = 2 };

#define READ_ONLY (SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI)

static const char *vfs_for(const kp_sqlite_file *file, bool has_locks) {
    return file->is_pinned ? kp_sqlite_pinned_vfs(has_locks) : has_locks ? "unix" : "unix-none";
}

static int open_with(const char *path, const char *parameters, const char *vfs,
                     sqlite3 **database) {
    kp_buffer uri = {0};
    /* The "./" keeps SQLite from taking the path for :memory:. */
    kp_buffer_add(&uri, path[0] == '/' ? "file://" : "file:./");
    for (; *path != '\0'; path++) {
        if (strchr("%?#", *path) != NULL) {
            kp_buffer_printf(&uri, "%%%02X", (unsigned)*path);
        } else {
            kp_buffer_add_byte(&uri, *path);
        }
    }
    kp_buffer_add(&uri, parameters);
    const char *name = kp_buffer_string(&uri);
    const int code = name != NULL ? sqlite3_open_v2(name, database, READ_ONLY, vfs) : SQLITE_NOMEM;
    kp_buffer_free(&uri);
    return code;
}

/* Through SQLite's own descriptor: closing another would drop all of the process's locks. */
static int lock(sqlite3 *guard, bool *is_in_wal_mode) {
    sqlite3_file *file = NULL;
    int code = sqlite3_file_control(guard, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (code != SQLITE_OK) {
        return code;
    }
    for (int waited = 0; (code = file->pMethods->xLock(file, SQLITE_LOCK_SHARED)) == SQLITE_BUSY &&
                         waited < PATIENCE_MS;) {
        waited += sqlite3_sleep(PAUSE_MS);
    }
    unsigned char version = 0;
    if (code == SQLITE_OK) {
        code = file->pMethods->xRead(file, &version, 1, READ_VERSION_AT);
    }
    *is_in_wal_mode = version == WAL_VERSION;
    return code == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : code;
}

static bool may_exist(const char *path, const char *ending) {
    char *name = sqlite3_mprintf("%s%s", path, ending);
    const bool is_missing = name != NULL && stat(name, &(struct stat){0}) != 0 && errno == ENOENT;
    sqlite3_free(name);
    return !is_missing;
}

kp_status kp_sqlite_file_find(kp_sqlite_file *file, const char *path, kp_roots roots,
                              kp_arena *arena, kp_error *error) {
    file->path = path;
    if (roots == NULL) {
        return stat(path, &file->stamp) == 0 ? KP_OK : KP_FAIL_ERRNO(error, "can't read %s", path);
    }
    char name[NAME_MAX + 1];
    KP_TRY(kp_roots_pin_parent(roots, path, &file->folder, name, error));
    file->is_pinned = true;
    file->path = kp_arena_printf(arena, "%s/%s", file->folder.path, name);
    KP_TRY_ALLOC(file->path, error);
    return KP_OK;
}

int kp_sqlite_file_open(kp_sqlite_file *file) {
    bool is_in_wal_mode = false;
    int code = open_with(file->path, "", vfs_for(file, true), &file->guard);
    code = code == SQLITE_OK ? lock(file->guard, &is_in_wal_mode) : code;
    if (code != SQLITE_OK) {
        return code;
    }
    const char *path = sqlite3_db_filename(file->guard, "main"); /* with links followed */
    if (stat(path, &file->stamp) != 0) {
        return SQLITE_CANTOPEN;
    }
    const bool has_wal = may_exist(path, "-wal");
    const bool indexes_wal = has_wal && !may_exist(path, "-shm");
    const bool is_immutable = is_in_wal_mode && !has_wal;
    file->is_unannounced = indexes_wal || is_immutable;
    code = open_with(path, is_immutable ? "?immutable=1" : "", vfs_for(file, !indexes_wal),
                     &file->database);
    if (code != SQLITE_OK) {
        return code;
    }
    (void)sqlite3_db_config(file->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    (void)sqlite3_busy_timeout(file->database, PATIENCE_MS);
    if (indexes_wal) {
        code = sqlite3_exec(file->database, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
    }
    return code == SQLITE_OK
               ? sqlite3_exec(file->database, "BEGIN; SELECT count(*) FROM sqlite_schema", NULL,
                              NULL, NULL)
               : code;
}

bool kp_sqlite_file_changed(const kp_sqlite_file *file) {
    const struct stat *then = &file->stamp;
    struct stat now;
    return file->is_unannounced && (stat(sqlite3_db_filename(file->guard, "main"), &now) != 0 ||
                                    now.st_ino != then->st_ino || now.st_size != then->st_size ||
                                    !kp_is_same_time(now.st_mtim, then->st_mtim));
}

void kp_sqlite_file_close(kp_sqlite_file *file) {
    (void)sqlite3_close(file->database);
    (void)sqlite3_close(file->guard);
    if (file->is_pinned) {
        close(file->folder.descriptor);
    }
}
