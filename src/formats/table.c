#include "formats/avro/avro.h"
#include "formats/csv/csv.h"
#include "formats/delta/delta.h"
#include "formats/iceberg/iceberg.h"
#include "formats/json/json.h"
#include "formats/parquet/parquet.h"
#include "formats/rdf/rdf.h"
#include "formats/workbook/workbook.h"

const kp_input_format *const kp_input_formats[KP_MOST_FORMATS] = {
    &kp_csv_format,      &kp_json_format,  &kp_parquet_format, &kp_avro_format,   &kp_rdf_format,
    &kp_workbook_format, &kp_delta_format, &kp_iceberg_format, &kp_sqlite_format,
};
