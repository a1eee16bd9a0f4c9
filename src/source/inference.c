#include "source/inference.h"

#include "model/description.h"
#include "source/declared.h"
#include "source/files.h"
#include "source/names.h"
#include "value/number_text.h"
#include "value/take.h"

#include <float.h>
#include <pthread.h>

enum { MOST_NULL_SPELLINGS = 200, DATE_SIZE = 10 };

/* A seed's column has the first of these that fits all its values, as in agate_helper.py of
 * dbt-common. Numbers with a fraction are then float8, and the two timestamps don't mix. */
static const struct {
    kp_declared_type type;
    char time_mark; /* what follows a timestamp's date */
} seed_types[] = {
    {.type = {.name = "bigint", .type.kind = KP_TYPE_BIGINT, .is_lax = true}},
    {.type = {.name = "decimal(38,0)",
              .type.kind = KP_TYPE_DECIMAL,
              .type.precision = 38,
              .is_lax = true}},
    {.type = {.name = "double", .type.kind = KP_TYPE_DOUBLE, .is_lax = true}},
    {.type = {.name = "date", .type.kind = KP_TYPE_DATE}},
    {{.name = "timestamp", .type.kind = KP_TYPE_TIMESTAMP}, ' '},
    {{.name = "timestamp", .type.kind = KP_TYPE_TIMESTAMP}, 'T'},
    {.type = {.name = "boolean", .type.kind = KP_TYPE_BOOLEAN}},
};

/* What the cells of one column have shown. */
typedef struct findings {
    const kp_field *field;
    const kp_declared_type *declared; /* what the field gets back after the read; or NULL */
    bool is_exact;
    bool has_values;
    bool has_leading_spaces;
    bool has_non_number;
    unsigned misfits; /* a bit for each of `seed_types` */
    int64_t digits;   /* the most, without the zeros at either end */
    int64_t whole;    /* the most places before the point */
    int64_t fraction; /* and after it */
} findings;

typedef struct inference {
    kp_source *source;
    bool is_seed;
    bool skips_spaces;
    KP_VECTOR(findings) columns;
    KP_VECTOR(kp_selection) selections;
    KP_VECTOR(const char *) nulls; /* other spellings than the container's */
    kp_arena texts;
    pthread_mutex_t looking;
} inference;

static bool fits_seed_type(size_t index, kp_text text) {
    const char mark = seed_types[index].time_mark;
    if (seed_types[index].type.type.kind == KP_TYPE_BOOLEAN) {
        return kp_is_word(text, "true") || kp_is_word(text, "false");
    }
    return (mark == 0 || (text.size > DATE_SIZE && text.data[DATE_SIZE] == mark)) &&
           kp_declared_parse(&seed_types[index].type, text, &(kp_int128){0});
}

static kp_status add_null(inference *job, kp_text cell, kp_error *error) {
    for (size_t i = 0; i < job->nulls.count; i++) {
        if (kp_text_equal(cell, kp_text_of(job->nulls.items[i]))) {
            return KP_OK;
        }
    }
    if (job->nulls.count == MOST_NULL_SPELLINGS) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s spells NULL in more than %d ways; remove the spaces around its cells",
                       kp_source_name(job->source), MOST_NULL_SPELLINGS);
    }
    const char *copy = kp_arena_text(&job->texts, cell);
    KP_TRY_ALLOC(copy != NULL && KP_PUSH(job->nulls, copy), error);
    return KP_OK;
}

