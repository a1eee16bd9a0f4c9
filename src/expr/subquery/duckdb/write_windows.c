/* Window functions in DuckDB's SQL. An aggregate that needs every value in turn would get a list
 * for each row: so over whole partitions it is computed once for each and joined, and over frames
 * that move, these must be short. */
#include "expr/subquery/duckdb/udfs.h"
#include "expr/subquery/duckdb/write_aggregates.h"
#include "expr/subquery/frames.h"

#include <inttypes.h>

enum { MOST_LISTED_ROWS = 5000 };

static void write_bound(kp_query_writer *writer, const kp_frame_bound *bound) {
    static const char *const words[] = {
        [KP_UNBOUNDED_PRECEDING] = "UNBOUNDED PRECEDING",
        [KP_PRECEDING] = " PRECEDING",
        [KP_CURRENT_ROW] = "CURRENT ROW",
        [KP_FOLLOWING] = " FOLLOWING",
        [KP_UNBOUNDED_FOLLOWING] = "UNBOUNDED FOLLOWING",
    };
    if (bound->offset != NULL) {
        kp_dialect_value(writer, bound->offset);
    }
    kp_write(writer, words[bound->kind]);
}

void kp_write_over(kp_query_writer *writer, const kp_window_spec *window, bool has_frame,
                   bool keeps_ties) {
    kp_write(writer, " OVER (");
    for (size_t index = 0; index < window->partition.count; index++) {
        kp_write(writer, index == 0 ? "PARTITION BY " : ", ");
        kp_dialect_key(writer, window->partition.items[index]);
    }
    if (!has_frame || !kp_frame_is_whole(window)) {
        kp_write(writer, " ORDER BY ");
        kp_write_sort_keys(writer, window->order);
        if (keeps_ties || (has_frame && window->frame == KP_FRAME_RANGE)) {
            writer->sql.size -= writer->sql.failed ? 0 : strlen(", ");
        } else {
            kp_write_row(writer, &writer->query->windowing);
        }
    }
    /* DuckDB's grammar lacks the frames that are always empty, such as from here to 1 PRECEDING. */
    if (has_frame && window->first.kind > window->last.kind) {
        kp_write(writer, " ROWS BETWEEN CURRENT ROW AND CURRENT ROW EXCLUDE CURRENT ROW");
    } else if (has_frame && !kp_frame_is_whole(window)) {
        kp_write(writer, window->frame == KP_FRAME_RANGE ? " RANGE BETWEEN " : " ROWS BETWEEN ");
        write_bound(writer, &window->first);
        kp_write(writer, " AND ");
        write_bound(writer, &window->last);
    }
    kp_write(writer, ")");
}

static void write_neighbour(kp_query_writer *writer, const kp_expr *call) {
    const int64_t offset = call->count > 1 ? call->args[1]->value.integer : 1;
    kp_write(writer, kp_expr_calls(call, "lag") == (offset >= 0) ? "lag(" : "lead(");
    kp_dialect_value(writer, call->args[0]);
    kp_buffer_printf(&writer->sql, ", %" PRId64, imaxabs(offset));
    if (call->count > 2) {
        kp_write(writer, ", ");
        kp_dialect_value(writer, call->args[2]);
    }
    kp_write(writer, call->ignores_nulls ? " IGNORE NULLS)" : ")");
    kp_write_over(writer, call->window, false, false);
}

static void write_nth_value(kp_query_writer *writer, const kp_expr *call) {
    kp_write(writer, "nth_value(");
    kp_dialect_value(writer, call->args[0]);
    kp_buffer_printf(&writer->sql, ", %" PRId64 " ORDER BY ", call->args[1]->value.integer);
    kp_write_sort_keys(writer, call->window->order);
    kp_write_row(writer, &writer->query->windowing);
    kp_write(writer, call->ignores_nulls ? " IGNORE NULLS)" : ")");
    kp_write_over(writer, call->window, true, false);
}

