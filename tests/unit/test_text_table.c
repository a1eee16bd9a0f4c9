/* Known answers of the text table: headers, options, errors, several files, and streams. */
#include "text_fixture.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

typedef struct example {
    const char *text;
    const char *wanted; /* the columns and rows, or words of the error */
    const char *warning;
    const char *doubt;
    kp_csv_options options;
} example;

/* "columns/rows", or the error. */
static const char *outcome(fixture *self) {
    if (open_table(self) != KP_OK) {
        return self->error.message;
    }
    const char *rows = scan_rows(self, NULL);
    if (self->error.status != KP_OK) {
        return self->error.message;
    }
    const kp_names names = kp_text_table_columns(self->table);
    kp_buffer shown = {0};
    kp_buffer_join(&shown, names.items, names.count);
    kp_buffer_printf(&shown, "/%s", rows);
    return kp_arena_take(&self->source.arena, &shown);
}

static void try_examples(fixture *self, const kp_input_format *format, const example *examples,
                         size_t count, bool are_errors) {
    static const size_t chunk_sizes[] = {1, 2, 3, 7, 4096};
    for (const example *one = examples; one < examples + count; one++) {
        for (size_t i = 0; i < KP_COUNT(chunk_sizes); i++) {
            start_over(self);
            self->container.format = format;
            self->container.csv = one->options;
            self->tuning.chunk_size = chunk_sizes[i];
            self->tuning.overlap = chunk_sizes[i];
            add_file(self, "t", one->text);
            if (are_errors) {
                assert_mentions(outcome(self), one->wanted);
                continue;
            }
            assert_string_equal(outcome(self), one->wanted);
            assert_int_equal(self->warnings.count, one->warning != NULL);
            if (one->warning != NULL) {
                assert_mentions(self->warnings.items[0], one->warning);
            }
            assert_int_equal(self->doubts.list.count > 0, one->doubt != NULL);
            if (one->doubt != NULL) {
                assert_mentions(self->doubts.list.items[0].message, one->doubt);
            }
        }
    }
}

#define CASE(given, ...) \
    { .text = (given), .wanted = __VA_ARGS__ }

static void csv_is_read(void **state) {
    static const example examples[] = {
        CASE("a,b", "a, b/"),
        CASE("\xef\xbb\xbf\"a\",b\r\n1,2", "a, b/2:1|2;"),
        CASE("\n \na,b\r1,2\r \t\r3,4\r", "a, b/4:1|2;6:3|4;"),
        CASE("\"a\nz\",\"b\"\"\"\n1,2\n", "a\nz, b\"/3:1|2;"),
        CASE("a,b,\n1,2,\n", "a, b, _c2/2:1|2|~;"),
        CASE("a,b\n\"\",\"\"\n\"x\"  ,5\" nail\n", "a, b/2:~|~;3:x|5\" nail;"),
        CASE("a,b\n1,2\n,\n,\n", "a, b/2:1|2;3:~|~;4:~|~;",
             "t, line 3: a row of bare separators was read as all NULL (2 such lines in all); "
             "--skip-empty-rows"),
        CASE("a,b\n,\n,,\n1,2\n", "a, b/4:1|2;", .options.skip_empty_rows = true),
        CASE("a\n\n1\n\n2\n", "a/2:~;3:1;4:~;5:2;", "--skip-empty-rows"),
        CASE("a\n1 \r\n\r\n \n", "a/2:1 ;", .doubt = "ends in blank lines"),
        CASE("a\n\n", "a/", .doubt = "ends in blank lines"),
        CASE("a\n1\n \n2\n", "a/2:1;4:2;",
             .doubt = "line 3: in a file of one column, a line of spaces"),
        CASE("a\n1\n\n\"\"\n\n", "a/2:1;4:~;", .options.skip_empty_rows = true),
        CASE("1,2\n3,4\n", "_c0, _c1/1:1|2;2:3|4;", .options.no_header = true),
        CASE("\"title\r\n\xff\na,b\n1,2\n", "a, b/4:1|2;", .options.skip = 2),
        CASE("a;b\n'x;''y';\"\n", "a, b/2:x;'y|\";", .options = {.delimiter = ";", .quote = '\''}),
        CASE("a,b\n\"x\\\"\\\\\\n\",c:\\\n", "a, b/2:x\"\\\\n|c:\\;", .options.escape = '\\'),
        CASE("a,b\n\"x\"\"\",1\n", "a, b/2:x\"|1;", .options.escape = '"'),
        CASE("a,b\n\"x,y\"\n", "a, b/2:\"x|y\";", .options.no_quote = true),
        CASE("a, b\n1,  2\n3, \"x, y\"\n4,5\n6, \n", "a, b/2:1| 2;3:3|x, y;4:4|5;5:6|~;"),
        CASE("a, b, c\n, , \n", "a, b, c/2:~|~|~;", "bare separators"),
        CASE("a,b, c\n1, 2, 3\n", "a, b,  c/2:1| 2| 3;"),
        CASE("\"a,x\";\"b\"\n1,5;2\n", "a,x, b/2:1,5|2;"),
        CASE("a\tb|c\td\n1\t2\t3\n", "a, b|c, d/2:1|2|3;"),
        CASE("a\n1;2\n3|4\n", "a/2:1;2;3:3|4;"),
        CASE("1;2,5\n3;4\n", "_c0, _c1/1:1|2,5;2:3|4;", .options.no_header = true),
        CASE("a|b\nc\n", "_c0/1:a|b;2:c;", .options.no_header = true),
        CASE("sep=^\r\na^b,c\n1^2,3\n", "a, b,c/3:1|2,3;"),
        CASE("\"sep=;\"\na;b\n1;2\n", "a, b/3:1|2;"),
        CASE("a,b\n1,2,\n3,,\n", "a, b/2:1|2;3:3|~;"),
        CASE("a,b,\n1,2\n3,\n", "a, b/2:1|2;3:3|~;"),
    };
    try_examples(*state, &kp_csv_format, examples, KP_COUNT(examples), false);
}

