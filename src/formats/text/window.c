#include "formats/text/window.h"

void kp_window_move(kp_text_window *window, const kp_text_file *file, uint64_t begin) {
    window->file = file;
    window->bytes.size = 0;
    window->begin = begin;
    window->end = begin;
}

static kp_status append(kp_text_window *window, uint64_t begin, uint64_t end, kp_error *error) {
    kp_buffer *bytes = &window->bytes;
    const size_t size = end - begin;
    KP_TRY_ALLOC(kp_buffer_reserve(bytes, size + 1 + KP_TEXT_SLACK), error);
    KP_TRY(kp_read_at(&window->reader, &window->file->input, begin, bytes->data + bytes->size, size,
                      error));
    bytes->size += size;
    window->end = end;
    if (end == window->file->rows_end && !kp_is_line_break(bytes->data[bytes->size - 1])) {
        bytes->data[bytes->size++] = '\n';
    }
    memset(bytes->data + bytes->size, 0, KP_TEXT_SLACK);
    return KP_OK;
}

kp_status kp_window_extend(kp_text_window *window, uint64_t end, kp_error *error) {
    end = KP_MIN(end, window->file->rows_end);
    if (end <= window->end) {
        return KP_OK;
    }
    KP_TRY(append(window, window->end, end, error));
    return kp_input_reader_verify(&window->reader, error);
}

static kp_status split_from(kp_text_window *window, size_t start, size_t limit, kp_ending ending,
                            kp_error *error) {
    window->passage = window->bytes.data + start;
    const kp_passage passage = {{window->passage, window->bytes.size - start}, limit, ending};
    KP_TRY_ALLOC(window->file->sheet == NULL ||
                     kp_buffer_reserve(&window->unescaped, passage.text.size),
                 error);
    KP_TRY_ALLOC(
        kp_split_passage(&window->split, window->tuning->isa, &window->file->dialect, passage),
        error);
    return KP_OK;
}

kp_status kp_window_split(kp_text_window *window, uint64_t start, uint64_t limit, kp_error *error) {
    const kp_ending ending = window->end == window->file->rows_end ? KP_FILE_ENDS : KP_MORE_FOLLOWS;
    return split_from(window, start - window->begin, limit - start, ending, error);
}

kp_status kp_window_finish(kp_text_window *window, uint64_t start, uint64_t limit,
                           kp_error *error) {
    kp_split *split = &window->split;
    while (split->stop == KP_STOP_NEEDS_MORE) {
        const uint64_t farthest = start + split->size + window->tuning->longest_row;
        if (window->end >= farthest) {
            split->stop = KP_STOP_TOO_LONG;
            split->fault_at = split->size;
            break;
        }
        /* Each try starts afresh, so the window doubles to keep the work linear. */
        const uint64_t doubled = window->end + (window->end - start);
        KP_TRY(kp_window_extend(window, KP_MIN(doubled, farthest), error));
        KP_TRY(kp_window_split(window, start, limit, error));
    }
    return KP_OK;
}

kp_status kp_window_add_range(kp_text_window *window, uint64_t begin, uint64_t end,
                              kp_error *error) {
    kp_buffer *bytes = &window->bytes;
    /* A lone CR must not join an LF that starts the next range. */
    if (bytes->size > 0 && bytes->data[bytes->size - 1] == '\r') {
        kp_buffer_add_byte(bytes, '\n');
    }
    KP_TRY_ALLOC(!bytes->failed, error);
    return append(window, begin, end, error);
}

kp_status kp_window_split_ranges(kp_text_window *window, kp_error *error) {
    KP_TRY(kp_input_reader_verify(&window->reader, error));
    return split_from(window, 0, window->bytes.size, KP_RANGE_ENDS, error);
}

void kp_window_free(kp_text_window *window) {
    kp_input_reader_close(&window->reader);
    kp_buffer_free(&window->bytes);
    kp_buffer_free(&window->unescaped);
    kp_split_free(&window->split);
}
