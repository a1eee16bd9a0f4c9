/* A finder that fits records to a template must give what one that parses each of them gives. */
#include "formats/json/paths.h"
#include "formats/text/split.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROUNDS = 300, RECORDS = 300 };

/* A ? stands for a value. */
static const char *const shapes[] = {
    "{\"id\":?,\"o\":{\"a\":?,\"b\":?},\"z\":?}",
    "{ \"z\" : ?\t, \"id\" : ?\t, \"o\" : ? , }",
    "{\"a name of well over sixteen bytes\":?,\"\\u0069d\":?,\"o\":{}}",
    "{\"id\":?,\"id\":?,\"o\":{\"A\":?}}",
    "{\"ID\":?,\"o\":[?,?],\"a long name, so that the array is short\":?}",
    "{}",
};

static const char *const values[] = {
    "0",
    "-0",
    "7",
    "-120",
    "0.5",
    "-10.250",
    "1e5",
    "2.5E-3",
    "null",
    "true",
    "false",
    "NaN",
    "-Infinity",
    "\"\"",
    "\"é, }\"",
    "\"\\\"\"",
    "\"\\ud83d\\ude00\"",
    "[]",
    "[1,\"]\"]",
    "{\"a\":3}",
    "\"a string that runs on past the bits that one load of the stops can hold, and further\"",
    "1234567890123456789012345678901234567890123456789012345678901234567890"};

static const char *const misfits[] = {
    "",    "-",   "01",    "-01",   "1.",      ".5",        "1.e3",       "1e",     "+1",
    "1 2", "nul", "nulll", "True",  "1\"\t\"", "-\"\"",     "1\"x\t",     "\"\t\"", "\"\\x\"",
    "[1}", "[,]", "é",     "1.2.3", "-null",   "\"a\"\"\"", "\"\\ud83d\""};

static void add_record(uint64_t *seed, const char *shape, kp_buffer *out) {
    static const char noise[] = "\"\\{}[],:.-e0 \tx";
    const size_t start = out->size;
    for (const char *at = shape; *at != '\0'; at++) {
        if (*at != '?') {
            kp_buffer_add_byte(out, *at);
        } else {
            kp_buffer_add(out, one_in(seed, 20) ? ANY_OF(seed, misfits) : ANY_OF(seed, values));
        }
    }
    if (one_in(seed, 10)) {
        out->data[start + below(seed, out->size - start)] = noise[below(seed, sizeof noise - 1)];
    }
    kp_buffer_add_byte(out, '\n');
}

static void assert_same_text(kp_text a, kp_text b) {
    assert_ptr_equal(a.data, b.data);
    assert_int_equal(a.size, b.size);
}

static void assert_same(const kp_json_paths *paths, const kp_json_finder *a,
                        const kp_json_finder *b) {
    assert_int_equal(a->has_doubt, b->has_doubt);
    for (size_t step = 0; step < paths->count; step++) {
        const kp_text value = a->values[step];
        assert_same_text(value, b->values[step]);
        assert_true(a->has_escapes || value.data == NULL || value.data[0] != '"' ||
                    memchr(value.data, '\\', value.size) == NULL);
    }
    assert_true(paths->count > 1 || a->parser.members.count == b->parser.members.count);
    for (size_t index = 0; paths->count == 1 && index < a->parser.members.count; index++) {
        const kp_json_member *own = &a->parser.members.items[index];
        assert_same_text(own->name, b->parser.members.items[index].name);
        assert_same_text(own->value, b->parser.members.items[index].value);
        assert_int_equal(own->has_escapes, b->parser.members.items[index].has_escapes);
    }
}

/* Gives the number of records that fitted with no help from the parser. */
static size_t compare_finders(uint64_t *seed, const kp_json_paths *paths) {
    kp_json_finder fitting = {0};
    kp_json_finder parsing = {0};
    kp_split split = {0};
    kp_buffer text = {0};
    kp_arena arena = {0};
    size_t fitted = 0;
    const char *shape = ANY_OF(seed, shapes);
    for (size_t index = 0; index < RECORDS; index++) {
        shape = one_in(seed, 60) ? ANY_OF(seed, shapes) : shape;
        text.size = 0;
        add_record(seed, shape, &text);
        const size_t size = text.size;
        kp_buffer_append(&text, (char[KP_TEXT_SLACK]){0}, KP_TEXT_SLACK);
        assert_true(kp_split_passage(&split, kp_isa_best(),
                                     &(kp_dialect){.layout = KP_LAYOUT_JSON_STREAM},
                                     (kp_passage){{text.data, size}, size, KP_FILE_ENDS}));
        if (split.rows.count == 0) {
            continue;
        }
        const kp_text record = {text.data, split.rows.items->end};
        fitting.stops = (kp_json_stops){text.data, split.structure.stops.items};
        const kp_status status = kp_json_find(paths, record, &parsing, &arena);
        assert_int_equal(kp_json_find(paths, record, &fitting, &arena), status);
        if (status == KP_OK) {
            assert_same(paths, &fitting, &parsing);
            fitted += !fitting.has_escapes;
        }
    }
    kp_json_finder_free(&fitting);
    kp_json_finder_free(&parsing);
    kp_split_free(&split);
    kp_buffer_free(&text);
    kp_arena_free(&arena);
    return fitted;
}

static void a_template_finds_what_the_parser_finds(void **state) {
    (void)state;
    const kp_json_path outer = {NULL, kp_text_of("o")};
    const kp_json_path all[] = {{NULL, kp_text_of("id")},
                                {NULL, kp_text_of("z")},
                                outer,
                                {&outer, kp_text_of("a")},
                                {&outer, kp_text_of("1")}};
    size_t fitted = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        kp_json_paths paths = {0};
        assert_int_equal(kp_json_paths_add(&paths, NULL, false), 0);
        for (size_t count = below(&seed, 4); count > 0; count--) {
            assert_true(kp_json_paths_add(&paths, &ANY_OF(&seed, all), one_in(&seed, 2)) !=
                        SIZE_MAX);
        }
        fitted += compare_finders(&seed, &paths);
        kp_json_paths_free(&paths);
    }
    assert_true(fitted > ROUNDS * RECORDS / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_template_finds_what_the_parser_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
