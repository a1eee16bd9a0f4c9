/* What the command shows beside the report: errors, and the progress of a long run. */
#ifndef KP_CLI_TERMINAL_H
#define KP_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A terminal that understands escape codes. */
bool cli_is_terminal(FILE *stream);

bool cli_wants_colour(FILE *stream);

/* On standard error, with control codes made harmless. */
void cli_print_error(const char *message);

/* Likewise, on one line. */
void cli_print_line(const char *label, const char *message);

typedef struct cli_progress {
    int64_t next_draw; /* on the monotonic clock, in milliseconds */
    bool is_shown;
} cli_progress;

/* Nothing is drawn until the run has proved to be a long one. */
cli_progress cli_progress_start(void);

/* A kp_progress_fn, whose context is a cli_progress. */
bool cli_progress_draw(void *context, const char *step, double fraction);

void cli_progress_clear(cli_progress *progress);

#endif
