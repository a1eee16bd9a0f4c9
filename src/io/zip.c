/* libzip reads the archive's structure, through `answer`. Deflated entries are taken from it still
 * packed, since ISA-L unpacks them three times as fast as its zlib does. */
#include "io/zip.h"

#include "base/arena.h"
#include "base/cursor.h"
#include "base/on_demand.h"
#include "base/vector.h"

#include <isa-l/igzip_lib.h>
#include <zip.h>

enum { LEAST_AHEAD = 64 << 10, PIECE_SIZE = 64 << 10, LONGEST_READ = 1 << 30 };

struct kp_zip {
    const kp_input *input;
    kp_input_reader reader;
    zip_t *archive;
    kp_arena arena;
    kp_zip_entry *entries;
    size_t count;

    /* libzip asks for a few bytes at a time, so they come from a buffer. */
    uint64_t position;
    char *ahead;
    size_t ahead_capacity;
    uint64_t ahead_start;
    size_t ahead_size;
    zip_error_t fault;
    kp_status read_status; /* why a read of the input failed, which libzip can't pass on */
    kp_error read_error;
};

typedef struct unpacking {
    kp_zip *zip;
    const kp_zip_entry *entry;
    zip_file_t *file;
    uint64_t given;
    bool is_deflated;
    uint32_t checksum;
    struct inflate_state state;
    char piece[PIECE_SIZE];
} unpacking;

static zip_int64_t read_ahead(kp_zip *zip, char *bytes, uint64_t wanted) {
    const uint64_t size = KP_MIN(wanted, zip->input->size - zip->position);
    for (uint64_t done = 0; done < size;) {
        if (zip->position - zip->ahead_start >= zip->ahead_size) {
            zip->ahead_start = zip->position;
            zip->ahead_size = KP_MIN(zip->ahead_capacity, zip->input->size - zip->position);
            zip->read_status = kp_read_at(&zip->reader, zip->input, zip->ahead_start, zip->ahead,
                                          zip->ahead_size, &zip->read_error);
        }
        if (zip->read_status != KP_OK) {
            zip->ahead_size = 0;
            zip_error_set(&zip->fault, ZIP_ER_READ, 0);
            return -1;
        }
        const size_t offset = zip->position - zip->ahead_start;
        const size_t count = KP_MIN(size - done, zip->ahead_size - offset);
        memcpy(bytes + done, zip->ahead + offset, count);
        done += count;
        zip->position += count;
    }
    return (zip_int64_t)size;
}

static zip_int64_t answer(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    kp_zip *zip = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_ahead(zip, data, size);
    case ZIP_SOURCE_SEEK: {
        const zip_int64_t position = zip_source_seek_compute_offset(zip->position, zip->input->size,
                                                                    data, size, &zip->fault);
        zip->position = position >= 0 ? (uint64_t)position : zip->position;
        return position >= 0 ? 0 : -1;
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)zip->position;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = zip->input->size;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&zip->fault, data, size);
    default:
        return 0;
    }
}

/* `entry` is NULL for a fault of the whole archive. */
static kp_status refuse(const kp_zip *zip, const kp_zip_entry *entry, const char *cause,
                        kp_error *error) {
    KP_TRY(kp_input_reader_verify(&zip->reader, error));
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s%s%s: %s; get the whole file again",
                   entry != NULL ? entry->name : "", entry != NULL ? " in " : "", zip->input->name,
                   cause);
}

static kp_status pass_on(const kp_zip *zip, const kp_zip_entry *entry, const zip_error_t *fault,
                         kp_error *error) {
    if (zip->read_status != KP_OK) {
        *error = zip->read_error;
        return zip->read_status;
    }
    switch (zip_error_code_zip(fault)) {
    case ZIP_ER_MEMORY:
        return KP_FAIL_MEMORY(error);
    case ZIP_ER_NOZIP:
        return refuse(zip, entry, "it is no zip archive, or is cut short", error);
    case ZIP_ER_MULTIDISK:
        return refuse(zip, entry, "it is one piece of a split zip archive", error);
    case ZIP_ER_CRC:
        return refuse(zip, entry, "its checksum is wrong", error);
    default:
        return refuse(zip, entry, "it is damaged", error);
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const kp_zip_entry *)a)->name, ((const kp_zip_entry *)b)->name);
}

