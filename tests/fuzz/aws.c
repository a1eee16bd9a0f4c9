/* For libFuzzer: reads any bytes as all that AWS's servers and files say: a page of a listing, a
 * refusal, keys, and a profile. And as a URL, which a data root may admit only if it lies below. */
#include "io/s3/issuers.h"
#include "io/s3/page.h"
#include "io/s3/xml.h"
#include "io/url.h"
#include "target.h"

static void read_page(kp_text text, kp_arena *arena) {
    kp_error error;
    kp_s3_page page = {0};
    if (kp_s3_page_read(text, arena, &page, &error) == KP_OK) {
        require(page.next == NULL || page.next[0] != '\0');
        for (size_t index = 0; index < page.entries.count; index++) {
            require(page.entries.items[index].key[0] != '\0');
        }
        /* No page passes when it is cut within its first object. */
        const char *cut = memmem(text.data, text.size, "</Contents>", strlen("</Contents>"));
        require(cut == NULL || page.entries.count == 0 ||
                kp_s3_page_read((kp_text){text.data, (size_t)(cut - text.data)}, arena, &page,
                                &error) != KP_OK);
    }
    free(page.entries.items);
}

static void read_keys(kp_text text, kp_arena *arena) {
    kp_error error;
    kp_aws_keys keys;
    require(strpbrk(kp_aws_code_in(text).text, "< \n") == NULL);
    require(kp_keys_in_xml(text, arena, &keys, &error) != KP_OK || (keys.id && keys.secret));
    require(kp_keys_in_json(text, arena, &keys, &error) != KP_OK || (keys.id && keys.secret));
}

static void read_config(kp_text text, bool is_credentials, kp_arena *arena) {
    kp_error error;
    kp_aws_config config = {.profile = "default"};
    if (kp_aws_config_parse(&config, text, is_credentials, arena, &error) == KP_OK) {
        for (size_t index = 0; index < config.settings.count; index++) {
            const kp_aws_setting *own = &config.settings.items[index];
            require(strchr(own->value, '\n') == NULL);
            require(strcmp(own->kind, "profile") != 0 || kp_aws_has_profile(&config, own->section));
        }
        (void)kp_aws_endpoint(&config, "s3", "AWS_ENDPOINT_URL_S3");
    }
    free(config.settings.items);
}

static void admit(kp_text text, kp_arena *arena) {
    kp_error error;
    const char *url = kp_arena_text(arena, text);
    if (kp_is_url(url) &&
        kp_roots_admit((const char *[]){"s3://b/in", "http://h/in", NULL}, url, &error) == KP_OK) {
        const char *shown = kp_url_is_on_web(url) ? kp_url_shown(url, arena) : url;
        const char *plain = kp_percent_decode(kp_text_of(shown), arena).data;
        require(strstr(plain, "/in") != NULL && strstr(plain, "/../") == NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const kp_text text = {(const char *)bytes, size};
    kp_arena arena = {0};
    read_page(text, &arena);
    read_keys(text, &arena);
    read_config(text, false, &arena);
    read_config(text, true, &arena);
    admit(text, &arena);
    kp_arena_free(&arena);
    return 0;
}
