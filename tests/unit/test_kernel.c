/* The kernel against sorting, on several threads, with and without colliding fingerprints. */
#include "base/workers.h"
#include "kernel/duplicates.h"
#include "kernel/runs.h"
#include "kernel/sketch.h"
#include "seeded.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>

#include <cmocka.h>

enum { MOST_PARTS = 4, MOST_THREADS = 4, TEXT_SIZE = 24, ROWS_KEPT = 3, ODD_BATCH = 1999 };
enum { ENTRIES = 10 };

/* Stands for NULL in a table, and is no value of any test. */
#define NULL_CELL INT64_C(-777)

typedef struct table_row {
    int64_t cells[MOST_PARTS];
    kp_row_id id;
} table_row;

typedef struct table {
    table_row *rows;
    uint64_t row_count;
    kp_key_part parts[MOST_PARTS];
    kp_key_shape shape;
    kp_duplicates *duplicates; /* NULL to fill the sketches */
    kp_sketch sketches[MOST_THREADS];
    const kp_row_set *chosen;
    bool is_rereadable;
    bool is_narrow;
    bool marks_suspects;
    bool picks_rows;       /* a later read has only the chosen rows in its batches */
    kp_row_id deleted_row; /* if not 0, no read that picks has it */
    bool is_reversed;      /* the batches come from the last to the first */
    size_t row_limit;
    size_t budget;         /* for each of an even number of threads */
    bool has_dictionaries; /* in batches whose cells are all from 0 to 4, each listed twice */
    const char *log_folder;
    atomic_size_t next_row;
} table;

typedef struct scratch {
    int64_t numbers[MOST_PARTS][KP_BATCH_ROWS];
    kp_text texts[MOST_PARTS][KP_BATCH_ROWS];
    char bytes[MOST_PARTS][KP_BATCH_ROWS][TEXT_SIZE];
    uint32_t codes[MOST_PARTS][KP_BATCH_ROWS];
    kp_mask valid[MOST_PARTS];
    kp_column columns[MOST_PARTS];
    kp_row_id picked[KP_BATCH_ROWS];
    kp_keys keys;
} scratch;

static table *new_table(uint64_t row_count, size_t part_count, kp_kind kind) {
    table *data = calloc(1, sizeof *data);
    assert_non_null(data);
    data->rows = calloc(row_count, sizeof *data->rows);
    assert_non_null(data->rows);
    data->row_count = row_count;
    data->row_limit = ROWS_KEPT;
    data->budget = (size_t)1 << 30;
    for (uint64_t row = 0; row < row_count; row++) {
        data->rows[row].id = row;
    }
    for (size_t part = 0; part < part_count; part++) {
        data->parts[part] = (kp_key_part){.column = part, .kind = kind};
    }
    data->shape = (kp_key_shape){.parts = data->parts, .part_count = part_count, .seed = row_count};
    return data;
}

static void free_table(table *data) {
    for (size_t worker = 0; worker < MOST_THREADS; worker++) {
        kp_sketch_free(&data->sketches[worker]);
    }
    free(data->rows);
    free(data);
}

static void fill_column(const table *data, const kp_batch *batch, size_t part, scratch *own) {
    static const kp_column_dictionary dictionary = {.count = ENTRIES};
    bool has_codes = data->has_dictionaries;
    kp_mask_fill(&own->valid[part], batch->count);
    for (size_t row = 0; row < batch->count; row++) {
        const int64_t cell = data->rows[kp_batch_row(batch, row)].cells[part];
        own->numbers[part][row] = cell == NULL_CELL ? (int64_t)row : cell;
        if (data->parts[part].kind != KP_KIND_FIXED) {
            (void)snprintf(own->bytes[part][row], TEXT_SIZE, "%" PRId64, own->numbers[part][row]);
            own->texts[part][row] = kp_text_of(own->bytes[part][row]);
        }
        has_codes &= cell == NULL_CELL || (cell >= 0 && cell < ENTRIES / 2);
        own->codes[part][row] = (uint32_t)cell * 2 + (row % 7 == 0);
        if (cell == NULL_CELL) {
            kp_mask_remove(&own->valid[part], row);
        }
    }
    own->columns[part] = (kp_column){.numbers = own->numbers[part],
                                     .texts = own->texts[part],
                                     .valid = own->valid[part].words,
                                     .codes = has_codes ? own->codes[part] : NULL,
                                     .dictionary = has_codes ? &dictionary : NULL};
}

