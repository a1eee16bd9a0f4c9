#include "expr/regex/search.h"

#include "base/ascii.h"
#include "expr/regex/translate.h"
#include "expr/values/characters.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <unicode/uchar.h>

enum { MATCH_LIMIT = 10 * 1000 * 1000, FIRST_STACK = 32 << 10, LARGEST_STACK = 16 << 20 };

/* On so short a text, with so low a match limit, a pattern ends soon without callouts. */
enum { SHORT_TEXT = 1024, SHORT_MATCH_LIMIT = 4096 };

typedef struct kp_regex {
    struct kp_regex *metered; /* the same pattern, once a text has needed that; or NULL */
    const kp_search *search;  /* during a match */
    kp_status stop;           /* why its meter ended it */
    kp_buffer source;
    kp_translation translation;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    bool has_doubts;
    size_t mark;
} kp_regex;

static bool is_unicode_word(int32_t character) {
    return u_isUAlphabetic(character) || u_hasBinaryProperty(character, UCHAR_JOIN_CONTROL) ||
           (U_GET_GC_MASK(character) & (U_GC_M_MASK | U_GC_ND_MASK | U_GC_PC_MASK)) != 0;
}

/* For \b, unlike \w, Java 17 takes the letters and digits of every script, with their accents. */
static bool ends_word(kp_text text, size_t at, bool is_unicode) {
    if (at == 0) {
        return false;
    }
    int32_t character = kp_previous_character(text, &at);
    if (is_unicode) {
        return is_unicode_word(character);
    }
    if (character == '_' || u_isalnum(character)) {
        return true;
    }
    while (at > 0 && character < KP_FIRST_ASTRAL && u_charType(character) == U_NON_SPACING_MARK) {
        character = kp_previous_character(text, &at);
    }
    return character < KP_FIRST_ASTRAL && u_isalnum(character);
}

/* Zero lets the match go on. */
static int answer_callout(pcre2_callout_block *block, void *state) {
    kp_regex *regex = state;
    const kp_text text = {(const char *)block->subject, block->subject_length};
    const size_t at = block->current_position;
    if (block->callout_number == KP_AT_METER) {
        regex->stop =
            kp_spend(regex->search->run, regex->search->call, text.size - at + SHORT_TEXT);
        return regex->stop == KP_OK ? 0 : PCRE2_ERROR_CALLOUT;
    }
    if (block->callout_number == KP_MARK_PLACE) {
        regex->mark = at;
        return 0;
    }
    if (block->callout_number == KP_AT_MARK) {
        return at != regex->mark;
    }
    const bool is_unicode = block->callout_number == KP_AT_UNICODE_BOUNDARY;
    const bool starts_word =
        at < text.size && ends_word(text, at + kp_character_size(text.data[at]), is_unicode);
    return ends_word(text, at, is_unicode) == starts_word;
}

static void free_regex(void *state) {
    for (kp_regex *regex = state, *next = NULL; regex != NULL; regex = next) {
        next = regex->metered;
        pcre2_jit_stack_free(regex->stack);
        pcre2_match_context_free(regex->context);
        pcre2_match_data_free(regex->match);
        pcre2_code_free(regex->code);
        kp_translation_free(&regex->translation);
        kp_buffer_free(&regex->source);
        free(regex);
    }
}

static kp_status compile(kp_regex *regex, kp_text pattern, kp_error *error) {
    KP_TRY(kp_translate_pattern(pattern, &regex->translation, error));
    const kp_text translated = kp_buffer_text(&regex->translation.pattern);
    /* These shortcuts assume that no callout fails a match. */
    uint32_t options =
        regex->translation.has_callouts ? PCRE2_NO_AUTO_POSSESS | PCRE2_NO_DOTSTAR_ANCHOR : 0;
    /* PCRE2 10.42 takes these where they are wrong: (?>b+?)a misses "bba", and (?=a)b*a "a". */
    options |=
        regex->translation.misleads_shortcuts ? PCRE2_NO_START_OPTIMIZE | PCRE2_NO_AUTO_POSSESS : 0;
    int code = 0;
    size_t offset = 0;
    regex->code = pcre2_compile((PCRE2_SPTR)translated.data, translated.size, PCRE2_UTF | options,
                                &code, &offset, NULL);
    if (regex->code == NULL) {
        PCRE2_UCHAR cause[128];
        (void)pcre2_get_error_message(code, cause, sizeof cause);
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the regular expression is not supported: %s; simplify it, or split it",
                       (const char *)cause);
    }
    return KP_OK;
}

