#include "report/text_examples.h"

#include "base/display.h"
#include "report/summary.h"
#include "report/text_style.h"

#define ROW_INDENT KP_INDENT "  "

enum {
    KEY_WIDTH = 80,
    CELL_WIDTH = 28,
    TABLE_WIDTH = 100, /* after the indent */
    GAP = 2,
    MOST_COLUMNS = 12,
    CONTEXT_BYTES = 8, /* of what long cells share, before the place where they part */
    MOST_NAMES = 8,
};

typedef struct table_column {
    size_t index; /* among the result's columns */
    size_t skipped;
    size_t width;
} table_column;

/* As editors and terminals can follow it: "orders.csv:12". Else "orders.parquet row 11". A row
 * that has an IRI goes by that. */
static size_t put_place(kp_writer *writer, const kp_row *row) {
    if (row->focus_node != NULL) {
        return kp_put_styled(writer, KP_PLAIN, row->focus_node, SIZE_MAX);
    }
    const char *file = strcmp(row->file, "-") == 0 ? "stdin" : row->file;
    size_t width = row->is_history ? kp_put_styled(writer, KP_DIM, "history: ", SIZE_MAX) : 0;
    width += kp_put_styled(writer, KP_PLAIN, file, SIZE_MAX);
    for (size_t i = 0; i < row->locator_count; i++) {
        width += kp_put_styled(writer, KP_PLAIN, " ", SIZE_MAX);
        width += kp_put_styled(writer, KP_PLAIN, row->locators[i].name, SIZE_MAX);
        width += kp_put_styled(writer, KP_PLAIN, "=", SIZE_MAX);
        width += kp_put_value(writer, row->locators[i].value, 0, SIZE_MAX);
    }
    if (row->row == 0) {
        return width;
    }
    const size_t before = writer->pending.size;
    kp_put(writer, row->line > 0 ? ":" : " row ");
    kp_put_number(writer, row->line > 0 ? row->line : row->row);
    return width + writer->pending.size - before;
}

/* Measuring writes and takes it back, so that it can't disagree with what is written later. */
static size_t place_width(kp_writer *writer, const kp_row *row) {
    const size_t before = writer->pending.size;
    const size_t width = put_place(writer, row);
    writer->pending.size = before;
    return width;
}

static size_t cell_width(kp_writer *writer, kp_text cell, size_t skipped, size_t limit) {
    const size_t before = writer->pending.size;
    const size_t width = kp_put_value(writer, cell, skipped, limit);
    writer->pending.size = before;
    return width;
}

/* How much of their common start the cells can lose, so that cutting keeps what differs. */
static size_t needless_start(const kp_group *group, size_t column) {
    kp_text shared = {0};
    for (size_t i = 0; i < group->row_count; i++) {
        const kp_text cell = group->rows[i].cells[column];
        if (cell.data == NULL) {
            return 0;
        }
        shared = i == 0 ? cell : shared;
        size_t same = 0;
        while (same < shared.size && same < cell.size && shared.data[same] == cell.data[same]) {
            same++;
        }
        shared.size = same;
    }
    if (shared.size <= 2 * CONTEXT_BYTES) {
        return 0;
    }
    return kp_text_valid_prefix((kp_text){shared.data, shared.size - CONTEXT_BYTES});
}

static size_t widest_cell(kp_writer *writer, const kp_group *group, const table_column *column,
                          size_t limit) {
    size_t widest = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const size_t width =
            cell_width(writer, group->rows[i].cells[column->index], column->skipped, limit);
        widest = KP_MAX(widest, width);
    }
    return widest;
}

static table_column measure_column(kp_writer *writer, const kp_result *result,
                                   const kp_group *group, size_t index) {
    table_column column = {.index = index};
    size_t widest = widest_cell(writer, group, &column, 2 * CELL_WIDTH);
    if (widest > CELL_WIDTH) {
        column.skipped = needless_start(group, index);
        widest = widest_cell(writer, group, &column, CELL_WIDTH);
    }
    const size_t heading = kp_display_width(kp_text_of(result->columns[index]));
    column.width = KP_MAX(widest, KP_MIN(heading, (size_t)CELL_WIDTH));
    return column;
}

/* As many of the differing columns as fit, and at least one. */
static size_t choose_columns(kp_writer *writer, const kp_result *result, const kp_group *group,
                             size_t used, table_column *columns) {
    size_t count = 0;
    for (; count < group->differing_count && count < MOST_COLUMNS; count++) {
        columns[count] = measure_column(writer, result, group, group->differing[count]);
        used += GAP + columns[count].width;
        if (count > 0 && used > TABLE_WIDTH) {
            break;
        }
    }
    return count;
}

/* A line that lists the first of `count` names. */
static void put_names(kp_writer *writer, const char *start, const char *const *names,
                      size_t count) {
    if (count == 0) {
        return;
    }
    kp_put(writer, start);
    for (size_t i = 0; i < count && i < MOST_NAMES; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        (void)kp_put_styled(writer, KP_PLAIN, names[i], CELL_WIDTH);
    }
    if (count > MOST_NAMES) {
        kp_put(writer, " and ");
        kp_put_counted(writer, count - MOST_NAMES, "more column");
    }
    kp_put(writer, "\n");
}

