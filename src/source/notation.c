#include "source/notation.h"

#include "base/json_out.h"
#include "source/declared.h"
#include "value/parse.h"

#include <ctype.h>
#include <jansson.h>

enum { LONGEST_PLAIN_NUMBER = 100 };

kp_notation kp_value_notation(const kp_field *field) {
    if (field->declared == NULL || field->notation == KP_NOTATION_JSON) {
        return field->notation;
    }
    const kp_type type = field->declared->type;
    return kp_is_floating(type)           ? KP_NOTATION_REAL
           : kp_is_number(type)           ? KP_NOTATION_EXACT
           : type.kind == KP_TYPE_BOOLEAN ? KP_NOTATION_BOOLEAN
                                          : KP_NOTATION_TEXT;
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

/* Spares most cells the parser. */
static bool is_plain_number(kp_text text) {
    size_t points = 0;
    for (size_t at = 0; at < text.size; at++) {
        const bool is_point =
            text.data[at] == '.' && at + 1 < text.size && at > 0 && text.data[at - 1] != '-';
        points += is_point;
        if (!is_point && !isdigit((unsigned char)text.data[at]) &&
            (at > 0 || text.data[0] != '-' || text.size == 1)) {
            return false;
        }
    }
    return text.size > 0 && text.size < LONGEST_PLAIN_NUMBER && points <= 1;
}

void kp_json_put_typed(kp_buffer *out, kp_notation notation, kp_text cell) {
    const size_t start = out->size;
    kp_int128 truth = 0;
    if (cell.data == NULL || notation == KP_NOTATION_TEXT) {
        kp_json_put_text(out, cell);
        return;
    }
    if (notation == KP_NOTATION_JSON) {
        kp_buffer_append(out, cell.data, cell.size);
    } else if (notation != KP_NOTATION_BOOLEAN) {
        add_numeral(out, cell);
    } else if (kp_parse(&KP_TYPE(BOOLEAN), cell, &truth)) {
        kp_buffer_add(out, truth != 0 ? "true" : "false");
    }
    if (is_plain_number((kp_text){kp_buffer_text(out).data + start, out->size - start})) {
        return;
    }
    json_t *parsed = json_loadb(kp_buffer_text(out).data + start, out->size - start,
                                JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (parsed == NULL) {
        out->size = start;
        kp_json_put_text(out, cell);
    }
    json_decref(parsed);
}
