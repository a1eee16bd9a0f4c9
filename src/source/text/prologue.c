#include "source/text/prologue.h"

#include "source/text/cells.h"

#include <inttypes.h>

enum { PAGE_BYTES = 4096, NO_BYTE = -1 };

/* Walks a file a byte at a time. A failed read looks like the file's end, and sets `failure`. */
typedef struct walker {
    kp_text_file *file;
    kp_window *window;
    uint64_t at;
    uint64_t line;
    kp_error failure;
    kp_error *error;
    uint64_t page_begin;
    size_t page_size;
    char page[PAGE_BYTES];
} walker;

static int byte_at(walker *walk, uint64_t offset) {
    if (offset >= walk->file->size || walk->failure.status != KP_OK) {
        return NO_BYTE;
    }
    if (offset - walk->page_begin >= walk->page_size) {
        walk->page_begin = offset - offset % PAGE_BYTES;
        walk->page_size = KP_MIN(walk->file->size - walk->page_begin, (uint64_t)PAGE_BYTES);
        walk->failure.status =
            kp_file_reader_read(&walk->window->reader, walk->file, walk->page_begin, walk->page,
                                walk->page_size, &walk->failure);
    }
    return walk->failure.status == KP_OK ? (unsigned char)walk->page[offset - walk->page_begin]
                                         : NO_BYTE;
}

static int peek(walker *walk) {
    return byte_at(walk, walk->at);
}

static bool comes_next(walker *walk, const char *bytes) {
    for (size_t i = 0; bytes[i] != '\0'; i++) {
        if (byte_at(walk, walk->at + i) != (unsigned char)bytes[i]) {
            return false;
        }
    }
    return true;
}

/* Passes one byte, or a CRLF. */
static void step(walker *walk) {
    walk->line += kp_is_line_break((char)peek(walk));
    walk->at += comes_next(walk, "\r\n") ? 2 : 1;
}

static void start_rows_here(const walker *walk) {
    walk->file->rows_begin = walk->at;
    walk->file->first_line = walk->line;
}

static kp_status refuse(const walker *walk, const char *words) {
    return KP_FAIL(walk->error, KP_ERROR_DATA, "%s, line %" PRIu64 ": %s", walk->file->name,
                   walk->line, words);
}

static kp_status refuse_other_formats(walker *walk) {
    const bool is_gzip = comes_next(walk, "\x1f\x8b");
    if (is_gzip || comes_next(walk, "\x28\xb5\x2f\xfd")) {
        return KP_FAIL(walk->error, KP_ERROR_DATA,
                       "%s is compressed; unpack it first, or pipe it in: %s -dc FILE | keyproof "
                       "check - ...",
                       walk->file->name, is_gzip ? "gzip" : "zstd");
    }
    if (comes_next(walk, "\xff\xfe") || comes_next(walk, "\xfe\xff") || byte_at(walk, 0) == 0 ||
        byte_at(walk, 1) == 0) {
        return refuse(walk, "this is not UTF-8 text; name the file's encoding, as in --encoding "
                            "utf-16, or its format with --input-format");
    }
    return KP_OK;
}

/* ---- JSON ---- */

static void skip_json_spaces(walker *walk) {
    while (kp_is_json_space((char)peek(walk))) {
        step(walk);
    }
}

static kp_status read_json(walker *walk, kp_prologue *prologue) {
    skip_json_spaces(walk);
    prologue->is_empty = peek(walk) == NO_BYTE;
    const bool is_array = peek(walk) == '[';
    walk->file->dialect.layout = is_array ? KP_LAYOUT_JSON_ARRAY : KP_LAYOUT_JSON_STREAM;
    if (is_array) {
        step(walk);
        skip_json_spaces(walk);
        if (peek(walk) == NO_BYTE) {
            return refuse(walk, "the JSON array is never closed; get the whole file");
        }
    }
    if (is_array && peek(walk) == ']') {
        step(walk);
        skip_json_spaces(walk);
        if (peek(walk) != NO_BYTE) {
            return refuse(walk, "text follows the end of the JSON array; remove it");
        }
    }
    start_rows_here(walk);
    return KP_OK;
}

