#include "engine/index/update.h"

#include "base/bits.h"
#include "engine/index/definition.h"
#include "engine/index/folder.h"
#include "engine/index/learning.h"

/* Segments whose sizes are within a factor of four are merged once there are four of them. One is
 * rewritten before its dead rows bring the index to 10 bytes for each live one. */
enum { SIZE_CLASSES = 33, MOST_OF_A_CLASS = 3, LIVE_ROWS_FOR_A_DEAD_ONE = 12 };

static kp_status stamp_files(kp_index *index, kp_error *error) {
    kp_source *source = index->input->source;
    kp_fields fields = {0};
    kp_buffer scratch = {0};
    index->files = KP_NEW(&index->arena, kp_indexed_file, source->file_count);
    bool is_made =
        index->files != NULL && kp_index_fields(index->input, &fields) &&
        kp_index_definition(index->task->engine, index->input, fields, &index->definition);
    bool has_any = kp_format_has(source->format, KP_HAS_OWN_TYPES) && kp_source_rows(source) == 0;
    for (size_t file = 0; is_made && file < source->file_count; file++) {
        is_made = kp_stamp_file(source, file, fields, &scratch, &index->files[file].stamp);
        has_any |= kp_is_stamped(index->files[file].stamp);
    }
    free((void *)fields.items);
    kp_buffer_free(&scratch);
    KP_TRY_ALLOC(is_made, error);
    return has_any ? KP_OK
                   : KP_FAIL(error, KP_ERROR_USAGE,
                             "it serves files on a disk or in S3 that have their rows at the top, "
                             "and that are not being written");
}

static kp_text text_of(const kp_stamp *stamp) {
    return (kp_text){(const char *)stamp, sizeof *stamp};
}

static uint64_t live_rows(const kp_segment *segment) {
    uint64_t rows = 0;
    for (size_t file = 0; file < segment->head.file_count; file++) {
        rows += segment->places[file] != KP_NOT_LISTED ? segment->files[file].rows : 0;
    }
    return rows;
}

/* Gives each file to the first segment that knows it, and removes the segments that get none. */
static bool claim_files(kp_index *index, bool *is_new) {
    kp_source *source = index->input->source;
    kp_text_index listed = {0};
    bool is_listed = true;
    for (size_t file = 0; is_listed && file < source->file_count; file++) {
        is_new[file] = true;
        is_listed = !kp_is_stamped(index->files[file].stamp) ||
                    kp_text_index_add(&listed, text_of(&index->files[file].stamp), file);
    }
    size_t kept = 0;
    for (size_t number = 0; is_listed && number < index->segments.count; number++) {
        kp_segment *segment = index->segments.items[number];
        bool serves = false;
        for (size_t at = 0; at < segment->head.file_count; at++) {
            const size_t file = kp_text_index_find(&listed, text_of(&segment->files[at].stamp));
            if (file != KP_NOT_INDEXED && is_new[file]) {
                is_new[file] = false;
                segment->places[at] = file;
                index->files[file] = segment->files[at];
                source->file_rows[file] = segment->files[at].rows;
                serves = true;
            }
        }
        index->segments.items[kept] = segment;
        kept += serves;
        if (!serves) {
            kp_segment_close(segment, true);
        }
    }
    index->segments.count = is_listed ? kept : index->segments.count;
    kp_text_index_free(&listed);
    return is_listed;
}

/* ---- Choosing what to merge ---- */

static bool has_checked(const kp_segment *segment, const kp_segment *other) {
    for (size_t at = 0; at < segment->head.checked_count; at++) {
        if (segment->checked[at] == other->head.id) {
            return true;
        }
    }
    return false;
}

/* Runs side by side, or those that seek no repeats, leave pairs that nobody has checked. */
static bool is_covered(const kp_segment *segment, const kp_segments *kept) {
    bool is = has_checked(segment, segment);
    for (size_t at = 0; is && at < kept->count; at++) {
        is = has_checked(segment, kept->items[at]) || has_checked(kept->items[at], segment);
    }
    return is;
}

static size_t class_of(uint64_t rows) {
    return kp_bit_width(rows) / 2;
}

/* Moves segments from the index's to `merged`, which has room for all. `rows` are the new ones. */
static void choose_merged(kp_index *index, uint64_t rows, kp_segments *merged) {
    kp_segments *kept = &index->segments;
    const size_t count = kept->count;
    kept->count = 0;
    for (size_t at = 0; at < count; at++) {
        kp_segment *segment = kept->items[at];
        const uint64_t live = live_rows(segment);
        const bool stays = kp_segment_rows(segment) - live <= live / LIVE_ROWS_FOR_A_DEAD_ONE &&
                           (!index->seeks_repeats || is_covered(segment, kept));
        kp_segments *list = stays ? kept : merged;
        list->items[list->count++] = segment;
        rows += stays ? 0 : live;
    }
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        size_t members = rows > 0 && class_of(rows) == size_class;
        for (size_t at = 0; at < kept->count; at++) {
            members += class_of(kp_segment_rows(kept->items[at])) == size_class;
        }
        size_t staying = 0;
        for (size_t at = 0; at < kept->count; at++) {
            kp_segment *segment = kept->items[at];
            if (members > MOST_OF_A_CLASS && class_of(kp_segment_rows(segment)) == size_class) {
                merged->items[merged->count++] = segment;
                rows += live_rows(segment);
            } else {
                kept->items[staying++] = segment;
            }
        }
        kept->count = staying;
    }
}

