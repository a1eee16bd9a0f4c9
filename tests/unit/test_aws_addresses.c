/* The addresses that AWS's services have when the user names none. Nothing is sent to them. */
#include "io/s3/endpoints.h"
#include "io/s3/issuers.h"
#include "io/s3/s3.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void a_bucket_is_in_the_host_or_in_the_path(void **state) {
    (void)state;
    static const struct {
        const char *endpoint;
        kp_s3_style style;
        const char *region, *bucket, *url;
    } cases[] = {
        {NULL, KP_S3_USUAL_STYLE, "eu-west-1", "a-1", "https://a-1.s3.eu-west-1.amazonaws.com"},
        {NULL, KP_S3_USUAL_STYLE, "us-east-1", "a.b", "https://s3.us-east-1.amazonaws.com/a.b"},
        {NULL, KP_S3_USUAL_STYLE, "us-east-1", "A_b", "https://s3.us-east-1.amazonaws.com/A_b"},
        {NULL, KP_S3_PATH_STYLE, "cn-north-1", "a", "https://s3.cn-north-1.amazonaws.com.cn/a"},
        {"HTTPS://s3.test:443/v1//", KP_S3_USUAL_STYLE, "auto", "a", "HTTPS://s3.test/v1/a"},
        {"http://s3.test:443", KP_S3_HOST_STYLE, "auto", "a", "http://a.s3.test:443"},
        {"http://127.0.0.1:80", KP_S3_HOST_STYLE, "auto", "a", "http://127.0.0.1/a"},
    };
    kp_arena arena = {0};
    kp_error error;
    for (size_t index = 0; index < KP_COUNT(cases); index++) {
        const char *endpoint = cases[index].endpoint;
        assert_true(endpoint == NULL ||
                    kp_endpoint_read(endpoint, "it", &arena, &endpoint, &error) == KP_OK);
        assert_string_equal(kp_s3_bucket_url(endpoint, cases[index].style, cases[index].region,
                                             cases[index].bucket, &arena),
                            cases[index].url);
    }
    assert_string_equal(kp_aws_usual_endpoint("sts", "eu-west-1", &arena),
                        "https://sts.eu-west-1.amazonaws.com");
    assert_false(kp_is_region("a.test/") || kp_is_region(""));
    kp_arena_free(&arena);
}

static void a_containers_token_stays_local_or_secret(void **state) {
    (void)state;
    static const char *const sound[] = {"https://a.test/k", "http://127.9.0.1:81/k",
                                        "http://[::1]/k", "http://169.254.170.23/k",
                                        "http://[fd00:ec2::23]/k"};
    static const char *const refused[] = {"http://a.test/k", "http://127.0.0.1.a.test/k",
                                          "http://127.0.0.1@a.test/k", "file:///k", "k"};
    kp_arena arena = {0};
    kp_error error;
    const char *url = NULL;
    for (size_t index = 0; index < KP_COUNT(sound); index++) {
        assert_int_equal(kp_container_keys_url(NULL, sound[index], &arena, &url, &error), KP_OK);
        assert_string_equal(url, sound[index]);
    }
    for (size_t index = 0; index < KP_COUNT(refused); index++) {
        assert_int_equal(kp_container_keys_url(NULL, refused[index], &arena, &url, &error),
                         KP_ERROR_USAGE);
    }
    assert_int_equal(kp_container_keys_url("/k", sound[0], &arena, &url, &error), KP_OK);
    assert_string_equal(url, "http://169.254.170.2/k");
    assert_int_equal(kp_container_keys_url("@a.test", NULL, &arena, &url, &error), KP_OK);
    assert_string_equal(url, "http://169.254.170.2/@a.test");
    kp_arena_free(&arena);
}

static void a_catalogs_endpoint_redirects_only_within_the_roots(void **state) {
    (void)state;
    const char *const roots[] = {"http://s3.test", NULL};
    const kp_s3_settings given = {"id", "secret", .endpoint = roots[0]};
    kp_arena arena = {0};
    kp_error error;
    kp_s3 *s3 = NULL;
    kp_http_request request = {0};
    assert_int_equal(clearenv(), 0);
    assert_int_equal(kp_s3_new(&given, roots, &s3, &error), KP_OK);
    assert_int_equal(kp_s3_aim(s3, NULL, "s3://a/b", &arena, &request, &error), KP_OK);
    assert_ptr_equal(request.roots, roots);
    kp_s3_free(s3);
    kp_arena_free(&arena);
}

static void an_expiry_is_read_in_its_zone(void **state) {
    (void)state;
    static const char *const moments[] = {"1970-01-02T00:00:00Z", "1970-01-02T01:30:00.999+01:30",
                                          "1970-01-01 23:00:00-0100", "1970-01-02T00:00:00UTC"};
    kp_arena arena = {0};
    kp_error error;
    for (size_t index = 0; index < KP_COUNT(moments); index++) {
        const char *json = kp_arena_printf(
            &arena, "{\"AccessKeyId\": \"a\", \"SecretAccessKey\": \"b\", \"Expiration\": \"%s\"}",
            moments[index]);
        kp_aws_keys keys;
        assert_int_equal(kp_keys_in_json(kp_text_of(json), &arena, &keys, &error), KP_OK);
        assert_int_equal(keys.expiry, 86400);
    }
    kp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_is_in_the_host_or_in_the_path),
        cmocka_unit_test(a_containers_token_stays_local_or_secret),
        cmocka_unit_test(a_catalogs_endpoint_redirects_only_within_the_roots),
        cmocka_unit_test(an_expiry_is_read_in_its_zone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
