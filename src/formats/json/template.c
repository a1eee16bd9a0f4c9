/* Fitting goes from piece to hole to piece. The scanner's stops tell where a string or a run of
 * digits ends, which settles the usual values. Any other is given to the parser, alone.
 *
 * Invariant: all that has fitted so far is the start of a valid object. So the scanner's view of
 * what is inside a string is right, and the record's closing brace is still to come, which is a
 * stop, and the stops end in a word of them: no search runs off. */
#include "formats/json/template.h"

#include "base/wide.h"

#include <endian.h>

enum { LONGEST_RECORD = 64 << 10, HEAD_WORDS = KP_TEXT_SLACK / sizeof(uint64_t) };

typedef struct kp_json_piece {
    uint64_t head[HEAD_WORDS]; /* its first bytes */
    uint64_t mask[HEAD_WORDS]; /* of those that it has */
    uint32_t offset;           /* in the template's record */
    uint32_t size;
} piece;

static bool add_piece(kp_json_template *model, kp_text record, const char *begin, const char *end) {
    piece made = {.offset = (uint32_t)(begin - record.data), .size = (uint32_t)(end - begin)};
    memcpy(made.head, begin, KP_MIN(made.size, sizeof made.head));
    memset(made.mask, 0xff, KP_MIN(made.size, sizeof made.mask));
    return KP_PUSH(model->pieces, made);
}

static bool add_pieces(kp_json_template *model, kp_text record) {
    const char *begin = record.data;
    size_t in_arrays = 0;
    bool is_value = false;
    for (kp_text rest = record; rest.size > 0;) {
        const kp_text token = kp_json_take_token(&rest);
        const char first = token.data[0];
        if (!is_value || first == '{') {
            is_value = first == '"';
            continue;
        }
        for (int64_t depth = first == '['; depth > 0;) {
            const char next = kp_json_take_token(&rest).data[0];
            depth += kp_json_opens(next) - kp_json_closes(next);
        }
        if (!add_piece(model, record, begin, token.data)) {
            return false;
        }
        in_arrays += first == '[' ? (size_t)(rest.data - token.data) : 0;
        begin = rest.data;
        is_value = false;
    }
    /* An array is passed twice. */
    return in_arrays <= record.size / 2 &&
           add_piece(model, record, begin, record.data + record.size);
}

bool kp_json_template_make(kp_json_template *model, kp_text record) {
    model->pieces.count = 0;
    if (record.size > LONGEST_RECORD) {
        return false;
    }
    model->record.size = 0;
    kp_buffer_append(&model->record, record.data, record.size);
    const bool is_made = !model->record.failed && add_pieces(model, record) &&
                         KP_RESERVE(model->starts, model->pieces.count);
    model->pieces.count = is_made ? model->pieces.count : 0;
    return is_made;
}

static kp_json_place place_of(const kp_json_template *model, size_t offset) {
    const piece *pieces = model->pieces.items;
    const size_t index = KP_BISECT(at, model->pieces.count, pieces[at].offset <= offset) - 1;
    return (kp_json_place){(uint32_t)index, (uint32_t)offset - pieces[index].offset};
}

kp_json_span kp_json_template_span(const kp_json_template *model, kp_text record, kp_text part) {
    const size_t begin = (size_t)(part.data - record.data);
    return (kp_json_span){place_of(model, begin), place_of(model, begin + part.size)};
}

/* ---- Fitting. Places count from the start of the stops' text. ---- */

/* The first from `at` on. */
static inline size_t next_stop(kp_json_stops stops, size_t at) {
    for (;; at += 56) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)stops.bits + at / 8, sizeof bits);
        bits = le64toh(bits) >> at % 8;
        if (__builtin_expect(bits != 0, 1)) {
            return at + (size_t)__builtin_ctzll(bits);
        }
    }
}

/* Where the value would end if it were valid, and before `last` at any rate. */
static size_t guess_end(kp_json_stops stops, size_t at, size_t last) {
    const char *const text = stops.text;
    if (text[at] == '"') {
        do {
            at = next_stop(stops, at + 1);
        } while (at < last && text[at] != '"');
        return KP_MIN(at + 1, last);
    }
    if (!kp_json_opens(text[at])) {
        while (at < last && text[at] != ',' && text[at] != '}' && !kp_is_json_space(text[at])) {
            at++;
        }
        return at;
    }
    for (int64_t depth = 1; depth > 0 && at < last;) {
        at = next_stop(stops, at + 1);
        depth += kp_json_opens(text[at]) - kp_json_closes(text[at]);
    }
    return KP_MIN(at + 1, last);
}

/* Each pass_ function gives the end of the value, or 0. */
__attribute__((noinline)) static size_t pass_by_parser(kp_json_template *model, kp_json_stops stops,
                                                       size_t at, size_t last,
                                                       kp_json_parser *parser) {
    const kp_text value = {stops.text + at, guess_end(stops, at, last) - at};
    model->has_escapes = true;
    return kp_json_parse(parser, value) == KP_OK ? at + value.size : 0;
}

static inline size_t pass_usual_value(kp_json_stops stops, size_t at) {
    const char *const text = stops.text;
    /* The next value waits for this, so it waits for no byte of the text. */
    size_t end = next_stop(stops, at + 1);
    if (text[at] == '"') {
        return text[end] == '"' ? end + 1 : 0;
    }
    const size_t digits = at + (text[at] == '-');
    const unsigned first = (unsigned char)text[digits] - (unsigned)'0';
    if (__builtin_expect(first - 1 >= 9, 0) && (first != 0 || end > digits + 1)) {
        const bool has_four =
            memcmp(text + at, "null", 4) == 0 || memcmp(text + at, "true", 4) == 0;
        return has_four ? at + 4 : memcmp(text + at, "false", 5) == 0 ? at + 5 : 0;
    }
    if (text[end] == '.') {
        const size_t fraction = end + 1;
        end = next_stop(stops, fraction);
        if (end == fraction) {
            return 0;
        }
    }
    return (text[end] | ' ') != 'e' ? end : 0;
}

static inline bool has_head(const piece *own, const char *text) {
    uint64_t difference = 0;
#pragma GCC unroll 4
    for (size_t index = 0; index < HEAD_WORDS; index++) {
        uint64_t word = 0;
        memcpy(&word, text + index * sizeof word, sizeof word);
        difference |= (word ^ own->head[index]) & own->mask[index];
    }
    return difference == 0;
}

KP_WIDE bool kp_json_template_fits(kp_json_template *model, kp_text record, kp_json_stops stops,
                                   kp_json_parser *parser) {
    const piece *const last_piece = model->pieces.items + model->pieces.count - 1;
    const char **start = model->starts.items;
    size_t at = (size_t)(record.data - stops.text);
    const size_t end = at + record.size;
    model->has_escapes = false;
    for (const piece *own = model->pieces.items;; own++) {
        const char *const text = *start++ = stops.text + at;
        at += own->size;
        if (!has_head(own, text) ||
            (own->size > sizeof own->head &&
             (at > end || memcmp(text, model->record.data + own->offset, own->size) != 0))) {
            return false;
        }
        if (own == last_piece) {
            return at == end;
        }
        const size_t after = pass_usual_value(stops, at);
        at = after != 0 ? after : pass_by_parser(model, stops, at, end - 1, parser);
        if (at == 0) {
            return false;
        }
    }
}

void kp_json_template_free(kp_json_template *model) {
    kp_buffer_free(&model->record);
    free(model->pieces.items);
    free((void *)model->starts.items);
}
