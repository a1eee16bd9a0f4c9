/* The Python process that drives Spark, and the Java that it starts. */
#ifndef KP_SQL_SPARK_PROCESS_H
#define KP_SQL_SPARK_PROCESS_H

#include "base/buffer.h"

#include <sys/types.h>

/* A zeroed one is not running. */
typedef struct kp_spark_process {
    pid_t id;    /* also that of its process group */
    int channel; /* its standard input, on which it answers too */
    int log;     /* a file with all that it prints */
} kp_spark_process;

/* It runs the first line that it is sent: Python source, as a JSON string. */
KP_MUST_CHECK kp_status kp_spark_process_start(kp_spark_process *process, const char *temp_dir,
                                               kp_error *error);

/* Adds the last lines of the log that tell of a failure, each after a line break. */
void kp_spark_process_add_log(const kp_spark_process *process, kp_buffer *out);

/* Hangs up, and returns when nothing that it started is left. */
void kp_spark_process_stop(kp_spark_process *process);

#endif
