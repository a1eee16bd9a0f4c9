/* Putting texts together. */
#include "expr/functions/families.h"
#include "expr/functions/text_binding.h"

/* Spark evaluates every argument before it looks for a NULL. */
static bool has_null(const kp_value *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (args[i].is_null) {
            return true;
        }
    }
    return false;
}

static kp_status concat_texts(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    if (has_null(args, call->count)) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    size_t size = 0;
    for (size_t i = 0; i < call->count; i++) {
        size += args[i].text.size;
    }
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, size, result, &bytes));
    for (size_t i = 0; i < call->count; i++) {
        bytes = mempcpy(bytes, args[i].text.data, args[i].text.size);
    }
    return KP_OK;
}

static kp_status concat_arrays(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    if (has_null(args, call->count)) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        count += args[i].count;
    }
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, count, result, &items));
    for (size_t i = 0; i < call->count; i++) {
        for (size_t j = 0; j < args[i].count; j++) {
            *items++ = args[i].items[j];
        }
    }
    return KP_OK;
}

static kp_status bind_concat(kp_resolver *resolver, kp_expr *call) {
    bool are_arrays = call->count > 0;
    for (size_t i = 0; i < call->count; i++) {
        are_arrays = are_arrays && call->args[i]->type.kind == KP_TYPE_ARRAY;
    }
    if (are_arrays) {
        call->body = concat_arrays;
        return kp_unify(resolver, call, KP_TO_CHOOSE, call->args, call->count, &call->type);
    }
    KP_TRY(kp_expect_texts(resolver, call, call->args, call->count));
    call->type = call->count > 0 ? call->args[0]->type : KP_TYPE(STRING);
    return KP_OK;
}

static kp_status concat_ws(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    if (args[0].is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    kp_buffer *out = kp_text_begin(run);
    kp_text separator = kp_text_of("");
    for (size_t i = 1; i < call->count; i++) {
        const bool is_array = call->args[i]->type.kind == KP_TYPE_ARRAY && !args[i].is_null;
        const kp_value *parts = is_array ? args[i].items : &args[i];
        const size_t count = is_array ? args[i].count : 1;
        for (size_t j = 0; j < count && !out->failed; j++) {
            if (!parts[j].is_null) {
                kp_buffer_add_text(out, separator);
                kp_buffer_add_text(out, parts[j].text);
                separator = args[0].text;
            }
        }
    }
    return kp_text_end(run, call, result);
}

static kp_status bind_concat_ws(kp_resolver *resolver, kp_expr *call) {
    kp_type strings;
    KP_TRY(kp_make_array_type(resolver, KP_TYPE(STRING), &strings));
    for (size_t i = 1; i < call->count; i++) {
        const kp_type type = call->args[i]->type;
        if (type.kind == KP_TYPE_ARRAY && !kp_is_collection(type.members[0])) {
            KP_TRY(kp_convert(resolver, &call->args[i], strings));
        } else {
            KP_TRY(kp_expect(resolver, call, &call->args[i], KP_TYPE(STRING)));
        }
    }
    return KP_OK;
}

static kp_status elt(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                     kp_value *result) {
    (void)args;
    kp_value position;
    KP_TRY(kp_evaluate(run, call->args[0], &position));
    if (position.is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    if (position.integer < 1 || (size_t)position.integer >= call->count) {
        return KP_RAISE(run, call,
                        "elt has no choice number %d; keep the position between 1 and %zu",
                        (int)position.integer, call->count - 1);
    }
    return kp_evaluate(run, call->args[position.integer], result);
}

static kp_status bind_elt(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_expect_texts(resolver, call, call->args + 1, call->count - 1));
    call->type = call->args[1]->type;
    return KP_OK;
}

static kp_status repeat_text(kp_evaluation *run, const kp_expr *call, kp_text text, int64_t times,
                             kp_value *result) {
    const size_t size = text.size * (size_t)KP_MAX(times, 0);
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, size, result, &bytes));
    for (size_t at = 0; at < size; at += text.size) {
        memcpy(bytes + at, text.data, text.size);
    }
    return KP_OK;
}

