/* A filter is decided part by part, each for all the rows that reach it. Those are the rows for
 * which Spark would evaluate it, so no other row can fail.
 *
 * A part takes the cheapest way that is open to it: a column at a time (column_tests.c), once for
 * each entry of a dictionary, or a row at a time. The last two go through the rows in order, and
 * only they can fail. */
#include "expr/select.h"

#include "base/bits.h"
#include "expr/column_tests.h"
#include "expr/ranks.h"

#include <endian.h>

/* A batch has too few rows to gain from a larger dictionary. */
enum { MOST_ENTRIES = KP_BATCH_ROWS / 2 };

/* How far a search for a part's columns goes: with shared nodes, a tree may be vast. */
enum { MOST_NODES = 256 };

/* Logic that is nested further takes a row at a time, which needs far less stack. */
enum { DEEPEST = 16 };

enum { IS_TRUE = 1, IS_FALSE = 2, IS_KNOWN = 4 };

static kp_status evaluate_row(kp_evaluation *run, const kp_expr *part, size_t row, uint8_t *truth) {
    kp_evaluation_move_to(run, row);
    kp_value value;
    KP_TRY(kp_evaluate(run, part, &value));
    *truth = (uint8_t)(IS_KNOWN | (value.is_null ? 0 : IS_FALSE >> (value.integer != 0)));
    return KP_OK;
}

static void settle_row(kp_truths *truths, size_t row, uint8_t truth) {
    truths->is_true.words[row / KP_WORD_ROWS] |= (uint64_t)((truth & IS_TRUE) != 0)
                                                 << row % KP_WORD_ROWS;
    truths->is_false.words[row / KP_WORD_ROWS] |= (uint64_t)((truth & IS_FALSE) != 0)
                                                  << row % KP_WORD_ROWS;
}

static kp_status decide_by_row(kp_evaluation *run, const kp_expr *part, const kp_mask *rows,
                               kp_truths *truths) {
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        for (uint64_t rest = rows->words[word]; rest != 0; rest &= rest - 1) {
            const size_t row = word * KP_WORD_ROWS + (size_t)__builtin_ctzll(rest);
            uint8_t truth = 0;
            KP_TRY(evaluate_row(run, part, row, &truth));
            settle_row(truths, row, truth);
        }
    }
    return KP_OK;
}

/* ---- Dictionaries ---- */

/* Whether the node names no column but the one at `slot`, which is SIZE_MAX until one is met. */
static bool has_one_column(const kp_expr *expr, size_t *slot, size_t *nodes) {
    if (expr->kind == KP_EXPR_COLUMN) {
        *slot = *slot == SIZE_MAX ? expr->slot : *slot;
        return *slot == expr->slot;
    }
    bool has_one = true;
    for (size_t index = 0; has_one && index < expr->count; index++) {
        const kp_expr *arg = expr->args[index];
        has_one = arg->kind == KP_EXPR_LITERAL ||
                  (++*nodes < MOST_NODES && has_one_column(arg, slot, nodes));
    }
    return has_one;
}

/* The column whose codes decide the part, or NULL. No function gives two results for one value. */
static const kp_column *coded_column(const kp_evaluation *run, const kp_expr *part) {
    size_t slot = SIZE_MAX;
    if (!has_one_column(part, &slot, &(size_t){0}) || slot == SIZE_MAX) {
        return NULL;
    }
    const kp_column *column = &run->columns[slot];
    return column->codes != NULL && column->dictionary->count <= MOST_ENTRIES ? column : NULL;
}

