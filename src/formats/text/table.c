/* Opening a table: the files' prologues, and their columns matched by name. */
#include "base/memory.h"
#include "formats/text/copies.h"
#include "formats/text/doubts.h"
#include "formats/text/sheet_doubts.h"
#include "source/files.h"
#include "source/stamp.h"

/* A chunk and its structure fit a core's L2 cache, so the kernel's copy is still there to scan. */
enum { CHUNK_SIZE = 256 << 10, OVERLAP = 1 << 10, LONGEST_ROW = 256 << 20 };

enum { LEAST_LONGEST_ROW = 4 << 20 };

kp_text_tuning kp_text_default_tuning(void) {
    return (kp_text_tuning){kp_isa_best(), CHUNK_SIZE, OVERLAP, LONGEST_ROW};
}

/* Matching one file's header to the columns of the files before it. */
typedef struct matching {
    kp_text_table *table;
    const kp_text *names;
    size_t width;
    size_t known;        /* columns before this file */
    uint32_t *positions; /* by column */
    bool *is_placed;     /* by position */
    bool shares_a_name;
} matching;

static void match_by(matching *match, kp_likeness likeness, const kp_text *written) {
    const kp_name_index *index = &match->table->names;
    for (size_t position = 0; position < match->width; position++) {
        const kp_text name = match->names[position];
        /* Files mostly keep their order, which tells apart the columns of one name. */
        const bool stays = position < match->known && match->positions[position] == KP_ABSENT &&
                           kp_text_equal(name, kp_text_of(match->table->columns.items[position]));
        size_t column = stays ? position : kp_name_index_first(index, name, likeness);
        while (column != KP_NO_NAME && match->positions[column] != KP_ABSENT) {
            column = kp_name_index_next(index, column, likeness);
        }
        if (column != KP_NO_NAME && !match->is_placed[position]) {
            match->positions[column] = (uint32_t)position;
            match->is_placed[position] = true;
            match->shares_a_name |= written[position].size > 0;
        }
    }
}

/* The names, with Spark's for the columns that have none. NULL when out of memory. */
static const kp_text *complete_names(const kp_text_file *file, const kp_text *written, size_t width,
                                     kp_arena *scratch) {
    kp_text *names = KP_NEW(scratch, kp_text, width);
    for (size_t position = 0; names != NULL && position < width; position++) {
        names[position] = written[position];
        if (written[position].size == 0) {
            const char *made = kp_arena_printf(
                scratch, "_c%zu",
                file->sheet != NULL ? file->sheet->columns[position].index : position);
            if (made == NULL) {
                return NULL;
            }
            names[position] = kp_text_of(made);
        }
    }
    return names;
}

static kp_status add_columns(kp_text_table *table, kp_table_file *file, const kp_text *written,
                             size_t width, kp_arena *scratch, kp_error *error) {
    const size_t known = table->columns.count;
    matching match = {.table = table,
                      .names = complete_names(&file->text, written, width, scratch),
                      .width = width,
                      .known = known,
                      .positions = KP_NEW(&table->arena, uint32_t, known + width),
                      .is_placed = KP_NEW(scratch, bool, width)};
    KP_TRY_ALLOC(match.names && match.positions && match.is_placed, error);
    memset(match.positions, 0xff, known * sizeof *match.positions);
    match_by(&match, KP_NAME_EXACT, written);
    match_by(&match, KP_NAME_ALIKE, written);
    if (known > 0 && !match.shares_a_name && !table->source->container->csv.no_header) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s has no column in common with the files before it; leave it out if it is "
                       "another table, or use --skip or --no-header if its first line is no header",
                       file->text.input.name);
    }
    for (size_t position = 0; position < width; position++) {
        if (!match.is_placed[position]) {
            const char *name = kp_arena_text(&table->arena, match.names[position]);
            match.positions[table->columns.count] = (uint32_t)position;
            KP_TRY_ALLOC(name != NULL && KP_PUSH(table->columns, name) &&
                             kp_name_index_add(&table->names, kp_text_of(name)),
                         error);
        }
    }
    file->positions = match.positions;
    file->position_count = table->columns.count;
    return KP_OK;
}

