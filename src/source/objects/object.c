/* No request is a HEAD, which presigned URLs and some servers refuse. An object's first request,
 * its probe, asks for the bytes that will be read first, and its response settles the rest:
 *
 * - With ranges, and a validator that tells versions apart, later reads are pieces.
 * - Else only one response can be trusted to be of one version, so all of it is copied. */
#include "source/objects/object.h"

#include "model/address.h"
#include "source/archives.h"
#include "source/objects/listing.h"
#include "source/objects/pieces.h"

#include <time.h>

enum { FILES_AHEAD = 128, LEAST_PROBE = 64 << 10, LARGEST_TAIL = 512 << 10, COPY_SIZE = 1 << 20 };

typedef struct visit {
    kp_source *source;
    kp_file_list list;
    size_t index;
    bool ignores_listings;
} visit;

/* ---- Probes ---- */

static kp_status ask(kp_object *object, kp_http_range range, size_t most_bytes, kp_error *error) {
    const kp_http_request request = {
        .range = range, .most_bytes = most_bytes, .spill_folder = object->connection->spool.folder};
    kp_http_release(object->probe);
    object->probe = NULL;
    return kp_object_request(object, request, &object->probe, error);
}

/* Small files come whole while all of them might be kept. Of others, a footer is enough. */
static uint64_t probe_size(const kp_object *object, kp_file_list list) {
    const kp_connection *connection = object->connection;
    const bool is_known = object->size != KP_UNKNOWN_SIZE;
    uint64_t size = connection->ahead / KP_MIN(list.count, FILES_AHEAD);
    if (list.is_in_ranges) {
        const uint64_t share = 2 * connection->ahead / list.count;
        size = KP_MIN(size, KP_MIN(share, LARGEST_TAIL));
        size = is_known && object->size > size && list.count > 1 ? 0 : size;
    } else {
        size = is_known ? connection->piece_size : KP_MIN(size, connection->piece_size);
    }
    size = KP_MAX(size, LEAST_PROBE);
    return KP_MIN(size, object->size);
}

/* Some web servers answer a range from the end with the whole file. */
static kp_status probe(kp_object *object, const visit *job, kp_error *error) {
    if (job->ignores_listings) {
        kp_pieces_drop_before(object, KP_UNKNOWN_SIZE);
        object->size = KP_UNKNOWN_SIZE;
        object->etag = NULL;
    }
    object->probe_size = probe_size(object, job->list);
    const kp_http_range range = {0, object->probe_size < object->size ? object->probe_size : 0,
                                 job->list.is_in_ranges && kp_is_s3(object->address)};
    return ask(object, range, (size_t)object->probe_size + 1, error);
}

/* Gives the bytes that the file takes of the `room` that is left. */
static kp_status expect_file(kp_object *object, const visit *job, uint64_t offset, uint64_t room,
                             uint64_t *taken, kp_error *error) {
    KP_TRY(!object->is_open && object->probe == NULL ? probe(object, job, error) : KP_OK);
    *taken = object->is_open ? 0 : object->probe_size;
    if (object->copy != NULL ||
        (!object->is_open && (job->list.is_in_ranges || !kp_is_strong_etag(object->etag) ||
                              object->size == KP_UNKNOWN_SIZE))) {
        return KP_OK;
    }
    if (job->list.is_in_ranges) {
        *taken = KP_MIN(object->size, LEAST_PROBE);
        return kp_pieces_expect(object, object->size - *taken, *taken, error);
    }
    /* With a round end, the next call adds whole pieces. */
    const size_t unit = object->connection->piece_size;
    const uint64_t end = KP_MIN((offset + room + unit - 1) / unit * unit, object->size);
    const uint64_t start = KP_MAX(offset, *taken);
    *taken = end - KP_MIN(offset, end);
    return start < end ? kp_pieces_expect(object, start, end - start, error) : KP_OK;
}

/* Keeps the requests for what comes after this offset under way. A later file's failure is left
 * for its own turn. */
