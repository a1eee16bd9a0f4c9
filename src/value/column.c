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

#define GATHER(cells)                                                           \
    do {                                                                        \
        __typeof__(*to->cells) *restrict out = to->cells;                       \
        const __typeof__(*to->cells) *in = from->cells;                         \
        for (size_t row = 0; in != NULL && out != NULL && row < count; row++) { \
            out[row] = in[places[row]];                                         \
        }                                                                       \
    } while (0)

void kp_column_gather(kp_column_builder *to, const kp_column *from, const uint32_t *places,
                      size_t count) {
    GATHER(numbers);
    GATHER(texts);
    GATHER(values);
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