static kp_status add_file(kp_text_table *table, size_t index, const kp_header_clues *clues,
                          kp_text_window *window, kp_arena *scratch, kp_prologue *prologue,
                          kp_error *error) {
    kp_table_file *file = &table->files[index];
    KP_TRY(kp_prologue_read(&file->text, table->is_csv, clues, window, scratch, prologue, error));
    if (prologue->names != NULL) {
        KP_TRY(add_columns(table, file, prologue->names, prologue->name_count, scratch, error));
    }
    kp_text *header = &file->text.dialect.loose_header;
    if (header->size > 0) {
        header->data = kp_arena_text(&table->arena, *header);
        KP_TRY_ALLOC(header->data, error);
    }
    const uint64_t size = file->text.rows_end - file->text.rows_begin;
    file->first_chunk = table->chunk_count;
    table->chunk_count += (size + table->tuning.chunk_size - 1) / table->tuning.chunk_size;
    table->size += size;
    return KP_OK;
}

/* Spark writes an empty file for an empty partition, so only a table of nothing else is refused. */
static kp_status report_empty_files(const kp_text_table *table, const char *first, size_t count,
                                    kp_error *error) {
    if (count == table->file_count) {
        const kp_csv_options *csv = &table->source->container->csv;
        const bool skips = table->is_csv && (csv->skip > 0 || csv->skip_footer > 0);
        return KP_FAIL(error, KP_ERROR_DATA, "%s is empty%s%s; check the step that wrote it", first,
                       skips ? " but for the lines that --skip or --skip-footer pass over" : "",
                       count > 1 ? ", and so are the other files" : "");
    }
    kp_notes *warnings = table->source->setup.warnings;
    KP_TRY_ALLOC(count == 1
                     ? kp_notes_add(warnings, "%s is empty", first)
                     : kp_notes_add(warnings, "%zu files are empty, such as %s", count, first),
                 error);
    return KP_OK;
}

static kp_status add_files(kp_text_table *table, kp_text_window *window, kp_arena *scratch,
                           kp_error *error) {
    kp_source *source = table->source;
    const kp_header_clues clues = {
        &source->container->csv,
        source->container->readings,
        {(const char **)source->setup.checked_fields, source->setup.checked_field_count},
        &table->names};
    KP_TRY(kp_copies_make(table, &clues, error));
    KP_TRY(table->syntax.unwrap != NULL ? table->syntax.unwrap(table, window, error) : KP_OK);
    const char *first_empty = NULL;
    size_t empty_count = 0;
    kp_prologue_tally tally = {0};
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_text_file *file = &table->files[index].text;
        kp_prologue prologue;
        kp_arena_reset(scratch);
        KP_TRY(add_file(table, index, &clues, window, scratch, &prologue, error));
        KP_TRY(kp_doubt_prologue(source, file, &prologue, &tally, error));
        KP_TRY(file->sheet != NULL ? kp_sheet_doubt_end(source, file, error) : KP_OK);
        if (prologue.is_empty && empty_count++ == 0) {
            first_empty = file->input.name;
        }
    }
    KP_TRY_ALLOC(table->syntax.write_sheet == NULL || kp_sheets_find_mixtures(table), error);
    return empty_count > 0 ? report_empty_files(table, first_empty, empty_count, error) : KP_OK;
}

static kp_status fill(kp_text_table *table, kp_error *error) {
    const kp_container *container = table->source->container;
    kp_text *null_values = KP_NEW(&table->arena, kp_text, container->null_value_count);
    table->files = KP_NEW(&table->arena, kp_table_file, table->file_count);
    KP_TRY_ALLOC(null_values && table->files, error);
    for (size_t i = 0; i < container->null_value_count; i++) {
        null_values[i] = kp_text_of(container->null_values[i]);
    }
    table->null_values = null_values;
    if (!table->is_csv) {
        KP_TRY_ALLOC(KP_PUSH(table->columns, "record"), error);
    }
    kp_text_window window = {.tuning = &table->tuning};
    kp_arena scratch = {0};
    const kp_status status = add_files(table, &window, &scratch, error);
    kp_window_free(&window);
    kp_arena_free(&scratch);
    const size_t named = container->csv.no_header ? 0 : table->columns.count;
    kp_cell_sieve_init(&table->sieve, &table->names, (kp_strings){table->columns.items, named});
    return status;
}

