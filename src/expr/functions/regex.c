/* The functions of regular expressions. Each takes the text and then the pattern. */
#include "expr/functions/families.h"
#include "expr/regex/search.h"
#include "expr/values/characters.h"

#include <ctype.h>

static kp_status rlike(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    result->integer = search.is_found;
    return KP_OK;
}

static int64_t chosen_group(const kp_expr *call, const kp_value *args) {
    return call->count > 2 ? args[2].integer : 1;
}

static kp_status regexp_extract(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    result->text = kp_text_of("");
    return search.is_found ? kp_search_group(&search, chosen_group(call, args), &result->text)
                           : KP_OK;
}

static kp_status regexp_substr(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    result->is_null = search.start == search.end;
    result->text = kp_text_between(args[0].text, search.start, search.end);
    return KP_OK;
}

static kp_status regexp_instr(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    if (search.is_found) {
        result->integer =
            (int64_t)kp_character_count(kp_text_between(args[0].text, 0, search.start)) + 1;
    }
    return KP_OK;
}

static kp_status regexp_count(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    for (; search.is_found; result->integer++) {
        KP_TRY(kp_search_next(&search));
    }
    return KP_OK;
}

/* Arrays of unknown length are gathered in the scratch buffer. */
static kp_status add_element(kp_evaluation *run, kp_text text) {
    kp_buffer_append(&run->scratch, &(kp_value){.text = text}, sizeof(kp_value));
    KP_TRY_ALLOC(!run->scratch.failed, run->error);
    return KP_OK;
}

static kp_status end_array(kp_evaluation *run, const kp_expr *call, kp_value *result) {
    const kp_text gathered = kp_buffer_text(&run->scratch);
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, gathered.size / sizeof *items, result, &items));
    memcpy(items, gathered.data, gathered.size);
    return KP_OK;
}

static kp_status regexp_extract_all(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                    kp_value *result) {
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, args[0].text, &search));
    (void)kp_text_begin(run);
    while (search.is_found) {
        kp_text group;
        KP_TRY(kp_search_group(&search, chosen_group(call, args), &group));
        KP_TRY(add_element(run, group));
        KP_TRY(kp_search_next(&search));
    }
    return end_array(run, call, result);
}

static kp_status split(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    const kp_text text = args[0].text;
    int64_t cuts = call->count > 2 && args[2].integer > 0 ? args[2].integer - 1 : INT64_MAX;
    size_t start = 0;
    (void)kp_text_begin(run);
    if (args[1].text.size == 0) {
        for (; cuts > 0 && start < text.size; cuts--) {
            const size_t end = start + kp_character_size(text.data[start]);
            if (end == text.size) {
                break;
            }
            KP_TRY(add_element(run, kp_text_between(text, start, end)));
            start = end;
        }
    } else {
        kp_search search;
        KP_TRY(kp_search_begin(run, call, args[1].text, text, &search));
        while (search.is_found && cuts > 0) {
            /* An empty match at the very start cuts nothing off. */
            if (search.end > 0) {
                KP_TRY(add_element(run, kp_text_between(text, start, search.start)));
                start = search.end;
                cuts--;
            }
            KP_TRY(kp_search_next(&search));
        }
    }
    KP_TRY(add_element(run, kp_text_from(text, start)));
    return end_array(run, call, result);
}

/* Follows a $. A further digit belongs to the number only if there is such a group. */
static kp_status read_reference(const kp_search *search, kp_text replacement, size_t *at,
                                size_t *number) {
    const kp_text rest = kp_text_from(replacement, *at);
    if (rest.size > 0 && isdigit((unsigned char)rest.data[0])) {
        *number = (size_t)(replacement.data[(*at)++] - '0');
        while (*at < replacement.size && isdigit((unsigned char)replacement.data[*at])) {
            const size_t longer = *number * 10 + (size_t)(replacement.data[*at] - '0');
            if (longer > kp_search_group_count(search)) {
                break;
            }
            *number = longer;
            ++*at;
        }
        return KP_OK;
    }
    const size_t end = kp_text_starts_with(rest, kp_text_of("{"))
                           ? kp_text_find(rest, 0, kp_text_of("}"))
                           : KP_NOT_FOUND;
    *number =
        end == KP_NOT_FOUND ? 0 : kp_search_group_named(search, kp_text_between(rest, 1, end));
    if (*number == 0) {
        return KP_RAISE(search->run, search->call,
                        "a $ in the replacement names no group, as $1 or ${name} would; write "
                        "\\\\$ in a string for the sign itself");
    }
    *at += end + 1;
    return KP_OK;
}

