#include "sql/spark/process.h"

#include "base/environment.h"
#include "base/spawn.h"
#include "base/temp_file.h"
#include "base/vector.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 1 << 16, LOG_LINES = 4, PAUSE_MS = 10, MOST_PAUSES = 2000 };

/* The working directory leaves the module path first, since it may hold anyone's files. */
#define BOOTSTRAP \
    "import sys; sys.path[:] = filter(None, sys.path); import json; exec(json.loads(input()))"

/* In a group of its own, Ctrl-C doesn't reach it before it can cancel its job. */
static int spawn(kp_spark_process *process, const char *python, int input) {
    char *arguments[] = {(char *)python, "-c", BOOTSTRAP, "keyproof-spark-driver", NULL};
    return kp_spawn(arguments, (int[]){input, process->log, process->log}, true, &process->id);
}

kp_status kp_spark_process_start(kp_spark_process *process, const char *temp_dir, kp_error *error) {
    const char *chosen = kp_variable("PYSPARK_PYTHON");
    const char *python = chosen != NULL ? chosen : "python3";
    process->log = kp_temp_file_open(temp_dir);
    if (process->log < 0) {
        return KP_FAIL_ERRNO(error, "can't keep Spark's log in %s", temp_dir);
    }
    int ends[2] = {-1, -1};
    const int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0
                            ? spawn(process, python, ends[1])
                            : errno;
    process->channel = ends[0];
    (void)close(ends[1]);
    if (failure == 0) {
        return KP_OK;
    }
    (void)close(process->channel);
    (void)close(process->log);
    process->id = 0;
    return KP_FAIL(error, KP_ERROR_SYSTEM,
                   "can't start %s, which drives Spark: %s; put a python3 that has pyspark on "
                   "PATH, or name one in PYSPARK_PYTHON",
                   python, strerror(failure));
}

static bool tells_of_failure(const char *line) {
    static const char *const signs[] = {"ERROR",        "Error",   "Exception", "not set",
                                        "No such file", "Invalid", "Could not"};
    for (size_t index = 0; line[0] != '\t' && line[0] != ' ' && index < KP_COUNT(signs); index++) {
        if (strstr(line, signs[index]) != NULL) {
            return true;
        }
    }
    return false;
}

void kp_spark_process_add_log(const kp_spark_process *process, kp_buffer *out) {
    char *tail = process->id != 0 ? calloc(LOG_BYTES + 1, 1) : NULL;
    const off_t start = tail != NULL ? KP_MAX(lseek(process->log, 0, SEEK_CUR) - LOG_BYTES, 0) : 0;
    if (tail == NULL || pread(process->log, tail, LOG_BYTES, start) <= 0) {
        free(tail);
        return;
    }
    const char *lines[LOG_LINES];
    size_t count = 0;
    char *rest = tail + (start > 0 ? strcspn(tail, "\n") : 0);
    for (const char *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (tells_of_failure(line)) {
            lines[count++ % LOG_LINES] = line;
        }
    }
    for (size_t index = count - KP_MIN(count, (size_t)LOG_LINES); index < count; index++) {
        kp_buffer_printf(out, "\n  %s", lines[index % LOG_LINES]);
    }
    free(tail);
}

void kp_spark_process_stop(kp_spark_process *process) {
    if (process->id == 0) {
        return;
    }
    (void)close(process->channel);
    /* Until it is reaped, its id can't pass to another group. */
    siginfo_t ended = {0};
    bool is_ours = true;
    for (int pauses = 0; is_ours && ended.si_pid == 0 && pauses < MOST_PAUSES; pauses++) {
        (void)poll(NULL, 0, PAUSE_MS);
        is_ours = waitid(P_PID, (id_t)process->id, &ended, WEXITED | WNOHANG | WNOWAIT) == 0;
    }
    if (is_ours) {
        (void)kill(-process->id, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(process->id, NULL, 0));
    }
    (void)close(process->log);
    process->id = 0;
}