kp_status kp_text_table_open_tuned(kp_source *source, kp_text_syntax syntax, kp_text_tuning tuning,
                                   kp_text_table **table, kp_error *error) {
    *table = NULL;
    kp_text_table *made = malloc(sizeof *made);
    KP_TRY_ALLOC(made, error);
    *made = (kp_text_table){.source = source,
                            .tuning = tuning,
                            .is_csv = !syntax.is_json,
                            .syntax = syntax,
                            .spool = {.folder = source->setup.temp_dir, .descriptor = -1},
                            .file_count = source->file_count,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    const size_t share = kp_memory_for_reading(source->setup.memory_limit) / 4;
    made->sheets = (kp_sheet_store){&made->spool, &made->arena, share, tuning.longest_row, share};
    const kp_status status = fill(made, error);
    if (status != KP_OK) {
        kp_text_table_close(made);
        return status;
    }
    *table = source->text_table = made;
    return KP_OK;
}

kp_status kp_text_table_open(kp_source *source, kp_text_syntax syntax, kp_error *error) {
    kp_text_tuning tuning = kp_text_default_tuning();
    /* Each thread may hold a row, with its structure and copies of its cells. */
    const size_t share = kp_memory_for_reading(source->setup.memory_limit) / source->setup.threads;
    tuning.longest_row = KP_MIN(tuning.longest_row, KP_MAX(share / 4, (size_t)LEAST_LONGEST_ROW));
    return kp_text_table_open_tuned(source, syntax, tuning, &source->text_table, error);
}

kp_names kp_text_table_columns(const kp_text_table *table) {
    return (kp_names){table->columns.items, table->columns.count, kp_source_name(table->source),
                      &table->names};
}

/* Where a header is, and what is odd in a cell, goes by the names of all the table's columns. The
 * records within a JSON document are chosen by all of its files. */
bool kp_text_table_stamp(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out) {
    (void)fields;
    const kp_text_table *table = source->text_table;
    const kp_table_file *own = &table->files[file];
    const kp_dialect *dialect = &own->text.dialect;
    const uint64_t numbers[] = {
        own->text.rows_begin,     own->text.rows_end,        dialect->layout,
        (uint64_t)dialect->quote, (uint64_t)dialect->escape, dialect->is_spaced,
        dialect->has_trailer,     dialect->doubts_quotes,    dialect->width,
        table->columns.count};
    kp_buffer_append(out, numbers, sizeof numbers);
    kp_stamp_add_text(out, kp_separator(dialect));
    for (size_t column = 0; column < table->columns.count; column++) {
        kp_stamp_add_string(out, table->columns.items[column]);
        kp_stamp_add_number(out, kp_column_position(own, column));
    }
    return own->text.input.owner == own->found.input.owner &&
           own->text.input.identity == own->found.input.identity;
}

size_t kp_text_table_file_of(const kp_text_table *table, size_t chunk) {
    return KP_BISECT(at, table->file_count, table->files[at].first_chunk <= chunk) - 1;
}

void kp_row_map_free(kp_row_map *map) {
    free(map->chunks);
    kp_arena_free(&map->bookmarks);
}

void kp_text_table_close(kp_text_table *table) {
    if (table == NULL) {
        return;
    }
    kp_row_map_free(&table->map);
    kp_spool_close(&table->spool);
    kp_arena_free(&table->arena);
    free(table->columns.items);
    kp_name_index_free(&table->names);
    pthread_mutex_destroy(&table->lock);
    free(table);
}
