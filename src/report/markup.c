#include "report/markup.h"

#include "base/display.h"
#include "base/utf8.h"

#include <unicode/uchar.h>

/* Jenkins and GitLab take "[[ATTACHMENT|path]]" in a test's output as an order to publish a file.
 */
static bool opens_an_attachment(kp_text text, size_t bar) {
    static const char opening[] = "[[ATTACHMENT";
    const size_t size = sizeof opening - 1;
    return bar >= size && memcmp(text.data + bar - size, opening, size) == 0;
}

static const char *replacement_at(kp_text text, size_t at) {
    switch (text.data[at]) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '|':
        return opens_an_attachment(text, at) ? "\\x7c" : NULL;
    default:
        return NULL;
    }
}

/* A terminal may be sent these, but XML forbids the first kind and browsers hide the second. */
static bool is_unfit(int32_t code_point) {
    return (code_point & 0xfffe) == 0xfffe ||
           u_hasBinaryProperty(code_point, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
}

/* Takes a character that is not printable ASCII, or a stray byte. Returns its size. */
static size_t put_unusual(kp_buffer *out, kp_text text, bool reveals) {
    int32_t code_point = 0;
    const kp_text character = {text.data, kp_decode_character(text, &code_point)};
    /* A glyph takes two columns at most, and the escapes of only two are those of ASCII. */
    const bool is_hidden = character.size == 1 || kp_display_width(character) > 2;
    if (!is_hidden && !is_unfit(code_point)) {
        kp_buffer_append(out, character.data, character.size);
        return character.size;
    }
    kp_buffer_add(out, reveals ? "<kbd>" : "");
    if (is_hidden) {
        (void)kp_display_add(out, character, SIZE_MAX);
    } else {
        kp_buffer_printf(out, code_point > 0xffff ? "\\U%08x" : "\\u%04x", (unsigned)code_point);
    }
    kp_buffer_add(out, reveals ? "</kbd>" : "");
    return character.size;
}

static void put_text(kp_buffer *out, kp_text text, bool reveals) {
    for (size_t at = 0; at < text.size;) {
        const unsigned char byte = (unsigned char)text.data[at];
        const char *replacement = replacement_at(text, at);
        if (byte < ' ' || byte > '~') {
            at += put_unusual(out, (kp_text){text.data + at, text.size - at}, reveals);
        } else if (replacement != NULL) {
            kp_buffer_add(out, replacement);
            at++;
        } else {
            kp_buffer_add_byte(out, text.data[at++]);
        }
    }
}

void kp_put_escaped(kp_writer *writer, kp_text text) {
    put_text(&writer->pending, text, false);
}

void kp_put_revealed(kp_writer *writer, kp_text text) {
    put_text(&writer->pending, text, true);
}

void kp_put_escaped_lines(kp_writer *writer, kp_text text) {
    const char *line_end = NULL;
    while ((line_end = memchr(text.data, '\n', text.size)) != NULL) {
        const size_t size = (size_t)(line_end - text.data);
        kp_put_escaped(writer, (kp_text){text.data, size});
        kp_put(writer, "\n");
        text = (kp_text){line_end + 1, text.size - size - 1};
    }
    kp_put_escaped(writer, text);
}

void kp_put_draft(kp_writer *writer, kp_writer *draft) {
    kp_put_escaped_lines(writer, kp_buffer_text(&draft->pending));
    writer->pending.failed |= draft->pending.failed;
    kp_buffer_free(&draft->pending);
}