static kp_status look_ahead(const visit *job, uint64_t offset, kp_error *error) {
    const size_t end = KP_MIN(job->list.count, job->index + FILES_AHEAD);
    uint64_t room = job->source->connection->ahead;
    kp_status status = KP_OK;
    for (size_t index = job->index; status == KP_OK && index < end && room > 0; index++) {
        const char *address = job->list.addresses[index];
        kp_object *object = NULL;
        uint64_t taken = 0;
        if (kp_is_fetched(job->source, address)) {
            status = kp_object_find(job->source, address, &object, error);
            status =
                status == KP_OK ? expect_file(object, job, offset, room, &taken, error) : status;
        }
        KP_TRY(index == job->index || status == KP_ERROR_CANCELLED ? status : KP_OK);
        room -= KP_MIN(taken, room);
        offset = 0;
    }
    return KP_OK;
}

/* ---- Opening ---- */

static bool read_date(const char *text, time_t *seconds) {
    struct tm parts = {0};
    const char *comma = text != NULL ? strchr(text, ',') : NULL;
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    /* strptime would take the month's name in the caller's language. */
    const char *rest = comma != NULL ? strptime(comma + 1, " %d ", &parts) : NULL;
    const char *month = rest != NULL && strlen(rest) > 3 ? memmem(months, 36, rest, 3) : NULL;
    if (month == NULL || strptime(rest + 3, " %Y %H:%M:%S", &parts) == NULL) {
        return false;
    }
    parts.tm_mon = (int)(month - months) / 3;
    *seconds = timegm(&parts);
    return true;
}

/* A time tells versions apart only once its second is over (RFC 9110, 8.8.2.2). */
static bool has_validator(const kp_http_response *response) {
    const char *etag = kp_http_header(response, "ETag");
    time_t modified = 0;
    time_t now = 0;
    return (kp_is_strong_etag(etag) && etag[0] != '\0') ||
           (read_date(kp_http_header(response, "Last-Modified"), &modified) &&
            read_date(kp_http_header(response, "Date"), &now) && now - modified > 1);
}

static bool is_whole(const kp_http_response *response) {
    return response->status == 200 || (response->start == 0 && response->size == response->total);
}

/* A connection that breaks looks just like the end of such a body, but seldom twice in one place.
 */
static kp_status verify_end(const kp_object *object, uint64_t size, kp_error *error) {
    kp_http_call *call = NULL;
    const kp_http_response *again = NULL;
    KP_TRY(kp_object_request(object, (kp_http_request){0}, &call, error));
    kp_status status = kp_object_await(object, call, &again, error);
    if (status == KP_OK && again->size != size) {
        status = KP_FAIL(error, KP_ERROR_SYSTEM,
                         "can't read %s: the server doesn't say where it ends, and sent two "
                         "lengths; run again, or download it first",
                         object->name);
    }
    kp_http_release(call);
    return status;
}

static kp_status append_spill(kp_spool *spool, const kp_http_response *response, const char *name,
                              kp_error *error) {
    const kp_input input = kp_input_of_part(&response->spill, 0, response->size, name);
    kp_input_reader reader = {0};
    char *bytes = malloc(COPY_SIZE);
    KP_TRY_ALLOC(bytes, error);
    kp_status status = KP_OK;
    for (uint64_t at = 0; status == KP_OK && at < input.size; at += COPY_SIZE) {
        const size_t size = (size_t)KP_MIN(input.size - at, COPY_SIZE);
        status = kp_read_at(&reader, &input, at, bytes, size, error);
        status = status == KP_OK ? kp_spool_append(spool, bytes, size, name, error) : status;
    }
    free(bytes);
    return status;
}

static kp_status keep_part(const kp_object *object, uint64_t start, kp_input **input,
                           kp_error *error) {
    const kp_input part = kp_spool_since(&object->connection->spool, start, object->name);
    *input = KP_COPY(&object->connection->arena, &part, 1, 0);
    KP_TRY_ALLOC(*input, error);
    return KP_OK;
}

