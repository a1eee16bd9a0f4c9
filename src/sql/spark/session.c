#include "sql/spark/session.h"

#include "sql/spark/options.h"
#include "sql/spark/process.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { POLL_MS = 100, READ_SIZE = 1 << 16, LEAST_VERSION = 4, MOST_CAUSE_BYTES = 1200 };

extern const kp_text kp_spark_driver;

struct kp_spark_session {
    kp_spark_options options;
    kp_spark_process process;
    int channel;
    kp_buffer received;
    size_t taken; /* of `received` */
    json_t *message;
    KP_VECTOR(kp_text) cells;
    size_t users;     /* the open sources, whose views and settings it holds */
    kp_error failure; /* why it can't be used any more; else KP_OK */
};

/* `cause` comes from outside, so it may hold secrets, and be of any length. */
static kp_status fail(const kp_spark_session *session, kp_status status, const char *cause,
                      const char *remedy, kp_error *error) {
    kp_buffer told = {0};
    kp_buffer shown = {0};
    kp_buffer_add(&told, cause);
    if (status == KP_ERROR_SYSTEM) {
        kp_spark_process_add_log(&session->process, &told);
    }
    kp_spark_add_redacted(&session->options, kp_buffer_string(&told) != NULL ? told.data : cause,
                          &shown);
    kp_text text = kp_buffer_text(&shown);
    text.size =
        kp_text_valid_prefix((kp_text){text.data, KP_MIN(text.size, (size_t)MOST_CAUSE_BYTES)});
    kp_error_set(error, status, "%s%.*s", remedy, (int)text.size, text.data);
    kp_buffer_free(&told);
    kp_buffer_free(&shown);
    return status;
}

static kp_status fail_as_ended(const kp_spark_session *session, kp_error *error) {
    return fail(session, KP_ERROR_SYSTEM, "",
                "Spark's driver ended before it answered; see that it has enough memory, and run "
                "again",
                error);
}

static kp_status wait_for(const kp_spark_session *session, const kp_source_setup *setup,
                          short event, kp_error *error) {
    struct pollfd wanted = {.fd = session->channel, .events = event};
    do {
        KP_TRY(setup->poll != NULL ? setup->poll(setup->poll_context, error) : KP_OK);
    } while (poll(&wanted, 1, POLL_MS) <= 0);
    return KP_OK;
}

static kp_status send_all(const kp_spark_session *session, const kp_source_setup *setup,
                          kp_text text, kp_error *error) {
    while (text.size > 0) {
        KP_TRY(wait_for(session, setup, POLLOUT, error));
        const ssize_t sent =
            send(session->channel, text.data, text.size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EINTR && errno != EAGAIN) {
            return fail_as_ended(session, error);
        }
        const size_t size = (size_t)KP_MAX(sent, 0);
        text = (kp_text){text.data + size, text.size - size};
    }
    return KP_OK;
}

static kp_status receive_more(kp_spark_session *session, const kp_source_setup *setup,
                              kp_error *error) {
    kp_buffer *received = &session->received;
    KP_TRY_ALLOC(kp_buffer_reserve(received, READ_SIZE), error);
    if (session->taken > 0) {
        received->size -= session->taken;
        memmove(received->data, received->data + session->taken, received->size);
        session->taken = 0;
    }
    KP_TRY(wait_for(session, setup, POLLIN, error));
    const ssize_t size =
        TEMP_FAILURE_RETRY(recv(session->channel, received->data + received->size, READ_SIZE, 0));
    if (size <= 0) {
        return fail_as_ended(session, error);
    }
    received->size += (size_t)size;
    return KP_OK;
}

/* Sets `message` to the next line. */
static kp_status receive(kp_spark_session *session, const kp_source_setup *setup, kp_error *error) {
    const kp_buffer *received = &session->received;
    size_t size = 0;
    for (;; size++) {
        if (session->taken + size == received->size) {
            KP_TRY(receive_more(session, setup, error));
        }
        if (received->data[session->taken + size] == '\n') {
            break;
        }
    }
    json_decref(session->message);
    session->message = json_loadb(received->data + session->taken, size, JSON_ALLOW_NUL, NULL);
    session->taken += size + 1;
    return session->message != NULL
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_SYSTEM,
                         "the answer of Spark's driver can't be read; run again");
}

static kp_status hand_on(kp_spark_session *session, const kp_spark_call *call, kp_error *error) {
    const size_t count = json_array_size(session->message);
    KP_TRY_ALLOC(KP_RESERVE(session->cells, count), error);
    for (size_t index = 0; index < count; index++) {
        const json_t *cell = json_array_get(session->message, index);
        session->cells.items[index] = (kp_text){json_string_value(cell), json_string_length(cell)};
    }
    return call->take(call->context, session->cells.items, error);
}

