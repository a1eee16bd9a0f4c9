#include "formats/text/walker.h"

#include <inttypes.h>

int kp_walker_turn_page(kp_walker *walk, uint64_t offset) {
    walk->page_begin = offset - offset % KP_WALKER_PAGE;
    walk->page_size = KP_MIN(walk->file->input.size - walk->page_begin, (uint64_t)KP_WALKER_PAGE);
    walk->failure.status = kp_read_at(&walk->window->reader, &walk->file->input, walk->page_begin,
                                      walk->page, walk->page_size, &walk->failure);
    return walk->failure.status == KP_OK ? (unsigned char)walk->page[offset - walk->page_begin]
                                         : KP_NO_BYTE;
}

void kp_walker_copy(kp_walker *walk, uint64_t begin, uint64_t end, kp_buffer *out) {
    while (begin < end && kp_walker_byte(walk, begin) != KP_NO_BYTE) {
        const size_t size = KP_MIN(end, walk->page_begin + walk->page_size) - begin;
        kp_buffer_append(out, walk->page + (begin - walk->page_begin), size);
        begin += size;
    }
}

bool kp_walker_sees(kp_walker *walk, const char *bytes) {
    for (size_t i = 0; bytes[i] != '\0'; i++) {
        if (kp_walker_byte(walk, walk->at + i) != (unsigned char)bytes[i]) {
            return false;
        }
    }
    return true;
}

void kp_walker_step(kp_walker *walk) {
    walk->line += kp_is_line_break((char)kp_walker_peek(walk));
    walk->at += kp_walker_sees(walk, "\r\n") ? 2 : 1;
}

int kp_walker_pass_spaces(kp_walker *walk) {
    while (kp_is_json_space((char)kp_walker_peek(walk))) {
        kp_walker_step(walk);
    }
    return kp_walker_peek(walk);
}

void kp_walker_pass_line(kp_walker *walk) {
    for (const uint64_t line = walk->line;
         walk->line == line && kp_walker_peek(walk) != KP_NO_BYTE;) {
        kp_walker_step(walk);
    }
}

bool kp_walker_is_blank(const kp_walker *walk, int byte) {
    return kp_is_line_break((char)byte) || kp_is_padding(&walk->file->dialect, (char)byte);
}

bool kp_walker_pass_blank_lines(kp_walker *walk) {
    const char *comment = walk->file->dialect.comment.data;
    uint64_t line_start = walk->at;
    for (int byte = kp_walker_peek(walk); byte != KP_NO_BYTE; byte = kp_walker_peek(walk)) {
        if (comment != NULL && walk->at == line_start && kp_walker_sees(walk, comment)) {
            kp_walker_pass_line(walk);
            line_start = walk->at;
        } else if (kp_walker_is_blank(walk, byte)) {
            kp_walker_step(walk);
            line_start = kp_is_line_break((char)byte) ? walk->at : line_start;
        } else {
            walk->at = line_start;
            return true;
        }
    }
    return false;
}

kp_status kp_walker_place(const kp_walker *walk, kp_error *error) {
    kp_error_prefix(error, "%s, line %" PRIu64 ": ", walk->file->input.name, walk->line);
    return KP_ERROR_DATA;
}

void kp_walker_fail(kp_walker *walk, const char *words) {
    if (walk->failure.status == KP_OK) {
        kp_error_set(&walk->failure, KP_ERROR_DATA, "%s", words);
        (void)kp_walker_place(walk, &walk->failure);
    }
}

kp_status kp_walker_outcome(const kp_walker *walk, kp_status status) {
    if (walk->failure.status != KP_OK) {
        *walk->error = walk->failure;
        return walk->failure.status;
    }
    return status;
}
