#include "formats/csv/write.h"

#include "value/csv_out.h"

/* Takes NULL for the header. */
static void put_line(kp_buffer *out, const kp_sink_rows *rows, const kp_value *cells,
                     kp_buffer *scratch) {
    for (size_t column = 0; column < rows->row.member_count; column++) {
        kp_csv_put_cell(out, cells != NULL ? kp_sink_text(rows, cells, column, scratch)
                                           : kp_text_of(rows->row.members[column].name));
        kp_buffer_add_byte(out, column + 1 < rows->row.member_count ? ',' : '\n');
    }
}

kp_status kp_csv_write(const kp_sink_rows *rows, int descriptor, kp_error *error) {
    kp_buffer header = {0};
    put_line(&header, rows, NULL, NULL);
    return kp_sink_write_lines(rows, header, put_line, descriptor, error);
}
