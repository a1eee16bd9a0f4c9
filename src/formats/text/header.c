/* The separator and the header are found by trial, with the same splitter that reads the rows.
 *
 * read_line splits a line and a sample below it by each likely separator, and keeps the best
 * `reading`; is_better is the ranking. Unless the options say where the header is, or that line
 * has a known column, look_below tries the next lines too. What it passes over is a title, which
 * title.c then weighs.
 *
 * Trials are bounded by the constants below, and overwrite the walker's window. */
#include "formats/text/header.h"

#include "formats/text/csv_cells.h"

enum {
    OPENING_LINES = 20,
    SAMPLE_LINES = 100,
    SAMPLE_BYTES = 16 << 10,
    LONGEST_LINE_TRIED = 4 << 20
};

/* One way to read a line, and the sample of rows below it. */
typedef struct reading {
    uint64_t at;
    uint64_t line;
    char delimiter;
    bool is_spaced;
    size_t width; /* 0 when the line can't be read this way */
    size_t fields_held;
    bool has_known_column;
    bool is_full;    /* no cell is empty */
    bool is_regular; /* the rows fit it */
    kp_row_ends ends;
    char rival; /* another separator that the rows fit */
} reading;

/* What a line holds: anywhere for `has`, and outside quotes for the rest. */
typedef struct census {
    uint64_t size;
    bool has[256];
    bool has_bare[256];
    bool has_spaced[256];
    bool has_unspaced[256];
} census;

static void take_census(kp_walker *walk, census *found) {
    const char quote = walk->file->dialect.quote;
    bool in_quotes = false;
    *found = (census){0};
    for (int byte = kp_walker_peek(walk);
         byte != KP_NO_BYTE && !kp_is_line_break((char)byte) && found->size < LONGEST_LINE_TRIED;) {
        const int next = kp_walker_byte(walk, walk->at + ++found->size);
        in_quotes ^= byte == quote;
        found->has[byte] = true;
        found->has_bare[byte] |= !in_quotes;
        if (!in_quotes && next != KP_NO_BYTE && !kp_is_line_break((char)next)) {
            (next == ' ' ? found->has_spaced : found->has_unspaced)[byte] = true;
        }
        byte = next;
    }
    /* The line may end within a quoted name, before any separator. */
    if (in_quotes) {
        memset(found->has, true, sizeof found->has);
    }
}

static bool is_among(kp_text name, const kp_text *cells, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (kp_names_alike(name, cells[index])) {
            return true;
        }
    }
    return false;
}

static void weigh_names(const kp_header_clues *clues, const kp_text *cells, reading *way) {
    for (size_t index = 0; index < clues->fields.count; index++) {
        way->fields_held += is_among(kp_text_of(clues->fields.items[index]), cells, way->width);
    }
    for (size_t index = 0; clues->columns != NULL && index < way->width; index++) {
        way->has_known_column |=
            kp_name_index_first(clues->columns, cells[index], KP_NAME_ALIKE) != KP_NO_NAME;
    }
}

static void weigh_rows(const kp_text_window *window, bool ends_empty, reading *way) {
    const kp_split *split = &window->split;
    const size_t count = KP_MIN(split->rows.count, (size_t)OPENING_LINES);
    bool all_alike = true;
    bool all_longer = true;
    bool all_shorter = ends_empty;
    for (const kp_split_row *row = split->rows.items + 1; row < split->rows.items + count; row++) {
        const size_t cells = kp_csv_count_cells(window, row);
        all_alike &= cells == way->width;
        all_shorter &= cells + 1 == way->width;
        all_longer &=
            cells == way->width + 1 && kp_csv_peek_cell(window, row, way->width).size == 0;
    }
    way->is_regular = all_alike || all_longer || all_shorter;
    way->ends = all_alike || !way->is_regular ? KP_ENDS_ALIKE
                : all_longer                  ? KP_ROWS_TRAIL
                                              : KP_HEADER_TRAILS;
}

