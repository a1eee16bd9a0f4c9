#include "workflow/indexes.h"

#include "engine/run.h"
#include "engine/work.h"
#include "sql/indexes.h"

static kp_status verify_listed(const kp_reader *reader, const kp_view *view) {
    for (size_t rule = 0; rule < view->rule_count; rule++) {
        const kp_check *check = &view->rules[rule].constraint.check;
        for (size_t index = 0; index < check->field_count; index++) {
            if (!kp_strings_have(view->indexes, check->fields[index])) {
                kp_reader_error(reader, view->indexes_line,
                                "the property '%s' of the view %s is not indexed, which the rule "
                                "%s needs; add it to 'indexes'",
                                check->fields[index], view->external_id, check->name);
                return KP_ERROR_USAGE;
            }
        }
    }
    return KP_OK;
}

static kp_status verify_real(const kp_view *view, kp_work *work, bool *has_indexes,
                             kp_error *error) {
    KP_TRY(kp_work_open(work, error));
    *has_indexes = work->source->remote->indexes_sql != NULL;
    for (size_t rule = 0; *has_indexes && rule < view->rule_count; rule++) {
        KP_TRY(kp_indexes_verify(work->source, &view->rules[rule].constraint.check, error));
    }
    return KP_OK;
}

kp_status kp_view_verify_indexes(const kp_reader *reader, const kp_view *view,
                                 const kp_run_options *options) {
    bool has_indexes = false;
    if (kp_is_database(&view->source)) {
        kp_engine engine = {0};
        kp_work work = {.engine = &engine, .container = &view->source};
        KP_TRY(kp_engine_start(&engine, options, reader->error));
        const kp_status status = verify_real(view, &work, &has_indexes, reader->error);
        kp_work_free(&work);
        kp_report_free(engine.report);
        if (status != KP_OK) {
            kp_error_prefix(reader->error, "%s: ", reader->file);
            return status;
        }
    }
    return has_indexes ? KP_OK : verify_listed(reader, view);
}
