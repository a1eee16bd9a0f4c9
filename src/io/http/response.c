/* Taking in a response, and telling whether all of it came. */
#include "base/temp_file.h"
#include "io/http/call.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_HEADER_BYTES = 256 << 10, MOST_REFUSAL_BYTES = 16 << 10, PARTIAL_CONTENT = 206 };

void kp_response_clear(kp_http_response *response) {
    kp_buffer_free(&response->body);
    kp_buffer_free(&response->fields);
    if (response->spill >= 0) {
        close(response->spill);
    }
    *response = (kp_http_response){.spill = -1, .fields.most = MOST_HEADER_BYTES};
}

/* `fields` has each line, terminated. */
const char *kp_http_header(const kp_http_response *response, const char *name) {
    const size_t size = strlen(name);
    for (size_t at = 0; at < response->fields.size; at += strlen(response->fields.data + at) + 1) {
        const char *line = response->fields.data + at;
        if (strncasecmp(line, name, size) == 0 && line[size] == ':') {
            return line + size + 1 + strspn(line + size + 1, " \t");
        }
    }
    return NULL;
}

size_t kp_response_take_header(const char *line, size_t one, size_t size, void *context) {
    (void)one;
    kp_http_call *call = context;
    kp_buffer *fields = &call->response.fields;
    const kp_text field = kp_text_trim((kp_text){line, size});
    if (field.size > strlen("HTTP/") && memcmp(field.data, "HTTP/", strlen("HTTP/")) == 0) {
        fields->size = 0; /* those of an interim response */
        call->has_headers = false;
    }
    call->has_headers |= field.size == 0;
    kp_buffer_append(fields, field.data, field.size);
    kp_buffer_add_byte(fields, '\0');
    if (fields->failed) {
        (void)(fields->is_over ? KP_FAIL(&call->failure, KP_ERROR_SYSTEM,
                                         "the server's headers go on and on; check the address")
                               : KP_FAIL_MEMORY(&call->failure));
    }
    return fields->failed ? 0 : size;
}

static bool take_number(const char **at, char end, uint64_t *number) {
    char *after = NULL;
    *number = strtoull(*at, &after, 10);
    const bool is_whole = isdigit((unsigned char)**at) && *after == end && *number <= INT64_MAX;
    *at = after + is_whole;
    return is_whole;
}

/* Such as "bytes 0-99/1000", where a star may stand for the total. */
static kp_status read_content_range(kp_http_call *call) {
    kp_http_response *response = &call->response;
    const char *at = kp_http_header(response, "Content-Range");
    at = at != NULL && strncasecmp(at, "bytes", strlen("bytes")) == 0 ? at + strlen("bytes") : "";
    at += strspn(at, " =");
    uint64_t last = 0;
    response->total = KP_UNKNOWN_SIZE;
    if (!take_number(&at, '-', &response->start) || !take_number(&at, '/', &last) ||
        (strcmp(at, "*") != 0 && !take_number(&at, '\0', &response->total)) ||
        last < response->start || last >= response->total) {
        return KP_FAIL(&call->failure, KP_ERROR_SYSTEM,
                       "the server sent a part without saying which; download the file first");
    }
    call->wanted = last - response->start + 1;
    return KP_OK;
}

static kp_status begin_body(kp_http_call *call) {
    const kp_http_request *request = &call->request;
    kp_http_response *response = &call->response;
    long status = 0;
    curl_off_t length = -1;
    (void)curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &status);
    (void)curl_easy_getinfo(call->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    /* Some servers call a part a whole. */
    const char *range = kp_http_header(response, "Content-Range");
    status =
        status == 200 && range != NULL && strchr(range, '-') != NULL ? PARTIAL_CONTENT : status;
    const char *coding = kp_http_header(response, "Transfer-Encoding");
    response->status = (int)status;
    response->total = length >= 0 ? (uint64_t)length : KP_UNKNOWN_SIZE;
    response->may_be_cut = length < 0 && status != PARTIAL_CONTENT &&
                           (coding == NULL || strcasestr(coding, "chunked") == NULL);
    call->has_body = true;
    call->skipped = 0;
    call->wanted = KP_UNKNOWN_SIZE;
    if (status == PARTIAL_CONTENT) {
        KP_TRY(read_content_range(call));
    } else if (status / 100 != 2) {
        call->wanted = MOST_REFUSAL_BYTES;
    } else if (request->range.size > 0 && request->spill_folder == NULL) {
        call->skipped = response->start = request->range.offset;
        call->wanted = request->range.size;
    }
    const uint64_t expected = KP_MIN(call->wanted, response->total);
    KP_TRY_ALLOC(kp_buffer_reserve(&response->body, expected <= request->most_bytes ? expected : 0),
                 &call->failure);
    return KP_OK;
}

static kp_status keep(kp_http_call *call, const char *bytes, size_t size) {
    const kp_http_request *request = &call->request;
    kp_http_response *response = &call->response;
    response->size += size;
    if (response->size <= request->most_bytes || response->status / 100 != 2) {
        kp_buffer_append(&response->body, bytes, size);
        KP_TRY_ALLOC(!response->body.failed, &call->failure);
        return KP_OK;
    }
    if (request->spill_folder == NULL) {
        return KP_FAIL(&call->failure, KP_ERROR_SYSTEM,
                       "the server sent more than the %zu bytes that were expected at most; check "
                       "the address",
                       request->most_bytes);
    }
    response->spill =
        response->spill >= 0 ? response->spill : kp_temp_file_open(request->spill_folder);
    if (response->spill < 0 ||
        !kp_write_all(response->spill, response->body.data, response->body.size) ||
        !kp_write_all(response->spill, bytes, size)) {
        return KP_FAIL_ERRNO(
            &call->failure,
            "can't copy it to a temporary file in %s (--temp-dir names another folder)",
            request->spill_folder);
    }
    kp_buffer_free(&response->body);
    return KP_OK;
}

size_t kp_response_take_body(const char *bytes, size_t one, size_t size, void *context) {
    (void)one;
    kp_http_call *call = context;
    if (!call->has_body && begin_body(call) != KP_OK) {
        return 0;
    }
    if (call->request.most_bytes == 0) {
        call->response.size += size;
        return size;
    }
    const size_t skipped = (size_t)KP_MIN(call->skipped, (uint64_t)size);
    call->skipped -= skipped;
    /* A part that is longer than it says is kept, and so found out. */
    const size_t kept =
        call->response.status == PARTIAL_CONTENT
            ? size
            : (size_t)KP_MIN(call->wanted - call->response.size, (uint64_t)(size - skipped));
    if (keep(call, bytes + skipped, kept) != KP_OK) {
        return 0;
    }
    call->has_enough = skipped + kept < size;
    return call->has_enough ? 0 : size;
}

CURLcode kp_response_finish(kp_http_call *call, CURLcode outcome) {
    kp_http_response *response = &call->response;
    if (outcome != CURLE_OK && !call->has_enough) {
        return outcome;
    }
    if (!call->has_headers) {
        return CURLE_PARTIAL_FILE;
    }
    if (!call->has_body && begin_body(call) != KP_OK) {
        return CURLE_WRITE_ERROR;
    }
    if (response->spill < 0) {
        response->body.data[response->body.size] = '\0';
    }
    const bool is_cut_out = response->status / 100 == 2 && call->wanted != KP_UNKNOWN_SIZE &&
                            call->request.most_bytes > 0 &&
                            (response->status == PARTIAL_CONTENT || response->may_be_cut);
    return is_cut_out && response->size != call->wanted ? CURLE_PARTIAL_FILE : CURLE_OK;
}
