/* For libFuzzer: reads any bytes as the files of a Delta or an Iceberg table, within a root that
 * holds nothing else. Each file is a mark, its name, a line end and its bytes. */
#include "source/source.h"
#include "target.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ROWS = 5000, MOST_COLUMNS = 8 };

static const char mark[] = "\n#file ";

static void write_files(int folder, kp_text rest) {
    const char *const end = rest.data + rest.size;
    for (const char *at = memmem(rest.data, rest.size, mark, strlen(mark)); at != NULL;) {
        const char *start = at + strlen(mark);
        at = memmem(start, (size_t)(end - start), mark, strlen(mark));
        const size_t size = (size_t)((at != NULL ? at : end) - start);
        const char *line_end = memchr(start, '\n', size);
        char name[100];
        (void)snprintf(name, sizeof name, "./%.*s", line_end != NULL ? (int)(line_end - start) : 0,
                       start);
        const int file =
            strstr(name, "..") == NULL ? openat(folder, name, O_WRONLY | O_CREAT, 0600) : -1;
        if (file >= 0) {
            require(write(file, line_end + 1, (size_t)(start + size - line_end - 1)) >= 0);
            (void)close(file);
        }
    }
}

static kp_status count_rows(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    (void)error;
    *(uint64_t *)context += batch->count;
    return KP_OK;
}

static void read_table(kp_source *source) {
    kp_selection selections[MOST_COLUMNS];
    uint64_t rows = 0;
    kp_read read = {selections, .consume = count_rows, .context = &rows};
    for (; read.selection_count < KP_MIN(source->column_count, MOST_COLUMNS);
         read.selection_count++) {
        selections[read.selection_count] =
            (kp_selection){source->columns[read.selection_count], KP_FORM_WRITTEN};
    }
    require(source->methods->read(source, &read, &(kp_error){0}) != KP_OK ||
            rows == kp_source_rows(source));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char path[] = "/dev/shm/keyproof-fuzz-XXXXXX";
    require(mkdtemp(path) != NULL);
    const int folder = open(path, O_DIRECTORY);
    require(mkdirat(folder, "_delta_log", 0700) == 0 && mkdirat(folder, "metadata", 0700) == 0 &&
            mkdirat(folder, "data", 0700) == 0);
    write_files(folder, (kp_text){(const char *)bytes, size});
    (void)close(folder);

    const char *const paths[] = {path, NULL};
    const kp_container container = {"fuzz", paths, .path_count = 1};
    kp_notes warnings = {0};
    const kp_source_setup setup = {1, path, &warnings, .memory_limit = 1 << 20, .roots = paths};
    kp_source *source = NULL;
    kp_error error = {0};
    require(kp_source_open(&container, &setup, &source, &error) == KP_OK ||
            error.message[0] != '\0');
    if (source != NULL && source->snapshot != NULL && kp_source_rows(source) <= MOST_ROWS) {
        read_table(source);
    }
    kp_source_close(source);
    kp_notes_free(&warnings);
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
