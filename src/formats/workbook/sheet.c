/* A cell is where its own reference says, or else after the one before it. <dimension> and `spans`
 * are only hints, which writers get wrong, so they are not read.
 *
 * Cells gather until one of a later row comes, so a row's may be in any order, and in several <row>
 * elements in turn. A cell of an earlier row, or a second one in a place, is an error, as it is in
 * Excel: readers differ on which of them counts. */
#include "formats/workbook/sheet.h"

#include "formats/workbook/cell_text.h"
#include "value/take.h"

#include <inttypes.h>

enum {
    WORKSHEET = 1,
    SHEET_DATA,
    ROW,
    CELL,
    VALUE,
    FORMULA,
    INLINE,
    TEXT,
    RUN,
    RUN_TEXT,
    MERGES,
    MERGE
};

/* Excel's limit. A sheet may go beyond it, but not by empty rows alone. */
enum { MOST_EMPTY_ROWS = 1 << 20 };

/* The first long texts are kept at once, so that a header's line is the same wherever it repeats.
 */
enum { KEPT_AT_ONCE = 64 };

typedef enum cell_type {
    NUMBER,
    SHARED,
    STRING,
    BOOLEAN,
    ERROR,
    DATE,
    INLINE_STRING,
    TYPE_COUNT
} cell_type;

typedef struct reading {
    kp_book *book;
    const kp_row_taker *taker;
    uint32_t element_row; /* of the <row> that is open */
    uint32_t next_column;
    uint64_t rows_taken;

    /* The cell that is open. */
    uint32_t column;
    cell_type type;
    uint32_t style;
    bool has_formula;
    bool has_value;
    bool is_inline;
    kp_buffer value;
    kp_buffer text;

    /* The cells so far of `row`. */
    uint32_t row;
    KP_VECTOR(kp_sheet_cell) cells;
    bool is_disordered;
    kp_arena arena;

    uint64_t *seen;     /* a bit for each shared string, set once it is known to be long */
    kp_text_index kept; /* what the keeper gave for a shared string's number */
} reading;

typedef struct cell_name {
    char text[24];
} cell_name;

static cell_name name_of(uint32_t row, uint32_t column) {
    char letters[4] = "";
    char *first = letters + 3;
    for (column++; column > 0; column = (column - 1) / 26) {
        *--first = (char)('A' + (column - 1) % 26);
    }
    cell_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%" PRIu32, first, row);
    return name;
}

static kp_status refuse_cell(uint32_t row, uint32_t column, const char *fault, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "the cell %s %s", name_of(row, column).text, fault);
}

/* ---- Rows ---- */

static int by_column(const void *a, const void *b) {
    return KP_ORDER(((const kp_sheet_cell *)a)->column, ((const kp_sheet_cell *)b)->column);
}

static kp_status end_row(reading *job, kp_error *error) {
    const kp_sheet_cell *cells = job->cells.items;
    if (job->is_disordered) {
        KP_SORT(job->cells, by_column);
        for (size_t index = 1; index < job->cells.count; index++) {
            if (cells[index].column == cells[index - 1].column) {
                return refuse_cell(job->row, cells[index].column, "is there twice", error);
            }
        }
    }
    if (job->cells.count > 0) {
        KP_TRY(job->taker->take(job->taker->context, job->row, cells, job->cells.count, error));
        job->rows_taken++;
    }
    job->cells.count = 0;
    job->is_disordered = false;
    kp_arena_reset(&job->arena);
    return KP_OK;
}

static kp_status start_row(reading *job, kp_xml_attributes attributes, kp_error *error) {
    const char *number = kp_xml_attribute(attributes, "r");
    job->element_row++;
    job->next_column = 0;
    return (*number == '\0' || kp_xml_number(kp_text_of(number), &job->element_row)) &&
                   job->element_row > 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA, "a row has the number '%.20s'", number);
}

/* ---- Places ---- */

