/* Reading a baseline's file. People edit it and git merges it, so each line names its own check,
 * the keys are sorted again, and whatever is in doubt is refused. */
#include "base/memory.h"
#include "engine/baseline/baseline.h"
#include "engine/baseline/definition.h"
#include "engine/baseline/key_text.h"
#include "engine/task.h"
#include "kernel/sorter.h"

#include <errno.h>
#include <inttypes.h>

enum { LINES_BETWEEN_POLLS = 1 << 14, LONGEST_FIRST_LINE = 1024 };

#define MEND "; mend the line, or restore the file"

typedef struct reader {
    kp_baseline *baseline;
    kp_error *error;
    FILE *file;
    char *line;
    size_t capacity;
    uint64_t number; /* of the line */
    bool has_format;
    bool has_end;
    kp_spill *spill;
    kp_sorter *sorter; /* an entry's address and a key; the line's number; the count */
    kp_buffer key;
} reader;

#define REFUSE(job, ...)                                                                      \
    (kp_error_set((job)->error, KP_ERROR_DATA, __VA_ARGS__),                                  \
     kp_error_prefix((job)->error, "%s:%" PRIu64 ": ", (job)->baseline->path, (job)->number), \
     (kp_status)KP_ERROR_DATA)

static kp_status refuse_file(const reader *job) {
    return KP_FAIL(
        job->error, KP_ERROR_DATA,
        "%s is not a baseline, which is UTF-8 text that starts with {\"format\": \"%s\"; "
        "name another file",
        job->baseline->path, KP_BASELINE_FORMAT);
}

static kp_status take_format(reader *job, const json_t *line) {
    if (!kp_string_equal(kp_definition_text(line, "format"), KP_BASELINE_FORMAT)) {
        return job->has_format ? REFUSE(job, "this is another format" MEND) : refuse_file(job);
    }
    const json_int_t version = json_integer_value(json_object_get(line, "version"));
    if (version > KP_BASELINE_VERSION) {
        return REFUSE(job,
                      "this baseline is of version %lld, and this keyproof knows only version %d; "
                      "upgrade keyproof",
                      (long long)version, KP_BASELINE_VERSION);
    }
    if (version < 1 || json_object_size(line) != 2) {
        return REFUSE(job, "expected a 'format' and a 'version' from 1 up, and no more" MEND);
    }
    job->has_format = true;
    return KP_OK;
}

static bool is_name(const json_t *value) {
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static kp_status verify_members(reader *job, json_t *line, bool is_group) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(line, name, value) {
        if (strcmp(name, "check") == 0 || strcmp(name, "container") == 0) {
            if (!is_name(value)) {
                return REFUSE(job, "'%s' must be a name in quotes" MEND, name);
            }
        } else if (is_group ? strcmp(name, "key") != 0 && strcmp(name, "count") != 0
                            : !kp_definition_has_setting(name)) {
            return REFUSE(job, "the line of a %s has no member '%.100s'" MEND,
                          is_group ? "key" : "check", name);
        }
    }
    return json_object_get(line, "check") != NULL ? KP_OK
                                                  : REFUSE(job, "this line names no 'check'" MEND);
}

static kp_status take_check(reader *job, json_t *line) {
    KP_TRY(verify_members(job, line, false));
    if (json_array_size(json_object_get(line, "fields")) == 0) {
        return REFUSE(job, "expected a list of 'fields', or a 'key' and a 'count'" MEND);
    }
    const kp_baseline_entry *earlier = kp_baseline_find(job->baseline, line);
    if (earlier == NULL) {
        KP_TRY_ALLOC(kp_baseline_add_entry(job->baseline, line), job->error);
        return KP_OK;
    }
    const char *difference = kp_definition_difference(earlier->definition, line);
    return difference == NULL
               ? KP_OK
               : REFUSE(job,
                        "the check '%s' is above too, and differs in '%s'; keep one, with only "
                        "its own keys",
                        kp_definition_text(line, "check"), difference);
}

static kp_status take_group(reader *job, json_t *line) {
    KP_TRY(verify_members(job, line, true));
    const kp_baseline_entry *entry = kp_baseline_find(job->baseline, line);
    if (entry == NULL) {
        return REFUSE(job,
                      "no line above gives the fields of the check '%s'; put that line back, or "
                      "remove its keys too",
                      kp_definition_text(line, "check"));
    }
    const json_t *key = json_object_get(line, "key");
    const size_t width = json_array_size(json_object_get(entry->definition, "fields"));
    const json_int_t count = json_integer_value(json_object_get(line, "count"));
    if (json_array_size(key) != width) {
        return REFUSE(job, "'key' must be a list of %zu, with a value for each field" MEND, width);
    }
    if (count < 2) {
        return REFUSE(job, "'count' must be a whole number, 2 or more; for a key that is fixed, "
                           "remove the line");
    }
    job->key.size = 0;
    kp_buffer_append(&job->key, (const void *)&entry, sizeof(void *));
    if (!kp_key_text_add_parsed(&job->key, key)) {
        return REFUSE(job, "a key's values are null or text; put numbers and booleans in quotes");
    }
    const kp_sorted_row group = {
        kp_buffer_text(&job->key), job->number, {(const char *)&count, sizeof count}};
    KP_TRY_SPILL(!job->key.failed && kp_sorter_add(job->sorter, 0, group), job->spill, job->error);
    return KP_OK;
}

