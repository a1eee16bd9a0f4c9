/* Taking a part of a text. */
#include "expr/functions/families.h"
#include "expr/functions/text_binding.h"

/* A position counts from 1, or from the end when negative, and may lie outside the text. */
static kp_text slice(const kp_expr *call, kp_text text, int64_t position, int64_t length) {
    const int64_t first =
        position < 0 ? kp_length_of(call, text) + position : KP_MAX(position - 1, 0);
    const size_t skipped = (size_t)KP_MAX(first, 0);
    const size_t kept = (size_t)KP_MAX(length + KP_MIN(first, 0), 0);
    if (kp_is_binary(call)) {
        return kp_text_between(text, KP_MIN(skipped, text.size), KP_MIN(skipped + kept, text.size));
    }
    text = kp_text_from(text, kp_character_offset(text, skipped));
    return kp_text_between(text, 0, kp_character_offset(text, kept));
}

static kp_status substring(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    (void)run;
    result->text =
        slice(call, args[0].text, args[1].integer, call->count > 2 ? args[2].integer : INT32_MAX);
    return KP_OK;
}

static kp_status left(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    (void)run;
    result->text = slice(call, args[0].text, 1, args[1].integer);
    return KP_OK;
}

static kp_status right(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    (void)run;
    result->text = slice(call, args[0].text, -args[1].integer, args[1].integer);
    return KP_OK;
}

static kp_status overlay(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const int64_t position = args[2].integer;
    const int64_t length = call->count > 3 && args[3].integer >= 0
                               ? args[3].integer
                               : kp_length_of(call, args[1].text);
    /* Both sums wrap around in Spark. */
    kp_buffer *out = kp_text_begin(run);
    kp_buffer_add_text(out, slice(call, args[0].text, 1, (int32_t)(position - 1)));
    kp_buffer_add_text(out, args[1].text);
    kp_buffer_add_text(out, slice(call, args[0].text, (int32_t)(position + length), INT32_MAX));
    return kp_text_end(run, call, result);
}

static kp_status bind_overlay(kp_resolver *resolver, kp_expr *call) {
    if (kp_is_binary(call->args[0]) != kp_is_binary(call->args[1])) {
        return KP_REJECT(
            resolver, call,
            "overlay can't mix a string with binary; cast one to the type of the other");
    }
    KP_TRY(kp_expect_texts(resolver, call, call->args, 2));
    call->type = call->args[0]->type;
    return KP_OK;
}

/* Delimiters may overlap here, unlike in split_part. */
static kp_status cut_at_delimiter(kp_evaluation *run, const kp_expr *call, kp_text delimiter,
                                  int64_t count, kp_text *text) {
    for (size_t at = 0; (at = kp_text_find(*text, at, delimiter)) != KP_NOT_FOUND; at++) {
        KP_TRY(kp_spend(run, call, delimiter.size));
        if (--count == 0) {
            text->size = at;
            break;
        }
    }
    return KP_OK;
}

static kp_status keep_after_delimiter(kp_evaluation *run, const kp_expr *call, kp_text delimiter,
                                      int64_t count, kp_text *text) {
    for (size_t end = text->size; end > 0; end--) {
        KP_TRY(kp_spend(run, call, delimiter.size));
        if (kp_text_ends_with(kp_text_between(*text, 0, end), delimiter) && --count == 0) {
            *text = kp_text_from(*text, end);
            break;
        }
    }
    return KP_OK;
}

static kp_status substring_index(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                 kp_value *result) {
    const int64_t count = args[2].integer;
    if (count == 0 || args[1].text.size == 0) {
        result->text = kp_text_of("");
        return KP_OK;
    }
    result->text = args[0].text;
    return count > 0 ? cut_at_delimiter(run, call, args[1].text, count, &result->text)
                     : keep_after_delimiter(run, call, args[1].text, -count, &result->text);
}

/* Takes the first part off `rest`, whose data is NULL after the last. */
static kp_text take_part(kp_text *rest, kp_text delimiter) {
    const kp_text text = *rest;
    const size_t end = delimiter.size > 0 ? kp_text_find(text, 0, delimiter) : KP_NOT_FOUND;
    if (end == KP_NOT_FOUND) {
        *rest = (kp_text){0};
        return text;
    }
    *rest = kp_text_from(text, end + delimiter.size);
    return kp_text_between(text, 0, end);
}