/* ---- CSV ---- */

static kp_status choose_dialect(kp_text_file *file, const kp_csv_options *options,
                                kp_error *error) {
    const bool is_tabbed = kp_ends_with(file->path, ".tsv") || kp_ends_with(file->path, ".tab");
    kp_dialect *dialect = &file->dialect;
    *dialect = (kp_dialect){.layout = KP_LAYOUT_CSV, .delimiter = is_tabbed ? '\t' : ','};
    if (options->delimiter != 0) {
        dialect->delimiter = options->delimiter;
    }
    if (!options->no_quote) {
        dialect->quote = (char)(options->quote != 0 ? options->quote : '"');
        dialect->escape = (char)(options->escape != dialect->quote ? options->escape : 0);
    }
    if (dialect->delimiter == dialect->quote || dialect->delimiter == dialect->escape) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "'%c' can't both separate and quote the cells of %s; change --delimiter, "
                       "--quote or --escape",
                       dialect->delimiter, file->name);
    }
    return KP_OK;
}

static bool is_blank(const walker *walk, int byte) {
    return kp_is_line_break((char)byte) || kp_is_padding(&walk->file->dialect, (char)byte);
}

/* Stops at the start of a line that has more than padding. False when there is none. */
static bool skip_blank_lines(walker *walk) {
    uint64_t line_start = walk->at;
    for (int byte = peek(walk); is_blank(walk, byte); byte = peek(walk)) {
        step(walk);
        line_start = kp_is_line_break((char)byte) ? walk->at : line_start;
    }
    if (peek(walk) == NO_BYTE) {
        return false;
    }
    walk->at = line_start;
    return true;
}

/* Read with the wrong separator, a file could still get a verdict. So unless one was named, the
 * first line must leave no doubt. */
static kp_status refuse_doubtful_separator(walker *walk, bool is_header) {
    const kp_dialect *dialect = &walk->file->dialect;
    size_t counts[256] = {0};
    size_t spaced = 0;
    bool in_quotes = false;
    for (uint64_t at = walk->at;; at++) {
        const int byte = byte_at(walk, at);
        if (byte == NO_BYTE || kp_is_line_break((char)byte)) {
            break;
        }
        in_quotes ^= byte == dialect->quote;
        counts[byte] += !in_quotes;
        spaced += !in_quotes && byte == dialect->delimiter && byte_at(walk, at + 1) == ' ';
    }
    const size_t expected = counts[(unsigned char)dialect->delimiter];
    for (const char *rival = ",;\t|"; *rival != '\0'; rival++) {
        const size_t count = counts[(unsigned char)*rival];
        /* A name seldom holds a separator, but a value may hold a decimal comma. */
        if (*rival != dialect->delimiter && count > 0 && count + !is_header > expected) {
            const char symbol[] = {*rival, '\0'};
            const char *shown = *rival == '\t' ? "\\t" : symbol;
            return KP_FAIL(walk->error, KP_ERROR_DATA,
                           "%s, line %" PRIu64 ": the cells seem to be separated by '%s'; pass "
                           "--delimiter '%s', or name the real separator",
                           walk->file->name, walk->line, shown, shown);
        }
    }
    if (spaced > 0 && spaced == expected) {
        return refuse(walk, "a space follows every separator; remove the spaces, or name the "
                            "separator with --delimiter to read them as part of the cells");
    }
    return KP_OK;
}

