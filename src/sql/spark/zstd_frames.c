#include "sql/spark/zstd_frames.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

static bool has_whole_frames(const char *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        const size_t frame = ZSTD_findFrameCompressedSize(bytes + at, size - at);
        if (ZSTD_isError(frame)) {
            return false;
        }
        at += frame;
    }
    return true;
}

static kp_status verify_open_file(int file, const char *name, kp_error *error) {
    struct stat facts;
    if (fstat(file, &facts) != 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", name);
    }
    const size_t size = (size_t)facts.st_size;
    if (size == 0) {
        return KP_OK;
    }
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) {
        return KP_FAIL_ERRNO(error, "can't read %s", name);
    }
    (void)madvise(bytes, size, MADV_RANDOM); /* only the blocks' headers are read */
    const bool is_whole = has_whole_frames(bytes, size);
    (void)munmap(bytes, size);
    return is_whole ? KP_OK
                    : KP_FAIL(error, KP_ERROR_DATA,
                              "can't unpack %s as zstd: it is cut short or damaged; get the whole "
                              "file again",
                              name);
}

kp_status kp_spark_verify_zstd_frames(const char *name, bool is_address, kp_error *error) {
    if (!kp_ends_with(name, ".zst") && !kp_ends_with(name, ".zstd")) {
        return KP_OK;
    }
    if (is_address) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "Spark can't tell whether the zstd file %s is cut short; give a path that "
                       "this machine shares with the cluster, or use the local engine",
                       name);
    }
    const int file = open(name, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", name);
    }
    const kp_status status = verify_open_file(file, name, error);
    (void)close(file);
    return status;
}