/* An entry is evaluated at the first row that has it, so that is the row that fails. */
static kp_status decide_by_code(kp_evaluation *run, const kp_expr *part, const kp_column *column,
                                const kp_mask *rows, kp_truths *truths) {
    uint8_t by_code[MOST_ENTRIES + 1] = {0}; /* the last is for NULL */
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        const uint64_t wanted = rows->words[word];
        if (wanted == 0) {
            continue;
        }
        const size_t first = word * KP_WORD_ROWS;
        const size_t count = KP_WORD_ROWS - (size_t)__builtin_clzll(wanted);
        const uint32_t *const codes = column->codes + first;
        const uint64_t present = kp_present_among(column, word, wanted);
        uint8_t found[KP_WORD_ROWS] = {0};
#pragma GCC unroll 8
        for (size_t row = 0; row < count; row++) {
            found[row] = by_code[codes[row] % MOST_ENTRIES];
        }
        const uint64_t nulls = wanted ^ present;
        const uint64_t known = present & kp_bits_of_flags(found, IS_KNOWN);
        truths->is_true.words[word] |= known & kp_bits_of_flags(found, IS_TRUE);
        truths->is_false.words[word] |= known & kp_bits_of_flags(found, IS_FALSE);
        for (uint64_t rest = wanted ^ known; rest != 0; rest &= rest - 1) {
            const size_t row = (size_t)__builtin_ctzll(rest);
            uint8_t *truth = &by_code[(nulls >> row & 1) != 0 ? MOST_ENTRIES : codes[row]];
            KP_TRY(*truth == 0 ? evaluate_row(run, part, first + row, truth) : KP_OK);
            settle_row(truths, first + row, *truth);
        }
    }
    return KP_OK;
}

/* ---- Logic ---- */

static bool is_empty(const kp_mask *rows) {
    uint64_t any = 0;
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        any |= rows->words[word];
    }
    return any == 0;
}

static kp_status decide(kp_evaluation *run, const kp_expr *part, size_t depth, kp_mask rows,
                        kp_truths *truths);

/* AND goes on until an argument is false, and OR until one is true. */
static kp_status decide_in_turn(kp_evaluation *run, const kp_expr *part, size_t depth,
                                kp_mask *rows, kp_truths *truths) {
    const bool is_and = kp_expr_calls(part, "and");
    kp_mask *const stopped = is_and ? &truths->is_false : &truths->is_true;
    kp_mask *const passed = is_and ? &truths->is_true : &truths->is_false;
    *passed = *rows;
    for (size_t index = 0; index < part->count && !is_empty(rows); index++) {
        kp_truths next;
        KP_TRY(decide(run, part->args[index], depth + 1, *rows, &next));
        for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
            stopped->words[word] |= (is_and ? &next.is_false : &next.is_true)->words[word];
            passed->words[word] &= (is_and ? &next.is_true : &next.is_false)->words[word];
            rows->words[word] &= ~stopped->words[word];
        }
    }
    return KP_OK;
}

static kp_status decide(kp_evaluation *run, const kp_expr *part, size_t depth, kp_mask rows,
                        kp_truths *truths) {
    if (depth < DEEPEST && kp_expr_calls(part, "not")) {
        KP_TRY(decide(run, part->args[0], depth + 1, rows, truths));
        *truths = (kp_truths){truths->is_false, truths->is_true};
        return KP_OK;
    }
    *truths = (kp_truths){0};
    if (depth < DEEPEST && (kp_expr_calls(part, "and") || kp_expr_calls(part, "or"))) {
        return decide_in_turn(run, part, depth, &rows, truths);
    }
    kp_test_presence(run, part, &rows, truths);
    kp_test_numbers(run, part, &rows, truths);
    if (is_empty(&rows)) {
        return KP_OK;
    }
    const kp_column *coded = coded_column(run, part);
    if (coded != NULL) {
        return decide_by_code(run, part, coded, &rows, truths);
    }
    kp_test_texts(run, part, &rows, truths);
    return decide_by_row(run, part, &rows, truths);
}

/* In an outer AND, a NULL stops a row too, as in Spark. */
static kp_status narrow(kp_evaluation *run, const kp_expr *part, kp_mask *rows) {
    if (!kp_expr_calls(part, "and")) {
        kp_truths truths;
        KP_TRY(decide(run, part, 0, *rows, &truths));
        *rows = truths.is_true;
        return KP_OK;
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
