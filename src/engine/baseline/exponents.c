#include "engine/baseline/exponents.h"

#include "formats/json/values.h"

enum { LEAST_DIGITS = 22 }; /* of a double that DuckDB writes with an exponent */

/* Writes the key with all the digits of its integers, and tells whether that changed it. */
static bool spell_out(kp_text key, kp_buffer *out) {
    out->size = 0;
    for (size_t start = 0; start < key.size;) {
        const char *quote = memchr(key.data + start, '"', key.size - start);
        const kp_text word = {key.data + start, quote != NULL ? (size_t)(quote - key.data) - start
                                                              : key.size - start};
        const size_t before = out->size;
        if (memchr(word.data, 'e', word.size) == NULL || !kp_json_add_integer(out, word) ||
            out->size - before < LEAST_DIGITS) {
            out->size = before;
            kp_buffer_append(out, word.data, word.size);
        }
        kp_buffer_append(out, "\"", quote != NULL);
        start += word.size + 1;
    }
    return !kp_text_equal(kp_buffer_text(out), key);
}

static bool add_line(kp_exponents *exponents, const kp_baseline_cursor *line) {
    if (!spell_out(kp_buffer_text(&line->key), &exponents->key)) {
        return true;
    }
    const kp_text key = {kp_arena_text(&exponents->arena, kp_buffer_text(&exponents->key)),
                         exponents->key.size};
    size_t *copies = key.data != NULL ? kp_text_index_at(&exponents->copies, key) : NULL;
    if (copies != NULL) {
        *copies = (*copies != KP_NOT_INDEXED ? *copies : 0) + line->count;
    }
    return copies != NULL && !exponents->key.failed;
}

kp_status kp_exponents_gather(kp_exponents *exponents, const kp_baseline_entry *entry,
                              kp_error *error) {
    kp_baseline_cursor line = {.entry = entry};
    kp_status status = kp_baseline_next(&line, error);
    while (status == KP_OK && line.count > 0) {
        status =
            add_line(exponents, &line) ? kp_baseline_next(&line, error) : KP_FAIL_MEMORY(error);
    }
    kp_buffer_free(&line.key);
    return status;
}

bool kp_exponents_allow(kp_exponents *exponents, kp_text key, uint64_t count, uint64_t *known) {
    if (exponents->copies.count == 0) {
        return true;
    }
    const bool has_exponent = spell_out(key, &exponents->key);
    const kp_text spelt = kp_buffer_text(&exponents->key);
    if (kp_text_index_find(&exponents->copies, spelt) == KP_NOT_INDEXED ||
        (has_exponent && *known == 0)) {
        return !exponents->key.failed;
    }
    size_t *left = kp_text_index_at(&exponents->copies, spelt);
    if (left == NULL) {
        return false;
    }
    const uint64_t own = has_exponent ? 0 : KP_MIN(*known, count);
    const uint64_t taken = KP_MIN(*left, (has_exponent ? KP_MIN(*known, count) : count - own));
    *left -= taken;
    *known = own + taken;
    return true;
}

void kp_exponents_free(kp_exponents *exponents) {
    kp_text_index_free(&exponents->copies);
    kp_arena_free(&exponents->arena);
    kp_buffer_free(&exponents->key);
}
