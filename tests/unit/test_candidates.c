/* What is added to the candidates comes back, whichever header it gets and wherever it is kept. */
#include "base/temp_file.h"
#include "kernel/candidates.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ADDED = 6000, LONGEST = 40000, NUMBER_SHIFT = 20 };

/* A fingerprint tells its candidate's number. Counts are taken off as they come back. */
static bool take_back(void *context, const kp_candidate *candidates, size_t count) {
    for (const kp_candidate *next = candidates; next < candidates + count; next++) {
        kp_candidate *added =
            (kp_candidate *)context + (uint16_t)(next->fingerprint >> NUMBER_SHIFT);
        assert_int_equal(next->fingerprint, added->fingerprint);
        assert_int_equal(next->row, added->row);
        assert_int_equal(next->count, added->count);
        assert_true(kp_text_equal(next->key, added->key));
        added->count = 0;
    }
    return true;
}

static void assert_come_back(size_t budget, uint64_t seed) {
    static const size_t sizes[] = {0, 1, 36, 36, 36, 254, 255, 256};
    static const uint64_t partitions[] = {0, 1, 256, KP_PARTITIONS - 1};
    static const int64_t steps[] = {1,
                                    -1,
                                    7,
                                    INT32_MAX,
                                    INT32_MAX + INT64_C(1),
                                    INT32_MIN,
                                    INT32_MIN - INT64_C(1),
                                    INT64_C(1) << KP_ROW_BITS};
    static char bytes[2 * LONGEST];
    static kp_candidate added[ADDED];
    for (size_t at = 0; at < sizeof bytes; at++) {
        bytes[at] = (char)below(&seed, 256);
    }
    kp_spill *spill = kp_spill_new(kp_temp_folder(NULL), 1);
    kp_candidates store = {.row_limit = 1, .budget = {spill, .bytes = budget}};
    kp_row_id row = UINT64_C(1) << 60;
    for (uint64_t number = 0; number < ADDED; number++) {
        const uint64_t fingerprint = ANY_OF(&seed, partitions) << (64 - KP_PARTITION_BITS) |
                                     below(&seed, 1 << 19) << 36 | number << NUMBER_SHIFT |
                                     below(&seed, 1 << NUMBER_SHIFT);
        const kp_text key = {bytes + below(&seed, LONGEST),
                             one_in(&seed, 100) ? LONGEST : ANY_OF(&seed, sizes)};
        row += (uint64_t)ANY_OF(&seed, steps);
        added[number] = (kp_candidate){fingerprint, row, one_in(&seed, 9) ? row : 1, key};
        assert_true(
            kp_candidates_add(&store, fingerprint, key, row, added[number].count, KP_NO_ROW));
    }
    assert_int_equal(store.segments.count > 0, budget == 0);
    kp_buffer loaded = {0};
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        assert_true(kp_candidates_each(&store, partition, &loaded, take_back, added));
    }
    for (size_t number = 0; number < ADDED; number++) {
        assert_int_equal(added[number].count, 0);
    }
    kp_buffer_free(&loaded);
    kp_candidates_free(&store);
    kp_spill_free(spill);
}

static void candidates_come_back_from_memory(void **state) {
    (void)state;
    assert_come_back(SIZE_MAX, 1);
}

static void candidates_come_back_from_disk(void **state) {
    (void)state;
    assert_come_back(0, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(candidates_come_back_from_memory),
        cmocka_unit_test(candidates_come_back_from_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
