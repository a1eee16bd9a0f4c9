/* Lets SQLite open a database, with its -wal, -shm and -journal, in a pinned folder. */
#ifndef KP_SQL_SQLITE_PINNED_H
#define KP_SQL_SQLITE_PINNED_H

#include <stdbool.h>

/* The name of a VFS for paths that are a pin's and a name: as "unix", or without locks as
 * "unix-none". It opens only plain files, follows no link, and makes no file. */
const char *kp_sqlite_pinned_vfs(bool has_locks);

#endif
