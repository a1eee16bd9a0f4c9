/* Clearing up after a test. */
#ifndef KP_TESTS_FOLDERS_H
#define KP_TESTS_FOLDERS_H

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static inline int remove_entry(const char *path, const struct stat *facts, int kind,
                               struct FTW *place) {
    (void)facts, (void)kind;
    const char *name = path + place->base;
    const bool is_temporary =
        place->level > 0 && (strstr(name, ".part") != NULL ||
                             (strstr(name, "keyproof-") == name && strstr(name, ".index") == NULL));
    return remove(path) != 0 || is_temporary;
}

/* False too when a draft or a temporary file was left in it. */
static inline bool remove_folder(const char *folder) {
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0;
}

#endif
