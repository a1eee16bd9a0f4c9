/* Deciding how one file is read, before any scan, on the thread that opens the table.
 *
 * kp_prologue_begin cuts what is no text from both ends. For JSON, the first byte then tells the
 * layout. For CSV, read_csv settles the dialect from the options and a `sep=` line, cuts the
 * footer, and has header.c find the header.
 *
 * Invariants:
 * - `rows_begin` is where a record starts, on `first_line`; nothing after `rows_end` is read.
 * - The result depends only on the bytes and the clues, so another reading can repeat it.
 * - A guess that could change a verdict is recorded in the kp_prologue, and doubts.c makes it a
 *   doubt. Nothing here decides that a guess is safe. */
#include "formats/text/prologue.h"

#include "formats/text/csv_cells.h"
#include "io/folder.h"

#include <ctype.h>

enum { MOST_COLUMNS = 100000, MOST_PADDING = 1 << 20 };

static void start_rows_here(const kp_walker *walk) {
    walk->file->rows_begin = walk->at;
    walk->file->first_line = walk->line;
}

static kp_status refuse_other_formats(kp_walker *walk) {
    static const char *const others[][2] = {
        {"PK\3\4",
         "this is a zip file, or a workbook; end its name in .zip, or give --input-format xlsx"},
        {"Obj\1", "this is Avro; give --input-format avro"},
        {"PAR1\25", "this is Parquet; give --input-format parquet"},
    };
    for (size_t index = 0; index < KP_COUNT(others); index++) {
        if (kp_walker_sees(walk, others[index][0])) {
            return KP_WALKER_REFUSE(walk, "%s", others[index][1]);
        }
    }
    if (kp_walker_sees(walk, "\xff\xfe") || kp_walker_sees(walk, "\xfe\xff") ||
        kp_walker_byte(walk, 0) == 0 || kp_walker_byte(walk, 1) == 0) {
        return KP_WALKER_REFUSE(
            walk, "this is not UTF-8 text; name the file's encoding, as in --encoding "
                  "utf-16, or its format with --input-format");
    }
    return KP_OK;
}

/* DOS ends a file with Ctrl-Z, and writers of whole blocks fill the last with that or with zeros.
 */
static kp_status cut_padding(kp_walker *walk) {
    kp_text_file *file = walk->file;
    uint64_t end = file->input.size;
    for (uint64_t at = end; at > walk->at; at--) {
        const int byte = kp_walker_byte(walk, at - 1);
        const bool pads = byte == '\0' || byte == '\x1a';
        if (!pads && (!kp_is_line_break((char)byte) || file->input.size - at > MOST_PADDING)) {
            break;
        }
        if (file->input.size - at > MOST_PADDING) {
            return KP_FAIL(walk->error, KP_ERROR_DATA,
                           "%s ends in over 1 MB of zeros, so it was not written whole; write it "
                           "again",
                           file->input.name);
        }
        end = pads ? at - 1 : end;
    }
    file->rows_end = end;
    return KP_OK;
}

kp_status kp_prologue_begin(kp_walker *walk) {
    walk->file->rows_end = walk->file->input.size;
    KP_TRY(refuse_other_formats(walk));
    while (kp_walker_sees(walk, "\xef\xbb\xbf")) {
        walk->at += 3;
    }
    return cut_padding(walk);
}

/* ---- JSON ---- */

static kp_status read_json(kp_walker *walk, kp_prologue *prologue) {
    (void)kp_walker_pass_spaces(walk);
    prologue->is_empty = kp_walker_peek(walk) == KP_NO_BYTE;
    const bool is_array = kp_walker_peek(walk) == '[';
    walk->file->dialect.layout = is_array ? KP_LAYOUT_JSON_ARRAY : KP_LAYOUT_JSON_STREAM;
    if (is_array) {
        kp_walker_step(walk);
        (void)kp_walker_pass_spaces(walk);
        if (kp_walker_peek(walk) == KP_NO_BYTE) {
            return KP_WALKER_REFUSE(walk, "the JSON array is never closed; get the whole file");
        }
    }
    if (is_array && kp_walker_peek(walk) == ']') {
        kp_walker_step(walk);
        (void)kp_walker_pass_spaces(walk);
        if (kp_walker_peek(walk) != KP_NO_BYTE) {
            return KP_WALKER_REFUSE(walk, "text follows the end of the JSON array; remove it");
        }
    }
    start_rows_here(walk);
    return KP_OK;
}

