#include "formats/json/records.h"

#include "base/memory.h"
#include "source/files.h"

#include <inttypes.h>

typedef struct scanning {
    const kp_json_scan *scan;
    void *context;
    kp_json_lane *lanes;
} scanning;

kp_status kp_json_lane_refuse(const kp_json_lane *lane, const kp_text_rows *rows, size_t row,
                              kp_status status, kp_error *error) {
    KP_TRY_ALLOC(status == KP_ERROR_DATA, error);
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s, line %" PRIu64 ": the record is not valid JSON; mend it or remove it",
                   kp_file_name(lane->source, kp_row_file(rows->batch.first_row)),
                   kp_text_cursor_line(rows->cursor, row));
}

static kp_status take_records(void *context, kp_text_rows *rows, kp_error *error) {
    const scanning *job = context;
    kp_json_lane *lane = &job->lanes[rows->worker];
    kp_arena_reset(&lane->arena);
    lane->finder.stops = kp_text_cursor_stops(rows->cursor);
    const kp_status status = job->scan->take(job->context, lane, rows, error);
    return status == KP_ERROR_MEMORY && lane->arena.is_over
               ? KP_FAIL_LIMIT(error, "reading values this long", ", or use fewer --threads")
               : status;
}

kp_status kp_json_scan_run(kp_source *source, const kp_json_scan *scan, void *context,
                           kp_error *error) {
    const size_t threads = scan->is_serial ? 1 : source->setup.threads;
    scanning job = {scan, context, kp_workers_alloc(threads, sizeof(kp_json_lane))};
    KP_TRY_ALLOC(job.lanes, error);
    for (kp_json_lane *lane = job.lanes; lane < job.lanes + threads; lane++) {
        lane->source = source;
        lane->paths = &scan->paths;
        lane->arena.most = kp_memory_for_reading(source->setup.memory_limit) / threads;
    }
    const kp_text_read read = {&(size_t){0}, 1, scan->rows, threads, take_records, &job};
    const kp_status status = kp_text_table_read(source->text_table, &read, error);
    for (kp_json_lane *lane = job.lanes; lane < job.lanes + threads; lane++) {
        kp_json_finder_free(&lane->finder);
        kp_arena_free(&lane->arena);
        kp_buffer_free(&lane->scratch);
    }
    free(job.lanes);
    return status;
}
