#include "formats/parquet/ahead.h"

#include "base/memory.h"

enum { SPARSE_WINDOW = 4 * KP_MB };

size_t kp_read_ahead_window(const kp_read_ahead *ahead, size_t chunk_count) {
    const size_t window = ahead->share / KP_MAX(chunk_count, 1);
    return ahead->is_sparse ? KP_MIN(window, SPARSE_WINDOW) : window;
}

bool kp_read_ahead_add(kp_read_ahead *ahead, const kp_chunk *chunk, kp_leaf_use use,
                       size_t window) {
    const uint64_t size = KP_MIN(chunk->size + KP_UNCOUNTED_HEADER, window);
    const kp_byte_range index = {chunk->index_start, chunk->index_start + chunk->index_size};
    return KP_PUSH(ahead->ranges, (kp_byte_range){chunk->start, chunk->start + size}) &&
           (use != KP_LEAF_SHOWN || chunk->index_size == 0 || chunk->index_size > window ||
            KP_PUSH(ahead->ranges, index));
}

static int start_order(const void *a, const void *b) {
    return KP_ORDER(((const kp_byte_range *)a)->start, ((const kp_byte_range *)b)->start);
}

kp_status kp_read_ahead_send(kp_read_ahead *ahead, const kp_input *input, uint64_t *bytes,
                             kp_error *error) {
    KP_SORT(ahead->ranges, start_order);
    const kp_byte_range *ranges = ahead->ranges.items;
    const size_t count = ahead->ranges.count;
    ahead->ranges.count = 0;
    for (size_t index = 0; index < count;) {
        kp_byte_range merged = ranges[index];
        while (++index < count && ranges[index].start <= merged.end + input->least_read) {
            merged.end = KP_MAX(merged.end, ranges[index].end);
        }
        KP_TRY(kp_input_expect(input, merged.start, merged.end - merged.start, error));
        *bytes += KP_MAX(merged.end - merged.start, input->least_read);
    }
    return KP_OK;
}
