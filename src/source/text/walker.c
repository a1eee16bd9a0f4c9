#include "source/text/walker.h"

#include <inttypes.h>

int kp_walker_byte(kp_walker *walk, uint64_t offset) {
    if (offset >= walk->file->size || walk->failure.status != KP_OK) {
        return KP_NO_BYTE;
    }
    if (offset - walk->page_begin >= walk->page_size) {
        walk->page_begin = offset - offset % KP_WALKER_PAGE;
        walk->page_size = KP_MIN(walk->file->size - walk->page_begin, (uint64_t)KP_WALKER_PAGE);
        walk->failure.status =
            kp_file_reader_read(&walk->window->reader, walk->file, walk->page_begin, walk->page,
                                walk->page_size, &walk->failure);
    }
    return walk->failure.status == KP_OK ? (unsigned char)walk->page[offset - walk->page_begin]
                                         : KP_NO_BYTE;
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
    uint64_t line_start = walk->at;
    for (int byte = kp_walker_peek(walk); kp_walker_is_blank(walk, byte);
         byte = kp_walker_peek(walk)) {
        kp_walker_step(walk);
        line_start = kp_is_line_break((char)byte) ? walk->at : line_start;
    }
    if (kp_walker_peek(walk) == KP_NO_BYTE) {
        return false;
    }
    walk->at = line_start;
    return true;
}

kp_status kp_walker_refuse(const kp_walker *walk, const char *words) {
    return KP_FAIL(walk->error, KP_ERROR_DATA, "%s, line %" PRIu64 ": %s", walk->file->name,
                   walk->line, words);
}
