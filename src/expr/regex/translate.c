/* Sequences, alternatives and quantifiers. Each part is written as it is read, and is wrapped
 * afterwards when a quantifier follows. */
#include "expr/regex/translator.h"

typedef struct quantifier {
    int64_t least;
    int64_t most;
    char manner; /* '?' for lazy, '+' for possessive, or 0 */
} quantifier;

void kp_insert_pattern(kp_buffer *out, size_t start, const char *text) {
    const size_t size = strlen(text);
    if (kp_buffer_reserve(out, size)) {
        memmove(out->data + start + size, out->data + start, out->size - start);
        memcpy(out->data + start, text, size);
        out->size += size;
    }
}

void kp_wrap_pattern(kp_buffer *out, size_t start, const char *opening) {
    kp_insert_pattern(out, start, opening);
    kp_buffer_add_byte(out, ')');
}

void kp_distrust_captures(kp_translation *out, size_t first, kp_capture_trust trust) {
    for (size_t i = first; i < out->captures.count; i++) {
        out->captures.items[i].trust = KP_MAX(out->captures.items[i].trust, trust);
    }
}

static bool is_digit(int32_t character) {
    return character >= '0' && character <= '9';
}

/* Stops just above the largest count. */
static int64_t read_count(kp_pattern_reader *reader) {
    int64_t count = 0;
    while (is_digit(kp_pattern_peek(reader)) && count <= KP_UNBOUNDED) {
        count = count * 10 + kp_pattern_take(reader) - '0';
    }
    return count;
}

static kp_status read_quantifier(kp_pattern_reader *reader, quantifier *times) {
    const int32_t sign = kp_pattern_take(reader);
    *times = (quantifier){.least = sign == '+', .most = sign == '?' ? 1 : KP_UNBOUNDED};
    if (sign == '{') {
        const bool has_count = is_digit(kp_pattern_raw(reader, 0));
        times->least = read_count(reader);
        if (!kp_pattern_accept(reader, ',')) {
            times->most = times->least;
        } else if (kp_pattern_peek(reader) != '}') {
            times->most = read_count(reader);
        }
        if (!has_count || !kp_pattern_accept(reader, '}') || times->least > times->most ||
            times->most > KP_UNBOUNDED) {
            return KP_BAD_PATTERN(
                reader,
                "a { starts no count such as {2} or {2,5}; write \\\\{ in a string to match it");
        }
    }
    if (kp_pattern_peek(reader) == '?' || kp_pattern_peek(reader) == '+') {
        times->manner = (char)kp_pattern_take(reader);
    }
    return KP_OK;
}

static kp_status translate_quantifier(kp_translator *translator, size_t start, size_t first_capture,
                                      size_t first_inner, kp_piece *piece) {
    kp_translation *out = translator->out;
    quantifier times;
    KP_TRY(read_quantifier(&translator->reader, &times));
    /* Java repeats what has no choices in a loop of its own, which never backtracks into it. */
    const bool is_plain_loop = !piece->has_choices && !(times.least == 0 && times.most == 1);
    if (is_plain_loop) {
        kp_distrust_captures(out, piece->most == 0 ? first_capture : first_inner,
                             times.least < times.most ? KP_CAPTURE_UNSURE
                                                      : KP_CAPTURE_EXACT_IF_SET);
    }
    if (times.manner == '+') {
        kp_distrust_captures(out, first_capture, KP_CAPTURE_EXACT_IF_SET);
    }
    if (!piece->is_set) {
        out->misleads_shortcuts |= times.manner == '+';
        if (piece->has_choices && times.most > 1) {
            kp_meter_turns(translator, start);
        }
        translator->spare_meter *= translator->spare_meter <= start;
        kp_wrap_pattern(&out->pattern, start, is_plain_loop || times.manner == '+' ? "(?>" : "(?:");
    }
    kp_buffer_printf(&out->pattern, times.most == KP_UNBOUNDED ? "{%d,}" : "{%d,%d}",
                     (int)times.least, (int)times.most);
    kp_buffer_append(&out->pattern, &times.manner, times.manner != 0);
    piece->least = KP_MIN(piece->least * times.least, KP_UNBOUNDED);
    piece->most = KP_MIN(piece->most * times.most, KP_UNBOUNDED);
    piece->has_choices |= times.least < times.most;
    piece->stays_within |= times.least == 0;
    const bool is_star = times.least <= 1 && times.most == KP_UNBOUNDED;
    kp_meter_term(translator, start,
                  (kp_term_cost){KP_MAX(piece->most, times.most), times.most - times.least + 1,
                                 piece->is_set, piece->is_set && is_star});
    return KP_OK;
}

static bool is_quantifier(int32_t character) {
    return character == '?' || character == '*' || character == '+' || character == '{';
}