static void bad_csv_is_refused(void **state) {
    static const example examples[] = {
        CASE("", "t is empty"),
        CASE("\xef\xbb\xbf \n\n", "t is empty"),
        CASE("a\n1\n", "t is empty but for the lines that --skip", .options.skip = 5),
        CASE("a,b\n\"1\n\",2\n3,4,5\n6\n", "t, line 4: the row has too many cells: 3"),
        CASE("a,b\n1,2\n3", "t, line 3: the row has too few cells: 1"),
        CASE("a,b\n\"1\n\",\"2\n3,4\n", "t, line 3: a quote opens a cell and is never closed"),
        CASE("\"a,b\n1,2\n", "t, line 1: a quote opens"),
        CASE("a,b\n1,\"x\n2,\"y\"\n", "line 3: text follows the closing quote of a cell that opens "
                                      "on line 2"),
        CASE("a,b\n1,Zo\xeb\n", "t, line 2: the text is not valid UTF-8 (byte 0xEB)"),
        CASE("a,b\n1,\xed\xa0\x80\n", "--encoding"),
        CASE("a,b\n1,\xe2\x82", "--encoding"),
        CASE("\xe9,b\n1,2\n", "t, line 1: the text is not valid UTF-8"),
        CASE("\xff\xfe-", "--encoding utf-16"),
        CASE("\x1f\x8b\x08", "can't unpack t as gzip: it is cut short"),
        CASE("PK\3\4", "zip file"),
        CASE("1;2,5\n", "by ',' or by ';'; say which", .options.no_header = true),
        CASE("a,b\n1,2\n3,4,\n", "t, line 3: the row has too many cells"),
        CASE("a,b\n", "can't both separate and quote", .options.quote = ','),
    };
    try_examples(*state, &kp_csv_format, examples, KP_COUNT(examples), true);
}

static void json_is_split(void **state) {
    static const example examples[] = {
        CASE("\xef\xbb\xbf{\"a\":1}\r\n\r\n {}", "record/1:{\"a\":1};3:{};"),
        CASE("[\n {\"a\":\n\"}\"},\n {}\n]\n", "record/2:{\"a\":\n\"}\"};4:{};"),
        CASE("{}{}", "record/1:{};1:{};"),
        CASE(" [ ]\n", "record/"),
    };
    try_examples(*state, &kp_json_format, examples, KP_COUNT(examples), false);
}

