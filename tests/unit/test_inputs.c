/* Checks that read two tables, through a rule of the test's own. */
#include "engine/run.h"
#include "engine/work.h"
#include "model/definition.h"

#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

/* The rule: a row fails unless the other table has its key. It runs on one thread. */
typedef struct known_keys {
    kp_text_index keys;
} known_keys;

static kp_status begin(kp_task *task, kp_error *error) {
    task->state = KP_NEW(&task->lane_arena, known_keys, 1);
    KP_TRY_ALLOC(task->state, error);
    task->result->records = task->result->anomalous_records = 0;
    task->reading = 1;
    return KP_OK;
}

static kp_status consume(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error) {
    known_keys *known = task->state;
    kp_keys *keys = &task->lanes[worker].keys;
    KP_TRY_ALLOC(kp_keys_load(keys, &kp_task_input_at(task, task->reading)->shape, batch, rows),
                 error);
    for (size_t row = 0; row < batch->count; row++) {
        if ((rows->words[row / 64] >> row % 64 & 1) == 0) {
            continue;
        }
        kp_text key = kp_keys_encode(keys, row);
        if (task->reading == 1) {
            key.data = kp_arena_text(&task->lane_arena, key);
            KP_TRY_ALLOC(key.data != NULL && kp_text_index_add(&known->keys, key, 0), error);
        } else {
            task->result->records++;
            task->result->anomalous_records +=
                kp_text_index_find(&known->keys, key) == KP_NOT_INDEXED;
        }
    }
    return KP_OK;
}

static kp_status advance(kp_task *task, kp_error *error) {
    (void)error;
    task->is_done = task->reading == 0;
    task->reading = 0;
    return KP_OK;
}

static void end(kp_task *task) {
    kp_text_index_free(&((known_keys *)task->state)->keys);
}

static const kp_rule_steps steps = {KP_FORM_KEY, begin, consume, advance, .end = end};
static const kp_rule matched = {"matched", .words.fault = "have no match", .steps = &steps};

typedef struct fixture {
    char folder[32];
    kp_engine engine;
    kp_container orders;
    kp_container customers;
    kp_error error;
    size_t reads_of_orders;
    size_t reads_of_customers;
} fixture;

