#include "report/html_examples.h"

#include "report/html_values.h"
#include "report/summary.h"
#include "report/text_examples.h"
#include "report/text_style.h"

#include <ctype.h>

enum {
    MOST_SIDE_BY_SIDE = 4, /* rows, unless a list of them would be wider still */
    MOST_UNFOLDED = 16,    /* columns that a group's rows share */
};

/* The tabindex lets a keyboard scroll a table that is too wide. */
#define OPEN_TABLE "<div class=\"scroll\" tabindex=\"0\"><table class=\"rows\">\n"
#define CLOSE_TABLE "</tbody></table></div>\n"

static void put_place(kp_writer *writer, const kp_result *result, const kp_row *row) {
    kp_put(writer, row->is_history ? "<small>history:</small> " : "");
    if (row->focus_node != NULL) {
        kp_html_put_name(writer, row->focus_node);
        return;
    }
    for (size_t i = 0; i < row->locator_count; i++) {
        kp_put(writer, i > 0 ? " <small>" : "<small>");
        kp_html_put_name(writer, row->locators[i].name);
        kp_put(writer, "</small>&nbsp;");
        kp_html_put_name(writer, row->locators[i].value.data != NULL ? row->locators[i].value.data
                                                                     : "NULL");
    }
    if (row->row == 0) {
        kp_html_put_name(writer, row->locator_count == 0 ? row->file : "");
        return;
    }
    /* The check's settings name a lone file already. */
    const kp_container *container = result->container;
    if (container->path_count != 1 || strcmp(container->paths[0], row->file) != 0) {
        kp_put(writer, "<small>");
        kp_html_put_name(writer, row->file);
        kp_put(writer, "</small> ");
    }
    kp_put(writer, row->line > 0 ? "line&nbsp;" : "row&nbsp;");
    kp_put_number(writer, row->line > 0 ? row->line : row->row);
}

static void put_place_heading(kp_writer *writer, const kp_result *result, const kp_row *row,
                              const char *scope) {
    kp_buffer_printf(&writer->pending, "<th scope=\"%s\">", scope);
    put_place(writer, result, row);
    kp_put(writer, "</th>");
}

static void put_name_heading(kp_writer *writer, const char *name, const char *scope) {
    kp_buffer_printf(&writer->pending, "<th scope=\"%s\">", scope);
    kp_html_put_name(writer, name);
    kp_put(writer, "</th>");
}

static kp_text first_unlike(const kp_group *group, size_t column) {
    const kp_text first = group->rows->cells[column];
    for (size_t i = 1; i < group->row_count; i++) {
        if (!kp_text_equal(group->rows[i].cells[column], first)) {
            return group->rows[i].cells[column];
        }
    }
    return first;
}

/* Each row is held against the first, and the first against the nearest that differs. */
static void put_cell(kp_writer *writer, const kp_group *group, size_t row, size_t column) {
    const kp_text cell = group->rows[row].cells[column];
    const kp_text other = row == 0 ? first_unlike(group, column) : group->rows->cells[column];
    const bool differs = row > 0 && !kp_text_equal(cell, other);
    kp_put(writer, differs ? "<td class=\"differs\"><mark>" : "<td>");
    kp_html_put_compared(writer, cell, other);
    kp_put(writer, differs ? "</mark></td>" : "</td>");
}

static void put_side_by_side(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, OPEN_TABLE "<thead><tr><th scope=\"col\">Column</th>");
    for (size_t row = 0; row < group->row_count; row++) {
        put_place_heading(writer, result, &group->rows[row], "col");
    }
    kp_put(writer, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < group->differing_count; i++) {
        kp_put(writer, "<tr>");
        put_name_heading(writer, result->columns[group->differing[i]], "row");
        for (size_t row = 0; row < group->row_count; row++) {
            put_cell(writer, group, row, group->differing[i]);
        }
        kp_put(writer, "</tr>\n");
        kp_writer_drain(writer);
    }
    kp_put(writer, CLOSE_TABLE);
}