static kp_status add_replacement(const kp_search *search, kp_text replacement, kp_buffer *out) {
    for (size_t at = 0; at < replacement.size && !out->failed;) {
        const char byte = replacement.data[at++];
        if (byte == '$') {
            size_t number = 0;
            kp_text group;
            KP_TRY(read_reference(search, replacement, &at, &number));
            KP_TRY(kp_search_group(search, (int64_t)number, &group));
            kp_buffer_add_text(out, group);
        } else if (byte != '\\') {
            kp_buffer_add_byte(out, byte);
        } else if (at < replacement.size) {
            kp_buffer_add_byte(out, replacement.data[at++]);
        } else {
            return KP_RAISE(
                search->run, search->call,
                "the replacement ends in a backslash; to put one in, write four in a string");
        }
    }
    return KP_OK;
}

static kp_status regexp_replace(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                kp_value *result) {
    const kp_text text = args[0].text;
    /* This position counts an astral character twice. */
    int64_t skipped = call->count > 3 ? args[3].integer - 1 : 0;
    size_t offset = 0;
    while (skipped > 0 && offset < text.size) {
        skipped -= kp_next_character(text, &offset) >= KP_FIRST_ASTRAL ? 2 : 1;
    }
    if (skipped < 0) {
        return KP_DECLINE(
            run, call,
            "the position is within a character of %s, which is not supported; use substring",
            kp_show(run, KP_TYPE(STRING), args[0]));
    }
    result->text = text;
    if (skipped > 0 || (offset > 0 && offset == text.size)) {
        return KP_OK;
    }
    kp_search search;
    KP_TRY(kp_search_begin(run, call, args[1].text, kp_text_from(text, offset), &search));
    if (!search.is_found) {
        return KP_OK;
    }
    search.skips_empty = args[2].text.size == 0;
    kp_buffer *out = kp_text_begin(run);
    size_t copied = 0;
    while (search.is_found && !out->failed) {
        KP_TRY(kp_spend(run, call, args[2].text.size));
        kp_buffer_add_text(out, kp_text_between(text, copied, offset + search.start));
        KP_TRY(add_replacement(&search, args[2].text, out));
        copied = offset + search.end;
        KP_TRY(kp_search_next(&search));
    }
    kp_buffer_add_text(out, kp_text_from(text, copied));
    return kp_text_end(run, call, result);
}

static kp_status bind_pattern(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *pattern = call->args[1];
    kp_error cause;
    if (kp_expr_is_constant(pattern) && kp_check_pattern(pattern->value.text, &cause) != KP_OK) {
        return KP_REJECT(resolver, pattern, "%s", cause.message);
    }
    return KP_OK;
}

static kp_status bind_to_array(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_make_array_type(resolver, KP_TYPE(STRING), &call->type));
    return bind_pattern(resolver, call);
}

static kp_status bind_replace(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *position = call->count > 3 ? call->args[3] : NULL;
    if (position != NULL && (position->kind != KP_EXPR_LITERAL ||
                             (!position->value.is_null && position->value.integer < 1))) {
        return KP_REJECT(resolver, position, "the position must be a constant; write 1 or more");
    }
    return bind_pattern(resolver, call);
}

static const kp_function functions[] = {
    {"rlike regexp regexp_like", "string text, string pattern -> boolean",
     "Whether the Java regular expression matches anywhere in the text.", "'ab12' RLIKE '[0-9]+$'",
     .body = rlike, .bind = bind_pattern},
    {"regexp_extract", "string text, string pattern, int? group -> string",
     "A group of the first match, by default group 1; empty if there is no match.",
     "regexp_extract('10-20', '-([0-9]+)') = '20'", .body = regexp_extract, .bind = bind_pattern},
    {"regexp_extract_all", "string text, string pattern, int? group -> array of strings",
     "A group of each match, by default group 1.",
     "regexp_extract_all('a1 b2', '[0-9]', 0) = array('1', '2')", .body = regexp_extract_all,
     .bind = bind_to_array},
    {"regexp_substr", "string text, string pattern -> string",
     "The first match, or NULL if there is none or it is empty.",
     "regexp_substr('ab12', '[0-9]+') = '12'", .body = regexp_substr, .bind = bind_pattern},
    {"regexp_instr", "string text, string pattern, int? group -> int",
     "The position of the first match, from 1, or 0. As in Spark, the group has no effect.",
     "regexp_instr('ab12', '[0-9]') = 3", .body = regexp_instr, .bind = bind_pattern},
    {"regexp_count", "string text, string pattern -> int", "The number of matches.",
     "regexp_count('banana', 'an') = 2", .body = regexp_count, .bind = bind_pattern},
    {"regexp_replace", "string text, string pattern, string replacement, int? position -> string",
     "The text with every match replaced. `$1` and `${name}` stand for groups.",
     "regexp_replace('a1b2', '([0-9])', '<$1>') = 'a<1>b<2>'", .body = regexp_replace,
     .bind = bind_replace},
    {"split", "string text, string pattern, int? limit -> array of strings",
     "The parts between the matches; at most `limit` of them, if that is positive.",
     "split('a,b;c', '[,;]', 2) = array('a', 'b;c')", .body = split, .bind = bind_to_array},
};

const kp_family kp_regex_family = KP_FAMILY("Patterns", functions);
