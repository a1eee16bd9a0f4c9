/* Where the failed rows go, and in which format. */
#include "engine/failed_rows.h"

#include "engine/failures.h"
#include "engine/pushdown.h"
#include "io/output_file.h"
#include "source/file_sink.h"
#include "sql/remote.h"

#include <fcntl.h>
#include <unistd.h>

#define PLACEHOLDER "{container}"

static const kp_file_sink *sink_for(const char *path) {
    for (const kp_input_format *const *format = kp_input_formats; *format != NULL; format++) {
        if ((*format)->sink != NULL && kp_has_ending(path, (*format)->sink->endings)) {
            return (*format)->sink;
        }
    }
    return NULL;
}

/* A container's name can't lead to another folder. */
static const char *path_for(const char *pattern, const kp_container *container, kp_arena *arena) {
    kp_buffer path = {0};
    for (const char *at = pattern; *at != '\0'; at++) {
        if (strncmp(at, PLACEHOLDER, strlen(PLACEHOLDER)) != 0) {
            kp_buffer_add_byte(&path, *at);
            continue;
        }
        for (const char *byte = container->name; *byte != '\0'; byte++) {
            const bool leads_away = *byte == '/' || (*byte == '.' && byte == container->name);
            kp_buffer_append(&path, leads_away ? "_" : byte, 1);
        }
        at += strlen(PLACEHOLDER) - 1;
    }
    return kp_arena_take(arena, &path);
}

static kp_status refuse_shared_paths(const char *pattern, const kp_report *report, kp_arena *arena,
                                     kp_text_index *owners, kp_error *error) {
    const kp_result *results = report->results.items;
    for (size_t index = 0; index < report->results.count; index++) {
        const char *path = path_for(pattern, results[index].container, arena);
        KP_TRY_ALLOC(path != NULL && kp_text_index_add(owners, kp_text_of(path), index), error);
        const kp_container *owner = results[kp_text_index_find(owners, kp_text_of(path))].container;
        if (owner != results[index].container) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the failed rows of '%s' and '%s' would both go to %s; put "
                           "%s in the name, and give the containers different names",
                           owner->name, results[index].container->name, path, PLACEHOLDER);
        }
    }
    return KP_OK;
}

kp_status kp_failed_rows_validate(const char *pattern, const kp_report *report, kp_error *error) {
    if (sink_for(pattern) == NULL) {
        return KP_FAIL(
            error, KP_ERROR_USAGE,
            "can't tell what format the failed rows in %s should have; end the name in %s", pattern,
            kp_any_of_formats(kp_sink_endings()).text);
    }
    kp_arena arena = {0};
    kp_text_index owners = {0};
    const kp_status status = refuse_shared_paths(pattern, report, &arena, &owners, error);
    kp_text_index_free(&owners);
    kp_arena_free(&arena);
    return status;
}

static kp_status write_file(const kp_file_sink *sink, const kp_sink_rows *rows, const char *path,
                            kp_error *error) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return KP_FAIL_WRITE(error);
    }
    const kp_status status = sink->write(rows, descriptor, error);
    return close(descriptor) != 0 && status == KP_OK ? KP_FAIL_WRITE(error) : status;
}

kp_status kp_failed_rows_write(kp_task *tasks, size_t count, kp_error *error) {
    kp_source *source = tasks->own.source;
    const char *path =
        path_for(tasks->engine->options.failed_rows, source->container, &source->arena);
    KP_TRY_ALLOC(path, error);
    KP_TRY(kp_report_protect_inputs(tasks->engine->report, path, error));
    KP_TRY(kp_progress_begin(&tasks->engine->progress, "Writing the failed rows of",
                             source->container->name, error));
    if (source->remote != NULL && source->remote->dialect->write_failed_rows != NULL) {
        return kp_pushdown_write_failed_rows(tasks, count, path, error);
    }
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, path, error));
    const kp_file_sink *sink = sink_for(tasks->engine->options.failed_rows);
    kp_failures *failures = NULL;
    kp_sink_rows rows;
    kp_status status = kp_failures_read(tasks, count, sink->form, &failures, &rows, error);
    if (status == KP_OK) {
        status = write_file(sink, &rows, file.draft, error);
    }
    kp_failures_free(failures);
    if (status != KP_OK) {
        kp_error_prefix(error, "can't write the failed rows to %s: ", path);
    }
    return kp_output_file_finish(&file, status, error);
}
