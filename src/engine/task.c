#include "engine/task.h"

#include "base/random.h"
#include "engine/history_doubts.h"
#include "engine/index/index.h"
#include "engine/key_parts.h"
#include "engine/meeting.h"
#include "source/files.h"
#include "source/notation.h"

/* Writers that mark no column as text, as Impala by default, leave strings as bytes. */
static kp_status doubt_bytes(const kp_task *task, kp_source *source, const kp_field *field,
                             kp_error *error) {
    const kp_container *first = source->container;
    const bool may_be_text = field->declared == NULL && source->remote == NULL &&
                             field->stored_type != NULL &&
                             field->stored_type->kind == KP_TYPE_BINARY;
    KP_TRY_ALLOC(kp_result_warn(task->result, task->engine->report,
                                "the field '%s' is not text, so it is not normalised; declare "
                                "it a string with --type if it holds text",
                                field->name),
                 error);
    if (!may_be_text) {
        return KP_OK;
    }
    const kp_declared_type text = {field->name, "string", .type.kind = KP_TYPE_STRING};
    kp_container other;
    KP_TRY_ALLOC(kp_with_type(first, text, &source->arena, &other), error);
    return kp_doubts_add(
        source->setup.doubts, (kp_doubt){field->name, .other = &other, .is_weak = true}, error,
        "the field '%s' of %s holds bytes, which are not normalised, but they may be "
        "text, which is; give --type '%s=string' for text, or leave out --normalize",
        field->name, kp_source_name(source), field->name);
}

static kp_status bind_input(kp_task *task, size_t place, uint64_t seed, kp_error *error) {
    const kp_check *check = &task->result->check;
    kp_task_input *input = kp_task_input_at(task, place);
    kp_source *source = input->source;
    KP_TRY(kp_key_parts_find(task, place, error));
    const size_t count = input->firsts[check->field_count];
    input->parts = KP_NEW(&source->arena, kp_key_part, count);
    KP_TRY_ALLOC(input->parts, error);
    for (size_t index = 0; index < input->part_count; index++) {
        const kp_field *field = input->fields[index];
        if (field->refusal != NULL && check->rule->steps->form != KP_FORM_PRESENCE) {
            return KP_FAIL(error, KP_ERROR_DATA, "%s", field->refusal);
        }
    }
    for (size_t index = 0; index < count; index++) {
        const kp_field *field = input->fields[index];
        input->parts[index] =
            (kp_key_part){index, field->kind, kp_value_notation(field) == KP_NOTATION_REAL};
        if (check->normalize != 0 && field->kind == KP_KIND_BYTES &&
            !kp_is_computed(input, index)) {
            KP_TRY(doubt_bytes(task, source, field, error));
        }
    }
    input->shape = (kp_key_shape){.parts = input->parts,
                                  .part_count = count,
                                  .normalize = check->normalize,
                                  .nulls = check->nulls,
                                  .compares_sets = check->compares_sets,
                                  .is_ordered = task->engine->orders_by_key,
                                  .seed = seed,
                                  .dropped_bits = task->engine->dropped_bits};
    return KP_OK;
}

kp_status kp_task_bind(kp_task *task, kp_error *error) {
    const kp_check *check = &task->result->check;
    kp_source *source = task->own.source;
    uint64_t seed = kp_random();
    for (size_t index = 0; index < check->other_count; index++) {
        seed = kp_has_index(task->engine, &task->others[index]) ? KP_INDEX_SEED : seed;
    }
    for (size_t place = 0; place <= check->other_count; place++) {
        KP_TRY(bind_input(task, place, seed, error));
    }
    KP_TRY(kp_inputs_meet(task, error));
    KP_TRY(kp_has_history(check) ? kp_doubt_history(task, error) : KP_OK);
    if (check->message_field != NULL) {
        KP_TRY(source->methods->find(source, check->message_field, &task->message_field, error));
    }
    if (check->targets != NULL && source->methods->find_targets != NULL) {
        KP_TRY(source->methods->find_targets(source, check->targets, &task->own.targets, error));
    }
    KP_TRY(check->rule->steps->bind != NULL ? check->rule->steps->bind(task, error) : KP_OK);
    task->steps = kp_rule_of(task->result)->steps;
    return KP_OK;
}

kp_status kp_task_start(kp_task *task, kp_error *error) {
    kp_task_free(task);
    task->is_done = false;
    task->lanes =
        kp_workers_alloc_in(&task->lane_arena, task->engine->options.threads, sizeof *task->lanes);
    KP_TRY_ALLOC(task->lanes, error);
    return task->steps->begin(task, error);
}

