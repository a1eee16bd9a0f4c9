#include "formats/text/title.h"

#include "formats/text/csv_cells.h"
#include "formats/text/odd_cells.h"
#include "source/names.h"

enum { LONGEST_LINE_WEIGHED = 4 << 20, ROWS_WEIGHED = 8 };

typedef struct line_cells {
    kp_text *items;
    size_t count; /* 0 when the line can't be read */
    size_t filled;
    size_t numbers;
} line_cells;

/* Dates and times too. The cell is terminated. */
static bool is_number(kp_text cell) {
    return strpbrk(cell.data, "0123456789") != NULL &&
           strspn(cell.data, "0123456789+-.,:/ eETZ$%") == cell.size;
}

/* Copies the cells of the line at the walker, and moves to the next that is not blank. */
static kp_status take_line(kp_walker *walk, kp_arena *arena, line_cells *cells) {
    kp_text_window *window = walk->window;
    const uint64_t start = walk->at;
    kp_walker_pass_line(walk);
    *cells = (line_cells){0};
    if (walk->at == start || walk->at - start > LONGEST_LINE_WEIGHED) {
        return KP_OK;
    }
    kp_window_move(window, walk->file, start);
    KP_TRY(kp_window_add_range(window, start, walk->at, walk->error));
    KP_TRY(kp_window_split_ranges(window, walk->error));
    (void)kp_walker_pass_blank_lines(walk);
    const kp_split_row *row = window->split.rows.items;
    cells->count = window->split.rows.count > 0 ? kp_csv_count_cells(window, row) : 0;
    cells->items = KP_NEW(arena, kp_text, cells->count);
    KP_TRY_ALLOC(cells->items, walk->error);
    for (size_t position = 0; position < cells->count; position++) {
        const kp_text cell = kp_csv_peek_cell(window, row, position);
        cells->items[position] = (kp_text){kp_arena_text(arena, cell), cell.size};
        KP_TRY_ALLOC(cells->items[position].data, walk->error);
        cells->filled += cell.size > 0;
        cells->numbers += is_number(cells->items[position]);
    }
    return KP_OK;
}

static size_t position_of(const line_cells *cells, const char *field,
                          bool (*agree)(kp_text, kp_text)) {
    size_t position = 0;
    while (position < cells->count && !agree(cells->items[position], kp_text_of(field))) {
        position++;
    }
    return position;
}

static bool is_all_words(const line_cells *cells) {
    return cells->count > 0 && cells->filled == cells->count && cells->numbers == 0;
}

/* As "Sorted by,id" above "id,name". */
static bool is_rival(const kp_header_clues *clues, const line_cells *header,
                     const line_cells *next) {
    bool moves_one = false;
    for (size_t index = 0; index < clues->fields.count; index++) {
        const size_t here = position_of(header, clues->fields.items[index], kp_names_alike);
        const size_t there = position_of(next, clues->fields.items[index], kp_names_alike);
        if (here < header->count && there == next->count) {
            return false;
        }
        moves_one |= here < header->count && here != there;
    }
    return moves_one && next->numbers == 0;
}

static bool spells_a_field(const kp_header_clues *clues, const line_cells *header) {
    for (size_t index = 0; index < clues->fields.count; index++) {
        if (position_of(header, clues->fields.items[index], kp_text_equal) < header->count) {
            return true;
        }
    }
    return false;
}

/* For each column, bits for what its first rows hold. A name is a word that could head a column. */
enum { HAS_NUMBER = 1, HAS_WORD = 2, HAS_NAME = 4 };

static kp_status learn_columns(kp_walker *walk, kp_arena *arena, size_t width, int *kinds) {
    for (size_t row = 0; row < ROWS_WEIGHED; row++) {
        line_cells cells;
        KP_TRY(take_line(walk, arena, &cells));
        for (size_t position = 0; position < KP_MIN(cells.count, width); position++) {
            const kp_text cell = cells.items[position];
            kinds[position] |= cell.size == 0 ? 0 : is_number(cell) ? HAS_NUMBER : HAS_WORD;
            kinds[position] |=
                cell.size > 0 && strpbrk(cell.data, "0123456789@") == NULL ? HAS_NAME : 0;
        }
    }
    return KP_OK;
}

/* A title starts in the first column, fills few, and has words where the rows have numbers. */
static bool is_like_rows(const line_cells *cells, const int *kinds, size_t width) {
    size_t numbers = 0;
    size_t misfits = 0;
    for (size_t position = 0; position < KP_MIN(cells->count, width); position++) {
        const kp_text cell = cells->items[position];
        const int kind = is_number(cell) ? HAS_NUMBER : HAS_WORD;
        if (cell.size > 0 && kinds[position] != 0 && kp_null_oddity(cell) == KP_ODDITY_COUNT) {
            numbers += (kinds[position] & kind) == HAS_NUMBER;
            misfits += (kinds[position] & kind) == 0;
        }
    }
    const bool is_phrase = width == 1 && strchr(cells->items->data, ' ') != NULL;
    const size_t weight = 2 * cells->filled + (cells->items->size == 0);
    return numbers > 0 ? numbers >= misfits : misfits == 0 && weight > width && !is_phrase;
}