static void write_call(kp_query_writer *writer, const kp_expr *call, size_t slot) {
    const kp_stage *stage = &writer->query->windowing;
    if ((call->function->flags & KP_AGGREGATE) != 0) {
        char guard[64];
        (void)snprintf(guard, sizeof guard, "t%zu_short%zu", stage->number, slot);
        kp_write_aggregate(
            writer, (kp_gathering){call, stage, true, kp_needs_every_value(call) ? guard : NULL});
    } else if (kp_expr_calls(call, "lag") || kp_expr_calls(call, "lead")) {
        write_neighbour(writer, call);
    } else if (kp_expr_calls(call, "nth_value")) {
        write_nth_value(writer, call);
    } else if (kp_expr_calls(call, "ntile")) {
        kp_buffer_printf(&writer->sql, "ntile(%" PRId64 ")",
                         call->count > 0 ? call->args[0]->value.integer : 1);
        kp_write_over(writer, call->window, false, false);
    } else {
        /* The name is the function table's, not the user's. */
        kp_buffer_printf(&writer->sql, "%s()", call->name);
        kp_write_over(writer, call->window, false, !kp_expr_calls(call, "row_number"));
    }
}

static kp_status require_short(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    if (args[0].integer > MOST_LISTED_ROWS) {
        return KP_DECLINE(run, call,
                          "%s() of doubles is not supported over a moving frame of more than %d "
                          "rows; use a shorter frame or a whole partition, or cast to DECIMAL for "
                          "sum() and avg()",
                          call->name, MOST_LISTED_ROWS);
    }
    result->integer = true;
    return KP_OK;
}

static void write_length_check(kp_query_writer *writer, const kp_expr *call, size_t slot) {
    kp_expr *check = kp_expr_new(&writer->arena, KP_EXPR_CALL, call->span, 1);
    kp_expr *length = kp_expr_column(&writer->arena, &(kp_expr){.type = KP_TYPE(BIGINT)}, 0, 0);
    if (check == NULL || length == NULL) {
        writer->sql.failed = true;
        return;
    }
    check->args[0] = length;
    check->name = call->name;
    check->type = KP_TYPE(BOOLEAN);
    check->function = call->function;
    check->body = require_short;
    kp_write(writer, ", ");
    kp_udf_begin(writer, (kp_udf){check, .inputs = {check->args, 1}});
    kp_write(writer, ", count(*)");
    kp_write_over(writer, call->window, true, false);
    kp_buffer_printf(&writer->sql, ") AS t%zu_short%zu", writer->query->windowing.number, slot);
}

static bool is_joined(const kp_expr *call) {
    return kp_needs_every_value(call) && kp_frame_is_whole(call->window);
}

static void write_partition_join(kp_query_writer *writer, const kp_expr *call, size_t slot) {
    const kp_stage *stage = &writer->query->windowing;
    const kp_exprs keys = call->window->partition;
    kp_write(writer, " JOIN (SELECT ");
    for (size_t index = 0; index < keys.count; index++) {
        kp_dialect_key(writer, keys.items[index]);
        kp_buffer_printf(&writer->sql, " AS t%zu_key%zu_%zu, ", stage->number, slot, index);
    }
    kp_write_aggregate(writer, (kp_gathering){call, .stage = stage});
    kp_buffer_printf(&writer->sql, " AS t%zu_c%zu FROM ", stage->number, slot);
    kp_write_input(writer, stage);
    for (size_t index = 0; index < keys.count; index++) {
        kp_buffer_printf(&writer->sql, "%s%zu", index == 0 ? " GROUP BY " : ", ", index + 1);
    }
    kp_write(writer, ") ON TRUE");
    for (size_t index = 0; index < keys.count; index++) {
        kp_buffer_printf(&writer->sql, " AND (t%zu_key%zu_%zu IS NOT DISTINCT FROM ", stage->number,
                         slot, index);
        kp_dialect_key(writer, keys.items[index]);
        kp_write(writer, ")");
    }
}

void kp_dialect_windows(kp_query_writer *writer) {
    const kp_stage *stage = &writer->query->windowing;
    kp_expr *const *calls = stage->calls.items;
    kp_write(writer, "(SELECT *");
    for (size_t slot = 0; slot < stage->calls.count; slot++) {
        if (!is_joined(calls[slot])) {
            kp_write(writer, ", ");
            write_call(writer, calls[slot], slot);
            kp_buffer_printf(&writer->sql, " AS t%zu_c%zu", stage->number, slot);
        }
    }
    kp_write(writer, " FROM (SELECT *");
    for (size_t slot = 0; slot < stage->calls.count; slot++) {
        if (kp_needs_every_value(calls[slot]) && !is_joined(calls[slot])) {
            write_length_check(writer, calls[slot], slot);
        }
    }
    kp_write(writer, " FROM ");
    kp_write_input(writer, stage);
    for (size_t slot = 0; slot < stage->calls.count; slot++) {
        if (is_joined(calls[slot])) {
            write_partition_join(writer, calls[slot], slot);
        }
    }
    kp_write(writer, "))");
}