static kp_status feed_batch(table *data, size_t worker, const kp_batch *batch, scratch *own,
                            kp_error *error) {
    for (size_t part = 0; part < data->shape.part_count; part++) {
        fill_column(data, batch, part, own);
    }
    kp_mask rows;
    kp_mask_fill(&rows, batch->count);
    for (size_t row = 0; data->chosen != NULL && row < batch->count; row++) {
        if (!kp_row_set_has(data->chosen, kp_batch_row(batch, row))) {
            kp_mask_remove(&rows, row);
        }
    }
    if (data->duplicates != NULL) {
        kp_duplicates_condense(data->duplicates, &own->keys, batch, &rows);
    } else {
        kp_keys_condense(&own->keys, &data->shape, batch, 1, &rows);
    }
    KP_TRY_ALLOC(kp_keys_load(&own->keys, &data->shape, batch, &rows), error);
    if (data->duplicates != NULL) {
        return kp_duplicates_add(data->duplicates, worker, &own->keys, batch, error);
    }
    KP_TRY_ALLOC(kp_sketch_add(&data->sketches[worker], &own->keys), error);
    return KP_OK;
}

static void pick_rows(const table *data, kp_batch *batch, kp_row_id *picked) {
    size_t count = 0;
    for (kp_row_id row = batch->first_row; row < batch->first_row + batch->count; row++) {
        picked[count] = row;
        count += (data->chosen == NULL || kp_row_set_has(data->chosen, row)) &&
                 (data->deleted_row == 0 || row != data->deleted_row);
    }
    batch->rows = count < batch->count ? picked : NULL;
    batch->count = count;
    batch->first_row = picked[0];
}

static kp_status feed_job(void *context, size_t worker, kp_error *error) {
    table *data = context;
    scratch *own = calloc(1, sizeof *own);
    KP_TRY_ALLOC(own, error);
    kp_status status = KP_OK;
    const size_t last = (data->row_count - 1) / ODD_BATCH * ODD_BATCH;
    for (size_t next;
         status == KP_OK && (next = atomic_fetch_add(&data->next_row, ODD_BATCH)) <= last;) {
        const size_t first = data->is_reversed ? last - next : next;
        kp_batch batch = {.count = KP_MIN((size_t)ODD_BATCH, data->row_count - first),
                          .first_row = first,
                          .columns = own->columns};
        if (data->picks_rows) {
            pick_rows(data, &batch, own->picked);
        }
        status = batch.count > 0 ? feed_batch(data, worker, &batch, own, error) : KP_OK;
    }
    kp_keys_free(&own->keys);
    free(own);
    return status;
}

static void feed(table *data, size_t threads, const kp_row_set *chosen) {
    kp_error error;
    data->next_row = 0;
    data->chosen = chosen;
    assert_int_equal(kp_workers_run(threads, feed_job, data, &error), KP_OK);
}

static int order_keys(const void *a, const void *b) {
    const table_row *left = a;
    const table_row *right = b;
    const int order = memcmp(left->cells, right->cells, sizeof left->cells);
    return order != 0 ? order : KP_ORDER(left->id, right->id);
}

typedef struct sorted_group {
    const table_row *first;
    size_t count;
} sorted_group;

static int order_sizes(const void *a, const void *b) {
    const sorted_group *left = a;
    const sorted_group *right = b;
    return left->count != right->count ? KP_ORDER(right->count, left->count)
                                       : KP_ORDER(left->first->id, right->first->id);
}

/* Of numbers, with NULL first. */
static int order_sizes_then_keys(const void *a, const void *b) {
    const sorted_group *left = a;
    const sorted_group *right = b;
    int order = KP_ORDER(right->count, left->count);
    for (size_t part = 0; order == 0 && part < MOST_PARTS; part++) {
        const int64_t cells[] = {left->first->cells[part], right->first->cells[part]};
        order = KP_ORDER(cells[0] != NULL_CELL, cells[1] != NULL_CELL);
        order = order != 0 ? order : KP_ORDER(cells[0], cells[1]);
    }
    return order;
}

