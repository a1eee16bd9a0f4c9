#include "io/file_text.h"

enum { READ_SIZE = 16 << 10 };

static kp_status read_stream(FILE *stream, const char *path, size_t most_mb, kp_buffer *text,
                             kp_error *error) {
    while (!feof(stream)) {
        KP_TRY_ALLOC(kp_buffer_reserve(text, READ_SIZE), error);
        text->size += fread(text->data + text->size, 1, READ_SIZE, stream);
        if (ferror(stream)) {
            return KP_FAIL_ERRNO(error, "can't read %s", path);
        }
        if (most_mb > 0 && text->size > most_mb << 20) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s is over %zu MB, too large for a file of checks; split it, or keep "
                           "data apart from checks",
                           path, most_mb);
        }
    }
    return KP_OK;
}

kp_status kp_file_text(const char *path, size_t most_mb, kp_arena *arena, kp_text *text,
                       kp_error *error) {
    FILE *stream = fopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "rbe");
    if (stream == NULL) {
        return KP_FAIL_ERRNO(error, "can't read %s", path);
    }
    kp_buffer read = {0};
    const kp_status status = read_stream(stream, path, most_mb, &read, error);
    (void)fclose(stream);
    text->size = read.size;
    text->data = kp_arena_take(arena, &read);
    KP_TRY(status);
    KP_TRY_ALLOC(text->data, error);
    return KP_OK;
}