static kp_status take_object(reader *job, json_t *line) {
    if (job->has_format && json_object_get(line, "key") != NULL) {
        return take_group(job, line);
    }
    if (!job->has_format || json_object_get(line, "format") != NULL) {
        return take_format(job, line);
    }
    if (json_object_size(line) == 1 && json_is_true(json_object_get(line, "end"))) {
        job->has_end = true;
        return KP_OK;
    }
    return take_check(job, line);
}

static bool is_conflict_mark(kp_text line) {
    enum { SIZE = 7 };
    return line.size >= SIZE && line.data[0] != '\0' && strchr("<=>|", line.data[0]) != NULL &&
           memcmp(line.data, line.data + 1, SIZE - 1) == 0;
}

static kp_status take_line(reader *job, kp_text line) {
    static const kp_text mark = {"\uFEFF", 3};
    job->number++;
    if (line.size >= mark.size && memcmp(line.data, mark.data, mark.size) == 0) {
        line = (kp_text){line.data + mark.size, line.size - mark.size};
    }
    line = kp_text_trim(line);
    if (line.size == 0) {
        return KP_OK;
    }
    if (is_conflict_mark(line)) {
        return REFUSE(job, "a merge left a conflict here; resolve it");
    }
    json_error_t fault;
    errno = 0;
    json_t *parsed =
        json_loadb(line.data, line.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (parsed == NULL) {
        return errno == ENOMEM   ? KP_FAIL_MEMORY(job->error)
               : job->has_format ? REFUSE(job, "this is not valid JSON (%s)" MEND, fault.text)
                                 : refuse_file(job);
    }
    const kp_status status = take_object(job, parsed);
    json_decref(parsed);
    return status;
}

static kp_status take_lines(reader *job) {
    /* Not getline yet: a file that was named by mistake may be one huge line. */
    char first[LONGEST_FIRST_LINE];
    while (!job->has_format && fgets(first, sizeof first, job->file) != NULL) {
        KP_TRY(first[0] != '\0' ? take_line(job, kp_text_of(first)) : refuse_file(job));
    }
    for (ssize_t size;
         job->has_format && (size = getline(&job->line, &job->capacity, job->file)) >= 0;) {
        KP_TRY(take_line(job, (kp_text){job->line, (size_t)size}));
        if (job->number % LINES_BETWEEN_POLLS == 0) {
            KP_TRY(kp_progress_poll(&job->baseline->engine->progress, job->error));
        }
    }
    if (ferror(job->file) || !feof(job->file)) {
        return KP_FAIL_ERRNO(job->error, "can't read the baseline %s", job->baseline->path);
    }
    if (!job->has_format) {
        return refuse_file(job);
    }
    return job->has_end ? KP_OK
                        : REFUSE(job, "the baseline is cut short, since it has no line {\"end\": "
                                      "true}; restore the file");
}

/* A merge may leave a line twice, which does no harm if both say the same. */
static kp_status store_groups(reader *job) {
    KP_TRY_SPILL(kp_sorter_start(job->sorter), job->spill, job->error);
    job->key.size = 0;
    uint64_t earlier_count = 0;
    for (kp_sorted_row next; (next = kp_sorter_least(job->sorter)).key.data != NULL;) {
        uint64_t count = 0;
        memcpy(&count, next.payload.data, sizeof count);
        if (!kp_text_equal(next.key, kp_buffer_text(&job->key))) {
            kp_baseline_entry *entry = NULL;
            memcpy((void *)&entry, next.key.data, sizeof(void *));
            const kp_text key = {next.key.data + sizeof(void *), next.key.size - sizeof(void *)};
            KP_TRY(kp_baseline_add_group(entry, key, count, job->error));
            job->key.size = 0;
            kp_buffer_append(&job->key, next.key.data, next.key.size);
        } else if (count != earlier_count) {
            return REFUSE(job, "line %" PRIu64 " has this key too, with another count; keep one",
                          next.row);
        }
        earlier_count = count;
        job->number = next.row;
        KP_TRY_SPILL(!job->key.failed && kp_sorter_drop(job->sorter), job->spill, job->error);
    }
    return KP_OK;
}

static kp_status read_file(reader *job) {
    kp_engine *engine = job->baseline->engine;
    KP_TRY(kp_progress_begin(&engine->progress, "Reading", job->baseline->path, job->error));
    job->spill = kp_spill_new(engine->options.temp_dir, 1);
    job->sorter = kp_sorter_new(
        1, (kp_budget){job->spill, .bytes = kp_memory_for_keys(engine->options.memory_limit)});
    KP_TRY_ALLOC(job->spill && job->sorter, job->error);
    KP_TRY(take_lines(job));
    return store_groups(job);
}

kp_status kp_baseline_read(kp_baseline *baseline, kp_error *error) {
    reader job = {baseline, error, .file = fopen(baseline->path, "re")};
    if (job.file == NULL) {
        return errno == ENOENT
                   ? KP_FAIL(error, KP_ERROR_SYSTEM,
                             "there is no baseline %s; make it with --write-baseline alone",
                             baseline->path)
                   : KP_FAIL_ERRNO(error, "can't read the baseline %s", baseline->path);
    }
    const kp_status status = read_file(&job);
    (void)fclose(job.file);
    free(job.line);
    kp_sorter_free(job.sorter);
    kp_spill_free(job.spill);
    kp_buffer_free(&job.key);
    return status;
}
