#include "base/memory.h"
#include "base/on_demand.h"
#include "io/url.h"
#include "server/background.h"
#include "server/description.h"
#include "server/http.h"
#include "server/operations.h"

#include <sys/stat.h>

enum { SERVER_LOCK = 0 }; /* workflows' locks start at 1 */

static kp_status resolve_roots(srv_server *server, kp_error *error) {
    const kp_roots given = server->options.roots;
    const kp_roots roots = server->options.roots = kp_roots_resolve(given, &server->arena);
    KP_TRY_ALLOC(roots, error);
    for (size_t index = 0; given[index] != NULL; index++) {
        const kp_text path = kp_text_of(roots[index]);
        struct stat facts;
        if (kp_is_url(given[index])) {
            if (path.size == 0 || kp_text_valid_prefix(path) < path.size) {
                return KP_FAIL(error, KP_ERROR_USAGE,
                               "can't use that URL as a data root; write s3://BUCKET/FOLDER or "
                               "https://HOST/FOLDER, with no password, query or pattern");
            }
            continue;
        }
        if (stat(given[index], &facts) != 0) {
            return KP_FAIL_ERRNO(error, "can't use %s as a data root", given[index]);
        }
        if (!S_ISDIR(facts.st_mode) || path.size == 0 || kp_text_valid_prefix(path) < path.size) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "can't use %s as a data root; name a folder whose path is UTF-8",
                           given[index]);
        }
    }
    return KP_OK;
}

static kp_status take_state(srv_server *server, kp_error *error) {
    bool is_ours = false;
    KP_TRY(kp_store_open(server->options.state, KP_STORE_CREATE, &server->owner, error));
    KP_TRY(kp_store_lock(server->owner, SERVER_LOCK, &is_ours, error));
    if (!is_ours) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "another server is using %s; stop it, or name another file with --state",
                       server->options.state);
    }
    server->index_dir = kp_arena_printf(&server->arena, "%s-indexes", server->options.state);
    KP_TRY_ALLOC(server->index_dir, error);
    return srv_fail_unfinished(server->owner, error);
}

kp_status srv_start(const srv_options *options, srv_server **server, kp_error *error) {
    *server = NULL;
    KP_TRY(kp_library_load(&kp_library_http, "libmicrohttpd", error));
    srv_server *made = *server = calloc(1, sizeof *made);
    KP_TRY_ALLOC(made, error);
    *made = (srv_server){.options = *options,
                         .started = srv_now(),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .news = PTHREAD_COND_INITIALIZER};
    if (sem_init(&made->readers, 0, SRV_MOST_READERS) != 0) {
        return KP_FAIL_ERRNO(error, "can't start the server");
    }
    /* Shared among all that may read at once: scans, requests and a scheduled workflow. */
    size_t *limit = &made->options.run.memory_limit;
    *limit = (*limit != 0 ? *limit : kp_default_memory_limit()) /
             (options->most_scans + SRV_MOST_READERS + 1);
    KP_TRY(resolve_roots(made, error));
    KP_TRY(srv_describe(made, error));
    KP_TRY(take_state(made, error));
    KP_TRY(srv_http_start(made, error));
    return srv_background_start(made, error);
}

const char *srv_address(const srv_server *server) {
    return server->address;
}

void srv_stop(srv_server *server) {
    if (server == NULL) {
        return;
    }
    server->is_stopping = true;
    srv_announce(server);
    srv_http_stop(server);
    for (size_t index = 0; index < server->threads.count; index++) {
        (void)pthread_join(server->threads.items[index], NULL);
    }
    for (size_t index = 0; index < server->idle_stores.count; index++) {
        kp_store_close(server->idle_stores.items[index]);
    }
    kp_store_close(server->owner);
    (void)sem_destroy(&server->readers);
    json_decref(server->description);
    free(server->threads.items);
    free(server->routes.items);
    free((void *)server->idle_stores.items);
    kp_arena_free(&server->arena);
    free(server);
}
