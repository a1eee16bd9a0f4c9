/* A request's URL stays an s3:// one until each attempt is signed, so that a call that has waited
 * gets the newest keys and the right region. */
#include "io/s3/s3.h"

#include "base/memory.h"
#include "base/text_index.h"
#include "io/s3/keys.h"
#include "io/s3/xml.h"
#include "io/url.h"

#include <pthread.h>
#include <time.h>

enum { MARGIN_SECONDS = 300, LARGEST_PAGE = 32 * KP_MB, MOST_ATTEMPTS = 100 };

typedef struct bucket_region {
    char *bucket;
    char *region;
} bucket_region;

struct kp_s3 {
    kp_aws_config config;
    const char *endpoint; /* NULL for AWS's own */
    kp_roots roots;       /* for the redirects of an endpoint that is not the user's own */
    const char *region;
    const char *authorities;
    kp_s3_style style;
    unsigned most_attempts;

    pthread_mutex_t search; /* held while keys are looked for; for the next two */
    kp_arena arena;
    int64_t renewal; /* when to look for them again */

    pthread_mutex_t lock; /* never held for long, since a client's thread takes it */
    kp_aws_keys keys;
    KP_VECTOR(bucket_region) moved;
};

/* ---- Settings ---- */

static kp_status choose_endpoint(kp_s3 *s3, const char *given, kp_roots roots, kp_error *error) {
    const char *own = kp_aws_endpoint(&s3->config, "s3", "AWS_ENDPOINT_URL_S3");
    const char *origin = "AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL or the profile's endpoint_url";
    KP_TRY(own != NULL ? kp_endpoint_read(own, origin, &s3->arena, &own, error) : KP_OK);
    s3->endpoint = own;
    if (given == NULL) {
        return KP_OK;
    }
    KP_TRY(kp_endpoint_read(given, "the catalog's S3 endpoint", &s3->arena, &s3->endpoint, error));
    s3->roots = kp_string_equal(s3->endpoint, own) ? NULL : roots;
    if (kp_roots_admit(s3->roots, s3->endpoint, error) != KP_OK) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the catalog names the S3 endpoint %s, which is outside the data roots; "
                       "start the server with it in AWS_ENDPOINT_URL_S3",
                       s3->endpoint);
    }
    return KP_OK;
}

static kp_status take_keys(kp_s3 *s3, const kp_s3_settings *given, kp_error *error) {
    const bool has_token = given->token != NULL && given->token[0] != '\0';
    s3->keys = (kp_aws_keys){kp_arena_string(&s3->arena, given->key_id),
                             kp_arena_string(&s3->arena, given->secret),
                             has_token ? kp_arena_string(&s3->arena, given->token) : NULL, 0};
    s3->renewal = INT64_MAX;
    KP_TRY_ALLOC(s3->keys.id && s3->keys.secret && (s3->keys.token || !has_token), error);
    return KP_OK;
}

static kp_status settle(kp_s3 *s3, const kp_s3_settings *given, kp_roots roots, kp_error *error) {
    const kp_aws_config *config = &s3->config;
    KP_TRY(kp_aws_config_read(&s3->config, &s3->arena, error));
    s3->region =
        kp_arena_string(&s3->arena, given->region != NULL ? given->region : kp_aws_region(config));
    KP_TRY_ALLOC(s3->region, error);
    if (!kp_is_region(s3->region) || !kp_is_region(kp_aws_region(config))) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "S3's region is not a name like eu-west-1; correct AWS_REGION, or the "
                       "profile's or the catalog's");
    }
    s3->authorities = kp_aws_option(config, "AWS_CA_BUNDLE", "ca_bundle");
    const char *style = kp_aws_profile_get(config, config->profile, "s3.addressing_style");
    s3->style = given->style != KP_S3_USUAL_STYLE   ? given->style
                : kp_string_equal(style, "path")    ? KP_S3_PATH_STYLE
                : kp_string_equal(style, "virtual") ? KP_S3_HOST_STYLE
                                                    : KP_S3_USUAL_STYLE;
    const char *attempts = kp_aws_option(config, "AWS_MAX_ATTEMPTS", "max_attempts");
    const unsigned long count = attempts != NULL ? strtoul(attempts, NULL, 10) : 0;
    s3->most_attempts = (unsigned)KP_MIN(count, (unsigned long)MOST_ATTEMPTS);
    KP_TRY(choose_endpoint(s3, given->endpoint, roots, error));
    return given->key_id != NULL && given->secret != NULL ? take_keys(s3, given, error) : KP_OK;
}

