/* Compares each instruction set that this processor has with a reader that takes a byte at a time.
 * It needs only libc, so that it can run under an emulator. */
#include "../seeded.h"
#include "formats/text/structure.h"

#include <stdio.h>

enum { ROUNDS = 30000, LONGEST = 20000 };

static const char *const isa_names[KP_ISA_COUNT] = {"portable", "NEON", "AVX2", "AVX-512"};

static void push(kp_offsets *offsets, size_t value) {
    if (!KP_PUSH(*offsets, (uint32_t)value)) {
        abort();
    }
}

static bool starts_break(kp_text text, size_t at) {
    return text.data[at] == '\r' ||
           (text.data[at] == '\n' && (at == 0 || text.data[at - 1] != '\r'));
}

static void naive_csv(kp_structure *out, const kp_dialect *dialect, kp_text text) {
    enum { CELL_START, PLAIN, QUOTED, ESCAPED, CLOSED, PADDED } state = CELL_START;
    for (size_t at = 0; at < text.size && out->flaw == KP_NO_OFFSET; at++) {
        const char byte = text.data[at];
        const bool is_quote = byte == dialect->quote && byte != 0;
        if (state == QUOTED || state == ESCAPED) {
            const bool escapes = state == QUOTED && byte == dialect->escape && byte != 0;
            out->has_escapes |= escapes;
            state = state == QUOTED && is_quote ? CLOSED : escapes ? ESCAPED : QUOTED;
            if (starts_break(text, at)) {
                push(&out->other_breaks, at);
            }
        } else if (byte == dialect->delimiter || kp_is_line_break(byte)) {
            state = CELL_START;
            if (byte == dialect->delimiter || starts_break(text, at)) {
                push(&out->marks, at);
            }
            if (starts_break(text, at)) {
                push(&out->record_ends, out->marks.count);
            }
        } else if (is_quote && (state == CELL_START || state == CLOSED)) {
            out->has_escapes |= state == CLOSED;
            state = QUOTED;
        } else if (state == CELL_START || state == PLAIN) {
            const bool is_spacer = dialect->is_spaced && byte == ' ' && at > 0 &&
                                   text.data[at - 1] == dialect->delimiter;
            state = is_spacer ? CELL_START : PLAIN;
        } else if (byte == ' ') {
            state = PADDED;
        } else {
            out->flaw = (uint32_t)at;
        }
    }
}

static void naive_json(kp_structure *out, kp_text text) {
    bool in_string = false;
    bool is_escaped = false;
    for (size_t at = 0; at < text.size && out->flaw == KP_NO_OFFSET; at++) {
        const char byte = text.data[at];
        in_string ^= byte == '"' && !is_escaped;
        is_escaped = byte == '\\' && !is_escaped;
        if (starts_break(text, at) && in_string) {
            out->flaw = (uint32_t)at;
        } else if (starts_break(text, at)) {
            push(&out->other_breaks, at);
        } else if (!in_string && (byte == '{' || byte == '}')) {
            push(&out->marks, at);
        }
    }
}

static kp_structure naive(const kp_dialect *dialect, kp_text text) {
    kp_structure out = {.flaw = KP_NO_OFFSET};
    if (dialect->layout == KP_LAYOUT_CSV) {
        naive_csv(&out, dialect, text);
    } else {
        naive_json(&out, text);
    }
    return out;
}

/* Past a flaw, `found` may hold more. */
static bool same_offsets(const kp_offsets *wanted, const kp_offsets *found, bool has_flaw) {
    return (has_flaw ? found->count >= wanted->count : found->count == wanted->count) &&
           (wanted->count == 0 ||
            memcmp(wanted->items, found->items, wanted->count * sizeof(uint32_t)) == 0);
}

static bool spans_cover_non_ascii(const kp_offsets *spans, kp_text text) {
    size_t passed = 0;
    for (size_t at = 0; at < text.size; at++) {
        const bool is_high = (unsigned char)text.data[at] > 127;
        const bool is_border = passed < spans->count && spans->items[passed] == at;
        passed += is_border;
        const bool is_covered = passed % 2 == 1;
        if ((is_high || is_border) && is_high != is_covered) {
            return false;
        }
    }
    return true;
}

static bool has_right_stops(const kp_structure *found, kp_text text) {
    const unsigned char *bits = (const unsigned char *)found->stops.items;
    bool in_string = false;
    bool is_escaped = false;
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        const bool is_quote = byte == '"' && !is_escaped;
        const bool stops =
            in_string ? is_quote || byte == '\\' || byte < ' ' : byte < '0' || byte > '9';
        if (stops != (bits[at / 8] >> at % 8 & 1)) {
            return false;
        }
        in_string ^= is_quote;
        is_escaped = byte == '\\' && !is_escaped;
    }
    return true;
}

