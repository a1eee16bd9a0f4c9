#include "value/convert.h"

#include "value/big_decimal.h"
#include "value/calendar.h"
#include "value/decimal.h"
#include "value/print.h"
#include "value/widen.h"

#include <math.h>

size_t kp_stored_member(const kp_type *stored, const kp_type *member, size_t likely,
                        bool matches_ids) {
    if (!matches_ids) {
        const bool is_mapped = member->stored_name != NULL;
        return kp_member_named(stored, is_mapped ? member->stored_name : member->name, likely);
    }
    if (likely < stored->member_count && stored->members[likely].field_id == member->field_id) {
        return likely;
    }
    size_t place = 0;
    while (place < stored->member_count && stored->members[place].field_id != member->field_id) {
        place++;
    }
    return place;
}

/* Whether a value of the one, as it is held, is also that value of the other. */
static bool holds_alike(const kp_type *from, const kp_type *to) {
    if (kp_is_integral(*from) && kp_is_integral(*to) && from->kind < to->kind) {
        return from->is_unsigned || !to->is_unsigned;
    }
    if (kp_is_timestamp(*from) && kp_is_timestamp(*to)) {
        return from->unit == to->unit && from->precision == to->precision;
    }
    if (from->kind == KP_TYPE_DECIMAL && to->kind == KP_TYPE_DECIMAL) {
        return from->scale == to->scale && kp_storage_of(from) == kp_storage_of(to);
    }
    return kp_type_equal(*from, *to) || to->kind == KP_TYPE_OPAQUE ||
           (from->kind == KP_TYPE_FLOAT && to->kind == KP_TYPE_DOUBLE) ||
           (from->kind == KP_TYPE_DURATION && to->kind == KP_TYPE_BIGINT) ||
           ((from->kind == KP_TYPE_GEOMETRY || from->kind == KP_TYPE_STRING) &&
            to->kind == KP_TYPE_BINARY) ||
           (from->kind == KP_TYPE_BINARY && to->kind == KP_TYPE_GEOMETRY);
}

bool kp_conversion_plan(const kp_type *from, const kp_type *to, bool matches_ids, kp_arena *arena,
                        kp_conversion *plan) {
    *plan = (kp_conversion){.from = from, .to = to};
    if (from == NULL || from->kind != to->kind || !kp_is_collection(*to)) {
        plan->is_identity = from != NULL && holds_alike(from, to);
        return true;
    }
    kp_conversion *members = KP_NEW(arena, kp_conversion, to->member_count);
    plan->members = members;
    plan->is_identity = from->member_count == to->member_count;
    for (size_t index = 0; members != NULL && index < to->member_count; index++) {
        const kp_type *member = &to->members[index];
        const size_t place =
            to->kind == KP_TYPE_STRUCT ? kp_stored_member(from, member, index, matches_ids) : index;
        if (!kp_conversion_plan(place < from->member_count ? &from->members[place] : NULL, member,
                                matches_ids, arena, &members[index])) {
            return false;
        }
        members[index].place = place;
        plan->is_identity &= members[index].is_identity && place == index;
    }
    return members != NULL;
}

static kp_status convert_items(const kp_conversion *plan, kp_value *value, kp_workspace *space,
                               kp_error *error) {
    const bool is_struct = plan->to->kind == KP_TYPE_STRUCT;
    const size_t count = is_struct ? plan->to->member_count : value->count;
    kp_value *items = KP_NEW(&space->arena, kp_value, count);
    KP_TRY_ALLOC(items, error);
    for (size_t index = 0; index < count; index++) {
        const kp_conversion *member = &plan->members[index % plan->to->member_count];
        items[index] = member->from != NULL ? value->items[is_struct ? member->place : index]
                                            : kp_initial_default(member->to);
        KP_TRY(member->from != NULL ? kp_convert_value(member, &items[index], space, error)
                                    : KP_OK);
    }
    *value = (kp_value){.items = items, .count = count};
    return KP_OK;
}

/* What a number counts, if it is one of a family that differ only in that; else -1. */
static int family_of(const kp_type *type) {
    return kp_is_integral(*type) || type->kind == KP_TYPE_DECIMAL         ? KP_TYPE_DECIMAL
           : kp_is_datetime(*type)                                        ? KP_TYPE_TIMESTAMP
           : type->kind == KP_TYPE_TIME || type->kind == KP_TYPE_DURATION ? (int)type->kind
                                                                          : -1;
}

static int scale_of(const kp_type *type) {
    return family_of(type) == KP_TYPE_DECIMAL ? type->scale
           : type->kind == KP_TYPE_DATE       ? 0
                                              : kp_unit_scale(type->unit);
}

static bool is_in_range(const kp_type *type, kp_int128 number) {
    const int bits = kp_is_integral(*type) ? 8 << (type->kind - KP_TYPE_TINYINT) : 64;
    return kp_storage_of(type) == KP_IN_VALUES ||
           (type->is_unsigned ? number >> bits == 0 : number >> (bits - 1) == number >> 127);
}