kp_status kp_s3_new(const kp_s3_settings *given, kp_roots roots, kp_s3 **s3, kp_error *error) {
    kp_s3 *made = malloc(sizeof *made);
    KP_TRY_ALLOC(made, error);
    *made = (kp_s3){.search = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    const kp_status status = settle(made, given, roots, error);
    if (status != KP_OK) {
        kp_s3_free(made);
        return status;
    }
    *s3 = made;
    return KP_OK;
}

void kp_s3_free(kp_s3 *s3) {
    if (s3 == NULL) {
        return;
    }
    for (size_t index = 0; index < s3->moved.count; index++) {
        free(s3->moved.items[index].bucket);
        free(s3->moved.items[index].region);
    }
    free(s3->moved.items);
    free(s3->config.settings.items);
    kp_arena_free(&s3->arena);
    free(s3);
}

/* ---- Keys ---- */

/* Keys that are about to expire are asked for ever more often, since an agent may give the same
 * ones again. While they last, a failure to get others is none. */
static kp_status renew(kp_s3 *s3, kp_http *http, kp_error *error) {
    kp_aws_keys keys;
    const kp_status status =
        kp_keys_find(&(kp_key_search){&s3->config, http, &s3->arena, error}, &keys);
    const int64_t now = time(NULL);
    if (status == KP_OK) {
        pthread_mutex_lock(&s3->lock);
        s3->keys = keys;
        pthread_mutex_unlock(&s3->lock);
    } else if (status == KP_ERROR_CANCELLED || s3->keys.expiry <= now) {
        return status;
    }
    const int64_t left = s3->keys.expiry - now;
    const int64_t pause = KP_MAX(left - MARGIN_SECONDS, left / 2);
    s3->renewal = s3->keys.expiry == 0 ? INT64_MAX : now + KP_MAX(pause, 1);
    return KP_OK;
}

static kp_status keep_keys_fresh(kp_s3 *s3, kp_http *http, kp_error *error) {
    pthread_mutex_lock(&s3->search);
    const kp_status status = time(NULL) >= s3->renewal ? renew(s3, http, error) : KP_OK;
    pthread_mutex_unlock(&s3->search);
    return status;
}

/* ---- On a client's thread ---- */

static kp_text bucket_of(const char *url) {
    const char *bucket = url + strlen("s3://");
    return (kp_text){bucket, strcspn(bucket, "/")};
}

/* Needs the lock. */
static const char *region_of(const kp_s3 *s3, kp_text bucket) {
    for (size_t index = s3->moved.count; index-- > 0;) {
        if (kp_text_equal(bucket, kp_text_of(s3->moved.items[index].bucket))) {
            return s3->moved.items[index].region;
        }
    }
    return s3->region;
}

static bool sign(void *context, const char **url, kp_http_headers *headers, kp_arena *arena) {
    kp_s3 *s3 = context;
    const kp_text bucket = bucket_of(*url);
    pthread_mutex_lock(&s3->lock);
    const kp_aws_keys keys = s3->keys;
    const char *region = region_of(s3, bucket);
    pthread_mutex_unlock(&s3->lock);
    const char *name = kp_arena_text(arena, bucket);
    const char *start =
        name != NULL ? kp_s3_bucket_url(s3->endpoint, s3->style, region, name, arena) : NULL;
    *url = start != NULL ? kp_arena_printf(arena, "%s%s", start, bucket.data + bucket.size) : NULL;
    return *url != NULL &&
           (keys.id == NULL ||
            kp_aws_sign(&(kp_signing){&keys, region, "s3", .url = *url}, headers, arena));
}

static bool move_bucket(kp_s3 *s3, kp_text bucket, const char *region) {
    pthread_mutex_lock(&s3->lock);
    bool is_known = strcmp(region_of(s3, bucket), region) == 0;
    if (!is_known) {
        const bucket_region made = {strndup(bucket.data, bucket.size), strdup(region)};
        is_known = made.bucket != NULL && made.region != NULL && KP_PUSH(s3->moved, made);
        if (!is_known) {
            free(made.bucket);
            free(made.region);
        }
    }
    pthread_mutex_unlock(&s3->lock);
    return is_known;
}

/* Only the region is taken from the answer, and never a host, since keys go there. */
static bool learn(void *context, const char *url, const kp_http_response *response) {
    if (response->status != 301 && response->status != 307 && response->status != 400) {
        return false;
    }
    kp_arena arena = {0};
    const char *region = kp_http_header(response, "x-amz-bucket-region");
    if (region == NULL) {
        region = kp_aws_xml_find(kp_buffer_text(&response->body), "/Error/Region", &arena);
    }
    const bool has_learnt =
        region != NULL && kp_is_region(region) && move_bucket(context, bucket_of(url), region);
    kp_arena_free(&arena);
    return has_learnt;
}

/* ---- Requests ---- */

/* Takes the buffer, which has the URL. */
static kp_status aim(kp_s3 *s3, kp_http *http, kp_buffer *url, kp_arena *arena,
                     kp_http_request *request, kp_error *error) {
    request->url = kp_arena_take(arena, url);
    KP_TRY_ALLOC(request->url, error);
    request->signer = (kp_http_signer){sign, learn, s3};
    request->roots = s3->roots;
    request->authorities = s3->authorities;
    request->most_attempts = s3->most_attempts;
    return keep_keys_fresh(s3, http, error);
}

static void add_address(kp_buffer *url, kp_text address) {
    kp_buffer_add(url, "s3://");
    kp_url_add_escaped(
        url, (kp_text){address.data + strlen("s3://"), address.size - strlen("s3://")}, "/");
}

/* With no key, the answer would be a page of the listing. */
kp_status kp_s3_aim(kp_s3 *s3, kp_http *http, const char *address, kp_arena *arena,
                    kp_http_request *request, kp_error *error) {
    const kp_text bucket = bucket_of(address);
    if (bucket.size == 0 || strlen(bucket.data + bucket.size) < 2) {
        return KP_FAIL(error, KP_ERROR_USAGE, "it names no object; write s3://BUCKET/KEY");
    }
    kp_buffer url = {0};
    add_address(&url, kp_text_of(address));
    return aim(s3, http, &url, arena, request, error);
}

static const char *remedy_for(int status, const char *code, bool has_keys) {
    static const char *const remedies[][2] = {
        {"RequestTimeTooSkewed", "set this machine's clock"},
        {"ExpiredToken", "get new keys"},
        {"SignatureDoesNotMatch", "check the secret key"},
        {"InvalidAccessKeyId", "check the keys, and for another S3 server AWS_ENDPOINT_URL"},
        {"InvalidObjectState", "restore the object from its archive"},
        {"NoSuchBucket", "check the bucket's name, and for another S3 server AWS_ENDPOINT_URL"},
    };
    for (size_t index = 0; index < KP_COUNT(remedies); index++) {
        if (strcmp(code, remedies[index][0]) == 0) {
            return remedies[index][1];
        }
    }
    if (status == 401 || status == 403) {
        return has_keys ? "use keys that may list and read it, or for a public bucket set "
                          "KEYPROOF_S3_UNSIGNED=1"
                        : "no keys were sent, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                          "or AWS_PROFILE; on EC2, set KEYPROOF_EC2_ROLE=1 to use the machine's "
                          "role, or give the profile credential_source = Ec2InstanceMetadata";
    }
    if (status == 429 || status >= 500) {
        return "run again later";
    }
    return status == 404 ? "check the bucket and the key"
                         : "check AWS_REGION, AWS_SESSION_TOKEN and AWS_ENDPOINT_URL";
}

kp_status kp_s3_refusal(kp_s3 *s3, int status, kp_text body, kp_error *error) {
    const kp_aws_code code = kp_aws_code_in(body);
    pthread_mutex_lock(&s3->lock);
    const bool has_keys = s3->keys.id != NULL;
    pthread_mutex_unlock(&s3->lock);
    return KP_FAIL(error, KP_ERROR_SYSTEM, "S3 answered %d%s%s; %s", status,
                   code.text[0] != '\0' ? " " : "", code.text,
                   remedy_for(status, code.text, has_keys));
}

/* ---- Listing ---- */

/* Of s3://, the bucket and the slash after it. */
static size_t bucket_size(kp_text start) {
    return strlen("s3://") + bucket_of(start.data).size + 1;
}

/* `token` is NULL for the first. */
static kp_status start_page(kp_s3 *s3, kp_http *http, kp_text start, const char *token,
                            kp_http_call **call, kp_error *error) {
    const size_t size = bucket_size(start);
    kp_buffer url = {0};
    add_address(&url, (kp_text){start.data, size});
    kp_buffer_add(&url, "?");
    if (token != NULL) {
        kp_buffer_add(&url, "continuation-token=");
        kp_url_add_escaped(&url, kp_text_of(token), "");
        kp_buffer_add(&url, "&");
    }
    kp_buffer_add(&url, "encoding-type=url&list-type=2&prefix=");
    kp_url_add_escaped(&url, (kp_text){start.data + size, start.size - size}, "");
    kp_http_request request = {.most_bytes = LARGEST_PAGE};
    kp_arena arena = {0};
    kp_status status = aim(s3, http, &url, &arena, &request, error);
    status = status == KP_OK ? kp_http_start(http, &request, call, error) : status;
    kp_arena_free(&arena);
    return status;
}

kp_status kp_s3_list_start(kp_s3 *s3, kp_http *http, kp_text start, kp_http_call **first,
                           kp_error *error) {
    return bucket_size(start) <= start.size
               ? start_page(s3, http, start, NULL, first, error)
               : KP_FAIL(error, KP_ERROR_USAGE, "an S3 path is s3://BUCKET/KEY, with one bucket");
}

typedef struct listing {
    kp_s3 *s3;
    kp_http *http;
    kp_text start;
    kp_http_call *call; /* for the next page, or NULL */
    kp_arena page_arena;
    kp_s3_page page;
    kp_arena token_arena;
    kp_text_index tokens;
} listing;

static kp_status read_page(listing *own, int *refusal, kp_error *error) {
    const kp_http_response *response = NULL;
    KP_TRY(kp_poll_once(kp_http_poll_of(own->http), error));
    KP_TRY(kp_http_wait(own->call, &response, error));
    const kp_text body = kp_buffer_text(&response->body);
    if (response->status != 200) {
        *refusal = own->tokens.count == 0 ? response->status : 0;
        return kp_s3_refusal(own->s3, response->status, body, error);
    }
    kp_arena_reset(&own->page_arena);
    KP_TRY(kp_s3_page_read(body, &own->page_arena, &own->page, error));
    kp_http_release(own->call);
    own->call = NULL;
    return KP_OK;
}

static kp_status start_next_page(listing *own, kp_error *error) {
    const char *token = kp_arena_string(&own->token_arena, own->page.next);
    size_t *seen = token != NULL ? kp_text_index_at(&own->tokens, kp_text_of(token)) : NULL;
    KP_TRY_ALLOC(seen, error);
    if (*seen != KP_NOT_INDEXED) {
        return KP_FAIL(error, KP_ERROR_DATA, "leads back to a page that it has given");
    }
    *seen = 0;
    return start_page(own->s3, own->http, own->start, token, &own->call, error);
}

static kp_status list_pages(listing *own, kp_s3_entry_fn take, void *context, int *refusal,
                            kp_error *error) {
    const size_t size = bucket_size(own->start);
    while (own->call != NULL) {
        KP_TRY(read_page(own, refusal, error));
        KP_TRY(own->page.next != NULL ? start_next_page(own, error) : KP_OK);
        for (size_t index = 0; index < own->page.entries.count; index++) {
            const kp_s3_entry *entry = &own->page.entries.items[index];
            if (strncmp(entry->key, own->start.data + size, own->start.size - size) != 0) {
                return KP_FAIL(error, KP_ERROR_DATA, "has a key that was not asked for");
            }
            KP_TRY(take(context, entry, error));
        }
    }
    return KP_OK;
}

kp_status kp_s3_list(kp_s3 *s3, kp_http *http, kp_text start, kp_http_call *first,
                     kp_s3_entry_fn take, void *context, int *status, kp_error *error) {
    listing own = {s3, http, start, .call = first};
    kp_status outcome = list_pages(&own, take, context, status, error);
    if (outcome == KP_ERROR_DATA) {
        const kp_error fault = *error;
        outcome = KP_FAIL(error, KP_ERROR_SYSTEM,
                          "the server's listing %s; run again, and if it stays so check the server "
                          "and AWS_ENDPOINT_URL",
                          fault.message);
    }
    kp_http_release(own.call);
    free(own.page.entries.items);
    kp_text_index_free(&own.tokens);
    kp_arena_free(&own.page_arena);
    kp_arena_free(&own.token_arena);
    return outcome;
}
