#include "source/notation.h"

#include "base/json_in.h"
#include "base/json_out.h"
#include "value/number_text.h"
#include "value/parse.h"
#include "value/take.h"
#include "value/variant.h"

#include <math.h>

/* Of a number without an exponent that is surely a double; and where common parsers give up. */
enum { LONGEST_PLAIN_NUMBER = 100, DEEPEST = 2048 };

kp_notation kp_notation_of(kp_type type) {
    return kp_is_floating(type)                                  ? KP_NOTATION_REAL
           : kp_is_number(type) || type.kind == KP_TYPE_DURATION ? KP_NOTATION_EXACT
           : type.kind == KP_TYPE_BOOLEAN                        ? KP_NOTATION_BOOLEAN
           : kp_is_collection(type) && !kp_is_variant(&type)     ? KP_NOTATION_JSON
                                                                 : KP_NOTATION_TEXT;
}

kp_notation kp_value_notation(const kp_field *field) {
    return field->declared == NULL || field->notation == KP_NOTATION_JSON
               ? field->notation
               : kp_notation_of(field->declared->type);
}

/* CSV may spell a number as +007. or .5, and JSON may not. */
static void add_numeral(kp_buffer *out, kp_text text) {
    text = kp_text_trim(text);
    size_t at = text.size > 0 && (text.data[0] == '+' || text.data[0] == '-');
    kp_buffer_add(out, at > 0 && text.data[0] == '-' ? "-" : "");
    while (at < text.size && text.data[at] == '0') {
        at++;
    }
    const bool has_digit = at < text.size && text.data[at] >= '1' && text.data[at] <= '9';
    kp_buffer_add(out, has_digit ? "" : "0");
    kp_buffer_append(out, text.data + at,
                     text.size - at - (at < text.size && text.data[text.size - 1] == '.'));
}

static bool is_finite(kp_text number) {
    kp_exact exact;
    return kp_read_exact(number, &exact) &&
           ((int64_t)exact.count + exact.exponent < LONGEST_PLAIN_NUMBER ||
            isfinite(kp_exact_to_real(&exact, KP_TYPE_DOUBLE)));
}

static bool has_zero_byte(kp_text string) {
    for (const char *escape; (escape = memchr(string.data, '\\', string.size)) != NULL;) {
        kp_skip(&string, (size_t)(escape - string.data));
        if (kp_json_take_escape(&string) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether other programs' parsers take this valid value: it has no trailing comma, no zero byte in
 * a name, and only numbers that a double can hold. */
static bool is_portable(kp_text rest) {
    for (kp_text token = kp_json_take_token(&rest); token.size > 0;) {
        const char *const filler = rest.data;
        const kp_text next = kp_json_take_token(&rest);
        const size_t gap = (size_t)(next.data - filler);
        const bool is_number = !kp_is_one_of(token.data[0], "[]{}\"tf") && !kp_json_is_null(token);
        if ((is_number && !is_finite(token)) ||
            (next.size > 0 && kp_json_closes(next.data[0]) && memchr(filler, ',', gap) != NULL) ||
            (memchr(filler, ':', gap) != NULL && has_zero_byte(token))) {
            return false;
        }
        token = next;
    }
    return true;
}

/* Whether it is a number as JSON has it, without an exponent, and surely a double. */
static bool is_plain_number(kp_text text) {
    (void)kp_take_byte(&text, '-');
    const size_t whole = kp_count_digits(text);
    if (whole == 0 || (whole > 1 && text.data[0] == '0') || text.size >= LONGEST_PLAIN_NUMBER) {
        return false;
    }
    kp_skip(&text, whole);
    return text.size == 0 ||
           (kp_take_byte(&text, '.') && text.size > 0 && kp_count_digits(text) == text.size);
}

void kp_json_put_typed(kp_buffer *out, kp_notation notation, kp_text cell) {
    const size_t start = out->size;
    kp_int128 truth = 0;
    if (cell.data == NULL || notation == KP_NOTATION_TEXT) {
        kp_json_put_text(out, cell);
        return;
    }
    if (notation != KP_NOTATION_BOOLEAN && is_plain_number(cell)) {
        kp_buffer_append(out, cell.data, cell.size);
        return;
    }
    if (notation == KP_NOTATION_JSON) {
        kp_buffer_append(out, cell.data, cell.size);
    } else if (notation != KP_NOTATION_BOOLEAN) {
        add_numeral(out, cell);
    } else if (kp_parse(&KP_TYPE(BOOLEAN), cell, &truth)) {
        kp_buffer_add(out, truth != 0 ? "true" : "false");
    }
    const kp_text added = {kp_buffer_text(out).data + start, out->size - start};
    kp_json_parser parser = {0};
    const kp_status status = kp_json_parse(&parser, added);
    out->failed |= status == KP_ERROR_MEMORY;
    if (status != KP_OK || parser.depth >= DEEPEST || !is_portable(added)) {
        out->size = start;
        kp_json_put_text(out, cell);
    }
    kp_json_parser_free(&parser);
}