static kp_status copy_whole(kp_object *object, const kp_http_response *response, kp_error *error) {
    kp_spool *spool = &object->connection->spool;
    const uint64_t start = spool->size;
    if (response->may_be_cut && response->size != object->size) {
        KP_TRY(verify_end(object, response->size, error));
    }
    if (object->size != KP_UNKNOWN_SIZE && response->size != object->size) {
        return KP_FAIL_CHANGED(error, object->name);
    }
    KP_TRY(response->spill >= 0 ? append_spill(spool, response, object->name, error)
           : response->size > 0
               ? kp_spool_append(spool, response->body.data, response->size, object->name, error)
               : KP_OK);
    object->size = response->size;
    kp_pieces_drop_before(object, KP_UNKNOWN_SIZE);
    return keep_part(object, start, &object->copy, error);
}

static kp_status keep_first_piece(kp_object *object, const kp_http_response *response,
                                  kp_error *error) {
    kp_arena *arena = &object->connection->arena;
    const char *etag = kp_http_header(response, "ETag");
    etag = etag != NULL && etag[0] != '\0' ? etag : NULL;
    const char *modified =
        kp_is_strong_etag(etag) ? NULL : kp_http_header(response, "Last-Modified");
    object->size = response->total;
    if (etag != NULL && !kp_string_equal(etag, object->etag)) {
        KP_TRY_ALLOC(object->etag = kp_arena_string(arena, etag), error);
    }
    KP_TRY_ALLOC(modified == NULL || (object->modified = kp_arena_string(arena, modified)), error);
    kp_http_call *call = object->probe;
    object->probe = NULL;
    return kp_pieces_adopt(object, call, response, error);
}

static bool can_be_piece(const kp_http_response *response) {
    return response->total != KP_UNKNOWN_SIZE && response->spill < 0 && response->size > 0 &&
           has_validator(response);
}

/* A whole that is just as long as the range may be that range, unmarked. */
static bool settles(const kp_object *object, const kp_http_response *response) {
    return (can_be_piece(response) || is_whole(response)) &&
           (response->status != 200 || response->size != object->probe_size ||
            response->size == object->size);
}

/* Asks again for all of it if need be, as when it is empty and so has no range to give. */
static kp_status await_probe(kp_object *object, const kp_http_response **response,
                             kp_error *error) {
    const kp_status status = kp_object_await(object, object->probe, response, error);
    if (status == KP_OK ? settles(object, *response)
                        : *response == NULL || (*response)->status != 416) {
        return status;
    }
    *response = NULL;
    KP_TRY(ask(object, (kp_http_range){0}, object->connection->piece_size, error));
    KP_TRY(kp_object_await(object, object->probe, response, error));
    return is_whole(*response) ? KP_OK
                               : KP_FAIL(error, KP_ERROR_SYSTEM,
                                         "can't read %s: the server sent only a part of it; "
                                         "download it first",
                                         object->name);
}

static kp_status take_probe(kp_object *object, kp_error *error) {
    const kp_http_response *response = NULL;
    const kp_status status = await_probe(object, &response, error);
    if (status != KP_OK) {
        /* One that was listed, and has gone, is no less a failure than any other change. */
        object->connection->refusal =
            response != NULL && object->size == KP_UNKNOWN_SIZE ? response->status : 0;
        return status;
    }
    const char *packing = kp_content_packing(response);
    if (packing != NULL && strcmp(packing, "gzip") != 0 && strcmp(packing, "zstd") != 0) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "can't read %s: the server sends it with the Content-Encoding %s, though "
                       "asked for none; download it first, as `curl --compressed` does",
                       object->name, packing);
    }
    object->is_encoded = packing != NULL;
    return can_be_piece(response) ? keep_first_piece(object, response, error)
                                  : copy_whole(object, response, error);
}

