#include "formats/delta/live_rows.h"

#include "base/memory.h"
#include "duckdb/database.h"

static uint64_t word_count(const kp_delta_file *file) {
    return (file->stored + 63) / 64;
}

static uint64_t ones_in(uint64_t bits) {
    return (uint64_t)__builtin_popcountll(bits);
}

/* Walks through a function's arguments, whose file seldom changes from row to row. */
typedef struct arguments {
    const kp_delta_files *files;
    const duckdb_string_t *names;
    kp_delta_file *file;
} arguments;

static arguments arguments_of(duckdb_function_info info, duckdb_data_chunk input) {
    return (arguments){.files = duckdb_scalar_function_get_extra_info(info),
                       .names = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0))};
}

static kp_delta_file *file_at(arguments *given, size_t row) {
    if (row == 0 || memcmp(&given->names[row], &given->names[row - 1], sizeof *given->names) != 0) {
        const kp_text name = kp_text_of_duckdb(&given->names[row]);
        given->file = given->files->count > 0
                          ? bsearch(&name, given->files->items, given->files->count,
                                    sizeof *given->files->items, kp_text_order)
                          : NULL;
    }
    return given->file;
}

static void give_file(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    arguments given = arguments_of(info, input);
    int64_t *places = duckdb_vector_get_data(output);
    const size_t count = duckdb_data_chunk_get_size(input);
    for (size_t row = 0; row < count; row++) {
        const kp_delta_file *file = file_at(&given, row);
        places[row] = file != NULL ? file - given.files->items : -1;
    }
}

static int64_t live_row_of(const kp_delta_file *file, uint64_t stored) {
    if (file == NULL || stored >= file->stored) {
        return -1;
    }
    if (file->words == NULL) {
        return (int64_t)stored;
    }
    const kp_live_word *word = &file->words[stored / 64];
    const uint64_t bits = atomic_load_explicit(&word->bits, memory_order_relaxed);
    const uint64_t bit = (uint64_t)1 << stored % 64;
    return (bits & bit) != 0 ? (int64_t)(word->before + ones_in(bits & (bit - 1))) : -1;
}

static void give_live(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    arguments given = arguments_of(info, input);
    const uint64_t *stored = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    int64_t *places = duckdb_vector_get_data(output);
    const size_t count = duckdb_data_chunk_get_size(input);
    for (size_t row = 0; row < count; row++) {
        places[row] = live_row_of(file_at(&given, row), stored[row]);
    }
}

static void mark_live(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    arguments given = arguments_of(info, input);
    const uint64_t *stored = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    const size_t count = duckdb_data_chunk_get_size(input);
    memset(duckdb_vector_get_data(output), 0, count * sizeof(int64_t));
    for (size_t row = 0; row < count; row++) {
        kp_delta_file *file = file_at(&given, row);
        if (file != NULL && file->words != NULL && stored[row] < file->stored) {
            atomic_fetch_or_explicit(&file->words[stored[row] / 64].bits,
                                     (uint64_t)1 << stored[row] % 64, memory_order_relaxed);
        }
    }
}

typedef struct census {
    kp_source *source;
    kp_delta_files *files;
    uint64_t words;
} census;

static kp_status refuse_file(const kp_delta_file *file, kp_error *error) {
    return KP_FAIL(
        error, KP_ERROR_DATA,
        "the rows of %s don't add up, as when a log lists a file twice; repair the table",
        file->name.data);
}

static kp_status take_file(void *context, const kp_text *cells, kp_error *error) {
    census *own = context;
    kp_arena *arena = &own->source->arena;
    kp_delta_file file = {.name = {kp_arena_text(arena, cells[0]), cells[0].size},
                          .live = kp_number_in(cells[1]),
                          .stored = kp_number_in(cells[2]) + 1};
    KP_TRY_ALLOC(file.name.data, error);
    if (file.live > file.stored || file.stored >> KP_ROW_BITS != 0) {
        return refuse_file(&file, error);
    }
    if (file.live < file.stored) {
        own->words += word_count(&file);
        if (own->words * sizeof(kp_live_word) >
            kp_memory_for_reading(own->source->setup.memory_limit) / 2) {
            return KP_FAIL_LIMIT(error, "telling this table's live rows from its deleted ones", "");
        }
        file.words = KP_NEW(arena, kp_live_word, word_count(&file));
        KP_TRY_ALLOC(file.words, error);
    }
    KP_TRY_ALLOC(KP_PUSH(*own->files, file), error);
    return KP_OK;
}

static kp_status count_before(const kp_delta_file *file, kp_error *error) {
    uint64_t live = 0;
    for (uint64_t word = 0; word < word_count(file); word++) {
        file->words[word].before = live;
        live += ones_in(file->words[word].bits);
    }
    return live == file->live ? KP_OK : refuse_file(file, error);
}

kp_status kp_delta_files_read(kp_source *source, const char *scan, kp_delta_files *files,
                              kp_error *error) {
    kp_database *database = source->database;
    const duckdb_type type = DUCKDB_TYPE_BIGINT;
    KP_TRY_ALLOC(kp_database_add_function(database, "kp_file", give_file, type, false, files) &&
                     kp_database_add_function(database, "kp_live", give_live, type, false, files) &&
                     kp_database_add_function(database, "kp_mark", mark_live, type, true, files),
                 error);
    /* The log's own counts are optional. These queries read footers and deletion vectors. */
    census own = {.source = source, .files = files};
    KP_TRY(kp_database_query(database,
                             kp_arena_printf(&source->arena,
                                             "SELECT filename, count(*)::VARCHAR, "
                                             "max(file_row_number)::VARCHAR FROM %s GROUP BY 1",
                                             scan),
                             take_file, &own, error));
    KP_SORT(*files, kp_text_order);
    if (own.words == 0) {
        return KP_OK;
    }
    KP_TRY(kp_source_poll(source, error));
    KP_TRY(kp_database_run(database,
                           kp_arena_printf(&source->arena,
                                           "SELECT sum(kp_mark(filename, file_row_number)) FROM %s",
                                           scan),
                           error));
    for (size_t index = 0; index < files->count; index++) {
        KP_TRY(files->items[index].words != NULL ? count_before(&files->items[index], error)
                                                 : KP_OK);
    }
    return KP_OK;
}

uint64_t kp_delta_stored_row(const kp_delta_file *file, uint64_t live_row) {
    if (file->words == NULL) {
        return live_row;
    }
    uint64_t low = 0;
    for (uint64_t high = word_count(file); high - low > 1;) {
        const uint64_t middle = low + (high - low) / 2;
        *(file->words[middle].before <= live_row ? &low : &high) = middle;
    }
    uint64_t bits = file->words[low].bits;
    for (uint64_t passed = file->words[low].before; passed < live_row; passed++) {
        bits &= bits - 1;
    }
    return low * 64 + (uint64_t)__builtin_ctzll(bits);
}
