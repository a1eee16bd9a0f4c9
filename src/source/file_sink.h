/* How a format writes the failed rows to a file. */
#ifndef KP_SOURCE_FILE_SINK_H
#define KP_SOURCE_FILE_SINK_H

#include "source/sink.h"

typedef struct kp_file_sink {
    const char *endings[KP_FORMAT_WORDS]; /* ended by NULL; messages name the first */
    kp_form form;
    kp_status (*write)(const kp_sink_rows *rows, int descriptor, kp_error *error);
} kp_file_sink;

static inline kp_format_words kp_sink_endings(void) {
    kp_format_words words = {0};
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        if ((*format)->sink != NULL) {
            words.items[words.count++] = (*format)->sink->endings[0];
        }
    }
    return words;
}

#endif
