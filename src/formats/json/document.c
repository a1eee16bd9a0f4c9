#include "formats/json/document.h"

enum { LONGEST_NAME = 64 << 10 };

static bool refuse(kp_walker *walk) {
    kp_walker_fail(walk, kp_walker_peek(walk) == KP_NO_BYTE
                             ? "the JSON is never closed; get the whole file if it was cut short"
                             : "this is not valid JSON; mend it");
    return false;
}

static void pass_string(kp_walker *walk) {
    for (walk->at++;; walk->at++) {
        const int byte = kp_walker_peek(walk);
        if (byte == KP_NO_BYTE || kp_is_line_break((char)byte)) {
            (void)refuse(walk);
            return;
        }
        if (byte == '"') {
            walk->at++;
            return;
        }
        walk->at += byte == '\\';
    }
}

static bool ends_scalar(int byte) {
    return byte == KP_NO_BYTE || kp_is_json_space((char)byte) || strchr(",:[]{}\"", byte) != NULL;
}

void kp_json_document_pass(kp_walker *walk) {
    const int first = kp_walker_pass_spaces(walk);
    if (first != '"' && first != '[' && first != '{') {
        (void)(ends_scalar(first) && refuse(walk));
        while (!ends_scalar(kp_walker_peek(walk))) {
            walk->at++;
        }
        return;
    }
    uint64_t depth = 0;
    do {
        const int byte = kp_walker_peek(walk);
        if (byte == KP_NO_BYTE) {
            (void)refuse(walk);
            return;
        }
        depth += (uint64_t)((byte == '[' || byte == '{') - (byte == ']' || byte == '}'));
        if (byte == '"') {
            pass_string(walk);
        } else if (kp_is_line_break((char)byte)) {
            kp_walker_step(walk);
        } else {
            walk->at++;
        }
    } while (depth > 0);
}

/* A malformed name only loses its quotes. */
static void unquote(kp_buffer *name) {
    const kp_text written = kp_buffer_text(name);
    kp_json_parser parser = {0};
    if (memchr(written.data, '\\', written.size) != NULL &&
        kp_json_parse(&parser, written) == KP_OK) {
        kp_buffer content = {0};
        kp_json_add_content(&content, written);
        kp_buffer_free(name);
        *name = content;
    } else if (name->size >= 2) {
        name->size -= 2;
        memmove(name->data, name->data + 1, name->size);
    }
    kp_json_parser_free(&parser);
}

static bool take_name(kp_walker *walk, kp_buffer *name) {
    if (kp_walker_pass_spaces(walk) != '"') {
        return refuse(walk);
    }
    const uint64_t start = walk->at;
    pass_string(walk);
    name->size = 0;
    kp_walker_copy(walk, start, KP_MIN(walk->at, start + LONGEST_NAME), name);
    unquote(name);
    if (name->failed) {
        walk->failure.status = KP_FAIL_MEMORY(&walk->failure);
    }
    if (kp_walker_pass_spaces(walk) != ':') {
        return refuse(walk);
    }
    walk->at++;
    return true;
}

bool kp_json_document_next(kp_walker *walk, kp_json_level *level) {
    const int before = kp_walker_pass_spaces(walk);
    if (level->closer == 0) {
        level->closer = before == '{' ? '}' : ']';
    } else if (before != ',' && before != level->closer) {
        return refuse(walk);
    }
    walk->at += before != level->closer;
    if (kp_walker_pass_spaces(walk) == level->closer) {
        walk->at++;
        return false;
    }
    level->count++;
    return (level->closer == ']' || take_name(walk, &level->name)) &&
           (kp_walker_pass_spaces(walk) != KP_NO_BYTE || refuse(walk));
}
