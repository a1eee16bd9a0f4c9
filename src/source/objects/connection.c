#include "source/objects/connection.h"

#include "model/address.h"

kp_object *kp_object_at(kp_connection *connection, const char *address) {
    const size_t place = kp_text_index_find(&connection->places, kp_text_of(address));
    if (place != KP_NOT_INDEXED) {
        return connection->objects.items[place];
    }
    kp_object *made = KP_NEW(&connection->arena, kp_object, 1);
    address = kp_arena_string(&connection->arena, address);
    if (made == NULL || address == NULL || !KP_PUSH(connection->objects, made)) {
        return NULL;
    }
    *made = (kp_object){connection, address, .size = KP_UNKNOWN_SIZE};
    return kp_text_index_add(&connection->places, kp_text_of(address),
                             connection->objects.count - 1)
               ? made
               : NULL;
}

kp_status kp_object_find(kp_source *source, const char *address, kp_object **object,
                         kp_error *error) {
    KP_TRY(kp_objects_connect(source, address, error));
    kp_object *found = *object = kp_object_at(source->connection, address);
    KP_TRY_ALLOC(found, error);
    if (found->name == NULL) {
        KP_TRY(kp_roots_admit(source->setup.roots, address, error));
        found->name = kp_address_shown(found->address, &source->connection->arena);
    }
    KP_TRY_ALLOC(found->name, error);
    return KP_OK;
}

bool kp_is_strong_etag(const char *etag) {
    return etag != NULL && strncmp(etag, "W/", strlen("W/")) != 0;
}

kp_status kp_object_fault(const kp_object *object, kp_status status, kp_error *error) {
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't read %s: ", object->name);
    }
    return status;
}

kp_status kp_object_request(const kp_object *object, kp_http_request request, kp_http_call **call,
                            kp_error *error) {
    const kp_connection *connection = object->connection;
    /* One with no quotes is malformed, and a server may match nothing with it. */
    request.if_match = object->etag != NULL && object->etag[0] == '"' ? object->etag : NULL;
    request.url = object->address;
    kp_arena arena = {0};
    kp_status status = KP_OK;
    if (kp_is_s3(object->address)) {
        status =
            kp_s3_aim(connection->s3, connection->http, object->address, &arena, &request, error);
    } else {
        request.roots = connection->roots;
    }
    status = status == KP_OK ? kp_http_start(connection->http, &request, call, error) : status;
    kp_arena_free(&arena);
    return status;
}

/* Uploaders also put such things as "utf-8" and "aws-chunked" there. */
const char *kp_content_packing(const kp_http_response *response) {
    static const char *const packings[] = {"br", "deflate", "compress", "gzip", "zstd"};
    const char *encoding = kp_http_header(response, "Content-Encoding");
    for (size_t index = 0; encoding != NULL && index < KP_COUNT(packings); index++) {
        if (strcasestr(encoding, packings[index]) != NULL) {
            return packings[index];
        }
    }
    return NULL;
}

/* A listing may leave out the quotes, and a proxy may weaken it. */
static kp_text bare_etag(const char *etag) {
    etag += kp_is_strong_etag(etag) ? 0 : strlen("W/");
    etag += etag[0] == '"';
    return (kp_text){etag, strlen(etag) - kp_ends_with(etag, "\"")};
}

static bool is_of_version(const kp_object *object, const kp_http_response *response) {
    const char *etag = kp_http_header(response, "ETag");
    const bool has_etags = object->etag != NULL && etag != NULL;
    const bool has_sizes = object->size != KP_UNKNOWN_SIZE && response->total != KP_UNKNOWN_SIZE;
    return (!has_etags || kp_text_equal(bare_etag(object->etag), bare_etag(etag))) &&
           (!has_sizes || object->size == response->total) &&
           (object->modified == NULL ||
            kp_string_equal(object->modified, kp_http_header(response, "Last-Modified"))) &&
           (!object->is_open || (object->is_encoded == (kp_content_packing(response) != NULL) &&
                                 (has_etags || object->modified != NULL)));
}

static kp_status refusal(const kp_object *object, const kp_http_response *response,
                         kp_error *error) {
    const int status = response->status;
    if (kp_is_s3(object->address)) {
        return kp_s3_refusal(object->connection->s3, status, kp_buffer_text(&response->body),
                             error);
    }
    return KP_FAIL(error, KP_ERROR_SYSTEM, "the server answered %d; %s", status,
                   status == 401 || status == 403
                       ? "check the address and its password, or sign the URL again if it has "
                         "expired"
                   : status == 429 || status >= 500 ? "run again later"
                                                    : "check the address");
}

kp_status kp_object_await(const kp_object *object, kp_http_call *call,
                          const kp_http_response **response, kp_error *error) {
    const kp_http_response *answer = NULL;
    KP_TRY(kp_object_fault(object, kp_http_wait(call, &answer, error), error));
    *response = answer;
    const int status = answer->status;
    const bool has_bytes = status == 200 || status == 206;
    const bool was_there = object->size != KP_UNKNOWN_SIZE;
    if (has_bytes ? !is_of_version(object, answer)
                  : was_there && (status == 404 || status == 412 || status == 416)) {
        return KP_FAIL_CHANGED(error, object->name);
    }
    return has_bytes ? KP_OK : kp_object_fault(object, refusal(object, answer, error), error);
}
