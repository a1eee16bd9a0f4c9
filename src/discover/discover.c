#include "base/clock.h"
#include "base/memory.h"
#include "discover/answer.h"
#include "discover/search.h"
#include "discover/written.h"
#include "engine/run.h"
#include "model/decimal.h"
#include "model/definition.h"
#include "source/notation.h"
#include "suite/suite.h"

enum { USUAL_FIELDS = 3, MOST_FIELDS = 1000, USUAL_SECONDS = 300, MOST_SAMPLE_MB = 2048 };

typedef struct discoverer {
    kp_error *error;
    uint64_t most_fields;
    kp_coverage coverage;
    double seconds;
    const char *check_file; /* or NULL */

    kp_engine engine;
    kp_container container;
    const char *container_json; /* NULL for a table in memory */
    kp_work work;
    KP_VECTOR(const kp_field *) fields;
    kp_sampling sampling;
    kp_sample sample;
    kp_trials trials;
    uint64_t rows;
    size_t complete_size;
    json_t *checks;
    kp_arena arena;
} discoverer;

static kp_status read_search(discoverer *job, const kp_reader *reader, const kp_node *search) {
    static const char *const keys[] = {"max_fields", "coverage", "time_limit", "write"};
    const char *limit = NULL;
    uint64_t seconds[2] = {USUAL_SECONDS, 1};
    job->most_fields = USUAL_FIELDS;
    KP_TRY(kp_node_expect_keys(reader, search, "a search", keys, KP_COUNT(keys)));
    KP_TRY(kp_node_count(reader, kp_node_get(search, "max_fields"), &job->most_fields));
    KP_TRY(kp_coverage_read(reader, kp_node_get(search, "coverage"), &job->coverage));
    KP_TRY(kp_node_text(reader, kp_node_get(search, "time_limit"), &limit));
    KP_TRY(kp_node_name(reader, kp_node_get(search, "write"), &job->check_file));
    if (job->most_fields < 1 || job->most_fields > MOST_FIELDS) {
        return KP_REFUSE(reader, search, "--max-fields (max_fields) must be from 1 to %d",
                         MOST_FIELDS);
    }
    if (limit != NULL && (!kp_decimal_parse(limit, &seconds[0], &seconds[1]) || seconds[0] == 0)) {
        return KP_REFUSE(reader, search,
                         "--time-limit (time_limit) must be a number of seconds above 0, not "
                         "'%.200s'",
                         limit);
    }
    job->seconds = KP_MIN((double)seconds[0] / (double)seconds[1], (double)INT32_MAX);
    return KP_OK;
}

/* A column counts only if a check could name it and compare it exactly. */
static kp_status choose_fields(discoverer *job) {
    kp_source *source = job->work.source;
    KP_TRY(kp_source_find_columns(source, NULL, job->error));
    for (size_t index = 0; index < source->column_count; index++) {
        const char *name = source->columns[index]->name;
        const kp_field *field = NULL;
        const kp_status found = source->methods->find(source, name, &field, job->error);
        if (found == KP_ERROR_MEMORY) {
            return found;
        }
        const char *obstacle = found != KP_OK    ? job->error->message
                               : name[0] == '\0' ? "it has no name"
                                                 : field->refusal;
        KP_TRY_ALLOC(obstacle == NULL
                         ? KP_PUSH(job->fields, field)
                         : kp_notes_add(source->setup.warnings, "the field '%s' is left out: %s",
                                        name, obstacle),
                     job->error);
    }
    return job->fields.count > 0
               ? KP_OK
               : KP_FAIL(job->error, KP_ERROR_DATA,
                         "%s has no field that could be a key; see that it is the right data",
                         job->container.name);
}

static bool has_fractional_type(kp_source *source, const kp_field *field) {
    const kp_notation notation = kp_value_notation(field);
    return notation == KP_NOTATION_REAL ||
           (notation == KP_NOTATION_EXACT && field->kind != KP_KIND_TEXT &&
            source->methods->find_typed(source, field->name, &field, &(kp_error){0}) == KP_OK &&
            field->type.kind == KP_TYPE_DECIMAL && field->type.scale > 0);
}

