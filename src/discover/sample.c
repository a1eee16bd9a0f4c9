#include "discover/sample.h"

#include "base/random.h"
#include "discover/dictionary.h"
#include "value/nested.h"

#include <ctype.h>
#include <pthread.h>

enum {
    SEARCH_BYTES_A_ROW = 20, /* for splitting clusters */
    LONGEST_CODE = 64,
    MOST_ROWS = 1 << 30,
};

typedef struct encoder {
    pthread_mutex_t lock; /* for the dictionary and the sample's column */
    kp_dictionary dictionary;
} encoder;

typedef struct loading {
    const kp_sampling *sampling;
    kp_sample *sample;
    encoder *encoders;
    atomic_size_t rows;
    atomic_size_t bytes;
    atomic_bool is_full;
} loading;

/* Rows that are not held have no `first`, and still count towards a small column's values. */
static bool encode(loading *job, size_t index, const kp_batch *batch, const size_t *first) {
    kp_sample_column *column = &job->sample->columns[index];
    kp_dictionary *dictionary = &job->encoders[index].dictionary;
    uint32_t unkept[KP_BATCH_ROWS];
    column->has_nulls =
        column->has_nulls || kp_next_null(&batch->columns[index], 0, batch->count) < batch->count;
    if (first == NULL && dictionary->count > KP_MOST_CATEGORIES) {
        return true;
    }
    const size_t before = dictionary->bytes;
    const bool is_encoded =
        (first == NULL || KP_RESERVE(column->codes, *first + batch->count)) &&
        kp_dictionary_encode(dictionary, &batch->columns[index], batch->count,
                             first != NULL ? column->codes.items + *first : unkept);
    job->bytes += dictionary->bytes - before;
    return is_encoded;
}

static kp_status take_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    loading *job = context;
    const size_t width = job->sample->column_count;
    const bool is_held = job->bytes < job->sampling->most_bytes && job->rows < MOST_ROWS;
    const size_t first = is_held ? atomic_fetch_add(&job->rows, batch->count) : 0;
    if (is_held) {
        job->bytes += batch->count * (width * sizeof(uint32_t) + SEARCH_BYTES_A_ROW);
    } else {
        job->is_full = true;
    }
    /* Each worker starts at another column, so that they seldom wait for each other. */
    const size_t start = worker * width / job->sampling->source->setup.threads;
    for (size_t step = 0; step < width; step++) {
        const size_t index = (start + step) % width;
        (void)pthread_mutex_lock(&job->encoders[index].lock);
        const bool is_encoded = encode(job, index, batch, is_held ? &first : NULL);
        (void)pthread_mutex_unlock(&job->encoders[index].lock);
        KP_TRY_ALLOC(is_encoded, error);
    }
    return kp_progress_add(job->sampling->progress, batch->share, error);
}

static bool is_fraction(kp_text text) {
    size_t points = 0;
    for (size_t at = 0; at < text.size; at++) {
        points += text.data[at] == '.';
        if (!isdigit((unsigned char)text.data[at]) && strchr("+-.eE", text.data[at]) == NULL) {
            return false;
        }
    }
    return points == 1;
}

/* A time has a space too, but starts with a digit. */
static bool is_prose(kp_text text) {
    return text.size > LONGEST_CODE || kp_is_nested(text) ||
           (memchr(text.data, ' ', text.size) != NULL && !isdigit((unsigned char)text.data[0]));
}

static void describe(kp_sample_column *column, const kp_dictionary *dictionary) {
    size_t fractions = 0;
    size_t prose = 0;
    for (size_t index = 0; dictionary->kind == KP_KIND_TEXT && index < dictionary->texts.count;
         index++) {
        fractions += is_fraction(dictionary->texts.items[index]);
        prose += is_prose(dictionary->texts.items[index]);
    }
    column->distinct = dictionary->count;
    column->has_fractions = fractions > dictionary->count / 4;
    column->has_prose = prose > dictionary->count / 8;
}

static kp_status read_rows(loading *job, kp_selection *selections, const kp_row_set *rows,
                           kp_error *error) {
    const kp_sampling *sampling = job->sampling;
    kp_sample *sample = job->sample;
    const uint64_t seed = kp_random();
    sample->column_count = sampling->field_count;
    for (size_t index = 0; index < sample->column_count; index++) {
        const kp_field *field = sample->columns[index].field = sampling->fields[index];
        selections[index] = (kp_selection){field, KP_FORM_KEY};
        job->encoders[index] = (encoder){PTHREAD_MUTEX_INITIALIZER, {field->kind, .seed = seed}};
    }
    const kp_read read = {selections, sample->column_count, rows, take_batch, job};
    const kp_status status = sampling->source->methods->read(sampling->source, &read, error);
    for (size_t index = 0; index < sample->column_count; index++) {
        describe(&sample->columns[index], &job->encoders[index].dictionary);
        kp_dictionary_free(&job->encoders[index].dictionary);
    }
    sample->row_count = job->rows;
    sample->is_whole = !job->is_full;
    return status;
}

kp_status kp_sample_load(kp_sample *sample, const kp_sampling *sampling, const kp_row_set *rows,
                         kp_error *error) {
    *sample = (kp_sample){.columns = calloc(sampling->field_count, sizeof *sample->columns)};
    loading job = {sampling, sample, .encoders = calloc(sampling->field_count, sizeof(encoder))};
    kp_selection *selections = calloc(sampling->field_count, sizeof *selections);
    const kp_status status = sample->columns != NULL && job.encoders != NULL && selections != NULL
                                 ? read_rows(&job, selections, rows, error)
                                 : KP_FAIL_MEMORY(error);
    free(selections);
    free(job.encoders);
    return status;
}

void kp_sample_free(kp_sample *sample) {
    for (size_t index = 0; index < sample->column_count; index++) {
        free(sample->columns[index].codes.items);
    }
    free(sample->columns);
    *sample = (kp_sample){0};
}
