/* Invariant: a row has a rank only where kp_evaluate gives that value, with no failure and no other
 * effect. Any other row is left to it, so each rule and each message has one home. */
#include "expr/ranks.h"

#include "base/wide.h"
#include "expr/values/cell_shape.h"
#include "expr/values/temporal.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/short_numerals.h"

/* A double holds every integer below this. */
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)

/* Up to KP_NARROW_PRECISION. */
static inline int64_t power_of_ten(int64_t exponent) {
    return (int64_t)kp_power_of_ten(exponent);
}

static int64_t rank_of_real(double real) {
    /* A NaN comes out greatest, as Spark has it. */
    const int64_t bits = kp_fixed_from_double(real);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static bool rank_wide(kp_int128 number, int64_t *rank) {
    *rank = (int64_t)number;
    return number > INT64_MIN && number < INT64_MAX;
}

int64_t kp_rank_of(const kp_type *type, const kp_value *value) {
    return kp_is_floating(*type) ? rank_of_real(value->real)
           : kp_is_wide(type)    ? (int64_t)KP_MAX(KP_MIN(value->decimal, INT64_MAX), INT64_MIN)
                                 : value->integer;
}

/* ---- Columns of numbers ---- */

/* The batch may end after the last of the rows. */
static uint64_t fill_numbers(kp_ranked *operand, size_t first, uint64_t rows) {
    const size_t count = KP_WORD_ROWS - (size_t)__builtin_clzll(rows);
    operand->ranks = operand->column->numbers + first;
    if (count < KP_WORD_ROWS) {
        operand->ranks = memcpy(operand->space, operand->ranks, count * sizeof(int64_t));
    }
    return rows;
}

/* Copies the numbers, so that the compiler knows that a loop over them changes none. */
static void take_numbers(kp_ranked *operand, size_t first, uint64_t rows, int64_t *numbers) {
    (void)fill_numbers(operand, first, rows);
    memcpy(numbers, operand->ranks, sizeof operand->space);
    operand->ranks = operand->space;
}

KP_WIDE static uint64_t fill_reals(kp_ranked *operand, size_t first, uint64_t rows) {
    int64_t numbers[KP_WORD_ROWS];
    take_numbers(operand, first, rows, numbers);
    const int64_t infinity = kp_fixed_from_double(__builtin_inf());
    const int64_t nan = kp_fixed_from_double(__builtin_nan(""));
    /* As rank_of_real, in integers, which vectorize. */
    for (size_t row = 0; row < KP_WORD_ROWS; row++) {
        const int64_t size = numbers[row] & INT64_MAX;
        const int64_t rank = numbers[row] < 0 && size > 0 ? ~size : size;
        operand->space[row] = size > infinity ? nan : rank;
    }
    return rows;
}

KP_WIDE static uint64_t fill_products(kp_ranked *operand, size_t first, uint64_t rows) {
    int64_t numbers[KP_WORD_ROWS];
    take_numbers(operand, first, rows, numbers);
    const int64_t bound = operand->bound;
    const uint64_t factor = (uint64_t)operand->factor;
    uint64_t fitting = 0;
    for (uint64_t row = 0; row < KP_WORD_ROWS; row++) {
        operand->space[row] = (int64_t)((uint64_t)numbers[row] * factor);
        fitting |= (uint64_t)((numbers[row] < bound) & (numbers[row] > -bound)) << row;
    }
    return rows & fitting;
}

static uint64_t fill_integers_as_reals(kp_ranked *operand, size_t first, uint64_t rows) {
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        operand->space[row] = rank_of_real((double)operand->column->numbers[first + row]);
    }
    return rows;
}

static uint64_t fill_wide_values(kp_ranked *operand, size_t first, uint64_t rows) {
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        if (!rank_wide(operand->column->values[first + row].decimal, &operand->space[row])) {
            rows ^= rest & -rest;
        }
    }
    return rows;
}

/* ---- Columns of cells ---- */

static uint64_t fill_cells_as_reals(kp_ranked *operand, size_t first, uint64_t rows) {
    kp_short_numerals read;
    rows = kp_read_short_numerals(operand->column->texts + first, rows, &read);
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        /* One operation on two exact doubles is rounded correctly. */
        operand->space[row] =
            rank_of_real((double)read.digits[row] / (double)power_of_ten(read.scales[row]));
        if (llabs(read.digits[row]) >= EXACT_IN_DOUBLE) {
            rows ^= rest & -rest;
        }
    }
    return rows;
}

/* See KP_CAST_COMPARED in cell_cast.h. */
static int64_t drop_compared_digits(int64_t digits, int64_t count) {
    const int64_t unit = power_of_ten(count + 1);
    return digits / unit * 10 + KP_ORDER(digits % unit, 0);
}

KP_WIDE static uint64_t fill_cells_as_exact(kp_ranked *operand, size_t first, uint64_t rows) {
    const kp_type *type = &operand->expr->type;
    const int64_t scale = type->kind == KP_TYPE_DECIMAL ? type->scale : 0;
    const bool is_compared = operand->expr->cast_mode == KP_CAST_COMPARED;
    const int64_t most = operand->bound - 1;
    const bool saturates = is_compared && operand->bound < INT64_MAX;
    kp_short_numerals read;
    rows = kp_read_short_numerals(operand->column->texts + first, rows, &read);
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        const int64_t shift = scale - read.scales[row];
        int64_t rank = 0;
        bool is_ranked = is_compared;
        if (shift >= is_compared) {
            is_ranked = !__builtin_mul_overflow(read.digits[row], power_of_ten(shift), &rank);
        } else if (is_compared) {
            rank = drop_compared_digits(read.digits[row], -shift);
        }
        operand->space[row] = KP_MAX(KP_MIN(rank, most), -most);
        if (!is_ranked || (!saturates && operand->space[row] != rank)) {
            rows ^= rest & -rest;
        }
    }
    return rows;
}

