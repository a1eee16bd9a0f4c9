/* Writing a baseline's file. It has no time, path or total, so that a diff shows only keys that
 * changed, and changes to different keys can be merged. */
#include "engine/baseline/baseline.h"
#include "engine/baseline/definition.h"
#include "io/output_file.h"

#include <inttypes.h>

static int order_entries(const void *a, const void *b) {
    return kp_definition_order((*(kp_baseline_entry *const *)a)->definition,
                               (*(kp_baseline_entry *const *)b)->definition);
}

/* The caller asks the file whether writing failed. */
static kp_status write_entry(const kp_baseline_entry *entry, FILE *file, kp_error *error) {
    kp_buffer head = {0};
    kp_buffer start = {0};
    kp_definition_add(&head, entry->definition);
    kp_definition_add_start(&start, entry->definition);
    kp_baseline_cursor group = {.entry = entry};
    kp_status status = kp_buffer_string(&head) != NULL && kp_buffer_string(&start) != NULL
                           ? KP_OK
                           : KP_FAIL_MEMORY(error);
    if (status == KP_OK) {
        (void)fprintf(file, "%s\n", head.data);
        status = kp_baseline_next(&group, error);
    }
    while (status == KP_OK && group.count > 0 && !ferror(file)) {
        (void)fprintf(file, "%s, \"key\": %s, \"count\": %" PRIu64 "}\n", start.data,
                      kp_buffer_string(&group.key), group.count);
        status = kp_baseline_next(&group, error);
    }
    kp_buffer_free(&head);
    kp_buffer_free(&start);
    kp_buffer_free(&group.key);
    return status;
}

static kp_status write_draft(const kp_baseline *baseline, const char *draft, kp_error *error) {
    FILE *file = fopen(draft, "we");
    if (file == NULL) {
        return KP_FAIL_ERRNO(error, "can't write %s", baseline->path);
    }
    (void)fprintf(file, "{\"format\": \"%s\", \"version\": %d}\n", KP_BASELINE_FORMAT,
                  KP_BASELINE_VERSION);
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && index < baseline->entries.count; index++) {
        status = write_entry(baseline->entries.items[index], file, error);
    }
    const bool is_written =
        status == KP_OK && fputs("{\"end\": true}\n", file) >= 0 && !ferror(file);
    if ((fclose(file) != 0 || !is_written) && status == KP_OK) {
        return KP_FAIL_ERRNO(error, "can't write %s", baseline->path);
    }
    return status;
}

kp_status kp_baseline_write(kp_baseline *baseline, kp_error *error) {
    KP_SORT(baseline->entries, order_entries);
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, baseline->path, error));
    return kp_output_file_finish(&file, write_draft(baseline, file.draft, error), error);
}
