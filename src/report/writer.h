/* A report on its way to a stream. Formats append freely, and call kp_writer_drain often enough
 * that millions of groups never pile up in memory. */
#ifndef KP_REPORT_WRITER_H
#define KP_REPORT_WRITER_H

#include "model/result.h"

typedef struct kp_writer {
    kp_buffer pending;
    FILE *stream;    /* NULL in a draft, which keeps all of its text */
    int write_errno; /* of the first write that failed, or 0 */
    bool colour;
    bool whole_rows;
} kp_writer;

static inline void kp_put(kp_writer *writer, const char *string) {
    kp_buffer_add(&writer->pending, string);
}

enum { KP_MOST_DIGITS = 20 };

kp_text kp_digits_of(uint64_t number, char digits[KP_MOST_DIGITS]);
void kp_put_number(kp_writer *writer, uint64_t number);

/* Passes on what is pending, if that is enough to be worth a write. */
void kp_writer_drain(kp_writer *writer);

/* Writes the rest and frees the writer. `place` names the stream in an error. */
KP_MUST_CHECK kp_status kp_writer_finish(kp_writer *writer, const char *place, kp_error *error);

void kp_write_text(kp_writer *writer, const kp_report *report);
void kp_write_json(kp_writer *writer, const kp_report *report);
void kp_write_junit(kp_writer *writer, const kp_report *report);
void kp_write_html(kp_writer *writer, const kp_report *report);

#endif
