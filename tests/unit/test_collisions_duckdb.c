/* A whole run gives the same report when most fingerprints collide, in every format. */
#include "engine/run.h"
#include "expr/subquery/duckdb/database.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static const char *const checks[] = {
    "{\"rule\": \"unique\", \"fields\": [\"id\"]}",
    "{\"rule\": \"unique\", \"fields\": [\"code\"]}",
    "{\"rule\": \"unique\", \"fields\": [\"part\", \"code\"]}",
    "{\"rule\": \"distinctCount\", \"fields\": [\"code\"], \"properties\": "
    "{\"comparison\": \"eq\", \"value\": 4990, \"mode\": \"exact\"}}",
};

static void write_table(const char *path) {
    kp_error error;
    kp_database database = {0};
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "COPY (SELECT i AS id, 'c' || i % 4990 AS code, i % 4 AS part "
                        "FROM range(5000) t(i)) TO ");
    kp_sql_add_string(&sql, kp_text_of(path));
    assert_int_equal(kp_database_open(&database, 1, (size_t)1 << 30, &error), KP_OK);
    assert_int_equal(kp_database_run(&database, kp_buffer_string(&sql), &error), KP_OK);
    kp_database_close(&database);
    kp_buffer_free(&sql);
}

static char *report_on(const char *path, unsigned dropped_bits) {
    kp_error error;
    kp_suite *suite = NULL;
    char data[64];
    (void)snprintf(data, sizeof data, "{\"path\": \"%s\"}", path);
    assert_int_equal(kp_suite_new(&suite, &error), KP_OK);
    assert_int_equal(kp_suite_set_data(suite, data, &error), KP_OK);
    for (size_t index = 0; index < KP_COUNT(checks); index++) {
        assert_int_equal(kp_suite_add_check(suite, checks[index], &error), KP_OK);
    }
    kp_report *report = NULL;
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.write_baseline = "known.jsonl";
    assert_int_equal(kp_engine_run(suite, &options, dropped_bits, &report, &error), KP_OK);
    assert_int_equal(unlink("known.jsonl"), 0);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(kp_report_write(report, KP_FORMAT_TEXT, 0, stream, &error), KP_OK);
    assert_int_equal(fclose(stream), 0);
    kp_report_free(report);
    kp_suite_free(suite);
    return text;
}

static void collisions_change_no_report(void **state) {
    (void)state;
    char folder[] = "collisions-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    const char *const paths[] = {"t.parquet", "t.csv", "t.json"};
    for (size_t index = 0; index < KP_COUNT(paths); index++) {
        write_table(paths[index]);
        char *usual = report_on(paths[index], 0);
        assert_non_null(strstr(usual, "20 in 10 duplicate groups"));
        assert_non_null(strstr(usual, "10 duplicate groups of 3 checks"));
        assert_non_null(strstr(usual, "3 passed, 1 failed"));
        for (unsigned dropped_bits = 50; dropped_bits <= 64; dropped_bits += 7) {
            char *colliding = report_on(paths[index], dropped_bits);
            assert_string_equal(colliding, usual);
            free(colliding);
        }
        free(usual);
        assert_int_equal(unlink(paths[index]), 0);
    }
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(collisions_change_no_report)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