static kp_status open_object(const visit *job, kp_object **object, kp_error *error) {
    if (job->source->connection != NULL) {
        job->source->connection->refusal = 0;
    }
    KP_TRY(kp_source_poll(job->source, error));
    KP_TRY(kp_object_find(job->source, job->list.addresses[job->index], object, error));
    kp_object *own = *object;
    KP_TRY(look_ahead(job, 0, error));
    if (own->is_open) {
        return KP_OK;
    }
    const kp_status status = take_probe(own, error);
    kp_http_release(own->probe);
    own->probe = NULL;
    own->is_open = status == KP_OK;
    return status;
}

/* ---- Reading ---- */

static kp_status read_range(const kp_input *input, int descriptor, uint64_t offset, char *bytes,
                            size_t size, kp_error *error) {
    (void)descriptor;
    return kp_pieces_read((kp_object *)input->owner, offset, bytes, size, error);
}

static kp_status expect_range(const kp_input *input, uint64_t offset, uint64_t size,
                              kp_error *error) {
    return kp_pieces_expect((kp_object *)input->owner, offset, size, error);
}

/* As the server sends it. */
static kp_input raw_input(const kp_object *object) {
    static const kp_input_methods methods = {.read_at = read_range, .expect = expect_range};
    return object->copy != NULL ? *object->copy
                                : (kp_input){&methods,
                                             object->name,
                                             object->address,
                                             object->size,
                                             .least_read = KP_LEAST_REQUEST,
                                             .owner = object,
                                             .ahead = object->connection->ahead};
}

typedef struct download {
    visit job;
    kp_object *object;
    uint64_t offset;
    uint64_t next_look;
} download;

static kp_status read_some(void *context, char *bytes, size_t room, size_t *got, kp_error *error) {
    download *own = context;
    kp_object *object = own->object;
    if (own->offset >= own->next_look) {
        kp_pieces_drop_before(object, own->offset);
        own->next_look = own->offset + object->connection->piece_size;
        KP_TRY(kp_source_poll(own->job.source, error));
        KP_TRY(look_ahead(&own->job, own->offset, error));
    }
    *got = (size_t)KP_MIN(object->size - own->offset, room);
    const kp_input input = raw_input(object);
    KP_TRY(kp_read_at(&(kp_input_reader){0}, &input, own->offset, bytes, *got, error));
    own->offset += *got;
    return KP_OK;
}

static kp_status read_unpacked(void *decompressor, char *bytes, size_t room, size_t *got,
                               kp_error *error) {
    return kp_decompressor_read(decompressor, bytes, room, got, error);
}

/* The spool unpacks once, so a packed file that the server has packed again needs one more. */
static kp_status copy_to(kp_spool *spool, const visit *job, kp_object *object, const char *encoding,
                         kp_error *error) {
    download own = {*job, object, 0, 0};
    own.job.list.is_in_ranges = false;
    kp_stream stream = {read_some, &own};
    kp_decompressor *outer = NULL;
    if (object->is_encoded && kp_is_named_packed(object->name)) {
        outer = kp_decompressor_new(stream, object->name, spool->memory_limit);
        KP_TRY_ALLOC(outer, error);
        stream = (kp_stream){read_unpacked, outer};
    }
    const kp_status status = kp_spool_add(spool, stream, object->name, encoding, error);
    kp_decompressor_free(outer);
    kp_pieces_drop_before(object, KP_UNKNOWN_SIZE);
    return status;
}

static kp_status open_input(const visit *job, kp_input *input, kp_error *error) {
    kp_object *object = NULL;
    KP_TRY(open_object(job, &object, error));
    if (object->is_encoded && object->unpacked == NULL) {
        kp_spool *spool = &object->connection->spool;
        const uint64_t start = spool->size;
        KP_TRY(copy_to(spool, job, object, NULL, error));
        KP_TRY(keep_part(object, start, &object->unpacked, error));
    }
    *input = object->unpacked != NULL ? *object->unpacked : raw_input(object);
    /* Its size may have been unknown until now. */
    return job->list.is_in_ranges || object->is_encoded ? KP_OK : look_ahead(job, 0, error);
}

