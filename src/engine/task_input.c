#include "engine/task_input.h"

#include "base/workers.h"
#include "engine/derive.h"
#include "engine/progress.h"
#include "engine/whole_numbers.h"

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_column *columns; /* one for each part */
    kp_deriver *deriver;                       /* NULL unless some part is derived in this form */
    kp_row_id *pointed; /* for each part, the first such row; NULL unless they are sought */
} lane;

typedef struct kp_feeding {
    kp_arena arena;
    bool is_filtered;
    size_t *places; /* in a batch: of each part that is read, then of the expressions' columns */
    lane *lanes;
} feeding;

bool kp_task_input_derives(const kp_task_input *input) {
    for (size_t part = 0; part < input->part_count; part++) {
        if (input->derivations[part] != NULL) {
            return true;
        }
    }
    return false;
}

/* A field is read once. Its key tells its NULLs too. */
static bool select_part(const kp_task_input *input, size_t part, kp_form form,
                        kp_selections *selections, size_t *place) {
    const kp_field *field = input->fields[part];
    if (kp_is_computed(input, part)) {
        return true;
    }
    form = kp_is_derived_in(input, part, form) ? input->derivations[part]->form : form;
    if (!kp_selections_add(selections,
                           (kp_selection){field, form == KP_FORM_KEY ? KP_FORM_PRESENCE : form},
                           place)) {
        return false;
    }
    selections->items[*place].form = form == KP_FORM_KEY ? form : selections->items[*place].form;
    return true;
}

static bool make_lanes(kp_task_input *input, kp_form form) {
    feeding *own = input->feeding;
    const size_t threads = input->source->setup.threads;
    const bool seeks = input->may_be_whole != NULL && form == KP_FORM_KEY;
    bool derives = false;
    for (size_t part = 0; part < input->part_count; part++) {
        derives |= kp_is_derived_in(input, part, form);
    }
    own->lanes = kp_workers_alloc_in(&own->arena, threads, sizeof(lane));
    for (size_t worker = 0; own->lanes != NULL && worker < threads; worker++) {
        lane *next = &own->lanes[worker];
        next->columns = kp_workers_alloc_in(&own->arena, input->part_count, sizeof(kp_column));
        next->deriver = derives ? kp_deriver_new(input, form, own->places, &own->arena) : NULL;
        next->pointed =
            seeks ? kp_workers_alloc_in(&own->arena, input->part_count, sizeof(kp_row_id)) : NULL;
        if (next->columns == NULL || (derives && next->deriver == NULL) ||
            (seeks && next->pointed == NULL)) {
            return false;
        }
        for (size_t part = 0; seeks && part < input->part_count; part++) {
            next->pointed[part] = KP_NO_ROW;
        }
    }
    return own->lanes != NULL;
}

bool kp_task_input_select(kp_task_input *input, kp_form form, bool is_filtered,
                          kp_selections *selections) {
    kp_task_input_rest(input);
    feeding *own = input->feeding = calloc(1, sizeof *own);
    if (own == NULL) {
        return false;
    }
    const kp_expr_input *named = kp_key_operands(input);
    /* A remote engine may have computed them all. */
    const size_t slots = named != NULL && kp_task_input_derives(input) ? named->columns.count : 0;
    own->is_filtered = is_filtered && input->filter != NULL;
    own->places = KP_NEW(&own->arena, size_t, input->part_count + slots);
    bool selected = own->places != NULL;
    for (size_t part = 0; selected && part < input->part_count; part++) {
        selected = select_part(input, part, form, selections, &own->places[part]);
    }
    for (size_t slot = 0; selected && slot < slots; slot++) {
        selected =
            kp_selections_add(selections, (kp_selection){named->columns.items[slot], KP_FORM_VALUE},
                              &own->places[input->part_count + slot]);
    }
    return selected && make_lanes(input, form) &&
           (!own->is_filtered || kp_row_filter_select(input->filter, selections));
}