static kp_status weigh_above(kp_walker *walk, const kp_header_clues *clues, kp_line_start header_at,
                             const line_cells *header, const int *kinds, bool *is_filled,
                             kp_arena *scratch, kp_title *title) {
    const uint64_t first_line = walk->line;
    uint64_t fitting = 0;
    bool starts_with_names = false;
    while (walk->at < header_at.at && kp_walker_peek(walk) != KP_NO_BYTE) {
        const kp_line_start here = {walk->at, walk->line};
        const bool is_comment = kp_walker_sees(walk, "# ") || kp_walker_sees(walk, "##");
        line_cells cells;
        kp_arena_reset(scratch);
        KP_TRY(take_line(walk, scratch, &cells));
        /* A row may end in a separator that the header lacks, or the other way round. */
        const bool fits = cells.count == header->count ||
                          (cells.count == header->count + 1 && cells.filled < cells.count &&
                           cells.items[header->count].size == 0) ||
                          (cells.count > 1 && cells.count < header->count &&
                           (clues->options->pad_short_rows || cells.count == header->filled));
        /* A gap sets a title off, and rows have none. */
        const bool is_set_off = cells.filled == 0 || walk->line > here.line + 1;
        title->row = is_set_off ? (kp_line_start){0} : title->row;
        if (is_comment || !fits || cells.filled == 0) {
            continue;
        }
        starts_with_names |= here.line == first_line && is_all_words(&cells) &&
                             (cells.count > 1 || strchr(cells.items->data, ' ') == NULL);
        title->fitting = fitting++ == 0 ? here : title->fitting;
        if (title->row.line == 0 && !is_set_off && is_like_rows(&cells, kinds, header->count)) {
            title->row = here;
        }
        for (size_t position = 0; position < KP_MIN(cells.count, header->count); position++) {
            is_filled[position] |= cells.items[position].size > 0;
        }
    }
    bool may_be_row = true;
    for (size_t position = 0; position < header->count; position++) {
        const kp_text name = header->items[position];
        may_be_row &= (kinds[position] & HAS_NAME) != 0 || kinds[position] == 0 || name.size == 0 ||
                      strpbrk(name.data, "0123456789@") != NULL;
    }
    title->may_be_header = starts_with_names && may_be_row &&
                           fitting == header_at.line - first_line && !spells_a_field(clues, header);
    return KP_OK;
}

/* Saves most files the splitting of two lines. */
static bool may_have_rival(kp_walker *walk, const kp_header_clues *clues) {
    kp_walker_pass_line(walk);
    (void)kp_walker_pass_blank_lines(walk);
    const uint64_t start = walk->at;
    kp_walker_pass_line(walk);
    kp_buffer line = {0};
    kp_walker_copy(walk, start, KP_MIN(walk->at, start + LONGEST_LINE_WEIGHED), &line);
    bool may = kp_buffer_string(&line) == NULL;
    for (size_t index = 0; !may && index < clues->fields.count; index++) {
        may = strcasestr(line.data, clues->fields.items[index]) != NULL;
    }
    kp_buffer_free(&line);
    return may;
}

static kp_status weigh(kp_walker *walk, const kp_header_clues *clues, kp_line_start first,
                       kp_arena *arena, kp_title *title) {
    const kp_line_start header_at = {walk->at, walk->line};
    if (header_at.at == first.at && !may_have_rival(walk, clues)) {
        return KP_OK;
    }
    walk->at = header_at.at;
    walk->line = header_at.line;
    line_cells header;
    line_cells next;
    KP_TRY(take_line(walk, arena, &header));
    const kp_line_start below = {walk->at, walk->line};
    KP_TRY(take_line(walk, arena, &next));
    title->rival_line = is_rival(clues, &header, &next) ? below.line : 0;
    if (header_at.at == first.at) {
        return KP_OK;
    }
    int *kinds = KP_NEW(arena, int, header.count + 1);
    bool *is_filled = KP_NEW(arena, bool, header.count + 1);
    KP_TRY_ALLOC(kinds != NULL && is_filled != NULL, walk->error);
    title->is_filled = is_filled;
    title->width = header.count;
    walk->at = below.at;
    KP_TRY(learn_columns(walk, arena, header.count, kinds));
    walk->at = first.at;
    walk->line = first.line;
    kp_arena scratch = {0};
    const kp_status status =
        weigh_above(walk, clues, header_at, &header, kinds, is_filled, &scratch, title);
    kp_arena_free(&scratch);
    return status;
}

kp_status kp_title_weigh(kp_walker *walk, const kp_header_clues *clues, kp_line_start first,
                         kp_arena *arena, kp_title *title) {
    const kp_line_start header_at = {walk->at, walk->line};
    *title = (kp_title){0};
    const kp_status status = weigh(walk, clues, first, arena, title);
    walk->at = header_at.at;
    walk->line = header_at.line;
    return status;
}
