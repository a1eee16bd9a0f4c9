#include "expr/values/lax_json.h"

#include "base/json_in.h"
#include "expr/values/characters.h"
#include "value/number_text.h"
#include "value/real_text.h"
#include "value/take.h"

#include <math.h>
#include <unicode/utf16.h>

/* The limits of Spark's JSON parser. */
enum { MOST_DEPTH = 1000, MOST_NUMBER_DIGITS = 1000 };

char kp_lax_peek(kp_lax_reader *reader) {
    kp_text *rest = &reader->rest;
    while (rest->size > 0 && kp_is_json_space(rest->data[0])) {
        kp_skip(rest, 1);
    }
    return (char)(rest->size > 0 ? rest->data[0] : '\0');
}

static bool take_escape(kp_text *rest, kp_buffer *out) {
    const int32_t character = kp_take_word(rest, "\\'") ? '\'' : kp_json_take_escape(rest);
    if (character >= 0) {
        kp_add_character(out, U_IS_SURROGATE((uint32_t)character) ? '?' : character);
    }
    return character >= 0;
}

bool kp_lax_take_string(kp_lax_reader *reader) {
    const char quote = kp_lax_peek(reader);
    kp_text *rest = &reader->rest;
    if (!kp_take_byte(rest, '"') && !kp_take_byte(rest, '\'')) {
        return false;
    }
    reader->string.size = 0;
    while (rest->size > 0 && rest->data[0] != quote) {
        if (rest->data[0] != '\\') {
            kp_buffer_add_byte(&reader->string, rest->data[0]);
            kp_skip(rest, 1);
        } else if (!take_escape(rest, &reader->string)) {
            return false;
        }
    }
    return kp_take_byte(rest, quote);
}

static void add(kp_buffer *out, const char *bytes, size_t size) {
    if (out != NULL) {
        kp_buffer_append(out, bytes, size);
    }
}

static void add_quoted(kp_buffer *out, kp_text text) {
    add(out, "\"", 1);
    for (size_t at = 0; out != NULL && at < text.size;) {
        const int32_t character = kp_next_character(text, &at);
        if (character >= KP_FIRST_ASTRAL) {
            kp_buffer_printf(out, "\\u%04X\\u%04X", U16_LEAD(character), U16_TRAIL(character));
        } else {
            kp_json_add_character(out, character);
        }
    }
    add(out, "\"", 1);
}

static bool take_digits(kp_text *rest) {
    const size_t count = kp_count_digits(*rest);
    kp_skip(rest, count);
    return count > 0 && count <= MOST_NUMBER_DIGITS;
}

/* A number with a point or an exponent is written as the nearest double. */
static bool take_number(kp_text *rest, kp_buffer *out) {
    const char *start = rest->data;
    (void)kp_take_byte(rest, '-');
    if ((kp_count_digits(*rest) > 1 && rest->data[0] == '0') || !take_digits(rest)) {
        return false;
    }
    const char *whole_end = rest->data;
    if (kp_take_byte(rest, '.') && !take_digits(rest)) {
        return false;
    }
    if (kp_take_word(rest, "e")) {
        (void)kp_take_sign(rest);
        if (!take_digits(rest)) {
            return false;
        }
    }
    const kp_text number = {start, (size_t)(rest->data - start)};
    double real = 0;
    if (rest->data == whole_end) {
        const bool is_zero = kp_is_word(number, "-0");
        add(out, number.data + is_zero, number.size - is_zero);
    } else if (out != NULL && kp_read_real(number, KP_TYPE_DOUBLE, &real)) {
        add(out, "\"", isfinite(real) ? 0U : 1U);
        kp_real_add_text(out, real, KP_TYPE_DOUBLE);
        add(out, "\"", isfinite(real) ? 0U : 1U);
    }
    return true;
}

kp_lax_step kp_lax_next(kp_lax_reader *reader, char closer, size_t index) {
    if (index == 0) {
        kp_skip(&reader->rest, 1);
        if (++reader->depth > MOST_DEPTH) {
            return KP_LAX_MALFORMED;
        }
    }
    if (kp_lax_peek(reader) == closer) {
        kp_skip(&reader->rest, 1);
        reader->depth--;
        return KP_LAX_END;
    }
    if (index > 0 && !kp_take_byte(&reader->rest, ',')) {
        return KP_LAX_MALFORMED;
    }
    const bool has_start =
        closer == ']' || (kp_lax_take_string(reader) && kp_lax_peek(reader) == ':' &&
                          kp_take_byte(&reader->rest, ':'));
    return has_start ? KP_LAX_ITEM : KP_LAX_MALFORMED;
}

static bool take_items(kp_lax_reader *reader, char closer, kp_buffer *out) {
    add(out, reader->rest.data, 1);
    for (size_t index = 0;; index++) {
        const kp_lax_step step = kp_lax_next(reader, closer, index);
        if (step != KP_LAX_ITEM) {
            add(out, &closer, 1);
            return step == KP_LAX_END;
        }
        add(out, ",", index > 0);
        if (closer == '}') {
            add_quoted(out, kp_buffer_text(&reader->string));
            add(out, ":", 1);
        }
        if (!kp_lax_take_value(reader, out)) {
            return false;
        }
    }
}

bool kp_lax_take_value(kp_lax_reader *reader, kp_buffer *out) {
    static const char *const words[] = {"true", "false", "null"};
    const char first = kp_lax_peek(reader);
    if (first == '{' || first == '[') {
        return take_items(reader, first == '{' ? '}' : ']', out);
    }
    if (first == '"' || first == '\'') {
        const bool is_whole = kp_lax_take_string(reader);
        add_quoted(out, kp_buffer_text(&reader->string));
        return is_whole;
    }
    for (size_t index = 0; index < KP_COUNT(words); index++) {
        const kp_text word = kp_text_of(words[index]);
        if (kp_text_starts_with(reader->rest, word)) {
            add(out, word.data, word.size);
            kp_skip(&reader->rest, word.size);
            return true;
        }
    }
    return take_number(&reader->rest, out);
}
