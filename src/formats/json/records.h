/* A scan of a JSON source's records, which each worker parses as it takes them. */
#ifndef KP_FORMATS_JSON_RECORDS_H
#define KP_FORMATS_JSON_RECORDS_H

#include "base/workers.h"
#include "formats/json/paths.h"
#include "formats/text/read.h"

/* What one worker has. */
typedef struct kp_json_lane {
    alignas(KP_CACHE_LINE) const kp_source *source;
    const kp_json_paths *paths;
    kp_json_finder finder;
    kp_arena arena; /* reset for each batch, and held to the worker's share of the memory */
    kp_buffer scratch;
} kp_json_lane;

typedef struct kp_json_scan {
    kp_json_paths paths;    /* at least step 0; the caller frees them */
    const kp_row_set *rows; /* NULL for all */
    bool is_serial;         /* one worker takes all batches, in order */
    /* As in kp_text_read. The batch's one column has the records, not yet parsed. */
    kp_status (*take)(void *context, kp_json_lane *lane, kp_text_rows *rows, kp_error *error);
} kp_json_scan;

KP_MUST_CHECK kp_status kp_json_scan_run(kp_source *source, const kp_json_scan *scan, void *context,
                                         kp_error *error);

/* For kp_json_lane_parse. */
KP_MUST_CHECK kp_status kp_json_lane_refuse(const kp_json_lane *lane, const kp_text_rows *rows,
                                            size_t row, kp_status status, kp_error *error);

/* Fills the lane's finder from one record of the batch. An error has its place. */
KP_MUST_CHECK static inline kp_status
kp_json_lane_parse(kp_json_lane *lane, const kp_text_rows *rows, size_t row, kp_error *error) {
    const kp_status status =
        kp_json_find(lane->paths, rows->batch.columns->texts[row], &lane->finder, &lane->arena);
    return status == KP_OK ? KP_OK : kp_json_lane_refuse(lane, rows, row, status, error);
}

#endif
