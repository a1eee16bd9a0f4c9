/* A whole run gives the same report when most fingerprints collide, in every format. */
#include "engine/run.h"
#include "expr/subquery/duckdb/database.h"
#include "folders.h"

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

#define OLD "{\"path\": \"old.parquet\"}"
#define INDEXED "{\"path\": \"old.parquet\", \"index\": \"index\"}"
#define CHECK(rule, field, more) "{\"rule\": \"" rule "\", \"fields\": [\"" field "\"], " more "}"
#define AGAINST(field, old) CHECK("unique", field, "\"against\": " old)
#define EXISTS(field, old) CHECK("existsIn", field, "\"references\": {\"container\": " old "}")

static const char *const checks_with_history[] = {
    AGAINST("id", OLD),
    AGAINST("code", OLD),
    AGAINST("id", INDEXED),
    AGAINST("code", INDEXED),
    EXISTS("id", OLD),
    EXISTS("code", OLD),
    EXISTS("id", INDEXED),
    EXISTS("code", INDEXED),
    CHECK("unique", "upper(code)", "\"period\": [\"part\", \"id\"]"),
    CHECK("unique", "code", "\"name\": \"by its index\""),
};

static void write_table(const char *path, const char *ids) {
    kp_error error;
    kp_database database = {0};
    kp_buffer sql = {0};
    kp_buffer_printf(&sql,
                     "COPY (SELECT i AS id, 'c' || i %% 4990 AS code, i %% 4 AS part "
                     "FROM range(%s) t(i)) TO ",
                     ids);
    kp_sql_add_string(&sql, kp_text_of(path));
    assert_int_equal(kp_database_open(&database, 1, (size_t)1 << 30, &error), KP_OK);
    assert_int_equal(kp_database_run(&database, kp_buffer_string(&sql), &error), KP_OK);
    kp_database_close(&database);
    kp_buffer_free(&sql);
}

static char *report_on(const char *path, bool has_history, unsigned dropped_bits) {
    kp_error error;
    kp_suite *suite = NULL;
    char data[64];
    (void)snprintf(data, sizeof data, "{\"path\": \"%s\"%s}", path,
                   has_history ? ", \"index\": \"index\"" : "");
    assert_int_equal(kp_suite_new(&suite, &error), KP_OK);
    assert_int_equal(kp_suite_set_data(suite, data, &error), KP_OK);
    for (size_t index = 0; index < (has_history ? KP_COUNT(checks_with_history) : KP_COUNT(checks));
         index++) {
        const char *check = (has_history ? checks_with_history : checks)[index];
        assert_int_equal(kp_suite_add_check(suite, check, &error), KP_OK);
    }
    kp_report *report = NULL;
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.write_baseline = has_history ? NULL : "known.jsonl";
    assert_int_equal(kp_engine_run(suite, &options, dropped_bits, &report, &error), KP_OK);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(kp_report_write(report, KP_FORMAT_TEXT, 0, stream, &error), KP_OK);
    assert_int_equal(fclose(stream), 0);
    kp_report_free(report);
    kp_suite_free(suite);
    return text;
}

static void assert_reports_agree(const char *path, bool has_history, const char *const *words) {
    char *usual = report_on(path, has_history, 0);
    for (; *words != NULL; words++) {
        assert_non_null(strstr(usual, *words));
    }
    for (unsigned dropped_bits = 50; dropped_bits <= 64; dropped_bits += 7) {
        char *colliding = report_on(path, has_history, dropped_bits);
        assert_string_equal(colliding, usual);
        free(colliding);
    }
    free(usual);
}

static void collisions_change_no_report(void **state) {
    (void)state;
    char folder[] = "collisions-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    write_table("old.parquet", "4000, 9000, 5");
    const char *const paths[] = {"t.parquet", "t.csv", "t.json"};
    const char *const alone[] = {"20 in 10 duplicate groups", "10 duplicate groups of 3 checks",
                                 "3 passed, 1 failed", NULL};
    const char *const with_history[] = {"(200) contain", "(4800) have no match",
                                        "have overlapping periods", "10 failed", NULL};
    for (size_t index = 0; index < KP_COUNT(paths); index++) {
        write_table(paths[index], "5000");
        assert_reports_agree(paths[index], false, alone);
        assert_reports_agree(paths[index], true, with_history);
    }
    assert_int_equal(chdir(".."), 0);
    assert_true(remove_folder(folder));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(collisions_change_no_report)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
