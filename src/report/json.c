/* The layout of the JSON report. The members of the report and of each check have a line each, and
 * so has an object in an array. */
#include "base/json_out.h"
#include "report/walk.h"
#include "report/writer.h"

enum { MOST_DEPTH = 16, MOST_INDENTS = 5 };

typedef struct level {
    char closer;
    bool holds_checks;
    bool is_tall; /* each item has a line */
    bool has_items;
} level;

typedef struct printer {
    kp_writer *writer;
    level levels[MOST_DEPTH]; /* from 1 */
    size_t depth;
} printer;

static void break_line(kp_buffer *out, size_t depth) {
    kp_buffer_append(out, "\n          ", 1 + 2 * KP_MIN(depth, (size_t)MOST_INDENTS));
}

/* Nearly all are our own, and need no escapes. */
static void put_name(kp_buffer *out, const char *name) {
    size_t size = 0;
    while (name[size] >= '_' && name[size] <= 'z') {
        size++;
    }
    if (name[size] == '\0') {
        kp_buffer_add_byte(out, '"');
        kp_buffer_append(out, name, size);
        kp_buffer_add(out, "\": ");
    } else {
        kp_json_put_string(out, name);
        kp_buffer_add(out, ": ");
    }
}

static bool print(void *context, kp_event event, const kp_cell *value) {
    printer *job = context;
    kp_buffer *out = &job->writer->pending;
    level *around = &job->levels[job->depth];
    if (event == KP_EVENT_END) {
        if (--job->depth < MOST_INDENTS && around->is_tall) {
            break_line(out, job->depth);
        }
        kp_buffer_add_byte(out, around->closer);
        kp_writer_drain(job->writer);
        return !out->failed;
    }
    around->is_tall |= around->closer == ']' && event == KP_EVENT_OBJECT;
    if (around->has_items) {
        kp_buffer_append(out, ", ", around->is_tall ? 1 : 2);
    }
    around->has_items = true;
    if (around->is_tall) {
        break_line(out, job->depth);
    }
    if (value->name != NULL) {
        put_name(out, value->name);
    }
    if (event == KP_EVENT_OBJECT || event == KP_EVENT_ARRAY) {
        kp_buffer_add_byte(out, event == KP_EVENT_OBJECT ? '{' : '[');
        around[1] =
            (level){event == KP_EVENT_OBJECT ? '}' : ']',
                    .holds_checks = job->depth == 1 && kp_string_equal(value->name, "checks"),
                    .is_tall = job->depth == 0 || around->holds_checks};
        job->depth++;
    } else if (event == KP_EVENT_STRING) {
        kp_json_put_text(out, (kp_text){value->text, value->size});
    } else {
        kp_buffer_append(out, value->text, value->size);
    }
    return true;
}

void kp_write_json(kp_writer *writer, const kp_report *report) {
    writer->pending.failed |= !kp_report_walk(report, writer->whole_rows ? KP_WRITE_WHOLE_ROWS : 0,
                                              print, &(printer){.writer = writer});
    kp_put(writer, "\n");
}