static kp_status translate_term(kp_translator *translator, kp_piece *piece) {
    kp_pattern_reader *reader = &translator->reader;
    const size_t start = translator->out->pattern.size;
    const size_t first_capture = translator->out->captures.count;
    const int32_t first = kp_pattern_peek(reader);
    bool takes_quantifier = true;
    *piece = (kp_piece){.stays_within = true};
    if (kp_pattern_accept(reader, '(')) {
        KP_TRY(kp_translate_group(translator, piece, &takes_quantifier));
    } else if (!is_quantifier(first)) {
        KP_TRY(kp_translate_leaf(translator, piece));
    } else if (first != '{') { /* a count alone repeats nothing */
        return KP_BAD_PATTERN(
            reader,
            "a %c follows nothing that can be repeated; write \\\\%c in a string to match it",
            first, first);
    }
    if (translator->out->pattern.size > KP_LONGEST_TRANSLATION) {
        return KP_REFUSE_PATTERN(reader, "it is too large; split it, and join the parts with OR");
    }
    if (!takes_quantifier || !is_quantifier(kp_pattern_peek(reader))) {
        const bool is_anchor = first == '^' && (reader->flags & KP_MULTILINE) == 0;
        kp_meter_term(translator, start,
                      (kp_term_cost){first == '(' ? 0 : piece->most, 1, piece->is_set,
                                     piece->is_set || is_anchor || first == '('});
        return KP_OK;
    }
    return translate_quantifier(translator, start, first_capture, first_capture + piece->is_capture,
                                piece);
}

static kp_status translate_sequence(kp_translator *translator, kp_piece *piece) {
    *piece = (kp_piece){.stays_within = true};
    for (;;) {
        const int32_t next = kp_pattern_peek(&translator->reader);
        if (next == '|' || next == ')' || next == KP_PATTERN_END) {
            return KP_OK;
        }
        kp_piece term;
        KP_TRY(translate_term(translator, &term));
        piece->least = KP_MIN(piece->least + term.least, KP_UNBOUNDED);
        piece->most = KP_MIN(piece->most + term.most, KP_UNBOUNDED);
        piece->has_choices |= term.has_choices;
        piece->has_astral |= term.has_astral;
        piece->takes_half |= piece->stays_within && term.takes_half;
        piece->stays_within &= term.stays_within;
    }
}

kp_status kp_translate_alternatives(kp_translator *translator, kp_piece *piece) {
    const kp_unmetered before = translator->unmetered;
    KP_TRY(translate_sequence(translator, piece));
    while (kp_pattern_accept(&translator->reader, '|')) {
        const kp_unmetered earlier = translator->unmetered;
        translator->unmetered = before;
        translator->is_past_lead = true;
        kp_buffer_add_byte(&translator->out->pattern, '|');
        kp_piece other;
        KP_TRY(translate_sequence(translator, &other));
        translator->unmetered.ways += earlier.ways;
        translator->unmetered.terms = KP_MAX(translator->unmetered.terms, earlier.terms);
        piece->least = KP_MIN(piece->least, other.least);
        piece->most = KP_MAX(piece->most, other.most);
        piece->has_choices = true;
        piece->has_astral |= other.has_astral;
        piece->takes_half |= other.takes_half;
        piece->stays_within |= other.stays_within;
    }
    return KP_OK;
}

static kp_status translate_whole(kp_translator *translator) {
    kp_translation *out = translator->out;
    kp_piece whole;
    KP_TRY(kp_translate_alternatives(translator, &whole));
    if (kp_pattern_peek(&translator->reader) == ')') {
        return KP_BAD_PATTERN(
            &translator->reader,
            "a ) closes nothing; remove it, or write \\\\) in a string to match it");
    }
    kp_meter_end(translator);
    KP_TRY_ALLOC(!out->pattern.failed, translator->reader.error);
    out->matches_nothing_within = whole.stays_within;
    out->matches_half = whole.takes_half;
    if (translator->has_surroundings && (whole.stays_within || whole.takes_half)) {
        uset_addRange(out->doubtful, KP_FIRST_ASTRAL, KP_LAST_CHARACTER);
    }
    return KP_OK;
}

kp_status kp_translate_pattern(kp_text pattern, kp_translation *out, kp_error *error) {
    out->doubtful = uset_openEmpty();
    KP_TRY_ALLOC(out->doubtful != NULL && KP_PUSH(out->captures, (kp_capture){0}), error);
    kp_translator translator = {
        .unmetered.ways = 1, .reader = {.doubtful = out->doubtful, .error = error}, .out = out};
    KP_TRY(kp_pattern_open(&translator.reader, pattern));
    const kp_status status = translate_whole(&translator);
    free(translator.reader.characters);
    return status;
}

size_t kp_capture_named(const kp_translation *translation, kp_text name) {
    for (size_t number = 1; number < translation->captures.count; number++) {
        const char *known = translation->captures.items[number].name;
        if (known != NULL && kp_text_equal(kp_text_of(known), name)) {
            return number;
        }
    }
    return 0;
}

void kp_translation_free(kp_translation *translation) {
    kp_buffer_free(&translation->pattern);
    free(translation->captures.items);
    kp_arena_free(&translation->arena);
    uset_close(translation->doubtful);
}
