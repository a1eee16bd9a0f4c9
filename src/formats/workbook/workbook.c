#include "formats/workbook/workbook.h"

#include "formats/csv/csv.h"
#include "formats/workbook/epoch.h"
#include "formats/workbook/sheet.h"
#include "source/file_input.h"
#include "source/files.h"

#include <sys/mman.h>

enum {
    OPENING_ROWS = 1024,
    FIRST_WIDTH = 64,
    SAMPLED_NUMBER = 25, /* of a column: below any title, which ends by row 20 */
    FLUSH_SIZE = 128 << 10,
};

typedef struct column {
    size_t number_count;
    uint64_t sampled_row; /* 0 when it has no number */
    uint64_t respelt_row; /* the first whose value, if a number, is spelt otherwise; or 0 */
    kp_cell_style style;
} column;

typedef struct copying {
    kp_sheet sheet;
    kp_spool *spool;
    kp_line_folds *folds;
    kp_arena arena;
    size_t width_tried;
    size_t width;
    uint64_t height;
    column *columns;
    kp_buffer pending;
    uint64_t last_row;
} copying;

static kp_status note_row(void *context, uint64_t row, const kp_text *cells, kp_error *error) {
    (void)error;
    copying *own = context;
    own->height = row;
    for (size_t index = 0; index < own->width_tried; index++) {
        column *noted = &own->columns[index];
        own->width = cells[index].size > 0 ? KP_MAX(own->width, index + 1) : own->width;
        if (noted->number_count < SAMPLED_NUMBER && kp_cell_is_number(cells[index])) {
            noted->number_count++;
            noted->sampled_row = row;
        }
        char room[KP_CELL_TEXT_SIZE];
        if (noted->respelt_row == 0 && cells[index].size > 0 &&
            !kp_text_equal(cells[index], kp_cell_text(cells[index], KP_CELL_NUMBER, room))) {
            noted->respelt_row = row;
        }
    }
    return KP_OK;
}

/* A range of all 16,384 columns would take a gigabyte, so it grows until half of it is empty. */
static kp_status survey(copying *own, uint64_t height, kp_error *error) {
    for (;; own->width_tried *= 2) {
        own->columns = KP_NEW(&own->arena, column, own->width_tried);
        KP_TRY_ALLOC(own->columns, error);
        KP_TRY(kp_sheet_read(&own->sheet, own->width_tried, height, note_row, own, error));
        if (own->width <= own->width_tried / 2 || own->width_tried == KP_SHEET_COLUMNS) {
            return KP_OK;
        }
    }
}

static kp_status find_extent(copying *own, kp_error *error) {
    own->width_tried = FIRST_WIDTH;
    /* The opening rows settle the width of most sheets, and cheaply. */
    KP_TRY(survey(own, OPENING_ROWS, error));
    if (own->width == 0) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the sheet of %s is empty in its first %d rows and %d columns; name another "
                       "with --sheet, or move the table to its corner",
                       own->sheet.name, OPENING_ROWS, FIRST_WIDTH);
    }
    uint64_t count = 0;
    KP_TRY(kp_sheet_count_rows(&own->sheet, &count, error));
    return survey(own, OPENING_ROWS + count, error);
}

/* The extension tells the types of one row at a time, so one number speaks for its column. */
static kp_status sample_styles(copying *own, kp_error *error) {
    kp_cell_style *styles = KP_NEW(&own->arena, kp_cell_style, own->width);
    KP_TRY_ALLOC(styles, error);
    for (size_t first = 0; first < own->width; first++) {
        const uint64_t row = own->columns[first].sampled_row;
        if (row == 0) {
            continue;
        }
        KP_TRY(kp_source_poll(own->sheet.source, error));
        KP_TRY(kp_sheet_styles(&own->sheet, own->width, row, styles, error));
        for (size_t index = first; index < own->width; index++) {
            if (own->columns[index].sampled_row == row) {
                own->columns[index].sampled_row = 0;
                own->columns[index].style = styles[index];
            }
        }
    }
    return KP_OK;
}

static kp_status find_styles(copying *own, kp_error *error) {
    KP_TRY(sample_styles(own, error));
    /* Where the sample was a text, such as 12, a number further on may still be stored as 12.0. */
    for (column *each = own->columns; each < own->columns + own->width; each++) {
        each->sampled_row = each->style == KP_CELL_AS_STORED ? each->respelt_row : 0;
    }
    return sample_styles(own, error);
}

