#include "base/temp_file.h"

#include "base/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *kp_temp_folder(const char *chosen) {
    const char *usual = kp_variable("TMPDIR");
    return chosen != NULL ? chosen : usual != NULL ? usual : "/tmp";
}

int kp_temp_file_open(const char *folder) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/keyproof-XXXXXX", folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        (void)unlink(path);
    }
    return descriptor;
}

bool kp_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}
