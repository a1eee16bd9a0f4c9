#include "suite/arrow.h"

#include "import/suite_state.h"

#include <errno.h>
#include <keyproof/arrow.h>

void kp_arrow_data_release(kp_arrow_data *data) {
    for (; data != NULL; data = data->replaced) {
        for (size_t index = 0; index < data->chunks.count; index++) {
            data->chunks.items[index].release(&data->chunks.items[index]);
        }
        free(data->chunks.items);
        if (data->schema.release != NULL) {
            data->schema.release(&data->schema);
        }
    }
}

static kp_status blame_stream(kp_arrow_stream *stream, int code, const char *name,
                              kp_error *error) {
    const char *cause = stream->get_last_error(stream);
    if (cause == NULL) {
        errno = code;
        return KP_FAIL_ERRNO(error, "can't read the Arrow stream of %s", name);
    }
    return KP_FAIL(error, KP_ERROR_DATA, "can't read the Arrow stream of %s: %s", name, cause);
}

static kp_status drain(kp_arrow_stream *stream, const char *name, kp_arrow_data *data,
                       kp_error *error) {
    kp_arrow_schema schema = {0};
    int code = stream->get_schema(stream, &schema);
    if (code != 0) {
        return blame_stream(stream, code, name, error);
    }
    data->schema = schema;
    if (strcmp(schema.format, "+s") != 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is a single column with no table around it; put it in a table or a data "
                       "frame",
                       name);
    }
    for (;;) {
        KP_TRY_ALLOC(KP_RESERVE(data->chunks, data->chunks.count + 1), error);
        kp_arrow_array *chunk = &data->chunks.items[data->chunks.count];
        *chunk = (kp_arrow_array){0};
        code = stream->get_next(stream, chunk);
        if (code != 0) {
            return blame_stream(stream, code, name, error);
        }
        if (chunk->release == NULL) {
            return KP_OK;
        }
        data->chunks.count++;
    }
}

/* Reads the options as those of a container on standard input, which has no file either. */
static kp_status read_options(const kp_reader *reader, const char *json, kp_container *container) {
    static const char *const keys[] = {"types", "null_values"};
    kp_node options = {0};
    KP_TRY(kp_parse_json(reader, kp_text_of(json != NULL ? json : "{}"), &options));
    KP_TRY(
        kp_node_expect_keys(reader, &options, "the options of Arrow data", keys, KP_COUNT(keys)));
    options.items = KP_COPY(reader->arena, options.items, options.count, 1);
    KP_TRY_ALLOC(options.items, reader->error);
    options.items[options.count++] = (kp_node){.kind = KP_NODE_SCALAR, .key = "path", .text = "-"};
    return kp_container_read(reader, &options, container);
}

static const char *shown(const char *name) {
    return name != NULL ? name : "data";
}

static kp_status take_stream(kp_suite *suite, const char *name, kp_arrow_stream *stream,
                             const char *options_json, const kp_container **taken,
                             kp_error *error) {
    if (name != NULL && name[0] == '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE, "the name of the data is empty; give it one");
    }
    kp_container *container = KP_NEW(&suite->arena, kp_container, 1);
    kp_arrow_data *data = KP_NEW(&suite->arena, kp_arrow_data, 1);
    KP_TRY_ALLOC(container && data, error);
    KP_TRY(read_options(&(kp_reader){NULL, &suite->arena, error}, options_json, container));
    container->format = &kp_arrow_format;
    container->is_nameless = name == NULL;
    container->name = container->table = kp_arena_string(&suite->arena, shown(name));
    KP_TRY_ALLOC(container->name, error);
    container->paths = &container->name;
    container->arrow = data;
    const kp_status status = drain(stream, container->name, data, error);
    if (status != KP_OK) {
        kp_arrow_data_release(data);
        return status;
    }
    data->replaced = suite->arrow;
    suite->arrow = data;
    *taken = container;
    return KP_OK;
}

static kp_status take_once(kp_suite *suite, const char *name, kp_arrow_stream *stream,
                           const char *options_json, const kp_container **taken, kp_error *error) {
    if (stream->release == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the Arrow stream of %s has been read already; make a new one", shown(name));
    }
    const kp_status status = take_stream(suite, name, stream, options_json, taken, error);
    stream->release(stream);
    return status;
}

kp_status kp_suite_set_arrow(kp_suite *suite, const char *name, struct ArrowArrayStream *stream,
                             const char *options_json, kp_error *error) {
    return take_once(suite, name, stream, options_json, &suite->data, error);
}

kp_status kp_suite_add_arrow(kp_suite *suite, const char *name, struct ArrowArrayStream *stream,
                             const char *options_json, kp_error *error) {
    const kp_container *added = NULL;
    KP_TRY(take_once(suite, name, stream, options_json, &added, error));
    KP_TRY_ALLOC(KP_PUSH(suite->containers, added), error);
    return KP_OK;
}
