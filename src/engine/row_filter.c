/* Call order: open -> answer -> (select -> apply to each batch -> outcome)... -> rest -> close.
 *
 * A filter with subqueries is answered for all rows ahead of the reads, and then only looked up.
 * Any other is evaluated on each batch, once for all the tasks that share it.
 *
 * Only kp_row_filter_apply runs on the workers, each in its own lane. A row for which the filter
 * fails is noted there, and the outcome is that of the earliest such row, so the error is the same
 * with any number of threads. A read's counts mean nothing until the outcome is KP_OK. */
#include "engine/row_filter.h"

#include "engine/task.h"
#include "expr/select.h"
#include "expr/subquery/subquery.h"
#include "expr/syntax/caret.h"
#include "expr/syntax/parse.h"
#include "source/files.h"
#include "sql/remote.h"

#include <inttypes.h>

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_evaluation run;
    kp_column *columns;
    kp_row_id batch; /* the first row of the one that `kept` is for */
    kp_mask kept;
    kp_failure_place failure;
    kp_error cause;
} lane;

struct kp_row_filter {
    kp_engine *engine;
    const char *text;
    kp_expr_input input;
    kp_arena arena;
    kp_expr *tree;
    bool has_subqueries;
    kp_row_set kept; /* with subqueries, found ahead */
    kp_arena of_reads;
    size_t *places; /* of its columns in a batch */
    lane *lanes;
};

static kp_status read_and_show(void *context, const char *activity, const kp_read *read,
                               kp_error *error) {
    const kp_row_filter *filter = context;
    return kp_progress_read(&filter->engine->progress, activity, filter->input.source, read, error);
}

static kp_status poll(void *context, kp_error *error) {
    kp_row_filter *filter = context;
    return kp_progress_poll(&filter->engine->progress, error);
}

static kp_status note_line(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker, (void)error;
    *(uint64_t *)context = batch->lines != NULL ? batch->lines[0] : 0;
    return KP_OK;
}

/* 0 when the format has no lines, or the row can't be read again. */
static uint64_t line_of(const kp_row_filter *filter, kp_row_id row) {
    kp_source *source = filter->input.source;
    uint64_t line = 0;
    kp_row_set rows;
    if (kp_row_set_init(&rows, source->file_rows, source->file_count) &&
        filter->input.columns.count > 0) {
        kp_row_set_add(&rows, row);
        const kp_selection selection = {filter->input.columns.items[0], KP_FORM_PRESENCE};
        kp_error ignored;
        (void)source->methods->read(source, &(kp_read){&selection, 1, &rows, note_line, &line},
                                    &ignored);
    }
    kp_row_set_free(&rows);
    return line;
}

static void add_place(const kp_row_filter *filter, kp_failure_place place, kp_error *error) {
    if (error->status != KP_ERROR_DATA && error->status != KP_ERROR_USAGE) {
        return;
    }
    const kp_source *source = filter->input.source;
    if (place.row != KP_NO_ROW && source->remote != NULL) {
        kp_error_prefix(error, "%s: ", source->files[0]);
    } else if (place.row != KP_NO_ROW) {
        const uint64_t line = line_of(filter, place.row);
        kp_error_prefix(error, "%s, %s %" PRIu64 ": ",
                        kp_file_name(filter->input.source, kp_row_file(place.row)),
                        line > 0 ? "line" : "row", line > 0 ? line : kp_row_in_file(place.row) + 1);
    }
    if (place.expr != NULL) {
        kp_point_at(error, filter->text, place.expr->span);
    }
}

static bool make_lanes(kp_row_filter *filter) {
    const size_t count = filter->input.columns.count;
    filter->places = KP_NEW(&filter->of_reads, size_t, count);
    filter->lanes = kp_workers_alloc_in(&filter->of_reads, filter->engine->options.threads,
                                        sizeof *filter->lanes);
    bool is_made = filter->places != NULL && filter->lanes != NULL;
    for (size_t worker = 0; is_made && worker < filter->engine->options.threads; worker++) {
        lane *next = &filter->lanes[worker];
        kp_evaluation_start(&next->run, &filter->input, NULL);
        next->run.columns = next->columns = KP_NEW(&filter->of_reads, kp_column, count);
        is_made = next->columns != NULL;
    }
    return is_made;
}

static kp_status prepare(kp_row_filter *filter, kp_error *error) {
    const kp_run_options *options = &filter->engine->options;
    const kp_variables variables = {options->variables, options->variable_count};
    KP_TRY(kp_parse_filter(filter->text, variables, &filter->arena, &filter->tree, error));
    kp_resolver resolver = {
        .text = filter->text, .input = &filter->input, .arena = &filter->arena, .error = error};
    KP_TRY(kp_resolve_condition(&resolver, &filter->tree));
    filter->has_subqueries = resolver.subquery_count > 0;
    return KP_OK;
}

