#include "model/key_list.h"

#include <ctype.h>
#include <strings.h>

/* The apostrophe of owner's, and the inches of 3", open nothing. */
static bool opens_quote(kp_text text, size_t at, size_t depth) {
    const char byte = text.data[at];
    return (byte == '`' || byte == '\'' || byte == '"') &&
           (depth > 0 || at == 0 || !isalnum((unsigned char)text.data[at - 1]));
}

/* The text's size when it is not closed. */
static size_t closing_quote(kp_text text, size_t start) {
    size_t at = start + 1;
    while (at < text.size && text.data[at] != text.data[start]) {
        at += text.data[at] == '\\' && text.data[start] != '`' && at + 1 < text.size ? 2 : 1;
    }
    return at;
}

size_t kp_find_outside_brackets(kp_text text, char sign) {
    size_t depth = 0;
    size_t at = 0;
    for (; at < text.size; at++) {
        const char byte = text.data[at];
        if (byte == sign && depth == 0) {
            return at;
        }
        depth += byte == '(' || byte == '[';
        depth -= depth > 0 && (byte == ')' || byte == ']');
        at = opens_quote(text, at, depth) ? closing_quote(text, at) : at;
    }
    const char *first = depth > 0 || at > text.size ? memchr(text.data, sign, text.size) : NULL;
    return first != NULL ? (size_t)(first - text.data) : text.size;
}

/* Within backticks, two stand for one. */
static kp_status take_part(kp_text written, kp_arena *arena, const char **part, kp_error *error) {
    char *name = kp_arena_text(arena, written);
    KP_TRY_ALLOC(name, error);
    *part = name;
    size_t size = written.size;
    if (size > 0 && written.data[0] == '`') {
        size_t at = 1;
        for (size = 0; at < written.size && (written.data[at] != '`' ||
                                             (at + 1 < written.size && written.data[++at] == '`'));
             at++) {
            name[size++] = written.data[at];
        }
        if (at == written.size) {
            return KP_FAIL(error, KP_ERROR_USAGE, "a backtick is not closed");
        }
        if (written.data[at] != '`') {
            memcpy(name, written.data, size = written.size);
        }
        name[size] = '\0';
    }
    return size > 0 ? KP_OK
                    : KP_FAIL(error, KP_ERROR_USAGE, "a name is empty; write a list as a,b");
}

kp_status kp_split_key(kp_text list, kp_arena *arena, kp_strings *parts, kp_error *error) {
    size_t most = 1;
    for (size_t at = 0; at < list.size; at++) {
        most += list.data[at] == ',';
    }
    *parts = (kp_strings){KP_NEW(arena, const char *, most), 0};
    KP_TRY_ALLOC(parts->items, error);
    for (;;) {
        const size_t size = kp_find_outside_brackets(list, ',');
        KP_TRY(take_part(kp_text_trim((kp_text){list.data, size}), arena,
                         &parts->items[parts->count++], error));
        if (size == list.size) {
            return KP_OK;
        }
        list = (kp_text){list.data + size + 1, list.size - size - 1};
    }
}

bool kp_is_star(const char *part, kp_text *excepted) {
    static const char word[] = "except";
    *excepted = (kp_text){0};
    kp_text rest = kp_text_trim(kp_text_of(part));
    if (rest.size <= 1 || rest.data[0] != '*') {
        return rest.size == 1 && rest.data[0] == '*';
    }
    rest = kp_text_trim((kp_text){rest.data + 1, rest.size - 1});
    if (strncasecmp(rest.data, word, strlen(word)) != 0) {
        return false;
    }
    rest = kp_text_trim((kp_text){rest.data + strlen(word), rest.size - strlen(word)});
    if (rest.size < 2 || rest.data[0] != '(' || rest.data[rest.size - 1] != ')') {
        return false;
    }
    *excepted = (kp_text){rest.data + 1, rest.size - 2};
    return true;
}
