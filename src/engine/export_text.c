#include "base/json_out.h"
#include "base/temp_file.h"
#include "engine/export.h"
#include "source/notation.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { WRITE_SIZE = 128 << 10 };

typedef void (*row_writer)(kp_buffer *out, const kp_export *rows, const kp_text *cells);

static bool is_one_of(char byte, const char *bytes) {
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static size_t pass_digits(kp_text text, size_t at) {
    while (at < text.size && isdigit((unsigned char)text.data[at])) {
        at++;
    }
    return at;
}

static bool is_signed_number(kp_text text) {
    size_t at = pass_digits(text, 1);
    const bool has_point = at < text.size && text.data[at] == '.';
    at = has_point ? pass_digits(text, at + 1) : at;
    if (!is_one_of(text.data[0], "+-") || at == 1U + has_point) {
        return false;
    }
    if (at + 1 < text.size && is_one_of(text.data[at], "eE")) {
        const size_t digits = at + 1 + is_one_of(text.data[at + 1], "+-");
        at = pass_digits(text, digits) > digits ? pass_digits(text, digits) : at;
    }
    return at == text.size;
}

/* Some spreadsheets drop leading white space first. */
static bool is_formula(kp_text cell) {
    const kp_text start = kp_text_trim(cell);
    return (cell.size > 0 && is_one_of(cell.data[0], "\t\r")) ||
           (start.size > 0 && is_one_of(start.data[0], "=+-@") && !is_signed_number(start));
}

/* Other locales' separators are quoted too, or what follows one could start a formula. */
static void put_cell(kp_buffer *out, kp_text cell) {
    bool needs_quotes = cell.data != NULL && cell.size == 0;
    for (size_t at = 0; at < cell.size; at++) {
        const char byte = cell.data[at];
        needs_quotes |= byte == ',' || byte == '"' || byte == ';' || (unsigned char)byte < ' ';
    }
    kp_buffer_append(out, "\"", needs_quotes);
    kp_buffer_append(out, "'", cell.size > 0 && is_formula(cell));
    for (size_t at = 0; needs_quotes && at < cell.size; at++) {
        kp_buffer_append(out, "\"", cell.data[at] == '"');
        kp_buffer_add_byte(out, cell.data[at]);
    }
    kp_buffer_append(out, needs_quotes ? "\"" : cell.data, needs_quotes ? 1 : cell.size);
}

/* Takes NULL for the header. */
static void put_csv_row(kp_buffer *out, const kp_export *rows, const kp_text *cells) {
    for (size_t column = 0; column < rows->column_count; column++) {
        put_cell(out, cells != NULL ? cells[column] : kp_text_of(rows->columns[column].name));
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
