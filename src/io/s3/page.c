#include "io/s3/page.h"

#include "io/s3/xml.h"
#include "io/url.h"

#define ROOT "/ListBucketResult"

typedef struct reading {
    kp_arena *arena;
    kp_s3_page *page;
    kp_s3_entry entry;
    const char *size;
    const char *key_count;
    const char *is_truncated;
    const char *encoding;
    bool has_error;
} reading;

static uint64_t number_in(const char *text) {
    const bool is_number = text != NULL && text[0] != '\0' && strlen(text) < 19 &&
                           text[strspn(text, "0123456789")] == '\0';
    return is_number ? strtoull(text, NULL, 10) : KP_UNKNOWN_SIZE;
}

static kp_status end_entry(reading *own, kp_error *error) {
    if (own->entry.key == NULL || own->entry.key[0] == '\0') {
        return KP_FAIL(error, KP_ERROR_DATA, "has an object with no key");
    }
    own->entry.size = number_in(own->size);
    KP_TRY_ALLOC(KP_PUSH(own->page->entries, own->entry), error);
    own->entry = (kp_s3_entry){0};
    own->size = NULL;
    return KP_OK;
}

static kp_status take(void *context, const char *path, const char *content, kp_error *error) {
    reading *own = context;
    const struct {
        const char *path;
        const char **place;
    } wanted[] = {
        {ROOT "/Contents/Key", &own->entry.key},
        {ROOT "/Contents/ETag", &own->entry.etag},
        {ROOT "/Contents/Size", &own->size},
        {ROOT "/KeyCount", &own->key_count},
        {ROOT "/IsTruncated", &own->is_truncated},
        {ROOT "/EncodingType", &own->encoding},
        {ROOT "/NextContinuationToken", &own->page->next},
    };
    for (size_t index = 0; index < KP_COUNT(wanted); index++) {
        if (strcmp(path, wanted[index].path) != 0) {
            continue;
        }
        if (*wanted[index].place != NULL) {
            return KP_FAIL(error, KP_ERROR_DATA, "has two of <%s>", strrchr(path, '/') + 1);
        }
        *wanted[index].place = kp_arena_string(own->arena, content);
        KP_TRY_ALLOC(*wanted[index].place, error);
        return KP_OK;
    }
    own->has_error |= kp_ends_with(path, "/Error");
    if (strcmp(path, ROOT "/CommonPrefixes/Prefix") == 0) {
        return KP_FAIL(error, KP_ERROR_DATA, "has folders in place of their objects");
    }
    return strcmp(path, ROOT "/Contents") == 0 ? end_entry(own, error) : KP_OK;
}

/* As in a form, a plus stands for a space. */
static kp_status decode_key(const char **key, kp_arena *arena, kp_error *error) {
    for (char *plus = strchr(*key, '+'); plus != NULL; plus = strchr(plus, '+')) {
        *plus = ' ';
    }
    const kp_text decoded = kp_percent_decode(kp_text_of(*key), arena);
    KP_TRY_ALLOC(decoded.data, error);
    *key = decoded.data;
    return strlen(*key) == decoded.size
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA, "has a key with a zero byte");
}

kp_status kp_s3_page_read(kp_text xml, kp_arena *arena, kp_s3_page *page, kp_error *error) {
    page->entries.count = 0;
    page->next = NULL;
    reading own = {.arena = arena, .page = page};
    KP_TRY(kp_aws_xml_walk(xml, take, &own, error));
    if (own.has_error) {
        return KP_FAIL(error, KP_ERROR_DATA, "holds the error '%s'", kp_aws_code_in(xml).text);
    }
    if (kp_string_equal(own.is_truncated, "false")) {
        page->next = NULL;
    } else if (!kp_string_equal(own.is_truncated, "true")) {
        return KP_FAIL(error, KP_ERROR_DATA, "doesn't say whether it is whole");
    } else if (page->next == NULL || page->next[0] == '\0') {
        return KP_FAIL(error, KP_ERROR_DATA, "is cut short, with no token for the rest");
    }
    const uint64_t count = number_in(own.key_count);
    if (count != KP_UNKNOWN_SIZE && count > page->entries.count) {
        return KP_FAIL(error, KP_ERROR_DATA, "has fewer objects than it counts");
    }
    for (size_t at = 0; kp_string_equal(own.encoding, "url") && at < page->entries.count; at++) {
        KP_TRY(decode_key(&page->entries.items[at].key, arena, error));
    }
    return KP_OK;
}
