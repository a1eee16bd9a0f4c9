#ifndef KP_BASE_SPAWN_H
#define KP_BASE_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts `arguments[0]`, as found on PATH. `streams` become its standard input, output and error; a
 * negative one is /dev/null. Ctrl-C doesn't reach a process with its own group. Gives an errno. */
int kp_spawn(char *const *arguments, const int streams[3], bool has_own_group, pid_t *id);

#endif
