#include "formats/json/survey.h"

#include "base/workers.h"
#include "formats/json/text.h"
#include "formats/json/types.h"
#include "source/files.h"
#include "source/names.h"

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_json_shape shape;
    /* The first two by their bytes, so that an error doesn't depend on the threads. */
    const char *spellings[2];
    kp_arena kept;
    kp_arena scratch;
} lane;

typedef struct survey {
    const kp_container *container;
    kp_text name;
    lane *lanes;
} survey;

static bool add_spelling(lane *own, kp_text name) {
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

static bool add_record(const survey *job, lane *own, kp_text record) {
    for (kp_json_walk walk = {.at = record.data}; record.data[0] == '{' && kp_json_next(&walk);) {
        const kp_text name = kp_json_content(walk.name, &own->scratch);
        if (name.data == NULL) {
            return false;
        }
        if (!kp_names_alike(name, job->name)) {
            continue;
        }
        const kp_text content = kp_json_content(walk.value, &own->scratch);
        if (content.data == NULL || !add_spelling(own, name) ||
            (!kp_is_null_value(job->container, content) &&
             !kp_json_shape_add(&own->shape, walk.value, &own->kept))) {
            return false;
        }
    }
    return true;
}

static kp_status add_records(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const survey *job = context;
    lane *own = &job->lanes[worker];
    kp_arena_reset(&own->scratch);
    for (size_t row = 0; row < batch->count; row++) {
        KP_TRY_ALLOC(add_record(job, own, batch->columns->texts[row]), error);
    }
    return KP_OK;
}

static kp_status conclude(kp_source *source, lane *lanes, const char *name, const char **spelling,
                          kp_type *type, kp_error *error) {
    for (const lane *other = lanes + 1; other < lanes + source->setup.threads; other++) {
        KP_TRY_ALLOC(kp_json_shape_merge(&lanes->shape, &other->shape, &lanes->kept), error);
        for (size_t index = 0; index < 2 && other->spellings[index] != NULL; index++) {
            KP_TRY_ALLOC(add_spelling(lanes, kp_text_of(other->spellings[index])), error);
        }
    }
    if (lanes->spellings[0] == NULL) {
        return KP_OK;
    }
    size_t index = 0;
    KP_TRY(kp_names_match_alone(name, lanes->spellings, lanes->spellings[1] != NULL ? 2 : 1,
                                kp_source_name(source), &index, error));
    *spelling = kp_arena_string(&source->arena, lanes->spellings[0]);
    KP_TRY_ALLOC(*spelling != NULL && kp_json_shape_type(&lanes->shape, &source->arena, type),
                 error);
    return KP_OK;
}

kp_status kp_json_survey(kp_source *source, kp_json_records_fn read_records, const char *name,
                         const char **spelling, kp_type *type, kp_error *error) {
    *spelling = NULL;
    survey job = {source->container, kp_text_of(name),
                  kp_workers_alloc(source->setup.threads, sizeof(lane))};
    KP_TRY_ALLOC(job.lanes, error);
    const kp_field record = {.name = name, .kind = KP_KIND_TEXT};
    const kp_read read = {.selections = &(kp_selection){&record, KP_FORM_KEY},
                          .selection_count = 1,
                          .consume = add_records,
                          .context = &job};
    kp_status status = read_records(source, &read, error);
    if (status == KP_OK) {
        status = conclude(source, job.lanes, name, spelling, type, error);
    }
    for (lane *own = job.lanes; own < job.lanes + source->setup.threads; own++) {
        kp_json_shape_free(&own->shape);
        kp_arena_free(&own->kept);
        kp_arena_free(&own->scratch);
    }
    free(job.lanes);
    return status;
}