static kp_status load_sample(discoverer *job) {
    kp_source *source = job->work.source;
    const size_t half = kp_memory_for_keys(job->engine.options.memory_limit) / 2;
    job->sampling = (kp_sampling){source, &job->engine.progress, job->fields.items,
                                  job->fields.count, KP_MIN(half, (size_t)MOST_SAMPLE_MB * KP_MB)};
    KP_TRY(kp_progress_begin(&job->engine.progress, "Reading", job->container.name, job->error));
    KP_TRY(kp_sample_load(&job->sample, &job->sampling, NULL, job->error));
    for (size_t index = 0; index < job->sample.column_count; index++) {
        kp_sample_column *column = &job->sample.columns[index];
        column->has_fractions |= has_fractional_type(source, column->field);
    }
    job->rows = kp_source_rows(source);
    return KP_OK;
}

/* With no checked field to seek, the first line is the header, even when it is a title. */
static bool may_have_title(const kp_source *source) {
    const kp_csv_options *csv = &source->container->csv;
    return !csv->no_header && !csv->has_skip && kp_source_has_column(source, "_c1") &&
           kp_format_has(source->format, KP_HAS_HEADER);
}

static bool warn(discoverer *job) {
    kp_notes *warnings = &job->engine.report->warnings;
    if (may_have_title(job->work.source) &&
        !kp_notes_add(warnings,
                      "the second column of %s has no name; if its first line is a title, pass "
                      "over it with --skip",
                      job->container.name)) {
        return false;
    }
    for (size_t index = 0; index < job->work.doubts.list.count; index++) {
        if (!kp_notes_add(warnings, "the keys were found in one reading only: %s",
                          job->work.doubts.list.items[index].message)) {
            return false;
        }
    }
    if (job->rows == 0) {
        return kp_notes_add(warnings, "%s has no rows, so no key can be told", job->container.name);
    }
    if (job->complete_size < job->most_fields) {
        const bool has_too_many = job->trials.keys.count >= KP_MOST_KEYS;
        return kp_notes_add(warnings,
                            "the search was cut short %s, so keys of %zu or more fields may be "
                            "missing; %s",
                            has_too_many ? "by the number of keys" : "by its time limit",
                            job->complete_size + 1,
                            has_too_many ? "lower --max-fields" : "raise --time-limit");
    }
    return !job->trials.has_equal_rows ||
           kp_notes_add(warnings,
                        "some rows of %s are equal in every field, so nothing is a key; a lower "
                        "--coverage finds near-keys",
                        job->container.name);
}

/* A search for near-keys stops at each, and would never reach the exact keys that contain one. So
 * it follows the search for exact keys, and adds to them. */
static kp_status add_near_keys(discoverer *job, uint64_t allowed, int64_t deadline) {
    kp_key_list keys;
    size_t complete_size = 0;
    kp_trials_restart(&job->trials, allowed, &keys);
    const kp_status status =
        kp_keys_search(&job->trials, job->most_fields, deadline, &complete_size, job->error);
    bool is_added = true;
    for (size_t index = 0; is_added && index < job->trials.keys.count; index++) {
        const kp_key key = job->trials.keys.items[index];
        is_added = key.anomalous == 0 || KP_PUSH(keys, key);
    }
    free(job->trials.keys.items);
    job->trials.keys = keys;
    job->complete_size = KP_MIN(job->complete_size, complete_size);
    KP_TRY(status);
    KP_TRY_ALLOC(is_added, job->error);
    return KP_OK;
}

static kp_status find_keys(discoverer *job) {
    const kp_coverage coverage = job->coverage;
    const kp_wide sound =
        ((kp_wide)job->rows * coverage.numerator + coverage.denominator - 1) / coverage.denominator;
    const uint64_t allowed = job->rows - (uint64_t)sound;
    const int64_t start = kp_now();
    const int64_t span = (int64_t)(job->seconds * 1e6);
    job->trials = (kp_trials){&job->work, &job->sampling, &job->sample, .allowed = 0};
    job->complete_size = job->most_fields;
    if (job->rows > 0) {
        KP_TRY(kp_keys_search(&job->trials, job->most_fields,
                              start + (allowed > 0 ? span / 2 : span), &job->complete_size,
                              job->error));
    }
    if (allowed > 0) {
        KP_TRY(add_near_keys(job, allowed, start + span));
    }
    kp_keys_rank(&job->trials);
    job->checks = kp_suggested_checks(&job->trials, job->rows, coverage);
    KP_TRY_ALLOC(job->checks != NULL && warn(job), job->error);
    return KP_OK;
}