/* Either half of a reference such as AB12 may be missing, and then stays as it is. */
static bool read_reference(const char *reference, uint32_t *row, uint32_t *column) {
    uint32_t letters = 0;
    for (; (*reference | 0x20) >= 'a' && (*reference | 0x20) <= 'z' && letters <= KP_SHEET_COLUMNS;
         reference++) {
        letters = letters * 26 + (uint32_t)((*reference | 0x20) - 'a' + 1);
    }
    *column = letters > 0 ? letters - 1 : *column;
    return (*reference == '\0' || kp_xml_number(kp_text_of(reference), row)) && *row > 0 &&
           *column < KP_SHEET_COLUMNS;
}

static kp_status place_cell(reading *job, const char *reference, kp_error *error) {
    uint32_t row = job->element_row;
    job->column = job->next_column;
    if (!read_reference(reference, &row, &job->column) ||
        row > MOST_EMPTY_ROWS + job->rows_taken + (job->cells.count > 0)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the cell '%.20s' of row %" PRIu32 " is outside the sheet", reference,
                       job->element_row);
    }
    if (row < job->row) {
        return refuse_cell(row, job->column, "comes after a later row", error);
    }
    job->next_column = job->column + 1;
    /* More cells than columns can only be repeats. */
    KP_TRY(row > job->row || job->cells.count > KP_SHEET_COLUMNS ? end_row(job, error) : KP_OK);
    job->row = job->element_row = row;
    job->is_disordered |=
        job->cells.count > 0 && job->cells.items[job->cells.count - 1].column >= job->column;
    return KP_OK;
}

static kp_status start_cell(reading *job, kp_xml_attributes attributes, kp_error *error) {
    static const char *const types[TYPE_COUNT] = {"n", "s", "str", "b", "e", "d", "inlineStr"};
    KP_TRY(place_cell(job, kp_xml_attribute(attributes, "r"), error));
    const char *type = kp_xml_attribute(attributes, "t");
    job->type = NUMBER;
    while (*type != '\0' && (*type != *types[job->type] || strcmp(type, types[job->type]) != 0)) {
        if (++job->type == TYPE_COUNT) {
            return refuse_cell(job->row, job->column, "is of no known type", error);
        }
    }
    const char *style = kp_xml_attribute(attributes, "s");
    if (*style == '\0' || !kp_xml_number(kp_text_of(style), &job->style)) {
        job->style = 0;
    }
    job->has_formula = job->has_value = job->is_inline = false;
    job->value.size = job->text.size = 0;
    return KP_OK;
}

/* A range that can't be read merges nothing. */
static kp_status take_merge(const reading *job, const char *range, kp_error *error) {
    cell_name first = {0};
    const size_t size = strcspn(range, ":");
    memcpy(first.text, range, KP_MIN(size, sizeof first.text - 1));
    kp_sheet_merge merge = {0};
    return job->taker->merge != NULL && range[size] == ':' &&
                   read_reference(first.text, &merge.first_row, &merge.column) &&
                   read_reference(range + size + 1, &merge.last_row, &(uint32_t){0})
               ? job->taker->merge(job->taker->context, merge, error)
               : KP_OK;
}

/* ---- Values ---- */

static kp_status fail_to_hold(const reading *job, kp_error *error) {
    if (!job->arena.is_over && !job->text.is_over) {
        return KP_FAIL_MEMORY(error);
    }
    return KP_FAIL(error, KP_ERROR_MEMORY,
                   "%s, line %" PRIu32 ": the row is longer than the limit of %zu MB; raise "
                   "--memory-limit if the limit is under 256 MB",
                   job->book->contents.package.name, job->row, job->book->longest_row >> 20);
}

/* Copies a text to where the row's are. */
static kp_status hold(reading *job, kp_text *text, kp_error *error) {
    if (text->size > 0) {
        char *copy = kp_arena_bytes(&job->arena, text->size);
        if (copy == NULL) {
            return fail_to_hold(job, error);
        }
        text->data = memcpy(copy, text->data, text->size);
    }
    return KP_OK;
}

