#include "formats/workbook/paged.h"

#include "base/vector.h"

enum { PAGE_SIZE = 2048, CACHED_PAGES = 2048, FLUSH_SIZE = 128 << 10 };

typedef struct kp_cached_page {
    uint64_t number; /* from 1, so that a zeroed page holds none */
    char bytes[PAGE_SIZE];
} cached_page;

static kp_status flush(kp_paged *paged, kp_error *error) {
    const size_t size = paged->pending.size;
    paged->pending.size = 0;
    return kp_spool_append(&paged->spool, paged->pending.data, size, paged->name, error);
}

kp_status kp_paged_append(kp_paged *paged, const void *bytes, size_t size, kp_error *error) {
    const size_t held = KP_MIN(size, paged->most_in_memory - paged->memory.size);
    kp_buffer_append(&paged->memory, bytes, held);
    kp_buffer_append(&paged->pending, (const char *)bytes + held, size - held);
    KP_TRY_ALLOC(!paged->memory.failed && !paged->pending.failed, error);
    return paged->pending.size >= FLUSH_SIZE ? flush(paged, error) : KP_OK;
}

static kp_status load(kp_paged *paged, uint64_t number, const char **bytes, kp_error *error) {
    if (paged->cache == NULL) {
        paged->cache = calloc(CACHED_PAGES, sizeof *paged->cache);
        KP_TRY_ALLOC(paged->cache, error);
        KP_TRY(flush(paged, error));
    }
    cached_page *page = &paged->cache[number % CACHED_PAGES];
    *bytes = page->bytes;
    if (page->number == number + 1) {
        return KP_OK;
    }
    const kp_input input = kp_spool_since(&paged->spool, 0, paged->name);
    const uint64_t start = number * PAGE_SIZE;
    page->number = number + 1;
    return kp_read_at(&(kp_input_reader){0}, &input, start, page->bytes,
                      KP_MIN(input.size - start, (uint64_t)PAGE_SIZE), error);
}

kp_status kp_paged_read(kp_paged *paged, uint64_t offset, void *bytes, size_t size,
                        kp_error *error) {
    size_t done = 0;
    if (offset < paged->memory.size) {
        done = KP_MIN(size, paged->memory.size - offset);
        memcpy(bytes, paged->memory.data + offset, done);
    }
    while (done < size) {
        const uint64_t at = offset + done - paged->memory.size;
        const size_t count = KP_MIN(size - done, PAGE_SIZE - at % PAGE_SIZE);
        const char *page = NULL;
        KP_TRY(load(paged, at / PAGE_SIZE, &page, error));
        memcpy((char *)bytes + done, page + at % PAGE_SIZE, count);
        done += count;
    }
    return KP_OK;
}

void kp_paged_free(kp_paged *paged) {
    kp_spool_close(&paged->spool);
    kp_buffer_free(&paged->memory);
    kp_buffer_free(&paged->pending);
    free(paged->cache);
}
