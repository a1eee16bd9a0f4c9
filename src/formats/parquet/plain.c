#include "formats/parquet/plain.h"

enum { HEAD = sizeof(uint32_t), LEAST_STEP = 1024 };

/* Takes up to `most` texts, of those that are unpacked whole. */
static size_t take_texts(kp_decoder *decoder, const kp_snappy_page *partial, kp_text *texts,
                         size_t most) {
    kp_cursor in = decoder->in;
    if (partial != NULL) {
        const uint8_t *reached = (uint8_t *)partial->bytes + kp_snappy_page_reached(partial);
        in.end = KP_MAX(in.at, KP_MIN(reached, in.end));
    }
    const size_t count = kp_take_sized(&in, texts, most);
    decoder->in.at = in.at;
    decoder->taken += count;
    return count;
}

/* No more than a fragment at a time, so that it is still in the cache when its texts are taken. */
static kp_status reach_texts(kp_snappy_page *partial, size_t count, kp_error *error) {
    if (partial == NULL || kp_snappy_page_reached(partial) >= partial->page.size) {
        return KP_FAIL_VALUES(error);
    }
    const size_t likely = count * (size_t)(partial->page.size / partial->page.slots);
    const size_t step = KP_MAX(KP_MIN(likely, KP_SNAPPY_FRAGMENT), LEAST_STEP);
    return kp_snappy_page_reach(partial, kp_snappy_page_reached(partial) + step, error);
}

/* `texts` start with the page's text number `first`. */
static void note_texts(const kp_snappy_page *partial, const kp_text *texts, size_t first,
                       size_t count) {
    kp_restart *items = partial->noted->items;
    for (size_t next = KP_BISECT(at, partial->noted->count, items[at].text != UINT32_MAX);
         next < partial->noted->count; next++) {
        const char *start = partial->bytes + items[next].offset;
        const size_t before = KP_BISECT(at, count, texts[at].data - HEAD < start);
        if (before == count) {
            break;
        }
        items[next].text = (uint32_t)(first + before);
        items[next].text_offset = (uint32_t)(texts[before].data - HEAD - partial->bytes);
    }
}

kp_status kp_plain_take(kp_decoder *decoder, kp_snappy_page *partial, size_t count, size_t room,
                        kp_arena *arena, kp_column_builder *values, kp_error *error) {
    if (decoder->leaf->width > 0) {
        const size_t offset = (size_t)((const char *)decoder->in.at - partial->bytes);
        KP_TRY(kp_snappy_page_reach(partial, offset + count * decoder->leaf->width, error));
        return kp_decoder_take(decoder, count, room, arena, values, error);
    }
    KP_TRY_ALLOC(kp_column_reserve(values, KP_IN_TEXTS, room, arena), error);
    for (size_t done = take_texts(decoder, partial, values->texts, count); done < count;
         done += take_texts(decoder, partial, values->texts + done, count - done)) {
        KP_TRY(reach_texts(partial, 1, error));
    }
    note_texts(partial, values->texts, decoder->taken - count, count);
    return KP_OK;
}

static kp_status find_fixed(const kp_decoder *decoder, kp_snappy_page *partial,
                            kp_restarts restarts, size_t number, kp_text *bytes, kp_error *error) {
    const size_t width = decoder->leaf->width;
    kp_cursor in = decoder->in;
    (void)kp_cursor_take(&in, (uint64_t)number * width);
    *bytes = kp_cursor_take(&in, width);
    if (in.failed || partial == NULL) {
        return in.failed ? KP_FAIL_VALUES(error) : KP_OK;
    }
    const size_t offset = (size_t)(bytes->data - partial->bytes);
    const size_t before = KP_BISECT(at, restarts.count, restarts.items[at].offset <= offset);
    if (before > 0) {
        kp_snappy_page_restart(partial, &restarts.items[before - 1]);
    }
    return kp_snappy_page_reach(partial, offset + width, error);
}

kp_status kp_plain_find(kp_decoder *decoder, kp_snappy_page *partial, kp_restarts restarts,
                        size_t number, kp_text *bytes, kp_error *error) {
    if (decoder->leaf->width > 0) {
        return find_fixed(decoder, partial, restarts, number, bytes, error);
    }
    const size_t before = KP_BISECT(at, restarts.count, restarts.items[at].text <= number);
    if (partial != NULL && before > 0 && restarts.items[before - 1].text > decoder->taken) {
        const kp_restart *restart = &restarts.items[before - 1];
        kp_snappy_page_restart(partial, restart);
        decoder->taken = restart->text;
        decoder->in.at = (const uint8_t *)partial->bytes + restart->text_offset;
    }
    for (;;) {
        (void)take_texts(decoder, partial, NULL, number - decoder->taken);
        if (decoder->taken == number && take_texts(decoder, partial, bytes, 1) == 1) {
            return KP_OK;
        }
        KP_TRY(reach_texts(partial, number + 1 - decoder->taken, error));
    }
}
