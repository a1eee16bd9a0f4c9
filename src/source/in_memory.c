#include "source/in_memory.h"

#include "base/memory.h"

typedef struct picked {
    size_t count;
    size_t places[KP_BATCH_ROWS];
    kp_row_id ids[KP_BATCH_ROWS];
    uint64_t lines[KP_BATCH_ROWS];
} picked;

static kp_status fill_column(const kp_source *source, kp_selection selection, const picked *rows,
                             kp_arena *arena, kp_column *column, kp_error *error) {
    const kp_in_memory *in_memory = source->state;
    kp_text *texts = KP_NEW(arena, kp_text, rows->count);
    kp_mask *valid = KP_NEW(arena, kp_mask, 1);
    KP_TRY_ALLOC(texts != NULL && valid != NULL, error);
    kp_mask_fill(valid, rows->count);
    for (size_t row = 0; row < rows->count; row++) {
        KP_TRY(in_memory->cell(source, selection, rows->places[row], arena, &texts[row], error));
        if (texts[row].data == NULL) {
            kp_mask_remove(valid, row);
        }
    }
    *column = (kp_column){.texts = texts, .valid = valid->words};
    return KP_OK;
}

static kp_status hand_on(const kp_source *source, const kp_read *read, picked *rows,
                         kp_arena *arena, kp_error *error) {
    kp_arena_reset(arena);
    kp_column *columns = KP_NEW(arena, kp_column, read->selection_count);
    KP_TRY_ALLOC(columns, error);
    for (size_t index = 0; index < read->selection_count; index++) {
        KP_TRY(fill_column(source, read->selections[index], rows, arena, &columns[index], error));
    }
    const kp_batch batch = {.count = rows->count,
                            .first_row = rows->ids[0],
                            .rows = read->rows != NULL ? rows->ids : NULL,
                            .lines = rows->lines,
                            .columns = columns,
                            .share = (double)rows->count / (double)kp_source_rows(source)};
    rows->count = 0;
    return read->consume(read->context, 0, &batch, error);
}

static kp_status read_files(const kp_source *source, const kp_read *read, picked *rows,
                            kp_arena *arena, kp_error *error) {
    const kp_in_memory *in_memory = source->state;
    size_t place = 0;
    for (size_t file = 0; file < source->file_count; file++) {
        for (uint64_t row = 0; row < source->file_rows[file]; row++, place++) {
            const kp_row_id id = kp_row_id_of(file, row);
            if (read->rows == NULL || kp_row_set_has(read->rows, id)) {
                rows->places[rows->count] = place;
                rows->ids[rows->count] = id;
                rows->lines[rows->count++] = in_memory->lines != NULL ? in_memory->lines[place] : 0;
            }
            const bool is_last = row + 1 == source->file_rows[file];
            if (rows->count == KP_BATCH_ROWS || (is_last && rows->count > 0)) {
                KP_TRY(hand_on(source, read, rows, arena, error));
            }
        }
    }
    return KP_OK;
}

kp_status kp_in_memory_read(kp_source *source, const kp_read *read, kp_error *error) {
    picked *rows = calloc(1, sizeof *rows);
    KP_TRY_ALLOC(rows, error);
    kp_arena arena = {0};
    const kp_status status = read_files(source, read, rows, &arena, error);
    kp_arena_free(&arena);
    free(rows);
    return status;
}

kp_status kp_in_memory_find_typed(kp_source *source, const char *name, const kp_field **field,
                                  kp_error *error) {
    KP_TRY(source->methods->find(source, name, field, error));
    KP_TRY_ALLOC(kp_cell_type_of((*field)->name, &source->arena, &((kp_field *)*field)->type),
                 error);
    return KP_OK;
}

kp_status kp_in_memory_verify_size(const kp_source *source, size_t bytes, kp_error *error) {
    return bytes <= kp_memory_for_reading(source->setup.memory_limit)
               ? KP_OK
               : KP_FAIL_LIMIT(error, "holding all of this RDF, or all these pages,",
                               ", or convert the data to Parquet, CSV or JSON Lines");
}
