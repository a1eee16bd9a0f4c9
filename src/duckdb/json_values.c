#include "duckdb/json_values.h"

#include "formats/json/text.h"
#include "value/nested.h"

#include <ctype.h>
#include <inttypes.h>

/* An integer that ends in more zeros has an exponent in its key, so that 1e999999999 stays short.
 */
enum { DEEPEST = 200, MOST_ZEROS = 400, DIGITS_OF_A_DOUBLE = 15 };

static size_t digits_at(kp_text word, size_t at) {
    size_t end = at;
    while (end < word.size && isdigit((unsigned char)word.data[end])) {
        end++;
    }
    return end - at;
}

static bool has_at(kp_text word, size_t at, char byte) {
    return at < word.size && tolower((unsigned char)word.data[at]) == byte;
}

/* Reads what ends the word. */
static bool read_exponent(kp_text word, size_t at, int64_t *exponent) {
    *exponent = 0;
    if (!has_at(word, at, 'e')) {
        return at == word.size;
    }
    const bool is_negative = has_at(word, ++at, '-');
    at += is_negative || has_at(word, at, '+');
    const size_t count = digits_at(word, at);
    for (size_t index = 0; index < count; index++) {
        if (*exponent > INT64_MAX / 100) {
            return false;
        }
        *exponent = *exponent * 10 + (word.data[at + index] - '0');
    }
    *exponent = is_negative ? -*exponent : *exponent;
    return count > 0 && at + count == word.size;
}

