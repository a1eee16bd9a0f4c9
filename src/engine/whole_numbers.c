#include "engine/whole_numbers.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_pointed(kp_text cell) {
    size_t end = cell.size;
    while (end > 0 && cell.data[end - 1] == '0') {
        end--;
    }
    return end >= 2 && end < cell.size && cell.data[end - 1] == '.' &&
           isdigit((unsigned char)cell.data[end - 2]);
}

kp_row_id kp_first_pointed(const kp_batch *batch, const kp_column *cells, const kp_mask *rows) {
    for (size_t row = 0; row < batch->count; row++) {
        if (kp_mask_has(rows, row) && !kp_column_is_null(cells, row) &&
            is_pointed(cells->texts[row])) {
            return kp_batch_row(batch, row);
        }
    }
    return KP_NO_ROW;
}

kp_status kp_doubt_pointed(kp_source *source, const kp_field *field, kp_row_id row,
                           kp_error *error) {
    return kp_doubt_pointed_at(source, field,
                               kp_arena_printf(&source->arena, "%s, row %" PRIu64,
                                               source->files[kp_row_file(row)],
                                               kp_row_in_file(row) + 1),
                               error);
}

kp_status kp_doubt_pointed_at(kp_source *source, const kp_field *field, const char *place,
                              kp_error *error) {
    const kp_declared_type whole = {field->name, "bigint", .type.kind = KP_TYPE_BIGINT};
    kp_container other;
    KP_TRY_ALLOC(kp_with_type(source->container, whole, &source->arena, &other), error);
    const kp_doubt doubt = {field->name, KP_DOUBT_UNIQUE, &other, .is_weak = true,
                            .reading = kp_arena_printf(&source->arena, "%s is whole", field->name)};
    KP_TRY_ALLOC(doubt.reading && place, error);
    return kp_doubts_add(kp_innermost(source)->setup.doubts, doubt, error,
                         "%s: '%s' has a number such as 7.0, which is either text "
                         "or the same key as 7; say which with --type '%s=bigint' or --type "
                         "'%s=string'",
                         place, field->name, field->name, field->name);
}
