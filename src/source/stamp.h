/* A stamp stands for all that decides which rows a file gives: the version of its bytes, and what
 * its table makes of them. Files with equal stamps have equal values in the fields that were named,
 * under equal read options. */
#ifndef KP_SOURCE_STAMP_H
#define KP_SOURCE_STAMP_H

#include "source/source.h"

/* Zeroed for a file that has none. */
typedef struct kp_stamp {
    uint64_t halves[2];
} kp_stamp;

static inline bool kp_is_stamped(kp_stamp stamp) {
    return (stamp.halves[0] | stamp.halves[1]) != 0;
}

/* For a source that is about to open. It waits for the next tick of the clock that dates files,
 * since two changes within one tick look alike. */
void kp_stamps_prepare(kp_source *source);

/* Of an open source that has the method `stamp`. A pipe has none, nor has a file on the web, or one
 * that has changed since kp_stamps_prepare. False when out of memory. */
KP_MUST_CHECK bool kp_stamp_file(kp_source *source, size_t file, kp_fields fields,
                                 kp_buffer *scratch, kp_stamp *stamp);

/* These add to what a stamp is made of, such that no two sequences of calls add the same. */
void kp_stamp_add_number(kp_buffer *out, uint64_t number);
void kp_stamp_add_text(kp_buffer *out, kp_text text);
void kp_stamp_add_string(kp_buffer *out, const char *string); /* may be NULL */
void kp_stamp_add_type(kp_buffer *out, const kp_type *type);  /* likewise */
void kp_stamp_add_value(kp_buffer *out, const kp_type *type, kp_value value);

kp_stamp kp_stamp_of(const kp_buffer *made);

#endif