/* A text that only one cell has is as well off in its line. */
static kp_status keep_if_repeated(reading *job, uint32_t number, kp_sheet_cell *cell,
                                  kp_error *error) {
    kp_sheet_writer *keeper = job->taker->keeper;
    if (job->seen == NULL) {
        job->seen = calloc(job->book->strings.count / 64 + 1, sizeof *job->seen);
        KP_TRY_ALLOC(job->seen, error);
    }
    if ((job->seen[number / 64] >> number % 64 & 1) != 0 || keeper->kept.count < KEPT_AT_ONCE) {
        cell->kept = kp_sheet_keep(keeper, cell->text);
    }
    job->seen[number / 64] |= (uint64_t)1 << number % 64;
    KP_TRY_ALLOC(cell->kept == 0 ||
                     kp_text_index_add(&job->kept, kp_address_key(job, number), cell->kept),
                 error);
    return KP_OK;
}

static kp_status read_shared(reading *job, kp_text value, kp_sheet_cell *cell, kp_error *error) {
    kp_shared_strings *strings = &job->book->strings;
    uint32_t number = 0;
    if (!kp_xml_number(value, &number) || number >= strings->count) {
        return kp_text_trim(value).size == 0
                   ? KP_OK
                   : refuse_cell(job->row, job->column, "names a shared string that is not there",
                                 error);
    }
    kp_string_place place;
    KP_TRY(kp_shared_string_find(strings, number, &place, error));
    const size_t size = place.end - place.start;
    const bool is_long = size >= KP_LEAST_KEPT && job->taker->keeper != NULL;
    const size_t kept =
        is_long ? kp_text_index_find(&job->kept, kp_address_key(job, number)) : KP_NOT_INDEXED;
    if (kept != KP_NOT_INDEXED) {
        cell->kept = kept;
        cell->text = job->taker->keeper->kept.items[kept - 1];
        return KP_OK;
    }
    char *bytes = kp_arena_bytes(&job->arena, size);
    if (bytes == NULL) {
        return fail_to_hold(job, error);
    }
    cell->text = (kp_text){bytes, size};
    KP_TRY(kp_paged_read(&strings->texts, place.start, bytes, size, error));
    return is_long ? keep_if_repeated(job, number, cell, error) : KP_OK;
}

static kp_text spell_boolean(kp_text value) {
    value = kp_text_trim(value);
    return kp_is_word(value, "1") || kp_is_word(value, "true")    ? kp_text_of("true")
           : kp_is_word(value, "0") || kp_is_word(value, "false") ? kp_text_of("false")
                                                                  : value;
}

static kp_status read_value(reading *job, kp_sheet_cell *cell, kp_error *error) {
    const kp_text value = kp_buffer_text(&job->value);
    const kp_styles *styles = &job->book->styles;
    const bool counts_from_1904 = job->book->contents.counts_from_1904;
    const bool is_text = job->type == STRING || job->type == INLINE_STRING;
    kp_cell_room room;
    if (job->is_inline && (job->text.size > 0 || value.size == 0)) {
        cell->text = kp_buffer_text(&job->text);
    } else if (value.size == 0) {
        /* An empty text is a result. */
        cell->kind =
            job->has_formula && !(is_text && job->has_value) ? KP_CELL_UNSAVED : KP_CELL_TEXT;
    } else if (job->type == SHARED) {
        return read_shared(job, value, cell, error);
    } else if (job->type == NUMBER) {
        const kp_number_style style =
            job->style < styles->count ? styles->items[job->style] : KP_SHOWS_NUMBER;
        kp_spell_number(value, style, counts_from_1904, &room, cell);
    } else if (job->type == DATE) {
        kp_spell_date(value, counts_from_1904, &room, cell);
    } else if (job->type == BOOLEAN) {
        cell->text = spell_boolean(value);
    } else {
        kp_xml_add_unescaped(&job->text, value);
        cell->text = kp_buffer_text(&job->text);
    }
    if (job->text.failed || job->value.failed) {
        return fail_to_hold(job, error);
    }
    if (job->has_formula && cell->kind != KP_CELL_UNSAVED) {
        const bool is_zero = job->type == NUMBER && kp_text_equal(value, kp_text_of("0"));
        cell->saved =
            is_zero && job->book->contents.awaits_results ? KP_SAVED_ZERO : KP_SAVED_RESULT;
    }
    KP_TRY(hold(job, &cell->serial, error));
    return hold(job, &cell->text, error);
}

