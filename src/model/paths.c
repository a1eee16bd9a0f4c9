#include "model/paths.h"

#include "io/braces.h"
#include "io/decompress.h"
#include "io/zip_paths.h"
#include "model/location.h"
#include "value/take.h"

#include <sys/stat.h>
#include <unistd.h>

static const char glob_marks[] = "*?[";

static kp_text last_part(kp_text path) {
    while (path.size > 0 && path.data[path.size - 1] == '/') {
        path.size--;
    }
    const char *slash = memrchr(path.data, '/', path.size);
    const size_t start = slash != NULL ? (size_t)(slash - path.data) + 1 : 0;
    return (kp_text){path.data + start, path.size - start};
}

/* In an S3 path, a question mark is a pattern's. */
static kp_text without_query(const char *path) {
    const bool is_on_web = kp_is_url(path) && strncmp(path, "http", strlen("http")) == 0;
    return (kp_text){path, strcspn(path, is_on_web ? "?#" : "")};
}

kp_text kp_path_last_part(const char *path) {
    return last_part(without_query(path));
}

bool kp_is_named_data(const char *path) {
    return kp_format_by_name(path) != NULL || kp_is_named_zip(path);
}

bool kp_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool kp_is_same_file(const char *a, const char *b) {
    struct stat one;
    struct stat other;
    return stat(a, &one) == 0 && S_ISREG(one.st_mode) && stat(b, &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

bool kp_may_hold_yaml(const char *name, bool is_folder) {
    return name[0] != '.' &&
           (is_folder || kp_ends_with(name, ".yaml") || kp_ends_with(name, ".yml"));
}

static kp_text without_ending(kp_text name, const char *ending) {
    const size_t size = ending != NULL ? strlen(ending) : name.size;
    if (name.size > size && kp_is_word((kp_text){name.data + name.size - size, size}, ending)) {
        name.size -= size;
    }
    return name;
}

kp_text kp_without_endings(kp_text name) {
    for (const char *const *ending = kp_packed_endings; *ending != NULL; ending++) {
        name = without_ending(name, *ending);
    }
    name = without_ending(name, KP_ZIP_ENDING);
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        for (const char *const *at = (*format)->endings;
             *at != NULL && !kp_format_has(*format, KP_IS_DATABASE); at++) {
            name = without_ending(name, *at);
        }
        name = without_ending(name, (*format)->other_ending);
    }
    return name;
}

bool kp_is_archived_folder(const char *path) {
    const size_t size = kp_local_zip_size(path);
    const kp_text name = kp_text_of(path);
    const size_t endings = name.size - kp_without_endings(name).size;
    return size > 0 && strpbrk(path + size, glob_marks) == NULL &&
           endings == (kp_is_named_zip(path) ? strlen(KP_ZIP_ENDING) : 0);
}

kp_text kp_path_table_name(const char *path) {
    if (strcmp(path, "-") == 0) {
        return kp_text_of("stdin");
    }
    kp_text plain = {path, strcspn(path, glob_marks)};
    if (path[plain.size] != '\0') {
        const char *slash = memrchr(path, '/', plain.size);
        plain.size = slash != NULL ? (size_t)(slash - path) : 0;
    }
    const kp_text name = kp_without_endings(last_part(plain));
    const bool says_nothing = name.size == 0 || kp_is_word(name, ".") || kp_is_word(name, "..");
    return says_nothing ? kp_text_of("data") : name;
}

const char *kp_path_beside(const char *file, const char *path, kp_arena *arena) {
    const char *slash = strrchr(file, '/');
    if (slash == NULL || path[0] == '/' || strcmp(path, "-") == 0 || strstr(path, "://") != NULL) {
        return path;
    }
    const char *folder = kp_arena_text(arena, (kp_text){file, (size_t)(slash - file)});
    const char *joined = folder != NULL ? kp_arena_printf(arena, "%s/%s", folder, path) : NULL;
    if (joined == NULL || strpbrk(joined, "*?[{") == NULL || access(joined, F_OK) == 0) {
        return joined;
    }
    /* Only the path is a pattern, even when the folder is called "runs[2]". */
    folder = kp_literal_pattern(folder, arena);
    return folder != NULL ? kp_arena_printf(arena, "%s/%s", folder, path) : NULL;
}
