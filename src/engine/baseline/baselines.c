#include "engine/baseline/baselines.h"

/* Zeroed when there is no plain file. */
static struct stat facts_of(const char *path) {
    struct stat facts;
    return path != NULL && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? facts
                                                                             : (struct stat){0};
}

static bool is_same_file(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static kp_status keep_path(kp_engine *engine, const char *given, const char **kept,
                           kp_error *error) {
    if (given != NULL && (given[0] == '\0' || strcmp(given, "-") == 0)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a baseline is a file, not '%s'; name one, such as known.jsonl", given);
    }
    *kept = given != NULL ? kp_arena_string(&engine->report->arena, given) : NULL;
    KP_TRY_ALLOC(given == NULL || *kept != NULL, error);
    return KP_OK;
}

kp_status kp_baselines_open(kp_engine *engine, kp_error *error) {
    kp_report *report = engine->report;
    KP_TRY(keep_path(engine, engine->options.baseline, &report->baseline, error));
    KP_TRY(keep_path(engine, engine->options.write_baseline, &report->written.path, error));
    if (report->baseline == NULL && report->written.path == NULL) {
        return KP_OK;
    }
    kp_baselines *own = engine->baselines = calloc(1, sizeof *own);
    KP_TRY_ALLOC(own, error);
    own->known = (kp_baseline){engine, .path = report->baseline};
    own->made = own->other = (kp_baseline){engine, .path = report->written.path};
    own->held_facts = facts_of(own->made.path);
    const struct stat known_facts = facts_of(own->known.path);
    const bool holds_text = own->held_facts.st_size > 0;
    own->held =
        holds_text && is_same_file(&own->held_facts, &known_facts) ? &own->known : &own->other;
    if (own->known.path != NULL) {
        KP_TRY(kp_baseline_read(&own->known, error));
    }
    if (holds_text && !kp_baselines_ratchet(own) && kp_baseline_read(&own->other, error) != KP_OK) {
        kp_error_prefix(error, "won't replace a file whose contents would be lost: ");
        return error->status;
    }
    return KP_OK;
}

/* Another run may be the one that keeps these up, or a later one without --only. */
static kp_status keep_other_entries(kp_baselines *own, kp_report *report, kp_error *error) {
    for (size_t index = 0; index < own->held->entries.count; index++) {
        const kp_baseline_entry *held = own->held->entries.items[index];
        if (kp_baseline_find(&own->made, held->definition) == NULL) {
            kp_baseline_entry *kept = kp_baseline_add_entry(&own->made, held->definition);
            KP_TRY_ALLOC(kept, error);
            *kept = *held;
            report->written.kept_checks++;
        }
    }
    return KP_OK;
}

static kp_status replace_file(kp_baselines *own, kp_report *report, kp_error *error) {
    const char *path = own->made.path;
    if (report->errors.count > 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the baseline %s was not written, since the run had an error; mend that, or "
                       "choose other checks with --only",
                       path);
    }
    KP_TRY(kp_report_protect_data(report, path, error));
    const struct stat now = facts_of(path);
    if (!is_same_file(&now, &own->held_facts) || now.st_size != own->held_facts.st_size ||
        memcmp(&now.st_mtim, &own->held_facts.st_mtim, sizeof now.st_mtim) != 0) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the baseline %s was not written, since something else wrote it during the "
                       "run; run again",
                       path);
    }
    report->written.checks = own->made.entries.count;
    for (size_t index = 0; index < own->made.entries.count; index++) {
        report->written.groups += own->made.entries.items[index]->group_count;
    }
    KP_TRY(keep_other_entries(own, report, error));
    KP_TRY(kp_progress_begin(&own->made.engine->progress, "Writing", path, error));
    return kp_baseline_write(&own->made, error);
}

kp_status kp_baselines_save(kp_engine *engine, kp_error *error) {
    kp_baselines *own = engine->baselines;
    kp_report *report = engine->report;
    if (own == NULL) {
        return KP_OK;
    }
    KP_TRY_ALLOC(own->claims.count > 0 || report->errors.count > 0 ||
                     kp_notes_add(&report->warnings,
                                  "a baseline holds duplicate keys, and no check of this run looks "
                                  "for them"),
                 error);
    if (own->made.path == NULL) {
        return KP_OK;
    }
    const kp_status status = replace_file(own, report, error);
    report->has_written = status == KP_OK;
    return kp_report_note_failure(report, status, error);
}

void kp_baselines_free(kp_baselines *baselines) {
    if (baselines == NULL) {
        return;
    }
    for (size_t index = 0; index < baselines->claims.count; index++) {
        json_decref(baselines->claims.items[index]->definition);
    }
    free((void *)baselines->claims.items);
    kp_text_index_free(&baselines->by_container);
    kp_text_index_free(&baselines->by_check);
    kp_baseline_free(&baselines->known);
    kp_baseline_free(&baselines->made);
    kp_baseline_free(&baselines->other);
    free(baselines);
}
