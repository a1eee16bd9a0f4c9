/* What the server's threads share. */
#ifndef KP_SERVER_SHARED_H
#define KP_SERVER_SHARED_H

#include "base/clock.h"
#include "server/server.h"
#include "store/sql.h"

#include <jansson.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Requests that may read data at once, beside the scans. */
enum { SRV_MOST_READERS = 2 };

struct srv_server {
    /* These don't change once it has started. */
    srv_options options; /* with resolved roots, and the memory limit of one read */
    kp_arena arena;
    const char *address;
    const char *index_dir;
    json_t *description;
    const char *description_text;
    KP_VECTOR(struct srv_route) routes;
    int64_t started;
    struct MHD_Daemon *daemon;
    KP_VECTOR(pthread_t) threads;

    int64_t next_pruning; /* of the one thread that prunes */

    atomic_bool is_stopping;
    atomic_size_t connections;
    sem_t readers;

    pthread_mutex_t lock; /* for the rest */
    kp_store *owner; /* holds the lock that keeps a second server out, and writes nothing more */
    pthread_cond_t news;
    uint64_t news_count;
    KP_VECTOR(kp_store *) idle_stores;
};

/* Epoch milliseconds. */
static inline int64_t srv_now(void) {
    return kp_now() / 1000;
}

KP_PRINTF(3, 4) void srv_log(const srv_server *server, kp_log_level level, const char *format, ...);

KP_MUST_CHECK kp_status srv_borrow_store(srv_server *server, kp_store **store, kp_error *error);

/* Accepts NULL. */
void srv_return_store(srv_server *server, kp_store *store);

/* Tells the background threads that there may be work. */
void srv_announce(srv_server *server);

/* Waits a second, or until there has been more news than `heard`, which it updates. */
void srv_await_news(srv_server *server, uint64_t *heard);

/* For reading data: within the roots, and cancelled when the server stops. */
kp_run_options srv_run_options(srv_server *server);

#endif
