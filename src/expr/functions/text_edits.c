/* Replacing and rearranging the characters of a text. */
#include "expr/functions/families.h"
#include "expr/functions/text_binding.h"

#include <unicode/uchar.h>

static kp_status replace(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const kp_text search = args[1].text;
    const kp_text replacement = call->count > 2 ? args[2].text : kp_text_of("");
    kp_text rest = args[0].text;
    size_t at = search.size > 0 ? kp_text_find(rest, 0, search) : KP_NOT_FOUND;
    if (at == KP_NOT_FOUND) {
        result->text = rest;
        return KP_OK;
    }
    kp_buffer *out = kp_text_begin(run);
    while (at != KP_NOT_FOUND && !out->failed) {
        kp_buffer_append(out, rest.data, at);
        kp_buffer_add_text(out, replacement);
        rest = kp_text_from(rest, at + search.size);
        at = kp_text_find(rest, 0, search);
    }
    kp_buffer_add_text(out, rest);
    return kp_text_end(run, call, result);
}

static kp_status translate(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    const kp_text text = args[0].text;
    const kp_text from = args[1].text;
    const kp_text to = args[2].text;
    kp_buffer *out = kp_text_begin(run);
    for (size_t at = 0; at < text.size; at += kp_character_size(text.data[at])) {
        const kp_text character = {text.data + at, kp_character_size(text.data[at])};
        KP_TRY(kp_spend(run, call, from.size));
        const size_t found = kp_text_find(from, 0, character);
        if (found == KP_NOT_FOUND) {
            kp_buffer_add_text(out, character);
            continue;
        }
        const size_t place =
            kp_character_offset(to, kp_character_count(kp_text_between(from, 0, found)));
        /* Spark drops what would become U+0000, too. */
        if (place < to.size && to.data[place] != '\0') {
            kp_buffer_append(out, to.data + place, kp_character_size(to.data[place]));
        }
    }
    return kp_text_end(run, call, result);
}

static kp_status reverse_text(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    const kp_text text = args[0].text;
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, text.size, result, &bytes));
    for (size_t at = 0; at < text.size;) {
        const size_t size = kp_character_size(text.data[at]);
        memcpy(bytes + text.size - at - size, text.data + at, size);
        at += size;
    }
    return KP_OK;
}

static kp_status reverse_array(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count, result, &items));
    for (size_t i = 0; i < args[0].count; i++) {
        items[i] = args[0].items[args[0].count - 1 - i];
    }
    return KP_OK;
}

static kp_status bind_reverse(kp_resolver *resolver, kp_expr *call) {
    if (call->args[0]->type.kind == KP_TYPE_ARRAY) {
        call->body = reverse_array;
    } else {
        KP_TRY(kp_expect(resolver, call, &call->args[0], KP_TYPE(STRING)));
    }
    call->type = call->args[0]->type;
    return KP_OK;
}

enum { UPPER_MASK, LOWER_MASK, DIGIT_MASK, OTHER_MASK };

static size_t mask_for(int32_t character) {
    switch (character < KP_FIRST_ASTRAL ? u_charType(character) : U_SURROGATE) {
    case U_UPPERCASE_LETTER:
        return UPPER_MASK;
    case U_LOWERCASE_LETTER:
        return LOWER_MASK;
    case U_DECIMAL_DIGIT_NUMBER:
        return DIGIT_MASK;
    default:
        return OTHER_MASK;
    }
}

static kp_status mask(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    if (args[0].is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    kp_text masks[] = {{"X", 1}, {"x", 1}, {"n", 1}, {NULL, 0}};
    for (size_t i = 1; i < call->count; i++) {
        masks[i - 1] = args[i].is_null ? (kp_text){0} : args[i].text;
    }
    kp_buffer *out = kp_text_begin(run);
    for (size_t at = 0; at < args[0].text.size;) {
        const int32_t character = kp_next_character(args[0].text, &at);
        const kp_text chosen = masks[mask_for(character)];
        if (chosen.data == NULL) {
            kp_add_character(out, character);
            continue;
        }
        kp_buffer_add_text(out, chosen);
        /* Spark masks each half of an astral character. */
        if (character >= KP_FIRST_ASTRAL) {
            kp_buffer_add_text(out, chosen);
        }
    }
    return kp_text_end(run, call, result);
}

static kp_status bind_mask(kp_resolver *resolver, kp_expr *call) {
    for (size_t i = 1; i < call->count; i++) {
        const kp_expr *given = call->args[i];
        if (given->kind != KP_EXPR_LITERAL ||
            (!given->value.is_null && kp_utf16_length(given->value.text) != 1)) {
            return KP_REJECT(resolver, given,
                             "a mask must be one constant character; write one such as '*', or "
                             "NULL to mask nothing");
        }
    }
    return KP_OK;
}

static kp_status ascii(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    (void)run, (void)call;
    size_t at = 0;
    result->integer = args[0].text.size > 0 ? kp_next_character(args[0].text, &at) : 0;
    return KP_OK;
}

static kp_status chr(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                     kp_value *result) {
    kp_buffer *out = kp_text_begin(run);
    if (args[0].integer >= 0) {
        kp_add_character(out, (int32_t)(args[0].integer % 256));
    }
    return kp_text_end(run, call, result);
}

static const kp_function functions[] = {
    {"replace", "string text, string search, string? replacement -> string",
     "The text with every `search` replaced, or else removed.",
     "replace('a-b-c', '-', '+') = 'a+b+c'", .body = replace},
    {"translate", "string text, string from, string to -> string",
     "The text with each character of `from` replaced by the one at its place in `to`, or removed "
     "if there is none.",
     "translate('1.234,5', ',.', '.') = '1234.5'", .body = translate},
    {"reverse", "any value -> string or array", "The string or array, backwards.",
     "reverse('abc') = 'cba'", .body = reverse_text, .bind = bind_reverse},
    {"mask", "string text, string? upper, string? lower, string? digit, string? other -> string",
     "The text with capitals as X, small letters as x and digits as n, or as the characters given. "
     "NULL keeps a kind as it is.",
     "mask('Ab-12') = 'Xx-nn'", .body = mask, .bind = bind_mask, .flags = KP_SEES_NULLS},
    {"ascii", "string text -> int", "The code point of the first character, or 0.",
     "ascii('Ab') = 65", .body = ascii},
    {"chr char", "bigint code -> string",
     "The character with this code, modulo 256; empty for a negative one.", "chr(65) = 'A'",
     .body = chr},
};

const kp_family kp_text_edits_family = KP_FAMILY("Strings", functions);
