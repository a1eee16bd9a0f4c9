/* A row is the sizes of its cells, then their bytes. */
#include "sql/row_cache.h"

#include "base/temp_file.h"

#include <unistd.h>

static const uint32_t NULL_CELL = UINT32_MAX;

struct kp_row_cache {
    FILE *file;
    size_t width;
    uint32_t *sizes;
    kp_text *cells;
    kp_buffer bytes;
};

static kp_status fail(const kp_source *source, kp_error *error) {
    return KP_FAIL_ERRNO(error, "can't keep the rows of %s in %s", source->remote->label,
                         source->setup.temp_dir);
}

static kp_status begin(kp_source *source, kp_error *error) {
    kp_row_cache *cache = KP_NEW(&source->arena, kp_row_cache, 1);
    KP_TRY_ALLOC(cache, error);
    cache->width = source->remote->columns.count;
    cache->sizes = KP_NEW(&source->arena, uint32_t, cache->width);
    cache->cells = KP_NEW(&source->arena, kp_text, cache->width);
    KP_TRY_ALLOC(cache->sizes && cache->cells, error);
    const int descriptor = kp_temp_file_open(source->setup.temp_dir);
    if (descriptor < 0) {
        return fail(source, error);
    }
    cache->file = fdopen(descriptor, "a+");
    if (cache->file == NULL) {
        (void)close(descriptor);
        return KP_FAIL_MEMORY(error);
    }
    source->remote->cache = cache;
    return KP_OK;
}

kp_status kp_row_cache_add(kp_source *source, const kp_text *cells, kp_row_id *row,
                           kp_error *error) {
    KP_TRY(source->remote->cache == NULL ? begin(source, error) : KP_OK);
    kp_row_cache *cache = source->remote->cache;
    for (size_t index = 0; index < cache->width; index++) {
        cache->sizes[index] = cells[index].data != NULL ? (uint32_t)cells[index].size : NULL_CELL;
    }
    (void)fwrite(cache->sizes, sizeof(uint32_t), cache->width, cache->file);
    for (size_t index = 0; index < cache->width; index++) {
        if (cells[index].data != NULL) {
            (void)fwrite(cells[index].data, 1, cells[index].size, cache->file);
        }
    }
    *row = kp_row_id_of(KP_CACHED, source->file_rows[KP_CACHED]++);
    return ferror(cache->file) ? fail(source, error) : KP_OK;
}

static bool load_row(kp_row_cache *cache) {
    if (fread(cache->sizes, sizeof(uint32_t), cache->width, cache->file) != cache->width) {
        return false;
    }
    size_t size = 0;
    for (size_t index = 0; index < cache->width; index++) {
        size += cache->sizes[index] != NULL_CELL ? cache->sizes[index] : 0;
    }
    if (!kp_buffer_reserve(&cache->bytes, size) ||
        fread(cache->bytes.data, 1, size, cache->file) != size) {
        return false;
    }
    const char *at = cache->bytes.data;
    for (size_t index = 0; index < cache->width; index++) {
        const uint32_t own = cache->sizes[index];
        cache->cells[index] = own != NULL_CELL ? (kp_text){at, own} : (kp_text){0};
        at += cache->cells[index].size;
    }
    return true;
}

kp_status kp_row_cache_read(kp_source *source, const kp_row_stream *stream, kp_error *error) {
    kp_row_cache *cache = source->remote->cache;
    kp_text *cells = KP_NEW(&source->arena, kp_text, stream->column_count);
    KP_TRY_ALLOC(cells, error);
    for (size_t index = 0; index < stream->column_count; index++) {
        if (stream->columns[index]->index >= cache->width) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "'%s' is a member of a column, which %s can't give here; name a column",
                           stream->columns[index]->field.name, source->remote->dialect->name);
        }
    }
    if (fseek(cache->file, 0, SEEK_SET) != 0) {
        return fail(source, error);
    }
    /* The cache may have grown since the set was made. */
    const kp_row_id end = kp_row_id_of(KP_CACHED + 1, 0);
    kp_row_id next = kp_row_set_next(stream->rows, kp_row_id_of(KP_CACHED, 0), end);
    for (uint64_t row = 0; next != KP_NO_ROW; row++) {
        if (!load_row(cache)) {
            return fail(source, error);
        }
        if (row == kp_row_in_file(next)) {
            next = kp_row_set_next(stream->rows, next + 1, end);
            for (size_t index = 0; index < stream->column_count; index++) {
                cells[index] = cache->cells[stream->columns[index]->index];
            }
            KP_TRY(stream->take(stream->context, row, cells, error));
        }
    }
    /* C asks for a seek between reading and writing. */
    return fseek(cache->file, 0, SEEK_END) == 0 ? KP_OK : fail(source, error);
}

void kp_row_cache_free(kp_row_cache *cache) {
    if (cache != NULL) {
        (void)fclose(cache->file);
        kp_buffer_free(&cache->bytes);
    }
}
