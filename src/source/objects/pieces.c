#include "source/objects/pieces.h"

enum { CALL_BYTES = 8 << 10 }; /* what a call holds beside its body */

typedef struct kp_piece {
    TAILQ_ENTRY(kp_piece) link;
    kp_object *object;
    uint64_t start;
    uint64_t end;
    size_t cost;
    size_t readers; /* it stays while it has any */
    kp_http_call *call;
} piece;

/* ---- With the lock ---- */

/* The first that ends after the offset. */
static size_t place_of(const kp_object *object, uint64_t offset) {
    return KP_BISECT(at, object->pieces.count, object->pieces.items[at]->end <= offset);
}

static void drop(piece *own) {
    kp_object *object = own->object;
    piece **place = &object->pieces.items[place_of(object, own->start)];
    piece **end = &object->pieces.items[--object->pieces.count];
    memmove((void *)place, (void *)(place + 1), (size_t)(end - place) * sizeof *place);
    TAILQ_REMOVE(&object->connection->order, own, link);
    object->connection->held -= own->cost;
    kp_http_release(own->call);
    free(own);
}

static void make_room(kp_connection *connection, size_t cost) {
    piece *next = NULL;
    for (piece *own = TAILQ_FIRST(&connection->order);
         own != NULL && connection->held + cost > KP_HELD_FOR_AHEAD * connection->ahead;
         own = next) {
        next = TAILQ_NEXT(own, link);
        if (own->readers == 0) {
            drop(own);
        }
    }
}

/* Takes the call. */
static kp_status add(kp_object *object, uint64_t start, uint64_t size, kp_http_call *call,
                     kp_error *error) {
    kp_connection *connection = object->connection;
    const size_t cost = (size_t)size + CALL_BYTES;
    make_room(connection, cost);
    piece *made = malloc(sizeof *made);
    if (made == NULL || !KP_RESERVE(object->pieces, object->pieces.count + 1)) {
        free(made);
        kp_http_release(call);
        return KP_FAIL_MEMORY(error);
    }
    *made = (piece){.object = object, start, start + size, cost, .call = call};
    piece **place = &object->pieces.items[place_of(object, start)];
    piece **end = &object->pieces.items[object->pieces.count++];
    memmove((void *)(place + 1), (void *)place, (size_t)(end - place) * sizeof *place);
    *place = made;
    TAILQ_INSERT_TAIL(&connection->order, made, link);
    connection->held += cost;
    return KP_OK;
}

static piece *piece_at(const kp_object *object, uint64_t offset) {
    const size_t place = place_of(object, offset);
    return place < object->pieces.count && object->pieces.items[place]->start <= offset
               ? object->pieces.items[place]
               : NULL;
}

/* The first of the equal pieces that fill the gap from `start` up to `end` at most. */
static kp_status fetch(kp_object *object, uint64_t start, uint64_t end, kp_error *error) {
    const size_t place = place_of(object, start);
    const uint64_t next =
        place < object->pieces.count ? object->pieces.items[place]->start : object->size;
    const uint64_t gap = KP_MIN(end, next) - start;
    const uint64_t count = (gap - 1) / object->connection->piece_size + 1;
    const uint64_t size = (gap - 1) / count + 1;
    const kp_http_request request = {.range = {start, size}, .most_bytes = (size_t)size};
    kp_http_call *call = NULL;
    KP_TRY(kp_object_fault(object, kp_object_request(object, request, &call, error), error));
    return add(object, start, size, call, error);
}

static kp_status expect(kp_object *object, uint64_t offset, uint64_t end, kp_error *error) {
    while (offset < end) {
        KP_TRY(piece_at(object, offset) == NULL ? fetch(object, offset, end, error) : KP_OK);
        piece *own = piece_at(object, offset);
        TAILQ_REMOVE(&object->connection->order, own, link);
        TAILQ_INSERT_TAIL(&object->connection->order, own, link);
        offset = own->end;
    }
    return KP_OK;
}

/* For bytes that nobody expected. Reads that go on from a piece get ever larger ones. */
static kp_status hold(kp_object *object, uint64_t offset, size_t size, piece **held,
                      kp_error *error) {
    const kp_connection *connection = object->connection;
    if (piece_at(object, offset) == NULL) {
        const piece *before = offset > 0 ? piece_at(object, offset - 1) : NULL;
        const uint64_t doubled = before != NULL ? 2 * (before->end - before->start) : 0;
        const uint64_t guess = KP_MIN(KP_MAX(doubled, KP_LEAST_REQUEST), connection->piece_size);
        const uint64_t wanted = KP_MIN(KP_MAX(size, guess), connection->ahead);
        KP_TRY(expect(object, offset, KP_MIN(offset + wanted, object->size), error));
        KP_TRY(piece_at(object, offset) == NULL ? fetch(object, offset, offset + guess, error)
                                                : KP_OK);
    }
    *held = piece_at(object, offset);
    (*held)->readers++;
    return KP_OK;
}

/* ---- Without it ---- */

kp_status kp_pieces_expect(kp_object *object, uint64_t offset, uint64_t size, kp_error *error) {
    const uint64_t left = object->size - KP_MIN(offset, object->size);
    pthread_mutex_lock(&object->connection->lock);
    const kp_status status = expect(object, offset, offset + KP_MIN(size, left), error);
    pthread_mutex_unlock(&object->connection->lock);
    return status;
}

static kp_status await(const piece *own, kp_text *bytes, kp_error *error) {
    const kp_http_response *response = NULL;
    KP_TRY(kp_object_await(own->object, own->call, &response, error));
    *bytes = kp_buffer_text(&response->body);
    return response->start == own->start && bytes->size > 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_SYSTEM,
                         "can't read %s: the server sent another part than was asked for; download "
                         "the file first",
                         own->object->name);
}

kp_status kp_pieces_read(kp_object *object, uint64_t offset, char *bytes, size_t size,
                         kp_error *error) {
    pthread_mutex_t *lock = &object->connection->lock;
    if (offset > object->size || size > object->size - offset) {
        return KP_FAIL_CHANGED(error, object->name);
    }
    for (size_t done = 0; done < size;) {
        piece *own = NULL;
        pthread_mutex_lock(lock);
        kp_status status = hold(object, offset + done, size - done, &own, error);
        pthread_mutex_unlock(lock);
        KP_TRY(status);
        kp_text came = {0};
        status = await(own, &came, error);
        const uint64_t skipped = offset + done - own->start;
        if (status == KP_OK && skipped < came.size) {
            const size_t count = KP_MIN(size - done, came.size - (size_t)skipped);
            memcpy(bytes + done, came.data + skipped, count);
            done += count;
        }
        pthread_mutex_lock(lock);
        /* A server may send less than was asked for. */
        own->end = status == KP_OK ? own->start + came.size : own->end;
        own->readers--;
        pthread_mutex_unlock(lock);
        KP_TRY(status);
    }
    return KP_OK;
}

kp_status kp_pieces_adopt(kp_object *object, kp_http_call *call, const kp_http_response *response,
                          kp_error *error) {
    for (size_t place = place_of(object, response->start);
         place < object->pieces.count &&
         object->pieces.items[place]->start < response->start + response->size;) {
        drop(object->pieces.items[place]);
    }
    return add(object, response->start, response->size, call, error);
}

void kp_pieces_drop_before(kp_object *object, uint64_t offset) {
    for (size_t place = place_of(object, offset); place-- > 0;) {
        drop(object->pieces.items[place]);
    }
}