/* Enough for the opening rows, even among blank lines. */
static uint64_t end_of_sample(const kp_text_window *window) {
    const char *at = window->bytes.data;
    const char *const end = at + window->bytes.size;
    for (size_t lines = 0; at != NULL && lines < SAMPLE_LINES; lines++) {
        at = memchr(at, '\n', (size_t)(end - at));
        at = at != NULL ? at + 1 : NULL;
    }
    return at != NULL ? KP_MIN(window->begin + (uint64_t)(at - window->bytes.data), window->end)
                      : window->end;
}

/* Reads by the file's dialect. */
static kp_status weigh(kp_walker *walk, const kp_header_clues *clues, uint64_t line_size,
                       reading *way) {
    kp_text_window *window = walk->window;
    kp_window_move(window, walk->file, walk->at);
    KP_TRY(kp_window_extend(window, walk->at + 4 * line_size + SAMPLE_BYTES, walk->error));
    KP_TRY(kp_window_split(window, walk->at, end_of_sample(window), walk->error));
    const kp_split_row *first = window->split.rows.items;
    if (window->split.rows.count == 0 || (first->start > 0 && !clues->options->no_header)) {
        return KP_OK;
    }
    way->width = kp_csv_count_cells(window, first);
    kp_text *cells = calloc(way->width + 1, sizeof *cells);
    KP_TRY_ALLOC(cells, walk->error);
    way->is_full = true;
    for (size_t position = 0; position < way->width; position++) {
        kp_csv_take_cells(window, first, 1, position, &cells[position]);
        way->is_full &= cells[position].size > 0;
    }
    weigh_rows(window, cells[way->width - 1].size == 0, way);
    if (!clues->options->no_header) {
        weigh_names(clues, cells, way);
    }
    free(cells);
    return KP_OK;
}

static bool is_table(const reading *way) {
    return way->width > 1 && way->is_regular;
}

/* With no header, a separator counts only if all the rows bear it out. */
static bool is_better(const reading *way, const reading *best, bool has_header) {
    if (way->fields_held != best->fields_held) {
        return way->fields_held > best->fields_held;
    }
    if (is_table(way) != is_table(best)) {
        return is_table(way);
    }
    return way->width > best->width && (has_header || is_table(way));
}

static kp_status read_line(kp_walker *walk, const kp_header_clues *clues, bool is_named,
                           reading *best) {
    const kp_dialect usual = walk->file->dialect;
    const char delimiters[] = {usual.delimiter, ',', ';', '\t', '|'};
    census found;
    take_census(walk, &found);
    char rival = 0;
    for (size_t index = 0; index < (is_named ? 1 : KP_COUNT(delimiters)); index++) {
        const char delimiter = delimiters[index];
        const unsigned char byte = (unsigned char)delimiter;
        if (index > 0 && (!found.has[byte] || delimiter == usual.delimiter ||
                          delimiter == usual.quote || delimiter == usual.escape)) {
            continue;
        }
        reading way = {walk->at, walk->line, delimiter,
                       .is_spaced = byte != ' ' && usual.long_delimiter.size == 0 &&
                                    found.has_spaced[byte] && !found.has_unspaced[byte]};
        walk->file->dialect.delimiter = delimiter;
        walk->file->dialect.is_spaced = way.is_spaced;
        walk->file->dialect.skip_empty_rows = true;
        KP_TRY(weigh(walk, clues, found.size, &way));
        walk->file->dialect = usual;
        const bool wins = index == 0 || is_better(&way, best, !clues->options->no_header);
        if (index > 0 && is_table(&way) && is_table(best)) {
            rival = (char)(wins ? best->delimiter : delimiter);
        }
        *best = wins ? way : *best;
    }
    best->rival = rival;
    return KP_OK;
}

