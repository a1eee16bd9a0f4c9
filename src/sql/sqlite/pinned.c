/* SQLite opens its files by name, and takes no descriptor. Its own VFS would follow the pin's path
 * back to the folder's name, and would wait for ever on a pipe. */
#include "sql/sqlite/pinned.h"

#include "io/roots.h"

#include <pthread.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>

static const char *const names[] = {"keyproof-none", "keyproof"};
static int (*usual_open)(const char *path, int flags, int mode);
static int (*usual_stat)(const char *path, struct stat *facts);

static bool is_pinned(const char *path) {
    return strncmp(path, KP_DESCRIPTORS, strlen(KP_DESCRIPTORS)) == 0;
}

static int open_file(const char *path, int flags, int mode) {
    return is_pinned(path) ? kp_open_plain(path, flags) : usual_open(path, flags, mode);
}

/* SQLite reuses a descriptor that it has for the file that this finds. */
static int stat_file(const char *path, struct stat *facts) {
    return is_pinned(path) ? lstat(path, facts) : usual_stat(path, facts);
}

static int keep_path(sqlite3_vfs *vfs, const char *path, int room, char *full) {
    (void)vfs;
    return snprintf(full, (size_t)room, "%s", path) < room ? SQLITE_OK : SQLITE_CANTOPEN;
}

static void install(void) {
    static sqlite3_vfs own[KP_COUNT(names)];
    for (size_t has_locks = 0; has_locks < KP_COUNT(own); has_locks++) {
        own[has_locks] = *sqlite3_vfs_find(has_locks ? "unix" : "unix-none");
        own[has_locks].zName = names[has_locks];
        own[has_locks].xFullPathname = keep_path;
        (void)sqlite3_vfs_register(&own[has_locks], false);
    }
    /* Every VFS of the process shares these, so other paths must pass through. */
    usual_open = (int (*)(const char *, int, int))own->xGetSystemCall(own, "open");
    usual_stat = (int (*)(const char *, struct stat *))own->xGetSystemCall(own, "stat");
    (void)own->xSetSystemCall(own, "open", (sqlite3_syscall_ptr)open_file);
    (void)own->xSetSystemCall(own, "stat", (sqlite3_syscall_ptr)stat_file);
}

const char *kp_sqlite_pinned_vfs(bool has_locks) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, install);
    return names[has_locks];
}
