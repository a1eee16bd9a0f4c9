/* Walks the start or the end of a file a byte at a time. */
#ifndef KP_FORMATS_TEXT_WALKER_H
#define KP_FORMATS_TEXT_WALKER_H

#include "formats/text/window.h"

enum { KP_WALKER_PAGE = 4096, KP_NO_BYTE = -1 };

/* It ends at the file's `rows_end`. After a `failure`, it seems to be there. */
typedef struct kp_walker {
    kp_text_file *file;
    kp_text_window *window;
    uint64_t at;
    uint64_t line;
    kp_error failure;
    kp_error *error;
    uint64_t page_begin;
    size_t page_size;
    char page[KP_WALKER_PAGE];
} kp_walker;

/* For kp_walker_byte. */
int kp_walker_turn_page(kp_walker *walk, uint64_t offset);

static inline int kp_walker_byte(kp_walker *walk, uint64_t offset) {
    if (offset >= walk->file->rows_end || walk->failure.status != KP_OK) {
        return KP_NO_BYTE;
    }
    return offset - walk->page_begin < walk->page_size
               ? (unsigned char)walk->page[offset - walk->page_begin]
               : kp_walker_turn_page(walk, offset);
}

static inline int kp_walker_peek(kp_walker *walk) {
    return kp_walker_byte(walk, walk->at);
}

bool kp_walker_sees(kp_walker *walk, const char *bytes);

void kp_walker_copy(kp_walker *walk, uint64_t begin, uint64_t end, kp_buffer *out);

/* Passes one byte, or a CRLF. */
void kp_walker_step(kp_walker *walk);

/* Passes JSON's white space, and gives the next byte. */
int kp_walker_pass_spaces(kp_walker *walk);

/* Moves to the start of the next line. */
void kp_walker_pass_line(kp_walker *walk);

/* Whether a CSV line may hold the byte and be blank, or ends in it. */
bool kp_walker_is_blank(const kp_walker *walk, int byte);

/* Stops at the start of a line that has more than padding, and is no comment. False when there is
 * none. */
bool kp_walker_pass_blank_lines(kp_walker *walk);

/* Fails, with the file and the line. */
#define KP_WALKER_REFUSE(walk, ...) \
    (kp_error_set((walk)->error, KP_ERROR_DATA, __VA_ARGS__), kp_walker_place(walk, (walk)->error))
kp_status kp_walker_place(const kp_walker *walk, kp_error *error);

/* Likewise, but as the walker's `failure`, unless it has one. */
void kp_walker_fail(kp_walker *walk, const char *words);

/* The walker's `failure` if it has one, since that explains any other; else `status`. */
KP_MUST_CHECK kp_status kp_walker_outcome(const kp_walker *walk, kp_status status);

#endif
