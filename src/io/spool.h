/* Copies of streams, and of files that are packed or in another encoding. */
#ifndef KP_IO_SPOOL_H
#define KP_IO_SPOOL_H

#include "io/decompress.h"
#include "io/input.h"

/* A few bytes can unpack to a row that would fill the disk. So a copy that swells, or whose line
 * goes on, is looked into at `size`, and whenever it has doubled. A failure ends it. */
typedef struct kp_spool_vet {
    kp_status (*look)(void *context, kp_error *error); /* or NULL */
    void *context;
    uint64_t size;
} kp_spool_vet;

/* One private file, with no name, for the copies of all inputs that can't be read in place. */
typedef struct kp_spool {
    const char *folder;
    int descriptor; /* -1 until it is needed */
    uint64_t size;
    kp_spool_vet vet;
    size_t memory_limit; /* for unpacking */
    bool may_use_thread; /* to write, while the caller unpacks */
} kp_spool;

/* Appends all that is left in `input` to the spool, unpacked and as UTF-8. */
KP_MUST_CHECK kp_status kp_spool_add(kp_spool *spool, kp_stream input, const char *name,
                                     const char *encoding, kp_error *error);

/* Likewise from a descriptor, after the bytes that were `taken` from it. A file that changes
 * meanwhile is an error. */
KP_MUST_CHECK kp_status kp_spool_add_file(kp_spool *spool, int input, kp_text taken,
                                          const char *name, const char *encoding, kp_error *error);

/* Appends bytes of the file `name` as they are. */
KP_MUST_CHECK kp_status kp_spool_append(kp_spool *spool, const char *bytes, size_t size,
                                        const char *name, kp_error *error);

void kp_spool_close(kp_spool *spool);

/* What was appended since the spool had `start` bytes. The spool must stay where it is. */
static inline kp_input kp_spool_since(const kp_spool *spool, uint64_t start, const char *name) {
    return kp_input_of_part(&spool->descriptor, start, spool->size - start, name);
}

#endif
