#include "formats/delta/deletion_vector.h"

#include "formats/delta/paths.h"
#include "value/print.h"

#include <endian.h>

enum { UUID_SIZE = 16, UUID_Z85_SIZE = 20, FILE_VERSION = 1 };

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
    return KP_LAKE_DAMAGED(error, "%s", "its log has a malformed deletionVector");
}

/* A folder within the table, which may be empty, and then a UUID. */
static kp_status relative_address(kp_lake_storage *storage, kp_text place, const char **address,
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

static kp_status read_inline(kp_lake_storage *storage, kp_text text, kp_deletion_vector *vector,
                             kp_error *error) {
    char *bytes = kp_arena_bytes(&storage->arena, text.size + 1);
    KP_TRY_ALLOC(bytes, error);
    vector->bytes = (kp_text){bytes, vector->size};
    return vector->size <= text.size / 5 * 4 && decode_z85(text, (uint8_t *)bytes)
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "%s", "a deletion vector in its log is damaged");
}

static bool read_count(const json_t *value, uint64_t *count) {
    const double number = json_number_value(value);
    *count = number >= 0 && number < 0x1p53 ? (uint64_t)number : 0;
    return json_is_number(value) && (double)*count == number;
}

kp_status kp_delta_vector_describe(kp_lake_storage *storage, const json_t *descriptor,
                                   const kp_deletion_vector **vector, kp_error *error) {
    *vector = NULL;
    if (descriptor == NULL) {
        return KP_OK;
    }
    kp_deletion_vector *made = KP_NEW(&storage->arena, kp_deletion_vector, 1);
    KP_TRY_ALLOC(made, error);
    *vector = made;
    const kp_text kind = kp_lake_text(descriptor, "storageType");
    const kp_text place = kp_lake_text(descriptor, "pathOrInlineDv");
    const json_t *offset = json_object_get(descriptor, "offset");
    made->first_byte = FILE_VERSION;
    made->offset = 1; /* past the file's version */
    if (kind.size != 1 || place.data == NULL || strlen(place.data) < place.size ||
        (offset != NULL && !json_is_null(offset) && !read_count(offset, &made->offset)) ||
        !read_count(json_object_get(descriptor, "sizeInBytes"), &made->size) ||
        !read_count(json_object_get(descriptor, "cardinality"), &made->cardinality)) {
        return fail_to_describe(error);
    }
    switch (kind.data[0]) {
    case 'u':
        return relative_address(storage, place, &made->address, error);
    case 'p':
        return kp_delta_address(storage, storage->folder, place, &made->address, error);
    case 'i':
        return read_inline(storage, place, made, error);
    default:
        return fail_to_describe(error);
    }
}
