#include "formats/json/outline.h"

#include "formats/json/document.h"
#include "formats/text/prologue.h"
#include "source/names.h"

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
    bool has_scalar;       /* among the members at the top */
    bool has_labels;       /* those members hold other than numbered rows */
    bool has_nested_field; /* a checked field is one of the others */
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
    for (kp_json_level array = {0}; kp_json_document_next(&job->walk, &array);) {
        const int first = kp_walker_peek(&job->walk);
        if ((first == '{' || first == '[') && depth < DEEPEST) {
            (first == '{' ? weigh_object : weigh_elements)(job, depth + 1, has);
        } else {
            kp_json_document_pass(&job->walk);
        }
    }
}

/* A page of Cognite's instances is left as it is, for pages.c. */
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
    while (kp_json_document_next(&job->walk, &level)) {
        const int first = kp_walker_peek(&job->walk);
        const char *name = kp_buffer_string(&level.name);
        if (has != NULL) {
            note_name(&outline->source->setup, kp_buffer_text(&level.name), has);
            job->has_id |= is_name(&level.name, "externalId");
            job->has_properties |= is_name(&level.name, "properties");
        }
        if (depth == 0) {
            job->has_scalar |= first != '{' && first != '[';
            job->has_nested_field |=
                (first == '{' || first == '[') &&
                kp_checked_field(&outline->source->setup, kp_buffer_text(&level.name)) != NULL;
            job->has_labels |= first == '[';
        } else if (depth == 1 && name != NULL) {
            job->has_labels |= strspn(name, "-0123456789") < level.name.size;
        }
        if ((first != '{' && first != '[') || depth == DEEPEST) {
            kp_json_document_pass(&job->walk);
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

static const char *first_of(const char *known, bool is_such, const char *file) {
    return known == NULL && is_such ? file : known;
}

/* Only the first object is weighed. It is lone even as the only one of an array. */
static void weigh_file(outlining *job) {
    kp_json_outline *outline = job->outline;
    kp_walker *walk = &job->walk;
    kp_json_level array = {0};
    const bool is_array = kp_walker_pass_spaces(walk) == '[';
    if (is_array ? !kp_json_document_next(walk, &array) : kp_walker_peek(walk) == KP_NO_BYTE) {
        return;
    }
    if (kp_walker_peek(walk) != '{') {
        outline->has_lines = outline->has_unnumbered = true;
        return;
    }
    job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP, job->has);
    const size_t holder_count = outline->holders.count;
    weigh_object(job, 0, job->has);
    job->is_kept &= add_holder(job, KP_RECORDS_AT_TOP, job->has);
    const bool is_list = is_array && kp_json_document_next(walk, &array);
    const bool is_lone = !is_list && !job->is_page && kp_walker_pass_spaces(walk) == KP_NO_BYTE;
    const bool is_numbered = job->has_nested_field && !job->has_scalar && !job->has_labels;
    /* Many files with an array each are more likely as many records. */
    const bool is_listed =
        is_lone && job->has_nested_field && (!job->has_scalar || outline->source->file_count <= 1);
    outline->holders.count = is_lone ? outline->holders.count : holder_count;
    outline->lone = first_of(outline->lone, is_lone, walk->file->input.name);
    outline->numbered = first_of(outline->numbered, is_numbered, walk->file->input.name);
    outline->listed = first_of(outline->listed, is_listed, walk->file->input.name);
    outline->has_unnumbered |= !is_numbered || !is_lone;
    outline->has_list |= is_list;
    outline->has_lines |= !is_list && !is_lone;
}

kp_status kp_json_outline_add(kp_json_outline *outline, kp_text_file *file, kp_text_window *window,
                              kp_error *error) {
    const size_t count = outline->source->setup.checked_field_count;
    if (count == 0) {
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
    outline->has_lines |= is_malformed;
    return is_malformed ? status : kp_walker_outcome(&job.walk, status);
}

static kp_status doubt_holder(const kp_json_outline *outline, const kp_json_holder *holder,
                              const char *taken, kp_error *error) {
    const kp_source *source = outline->source;
    kp_container other = *source->container;
    other.records = holder->path;
    const bool is_at_top = strcmp(taken, KP_RECORDS_AT_TOP) == 0;
    for (size_t index = 0; index < source->setup.checked_field_count; index++) {
        const kp_doubt doubt = {source->setup.checked_fields[index], .other = &other,
                                .may_lack_fields = !is_at_top, .reading = holder->path};
        KP_TRY(holder->has[index]
                   ? kp_doubts_add(source->setup.doubts, doubt, error,
                                   "the records of %s are either those of --records '%s' or those "
                                   "of --records '%s', where '.' is the whole object; give one",
                                   outline->lone, taken, holder->path)
                   : KP_OK);
    }
    return KP_OK;
}

static kp_status doubt_columns(const kp_json_outline *outline, kp_error *error) {
    kp_source *source = outline->source;
    const bool is_numbered = outline->numbered != NULL;
    if (!is_numbered && (outline->listed == NULL || outline->has_lines)) {
        return KP_OK;
    }
    kp_container other = *source->container;
    other.records = outline->base != NULL
                        ? kp_arena_printf(&source->arena, "%s." KP_RECORDS_BY_COLUMN, outline->base)
                        : KP_RECORDS_BY_COLUMN;
    KP_TRY_ALLOC(other.records, error);
    const kp_doubt doubt = {
        .reach = KP_DOUBT_ACROSS_ROWS, .other = &other, .is_weak = !is_numbered};
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         "an object in %s is either one record, or a table with a member for each "
                         "column; say which with --records '%s.' or --records '%s'",
                         is_numbered ? outline->numbered : outline->listed,
                         outline->base != NULL ? outline->base : "", other.records);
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
    /* Numbered rows are what pandas writes by default. */
    const bool is_by_column = outline->numbered != NULL && !outline->has_unnumbered;
    *records = is_by_column ? KP_RECORDS_BY_COLUMN : KP_RECORDS_AT_TOP;
    if (is_by_column) {
        return KP_OK;
    }
    if (outline->lone == NULL || outline->has_lines || outline->base != NULL) {
        return doubt_columns(outline, error);
    }
    const kp_json_holder *const top = outline->holders.items;
    const kp_json_holder *const end = top + outline->holders.count;
    const kp_json_holder *best = top;
    for (const kp_json_holder *holder = top + 1; !outline->has_list && holder < end; holder++) {
        best = holder->count > best->count && !is_nested(outline, holder) ? holder : best;
    }
    *records = best->path;
    KP_TRY(best == top ? doubt_columns(outline, error) : KP_OK);
    for (const kp_json_holder *holder = top; holder < end; holder++) {
        if (holder == best || is_nested(outline, holder)) {
            continue;
        }
        if (best != top && holder->count == best->count) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s has records with the checked fields in both %s and %s; say which "
                           "with --records",
                           outline->lone, best->path, holder->path);
        }
        KP_TRY(doubt_holder(outline, holder, best->path, error));
    }
    return !outline->has_more_holders
               ? KP_OK
               : kp_doubts_add(outline->source->setup.doubts, (kp_doubt){0}, error,
                               "%s has many arrays with a checked field, and any may hold the "
                               "records; name it with --records, or give --records '.' if the file "
                               "is one record",
                               outline->lone);
}

void kp_json_outline_free(kp_json_outline *outline) {
    free(outline->holders.items);
}
