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
#include "expr/syntax/parse.h"

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_evaluation run;
    kp_column *columns;
    kp_row_id batch; /* the first row of the one that `kept` is for */
    kp_mask kept;
    kp_failure_place failure;
    kp_error cause;
} lane;

struct kp_row_filter {
    kp_expressions on;
    const char *text;
    kp_expr *tree;
    bool has_subqueries;
    kp_row_set kept; /* with subqueries, found ahead */
    kp_arena of_reads;
    size_t *places; /* of its columns in a batch */
    lane *lanes;
};

static void add_place(const kp_row_filter *filter, kp_failure_place place, kp_error *error) {
    const kp_expr_input *input = &filter->on.input;
    kp_place_failure(input->source, input->columns.count > 0 ? input->columns.items[0] : NULL,
                     filter->text, place, error);
}

static bool make_lanes(kp_row_filter *filter) {
    const size_t count = filter->on.input.columns.count;
    filter->places = KP_NEW(&filter->of_reads, size_t, count);
    filter->lanes = kp_workers_alloc_in(&filter->of_reads, filter->on.engine->options.threads,
                                        sizeof *filter->lanes);
    bool is_made = filter->places != NULL && filter->lanes != NULL;
    for (size_t worker = 0; is_made && worker < filter->on.engine->options.threads; worker++) {
        lane *next = &filter->lanes[worker];
        kp_evaluation_start(&next->run, &filter->on.input, NULL);
        next->run.columns = next->columns = KP_NEW(&filter->of_reads, kp_column, count);
        is_made = next->columns != NULL;
    }
    return is_made;
}

static kp_status prepare(kp_row_filter *filter, kp_error *error) {
    const kp_run_options *options = &filter->on.engine->options;
    const kp_variables variables = {options->variables, options->variable_count};
    KP_TRY(kp_parse_filter(filter->text, variables, &filter->on.arena, &filter->tree, error));
    kp_resolver resolver = {.text = filter->text,
                            .input = &filter->on.input,
                            .arena = &filter->on.arena,
                            .error = error};
    KP_TRY(kp_resolve_condition(&resolver, &filter->tree));
    filter->has_subqueries = resolver.subquery_count > 0;
    return KP_OK;
}

const kp_expr_input *kp_row_filter_input(const kp_row_filter *filter) {
    return &filter->on.input;
}

const kp_expr *kp_row_filter_tree(const kp_row_filter *filter) {
    return filter->tree;
}

const char *kp_row_filter_text(const kp_row_filter *filter) {
    return filter->text;
}

bool kp_row_filter_is_of_one_row(const kp_row_filter *filter) {
    return !filter->has_subqueries && kp_is_of_one_row(&filter->on.input);
}

kp_status kp_row_filter_answer(kp_row_filter *filter, kp_error *error) {
    if (!filter->has_subqueries || filter->kept.words != NULL) {
        return KP_OK;
    }
    kp_failure_place place = {NULL, KP_NO_ROW};
    const kp_status status =
        kp_subquery_select(&filter->on.input, filter->tree, &filter->kept, &place, error);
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
    kp_expressions_open(&made->on, engine, source);
    made->text = text;
    return prepare(made, error);
}

bool kp_row_filter_select(kp_row_filter *filter, kp_selections *selections) {
    if (filter->lanes == NULL && !make_lanes(filter)) {
        kp_row_filter_rest(filter);
        return false;
    }
    for (size_t worker = 0; worker < filter->on.engine->options.threads; worker++) {
        filter->lanes[worker].batch = KP_NO_ROW;
        filter->lanes[worker].failure = (kp_failure_place){NULL, KP_NO_ROW};
    }
    for (size_t slot = 0; !filter->has_subqueries && slot < filter->on.input.columns.count;
         slot++) {
        const kp_selection wanted = {filter->on.input.columns.items[slot], KP_FORM_VALUE};
        if (!kp_selections_add(selections, wanted, &filter->places[slot])) {
            return false;
        }
    }
    return true;
}

static void evaluate(const kp_row_filter *filter, lane *own, const kp_batch *batch) {
    for (size_t slot = 0; slot < filter->on.input.columns.count; slot++) {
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
    for (size_t worker = 1; worker < filter->on.engine->options.threads; worker++) {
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
    for (size_t worker = 0; filter->lanes != NULL && worker < filter->on.engine->options.threads;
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
    kp_expressions_close(&filter->on);
    free(filter);
}
