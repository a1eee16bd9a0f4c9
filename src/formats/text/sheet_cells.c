#include "formats/text/sheet_cells.h"

#include "value/take.h"

static uint32_t column_before(const char *end) {
    uint32_t column = 0;
    for (const char *at = end - KP_SHEET_COLUMN_DIGITS; at < end; at++) {
        column = column * 32 + (uint32_t)(*at - '0');
    }
    return column;
}

/* Into the same place of the window's other buffer, so that it can be done again. */
static kp_text unescape(const kp_text_window *window, kp_text text) {
    char *const plain = window->unescaped.data + (text.data - window->passage);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        const bool is_escape = text.data[at] == KP_SHEET_ESCAPE;
        at += is_escape;
        plain[size++] = (char)(text.data[at] - (is_escape ? '@' : 0));
    }
    return (kp_text){plain, size};
}

static kp_text value_of(const kp_text_window *window, const char *start, const char *end,
                        bool as_serial) {
    kp_text note = {end - KP_SHEET_COLUMN_DIGITS, 0};
    for (; note.data[-1] != KP_SHEET_NOTE; note.size++) {
        note.data--;
    }
    const kp_text text = {start, (size_t)(note.data - 1 - start)};
    int64_t number = 0;
    if (kp_take_byte(&note, KP_NOTE_KEPT) && kp_take_number(&note, 1, note.size, &number)) {
        return window->file->sheet->kept[number];
    }
    return kp_take_byte(&note, KP_NOTE_ESCAPED)               ? unescape(window, text)
           : as_serial && kp_take_byte(&note, KP_NOTE_SERIAL) ? note
                                                              : text;
}

kp_text kp_sheet_cell_at(const kp_text_window *window, const kp_split_row *row, size_t position,
                         bool as_serial) {
    const uint32_t column = window->file->sheet->columns[position].index;
    const uint32_t *const ends = window->split.structure.marks.items + row->first_mark;
    const char *const bytes = window->passage;
    /* No cell holds a line break, so each line is a record. */
    const size_t count = window->split.structure.record_ends.items[row->line] - row->first_mark;
    if (ends[0] == row->start) {
        return kp_text_of("");
    }
    size_t place = position; /* as it is in a row with no gap */
    if (place >= count || column_before(bytes + ends[place]) != column) {
        place = KP_BISECT(at, count, column_before(bytes + ends[at]) < column);
    }
    if (place == count || column_before(bytes + ends[place]) != column) {
        return kp_text_of("");
    }
    return value_of(window, bytes + (place > 0 ? ends[place - 1] + 1 : row->start),
                    bytes + ends[place], as_serial);
}

void kp_sheet_take_cells(const kp_text_window *window, const kp_split_row *rows, size_t count,
                         size_t position, bool as_serials, kp_text *texts) {
    for (size_t index = 0; index < count; index++) {
        texts[index] = kp_sheet_cell_at(window, &rows[index], position, as_serials);
    }
}

void kp_sheet_add_codes(kp_column *column, size_t count, kp_arena *arena) {
    enum { SLOTS = 251 };
    size_t longest = 0;
    for (size_t row = 0; row < count; row++) {
        longest = KP_MAX(longest, column->texts[row].size);
    }
    if (longest < KP_LEAST_KEPT) {
        return;
    }
    kp_column_dictionary *dictionary = KP_NEW(arena, kp_column_dictionary, 1);
    kp_text *entries = KP_NEW(arena, kp_text, count);
    uint32_t *codes = KP_NEW(arena, uint32_t, count);
    if (dictionary == NULL || entries == NULL || codes == NULL) {
        return;
    }
    *dictionary = (kp_column_dictionary){{.texts = entries}, .longest = longest};
    uint32_t recent[SLOTS] = {0}; /* by a text's address */
    for (size_t row = 0; row < count; row++) {
        const kp_text text = column->texts[row];
        uint32_t *code = &recent[(uintptr_t)text.data % SLOTS];
        if (text.data != NULL && entries[*code].data != text.data) {
            *code = (uint32_t)dictionary->count++;
            entries[*code] = text;
        }
        codes[row] = text.data != NULL ? *code : 0;
    }
    column->codes = codes;
    column->dictionary = dictionary;
}