static void put_listed(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, OPEN_TABLE "<thead><tr><th scope=\"col\">Row</th>");
    for (size_t i = 0; i < group->differing_count; i++) {
        put_name_heading(writer, result->columns[group->differing[i]], "col");
    }
    kp_put(writer, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < group->row_count; row++) {
        kp_put(writer, "<tr>");
        put_place_heading(writer, result, &group->rows[row], "row");
        for (size_t i = 0; i < group->differing_count; i++) {
            put_cell(writer, group, row, group->differing[i]);
        }
        kp_put(writer, "</tr>\n");
        kp_writer_drain(writer);
    }
    kp_put(writer, CLOSE_TABLE);
}

static void put_places(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, "<ul class=\"places\">\n");
    for (size_t row = 0; row < group->row_count; row++) {
        kp_put(writer, "<li>");
        put_place(writer, result, &group->rows[row]);
        kp_put(writer, "</li>\n");
        kp_writer_drain(writer);
    }
    kp_put(writer, "</ul>\n");
}

/* Leaves out the key, which heads the group. */
static bool is_shared(const kp_result *result, const kp_group *group, size_t column) {
    for (size_t i = 0; i < result->check.field_count; i++) {
        if (strcmp(result->check.fields[i], result->columns[column]) == 0) {
            return false;
        }
    }
    for (size_t i = 0; i < group->uncompared_count; i++) {
        if (group->uncompared[i] == result->columns[column]) {
            return false;
        }
    }
    return kp_text_equal(first_unlike(group, column), group->rows->cells[column]);
}

static void put_shared_cells(kp_writer *writer, const kp_result *result, const kp_group *group) {
    size_t count = 0;
    for (size_t column = 0; column < result->column_count; column++) {
        count += is_shared(result, group, column);
    }
    if (count == 0) {
        return;
    }
    kp_put(writer, count <= MOST_UNFOLDED ? "<details open><summary>" : "<details><summary>");
    kp_put_counted(writer, count, "other column");
    kp_put(writer, group->row_count == group->count ? ", the same in these rows"
                   : group->row_count > 1           ? ", the same in the rows shown"
                                                    : " of the row shown");
    kp_put(writer, "</summary><dl class=\"shared\">\n");
    for (size_t column = 0; column < result->column_count; column++) {
        if (is_shared(result, group, column)) {
            kp_put(writer, "<div><dt>");
            kp_html_put_name(writer, result->columns[column]);
            kp_put(writer, "</dt><dd>");
            kp_html_put_value(writer, group->rows->cells[column]);
            kp_put(writer, "</dd></div>\n");
        }
    }
    kp_put(writer, "</dl></details>\n");
}

static void put_uncompared(kp_writer *writer, const kp_group *group) {
    for (size_t i = 0; i < group->uncompared_count; i++) {
        kp_put(writer, i > 0 ? ", " : "<p class=\"rest\">Not compared in ");
        kp_html_put_name(writer, group->uncompared[i]);
    }
    kp_put(writer, group->uncompared_count > 0 ? "</p>\n" : "");
}

static void put_rest(kp_writer *writer, uint64_t total, size_t shown, const char *noun) {
    if (total > shown) {
        kp_put(writer, "<p class=\"rest\">… and ");
        kp_put_counted(writer, total - shown, noun);
        kp_put(writer, "</p>\n");
    }
}