static kp_status look_at(inference *job, findings *column, kp_text cell, kp_error *error) {
    const kp_container *container = job->source->container;
    const kp_text bare = kp_text_trim(cell);
    const kp_text rest = kp_without_leading_spaces(cell);
    const bool is_spaced = job->skips_spaces && rest.size < cell.size;
    if ((job->is_seed && (bare.size == 0 || kp_is_word(bare, "null"))) ||
        (is_spaced && (rest.size == 0 || kp_is_null_value(container, rest)))) {
        return add_null(job, cell, error);
    }
    if (is_spaced && !container->csv.no_quote &&
        rest.data[0] == (container->csv.quote != 0 ? container->csv.quote : '"')) {
        return KP_FAIL(
            error, KP_ERROR_DATA,
            "keyproof doesn't follow 'skipInitialSpace' before a quote, as in the column "
            "'%s' of %s; remove those spaces",
            column->field->name, kp_source_name(job->source));
    }
    column->has_values = true;
    column->has_leading_spaces |= is_spaced;
    for (size_t i = 0; job->is_seed && i < KP_COUNT(seed_types); i++) {
        column->misfits |=
            (column->misfits >> i & 1) == 0 && !fits_seed_type(i, bare) ? 1U << i : 0;
    }
    kp_exact number = {0};
    column->has_non_number |= column->is_exact && !kp_read_numeral(bare, &number);
    column->digits = KP_MAX(column->digits, (int64_t)number.count);
    column->whole = KP_MAX(column->whole, (int64_t)number.count + number.exponent);
    column->fraction = KP_MAX(column->fraction, -number.exponent);
    return KP_OK;
}

static kp_status look(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    inference *job = context;
    (void)pthread_mutex_lock(&job->looking);
    kp_status status = kp_source_poll(job->source, error);
    for (size_t i = 0; i < job->columns.count; i++) {
        for (size_t row = 0; status == KP_OK && row < batch->count; row++) {
            if (!kp_column_is_null(&batch->columns[i], row)) {
                status = look_at(job, &job->columns.items[i], batch->columns[i].texts[row], error);
            }
        }
    }
    (void)pthread_mutex_unlock(&job->looking);
    return status;
}

static bool add_column(inference *job, const kp_field *field, bool is_exact) {
    return KP_PUSH(job->columns, (findings){.field = field, .is_exact = is_exact}) &&
           KP_PUSH(job->selections, (kp_selection){field, KP_FORM_DISPLAY});
}

