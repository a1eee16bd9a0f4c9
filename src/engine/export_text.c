#include "base/csv_out.h"
#include "base/json_out.h"
#include "base/temp_file.h"
#include "engine/export.h"
#include "source/notation.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { WRITE_SIZE = 128 << 10 };

typedef void (*row_writer)(kp_buffer *out, const kp_export *rows, const kp_text *cells);

/* Takes NULL for the header. */
static void put_csv_row(kp_buffer *out, const kp_export *rows, const kp_text *cells) {
    for (size_t column = 0; column < rows->column_count; column++) {
        kp_csv_put_cell(out,
                        cells != NULL ? cells[column] : kp_text_of(rows->columns[column].name));
        kp_buffer_add_byte(out, column + 1 < rows->column_count ? ',' : '\n');
    }
}

static void put_json_row(kp_buffer *out, const kp_export *rows, const kp_text *cells) {
    kp_buffer_add(out, "{");
    for (size_t column = 0; column < rows->column_count; column++) {
        kp_json_put_name(out, rows->columns[column].name);
        kp_json_put_typed(out, rows->columns[column].notation, cells[column]);
    }
    kp_buffer_add(out, "}\n");
}

static kp_status fail_to_write(kp_error *error) {
    return KP_FAIL(error, KP_ERROR_SYSTEM, "%s", strerror(errno));
}

static kp_status write_rows(const kp_export *rows, row_writer put_row, kp_buffer *pending,
                            int descriptor, kp_error *error) {
    const kp_text *cells = NULL;
    do {
        KP_TRY(rows->next(rows->context, &cells, error));
        if (cells != NULL) {
            put_row(pending, rows, cells);
        }
        KP_TRY_ALLOC(!pending->failed, error);
        if (cells == NULL || pending->size >= WRITE_SIZE) {
            if (!kp_write_all(descriptor, pending->data, pending->size)) {
                return fail_to_write(error);
            }
            pending->size = 0;
        }
    } while (cells != NULL);
    return KP_OK;
}

static kp_status write_file(const kp_export *rows, row_writer put_row, kp_buffer pending,
                            const char *path, kp_error *error) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    kp_status status = descriptor >= 0 ? write_rows(rows, put_row, &pending, descriptor, error)
                                       : fail_to_write(error);
    if (descriptor >= 0 && close(descriptor) != 0 && status == KP_OK) {
        status = fail_to_write(error);
    }
    kp_buffer_free(&pending);
    return status;
}

kp_status kp_export_csv(const kp_export *rows, const char *path, kp_error *error) {
    kp_buffer header = {0};
    put_csv_row(&header, rows, NULL);
    return write_file(rows, put_csv_row, header, path, error);
}

kp_status kp_export_json(const kp_export *rows, const char *path, kp_error *error) {
    return write_file(rows, put_json_row, (kp_buffer){0}, path, error);
}
