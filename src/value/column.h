/* Making columns of typed values. */
#ifndef KP_VALUE_COLUMN_H
#define KP_VALUE_COLUMN_H

#include "base/arena.h"
#include "value/value.h"

/* Where made values are kept. One thread at a time. */
typedef struct kp_workspace {
    kp_arena arena;
    kp_buffer scratch;
} kp_workspace;

static inline void kp_workspace_free(kp_workspace *space) {
    kp_arena_free(&space->arena);
    kp_buffer_free(&space->scratch);
}

/* A column whose cells may be written. */
typedef union kp_column_builder {
    struct {
        int64_t *numbers;
        kp_text *texts;
        kp_value *values;
        uint64_t *valid;
    };
    kp_column column;
} kp_column_builder;

/* Makes room for `count` cells, with no `valid`. False when out of memory. */
KP_MUST_CHECK bool kp_column_reserve(kp_column_builder *builder, kp_storage storage, size_t count,
                                     kp_arena *arena);

/* Likewise with `valid`, for kp_column_put. All rows start as NULL. */
KP_MUST_CHECK bool kp_column_begin(kp_column_builder *builder, const kp_type *type, size_t count,
                                   kp_arena *arena);

/* Sets a row, once. */
static inline void kp_column_put(kp_column_builder *builder, const kp_type *type, size_t row,
                                 kp_value value) {
    builder->valid[row / 64] |= (uint64_t)!value.is_null << row % 64;
    if (builder->numbers != NULL) {
        builder->numbers[row] =
            type->kind == KP_TYPE_DECIMAL ? (int64_t)value.decimal : value.integer;
    } else if (builder->texts != NULL) {
        builder->texts[row] = value.text;
    } else if (builder->values != NULL) {
        builder->values[row] = value;
    }
}

/* Fills the first `count` cells of `to` with those of `from` at `places`. It leaves `valid`. */
void kp_column_gather(kp_column_builder *to, const kp_column *from, const uint32_t *places,
                      size_t count);

/* Moves the first `present` of `count` cells, or codes, to the rows that are `valid`. The others
 * get zeros. */
void kp_column_spread(kp_column_builder *builder, const uint64_t *valid, size_t present,
                      size_t count);
void kp_spread_codes(uint32_t *codes, const uint64_t *valid, size_t present, size_t count);

/* Leaves only the rows at `places` in the column. False when out of memory. */
KP_MUST_CHECK bool kp_column_pick(kp_column *column, const kp_type *type, const uint32_t *places,
                                  size_t count, kp_arena *arena);

#endif
