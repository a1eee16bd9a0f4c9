/* What the binding needs beside the public API. */
#include "base/memory.h"
#include "model/key_list.h"

#include <keyproof/keyproof.h>
#include <stdatomic.h>

/* The progress callback. One in Python would have the library's threads wait for the GIL. */
KP_API bool kp_python_goes_on(void *is_cancelled, const char *step, double fraction) {
    (void)step;
    (void)fraction;
    return !atomic_load((atomic_bool *)is_cancelled);
}

/* A keyword's text is read by the code that reads the flag's. */
KP_API bool kp_python_parse_size(const char *text, size_t *bytes) {
    return kp_parse_size(text, bytes);
}

/* Likewise. Each part is written with a zero byte after it. */
KP_API kp_status kp_python_split_key(const char *key, FILE *stream, kp_error *error) {
    kp_arena arena = {0};
    kp_strings parts = {0};
    kp_status status = kp_split_key(kp_text_of(key), &arena, &parts, error);
    for (size_t index = 0; status == KP_OK && index < parts.count; index++) {
        if (fwrite(parts.items[index], strlen(parts.items[index]) + 1, 1, stream) != 1) {
            status = KP_FAIL_MEMORY(error);
        }
    }
    kp_arena_free(&arena);
    return status == KP_OK && fflush(stream) != 0 ? KP_FAIL_MEMORY(error) : status;
}