kp_status kp_task_input_feed(kp_task_input *input, size_t worker, const kp_batch *batch,
                             const kp_mask *rows, kp_parts_fn take, void *context,
                             kp_error *error) {
    const feeding *own = input->feeding;
    const lane *mine = &own->lanes[worker];
    kp_mask rest = *rows;
    if (own->is_filtered) {
        kp_mask_intersect(&rest, kp_row_filter_apply(input->filter, worker, batch));
    }
    if (input->targets.words != NULL) {
        kp_mask targets;
        kp_row_set_mask(&input->targets, batch, &targets);
        kp_mask_intersect(&rest, &targets);
    }
    for (size_t part = 0; part < input->part_count; part++) {
        mine->columns[part] = batch->columns[own->places[part]];
        if (mine->pointed != NULL && input->may_be_whole[part]) {
            const kp_row_id first = kp_first_pointed(batch, &mine->columns[part], &rest);
            mine->pointed[part] = KP_MIN(mine->pointed[part], first);
        }
    }
    kp_batch parts = *batch;
    parts.columns = mine->columns;
    if (mine->deriver == NULL) {
        return take(context, worker, &parts, &rest, error);
    }
    for (kp_mask portion; kp_derive(mine->deriver, batch, &rest, &portion, mine->columns);) {
        KP_TRY(take(context, worker, &parts, &portion, error));
    }
    return KP_OK;
}

void kp_task_input_fail(kp_task_input *input, size_t worker, kp_row_id row, const kp_error *cause) {
    kp_deriver_fail(input->feeding->lanes[worker].deriver, row, cause);
}

static kp_status first_failure(const kp_task_input *input, kp_error *error) {
    const feeding *own = input->feeding;
    KP_TRY(own->is_filtered ? kp_row_filter_outcome(input->filter, error) : KP_OK);
    const kp_derive_failure *first = NULL;
    for (size_t worker = 0; own->lanes->deriver != NULL && worker < input->source->setup.threads;
         worker++) {
        const kp_derive_failure *next = kp_deriver_failure(own->lanes[worker].deriver);
        first = first == NULL || next->place.row < first->place.row ? next : first;
    }
    if (first == NULL || first->place.row == KP_NO_ROW) {
        return KP_OK;
    }
    *error = first->cause;
    kp_place_failure(input->source, kp_task_input_any_field(input), first->text, first->place,
                     error);
    return error->status;
}

static kp_status doubt_points(const kp_task_input *input, kp_error *error) {
    const lane *lanes = input->feeding->lanes;
    for (size_t part = 0; lanes->pointed != NULL && part < input->part_count; part++) {
        kp_row_id first = KP_NO_ROW;
        for (size_t worker = 0; worker < input->source->setup.threads; worker++) {
            first = KP_MIN(first, lanes[worker].pointed[part]);
        }
        KP_TRY(first != KP_NO_ROW
                   ? kp_doubt_pointed(input->source, input->fields[part], first, error)
                   : KP_OK);
    }
    return KP_OK;
}

kp_status kp_task_input_outcome(kp_task_input *input, kp_error *error) {
    kp_status status = first_failure(input, error);
    status = status == KP_OK ? doubt_points(input, error) : status;
    kp_task_input_rest(input);
    return status;
}

typedef struct own_read {
    kp_task_input *input;
    const kp_parts_read *read;
} own_read;

static kp_status feed_all(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const own_read *job = context;
    kp_mask rows;
    kp_mask_fill(&rows, batch->count);
    return kp_task_input_feed(job->input, worker, batch, &rows, job->read->take, job->read->context,
                              error);
}

kp_status kp_task_input_read(kp_task_input *input, kp_progress *progress, kp_parts_read read,
                             kp_error *error) {
    kp_selections selections = {0};
    kp_status status = kp_task_input_select(input, read.form, read.rows == NULL, &selections)
                           ? KP_OK
                           : KP_FAIL_MEMORY(error);
    if (status == KP_OK) {
        const kp_read whole = {selections.items, selections.count, read.rows, feed_all,
                               &(own_read){input, &read}};
        status = kp_progress_read(progress, read.doing, input->source, &whole, error);
    }
    kp_selections_free(&selections);
    return status == KP_OK ? kp_task_input_outcome(input, error) : status;
}

void kp_task_input_rest(kp_task_input *input) {
    feeding *own = input->feeding;
    if (own == NULL) {
        return;
    }
    for (size_t worker = 0; own->lanes != NULL && worker < input->source->setup.threads; worker++) {
        kp_deriver_free(own->lanes[worker].deriver);
    }
    kp_arena_free(&own->arena);
    free(own);
    input->feeding = NULL;
}

void kp_task_input_free(kp_task_input *input) {
    kp_task_input_rest(input);
    kp_row_set_free(&input->targets);
    if (input->expressions != NULL) {
        kp_expressions_close(input->expressions);
    }
}
