#include "expr/survey.h"

#include "base/workers.h"
#include "expr/values/cell_shape.h"
#include "value/number_text.h"

#include <xxhash.h>

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_survey survey;
} lane;

static void note_word(kp_survey *survey, uint64_t hash) {
    for (size_t index = 0; index < survey->different_words; index++) {
        if (survey->word_hashes[index] == hash) {
            return;
        }
    }
    if (survey->different_words <= KP_FEW_WORDS) {
        survey->word_hashes[survey->different_words++] = hash;
    }
}

static void note_number(kp_survey *survey, kp_text cell, const kp_exact *number) {
    int64_t integer = 0;
    survey->numbers++;
    survey->whole_digits = KP_MAX(survey->whole_digits, (int64_t)number->count + number->exponent);
    survey->scale = KP_MAX(survey->scale, number->written_scale);
    survey->needs_decimal |= !number->is_plain_integer || !kp_read_integer(cell, &integer);
    survey->has_exponents |= !number->is_plain_integer && (memchr(cell.data, 'e', cell.size) ||
                                                           memchr(cell.data, 'E', cell.size));
}

static void note_cell(kp_survey *survey, kp_text cell) {
    kp_exact number;
    int64_t moment = 0;
    double special = 0;
    if (kp_read_exact(cell, &number)) {
        note_number(survey, cell, &number);
    } else if (kp_cell_read_moment(cell, &moment)) {
        survey->moments++;
        survey->has_times |= kp_text_trim(cell).size > KP_ISO_DATE_SIZE;
    } else if (kp_cell_is_local_date(cell)) {
        survey->local_dates++;
    } else if (kp_cell_is_comma_number(cell)) {
        survey->comma_numbers++;
    } else if (kp_cell_read_special(cell, &special)) {
        survey->has_specials = true;
    } else {
        survey->words++;
        note_word(survey, XXH3_64bits(cell.data, cell.size));
    }
}

static kp_status note_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)error;
    lane *lanes = context;
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_column_is_null(batch->columns, row)) {
            note_cell(&lanes[worker].survey, batch->columns->texts[row]);
        }
    }
    return KP_OK;
}

void kp_survey_add(kp_survey *total, const kp_survey *part) {
    total->numbers += part->numbers;
    total->comma_numbers += part->comma_numbers;
    total->moments += part->moments;
    total->local_dates += part->local_dates;
    total->words += part->words;
    for (size_t index = 0; index < part->different_words; index++) {
        note_word(total, part->word_hashes[index]);
    }
    total->whole_digits = KP_MAX(total->whole_digits, part->whole_digits);
    total->scale = KP_MAX(total->scale, part->scale);
    total->needs_decimal |= part->needs_decimal;
    total->has_exponents |= part->has_exponents;
    total->has_specials |= part->has_specials;
    total->has_times |= part->has_times;
}

static kp_status read_column(kp_input *input, kp_survey *survey, kp_error *error) {
    const size_t threads = input->source->setup.threads;
    lane *lanes = kp_workers_alloc(threads, sizeof *lanes);
    KP_TRY_ALLOC(lanes, error);
    const kp_selection selection = {survey->field, KP_FORM_VALUE};
    const kp_read read = {&selection, 1, NULL, note_batch, lanes};
    const kp_status status = input->read(input->context, "Finding types in", &read, error);
    for (size_t worker = 0; worker < threads; worker++) {
        kp_survey_add(survey, &lanes[worker].survey);
    }
    free(lanes);
    return status;
}

kp_status kp_survey_column(kp_input *input, const char *name, kp_arena *arena,
                           const kp_survey **survey, kp_error *error) {
    size_t slot = 0;
    KP_TRY(kp_input_column(input, name, &slot, error));
    for (size_t index = 0; index < input->surveys.count; index++) {
        *survey = input->surveys.items[index];
        if ((*survey)->field == input->columns.items[slot]) {
            return KP_OK;
        }
    }
    kp_survey *made = KP_NEW(arena, kp_survey, 1);
    KP_TRY_ALLOC(made, error);
    made->field = input->columns.items[slot];
    KP_TRY(input->survey != NULL ? input->survey(input->source, made, error)
                                 : read_column(input, made, error));
    KP_TRY_ALLOC(KP_PUSH(input->surveys, made), error);
    *survey = made;
    return KP_OK;
}
