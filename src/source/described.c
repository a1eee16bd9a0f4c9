#include "source/described.h"

#include "io/braces.h"
#include "model/address.h"
#include "model/description.h"
#include "model/paths.h"
#include "source/files.h"
#include "source/left_out.h"
#include "source/names.h"

/* A copy whose description may be changed. NULL when out of memory. */
static kp_description *copy_container(const kp_container *container, kp_arena *arena,
                                      kp_container *copy) {
    kp_description *description = KP_NEW(arena, kp_description, 1);
    *copy = *container;
    copy->description = description;
    if (description != NULL) {
        *description = *container->description;
    }
    return description;
}

/* ---- More files ---- */

/* Data that can't be opened as the table is, is no more of it. */
static kp_status has_checked_column(const kp_source *table, const char *path, bool *has,
                                    kp_error *error) {
    kp_container container = *table->container;
    container.paths = &path;
    container.path_count = 1;
    container.description = NULL;
    container.type_count = container.described_count = 0;
    kp_notes warnings = {0};
    kp_source_setup setup = table->setup;
    setup.warnings = &warnings;
    setup.doubts = NULL;
    setup.first_reading = NULL;
    kp_source *source = NULL;
    kp_status status = kp_source_open(&container, &setup, &source, error);
    status = status == KP_OK ? kp_source_find_columns(source, NULL, error) : status;
    for (size_t i = 0; status == KP_OK && i < setup.checked_field_count; i++) {
        *has |= source->format == table->format &&
                kp_source_has_column(source, setup.checked_fields[i]);
    }
    kp_source_close(source);
    kp_notes_free(&warnings);
    return status == KP_ERROR_USAGE || status == KP_ERROR_DATA ? KP_OK : status;
}

static kp_status list_more(const kp_source *source, const kp_description *description,
                           kp_strings *paths, kp_text_index *listed, kp_error *error) {
    for (size_t i = 0; i < description->lookalikes.count; i++) {
        const char *path = description->lookalikes.items[i];
        if (kp_is_folder(path) || kp_looks_like_data(source, path, source->format)) {
            paths->items[paths->count++] = path;
        }
        KP_TRY_ALLOC(kp_text_index_add(listed, kp_text_of(path), i), error);
    }
    for (size_t i = 0; i < description->neighbours.count; i++) {
        const char *path = paths->items[paths->count] = description->neighbours.items[i];
        bool is_more = false;
        if (kp_text_index_find(listed, kp_text_of(path)) == KP_NOT_INDEXED) {
            KP_TRY(has_checked_column(source, path, &is_more, error));
        }
        paths->count += is_more;
    }
    return KP_OK;
}

static kp_status doubt_files(kp_source *source, const kp_container *container, kp_error *error) {
    const kp_description *given = container->description;
    const size_t own = container->path_count;
    kp_strings paths = {KP_NEW(&source->arena, const char *,
                               own + given->lookalikes.count + given->neighbours.count),
                        own};
    kp_container other;
    kp_description *description = copy_container(container, &source->arena, &other);
    KP_TRY_ALLOC(paths.items != NULL && description != NULL, error);
    memcpy((void *)paths.items, (const void *)container->paths, own * sizeof *paths.items);
    kp_text_index listed = {0};
    const kp_status status = list_more(source, given, &paths, &listed, error);
    kp_text_index_free(&listed);
    if (status != KP_OK || paths.count == own) {
        return status;
    }
    description->lookalikes.count = description->neighbours.count = 0;
    other.paths = paths.items;
    other.path_count = paths.count;
    for (size_t i = own; i < paths.count; i++) {
        if (!kp_is_named_data(paths.items[i]) && !kp_is_folder(paths.items[i]) &&
            !kp_ends_with(paths.items[i], "/")) {
            other.format = source->format;
        }
    }
    const char *first = kp_url_shown(paths.items[own], &source->arena);
    const char *others =
        paths.count > own + 1
            ? kp_arena_printf(&source->arena, " (the first of %zu)", paths.count - own)
            : "";
    const char *pattern = first != NULL ? kp_literal_pattern(first, &source->arena) : NULL;
    KP_TRY_ALLOC(pattern != NULL && others != NULL &&
                     kp_notes_add(source->setup.warnings,
                                  "%s%s may be more of '%s', and is left out", first, others,
                                  container->name),
                 error);
    return kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other}, error,
                         "%s%s is either more of the table '%s' or none of it; put the table's "
                         "files in a folder of its name, or leave it out with --exclude '%s'",
                         first, others, container->name, pattern);
}