static void assert_same_as_sorting(const table *data, const kp_found_groups *found,
                                   const kp_row_set *suspects) {
    table_row *sorted = calloc(data->row_count, sizeof *sorted);
    sorted_group *groups = calloc(data->row_count, sizeof *groups);
    assert_true(sorted != NULL && groups != NULL);
    memcpy(sorted, data->rows, data->row_count * sizeof *sorted);
    qsort(sorted, data->row_count, sizeof *sorted, order_keys);
    size_t group_count = 0;
    size_t rows = 0;
    for (size_t first = 0, end = 1; first < data->row_count; first = end++) {
        while (end < data->row_count &&
               memcmp(sorted[first].cells, sorted[end].cells, sizeof sorted->cells) == 0) {
            end++;
        }
        if (end - first > 1) {
            groups[group_count++] = (sorted_group){&sorted[first], end - first};
            rows += end - first;
            for (size_t row = first; suspects != NULL && row < end; row++) {
                assert_true(kp_row_set_has(suspects, sorted[row].id));
            }
        }
    }
    qsort(groups, group_count, sizeof *groups,
          data->shape.is_ordered ? order_sizes_then_keys : order_sizes);
    assert_int_equal(found->total_groups, group_count);
    assert_int_equal(found->total_rows, rows);
    assert_int_equal(found->largest.count, KP_MIN(group_count, found->limit));
    for (size_t index = 0; index < found->largest.count; index++) {
        const kp_found_group *group = &found->largest.items[index];
        assert_int_equal(group->count, groups[index].count);
        assert_int_equal(group->row_count, KP_MIN(group->count, (uint64_t)data->row_limit));
        for (size_t row = 0; row < group->row_count; row++) {
            assert_int_equal(group->rows[row], groups[index].first[row].id);
        }
    }
    free(groups);
    free(sorted);
}

/* Returns how many rows had to be read again. */
static uint64_t check_table(table *data, size_t threads, size_t group_limit) {
    kp_error error;
    /* An odd number of threads has no budget at all, so everything spills. */
    const kp_budget budget = {kp_spill_new("/tmp", threads), 0,
                              threads % 2 == 1 ? 0 : data->budget};
    kp_row_set marked = {0};
    kp_row_set *suspects = data->marks_suspects ? &marked : NULL;
    data->duplicates = kp_duplicates_new(
        &(kp_duplicates_setup){threads, budget, group_limit, data->row_limit, &data->shape,
                               suspects, .wide_rows = data->is_narrow ? 0 : UINT64_MAX,
                               .rereadable_rows = data->is_rereadable ? data->row_count : 0,
                               .log_folder = data->log_folder});
    assert_non_null(data->duplicates);
    const kp_row_set *wanted = NULL;
    uint64_t read_again = 0;
    do {
        read_again += wanted != NULL ? kp_row_set_count(wanted) : 0;
        feed(data, threads, wanted);
        assert_int_equal(
            kp_duplicates_advance(data->duplicates, &data->row_count, 1, &wanted, &error), KP_OK);
    } while (wanted != NULL);
    assert_int_equal(kp_duplicates_rows(data->duplicates),
                     data->row_count - (data->deleted_row > 0));
    assert_same_as_sorting(data, kp_duplicates_groups(data->duplicates), suspects);
    kp_row_set_free(&marked);
    kp_duplicates_free(data->duplicates);
    kp_spill_free(budget.spill);
    return read_again;
}

static void colliding_fingerprints_are_no_duplicates(void **state) {
    (void)state;
    for (unsigned dropped = 56; dropped <= 64; dropped += 4) {
        for (kp_kind kind = KP_KIND_FIXED; kind <= KP_KIND_BYTES; kind++) {
            table *data = new_table(3000, 1, kind);
            data->shape.dropped_bits = dropped;
            for (uint64_t row = 0; row < data->row_count; row++) {
                data->rows[row].cells[0] = (int64_t)row;
            }
            assert_true(check_table(data, 2, 10) > data->row_count * 9 / 10);

            data->rows[2999].cells[0] = 7;
            data->rows[5].cells[0] = data->rows[2500].cells[0] = NULL_CELL;
            check_table(data, 2, 10);
            free_table(data);
        }
    }
}

static void random_keys_group_as_by_sorting(void **state) {
    (void)state;
    static const uint64_t spreads[] = {3, 400, 90000, 30000000};
    uint64_t seed = 1;
    for (size_t round = 0; round < 24; round++) {
        const size_t parts = 1 + round % 3;
        table *data = new_table(round < 4 ? 150000 : 1 + below(&seed, 20000), parts,
                                round % 5 < 3 ? KP_KIND_FIXED : KP_KIND_TEXT);
        data->shape.dropped_bits = round % 7 == 6 ? 50 : 0;
        data->is_rereadable = round % 8 < 4;
        data->is_narrow = round % 3 > 0;
        data->has_dictionaries = round % 16 < 8;
        data->marks_suspects = round % 11 == 2;
        data->log_folder = round % 3 == 0 ? "/tmp" : NULL;
        for (uint64_t row = 0; row < data->row_count; row++) {
            for (size_t part = 0; part < parts; part++) {
                const uint64_t spread = part == 0 ? spreads[round % 4] : 3;
                data->rows[row].cells[part] =
                    one_in(&seed, 50) ? NULL_CELL
                                      : (int64_t)below(&seed, spread) - !data->has_dictionaries;
            }
        }
        check_table(data, 1 + round % MOST_THREADS, round % 2 == 0 ? 10 : KP_UNLIMITED);
        free_table(data);
    }
}

