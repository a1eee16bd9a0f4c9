#include "formats/lake/deletion_vector.h"

#include "base/memory.h"
#include "formats/lake/roaring.h"

#include <endian.h>
#include <isa-l/crc.h>

enum { PORTABLE_MAGIC = 1681511377, FRAME_SIZE = 2 * sizeof(uint32_t) };

size_t kp_most_deleted_rows(const kp_source *source) {
    return kp_memory_for_reading(source->setup.memory_limit) / sizeof(uint64_t);
}

static kp_status fail_to_read(const kp_deletion_vector *vector, kp_error *error) {
    return KP_LAKE_DAMAGED(error, "a deletion vector in %s is damaged",
                           vector->address != NULL ? vector->address : "its log");
}

static uint32_t big_endian_at(const char *bytes) {
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return be32toh(number);
}

static kp_status fetch(kp_lake_storage *storage, kp_deletion_vector *vector, kp_buffer *frame,
                       kp_error *error) {
    const uint64_t size = vector->size;
    const uint64_t left = storage->input.size - KP_MIN(vector->offset, storage->input.size);
    if (left < FRAME_SIZE || size > left - FRAME_SIZE) {
        return fail_to_read(vector, error);
    }
    frame->size = 0;
    KP_TRY_ALLOC(kp_buffer_reserve(frame, size + FRAME_SIZE), error);
    KP_TRY(kp_read_at(&storage->reader, &storage->input, vector->offset, frame->data,
                      size + FRAME_SIZE, error));
    char first_byte = 0;
    KP_TRY(kp_read_at(&storage->reader, &storage->input, 0, &first_byte, 1, error));
    char *bytes = frame->data + sizeof(uint32_t);
    vector->bytes = (kp_text){bytes, size};
    return first_byte == vector->first_byte && big_endian_at(frame->data) == size &&
                   big_endian_at(bytes + size) == crc32_gzip_refl(0, (uint8_t *)bytes, size)
               ? KP_OK
               : fail_to_read(vector, error);
}

static kp_status decode(const kp_deletion_vector *vector, kp_arena *arena, kp_error *error) {
    uint64_t *rows = KP_NEW(arena, uint64_t, vector->cardinality);
    KP_TRY_ALLOC(rows, error);
    vector->file->deleted = rows;
    vector->file->deleted_count = vector->cardinality;
    const uint32_t magic = htole32(PORTABLE_MAGIC);
    const kp_text bytes = vector->bytes;
    return bytes.size >= sizeof magic && memcmp(bytes.data, &magic, sizeof magic) == 0 &&
                   kp_roaring_decode(
                       (kp_text){bytes.data + sizeof magic, bytes.size - sizeof magic}, rows,
                       vector->cardinality)
               ? KP_OK
               : fail_to_read(vector, error);
}

static int address_order(const void *first, const void *second) {
    const char *a = ((const kp_deletion_vector *)first)->address;
    const char *b = ((const kp_deletion_vector *)second)->address;
    return strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

static bool starts_file(const kp_deletion_vector *vectors, size_t index) {
    return vectors[index].address != NULL &&
           (index == 0 || address_order(&vectors[index - 1], &vectors[index]) != 0);
}

static kp_status read_all(kp_lake_storage *storage, kp_deletion_vector *vectors, size_t count,
                          kp_buffer *frame, kp_arena *arena, kp_error *error) {
    const char **files = KP_NEW(&storage->arena, const char *, count);
    KP_TRY_ALLOC(files, error);
    size_t file_count = 0;
    for (size_t index = 0; index < count; index++) {
        if (starts_file(vectors, index)) {
            KP_TRY(kp_lake_admit(storage, vectors[index].address, error));
            files[file_count++] = vectors[index].address;
        }
    }
    for (size_t index = 0, file = 0; index < count; index++) {
        if (starts_file(vectors, index)) {
            KP_TRY(kp_lake_storage_open(storage, files, file_count, file++, error));
        }
        KP_TRY(vectors[index].address != NULL ? fetch(storage, &vectors[index], frame, error)
                                              : KP_OK);
        KP_TRY(decode(&vectors[index], arena, error));
    }
    return KP_OK;
}

kp_status kp_deletion_vectors_read(kp_lake_storage *storage, kp_deletion_vector *vectors,
                                   size_t count, kp_arena *arena, kp_error *error) {
    size_t left = kp_most_deleted_rows(storage->source);
    for (size_t index = 0; index < count; index++) {
        if (vectors[index].cardinality > left) {
            return KP_FAIL_DELETED_ROWS(error);
        }
        left -= vectors[index].cardinality;
    }
    /* So that a file of many vectors is fetched once. */
    qsort(vectors, count, sizeof *vectors, address_order);
    kp_buffer frame = {0};
    const kp_status status = read_all(storage, vectors, count, &frame, arena, error);
    kp_buffer_free(&frame);
    return status;
}
