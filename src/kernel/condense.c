/* Rows with equal dictionary codes have equal keys, so where the codes are few, a few rows of each
 * can stand for the rest. Unequal codes prove nothing: their keys meet later, as any others do. */
#include "kernel/keys.h"

#include "base/wide.h"

/* A key's code is its parts' codes as the digits of a number, with one more digit for NULL. */
enum { MOST_CODES = 128, NO_CODE = 255, LEAST_SAVING = 4 };

/* 0 when there are too many, or a part has none. */
static size_t count_codes(const kp_key_shape *shape, const kp_batch *batch) {
    size_t total = 1;
    for (size_t part = 0; total > 0 && part < shape->part_count; part++) {
        const kp_column *column = &batch->columns[shape->parts[part].column];
        total *= column->codes != NULL ? column->dictionary->count + (column->valid != NULL) : 0;
        total = total <= MOST_CODES ? total : 0;
    }
    return total;
}

KP_WIDE static void add_digit(const kp_column *column, size_t count, uint8_t *restrict codes) {
    const uint32_t *digits = column->codes;
    const uint8_t base = (uint8_t)(column->dictionary->count + (column->valid != NULL));
    uint8_t own[KP_BATCH_ROWS];
    for (size_t row = 0; row < count; row++) {
        own[row] = (uint8_t)digits[row];
    }
    for (size_t row = kp_next_null(column, 0, count); row < count;
         row = kp_next_null(column, row + 1, count)) {
        own[row] = base - 1;
    }
    for (size_t row = 0; row < count; row++) {
        codes[row] = (uint8_t)(codes[row] * base + own[row]);
    }
}

KP_WIDE static size_t count_of(const uint8_t *codes, uint8_t code) {
    enum { LANES = 64 };
    uint8_t counts[LANES] = {0};
    for (size_t row = 0; row < KP_BATCH_ROWS; row += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            counts[lane] = (uint8_t)(counts[lane] + (codes[row + lane] == code));
        }
    }
    uint16_t total = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        total += counts[lane];
    }
    return total;
}

void kp_keys_condense(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                      size_t firsts, kp_mask *rows) {
    const size_t code_count = count_codes(shape, batch);
    keys->is_condensed =
        code_count > 0 && code_count <= kp_mask_count(rows) / LEAST_SAVING / firsts;
    if (!keys->is_condensed) {
        return;
    }
    uint8_t codes[KP_BATCH_ROWS] = {0};
    for (size_t part = 0; part < shape->part_count; part++) {
        add_digit(&batch->columns[shape->parts[part].column], batch->count, codes);
    }
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        for (uint64_t rest = ~rows->words[word]; rest != 0; rest &= rest - 1) {
            codes[word * 64 + (size_t)__builtin_ctzll(rest)] = NO_CODE;
        }
    }
    *rows = (kp_mask){0};
    for (size_t code = 0; code < code_count; code++) {
        const size_t count = count_of(codes, (uint8_t)code);
        for (size_t found = 1, row = 0, leader = 0; found <= KP_MIN(count, firsts);
             found++, row++) {
            row = (size_t)((uint8_t *)memchr(codes + row, (int)code, batch->count - row) - codes);
            rows->words[row / 64] |= (uint64_t)1 << row % 64;
            leader = found == 1 ? row : leader;
            keys->leaders[row] = (uint16_t)leader;
            keys->weights[row] = (uint16_t)(found < firsts ? 1 : count - firsts + 1);
        }
    }
}