/* Every combination of the values that sit on the borders of a packing, some of them twice. */
static void packing_keeps_border_values_apart(void **state) {
    (void)state;
    static const int64_t borders[] = {NULL_CELL,        0,         -1,        127,       -128,
                                      1 << 20,          -1048576,  INT32_MAX, INT32_MIN, INT64_MAX,
                                      INT64_C(1) << 55, INT64_MIN, 32767,     -32768};
    uint64_t combinations = 1;
    for (size_t parts = 1; parts <= MOST_PARTS; parts++) {
        combinations *= KP_COUNT(borders);
        table *data = new_table(combinations + combinations / 3, parts, KP_KIND_FIXED);
        for (uint64_t row = 0; row < data->row_count; row++) {
            uint64_t digits = row < combinations ? row : row * 5;
            for (size_t part = 0; part < parts; part++, digits /= KP_COUNT(borders)) {
                data->rows[row].cells[part] = borders[digits % KP_COUNT(borders)];
            }
        }
        check_table(data, 3, 10);
        free_table(data);
    }
}

/* Each batch packs without loss, and both keys set the same bit: 2^48 in the first part's code, and
 * 2^8 in the second's. */
static void pairs_that_pack_alike_are_confirmed(void **state) {
    (void)state;
    table *data = new_table(2 * (uint64_t)ODD_BATCH, 2, KP_KIND_FIXED);
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = row < ODD_BATCH ? -(INT64_C(1) << 47) : NULL_CELL;
        data->rows[row].cells[1] = row < ODD_BATCH ? NULL_CELL : -128;
    }
    assert_true(check_table(data, 2, 10) > 0);
    free_table(data);
}

/* Three groups of one size, so their order is that of their keys, with NULL first. */
static void only_the_number_that_stands_for_null_is_confirmed(void **state) {
    (void)state;
    for (size_t round = 0; round < 8; round++) {
        table *data = new_table(9000, 1, KP_KIND_FIXED);
        const bool is_like_null = round % 2 == 1;
        const int64_t cells[] = {is_like_null ? kp_null_number(&data->shape) : 5, INT64_MIN,
                                 round % 4 < 2 ? NULL_CELL : INT64_MIN + 1};
        data->shape.is_ordered = round < 4;
        for (uint64_t row = 0; row < data->row_count; row++) {
            data->rows[row].cells[0] = row % 9 < 3 ? cells[row % 9] : (int64_t)row + 10;
        }
        assert_int_equal(check_table(data, 2, 10) > 0, is_like_null);
        free_table(data);
    }
}

static void keys_that_fit_are_read_once(void **state) {
    (void)state;
    for (size_t parts = 1; parts <= 3; parts++) {
        table *data = new_table(5000, parts, KP_KIND_FIXED);
        for (uint64_t row = 0; row < data->row_count; row++) {
            data->rows[row].cells[0] = (int64_t)(row / 2) * (parts < 3 ? INT64_C(1) << 40 : 100);
            data->rows[row].cells[parts - 1] += row % 4 == 0 ? 1 : 0;
        }
        assert_int_equal(check_table(data, 2, 10), 0);
        free_table(data);
    }
}

static void short_texts_are_read_once(void **state) {
    (void)state;
    table *data = new_table(9000, 1, KP_KIND_TEXT);
    uint64_t seed = 2;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)(row < 1000 ? row : below(&seed, 10000000));
    }
    data->rows[1].cells[0] = data->rows[8999].cells[0] = NULL_CELL;
    assert_int_equal(check_table(data, 2, 10), 0);
    data->rows[2].cells[0] = 10000000;
    assert_true(check_table(data, 2, 10) > 0);
    free_table(data);
}

