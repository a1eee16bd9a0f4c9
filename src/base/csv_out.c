#include "base/csv_out.h"

#include <ctype.h>

static bool is_one_of(char byte, const char *bytes) {
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static size_t pass_digits(kp_text text, size_t at) {
    while (at < text.size && isdigit((unsigned char)text.data[at])) {
        at++;
    }
    return at;
}

static bool is_signed_number(kp_text text) {
    size_t at = pass_digits(text, 1);
    const bool has_point = at < text.size && text.data[at] == '.';
    at = has_point ? pass_digits(text, at + 1) : at;
    if (!is_one_of(text.data[0], "+-") || at == 1U + has_point) {
        return false;
    }
    if (at + 1 < text.size && is_one_of(text.data[at], "eE")) {
        const size_t digits = at + 1 + is_one_of(text.data[at + 1], "+-");
        at = pass_digits(text, digits) > digits ? pass_digits(text, digits) : at;
    }
    return at == text.size;
}

/* Some spreadsheets drop leading white space first. */
static bool is_formula(kp_text cell) {
    const kp_text start = kp_text_trim(cell);
    return (cell.size > 0 && is_one_of(cell.data[0], "\t\r")) ||
           (start.size > 0 && is_one_of(start.data[0], "=+-@") && !is_signed_number(start));
}

/* Other locales' separators are quoted too, or what follows one could start a formula. */
void kp_csv_put_cell(kp_buffer *out, kp_text cell) {
    if (cell.data == NULL) {
        return;
    }
    bool needs_quotes = cell.size == 0;
    for (size_t at = 0; at < cell.size; at++) {
        const char byte = cell.data[at];
        needs_quotes |= byte == ',' || byte == '"' || byte == ';' || (unsigned char)byte < ' ';
    }
    kp_buffer_append(out, "\"", needs_quotes);
    kp_buffer_append(out, "'", cell.size > 0 && is_formula(cell));
    for (size_t at = 0; needs_quotes && at < cell.size; at++) {
        kp_buffer_append(out, "\"", cell.data[at] == '"');
        kp_buffer_add_byte(out, cell.data[at]);
    }
    kp_buffer_append(out, needs_quotes ? "\"" : cell.data, needs_quotes ? 1 : cell.size);
}
