/* Unique over time in a remote engine. Windows find the chains of kernel/overlaps.h: in the order
 * of their starts, a period begins a new chain unless an earlier one is still open. A period of no
 * length goes along, only to be counted. */
#include "engine/pushdown_places.h"
#include "rules/two_inputs.h"
#include "rules/unique_periods.h"
#include "value/bound.h"

/* Adds a window function over the rows of a key. */
static void add_window(const kp_task *task, const char *function, const char *rest,
                       kp_buffer *sql) {
    kp_buffer_printf(sql, "%s OVER (PARTITION BY ", function);
    kp_pushdown_add_key_names(task, sql);
    kp_buffer_printf(sql, "%s)", rest);
}

/* Whether a period of history that starts no later is still open, or one that starts no earlier
 * does so in time. Frames that run to the last row would take quadratic time. */
static void add_meets_history(const kp_task *task, kp_buffer *sql) {
    if (kp_task_input_count(task) == 1) {
        kp_buffer_add(sql, "FALSE");
        return;
    }
    add_window(task, "max(CASE WHEN is_own = 0 THEN ends END)", " ORDER BY starts", sql);
    kp_buffer_add(sql, " > starts OR ");
    add_window(task, "min(CASE WHEN is_own = 0 AND starts < ends THEN starts END)",
               " ORDER BY starts DESC", sql);
    kp_buffer_add(sql, " < ends");
}

/* The rows of both sides, with `fails` as 1 or 0, and `meets_history`. */
static void add_judged_rows(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT *, CASE WHEN lasts = 1 AND ");
    add_window(task, "sum(lasts)", ", chain_number", sql);
    kp_buffer_add(sql, " > 1 AND ");
    add_window(task, "max(lasts * is_own)", ", chain_number", sql);
    kp_buffer_add(sql, " = 1 THEN 1 ELSE 0 END AS fails FROM (SELECT *, ");
    add_window(task, "sum(CASE WHEN reach > starts THEN 0 ELSE lasts END)", " ORDER BY starts",
               sql);
    kp_buffer_add(sql, " AS chain_number FROM (SELECT *, CASE WHEN starts < ends THEN 1 ELSE 0 END "
                       "AS lasts, ");
    add_window(task, "max(ends)",
               " ORDER BY starts ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", sql);
    kp_buffer_add(sql, " AS reach, (");
    add_meets_history(task, sql);
    kp_buffer_add(sql, ") AS meets_history FROM (");
    kp_two_inputs_add_sides(task, sql);
    kp_buffer_add(sql, ") AS sides) AS reached) AS chained");
}

static void add_tallies(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT ");
    kp_pushdown_add_key_names(task, sql);
    kp_buffer_add(sql, ", sum(is_own) AS records, sum(is_own * fails) AS failed, sum(CASE WHEN "
                       "meets_history THEN is_own * fails ELSE 0 END) AS clashing, sum(fails) AS n "
                       "FROM (");
    add_judged_rows(task, sql);
    kp_buffer_add(sql, ") AS judged GROUP BY ");
    kp_pushdown_add_key_names(task, sql);
}

static void add_failing_starts(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT ");
    kp_pushdown_add_key_names(task, sql);
    add_window(task, ", starts, sum(count(*))", "", sql);
    add_window(task, " AS n, sum(sum(is_own))", "", sql);
    kp_buffer_add(sql, " AS failed FROM (");
    add_judged_rows(task, sql);
    kp_buffer_add(sql, ") AS judged WHERE fails = 1 GROUP BY starts, ");
    kp_pushdown_add_key_names(task, sql);
}

/* ---- Periods that are refused ---- */

/* What is sought in a table: a bound of each kind as a start, the same as an end, and a period that
 * ends before it starts. */
enum { KINDS = KP_BOUND_ENDLESS, BACKWARD = KINDS * KP_PERIOD_BOUNDS, SIGNS };

typedef struct search {
    const kp_task *task;
    kp_source *source;              /* that is queried */
    const kp_pushed *plan;          /* in hand */
    const kp_pushed *firsts[SIGNS]; /* the first table with each, or NULL */
} search;

static void add_sign(const search *job, size_t sign, kp_buffer *sql) {
    const char *const *bounds = job->plan->keys + job->task->own.shape.part_count;
    const kp_dialect_methods *dialect = job->source->remote->dialect;
    if (sign == BACKWARD) {
        kp_buffer_printf(sql, "%s > %s", bounds[0], bounds[1]);
    } else if (dialect->add_is_of_kind != NULL) {
        dialect->add_is_of_kind(bounds[sign / KINDS], sign % KINDS == KP_BOUND_INSTANT, sql);
    } else {
        kp_buffer_add(sql, "FALSE");
    }
}

static kp_status take_signs(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    search *job = context;
    for (size_t sign = 0; sign < SIGNS; sign++) {
        if (job->firsts[sign] == NULL && cells[sign].data != NULL) {
            job->firsts[sign] = job->plan;
        }
    }
    return KP_OK;
}

static kp_status seek_signs(search *job, kp_error *error) {
    kp_buffer sql = {0};
    for (size_t sign = 0; sign < SIGNS; sign++) {
        kp_buffer_add(&sql, sign == 0 ? "SELECT max(CASE WHEN " : ", max(CASE WHEN ");
        add_sign(job, sign, &sql);
        kp_buffer_add(&sql, " THEN 1 END)");
    }
    kp_buffer_printf(&sql, " FROM %s WHERE %s", job->plan->from, job->plan->kept);
    const char *text = kp_arena_take(&job->source->arena, &sql);
    KP_TRY_ALLOC(text, error);
    return job->source->remote->dialect->query(job->source, text, take_signs, job, error);
}

/* Names the first row with a sign that has been seen. */
static kp_status locate(search *job, size_t sign, kp_bound_place *found, kp_error *error) {
    job->plan = job->firsts[sign];
    found->field = job->task->result->check.period[sign / KINDS % KP_PERIOD_BOUNDS];
    kp_buffer condition = {0};
    add_sign(job, sign, &condition);
    KP_TRY(kp_pushdown_locate(job->source, job->plan, &condition, &found->row, error));
    return found->row != NULL ? KP_OK : KP_FAIL_CHANGED(error, job->plan->source->remote->label);
}

static kp_status verify(const kp_task *task, kp_source *source, const kp_pushed *plans,
                        size_t count, kp_error *error) {
    search job = {.task = task, .source = source};
    for (job.plan = plans; job.plan < plans + count; job.plan++) {
        KP_TRY(seek_signs(&job, error));
    }
    size_t signs[KINDS];
    bool is_mixed = true;
    for (size_t kind = 0; kind < KINDS; kind++) {
        signs[kind] = job.firsts[kind] != NULL ? kind : KINDS + kind;
        is_mixed &= job.firsts[signs[kind]] != NULL;
    }
    kp_bound_place places[KINDS];
    if (is_mixed) {
        for (size_t kind = 0; kind < KINDS; kind++) {
            KP_TRY(locate(&job, signs[kind], &places[kind], error));
        }
        return kp_refuse_mixed_periods(places[KP_BOUND_NUMBER], places[KP_BOUND_INSTANT], error);
    }
    if (job.firsts[BACKWARD] == NULL) {
        return KP_OK;
    }
    KP_TRY(locate(&job, BACKWARD, places, error));
    const kp_status status = kp_refuse_backward_period(&task->result->check, error);
    kp_error_prefix(error, "%s: ", places->row);
    return status;
}

const kp_rule_sql kp_unique_periods_sql = {
    .add_tallies = add_tallies, .add_failing_starts = add_failing_starts, .verify = verify};