/* ---- CSV ---- */

static kp_status choose_dialect(kp_text_file *file, const kp_csv_options *options, char named,
                                kp_error *error) {
    const char *name = kp_base_name(file->input.name);
    const bool is_tabbed = strcasestr(name, ".tsv") != NULL || kp_ends_with(name, ".tab");
    kp_dialect *dialect = &file->dialect;
    *dialect = (kp_dialect){.layout = KP_LAYOUT_CSV, .delimiter = is_tabbed ? '\t' : ','};
    if (options->delimiter != NULL || named != 0) {
        dialect->delimiter = (char)(options->delimiter != NULL ? options->delimiter[0] : named);
    }
    if (options->delimiter != NULL && options->delimiter[1] != '\0') {
        dialect->long_delimiter = kp_text_of(options->delimiter);
    }
    if (options->comment != NULL) {
        dialect->comment = kp_text_of(options->comment);
    }
    if (!options->no_quote) {
        dialect->quote = (char)(options->quote != 0 ? options->quote : '"');
        dialect->escape = (char)(options->escape != dialect->quote ? options->escape : 0);
    }
    if (dialect->delimiter == dialect->quote || dialect->delimiter == dialect->escape) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "'%c' can't both separate and quote the cells of %s; change --delimiter, "
                       "--quote or --escape",
                       dialect->delimiter, file->input.name);
    }
    return KP_OK;
}

/* Excel's `sep=;`. Passes the line and gives its separator, or gives 0. */
static char take_separator_line(kp_walker *walk) {
    const bool is_quoted = kp_walker_sees(walk, "\"sep=");
    if (!is_quoted && !kp_walker_sees(walk, "sep=") && !kp_walker_sees(walk, "SEP=")) {
        return 0;
    }
    const uint64_t at = walk->at + is_quoted + strlen("sep=");
    const int named = kp_walker_byte(walk, at);
    uint64_t end = at + 1 + is_quoted;
    while (named != KP_NO_BYTE && kp_walker_byte(walk, end) == named) {
        end++;
    }
    if (named <= 0 || named > '~' || named == '"' || isalnum(named) ||
        kp_is_line_break((char)named) || !kp_is_line_break((char)kp_walker_byte(walk, end))) {
        return 0;
    }
    kp_walker_pass_line(walk);
    return (char)named;
}

/* Takes the width, and from a header the names, from the record at the walker. */
static kp_status read_first_record(kp_walker *walk, bool is_header, kp_arena *arena,
                                   kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    kp_text_window *window = walk->window;
    kp_error *error = walk->error;
    kp_window_move(window, file, walk->at);
    KP_TRY(kp_window_extend(window, walk->at + window->tuning->overlap, error));
    KP_TRY(kp_window_split(window, walk->at, walk->at + 1, error));
    KP_TRY(kp_window_finish(window, walk->at, walk->at + 1, error));
    KP_TRY(kp_window_fault(window, walk->line, error));
    if (window->split.rows.count != 1) {
        return KP_FAIL_CHANGED(error, file->input.name);
    }

    const size_t width = kp_csv_count_cells(window, window->split.rows.items);
    if (width > MOST_COLUMNS) {
        return KP_WALKER_REFUSE(
            walk, "the row has over 100,000 cells, which is the limit; look for missing "
                  "line breaks, or name the separator with --delimiter");
    }
    kp_text *names = KP_NEW(arena, kp_text, width);
    KP_TRY_ALLOC(names, error);
    prologue->name_count = width;
    prologue->names = names;
    if (!is_header) {
        return KP_OK;
    }
    if (memchr(window->passage, '\0', window->split.size) != NULL) {
        return KP_WALKER_REFUSE(walk, "the header holds a zero byte; name the file's encoding with "
                                      "--encoding, or its format with --input-format");
    }
    for (size_t position = 0; position < width; position++) {
        kp_csv_take_cells(window, window->split.rows.items, 1, position, &names[position]);
    }
    walk->at = KP_MIN(walk->at + window->split.size, file->rows_end);
    walk->line += window->split.lines;
    start_rows_here(walk);
    return KP_OK;
}

