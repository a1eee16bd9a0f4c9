#include "expr/syntax/caret.h"

#include "base/display.h"
#include "base/vector.h"

/* How many bytes of a long line are shown, and the room that the added lines can need. */
enum { MOST_BEFORE = 50, MOST_MARKED = 70, MOST_AFTER = 30, MOST_ADDED = 900 };

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t character_start(const char *text, size_t at, size_t least) {
    while (at > least && continues_character(text[at])) {
        at--;
    }
    return at;
}

/* Returns where the line of `at` starts. */
static size_t add_position(kp_buffer *out, const char *text, size_t at) {
    size_t line = 1;
    size_t column = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < at; i++) {
        column += !continues_character(text[i]);
        if (text[i] == '\n') {
            line++;
            column = 1;
            line_start = i + 1;
        }
    }
    const char *line_break = strchr(text, '\n');
    if (line > 1 || (line_break != NULL && line_break[1] != '\0')) {
        kp_buffer_printf(out, "\nat line %zu, position %zu of the expression:", line, column);
    } else {
        kp_buffer_printf(out, "\nat position %zu of the expression:", column);
    }
    return line_start;
}

static size_t add_part(kp_buffer *out, const char *text, size_t start, size_t end) {
    return kp_display_add(out, (kp_text){text + start, end - start}, SIZE_MAX);
}

void kp_point_at(kp_error *error, const char *text, kp_span span) {
    kp_buffer lines = {0};
    const size_t start = span.start;
    const size_t line_start = add_position(&lines, text, start);
    const size_t line_end = start + strcspn(text + start, "\r\n");
    const size_t first =
        character_start(text, start - KP_MIN(start - line_start, MOST_BEFORE), line_start);
    const size_t end =
        character_start(text, KP_MIN(KP_MIN(span.end, line_end), start + MOST_MARKED), start);
    const size_t last = character_start(text, KP_MIN(line_end, end + MOST_AFTER), end);

    kp_buffer_add(&lines, first > line_start ? "\n  …" : "\n  ");
    const size_t indent = (first > line_start) + add_part(&lines, text, first, start);
    const size_t width = add_part(&lines, text, start, end);
    (void)add_part(&lines, text, end, last);
    kp_buffer_add(&lines, last < line_end ? "…\n  " : "\n  ");
    kp_display_add_spaces(&lines, indent);
    for (size_t i = 0; i < KP_MAX(width, 1); i++) {
        kp_buffer_add_byte(&lines, '^');
    }

    /* A message that is too long gives way, so that the place is never lost. */
    const char *added = kp_buffer_string(&lines);
    if (added != NULL) {
        const size_t room = sizeof error->message - 1 - KP_MIN(lines.size, MOST_ADDED);
        const size_t used = character_start(error->message, strnlen(error->message, room), 0);
        (void)snprintf(error->message + used, sizeof error->message - used, "%s", added);
    }
    kp_buffer_free(&lines);
}
