#include "formats/workbook/workbook.h"

#include "base/memory.h"
#include "formats/csv/csv.h"
#include "formats/workbook/choice.h"
#include "formats/workbook/merges.h"
#include "source/file_input.h"

typedef struct open_book {
    kp_spool copy; /* of a stream or a URL */
    kp_input input;
    kp_book book;
    kp_merges merges;
} open_book;

/* Close it even after a failure. */
static kp_status open_file(open_book *own, kp_source *source, size_t file, size_t longest_row,
                           kp_error *error) {
    const kp_spool none = {.folder = source->setup.temp_dir, .descriptor = -1};
    *own = (open_book){none, .book = {.strings = {.texts.spool = none, .starts.spool = none},
                                      .longest_row = longest_row}};
    kp_book *book = &own->book;
    KP_TRY(kp_file_input(source, file, (kp_access){0}, &own->copy, &own->input, error));
    KP_TRY(kp_contents_open(&book->contents, source, &own->input, error));
    KP_TRY(kp_styles_read(&book->contents, &book->styles, error));
    return kp_shared_strings_read(&book->contents, &book->strings, error);
}

static void close_file(open_book *own) {
    kp_shared_strings_free(&own->book.strings);
    free(own->book.styles.items);
    free(own->merges.found.items);
    kp_contents_close(&own->book.contents);
    kp_spool_close(&own->copy);
}

static kp_status add_row(void *merges, uint32_t row, const kp_sheet_cell *cells, size_t count,
                         kp_error *error) {
    return kp_sheet_add_row(((kp_merges *)merges)->writer, row, cells, count, error);
}

static kp_status add_merge(void *merges, kp_sheet_merge merge, kp_error *error) {
    return kp_merges_add(merges, merge, error);
}

static kp_status copy_sheet(open_book *own, kp_sheet_writer *writer, const kp_sheet_lines **lines,
                            kp_error *error) {
    const kp_sheet *sheet = NULL;
    KP_TRY(kp_sheet_choose(&own->book, &sheet, error));
    own->merges.writer = writer;
    const kp_row_taker taker = {add_row, &own->merges, writer, .merge = add_merge};
    KP_TRY(kp_sheet_read(&own->book, sheet, &taker, error));
    KP_TRY(kp_merges_finish(&own->merges, &own->book, sheet, error));
    KP_TRY(kp_input_verify(&own->input, error));
    return kp_sheet_finish(writer, lines, error);
}

static kp_status write_sheet(kp_source *source, size_t file, kp_sheet_store *store,
                             const kp_sheet_lines **lines, kp_error *error) {
    open_book own;
    kp_status status = open_file(&own, source, file, store->longest_row, error);
    kp_sheet_writer writer = {store, source->container, .name = own.input.name};
    if (status == KP_OK) {
        status = copy_sheet(&own, &writer, lines, error);
    }
    kp_sheet_writer_free(&writer);
    close_file(&own);
    return status;
}

static kp_status open_sheets(kp_source *source, kp_error *error) {
    return kp_csv_open_converted(source, write_sheet, error);
}

static kp_status add_names(kp_book *book, kp_arena *arena, kp_strings *names, kp_error *error) {
    const kp_contents *contents = &book->contents;
    *names = (kp_strings){KP_NEW(arena, const char *, contents->sheets.count), 0};
    KP_TRY_ALLOC(names->items, error);
    for (size_t index = 0; index < contents->sheets.count; index++) {
        const kp_sheet *sheet = &contents->sheets.items[index];
        bool is_filled = false;
        const kp_status status = kp_sheet_is_filled(book, sheet, &is_filled, error);
        /* A damaged sheet is listed, so that its fault is seen. */
        KP_TRY(status != KP_ERROR_DATA ? status : KP_OK);
        if (is_filled || status != KP_OK) {
            names->items[names->count] = kp_arena_string(arena, sheet->name);
            KP_TRY_ALLOC(names->items[names->count++], error);
        }
    }
    return KP_OK;
}

static kp_status list_sheets(kp_source *source, kp_strings *names, kp_error *error) {
    open_book own;
    kp_status status =
        open_file(&own, source, 0, kp_memory_for_reading(source->setup.memory_limit), error);
    if (status == KP_OK) {
        status = add_names(&own.book, &source->arena, names, error);
    }
    close_file(&own);
    return status;
}

const kp_input_format kp_workbook_format = {
    .title = "Excel",
    .names = {"xlsx"},
    .endings = {".xlsx", ".xlsm"},
    .traits = KP_HAS_HEADER | KP_HAS_SHEETS | KP_HAS_PARTITIONS,
    .open = open_sheets,
    .list_sheets = list_sheets,
};