kp_status kp_check_pattern(kp_text pattern, kp_error *error) {
    kp_regex *regex = calloc(1, sizeof *regex);
    KP_TRY_ALLOC(regex, error);
    const kp_status status = compile(regex, pattern, error);
    free_regex(regex);
    return status;
}

static kp_status prepare(kp_regex *regex, kp_text pattern, bool is_reused, kp_error *error) {
    KP_TRY(compile(regex, pattern, error));
    kp_buffer_add_text(&regex->source, pattern);
    regex->has_doubts = !uset_isEmpty(regex->translation.doubtful);
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    regex->context = pcre2_match_context_create(NULL);
    KP_TRY_ALLOC(!regex->source.failed && regex->match != NULL && regex->context != NULL, error);
    (void)pcre2_set_match_limit(regex->context,
                                regex->translation.is_metered ? MATCH_LIMIT : SHORT_MATCH_LIMIT);
    (void)pcre2_set_heap_limit(regex->context, LARGEST_STACK >> 10);
    (void)pcre2_set_callout(regex->context, answer_callout, regex);
    if (is_reused) {
        (void)pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
        regex->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
        pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
    }
    return KP_OK;
}

static kp_status recall(kp_evaluation *run, const kp_expr *call, kp_text pattern,
                        kp_regex **regex) {
    kp_memo *memo = kp_memo_of(run, call);
    KP_TRY_ALLOC(memo, run->error);
    *regex = memo->state;
    if (*regex != NULL && kp_text_equal(kp_buffer_text(&(*regex)->source), pattern)) {
        return KP_OK;
    }
    /* A pattern that changes from row to row is not worth machine code. */
    const bool is_first = *regex == NULL;
    free_regex(*regex);
    *memo = (kp_memo){call, NULL, free_regex};
    *regex = calloc(1, sizeof **regex);
    KP_TRY_ALLOC(*regex, run->error);
    const kp_status status = prepare(*regex, pattern, is_first, run->error);
    if (status != KP_OK) {
        free_regex(*regex);
        run->failed = call;
        kp_error_prefix(run->error,
                        "%s: ", kp_show(run, KP_TYPE(STRING), (kp_value){.text = pattern}));
        return status;
    }
    memo->state = *regex;
    return KP_OK;
}

static const char *show(const kp_search *search, kp_text text) {
    return kp_show(search->run, KP_TYPE(STRING), (kp_value){.text = text});
}

static kp_status decline_character(const kp_search *search, size_t at) {
    const kp_text character = {search->text.data + at, kp_character_size(search->text.data[at])};
    return KP_DECLINE(
        search->run, search->call,
        "this regular expression is not supported on %s, because Java has rules of its own for the "
        "character %s; remove such characters with regexp_replace first",
        show(search, search->text), show(search, character));
}

static kp_status switch_to_metered(kp_search *search) {
    kp_regex *plain = search->regex;
    if (plain->metered == NULL) {
        kp_regex *made = calloc(1, sizeof *made);
        KP_TRY_ALLOC(made, search->run->error);
        made->translation.is_metered = true;
        const kp_status status =
            prepare(made, kp_buffer_text(&plain->source), true, search->run->error);
        if (status != KP_OK) {
            free_regex(made);
            search->run->failed = search->call;
            return status;
        }
        plain->metered = made;
    }
    search->regex = plain->metered;
    /* Its stack may grow with the text. */
    search->run->holds_much |= search->text.size > KP_FEW_BYTES / 4;
    return KP_OK;
}