/* Takes the width, and from a header the names, from the record at the walker. */
static kp_status read_first_record(walker *walk, bool is_header, kp_arena *arena,
                                   kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    kp_window *window = walk->window;
    kp_error *error = walk->error;
    kp_window_move(window, file, walk->at);
    KP_TRY(kp_window_extend(window, walk->at + window->tuning->overlap, error));
    KP_TRY(kp_window_split(window, walk->at, walk->at + 1, error));
    KP_TRY(kp_window_finish(window, walk->at, walk->at + 1, error));
    KP_TRY(kp_window_fault(window, walk->line, error));
    if (window->split.rows.count != 1) {
        return KP_FAIL_CHANGED(error, file->name);
    }

    const size_t width = window->split.structure.record_ends.items[0];
    kp_text *names = KP_NEW(arena, kp_text, width);
    KP_TRY_ALLOC(names, error);
    file->dialect.width = width;
    prologue->names = names;
    if (!is_header) {
        return KP_OK;
    }
    if (memchr(window->passage, '\0', window->split.size) != NULL) {
        return refuse(walk, "the header holds a zero byte; name the file's encoding with "
                            "--encoding, or its format with --input-format");
    }
    for (size_t position = 0; position < width; position++) {
        kp_cells_take(window, window->split.rows.items, 1, position, &names[position]);
    }
    walk->at = KP_MIN(walk->at + window->split.size, file->size);
    walk->line += window->split.lines;
    start_rows_here(walk);
    return KP_OK;
}

/* With the blank lines at the end cut off here, the scan can take every other one as a row. */
static void cut_blank_tail(walker *walk) {
    kp_text_file *file = walk->file;
    walk->at = file->size;
    while (walk->at > file->rows_begin && is_blank(walk, byte_at(walk, walk->at - 1))) {
        walk->at--;
    }
    if (walk->at > file->rows_begin) {
        while (kp_is_padding(&file->dialect, (char)peek(walk))) {
            step(walk);
        }
        step(walk);
    }
    file->rows_end = KP_MIN(walk->at, file->size);
}

static kp_status read_csv(walker *walk, const kp_csv_options *options, kp_arena *arena,
                          kp_prologue *prologue) {
    kp_text_file *file = walk->file;
    KP_TRY(choose_dialect(file, options, walk->error));
    while (walk->line <= options->skip && peek(walk) != NO_BYTE) {
        step(walk);
    }
    start_rows_here(walk);
    if (!skip_blank_lines(walk)) {
        prologue->is_empty = true;
        file->rows_begin = file->rows_end;
        return KP_OK;
    }
    if (comes_next(walk, "sep=") && kp_is_line_break((char)byte_at(walk, walk->at + 5))) {
        return refuse(walk, "this line names a separator and is not data; pass over it with "
                            "--skip, and give the separator with --delimiter");
    }
    if (options->delimiter == 0) {
        KP_TRY(refuse_doubtful_separator(walk, !options->no_header));
    }
    KP_TRY(read_first_record(walk, !options->no_header, arena, prologue));
    file->dialect.skip_empty_rows = options->skip_empty_rows;
    if (file->dialect.width == 1) {
        cut_blank_tail(walk);
        prologue->has_blank_tail = file->rows_end < file->size;
    }
    return KP_OK;
}

static kp_status read_any(walker *walk, kp_input_format format, const kp_csv_options *options,
                          kp_arena *arena, kp_prologue *prologue) {
    KP_TRY(refuse_other_formats(walk));
    if (comes_next(walk, "\xef\xbb\xbf")) {
        walk->at = 3;
    }
    return format == KP_INPUT_JSON ? read_json(walk, prologue)
                                   : read_csv(walk, options, arena, prologue);
}

kp_status kp_prologue_read(kp_text_file *file, kp_input_format format,
                           const kp_csv_options *options, kp_window *window, kp_arena *arena,
                           kp_prologue *prologue, kp_error *error) {
    walker walk = {.file = file, .window = window, .line = 1, .error = error};
    *prologue = (kp_prologue){0};
    file->rows_end = file->size;
    const kp_status status = read_any(&walk, format, options, arena, prologue);
    if (walk.failure.status != KP_OK) {
        *error = walk.failure;
        return error->status;
    }
    return status;
}