static void bad_json_is_refused(void **state) {
    static const example examples[] = {
        CASE(" \n", "t is empty"),
        CASE("{}\n7\n{}\n", "t, line 2: expected a JSON object"),
        CASE("{},\n{}\n", "t, line 1: expected a JSON object"),
        CASE("{}\n}\n", "t, line 2: expected a JSON object"),
        CASE("[{},\n]", "t, line 2: expected a JSON object"),
        CASE("[[1]]", "t, line 1: expected a JSON object"),
        CASE("{}\n{\"a\":1\n{}\n", "t, line 2: the JSON object that starts here is never closed"),
        CASE("{}\n{\"a\":\"x\n{}\n", "t, line 2: the line ends inside a JSON string"),
        CASE("[", "t, line 1: the JSON array is never closed"),
        CASE("[{},\n{}", "t, line 2: the JSON array is never closed"),
        CASE("[{},\n{},\n", "t, line 2: the JSON array is never closed"),
        CASE("[{}\n{}]", "t, line 2: expected ',' or ']'"),
        CASE("[{}]\n[{}]", "t, line 2: text follows the end"),
        CASE("[]\n{}", "t, line 2: text follows the end"),
        CASE("{}\n{\"a\":\"\xe9\"}\n", "t, line 2: the text is not valid UTF-8"),
    };
    try_examples(*state, &kp_json_format, examples, KP_COUNT(examples), true);
}

static void null_values_match_whole_cells(void **state) {
    fixture *self = *state;
    self->container.null_values = (const char *const[]){"NA", "\\N"};
    self->container.null_value_count = 2;
    add_file(self, "t.tsv", "NA\tb\nNA\t\"NA\"\nNAN\t\\N\n");
    assert_string_equal(outcome(self), "NA, b/2:~|~;3:NAN|~;");
}

static void columns_match_by_name(void **state) {
    fixture *self = *state;
    add_file(self, "a.csv", "id,Name,name\n1,A,a\n");
    add_file(self, "empty.csv", "");
    add_file(self, "header.csv", "id\n");
    add_file(self, "b.tsv", "name\tcity\t ID \nb\tOslo\t2\n");
    assert_string_equal(outcome(self), "id, Name, name, city/2:1|A|a|~;2:2|~|b|Oslo;");
    assert_memory_equal(self->file_rows, ((uint64_t[]){1, 0, 0, 1}), 4 * sizeof(uint64_t));
    assert_int_equal(self->warnings.count, 3);
    assert_mentions(self->warnings.items[0], "empty.csv is empty");
    assert_mentions(self->warnings.items[1], "'Name' is missing from b.tsv");
    assert_mentions(self->warnings.items[2], "'city' is missing from a.csv");
}

static void a_file_of_other_columns_is_refused(void **state) {
    fixture *self = *state;
    add_file(self, "a.csv", "id,\n1,\n");
    add_file(self, "b.csv", "Export,\nid,\n1,\n");
    assert_mentions(outcome(self), "b.csv has no column in common");
}

static void many_files_need_few_descriptors(void **state) {
    fixture *self = *state;
    for (size_t i = 0; i < MOST_FILES; i++) {
        add_file(self, kp_arena_printf(&self->source.arena, "%zu.csv", i), "a\n1\n");
    }
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, before.rlim_max}), 0);
    const size_t in_place = strlen(outcome(self));
    kp_text_table_close(self->table);
    self->container.encoding = "latin1";
    const size_t spooled = strlen(outcome(self));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(in_place, strlen("a/") + MOST_FILES * strlen("2:1;"));
    assert_int_equal(spooled, in_place);
}

static void a_row_past_the_limit_is_refused(void **state) {
    fixture *self = *state;
    self->tuning = (kp_text_tuning){self->tuning.isa, 16, 4, 100};
    add_file(self, "t", kp_arena_printf(&self->source.arena, "a\n%099d\n%0100d\n1\n", 1, 2));
    assert_mentions(outcome(self), "t, line 3: the row is longer than the limit");
}