/* ---- Elements ---- */

static kp_status start(void *context, int element, kp_xml_attributes attributes, kp_error *error) {
    return element == CELL    ? start_cell(context, attributes, error)
           : element == ROW   ? start_row(context, attributes, error)
           : element == MERGE ? take_merge(context, kp_xml_attribute(attributes, "ref"), error)
                              : KP_OK;
}

static kp_status end(void *context, int element, kp_text text, kp_error *error) {
    reading *job = context;
    switch (element) {
    case VALUE:
        if (job->has_value) {
            return refuse_cell(job->row, job->column, "has two values", error);
        }
        job->has_value = true;
        kp_buffer_append(&job->value, text.data, text.size);
        return KP_OK;
    case FORMULA:
        job->has_formula = true;
        return KP_OK;
    case TEXT:
    case RUN_TEXT:
        job->is_inline = true;
        kp_xml_add_unescaped(&job->text, text);
        return KP_OK;
    case CELL:
        KP_TRY_ALLOC(KP_PUSH(job->cells, (kp_sheet_cell){.column = job->column}), error);
        return read_value(job, &job->cells.items[job->cells.count - 1], error);
    case SHEET_DATA:
        return end_row(job, error);
    default:
        return KP_OK;
    }
}

kp_status kp_sheet_read(kp_book *book, const kp_sheet *sheet, const kp_row_taker *taker,
                        kp_error *error) {
    /* As in the shared strings, a phonetic guide is not listed. */
    static const kp_xml_element elements[] = {[WORKSHEET] = {0, "worksheet"},
                                              [SHEET_DATA] = {WORKSHEET, "sheetData", KP_XML_KNOWN},
                                              [ROW] = {SHEET_DATA, "row", KP_XML_KNOWN},
                                              [CELL] = {ROW, "c", KP_XML_KNOWN},
                                              [VALUE] = {CELL, "v", KP_XML_TEXT},
                                              [FORMULA] = {CELL, "f"},
                                              [INLINE] = {CELL, "is"},
                                              [TEXT] = {INLINE, "t", KP_XML_TEXT},
                                              [RUN] = {INLINE, "r"},
                                              [RUN_TEXT] = {RUN, "t", KP_XML_TEXT},
                                              [MERGES] = {WORKSHEET, "mergeCells"},
                                              [MERGE] = {MERGES, "mergeCell"}};
    const kp_package *package = &book->contents.package;
    if (sheet->part == NULL) {
        kp_error_set(error, KP_ERROR_DATA, "the part that holds the sheet '%s' is missing",
                     sheet->name);
        return kp_package_blame(package, error);
    }
    reading job = {book, taker, .text.most = book->longest_row, .arena.most = book->longest_row,
                   .kept.collation = &kp_address_collation};
    const kp_xml_handler handler = {elements, KP_COUNT(elements), start, end, &job,
                                    ROW,      taker->is_enough};
    const kp_status status = kp_xml_read(package, sheet->part, &handler, error);
    kp_buffer_free(&job.value);
    kp_buffer_free(&job.text);
    free(job.cells.items);
    kp_arena_free(&job.arena);
    free(job.seen);
    kp_text_index_free(&job.kept);
    return status;
}