static kp_status split_part(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    int64_t number = args[2].integer;
    if (number == 0) {
        return KP_RAISE(run, call, "split_part has no part 0; the first is 1, and the last is -1");
    }
    if (number < 0) {
        number++;
        for (kp_text rest = args[0].text; rest.data != NULL; number++) {
            (void)take_part(&rest, args[1].text);
        }
    }
    result->text = kp_text_of("");
    for (kp_text rest = args[0].text; rest.data != NULL && number > 0; number--) {
        const kp_text part = take_part(&rest, args[1].text);
        if (number == 1) {
            result->text = part;
        }
    }
    return KP_OK;
}

static kp_status find_in_set(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)run, (void)call;
    int64_t number = 1;
    for (kp_text rest = args[1].text; rest.data != NULL; number++) {
        if (kp_text_equal(take_part(&rest, kp_text_of(",")), args[0].text)) {
            result->integer = number;
            break;
        }
    }
    return KP_OK;
}

static bool is_among(kp_text character, kp_text characters) {
    return characters.size == 1 ? character.data[0] == characters.data[0]
                                : kp_text_find(characters, 0, character) != KP_NOT_FOUND;
}

enum { START = 1, END = 2 };

/* The characters are the argument at `place`, if there are two, and the text is the other. */
static kp_status trim_sides(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            size_t place, unsigned sides, kp_value *result) {
    const kp_text characters = call->count > 1 ? args[place].text : kp_text_of(" ");
    kp_text text = args[call->count > 1 ? 1 - place : 0].text;
    while ((sides & START) != 0 && text.size > 0) {
        const size_t size = kp_character_size(text.data[0]);
        if (!is_among(kp_text_between(text, 0, size), characters)) {
            break;
        }
        KP_TRY(kp_spend(run, call, characters.size));
        text = kp_text_from(text, size);
    }
    while ((sides & END) != 0 && text.size > 0) {
        size_t last = text.size;
        (void)kp_previous_character(text, &last);
        if (!is_among(kp_text_from(text, last), characters)) {
            break;
        }
        KP_TRY(kp_spend(run, call, characters.size));
        text.size = last;
    }
    result->text = text;
    return KP_OK;
}

static kp_status ltrim(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return trim_sides(run, call, args, 0, START, result);
}

static kp_status rtrim(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return trim_sides(run, call, args, 0, END, result);
}

static kp_status trim(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    return trim_sides(run, call, args, 0, START | END, result);
}

static kp_status btrim(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return trim_sides(run, call, args, 1, START | END, result);
}

static const kp_function functions[] = {
    {"substring substr", "any text, int position, int? length -> string or binary",
     "The part from this position, which counts from 1, or from the end when negative.",
     "substring('keyproof', 4, 3) = 'pro'", .body = substring, .bind = kp_bind_text_to_text},
    {"left", "any text, int length -> string or binary", "The first characters.",
     "left('keyproof', 3) = 'key'", .body = left, .bind = kp_bind_text_to_text},
    {"right", "string text, int length -> string", "The last characters.",
     "right('keyproof', 5) = 'proof'", .body = right},
    {"overlay", "any text, any part, int position, int? length -> string or binary",
     "The text with the part written at this position, over `length` characters or else its own "
     "length.",
     "overlay('abcd' PLACING 'X' FROM 2 FOR 2) = 'aXd'", .body = overlay, .bind = bind_overlay},
    {"substring_index", "string text, string delimiter, int count -> string",
     "What precedes the delimiter with this number, or follows it when counted from the end.",
     "substring_index('a.b.c', '.', -2) = 'b.c'", .body = substring_index},
    {"split_part", "string text, string delimiter, int number -> string",
     "The part with this number, from 1 or from the end when negative; empty if there is none.",
     "split_part('a.b.c', '.', 2) = 'b'", .body = split_part},
    {"find_in_set", "string item, string list -> int",
     "The place of the item in a list with commas, from 1, or 0.", "find_in_set('b', 'a,b,c') = 2",
     .body = find_in_set},
    {"trim", "string text, string? second -> string",
     "The text without spaces at either end. Of two arguments, the first has the characters to "
     "remove and the second is the text.",
     "trim(BOTH 'x' FROM 'xax') = trim(' a ')", .body = trim},
    {"ltrim", "string text, string? second -> string", "As `trim`, at the start only.",
     "ltrim('0', '0070') = '70'", .body = ltrim},
    {"rtrim", "string text, string? second -> string", "As `trim`, at the end only.",
     "rtrim(' a ') = ' a'", .body = rtrim},
    {"btrim", "string text, string? characters -> string",
     "The text without spaces, or these characters, at either end.", "btrim('[a]', '[]') = 'a'",
     .body = btrim},
};

const kp_family kp_substrings_family = KP_FAMILY("Strings", functions);
