#include "source/text/json_outline.h"

#include "source/names.h"
#include "source/text/json_records.h"
#include "source/text/json_walker.h"
#include "source/text/prologue.h"

enum { DEEPEST = 16, MOST_HOLDERS = 16 };

struct kp_json_holder {
    const char *path;
    bool *has; /* by checked field */
    size_t count;
};

typedef struct outlining {
    kp_json_outline *outline;
    kp_walker walk;
    kp_buffer path;
    bool *has; /* for each depth, by checked field */
    bool has_id;
    bool has_properties;
    bool is_page;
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

static bool add_holder(outlining *job, const char *path, const bool *has) {
    kp_json_outline *outline = job->outline;
    kp_arena *arena = &outline->source->arena;
    const size_t field_count = outline->source->setup.checked_field_count;
    size_t at = 0;
    while (at < outline->holders.count && !kp_string_equal(outline->holders.items[at].path, path)) {
        at++;
    }
    if (at == outline->holders.count) {
        const bool is_of_use = at == 0 || memchr(has, true, field_count) != NULL;
        outline->has_more_holders |= is_of_use && at == MOST_HOLDERS;
        if (!is_of_use || at == MOST_HOLDERS) {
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
        holder->count += has[index] && !holder->has[index];
        holder->has[index] |= has[index];
    }
    return true;
}

static bool *has_at(const outlining *job, size_t depth) {
    return job->has + depth * job->outline->source->setup.checked_field_count;
}

static void weigh_object(outlining *job, size_t depth, bool *has);

/* An array within it counts as its elements. */
static void weigh_elements(outlining *job, size_t depth, bool *has) {
    for (kp_json_level array = {0}; kp_json_walker_next(&job->walk, &array);) {
        const int first = kp_walker_peek(&job->walk);
        if ((first == '{' || first == '[') && depth < DEEPEST) {
            (first == '{' ? weigh_object : weigh_elements)(job, depth + 1, has);
        } else {
            kp_json_walker_pass(&job->walk);
        }
    }
}

/* A page of Cognite's instances is left as it is, for source/pages.c. */
static void weigh_array(outlining *job, size_t depth) {
    bool *has = has_at(job, depth);
    memset(has, 0, job->outline->source->setup.checked_field_count);
    weigh_elements(job, depth, has);
    const char *path = kp_buffer_string(&job->path);
    job->is_kept &= path != NULL && add_holder(job, path, has);
    job->is_page |=
        path != NULL && strcmp(path, "items") == 0 && job->has_id && job->has_properties;
}

/* `has` is NULL unless the object could be a record. */
static void weigh_object(outlining *job, size_t depth, bool *has) {
    kp_json_outline *outline = job->outline;
    const size_t path_size = job->path.size;
    kp_json_level level = {0};
    while (kp_json_walker_next(&job->walk, &level)) {
        const int first = kp_walker_peek(&job->walk);
        const char *name = kp_buffer_string(&level.name);
        if (has != NULL) {
            note_name(&outline->source->setup, kp_buffer_text(&level.name), has);
            job->has_id |= is_name(&level.name, "externalId");
            job->has_properties |= is_name(&level.name, "properties");
        }
        if (depth == 0) {
            outline->has_scalar |= first != '{' && first != '[';
            outline->has_labels |= first == '[';
        } else if (depth == 1 && name != NULL) {
            outline->has_labels |= strspn(name, "-0123456789") < level.name.size;
        }
        if ((first != '{' && first != '[') || depth == DEEPEST) {
            kp_json_walker_pass(&job->walk);
            continue;
        }
        kp_buffer_add(&job->path, depth > 0 ? "." : "");
        kp_buffer_append(&job->path, level.name.data, level.name.size);
        if (first == '[') {
            weigh_array(job, depth + 1);
        } else {
            weigh_object(job, depth + 1, NULL);
        }
        job->path.size = path_size;
    }
    kp_buffer_free(&level.name);
}

/* The object may be the only one of an array. */
static void weigh_file(outlining *job) {
    kp_walker *walk = &job->walk;
    kp_json_level array = {0};
    const bool is_array = kp_json_walker_peek(walk) == '[';
    if (is_array ? !kp_json_walker_next(walk, &array) : kp_walker_peek(walk) == KP_NO_BYTE) {
        return;
    }
    const bool is_object = kp_walker_peek(walk) == '{';
    if (is_object) {
        job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP, job->has);
        weigh_object(job, 0, job->has);
        job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP, job->has);
    }
    job->outline->file = job->outline->file != NULL ? job->outline->file : walk->file->name;
    job->outline->has_scalar |= is_array;
    job->outline->has_several_records |= !is_object || job->is_page ||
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
                     .has = calloc(DEEPEST + 1, count),
                     .is_kept = true};
    KP_TRY_ALLOC(job.has, error);
    const kp_status status = kp_prologue_begin(&job.walk);
    if (status == KP_OK) {
        weigh_file(&job);
    }
    free(job.has);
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
        const kp_doubt doubt = {source->setup.checked_fields[index], .other = &other,
                                .reading = holder->path};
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

/* An array within the records of another, which has as many of the fields, is part of those. */
static bool is_nested(const kp_json_outline *outline, const kp_json_holder *holder) {
    for (size_t index = 1; index < outline->holders.count; index++) {
        const kp_json_holder *outer = &outline->holders.items[index];
        const size_t size = strlen(outer->path);
        if (outer->count >= holder->count && strncmp(holder->path, outer->path, size) == 0 &&
            holder->path[size] == '.') {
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
        best = holder->count > best->count && !is_nested(outline, holder) ? holder : best;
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
        if (is_nested(outline, holder)) {
            continue;
        }
        if (holder != best && best != top && holder->count == best->count) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s has records with the checked fields in both %s and %s; say which "
                           "with --records",
                           outline->file, best->path, holder->path);
        }
        KP_TRY(best == top ? doubt_array(outline, holder, error) : KP_OK);
    }
    return !outline->has_more_holders
               ? KP_OK
               : kp_doubts_add(outline->source->setup.doubts, (kp_doubt){0}, error,
                               "%s has many arrays with a checked field, and any may hold the "
                               "records; name it with --records, or give --records '.' if the file "
                               "is one record",
                               outline->file);
}

void kp_json_outline_free(kp_json_outline *outline) {
    free(outline->holders.items);
}
