/* A row is the sizes of its cells, then their bytes. */
#include "sql/excerpt.h"

#include "base/temp_file.h"

#include <unistd.h>

static const uint32_t NULL_CELL = UINT32_MAX;

struct kp_excerpt {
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
    kp_excerpt *excerpt = KP_NEW(&source->arena, kp_excerpt, 1);
    KP_TRY_ALLOC(excerpt, error);
    excerpt->width = source->remote->columns.count;
    excerpt->sizes = KP_NEW(&source->arena, uint32_t, excerpt->width);
    excerpt->cells = KP_NEW(&source->arena, kp_text, excerpt->width);
    KP_TRY_ALLOC(excerpt->sizes && excerpt->cells, error);
    const int descriptor = kp_temp_file_open(source->setup.temp_dir);
    if (descriptor < 0) {
        return fail(source, error);
    }
    excerpt->file = fdopen(descriptor, "a+");
    if (excerpt->file == NULL) {
        (void)close(descriptor);
        return KP_FAIL_MEMORY(error);
    }
    source->remote->excerpt = excerpt;
    return KP_OK;
}

kp_status kp_excerpt_add(kp_source *source, const kp_text *cells, kp_row_id *row, kp_error *error) {
    KP_TRY(source->remote->excerpt == NULL ? begin(source, error) : KP_OK);
    kp_excerpt *excerpt = source->remote->excerpt;
    for (size_t index = 0; index < excerpt->width; index++) {
        excerpt->sizes[index] = cells[index].data != NULL ? (uint32_t)cells[index].size : NULL_CELL;
    }
    (void)fwrite(excerpt->sizes, sizeof(uint32_t), excerpt->width, excerpt->file);
    for (size_t index = 0; index < excerpt->width; index++) {
        if (cells[index].data != NULL) {
            (void)fwrite(cells[index].data, 1, cells[index].size, excerpt->file);
        }
    }
    *row = kp_row_id_of(KP_EXCERPT, source->file_rows[KP_EXCERPT]++);
    return ferror(excerpt->file) ? fail(source, error) : KP_OK;
}

static bool load_row(kp_excerpt *excerpt) {
    if (fread(excerpt->sizes, sizeof(uint32_t), excerpt->width, excerpt->file) != excerpt->width) {
        return false;
    }
    size_t size = 0;
    for (size_t index = 0; index < excerpt->width; index++) {
        size += excerpt->sizes[index] != NULL_CELL ? excerpt->sizes[index] : 0;
    }
    if (!kp_buffer_reserve(&excerpt->bytes, size) ||
        fread(excerpt->bytes.data, 1, size, excerpt->file) != size) {
        return false;
    }
    const char *at = excerpt->bytes.data;
    for (size_t index = 0; index < excerpt->width; index++) {
        const uint32_t own = excerpt->sizes[index];
        excerpt->cells[index] = own != NULL_CELL ? (kp_text){at, own} : (kp_text){0};
        at += excerpt->cells[index].size;
    }
    return true;
}

kp_status kp_excerpt_read(kp_source *source, const kp_row_stream *stream, kp_error *error) {
    kp_excerpt *excerpt = source->remote->excerpt;
    kp_text *cells = KP_NEW(&source->arena, kp_text, stream->column_count);
    KP_TRY_ALLOC(cells, error);
    for (size_t index = 0; index < stream->column_count; index++) {
        if (stream->columns[index]->index >= excerpt->width) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "'%s' is a member of a column, which %s can't give here; name a column",
                           stream->columns[index]->field.name, source->remote->dialect->name);
        }
    }
    if (fseek(excerpt->file, 0, SEEK_SET) != 0) {
        return fail(source, error);
    }
    for (uint64_t row = 0; row < source->file_rows[KP_EXCERPT]; row++) {
        if (!load_row(excerpt)) {
            return fail(source, error);
        }
        if (kp_row_set_has(stream->rows, kp_row_id_of(KP_EXCERPT, row))) {
            for (size_t index = 0; index < stream->column_count; index++) {
                cells[index] = excerpt->cells[stream->columns[index]->index];
            }
            KP_TRY(stream->take(stream->context, row, cells, error));
        }
    }
    /* C asks for a seek between reading and writing. */
    return fseek(excerpt->file, 0, SEEK_END) == 0 ? KP_OK : fail(source, error);
}

void kp_excerpt_free(kp_excerpt *excerpt) {
    if (excerpt != NULL) {
        (void)fclose(excerpt->file);
        kp_buffer_free(&excerpt->bytes);
    }
}
