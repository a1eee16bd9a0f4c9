#include "base/spill.h"

#include "base/buffer.h"
#include "base/temp_file.h"
#include "base/workers.h"

#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10 };

typedef struct file {
    alignas(KP_CACHE_LINE) int descriptor;
    uint64_t size;
    kp_buffer pending;
} file;

struct kp_spill {
    const char *folder;
    size_t workers;
    atomic_int failure; /* an errno; after one, no offset can be trusted */
    atomic_size_t next_to_close;
    file files[];
};

kp_spill *kp_spill_new(const char *folder, size_t workers) {
    kp_spill *spill = kp_workers_alloc(1, sizeof *spill + workers * sizeof(file));
    if (spill != NULL) {
        spill->folder = folder;
        spill->workers = workers;
        for (size_t worker = 0; worker < workers; worker++) {
            spill->files[worker].descriptor = -1;
        }
    }
    return spill;
}

uint64_t kp_spill_offset(kp_budget budget) {
    const file *own = &budget.spill->files[budget.worker];
    return own->size + own->pending.size;
}

bool kp_spill_flush(kp_budget budget) {
    kp_spill *spill = budget.spill;
    file *own = &spill->files[budget.worker];
    if (own->descriptor < 0) {
        own->descriptor = kp_temp_file_open(spill->folder);
    }
    if (own->descriptor < 0 ||
        !kp_write_all(own->descriptor, own->pending.data, own->pending.size)) {
        spill->failure = errno;
    }
    own->size += own->pending.size;
    own->pending.size = 0;
    return spill->failure == 0 && !own->pending.failed;
}

bool kp_spill_write(kp_budget budget, const void *bytes, size_t size) {
    kp_buffer *pending = &budget.spill->files[budget.worker].pending;
    kp_buffer_append(pending, bytes, size);
    return pending->size < WRITE_SIZE ? !pending->failed : kp_spill_flush(budget);
}

bool kp_spill_read(kp_budget budget, uint64_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(budget.spill->files[budget.worker].descriptor,
                                  (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR)) {
            budget.spill->failure = got == 0 ? EIO : errno;
            return false;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

kp_status kp_spill_fail(const kp_spill *spill, kp_error *error) {
    errno = spill->failure;
    if (errno == 0) {
        return KP_FAIL_MEMORY(error);
    }
    return KP_FAIL_ERRNO(error,
                         "can't use a temporary file in %s for what exceeds the memory limit (name "
                         "another folder with --temp-dir, or raise --memory-limit)",
                         spill->folder);
}

static kp_status close_files(void *context, size_t worker, kp_error *error) {
    (void)worker, (void)error;
    kp_spill *spill = context;
    for (size_t index; (index = spill->next_to_close++) < spill->workers;) {
        if (spill->files[index].descriptor >= 0) {
            (void)close(spill->files[index].descriptor);
        }
        kp_buffer_free(&spill->files[index].pending);
    }
    return KP_OK;
}

void kp_spill_free(kp_spill *spill) {
    if (spill == NULL) {
        return;
    }
    /* Giving back the pages of a large file takes a good part of the time that writing them did. */
    size_t used = 0;
    for (size_t worker = 0; worker < spill->workers; worker++) {
        used += spill->files[worker].size > 0;
    }
    kp_error error;
    if (kp_workers_run(used, close_files, spill, &error) != KP_OK) {
        (void)close_files(spill, 0, &error);
    }
    free(spill);
}
