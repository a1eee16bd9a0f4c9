#include "expr/profile.h"

#include "base/workers.h"
#include "expr/values/cell_shape.h"
#include "value/number_text.h"

#include <xxhash.h>

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_profile profile;
} lane;

static void note_word(kp_profile *profile, uint64_t hash) {
    for (size_t index = 0; index < profile->different_words; index++) {
        if (profile->word_hashes[index] == hash) {
            return;
        }
    }
    if (profile->different_words <= KP_FEW_WORDS) {
        profile->word_hashes[profile->different_words++] = hash;
    }
}

static void note_number(kp_profile *profile, kp_text cell, const kp_exact *number) {
    int64_t integer = 0;
    profile->numbers++;
    profile->whole_digits =
        KP_MAX(profile->whole_digits, (int64_t)number->count + number->exponent);
    profile->scale = KP_MAX(profile->scale, number->written_scale);
    profile->needs_decimal |= !number->is_plain_integer || !kp_read_integer(cell, &integer);
    profile->has_exponents |= number->has_power;
}

static void note_cell(kp_profile *profile, kp_text cell) {
    kp_exact number;
    int64_t moment = 0;
    double special = 0;
    if (kp_read_exact(cell, &number)) {
        note_number(profile, cell, &number);
    } else if (kp_cell_read_moment(cell, &moment)) {
        profile->moments++;
        profile->has_times |= kp_text_trim(cell).size > KP_ISO_DATE_SIZE;
    } else if (kp_cell_is_local_date(cell)) {
        profile->local_dates++;
    } else if (kp_cell_is_comma_number(cell)) {
        profile->comma_numbers++;
    } else if (kp_cell_read_special(cell, &special)) {
        profile->has_specials = true;
    } else {
        profile->words++;
        note_word(profile, XXH3_64bits(cell.data, cell.size));
    }
}

static kp_status note_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)error;
    lane *lanes = context;
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_column_is_null(batch->columns, row)) {
            note_cell(&lanes[worker].profile, batch->columns->texts[row]);
        }
    }
    return KP_OK;
}

void kp_profile_add(kp_profile *total, const kp_profile *part) {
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

static kp_status read_column(kp_expr_input *input, kp_profile *profile, kp_error *error) {
    const size_t threads = input->source->setup.threads;
    lane *lanes = kp_workers_alloc(threads, sizeof *lanes);
    KP_TRY_ALLOC(lanes, error);
    const kp_selection selection = {profile->field, KP_FORM_VALUE};
    const kp_read read = {&selection, 1, NULL, note_batch, lanes};
    const kp_status status = input->read(input->context, "Finding types in", &read, error);
    for (size_t worker = 0; worker < threads; worker++) {
        kp_profile_add(profile, &lanes[worker].profile);
    }
    free(lanes);
    return status;
}

kp_status kp_profile_column(kp_expr_input *input, const char *name, kp_arena *arena,
                            const kp_profile **profile, kp_error *error) {
    size_t slot = 0;
    KP_TRY(kp_input_column(input, name, &slot, error));
    for (size_t index = 0; index < input->profiles.count; index++) {
        *profile = input->profiles.items[index];
        if ((*profile)->field == input->columns.items[slot]) {
            return KP_OK;
        }
    }
    kp_profile *made = KP_NEW(arena, kp_profile, 1);
    KP_TRY_ALLOC(made, error);
    made->field = input->columns.items[slot];
    KP_TRY(input->profile != NULL ? input->profile(input->source, made, error)
                                  : read_column(input, made, error));
    KP_TRY_ALLOC(KP_PUSH(input->profiles, made), error);
    *profile = made;
    return KP_OK;
}