static kp_status list_entries(kp_zip *zip, kp_error *error) {
    const uint64_t count = (uint64_t)zip_get_num_entries(zip->archive, 0);
    zip->entries = KP_NEW(&zip->arena, kp_zip_entry, count);
    KP_TRY_ALLOC(zip->entries, error);
    uint64_t unclaimed = zip->input->size;
    for (uint64_t index = 0; index < count; index++) {
        zip_stat_t state;
        if (zip_stat_index(zip->archive, index, 0, &state) != 0 || state.name == NULL) {
            return pass_on(zip, NULL, zip_get_error(zip->archive), error);
        }
        /* Entries that share their bytes could unpack to any size. */
        if (__builtin_sub_overflow(unclaimed, state.comp_size, &unclaimed)) {
            return refuse(zip, NULL, "it is damaged", error);
        }
        char *name = kp_arena_string(&zip->arena, state.name);
        KP_TRY_ALLOC(name, error);
        /* As Windows PowerShell writes them. */
        for (char *at = name; (at = strchr(at, '\\')) != NULL;) {
            *at = '/';
        }
        if (!kp_ends_with(name, "/") || state.size > 0) {
            zip->entries[zip->count++] = (kp_zip_entry){name, state.size, index};
        }
    }
    qsort(zip->entries, zip->count, sizeof *zip->entries, by_name);
    for (size_t index = 1; index < zip->count; index++) {
        if (by_name(&zip->entries[index - 1], &zip->entries[index]) == 0) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s holds two files named %s; write it again with only the right one",
                           zip->input->name, zip->entries[index].name);
        }
    }
    return KP_OK;
}

enum { END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56, LONGEST_COMMENT = 0xffff };

static uint64_t number_at(const char *bytes, size_t size) {
    kp_cursor in = kp_cursor_of((kp_text){bytes, size});
    return kp_cursor_fixed(&in, size);
}

/* Whether an end record is here, at the offset where it says that its directory ends. */
static bool is_true_end(const char *tail, size_t at, uint64_t offset) {
    const char *end = tail + at;
    if (memcmp(end, "PK\5\6", 4) != 0) {
        return false;
    }
    return at >= LOCATOR_SIZE && memcmp(end - LOCATOR_SIZE, "PK\6\7", 4) == 0
               ? number_at(end - LOCATOR_SIZE + 8, 8) + END64_SIZE + LOCATOR_SIZE == offset
               : number_at(end + 12, 4) + number_at(end + 16, 4) == offset;
}

/* Of archives that were joined with cat, libzip reads the first and says nothing of the rest. */
static kp_status verify_end(kp_zip *zip, kp_error *error) {
    const size_t size =
        (size_t)KP_MIN(zip->input->size, (uint64_t)LOCATOR_SIZE + END_SIZE + LONGEST_COMMENT);
    const uint64_t start = zip->input->size - size;
    char *tail = kp_arena_bytes(&zip->arena, size);
    KP_TRY_ALLOC(tail, error);
    KP_TRY(kp_read_at(&zip->reader, zip->input, start, tail, size, error));
    size_t after = size;
    while (after >= END_SIZE && !is_true_end(tail, after - END_SIZE, start + after - END_SIZE)) {
        after--;
    }
    return after >= END_SIZE && memmem(tail + after, size - after, "PK\3\4", 4) == NULL
               ? KP_OK
               : refuse(zip, NULL, "it is several archives joined end to end, or is damaged",
                        error);
}

static kp_status open_archive(kp_zip *zip, kp_error *error) {
    /* libzip would take it for an archive of nothing. */
    if (zip->input->size == 0) {
        return refuse(zip, NULL, "it is empty", error);
    }
    zip->ahead_capacity = KP_MAX(zip->input->least_read, (size_t)LEAST_AHEAD);
    zip->ahead = kp_arena_bytes(&zip->arena, zip->ahead_capacity);
    zip_error_t fault = {0};
    zip_source_t *source =
        zip->ahead != NULL ? zip_source_function_create(answer, zip, &fault) : NULL;
    KP_TRY_ALLOC(source, error);
    zip->archive = zip_open_from_source(source, ZIP_RDONLY, &fault);
    if (zip->archive == NULL) {
        zip_source_free(source);
        return pass_on(zip, NULL, &fault, error);
    }
    KP_TRY(verify_end(zip, error));
    return list_entries(zip, error);
}

kp_status kp_zip_open(const kp_input *input, kp_zip **zip, kp_error *error) {
    *zip = NULL;
    KP_TRY(kp_library_load(&kp_library_zip, "libzip", error));
    kp_zip *made = calloc(1, sizeof *made);
    KP_TRY_ALLOC(made, error);
    made->input = input;
    const kp_status status = open_archive(made, error);
    if (status != KP_OK) {
        kp_zip_close(made);
        return status;
    }
    *zip = made;
    return KP_OK;
}

