#include "io/spool.h"

#include "base/temp_file.h"
#include "base/vector.h"
#include "io/appender.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 128 * 1024, MOST_SWELLING = 100 };

typedef struct transfer {
    kp_spool *spool;
    kp_decompressor *input;
    kp_appender *output;
    const char *name;
    const char *encoding;
    iconv_t converter; /* only with an encoding */
    uint64_t bytes_read;
    uint64_t line_size; /* at least, of the line so far */
    uint64_t start;     /* in the spool */
    uint64_t next_look;
    size_t pending; /* bytes of `raw` not yet passed on */
    char raw[PIECE_SIZE];
} transfer;

static kp_status fail_to_copy(const kp_spool *spool, const char *name, kp_error *error) {
    return KP_FAIL_ERRNO(
        error, "can't copy %s to a temporary file in %s (--temp-dir names another folder)", name,
        spool->folder);
}

static bool open_spool(kp_spool *spool) {
    if (spool->descriptor < 0) {
        spool->descriptor = kp_temp_file_open(spool->folder);
    }
    return spool->descriptor >= 0;
}

kp_status kp_spool_append(kp_spool *spool, const char *bytes, size_t size, const char *name,
                          kp_error *error) {
    if (!open_spool(spool) || !kp_write_all(spool->descriptor, bytes, size)) {
        return fail_to_copy(spool, name, error);
    }
    spool->size += size;
    return KP_OK;
}

/* Those that were put in the output's room. */
static kp_status add_bytes(transfer *copy, size_t size, kp_error *error) {
    copy->spool->size += size;
    return kp_appender_add(copy->output, size) ? KP_OK
                                               : fail_to_copy(copy->spool, copy->name, error);
}

static kp_status flush(const transfer *copy, kp_error *error) {
    return kp_appender_flush(copy->output) ? KP_OK : fail_to_copy(copy->spool, copy->name, error);
}

static kp_status misencoded(const transfer *copy, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s is not valid %s at byte %" PRIu64 "; give its real encoding with --encoding",
                   copy->name, copy->encoding, copy->bytes_read - copy->pending + 1);
}

/* Leaves a character that the piece cuts pending. With nothing pending, flushes the converter. */
static kp_status convert(transfer *copy, kp_error *error) {
    char *in = copy->raw;
    char **from = copy->pending > 0 ? &in : NULL;
    for (int cause = E2BIG; cause == E2BIG;) {
        size_t capacity = 0;
        char *const room = kp_appender_room(copy->output, &capacity);
        char *out = room;
        cause =
            iconv(copy->converter, from, &copy->pending, &out, &capacity) == (size_t)-1 ? errno : 0;
        if (cause == EILSEQ) {
            return misencoded(copy, error);
        }
        KP_TRY(add_bytes(copy, (size_t)(out - room), error));
    }
    memmove(copy->raw, in, copy->pending);
    return KP_OK;
}

static kp_status vet(transfer *copy, kp_error *error) {
    const kp_spool_vet *own = &copy->spool->vet;
    const uint64_t size = copy->spool->size - copy->start;
    if (own->look == NULL || size < copy->next_look ||
        (copy->line_size < own->size / 2 &&
         size / MOST_SWELLING < kp_decompressor_taken(copy->input))) {
        return KP_OK;
    }
    copy->next_look = 2 * size;
    KP_TRY(flush(copy, error));
    return own->look(own->context, error);
}

static kp_status copy_all(transfer *copy, kp_error *error) {
    for (;;) {
        size_t got = 0;
        size_t capacity = sizeof copy->raw - copy->pending;
        char *const fresh = copy->encoding != NULL ? copy->raw + copy->pending
                                                   : kp_appender_room(copy->output, &capacity);
        KP_TRY(kp_decompressor_read(copy->input, fresh, KP_MIN(capacity, (size_t)PIECE_SIZE), &got,
                                    error));
        if (got == 0 && copy->pending > 0) {
            return misencoded(copy, error);
        }
        copy->bytes_read += got;
        const bool ends_line = memchr(fresh, '\n', got) != NULL || memchr(fresh, '\r', got) != NULL;
        copy->line_size = ends_line ? 0 : copy->line_size + got;
        if (copy->encoding != NULL) {
            copy->pending += got;
            KP_TRY(convert(copy, error));
        } else {
            KP_TRY(add_bytes(copy, got, error));
        }
        if (got == 0) {
            return KP_OK;
        }
        KP_TRY(vet(copy, error));
    }
}

static kp_status convert_all(transfer *copy, kp_error *error) {
    copy->converter = iconv_open("UTF-8", copy->encoding);
    if ((intptr_t)copy->converter == -1) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the encoding '%s' is unknown; `iconv --list` shows the names that "
                       "--encoding takes, such as latin1, windows-1252 and utf-16",
                       copy->encoding);
    }
    const kp_status status = copy_all(copy, error);
    iconv_close(copy->converter);
    return status;
}

kp_status kp_spool_add(kp_spool *spool, kp_stream input, const char *name, const char *encoding,
                       kp_error *error) {
    if (!open_spool(spool)) {
        return fail_to_copy(spool, name, error);
    }
    transfer *copy = calloc(1, sizeof *copy);
    KP_TRY_ALLOC(copy, error);
    copy->spool = spool;
    copy->start = spool->size;
    copy->next_look = spool->vet.size;
    copy->input = kp_decompressor_new(input, name, spool->memory_limit);
    copy->name = name;
    copy->encoding = encoding;
    copy->output = kp_appender_new(spool->descriptor, spool->may_use_thread);
    kp_status status = copy->input == NULL || copy->output == NULL ? KP_FAIL_MEMORY(error)
                       : encoding != NULL                          ? convert_all(copy, error)
                                                                   : copy_all(copy, error);
    /* Even after a failure, the file must have the spool's size. */
    if (copy->output != NULL && !kp_appender_flush(copy->output)) {
        status = fail_to_copy(spool, name, error);
    }
    kp_appender_free(copy->output);
    kp_decompressor_free(copy->input);
    free(copy);
    return status;
}

typedef struct open_file {
    int descriptor;
    kp_text taken;
    const char *name;
} open_file;

static kp_status read_file(void *context, char *bytes, size_t capacity, size_t *got,
                           kp_error *error) {
    open_file *file = context;
    if (file->taken.size > 0) {
        *got = KP_MIN(capacity, file->taken.size);
        memcpy(bytes, file->taken.data, *got);
        file->taken = (kp_text){file->taken.data + *got, file->taken.size - *got};
        return KP_OK;
    }
    const ssize_t size = TEMP_FAILURE_RETRY(read(file->descriptor, bytes, capacity));
    if (size < 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", file->name);
    }
    *got = (size_t)size;
    return KP_OK;
}

kp_status kp_spool_add_file(kp_spool *spool, int input, kp_text taken, const char *name,
                            const char *encoding, kp_error *error) {
    struct stat before;
    struct stat after;
    const bool is_plain = fstat(input, &before) == 0 && S_ISREG(before.st_mode);
    KP_TRY(kp_spool_add(spool, (kp_stream){read_file, &(open_file){input, taken, name}}, name,
                        encoding, error));
    if (is_plain && fstat(input, &after) == 0 &&
        (after.st_size != before.st_size || !kp_is_same_time(after.st_mtim, before.st_mtim))) {
        return KP_FAIL_CHANGED(error, name);
    }
    return KP_OK;
}

void kp_spool_close(kp_spool *spool) {
    if (spool->descriptor >= 0) {
        close(spool->descriptor);
    }
    spool->descriptor = -1;
}
