#include "source/names.h"

#include "base/buffer.h"
#include "base/vector.h"

#include <utf8proc.h>

enum { NAMES_LISTED = 30 };

/* Takes one character off the front, in lower case. A stray byte stands for itself. */
static int32_t take_lower(kp_text *text) {
    int32_t character = (uint8_t)text->data[0];
    if (character < 0x80) {
        *text = (kp_text){text->data + 1, text->size - 1};
        return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
    }
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text->data, (utf8proc_ssize_t)text->size, &character);
    if (size < 1) {
        character = -(int32_t)(uint8_t)text->data[0];
        size = 1;
    }
    *text = (kp_text){text->data + size, text->size - (size_t)size};
    return character < 0 ? character : utf8proc_tolower(character);
}

bool kp_names_alike(kp_text a, kp_text b) {
    a = kp_text_trim(a);
    b = kp_text_trim(b);
    while (a.size > 0 && b.size > 0) {
        if (take_lower(&a) != take_lower(&b)) {
            return false;
        }
    }
    return a.size == b.size;
}

kp_status kp_names_match(kp_text wanted, const char *const *names, size_t count, const char *place,
                         size_t *index, kp_error *error) {
    bool (*const tests[])(kp_text, kp_text) = {kp_text_equal, kp_names_alike};
    *index = KP_NO_NAME;
    for (size_t test = 0; test < KP_COUNT(tests) && *index == KP_NO_NAME; test++) {
        for (size_t at = 0; at < count; at++) {
            if (!tests[test](wanted, kp_text_of(names[at]))) {
                continue;
            }
            if (*index != KP_NO_NAME) {
                return KP_FAIL(error, KP_ERROR_USAGE,
                               "the field '%.*s' is ambiguous in %s: it could be '%s' (number %zu) "
                               "or '%s' (number %zu); %s",
                               (int)wanted.size, wanted.data, place, names[*index], *index + 1,
                               names[at], at + 1,
                               strcmp(names[*index], names[at]) == 0 ? "rename one of them"
                                                                     : "spell it exactly");
            }
            *index = at;
        }
    }
    return KP_OK;
}

kp_status kp_names_match_alone(const char *wanted, const char *const *names, size_t count,
                               const char *place, size_t *index, kp_error *error) {
    *index = KP_NO_NAME;
    for (size_t at = 0; at < count; at++) {
        if (!kp_names_alike(kp_text_of(wanted), kp_text_of(names[at]))) {
            continue;
        }
        if (*index != KP_NO_NAME) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the field '%s' is ambiguous in %s: a filter ignores case, so it could "
                           "be '%s' or '%s'; rename one of them",
                           wanted, place, names[*index], names[at]);
        }
        *index = at;
    }
    return KP_OK;
}

kp_status kp_names_match_head(kp_text *head, const char *const *names, size_t count,
                              const char *place, size_t *index, kp_error *error) {
    for (;;) {
        KP_TRY(kp_names_match(*head, names, count, place, index, error));
        const char *dot = memrchr(head->data, '.', head->size);
        if (*index != KP_NO_NAME || dot == NULL) {
            return KP_OK;
        }
        head->size = (size_t)(dot - head->data);
    }
}

void kp_names_explain(const char *wanted, const char *const *names, size_t count, const char *place,
                      kp_error *error) {
    kp_buffer advice = {0};
    const char *nearest = kp_nearest_name(wanted, names, count);
    if (nearest != NULL) {
        kp_buffer_printf(&advice, "; did you mean '%s'?", nearest);
    } else {
        kp_buffer_add(&advice, count > 0 ? "; the fields are " : "; it has none");
        kp_buffer_join(&advice, names, KP_MIN(count, (size_t)NAMES_LISTED));
        if (count > NAMES_LISTED) {
            kp_buffer_printf(&advice, " and %zu more", count - NAMES_LISTED);
        }
    }
    const char *text = kp_buffer_string(&advice);
    kp_error_set(error, KP_ERROR_USAGE, "there is no field '%s' in %s%s", wanted, place,
                 text != NULL ? text : "");
    kp_buffer_free(&advice);
}