/* If none holds all the fields, the one with most serves the checks that can run. */
static kp_status look_below(kp_walker *walk, const kp_header_clues *clues, bool is_named,
                            reading *best) {
    const reading first = *best;
    size_t rows_alike = first.is_full && first.width > 1;
    const bool has_comments = clues->options->comment != NULL;
    uint64_t last_line =
        OPENING_LINES + (has_comments || walk->file->sheet != NULL ? first.line : 0);
    while (best->fields_held < clues->fields.count) {
        const uint64_t passed = walk->line;
        const bool is_comment = kp_walker_sees(walk, "#");
        kp_walker_pass_line(walk);
        if (!kp_walker_pass_blank_lines(walk)) {
            break;
        }
        /* There may be any number of comments, and only the first are tried as a header. */
        last_line += is_comment || has_comments ? walk->line - passed - !is_comment : 0;
        if (walk->line > last_line) {
            break;
        }
        if (walk->line > OPENING_LINES && kp_walker_sees(walk, "#")) {
            continue;
        }
        reading way = {0};
        KP_TRY(read_line(walk, clues, is_named, &way));
        const bool continues = rows_alike == way.line - first.line && way.width == first.width &&
                               way.delimiter == first.delimiter;
        /* Below two whole rows of the same table, a field's name is a value. */
        if (way.fields_held > best->fields_held && !(continues && rows_alike >= 2)) {
            *best = way;
        }
        rows_alike += continues && (way.is_full || rows_alike >= 2);
    }
    return KP_OK;
}

static const char *shown(const char *delimiter) {
    return *delimiter == '\t' ? "\\t" : delimiter;
}

static kp_status refuse_separator(const kp_walker *walk, char separator) {
    return KP_WALKER_REFUSE(
        walk,
        "this could be a file of one column, or of cells separated by '%s'; say which "
        "with --delimiter, and pass over title lines with --skip",
        shown((char[]){separator, 0}));
}

/* Any text fits one column, and whole rows taken for keys would all differ. So a separator that
 * most of the opening rows hold is a doubt, and a refusal when no header speaks against it. */
static kp_status doubt_one_column(kp_walker *walk, const kp_header_clues *clues, char *doubt) {
    static const char separators[] = {',', ';', '\t', '|'};
    const kp_dialect *dialect = &walk->file->dialect;
    size_t holders[KP_COUNT(separators)] = {0};
    size_t lines = 0;
    for (; lines < OPENING_LINES && kp_walker_pass_blank_lines(walk); lines++) {
        census found;
        take_census(walk, &found);
        bool has_any = false;
        for (size_t index = 0; index < KP_COUNT(separators); index++) {
            const char separator = separators[index];
            const bool holds = found.has_bare[(unsigned char)separator] &&
                               separator != dialect->delimiter && separator != dialect->escape;
            holders[index] += holds;
            has_any |= holds;
        }
        reading way = {0};
        KP_TRY(has_any ? read_line(walk, clues, false, &way) : KP_OK);
        if (is_table(&way) && way.fields_held > 0 && way.delimiter != dialect->delimiter) {
            return refuse_separator(walk, way.delimiter);
        }
        kp_walker_pass_line(walk);
    }
    const size_t rows = lines - (lines > 0 && !clues->options->no_header);
    for (size_t index = 0; index < KP_COUNT(separators) && *doubt == 0; index++) {
        *doubt = (char)(2 * holders[index] > rows ? separators[index] : 0);
    }
    return KP_OK;
}

kp_status kp_header_find(kp_walker *walk, const kp_header_clues *clues, bool is_named,
                         kp_row_ends *ends, char *doubt) {
    const kp_csv_options *options = clues->options;
    reading best = {0};
    KP_TRY(read_line(walk, clues, is_named, &best));
    if (!options->no_header && !options->has_skip && !best.has_known_column) {
        KP_TRY(look_below(walk, clues, is_named, &best));
    }
    walk->at = best.at;
    walk->line = best.line;
    if (best.width == 1 && !is_named) {
        KP_TRY(doubt_one_column(walk, clues, doubt));
        walk->at = best.at;
        walk->line = best.line;
    }
    if (options->no_header && *doubt != 0) {
        return refuse_separator(walk, *doubt);
    }
    if (options->no_header && best.rival != 0) {
        return KP_WALKER_REFUSE(
            walk, "the cells could be separated by '%s' or by '%s'; say which with --delimiter",
            shown((char[]){best.delimiter, 0}), shown((char[]){best.rival, 0}));
    }
    walk->file->dialect.delimiter = best.delimiter;
    walk->file->dialect.is_spaced = best.is_spaced;
    *ends = options->no_header ? KP_ENDS_ALIKE : best.ends;
    return KP_OK;
}
