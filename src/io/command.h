/* What a shell command prints. */
#ifndef KP_IO_COMMAND_H
#define KP_IO_COMMAND_H

#include "base/buffer.h"
#include "base/poll.h"

/* Fails unless it exits with 0. It gets no input, and shares standard error and the terminal, where
 * it may ask the user something. A message doesn't repeat the command. */
KP_MUST_CHECK kp_status kp_command_output(const char *command, kp_poll poll, kp_buffer *output,
                                          kp_error *error);

#endif
