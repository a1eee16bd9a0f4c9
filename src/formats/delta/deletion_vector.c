#include "formats/delta/deletion_vector.h"

#include "formats/delta/roaring.h"
#include "value/print.h"

#include <endian.h>
#include <isa-l/crc.h>

enum { UUID_SIZE = 16, UUID_Z85_SIZE = 20, FILE_VERSION = 1, PORTABLE_MAGIC = 1681511377 };

/* ZeroMQ's RFC 32: five characters are four bytes. `bytes` has room for all of them. */
static bool decode_z85(kp_text text, uint8_t *bytes) {
    static const char digits[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    for (size_t group = 0; group < text.size / 5; group++) {
        uint64_t word = 0;
        for (size_t at = 5 * group; at < 5 * group + 5; at++) {
            const char *digit = memchr(digits, text.data[at], sizeof digits - 1);
            word =
                digit != NULL ? word * 85 + (uint64_t)(digit - digits) : (uint64_t)UINT32_MAX + 1;
            if (word > UINT32_MAX) {
                return false;
            }
        }
        const uint32_t stored = htobe32((uint32_t)word);
        memcpy(bytes + 4 * group, &stored, sizeof stored);
    }
    return text.size % 5 == 0;
}

static kp_status fail_to_describe(kp_error *error) {
    return KP_DELTA_DAMAGED(error, "%s", "its log has a malformed deletionVector");
}

/* A folder within the table, which may be empty, and then a UUID. */
static kp_status relative_address(kp_delta_storage *storage, kp_text place, const char **address,
                                  kp_error *error) {
    uint8_t id[UUID_SIZE];
    const size_t size = place.size - UUID_Z85_SIZE;
    if (place.size < UUID_Z85_SIZE ||
        !decode_z85((kp_text){place.data + size, UUID_Z85_SIZE}, id)) {
        return fail_to_describe(error);
    }
    kp_buffer path = {0};
    kp_buffer_printf(&path, "%s/", storage->folder);
    kp_buffer_append(&path, place.data, size);
    kp_buffer_add(&path, size > 0 ? "/deletion_vector_" : "deletion_vector_");
    kp_print_scalar(&path, &KP_TYPE(UUID), kp_uuid_of((const char *)id), KP_STYLE_DISPLAY);
    kp_buffer_add(&path, ".bin");
    *address = kp_arena_take(&storage->arena, &path);
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}

static bool read_count(const json_t *value, uint64_t *count) {
    const double number = json_number_value(value);
    *count = number >= 0 && number < 0x1p53 ? (uint64_t)number : 0;
    return json_is_number(value) && (double)*count == number;
}

kp_status kp_delta_vector_describe(kp_delta_storage *storage, const json_t *descriptor,
                                   const kp_delta_vector **vector, kp_error *error) {
    *vector = NULL;
    if (descriptor == NULL) {
        return KP_OK;
    }
    kp_delta_vector *made = KP_NEW(&storage->arena, kp_delta_vector, 1);
    KP_TRY_ALLOC(made, error);
    *vector = made;
    const kp_text kind = kp_delta_text(descriptor, "storageType");
    const kp_text place = kp_delta_text(descriptor, "pathOrInlineDv");
    const json_t *offset = json_object_get(descriptor, "offset");
    made->offset = 1; /* past the file's version */
    if (kind.size != 1 || place.data == NULL || strlen(place.data) < place.size ||
        (offset != NULL && !json_is_null(offset) && !read_count(offset, &made->offset)) ||
        !read_count(json_object_get(descriptor, "sizeInBytes"), &made->size) ||
        !read_count(json_object_get(descriptor, "cardinality"), &made->cardinality)) {
        return fail_to_describe(error);
    }
    switch (kind.data[0]) {
    case 'u':
        return relative_address(storage, place, &made->place, error);
    case 'p':
        return kp_delta_address(storage, storage->folder, place, &made->place, error);
    case 'i':
        made->is_inline = true;
        made->place = kp_arena_text(&storage->arena, place);
        KP_TRY_ALLOC(made->place, error);
        return KP_OK;
    default:
        return fail_to_describe(error);
    }
}

static kp_status fail_to_read(const kp_delta_vector *vector, kp_error *error) {
    return KP_DELTA_DAMAGED(error, "a deletion vector in %s is damaged",
                            vector->is_inline ? "its log" : vector->place);
}

static kp_status read_inline(const kp_delta_vector *vector, kp_buffer *bytes, kp_error *error) {
    const kp_text text = kp_text_of(vector->place);
    KP_TRY_ALLOC(kp_buffer_reserve(bytes, text.size), error);
    return vector->size <= text.size / 5 * 4 && decode_z85(text, (uint8_t *)bytes->data)
               ? KP_OK
               : fail_to_read(vector, error);
}

/* A file has its version, and then for each vector a size, the bytes and their CRC-32. */
static kp_status read_stored(kp_delta_storage *storage, const kp_delta_vector *vector,
                             kp_buffer *bytes, kp_error *error) {
    KP_TRY(kp_delta_storage_open(storage, vector->place, error));
    FILE *stream = storage->stream;

    uint32_t size = 0;
    uint32_t checksum = 0;
    if (vector->size > storage->input.size) {
        return fail_to_read(vector, error);
    }
    KP_TRY_ALLOC(kp_buffer_reserve(bytes, vector->size), error);
    const bool is_whole =
        fgetc(stream) == FILE_VERSION && fseeko(stream, (off_t)vector->offset, SEEK_SET) == 0 &&
        fread(&size, sizeof size, 1, stream) == 1 && be32toh(size) == vector->size &&
        fread(bytes->data, vector->size, 1, stream) == 1 &&
        fread(&checksum, sizeof checksum, 1, stream) == 1;
    if (!is_whole && ferror(stream)) {
        return KP_FAIL_ERRNO(error, "can't read %s", vector->place);
    }
    return is_whole && be32toh(checksum) == crc32_gzip_refl(0, (uint8_t *)bytes->data, vector->size)
               ? KP_OK
               : fail_to_read(vector, error);
}

static bool decode(kp_text bytes, uint64_t *rows, size_t count) {
    const uint32_t magic = htole32(PORTABLE_MAGIC);
    return bytes.size >= sizeof magic && memcmp(bytes.data, &magic, sizeof magic) == 0 &&
           kp_roaring_decode((kp_text){bytes.data + sizeof magic, bytes.size - sizeof magic}, rows,
                             count);
}

kp_status kp_delta_vector_read(kp_delta_storage *storage, const kp_delta_vector *vector,
                               uint64_t *rows, kp_error *error) {
    kp_buffer bytes = {0};
    kp_status status = vector->is_inline ? read_inline(vector, &bytes, error)
                                         : read_stored(storage, vector, &bytes, error);
    if (status == KP_OK &&
        !decode((kp_text){bytes.data, vector->size}, rows, vector->cardinality)) {
        status = fail_to_read(vector, error);
    }
    kp_buffer_free(&bytes);
    return status;
}
