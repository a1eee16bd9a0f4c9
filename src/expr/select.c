/* Each part of an outer AND narrows the rows for the next, as in Spark. The commonest parts take a
 * column at a time, and all others a row at a time. */
#include "expr/select.h"

#include "base/wide.h"
#include "expr/functions/comparison.h"

enum { WORD_ROWS = 64 };

/* The column, when that is all the node is, but for a cast that changes no bit; else NULL. */
static const kp_column *plain_column(const kp_evaluation *run, const kp_expr *expr) {
    if (expr->kind == KP_EXPR_CAST) {
        const kp_type from = expr->args[0]->type;
        const bool widens =
            kp_is_integral(from) && kp_is_integral(expr->type) && from.kind <= expr->type.kind;
        const bool stays_text = kp_is_string(from) && kp_is_string(expr->type);
        const bool stays_time =
            kp_is_timestamp(from) && kp_is_timestamp(expr->type) && from.unit == expr->type.unit;
        expr = widens || stays_text || stays_time ? expr->args[0] : expr;
    }
    const bool is_plain = expr->kind == KP_EXPR_COLUMN && expr->type.kind != KP_TYPE_NULL;
    return is_plain ? &run->columns[expr->slot] : NULL;
}

static uint64_t present_rows(const kp_column *column, size_t word) {
    return column->valid != NULL ? column->valid[word] : UINT64_MAX;
}

/* `standing` tells, for each `row` among `rows`, how its value stands to the literal. */
#define KEEP_ACCEPTED(rows, first, accepts, standing)                         \
    for (uint64_t rest = (rows); rest != 0; rest &= rest - 1) {               \
        const size_t row = (first) + (size_t)__builtin_ctzll(rest);           \
        (rows) ^= (rest & -rest) * (uint64_t)(((accepts) & (standing)) == 0); \
    }

static unsigned text_standing(kp_text a, kp_text b, unsigned accepts) {
    const bool only_equates = accepts == KP_EQUAL || accepts == (KP_LESS | KP_GREATER);
    if (only_equates) {
        return a.size == b.size && (a.size == 0 || a.data[0] == b.data[0]) &&
                       (a.size <= 1 || memcmp(a.data, b.data, a.size) == 0)
                   ? KP_EQUAL
                   : KP_LESS;
    }
    return kp_standing(kp_text_order(&a, &b));
}

/* A NaN in the column comes out greater, as Spark has it. */
static unsigned real_standing(int64_t bits, double literal) {
    const double value = (kp_value){.integer = bits}.real;
    return 1U << (!(value < literal) + !(value <= literal));
}

/* Of 64 numbers, whichever are wanted: without a branch, that is quicker. */
KP_WIDE static uint64_t accepted_numbers(const int64_t *numbers, int64_t literal,
                                         unsigned accepts) {
    const uint64_t less = (accepts & KP_LESS) != 0;
    const uint64_t equal = (accepts & KP_EQUAL) != 0;
    const uint64_t greater = (accepts & KP_GREATER) != 0;
    uint64_t rows = 0;
    for (uint64_t row = 0; row < WORD_ROWS; row++) {
        const uint64_t unequal = numbers[row] < literal ? less : greater;
        rows |= (numbers[row] == literal ? equal : unequal) << row;
    }
    return rows;
}

static uint64_t compare_word(const kp_column *column, size_t word, uint64_t rows,
                             const kp_expr *literal, unsigned accepts) {
    const size_t first = word * WORD_ROWS;
    const kp_value value = literal->value;
    rows &= present_rows(column, word);
    if (kp_storage_of(&literal->type) == KP_IN_TEXTS) {
        KEEP_ACCEPTED(rows, first, accepts, text_standing(column->texts[row], value.text, accepts))
    } else if (kp_storage_of(&literal->type) == KP_IN_VALUES) {
        KEEP_ACCEPTED(rows, first, accepts,
                      kp_standing(KP_ORDER(column->values[row].decimal, value.decimal)))
    } else if (kp_is_floating(literal->type)) {
        KEEP_ACCEPTED(rows, first, accepts, real_standing(column->numbers[row], value.real))
    } else {
        const int64_t number =
            literal->type.kind == KP_TYPE_DECIMAL ? (int64_t)value.decimal : value.integer;
        if (rows >> (WORD_ROWS - 1) != 0) { /* so all of them exist */
            return rows & accepted_numbers(column->numbers + first, number, accepts);
        }
        KEEP_ACCEPTED(rows, first, accepts, kp_standing(KP_ORDER(column->numbers[row], number)))
    }
    return rows;
}

static bool is_plain_literal(const kp_expr *expr) {
    return kp_expr_is_constant(expr) && !kp_is_collection(expr->type) &&
           !(kp_is_floating(expr->type) && expr->value.real != expr->value.real);
}

/* False, with nothing done, unless the part is a NULL test or compares a column with a literal. */
static bool narrow_by_column(const kp_evaluation *run, const kp_expr *part, kp_mask *rows) {
    const unsigned accepts = kp_comparison_accepts(part);
    const bool wants_null = kp_expr_calls(part, "isnull");
    if (accepts == 0 && !wants_null && !kp_expr_calls(part, "isnotnull")) {
        return false;
    }
    const kp_column *column = plain_column(run, part->args[0]);
    if (column == NULL || (accepts != 0 && !is_plain_literal(part->args[1]))) {
        return false;
    }
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        if (rows->words[word] == 0) {
            continue;
        }
        if (accepts != 0) {
            rows->words[word] =
                compare_word(column, word, rows->words[word], part->args[1], accepts);
        } else {
            const uint64_t present = present_rows(column, word);
            rows->words[word] &= wants_null ? ~present : present;
        }
    }
    return true;
}

static kp_status narrow_by_row(kp_evaluation *run, const kp_expr *part, kp_mask *rows) {
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        uint64_t kept = 0;
        for (uint64_t rest = rows->words[word]; rest != 0; rest &= rest - 1) {
            kp_evaluation_move_to(run, word * WORD_ROWS + (size_t)__builtin_ctzll(rest));
            kp_value truth;
            KP_TRY(kp_evaluate(run, part, &truth));
            kept |= (rest & -rest) * (uint64_t)(!truth.is_null & (truth.integer != 0));
        }
        rows->words[word] = kept;
    }
    return KP_OK;
}

static kp_status narrow(kp_evaluation *run, const kp_expr *part, kp_mask *rows) {
    if (!kp_expr_calls(part, "and")) {
        return narrow_by_column(run, part, rows) ? KP_OK : narrow_by_row(run, part, rows);
    }
    for (size_t index = 0; index < part->count; index++) {
        KP_TRY(narrow(run, part->args[index], rows));
    }
    return KP_OK;
}

kp_status kp_select_rows(kp_evaluation *run, const kp_expr *filter, size_t count, kp_mask *kept) {
    kp_mask_fill(kept, count);
    kp_status status = narrow(run, filter, kept);
    /* A later part may fail on an earlier row. */
    for (kp_status earlier = status; earlier != KP_OK;) {
        status = earlier;
        if (status == KP_ERROR_CANCELLED) {
            break;
        }
        const size_t row = run->row;
        const kp_expr *failed = run->failed;
        const kp_error cause = *run->error;
        kp_mask_fill(kept, row);
        earlier = narrow(run, filter, kept);
        if (earlier == KP_OK) {
            run->row = row;
            run->failed = failed;
            *run->error = cause;
        }
    }
    return status;
}
