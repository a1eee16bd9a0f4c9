/* A number or a text starts with a tag, which for a short text is its size. Any other value is as
 * value/packed.h writes it. */
#include "engine/failed_cells.h"

#include "source/sink.h"
#include "value/packed.h"

enum { NUMBER = 252, LONG_TEXT, SAME_AS_KEY, NOTHING };

static void pack_other(kp_failed_column *column, kp_value value, kp_buffer *out) {
    const unsigned needs = kp_timestamp_needs(column->type, value);
    if ((needs & ~column->needs) != 0) {
        column->needs |= needs;
    }
    kp_pack(out, column->type, &value, KP_PACK_EXACT);
}

static void pack_word(uint8_t tag, uint64_t word, kp_buffer *out) {
    if (kp_buffer_reserve(out, 1 + sizeof word)) {
        char *at = out->data + out->size;
        out->size += 1 + sizeof word;
        *at = (char)tag;
        memcpy(at + 1, &word, sizeof word);
    }
}

/* The key serves only once, so that a row is no larger than its key and its packed cells. */
static void pack_text(kp_text text, kp_text *key, kp_buffer *out) {
    if (kp_text_equal(text, *key)) {
        *key = (kp_text){0};
        kp_buffer_add_byte(out, (char)SAME_AS_KEY);
        return;
    }
    if (text.size < NUMBER) {
        kp_buffer_add_byte(out, (char)text.size);
    } else {
        pack_word(LONG_TEXT, text.size, out);
    }
    kp_buffer_append(out, text.data, text.size);
}

void kp_failed_cells_pack(kp_failed_column *columns, size_t count, const kp_batch *batch,
                          size_t row, kp_text key, kp_buffer *out) {
    for (size_t index = 0; index < count; index++) {
        const kp_column *from = &batch->columns[index];
        const kp_storage storage = columns[index].storage;
        if (storage != KP_IN_NUMBERS && storage != KP_IN_TEXTS) {
            pack_other(&columns[index], kp_column_value(from, columns[index].type, row), out);
        } else if (kp_column_is_null(from, row)) {
            kp_buffer_add_byte(out, (char)NOTHING);
        } else if (storage == KP_IN_NUMBERS) {
            pack_word(NUMBER, (uint64_t)from->numbers[row], out);
        } else {
            pack_text(from->texts[row], &key, out);
        }
    }
}

bool kp_failed_cells_unpack(const kp_failed_column *columns, size_t count, const char *packed,
                            kp_text key, kp_arena *arena, kp_value *cells) {
    for (size_t index = 0; index < count; index++) {
        kp_value *cell = &cells[index];
        if (columns[index].storage != KP_IN_NUMBERS && columns[index].storage != KP_IN_TEXTS) {
            const char *at = packed;
            if (!kp_unpack(&at, columns[index].type, arena, cell)) {
                return false;
            }
            packed = at;
            continue;
        }
        const uint8_t tag = (uint8_t)*packed++;
        int64_t word = tag;
        if (tag == NUMBER || tag == LONG_TEXT) {
            memcpy(&word, packed, sizeof word);
            packed += sizeof word;
        }
        cell->is_null = tag == NOTHING;
        if (tag == NUMBER) {
            cell->decimal = word; /* which sets `integer` too */
        } else if (tag <= LONG_TEXT) {
            cell->text = (kp_text){packed, (size_t)word};
            packed += word;
        } else {
            cell->text = key;
        }
    }
    return true;
}
