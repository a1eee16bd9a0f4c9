/* The HTML report: one page with no script, which loads nothing. This file writes its frame, the
 * verdict and the list of checks. */
#include "report/html_check.h"
#include "report/html_values.h"
#include "report/markup.h"
#include "report/summary.h"
#include "report/text_style.h"

#include <nettle/base64.h>
#include <nettle/sha2.h>

extern const kp_text kp_report_css; /* the palette and html.css, embedded by the build */

/* The policy allows the style sheet by its hash, and nothing else. */
static void put_policy(kp_writer *writer) {
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char encoded[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = {0};
    sha256_init(&hash);
    sha256_update(&hash, kp_report_css.size, (const uint8_t *)kp_report_css.data);
    sha256_digest(&hash, sizeof digest, digest);
    base64_encode_raw(encoded, sizeof digest, digest);
    kp_buffer_printf(&writer->pending,
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n",
                     encoded);
}

/* The gravest standing speaks for the report. */
static kp_standing overall_standing(const kp_report *report) {
    const kp_outcome outcome = kp_report_outcome(report);
    const kp_standing_counts tally = kp_count_standings(report);
    if (outcome != KP_OUTCOME_PASSED) {
        return outcome == KP_OUTCOME_FAILED ? KP_STANDING_FAILED : KP_STANDING_BROKEN;
    }
    if (tally.of[KP_STANDING_WARNED] > 0) {
        return KP_STANDING_WARNED;
    }
    return tally.of[KP_STANDING_EMPTY] > 0 ? KP_STANDING_EMPTY : KP_STANDING_PASSED;
}

static void put_verdict(kp_writer *writer, const kp_report *report) {
    const kp_standing standing = overall_standing(report);
    const size_t count = kp_count_standings(report).of[standing];
    const size_t total = report->results.count;
    if (count == 0) {
        kp_put(writer, "The run ended in an error");
        return;
    }
    if (count == total && total <= 2) {
        kp_put(writer, total == 1 ? "The check" : "Both checks");
    } else if (count == total) {
        kp_put(writer, "All ");
        kp_put_counted(writer, total, "check");
    } else {
        kp_put_amount(writer, count);
        kp_put(writer, " of ");
        kp_put_counted(writer, total, "check");
    }
    kp_buffer_printf(&writer->pending, " %s", kp_standings[standing].in_summary);
}

/* NULL unless every check is on the same container. */
static const char *only_container(const kp_report *report) {
    const kp_result *results = report->results.items;
    for (size_t i = 1; i < report->results.count; i++) {
        if (strcmp(results[i].container->name, results->container->name) != 0) {
            return NULL;
        }
    }
    return report->results.count > 0 ? results->container->name : NULL;
}

static void put_subject(kp_writer *writer, const kp_report *report) {
    const char *container = only_container(report);
    kp_put(writer, "keyproof report");
    if (container != NULL) {
        kp_put(writer, " on ");
        kp_put_escaped(writer, kp_text_of(container));
    }
}

static void put_head(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "<head>\n<meta charset=\"utf-8\">\n");
    put_policy(writer);
    kp_put(writer, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<title>");
    put_verdict(writer, report);
    kp_put(writer, " – ");
    put_subject(writer, report);
    kp_put(writer, "</title>\n<style>");
    kp_buffer_append(&writer->pending, kp_report_css.data, kp_report_css.size);
    kp_put(writer, "</style>\n</head>\n");
}

static void put_tally(kp_writer *writer, const kp_report *report) {
    const kp_standing_counts tally = kp_count_standings(report);
    kp_put(writer, "<ul class=\"tally\">");
    for (size_t standing = 0; standing < KP_STANDINGS; standing++) {
        if (tally.of[standing] > 0 && tally.of[standing] < report->results.count) {
            kp_buffer_printf(&writer->pending, "<li class=\"%s\">", kp_standings[standing].label);
            kp_put_amount(writer, tally.of[standing]);
            kp_buffer_printf(&writer->pending, " %s</li>", kp_standings[standing].in_summary);
        }
    }
    if (report->skipped.count > 0) {
        kp_buffer_printf(&writer->pending, "<li class=\"%s\">",
                         kp_standings[KP_STANDING_EMPTY].label);
        kp_put_amount(writer, report->skipped.count);
        kp_put(writer, " more skipped</li>");
    }
    kp_put(writer, "</ul>\n");
}

static void put_banner(kp_writer *writer, const kp_report *report) {
    kp_buffer_printf(&writer->pending, "<header class=\"banner %s\">\n<p>",
                     kp_standings[overall_standing(report)].label);
    put_subject(writer, report);
    kp_put(writer, "</p>\n<h1>");
    put_verdict(writer, report);
    kp_put(writer, "</h1>\n");
    put_tally(writer, report);
    kp_put(writer, "</header>\n");
}

static void put_note(kp_writer *writer, kp_standing standing, const char *label, const char *note) {
    kp_buffer_printf(&writer->pending, "<p class=\"message note %s\"><b>%s:</b> ",
                     kp_standings[standing].label, label);
    kp_put_escaped_lines(writer, kp_text_of(note));
    kp_put(writer, "</p>\n");
}

static void put_notes(kp_writer *writer, const kp_report *report) {
    const kp_strings errors = kp_run_errors(writer, report);
    for (size_t i = 0; i < errors.count; i++) {
        put_note(writer, KP_STANDING_BROKEN, "Error", errors.items[i]);
    }
    free((void *)errors.items);
    for (size_t i = 0; i < report->warnings.count; i++) {
        put_note(writer, KP_STANDING_WARNED, "Warning", report->warnings.items[i]);
    }
}

static void put_skipped(kp_writer *writer, const kp_skips *skipped) {
    kp_buffer_printf(&writer->pending, "<p class=\"message note %s\"><b>Skipped:</b>",
                     kp_standings[KP_STANDING_EMPTY].label);
    for (const kp_skipped *next = skipped->items; next < skipped->items + skipped->count; next++) {
        kp_put(writer, "\n");
        kp_html_put_name(writer, next->name);
        if (next->container != NULL) {
            kp_put(writer, " in ");
            kp_html_put_name(writer, next->container);
        }
        kp_put(writer, ": ");
        kp_put_escaped(writer, kp_text_of(next->reason));
    }
    kp_put(writer, "</p>\n");
}

static void put_overview(kp_writer *writer, const kp_report *report) {
    const bool names_containers = only_container(report) == NULL;
    kp_put(writer, "<nav aria-label=\"Checks\"><ol>\n");
    for (size_t i = 0; i < report->results.count; i++) {
        const kp_result *result = &report->results.items[i];
        kp_put(writer, "<li>");
        kp_html_put_badge(writer, result);
        kp_buffer_printf(&writer->pending, " <a href=\"#check-%zu\">", i + 1);
        kp_html_put_name(writer, result->check.name);
        if (names_containers) {
            kp_put(writer, " <small>in ");
            kp_html_put_name(writer, result->container->name);
            kp_put(writer, "</small>");
        }
        kp_put(writer, "</a> <span>");
        kp_writer figures = {0};
        if (result->verdict == KP_VERDICT_ERROR) {
            kp_put(&figures, kp_standings[KP_STANDING_BROKEN].in_summary);
        } else {
            kp_put_figures(&figures, result);
        }
        kp_put_draft(writer, &figures);
        kp_put(writer, "</span></li>\n");
        kp_writer_drain(writer);
    }
    kp_put(writer, "</ol></nav>\n");
}

static bool has_examples(const kp_report *report) {
    for (size_t i = 0; i < report->results.count; i++) {
        const kp_result *result = &report->results.items[i];
        if (result->group_count > 0 || result->failing_row_count > 0) {
            return true;
        }
    }
    return false;
}

static void put_footer(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "<footer>\n");
    if (has_examples(report)) {
        kp_put(writer, "<ul>\n"
                       "<li><span class=\"differs\"><mark>value</mark></span> differs from its "
                       "group's first row</li>\n"
                       "<li><i>NULL</i> is no value, and <q>NULL</q> is that text</li>\n"
                       "<li><kbd>·</kbd> is an outer space</li>\n"
                       "<li><kbd>\\u200b</kbd> is an invisible character</li>\n"
                       "</ul>\n");
    }
    kp_buffer_printf(&writer->pending, "<p>Made by keyproof %s</p>\n</footer>\n", kp_version());
}

void kp_write_html(kp_writer *writer, const kp_report *report) {
    kp_put(writer, "<!DOCTYPE html>\n<html lang=\"en\">\n");
    put_head(writer, report);
    kp_put(writer, "<body>\n");
    put_banner(writer, report);
    kp_put(writer, "<main>\n");
    if (report->results.count > 1) {
        put_overview(writer, report);
    }
    put_notes(writer, report);
    for (size_t i = 0; i < report->results.count; i++) {
        kp_html_put_check(writer, &report->results.items[i], i + 1);
    }
    if (report->skipped.count > 0) {
        put_skipped(writer, &report->skipped);
    }
    kp_put(writer, "</main>\n");
    put_footer(writer, report);
    kp_put(writer, "</body>\n</html>\n");
}
