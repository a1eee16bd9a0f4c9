#include "formats/json/write.h"

#include "base/json_out.h"
#include "source/notation.h"

static void put_line(kp_buffer *out, const kp_sink_rows *rows, const kp_value *cells,
                     kp_buffer *scratch) {
    kp_buffer_add(out, "{");
    for (size_t column = 0; column < rows->row.member_count; column++) {
        kp_json_put_name(out, rows->row.members[column].name);
        kp_json_put_typed(out, rows->notations[column], kp_sink_text(rows, cells, column, scratch));
    }
    kp_buffer_add(out, "}\n");
}

kp_status kp_json_write(const kp_sink_rows *rows, int descriptor, kp_error *error) {
    return kp_sink_write_lines(rows, (kp_buffer){0}, put_line, descriptor, error);
}
