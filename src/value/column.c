#include "value/column.h"

bool kp_column_reserve(kp_column_builder *builder, kp_storage storage, size_t count,
                       kp_arena *arena) {
    static const size_t sizes[] = {[KP_IN_NUMBERS] = sizeof(int64_t),
                                   [KP_IN_TEXTS] = sizeof(kp_text),
                                   [KP_IN_VALUES] = sizeof(kp_value),
                                   [KP_IN_NOTHING] = 0};
    void *cells = kp_arena_aligned(arena, count * sizes[storage]);
    builder->column = (kp_column){.numbers = storage == KP_IN_NUMBERS ? cells : NULL,
                                  .texts = storage == KP_IN_TEXTS ? cells : NULL,
                                  .values = storage == KP_IN_VALUES ? cells : NULL};
    return cells != NULL;
}

bool kp_column_begin(kp_column_builder *builder, const kp_type *type, size_t count,
                     kp_arena *arena) {
    const bool has_cells = kp_column_reserve(builder, kp_storage_of(type), count, arena);
    builder->valid = KP_NEW(arena, uint64_t, (count + 63) / 64);
    return has_cells && builder->valid != NULL;
}

#define GATHER(cells)                                                      \
    if (from->cells != NULL && to->cells != NULL) {                        \
        __typeof__(*to->cells) *restrict out = to->cells;                  \
        const __typeof__(*to->cells) *in = from->cells;                    \
        _Pragma("GCC unroll 8") for (size_t row = 0; row < count; row++) { \
            out[row] = in[places[row]];                                    \
        }                                                                  \
    }

void kp_column_gather(kp_column_builder *to, const kp_column *from, const uint32_t *places,
                      size_t count) {
    GATHER(numbers)
    GATHER(texts)
    GATHER(values)
    to->column.is_ascii = from->is_ascii;
}

/* From the last, and with no branch on a row. A cell is moved as words of this type. */
#define SPREAD(cells, word)                                                    \
    for (size_t row = count, next = present; (cells) != NULL && row > next;) { \
        const size_t rows = (row - 1) % 64 + 1;                                \
        uint64_t bits = valid[(row - 1) / 64] << (64 - rows);                  \
        _Pragma("GCC unroll 4") for (size_t left = rows; left > 0; left--) {   \
            const int64_t kept = (int64_t)bits >> 63;                          \
            word parts[sizeof *(cells) / sizeof(word)];                        \
            next += (size_t)kept;                                              \
            memcpy(parts, &(cells)[next], sizeof parts);                       \
            for (size_t part = 0; part < KP_COUNT(parts); part++) {            \
                parts[part] &= (word)kept;                                     \
            }                                                                  \
            memcpy(&(cells)[--row], parts, sizeof parts);                      \
            bits <<= 1;                                                        \
        }                                                                      \
    }

void kp_column_spread(kp_column_builder *builder, const uint64_t *valid, size_t present,
                      size_t count) {
    const kp_column_builder cells = *builder;
    SPREAD(cells.numbers, uint64_t)
    SPREAD(cells.texts, uint64_t)
    SPREAD(cells.values, uint64_t)
}

void kp_spread_codes(uint32_t *codes, const uint64_t *valid, size_t present, size_t count) {
    SPREAD(codes, uint32_t)
}

bool kp_column_pick(kp_column *column, const kp_type *type, const uint32_t *places, size_t count,
                    kp_arena *arena) {
    kp_column_builder picked;
    if (!kp_column_begin(&picked, type, count, arena)) {
        return false;
    }
    kp_column_gather(&picked, column, places, count);
    for (size_t row = 0; column->valid != NULL && row < count; row++) {
        picked.valid[row / 64] |= (uint64_t)!kp_column_is_null(column, places[row]) << row % 64;
    }
    uint32_t *codes = column->codes != NULL ? kp_arena_aligned(arena, count * sizeof *codes) : NULL;
    for (size_t row = 0; codes != NULL && row < count; row++) {
        codes[row] = column->codes[places[row]];
    }
    picked.column.codes = codes;
    picked.column.dictionary = column->dictionary;
    picked.valid = column->valid != NULL ? picked.valid : NULL;
    const bool is_whole = codes != NULL || column->codes == NULL;
    *column = picked.column;
    return is_whole;
}
