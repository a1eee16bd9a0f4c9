#include "formats/parquet/parquet.h"
#include "formats/parquet/write.h"
#include "source/file_sink.h"

static const kp_file_sink sink = {{".parquet"}, KP_FORM_STORED, kp_parquet_write};

const kp_input_format kp_parquet_format = {
    .title = "Parquet",
    .names = {"parquet"},
    .endings = {".parquet", ".pq", ".parq"},
    .other_ending = ".snappy",
    .traits = KP_HAS_OWN_TYPES | KP_HAS_PAGES | KP_SKIPS_ROWS | KP_HAS_PARTITIONS,
    .open = kp_parquet_open,
    .sink = &sink,
};
