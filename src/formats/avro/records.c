#include "formats/avro/records.h"

#include "base/memory.h"
#include "base/vector.h"
#include "formats/avro/blocks.h"
#include "formats/avro/decode.h"

typedef struct reading {
    const kp_input *input;
    kp_avro_record_fn take;
    void *context;
    kp_avro_reader reader;
    kp_arena arena;
    kp_zone zone;
    bool is_legacy; /* in its calendar */
    kp_buffer records;
    kp_workspace space;
    bool is_refused; /* by `take`, whose message stays as it is */
} reading;

static kp_status give_block(reading *job, const kp_avro_node *root, uint64_t rows,
                            kp_error *error) {
    kp_avro_decoder decoder = {kp_cursor_of(kp_buffer_text(&job->records)), &job->space,
                               .legacy = job->is_legacy ? &job->zone : NULL};
    for (; rows > 0; rows--) {
        kp_arena_reset(&job->space.arena);
        const kp_value record =
            kp_avro_decode(&decoder, root, (kp_avro_need){.extent = KP_AVRO_WHOLE});
        if (decoder.in.failed) {
            return kp_avro_decoder_fault(&decoder, error);
        }
        if (record.is_null) {
            return KP_FAIL_AVRO_DAMAGED(error, "a record is null");
        }
        const kp_status status = job->take(job->context, &root->type, &record, error);
        job->is_refused = status != KP_OK;
        KP_TRY(status);
    }
    return kp_cursor_left(&decoder.in) == 0 ? KP_OK : KP_FAIL_AVRO_SURPLUS(error);
}

static kp_status give_all(reading *job, kp_error *error) {
    kp_avro_header header;
    const kp_avro_node *root = NULL;
    KP_TRY(kp_avro_header_read(&job->reader, job->input, &header, error));
    job->is_legacy = header.calendar.is_hybrid;
    KP_TRY(kp_calendar_open_zone(&header.calendar, &job->zone, error));
    KP_TRY(kp_avro_schema_read(header.schema, job->reader.memory_limit, &job->arena, &root, error));
    for (uint64_t offset = header.size; offset < job->input->size;) {
        kp_avro_block block;
        job->records.size = 0;
        KP_TRY(kp_avro_block_find(&job->reader, job->input, &header, &offset, &block, error));
        KP_TRY(
            kp_avro_block_unpack(&job->reader, job->input, &header, block, &job->records, error));
        KP_TRY(give_block(job, root, block.rows, error));
    }
    return KP_OK;
}

kp_status kp_avro_records_read(const kp_input *input, size_t memory_limit, kp_avro_record_fn take,
                               void *context, kp_error *error) {
    reading job = {
        input,
        take,
        context,
        .reader = {memory_limit, KP_MAX(input->least_read, (size_t)KP_MB)},
        .records.most = memory_limit / 4 + 1,
        .space = {.arena.most = memory_limit / 4 + 1, .scratch.most = memory_limit / 4 + 1}};
    const kp_status status = give_all(&job, error);
    if (status == KP_ERROR_DATA && !job.is_refused) {
        kp_error_prefix(error, "can't read %s: ", input->name);
    }
    kp_avro_reader_close(&job.reader);
    kp_zone_close(&job.zone);
    kp_arena_free(&job.arena);
    kp_buffer_free(&job.records);
    kp_workspace_free(&job.space);
    /* A change explains any fault that was found. */
    KP_TRY(kp_input_verify(input, error));
    return status;
}
