#include "server/shared.h"

#include <stdarg.h>

/* What an anomaly keeps as evidence. */
enum { GROUPS_KEPT = 50, ROWS_KEPT = 10 };

void srv_log(const srv_server *server, kp_log_level level, const char *format, ...) {
    char message[2 * sizeof(kp_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    server->options.log(level, message);
}

kp_status srv_borrow_store(srv_server *server, kp_store **store, kp_error *error) {
    (void)pthread_mutex_lock(&server->lock);
    *store = server->idle_stores.count > 0 ? server->idle_stores.items[--server->idle_stores.count]
                                           : NULL;
    (void)pthread_mutex_unlock(&server->lock);
    return *store != NULL ? KP_OK
                          : kp_store_open(server->options.state, KP_STORE_CREATE, store, error);
}

void srv_return_store(srv_server *server, kp_store *store) {
    (void)pthread_mutex_lock(&server->lock);
    const bool is_kept = store != NULL && KP_PUSH(server->idle_stores, store);
    (void)pthread_mutex_unlock(&server->lock);
    kp_store_close(is_kept ? NULL : store);
}

void srv_announce(srv_server *server) {
    (void)pthread_mutex_lock(&server->lock);
    server->news_count++;
    (void)pthread_cond_broadcast(&server->news);
    (void)pthread_mutex_unlock(&server->lock);
}

void srv_await_news(srv_server *server, uint64_t *heard) {
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    (void)pthread_mutex_lock(&server->lock);
    if (server->news_count == *heard) {
        (void)pthread_cond_clockwait(&server->news, &server->lock, CLOCK_MONOTONIC, &deadline);
    }
    *heard = server->news_count;
    (void)pthread_mutex_unlock(&server->lock);
}

static bool goes_on(void *server, const char *step, double fraction) {
    (void)step, (void)fraction;
    return !((srv_server *)server)->is_stopping;
}

kp_run_options srv_run_options(srv_server *server) {
    kp_run_options options = server->options.run;
    options.example_groups = GROUPS_KEPT;
    options.example_rows = ROWS_KEPT;
    options.roots = server->options.roots;
    options.roots_are_resolved = true;
    options.keeps_misread_cells = true;
    options.index_dir = server->index_dir;
    options.progress = goes_on;
    options.progress_context = server;
    return options;
}
