#include "formats/json/values.h"

#include "formats/json/spelling.h"
#include "value/nested.h"
#include "value/number_text.h"
#include "value/take.h"

#include <ctype.h>
#include <inttypes.h>

/* An integer that ends in more zeros has an exponent in its key, so that 1e999999999 stays short.
 */
enum { DEEPEST = 200, MOST_ZEROS = 400, DIGITS_OF_A_DOUBLE = 15 };

bool kp_json_add_integer(kp_buffer *out, kp_text word) {
    kp_exact number;
    if (!kp_read_numeral(word, &number) || !isdigit((unsigned char)word.data[number.is_negative]) ||
        number.exponent < 0 || llabs(number.written_scale) > KP_VAST_EXPONENT / 8 * 7) {
        return false;
    }
    kp_buffer_add(out, number.count == 0 ? "0" : number.is_negative ? "-" : "");
    for (size_t left = number.count; left > 0; number.digits++) {
        left -= *number.digits != '.';
        kp_buffer_append(out, number.digits, *number.digits != '.');
    }
    int64_t zeros = number.exponent;
    if (zeros > MOST_ZEROS) {
        kp_buffer_printf(out, "e%" PRId64, zeros);
    }
    for (; zeros > 0 && zeros <= MOST_ZEROS; zeros--) {
        kp_buffer_add_byte(out, '0');
    }
    return true;
}

static bool ends_in_point_zero(kp_text word) {
    return word.size > 2 && memcmp(word.data + word.size - 2, ".0", 2) == 0;
}

/* Whether the word may be an integer whose key it doesn't show. */
static bool may_hide_integer(kp_text word) {
    for (size_t at = 1; at < word.size; at++) {
        if ((word.data[at] | 0x20) == 'e' && isdigit((unsigned char)word.data[at - 1])) {
            return true;
        }
    }
    return word.size > MOST_ZEROS ||
           (word.size > DIGITS_OF_A_DOUBLE + 2 && ends_in_point_zero(word));
}

static kp_text bare_key(kp_text word) {
    word.size -= ends_in_point_zero(word) ? 2 : 0;
    return kp_text_equal(word, kp_text_of("-0")) ? kp_text_of("0") : word;
}

typedef struct conversion {
    kp_buffer *out;
    kp_text rest;
    bool respells;
} conversion;

/* A long fraction that rounds to an integer is that integer, as a short one is. */
static void add_word(const conversion *job, kp_text written) {
    char space[KP_REAL_SIZE];
    kp_text word = job->respells ? kp_json_spell_word(written, space) : written;
    if (!may_hide_integer(word) ||
        !(kp_json_add_integer(job->out, written) || kp_json_add_integer(job->out, word))) {
        word = bare_key(word);
        kp_buffer_append(job->out, word.data, word.size);
    }
}

static bool add_item(conversion *job, kp_text token, int depth);

static bool add_member(conversion *job, kp_text name, int depth) {
    kp_buffer *out = job->out;
    const kp_text token = kp_json_take_token(&job->rest);
    if (token.size == 0 || kp_json_is_null(token)) {
        return true;
    }
    const size_t member = kp_item_begin(out, KP_ITEM_RECORD);
    const size_t place = kp_item_begin(out, KP_ITEM_BYTES);
    kp_json_add_content(out, name);
    kp_item_end(out, place);
    const bool fits = add_item(job, token, depth);
    kp_item_end(out, member);
    return fits;
}

/* Adds the value that starts with the token. False when it is too deep. */
static bool add_item(conversion *job, kp_text token, int depth) {
    kp_buffer *out = job->out;
    const char first = token.data[0];
    if (kp_json_is_null(token)) {
        kp_item_add(out, KP_ITEM_NULL, NULL, 0);
        return true;
    }
    if (!kp_json_opens(first)) {
        const size_t place = kp_item_begin(out, KP_ITEM_TEXT);
        if (first == '"') {
            kp_json_add_content(out, token);
        } else {
            add_word(job, token);
        }
        kp_item_end(out, place);
        return true;
    }
    const size_t place = kp_item_begin(out, first == '{' ? KP_ITEM_MAP : KP_ITEM_ARRAY);
    while ((token = kp_json_take_token(&job->rest)).size > 0 && !kp_json_closes(token.data[0])) {
        if (depth == DEEPEST || !(first == '{' ? add_member : add_item)(job, token, depth + 1)) {
            return false;
        }
    }
    (first == '{' ? kp_item_end_sorted : kp_item_end)(out, place);
    return true;
}

/* Makes `value` what the scratch buffer holds, which mostly is what it starts with anyway. */
static kp_status keep(kp_text *value, kp_arena *arena, const kp_buffer *scratch, kp_error *error) {
    KP_TRY_ALLOC(!scratch->failed, error);
    const kp_text made = kp_buffer_text(scratch);
    if (made.size > value->size || memcmp(made.data, value->data, made.size) != 0) {
        value->data = kp_arena_text(arena, made);
    }
    value->size = made.size;
    return value->data != NULL ? KP_OK : KP_FAIL_MEMORY(error);
}

kp_status kp_json_convert(kp_text *value, kp_json_form form, kp_json_numbers numbers,
                          kp_arena *arena, kp_buffer *scratch, kp_error *error) {
    const char first = value->data[0];
    if (form != KP_JSON_SPELLING && kp_json_is_null(*value)) {
        *value = (kp_text){0};
        return KP_OK;
    }
    if (form != KP_JSON_SPELLING && first == '"') {
        *value = kp_json_content(*value, arena);
        return value->data != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    }
    /* The usual integer is every form of itself. */
    kp_text digits = *value;
    kp_skip(&digits, first == '-');
    if (kp_count_digits(digits) == digits.size && value->size <= MOST_ZEROS &&
        !kp_take_byte(&digits, '0')) {
        return KP_OK;
    }
    conversion job = {scratch, *value, numbers != KP_JSON_AS_THEY_ARE};
    scratch->size = 0;
    if (form != KP_JSON_KEY) {
        if (!job.respells) {
            return KP_OK;
        }
        kp_json_add_spelling(scratch, *value, numbers == KP_JSON_UNROUNDED);
    } else if (!kp_json_opens(first)) {
        add_word(&job, *value);
    } else {
        kp_buffer_add_byte(scratch, KP_NESTED_MARK);
        if (!add_item(&job, kp_json_take_token(&job.rest), 0)) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "the value is nested more than %d deep; check one of its members",
                           DEEPEST);
        }
    }
    return keep(value, arena, scratch, error);
}
