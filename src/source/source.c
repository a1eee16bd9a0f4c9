#include "source/source.h"

#include "source/archives.h"
#include "source/described.h"
#include "source/files.h"
#include "source/inference.h"
#include "source/names.h"
#include "source/objects/access.h"
#include "source/partitions.h"
#include "source/stamp.h"

void kp_shared_session_close(kp_shared_session *session) {
    if (session->close != NULL) {
        session->close(session->state);
    }
    kp_s3_free(session->s3);
}

kp_status kp_source_keep_own_types(kp_source *source, kp_error *error) {
    kp_container *copy = KP_NEW(&source->arena, kp_container, 1);
    KP_TRY_ALLOC(copy, error);
    *copy = *source->container;
    copy->type_count -= copy->described_count;
    copy->described_count = 0;
    source->container = copy;
    return KP_OK;
}

static kp_status open_files(kp_source *source, kp_error *error) {
    for (const kp_input_format *const *at = kp_input_formats; *at != NULL && source->title == NULL;
         at++) {
        KP_TRY((*at)->find_table != NULL ? (*at)->find_table(source, error) : KP_OK);
        source->format = *at;
    }
    KP_TRY(source->title == NULL ? kp_files_list(source, &source->format, error) : KP_OK);
    const kp_input_format *format = source->format;
    const char *sheet = source->container->sheet;
    if (sheet != NULL && strcmp(sheet, KP_ONLY_SHEET) != 0 &&
        !kp_format_has(format, KP_HAS_SHEETS)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "only a workbook has sheets; leave the sheet out, or for a workbook under "
                       "another name give --input-format xlsx (`format` in a check file)");
    }
    KP_TRY(kp_format_has(format, KP_HAS_OWN_TYPES) ? kp_source_keep_own_types(source, error)
                                                   : KP_OK);
    return kp_format_has(format, KP_HAS_PARTITIONS)
               ? kp_partitions_open(source, format->open, error)
               : format->open(source, error);
}

kp_status kp_source_open(const kp_container *container, const kp_source_setup *setup,
                         kp_source **source, kp_error *error) {
    const size_t doubt_count = setup->doubts != NULL ? setup->doubts->list.count : 0;
    KP_TRY(kp_source_make(container, setup, open_files, source, error));
    kp_source *first = *source;
    const kp_container *inferred = NULL;
    kp_status status = kp_infer_reading(first, &inferred, error);
    if (status == KP_OK && inferred == NULL) {
        return KP_OK;
    }
    *source = NULL;
    if (status == KP_OK) {
        kp_source_setup again = *setup;
        again.first_reading = first;
        if (setup->doubts != NULL) {
            setup->doubts->list.count = doubt_count;
        }
        status = kp_source_make(inferred, &again, open_files, source, error);
    }
    if (*source != NULL) {
        (*source)->sampled = first;
    } else {
        kp_source_close(first);
    }
    return status;
}

kp_status kp_source_make(const kp_container *container, const kp_source_setup *setup,
                         kp_status (*open)(kp_source *source, kp_error *error), kp_source **source,
                         kp_error *error) {
    *source = calloc(1, sizeof **source);
    KP_TRY_ALLOC(*source, error);
    (*source)->container = container;
    (*source)->setup = *setup;
    (*source)->format = container->format;
    if (container->index != NULL) {
        kp_stamps_prepare(*source);
    }
    kp_status status = open != NULL ? open(*source, error) : KP_OK;
    if (status == KP_OK && container->description != NULL) {
        status = kp_described_apply(*source, container, error);
    }
    if (status != KP_OK) {
        kp_source_close(*source);
        *source = NULL;
    }
    return status;
}

bool kp_cell_type_of(const char *column, kp_arena *arena, kp_type *type) {
    kp_type *origin = KP_NEW(arena, kp_type, 1);
    *type = (kp_type){KP_TYPE_CELL, .members = origin, .member_count = 1};
    if (origin != NULL) {
        origin->name = column;
    }
    return origin != NULL;
}

const char *kp_checked_field(const kp_source_setup *setup, kp_text name) {
    for (size_t index = 0; index < setup->checked_field_count; index++) {
        if (kp_names_alike(name, kp_text_of(setup->checked_fields[index]))) {
            return setup->checked_fields[index];
        }
    }
    return NULL;
}

uint64_t kp_source_rows(const kp_source *source) {
    uint64_t rows = 0;
    for (size_t file = 0; file < source->file_count; file++) {
        rows += source->file_rows[file];
    }
    return rows;
}

uint64_t kp_rows_to_read(const kp_source *source, const kp_read *read) {
    uint64_t rows = read->rows != NULL ? kp_row_set_count(read->rows) : 0;
    for (size_t file = 0; read->rows == NULL && file < source->file_count; file++) {
        rows += kp_is_left_unread(source, file) ? 0 : source->file_rows[file];
    }
    return rows;
}

size_t kp_threads_for(const kp_source *source, size_t part_count) {
    return source->is_frugal ? 1 : KP_MAX(KP_MIN(source->setup.threads, part_count), 1);
}

bool kp_source_has_column(const kp_source *source, const char *name) {
    for (size_t index = 0; index < source->column_count; index++) {
        if (kp_names_alike(kp_text_of(source->columns[index]->name), kp_text_of(name))) {
            return true;
        }
    }
    return false;
}

kp_status kp_source_find_columns(kp_source *source, const kp_row_set *rows, kp_error *error) {
    return source->methods->find_columns != NULL
               ? source->methods->find_columns(source, rows, error)
               : KP_OK;
}

const char *kp_focus_node(const kp_identity *identity, kp_text id, kp_text space, kp_arena *arena) {
    if (identity->default_space == NULL) {
        return kp_arena_text(arena, id);
    }
    space = space.data != NULL ? space : kp_text_of(identity->default_space);
    return kp_arena_printf(arena, "http://purl.org/cognite/%.*s/%.*s", (int)space.size, space.data,
                           (int)id.size, id.data);
}

bool kp_is_null_value(const kp_container *container, kp_text text) {
    for (size_t index = 0; index < container->null_value_count; index++) {
        if (kp_text_equal(text, kp_text_of(container->null_values[index]))) {
            return true;
        }
    }
    return text.data == NULL;
}

kp_status kp_source_poll(const kp_source *source, kp_error *error) {
    return source->setup.poll != NULL ? source->setup.poll(source->setup.poll_context, error)
                                      : KP_OK;
}

void kp_source_close(kp_source *source) {
    if (source == NULL) {
        return;
    }
    if (source->methods != NULL) {
        source->methods->close(source);
    }
    kp_objects_disconnect(source);
    kp_source_close(source->sampled);
    kp_archives_release(source->archives);
    free((void *)source->side_files.items);
    kp_arena_free(&source->arena);
    free(source);
}
