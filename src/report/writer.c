#include "report/writer.h"

#include <errno.h>

enum { WRITE_SIZE = 64 << 10 };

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
