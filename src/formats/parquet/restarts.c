#include "formats/parquet/restarts.h"

enum { BYTES_OF_A_PAGE = 128 }; /* in the table and the list */

kp_restarts kp_restarts_find(kp_restart_index *index, const kp_input *input, uint64_t start) {
    pthread_mutex_lock(&index->lock);
    const size_t place = kp_text_index_find(&index->places, kp_address_key(input, start));
    const kp_restarts found =
        place != KP_NOT_INDEXED ? index->pages.items[place] : (kp_restarts){0};
    pthread_mutex_unlock(&index->lock);
    return found;
}

static bool add(kp_restart_index *index, kp_text key, kp_restarts restarts) {
    if (index->bytes > index->most_bytes ||
        kp_text_index_find(&index->places, key) != KP_NOT_INDEXED) {
        return true;
    }
    index->bytes += BYTES_OF_A_PAGE + restarts.count * sizeof(kp_restart);
    index->places.collation = &kp_address_collation;
    restarts.items = KP_COPY(&index->arena, restarts.items, restarts.count, 0);
    return restarts.items != NULL && KP_PUSH(index->pages, restarts) &&
           kp_text_index_add(&index->places, key, index->pages.count - 1);
}

bool kp_restarts_add(kp_restart_index *index, const kp_input *input, uint64_t start,
                     kp_restarts restarts) {
    pthread_mutex_lock(&index->lock);
    const bool is_added = add(index, kp_address_key(input, start), restarts);
    pthread_mutex_unlock(&index->lock);
    return is_added;
}

void kp_restart_index_free(kp_restart_index *index) {
    kp_text_index_free(&index->places);
    kp_arena_free(&index->arena);
    free(index->pages.items);
}
