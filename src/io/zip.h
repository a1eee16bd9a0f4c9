/* The files in a zip archive, each as a stream.
 *
 * Call order: open; start, read and finish any of its entries, several at once if need be; close.
 * An archive and its streams are for one thread at a time. Other threads may open the input too. */
#ifndef KP_IO_ZIP_H
#define KP_IO_ZIP_H

#include "io/decompress.h"
#include "io/input.h"

typedef struct kp_zip kp_zip;

typedef struct kp_zip_entry {
    const char *name; /* its whole path, in UTF-8, with '/' between folders */
    uint64_t size;    /* unpacked; its stream gives exactly so many bytes, or fails */
    uint64_t index;   /* in the archive's own order */
} kp_zip_entry;

typedef struct kp_zip_entries {
    const kp_zip_entry *items; /* by name, as strcmp orders them; folders are left out */
    size_t count;
} kp_zip_entries;

/* Borrows the input. Two entries of one name are an error. */
KP_MUST_CHECK kp_status kp_zip_open(const kp_input *input, kp_zip **zip, kp_error *error);

/* They live as long as the archive. */
kp_zip_entries kp_zip_list(const kp_zip *zip);

/* NULL when there is none. */
const kp_zip_entry *kp_zip_find(const kp_zip *zip, const char *name);

/* The checksum is compared at the end, so trust no bytes until a read has given none. */
KP_MUST_CHECK kp_status kp_zip_start(kp_zip *zip, const kp_zip_entry *entry, kp_stream *stream,
                                     kp_error *error);

/* Accepts a zeroed stream, which is what a failed start leaves. */
void kp_zip_finish(kp_stream stream);

/* Accepts NULL. */
void kp_zip_close(kp_zip *zip);

#endif
