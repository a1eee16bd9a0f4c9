/* The JUnit report: one suite, with a test case for each check. It keeps to the attributes that the
 * schema of Jenkins's xUnit plugin allows. */
#include "base/text_index.h"
#include "report/markup.h"
#include "report/summary.h"
#include "report/text_examples.h"

/* CI systems refuse a report of many megabytes, which `duplicates` could easily fill. */
enum { MOST_GROUPS = 100, MOST_ROWS = 10 };

static void put_attribute(kp_writer *writer, const char *name, const char *value) {
    kp_buffer_printf(&writer->pending, " %s=\"", name);
    kp_put_escaped(writer, kp_text_of(value));
    kp_put(writer, "\"");
}

/* How many cases there have been of each name. */
typedef struct case_names {
    kp_arena arena;
    kp_text_index counts;
} case_names;

static void open_case(kp_writer *writer, case_names *names, const char *container,
                      const char *name) {
    kp_put(writer, "    <testcase classname=\"keyproof");
    if (container != NULL) {
        kp_put(writer, ".");
        kp_put_escaped(writer, kp_text_of(container));
    }
    kp_put(writer, "\" name=\"");
    kp_put_escaped(writer, kp_text_of(name));
    /* GitLab keeps one case of each name, so a pass could hide a failure. */
    const char *key =
        kp_arena_printf(&names->arena, "%s\n%s", container != NULL ? container : "", name);
    size_t *count = key != NULL ? kp_text_index_at(&names->counts, kp_text_of(key)) : NULL;
    if (count == NULL) {
        writer->pending.failed = true;
    } else if (*count == KP_NOT_INDEXED) {
        *count = 1;
    } else {
        kp_buffer_printf(&writer->pending, " (%zu)", ++*count);
    }
    kp_put(writer, "\">\n");
}

/* It repeats the message, since GitLab shows an element's text and not its attributes. */
static void put_findings(kp_writer *writer, const kp_result *result) {
    kp_writer draft = {0};
    if (result->message != NULL) {
        kp_put(&draft, result->check.only_warns ? "warning: " : "");
        kp_put(&draft, result->message);
        kp_put(&draft, "\n");
    }
    kp_put_figures(&draft, result);
    if (result->message != NULL) {
        kp_put(&draft, "\n");
        kp_put_examples(&draft, result, MOST_GROUPS, MOST_ROWS);
    }
    kp_put_draft(writer, &draft);
}

static void put_error(kp_writer *writer, const char *cause) {
    kp_put(writer, "      <error");
    put_attribute(writer, "message", cause);
    kp_put(writer, ">");
    kp_put_escaped_lines(writer, kp_text_of(cause));
    kp_put(writer, "</error>\n");
}

static void put_case(kp_writer *writer, case_names *names, const kp_result *result) {
    open_case(writer, names, result->container->name, result->check.name);
    const kp_standing standing = kp_standing_of(result);
    if (standing == KP_STANDING_BROKEN) {
        put_error(writer, result->message != NULL ? result->message : "the check did not run");
    } else if (standing == KP_STANDING_EMPTY) {
        kp_put(writer, "      <skipped message=\"no records to check\"/>\n");
    } else if (standing == KP_STANDING_FAILED) {
        kp_put(writer, "      <failure");
        put_attribute(writer, "type", result->check.rule->name);
        put_attribute(writer, "message", result->message);
        kp_put(writer, ">");
        put_findings(writer, result);
        kp_put(writer, "</failure>\n");
    } else {
        kp_put(writer, "      <system-out>");
        put_findings(writer, result);
        kp_put(writer, "</system-out>\n");
    }
    kp_put(writer, "    </testcase>\n");
    kp_writer_drain(writer);
}

static void put_skipped(kp_writer *writer, case_names *names, const kp_skipped *skipped) {
    open_case(writer, names, skipped->container, skipped->name);
    kp_put(writer, "      <skipped");
    put_attribute(writer, "message", skipped->reason);
    kp_put(writer, "/>\n    </testcase>\n");
}

/* CI systems count only test cases, so each error of the run itself becomes one. */
static void put_run_error(kp_writer *writer, size_t number, const char *cause) {
    kp_buffer_printf(&writer->pending,
                     "    <testcase classname=\"keyproof\" name=\"run error %zu\">\n", number);
    put_error(writer, cause);
    kp_put(writer, "    </testcase>\n");
}

static void open_suite(kp_writer *writer, const kp_report *report, size_t run_errors) {
    const kp_standing_counts tally = kp_count_standings(report);
    char counts[128];
    (void)snprintf(counts, sizeof counts, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                   report->results.count + report->skipped.count + run_errors,
                   tally.of[KP_STANDING_FAILED], tally.of[KP_STANDING_BROKEN] + run_errors);
    kp_buffer_printf(&writer->pending,
                     "<testsuites name=\"keyproof\" %s>\n"
                     "  <testsuite name=\"keyproof\" %s skipped=\"%zu\">\n",
                     counts, counts, tally.of[KP_STANDING_EMPTY] + report->skipped.count);
}

static void put_warnings(kp_writer *writer, const kp_notes *warnings) {
    kp_put(writer, "    <system-err>");
    for (size_t i = 0; i < warnings->count; i++) {
        kp_put(writer, "warning: ");
        kp_put_escaped_lines(writer, kp_text_of(warnings->items[i]));
        kp_put(writer, "\n");
    }
    kp_put(writer, "</system-err>\n");
}

void kp_write_junit(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    const kp_strings errors = kp_run_errors(writer, report);
    size_t number = report->results.count == 0;
    open_suite(writer, report, number + errors.count);
    case_names names = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        put_case(writer, &names, &report->results.items[i]);
    }
    for (size_t i = 0; i < report->skipped.count; i++) {
        put_skipped(writer, &names, &report->skipped.items[i]);
    }
    if (report->results.count == 0) {
        put_run_error(writer, number, "no check ran");
    }
    for (size_t i = 0; i < errors.count; i++) {
        put_run_error(writer, ++number, errors.items[i]);
    }
    kp_text_index_free(&names.counts);
    kp_arena_free(&names.arena);
    free((void *)errors.items);
    if (report->warnings.count > 0) {
        put_warnings(writer, &report->warnings);
    }
    kp_put(writer, "  </testsuite>\n</testsuites>\n");
}