static void put_hidden_columns(kp_writer *writer, const kp_result *result, const kp_group *group,
                               size_t shown) {
    const char *names[MOST_NAMES] = {0};
    const size_t count = group->differing_count - shown;
    for (size_t i = 0; i < count && i < MOST_NAMES; i++) {
        names[i] = result->columns[group->differing[shown + i]];
    }
    put_names(writer, ROW_INDENT "also different in ", names, count);
    put_names(writer, ROW_INDENT "not compared in ", group->uncompared, group->uncompared_count);
}

/* "… and 3 more rows", when some are left out. */
static void put_rest(kp_writer *writer, const char *indent, uint64_t total, size_t shown,
                     const char *noun) {
    if (total > shown) {
        kp_put(writer, indent);
        kp_set_style(writer, KP_DIM);
        kp_put(writer, "… and ");
        kp_put_counted(writer, total - shown, noun);
        kp_set_style(writer, KP_PLAIN);
        kp_put(writer, "\n");
    }
}

static void put_table(kp_writer *writer, const kp_result *result, const kp_group *group) {
    size_t places = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const size_t width = place_width(writer, &group->rows[i]);
        places = KP_MAX(places, width);
    }
    table_column columns[MOST_COLUMNS];
    const size_t count = choose_columns(writer, result, group, places, columns);
    /* Padding is owed until something follows it, so that no line ends in spaces. */
    size_t owed = strlen(ROW_INDENT) + places;
    for (size_t c = 0; c < count; c++) {
        kp_display_add_spaces(&writer->pending, owed + GAP);
        owed = columns[c].width -
               kp_put_styled(writer, KP_DIM, result->columns[columns[c].index], CELL_WIDTH);
    }
    kp_put(writer, count > 0 ? "\n" : "");
    for (size_t i = 0; i < group->row_count; i++) {
        const kp_row *row = &group->rows[i];
        kp_put(writer, ROW_INDENT);
        owed = places - put_place(writer, row);
        for (size_t c = 0; c < count; c++) {
            kp_display_add_spaces(&writer->pending, owed + GAP);
            owed = columns[c].width - kp_put_value(writer, row->cells[columns[c].index],
                                                   columns[c].skipped, CELL_WIDTH);
        }
        kp_put(writer, "\n");
        kp_writer_drain(writer);
    }
    put_rest(writer, ROW_INDENT, group->count, group->row_count, "more row");
    put_hidden_columns(writer, result, group, count);
}

static void put_key(kp_writer *writer, const kp_check *check, const kp_text *key) {
    for (size_t i = 0; i < check->field_count; i++) {
        kp_put(writer, i > 0 ? ", " : "");
        (void)kp_put_styled(writer, KP_PLAIN, check->fields[i], KEY_WIDTH);
        kp_put(writer, " = ");
        kp_set_style(writer, key[i].data != NULL ? KP_BOLD : KP_PLAIN);
        (void)kp_put_value(writer, key[i], 0, KEY_WIDTH);
        kp_set_style(writer, KP_PLAIN);
    }
}

static void put_group(kp_writer *writer, const kp_result *result, const kp_group *group) {
    kp_put(writer, "\n" KP_INDENT);
    put_key(writer, &result->check, group->key);
    kp_put(writer, "  (");
    kp_put_group_size(writer, group);
    const bool is_whole = group->row_count == group->count;
    if (kp_rows_agree(group) && group->ids_differ) {
        kp_put(writer, is_whole ? ", different only in " : "; those shown differ only in ");
        (void)kp_put_styled(writer, KP_PLAIN, result->columns[group->id_column], CELL_WIDTH);
    } else if (kp_rows_agree(group)) {
        kp_put(writer, is_whole ? ", identical" : "; those shown are identical");
    }
    kp_put(writer, ")\n");
    if (group->row_count > 0) {
        put_table(writer, result, group);
    }
}

static void put_failing_rows(kp_writer *writer, const kp_result *result) {
    size_t places = 0;
    for (size_t i = 0; i < result->failing_row_count; i++) {
        const size_t width = place_width(writer, &result->failing_rows[i]);
        places = KP_MAX(places, width);
    }
    kp_put(writer, "\n");
    for (size_t i = 0; i < result->failing_row_count; i++) {
        const kp_row *failing = &result->failing_rows[i];
        kp_put(writer, KP_INDENT);
        const size_t width = put_place(writer, failing);
        kp_display_add_spaces(&writer->pending, places - width + GAP);
        put_key(writer, &result->check, failing->key);
        if (failing->message != NULL && result->check.message_field != NULL) {
            kp_put(writer, "  (");
            (void)kp_put_styled(writer, KP_PLAIN, failing->message, KEY_WIDTH);
            kp_put(writer, ")");
        }
        kp_put(writer, "\n");
        kp_writer_drain(writer);
    }
    put_rest(writer, KP_INDENT, result->anomalous_records, result->failing_row_count, "more row");
}

void kp_put_examples(kp_writer *writer, const kp_result *result, size_t most_groups,
                     size_t most_rows) {
    const size_t group_count = KP_MIN(result->group_count, most_groups);
    for (size_t i = 0; i < group_count; i++) {
        kp_group group = result->groups[i];
        group.row_count = KP_MIN(group.row_count, most_rows);
        put_group(writer, result, &group);
        kp_writer_drain(writer);
    }
    if (group_count > 0) {
        put_rest(writer, "\n" KP_INDENT, kp_failing_groups(result), group_count,
                 result->has_baseline ? "more new group" : "more group");
    }
    if (result->failing_row_count > 0) {
        put_failing_rows(writer, result);
    }
}
