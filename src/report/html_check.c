#include "report/html_check.h"

#include "model/address.h"
#include "model/decimal.h"
#include "report/html_examples.h"
#include "report/html_values.h"
#include "report/markup.h"
#include "report/summary.h"
#include "report/text_style.h"

enum { MOST_PATHS = 3 };

#define CLOSE_TERM "</dd></div>\n"

static void open_term(kp_writer *writer, const char *term) {
    kp_buffer_printf(&writer->pending, "<div><dt>%s</dt><dd>", term);
}

static void put_term(kp_writer *writer, const char *term, const char *words) {
    open_term(writer, term);
    kp_put_escaped_lines(writer, kp_text_of(words));
    kp_put(writer, CLOSE_TERM);
}

static void put_names(kp_writer *writer, const char *term, const char *const *names, size_t count) {
    open_term(writer, term);
    for (size_t i = 0; i < count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        kp_html_put_name(writer, names[i]);
    }
    kp_put(writer, CLOSE_TERM);
}

static void put_other_tables(kp_writer *writer, const kp_check *check) {
    for (size_t i = 0; i < check->other_count; i++) {
        put_names(writer, kp_has_target(check) ? "Target" : "History", &check->others[i].label, 1);
    }
    if (kp_has_target(check)) {
        put_names(writer, "Target's key", check->others->fields, check->field_count);
    }
    if (kp_has_target(check) && check->others->filter != NULL) {
        put_term(writer, "Target's filter", check->others->filter);
    }
}

static void put_paths(kp_writer *writer, const kp_container *container) {
    open_term(writer, "Data");
    for (size_t i = 0; i < container->path_count && i < MOST_PATHS; i++) {
        kp_arena arena = {0};
        const char *path = kp_url_shown(container->paths[i], &arena);
        path = path != NULL ? path : "a URL";
        kp_put(writer, i > 0 ? ", " : "");
        kp_html_put_name(writer, strcmp(path, "-") == 0 ? "standard input" : path);
        kp_arena_free(&arena);
    }
    if (container->path_count > MOST_PATHS) {
        kp_put(writer, " and ");
        kp_put_counted(writer, container->path_count - MOST_PATHS, "other");
    }
    kp_put(writer, CLOSE_TERM);
}

/* The reader may never have seen the command, so whatever shaped the verdict is here. */
static void put_settings(kp_writer *writer, const kp_result *result) {
    const kp_check *check = &result->check;
    kp_put(writer, "<dl class=\"settings\">\n");
    put_term(writer, "Rule", kp_rule_of(result)->words.title);
    put_names(writer, check->field_count == 1 ? "Field" : "Fields", check->fields,
              check->field_count);
    if (check->period != NULL) {
        put_names(writer, "Period", check->period, KP_PERIOD_BOUNDS);
    }
    put_paths(writer, result->container);
    put_other_tables(writer, check);
    if (check->filter != NULL) {
        put_term(writer, "Filter", check->filter);
    }
    if (!result->has_baseline && check->coverage.numerator != check->coverage.denominator) {
        open_term(writer, "Coverage");
        kp_decimal_write(&writer->pending, check->coverage.numerator, check->coverage.denominator);
        kp_put(writer, CLOSE_TERM);
    }
    if (check->nulls != KP_NULLS_VALUE) {
        put_term(writer, "Skips",
                 check->nulls == KP_NULLS_SKIP_ANY ? "keys with any NULL" : "keys of only NULLs");
    }
    if (check->normalize != 0) {
        const char *steps[KP_NORMALIZE_STEPS];
        open_term(writer, "Normalize");
        kp_buffer_join(&writer->pending, steps, kp_normalize_names(check->normalize, steps));
        kp_put(writer, CLOSE_TERM);
    }
    if (check->only_warns) {
        put_term(writer, "Severity", "warning");
    }
    kp_put(writer, "</dl>\n");
}

static void put_count(kp_writer *writer, const char *term, const char *prefix, uint64_t count) {
    open_term(writer, term);
    kp_put_escaped(writer, kp_text_of(prefix));
    kp_put(writer, prefix[0] != '\0' ? " " : "");
    kp_put_amount(writer, count);
    kp_put(writer, CLOSE_TERM);
}