static uint64_t fill_cells_as_times(kp_ranked *operand, size_t first, uint64_t rows) {
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        const kp_text cell = operand->column->texts[first + row];
        int64_t micros = 0;
        if (!kp_cell_read_moment(cell, &micros) ||
            !rank_wide(kp_nanos_of(micros, kp_nanoseconds_in(cell)), &operand->space[row])) {
            rows ^= rest & -rest;
        }
    }
    return rows;
}

/* ---- Choosing the way ---- */

const kp_column *kp_plain_column(const kp_evaluation *run, const kp_expr *expr) {
    if (expr->kind == KP_EXPR_CAST) {
        const kp_type from = expr->args[0]->type;
        const kp_type to = expr->type;
        const bool widens = from.kind <= to.kind && ((kp_is_integral(from) && kp_is_integral(to)) ||
                                                     (kp_is_floating(from) && kp_is_floating(to)));
        const bool stays_text = kp_is_string(from) && kp_is_string(to);
        const bool stays_time =
            kp_is_timestamp(from) && kp_is_timestamp(to) && from.unit == to.unit;
        expr = widens || stays_text || stays_time ? expr->args[0] : expr;
    }
    const bool is_plain = expr->kind == KP_EXPR_COLUMN && expr->type.kind != KP_TYPE_NULL;
    return is_plain ? &run->columns[expr->slot] : NULL;
}

/* The sizes below this are ranks of the type. */
static int64_t bound_of(kp_type type) {
    if (type.kind == KP_TYPE_DECIMAL && type.precision <= KP_NARROW_PRECISION) {
        return power_of_ten(type.precision);
    }
    return type.kind == KP_TYPE_INT ? INT32_MAX : INT64_MAX;
}

static void choose_for_cells(kp_ranked *operand, kp_type to, kp_cast_mode mode) {
    operand->bound = bound_of(to);
    if (to.kind == KP_TYPE_DOUBLE) {
        operand->fill = fill_cells_as_reals;
    } else if ((to.kind == KP_TYPE_DECIMAL && to.scale <= KP_NARROW_PRECISION) ||
               to.kind == KP_TYPE_INT || to.kind == KP_TYPE_BIGINT) {
        operand->fill = fill_cells_as_exact;
    } else if (kp_is_timestamp(to) && kp_counts_nanoseconds(to) &&
               (mode == KP_CAST_IMPLICIT || mode == KP_CAST_COMPARED)) {
        operand->fill = fill_cells_as_times;
    }
}

/* What a cast multiplies by, if that is all it does; else 0. */
static int64_t factor_of(kp_type from, kp_type to) {
    if (to.kind == KP_TYPE_DECIMAL && (kp_is_integral(from) || from.kind == KP_TYPE_DECIMAL)) {
        const int shift = to.scale - (from.kind == KP_TYPE_DECIMAL ? from.scale : 0);
        return shift >= 0 && shift <= KP_NARROW_PRECISION ? power_of_ten(shift) : 0;
    }
    if (!kp_is_timestamp(to) || !kp_is_datetime(from)) {
        return 0;
    }
    /* A narrow time counts microseconds here, and in UTC. */
    return (from.kind == KP_TYPE_DATE ? KP_MICROS_PER_DAY : 1) *
           (kp_counts_nanoseconds(to) ? KP_NANOS_PER_MICRO : 1);
}

static void choose_for_numbers(kp_ranked *operand, kp_type from, kp_type to) {
    operand->factor = factor_of(from, to);
    if (operand->factor > 0) {
        operand->bound = bound_of(to) / operand->factor;
        operand->fill = fill_products;
    } else if (kp_is_integral(from) && to.kind == KP_TYPE_DOUBLE) {
        operand->fill = fill_integers_as_reals;
    }
}

bool kp_ranked_open(kp_ranked *operand, const kp_evaluation *run, const kp_expr *expr) {
    const kp_type *type = &expr->type;
    const bool is_narrow = kp_storage_of(type) == KP_IN_NUMBERS;
    if (!is_narrow && !kp_is_wide(type)) {
        return false;
    }
    *operand = (kp_ranked){kp_plain_column(run, expr), operand->space, .expr = expr};
    if (kp_expr_is_constant(expr)) {
        const int64_t rank = kp_rank_of(type, &expr->value);
        for (size_t row = 0; row < KP_WORD_ROWS; row++) {
            operand->space[row] = rank;
        }
        return true;
    }
    if (operand->column != NULL) {
        operand->fill = kp_is_floating(*type) ? fill_reals
                        : is_narrow           ? fill_numbers
                                              : fill_wide_values;
    } else if (expr->kind == KP_EXPR_CAST && expr->args[0]->kind == KP_EXPR_COLUMN) {
        const kp_type *from = &expr->args[0]->type;
        operand->column = &run->columns[expr->args[0]->slot];
        if (from->kind == KP_TYPE_CELL) {
            choose_for_cells(operand, *type, expr->cast_mode);
        } else if (kp_storage_of(from) == KP_IN_NUMBERS) {
            choose_for_numbers(operand, *from, *type);
        }
    }
    return operand->fill != NULL;
}
