#include "formats/text/copies.h"

#include "source/file_input.h"
#include "source/files.h"

enum { LONGEST_PROLOGUE = 2 << 20 };

/* A copy that is under way. */
typedef struct vetting {
    const kp_text_table *table;
    const kp_header_clues *clues;
    const char *name;
    uint64_t start; /* in the spool */
} vetting;

/* Only rows that start this far from the end are split, so the end is never taken for a fault. */
static kp_status split_start(const vetting *job, kp_text_file *file, kp_text_window *window,
                             kp_arena *arena, kp_error *error) {
    const kp_text_tuning *tuning = window->tuning;
    kp_prologue prologue;
    KP_TRY(kp_prologue_read(file, job->table->is_csv, job->clues, window, arena, &prologue, error));
    if (prologue.is_empty) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s starts with over %zu MB of blanks; check the step that wrote it",
                       file->input.name, tuning->longest_row >> 20);
    }
    file->rows_end = file->input.size;
    const uint64_t end = file->input.size - tuning->longest_row - 1;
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
    kp_text_file file = {.input = kp_spool_since(&job->table->spool, job->start, job->name)};
    kp_text_window window = {.tuning = &job->table->tuning};
    kp_arena arena = {0};
    const kp_status status = split_start(job, &file, &window, &arena, error);
    kp_arena_free(&arena);
    kp_window_free(&window);
    return status;
}

/* A stream can be read only once, and unpacking or fetching a file twice would be a waste. But a
 * sheet's copy has only the lines of its own reading. */
static const kp_text_file *earlier_copy(const kp_source *source, size_t index) {
    const kp_source *first = source->setup.first_reading;
    first = first != NULL && first->inner != NULL ? first->inner : first;
    const kp_text_table *table = first != NULL ? first->text_table : NULL;
    return table != NULL && index < table->file_count &&
                   ((first->container->readings ^ source->container->readings) &
                    KP_READING_FORMULA_ROWS) == 0 &&
                   strcmp(first->files[index], source->files[index]) == 0
               ? &table->files[index].found
               : NULL;
}

static kp_status find_text(kp_text_table *table, size_t index, kp_error *error) {
    kp_source *source = table->source;
    kp_text_file *text = &table->files[index].found;
    kp_spool *spool = &table->spool;

    if (earlier_copy(source, index) != NULL) {
        *text = *earlier_copy(source, index);
        return KP_OK;
    }
    if (table->syntax.write_sheet == NULL) {
        const kp_access access = {.encoding = source->container->encoding};
        return kp_file_input(source, index, access, spool, &text->input, error);
    }
    const uint64_t start = spool->size;
    KP_TRY(table->syntax.write_sheet(source, index, &table->sheets, &text->sheet, error));
    text->input = kp_spool_since(spool, start, kp_file_name(source, index));
    return KP_OK;
}

kp_status kp_copies_make(kp_text_table *table, const kp_header_clues *clues, kp_error *error) {
    const char *records = table->is_csv ? KP_RECORDS_AT_TOP : table->source->container->records;
    /* A document that holds the records may be of any size. */
    const bool has_rows_at_top = records == NULL || strcmp(records, KP_RECORDS_AT_TOP) == 0;
    for (size_t index = 0; index < table->file_count; index++) {
        kp_table_file *file = &table->files[index];
        vetting job = {table, clues, kp_file_name(table->source, index), table->spool.size};
        table->spool.vet = (kp_spool_vet){has_rows_at_top ? vet : NULL, &job,
                                          table->tuning.longest_row + LONGEST_PROLOGUE};
        const kp_status status = find_text(table, index, error);
        table->spool.vet = (kp_spool_vet){0};
        KP_TRY(status);
        file->text = file->found;
    }
    return KP_OK;
}
