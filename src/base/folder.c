#include "base/folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>

bool kp_path_end_matches(const char *pattern, const char *path) {
    for (const char *end = path; fnmatch(pattern, end, FNM_PATHNAME) != 0; end++) {
        end = strchr(end, '/');
        if (end == NULL) {
            return false;
        }
    }
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static kp_status walk(FTS *tree, const char *folder, kp_entry_filter wanted, kp_roots roots,
                      kp_arena *arena, kp_paths *paths, kp_error *error) {
    for (FTSENT *entry = fts_read(tree); entry != NULL; entry = fts_read(tree)) {
        const int kind = entry->fts_info;
        if (entry->fts_level > 0 && !wanted(entry->fts_name, kind == FTS_D || kind == FTS_DNR)) {
            (void)fts_set(tree, entry, FTS_SKIP);
        } else if (kind == FTS_D) {
            KP_TRY(kp_roots_admit(roots, entry->fts_path, error));
        } else if (kind == FTS_F) {
            const char *path = kp_arena_string(arena, entry->fts_path);
            KP_TRY_ALLOC(path != NULL && KP_PUSH(*paths, path), error);
        } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS || kind == FTS_SLNONE) {
            errno = kind == FTS_SLNONE ? ENOENT : entry->fts_errno;
            return KP_FAIL_ERRNO(error, "can't read %s", entry->fts_path);
        }
    }
    return errno == 0 ? KP_OK : KP_FAIL_ERRNO(error, "can't read %s", folder);
}

kp_status kp_folder_list(const char *folder, kp_entry_filter wanted, kp_roots roots,
                         kp_arena *arena, kp_paths *paths, kp_error *error) {
    char *starts[] = {kp_arena_string(arena, folder), NULL};
    KP_TRY_ALLOC(starts[0], error);
    FTS *tree = fts_open(starts, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (tree == NULL) {
        return KP_FAIL_ERRNO(error, "can't read %s", folder);
    }
    const kp_status status = walk(tree, folder, wanted, roots, arena, paths, error);
    (void)fts_close(tree);
    return status;
}
