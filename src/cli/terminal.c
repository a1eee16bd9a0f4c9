#include "cli/terminal.h"

#include "base/clock.h"
#include "base/display.h"
#include "base/environment.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80, QUIET_MS = 500, REDRAW_MS = 100 };

bool cli_is_terminal(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

bool cli_wants_colour(FILE *stream) {
    return kp_variable("NO_COLOR") == NULL && cli_is_terminal(stream);
}

void cli_print_error(const char *message) {
    kp_buffer shown = {0};
    kp_display_add_lines(&shown, message, 2);
    const char *text = kp_buffer_string(&shown);
    (void)fprintf(stderr, "%s %s\n",
                  cli_wants_colour(stderr) ? "\033[1;31mkeyproof:\033[0m" : "keyproof:",
                  text != NULL ? text : "out of memory");
    kp_buffer_free(&shown);
}

void cli_print_line(const char *label, const char *message) {
    kp_buffer shown = {0};
    (void)kp_display_add(&shown, kp_text_of(message), SIZE_MAX);
    const char *text = kp_buffer_string(&shown);
    (void)fprintf(stderr, "%s%s\n", label, text != NULL ? text : "out of memory");
    kp_buffer_free(&shown);
}

cli_progress cli_progress_start(void) {
    return (cli_progress){.next_draw = kp_milliseconds(CLOCK_MONOTONIC) + QUIET_MS};
}

static size_t terminal_columns(void) {
    struct winsize size = {0};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : USUAL_COLUMNS;
}

bool cli_progress_draw(void *context, const char *step, double fraction) {
    cli_progress *progress = context;
    const int64_t now = kp_milliseconds(CLOCK_MONOTONIC);
    if (now < progress->next_draw) {
        return true;
    }
    *progress = (cli_progress){.next_draw = now + REDRAW_MS, .is_shown = true};
    const double done = fraction > 1 ? 1 : fraction > 0 ? fraction : 0;
    kp_buffer line = {0};
    for (int i = 0; i < BAR_WIDTH; i++) {
        kp_buffer_add(&line, i < (int)(done * BAR_WIDTH) ? "█" : "░");
    }
    kp_buffer_printf(&line, " %3d%%  %s", (int)(done * 100), step);
    /* A line that wrapped could not be drawn over. */
    kp_buffer shown = {0};
    (void)kp_display_add(&shown, kp_buffer_text(&line), terminal_columns() - 1);
    const char *text = kp_buffer_string(&shown);
    (void)fprintf(stderr, "\r%s\033[K", text != NULL ? text : "");
    kp_buffer_free(&shown);
    kp_buffer_free(&line);
    return true;
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->is_shown) {
        (void)fputs("\r\033[K", stderr);
        progress->is_shown = false;
    }
}
