/* Whatever starts with a parenthesis: captures, look-around and flags. */
#include "expr/regex/translator.h"

enum { LONGEST_LOOK_BEHIND = 255 };

static kp_status read_flags(kp_pattern_reader *reader) {
    static const char letters[] = KP_PATTERN_FLAG_LETTERS;
    for (bool clears = false;; reader->at++) {
        const int32_t letter = kp_pattern_peek(reader);
        const char *known = letter > 0 && letter < 0x80 ? strchr(letters, letter) : NULL;
        if (known != NULL) {
            const unsigned flags = 1U << (known - letters) | (letter == 'U' ? KP_UNICODE_CASE : 0);
            reader->flags = clears ? reader->flags & ~flags : reader->flags | flags;
        } else if (letter == '-' && !clears) {
            clears = true;
        } else if (letter == 'c') {
            return KP_REFUSE_PATTERN(reader,
                                     "(?c) asks for canonical equivalence; list the forms with |");
        } else if (letter == ')' || letter == ':') {
            return KP_OK;
        } else {
            return KP_BAD_PATTERN(reader, "Java has no such group; after (? write one of : = ! <= "
                                          "<! > <name>, or flags such as i");
        }
    }
}

static kp_status translate_capture(kp_translator *translator, const char *name, kp_piece *piece) {
    kp_translation *out = translator->out;
    const size_t number = out->captures.count;
    if (name != NULL && kp_capture_named(out, kp_text_of(name)) != 0) {
        return KP_BAD_PATTERN(&translator->reader, "two groups are named %s; rename one", name);
    }
    KP_TRY_ALLOC(KP_PUSH(out->captures, (kp_capture){.name = name}), translator->reader.error);
    kp_buffer_add_byte(&out->pattern, '(');
    KP_TRY(kp_translate_alternatives(translator, piece));
    kp_buffer_add_byte(&out->pattern, ')');
    out->captures.items[number].is_closed = true;
    piece->is_capture = true;
    return KP_OK;
}

/* PCRE2 looks behind by a fixed length only. So each length is tried, shortest first as in Java,
 * with a callout to see that the body ends where the look-behind stands. */
static kp_status try_each_length(kp_translator *translator, size_t start, const kp_piece *body) {
    kp_buffer *out = &translator->out->pattern;
    if (body->most > LONGEST_LOOK_BEHIND || translator->look_behind_depth > 0 ||
        (out->size - start) * (size_t)(body->most - body->least) > KP_LONGEST_TRANSLATION) {
        return KP_REFUSE_PATTERN(&translator->reader,
                                 "a look-behind of varying length is too long, or is within "
                                 "another; bound it, as in (?<=a{1,20})");
    }
    const char *written =
        kp_arena_text(&translator->out->arena, kp_text_from(kp_buffer_text(out), start));
    KP_TRY_ALLOC(written, translator->reader.error);
    out->size = start;
    kp_buffer_printf(out, "(?C%d)(?|", KP_MARK_PLACE);
    for (int64_t length = body->least; length <= body->most; length++) {
        kp_buffer_printf(out, "(?<=(?=(?:%s)(?C%d))(?s:.{%d}))%c", written, KP_AT_MARK, (int)length,
                         length < body->most ? '|' : ')');
    }
    translator->out->has_callouts = true;
    return KP_OK;
}

static kp_status translate_look_behind(kp_translator *translator, bool is_positive,
                                       kp_piece *piece) {
    kp_buffer *out = &translator->out->pattern;
    const size_t start = out->size;
    kp_piece body;
    translator->look_behind_depth++;
    KP_TRY(kp_translate_alternatives(translator, &body));
    translator->look_behind_depth--;
    if (body.least == body.most) {
        kp_wrap_pattern(out, start, is_positive ? "(?<=" : "(?<!");
    } else {
        KP_TRY(try_each_length(translator, start, &body));
        kp_wrap_pattern(out, start, is_positive ? "(?=" : "(?!");
    }
    /* Java steps back by halves of characters. */
    if (body.has_astral) {
        uset_addRange(translator->reader.doubtful, KP_FIRST_ASTRAL, KP_LAST_CHARACTER);
    }
    *piece = (kp_piece){.stays_within = !is_positive || body.stays_within};
    return KP_OK;
}

/* The groups that nothing backtracks into: `kind` is =, ! or >, after a < when `is_behind`. */
static kp_status translate_sealed(kp_translator *translator, int32_t kind, bool is_behind,
                                  kp_piece *piece) {
    kp_translation *out = translator->out;
    const size_t first_capture = out->captures.count;
    translator->is_past_lead = true;
    if (is_behind) {
        KP_TRY(translate_look_behind(translator, kind == '=', piece));
    } else {
        out->misleads_shortcuts |= kind == '=' && !translator->has_read_set;
        kp_buffer_printf(&out->pattern, "(?%c", kind);
        KP_TRY(kp_translate_alternatives(translator, piece));
        kp_buffer_add_byte(&out->pattern, ')');
        out->misleads_shortcuts |= kind == '>' && piece->has_choices;
        if (kind != '>') {
            *piece =
                (kp_piece){.stays_within = kind == '!' || piece->stays_within || piece->takes_half};
        }
    }
    translator->has_surroundings |= kind != '>';
    kp_distrust_captures(out, first_capture, KP_CAPTURE_EXACT_IF_SET);
    return KP_OK;
}

/* After "(?". Flags alone make no group. */
static kp_status translate_special(kp_translator *translator, kp_piece *piece, bool *is_group) {
    kp_pattern_reader *reader = &translator->reader;
    const int32_t kind = kp_pattern_raw(reader, 0);
    if (kind == '=' || kind == '!' || kind == '>') {
        reader->at++;
        return translate_sealed(translator, kind, false, piece);
    }
    if (kind == '<') {
        reader->at++;
        if (kp_pattern_peek(reader) == '=' || kp_pattern_peek(reader) == '!') {
            return translate_sealed(translator, kp_pattern_take(reader), true, piece);
        }
        const char *name = NULL;
        KP_TRY(kp_read_group_name(translator, &name));
        return translate_capture(translator, name, piece);
    }
    KP_TRY(read_flags(reader));
    *is_group = kp_pattern_take(reader) == ':';
    if (*is_group) {
        kp_buffer_add(&translator->out->pattern, "(?:");
        KP_TRY(kp_translate_alternatives(translator, piece));
        kp_buffer_add_byte(&translator->out->pattern, ')');
    }
    return KP_OK;
}

kp_status kp_translate_group(kp_translator *translator, kp_piece *piece, bool *is_group) {
    kp_pattern_reader *reader = &translator->reader;
    const unsigned outer_flags = reader->flags;
    if (++reader->depth >= KP_MOST_PATTERN_DEPTH) {
        return KP_REFUSE_PATTERN(reader, "its groups are nested too deeply; flatten them");
    }
    KP_TRY(kp_pattern_accept(reader, '?') ? translate_special(translator, piece, is_group)
                                          : translate_capture(translator, NULL, piece));
    reader->depth--;
    if (*is_group) {
        if (!kp_pattern_accept(reader, ')')) {
            return KP_BAD_PATTERN(
                reader, "a ( is not closed; add ), or write \\\\( in a string to match it");
        }
        reader->flags = outer_flags;
    }
    return KP_OK;
}