/* Ascending and scattered, from several starts, with keys on both sides of the window too. */
static void dense_keys_are_read_again_only_if_they_repeat(void **state) {
    (void)state;
    static const int64_t starts[] = {1, -5000, INT64_MAX - 40000, INT64_MIN, INT64_C(1) << 40};
    for (size_t round = 0; round < 20; round++) {
        const uint64_t lines = round % 2 == 0 ? 1 : 3;
        const size_t threads = round % 3 == 0 ? 4 : 2;
        table *data = new_table(30000, 1 + round % 2, KP_KIND_FIXED);
        table_row *rows = data->rows;
        data->is_rereadable = true;
        for (uint64_t row = 0; row < data->row_count; row++) {
            const uint64_t number = round % 4 < 2 ? row : row * 7919 % data->row_count;
            rows[row].cells[0] = starts[round / 4] + (int64_t)(number / lines);
            rows[row].cells[0] += rows[row].cells[0] == NULL_CELL ? 50000 : 0;
            rows[row].cells[1] = (int64_t)(number % lines);
        }
        rows[29001].cells[0] = INT64_C(1) << 50;
        rows[29002].cells[0] = -(INT64_C(1) << 50);
        rows[29003].cells[0] = NULL_CELL;
        rows[29004].cells[data->shape.part_count - 1] = 1 << 30;
        /* The batch with the strays may overlap those that ascend. */
        const uint64_t overlaps = round % 4 < 2 ? data->row_count : 0;
        assert_true(check_table(data, threads, 10) <= overlaps);

        for (size_t source = 29001; source <= 29004; source++) {
            memcpy(rows[source + 500].cells, rows[source].cells, sizeof rows->cells);
        }
        assert_true(check_table(data, threads, 10) <= overlaps + 8);

        memcpy(rows[ODD_BATCH * 9].cells, rows[7].cells, sizeof rows->cells);
        memcpy(rows[29999].cells, rows[29998].cells, sizeof rows->cells);
        assert_true(check_table(data, threads, 10) > 0);
        free_table(data);
    }
}

static void frequent_keys_are_counted_and_not_read_again(void **state) {
    (void)state;
    for (unsigned round = 0; round < 8; round++) {
        table *data = new_table(60000, 1, round % 2 == 0 ? KP_KIND_FIXED : KP_KIND_TEXT);
        data->shape.dropped_bits = round >= 6 ? 64 : 0;
        uint64_t seed = round + 1;
        for (uint64_t row = 0; row < data->row_count; row++) {
            data->rows[row].cells[0] = one_in(&seed, 100) ? (int64_t)row
                                       : one_in(&seed, 4) ? NULL_CELL
                                                          : (int64_t)below(&seed, 2) << round * 8;
        }
        const uint64_t read_again = check_table(data, 1 + round / 2, round == 2 ? 0 : 10);
        assert_true(read_again < data->row_count * 3 / 5 || data->shape.dropped_bits > 0);
        free_table(data);
    }
}

static void logged_keys_are_not_read_again(void **state) {
    (void)state;
    for (uint64_t gap = 31; gap < 1000; gap = gap * 10) {
        table *data = new_table(300000, 1 + gap % 2, KP_KIND_TEXT);
        for (uint64_t row = 0; row < data->row_count; row++) {
            data->rows[row].cells[0] = (int64_t)(row - (row % gap == 1)) + 100000000;
        }
        const uint64_t repeating = check_table(data, 2, 10);
        data->log_folder = "/tmp";
        const uint64_t unlogged = check_table(data, 2, 10);
        assert_true(unlogged < repeating);
        data->log_folder = "/dev/null";
        assert_true(check_table(data, 2, 10) > unlogged);
        free_table(data);
    }
}

static void ascending_keys_are_read_again_only_where_they_overlap(void **state) {
    (void)state;
    for (size_t round = 0; round < 8; round++) {
        const size_t parts = 1 + round % MOST_PARTS;
        const size_t threads = 1 + round / 2;
        table *data = new_table(20 * (uint64_t)ODD_BATCH, parts, KP_KIND_FIXED);
        table_row *rows = data->rows;
        data->is_rereadable = true;
        for (uint64_t row = 0; row < data->row_count; row++) {
            rows[row].cells[0] = ((int64_t)(parts > 1 ? row / 3 : row) - 5000) * 1000000007;
            rows[row].cells[parts - 1] += (int64_t)(row % 3) - 1;
        }
        assert_int_equal(check_table(data, threads, 10), 0);

        /* Within a batch, between two, and from the last row back to the first. */
        static const size_t copies[][2] = {
            {9000, 9001}, {7 * ODD_BATCH - 1, 7 * ODD_BATCH}, {0, 20 * ODD_BATCH - 1}};
        for (size_t index = 0; index < KP_COUNT(copies); index++) {
            memcpy(rows[copies[index][1]].cells, rows[copies[index][0]].cells, sizeof rows->cells);
            const uint64_t read_again = check_table(data, threads, 10);
            assert_true(index > 0 || parts > 1 || threads > 1 || read_again == 0);
        }
        free_table(data);
    }
}

static void gaps_in_ascending_keys_hide_no_duplicate(void **state) {
    (void)state;
    table *data = new_table(3 * (uint64_t)ODD_BATCH, 1, KP_KIND_FIXED);
    data->is_rereadable = data->picks_rows = true;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)row;
    }
    /* The numbers beneath these NULLs ascend too. */
    data->rows[10].cells[0] = data->rows[20].cells[0] = NULL_CELL;
    data->deleted_row = ODD_BATCH + 10;
    data->rows[2 * ODD_BATCH].cells[0]--;
    check_table(data, 2, 10);
    free_table(data);
}

