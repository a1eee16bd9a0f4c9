#include "value/csv_out.h"

#include "value/number_text.h"
#include "value/take.h"

/* Some spreadsheets drop leading white space first. */
static bool is_formula(kp_text cell) {
    const kp_text start = kp_text_trim(cell);
    return (cell.size > 0 && kp_is_one_of(cell.data[0], "\t\r")) ||
           (start.size > 0 && kp_is_one_of(start.data[0], "=+-@") &&
            !kp_read_numeral(start, &(kp_exact){0}));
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
