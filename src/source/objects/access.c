#include "source/objects/access.h"

#include "base/memory.h"
#include "model/address.h"
#include "source/objects/pieces.h"

enum { AHEAD_FOR_A_THREAD = 16 * KP_MB, LEAST_PIECE = 256 << 10, LARGEST_PIECE = 4 * KP_MB };

static kp_status make_connection(kp_source *source, kp_error *error) {
    const kp_source_setup *setup = &source->setup;
    kp_connection *made = KP_NEW(&source->arena, kp_connection, 1);
    KP_TRY_ALLOC(made, error);
    const size_t memory = kp_memory_for_reading(setup->memory_limit);
    const size_t useful = KP_MAX(setup->threads, 4) * AHEAD_FOR_A_THREAD;
    const size_t ahead = KP_MIN(memory / 4 / KP_HELD_FOR_AHEAD, useful);
    const size_t piece_size = KP_MAX(ahead / 16, LEAST_PIECE);
    *made = (kp_connection){.owner = source,
                            .roots = setup->roots,
                            .spool = {setup->temp_dir, -1, .memory_limit = memory},
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .ahead = ahead,
                            .piece_size = KP_MIN(piece_size, LARGEST_PIECE)};
    TAILQ_INIT(&made->order);
    KP_TRY(kp_http_open((kp_poll){setup->poll, setup->poll_context}, &made->http, error));
    source->connection = made;
    return KP_OK;
}

static kp_status add_s3(kp_connection *connection, const kp_s3_settings *settings,
                        kp_error *error) {
    KP_TRY_ALLOC(KP_RESERVE(connection->own_s3, connection->own_s3.count + 1), error);
    KP_TRY(kp_s3_new(settings, connection->roots, &connection->s3, error));
    connection->own_s3.items[connection->own_s3.count++] = connection->s3;
    return KP_OK;
}

kp_status kp_objects_connect(kp_source *source, const char *address, kp_error *error) {
    if (source->connection == NULL && source->setup.first_reading != NULL) {
        source->connection = source->setup.first_reading->connection;
    }
    KP_TRY(source->connection == NULL ? make_connection(source, error) : KP_OK);
    kp_connection *connection = source->connection;
    kp_shared_session *session = source->setup.session;
    if (connection->s3 != NULL || !kp_is_s3(address)) {
        return KP_OK;
    }
    if (session == NULL) {
        return add_s3(connection, &(kp_s3_settings){0}, error);
    }
    KP_TRY(session->s3 == NULL ? kp_s3_new(&(kp_s3_settings){0}, NULL, &session->s3, error)
                               : KP_OK);
    connection->s3 = session->s3;
    return KP_OK;
}

kp_status kp_objects_configure(kp_source *source, const kp_s3_settings *settings, kp_error *error) {
    KP_TRY(kp_objects_connect(source, "", error));
    return add_s3(source->connection, settings, error);
}

kp_status kp_objects_fetch(kp_source *source, kp_http_request request, kp_arena *arena, int *status,
                           kp_text *body, kp_error *error) {
    request.roots = source->setup.roots;
    KP_TRY(kp_roots_admit(request.roots, request.url, error));
    KP_TRY(kp_objects_connect(source, "", error));
    return kp_http_fetch(source->connection->http, &request, arena, status, body, error);
}

bool kp_server_answered(const kp_source *source, int http_status) {
    return source->connection != NULL && source->connection->refusal == http_status;
}

void kp_objects_disconnect(kp_source *source) {
    kp_connection *connection = source->connection;
    if (connection == NULL || connection->owner != source) {
        return;
    }
    for (size_t index = 0; index < connection->objects.count; index++) {
        kp_object *object = connection->objects.items[index];
        kp_http_release(object->probe);
        kp_pieces_drop_before(object, KP_UNKNOWN_SIZE);
        free((void *)object->pieces.items);
    }
    for (size_t index = 0; index < connection->expected.count; index++) {
        kp_http_release(connection->expected.items[index].first);
    }
    free(connection->expected.items);
    kp_http_close(connection->http);
    for (size_t index = 0; index < connection->own_s3.count; index++) {
        kp_s3_free(connection->own_s3.items[index]);
    }
    kp_spool_close(&connection->spool);
    kp_text_index_free(&connection->places);
    free((void *)connection->own_s3.items);
    free((void *)connection->objects.items);
    free((void *)connection->named.items);
    kp_arena_free(&connection->arena);
}