static kp_status repeat(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    return repeat_text(run, call, args[0].text, args[1].integer, result);
}

static kp_status space(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return repeat_text(run, call, kp_text_of(" "), args[0].integer, result);
}

static kp_text first_of(const kp_expr *expr, kp_text text, size_t length) {
    return kp_text_between(text, 0,
                           kp_is_binary(expr) ? KP_MIN(length, text.size)
                                              : kp_character_offset(text, length));
}

static kp_status pad(kp_evaluation *run, const kp_expr *call, const kp_value *args, bool at_start,
                     kp_value *result) {
    const kp_text text = args[0].text;
    const kp_text filler =
        call->count > 2 ? args[2].text : (kp_text){kp_is_binary(call) ? "" : " ", 1};
    const int64_t missing = args[1].integer - kp_length_of(call, text);
    const int64_t filler_length = kp_length_of(call, filler);
    if (missing <= 0 || filler_length == 0) {
        result->text = first_of(call, text, (size_t)KP_MAX(args[1].integer, 0));
        return KP_OK;
    }
    const size_t size = filler.size * (size_t)(missing / filler_length) +
                        first_of(call, filler, (size_t)(missing % filler_length)).size;
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, text.size + size, result, &bytes));
    memcpy(at_start ? bytes + size : bytes, text.data, text.size);
    char *padding = at_start ? bytes : bytes + text.size;
    for (size_t at = 0; at < size; at += filler.size) {
        memcpy(padding + at, filler.data, KP_MIN(filler.size, size - at));
    }
    return KP_OK;
}

static kp_status lpad(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    return pad(run, call, args, true, result);
}

static kp_status rpad(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    return pad(run, call, args, false, result);
}

static kp_status bind_pad(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 2 && !(kp_is_binary(call->args[0]) && kp_is_binary(call->args[2]))) {
        KP_TRY(kp_expect(resolver, call, &call->args[0], KP_TYPE(STRING)));
        KP_TRY(kp_expect(resolver, call, &call->args[2], KP_TYPE(STRING)));
    }
    return kp_bind_text_to_text(resolver, call);
}

static const kp_function functions[] = {
    {"concat", "any... values -> string, binary or array",
     "The strings, binaries or arrays one after another, as with `||`. NULL if any is NULL.",
     "concat('a', 1, 'b') = 'a1b'", .body = concat_texts, .bind = bind_concat,
     .flags = KP_SEES_NULLS},
    {"concat_ws", "string separator, any... values -> string",
     "The strings, and the elements of arrays, with the separator between them. NULLs are left "
     "out.",
     "concat_ws('-', 'a', NULL, 'b') = 'a-b'", .body = concat_ws, .bind = bind_concat_ws,
     .flags = KP_SEES_NULLS},
    {"elt", "int position, any text, any... texts -> string or binary",
     "The text at this position, from 1. Any other position is an error.", "elt(2, 'a', 'b') = 'b'",
     .body = elt, .bind = bind_elt, .flags = KP_LAZY},
    {"repeat", "string text, int times -> string", "The text, this many times.",
     "repeat('ab', 2) = 'abab'", .body = repeat},
    {"space", "int count -> string", "This many spaces.", "space(2) = '  '", .body = space},
    {"lpad", "any text, int length, any? filler -> string or binary",
     "The text, cut to this length or filled at its start, by default with spaces.",
     "lpad('7', 3, '0') = '007'", .body = lpad, .bind = bind_pad},
    {"rpad", "any text, int length, any? filler -> string or binary",
     "The text, cut to this length or filled at its end, by default with spaces.",
     "rpad('a', 4, 'xy') = 'axyx'", .body = rpad, .bind = bind_pad},
};

const kp_family kp_concatenation_family = KP_FAMILY("Strings", functions);
