#include "formats/json/text.h"

#include "source/names.h"

#include <stdlib.h>
#include <utf8proc.h>

static int32_t hex_at(const char *at) {
    return (int32_t)strtol((const char[]){at[0], at[1], at[2], at[3], '\0'}, NULL, 16);
}

/* Adds the character of the \u escape at `at`, or of two that are a pair, and returns their end. */
static const char *add_code_point(kp_buffer *out, const char *at) {
    enum { ESCAPE_SIZE = 6 };
    int32_t character = hex_at(at + 2);
    if (character >= 0xd800 && character < 0xdc00) {
        at += ESCAPE_SIZE;
        character = 0x10000 + (character - 0xd800) * 0x400 + hex_at(at + 2) - 0xdc00;
    }
    uint8_t bytes[4];
    kp_buffer_append(out, bytes, (size_t)utf8proc_encode_char(character, bytes));
    return at + ESCAPE_SIZE;
}

const char *kp_json_add_string(kp_buffer *out, const char *at) {
    static const char letters[] = "bfnrt";
    static const char meanings[] = "\b\f\n\r\t";
    for (at++; *at != '"';) {
        if (*at != '\\') {
            kp_buffer_add_byte(out, *at++);
        } else if (at[1] == 'u') {
            at = add_code_point(out, at);
        } else {
            const char *letter = strchr(letters, at[1]);
            kp_buffer_append(out, letter != NULL ? &meanings[letter - letters] : at + 1, 1);
            at += 2;
        }
    }
    return at + 1;
}

kp_text kp_json_content(kp_text value, kp_arena *arena) {
    if (value.data[0] != '"') {
        return value;
    }
    if (memchr(value.data, '\\', value.size) == NULL) {
        return (kp_text){value.data + 1, value.size - 2};
    }
    kp_buffer content = {0};
    kp_json_add_string(&content, value.data);
    const size_t size = content.size;
    return (kp_text){kp_arena_take(arena, &content), size};
}

static bool is_filler(char byte) {
    return (unsigned char)byte <= ' ' || byte == ',' || byte == ':';
}

static bool opens(char byte) {
    return byte == '[' || byte == '{';
}

static bool closes(char byte) {
    return byte == ']' || byte == '}';
}

static const char *skip_filler(const char *at) {
    while (is_filler(*at)) {
        at++;
    }
    return at;
}

static const char *skip_string(const char *at) {
    for (size_t escapes = 1; escapes % 2 == 1;) {
        at = rawmemchr(at + 1, '"');
        for (escapes = 0; *(at - 1 - escapes) == '\\';) {
            escapes++;
        }
    }
    return at + 1;
}

static inline kp_text value_at(const char *start) {
    const char *at = start;
    if (*at == '"') {
        at = skip_string(at);
    } else if (opens(*at)) {
        int64_t depth = 0;
        do {
            depth += opens(*at) - closes(*at);
            at = *at == '"' ? skip_string(at) : at + 1;
        } while (depth > 0);
    } else {
        while (!is_filler(*at) && !closes(*at)) {
            at++;
        }
    }
    return (kp_text){start, (size_t)(at - start)};
}

bool kp_json_next(kp_json_walk *walk) {
    const bool is_first = walk->value.data == NULL;
    const bool has_names = is_first ? *walk->at == '{' : walk->name.data != NULL;
    const char *at = skip_filler(walk->at + is_first);
    if (closes(*at)) {
        return false;
    }
    if (has_names) {
        walk->name = value_at(at);
        at = skip_filler(at + walk->name.size);
    }
    walk->value = value_at(at);
    walk->at = at + walk->value.size;
    return true;
}

static kp_status refuse_variant(kp_text object, kp_text wanted, kp_arena *arena, kp_error *error) {
    for (kp_json_walk walk = {.at = object.data}; kp_json_next(&walk);) {
        const kp_text name = kp_json_content(walk.name, arena);
        KP_TRY_ALLOC(name.data, error);
        if (kp_names_alike(name, wanted)) {
            return KP_FAIL(
                error, KP_ERROR_DATA,
                "this record has '%.*s' where others have '%.*s'; spell the name in one way",
                (int)name.size, name.data, (int)wanted.size, wanted.data);
        }
    }
    return KP_OK;
}

kp_status kp_json_refuse_repeat(kp_text name, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "the member '%.*s' occurs twice; keep one", (int)name.size,
                   name.data);
}

kp_status kp_json_follow(kp_text record, const kp_json_path *path, kp_arena *arena, kp_text *value,
                         kp_error *error) {
    kp_text holder = record;
    if (path->parent != NULL) {
        KP_TRY(kp_json_follow(record, path->parent, arena, &holder, error));
    }
    *value = (kp_text){0};
    if (holder.data == NULL || holder.data[0] != '{') {
        return KP_OK;
    }
    for (kp_json_walk walk = {.at = holder.data}; kp_json_next(&walk);) {
        /* Quotes and escapes only make a name longer. */
        if (walk.name.size < path->name.size + 2) {
            continue;
        }
        const kp_text name = kp_json_content(walk.name, arena);
        KP_TRY_ALLOC(name.data, error);
        if (kp_text_equal(name, path->name)) {
            if (value->data != NULL) {
                return kp_json_refuse_repeat(name, error);
            }
            *value = walk.value;
        }
    }
    return value->data != NULL ? KP_OK : refuse_variant(holder, path->name, arena, error);
}
