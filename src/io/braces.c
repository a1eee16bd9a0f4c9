#include "io/braces.h"

#include <limits.h>

enum { MOST_ALTERNATIVES = 10000 };

/* The first of `marks` that is neither escaped nor within braces that open here, or NULL. */
static const char *find_outer(const char *at, const char *marks) {
    for (size_t depth = 0; *at != '\0'; at += at[0] == '\\' && at[1] != '\0' ? 2 : 1) {
        if (depth == 0 && strchr(marks, *at) != NULL) {
            return at;
        }
        depth += *at == '{';
        depth -= *at == '}' && depth > 0;
    }
    return NULL;
}

kp_status kp_braces_expand(const char *pattern, kp_arena *arena, kp_paths *patterns,
                           kp_error *error) {
    const char *open = find_outer(pattern, "{");
    const char *close = open != NULL ? find_outer(open + 1, "}") : NULL;
    if (patterns->count == MOST_ALTERNATIVES || strlen(pattern) >= PATH_MAX) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a pattern may have 4,095 bytes, and its braces 10,000 alternatives; use * "
                       "or [0-9] in their place in %.200s",
                       pattern);
    }
    if (close == NULL) {
        KP_TRY_ALLOC(KP_PUSH(*patterns, pattern), error);
        return KP_OK;
    }
    for (const char *mark = open; mark != close;) {
        const char *choice = mark + 1;
        mark = find_outer(choice, ",}");
        const char *chosen = kp_arena_printf(arena, "%.*s%.*s%s", (int)(open - pattern), pattern,
                                             (int)(mark - choice), choice, close + 1);
        KP_TRY_ALLOC(chosen, error);
        KP_TRY(kp_braces_expand(chosen, arena, patterns, error));
    }
    return KP_OK;
}

const char *kp_literal_pattern(const char *path, kp_arena *arena) {
    kp_buffer pattern = {0};
    for (const char *at = path; *at != '\0'; at++) {
        kp_buffer_add(&pattern, strchr("*?[]{}\\", *at) != NULL ? "\\" : "");
        kp_buffer_add_byte(&pattern, *at);
    }
    return kp_arena_take(arena, &pattern);
}
