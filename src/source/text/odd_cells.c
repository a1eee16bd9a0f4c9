#include "source/text/odd_cells.h"

#include "source/text/cells.h"

#include <ctype.h>

enum { MOST_CELLS_WEIGHED = 16 };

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

size_t kp_next_odd_cell(const kp_cell_sieve *sieve, const kp_text *cells, size_t row,
                        size_t count) {
    while (row < count &&
           (sieve->sizes[(unsigned char)cells[row].data[0]] >> cells[row].size % 64 & 1) == 0) {
        row++;
    }
    return row;
}

/* Most of its first cells are different names. */
static bool is_header(const kp_name_index *names, const kp_window *window,
                      const kp_split_row *row) {
    const size_t count = KP_MIN(kp_cells_in(&window->split, row), (size_t)MOST_CELLS_WEIGHED);
    size_t places[MOST_CELLS_WEIGHED];
    size_t named = 0;
    for (size_t position = 0; position < count; position++) {
        places[named] =
            kp_name_index_first(names, kp_cell_peek(window, row, position), KP_NAME_ALIKE);
        size_t earlier = 0;
        while (places[earlier] != places[named]) {
            earlier++;
        }
        named += earlier == named && places[named] != KP_NO_NAME;
    }
    return 2 * named > count;
}

kp_oddity kp_cell_oddity(const kp_cell_sieve *sieve, const kp_window *window,
                         const kp_split_row *row, kp_text cell, kp_text name) {
    for (size_t index = 0; index < KP_COUNT(kp_null_marks); index++) {
        if (kp_text_equal(cell, kp_text_of(kp_null_marks[index]))) {
            return index + 1 < KP_COUNT(kp_null_marks) ? KP_ODD_NULL_MARK : KP_ODD_NULL_WORD;
        }
    }
    if (sieve->names == NULL ||
        kp_name_index_first(sieve->names, cell, KP_NAME_ALIKE) == KP_NO_NAME) {
        return KP_ODDITY_COUNT;
    }
    const size_t count = kp_cells_in(&window->split, row);
    size_t position = 0;
    while (position < count && !kp_names_alike(kp_cell_peek(window, row, position), name)) {
        position++;
    }
    if (position == count || !is_header(sieve->names, window, row)) {
        return KP_ODDITY_COUNT;
    }
    return kp_names_alike(cell, name) ? KP_ODD_SAME_HEADER : KP_ODD_OTHER_HEADER;
}