static void one_condensed_batch_repeats_in_the_dense_bitmap(void **state) {
    (void)state;
    table *data = new_table(10 * (uint64_t)ODD_BATCH, 1, KP_KIND_FIXED);
    data->is_rereadable = data->has_dictionaries = true;
    data->row_limit = 1;
    for (uint64_t row = 0; row < data->row_count; row++) {
        const int64_t coded = row % ODD_BATCH % 7 == 0 ? NULL_CELL : 1;
        data->rows[row].cells[0] = row / ODD_BATCH == 9 ? coded : (int64_t)(row ^ 1023) + 10;
    }
    check_table(data, 2, 10);
    free_table(data);
}

/* One partition is as large as those of a table of 80 million rows. */
static void large_partitions_keep_their_repeats(void **state) {
    (void)state;
    table *data = new_table(160000, 1, KP_KIND_FIXED);
    uint64_t seed = 4;
    for (uint64_t row = 0; row < data->row_count; row++) {
        const uint64_t fingerprint = below(&seed, 1 << 23) << 32 | below(&seed, UINT32_MAX);
        data->rows[row].cells[0] = row % 4000 == 3999 ? data->rows[row / 2].cells[0]
                                                      : kp_keys_unpack(&data->shape, fingerprint);
    }
    check_table(data, 2, 100);
    data->is_narrow = true;
    check_table(data, 1, 100);
    free_table(data);
}

/* Tables in stretches of different kinds, so that one key meets itself across the shortcuts. */
static void shortcuts_agree_with_each_other(void **state) {
    (void)state;
    static const size_t row_limits[] = {1, 2, 3, 10, 128, 129, KP_UNLIMITED};
    uint64_t seed = 7;
    for (size_t round = 0; round < 24; round++) {
        table *data = new_table(round % 4 == 0 ? 200000 : 30000, 1 + round % 2,
                                round % 3 == 0 ? KP_KIND_TEXT : KP_KIND_FIXED);
        const int64_t step = round % 8 < 4 ? 1 : 1000003;
        data->is_rereadable = !one_in(&seed, 4);
        data->is_narrow = !one_in(&seed, 4);
        data->marks_suspects = one_in(&seed, 4);
        data->has_dictionaries = true;
        data->shape.is_ordered = data->parts->kind == KP_KIND_FIXED && one_in(&seed, 3);
        data->is_reversed = one_in(&seed, 3);
        data->picks_rows = one_in(&seed, 2);
        data->log_folder = one_in(&seed, 5) ? "/tmp" : NULL;
        data->row_limit = row_limits[below(&seed, KP_COUNT(row_limits))];
        data->budget >>= data->row_limit < KP_UNLIMITED && one_in(&seed, 2) ? 12 : 0;
        for (uint64_t row = 0, kind = 0, start = 0; row < data->row_count; row++) {
            if (row % ODD_BATCH == 0 && one_in(&seed, 3)) {
                kind = below(&seed, 6);
                start = one_in(&seed, 3) ? below(&seed, row + 1) : row;
            }
            const uint64_t numbers[] = {start++,
                                        row,
                                        row ^ 1023,
                                        below(&seed, 5),
                                        one_in(&seed, 400) ? below(&seed, row + 1) : row,
                                        below(&seed, 3000)};
            data->rows[row].cells[0] =
                kind > 2 && one_in(&seed, 9)
                    ? NULL_CELL
                    : (int64_t)numbers[kind] * (numbers[kind] < 5 ? 1 : step);
        }
        const size_t groups = round % 5 == 0 && data->row_limit <= 10 ? 1000 : 10;
        check_table(data, data->row_limit < KP_UNLIMITED ? 1 + below(&seed, MOST_THREADS) : 2,
                    round % 7 == 6 ? 0 : groups);
        free_table(data);
    }
}

static void narrow_runs_are_read_again_only_for_a_repeat(void **state) {
    (void)state;
    for (size_t round = 0; round < 4; round++) {
        table *data = new_table(270000, 1, round < 2 ? KP_KIND_FIXED : KP_KIND_TEXT);
        table_row *rows = data->rows;
        data->is_narrow = true;
        data->marks_suspects = round % 2 == 1;
        for (uint64_t row = 0; row < data->row_count; row++) {
            rows[row].cells[0] = (int64_t)row + 100000000;
        }
        assert_int_equal(check_table(data, 2, 10), 0);
        rows[269999].cells[0] = rows[5].cells[0];
        assert_in_range(check_table(data, 1, 10), 2, data->row_count / 2);
        /* The watch sees these, so only the first run is narrow. */
        for (uint64_t row = 70000; row < data->row_count; row += 40) {
            rows[row].cells[0] = rows[row - 69999].cells[0];
        }
        assert_in_range(check_table(data, 1, 10), 60000, data->row_count / 3);
        free_table(data);
    }
}

