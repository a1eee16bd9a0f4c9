#include "expr/values/cell_cast.h"

#include "expr/resolve.h"
#include "expr/values/cast.h"
#include "expr/values/cell_shape.h"
#include "expr/values/temporal.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/number_text.h"

/* Far beyond the years that a cell can have. */
#define NO_MOMENT ((kp_int128)KP_NANOS_PER_MICRO << 62)

static kp_status raise_misfit(kp_evaluation *run, const kp_expr *cast, const kp_value *cell) {
    const kp_type from = cast->args[0]->type;
    kp_buffer columns = {0};
    for (size_t index = 0; index < from.member_count; index++) {
        kp_buffer_printf(&columns, "%s'%s'", index > 0 ? " or " : "", from.members[index].name);
    }
    const char *column = kp_arena_take(&run->arena, &columns);
    KP_TRY_ALLOC(column, run->error);
    const char *value = kp_show(run, from, *cell);
    const bool wants_number = kp_is_number(cast->type);
    if (kp_is_datetime(cast->type) && kp_cell_is_local_date(cell->text)) {
        return KP_RAISE(run, cast,
                        "the column %s has %s, which is not an ISO date; give its form, as in "
                        "to_date(column, 'dd/MM/yyyy')",
                        column, value);
    }
    if (wants_number && kp_cell_is_comma_number(cell->text)) {
        return KP_RAISE(run, cast,
                        "the column %s has %s, and a number has no commas; write "
                        "double(replace(column, ',')) for commas between thousands, or "
                        "double(translate(column, ',. ', '.')) for a decimal comma",
                        column, value);
    }
    kp_exact number;
    if (wants_number && kp_read_exact(cell->text, &number)) {
        return KP_RAISE(run, cast,
                        "the column %s has %s, which doesn't fit the type %s; cast it to DOUBLE or "
                        "a wider DECIMAL",
                        column, value, kp_type_name(&run->arena, cast->type));
    }
    return KP_RAISE(run, cast,
                    "the column %s has %s, which is not a %s; read it as NULL with --null or "
                    "try_cast, or cast the column to STRING to compare it as text",
                    column, value,
                    wants_number                 ? "number"
                    : kp_is_datetime(cast->type) ? "date"
                                                 : kp_type_name(&run->arena, cast->type));
}

static bool read_compared(kp_text cell, const kp_type *type, kp_int128 *out) {
    const kp_int128 largest = kp_power_of_ten(type->precision) - 1;
    kp_exact number;
    if (!kp_read_exact(cell, &number)) {
        double special = 0;
        const bool is_special = kp_cell_read_special(cell, &special);
        *out = special < 0 ? -largest : largest;
        return is_special;
    }
    const int64_t kept = (int64_t)number.count + number.exponent + type->scale - 1;
    kp_int128 size = 0;
    if (number.count > 0 && kept >= type->precision) {
        size = largest;
    } else if (number.count > 0) {
        size = kept > 0 ? kp_exact_leading(&number, (size_t)kept) * 10 : 0;
        size += (int64_t)number.count > kept;
    }
    *out = number.is_negative ? -size : size;
    return true;
}

static bool read_number(kp_text cell, const kp_type *type, kp_value *result) {
    kp_exact number;
    if (!kp_read_exact(cell, &number)) {
        return kp_is_floating(*type) && kp_cell_read_special(cell, &result->real);
    }
    if (kp_is_floating(*type)) {
        result->real = kp_exact_to_real(&number, type->kind);
        return true;
    }
    return -number.exponent <= type->scale && kp_exact_to_decimal(&number, type, &result->decimal);
}

static kp_status cast_moment(kp_evaluation *run, const kp_expr *cast, const kp_value *cell,
                             kp_value *result) {
    kp_value moment = {0};
    if (!kp_cell_read_moment(cell->text, &moment.integer)) {
        result->decimal = NO_MOMENT;
        const bool is_just_text =
            cast->cast_mode == KP_CAST_COMPARED && !kp_cell_is_local_date(cell->text);
        return is_just_text ? KP_OK : KP_ERROR_DATA;
    }
    if (kp_counts_nanoseconds(cast->type)) {
        result->decimal = kp_nanos_of(moment.integer, kp_nanoseconds_in(cell->text));
        return KP_OK;
    }
    kp_note_cut(run->input, kp_is_timestamp(cast->type) ? kp_nanoseconds_in(cell->text) : 0);
    return kp_cast(run, cast, &KP_TYPE(TIMESTAMP), &cast->type, &moment, result);
}

static kp_status try_cell(kp_evaluation *run, const kp_expr *cast, const kp_value *cell,
                          kp_value *result) {
    const kp_type *type = &cast->type;
    if (cast->cast_mode != KP_CAST_WRITTEN) {
        if (kp_is_datetime(*type)) {
            return cast_moment(run, cast, cell, result);
        }
        if (cast->cast_mode == KP_CAST_COMPARED) {
            return read_compared(cell->text, type, &result->decimal) ? KP_OK : KP_ERROR_DATA;
        }
        if (kp_is_number(*type) && !kp_is_integral(*type)) {
            return read_number(cell->text, type, result) ? KP_OK : KP_ERROR_DATA;
        }
    }
    return kp_cast(run, cast, &cast->args[0]->type, type, cell, result);
}

kp_status kp_cast_cell(kp_evaluation *run, const kp_expr *cast, const kp_value *cell,
                       kp_value *result) {
    const kp_status status = try_cell(run, cast, cell, result);
    return status == KP_ERROR_DATA ? raise_misfit(run, cast, cell) : status;
}
