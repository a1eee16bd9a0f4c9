#include "formats/json/schema.h"

#include "base/memory.h"
#include "formats/json/records.h"
#include "formats/json/types.h"
#include "source/files.h"

#include <stdatomic.h>

enum { FIRST_RECORDS = 1000 };

/* About what a name takes in a worker's list, and as a column that is read. */
enum { BYTES_OF_A_SIGHTING = 128, BYTES_OF_A_COLUMN = 1024 };

/* ---- Names ---- */

typedef struct sighting {
    kp_text name;
    kp_row_id row; /* the first that has it */
    size_t place;  /* among that row's names */
} sighting;

typedef struct name_lane {
    alignas(KP_CACHE_LINE) KP_VECTOR(sighting) seen;
    kp_text_index index;
    kp_arena kept;
} name_lane;

typedef struct listing {
    size_t step;
    size_t records_left; /* SIZE_MAX for all */
    name_lane *lanes;
} listing;

static bool note_names(name_lane *own, kp_json_lane *lane, kp_row_id row) {
    /* Records mostly have their names in one order, which spares the hashing. */
    size_t at = SIZE_MAX;
    for (size_t place = 0; place < lane->finder.parser.members.count; place++) {
        kp_text name = kp_json_name(&lane->finder.parser.members.items[place], &lane->arena);
        if (name.data == NULL) {
            return false;
        }
        if (++at < own->seen.count && kp_text_equal(name, own->seen.items[at].name)) {
            continue;
        }
        at = kp_text_index_find(&own->index, name);
        if (at != KP_NOT_INDEXED || memchr(name.data, '\0', name.size) != NULL) {
            continue;
        }
        at = own->seen.count;
        name.data = kp_arena_text(&own->kept, name);
        if (name.data == NULL || !KP_PUSH(own->seen, (sighting){name, row, place}) ||
            !kp_text_index_add(&own->index, name, at)) {
            return false;
        }
    }
    return true;
}

static kp_status verify_fit(const kp_source *source, size_t bytes, kp_error *error) {
    return bytes <= kp_memory_for_reading(source->setup.memory_limit)
               ? KP_OK
               : KP_FAIL_LIMIT(error, "JSON with so many different names", "");
}

static kp_status list_batch(void *context, kp_json_lane *lane, kp_text_rows *rows,
                            kp_error *error) {
    listing *job = context;
    const size_t count = KP_MIN(rows->batch.count, job->records_left);
    for (size_t row = 0; row < count; row++) {
        KP_TRY(kp_json_lane_parse(lane, rows, row, error));
        const kp_text holder = lane->finder.values[job->step];
        if (holder.data != NULL) {
            KP_TRY_ALLOC(
                (job->step == 0 || kp_json_parse(&lane->finder.parser, holder) == KP_OK) &&
                    note_names(&job->lanes[rows->worker], lane, kp_batch_row(&rows->batch, row)),
                error);
        }
    }
    if (job->records_left != SIZE_MAX) {
        job->records_left -= count;
        rows->is_enough = job->records_left == 0;
    }
    const size_t bytes = job->lanes[rows->worker].seen.count * BYTES_OF_A_SIGHTING;
    return verify_fit(lane->source, bytes * lane->source->setup.threads, error);
}

static int order_sightings(const void *left, const void *right) {
    const sighting *a = left;
    const sighting *b = right;
    return a->row != b->row ? KP_ORDER(a->row, b->row) : KP_ORDER(a->place, b->place);
}

static bool merge_names(kp_source *source, name_lane *lanes, kp_json_names *names) {
    for (const name_lane *other = lanes + 1; other < lanes + source->setup.threads; other++) {
        for (size_t index = 0; index < other->seen.count; index++) {
            if (!KP_PUSH(lanes->seen, other->seen.items[index])) {
                return false;
            }
        }
    }
    KP_SORT(lanes->seen, order_sightings);
    for (size_t index = 0; index < lanes->seen.count; index++) {
        const kp_text name = lanes->seen.items[index].name;
        if (kp_name_index_first(&names->index, name, KP_NAME_EXACT) != KP_NO_NAME) {
            continue;
        }
        const char *kept = kp_arena_text(&source->arena, name);
        if (kept == NULL || !KP_PUSH(names->list, kept) ||
            !kp_name_index_add(&names->index, kp_text_of(kept))) {
            return false;
        }
    }
    return true;
}

kp_status kp_json_list_names(kp_source *source, const kp_json_path *path, kp_json_extent extent,
                             const kp_row_set *rows, kp_json_names *names, kp_error *error) {
    const bool is_whole = extent == KP_JSON_ALL_RECORDS;
    kp_json_scan scan = {.rows = rows, .is_serial = !is_whole, .take = list_batch};
    listing job = {kp_json_paths_add(&scan.paths, path, false), is_whole ? SIZE_MAX : FIRST_RECORDS,
                   kp_workers_alloc(source->setup.threads, sizeof(name_lane))};
    kp_status status = job.step != SIZE_MAX && job.lanes != NULL
                           ? kp_json_scan_run(source, &scan, &job, error)
                           : KP_FAIL_MEMORY(error);
    if (status == KP_OK) {
        status = merge_names(source, job.lanes, names)
                     ? verify_fit(source, names->list.count * BYTES_OF_A_COLUMN, error)
                     : KP_FAIL_MEMORY(error);
    }
    for (size_t worker = 0; job.lanes != NULL && worker < source->setup.threads; worker++) {
        free(job.lanes[worker].seen.items);
        kp_text_index_free(&job.lanes[worker].index);
        kp_arena_free(&job.lanes[worker].kept);
    }
    free(job.lanes);
    kp_json_paths_free(&scan.paths);
    return status;
}

