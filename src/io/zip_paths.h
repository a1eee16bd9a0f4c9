/* A zip archive as a folder: export.zip/orders/a.csv is the path of one of its members. */
#ifndef KP_IO_ZIP_PATHS_H
#define KP_IO_ZIP_PATHS_H

#include "io/folder.h"
#include "io/zip.h"

#define KP_ZIP_ENDING ".zip"

static inline bool kp_is_named_zip(const char *path) {
    return kp_ends_with(path, KP_ZIP_ENDING);
}

/* The size of the path's first start, of more than `after` bytes, that ends with a name such as
 * export.zip; 0 when it has none. */
size_t kp_next_zip_name(const char *path, size_t after);

/* Likewise of the start that is such a file on this machine. */
size_t kp_local_zip_size(const char *path);

/* That file, in `archive`, if the path has one; else the path. */
const char *kp_file_holding(const char *path, char archive[PATH_MAX]);

typedef struct kp_zip_member {
    const char *path; /* first, for kp_walk_order */
    size_t entry;     /* its place in kp_zip_list */
} kp_zip_member;

/* Gives one for each entry of the archive at `path`, in the order of a walk through folders.
 * `only_name` replaces the name of a lone one, unless it is NULL. */
KP_MUST_CHECK kp_status kp_zip_members(const kp_zip *zip, const char *path, const char *only_name,
                                       kp_arena *arena, kp_zip_member **members, kp_error *error);

/* Appends the paths of the members below a local archive, or below a folder of it. */
KP_MUST_CHECK kp_status kp_zip_folder_list(const char *folder, kp_roots roots, kp_arena *arena,
                                           kp_paths *paths, kp_error *error);

/* Likewise, as kp_folder_names does, the names right below it. A folder's ends in a slash. */
KP_MUST_CHECK kp_status kp_zip_folder_names(const char *folder, kp_arena *arena, kp_paths *names,
                                            kp_error *error);

#endif
