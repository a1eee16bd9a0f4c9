#include "report/writer.h"

#include <errno.h>

enum { WRITE_SIZE = 64 << 10 };

kp_text kp_digits_of(uint64_t number, char digits[KP_MOST_DIGITS]) {
    size_t start = KP_MOST_DIGITS;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return (kp_text){digits + start, KP_MOST_DIGITS - start};
}

void kp_put_number(kp_writer *writer, uint64_t number) {
    char digits[KP_MOST_DIGITS];
    const kp_text text = kp_digits_of(number, digits);
    kp_buffer_append(&writer->pending, text.data, text.size);
}

static void write_pending(kp_writer *writer) {
    const kp_text text = kp_buffer_text(&writer->pending);
    if (writer->write_errno == 0 && !writer->pending.failed) {
        errno = 0;
        if (fwrite(text.data, 1, text.size, writer->stream) != text.size ||
            fflush(writer->stream) != 0) {
            writer->write_errno = errno != 0 ? errno : EIO;
        }
    }
    writer->pending.size = 0;
}

void kp_writer_drain(kp_writer *writer) {
    if (writer->stream != NULL && writer->pending.size >= WRITE_SIZE) {
        write_pending(writer);
    }
}

kp_status kp_writer_finish(kp_writer *writer, const char *place, kp_error *error) {
    write_pending(writer);
    const bool had_memory = !writer->pending.failed;
    kp_buffer_free(&writer->pending);
    KP_TRY_ALLOC(had_memory, error);
    if (writer->write_errno != 0) {
        errno = writer->write_errno;
        return KP_FAIL_ERRNO(error, "can't write %s", place);
    }
    return KP_OK;
}
