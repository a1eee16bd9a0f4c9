#include "io/s3/config.h"

#include "base/environment.h"
#include "io/file_text.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

typedef struct parser {
    kp_aws_config *config;
    kp_arena *arena;
    bool is_credentials;
    kp_aws_setting last; /* that is not below another; no `kind` before the first section */
    size_t indent;       /* of that */
} parser;

/* A comment starts a line, or follows a space. */
static kp_text without_comment(kp_text text) {
    size_t size = 0;
    while (size < text.size && ((text.data[size] != '#' && text.data[size] != ';') ||
                                (size > 0 && !isblank((unsigned char)text.data[size - 1])))) {
        size++;
    }
    return kp_text_trim((kp_text){text.data, size});
}

static kp_status add(parser *own, kp_aws_setting setting, kp_error *error) {
    KP_TRY_ALLOC(setting.kind && setting.section && setting.name && setting.value &&
                     KP_PUSH(own->config->settings, setting),
                 error);
    return KP_OK;
}

static kp_status begin_section(parser *own, kp_text line, kp_error *error) {
    const char *end = memchr(line.data, ']', line.size);
    if (end == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "a section's name has no closing bracket; add it");
    }
    kp_text name = kp_text_trim((kp_text){line.data + 1, (size_t)(end - line.data) - 1});
    kp_text kind = kp_text_of("profile");
    if (!own->is_credentials && !kp_text_equal(name, kp_text_of("default"))) {
        kind = (kp_text){name.data, 0};
        while (kind.size < name.size && !isblank((unsigned char)name.data[kind.size])) {
            kind.size++;
        }
        name = kp_text_trim((kp_text){name.data + kind.size, name.size - kind.size});
    }
    if (name.size > 1 && (name.data[0] == '"' || name.data[0] == '\'') &&
        name.data[name.size - 1] == name.data[0]) {
        name = (kp_text){name.data + 1, name.size - 2};
    }
    own->last =
        (kp_aws_setting){kp_arena_text(own->arena, kind), kp_arena_text(own->arena, name), "", ""};
    own->indent = SIZE_MAX;
    return add(own, own->last, error);
}

/* A line that is indented further than a setting with a value may hold more of that value. */
static kp_status continue_setting(parser *own, kp_text line, kp_error *error) {
    own->last.value =
        kp_arena_printf(own->arena, "%s %.*s", own->last.value, (int)line.size, line.data);
    return add(own, own->last, error);
}

/* A line that is indented further than a setting with no value is one of that setting's own. */
static kp_status read_setting(parser *own, kp_text line, size_t indent, kp_error *error) {
    enum { LONGEST_NAME = 100 };
    size_t size = 0;
    while (size < line.size && line.data[size] != '=' && line.data[size] != ':') {
        size++;
    }
    if (own->last.kind != NULL && indent > own->indent && own->last.value[0] != '\0' &&
        (size == line.size || strcmp(own->last.name, "credential_process") == 0)) {
        return continue_setting(own, line, error);
    }
    if (own->last.kind == NULL || size == 0 || size == line.size) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "this is not `name = value` within a [section]; correct it");
    }
    const bool is_nested = indent > own->indent && own->last.value[0] == '\0';
    const kp_text written = kp_text_trim((kp_text){line.data, KP_MIN(size, LONGEST_NAME)});
    char *name = kp_arena_printf(own->arena, "%s%s%.*s", is_nested ? own->last.name : "",
                                 is_nested ? "." : "", (int)written.size, written.data);
    KP_TRY_ALLOC(name, error);
    for (char *at = name; *at != '\0'; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    kp_text value = kp_text_trim((kp_text){line.data + size + 1, line.size - size - 1});
    /* In a command, the shell tells what is a comment. */
    value = strcmp(name, "credential_process") == 0 ? value : without_comment(value);
    const kp_aws_setting setting = {own->last.kind, own->last.section, name,
                                    kp_arena_text(own->arena, value)};
    if (!is_nested) {
        own->last = setting;
        own->indent = indent;
    }
    return add(own, setting, error);
}

