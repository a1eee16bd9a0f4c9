#include "formats/text/copies.h"

#include "formats/workbook/workbook.h"
#include "model/location.h"
#include "source/files.h"
#include "source/objects/object.h"

enum { LONGEST_PROLOGUE = 2 << 20 };

/* A copy that is under way. */
typedef struct vetting {
    const kp_text_table *table;
    const kp_header_clues *clues;
    const kp_text_file *file;
} vetting;

/* Only rows that start this far from the end are split, so the end is never taken for a fault. */
static kp_status split_start(const vetting *job, kp_text_file *file, kp_text_window *window,
                             kp_arena *arena, kp_error *error) {
    const kp_text_tuning *tuning = window->tuning;
    kp_prologue prologue;
    KP_TRY(kp_prologue_read(file, job->table->is_csv ? KP_INPUT_CSV : KP_INPUT_JSON, job->clues,
                            window, arena, &prologue, error));
    if (prologue.is_empty) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s starts with over %zu MB of blanks; check the step that wrote it",
                       file->name, tuning->longest_row >> 20);
    }
    file->rows_end = file->size;
    const uint64_t end = file->size - tuning->longest_row - 1;
    for (kp_place place = {file->rows_begin, .line = file->first_line}; place.offset < end;) {
        const uint64_t limit = KP_MIN(place.offset + tuning->chunk_size, end);
        kp_window_move(window, file, place.offset);
        KP_TRY(kp_window_extend(window, limit + tuning->overlap, error));
        KP_TRY(kp_window_split(window, place.offset, limit, error));
        KP_TRY(kp_window_finish(window, place.offset, limit, error));
        KP_TRY(kp_window_fault(window, place.line, error));
        place.offset += window->split.size;
        place.line += window->split.lines;
    }
    return KP_OK;
}

static kp_status vet(void *context, kp_error *error) {
    const vetting *job = context;
    kp_text_file file = *job->file;
    file.size = file.spool->size - file.spool_offset;
    kp_text_window window = {.tuning = &job->table->tuning};
    kp_arena arena = {0};
    const kp_status status = split_start(job, &file, &window, &arena, error);
    kp_arena_free(&arena);
    kp_window_free(&window);
    return status;
}

/* A stream can be read only once, and unpacking or fetching a file twice would be a waste. */
static const kp_text_file *earlier_copy(const kp_source *source, size_t index) {
    const kp_source *first = source->setup.first_reading;
    first = first != NULL && first->inner != NULL ? first->inner : first;
    const kp_text_table *table = first != NULL ? first->text_table : NULL;
    return table != NULL && index < table->file_count &&
                   strcmp(first->files[index], source->files[index]) == 0
               ? &table->files[index].found
               : NULL;
}

static kp_status find_text(kp_text_table *table, size_t index, kp_error *error) {
    kp_source *source = table->source;
    kp_text_file *text = &table->files[index].found;
    kp_spool *spool = &table->spool;
    const char *path = source->files[index];
    const char *encoding = source->container->encoding;
    const bool is_sheet = source->format == KP_INPUT_XLSX;
    if (earlier_copy(source, index) != NULL) {
        *text = *earlier_copy(source, index);
        return KP_OK;
    }
    if (!is_sheet && !kp_is_url(path)) {
        return kp_text_file_init(text, path, source->setup.roots, encoding, spool, error);
    }
    *text = (kp_text_file){.path = path,
                           .name = kp_file_name(source, index),
                           .spool = spool,
                           .spool_offset = spool->size};
    KP_TRY(is_sheet ? kp_workbook_copy(source, index, spool, &text->folds, error)
                    : kp_download(source, index, encoding, spool, error));
    text->size = spool->size - text->spool_offset;
    return KP_OK;
}

kp_status kp_copies_make(kp_text_table *table, const kp_header_clues *clues, kp_error *error) {
    const char *records = table->is_csv ? KP_RECORDS_AT_TOP : table->source->container->records;
    /* A document that holds the records may be of any size. */
    const bool has_rows_at_top = records == NULL || strcmp(records, KP_RECORDS_AT_TOP) == 0;
    for (size_t index = 0; index < table->file_count; index++) {
        kp_table_file *file = &table->files[index];
        vetting job = {table, clues, &file->found};
        table->spool.vet = (kp_spool_vet){has_rows_at_top ? vet : NULL, &job,
                                          table->tuning.longest_row + LONGEST_PROLOGUE};
        const kp_status status = find_text(table, index, error);
        table->spool.vet = (kp_spool_vet){0};
        KP_TRY(status);
        file->text = file->found;
    }
    return KP_OK;
}
