/* One call of the workflows API: its options, its state file and its memory. */
#ifndef KP_WORKFLOW_SESSION_H
#define KP_WORKFLOW_SESSION_H

#include "base/notes.h"
#include "store/deployment.h"

#include <keyproof/workflows.h>

typedef struct kp_session {
    kp_workflow_options options; /* with `state` set */
    kp_store *store;             /* NULL until it is opened */
    kp_workflows workflows;      /* as kp_session_refresh last found them */
    kp_arena arena;
    kp_notes warnings; /* not logged yet */
    kp_error *error;
} kp_session;

/* `options` may be NULL. End the session even after a failure. */
KP_MUST_CHECK kp_status kp_session_begin(kp_session *session, const kp_workflow_options *options,
                                         kp_error *error);

/* Logs the warnings, frees everything and returns `status`. */
kp_status kp_session_end(kp_session *session, kp_status status);

/* Opens the state unless it is open, and lists its workflows. */
KP_MUST_CHECK kp_status kp_session_refresh(kp_session *session);

/* Fails when the state file doesn't exist. */
KP_MUST_CHECK kp_status kp_session_need_state(const kp_session *session);

/* Fails, with the nearest name, when there is no such workflow. */
KP_MUST_CHECK kp_status kp_session_find(kp_session *session, const char *name,
                                        kp_workflow *workflow);

/* Epoch milliseconds. */
int64_t kp_session_now(const kp_session *session);

/* `json` may be the NULL of a failed allocation. */
KP_MUST_CHECK kp_status kp_session_give(const kp_session *session, const char *json);
KP_MUST_CHECK kp_status kp_session_give_workflow(const kp_session *session,
                                                 const kp_workflow_result *result);

KP_PRINTF(3, 4)
void kp_session_log(const kp_session *session, kp_log_level level, const char *format, ...);

/* Logs them, and empties the list. */
void kp_session_warn(const kp_session *session, kp_notes *warnings);

/* Adds the members name, view, cron and next_run. */
void kp_workflow_put(kp_buffer *json, const kp_workflow *workflow);

#endif
