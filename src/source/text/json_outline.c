#include "source/text/json_outline.h"

#include "source/names.h"
#include "source/text/json_records.h"
#include "source/text/json_walker.h"
#include "source/text/prologue.h"

enum { DEEPEST = 16, MOST_HOLDERS = 16, RECORDS_WEIGHED = 1000 };

struct kp_json_holder {
    const char *path;
    bool *has; /* by checked field */
    size_t count;
};

typedef struct outlining {
    kp_json_outline *outline;
    kp_walker walk;
    kp_buffer path;
    bool *has; /* for the array in hand */
    bool is_kept;
} outlining;

static bool is_name(const kp_buffer *name, const char *wanted) {
    return kp_text_equal(kp_buffer_text(name), kp_text_of(wanted));
}

/* A field may be a dotted path that starts with the name. */
static void note_name(const kp_source_setup *setup, kp_text name, bool *has) {
    for (size_t index = 0; index < setup->checked_field_count; index++) {
        const char *field = setup->checked_fields[index];
        has[index] |= kp_names_alike(name, kp_text_of(field)) ||
                      kp_names_alike(name, (kp_text){field, strcspn(field, ".")});
    }
}

static bool add_holder(outlining *job, const char *path) {
    kp_json_outline *outline = job->outline;
    kp_arena *arena = &outline->source->arena;
    const size_t field_count = outline->source->setup.checked_field_count;
    size_t at = 0;
    while (at < outline->holders.count && !kp_string_equal(outline->holders.items[at].path, path)) {
        at++;
    }
    if (at == outline->holders.count) {
        if (at == MOST_HOLDERS || (at > 0 && memchr(job->has, true, field_count) == NULL)) {
            return true;
        }
        const kp_json_holder made = {kp_arena_string(arena, path), KP_NEW(arena, bool, field_count),
                                     0};
        if (made.path == NULL || made.has == NULL || !KP_PUSH(outline->holders, made)) {
            return false;
        }
    }
    kp_json_holder *holder = &outline->holders.items[at];
    for (size_t index = 0; index < field_count; index++) {
        holder->count += job->has[index] && !holder->has[index];
        holder->has[index] |= job->has[index];
    }
    return true;
}

/* A page of Cognite's instances is left as it is, for source/pages.c. */
static void weigh_array(outlining *job) {
    const kp_source_setup *setup = &job->outline->source->setup;
    memset(job->has, 0, setup->checked_field_count);
    bool has_id = false;
    bool has_properties = false;
    kp_json_level members = {0};
    for (kp_json_level array = {0}; kp_json_walker_next(&job->walk, &array);) {
        if (kp_walker_peek(&job->walk) != '{' || array.count > RECORDS_WEIGHED) {
            kp_json_walker_pass(&job->walk);
            continue;
        }
        for (members.closer = 0; kp_json_walker_next(&job->walk, &members);) {
            note_name(setup, kp_buffer_text(&members.name), job->has);
            has_id |= is_name(&members.name, "externalId");
            has_properties |= is_name(&members.name, "properties");
            kp_json_walker_pass(&job->walk);
        }
    }
    kp_buffer_free(&members.name);
    const char *path = kp_buffer_string(&job->path);
    job->is_kept &= path != NULL && ((has_id && has_properties && strcmp(path, "items") == 0) ||
                                     add_holder(job, path));
}

static void weigh_object(outlining *job, size_t depth, bool *has_at_top) {
    kp_json_outline *outline = job->outline;
    const size_t path_size = job->path.size;
    kp_json_level level = {0};
    while (kp_json_walker_next(&job->walk, &level)) {
        const int first = kp_walker_peek(&job->walk);
        const char *name = kp_buffer_string(&level.name);
        if (depth == 0) {
            note_name(&outline->source->setup, kp_buffer_text(&level.name), has_at_top);
            outline->has_scalar |= first != '{' && first != '[';
            outline->has_labels |= first == '[';
        } else if (depth == 1 && name != NULL) {
            outline->has_labels |= strspn(name, "-0123456789") < level.name.size;
        }
        job->path.size = path_size;
        kp_buffer_add(&job->path, depth > 0 ? "." : "");
        kp_buffer_append(&job->path, level.name.data, level.name.size);
        if (first == '[') {
            weigh_array(job);
        } else if (first == '{' && depth < DEEPEST) {
            weigh_object(job, depth + 1, has_at_top);
        } else {
            kp_json_walker_pass(&job->walk);
        }
    }
    kp_buffer_free(&level.name);
}

