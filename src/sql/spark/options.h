/* kp_run_options.spark, and the settings on which the meaning of the SQL rests. */
#ifndef KP_SQL_SPARK_OPTIONS_H
#define KP_SQL_SPARK_OPTIONS_H

#include "base/buffer.h"

#include <jansson.h>

typedef struct kp_spark_options {
    json_t *root; /* owns the rest; release it with json_decref, even after a failure */
    const char *master;
    const char *remote;
    json_t *settings; /* may be NULL */
    int channel;      /* a socket on which a driver answers already, or -1 */
} kp_spark_options;

KP_MUST_CHECK kp_status kp_spark_options_read(const char *json, kp_spark_options *options,
                                              kp_error *error);

/* Adds the text with every token, password and key of the options masked. */
void kp_spark_add_redacted(const kp_spark_options *options, const char *text, kp_buffer *out);

typedef enum kp_spark_pins {
    KP_PINS_ALWAYS,
    KP_PINS_FILES, /* they would change what a user's table or DataFrame holds */
    KP_PINS_LINES,
} kp_spark_pins;

/* A new object of settings. NULL when out of memory. */
json_t *kp_spark_pinned(kp_spark_pins which);

#endif
