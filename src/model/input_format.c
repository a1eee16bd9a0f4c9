#include "model/input_format.h"

#include "io/decompress.h"

#include <stdio.h>
#include <strings.h>

static bool is_of_files(const kp_input_format *format) {
    return format->endings[0] != NULL && !kp_format_has(format, KP_IS_DATABASE);
}

const kp_input_format *kp_format_by_name(const char *path) {
    const size_t size = strlen(path) - kp_packed_ending_size(path);
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        for (const char *const *at = (*format)->endings; is_of_files(*format) && *at != NULL;
             at++) {
            const size_t ending = strlen(*at);
            if (size >= ending && strncasecmp(path + size - ending, *at, ending) == 0) {
                return *format;
            }
        }
    }
    return NULL;
}

const kp_input_format *kp_format_called(const char *name) {
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        for (const char *const *at = (*format)->names; *at != NULL; at++) {
            if (kp_string_equal(*at, name)) {
                return *format;
            }
        }
    }
    return NULL;
}

bool kp_has_ending(const char *path, const char *const *endings) {
    while (*endings != NULL && !kp_ends_with(path, *endings)) {
        endings++;
    }
    return *endings != NULL;
}

kp_format_words kp_format_names(void) {
    kp_format_words words = {0};
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        for (const char *const *at = (*format)->names; *at != NULL; at++) {
            words.items[words.count++] = *at;
        }
    }
    return words;
}

kp_format_words kp_file_format_titles(void) {
    kp_format_words words = {0};
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        if (is_of_files(*format)) {
            words.items[words.count++] = (*format)->title;
        }
    }
    return words;
}

kp_format_phrase kp_join_formats(kp_format_words words, const char *joint, const char *last_joint) {
    kp_format_phrase phrase = {""};
    for (size_t index = 0; index < words.count; index++) {
        const size_t size = strlen(phrase.text);
        const char *before = index + 1 < words.count ? joint : last_joint;
        (void)snprintf(phrase.text + size, sizeof phrase.text - size, "%s%s",
                       index > 0 ? before : "", words.items[index]);
    }
    return phrase;
}
