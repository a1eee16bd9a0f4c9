/* Looking into JSON text. */
#include "expr/functions/families.h"
#include "expr/values/characters.h"
#include "expr/values/lax_json.h"
#include "value/take.h"

#include <ctype.h>

enum { NO_INDEX = -1, EVERY_INDEX = -2, MATCHES_NOTHING = -3 };

typedef struct step {
    kp_text name;
    int64_t index;
} step;

typedef struct search {
    kp_lax_reader reader;
    const step *end;
    bool has_wildcard;
    kp_buffer *out;
    size_t matches;
} search;

/* Spark allows white space before a name or an index, and nowhere else. */
static void skip_spaces(kp_text *path) {
    while (path->size > 0 && isspace((unsigned char)path->data[0])) {
        kp_skip(path, 1);
    }
}

static bool take_name(kp_text *path, const char *stops, kp_text *name) {
    skip_spaces(path);
    *name = (kp_text){path->data, 0};
    while (name->size < path->size && memchr(stops, path->data[name->size], 2) == NULL) {
        name->size++;
    }
    kp_skip(path, name->size);
    return name->size > 0;
}

static bool take_step(kp_text *path, step *next) {
    *next = (step){.index = NO_INDEX};
    if (kp_take_word(path, "[*]")) {
        next->index = EVERY_INDEX;
        return true;
    }
    if (kp_take_word(path, ".*") || kp_take_word(path, "['*']")) {
        next->index = MATCHES_NOTHING;
        return true;
    }
    if (kp_take_word(path, "['")) {
        return take_name(path, "''", &next->name) && kp_take_word(path, "']");
    }
    if (kp_take_byte(path, '[')) {
        skip_spaces(path);
        return kp_take_number(path, 1, 19, &next->index) && kp_take_byte(path, ']');
    }
    return kp_take_byte(path, '.') && take_name(path, ".[", &next->name);
}

static bool take_match(search *s) {
    const char first = kp_lax_peek(&s->reader);
    kp_buffer_add(s->out, s->matches++ > 0 ? "," : "");
    if (s->has_wildcard || (first != '"' && first != '\'')) {
        return kp_lax_take_value(&s->reader, s->out);
    }
    const bool is_whole = kp_lax_take_string(&s->reader);
    kp_buffer_add_text(s->out, kp_buffer_text(&s->reader.string));
    return is_whole;
}

/* Takes one value. Of members with one name, the first that leads to a match counts. */
static bool follow(search *s, const step *next) {
    if (next == s->end) {
        return take_match(s);
    }
    const bool wants_name = next->index == NO_INDEX;
    if (kp_lax_peek(&s->reader) != (wants_name ? '{' : '[')) {
        return kp_lax_take_value(&s->reader, NULL);
    }
    const size_t matches_before = s->matches;
    for (size_t index = 0;; index++) {
        const kp_lax_step found = kp_lax_next(&s->reader, wants_name ? '}' : ']', index);
        if (found != KP_LAX_ITEM) {
            return found == KP_LAX_END;
        }
        const bool leads_on =
            wants_name ? s->matches == matches_before && kp_lax_peek(&s->reader) != 'n' &&
                             kp_text_equal(kp_buffer_text(&s->reader.string), next->name)
                       : next->index == EVERY_INDEX || next->index == (int64_t)index;
        if (!(leads_on ? follow(s, next + 1) : kp_lax_take_value(&s->reader, NULL))) {
            return false;
        }
    }
}

/* Outside any brackets, a number or a word must be followed by white space or by nothing. */
static bool is_cut_short(kp_text document, kp_text rest) {
    const char last = (char)(rest.data > document.data ? rest.data[-1] : '\0');
    return rest.size > 0 && isalnum((unsigned char)last) &&
           (isdigit((unsigned char)last) ? !isspace((unsigned char)rest.data[0])
                                         : isalnum((unsigned char)rest.data[0]));
}

static kp_status get_json_object(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                 kp_value *result) {
    kp_text path = args[1].text;
    step *steps = KP_NEW(&run->arena, step, path.size / 2 + 1);
    KP_TRY_ALLOC(steps, run->error);
    search s = {.reader = {.rest = args[0].text}, .out = kp_text_begin(run)};
    size_t count = 0;
    bool is_path = kp_take_byte(&path, '$');
    while (is_path && path.size > 0) {
        step *next = &steps[count++];
        is_path = take_step(&path, next);
        const bool is_wildcard = next->index == EVERY_INDEX;
        if (is_wildcard && (s.has_wildcard || (count > 1 && next[-1].index >= 0))) {
            return KP_DECLINE(run, call->args[1],
                              "[*] is supported once in a path, and not right after an index; use "
                              "two calls");
        }
        s.has_wildcard |= is_wildcard;
    }
    s.end = steps + count;
    kp_buffer_add_byte(s.out, '[');
    const bool is_found =
        is_path && follow(&s, steps) && s.matches > 0 && !is_cut_short(args[0].text, s.reader.rest);
    kp_buffer_add_byte(s.out, ']');
    s.out->failed |= s.reader.string.failed;
    kp_buffer_free(&s.reader.string);
    KP_TRY(kp_text_end(run, call, result));
    if (s.matches == 1) {
        result->text = kp_text_between(result->text, 1, result->text.size - 1);
    }
    result->is_null = !is_found;
    return KP_OK;
}

static kp_status array_length(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run;
    (void)call;
    kp_lax_reader reader = {.rest = args[0].text};
    kp_lax_step found =
        kp_lax_peek(&reader) == '[' ? kp_lax_next(&reader, ']', 0) : KP_LAX_MALFORMED;
    while (found == KP_LAX_ITEM && kp_lax_take_value(&reader, NULL)) {
        found = kp_lax_next(&reader, ']', (size_t)++result->integer);
    }
    kp_buffer_free(&reader.string);
    result->is_null = found != KP_LAX_END;
    return KP_OK;
}

static const kp_function functions[] = {
    {"get_json_object", "string json, string path -> string",
     "The part at a path of `.name`, `['name']`, `[0]` and one `[*]`; NULL when there is none or "
     "the JSON is malformed.",
     "get_json_object('{\"a\": [5, 7]}', '$.a[1]') = '7'", .body = get_json_object},
    {"json_array_length", "string json -> int", "The length of a JSON array, or else NULL.",
     "json_array_length('[5, [6, 7]]') = 2", .body = array_length},
};

const kp_family kp_json_family = KP_FAMILY("JSON", functions);