/* ---- Columns in another order ---- */

static size_t position_of(kp_strings fields, const char *name) {
    size_t position = 0;
    while (position < fields.count &&
           !kp_names_alike(kp_text_of(fields.items[position]), kp_text_of(name))) {
        position++;
    }
    return position;
}

static kp_status find_by_position(kp_source *source, const char *name, const kp_field **field,
                                  kp_error *error) {
    const size_t position = position_of(source->container->description->fields, name);
    if (position >= source->column_count) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s has too few columns for the field '%s'; add it",
                       kp_source_name(source), name);
    }
    *field = source->columns[position];
    return KP_OK;
}

static kp_status go_by_position(kp_source *source, kp_error *error) {
    kp_source_methods *methods = KP_NEW(&source->arena, kp_source_methods, 1);
    KP_TRY_ALLOC(methods, error);
    *methods = *source->methods;
    methods->find = find_by_position;
    source->methods = methods;
    return KP_OK;
}

/* Types are declared by the names of the columns, so each moves to the one at its field's place. */
static bool read_by_position(kp_source *source, const kp_container *container,
                             kp_container *other) {
    kp_description *description = copy_container(container, &source->arena, other);
    kp_declared_type *types = KP_NEW(&source->arena, kp_declared_type, container->type_count);
    if (description == NULL || types == NULL) {
        return false;
    }
    description->is_by_position = true;
    other->types = types;
    for (size_t i = 0; i < container->type_count; i++) {
        types[i] = container->types[i];
        const size_t position = position_of(description->fields, types[i].field);
        if (position < KP_MIN(description->fields.count, source->column_count)) {
            types[i].field = source->columns[position]->name;
        }
    }
    return true;
}

/* A column with no field's name at a field's place only shows that the schema is of a part. */
static kp_status doubt_order(kp_source *source, const kp_container *container, kp_error *error) {
    const kp_strings fields = container->description->fields;
    for (size_t i = 0; i < source->setup.checked_field_count; i++) {
        const char *name = source->setup.checked_fields[i];
        const size_t position = position_of(fields, name);
        const char *there = position < KP_MIN(fields.count, source->column_count)
                                ? source->columns[position]->name
                                : name;
        if (kp_names_alike(kp_text_of(there), kp_text_of(name)) ||
            position_of(fields, there) == fields.count) {
            continue;
        }
        kp_container other;
        KP_TRY_ALLOC(read_by_position(source, container, &other), error);
        const bool can_try = source->remote == NULL;
        return kp_doubts_add(
            source->setup.doubts, (kp_doubt){.other = can_try ? &other : NULL, .is_weak = can_try},
            error,
            "%s has its columns in another order than the schema, so the field '%s' is either the "
            "column of that name or '%s', which is in its place; reorder one of them, or set "
            "\"fieldsMatch\": \"equal\" in the schema to go by name",
            kp_source_name(source), name, there);
    }
    return KP_OK;
}

kp_status kp_described_apply(kp_source *source, const kp_container *container, kp_error *error) {
    const kp_description *description = container->description;
    const bool has_header = kp_format_has(source->format, KP_HAS_HEADER);
    if (description->is_by_position) {
        KP_TRY(go_by_position(source, error));
    } else if (has_header) {
        KP_TRY(doubt_order(source, container, error));
    }
    if (source->remote != NULL && kp_format_has(source->format, KP_HAS_DELIMITERS) &&
        (description->is_seed || description->skips_spaces)) {
        KP_TRY(
            kp_doubts_add(source->setup.doubts, (kp_doubt){0}, error,
                          "Spark doesn't read CSV %s; check it without Spark",
                          description->is_seed ? "as `dbt seed` does" : "with skipInitialSpace"));
    }
    return doubt_files(source, container, error);
}
