#include "store/schema.h"
#include "store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000 };

/* Only its owner may read the file, since it will hold rows of data and secrets. */
static kp_status make_file(char *path, kp_error *error) {
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) {
            return KP_FAIL_ERRNO(error, "can't make the folder %s for the state file", path);
        }
        *slash = '/';
    }
    /* Not open and close, which would drop the locks of another thread's connection. */
    return mknod(path, S_IFREG | 0600, 0) == 0 || errno == EEXIST
               ? KP_OK
               : KP_FAIL_ERRNO(error, "can't make the state file %s", path);
}

static kp_status connect(kp_store *store, kp_store_mode mode, kp_error *error) {
    if (store->path[0] == '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE, "the state file's name is empty; name a file");
    }
    if (access(store->path, F_OK) != 0 && errno == ENOENT) {
        store->is_missing = mode == KP_STORE_IF_THERE;
        KP_TRY(store->is_missing ? KP_OK : make_file(store->path, error));
    }
    /* The "./" keeps SQLite from taking a name for a URI or for :memory:. */
    char *name = sqlite3_mprintf("%s%s", store->path[0] == '/' ? "" : "./", store->path);
    KP_TRY_ALLOC(name, error);
    const int code = sqlite3_open_v2(store->is_missing ? ":memory:" : name, &store->database,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    sqlite3_free(name);
    if (code != SQLITE_OK || sqlite3_busy_timeout(store->database, PATIENCE_MS) != SQLITE_OK) {
        return kp_sql_fail(store, error);
    }
    KP_TRY(kp_sql_script(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", error));
    return kp_schema_apply(store, kp_current_schema, error);
}

kp_status kp_store_open(const char *path, kp_store_mode mode, kp_store **store, kp_error *error) {
    *store = calloc(1, sizeof **store);
    KP_TRY_ALLOC(*store, error);
    (*store)->lock_file = -1;
    (*store)->path = strdup(path);
    const kp_status status =
        (*store)->path != NULL ? connect(*store, mode, error) : KP_FAIL_MEMORY(error);
    if (status != KP_OK) {
        kp_store_close(*store);
        *store = NULL;
    }
    return status;
}

bool kp_store_is_missing(const kp_store *store) {
    return store->is_missing;
}

void kp_store_close(kp_store *store) {
    if (store == NULL) {
        return;
    }
    for (size_t index = 0; index < store->statements.count; index++) {
        (void)sqlite3_finalize(store->statements.items[index]);
    }
    (void)sqlite3_close(store->database);
    kp_store_unlock(store);
    free((void *)store->statements.items);
    free(store->path);
    free(store);
}

kp_status kp_store_begin(kp_store *store, kp_error *error) {
    return kp_sql_script(store, "BEGIN IMMEDIATE", error);
}

kp_status kp_store_end(kp_store *store, kp_status status, kp_error *error) {
    if (status == KP_OK) {
        status = kp_sql_script(store, "COMMIT", error);
    }
    if (status != KP_OK) {
        kp_store_roll_back(store);
    }
    return status;
}

/* This fails only when SQLite has rolled back by itself. */
void kp_store_roll_back(kp_store *store) {
    (void)sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

/* The locks are on bytes of an empty file beside the database. On the database itself, closing our
 * descriptor would drop SQLite's own locks. */
kp_status kp_store_lock(kp_store *store, int64_t number, bool *is_ours, kp_error *error) {
    kp_store_unlock(store);
    char *path = sqlite3_mprintf("%s-runs", sqlite3_db_filename(store->database, "main"));
    KP_TRY_ALLOC(path, error);
    store->lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    *is_ours = store->lock_file >= 0 && fcntl(store->lock_file, F_OFD_SETLK, &lock) == 0;
    const kp_status status =
        *is_ours || errno == EAGAIN ? KP_OK : KP_FAIL_ERRNO(error, "can't lock %s", path);
    sqlite3_free(path);
    return status;
}

void kp_store_unlock(kp_store *store) {
    if (store->lock_file >= 0) {
        (void)close(store->lock_file);
        store->lock_file = -1;
    }
}
