#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

int kp_spawn(char *const *arguments, const int streams[3], bool has_own_group, pid_t *id) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (posix_spawnattr_init(&attributes) != 0 || posix_spawn_file_actions_init(&files) != 0) {
        return ENOMEM;
    }
    /* The server's threads block the signals that should end it. */
    sigset_t none;
    (void)sigemptyset(&none);
    (void)posix_spawnattr_setsigmask(&attributes, &none);
    (void)posix_spawnattr_setflags(&attributes, has_own_group
                                                    ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP
                                                    : POSIX_SPAWN_SETSIGMASK);
    int failure = 0;
    for (int target = STDIN_FILENO; failure == 0 && target <= STDERR_FILENO; target++) {
        if (streams[target] < 0) {
            failure = posix_spawn_file_actions_addopen(&files, target, "/dev/null", O_RDWR, 0);
        } else if (streams[target] != target) {
            failure = posix_spawn_file_actions_adddup2(&files, streams[target], target);
        }
    }
    if (failure == 0) {
        failure = posix_spawnp(id, arguments[0], &files, &attributes, arguments, environ);
    }
    (void)posix_spawn_file_actions_destroy(&files);
    (void)posix_spawnattr_destroy(&attributes);
    return failure;
}
