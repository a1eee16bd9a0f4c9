#include "expr/column_tests.h"

#include "base/wide.h"
#include "expr/functions/comparison.h"
#include "expr/ranks.h"

/* Up to here, comparing with each value of a list is faster than a search. */
enum { MOST_NUMBERS_TRIED = 32, MOST_TEXTS_TRIED = 8 };

/* The literals of IN that are not NULL, in order. */
typedef struct list {
    const kp_value *values; /* NULL for any other condition */
    size_t count;
    uint64_t misses_are_false; /* all bits or none: a NULL in the list makes them NULL */
} list;

static list list_of(const kp_expr *condition) {
    list found = {kp_in_literals(condition), condition->count - 1, UINT64_MAX};
    while (found.values != NULL && found.count > 0 && found.values->is_null) {
        found = (list){found.values + 1, found.count - 1, 0};
    }
    return found;
}

static void settle(kp_truths *truths, size_t word, uint64_t decided, uint64_t hits, list among) {
    truths->is_true.words[word] |= decided & hits;
    truths->is_false.words[word] |= decided & ~hits & among.misses_are_false;
}

/* ---- Numbers and times ---- */

KP_WIDE static uint64_t rows_less(const int64_t *left, const int64_t *right) {
    uint64_t rows = 0;
    for (uint64_t row = 0; row < KP_WORD_ROWS; row++) {
        rows |= (uint64_t)(left[row] < right[row]) << row;
    }
    return rows;
}

KP_WIDE static uint64_t rows_equal(const int64_t *ranks, int64_t wanted) {
    uint64_t rows = 0;
    for (uint64_t row = 0; row < KP_WORD_ROWS; row++) {
        rows |= (uint64_t)(ranks[row] == wanted) << row;
    }
    return rows;
}

static uint64_t rows_accepted(const int64_t *left, const int64_t *right, unsigned accepts) {
    /* What accepts equal values is the opposite of what doesn't. */
    const uint64_t flip = (accepts & KP_EQUAL) != 0 ? UINT64_MAX : 0;
    accepts ^= (unsigned)flip;
    return flip ^ (((accepts & KP_LESS) != 0 ? rows_less(left, right) : 0) |
                   ((accepts & KP_GREATER) != 0 ? rows_less(right, left) : 0));
}

static uint64_t rows_listed(const int64_t *ranks, uint64_t rows, const kp_type *type, list among) {
    uint64_t hits = 0;
    if (among.count <= MOST_NUMBERS_TRIED) {
        for (size_t index = 0; index < among.count; index++) {
            hits |= rows_equal(ranks, kp_rank_of(type, &among.values[index]));
        }
        return hits;
    }
    for (; rows != 0; rows &= rows - 1) {
        const int64_t rank = ranks[__builtin_ctzll(rows)];
        const size_t place = KP_BISECT(at, among.count, kp_rank_of(type, &among.values[at]) < rank);
        if (place < among.count && kp_rank_of(type, &among.values[place]) == rank) {
            hits |= rows & -rows;
        }
    }
    return hits;
}

void kp_test_numbers(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                     kp_truths *truths) {
    const unsigned accepts = kp_comparison_accepts(condition);
    const list among = list_of(condition);
    const kp_expr *subject = accepts != 0 || among.values != NULL ? condition->args[0] : condition;
    kp_ranked left;
    kp_ranked right;
    right.column = NULL;
    if (!kp_ranked_open(&left, run, subject) ||
        (accepts != 0 && !kp_ranked_open(&right, run, condition->args[1])) ||
        (left.column == NULL && right.column == NULL)) {
        return;
    }
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        /* The left side is evaluated first, so it may fail even where the right one is NULL. */
        const uint64_t present = kp_present_among(left.column, word, rows->words[word]);
        uint64_t decided = present != 0 ? kp_ranked_fill(&left, word, present) : 0;
        rows->words[word] = present ^ decided;
        decided = kp_present_among(right.column, word, decided);
        if (decided == 0) {
            continue;
        }
        uint64_t hits = 0;
        if (accepts != 0) {
            const uint64_t ranked = kp_ranked_fill(&right, word, decided);
            rows->words[word] |= decided ^ ranked;
            decided = ranked;
            hits = rows_accepted(left.ranks, right.ranks, accepts);
        } else {
            hits = among.values != NULL ? rows_listed(left.ranks, decided, &subject->type, among)
                                        : ~rows_equal(left.ranks, false);
        }
        settle(truths, word, decided, hits, among);
    }
}

