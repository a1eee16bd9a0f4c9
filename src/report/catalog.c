/* The catalog's listings as JSON objects. */
#include "base/json_out.h"

#include <keyproof/catalog.h>

typedef struct listing {
    kp_listing_fn take;
    void *context;
    kp_buffer json;
} listing;

static void begin(listing *job, const char *name) {
    job->json.size = 0;
    kp_buffer_add(&job->json, "{");
    kp_json_put_member(&job->json, "name", name);
}

static void put_any(listing *job, const char *name, const char *string) {
    if (string != NULL) {
        kp_json_put_member(&job->json, name, string);
    }
}

static bool give(listing *job) {
    kp_buffer_add(&job->json, "}");
    return kp_buffer_string(&job->json) != NULL && job->take(job->context, job->json.data);
}

static bool give_table(void *context, const kp_catalog_table *table) {
    listing *job = context;
    begin(job, table->name);
    put_any(job, "error", table->error);
    if (table->error == NULL) {
        kp_buffer_add(&job->json, ", \"container\": {");
        put_any(job, "url", table->url);
        put_any(job, "path", table->path);
        put_any(job, "format", table->format);
        put_any(job, "table", table->table);
        put_any(job, "sheet", table->sheet);
        kp_buffer_add(&job->json, "}");
    }
    return give(job);
}

static bool give_field(void *context, const char *name, const char *type) {
    begin(context, name);
    put_any(context, "type", type);
    return give(context);
}

static kp_status end(listing *job, kp_status status, kp_error *error) {
    const bool had_memory = !job->json.failed;
    kp_buffer_free(&job->json);
    return had_memory ? status : KP_FAIL_MEMORY(error);
}

kp_status kp_catalog_tables(const char *place_json, const kp_run_options *options,
                            kp_listing_fn take, void *context, kp_error *error) {
    listing job = {.take = take, .context = context};
    return end(&job, kp_catalog_each_table(place_json, options, give_table, &job, error), error);
}

kp_status kp_catalog_fields(const char *container_json, const kp_run_options *options,
                            kp_listing_fn take, void *context, kp_error *error) {
    listing job = {.take = take, .context = context};
    return end(&job, kp_catalog_each_field(container_json, options, give_field, &job, error),
               error);
}
