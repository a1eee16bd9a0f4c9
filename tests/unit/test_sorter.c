/* The sorter against qsort, in memory and spilled. */
#include "base/temp_file.h"
#include "base/vector.h"
#include "kernel/sorter.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LANES = 2, ROWS = 36000, LONGEST = 700 };

/* A key is some zeros and then some random bytes. */
typedef struct shape {
    size_t least_zeros;
    size_t most_zeros;
    size_t most_random;
    unsigned alphabet;
} shape;

static int order_rows(const void *left, const void *right) {
    const kp_sorted_row *a = left;
    const kp_sorted_row *b = right;
    const int order = kp_text_order(&a->key, &b->key);
    return order != 0 ? order : KP_ORDER(a->row, b->row);
}

static void assert_sorts(shape keys, size_t budget, uint64_t *seed) {
    kp_spill *spill = kp_spill_new(kp_temp_folder(NULL), LANES);
    kp_sorter *sorter = kp_sorter_new(LANES, (kp_budget){spill, .bytes = budget});
    kp_sorted_row *rows = calloc(ROWS, sizeof *rows);
    char *bytes = calloc(ROWS, LONGEST);
    assert_true(spill != NULL && sorter != NULL && rows != NULL && bytes != NULL);
    for (size_t index = 0; index < ROWS; index++) {
        char *key = bytes + index * LONGEST;
        size_t size = keys.least_zeros + below(seed, keys.most_zeros - keys.least_zeros + 1);
        for (size_t left = below(seed, keys.most_random + 1); left > 0; left--) {
            key[size++] = (char)(below(seed, keys.alphabet));
        }
        rows[index] = (kp_sorted_row){{key, size}, index * 7919 % ROWS, {key, index % 20}};
        assert_true(kp_sorter_add(sorter, below(seed, LANES), rows[index]));
    }
    assert_true(kp_sorter_start(sorter));
    qsort(rows, ROWS, sizeof *rows, order_rows);
    for (size_t index = 0; index < ROWS; index++) {
        const kp_sorted_row least = kp_sorter_least(sorter);
        assert_int_equal(least.row, rows[index].row);
        assert_true(kp_text_equal(least.key, rows[index].key));
        assert_true(kp_text_equal(least.payload, rows[index].payload));
        assert_true(kp_sorter_drop(sorter));
    }
    assert_null(kp_sorter_least(sorter).key.data);
    kp_sorter_free(sorter);
    kp_spill_free(spill);
    free(rows);
    free(bytes);
}

static void rows_come_by_key_and_then_by_id(void **state) {
    (void)state;
    static const shape shapes[] = {
        {0, 0, 0, 1},   {0, 0, 12, 256}, {0, 0, 20, 2},     {0, 20, 0, 1},
        {13, 13, 3, 9}, {0, 690, 1, 2},  {600, 600, 2, 50},
    };
    uint64_t seed = 1;
    for (const shape *keys = shapes; keys < shapes + sizeof shapes / sizeof *shapes; keys++) {
        assert_sorts(*keys, SIZE_MAX, &seed);
        assert_sorts(*keys, 0, &seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_come_by_key_and_then_by_id)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