/* With the blank lines at the end cut off here, the scan can take every other one as a row. */
static void cut_blank_tail(kp_walker *walk) {
    kp_text_file *file = walk->file;
    walk->at = file->rows_end;
    while (walk->at > file->rows_begin &&
           kp_walker_is_blank(walk, kp_walker_byte(walk, walk->at - 1))) {
        walk->at--;
    }
    if (walk->at > file->rows_begin) {
        while (kp_is_padding(&file->dialect, (char)kp_walker_peek(walk))) {
            kp_walker_step(walk);
        }
        kp_walker_step(walk);
    }
    file->rows_end = KP_MIN(walk->at, file->rows_end);
}

/* Blank lines at the very end are not counted, since an editor doesn't show them. */
static void cut_footer(kp_walker *walk, size_t lines) {
    uint64_t end = walk->file->rows_end;
    while (end > walk->at && kp_walker_byte(walk, end - 1) > 0 &&
           strchr(" \r\n", kp_walker_byte(walk, end - 1)) != NULL) {
        end--;
    }
    while (lines > 0 && end > walk->at) {
        const int byte = kp_walker_byte(walk, end - 1);
        lines -= byte == '\n' || (byte == '\r' && kp_walker_byte(walk, end) != '\n');
        end -= lines > 0;
    }
    walk->file->rows_end = end;
}

/* The rows start above the header, which the split then knows by its text. */
static kp_status loosen_header(kp_walker *walk, kp_line_start header, unsigned readings,
                               kp_arena *arena, const kp_title *title) {
    kp_text_file *file = walk->file;
    kp_buffer text = {0};
    kp_walker_copy(walk, header.at, file->rows_begin, &text);
    while (text.size > 0 && kp_is_line_break(text.data[text.size - 1])) {
        text.size--;
    }
    file->dialect.loose_header.size = text.size;
    file->dialect.loose_header.data = kp_arena_take(arena, &text);
    KP_TRY_ALLOC(file->dialect.loose_header.data, walk->error);
    const kp_line_start first =
        (readings & KP_READING_TITLE_AS_ROWS) != 0 ? title->fitting : title->row;
    if (first.line > 0) {
        file->rows_begin = first.at;
        file->first_line = first.line;
    }
    return KP_OK;
}

/* Under these readings, a header's one name is for one of a row's cells. */
static kp_status read_held_separator(kp_walker *walk, unsigned readings, kp_arena *arena,
                                     kp_prologue *prologue) {
    kp_dialect *dialect = &walk->file->dialect;
    dialect->delimiter = prologue->held_separator;
    dialect->width = 0;
    prologue->held_separator = 0;
    if ((readings & KP_READING_LAST_CELL) != 0) {
        kp_text *names = KP_NEW(arena, kp_text, 2);
        KP_TRY_ALLOC(names, walk->error);
        names[1] = prologue->names[0];
        prologue->names = names;
        dialect->width = prologue->name_count = 2;
    }
    return KP_OK;
}

static kp_status read_header(kp_walker *walk, const kp_header_clues *clues, bool is_named,
                             kp_arena *arena, kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    const kp_csv_options *options = clues->options;
    const kp_line_start first = {walk->at, walk->line};
    kp_row_ends ends = KP_ENDS_ALIKE;
    KP_TRY(kp_header_find(walk, clues, is_named, &ends, &prologue->held_separator));
    const kp_line_start header = {walk->at, walk->line};
    prologue->has_title = header.line > first.line;
    prologue->header_line = header.line;
    if (!options->no_header && !options->has_skip && clues->fields.count > 0) {
        KP_TRY(kp_title_weigh(walk, clues, first, arena, &prologue->title));
    }
    KP_TRY(read_first_record(walk, !options->no_header, arena, prologue));
    prologue->name_count -= ends == KP_HEADER_TRAILS;
    file->dialect.has_trailer = ends == KP_ROWS_TRAIL;
    file->dialect.width = prologue->name_count + file->dialect.has_trailer;
    return (clues->readings & KP_READING_LOOSE_HEADER) != 0 && !options->no_header
               ? loosen_header(walk, header, clues->readings, arena, &prologue->title)
               : KP_OK;
}

