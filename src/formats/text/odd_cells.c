#include "formats/text/odd_cells.h"

#include "formats/text/csv_cells.h"

#include <ctype.h>

enum { MOST_CELLS_WEIGHED = 16, MOST_CELLS_PASSED = 48 };

const char *const kp_null_marks[3] = {"\\N", "NULL", "null"};

static void add_text(kp_cell_sieve *sieve, const char *text) {
    const uint64_t bit = (uint64_t)1 << strlen(text) % 64;
    const unsigned char first = (unsigned char)text[0];
    sieve->sizes[first] |= bit;
    sieve->sizes[isalpha(first) ? first ^ 0x20 : first] |= bit;
}

void kp_cell_sieve_init(kp_cell_sieve *sieve, const kp_name_index *index, kp_strings names) {
    sieve->names = names.count > 0 ? index : NULL;
    for (size_t byte = 0; byte < KP_COUNT(sieve->sizes); byte++) {
        sieve->sizes[byte] = 1;
    }
    for (size_t at = 0; at < KP_COUNT(kp_null_marks); at++) {
        add_text(sieve, kp_null_marks[at]);
    }
    for (size_t at = 0; at < names.count; at++) {
        add_text(sieve, names.items[at]);
    }
}

void kp_cell_sieve_open(kp_cell_sieve *opened, const kp_cell_sieve *sieve) {
    *opened = *sieve;
    for (size_t byte = 'A'; sieve->names != NULL && byte < KP_COUNT(sieve->sizes); byte++) {
        opened->sizes[byte] = UINT64_MAX;
    }
}

void kp_cell_sieve_pass(kp_cell_sieve *opened, const kp_cell_sieve *sieve, kp_text cell) {
    const unsigned char first = (unsigned char)cell.data[0];
    opened->sizes[first] &= sieve->sizes[first] | ~((uint64_t)1 << cell.size % 64);
    if (++opened->passed == MOST_CELLS_PASSED) {
        memcpy(opened->sizes, sieve->sizes, sizeof sieve->sizes);
    }
}

size_t kp_next_odd_cell(const kp_cell_sieve *sieve, const kp_text *cells, size_t row,
                        size_t count) {
    while (row < count &&
           (sieve->sizes[(unsigned char)cells[row].data[0]] >> cells[row].size % 64 & 1) == 0) {
        row++;
    }
    return row;
}

/* Most of its first cells are different names. */
static bool is_header(const kp_name_index *names, const kp_text_window *window,
                      const kp_split_row *row) {
    const size_t count = KP_MIN(kp_csv_count_cells(window, row), (size_t)MOST_CELLS_WEIGHED);
    size_t places[MOST_CELLS_WEIGHED];
    size_t named = 0;
    for (size_t position = 0; position < count; position++) {
        places[named] =
            kp_name_index_first(names, kp_csv_peek_cell(window, row, position), KP_NAME_ALIKE);
        size_t earlier = 0;
        while (places[earlier] != places[named]) {
            earlier++;
        }
        named += earlier == named && places[named] != KP_NO_NAME;
    }
    return 2 * named > count;
}

/* Its cells are all words, and the row beside it has a digit. */
static bool stands_out(const kp_text_window *window, const kp_split_row *row) {
    const kp_split *split = &window->split;
    const kp_split_row *beside = row > split->rows.items ? row - 1 : row + 1;
    if (beside > row && window->begin <= window->file->rows_begin) {
        return false; /* title.c weighs a file's first row */
    }
    size_t digits[2] = {0};
    for (size_t side = 0; side < 2 && beside < split->rows.items + split->rows.count; side++) {
        const kp_split_row *own = side == 0 ? row : beside;
        for (size_t position = 0; position < kp_csv_count_cells(window, own); position++) {
            const kp_text cell = kp_csv_peek_cell(window, own, position);
            digits[side] += cell.size > 0 ? isdigit((unsigned char)cell.data[0]) != 0 : side == 0;
        }
    }
    return digits[0] == 0 && digits[1] > 0;
}

kp_oddity kp_null_oddity(kp_text cell) {
    for (size_t index = 0; index < KP_COUNT(kp_null_marks); index++) {
        if (kp_text_equal(cell, kp_text_of(kp_null_marks[index]))) {
            return index + 1 < KP_COUNT(kp_null_marks) ? KP_ODD_NULL_MARK : KP_ODD_NULL_WORD;
        }
    }
    return KP_ODDITY_COUNT;
}

kp_oddity kp_cell_oddity(const kp_cell_sieve *sieve, const kp_text_window *window,
                         const kp_split_row *row, kp_text cell, kp_text name) {
    if (sieve->names == NULL || kp_null_oddity(cell) != KP_ODDITY_COUNT) {
        return kp_null_oddity(cell);
    }
    const size_t count = kp_csv_count_cells(window, row);
    size_t position = 0;
    while (position < count && !kp_names_alike(kp_csv_peek_cell(window, row, position), name)) {
        position++;
    }
    if (position == count) {
        return KP_ODDITY_COUNT;
    }
    if (kp_names_alike(cell, name)) {
        return is_header(sieve->names, window, row) ? KP_ODD_SAME_HEADER : KP_ODDITY_COUNT;
    }
    return is_header(sieve->names, window, row) || stands_out(window, row) ? KP_ODD_OTHER_HEADER
                                                                           : KP_ODDITY_COUNT;
}