/* The object may be the only one of an array. */
static void weigh_file(outlining *job, bool *has_at_top) {
    kp_walker *walk = &job->walk;
    kp_json_level array = {0};
    const bool is_array = kp_json_walker_peek(walk) == '[';
    if (is_array ? !kp_json_walker_next(walk, &array) : kp_walker_peek(walk) == KP_NO_BYTE) {
        return;
    }
    const bool is_object = kp_walker_peek(walk) == '{';
    if (is_object) {
        job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP);
        weigh_object(job, 0, has_at_top);
        job->has = has_at_top;
        job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP);
    }
    job->outline->file = job->outline->file != NULL ? job->outline->file : walk->file->name;
    job->outline->has_scalar |= is_array;
    job->outline->has_several_records |= !is_object ||
                                         (is_array && kp_json_walker_next(walk, &array)) ||
                                         kp_json_walker_peek(walk) != KP_NO_BYTE;
}

kp_status kp_json_outline_add(kp_json_outline *outline, kp_text_file *file, kp_window *window,
                              kp_error *error) {
    const size_t count = outline->source->setup.checked_field_count;
    if (outline->has_several_records || count == 0) {
        return KP_OK;
    }
    outlining job = {outline,
                     {.file = file, .window = window, .line = 1, .error = error},
                     .has = calloc(2, count),
                     .is_kept = true};
    bool *const has = job.has;
    KP_TRY_ALLOC(has, error);
    const kp_status status = kp_prologue_begin(&job.walk);
    if (status == KP_OK) {
        weigh_file(&job, has + count);
    }
    free(has);
    kp_buffer_free(&job.path);
    KP_TRY_ALLOC(job.is_kept, error);
    /* The scan has better words for malformed JSON. */
    const bool is_malformed = job.walk.failure.status == KP_ERROR_DATA;
    outline->has_several_records |= is_malformed;
    return is_malformed ? status : kp_walker_outcome(&job.walk, status);
}

static kp_status doubt_array(const kp_json_outline *outline, const kp_json_holder *holder,
                             kp_error *error) {
    const kp_source *source = outline->source;
    kp_container other = *source->container;
    other.records = holder->path;
    for (size_t index = 0; index < source->setup.checked_field_count; index++) {
        const kp_doubt doubt = {source->setup.checked_fields[index], .other = &other};
        KP_TRY(holder->has[index]
                   ? kp_doubts_add(source->setup.doubts, doubt, error,
                                   "%s is either one record, or a wrapper round the records in "
                                   "its member %s; say which with --records '.' or --records '%s'",
                                   outline->file, holder->path, holder->path)
                   : KP_OK);
    }
    return KP_OK;
}

static kp_status doubt_columns(const kp_json_outline *outline, kp_error *error) {
    kp_container other = *outline->source->container;
    other.records = KP_RECORDS_BY_COLUMN;
    const kp_doubt doubt = {.reach = KP_DOUBT_ACROSS_ROWS, .other = &other, .is_weak = true};
    return kp_doubts_add(outline->source->setup.doubts, doubt, error,
                         "%s is either one record, or a table with a member for each column; say "
                         "which with --records '.' or --records '*'",
                         outline->file);
}

static bool has_dotted_field(const kp_source_setup *setup) {
    for (size_t index = 0; index < setup->checked_field_count; index++) {
        if (strchr(setup->checked_fields[index], '.') != NULL) {
            return true;
        }
    }
    return false;
}

kp_status kp_json_outline_conclude(const kp_json_outline *outline, const char **records,
                                   kp_error *error) {
    *records = KP_RECORDS_AT_TOP;
    if (outline->has_several_records || outline->holders.count == 0) {
        return KP_OK;
    }
    const kp_json_holder *const top = outline->holders.items;
    const kp_json_holder *const end = top + outline->holders.count;
    const kp_json_holder *best = top;
    for (const kp_json_holder *holder = top + 1; holder < end; holder++) {
        best = holder->count > best->count ? holder : best;
    }
    *records = best->path;
    if (best == top && top->count > 0 && !outline->has_scalar) {
        /* Numbered rows are what pandas writes by default. */
        if (!outline->has_labels && !has_dotted_field(&outline->source->setup)) {
            *records = KP_RECORDS_BY_COLUMN;
            return KP_OK;
        }
        KP_TRY(doubt_columns(outline, error));
    }
    for (const kp_json_holder *holder = top + 1; holder < end; holder++) {
        if (holder != best && best != top && holder->count == best->count) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s has records with the checked fields in both %s and %s; say which "
                           "with --records",
                           outline->file, best->path, holder->path);
        }
        KP_TRY(best == top ? doubt_array(outline, holder, error) : KP_OK);
    }
    return KP_OK;
}

void kp_json_outline_free(kp_json_outline *outline) {
    free(outline->holders.items);
}