static kp_status find_epoch(copying *own, const kp_spool *copy, kp_error *error) {
    char *bytes = mmap(NULL, copy->size, PROT_READ, MAP_PRIVATE, copy->descriptor, 0);
    if (bytes == MAP_FAILED) {
        return KP_FAIL_ERRNO(error, "can't read %s", own->sheet.name);
    }
    bool is_1904 = false;
    const kp_status status =
        kp_workbook_counts_from_1904((kp_text){bytes, copy->size}, &is_1904, error);
    (void)munmap(bytes, copy->size);
    for (size_t index = 0; is_1904 && index < own->width; index++) {
        kp_cell_style *style = &own->columns[index].style;
        *style = *style == KP_CELL_MOMENT ? KP_CELL_MOMENT_FROM_1904 : *style;
    }
    return status;
}

static void add_cell(copying *own, kp_text cell) {
    kp_buffer_add_byte(&own->pending, '"');
    for (size_t at = 0; at < cell.size; at++) {
        const char byte = cell.data[at];
        kp_buffer_append(&own->pending, byte == '"' ? "\"\"" : &byte, byte == '"' ? 2 : 1);
        const bool is_before_feed = at + 1 < cell.size && cell.data[at + 1] == '\n';
        if (byte == '\n' || (byte == '\r' && !is_before_feed)) {
            const uint64_t extra = own->folds->count + 1;
            own->pending.failed |=
                !KP_PUSH(*own->folds, (kp_line_fold){own->last_row + extra, extra});
        }
    }
    kp_buffer_add_byte(&own->pending, '"');
}

static kp_status flush(copying *own, size_t least, kp_error *error) {
    KP_TRY_ALLOC(!own->pending.failed, error);
    const size_t size = own->pending.size;
    if (size < least) {
        return KP_OK;
    }
    own->pending.size = 0;
    return kp_spool_append(own->spool, own->pending.data, size, own->sheet.name, error);
}

static kp_status write_row(void *context, uint64_t row, const kp_text *cells, kp_error *error) {
    copying *own = context;
    /* Empty rows above the first value are blank lines, and those between values are NULLs. */
    const size_t commas = own->last_row > 0 ? own->width - 1 : 0;
    while (++own->last_row < row) {
        for (size_t index = 0; index < commas; index++) {
            kp_buffer_add_byte(&own->pending, ',');
        }
        kp_buffer_add_byte(&own->pending, '\n');
        KP_TRY(flush(own, FLUSH_SIZE, error));
    }
    for (size_t index = 0; index < own->width; index++) {
        char room[KP_CELL_TEXT_SIZE];
        /* Unquoted, an empty last cell would pass for a trailing separator. */
        if (cells[index].size > 0 || index + 1 == own->width) {
            add_cell(own, kp_cell_text(cells[index], own->columns[index].style, room));
        }
        kp_buffer_add_byte(&own->pending, index + 1 < own->width ? ',' : '\n');
    }
    return flush(own, FLUSH_SIZE, error);
}

static kp_status convert(copying *own, const kp_spool *copy, kp_error *error) {
    own->sheet.path = kp_arena_printf(&own->arena, "/proc/self/fd/%d", copy->descriptor);
    KP_TRY_ALLOC(own->sheet.path, error);
    KP_TRY(kp_sheet_open(&own->sheet, error));
    KP_TRY(find_extent(own, error));
    KP_TRY(find_styles(own, error));
    KP_TRY(find_epoch(own, copy, error));
    KP_TRY(kp_sheet_read(&own->sheet, own->width, own->height, write_row, own, error));
    return flush(own, 1, error);
}

static kp_status copy_sheet(kp_source *source, size_t file, kp_spool *spool, kp_line_folds *folds,
                            kp_error *error) {
    /* The workbook is read several times, and a copy stays the same. */
    kp_spool copy = {.folder = source->setup.temp_dir, .descriptor = -1};
    copying own = {.sheet = {.source = source, .name = kp_file_name(source, file)},
                   .spool = spool,
                   .folds = folds};
    kp_input input;
    kp_status status =
        kp_file_input(source, file, (kp_access){.is_copied = true}, &copy, &input, error);
    if (status == KP_OK) {
        status = convert(&own, &copy, error);
    }
    kp_buffer_free(&own.pending);
    kp_arena_free(&own.arena);
    kp_spool_close(&copy);
    return status;
}

static kp_status open_sheets(kp_source *source, kp_error *error) {
    return kp_csv_open_converted(source, copy_sheet, error);
}

const kp_input_format kp_workbook_format = {
    .title = "Excel",
    .names = {"xlsx"},
    .endings = {".xlsx", ".xlsm"},
    .traits = KP_HAS_HEADER | KP_HAS_SHEETS | KP_HAS_PARTITIONS,
    .open = open_sheets,
};
