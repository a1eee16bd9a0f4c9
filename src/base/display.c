#include "base/display.h"

#include "base/utf8.h"

#include <unicode/uchar.h>

/* One character, or one stray byte, as it is shown. */
typedef struct glyph {
    size_t source_size;
    size_t width;
    char escape[12]; /* empty when the character stands for itself */
} glyph;

static bool is_unseen(int32_t code_point) {
    return (U_GET_GC_MASK(code_point) & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_Z_MASK)) != 0;
}

static size_t columns_of(int32_t code_point) {
    if ((U_GET_GC_MASK(code_point) & U_GC_M_MASK) != 0) {
        return 0;
    }
    const int32_t width = u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

static glyph glyph_at(kp_text text, size_t at) {
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    glyph shown = {.source_size = 1, .width = 1};
    if (*bytes >= ' ' && *bytes <= '~') {
        return shown;
    }
    int32_t code_point = 0;
    shown.source_size = kp_decode_character((kp_text){text.data + at, text.size - at}, &code_point);
    if (*bytes == '\n' || *bytes == '\r' || *bytes == '\t') {
        shown.escape[0] = '\\';
        shown.escape[1] = (char)(*bytes == '\n' ? 'n' : *bytes == '\r' ? 'r' : 't');
    } else if (shown.source_size == 1) {
        (void)snprintf(shown.escape, sizeof shown.escape, "\\x%02x", *bytes);
    } else if (is_unseen(code_point)) {
        (void)snprintf(shown.escape, sizeof shown.escape,
                       code_point > 0xffff ? "\\U%08x" : "\\u%04x", (unsigned)code_point);
    }
    shown.width = shown.escape[0] != '\0' ? strlen(shown.escape) : columns_of(code_point);
    return shown;
}

/* Stops counting once past `enough`. */
static size_t width_up_to(kp_text text, size_t enough) {
    size_t width = 0;
    for (size_t at = 0; at < text.size && width <= enough;) {
        const glyph shown = glyph_at(text, at);
        width += shown.width;
        at += shown.source_size;
    }
    return width;
}

size_t kp_display_width(kp_text text) {
    return width_up_to(text, SIZE_MAX);
}

size_t kp_display_add(kp_buffer *out, kp_text text, size_t width) {
    const bool fits = width == SIZE_MAX || width_up_to(text, width) <= width;
    size_t used = 0;
    for (size_t at = 0; at < text.size;) {
        const glyph shown = glyph_at(text, at);
        if (!fits && used + shown.width >= width) {
            kp_buffer_add(out, "…");
            return used + 1;
        }
        if (shown.escape[0] != '\0') {
            kp_buffer_add(out, shown.escape);
        } else {
            kp_buffer_append(out, text.data + at, shown.source_size);
        }
        used += shown.width;
        at += shown.source_size;
    }
    return used;
}

void kp_display_add_spaces(kp_buffer *out, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kp_buffer_add_byte(out, ' ');
    }
}

void kp_display_add_lines(kp_buffer *out, const char *message, size_t indent) {
    for (;;) {
        const kp_text line = {message, strcspn(message, "\n")};
        (void)kp_display_add(out, line, SIZE_MAX);
        if (message[line.size] == '\0') {
            return;
        }
        kp_buffer_add_byte(out, '\n');
        kp_display_add_spaces(out, indent);
        message += line.size + 1;
    }
}