static bool count_read(void *context, const char *step, double fraction) {
    fixture *self = context;
    self->reads_of_orders += fraction == 0 && strcmp(step, "Reading orders") == 0;
    self->reads_of_customers += fraction == 0 && strcmp(step, "Reading customers") == 0;
    return true;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static void describe(fixture *self, const char *json, kp_container *container) {
    const kp_reader reader = {NULL, &self->engine.report->arena, &self->error};
    kp_node node = {0};
    assert_int_equal(kp_parse_json(&reader, kp_text_of(json), &node), KP_OK);
    assert_int_equal(kp_container_read(&reader, &node, container), KP_OK);
}

static int set_up(void **state) {
    fixture *self = malloc(sizeof *self);
    assert_non_null(self);
    *self = (fixture){.folder = "/tmp/keyproof-inputs-XXXXXX"};
    *state = self;
    assert_non_null(mkdtemp(self->folder));
    assert_int_equal(chdir(self->folder), 0);
    write_file("orders.csv", "id,customer,replaces\n1,ann,1\n2,bob,1\n3,cy,2\n4,bob,9\n");
    write_file("customers.csv", "land,name\nno,ann\nse,bob\nno,di\n");
    const kp_run_options options = {sizeof options, .threads = 1, .progress = count_read,
                                    .progress_context = self};
    assert_int_equal(kp_engine_start(&self->engine, &options, &self->error), KP_OK);
    describe(self, "{\"path\": \"orders.csv\"}", &self->orders);
    describe(self, "{\"path\": \"customers.csv\"}", &self->customers);
    return 0;
}

static int tear_down(void **state) {
    fixture *self = *state;
    kp_report_free(self->engine.report);
    (void)unlink("customers.csv");
    const int failed = unlink("orders.csv") || chdir("/") || rmdir(self->folder);
    free(self);
    return failed;
}

static const char *const id[] = {"id"};
static const char *const customer[] = {"customer"};
static const char *const name[] = {"name"};

/* With no `other`, it is a Unique check. */
static void add(fixture *self, const char *const *field, const char *filter,
                const kp_check_input *other) {
    const kp_result result = {{"check",
                               other != NULL ? &matched : &kp_unique_rule,
                               field,
                               1,
                               filter,
                               {1, 1},
                               .others = other,
                               .other_count = other != NULL},
                              .container = &self->orders};
    assert_true(KP_PUSH(self->engine.report->results, result));
}

static const kp_result *run(fixture *self) {
    kp_work work = {.engine = &self->engine, .container = &self->orders};
    assert_int_equal(kp_work_decide(&work, &self->error), KP_OK);
    kp_work_free(&work);
    return self->engine.report->results.items;
}

static void each_input_has_its_own_fields_and_filter_and_is_read_once(void **state) {
    fixture *self = *state;
    const kp_check_input all = {&self->customers, name, NULL};
    const kp_check_input northern = {&self->customers, name, "land = 'no'"};
    add(self, id, NULL, NULL);
    add(self, customer, NULL, &all);
    add(self, customer, NULL, &northern);
    add(self, customer, "id <> 3", &all);
    const kp_result *results = run(self);
    assert_int_equal(results[0].verdict, KP_VERDICT_PASSED);
    assert_string_equal(results[1].message,
                        "For the field 'customer', 25.000% of 4 records (1) have no match");
    assert_int_equal(results[2].anomalous_records, 3);
    assert_int_equal(results[3].verdict, KP_VERDICT_PASSED);
    assert_int_equal(results[3].records, 3);
    assert_int_equal(self->reads_of_orders, 1);
    assert_int_equal(self->reads_of_customers, 1);
}

static void both_inputs_may_be_one_container(void **state) {
    fixture *self = *state;
    const kp_check_input same = {&self->orders, id, NULL};
    add(self, (const char *const[]){"replaces"}, NULL, &same);
    const kp_result *results = run(self);
    assert_int_equal(results->records, 4);
    assert_int_equal(results->anomalous_records, 1);
}

static void an_input_that_is_missing_ends_only_its_checks(void **state) {
    fixture *self = *state;
    const kp_check_input all = {&self->customers, name, NULL};
    assert_int_equal(unlink("customers.csv"), 0);
    add(self, customer, NULL, &all);
    add(self, id, NULL, NULL);
    add(self, id, NULL, &all);
    const kp_result *results = run(self);
    assert_int_equal(results[0].verdict, KP_VERDICT_ERROR);
    assert_non_null(strstr(results[0].message, "customers.csv"));
    assert_int_equal(results[1].verdict, KP_VERDICT_PASSED);
    assert_string_equal(results[2].message, results[0].message);
}

static void a_check_must_hold_under_both_readings_of_another_input(void **state) {
    fixture *self = *state;
    write_file("customers.csv", "land,name\nno,ann\nNULL,bob\nse,cy\n");
    const kp_check_input placed = {&self->customers, name, "land IS NOT NULL"};
    add(self, customer, NULL, &placed);
    add(self, customer, "customer <> 'bob'", &placed);
    const kp_result *results = run(self);
    assert_int_equal(results[0].verdict, KP_VERDICT_ERROR);
    assert_non_null(strstr(results[0].message, "only one of two readings"));
    assert_int_equal(results[1].verdict, KP_VERDICT_PASSED);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_input_has_its_own_fields_and_filter_and_is_read_once),
        TEST(both_inputs_may_be_one_container),
        TEST(an_input_that_is_missing_ends_only_its_checks),
        TEST(a_check_must_hold_under_both_readings_of_another_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