/* Rows 31 and 64 end up side by side when they are read back, the one's CR before the other's LF.
 */
static void distant_rows_do_not_join_their_line_ends(void **state) {
    fixture *self = *state;
    kp_buffer file = {0};
    kp_buffer_add(&file, "a\n");
    for (int row = 0; row < 64; row++) {
        kp_buffer_printf(&file, row < 32 ? "%d\r" : "%0200d\n", row);
    }
    kp_buffer_add(&file, "\n65\n");
    add_bytes(self, "t", kp_buffer_text(&file));
    kp_buffer_free(&file);
    assert_mentions(outcome(self), ";66:~;67:65;");

    kp_row_set chosen;
    assert_true(kp_row_set_init(&chosen, self->file_rows, 1));
    kp_row_set_add(&chosen, 31);
    kp_row_set_add(&chosen, 64);
    assert_string_equal(scan_rows(self, &chosen), "33:31;66:~;");
    kp_row_set_free(&chosen);
}

static void a_changed_file_is_refused(void **state) {
    static const char *const changes[] = {"a\n1\n", "a\n1\n2\n3\n", "a\n1\n3\n"};
    fixture *self = *state;
    for (size_t i = 0; i < KP_COUNT(changes); i++) {
        start_over(self);
        add_file(self, "t", "a\n1\n2\n");
        assert_int_equal(utimensat(AT_FDCWD, "t", (struct timespec[2]){0}, 0), 0);
        assert_string_equal(outcome(self), "a/2:1;3:2;");
        write_bytes("t", kp_text_of(changes[i]));
        kp_row_set chosen;
        assert_true(kp_row_set_init(&chosen, self->file_rows, 1));
        kp_row_set_add(&chosen, 1);
        assert_string_equal(scan_rows(self, &chosen), "");
        assert_mentions(self->error.message, "t changed while it was being checked");
        assert_string_equal(scan_rows(self, NULL), "");
        assert_mentions(self->error.message, "t changed while it was being checked");
        kp_row_set_free(&chosen);
    }
}

static void a_pipe_can_be_read_twice(void **state) {
    fixture *self = *state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "a\n1\n", 4), 4);
    assert_int_equal(close(ends[1]), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    self->files[self->source.file_count++] = "-";
    assert_string_equal(outcome(self), "a/2:1;");
    assert_string_equal(scan_rows(self, NULL), "2:1;");
}

static void encodings_are_converted(void **state) {
    enum { ROWS = 40000 }; /* enough for a piece of the copy to end inside a surrogate pair */
    fixture *self = *state;
    kp_buffer file = {0};
    kp_buffer_append(&file, "\xff\xfe\xe9\0\n\0", 6);
    for (size_t row = 0; row < ROWS; row++) {
        kp_buffer_append(&file, "\x34\xd8\x1e\xdd\n\0", 6);
    }
    self->container.encoding = "utf-16";
    add_bytes(self, "t", kp_buffer_text(&file));
    assert_mentions(outcome(self), "é/2:𝄞;3:𝄞;");
    assert_int_equal(self->file_rows[0], ROWS);

    start_over(self);
    self->container.encoding = "utf-16";
    add_bytes(self, "t", (kp_text){file.data, 8});
    assert_mentions(outcome(self), "t is not valid utf-16 at byte 7");
    self->container.encoding = "ascii";
    assert_mentions(outcome(self), "t is not valid ascii at byte 1");
    self->container.encoding = "klingon";
    assert_mentions(outcome(self), "the encoding 'klingon' is unknown");
    kp_buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(csv_is_read),
        TEST(bad_csv_is_refused),
        TEST(json_is_split),
        TEST(bad_json_is_refused),
        TEST(null_values_match_whole_cells),
        TEST(columns_match_by_name),
        TEST(a_file_of_other_columns_is_refused),
        TEST(many_files_need_few_descriptors),
        TEST(a_row_past_the_limit_is_refused),
        TEST(distant_rows_do_not_join_their_line_ends),
        TEST(a_changed_file_is_refused),
        TEST(a_pipe_can_be_read_twice),
        TEST(encodings_are_converted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
