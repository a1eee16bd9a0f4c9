#include "formats/text/sheet_doubts.h"

#include "formats/text/doubts.h"

#include <inttypes.h>

/* NULL when the file lacks it. */
static const kp_sheet_column *column_of(const kp_table_file *file, size_t column) {
    const uint32_t position = kp_column_position(file, column);
    return position != KP_ABSENT ? &file->text.sheet->columns[position] : NULL;
}

/* The last cell of the kind below a header; its line is 0 when there is none. */
static kp_file_line find_kind(const kp_text_table *table, size_t column, kp_cell_kind kind) {
    for (const kp_table_file *file = table->files; file < table->files + table->file_count;
         file++) {
        const kp_sheet_column *own = column_of(file, column);
        if (own != NULL && own->last_rows[kind] >= file->text.first_line) {
            return (kp_file_line){file->text.input.name, own->last_rows[kind]};
        }
    }
    return (kp_file_line){0};
}

/* A cell that shows a number in another way than others of its column do, if there is one. */
static kp_file_line find_mixture(const kp_text_table *table, size_t column) {
    const kp_file_line duration = find_kind(table, column, KP_CELL_DURATION);
    const kp_file_line number = find_kind(table, column, KP_CELL_NUMBER);
    if (find_kind(table, column, KP_CELL_DATE).line > 0) {
        return number.line > 0 ? number : duration;
    }
    return duration.line > 0 || find_kind(table, column, KP_CELL_TIME).line > 0 ? number
                                                                                : (kp_file_line){0};
}

bool kp_sheets_find_mixtures(kp_text_table *table) {
    table->mixes_dates = KP_NEW(&table->arena, bool, table->columns.count);
    for (size_t column = 0; table->mixes_dates != NULL && column < table->columns.count; column++) {
        table->mixes_dates[column] = find_mixture(table, column).line > 0;
    }
    return table->mixes_dates != NULL;
}

static kp_status doubt_mixture(const kp_text_table *table, size_t column, kp_error *error) {
    const kp_source *source = table->source;
    const char *name = table->columns.items[column];
    const kp_file_line place = find_mixture(table, column);
    const kp_container other = kp_with_reading(source->container, KP_READING_SERIALS);
    const kp_doubt doubt = {name, .other = &other, .is_weak = true, .reading = "dates are numbers"};
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         "%s, line %" PRIu64 ": the column '%s' has this number among dates or "
                         "times, which a workbook stores as numbers too, so each is either what it "
                         "shows or what is stored; give the column one format",
                         place.file, place.line, name);
}

static kp_status doubt_merges(const kp_text_table *table, size_t column, kp_error *error) {
    const kp_source *source = table->source;
    for (const kp_table_file *file = table->files; file < table->files + table->file_count;
         file++) {
        const kp_sheet_column *own = column_of(file, column);
        const kp_sheet_lines *lines = file->text.sheet;
        const size_t at =
            own != NULL ? kp_merges_before(lines, own->index, file->text.first_line) : 0;
        if (own == NULL || at == lines->merge_count || lines->merges[at].column != own->index) {
            continue;
        }
        const char *name = table->columns.items[column];
        const kp_container other = kp_with_reading(source->container, KP_READING_MERGES);
        return kp_doubts_add(
            source->setup.doubts, (kp_doubt){name, .other = &other, .reading = "merges are filled"},
            error,
            "%s, line %" PRIu32 ": the column '%s' has cells that are merged across rows, so "
            "their value is either the first row's or every row's; unmerge them, as pandas does "
            "with merge_cells=False",
            file->text.input.name, lines->merges[at].first_row, name);
    }
    return KP_OK;
}

/* A row among the formulas from `first` to `last` that is in the table, or 0. */
static uint32_t row_among(const kp_text_table *table, const kp_text_file *file, uint32_t first,
                          uint32_t last) {
    const size_t footer = table->source->container->csv.skip_footer;
    if (last < file->first_line || (footer > 0 && first + footer > file->sheet->last_row)) {
        return 0;
    }
    return first >= file->first_line ? first : last;
}

static kp_status doubt_formulas(const kp_text_table *table, size_t column, kp_error *error) {
    const kp_source *source = table->source;
    for (const kp_table_file *file = table->files; file < table->files + table->file_count;
         file++) {
        const kp_sheet_column *own = column_of(file, column);
        if (own == NULL) {
            continue;
        }
        uint32_t row =
            row_among(table, &file->text, own->first_unsaved_row, own->last_rows[KP_CELL_UNSAVED]);
        const bool is_zero = row == 0 && !own->has_results;
        row =
            is_zero ? row_among(table, &file->text, own->first_zero_row, own->last_zero_row) : row;
        if (row == 0) {
            continue;
        }
        const char *name = table->columns.items[column];
        return kp_doubts_add(
            source->setup.doubts, (kp_doubt){.field = name}, error,
            "%s, line %" PRIu32 ": the column '%s' has a formula whose result was "
            "not saved%s; open the workbook in a spreadsheet program%s and save it",
            file->text.input.name, row, name, is_zero ? ", but for a 0 in its place" : "",
            is_zero ? ", recalculate all its cells" : "");
    }
    return KP_OK;
}

kp_status kp_sheet_doubt_end(const kp_source *source, const kp_text_file *file, kp_error *error) {
    uint32_t row = 0;
    for (size_t position = 0; position < file->sheet->width; position++) {
        row = KP_MAX(row, file->sheet->columns[position].last_rows[KP_CELL_UNSAVED]);
    }
    if (row <= file->sheet->last_row ||
        (source->container->readings & KP_READING_FORMULA_ROWS) != 0) {
        return KP_OK;
    }
    const kp_container other = kp_with_reading(source->container, KP_READING_FORMULA_ROWS);
    return kp_doubts_add(source->setup.doubts,
                         (kp_doubt){.other = &other, .reading = "formulas make rows"}, error,
                         "%s, line %" PRIu32 ": it has only formulas whose results were not "
                         "saved, so it is either blank or a row; open the workbook in a "
                         "spreadsheet program and save it",
                         file->input.name, row);
}

kp_status kp_sheets_doubt_column(const kp_text_table *table, size_t column, kp_error *error) {
    const unsigned untried = ~table->source->container->readings;
    KP_TRY(table->mixes_dates[column] && (untried & KP_READING_SERIALS) != 0
               ? doubt_mixture(table, column, error)
               : KP_OK);
    KP_TRY((untried & KP_READING_MERGES) != 0 ? doubt_merges(table, column, error) : KP_OK);
    return doubt_formulas(table, column, error);
}