static void put_counts(kp_writer *writer, const kp_result *result) {
    const kp_check *check = &result->check;
    const kp_rule *rule = kp_rule_of(result);
    kp_put(writer, "<dl class=\"counts\">\n");
    put_count(writer, "Records", "", result->records);
    if (rule->holds != NULL) {
        put_count(writer, "Distinct values", result->exact ? "" : "about", result->distinct_count);
        put_count(writer, "Wanted", kp_comparison_sign(check->comparison), check->value);
    } else {
        put_count(writer, rule->words.rows_label, "", result->anomalous_records);
    }
    if (rule->words.groups_label != NULL) {
        put_count(writer, rule->words.groups_label, "", result->duplicate_groups);
    }
    if (kp_has_history(check)) {
        put_count(writer, "Clashing with history", "", result->clashing_records);
    }
    if (result->has_baseline) {
        put_count(writer, "New since the baseline", "", result->baseline.new_groups);
        put_count(writer, "Known", "", result->baseline.known_groups);
        put_count(writer, "Fixed", "", result->baseline.fixed_groups);
    }
    kp_put(writer, "</dl>\n");
}

static void put_bar(kp_writer *writer, size_t size_class, uint64_t groups, uint64_t most) {
    const uint64_t bound = UINT64_C(1) << size_class;
    kp_put(writer, "<tr><th scope=\"row\">");
    kp_put_amount(writer, bound + 1);
    if (size_class > 0) {
        kp_put(writer, "–");
        kp_put_amount(writer, 2 * bound);
    }
    kp_put(writer, "</th><td>");
    kp_put_amount(writer, groups);
    /* Rounded up, so that one group among millions still has a bar. */
    const unsigned percent = (unsigned)(((kp_wide)groups * 100 + most - 1) / most);
    kp_buffer_printf(&writer->pending,
                     "</td><td><svg aria-hidden=\"true\" height=\"14\">"
                     "<rect width=\"%u%%\" height=\"14\" rx=\"2\"/></svg></td></tr>\n",
                     percent);
}

/* A table with bars in it reads aloud, and survives viewers that strip styles. */
static void put_chart(kp_writer *writer, const uint64_t *groups_by_size) {
    size_t end = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < KP_SIZE_CLASSES; i++) {
        end = groups_by_size[i] > 0 ? i + 1 : end;
        most = KP_MAX(most, groups_by_size[i]);
    }
    if (most == 0) {
        return;
    }
    kp_put(writer, "<h3>Group sizes</h3>\n<table class=\"chart\"><thead><tr>"
                   "<th scope=\"col\">Rows in a group</th><th scope=\"col\">Groups</th><td></td>"
                   "</tr></thead><tbody>\n");
    for (size_t i = 0; i < end; i++) {
        put_bar(writer, i, groups_by_size[i], most);
    }
    kp_put(writer, "</tbody></table>\n");
}

void kp_html_put_badge(kp_writer *writer, const kp_result *result) {
    const char *label = kp_standings[kp_standing_of(result)].label;
    kp_buffer_printf(&writer->pending, "<b class=\"badge %s\">%s</b>", label, label);
}

void kp_html_put_check(kp_writer *writer, const kp_result *result, size_t number) {
    kp_buffer_printf(&writer->pending, "<section class=\"check %s\" id=\"check-%zu\">\n<h2>",
                     kp_standings[kp_standing_of(result)].label, number);
    kp_html_put_badge(writer, result);
    kp_put(writer, " ");
    kp_html_put_name(writer, result->check.name);
    kp_put(writer, " <small>in ");
    kp_html_put_name(writer, result->container->name);
    kp_put(writer, "</small></h2>\n");
    put_settings(writer, result);
    if (result->message != NULL) {
        kp_put(writer, "<p class=\"message\">");
        kp_put_escaped_lines(writer, kp_text_of(result->message));
        kp_put(writer, "</p>\n");
    }
    if (result->verdict != KP_VERDICT_ERROR) {
        put_counts(writer, result);
        if (!kp_has_target(&result->check)) {
            put_chart(writer, result->groups_by_size);
        }
        kp_html_put_examples(writer, result);
    }
    kp_put(writer, "</section>\n");
    kp_writer_drain(writer);
}
