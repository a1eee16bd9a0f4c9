#include "engine/index/folder.h"

#include "base/random.h"
#include "base/temp_file.h"
#include "io/folder.h"
#include "io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <time.h>

enum { DAY = 24 * 60 * 60, UNUSED_DAYS = 30 };

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define HEX16 HEX4 HEX4 HEX4 HEX4
#define SEGMENT_PATTERN "keyproof-" HEX16 HEX16 "-" HEX16 ".index"

/* A run that is killed may leave the draft of one, on a file system that has no unnamed files. */
#define DRAFT_PATTERN SEGMENT_PATTERN "." HEX4 HEX4 ".part"

static const char *name_start(kp_stamp definition, kp_arena *arena) {
    return kp_arena_printf(arena, "keyproof-%016" PRIx64 "%016" PRIx64 "-", definition.halves[0],
                           definition.halves[1]);
}

void kp_segment_close(kp_segment *segment, bool removes) {
    if (removes && segment->path != NULL) {
        (void)unlink(segment->path);
    }
    (void)close(segment->descriptor);
}

static kp_status add_listed(const char *path, kp_stamp definition, kp_arena *arena,
                            kp_segments *segments, kp_error *error) {
    kp_segment *segment = KP_NEW(arena, kp_segment, 1);
    KP_TRY_ALLOC(segment != NULL && KP_RESERVE(*segments, segments->count + 1), error);
    segment->path = path;
    segment->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (segment->descriptor < 0) {
        return KP_OK;
    }
    const kp_status status = kp_segment_load(segment, definition, arena, error);
    if (status == KP_OK) {
        segments->items[segments->count++] = segment;
    } else {
        kp_segment_close(segment, segment->is_damaged);
    }
    return segment->is_damaged ? KP_OK : status;
}

static int order_segments(const void *a, const void *b) {
    const kp_segment *left = *(const kp_segment *const *)a;
    const kp_segment *right = *(const kp_segment *const *)b;
    const int order = KP_ORDER(kp_segment_rows(right), kp_segment_rows(left));
    return order != 0 ? order : KP_ORDER(left->head.id, right->head.id);
}

static kp_status weigh_names(const char *folder, const kp_paths *names, kp_stamp definition,
                             kp_arena *arena, kp_segments *segments, kp_error *error) {
    const char *start = name_start(definition, arena);
    KP_TRY_ALLOC(start, error);
    for (size_t index = 0; index < names->count; index++) {
        const char *name = names->items[index];
        const bool is_segment = fnmatch(SEGMENT_PATTERN, name, 0) == 0;
        const char *path = kp_arena_printf(arena, "%s/%s", folder, name);
        KP_TRY_ALLOC(path, error);
        struct stat facts;
        if ((!is_segment && fnmatch(DRAFT_PATTERN, name, 0) != 0) || lstat(path, &facts) != 0 ||
            !S_ISREG(facts.st_mode)) {
            continue;
        }
        const time_t days = (time(NULL) - facts.st_mtime) / DAY;
        if (is_segment && strncmp(name, start, strlen(start)) == 0) {
            if (days > 0) {
                (void)utimensat(AT_FDCWD, path, NULL, 0);
            }
            KP_TRY(add_listed(path, definition, arena, segments, error));
        } else if (days > (is_segment ? UNUSED_DAYS : 0)) {
            (void)unlink(path);
        }
    }
    return KP_OK;
}

kp_status kp_index_folder_list(const char *folder, kp_stamp definition, kp_arena *arena,
                               kp_segments *segments, kp_error *error) {
    kp_paths names = {0};
    kp_status status = kp_folder_names(folder, NULL, arena, &names, error);
    status = status == KP_OK ? weigh_names(folder, &names, definition, arena, segments, error)
             : status == KP_ERROR_MEMORY ? status
                                         : KP_OK;
    free((void *)names.items);
    KP_SORT(*segments, order_segments);
    return status;
}

/* The folder itself is private, since whoever reads an index can try guesses at its keys. */
static kp_status make_folder(const char *folder, kp_arena *arena, kp_error *error) {
    char *path = kp_arena_printf(arena, "%s/", folder);
    KP_TRY_ALLOC(path, error);
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        const bool is_last = slash[strspn(slash, "/")] == '\0';
        *slash = '\0';
        if (mkdir(path, is_last ? 0700 : 0777) != 0 && errno != EEXIST && access(path, F_OK) != 0) {
            return KP_FAIL_ERRNO(error, "can't make %s", path);
        }
        *slash = '/';
    }
    return KP_OK;
}

static kp_status add_named(const char *folder, const kp_segment_plan *plan, kp_arena *arena,
                           kp_segment *segment, kp_error *error) {
    const char *start = name_start(plan->definition, arena);
    const char *path = start != NULL ? kp_arena_printf(arena, "%s/%s%016" PRIx64 ".index", folder,
                                                       start, kp_random() ^ (uint64_t)getpid())
                                     : NULL;
    KP_TRY_ALLOC(path, error);
    KP_TRY(make_folder(folder, arena, error));
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, path, error));
    file.is_cache = true;
    segment->path = path;
    segment->descriptor = open(file.draft, O_RDONLY | O_CLOEXEC);
    return kp_output_file_finish(
        &file,
        segment->descriptor >= 0 ? kp_segment_write(plan, segment, file.descriptor, arena, error)
                                 : KP_FAIL_ERRNO(error, "can't read %s", path),
        error);
}

static kp_status add_unnamed(const char *folder, const kp_segment_plan *plan, kp_arena *arena,
                             kp_segment *segment, kp_error *error) {
    segment->descriptor = kp_temp_file_open(folder);
    return segment->descriptor >= 0
               ? kp_segment_write(plan, segment, segment->descriptor, arena, error)
               : KP_FAIL_ERRNO(error, "can't make a temporary file in %s", folder);
}

kp_status kp_index_folder_add(const char *folder, bool is_private, const kp_segment_plan *plan,
                              kp_arena *arena, kp_segment **segment, kp_error *error) {
    kp_segment *made = *segment = KP_NEW(arena, kp_segment, 1);
    KP_TRY_ALLOC(made, error);
    made->descriptor = -1;
    const kp_status status =
        (is_private ? add_unnamed : add_named)(folder, plan, arena, made, error);
    if (status != KP_OK && made->descriptor >= 0) {
        kp_segment_close(made, false);
    }
    return status;
}
