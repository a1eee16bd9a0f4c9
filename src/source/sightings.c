#include "source/sightings.h"

static kp_status note_values(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const kp_sightings *own = context;
    const size_t last_file = kp_row_file(kp_batch_row(batch, batch->count - 1));
    for (size_t index = 0; index < own->read.selection_count; index++) {
        atomic_bool *has_value = own->has_value + index * own->source->file_count;
        for (size_t row = 0; row < batch->count; row++) {
            const size_t file = kp_row_file(kp_batch_row(batch, row));
            if (!has_value[file] && !kp_column_is_null(&batch->columns[index], row)) {
                has_value[file] = true;
            }
            if (file == last_file && has_value[file]) {
                break;
            }
        }
    }
    return own->watched->consume(own->watched->context, worker, batch, error);
}

bool kp_sightings_begin(kp_sightings *sightings, const kp_source *source, const kp_read *read,
                        kp_arena *arena) {
    *sightings =
        (kp_sightings){*read, read, source,
                       KP_NEW(arena, atomic_bool, read->selection_count * source->file_count)};
    sightings->read.consume = note_values;
    sightings->read.context = sightings;
    return sightings->has_value != NULL;
}

bool kp_sightings_gaps(const kp_sightings *sightings, size_t selection, kp_row_set *rows) {
    const kp_source *source = sightings->source;
    const atomic_bool *has_value = sightings->has_value + selection * source->file_count;
    if (!kp_row_set_init(rows, source->file_rows, source->file_count)) {
        return false;
    }
    for (size_t file = 0; file < source->file_count; file++) {
        for (uint64_t row = 0; !has_value[file] && row < source->file_rows[file]; row++) {
            kp_row_set_add(rows, kp_row_id_of(file, row));
        }
    }
    return true;
}
