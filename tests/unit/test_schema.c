#include "store/schema.h"
#include "store/sql.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_STEPS = 64 };

static int64_t ask(kp_store *store, const char *sql) {
    kp_error error;
    int64_t answer = -1;
    assert_int_equal(kp_sql_number(store, (kp_statement){.sql = sql}, &answer, &error), KP_OK);
    return answer;
}

static void later_steps_are_taken_together_or_not_at_all(void **state) {
    (void)state;
    kp_error error;
    kp_store *store = NULL;
    assert_int_equal(kp_store_open("no/such/state.db", KP_STORE_IF_THERE, &store, &error), KP_OK);
    assert_int_equal(kp_sql_script(store, "INSERT INTO streams VALUES ('s', 1)", &error), KP_OK);
    const size_t version = kp_current_schema.version;
    const char *steps[MOST_STEPS] = {0};
    const kp_schema later = {steps, version + 2};
    steps[version] = "ALTER TABLE streams ADD COLUMN added DEFAULT 1";

    steps[version + 1] = "UPDATE streams SET missing = 2";
    assert_int_equal(kp_schema_apply(store, later, &error), KP_ERROR_SYSTEM);
    assert_int_equal(ask(store, "PRAGMA user_version"), version);

    steps[version + 1] = "UPDATE streams SET added = added + is_mutable";
    assert_int_equal(kp_schema_apply(store, later, &error), KP_OK);
    assert_int_equal(kp_schema_apply(store, later, &error), KP_OK);
    assert_int_equal(ask(store, "SELECT added FROM streams"), 2);
    assert_int_equal(kp_schema_apply(store, kp_current_schema, &error), KP_ERROR_USAGE);
    kp_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_steps_are_taken_together_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