/* A field that the data lacks is left for its check to tell of. */
static kp_status add_field(inference *job, const char *name, bool is_exact, kp_error *error) {
    const kp_field *field = NULL;
    const kp_status status = job->source->methods->find(job->source, name, &field, error);
    if (status != KP_OK) {
        return status == KP_ERROR_USAGE ? KP_OK : status;
    }
    for (size_t i = 0; i < job->columns.count; i++) {
        if (job->columns.items[i].field == field) {
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(add_column(job, field, is_exact), error);
    return KP_OK;
}

/* Any column of a seed may be in a condition. */
static kp_status choose_columns(inference *job, kp_error *error) {
    const kp_source *source = job->source;
    const kp_strings exact = source->container->description->exact;
    for (size_t i = 0; source->container->described_count > 0 && i < exact.count; i++) {
        KP_TRY(add_field(job, exact.items[i], true, error));
    }
    for (size_t i = 0; job->skips_spaces && i < source->setup.checked_field_count; i++) {
        KP_TRY(add_field(job, source->setup.checked_fields[i], false, error));
    }
    for (size_t i = 0; job->is_seed && i < source->column_count; i++) {
        KP_TRY_ALLOC(add_column(job, source->columns[i], false), error);
    }
    return KP_OK;
}

/* A double tells apart all numbers of few enough digits, at any scale. */
static kp_status make_exact(const inference *job, const findings *column, kp_declared_type *type,
                            bool *is_changed, kp_error *error) {
    if (column->digits <= DBL_DIG) {
        return KP_OK;
    }
    if (column->has_non_number || column->whole + column->fraction > KP_MOST_PRECISION) {
        KP_TRY_ALLOC(
            kp_notes_add(job->source->setup.warnings,
                         "no decimal of 38 digits holds all of '%s', so its numbers compare "
                         "as doubles, and two that are very near may count as duplicates",
                         type->field),
            error);
        return KP_OK;
    }
    *type = (kp_declared_type){type->field, "decimal",
                               kp_decimal_type(KP_MOST_PRECISION, (int)column->fraction), false};
    *is_changed = true;
    return KP_OK;
}

/* NULL when the column stays text as it is. */
static const kp_declared_type *type_found(const inference *job, const findings *column) {
    static const kp_declared_type spaced = {
        .name = "string", .type.kind = KP_TYPE_STRING, .is_lax = true};
    for (size_t i = 0; job->is_seed && column->has_values && i < KP_COUNT(seed_types); i++) {
        if ((column->misfits >> i & 1) == 0) {
            return &seed_types[i].type;
        }
    }
    return column->has_leading_spaces ? &spaced : NULL;
}

static kp_status choose_types(const inference *job, kp_container *made, bool *is_changed,
                              kp_error *error) {
    const size_t count = made->type_count;
    const size_t users = count - made->described_count;
    kp_declared_type *types =
        KP_NEW(&job->source->arena, kp_declared_type, count + job->columns.count);
    KP_TRY_ALLOC(types, error);
    for (size_t i = 0; i < count; i++) {
        types[i] = made->types[i];
    }
    made->types = types;
    for (const findings *next = job->columns.items; next < job->columns.items + job->columns.count;
         next++) {
        size_t at = 0;
        while (at < count &&
               !kp_names_alike(kp_text_of(types[at].field), kp_text_of(next->field->name))) {
            at++;
        }
        const kp_declared_type *found = at == count ? type_found(job, next) : NULL;
        if (found != NULL) {
            types[made->type_count] = *found;
            types[made->type_count++].field = next->field->name;
            made->described_count++;
            *is_changed = true;
        } else if (next->is_exact && at >= users && at < count) {
            KP_TRY(make_exact(job, next, &types[at], is_changed, error));
        }
    }
    return KP_OK;
}

/* JSON shows a long number rounded, and gives its digits only to a declared type. So the exact
 * fields are strings during this read. */
static kp_status read_columns(inference *job, kp_error *error) {
    static const kp_declared_type as_written = {.name = "string", .type.kind = KP_TYPE_STRING};
    kp_source *source = job->source;
    for (size_t i = 0; i < job->columns.count; i++) {
        findings *column = &job->columns.items[i];
        if (column->is_exact && kp_format_has(source->format, KP_HAS_RECORDS)) {
            column->declared = column->field->declared;
        }
        if (column->declared != NULL) {
            kp_declare_field((kp_field *)column->field, &as_written);
            job->selections.items[i].form = KP_FORM_KEY;
        }
    }
    const kp_read read = {job->selections.items, job->selections.count, NULL, look, job};
    const kp_status status = source->methods->read(source, &read, error);
    for (size_t i = 0; i < job->columns.count; i++) {
        const findings *column = &job->columns.items[i];
        if (column->declared != NULL) {
            kp_declare_field((kp_field *)column->field, column->declared);
        }
    }
    return status;
}

static kp_status infer(inference *job, const kp_container **inferred, kp_error *error) {
    kp_source *source = job->source;
    KP_TRY(choose_columns(job, error));
    if (job->columns.count == 0) {
        return KP_OK;
    }
    /* It says that no other text means NULL. */
    KP_TRY_ALLOC(!job->is_seed || KP_PUSH(job->nulls, ""), error);
    KP_TRY(read_columns(job, error));
    kp_arena_adopt(&source->arena, &job->texts);
    const kp_container *given = source->container;
    kp_container *made = KP_NEW(&source->arena, kp_container, 1);
    const char **nulls =
        KP_NEW(&source->arena, const char *, given->null_value_count + job->nulls.count);
    KP_TRY_ALLOC(made != NULL && nulls != NULL, error);
    *made = *given;
    made->null_values = nulls;
    made->null_value_count += job->nulls.count;
    for (size_t i = 0; i < made->null_value_count; i++) {
        nulls[i] = i < given->null_value_count ? given->null_values[i]
                                               : job->nulls.items[i - given->null_value_count];
    }
    bool is_changed = job->nulls.count > 0;
    KP_TRY(choose_types(job, made, &is_changed, error));
    *inferred = is_changed ? made : NULL;
    return KP_OK;
}

kp_status kp_infer_reading(kp_source *source, const kp_container **inferred, kp_error *error) {
    const kp_description *description = source->container->description;
    if (description == NULL) {
        return KP_OK;
    }
    const bool is_csv = kp_format_has(source->format, KP_HAS_DELIMITERS);
    inference job = {source, is_csv && description->is_seed, is_csv && description->skips_spaces,
                     .looking = PTHREAD_MUTEX_INITIALIZER};
    const kp_status status = infer(&job, inferred, error);
    free(job.columns.items);
    free(job.selections.items);
    free((void *)job.nulls.items);
    kp_arena_free(&job.texts);
    return status;
}