/* ---- Texts ---- */

/* Sizes and first bytes rule out most rows, with no branch to mispredict. */
static uint64_t texts_equal(const kp_text *texts, uint64_t rows, kp_text wanted) {
    const char *const first = wanted.size > 0 ? wanted.data : "";
    uint64_t hits = 0;
    for (; rows != 0; rows &= rows - 1) {
        const kp_text text = texts[__builtin_ctzll(rows)];
        const bool is_alike =
            (text.size == wanted.size) & (*(text.size > 0 ? text.data : "") == *first);
        hits |= rows & -rows & -(uint64_t)is_alike;
    }
    for (rows = wanted.size > 1 ? hits : 0; rows != 0; rows &= rows - 1) {
        if (memcmp(texts[__builtin_ctzll(rows)].data, wanted.data, wanted.size) != 0) {
            hits ^= rows & -rows;
        }
    }
    return hits;
}

static uint64_t texts_accepted(const kp_text *texts, uint64_t rows, kp_text literal,
                               unsigned accepts) {
    if (accepts == KP_EQUAL || accepts == (KP_LESS | KP_GREATER)) {
        return texts_equal(texts, rows, literal) ^ (accepts == KP_EQUAL ? 0 : UINT64_MAX);
    }
    uint64_t hits = 0;
    for (; rows != 0; rows &= rows - 1) {
        const unsigned standing =
            kp_standing(kp_text_order(&texts[__builtin_ctzll(rows)], &literal));
        hits |= rows & -rows & -(uint64_t)((accepts & standing) != 0);
    }
    return hits;
}

static uint64_t texts_listed(const kp_text *texts, uint64_t rows, list among) {
    uint64_t hits = 0;
    if (among.count <= MOST_TEXTS_TRIED) {
        for (size_t index = 0; index < among.count; index++) {
            hits |= texts_equal(texts, rows & ~hits, among.values[index].text);
        }
        return hits;
    }
    for (; rows != 0; rows &= rows - 1) {
        const kp_text *text = &texts[__builtin_ctzll(rows)];
        const size_t place =
            KP_BISECT(at, among.count, kp_text_order(&among.values[at].text, text) < 0);
        if (place < among.count && kp_text_equal(among.values[place].text, *text)) {
            hits |= rows & -rows;
        }
    }
    return hits;
}

void kp_test_texts(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                   kp_truths *truths) {
    const unsigned accepts = kp_comparison_accepts(condition);
    const list among = list_of(condition);
    if (accepts != 0 ? !kp_expr_is_constant(condition->args[1]) : among.values == NULL) {
        return;
    }
    const kp_column *column = kp_plain_column(run, condition->args[0]);
    if (column == NULL || kp_storage_of(&condition->args[0]->type) != KP_IN_TEXTS) {
        return;
    }
    for (size_t word = 0; word < KP_COUNT(rows->words); word++) {
        const uint64_t decided = kp_present_among(column, word, rows->words[word]);
        rows->words[word] = 0;
        if (decided != 0) {
            const kp_text *texts = column->texts + word * KP_WORD_ROWS;
            settle(truths, word, decided,
                   accepts != 0
                       ? texts_accepted(texts, decided, condition->args[1]->value.text, accepts)
                       : texts_listed(texts, decided, among),
                   among);
        }
    }
}

/* ---- NULL ---- */

void kp_test_presence(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                      kp_truths *truths) {
    const bool wants_null = kp_expr_calls(condition, "isnull");
    const kp_column *column = wants_null || kp_expr_calls(condition, "isnotnull")
                                  ? kp_plain_column(run, condition->args[0])
                                  : NULL;
    for (size_t word = 0; column != NULL && word < KP_COUNT(rows->words); word++) {
        const uint64_t present = kp_present_among(column, word, rows->words[word]);
        (wants_null ? &truths->is_false : &truths->is_true)->words[word] |= present;
        (wants_null ? &truths->is_true : &truths->is_false)->words[word] |=
            rows->words[word] ^ present;
        rows->words[word] = 0;
    }
}