static kp_status write_checks(discoverer *job) {
    if (job->check_file == NULL) {
        return KP_OK;
    }
    if (json_array_size(job->checks) == 0) {
        KP_TRY_ALLOC(kp_notes_add(&job->engine.report->warnings,
                                  "%s is not written, since there is no check to suggest",
                                  job->check_file),
                     job->error);
        return KP_OK;
    }
    return kp_check_file_save(job->check_file, &job->container, job->container_json, job->checks,
                              job->error);
}

static kp_status discover(discoverer *job, const char *search_json, const kp_run_options *options) {
    const kp_reader reader = {NULL, &job->arena, job->error};
    kp_node container = {0};
    kp_node search = {0};
    if (job->container_json != NULL) {
        KP_TRY(kp_parse_json(&reader, kp_text_of(job->container_json), &container));
        KP_TRY(kp_container_read(&reader, &container, &job->container));
    }
    KP_TRY(kp_parse_json(&reader, kp_text_of(search_json), &search));
    KP_TRY(read_search(job, &reader, &search));
    KP_TRY(kp_engine_start(&job->engine, options, job->error));
    if (job->engine.options.spark != NULL || kp_format_has(job->container.format, KP_IS_CATALOG)) {
        return KP_FAIL(
            job->error, KP_ERROR_USAGE,
            "keys are found by the local engine, not on Spark; name files or a database");
    }
    job->engine.options.failed_rows = NULL;
    KP_TRY(kp_work_open(&job->work, job->error));
    KP_TRY(choose_fields(job));
    KP_TRY(load_sample(job));
    KP_TRY(find_keys(job));
    return write_checks(job);
}

static kp_status run(discoverer *job, const char *search_json, const kp_run_options *options,
                     kp_discovery **discovery) {
    job->work = (kp_work){.engine = &job->engine, .container = &job->container};
    kp_status status = discover(job, search_json, options);
    if (status == KP_OK) {
        const size_t check_count = json_array_size(job->checks);
        const kp_discovery_summary summary = {job->container.name,
                                              job->rows,
                                              job->most_fields,
                                              job->complete_size == job->most_fields,
                                              job->trials.keys.count,
                                              check_count,
                                              check_count > 0 ? job->check_file : NULL};
        *discovery =
            kp_discovery_new(summary, &job->trials, &job->engine.report->warnings, job->checks);
        status = *discovery != NULL ? KP_OK : KP_FAIL_MEMORY(job->error);
    }
    json_decref(job->checks);
    kp_trials_free(&job->trials);
    kp_sample_free(&job->sample);
    free((void *)job->fields.items);
    kp_work_free(&job->work);
    kp_report_free(job->engine.report);
    kp_arena_free(&job->arena);
    return status;
}

kp_status kp_discovery_run(const char *container_json, const char *search_json,
                           const kp_run_options *options, kp_discovery **discovery,
                           kp_error *error) {
    *discovery = NULL;
    discoverer job = {.error = error, .container_json = container_json};
    return run(&job, search_json, options, discovery);
}

kp_status kp_discovery_run_arrow(const kp_suite *suite, const char *search_json,
                                 const kp_run_options *options, kp_discovery **discovery,
                                 kp_error *error) {
    *discovery = NULL;
    const kp_container *data = kp_suite_data(suite);
    if (data == NULL || data->arrow == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the suite has no Arrow data; call kp_suite_set_arrow first");
    }
    discoverer job = {.error = error, .container = *data};
    return run(&job, search_json, options, discovery);
}

kp_status kp_discover(const char *container_json, const char *search_json,
                      const kp_run_options *options, kp_listing_fn take, void *context,
                      kp_error *error) {
    kp_discovery *found = NULL;
    KP_TRY(kp_discovery_run(container_json, search_json, options, &found, error));
    char *text = kp_discovery_json(found);
    kp_discovery_free(found);
    KP_TRY_ALLOC(text, error);
    const bool is_taken = take(context, text);
    free(text);
    return kp_go_on(is_taken, error);
}