void kp_task_take_untidy(kp_task *task) {
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        kp_task_input_at(task, task->reading)->untidy |= task->lanes[worker].keys.untidy;
        task->lanes[worker].keys.untidy = 0;
    }
}

static bool warn_of_untidy_keys(kp_task *task, size_t place) {
    static const struct {
        unsigned option;
        const char *fault;
        const char *remedy;
    } warnings[] = {
        {KP_NORMALIZE_TRIM, "have outer spaces", "--normalize trim matches them"},
        {KP_NORMALIZE_NFC, "are not in Unicode's NFC form", "--normalize nfc matches them"},
        {KP_UNTIDY_MARK, "start with a byte-order mark",
         "if files were joined, name them all instead"},
    };
    const kp_check *check = &task->result->check;
    const kp_task_input *input = kp_task_input_at(task, place);
    kp_buffer fields = {0};
    kp_buffer_join(&fields, place > 0 ? check->others[place - 1].fields : check->fields,
                   check->field_count);
    bool warned = kp_buffer_string(&fields) != NULL;
    for (size_t index = 0; warned && index < KP_COUNT(warnings); index++) {
        warned =
            (input->untidy & warnings[index].option) == 0 ||
            kp_result_warn(task->result, task->engine->report,
                           "some values of '%s' in %s %s, so keys that look equal may count as "
                           "different; %s",
                           fields.data, kp_source_name(input->source), warnings[index].fault,
                           warnings[index].remedy);
    }
    kp_buffer_free(&fields);
    return warned;
}

kp_status kp_task_conclude(kp_task *task, kp_error *error) {
    for (size_t place = 0; place < kp_task_input_count(task); place++) {
        KP_TRY_ALLOC(warn_of_untidy_keys(task, place), error);
    }
    task->result->container_records =
        task->own.source->remote == NULL ? kp_source_rows(task->own.source) : 0;
    return kp_result_judge(task->result, task->engine->report, error);
}

kp_status kp_task_review(kp_task *task, kp_error *error) {
    if (task->is_abandoned || task->result->verdict == KP_VERDICT_FAILED ||
        task->steps->review == NULL || task->steps->review(task, error) == KP_OK) {
        return KP_OK;
    }
    task->is_doubted = true;
    return kp_task_abandon(task, error);
}

kp_status kp_task_abandon(kp_task *task, kp_error *error) {
    if (error->status == KP_ERROR_CANCELLED) {
        return KP_ERROR_CANCELLED;
    }
    kp_task_free(task);
    task->is_done = true;
    task->is_abandoned = true;
    task->cause = error->status;
    task->met_fault = error->status == KP_ERROR_MEMORY || error->status == KP_ERROR_SYSTEM;
    const kp_error cause = *error;
    KP_TRY(kp_result_abandon(task->result, task->engine->report, cause.message, error));
    *error = cause;
    return KP_OK;
}

static void free_lanes(kp_task *task) {
    if (task->state != NULL && task->steps->end != NULL) {
        task->steps->end(task);
    }
    for (size_t worker = 0; task->lanes != NULL && worker < task->engine->options.threads;
         worker++) {
        kp_task_lane *lane = &task->lanes[worker];
        kp_keys_free(&lane->keys);
        free(lane->elements.items);
        free(lane->failing.rows.items);
    }
    for (size_t place = 0; place < kp_task_input_count(task); place++) {
        kp_task_input_rest(kp_task_input_at(task, place));
    }
    kp_row_set_free(&task->narrowed);
    kp_arena_free(&task->lane_arena);
    task->lanes = NULL;
    task->state = NULL;
}

void kp_task_rest(kp_task *task) {
    free_lanes(task);
    if (task->duplicates != NULL && task->groups != NULL) {
        task->counted = kp_duplicates_take_groups(task->duplicates);
        task->groups = &task->counted;
    }
    kp_duplicates_free(task->duplicates);
    task->duplicates = NULL;
    if (task->result->anomalous_records == 0) {
        kp_row_set_free(&task->suspects);
    }
}

void kp_task_free(kp_task *task) {
    free_lanes(task);
    free(task->failing.rows.items);
    kp_duplicates_free(task->duplicates);
    kp_found_groups_free(&task->counted);
    kp_row_set_free(&task->suspects);
    kp_row_set_free(&task->new_groups);
    task->failing = (kp_first_rows){0};
    task->duplicates = NULL;
    task->groups = NULL;
    task->chosen = NULL;
    task->reading = 0;
}

void kp_task_unbind(kp_task *task) {
    kp_task_free(task);
    for (size_t place = 0; place < kp_task_input_count(task); place++) {
        kp_task_input_free(kp_task_input_at(task, place));
    }
}
