#include "io/output_file.h"
#include "report/writer.h"

static kp_status write_format(const kp_report *report, kp_format format, kp_writer *writer,
                              const char *place, kp_error *error) {
    static void (*const formats[])(kp_writer * writer,
                                   const kp_report *report) = {[KP_FORMAT_TEXT] = kp_write_text,
                                                               [KP_FORMAT_JSON] = kp_write_json,
                                                               [KP_FORMAT_JUNIT] = kp_write_junit,
                                                               [KP_FORMAT_HTML] = kp_write_html};
    if ((size_t)format >= KP_COUNT(formats)) {
        return KP_FAIL(error, KP_ERROR_USAGE, "unknown report format %d; use a KP_FORMAT_ value",
                       (int)format);
    }
    formats[format](writer, report);
    return kp_writer_finish(writer, place, error);
}

kp_status kp_report_write(const kp_report *report, kp_format format, unsigned flags, FILE *stream,
                          kp_error *error) {
    kp_writer writer = {.stream = stream,
                        .colour = (flags & KP_WRITE_COLOUR) != 0,
                        .whole_rows = (flags & KP_WRITE_WHOLE_ROWS) != 0};
    return write_format(report, format, &writer, "the report", error);
}

static kp_status write_draft(const kp_report *report, kp_format format, const char *draft,
                             const char *path, kp_error *error) {
    kp_writer writer = {.stream = fopen(draft, "wbe")};
    if (writer.stream == NULL) {
        return KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    const kp_status status = write_format(report, format, &writer, path, error);
    if (fclose(writer.stream) != 0 && status == KP_OK) {
        return KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    return status;
}

kp_status kp_report_save(const kp_report *report, kp_format format, const char *path,
                         kp_error *error) {
    KP_TRY(kp_report_protect_inputs(report, path, error));
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, path, error));
    const kp_status written = write_draft(report, format, file.draft, path, error);
    return kp_output_file_finish(&file, written, error);
}
