#include "io/folder.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

bool kp_path_end_matches(const char *pattern, const char *path) {
    for (const char *end = path; fnmatch(pattern, end, FNM_PATHNAME) != 0; end++) {
        end = strchr(end, '/');
        if (end == NULL) {
            return false;
        }
    }
    return true;
}

static int rank_of(char byte) {
    return byte == '\0' ? 0 : byte == '/' ? 1 : (unsigned char)byte + 1;
}

int kp_walk_order(const void *first, const void *second) {
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    for (; *a != '\0' && *a == *b; a++, b++) {
    }
    return rank_of(*a) - rank_of(*b);
}

static kp_status read_names(const char *place, const char *folder, kp_arena *arena, kp_paths *names,
                            kp_error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(place, &entries, NULL, NULL);
    if (count < 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", folder);
    }
    bool are_kept = true;
    for (int index = 0; index < count; index++) {
        if (strcmp(entries[index]->d_name, ".") != 0 && strcmp(entries[index]->d_name, "..") != 0) {
            const char *name = kp_arena_string(arena, entries[index]->d_name);
            are_kept = are_kept && name != NULL && KP_PUSH(*names, name);
        }
        free(entries[index]);
    }
    free((void *)entries);
    KP_TRY_ALLOC(are_kept, error);
    KP_SORT(*names, kp_string_order);
    return KP_OK;
}

kp_status kp_folder_names(const char *folder, kp_roots roots, kp_arena *arena, kp_paths *names,
                          kp_error *error) {
    if (roots == NULL) {
        return read_names(folder, folder, arena, names, error);
    }
    kp_pin pin;
    KP_TRY(kp_roots_pin_folder(roots, folder, &pin, error));
    const kp_status status = read_names(pin.path, folder, arena, names, error);
    close(pin.descriptor);
    return status;
}

typedef struct walk {
    kp_entry_filter wanted;
    kp_roots roots;
    kp_arena *arena;
    kp_paths *paths;
    kp_error *error;
} walk;

/* A folder that is being listed. */
typedef struct level {
    struct stat facts;
    const struct level *above;
} level;

static bool is_cycle(const level *here) {
    for (const level *above = here->above; above != NULL; above = above->above) {
        if (above->facts.st_dev == here->facts.st_dev &&
            above->facts.st_ino == here->facts.st_ino) {
            return true;
        }
    }
    return false;
}

static kp_status visit(const walk *job, const char *path, const level *above) {
    KP_TRY_ALLOC(path, job->error);
    level here = {.above = above};
    const int cause = stat(path, &here.facts) == 0 ? 0 : errno;
    const bool is_folder = cause == 0 && S_ISDIR(here.facts.st_mode);
    if (above != NULL && !job->wanted(kp_base_name(path), is_folder)) {
        return KP_OK;
    }
    if (cause != 0) {
        KP_TRY(kp_roots_admit(job->roots, path, job->error));
        errno = cause;
        return KP_FAIL_ERRNO(job->error, "can't read %s", path);
    }
    if (!is_folder || is_cycle(&here)) {
        KP_TRY_ALLOC(!S_ISREG(here.facts.st_mode) || KP_PUSH(*job->paths, path), job->error);
        return KP_OK;
    }
    kp_arena scratch = {0};
    kp_paths names = {0};
    const char *slash = kp_ends_with(path, "/") ? "" : "/";
    kp_status status = kp_folder_names(path, job->roots, &scratch, &names, job->error);
    for (size_t index = 0; status == KP_OK && index < names.count; index++) {
        status = visit(job, kp_arena_printf(job->arena, "%s%s%s", path, slash, names.items[index]),
                       &here);
    }
    free((void *)names.items);
    kp_arena_free(&scratch);
    return status;
}

kp_status kp_folder_list(const char *folder, kp_entry_filter wanted, kp_roots roots,
                         kp_arena *arena, kp_paths *paths, kp_error *error) {
    return visit(&(walk){wanted, roots, arena, paths, error}, kp_arena_string(arena, folder), NULL);
}
