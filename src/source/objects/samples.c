#include "source/objects/samples.h"

#include "source/objects/connection.h"

enum { AT_ONCE = 128 };

typedef struct sample {
    kp_object *object;
    kp_http_call *call; /* NULL for one that is empty */
} sample;

static kp_status ask(kp_source *source, const char *address, size_t size, sample *own,
                     kp_error *error) {
    KP_TRY(kp_source_poll(source, error));
    KP_TRY(kp_object_find(source, address, &own->object, error));
    size = (size_t)KP_MIN(size, own->object->size);
    const kp_http_request request = {.range = {0, size}, .most_bytes = size};
    return size > 0 ? kp_object_request(own->object, request, &own->call, error) : KP_OK;
}

/* A failure that may pass is an error, or what is left out would depend on chance. */
static kp_status await(const sample *own, kp_text *start, kp_error *error) {
    const kp_http_response *response = NULL;
    const kp_status status = kp_object_await(own->object, own->call, &response, error);
    const bool is_shown =
        status == KP_OK && response->start == 0 && kp_content_packing(response) == NULL;
    *start = is_shown ? kp_buffer_text(&response->body) : (kp_text){0};
    return response == NULL || kp_http_is_failing(response->status) ? status : KP_OK;
}

kp_status kp_objects_sample(kp_source *source, const kp_paths *objects, size_t size,
                            kp_sample_fn take, void *context, kp_error *error) {
    sample ring[AT_ONCE] = {0};
    kp_status status = KP_OK;
    for (size_t index = 0, asked = 0; status == KP_OK && index < objects->count; index++) {
        for (; status == KP_OK && asked < KP_MIN(objects->count, index + AT_ONCE); asked++) {
            status = ask(source, objects->items[asked], size, &ring[asked % AT_ONCE], error);
        }
        sample *own = &ring[index % AT_ONCE];
        kp_text start = kp_text_of("");
        status = status == KP_OK && own->call != NULL ? await(own, &start, error) : status;
        if (status == KP_OK) {
            take(context, objects->items[index], start);
        }
        kp_http_release(own->call);
        own->call = NULL;
    }
    for (size_t index = 0; index < AT_ONCE; index++) {
        kp_http_release(ring[index].call);
    }
    return status;
}
