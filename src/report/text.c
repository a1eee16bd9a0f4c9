/* The text report: a line for each check, details below those that did not pass, and a summary. */
#include "base/display.h"
#include "report/summary.h"
#include "report/text_examples.h"
#include "report/text_style.h"

/* A longer name is not cut, but no longer pushes the other lines' figures to the right. */
enum { WIDEST_ALIGNED = 44 };

static const kp_style styles[KP_STANDINGS] = {
    [KP_STANDING_PASSED] = KP_GREEN,  [KP_STANDING_FAILED] = KP_RED,
    [KP_STANDING_WARNED] = KP_YELLOW, [KP_STANDING_EMPTY] = KP_YELLOW,
    [KP_STANDING_BROKEN] = KP_RED,
};

typedef struct layout {
    size_t container_width;
    size_t name_width;
} layout;

static size_t widen(size_t width, const char *text) {
    const size_t needed = kp_display_width(kp_text_of(text));
    return needed > WIDEST_ALIGNED ? width : KP_MAX(width, needed);
}

static void put_padding(kp_writer *writer, size_t used, size_t width) {
    kp_display_add_spaces(&writer->pending, (used < width ? width - used : 0) + 2);
}

static void put_headline(kp_writer *writer, const kp_result *result, layout widths) {
    const kp_standing kind = kp_standing_of(result);
    size_t used = kp_put_styled(writer, styles[kind], kp_standings[kind].label, SIZE_MAX);
    kp_display_add_spaces(&writer->pending, strlen(KP_INDENT) - used);
    used = kp_put_styled(writer, KP_PLAIN, result->container->name, SIZE_MAX);
    put_padding(writer, used, widths.container_width);
    used = kp_put_styled(writer, KP_BOLD, result->check.name, SIZE_MAX);
    if (kind != KP_STANDING_BROKEN) {
        put_padding(writer, used, widths.name_width);
        kp_put_figures(writer, result);
    }
    kp_put(writer, "\n");
}

static bool share_a_cause(const kp_result *a, const kp_result *b) {
    return a->verdict == KP_VERDICT_ERROR && b->verdict == KP_VERDICT_ERROR && a->message != NULL &&
           b->message != NULL && strcmp(a->message, b->message) == 0;
}

/* Returns whether it ended with a blank line. */
static bool put_results(kp_writer *writer, const kp_report *report) {
    const kp_result *results = report->results.items;
    const size_t count = report->results.count;
    layout widths = {0};
    for (size_t i = 0; i < count; i++) {
        widths.container_width = widen(widths.container_width, results[i].container->name);
        widths.name_width = widen(widths.name_width, results[i].check.name);
    }
    bool has_details = false;
    for (size_t i = 0; i < count; i++) {
        put_headline(writer, &results[i], widths);
        /* One unreadable file ends all of its checks; the cause is told once, after the last. */
        has_details = results[i].message != NULL &&
                      !(i + 1 < count && share_a_cause(&results[i], &results[i + 1]));
        if (has_details) {
            kp_put(writer, KP_INDENT);
            kp_display_add_lines(&writer->pending, results[i].message, strlen(KP_INDENT));
            kp_put(writer, "\n");
            kp_put_examples(writer, &results[i], SIZE_MAX, SIZE_MAX);
            kp_put(writer, "\n");
        }
    }
    return has_details;
}

static void put_note(kp_writer *writer, kp_style style, const char *label, const char *note) {
    const size_t used = kp_put_styled(writer, style, label, SIZE_MAX);
    kp_put(writer, " ");
    kp_display_add_lines(&writer->pending, note, used + 1);
    kp_put(writer, "\n\n");
}

static void put_summary(kp_writer *writer, const kp_report *report, size_t run_errors) {
    const kp_standing_counts tally = kp_count_standings(report);
    kp_put_counted(writer, report->results.count, "check");
    const char *separator = ": ";
    for (size_t kind = 0; kind < KP_STANDINGS; kind++) {
        if (tally.of[kind] > 0) {
            kp_put(writer, separator);
            kp_set_style(writer, styles[kind]);
            kp_put_amount(writer, tally.of[kind]);
            kp_put(writer, " ");
            kp_put(writer, kp_standings[kind].in_summary);
            kp_set_style(writer, KP_PLAIN);
            separator = ", ";
        }
    }
    if (report->skipped.count > 0) {
        kp_put(writer, "; ");
        kp_set_style(writer, KP_YELLOW);
        kp_put_amount(writer, report->skipped.count);
        kp_put(writer, " more skipped");
        kp_set_style(writer, KP_PLAIN);
    }
    if (run_errors > 0) {
        kp_put(writer, "; ");
        kp_set_style(writer, KP_RED);
        kp_put_counted(writer, run_errors, "error");
        kp_set_style(writer, KP_PLAIN);
    }
    kp_put(writer, "\n");
}

static void put_written(kp_writer *writer, const kp_written_baseline *written) {
    kp_put(writer, "Wrote the baseline ");
    (void)kp_put_styled(writer, KP_PLAIN, written->path, SIZE_MAX);
    kp_put(writer, ": ");
    kp_put_counted(writer, written->groups, "duplicate group");
    kp_put(writer, " of ");
    kp_put_counted(writer, written->checks, "check");
    if (written->kept_checks > 0) {
        kp_put(writer, ", and what it held for ");
        kp_put_counted(writer, written->kept_checks, "other check");
    }
    kp_put(writer, "\n\n");
}

void kp_write_text(kp_writer *writer, const kp_report *report) {
    if (!put_results(writer, report)) {
        kp_put(writer, "\n");
    }
    for (size_t i = 0; i < report->warnings.count; i++) {
        put_note(writer, KP_YELLOW, "warning:", report->warnings.items[i]);
    }
    const kp_strings errors = kp_run_errors(writer, report);
    for (size_t i = 0; i < errors.count; i++) {
        put_note(writer, KP_RED, "error:", errors.items[i]);
    }
    if (report->has_written) {
        put_written(writer, &report->written);
    }
    put_summary(writer, report, errors.count);
    free((void *)errors.items);
}