/* The watch doesn't see the last run, which has all the copies. */
static void widened_runs_are_not_read_a_third_time(void **state) {
    (void)state;
    table *data = new_table(160000, 1, KP_KIND_TEXT);
    data->is_narrow = true;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)(row < 130000 ? row : (row - 130000) * 4) + 100000000;
    }
    assert_int_equal(check_table(data, 1, 10), data->row_count + 60000);
    free_table(data);
}

static void scattered_rows_take_few_stretches(void **state) {
    (void)state;
    enum { BATCHES = 40, ROWS = BATCHES * KP_BATCH_ROWS };
    kp_keys *keys = calloc(1, sizeof *keys);
    kp_row_set added;
    kp_row_set listed;
    const uint64_t row_count = 8 * (uint64_t)ROWS;
    assert_non_null(keys);
    assert_true(kp_row_set_init(&added, &row_count, 1));
    assert_true(kp_row_set_init(&listed, &row_count, 1));
    keys->count = keys->kept_count = keys->end = KP_BATCH_ROWS;
    kp_mask_fill(&keys->kept, KP_BATCH_ROWS);
    kp_runs runs = {.budget.bytes = SIZE_MAX};
    uint64_t seed = 5;
    for (uint64_t batch = 0, next = 0; batch < BATCHES; batch++) {
        kp_row_id rows[KP_BATCH_ROWS];
        for (size_t row = 0; row < KP_BATCH_ROWS; row++) {
            rows[row] = next += 1 + below(&seed, row % 512 == 0 ? 300 : 5);
            keys->fingerprints[row] = batch < 8 ? 0 : next * UINT64_C(0x9e3779b97f4a7c15);
            kp_row_set_add(&added, next);
        }
        assert_true(kp_runs_add(&runs, keys, &(kp_batch){KP_BATCH_ROWS, rows[0], .rows = rows}));
    }
    assert_true(kp_runs_finish(&runs));
    size_t stretches = 0;
    for (size_t index = 0; index < runs.sealed.count; index++) {
        stretches += runs.sealed.items[index].stretch_count;
        kp_run_list(&runs.sealed.items[index], &listed);
    }
    assert_true(stretches < ROWS / 100);
    assert_memory_equal(listed.words, added.words, row_count / 8);
    kp_runs_free(&runs);
    kp_row_set_free(&added);
    kp_row_set_free(&listed);
    free(keys);
}

static void keys_that_mostly_repeat_are_held_as_they_come(void **state) {
    (void)state;
    table *data = new_table(400000, 1, KP_KIND_TEXT);
    uint64_t seed = 3;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)below(&seed, 50000) + 100000000;
    }
    assert_true(check_table(data, 2, 10) < data->row_count / 2);
    data->has_dictionaries = true;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = row % 1000 == 999 ? NULL_CELL : (int64_t)below(&seed, 5);
    }
    data->row_count = 20 * (uint64_t)ODD_BATCH;
    assert_int_equal(check_table(data, 2, 10), 0);
    free_table(data);
}

/* Few groups, or one large one among unique keys, are few rows to list. */
static void counted_rows_need_no_room_to_be_listed(void **state) {
    (void)state;
    for (size_t round = 0; round < 3; round++) {
        table *data = new_table(round == 1 ? 240000 : 60000, 1, KP_KIND_FIXED);
        data->has_dictionaries = round < 2;
        data->budget = 1 << 20;
        data->row_limit = round < 2 ? 10 : 100;
        for (uint64_t row = 0; row < data->row_count; row++) {
            data->rows[row].cells[0] = (int64_t)(round == 1 && row >= 218000 ? row : row % 5);
        }
        check_table(data, 2, round < 2 ? KP_UNLIMITED : 256);
        free_table(data);
    }
}

