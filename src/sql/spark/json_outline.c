/* The local engine's code decides, from a small document of the type that Spark has inferred. */
#include "sql/spark/json_outline.h"

#include "base/json_out.h"
#include "formats/json/outline.h"

static void add_value_of(kp_type type, kp_buffer *json) {
    const bool is_object = type.kind == KP_TYPE_STRUCT;
    if (!is_object && type.kind != KP_TYPE_ARRAY) {
        kp_buffer_add(json, "0");
        return;
    }
    kp_buffer_add(json, is_object ? "{" : "[");
    for (size_t index = 0; index < type.member_count; index++) {
        kp_buffer_add(json, index > 0 ? "," : "");
        if (is_object) {
            kp_json_put_string(json, type.members[index].name);
            kp_buffer_add(json, ":");
        }
        add_value_of(type.members[index], json);
    }
    kp_buffer_add(json, is_object ? "}" : "]");
}

kp_status kp_spark_verify_records(const char *records, const char *file, kp_error *error) {
    return records == NULL || strcmp(records, KP_RECORDS_AT_TOP) == 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "the records of %s are those of --records '%s', which Spark can't read; "
                         "use the local engine, or give --records '.' if each object is one record",
                         file, records);
}

static kp_status weigh(kp_source *source, const char *name, const char *json, kp_error *error) {
    KP_TRY_ALLOC(json, error);
    const kp_text_tuning tuning = kp_text_default_tuning();
    kp_text_window window = {.tuning = &tuning};
    kp_spool spool = {.folder = source->setup.temp_dir, .descriptor = -1};

    kp_json_outline outline = {.source = source};
    const char *records = NULL;
    kp_status status = kp_spool_append(&spool, json, strlen(json), name, error);
    kp_text_file file = {.input = kp_spool_since(&spool, 0, name)};
    status = status == KP_OK ? kp_json_outline_add(&outline, &file, &window, error) : status;
    status = status == KP_OK ? kp_json_outline_conclude(&outline, &records, error) : status;
    status = status == KP_OK ? kp_spark_verify_records(records, name, error) : status;
    kp_json_outline_free(&outline);
    kp_window_free(&window);
    kp_spool_close(&spool);
    return status;
}

kp_status kp_spark_outline_json(kp_source *source, const char *file, kp_type row, bool is_in_array,
                                kp_error *error) {
    kp_buffer json = {0};
    add_value_of(is_in_array ? (kp_type){KP_TYPE_ARRAY, .members = &row, .member_count = 1} : row,
                 &json);
    kp_doubts *doubts = source->setup.doubts;
    const size_t known = doubts != NULL ? doubts->list.count : 0;
    const kp_status status = weigh(source, file, kp_buffer_string(&json), error);
    kp_buffer_free(&json);
    for (size_t index = known; doubts != NULL && index < doubts->list.count; index++) {
        doubts->list.items[index].other = NULL;
    }
    return status;
}