static visit visit_file(kp_source *source, size_t file, bool is_in_ranges) {
    return (visit){source,
                   {source->addresses, KP_MAX(source->file_count, file + 1), is_in_ranges},
                   file,
                   false};
}

kp_status kp_object_input(kp_source *source, size_t file, kp_input *input, kp_error *error) {
    const visit job = visit_file(source, file, true);
    return open_input(&job, input, error);
}

static kp_status download_to(kp_spool *spool, const visit *job, const char *encoding,
                             kp_error *error) {
    kp_object *object = NULL;
    KP_TRY(open_object(job, &object, error));
    return copy_to(spool, job, object, encoding, error);
}

kp_status kp_download(kp_source *source, size_t file, const char *encoding, kp_spool *spool,
                      kp_error *error) {
    const visit job = visit_file(source, file, false);
    return download_to(spool, &job, encoding, error);
}

kp_status kp_download_address(kp_source *source, const char *address, kp_spool *spool,
                              kp_error *error) {
    return download_to(spool, &(visit){source, {&address, 1, false}, 0, false}, NULL, error);
}

kp_status kp_listed_input(kp_source *source, kp_file_list list, size_t index, kp_input *input,
                          kp_error *error) {
    const char *path = list.addresses[index];
    return kp_is_url(path) ? open_input(&(visit){source, list, index, true}, input, error)
                           : kp_input_of_path(path, source->setup.roots, input, error);
}

/* ---- Sizes ---- */

static kp_status measure(const visit *job, uint64_t *size, kp_error *error) {
    kp_object *object = NULL;
    KP_TRY(open_object(job, &object, error));
    *size = object->size;
    return KP_OK;
}

kp_status kp_object_size_of_file(kp_source *source, size_t file, uint64_t *size, kp_error *error) {
    const visit job = visit_file(source, file, true);
    return measure(&job, size, error);
}

/* The container's paths are asked about in turn, so those that follow this one are fetched too. */
static kp_status place_among_named(visit *job, kp_error *error) {
    kp_connection *connection = job->source->connection;
    const kp_container *container = job->source->container;
    const bool is_first = connection->named.count == 0;
    for (size_t index = 0; is_first && index < container->path_count; index++) {
        const char *path = container->paths[index];
        if (kp_url_is_in_s3(path) && strpbrk(path, "*?[{") == NULL &&
            kp_format_by_name(path) != NULL) {
            KP_TRY(kp_address_of(path, &connection->arena, &path, error));
            KP_TRY_ALLOC(KP_PUSH(connection->named, path), error);
        }
    }
    const size_t next = connection->next_named;
    if (next < connection->named.count &&
        strcmp(connection->named.items[next], job->list.addresses[0]) == 0) {
        job->list = (kp_file_list){connection->named.items, connection->named.count, true};
        job->index = connection->next_named++;
    }
    return KP_OK;
}

/* Keys that may list only below a folder are not told that no object has the folder's name. */
static void excuse_folder(kp_source *source, const char *address) {
    const char *folder = kp_arena_printf(&source->arena, "%s/", address);
    kp_paths objects = {0};
    const bool is_folder = folder != NULL &&
                           kp_objects_list(source, folder, &objects, &(kp_error){0}) == KP_OK &&
                           kp_objects_have(&objects, address, true);
    source->connection->refusal = is_folder ? 404 : 403;
    free((void *)objects.items);
}

kp_status kp_object_size_of(kp_source *source, const char *address, uint64_t *size,
                            kp_error *error) {
    visit job = {source, {&address, 1, true}, 0, false};
    KP_TRY(kp_objects_connect(source, address, error));
    source->connection->refusal = 0;
    KP_TRY(place_among_named(&job, error));
    const kp_status status = measure(&job, size, error);
    if (kp_is_s3(address) && kp_server_answered(source, 403)) {
        excuse_folder(source, address);
    }
    return status;
}