bool kp_json_add_integer(kp_buffer *out, kp_text word) {
    const bool is_negative = has_at(word, 0, '-');
    const size_t point = is_negative + digits_at(word, is_negative);
    size_t end = has_at(word, point, '.') ? point + 1 + digits_at(word, point + 1) : point;
    int64_t zeros = 0;
    if (point == is_negative || !read_exponent(word, end, &zeros)) {
        return false;
    }
    size_t first = is_negative;
    while (first < end && (word.data[first] == '0' || first == point)) {
        first++;
    }
    while (end > first && (word.data[end - 1] == '0' || end - 1 == point)) {
        end--;
    }
    zeros += (int64_t)point - (int64_t)end + (end > point);
    if (first == end) {
        kp_buffer_add_byte(out, '0');
        return true;
    }
    if (zeros < 0) {
        return false;
    }
    kp_buffer_append(out, "-", is_negative);
    for (size_t at = first; at < end; at++) {
        kp_buffer_append(out, word.data + at, at != point);
    }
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

/* A value as DuckDB writes it has the same bare words, in the same order, as it had. */
typedef struct conversion {
    kp_buffer *out;
    kp_text written; /* what is left of it */
    size_t passed;   /* bare words of that which have been converted */
} conversion;

static bool is_mark(char byte) {
    return byte <= ' ' || strchr("[]{},:", byte) != NULL;
}

/* The word in hand, as it was written. */
static kp_text written_word(conversion *job) {
    const char *at = job->written.data;
    const char *const end = at + job->written.size;
    const char *word = at;
    while (job->passed > 0 && at < end) {
        if (*at == '"') {
            for (at++; *at != '"'; at += *at == '\\' ? 2 : 1) {
            }
            at++;
        } else if (is_mark(*at)) {
            at++;
        } else {
            for (word = at; at < end && !is_mark(*at); at++) {
            }
            job->passed--;
        }
    }
    job->written = (kp_text){at, (size_t)(end - at)};
    return (kp_text){word, (size_t)(at - word)};
}

/* A long fraction that rounds to an integer is that integer, as a short one is. */
static void add_word(conversion *job, kp_text word) {
    job->passed++;
    if (!may_hide_integer(word) || !(kp_json_add_integer(job->out, written_word(job)) ||
                                     kp_json_add_integer(job->out, word))) {
        word = bare_key(word);
        kp_buffer_append(job->out, word.data, word.size);
    }
}

static const char *add_item(conversion *job, const char *at, int depth);

static const char *add_member(conversion *job, const char *at, int depth) {
    kp_buffer *out = job->out;
    const size_t member = kp_item_begin(out, KP_ITEM_RECORD);
    const size_t name = kp_item_begin(out, KP_ITEM_BYTES);
    at = kp_json_add_string(out, at) + 1;
    kp_item_end(out, name);
    if (kp_json_is_null(at)) {
        out->size = member;
        job->passed++;
        return at + strlen("null");
    }
    at = add_item(job, at, depth);
    kp_item_end(out, member);
    return at;
}

/* Returns the value's end, or NULL when it is too deep. A bare word has a bracket after it. */
static const char *add_item(conversion *job, const char *at, int depth) {
    kp_buffer *out = job->out;
    if (kp_json_is_null(at)) {
        kp_item_add(out, KP_ITEM_NULL, NULL, 0);
        job->passed++;
        return at + strlen("null");
    }
    if (*at != '[' && *at != '{') {
        const size_t place = kp_item_begin(out, KP_ITEM_TEXT);
        if (*at == '"') {
            at = kp_json_add_string(out, at);
        } else {
            kp_text word = {at, 0};
            while (at[word.size] != ',' && at[word.size] != ']' && at[word.size] != '}') {
                word.size++;
            }
            add_word(job, word);
            at += word.size;
        }
        kp_item_end(out, place);
        return at;
    }
    const bool is_object = *at++ == '{';
    const size_t place = kp_item_begin(out, is_object ? KP_ITEM_MAP : KP_ITEM_ARRAY);
    while (*at != ']' && *at != '}') {
        at += *at == ',';
        at = depth < DEEPEST ? (is_object ? add_member : add_item)(job, at, depth + 1) : NULL;
        if (at == NULL) {
            return NULL;
        }
    }
    (is_object ? kp_item_end_sorted : kp_item_end)(out, place);
    return at + 1;
}

static kp_status keep(kp_text *value, kp_arena *arena, const kp_buffer *scratch, kp_error *error) {
    *value = (kp_text){kp_arena_text(arena, kp_buffer_text(scratch)), scratch->size};
    return scratch->failed || value->data == NULL ? KP_FAIL_MEMORY(error) : KP_OK;
}

static kp_status convert_to_text(kp_text *value, kp_arena *arena, kp_buffer *scratch,
                                 kp_error *error) {
    if (value->data[0] != '"') {
        *value = kp_json_is_null(value->data) ? (kp_text){0} : *value;
        return KP_OK;
    }
    if (memchr(value->data, '\\', value->size) == NULL) {
        *value = (kp_text){value->data + 1, value->size - 2};
        return KP_OK;
    }
    scratch->size = 0;
    kp_json_add_string(scratch, value->data);
    return keep(value, arena, scratch, error);
}

kp_status kp_json_key_convert(kp_text *value, kp_text written, kp_arena *arena, kp_buffer *scratch,
                              kp_error *error) {
    const char first = value->data[0];
    if (first == '"' || kp_json_is_null(value->data)) {
        return convert_to_text(value, arena, scratch, error);
    }
    conversion job = {scratch, written, 0};
    scratch->size = 0;
    if (first == '[' || first == '{') {
        kp_buffer_add_byte(scratch, KP_NESTED_MARK);
        if (add_item(&job, value->data, 0) == NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "the value is nested more than %d deep; check one of its members",
                           DEEPEST);
        }
    } else if (may_hide_integer(*value)) {
        add_word(&job, *value);
    } else {
        *value = bare_key(*value);
        return KP_OK;
    }
    return keep(value, arena, scratch, error);
}

kp_status kp_json_value_convert(kp_text *value, bool as_key, kp_arena *arena, kp_buffer *scratch,
                                kp_error *error) {
    return as_key ? kp_json_key_convert(value, *value, arena, scratch, error)
                  : convert_to_text(value, arena, scratch, error);
}