kp_status kp_aws_config_parse(kp_aws_config *config, kp_text text, bool is_credentials,
                              kp_arena *arena, kp_error *error) {
    parser own = {.config = config, .arena = arena, .is_credentials = is_credentials};
    size_t number = 1;
    for (size_t at = kp_seam_size(text); at < text.size; at++, number++) {
        const char *start = text.data + at;
        while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r') {
            at++;
        }
        const kp_text line = kp_text_trim((kp_text){start, (size_t)(text.data + at - start)});
        at += at + 1 < text.size && memcmp(text.data + at, "\r\n", 2) == 0;
        const kp_status status = without_comment(line).size == 0 ? KP_OK
                                 : line.data[0] == '['
                                     ? begin_section(&own, line, error)
                                     : read_setting(&own, line, (size_t)(line.data - start), error);
        if (status == KP_ERROR_USAGE) {
            kp_error_prefix(error, "%zu: ", number);
        }
        KP_TRY(status);
    }
    return KP_OK;
}

static kp_status read_file(kp_aws_config *config, bool is_credentials, kp_arena *arena,
                           kp_error *error) {
    const char *path =
        kp_variable(is_credentials ? "AWS_SHARED_CREDENTIALS_FILE" : "AWS_CONFIG_FILE");
    path = path != NULL ? path : is_credentials ? "~/.aws/credentials" : "~/.aws/config";
    const char *home = kp_variable("HOME");
    if (home != NULL && strncmp(path, "~/", strlen("~/")) == 0) {
        path = kp_arena_printf(arena, "%s%s", home, path + 1);
        KP_TRY_ALLOC(path, error);
    }
    if (access(path, R_OK) != 0) {
        return KP_OK;
    }
    kp_text text;
    KP_TRY(kp_file_text(path, KP_LARGEST_DEFINITION_MB, arena, &text, error));
    const kp_status status = kp_aws_config_parse(config, text, is_credentials, arena, error);
    if (status == KP_ERROR_USAGE) {
        kp_error_prefix(error, "%s:", path);
    }
    return status;
}

static const char *either(const char *first, const char *second) {
    return first != NULL ? first : second;
}

kp_status kp_aws_config_read(kp_aws_config *config, kp_arena *arena, kp_error *error) {
    config->profile =
        either(kp_variable("AWS_PROFILE"), either(kp_variable("AWS_DEFAULT_PROFILE"), "default"));
    KP_TRY(read_file(config, false, arena, error));
    return read_file(config, true, arena, error);
}

static const char *find(const kp_aws_config *config, const char *kind, const char *section,
                        const char *name) {
    for (size_t index = config->settings.count; index-- > 0;) {
        const kp_aws_setting *own = &config->settings.items[index];
        if (strcmp(own->name, name) == 0 && kp_string_equal(own->section, section) &&
            strcmp(own->kind, kind) == 0) {
            return own->value[0] != '\0' || name[0] == '\0' ? own->value : NULL;
        }
    }
    return NULL;
}

bool kp_aws_has_profile(const kp_aws_config *config, const char *profile) {
    return find(config, "profile", profile, "") != NULL;
}

const char *kp_aws_profile_get(const kp_aws_config *config, const char *profile, const char *name) {
    return find(config, "profile", profile, name);
}

const char *kp_aws_option(const kp_aws_config *config, const char *variable, const char *name) {
    return either(kp_variable(variable), kp_aws_profile_get(config, config->profile, name));
}

const char *kp_aws_region(const kp_aws_config *config) {
    return either(kp_variable("AWS_REGION"),
                  either(kp_aws_option(config, "AWS_DEFAULT_REGION", "region"), "us-east-1"));
}

const char *kp_aws_endpoint(const kp_aws_config *config, const char *service,
                            const char *variable) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s.endpoint_url", service);
    const char *services = kp_aws_profile_get(config, config->profile, "services");
    const char *url = either(kp_variable(variable), kp_variable("AWS_ENDPOINT_URL"));
    url = either(url, find(config, "services", services, name));
    url = either(url, kp_aws_profile_get(config, config->profile, name));
    return either(url, kp_aws_profile_get(config, config->profile, "endpoint_url"));
}
