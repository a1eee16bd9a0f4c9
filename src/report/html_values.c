#include "report/html_values.h"

#include "report/markup.h"
#include "report/text_style.h"

/* In bytes. */
enum {
    LONGEST_SHOWN = 240,
    CONTEXT = 40,     /* before the difference, in a cell that is cut */
    LEAST_ALIKE = 12, /* short cells share digits and letters by chance */
};

typedef struct span {
    size_t start;
    size_t end;
} span;

static bool is_inside_a_character(kp_text text, size_t at) {
    return at > 0 && at < text.size && (text.data[at] & 0xc0) == 0x80;
}

static span widen_to_characters(kp_text text, span part) {
    while (is_inside_a_character(text, part.start)) {
        part.start--;
    }
    while (is_inside_a_character(text, part.end)) {
        part.end++;
    }
    return part;
}

/* What is left of `value` without the start and the end that it shares with `other`. */
static span difference(kp_text value, kp_text other) {
    const size_t shorter = KP_MIN(value.size, other.size);
    size_t head = 0;
    while (head < shorter && value.data[head] == other.data[head]) {
        head++;
    }
    size_t tail = 0;
    while (head + tail < shorter &&
           value.data[value.size - tail - 1] == other.data[other.size - tail - 1]) {
        tail++;
    }
    return head + tail < LEAST_ALIKE ? (span){0, 0}
                                     : widen_to_characters(value, (span){head, value.size - tail});
}

static span without_outer_spaces(kp_text value) {
    span inner = {0, value.size};
    while (inner.start < inner.end && value.data[inner.start] == ' ') {
        inner.start++;
    }
    while (inner.start < inner.end && value.data[inner.end - 1] == ' ') {
        inner.end--;
    }
    return inner;
}

static void put_spaces(kp_writer *writer, size_t start, size_t end) {
    for (size_t at = start; at < end; at++) {
        kp_put(writer, "<kbd>·</kbd>");
    }
}

static void put_part(kp_writer *writer, kp_text value, span part) {
    const span inner = without_outer_spaces(value);
    const size_t start = KP_MIN(KP_MAX(inner.start, part.start), part.end);
    const size_t end = KP_MAX(KP_MIN(inner.end, part.end), start);
    put_spaces(writer, part.start, start);
    kp_put_revealed(writer, (kp_text){value.data + start, end - start});
    put_spaces(writer, end, part.end);
}

static void put_excerpt(kp_writer *writer, kp_text value, span stressed) {
    span shown = {0, value.size};
    if (value.size > LONGEST_SHOWN) {
        shown.start = stressed.start > LONGEST_SHOWN - CONTEXT ? stressed.start - CONTEXT : 0;
        shown.end = KP_MIN(value.size, shown.start + LONGEST_SHOWN);
        shown = widen_to_characters(value, shown);
    }
    stressed.end = KP_MIN(stressed.end, shown.end);
    kp_put(writer, shown.start > 0 ? "<bdi>…" : "<bdi>");
    put_part(writer, value, (span){shown.start, stressed.start});
    if (stressed.start < stressed.end) {
        kp_put(writer, "<u>");
        put_part(writer, value, stressed);
        kp_put(writer, "</u>");
    }
    put_part(writer, value, (span){stressed.end, shown.end});
    kp_put(writer, shown.end < value.size ? "…</bdi>" : "</bdi>");
    if (shown.end - shown.start < value.size) {
        kp_put(writer, " <small>(");
        kp_put_counted(writer, value.size, "byte");
        kp_put(writer, ")</small>");
    }
}

void kp_html_put_compared(kp_writer *writer, kp_text value, kp_text other) {
    if (value.data == NULL || value.size == 0) {
        kp_put(writer, value.data == NULL ? "<i>NULL</i>" : "<i>empty</i>");
    } else if (kp_text_equal(value, kp_text_of("NULL")) ||
               kp_text_equal(value, kp_text_of("empty"))) {
        kp_put(writer, "<q>");
        kp_put_revealed(writer, value);
        kp_put(writer, "</q>");
    } else {
        const bool is_comparable = other.data != NULL && !kp_text_equal(value, other);
        put_excerpt(writer, value, is_comparable ? difference(value, other) : (span){0, 0});
    }
}

void kp_html_put_value(kp_writer *writer, kp_text value) {
    kp_html_put_compared(writer, value, value);
}

void kp_html_put_name(kp_writer *writer, const char *name) {
    const kp_text text = kp_text_of(name);
    kp_put(writer, "<bdi>");
    put_part(writer, text, (span){0, text.size});
    kp_put(writer, "</bdi>");
}
