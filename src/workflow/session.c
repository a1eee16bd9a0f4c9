#include "workflow/session.h"

#include "base/clock.h"
#include "base/json_out.h"

#include <stdarg.h>

kp_status kp_session_begin(kp_session *session, const kp_workflow_options *options,
                           kp_error *error) {
    *session = (kp_session){.error = error};
    if (options != NULL && (options->size <= offsetof(kp_workflow_options, context) ||
                            options->size > sizeof *options)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the options have an unknown size; start from the KP_WORKFLOW_OPTIONS_INIT "
                       "of this library's header or an earlier one");
    }
    if (options != NULL) {
        memcpy(&session->options, options, options->size);
    }
    if (session->options.state == NULL) {
        session->options.state = KP_DEFAULT_STATE;
    }
    return KP_OK;
}

kp_status kp_session_end(kp_session *session, kp_status status) {
    kp_session_warn(session, &session->warnings);
    kp_store_close(session->store);
    free(session->workflows.items);
    kp_arena_free(&session->arena);
    return status;
}

kp_status kp_session_refresh(kp_session *session) {
    if (session->store == NULL) {
        KP_TRY(kp_store_open(session->options.state, KP_STORE_IF_THERE, &session->store,
                             session->error));
    }
    return kp_store_list_workflows(session->store, &session->arena, &session->workflows,
                                   session->error);
}

kp_status kp_session_need_state(const kp_session *session) {
    if (kp_store_is_missing(session->store)) {
        return KP_FAIL(session->error, KP_ERROR_USAGE,
                       "there is no state file %s; run 'keyproof deploy FOLDER' first, or name "
                       "the file with --state",
                       session->options.state);
    }
    return KP_OK;
}

kp_status kp_session_find(kp_session *session, const char *name, kp_workflow *workflow) {
    KP_TRY(kp_session_need_state(session));
    const kp_workflows *all = &session->workflows;
    const kp_workflow *found = kp_workflow_named(all, name);
    if (found != NULL) {
        *workflow = *found;
        return KP_OK;
    }
    const char **names = KP_NEW(&session->arena, const char *, all->count);
    KP_TRY_ALLOC(names, session->error);
    const char *nearest = NULL;
    for (size_t index = 0; index < all->count; index++) {
        names[index] = all->items[index].name;
        nearest = strcmp(all->items[index].view, name) == 0 ? names[index] : nearest;
    }
    nearest = nearest != NULL ? nearest : kp_nearest_name(name, names, all->count);
    if (nearest != NULL) {
        return KP_FAIL(session->error, KP_ERROR_USAGE,
                       "there is no workflow '%.200s'; did you mean '%s'?", name, nearest);
    }
    return KP_FAIL(session->error, KP_ERROR_USAGE,
                   "there is no workflow '%.200s' in %s; 'keyproof workflows' lists them", name,
                   session->options.state);
}

int64_t kp_session_now(const kp_session *session) {
    return session->options.now != 0 ? session->options.now : kp_now() / 1000;
}

kp_status kp_session_give(const kp_session *session, const char *json) {
    KP_TRY_ALLOC(json, session->error);
    const kp_workflow_options *options = &session->options;
    return kp_go_on(options->on_result == NULL || options->on_result(options->context, json),
                    session->error);
}

kp_status kp_session_give_workflow(const kp_session *session, const kp_workflow_result *result) {
    const kp_workflow_options *options = &session->options;
    if (options->on_workflow == NULL || result->json == NULL) {
        return kp_session_give(session, result->json);
    }
    return kp_go_on(options->on_workflow(options->context, result), session->error);
}

void kp_session_log(const kp_session *session, kp_log_level level, const char *format, ...) {
    char message[2 * sizeof session->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (session->options.on_log != NULL) {
        session->options.on_log(session->options.context, level, message);
    }
}

void kp_session_warn(const kp_session *session, kp_notes *warnings) {
    for (size_t index = 0; index < warnings->count; index++) {
        kp_session_log(session, KP_LOG_WARNING, "%s", warnings->items[index]);
    }
    kp_notes_free(warnings);
    *warnings = (kp_notes){0};
}

void kp_workflow_put(kp_buffer *json, const kp_workflow *workflow) {
    const kp_time_text next_run = kp_time_text_of(workflow->next_run);
    kp_json_put_member(json, "name", workflow->name);
    kp_json_put_member(json, "view", workflow->view);
    kp_json_put_member(json, "cron", workflow->cron);
    kp_json_put_member(json, "next_run", workflow->next_run != 0 ? next_run.text : NULL);
}