const kp_expr_input *kp_row_filter_input(const kp_row_filter *filter) {
    return &filter->input;
}

const kp_expr *kp_row_filter_tree(const kp_row_filter *filter) {
    return filter->tree;
}

kp_status kp_row_filter_answer(kp_row_filter *filter, kp_error *error) {
    if (!filter->has_subqueries || filter->kept.words != NULL) {
        return KP_OK;
    }
    kp_failure_place place = {NULL, KP_NO_ROW};
    const kp_status status =
        kp_subquery_select(&filter->input, filter->tree, &filter->kept, &place, error);
    if (status != KP_OK) {
        kp_row_set_free(&filter->kept);
        add_place(filter, place, error);
    }
    return status;
}

kp_status kp_row_filter_open(kp_engine *engine, kp_source *source, const char *text,
                             kp_row_filter **filter, kp_error *error) {
    kp_row_filter *made = *filter = calloc(1, sizeof *made);
    KP_TRY_ALLOC(made, error);
    made->engine = engine;
    made->text = text;
    made->input = (kp_expr_input){.source = source,
                                  .now = engine->now,
                                  .read = read_and_show,
                                  .poll = poll,
                                  .context = made,
                                  .constant_bytes = &engine->constant_bytes};
    made->input.profile = source->remote != NULL ? source->remote->dialect->profile : NULL;
    return prepare(made, error);
}

bool kp_row_filter_select(kp_row_filter *filter, kp_selections *selections) {
    if (filter->lanes == NULL && !make_lanes(filter)) {
        kp_row_filter_rest(filter);
        return false;
    }
    for (size_t worker = 0; worker < filter->engine->options.threads; worker++) {
        filter->lanes[worker].batch = KP_NO_ROW;
        filter->lanes[worker].failure = (kp_failure_place){NULL, KP_NO_ROW};
    }
    for (size_t slot = 0; !filter->has_subqueries && slot < filter->input.columns.count; slot++) {
        const kp_selection wanted = {filter->input.columns.items[slot], KP_FORM_VALUE};
        if (!kp_selections_add(selections, wanted, &filter->places[slot])) {
            return false;
        }
    }
    return true;
}

static void evaluate(const kp_row_filter *filter, lane *own, const kp_batch *batch) {
    for (size_t slot = 0; slot < filter->input.columns.count; slot++) {
        own->columns[slot] = batch->columns[filter->places[slot]];
    }
    kp_error cause;
    own->run.error = &cause;
    own->run.failed = NULL;
    if (kp_select_rows(&own->run, filter->tree, batch->count, &own->kept) != KP_OK) {
        own->failure = (kp_failure_place){own->run.failed, kp_batch_row(batch, own->run.row)};
        own->cause = cause;
    }
    own->run.error = NULL;
    kp_evaluation_shrink(&own->run);
}

const kp_mask *kp_row_filter_apply(kp_row_filter *filter, size_t worker, const kp_batch *batch) {
    lane *own = &filter->lanes[worker];
    if (own->batch == kp_batch_row(batch, 0)) {
        return &own->kept;
    }
    own->batch = kp_batch_row(batch, 0);
    if (filter->has_subqueries) {
        kp_row_set_mask(&filter->kept, batch, &own->kept);
    } else if (own->batch < own->failure.row) {
        evaluate(filter, own, batch);
    } else {
        kp_mask_fill(&own->kept, 0);
    }
    return &own->kept;
}

kp_status kp_row_filter_outcome(kp_row_filter *filter, kp_error *error) {
    lane *first = filter->lanes;
    for (size_t worker = 1; worker < filter->engine->options.threads; worker++) {
        first =
            filter->lanes[worker].failure.row < first->failure.row ? &filter->lanes[worker] : first;
    }
    if (first->failure.row == KP_NO_ROW) {
        return KP_OK;
    }
    *error = first->cause;
    add_place(filter, first->failure, error);
    return error->status;
}

void kp_row_filter_rest(kp_row_filter *filter) {
    for (size_t worker = 0; filter->lanes != NULL && worker < filter->engine->options.threads;
         worker++) {
        kp_evaluation_free(&filter->lanes[worker].run);
    }
    filter->lanes = NULL;
    kp_arena_free(&filter->of_reads);
    kp_row_set_free(&filter->kept);
}

void kp_row_filter_close(kp_row_filter *filter) {
    if (filter == NULL) {
        return;
    }
    kp_row_filter_rest(filter);
    free((void *)filter->input.columns.items);
    free((void *)filter->input.profiles.items);
    kp_arena_free(&filter->arena);
    free(filter);
}