/* Any failure leaves the two sides out of step. After one of `take`, the rows are passed over. */
static kp_status exchange(kp_spark_session *session, const kp_source_setup *setup,
                          const kp_spark_call *call, kp_status *taken, kp_error *error) {
    char *request = json_dumps(call->request, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    KP_TRY_ALLOC(request, &session->failure);
    const size_t size = strlen(request);
    request[size] = '\n';
    const kp_status sent =
        send_all(session, setup, (kp_text){request, size + 1}, &session->failure);
    free(request);
    KP_TRY(sent);
    KP_TRY(receive(session, setup, &session->failure));
    while (json_is_array(session->message)) {
        *taken = *taken == KP_OK && call->take != NULL ? hand_on(session, call, error) : *taken;
        KP_TRY(receive(session, setup, &session->failure));
    }
    return json_is_true(json_object_get(session->message, "is_lost"))
               ? fail(session, KP_ERROR_SYSTEM,
                      json_string_value(json_object_get(session->message, "error")),
                      "Spark can't be reached; see that it is up, and run again: ",
                      &session->failure)
               : KP_OK;
}

kp_status kp_spark_session_call(kp_spark_session *session, const kp_source_setup *setup,
                                kp_spark_call *call, kp_error *error) {
    KP_TRY_ALLOC(call->request, error);
    kp_status taken = KP_OK;
    if (session->failure.status == KP_OK &&
        exchange(session, setup, call, &taken, error) != KP_OK) {
        (void)shutdown(session->channel, SHUT_RDWR); /* which cancels its job */
    }
    json_decref(call->request);
    call->request = NULL;
    if (session->failure.status != KP_OK) {
        *error = session->failure;
        return error->status;
    }
    KP_TRY(taken);
    call->answer = session->message;
    const char *cause = json_string_value(json_object_get(session->message, "error"));
    /* A job that fails doesn't show that the data is malformed, which would rule a reading out. */
    const kp_status refusal = setup->first_reading != NULL ? KP_ERROR_SYSTEM : KP_ERROR_DATA;
    return cause != NULL ? fail(session, refusal, cause, "", error) : KP_OK;
}

static kp_status explain_start(const kp_spark_session *session, kp_error *error) {
    const kp_error cause = *error;
    const bool lacks_module = strstr(cause.message, "No module named") != NULL ||
                              strstr(cause.message, "PACKAGE_NOT_INSTALLED") != NULL;
    return fail(session, KP_ERROR_SYSTEM, cause.message,
                lacks_module ? "python3 lacks a package for Spark; run `pip install "
                               "'pyspark[connect]'`, or set SPARK_HOME or PYSPARK_PYTHON: "
                             : "Spark did not start; check its address, its settings and Java: ",
                error);
}

static kp_status start(kp_spark_session *session, const kp_source_setup *setup, kp_error *error) {
    const kp_spark_options *options = &session->options;
    KP_TRY(kp_spark_options_read(setup->spark, &session->options, error));
    session->channel = options->channel;
    if (session->channel < 0) {
        KP_TRY(kp_spark_process_start(&session->process, setup->temp_dir, error));
        session->channel = session->process.channel;
        kp_spark_call load = {.request = json_stringn(kp_spark_driver.data, kp_spark_driver.size)};
        KP_TRY(kp_spark_session_call(session, setup, &load, error));
    }
    kp_spark_call open = {
        .request =
            json_pack("{ss ss? ss? so}", "op", "open", "master", options->master, "remote",
                      options->remote, "settings",
                      options->settings != NULL ? json_incref(options->settings) : json_object())};
    const kp_status status = kp_spark_session_call(session, setup, &open, error);
    KP_TRY(status == KP_ERROR_DATA ? explain_start(session, error) : status);
    const char *version = json_string_value(json_object_get(open.answer, "version"));
    if (version == NULL || strtol(version, NULL, 10) < LEAST_VERSION) {
        return KP_FAIL(error, KP_ERROR_USAGE, "this Spark is version %s; use %d.0 or later",
                       version != NULL ? version : "unknown", LEAST_VERSION);
    }
    return KP_OK;
}

kp_status kp_spark_session_open(const kp_source_setup *setup, kp_spark_session **session,
                                kp_error *error) {
    if (*session == NULL) {
        *session = calloc(1, sizeof **session);
        KP_TRY_ALLOC(*session, error);
        if (start(*session, setup, error) != KP_OK) {
            (*session)->failure = *error;
        }
    }
    if ((*session)->failure.status != KP_OK) {
        *error = (*session)->failure;
        return error->status;
    }
    (*session)->users++;
    return KP_OK;
}

void kp_spark_session_leave(kp_spark_session *session, const kp_source_setup *setup) {
    if (session != NULL && --session->users == 0) {
        /* A session that can't answer has nothing left to release. */
        kp_spark_call release = {.request = json_pack("{ss}", "op", "release")};
        kp_error ignored;
        (void)!kp_spark_session_call(session, setup, &release, &ignored);
    }
}

void kp_spark_session_close(kp_spark_session *session) {
    if (session == NULL) {
        return;
    }
    kp_spark_process_stop(&session->process);
    json_decref(session->options.root);
    json_decref(session->message);
    kp_buffer_free(&session->received);
    free(session->cells.items);
    free(session);
}