static void put_group_heading(kp_writer *writer, const kp_result *result, const kp_group *group) {
    const kp_check *check = &result->check;
    kp_put(writer, "<header><h4>");
    for (size_t i = 0; i < check->field_count; i++) {
        kp_put(writer, i > 0 ? ", <span>" : "<span>");
        kp_html_put_name(writer, check->fields[i]);
        kp_put(writer, " = <b>");
        kp_html_put_value(writer, group->key[i]);
        kp_put(writer, "</b></span>");
    }
    kp_put(writer, "</h4><p>");
    kp_put_group_size(writer, group);
    const bool is_whole = group->row_count == group->count;
    if (group->differing_count > 0) {
        kp_put(writer, is_whole && group->known_count > 0 ? "," : "");
        kp_put(writer, is_whole ? " that differ in " : "; those shown differ in ");
        kp_put(writer, group->uncompared_count > 0 ? "at least " : "");
        kp_put_counted(writer, group->differing_count + group->ids_differ, "column");
    } else if (kp_rows_agree(group) && group->ids_differ) {
        kp_put(writer, is_whole ? ", different only in " : "; those shown differ only in ");
        kp_html_put_name(writer, result->columns[group->id_column]);
    } else if (kp_rows_agree(group)) {
        kp_put(writer, is_whole ? ", identical" : "; those shown are identical");
    }
    kp_put(writer, "</p></header>\n");
}

static void put_group(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, "<article class=\"group\">");
    put_group_heading(writer, result, group);
    if (group->row_count > 0) {
        if (group->differing_count == 0) {
            put_places(writer, result, group);
        } else if (group->row_count <= KP_MAX((size_t)MOST_SIDE_BY_SIDE, group->differing_count)) {
            put_side_by_side(writer, result, group);
        } else {
            put_listed(writer, result, group);
        }
        put_rest(writer, group->count, group->row_count, "more row");
        put_uncompared(writer, group);
        put_shared_cells(writer, result, group);
    }
    kp_put(writer, "</article>\n");
    kp_writer_drain(writer);
}

static void put_failing_row(kp_writer *writer, const kp_result *result, const kp_row *failing) {
    kp_put(writer, "<tr>");
    put_place_heading(writer, result, failing, "row");
    for (size_t i = 0; i < result->check.field_count; i++) {
        kp_put(writer, "<td>");
        kp_html_put_value(writer, failing->key[i]);
        kp_put(writer, "</td>");
    }
    if (failing->message != NULL && result->check.message_field != NULL) {
        kp_put(writer, "<td>");
        kp_html_put_value(writer, kp_text_of(failing->message));
        kp_put(writer, "</td>");
    }
    kp_put(writer, "</tr>\n");
    kp_writer_drain(writer);
}

static void put_failing_rows(kp_writer *writer, const kp_result *result) {
    kp_buffer_printf(&writer->pending, "<h3>Rows %s</h3>\n", kp_rule_of(result)->words.rows);
    kp_put(writer, "<div class=\"group\">" OPEN_TABLE "<thead><tr><th scope=\"col\">Row</th>");
    for (size_t i = 0; i < result->check.field_count; i++) {
        put_name_heading(writer, result->check.fields[i], "col");
    }
    if (result->failing_rows->message != NULL && result->check.message_field != NULL) {
        put_name_heading(writer, "Message", "col");
    }
    kp_put(writer, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < result->failing_row_count; i++) {
        put_failing_row(writer, result, &result->failing_rows[i]);
    }
    kp_put(writer, CLOSE_TABLE);
    put_rest(writer, result->anomalous_records, result->failing_row_count, "more row");
    kp_put(writer, "</div>\n");
}

void kp_html_put_examples(kp_writer *writer, const kp_result *result) {
    if (result->group_count > 0) {
        const bool is_new = result->has_baseline;
        const char *groups = is_new ? "New groups" : kp_rule_of(result)->words.groups_label;
        if (result->group_count < kp_failing_groups(result)) {
            kp_buffer_printf(&writer->pending, "<h3>The %s %c%s</h3>\n",
                             kp_has_target(&result->check) ? "most frequent" : "largest",
                             tolower(groups[0]), groups + 1);
        } else {
            kp_buffer_printf(&writer->pending, "<h3>%s</h3>\n", groups);
        }
        for (size_t i = 0; i < result->group_count; i++) {
            put_group(writer, result, &result->groups[i]);
        }
        put_rest(writer, kp_failing_groups(result), result->group_count,
                 is_new ? "more new group" : "more group");
    }
    if (result->failing_row_count > 0) {
        put_failing_rows(writer, result);
    }
}