static void missing_rows_and_long_lists_are_errors(void **state) {
    (void)state;
    table *data = new_table(40000, 1, KP_KIND_TEXT);
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)(row / 2) + 100000000;
    }
    for (size_t round = 0; round < 2; round++) {
        const kp_budget budget = {kp_spill_new("/tmp", 1), 0, 1 << 20};
        data->duplicates = kp_duplicates_new(
            &(kp_duplicates_setup){1, budget, round == 0 ? KP_UNLIMITED : 10, ROWS_KEPT,
                                   &data->shape, .wide_rows = UINT64_MAX});
        assert_non_null(data->duplicates);
        feed(data, 1, NULL);
        kp_error error;
        const kp_row_set *wanted = NULL;
        assert_int_equal(
            kp_duplicates_advance(data->duplicates, &data->row_count, 1, &wanted, &error),
            round == 0 ? KP_ERROR_MEMORY : KP_OK);
        assert_true(round == 0 || kp_duplicates_advance(data->duplicates, &data->row_count, 1,
                                                        &wanted, &error) != KP_OK);
        kp_duplicates_free(data->duplicates);
        kp_spill_free(budget.spill);
    }
    free_table(data);
}

static uint64_t sketch_count(uint64_t distinct, kp_kind kind, size_t threads, unsigned dropped) {
    table *data = new_table(distinct + distinct / 2, 1, kind);
    data->shape.dropped_bits = dropped;
    for (uint64_t row = 0; row < data->row_count; row++) {
        data->rows[row].cells[0] = (int64_t)(row % distinct);
    }
    feed(data, threads, NULL);
    for (size_t worker = 1; worker < threads; worker++) {
        assert_true(kp_sketch_merge(&data->sketches[0], &data->sketches[worker]));
    }
    assert_int_equal(kp_sketch_is_exact(&data->sketches[0]), distinct <= KP_SKETCH_EXACT);
    const uint64_t count = kp_sketch_count(&data->sketches[0]);
    free_table(data);
    return count;
}

static void small_counts_are_exact_despite_collisions(void **state) {
    (void)state;
    assert_int_equal(sketch_count(1, KP_KIND_TEXT, 2, 0), 1);
    assert_int_equal(sketch_count(2000, KP_KIND_TEXT, 2, 60), 2000);
    assert_int_equal(sketch_count(KP_SKETCH_EXACT, KP_KIND_FIXED, 4, 0), KP_SKETCH_EXACT);
}

static void estimates_keep_their_error_bound(void **state) {
    (void)state;
    double squares = 0;
    size_t count = 0;
    for (uint64_t distinct = KP_SKETCH_EXACT + 1; distinct < 1000000; distinct += distinct / 3) {
        const kp_kind kind = count++ % 3 == 0 ? KP_KIND_TEXT : KP_KIND_FIXED;
        const double error = (double)sketch_count(distinct, kind, 2, 0) / (double)distinct - 1;
        assert_true(fabs(error) < 4 * KP_SKETCH_STANDARD_ERROR);
        squares += error * error;
    }
    assert_true(sqrt(squares / (double)count) < 1.25 * KP_SKETCH_STANDARD_ERROR);
    assert_int_equal(sketch_count(20000, KP_KIND_TEXT, 1, 0),
                     sketch_count(20000, KP_KIND_TEXT, 4, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colliding_fingerprints_are_no_duplicates),
        cmocka_unit_test(random_keys_group_as_by_sorting),
        cmocka_unit_test(packing_keeps_border_values_apart),
        cmocka_unit_test(pairs_that_pack_alike_are_confirmed),
        cmocka_unit_test(only_the_number_that_stands_for_null_is_confirmed),
        cmocka_unit_test(keys_that_fit_are_read_once),
        cmocka_unit_test(short_texts_are_read_once),
        cmocka_unit_test(dense_keys_are_read_again_only_if_they_repeat),
        cmocka_unit_test(frequent_keys_are_counted_and_not_read_again),
        cmocka_unit_test(logged_keys_are_not_read_again),
        cmocka_unit_test(ascending_keys_are_read_again_only_where_they_overlap),
        cmocka_unit_test(gaps_in_ascending_keys_hide_no_duplicate),
        cmocka_unit_test(one_condensed_batch_repeats_in_the_dense_bitmap),
        cmocka_unit_test(large_partitions_keep_their_repeats),
        cmocka_unit_test(shortcuts_agree_with_each_other),
        cmocka_unit_test(narrow_runs_are_read_again_only_for_a_repeat),
        cmocka_unit_test(widened_runs_are_not_read_a_third_time),
        cmocka_unit_test(scattered_rows_take_few_stretches),
        cmocka_unit_test(keys_that_mostly_repeat_are_held_as_they_come),
        cmocka_unit_test(counted_rows_need_no_room_to_be_listed),
        cmocka_unit_test(missing_rows_and_long_lists_are_errors),
        cmocka_unit_test(small_counts_are_exact_despite_collisions),
        cmocka_unit_test(estimates_keep_their_error_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
