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
    kp_text text;
    size_t next[KP_LIKENESS_COUNT];
    size_t last[KP_LIKENESS_COUNT]; /* kept up only in the first of its kind */
} indexed_name;

bool kp_name_index_add(kp_name_index *index, kp_text name) {
    index->firsts[KP_NAME_ALIKE].collation = &alike_collation;
    const size_t at = index->names.count;
    size_t *firsts[] = {kp_text_index_at(&index->firsts[KP_NAME_EXACT], name),
                        kp_text_index_at(&index->firsts[KP_NAME_ALIKE], name)};
    if (firsts[0] == NULL || firsts[1] == NULL ||
        !KP_PUSH(index->names, (indexed_name){name, {KP_NO_NAME, KP_NO_NAME}, {at, at}})) {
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

bool kp_name_index_extend(kp_name_index *index, const char *const *names, size_t count) {
    while (index->names.count < count) {
        if (!kp_name_index_add(index, kp_text_of(names[index->names.count]))) {
            return false;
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

/* Names in an index, or else in an array. */
typedef struct name_list {
    const kp_name_index *index;
    const char *const *names;
    size_t count;
} name_list;

static kp_text name_at(name_list list, size_t at) {
    return list.index != NULL ? list.index->names.items[at].text : kp_text_of(list.names[at]);
}

/* The first match after `previous`, which is a match itself or KP_NO_NAME. */
static size_t next_match(name_list list, kp_text wanted, kp_likeness likeness, size_t previous) {
    if (list.index != NULL) {
        return previous == KP_NO_NAME ? kp_name_index_first(list.index, wanted, likeness)
                                      : kp_name_index_next(list.index, previous, likeness);
    }
    for (size_t at = previous == KP_NO_NAME ? 0 : previous + 1; at < list.count; at++) {
        if ((likeness == KP_NAME_EXACT ? kp_text_equal : kp_names_alike)(wanted,
                                                                         name_at(list, at))) {
            return at;
        }
    }
    return KP_NO_NAME;
}

static kp_status match(name_list list, kp_text wanted, const char *place, size_t *at,
                       kp_error *error) {
    kp_likeness likeness = KP_NAME_EXACT;
    *at = next_match(list, wanted, likeness, KP_NO_NAME);
    if (*at == KP_NO_NAME) {
        likeness = KP_NAME_ALIKE;
        *at = next_match(list, wanted, likeness, KP_NO_NAME);
    }
    const size_t other = *at != KP_NO_NAME ? next_match(list, wanted, likeness, *at) : KP_NO_NAME;
    if (other == KP_NO_NAME) {
        return KP_OK;
    }
    const kp_text first = name_at(list, *at);
    const kp_text second = name_at(list, other);
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the field '%.*s' is ambiguous in %s: it could be '%.*s' (number %zu) or '%.*s' "
                   "(number %zu); %s",
                   (int)wanted.size, wanted.data, place, (int)first.size, first.data, *at + 1,
                   (int)second.size, second.data, other + 1,
                   kp_text_equal(first, second) ? "rename one of them" : "spell it exactly");
}

static kp_status match_alone(name_list list, const char *wanted, const char *place, size_t *at,
                             kp_error *error) {
    *at = next_match(list, kp_text_of(wanted), KP_NAME_ALIKE, KP_NO_NAME);
    const size_t other =
        *at != KP_NO_NAME ? next_match(list, kp_text_of(wanted), KP_NAME_ALIKE, *at) : KP_NO_NAME;
    if (other == KP_NO_NAME) {
        return KP_OK;
    }
    const kp_text first = name_at(list, *at);
    const kp_text second = name_at(list, other);
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the field '%s' is ambiguous in %s: a filter ignores case, so it could be "
                   "'%.*s' or '%.*s'; rename one of them",
                   wanted, place, (int)first.size, first.data, (int)second.size, second.data);
}

static kp_status match_head(name_list list, kp_text *head, const char *place, size_t *at,
                            kp_error *error) {
    for (;;) {
        KP_TRY(match(list, *head, place, at, error));
        const char *dot = memrchr(head->data, '.', head->size);
        if (*at != KP_NO_NAME || dot == NULL) {
            return KP_OK;
        }
        head->size = (size_t)(dot - head->data);
    }
}

kp_status kp_names_match(kp_text wanted, const char *const *names, size_t count, const char *place,
                         size_t *index, kp_error *error) {
    return match((name_list){NULL, names, count}, wanted, place, index, error);
}

kp_status kp_names_match_alone(const char *wanted, const char *const *names, size_t count,
                               const char *place, size_t *index, kp_error *error) {
    return match_alone((name_list){NULL, names, count}, wanted, place, index, error);
}

kp_status kp_names_match_head(kp_text *head, const char *const *names, size_t count,
                              const char *place, size_t *index, kp_error *error) {
    return match_head((name_list){NULL, names, count}, head, place, index, error);
}

kp_status kp_name_index_match(const kp_name_index *index, kp_text wanted, const char *place,
                              size_t *at, kp_error *error) {
    return match((name_list){.index = index}, wanted, place, at, error);
}

kp_status kp_name_index_match_alone(const kp_name_index *index, const char *wanted,
                                    const char *place, size_t *at, kp_error *error) {
    return match_alone((name_list){.index = index}, wanted, place, at, error);
}

kp_status kp_name_index_match_head(const kp_name_index *index, kp_text *head, const char *place,
                                   size_t *at, kp_error *error) {
    return match_head((name_list){.index = index}, head, place, at, error);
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
