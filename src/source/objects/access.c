#include "source/objects/access.h"

#include "base/memory.h"
#include "duckdb/extensions.h"
#include "model/address.h"

#include <stdlib.h>

/* The first of the two that is set and not empty; `second` may be NULL. */
static const char *variable(const char *first, const char *second) {
    const char *value = getenv(first);
    return value != NULL && value[0] != '\0' ? value
           : second != NULL                  ? variable(second, NULL)
                                             : NULL;
}

static void add_option(kp_buffer *sql, const char *name, const char *value) {
    if (value != NULL) {
        kp_buffer_printf(sql, ", %s ", name);
        kp_sql_add_string(sql, kp_text_of(value));
    }
}

static kp_status add_endpoint(kp_buffer *sql, kp_error *error) {
    const char *url = variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    if (url == NULL) {
        return KP_OK;
    }
    const bool is_plain = strncmp(url, "http://", strlen("http://")) == 0;
    const bool has_scheme = is_plain || strncmp(url, "https://", strlen("https://")) == 0;
    kp_text host = kp_text_of(has_scheme ? strstr(url, "://") + strlen("://") : "");
    while (host.size > 0 && host.data[host.size - 1] == '/') {
        host.size--;
    }
    if (host.size == 0 || strpbrk(url, "@?#'\" ") != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL is not a server's address; write "
                       "it like https://HOST or http://HOST:PORT");
    }
    /* Such servers seldom have a host name for each bucket. */
    kp_buffer_printf(sql, ", URL_STYLE 'path', USE_SSL %s, ENDPOINT ", is_plain ? "false" : "true");
    kp_sql_add_string(sql, host);
    return KP_OK;
}

/* There is a secret even without keys, since it also holds the region and the endpoint. */
static kp_status add_secret(kp_buffer *sql, kp_error *error) {
    const char *key = variable("AWS_ACCESS_KEY_ID", NULL);
    const char *secret = variable("AWS_SECRET_ACCESS_KEY", NULL);
    const char *region = variable("AWS_REGION", "AWS_DEFAULT_REGION");
    if ((key == NULL) != (secret == NULL)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both, "
                       "or neither for a public bucket");
    }
    kp_buffer_add(sql, "CREATE SECRET (TYPE s3, PROVIDER config");
    add_option(sql, "KEY_ID", key);
    add_option(sql, "SECRET", secret);
    add_option(sql, "SESSION_TOKEN", key != NULL ? variable("AWS_SESSION_TOKEN", NULL) : NULL);
    add_option(sql, "REGION", region != NULL ? region : "us-east-1");
    KP_TRY(add_endpoint(sql, error));
    kp_buffer_add(sql, ");");
    return KP_OK;
}

static void add_authorities(kp_buffer *sql, bool is_for_s3) {
    const char *file =
        is_for_s3 ? variable("AWS_CA_BUNDLE", "SSL_CERT_FILE") : variable("SSL_CERT_FILE", NULL);
    if (file != NULL) {
        kp_buffer_add(sql, "SET ca_cert_file = ");
        kp_sql_add_string(sql, kp_text_of(file));
    }
}

static kp_status load(kp_database *database, kp_error *error) {
    KP_TRY(kp_extension_load(database, "httpfs", "reading a URL", error));
    /* A stored secret could name a credential chain. In compatibility mode a key is no pattern. */
    return kp_database_run(database,
                           "SET allow_persistent_secrets = false;"
                           "SET enable_server_cert_verification = true;"
                           "SET enable_http_metadata_cache = true;"

                           "SET s3_url_compatibility_mode = true;"
                           "SET allow_asterisks_in_http_paths = true",
                           error);
}

kp_status kp_objects_connect(kp_source *source, const char *address, kp_error *error) {
    KP_TRY(kp_source_need_database(source, error));
    kp_database *database = source->database;
    const bool is_s3 = kp_is_s3(address);
    if (is_s3 ? database->reaches_s3 : database->reaches_urls) {
        return KP_OK;
    }
    kp_buffer sql = {0};
    kp_status status = is_s3 ? add_secret(&sql, error) : KP_OK;
    add_authorities(&sql, is_s3);
    if (status == KP_OK && !database->reaches_urls) {
        status = load(database, error);
    }
    if (status == KP_OK && (sql.size > 0 || sql.failed)) {
        status = kp_database_run(database, kp_buffer_string(&sql), error);
    }
    kp_buffer_free(&sql);
    database->reaches_urls |= status == KP_OK;
    database->reaches_s3 |= status == KP_OK && is_s3;
    return status;
}

static kp_status take_stamp(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    *(kp_object_stamp *)context =
        (kp_object_stamp){kp_number_in(cells[0]), (int64_t)kp_number_in(cells[1])};
    return KP_OK;
}

kp_status kp_object_stamp_of(kp_source *source, const char *address, kp_object_stamp *stamp,
                             kp_error *error) {
    KP_TRY(kp_objects_connect(source, address, error));
    *stamp = (kp_object_stamp){0};
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SET enable_http_metadata_cache = false;"
                        "SELECT size::VARCHAR, epoch_ms(last_modified)::VARCHAR FROM read_blob(");
    kp_sql_add_path(&sql, address);
    kp_buffer_add_byte(&sql, ')');
    const kp_status status =
        kp_database_query(source->database, kp_buffer_string(&sql), take_stamp, stamp, error);
    kp_buffer_free(&sql);
    KP_TRY(kp_database_run(source->database, "SET enable_http_metadata_cache = true", error));
    return status;
}

kp_status kp_object_stamp_of_file(kp_source *source, size_t file, kp_object_stamp *stamp,
                                  kp_error *error) {
    const kp_status status = kp_object_stamp_of(source, source->addresses[file], stamp, error);
    if (status != KP_OK) {
        kp_error_prefix(error, "can't read %s: ", source->files[file]);
    }
    return status;
}

kp_status kp_object_begin(kp_source *source, size_t file, kp_object_stamp *stamp, kp_error *error) {
    KP_TRY(kp_source_poll(source, error));
    KP_TRY(kp_objects_connect(source, source->addresses[file], error));
    if (kp_is_s3(source->addresses[file])) {
        return KP_OK;
    }
    KP_TRY(kp_object_stamp_of_file(source, file, stamp, error));
    /* From a server that sends no ranges DuckDB takes the whole file, in a doubling buffer. */
    return stamp->size > kp_memory_for_reading(source->setup.memory_limit) / 4
               ? kp_database_run(source->database, "SET auto_fallback_to_full_download = false",
                                 error)
               : KP_OK;
}

kp_status kp_object_verify(kp_source *source, size_t file, const kp_object_stamp *stamp,
                           kp_error *error) {
    if (kp_is_s3(source->addresses[file])) {
        return KP_OK;
    }
    kp_object_stamp now;
    KP_TRY(kp_object_stamp_of_file(source, file, &now, error));
    return now.size == stamp->size && now.modified == stamp->modified
               ? KP_OK
               : KP_FAIL_CHANGED(error, source->files[file]);
}
