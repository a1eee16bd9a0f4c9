/* Listing the files below a folder. */
#ifndef KP_IO_FOLDER_H
#define KP_IO_FOLDER_H

#include "base/arena.h"
#include "base/vector.h"
#include "io/roots.h"

typedef KP_VECTOR(const char *) kp_paths;

/* What follows a path's last slash. */
static inline const char *kp_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

/* Whether the path, after any number of its folders, matches the pattern. */
bool kp_path_end_matches(const char *pattern, const char *path);

/* Orders two `const char *` for qsort, as a walk through folders does: a/b comes before a-b. */
int kp_walk_order(const void *first, const void *second);

/* Fills `names` with those in the folder, but for `.` and `..`, in order. */
KP_MUST_CHECK kp_status kp_folder_names(const char *folder, kp_roots roots, kp_arena *arena,
                                        kp_paths *names, kp_error *error);

/* Says whether to take a file, or to enter a folder, by its name alone. */
typedef bool (*kp_entry_filter)(const char *name, bool is_folder);

/* Appends the paths of the files below `folder`, in name order, following symbolic links as far
 * as `roots` allow. */
KP_MUST_CHECK kp_status kp_folder_list(const char *folder, kp_entry_filter wanted, kp_roots roots,
                                       kp_arena *arena, kp_paths *paths, kp_error *error);

#endif