static bool agree(const kp_structure *wanted, const kp_structure *found, kp_text text) {
    const bool has_flaw = wanted->flaw != KP_NO_OFFSET;
    return wanted->flaw == found->flaw && same_offsets(&wanted->marks, &found->marks, has_flaw) &&
           same_offsets(&wanted->record_ends, &found->record_ends, has_flaw) &&
           same_offsets(&wanted->other_breaks, &found->other_breaks, has_flaw) &&
           (has_flaw || wanted->has_escapes == found->has_escapes) &&
           spans_cover_non_ascii(&found->non_ascii, text);
}

/* Each text has its own mix of bytes, with runs that cross blocks. */
static void fill(uint64_t *seed, char *bytes, size_t size) {
    static const char alphabet[] = "\"\"\",,\n\r\\ {}';\0a\xc3\xa2\xac\x8a/09:\x1f\xb0";
    char mix[12];
    for (size_t i = 0; i < sizeof mix; i++) {
        mix[i] = ANY_OF(seed, alphabet);
    }
    const size_t sparseness = 1 + below(seed, 2) * below(seed, 40);
    for (size_t at = 0; at < size;) {
        const char byte = (char)(one_in(seed, sparseness) ? ANY_OF(seed, mix) : 'x');
        for (size_t run = one_in(seed, 60) ? below(seed, 140) : 1; run > 0 && at < size; run--) {
            bytes[at++] = byte;
        }
    }
}

/* Random bytes soon have a flaw, which would hide all that follows. */
static void mend(const kp_dialect *dialect, char *bytes, size_t size) {
    for (size_t tries = 0; tries < 20; tries++) {
        kp_structure found = naive(dialect, (kp_text){bytes, size});
        const uint32_t flaw = found.flaw;
        kp_structure_free(&found);
        if (flaw >= size) {
            return;
        }
        bytes[flaw] = (char)(dialect->layout == KP_LAYOUT_CSV ? dialect->delimiter : '"');
    }
}

static bool round_agrees(uint64_t round, kp_structure *found) {
    static const kp_dialect dialects[] = {
        {.delimiter = ',', .quote = '"'},
        {.delimiter = ',', .quote = '"', .escape = '\\'},
        {.delimiter = ' ', .quote = '"', .escape = '\\'},
        {.delimiter = ',', .quote = '"', .is_spaced = true},
        {.delimiter = ';', .quote = '\''},
        {.delimiter = ','},
        {.layout = KP_LAYOUT_JSON_STREAM},
    };
    uint64_t seed = round;
    const kp_dialect *dialect = &ANY_OF(&seed, dialects);
    const size_t size = 1 + below(&seed, one_in(&seed, 100) ? LONGEST : 400);
    char *bytes = calloc(size, 1); /* exactly, so that a sanitizer sees a read past it */
    if (bytes == NULL) {
        abort();
    }
    fill(&seed, bytes, size);
    if (!one_in(&seed, 4)) {
        mend(dialect, bytes, size);
    }
    const kp_text text = {bytes, size};
    kp_structure wanted = naive(dialect, text);
    bool all_agree = true;
    for (kp_isa isa = KP_ISA_PORTABLE; isa < KP_ISA_COUNT; isa++) {
        if (kp_isa_available(isa) &&
            !(kp_structure_find(found, isa, dialect, text) && agree(&wanted, found, text) &&
              (dialect->layout == KP_LAYOUT_CSV || has_right_stops(found, text)))) {
            printf("%s is wrong in round %llu\n", isa_names[isa], (unsigned long long)round);
            all_agree = false;
        }
    }
    kp_structure_free(&wanted);
    free(bytes);
    return all_agree;
}

int main(void) {
#if defined(__AARCH64EL__)
    if (kp_isa_best() != KP_ISA_NEON) {
        puts("NEON is not chosen");
        return EXIT_FAILURE;
    }
#endif
    kp_structure found = {0};
    bool all_agree = true;
    for (uint64_t round = 0; round < ROUNDS && all_agree; round++) {
        all_agree = round_agrees(round, &found);
    }
    kp_structure_free(&found);
    for (kp_isa isa = KP_ISA_PORTABLE; all_agree && isa < KP_ISA_COUNT; isa++) {
        if (kp_isa_available(isa)) {
            printf("%s agrees with the reference on %d texts\n", isa_names[isa], ROUNDS);
        }
    }
    return all_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