kp_zip_entries kp_zip_list(const kp_zip *zip) {
    return (kp_zip_entries){zip->entries, zip->count};
}

const kp_zip_entry *kp_zip_find(const kp_zip *zip, const char *name) {
    const kp_zip_entry wanted = {.name = name};
    return bsearch(&wanted, zip->entries, zip->count, sizeof wanted, by_name);
}

static kp_status read_stored(unpacking *own, char *bytes, size_t capacity, size_t *got,
                             kp_error *error) {
    const zip_int64_t count = zip_fread(own->file, bytes, capacity);
    *got = count > 0 ? (size_t)count : 0;
    return count >= 0 ? KP_OK : pass_on(own->zip, own->entry, zip_file_get_error(own->file), error);
}

static kp_status read_deflated(unpacking *own, char *bytes, size_t capacity, size_t *got,
                               kp_error *error) {
    struct inflate_state *state = &own->state;
    *got = 0;
    while (*got == 0 && state->block_state != ISAL_BLOCK_FINISH) {
        size_t packed = state->avail_in;
        if (packed == 0) {
            KP_TRY(read_stored(own, own->piece, PIECE_SIZE, &packed, error));
            state->next_in = (uint8_t *)own->piece;
            state->avail_in = (uint32_t)packed;
        }
        state->next_out = (uint8_t *)bytes;
        state->avail_out = (uint32_t)capacity;
        const int code = isal_inflate(state);
        *got = capacity - state->avail_out;
        if (code < 0 || (packed == 0 && *got == 0 && state->block_state != ISAL_BLOCK_FINISH)) {
            return refuse(own->zip, own->entry, "it is damaged", error);
        }
    }
    return *got == 0 && state->crc != own->checksum
               ? refuse(own->zip, own->entry, "its checksum is wrong", error)
               : KP_OK;
}

static kp_status read_entry(void *context, char *bytes, size_t capacity, size_t *got,
                            kp_error *error) {
    unpacking *own = context;
    KP_TRY((own->is_deflated ? read_deflated : read_stored)(
        own, bytes, KP_MIN(capacity, (size_t)LONGEST_READ), got, error));
    own->given += *got;
    if (own->given > own->entry->size || (*got == 0 && own->given < own->entry->size)) {
        return refuse(own->zip, own->entry, "its size is not the one that the archive states",
                      error);
    }
    return *got == 0 ? kp_input_reader_verify(&own->zip->reader, error) : KP_OK;
}

kp_status kp_zip_start(kp_zip *zip, const kp_zip_entry *entry, kp_stream *stream, kp_error *error) {
    *stream = (kp_stream){0};
    zip_stat_t state;
    if (zip_stat_index(zip->archive, entry->index, 0, &state) != 0) {
        return pass_on(zip, entry, zip_get_error(zip->archive), error);
    }
    if (state.encryption_method != ZIP_EM_NONE) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s in %s has a password; unpack it first, or zip it without one",
                       entry->name, zip->input->name);
    }
    if (!zip_compression_method_supported(state.comp_method, 0)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s in %s is packed by zip's method %d%s, which keyproof lacks; unpack it "
                       "first, or zip it with Deflate",
                       entry->name, zip->input->name, state.comp_method,
                       state.comp_method == ZIP_CM_DEFLATE64 ? " (Deflate64)"
                       : state.comp_method == ZIP_CM_LZMA    ? " (LZMA)"
                                                             : "");
    }
    unpacking *own = calloc(1, sizeof *own);
    KP_TRY_ALLOC(own, error);
    own->zip = zip;
    own->entry = entry;
    own->checksum = state.crc;
    own->is_deflated = state.comp_method == ZIP_CM_DEFLATE && state.comp_size > 0;
    isal_inflate_init(&own->state);
    own->state.crc_flag = ISAL_GZIP_NO_HDR;
    own->file =
        zip_fopen_index(zip->archive, entry->index, own->is_deflated ? ZIP_FL_COMPRESSED : 0);
    if (own->file == NULL) {
        free(own);
        return pass_on(zip, entry, zip_get_error(zip->archive), error);
    }
    *stream = (kp_stream){read_entry, own};
    return KP_OK;
}

void kp_zip_finish(kp_stream stream) {
    unpacking *own = stream.context;
    if (own != NULL) {
        (void)zip_fclose(own->file);
        free(own);
    }
}

void kp_zip_close(kp_zip *zip) {
    if (zip == NULL) {
        return;
    }
    if (zip->archive != NULL) {
        zip_discard(zip->archive);
    }
    kp_input_reader_close(&zip->reader);
    kp_arena_free(&zip->arena);
    free(zip);
}