static kp_status find_from(kp_search *search, size_t start) {
    if (search->text.size > SHORT_TEXT && !search->regex->translation.is_metered) {
        KP_TRY(switch_to_metered(search));
    }
    kp_regex *regex = search->regex;
    const uint64_t rest = search->text.size - start;
    KP_TRY(kp_spend(search->run, search->call,
                    regex->translation.is_metered ? rest : rest * rest * rest));
    regex->search = search;
    const int outcome = pcre2_match(regex->code, (PCRE2_SPTR)search->text.data, search->text.size,
                                    start, PCRE2_NO_UTF_CHECK, regex->match, regex->context);
    if (outcome == PCRE2_ERROR_CALLOUT) {
        return regex->stop;
    }
    if (outcome < PCRE2_ERROR_NOMATCH && !regex->translation.is_metered) {
        KP_TRY(switch_to_metered(search));
        return find_from(search, start);
    }
    search->is_found = outcome > 0;
    if (search->is_found) {
        const size_t *offsets = pcre2_get_ovector_pointer(regex->match);
        search->start = offsets[0];
        search->end = offsets[1];
    } else if (outcome != PCRE2_ERROR_NOMATCH) {
        return KP_DECLINE(search->run, search->call,
                          "the regular expression reached its match limit on %s; avoid repetition "
                          "within repetition, as in (a+)+",
                          show(search, search->text));
    }
    return KP_OK;
}

kp_status kp_search_begin(kp_evaluation *run, const kp_expr *call, kp_text pattern, kp_text text,
                          kp_search *search) {
    *search = (kp_search){.run = run, .call = call, .text = text};
    KP_TRY(recall(run, call, pattern, &search->regex));
    if (search->regex->has_doubts && !kp_text_is_ascii(text)) {
        const size_t sure = (size_t)uset_spanUTF8(search->regex->translation.doubtful, text.data,
                                                  (int32_t)text.size, USET_SPAN_NOT_CONTAINED);
        if (sure < text.size) {
            return decline_character(search, sure);
        }
    }
    return find_from(search, 0);
}

kp_status kp_search_next(kp_search *search) {
    if (search->start < search->end) {
        return find_from(search, search->end);
    }
    if (search->end == search->text.size) {
        search->is_found = false;
        return KP_OK;
    }
    /* After an empty match Java moves on by half of an astral character, and may cut it in two. */
    const size_t step = kp_character_size(search->text.data[search->end]);
    const kp_translation *translation = &search->regex->translation;
    if (step == 4 && (translation->matches_half ||
                      (translation->matches_nothing_within && !search->skips_empty))) {
        return decline_character(search, search->end);
    }
    return find_from(search, search->end + step);
}

size_t kp_search_group_count(const kp_search *search) {
    return search->regex->translation.captures.count - 1;
}

size_t kp_search_group_named(const kp_search *search, kp_text name) {
    return kp_capture_named(&search->regex->translation, name);
}

kp_status kp_search_group(const kp_search *search, int64_t number, kp_text *text) {
    const size_t count = kp_search_group_count(search);
    if (number < 0 || (size_t)number > count) {
        return KP_RAISE(
            search->run, search->call,
            "the regular expression has no group %d, since it has %zu; use 0 for the whole match",
            (int)number, count);
    }
    const size_t *offsets = pcre2_get_ovector_pointer(search->regex->match) + 2 * number;
    const bool is_set = offsets[0] != PCRE2_UNSET;
    const kp_capture_trust trust = search->regex->translation.captures.items[number].trust;
    if (trust == KP_CAPTURE_UNSURE || (trust == KP_CAPTURE_EXACT_IF_SET && !is_set)) {
        return KP_DECLINE(search->run, search->call,
                          "it is not supported to read group %d, " KP_STALE_CAPTURE, (int)number);
    }
    *text = is_set ? kp_text_between(search->text, offsets[0], offsets[1]) : kp_text_of("");
    return KP_OK;
}
