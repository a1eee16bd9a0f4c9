#include "formats/workbook/plain_xml.h"

#include "base/error.h"
#include "base/utf8.h"

#include <stdlib.h>

enum { MOST_DEPTH = 8 };

/* What a byte may be part of, without a closer look. */
enum { STARTS_NAME = 1, IN_NAME = 2, IN_VALUE = 4, IN_TEXT = 8, IS_SPACE = 16 };

enum { SIGN = IN_VALUE | IN_TEXT, DIGIT = SIGN | IN_NAME, LETTER = DIGIT | STARTS_NAME };

__extension__ static const uint8_t uses[256] = {
    ['\t' ... '\n'] = IN_TEXT | IS_SPACE,
    ['\r'] = IS_SPACE,
    [' '] = SIGN | IS_SPACE,
    ['!'] = SIGN,
    ['"'] = IN_TEXT,
    ['#' ... '%'] = SIGN,
    ['\'' ... ','] = SIGN,
    ['-' ... '.'] = DIGIT,
    ['/'] = SIGN,
    ['0' ... ':'] = DIGIT,
    [';'] = SIGN,
    ['=' ... '@'] = SIGN,
    ['A' ... 'Z'] = LETTER,
    ['[' ... '\\'] = SIGN,
    [']'] = IN_VALUE,
    ['^'] = SIGN,
    ['_'] = LETTER,
    ['`'] = SIGN,
    ['a' ... 'z'] = LETTER,
    ['{' ... '~'] = SIGN,
};

typedef struct splitting {
    char *at;
    kp_token *next;
} splitting;

static inline bool is(char byte, int use) {
    return (uses[(unsigned char)byte] & use) != 0;
}

static inline char *pass(char *at, int use) {
    while (is(*at, use)) {
        at++;
    }
    return at;
}

static inline void add(splitting *job, char *end, kp_token_kind kind) {
    *job->next++ = (kp_token){job->at, (uint32_t)(end - job->at), kind};
    job->at = end;
}

static inline bool starts_with(const char *at, const kp_token *name) {
    size_t size = 0;
    while (size < name->size && at[size] == name->data[size]) {
        size++;
    }
    return size == name->size;
}

/* Those that XML allows, but for the controls. */
static bool is_character(int32_t code) {
    return (code >= ' ' && code < 0xd800) || (code >= 0xe000 && code < 0xfffe) ||
           (code >= 0x10000 && code <= 0x10ffff);
}

static char *split_reference(char *at, kp_token *token) {
    static const char *const names[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    static const char characters[] = "&<>\"'";
    for (size_t index = 0; index < KP_COUNT(names); index++) {
        const size_t size = strlen(names[index]);
        if (strncmp(at, names[index], size) == 0) {
            *token = (kp_token){at, (uint32_t)characters[index], KP_TOKEN_CHARACTER};
            return at + size;
        }
    }
    const size_t digits = at[1] == '#' ? strspn(at + 2, "0123456789") : 0;
    const int32_t code =
        digits > 0 && digits < 8 && at[2 + digits] == ';' ? (int32_t)strtol(at + 2, NULL, 10) : 0;
    *token = (kp_token){at, (uint32_t)code, KP_TOKEN_CHARACTER};
    return is_character(code) || code == '\n' ? at + 3 + digits : NULL;
}

/* Up to the next tag or reference. NULL for text that is not plain. */
static inline char *pass_text(char *at) {
    for (at = pass(at, IN_TEXT); *at != '<' && *at != '&'; at = pass(at, IN_TEXT)) {
        int32_t code = 0;
        if (at[0] == ']' && at[1] == ']' && at[2] == '>') {
            return NULL;
        }
        /* The zero at the end is part of no character, so nothing is read beyond it. */
        at += kp_decode_character((kp_text){at, U8_MAX_LENGTH}, &code);
        if (!is_character(code)) {
            return NULL;
        }
    }
    return at;
}

static inline bool split_text(splitting *job) {
    while (*job->at != '<') {
        char *end = *job->at == '&' ? split_reference(job->at, job->next) : pass_text(job->at);
        if (end == NULL) {
            return false;
        }
        if (*job->at == '&') {
            job->next++;
            job->at = end;
        } else {
            add(job, end, KP_TOKEN_TEXT);
        }
    }
    return true;
}

static inline bool split_attribute(splitting *job, const kp_token *first) {
    const kp_token *name = job->next;
    add(job, pass(job->at, IN_NAME), KP_TOKEN_ATTRIBUTE);
    if (job->at[0] != '=' || job->at[1] != '"' ||
        name - first == 2 * (ptrdiff_t)KP_MOST_PLAIN_ATTRIBUTES) {
        return false;
    }
    for (const kp_token *other = first; other < name; other += 2) {
        if (other->size == name->size && starts_with(name->data, other)) {
            return false;
        }
    }
    job->at += 2;
    add(job, pass(job->at, IN_VALUE), KP_TOKEN_ATTRIBUTE);
    return *job->at++ == '"';
}

/* From after its '<', to its '>' or "/>". */
static inline bool split_start(splitting *job) {
    if (!is(*job->at, STARTS_NAME)) {
        return false;
    }
    add(job, pass(job->at, IN_NAME), KP_TOKEN_START);
    for (const kp_token *first = job->next; is(*job->at, IS_SPACE);) {
        job->at = pass(job->at, IS_SPACE);
        if (is(*job->at, STARTS_NAME) && !split_attribute(job, first)) {
            return false;
        }
    }
    return job->at[*job->at == '/'] == '>';
}

char *kp_plain_xml_split(char *bytes, kp_token *tokens, size_t *count) {
    splitting job = {pass(bytes, IS_SPACE), tokens};
    const kp_token *open[MOST_DEPTH];
    size_t depth = 0;
    while (*job.at++ == '<') {
        if (*job.at == '/') {
            const kp_token *name = depth > 0 ? open[--depth] : NULL;
            if (name == NULL || !starts_with(++job.at, name) || job.at[name->size] != '>') {
                return NULL;
            }
            add(&job, job.at + name->size + 1, KP_TOKEN_END);
        } else {
            const kp_token *name = job.next;
            if (depth == MOST_DEPTH || !split_start(&job)) {
                return NULL;
            }
            if (*job.at == '/') {
                add(&job, job.at + 2, KP_TOKEN_END);
            } else {
                open[depth++] = name;
                job.at++;
            }
        }
        if (depth == 0) {
            *count = (size_t)(job.next - tokens);
            return job.at;
        }
        if (!split_text(&job)) {
            return NULL;
        }
    }
    return NULL;
}
