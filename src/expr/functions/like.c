/* LIKE and ILIKE. */
#include "expr/functions/families.h"
#include "expr/values/characters.h"

/* The steps of a pattern are bytes to match, and these two, which UTF-8 never has. */
#define ANY_ONE '\xfe'
#define ANY_RUN '\xff'

enum { SHORT_ATTEMPT = 16 };

typedef struct like_pattern {
    enum { GENERAL, WHOLE, PREFIX, SUFFIX, PART } shape;
    kp_text steps; /* but for a general pattern, only the bytes to look for */
} like_pattern;

#define BAD_ESCAPE                                                                                \
    "in a LIKE pattern the escape character must be followed by %%, _ or itself; write it twice " \
    "to match it"

/* `steps` has room for as many bytes as the pattern. False for a bad escape. */
static bool read_pattern(const kp_expr *call, kp_text pattern, char *steps, size_t *count) {
    const kp_text escape = call->count > 2 ? call->args[2]->value.text : kp_text_of("\\");
    *count = 0;
    for (size_t at = 0; at < pattern.size; at++) {
        char step = pattern.data[at];
        if (kp_text_starts_with(kp_text_from(pattern, at), escape)) {
            at += escape.size;
            if (at == pattern.size || !(pattern.data[at] == '%' || pattern.data[at] == '_' ||
                                        kp_text_starts_with(kp_text_from(pattern, at), escape))) {
                return false;
            }
            step = pattern.data[at];
        } else if (step == '%' || step == '_') {
            step = step == '%' ? ANY_RUN : ANY_ONE;
        }
        steps[(*count)++] = step;
    }
    return true;
}

/* Only the latest run is ever lengthened, so the time is at most the product of the sizes. */
static kp_status match(kp_evaluation *run, const kp_expr *call, kp_text text, kp_text steps,
                       kp_value *result) {
    size_t step = 0;
    size_t after_run = 0;
    size_t run_end = 0;
    for (size_t at = 0; at < text.size;) {
        const bool has_step = step < steps.size;
        if (has_step && steps.data[step] == ANY_RUN) {
            after_run = ++step;
            run_end = at;
        } else if (has_step && steps.data[step] == ANY_ONE) {
            at += kp_character_size(text.data[at]);
            step++;
        } else if (has_step && steps.data[step] == text.data[at]) {
            at++;
            step++;
        } else if (after_run > 0) {
            if (step - after_run > SHORT_ATTEMPT) {
                KP_TRY(kp_spend(run, call, step - after_run));
            }
            run_end += kp_character_size(text.data[run_end]);
            at = run_end;
            step = after_run;
        } else {
            return KP_OK;
        }
    }
    while (step < steps.size && steps.data[step] == ANY_RUN) {
        step++;
    }
    result->integer = step == steps.size;
    return KP_OK;
}

static kp_status like(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    char *steps = kp_arena_bytes(&run->arena, args[1].text.size);
    KP_TRY_ALLOC(steps, run->error);
    size_t count = 0;
    if (!read_pattern(call, args[1].text, steps, &count)) {
        return KP_RAISE(run, call, "%s is not valid: " BAD_ESCAPE,
                        kp_show(run, KP_TYPE(STRING), args[1]));
    }
    return match(run, call, args[0].text, (kp_text){steps, count}, result);
}

static kp_status like_prepared(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    const like_pattern *pattern = call->prepared;
    const kp_text text = args[0].text;
    switch (pattern->shape) {
    case WHOLE:
        result->integer = kp_text_equal(text, pattern->steps);
        break;
    case PREFIX:
        result->integer = kp_text_starts_with(text, pattern->steps);
        break;
    case SUFFIX:
        result->integer = kp_text_ends_with(text, pattern->steps);
        break;
    case PART:
        result->integer = kp_text_find(text, 0, pattern->steps) != KP_NOT_FOUND;
        break;
    default:
        return match(run, call, text, pattern->steps, result);
    }
    return KP_OK;
}

static like_pattern simplify(kp_text steps) {
    size_t start = 0;
    size_t end = steps.size;
    while (start < end && steps.data[start] == ANY_RUN) {
        start++;
    }
    while (start < end && steps.data[end - 1] == ANY_RUN) {
        end--;
    }
    for (size_t i = start; i < end; i++) {
        if (steps.data[i] == ANY_RUN || steps.data[i] == ANY_ONE) {
            return (like_pattern){GENERAL, steps};
        }
    }
    const bool has_tail = end < steps.size;
    return (like_pattern){start > 0 ? (has_tail ? PART : SUFFIX) : (has_tail ? PREFIX : WHOLE),
                          kp_text_between(steps, start, end)};
}

static kp_status bind_like(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 2 &&
        (!kp_expr_is_constant(call->args[2]) || kp_utf16_length(call->args[2]->value.text) != 1)) {
        return KP_REJECT(resolver, call->args[2],
                         "the escape must be one constant character; write one such as '!'");
    }
    const kp_expr *written = call->args[1];
    if (!kp_expr_is_constant(written)) {
        return KP_OK;
    }
    char *steps = kp_arena_bytes(resolver->arena, written->value.text.size);
    like_pattern *pattern = KP_NEW(resolver->arena, like_pattern, 1);
    KP_TRY_ALLOC(steps != NULL && pattern != NULL, resolver->error);
    size_t count = 0;
    if (!read_pattern(call, written->value.text, steps, &count)) {
        return KP_REJECT(resolver, written, BAD_ESCAPE);
    }
    *pattern = simplify((kp_text){steps, count});
    call->prepared = pattern;
    call->body = like_prepared;
    return KP_OK;
}

static kp_status bind_ilike(kp_resolver *resolver, kp_expr *call) {
    kp_expr *args[] = {NULL, NULL, call->count > 2 ? call->args[2] : NULL};
    for (size_t i = 0; i < 2; i++) {
        KP_TRY(kp_make_call(resolver, call->args[i], "lower", &call->args[i], 1, &args[i]));
    }
    return kp_rewrite(resolver, call, "like", args, call->count);
}

static const kp_function functions[] = {
    {"like", "string text, string pattern, string? escape -> boolean",
     "Whether all of the text fits the pattern, in which `_` is any character and `%` any number "
     "of them. The escape is a backslash by default.",
     "'50%' LIKE '_0!%' ESCAPE '!'", .body = like, .bind = bind_like},
    {"ilike", "string text, string pattern, string? escape -> boolean",
     "As `like`, with text and pattern in lower case.", "'Spark' ILIKE 's%K'", .bind = bind_ilike},
};

const kp_family kp_like_family = KP_FAMILY("Patterns", functions);
