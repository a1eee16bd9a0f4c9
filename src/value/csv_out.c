#include "value/csv_out.h"

#include "base/text_words.h"
#include "value/number_text.h"
#include "value/take.h"

/* Some spreadsheets drop leading white space first. */
static bool is_formula(kp_text cell) {
    const unsigned char first = (unsigned char)cell.data[0];
    if (first > '@' || (first >= '0' && first <= '9')) {
        return false;
    }
    const kp_text start = kp_text_trim(cell);
    return first == '\t' || first == '\r' ||
           (start.size > 0 && kp_is_one_of(start.data[0], "=+-@") &&
            !kp_read_numeral(start, &(kp_exact){0}));
}

/* Other locales' separators are quoted too, or what follows one could start a formula. */
static inline uint64_t has_separator(uint64_t word) {
    return kp_word_has(word, ',') | kp_word_has(word, '"') | kp_word_has(word, ';') |
           kp_word_has_below(word, ' ');
}

void kp_csv_put_cell(kp_buffer *out, kp_text cell) {
    if (cell.data == NULL) {
        return;
    }
    const bool needs_quotes = cell.size == 0 || kp_text_has(cell, has_separator);
    if (needs_quotes) {
        kp_buffer_add_byte(out, '"');
    }
    if (cell.size > 0 && is_formula(cell)) {
        kp_buffer_add_byte(out, '\'');
    }
    for (size_t at = 0; needs_quotes && at < cell.size; at++) {
        kp_buffer_append(out, "\"", cell.data[at] == '"');
        kp_buffer_add_byte(out, cell.data[at]);
    }
    kp_buffer_append(out, needs_quotes ? "\"" : cell.data, needs_quotes ? 1 : cell.size);
}
