#include "report/text_style.h"

#include "base/display.h"

void kp_set_style(kp_writer *writer, kp_style style) {
    static const char *const codes[] = {
        [KP_PLAIN] = "\033[0m",  [KP_BOLD] = "\033[1m",     [KP_DIM] = "\033[2m",
        [KP_RED] = "\033[1;31m", [KP_GREEN] = "\033[1;32m", [KP_YELLOW] = "\033[1;33m"};
    if (writer->colour) {
        kp_put(writer, codes[style]);
    }
}

size_t kp_put_styled(kp_writer *writer, kp_style style, const char *text, size_t width) {
    if (style == KP_PLAIN) {
        return kp_display_add(&writer->pending, kp_text_of(text), width);
    }
    kp_set_style(writer, style);
    const size_t used = kp_display_add(&writer->pending, kp_text_of(text), width);
    kp_set_style(writer, KP_PLAIN);
    return used;
}

void kp_put_amount(kp_writer *writer, uint64_t number) {
    if (number < 1000) {
        kp_put_number(writer, number);
    } else {
        kp_put_amount(writer, number / 1000);
        kp_buffer_printf(&writer->pending, ",%03u", (unsigned)(number % 1000));
    }
}

void kp_put_counted(kp_writer *writer, uint64_t number, const char *noun) {
    kp_put_amount(writer, number);
    kp_put(writer, " ");
    kp_put(writer, noun);
    kp_put(writer, number == 1 ? "" : "s");
}

static bool needs_quotes(kp_text value) {
    return value.size == 0 || value.data[0] == ' ' || value.data[value.size - 1] == ' ' ||
           value.data[0] == '"' || kp_text_equal(value, kp_text_of("NULL"));
}

size_t kp_put_value(kp_writer *writer, kp_text value, size_t skipped, size_t width) {
    if (value.data == NULL) {
        return kp_put_styled(writer, KP_DIM, "NULL", width);
    }
    const bool quoted = needs_quotes(value);
    const size_t marks = (quoted ? 2U : 0U) + (skipped > 0 ? 1U : 0U);
    const kp_text rest = {value.data + skipped, value.size - skipped};
    kp_put(writer, quoted ? "\"" : "");
    kp_put(writer, skipped > 0 ? "…" : "");
    const size_t used = kp_display_add(&writer->pending, rest, width - marks);
    kp_put(writer, quoted ? "\"" : "");
    return used + marks;
}