static bool rescale(const kp_conversion *plan, kp_value *value) {
    const kp_type *to = plan->to;
    kp_int128 number = kp_number_of(plan->from, *value);
    const int endless = kp_infinity_of(plan->from, *value);
    if (endless != 0) {
        *value = kp_value_of_number(to, endless * kp_infinity(to));
        return true;
    }
    if (kp_is_big_decimal(*plan->from) && !kp_big_to_int128(value->text, &number)) {
        return false;
    }
    number *= plan->from->kind == KP_TYPE_DATE ? KP_SECONDS_PER_DAY : 1;
    const int64_t zeros = (int64_t)scale_of(to) - scale_of(plan->from);
    if (zeros < -KP_MOST_PRECISION || zeros > KP_MOST_PRECISION) {
        return false;
    }
    if (zeros < 0) {
        const kp_int128 unit = kp_power_of_ten(-zeros);
        if (number % unit != 0) {
            return false;
        }
        number /= unit;
    } else if (__builtin_mul_overflow(number, kp_power_of_ten(zeros), &number)) {
        return false;
    }
    if (!is_in_range(to, number)) {
        return false;
    }
    *value = kp_value_of_number(to, number);
    return true;
}

static bool make_whole(const kp_conversion *plan, kp_value *value) {
    const double real = value->real;
    const double limit = kp_first_shared_float(*plan->from);
    if (!(fabs(real) < limit) || trunc(real) != real || !is_in_range(plan->to, (int64_t)real)) {
        return false;
    }
    *value = kp_value_of_number(plan->to, (int64_t)real);
    return true;
}

static kp_status refuse(const kp_conversion *plan, kp_value value, kp_buffer *scratch,
                        kp_error *error) {
    enum { SHOWN_BYTES = 80 };
    scratch->size = 0;
    kp_print(scratch, plan->from, value, KP_STYLE_DISPLAY);
    scratch->size = kp_text_valid_prefix(
        (kp_text){scratch->data, scratch->size < SHOWN_BYTES ? scratch->size : SHOWN_BYTES});
    kp_buffer_add(scratch, ", of the type ");
    kp_type_add_name(scratch, *plan->from);
    kp_buffer_add(scratch, ", does not fit the type ");
    kp_type_add_name(scratch, *plan->to);
    KP_TRY_ALLOC(kp_buffer_string(scratch), error);
    return KP_FAIL(error, KP_ERROR_DATA,
                   "the value %s; check its unit, and write it with one type throughout",
                   scratch->data);
}

kp_status kp_convert_value(const kp_conversion *plan, kp_value *value, kp_workspace *space,
                           kp_error *error) {
    const kp_type *from = plan->from;
    const kp_type *to = plan->to;
    if (value->is_null || plan->is_identity) {
        return KP_OK;
    }
    if (plan->members != NULL) {
        return convert_items(plan, value, space, error);
    }
    const bool is_akin = family_of(from) == family_of(to) && family_of(to) >= 0;
    const int64_t zeros = (int64_t)to->scale - from->scale;
    if (to->kind == KP_TYPE_STRING) {
        if (from->kind != KP_TYPE_BINARY || kp_text_valid_prefix(value->text) < value->text.size) {
            value->text = kp_printed(from, *value, KP_STYLE_DISPLAY, space);
        }
        KP_TRY_ALLOC(value->text.data, error);
    } else if (to->kind == KP_TYPE_DOUBLE && kp_is_integral(*from) && from->kind < KP_TYPE_BIGINT) {
        value->real = (double)value->integer;
    } else if (kp_is_floating(*from) && kp_is_integral(*to)) {
        return make_whole(plan, value) ? KP_OK : refuse(plan, *value, &space->scratch, error);
    } else if (to->kind == KP_TYPE_UUID && from->kind == KP_TYPE_BINARY && value->text.size == 16) {
        *value = kp_uuid_of(value->text.data);
    } else if (is_akin && kp_is_big_decimal(*to) && zeros >= 0 && zeros <= KP_MOST_PADDING) {
        const kp_text digits = kp_is_big_decimal(*from)
                                   ? value->text
                                   : kp_big_of_int128(kp_number_of(from, *value), &space->arena);
        KP_TRY_ALLOC(digits.data, error);
        value->text = kp_big_add_zeros(digits, (int)zeros, &space->arena);
        KP_TRY_ALLOC(value->text.data, error);
    } else if (!is_akin || kp_is_big_decimal(*to) || to->kind == KP_TYPE_DATE ||
               !rescale(plan, value)) {
        return refuse(plan, *value, &space->scratch, error);
    }
    return KP_OK;
}

kp_status kp_convert_column(const kp_conversion *plan, kp_column *column, size_t count,
                            kp_workspace *space, size_t *row, kp_error *error) {
    if (plan->is_identity) {
        return KP_OK;
    }
    kp_column_builder converted;
    KP_TRY_ALLOC(kp_column_begin(&converted, plan->to, count, &space->arena), error);
    /* Every filter on pandas' timestamps comes here. */
    if (plan->from != NULL && kp_counts_nanoseconds(*plan->to) && kp_is_timestamp(*plan->from) &&
        plan->from->unit == KP_NANOSECONDS) {
        for (size_t at = 0; at < count; at++) {
            converted.values[at] = (kp_value){.decimal = column->numbers[at],
                                              .is_null = kp_column_is_null(column, at)};
        }
        *column = (kp_column){.values = converted.values, .valid = column->valid};
        return KP_OK;
    }
    for (*row = 0; *row < count; ++*row) {
        kp_value value =
            plan->from != NULL ? kp_column_value(column, plan->from, *row) : KP_NULL_VALUE;
        KP_TRY(kp_convert_value(plan, &value, space, error));
        kp_column_put(&converted, plan->to, *row, value);
    }
    *column = converted.column;
    return KP_OK;
}
