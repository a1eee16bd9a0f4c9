#include "io/zip_paths.h"

#include <unistd.h>

size_t kp_next_zip_name(const char *path, size_t after) {
    const size_t size = strlen(KP_ZIP_ENDING);
    for (const char *at = path + after; (at = strcasestr(at, KP_ZIP_ENDING)) != NULL; at += size) {
        if (at[size] == '/' || at[size] == '\0') {
            return (size_t)(at - path) + size;
        }
    }
    return 0;
}

size_t kp_local_zip_size(const char *path) {
    size_t size = 0;
    while ((size = kp_next_zip_name(path, size)) > 0 && size < PATH_MAX) {
        char start[PATH_MAX];
        struct stat facts;
        (void)snprintf(start, sizeof start, "%.*s", (int)size, path);
        if (stat(start, &facts) == 0 && S_ISREG(facts.st_mode)) {
            return size;
        }
    }
    return 0;
}

const char *kp_file_holding(const char *path, char archive[PATH_MAX]) {
    const size_t size = kp_local_zip_size(path);
    (void)snprintf(archive, PATH_MAX, "%.*s", (int)size, path);
    return size > 0 ? archive : path;
}

/* As unzip does, it drops the parts that would lead out of the archive, which would otherwise pass
 * for hidden names. NULL when out of memory. */
static const char *member_path(const char *archive, const char *name, kp_arena *arena) {
    kp_buffer path = {0};
    kp_buffer_add(&path, archive);
    for (const char *at = name; *at != '\0'; at += *at == '/') {
        const size_t size = strcspn(at, "/");
        if (size > 2 || strspn(at, ".") < size) {
            kp_buffer_add_byte(&path, '/');
            kp_buffer_append(&path, at, size);
        }
        at += size;
    }
    kp_buffer_add(&path, path.size == strlen(archive) ? "/-" : "");
    return kp_arena_take(arena, &path);
}

kp_status kp_zip_members(const kp_zip *zip, const char *path, const char *only_name,
                         kp_arena *arena, kp_zip_member **members, kp_error *error) {
    const kp_zip_entries entries = kp_zip_list(zip);
    kp_zip_member *made = *members = KP_NEW(arena, kp_zip_member, entries.count);
    KP_TRY_ALLOC(made, error);
    for (size_t index = 0; index < entries.count; index++) {
        const char *name = only_name != NULL ? only_name : entries.items[index].name;
        made[index] = (kp_zip_member){member_path(path, name, arena), index};
        KP_TRY_ALLOC(made[index].path, error);
    }
    qsort(made, entries.count, sizeof *made, kp_walk_order);
    for (size_t index = 1; index < entries.count; index++) {
        if (strcmp(made[index - 1].path, made[index].path) == 0) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "two members would be %s; write the archive again with plain names",
                           made[index].path);
        }
    }
    return KP_OK;
}

static kp_status add_below(const kp_zip *zip, const char *path, const char *folder, kp_arena *arena,
                           kp_paths *paths, kp_error *error) {
    kp_zip_member *members = NULL;
    const size_t size = strlen(folder) - kp_ends_with(folder, "/");
    KP_TRY(kp_zip_members(zip, path, NULL, arena, &members, error));
    for (size_t index = 0; index < kp_zip_list(zip).count; index++) {
        const char *member = members[index].path;
        KP_TRY_ALLOC(strncmp(member, folder, size) != 0 || member[size] != '/' ||
                         KP_PUSH(*paths, member),
                     error);
    }
    return KP_OK;
}

kp_status kp_zip_folder_list(const char *folder, kp_roots roots, kp_arena *arena, kp_paths *paths,
                             kp_error *error) {
    char archive[PATH_MAX];
    const char *path = kp_file_holding(folder, archive);
    kp_input input;
    kp_zip *zip = NULL;
    KP_TRY(kp_input_of_path(path, roots, &input, error));
    KP_TRY(kp_zip_open(&input, &zip, error));
    const kp_status status = add_below(zip, path, folder, arena, paths, error);
    kp_zip_close(zip);
    return status;
}

kp_status kp_zip_folder_names(const char *folder, kp_arena *arena, kp_paths *names,
                              kp_error *error) {
    KP_TRY(kp_zip_folder_list(folder, NULL, arena, names, error));
    const size_t count = names->count;
    kp_text last = {0};
    names->count = 0;
    for (size_t index = 0; index < count; index++) {
        const char *below = names->items[index] + strlen(folder) + !kp_ends_with(folder, "/");
        const size_t size = strcspn(below, "/");
        const kp_text name = {below, size + (below[size] == '/')};
        if (!kp_text_equal(name, last)) {
            names->items[names->count] = kp_arena_text(arena, name);
            KP_TRY_ALLOC(names->items[names->count++], error);
        }
        last = name;
    }
    return KP_OK;
}