/* ---- Writing ---- */

static kp_status add_segment(kp_index *index, const kp_segment_plan *plan, bool is_private,
                             kp_error *error) {
    if (memchr(plan->is_taken, true, plan->source->file_count) == NULL) {
        return KP_OK;
    }
    kp_segment *segment = NULL;
    KP_TRY(kp_index_folder_add(is_private ? plan->source->setup.temp_dir : index->folder,
                               is_private, plan, &index->arena, &segment, error));
    index->segments.items[index->segments.count++] = segment;
    return KP_OK;
}

/* Where the folder can't be written, the index serves as it is, beside a private segment. */
static kp_status add_lasting(kp_index *index, const kp_learning *learnt, kp_segment_plan *plan,
                             bool *is_taken, kp_error *error) {
    uint64_t rows = 0;
    for (size_t file = 0; file < plan->source->file_count; file++) {
        rows += is_taken[file] ? learnt->files[file].rows : 0;
    }
    choose_merged(index, rows, &plan->merged);
    for (size_t number = 0; number < plan->merged.count; number++) {
        const kp_segment *segment = plan->merged.items[number];
        for (size_t at = 0; at < segment->head.file_count; at++) {
            if (segment->places[at] != KP_NOT_LISTED) {
                is_taken[segment->places[at]] = true;
            }
        }
    }
    kp_status status = add_segment(index, plan, false, error);
    const bool is_kept = status == KP_OK;
    if (status == KP_ERROR_SYSTEM || status == KP_ERROR_USAGE) {
        status = kp_result_warn(index->task->result, index->task->engine->report,
                                "the index in %s was not brought up to date: %s", index->folder,
                                error->message)
                     ? add_segment(index, plan, true, error)
                     : KP_FAIL_MEMORY(error);
    }
    /* After a failure, closing the index removes any that is damaged. */
    for (size_t number = 0; number < plan->merged.count; number++) {
        if (status == KP_OK) {
            kp_segment_close(plan->merged.items[number], is_kept);
        } else {
            index->segments.items[index->segments.count++] = plan->merged.items[number];
        }
    }
    plan->merged.count = 0;
    return status;
}

static kp_status add_segments(kp_index *index, const kp_learning *learnt, const bool *is_new,
                              kp_error *error) {
    const kp_source *source = index->input->source;
    const kp_budget budget = index->task->budget;
    bool *is_taken = KP_NEW(&index->arena, bool, source->file_count);
    kp_segment_plan plan = {index->definition,
                            source,
                            index->files,
                            is_taken,
                            learnt->runs,
                            source->setup.threads,
                            {.items = KP_NEW(&index->arena, kp_segment *, index->segments.count)},
                            index->seeks_repeats ? &index->segments : NULL,
                            {.spill = budget.spill, .bytes = budget.bytes / 4}};
    KP_TRY_ALLOC(is_taken != NULL && plan.merged.items != NULL &&
                     KP_RESERVE(index->segments, index->segments.count + 2),
                 error);
    for (size_t file = 0; file < source->file_count; file++) {
        is_taken[file] = is_new[file] && kp_is_stamped(index->files[file].stamp);
    }
    KP_TRY(add_lasting(index, learnt, &plan, is_taken, error));
    for (size_t file = 0; file < source->file_count; file++) {
        is_taken[file] = !kp_is_stamped(index->files[file].stamp) && index->files[file].kept > 0;
    }
    return add_segment(index, &plan, true, error);
}

kp_status kp_index_update(kp_index *index, kp_error *error) {
    const kp_source *source = index->input->source;
    KP_TRY(stamp_files(index, error));
    KP_TRY(kp_index_folder_list(index->folder, index->definition, &index->arena, &index->segments,
                                error));
    bool *is_new = KP_NEW(&index->arena, bool, source->file_count);
    KP_TRY_ALLOC(is_new != NULL && claim_files(index, is_new), error);
    kp_learning learning = {index->task, index->input, .files = index->files};
    kp_status status = kp_learning_read(&learning, is_new, error);
    index->is_data_at_fault = status != KP_OK;
    status = status == KP_OK ? add_segments(index, &learning, is_new, error) : status;
    kp_learning_free(&learning);
    for (size_t file = 0; file < source->file_count; file++) {
        index->input->untidy |= (unsigned)index->files[file].untidy;
    }
    return status;
}

bool kp_index_close(kp_index *index) {
    bool was_damaged = false;
    for (size_t number = 0; number < index->segments.count; number++) {
        kp_segment *segment = index->segments.items[number];
        was_damaged |= segment->is_damaged;
        kp_segment_close(segment, segment->is_damaged);
    }
    free((void *)index->segments.items);
    kp_arena_free(&index->arena);
    return was_damaged;
}