/* `named` is the separator that the text itself gives, or 0. */
static kp_status read_lines(kp_walker *walk, const kp_header_clues *clues, char named,
                            kp_arena *arena, kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    kp_dialect *dialect = &file->dialect;
    const kp_csv_options *options = clues->options;
    /* As in CSV, what is above a table's first value is no row, unless it has one column. */
    const uint64_t first =
        file->sheet != NULL && file->sheet->width > 1 ? file->sheet->first_row : 0;
    while ((walk->line <= options->skip || walk->line < first) &&
           kp_walker_peek(walk) != KP_NO_BYTE) {
        kp_walker_pass_line(walk);
    }
    if (options->skip_footer > 0) {
        cut_footer(walk, options->skip_footer);
    }
    start_rows_here(walk);
    if (!kp_walker_pass_blank_lines(walk)) {
        prologue->is_empty = true;
        file->rows_begin = file->rows_end;
        return KP_OK;
    }
    KP_TRY(read_header(walk, clues, options->delimiter != NULL || named != 0, arena, prologue));
    dialect->skip_empty_rows = options->skip_empty_rows;
    dialect->pads_short_rows = options->pad_short_rows;
    dialect->doubts_quotes = options->quote == 0 && options->escape == 0;
    dialect->keeps_spaces = dialect->width == 1 && (clues->readings & KP_READING_BLANK_LINES) != 0;
    if (dialect->width == 1 && !dialect->keeps_spaces) {
        const uint64_t end = file->rows_end;
        cut_blank_tail(walk);
        prologue->has_blank_tail = file->rows_end < end && !options->skip_empty_rows;
    }
    return prologue->held_separator != 0 &&
                   (clues->readings & (KP_READING_FIRST_CELL | KP_READING_LAST_CELL)) != 0
               ? read_held_separator(walk, clues->readings, arena, prologue)
               : KP_OK;
}

static kp_status read_csv(kp_walker *walk, const kp_header_clues *clues, kp_arena *arena,
                          kp_prologue *prologue) {
    const char named = take_separator_line(walk);
    KP_TRY(choose_dialect(walk->file, clues->options, named, walk->error));
    return read_lines(walk, clues, named, arena, prologue);
}

static kp_status read_sheet(kp_walker *walk, const kp_header_clues *clues, kp_arena *arena,
                            kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    const char *comment = clues->options->comment;
    file->rows_end = file->input.size;
    file->dialect = (kp_dialect){KP_LAYOUT_CSV, KP_SHEET_SEPARATOR,
                                 .comment = comment != NULL ? kp_text_of(comment) : (kp_text){0}};
    KP_TRY(read_lines(walk, clues, KP_SHEET_SEPARATOR, arena, prologue));
    /* Its lines leave out their empty cells. */
    file->dialect.width = file->sheet->width == 1;
    return KP_OK;
}

kp_status kp_prologue_read(kp_text_file *file, bool is_csv, const kp_header_clues *clues,
                           kp_text_window *window, kp_arena *arena, kp_prologue *prologue,
                           kp_error *error) {
    kp_walker walk = {.file = file, .window = window, .line = 1, .error = error};
    *prologue = (kp_prologue){0};
    if (file->sheet != NULL) {
        return kp_walker_outcome(&walk, read_sheet(&walk, clues, arena, prologue));
    }
    kp_status status = kp_prologue_begin(&walk);
    if (status == KP_OK) {
        status = is_csv ? read_csv(&walk, clues, arena, prologue) : read_json(&walk, prologue);
    }
    return kp_walker_outcome(&walk, status);
}
