#include "io/command.h"

#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Until it exits, and not until the pipe closes: it may leave an agent running that holds that. */
static kp_status gather(pid_t id, int pipe, kp_poll cancellation, kp_buffer *output,
                        bool *has_exited, kp_error *error) {
    struct pollfd watched = {pipe, POLLIN, 0};
    int outcome = 0;
    for (ssize_t got = 0; !*has_exited || got > 0;) {
        KP_TRY(kp_poll_once(cancellation, error));
        *has_exited = *has_exited || waitpid(id, &outcome, WNOHANG) != 0;
        char bytes[4096];
        const int wait = *has_exited ? 0 : watched.fd >= 0 ? KP_POLL_MS : 1;
        got = poll(&watched, 1, wait) > 0 ? read(pipe, bytes, sizeof bytes) : -1;
        watched.fd = got == 0 ? -1 : watched.fd;
        kp_buffer_append(output, bytes, got > 0 ? (size_t)got : 0);
        if (output->failed) {
            return output->is_over ? KP_FAIL(error, KP_ERROR_SYSTEM,
                                             "it prints too much; run it yourself to see why")
                                   : KP_FAIL_MEMORY(error);
        }
    }
    return outcome == 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_SYSTEM,
                         "it ended with status %d; run it yourself to see why",
                         WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome));
}

kp_status kp_command_output(const char *command, kp_poll poll, kp_buffer *output, kp_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return KP_FAIL_ERRNO(error, "can't start it");
    }
    pid_t id = 0;
    char *arguments[] = {"/bin/sh", "-c", (char *)command, NULL};
    const int failure = kp_spawn(arguments, (int[]){-1, ends[1], STDERR_FILENO}, false, &id);
    close(ends[1]);
    errno = failure;
    bool has_exited = failure != 0;
    const kp_status status = failure == 0 ? gather(id, ends[0], poll, output, &has_exited, error)
                                          : KP_FAIL_ERRNO(error, "can't start /bin/sh");
    close(ends[0]);
    if (!has_exited) {
        (void)kill(id, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(id, NULL, 0));
    }
    return status;
}