void kp_json_names_free(kp_json_names *names) {
    free((void *)names->list.items);
    kp_name_index_free(&names->index);
}

/* ---- Arrays ---- */

typedef struct array_search {
    size_t step;
    atomic_bool is_found;
} array_search;

static kp_status seek_array(void *context, kp_json_lane *lane, kp_text_rows *rows,
                            kp_error *error) {
    array_search *job = context;
    for (size_t row = 0; row < rows->batch.count && !rows->is_enough; row++) {
        KP_TRY(kp_json_lane_parse(lane, rows, row, error));
        const kp_text value = lane->finder.values[job->step];
        if (value.data != NULL && value.data[0] == '[') {
            job->is_found = rows->is_enough = true;
        }
    }
    return KP_OK;
}

kp_status kp_json_find_arrays(kp_source *source, const kp_json_path *path, bool *has_arrays,
                              kp_error *error) {
    kp_json_scan scan = {.take = seek_array};
    array_search job = {.step = kp_json_paths_add(&scan.paths, path, false)};
    const kp_status status =
        job.step != SIZE_MAX ? kp_json_scan_run(source, &scan, &job, error) : KP_FAIL_MEMORY(error);
    kp_json_paths_free(&scan.paths);
    *has_arrays = job.is_found;
    return status;
}

/* ---- Types ---- */

typedef struct type_lane {
    alignas(KP_CACHE_LINE) kp_json_shape shape;
    /* The first two by their bytes, so that an error doesn't depend on the threads. */
    const char *spellings[2];
    kp_arena kept;
} type_lane;

typedef struct inference {
    const kp_container *container;
    kp_text name;
    type_lane *lanes;
} inference;

static bool add_spelling(type_lane *own, kp_text name) {
    for (size_t index = 0; index < KP_COUNT(own->spellings); index++) {
        const char *known = own->spellings[index];
        const int order =
            known != NULL ? kp_text_order(&name, &(kp_text){known, strlen(known)}) : -1;
        if (order < 0) {
            own->spellings[1] = known;
            own->spellings[index] = kp_arena_text(&own->kept, name);
        }
        if (order <= 0) {
            return own->spellings[index] != NULL;
        }
    }
    return true;
}

static bool add_record(const inference *job, type_lane *own, kp_json_lane *lane) {
    for (size_t index = 0; index < lane->finder.parser.members.count; index++) {
        const kp_json_member *member = &lane->finder.parser.members.items[index];
        const kp_text name = kp_json_name(member, &lane->arena);
        if (name.data == NULL) {
            return false;
        }
        if (!kp_names_alike(name, job->name)) {
            continue;
        }
        const kp_text content = kp_json_content(member->value, &lane->arena);
        if (content.data == NULL || !add_spelling(own, name) ||
            (!kp_is_null_value(job->container, content) &&
             !kp_json_shape_add(&own->shape, member->value, &own->kept))) {
            return false;
        }
    }
    return true;
}

static kp_status add_records(void *context, kp_json_lane *lane, kp_text_rows *rows,
                             kp_error *error) {
    const inference *job = context;
    for (size_t row = 0; row < rows->batch.count; row++) {
        KP_TRY(kp_json_lane_parse(lane, rows, row, error));
        KP_TRY_ALLOC(add_record(job, &job->lanes[rows->worker], lane), error);
    }
    return KP_OK;
}

static kp_status conclude(kp_source *source, type_lane *lanes, const char *name,
                          const char **spelling, kp_type *type, kp_error *error) {
    for (const type_lane *other = lanes + 1; other < lanes + source->setup.threads; other++) {
        KP_TRY_ALLOC(kp_json_shape_merge(&lanes->shape, &other->shape, &lanes->kept), error);
        for (size_t index = 0; index < 2 && other->spellings[index] != NULL; index++) {
            KP_TRY_ALLOC(add_spelling(lanes, kp_text_of(other->spellings[index])), error);
        }
    }
    if (lanes->spellings[0] == NULL) {
        return KP_OK;
    }
    const kp_names names = {lanes->spellings, lanes->spellings[1] != NULL ? 2 : 1,
                            kp_source_name(source), NULL};
    KP_TRY(kp_names_find_alone(names, name, &(size_t){0}, error));
    *spelling = kp_arena_string(&source->arena, lanes->spellings[0]);
    KP_TRY_ALLOC(*spelling != NULL && kp_json_shape_type(&lanes->shape, &source->arena, type),
                 error);
    return KP_OK;
}

kp_status kp_json_infer_type(kp_source *source, const char *name, const char **spelling,
                             kp_type *type, kp_error *error) {
    *spelling = NULL;
    inference job = {source->container, kp_text_of(name),
                     kp_workers_alloc(source->setup.threads, sizeof(type_lane))};
    KP_TRY_ALLOC(job.lanes, error);
    kp_json_scan scan = {.take = add_records};
    kp_status status = kp_json_paths_add(&scan.paths, NULL, false) == 0
                           ? kp_json_scan_run(source, &scan, &job, error)
                           : KP_FAIL_MEMORY(error);
    kp_json_paths_free(&scan.paths);
    if (status == KP_OK) {
        status = conclude(source, job.lanes, name, spelling, type, error);
    }
    for (type_lane *own = job.lanes; own < job.lanes + source->setup.threads; own++) {
        kp_json_shape_free(&own->shape);
        kp_arena_free(&own->kept);
    }
    free(job.lanes);
    return status;
}
