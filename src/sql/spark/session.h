/* A Spark session, behind the driver of python/keyproof/_spark_driver.py, which gives the protocol.
 * One thread at a time. */
#ifndef KP_SQL_SPARK_SESSION_H
#define KP_SQL_SPARK_SESSION_H

#include "sql/remote.h"

#include <jansson.h>

typedef struct kp_spark_session kp_spark_session;

/* Starts the session unless `*session` is one already. One that failed to start is kept too, so
 * that it fails the run's other containers at once. */
KP_MUST_CHECK kp_status kp_spark_session_open(const kp_source_setup *setup,
                                              kp_spark_session **session, kp_error *error);

/* Follows each open that succeeded. The last to leave drops the views and the settings of all.
 * Accepts NULL. */
void kp_spark_session_leave(kp_spark_session *session, const kp_source_setup *setup);

typedef struct kp_spark_call {
    json_t *request;  /* released by the call; NULL stands for a lack of memory */
    kp_cells_fn take; /* may be NULL */
    void *context;
    const json_t *answer; /* set on success, and valid until the next call */
} kp_spark_call;

/* What Spark refuses is KP_ERROR_DATA, but KP_ERROR_SYSTEM while another reading is tried. After
 * any other KP_ERROR_SYSTEM or a cancellation, every call fails.
 */
KP_MUST_CHECK kp_status kp_spark_session_call(kp_spark_session *session,
                                              const kp_source_setup *setup, kp_spark_call *call,
                                              kp_error *error);

/* Accepts NULL. */
void kp_spark_session_close(kp_spark_session *session);

#endif
