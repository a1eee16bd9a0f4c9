#include "source/names.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "base/vector.h"

#include <unicode/uchar.h>

enum { NAMES_LISTED = 30 };

/* Takes one character off the front, in lower case. A stray byte stands for itself. */
static int32_t take_lower(kp_text *text) {
    int32_t character = (uint8_t)text->data[0];
    if (character < 0x80) {
        *text = (kp_text){text->data + 1, text->size - 1};
        return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
    }
    const int32_t first = character;
    const size_t size = kp_decode_character(*text, &character);
    *text = (kp_text){text->data + size, text->size - size};
    return character < 0 ? -first : u_tolower(character);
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

static uint64_t hash_alike(kp_text name, uint64_t seed) {
    uint64_t hash = seed;
    for (name = kp_text_trim(name); name.size > 0;) {
        hash = (hash ^ (uint32_t)take_lower(&name)) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static const kp_collation alike_collation = {hash_alike, kp_names_alike};

typedef struct kp_indexed_name {
    size_t next[KP_LIKENESS_COUNT];
    size_t last[KP_LIKENESS_COUNT]; /* kept up only in the first of its kind */
} indexed_name;

bool kp_name_index_add(kp_name_index *index, kp_text name) {
    index->firsts[KP_NAME_ALIKE].collation = &alike_collation;
    const size_t at = index->names.count;
    size_t *firsts[] = {kp_text_index_at(&index->firsts[KP_NAME_EXACT], name),
                        kp_text_index_at(&index->firsts[KP_NAME_ALIKE], name)};
    if (firsts[0] == NULL || firsts[1] == NULL ||
        !KP_PUSH(index->names, (indexed_name){{KP_NO_NAME, KP_NO_NAME}, {at, at}})) {
        return false;
    }
    for (size_t likeness = 0; likeness < KP_LIKENESS_COUNT; likeness++) {
        if (*firsts[likeness] == KP_NO_NAME) {
            *firsts[likeness] = at;
        } else {
            size_t *last = &index->names.items[*firsts[likeness]].last[likeness];
            index->names.items[*last].next[likeness] = at;
            *last = at;
        }
    }
    return true;
}

size_t kp_name_index_first(const kp_name_index *index, kp_text wanted, kp_likeness likeness) {
    return kp_text_index_find(&index->firsts[likeness], wanted);
}

size_t kp_name_index_next(const kp_name_index *index, size_t at, kp_likeness likeness) {
    return index->names.items[at].next[likeness];
}

void kp_name_index_free(kp_name_index *index) {
    free(index->names.items);
    kp_text_index_free(&index->firsts[KP_NAME_EXACT]);
    kp_text_index_free(&index->firsts[KP_NAME_ALIKE]);
    *index = (kp_name_index){0};
}

/* The first match after `previous`, which is a match itself or KP_NO_NAME. */
static size_t next_match(kp_names names, kp_text wanted, kp_likeness likeness, size_t previous) {
    if (names.index != NULL) {
        return previous == KP_NO_NAME ? kp_name_index_first(names.index, wanted, likeness)
                                      : kp_name_index_next(names.index, previous, likeness);
    }
    for (size_t at = previous == KP_NO_NAME ? 0 : previous + 1; at < names.count; at++) {
        if ((likeness == KP_NAME_EXACT ? kp_text_equal
                                       : kp_names_alike)(wanted, kp_text_of(names.items[at]))) {
            return at;
        }
    }
    return KP_NO_NAME;
}

kp_status kp_names_match(kp_names names, kp_text wanted, size_t *at, kp_error *error) {
    kp_likeness likeness = KP_NAME_EXACT;
    *at = next_match(names, wanted, likeness, KP_NO_NAME);
    if (*at == KP_NO_NAME) {
        likeness = KP_NAME_ALIKE;
        *at = next_match(names, wanted, likeness, KP_NO_NAME);
    }
    const size_t other = *at != KP_NO_NAME ? next_match(names, wanted, likeness, *at) : KP_NO_NAME;
    if (other == KP_NO_NAME) {
        return KP_OK;
    }
    const char *first = names.items[*at];
    const char *second = names.items[other];
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the field '%.*s' is ambiguous in %s: it could be '%s' (number %zu) or '%s' "
                   "(number %zu); %s",
                   (int)wanted.size, wanted.data, names.place, first, *at + 1, second, other + 1,
                   strcmp(first, second) == 0 ? "rename one of them" : "spell it exactly");
}

kp_status kp_names_match_head(kp_names names, kp_text *head, size_t *at, kp_error *error) {
    for (;;) {
        KP_TRY(kp_names_match(names, *head, at, error));
        const char *dot = memrchr(head->data, '.', head->size);
        if (*at != KP_NO_NAME || dot == NULL) {
            return KP_OK;
        }
        head->size = (size_t)(dot - head->data);
    }
}

kp_status kp_names_find_alone(kp_names names, const char *wanted, size_t *at, kp_error *error) {
    *at = next_match(names, kp_text_of(wanted), KP_NAME_ALIKE, KP_NO_NAME);
    if (*at == KP_NO_NAME) {
        return KP_FAIL_UNKNOWN_NAME(names, wanted, error);
    }
    const size_t other = next_match(names, kp_text_of(wanted), KP_NAME_ALIKE, *at);
    if (other == KP_NO_NAME) {
        return KP_OK;
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the field '%s' is ambiguous in %s: a filter ignores case, so it could be "
                   "'%s' or '%s'; rename one of them",
                   wanted, names.place, names.items[*at], names.items[other]);
}

void kp_names_explain(kp_names names, const char *wanted, kp_error *error) {
    kp_buffer advice = {0};
    const char *nearest = kp_nearest_name(wanted, names.items, names.count);
    if (nearest != NULL) {
        kp_buffer_printf(&advice, "; did you mean '%s'?", nearest);
    } else {
        kp_buffer_add(&advice, names.count > 0 ? "; the fields are " : "; it has none");
        kp_buffer_join(&advice, names.items, KP_MIN(names.count, (size_t)NAMES_LISTED));
        if (names.count > NAMES_LISTED) {
            kp_buffer_printf(&advice, " and %zu more", names.count - NAMES_LISTED);
        }
    }
    const char *text = kp_buffer_string(&advice);
    kp_error_set(error, KP_ERROR_USAGE, "there is no field '%s' in %s%s", wanted, names.place,
                 text != NULL ? text : "");
    kp_buffer_free(&advice);
}
