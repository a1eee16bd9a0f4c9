/* Seeded random files must read the same for any instruction set, chunk size and thread count:
 * CSV as a naive reader has it, and JSON as it was written. */
#include "formats/text/structure_variant.h"
#include "seeded.h"
#include "text_fixture.h"

/* A race shows in any round, and ThreadSanitizer takes twenty times as long for each. */
#ifdef __SANITIZE_THREAD__
enum { CSV_ROUNDS = 300, JSON_ROUNDS = 100 };
#else
enum { CSV_ROUNDS = 1500, JSON_ROUNDS = 500 };
#endif

static const char *const line_ends[] = {"\n", "\n", "\r\n", "\r"};

/* What a file should give. */
typedef struct answer {
    KP_VECTOR(const char *) rows;
    const char *fault; /* words of the error, or NULL */
    uint64_t fault_line;
} answer;

static uint64_t line_at(kp_text text, size_t offset) {
    uint64_t line = 1;
    for (size_t at = 0; at < offset; at++) {
        line += text.data[at] == '\r' ||
                (text.data[at] == '\n' && (at == 0 || text.data[at - 1] != '\r'));
    }
    return line;
}

static void tune(fixture *self, uint64_t *seed, size_t file_size) {
    do {
        self->tuning.isa = (kp_isa)below(seed, KP_ISA_COUNT);
    } while (!kp_isa_available(self->tuning.isa));
    static const size_t scales[] = {8, 70, 300, 3000, 100000};
    self->tuning.chunk_size = 1 + file_size / 200 + below(seed, ANY_OF(seed, scales));
    self->tuning.overlap = 1 + below(seed, 100);
    self->source.setup.threads = 1 + below(seed, MOST_THREADS);
}

static void assert_rows(const char *got, const answer *wanted, const kp_row_set *chosen,
                        uint64_t round) {
    for (size_t row = 0; row < wanted->rows.count; row++) {
        if (chosen != NULL && !kp_row_set_has(chosen, row)) {
            continue;
        }
        const char *text = wanted->rows.items[row];
        if (strncmp(got, text, strlen(text)) != 0) {
            fail_msg("round %" PRIu64 ": wanted \"%s\", got \"%.200s\"", round, text, got);
        }
        got += strlen(text);
    }
    assert_string_equal(got, "");
}

static void assert_answer(fixture *self, const answer *wanted, uint64_t *seed, uint64_t round) {
    assert_int_equal(open_table(self), KP_OK);
    assert_rows(scan_rows(self, NULL), wanted, NULL, round);
    if (wanted->fault != NULL) {
        assert_mentions(self->error.message, wanted->fault);
        assert_mentions(
            self->error.message,
            kp_arena_printf(&self->source.arena, "t, line %" PRIu64 ":", wanted->fault_line));
        return;
    }
    assert_string_equal(self->error.message, "");
    assert_int_equal(self->file_rows[0], wanted->rows.count);

    kp_row_set chosen;
    assert_true(kp_row_set_init(&chosen, self->file_rows, 1));
    const size_t rarity = 1 + below(seed, one_in(seed, 2) ? 3 : 200);
    for (size_t row = 0; row < wanted->rows.count; row++) {
        if (one_in(seed, rarity)) {
            kp_row_set_add(&chosen, row);
        }
    }
    assert_rows(scan_rows(self, &chosen), wanted, &chosen, round);
    assert_string_equal(self->error.message, "");
    kp_row_set_free(&chosen);
}

/* ---- CSV ---- */

typedef struct naive_reader {
    kp_text text; /* followed by a zero byte */
    size_t at;
    const kp_csv_options *options;
    kp_buffer shown;
    answer *out;
} naive_reader;

static bool fault(naive_reader *reader, const char *words, size_t offset) {
    reader->out->fault = words;
    reader->out->fault_line = line_at(reader->text, offset);
    return false;
}

static bool read_quoted(naive_reader *reader) {
    const char *bytes = reader->text.data;
    const size_t opened = reader->at++;
    for (;; reader->at++) {
        const char *here = bytes + reader->at;
        if (*here == '\0') {
            return fault(reader, "never closed", opened);
        }
        const bool escapes =
            *here == reader->options->escape && (here[1] == '"' || here[1] == *here);
        if (escapes || (*here == '"' && here[1] == '"')) {
            reader->at++;
        } else if (*here == '"') {
            break;
        }
        kp_buffer_add_byte(&reader->shown, bytes[reader->at]);
    }
    reader->at += 1 + strspn(bytes + reader->at + 1, " ");
    return strchr(",\r\n", bytes[reader->at]) != NULL || fault(reader, "closing quote", reader->at);
}

/* Stops at the record's line break. Returns its number of cells, or 0 at a fault. */
static size_t read_record(naive_reader *reader) {
    const char *bytes = reader->text.data;
    for (size_t cells = 1;; cells++, reader->at++) {
        kp_buffer_add(&reader->shown, cells == 1 ? ":" : "|");
        const size_t before = reader->shown.size;
        if (bytes[reader->at] != '"' || reader->options->no_quote) {
            const size_t size = strcspn(bytes + reader->at, ",\r\n");
            kp_buffer_append(&reader->shown, bytes + reader->at, size);
            reader->at += size;
        } else if (!read_quoted(reader)) {
            return 0;
        }
        kp_buffer_add(&reader->shown, reader->shown.size == before ? "~" : "");
        if (bytes[reader->at] != ',') {
            return cells;
        }
    }
}

static void read_naively(naive_reader *reader, size_t width, kp_arena *arena) {
    const char *bytes = reader->text.data;
    uint64_t line = 2;
    while (strspn(bytes + reader->at, " \r\n") < reader->text.size - reader->at) {
        const size_t start = reader->at;
        reader->shown.size = 0;
        kp_buffer_printf(&reader->shown, "%" PRIu64, line);
        const size_t cells = read_record(reader);
        const size_t size = reader->at - start;
        const size_t valid = kp_text_valid_prefix((kp_text){bytes + start, size});
        const bool is_skipped =
            (strspn(bytes + start, " ") == size && (width > 1 || size > 0)) ||
            (strspn(bytes + start, ",") == size && reader->options->skip_empty_rows);
        if (cells == 0 ||
            (!is_skipped && cells != width &&
             !fault(reader, cells > width ? "too many" : "too few", start)) ||
            (valid < size && !fault(reader, "UTF-8", start + valid))) {
            return;
        }
        if (!is_skipped) {
            const char *row = kp_arena_printf(arena, "%s;", kp_buffer_string(&reader->shown));
            assert_true(KP_PUSH(reader->out->rows, row));
        }
        reader->at += bytes[reader->at] == '\r' && bytes[reader->at + 1] == '\n';
        reader->at += bytes[reader->at] != '\0';
        line += line_at((kp_text){bytes + start, 0}, reader->at - start) - 1;
    }
}

static void write_cell(uint64_t *seed, const kp_csv_options *options, kp_buffer *out) {
    static const char *const plain[] = {"a", "bc", "0123456789", " ", "\\", "x\"", "é", "€", "𝄞"};
    /* The last ones look like whole rows, to mislead a guess. */
    static const char *const quoted[] = {"a",  "0123456789", " ",       ",",
                                         "\n", "\r",         "\r\n",    "\"\"",
                                         "é",  "\\\\",       "\n1,2\n", "\n1,2,3\n4,5,6\n"};
    const size_t pieces = below(seed, one_in(seed, 50) ? 200 : 4);
    const bool is_quoted = !options->no_quote && one_in(seed, 3);
    kp_buffer_add(out, is_quoted ? "\"" : "");
    for (size_t i = 0; i < pieces; i++) {
        kp_buffer_add(out, is_quoted ? ANY_OF(seed, quoted) : ANY_OF(seed, plain));
        if (is_quoted && options->escape != 0 && one_in(seed, 4)) {
            kp_buffer_add(out, one_in(seed, 3) ? "\\n" : "\\\"");
        }
    }
    kp_buffer_add(out, !is_quoted ? "" : one_in(seed, 8) ? "\"  " : "\"");
}

static void write_rows(uint64_t *seed, const kp_csv_options *options, size_t width,
                       kp_buffer *out) {
    const size_t start = out->size;
    for (size_t rows = below(seed, one_in(seed, 10) ? 1500 : 60); rows > 0; rows--) {
        if (one_in(seed, 12)) {
            kp_buffer_add(out, one_in(seed, 3) ? "  " : "");
        } else {
            for (size_t cell = 0; cell < width; cell++) {
                kp_buffer_add(out, cell > 0 ? "," : "");
                write_cell(seed, options, out);
            }
        }
        kp_buffer_add(out, rows > 1 || one_in(seed, 2) ? ANY_OF(seed, line_ends) : "");
    }
    static const char damage[] = {'"', '"', ',', '\n', 'x', '\xe9'};
    for (size_t hits = one_in(seed, 3) ? 1 + below(seed, 3) : 0; hits > 0 && out->size > start;
         hits--) {
        out->data[start + below(seed, out->size - start)] = ANY_OF(seed, damage);
    }
}

static void csv_reads_as_a_naive_reader_does(void **state) {
    static const char *const headers[] = {"a\n", "a,b\r\n", "a,b,c\n", "a,b,c,d\n"};
    fixture *self = *state;
    size_t faults = 0;
    for (uint64_t round = 0; round < CSV_ROUNDS; round++) {
        uint64_t seed = round;
        start_over(self);
        kp_csv_options *options = &self->container.csv;
        options->escape = one_in(&seed, 3) ? '\\' : 0;
        options->no_quote = one_in(&seed, 12);
        options->skip_empty_rows = one_in(&seed, 4);
        const size_t width = 1 + below(&seed, KP_COUNT(headers));
        kp_buffer file = {0};
        kp_buffer_add(&file, headers[width - 1]);
        write_rows(&seed, options, width, &file);

        answer wanted = {0};
        naive_reader reader = {.text = kp_text_of(kp_buffer_string(&file)),
                               .at = strlen(headers[width - 1]),
                               .options = options,
                               .out = &wanted};
        read_naively(&reader, width, &self->source.arena);
        faults += wanted.fault != NULL;
        add_bytes(self, "t", reader.text);
        tune(self, &seed, file.size);
        assert_answer(self, &wanted, &seed, round);
        kp_buffer_free(&reader.shown);
        kp_buffer_free(&file);
        free(wanted.rows.items);
    }
    assert_in_range(faults, CSV_ROUNDS / 10, CSV_ROUNDS / 2);
}

static void assert_same_offsets(kp_offsets one, kp_offsets other, uint32_t end) {
    size_t index = 0;
    for (; index < one.count && one.items[index] < end; index++) {
        assert_true(index < other.count && one.items[index] == other.items[index]);
    }
    assert_true(index == other.count || other.items[index] >= end);
}

static void serial_structure_is_that_of_the_masks(void **state) {
    (void)state;
    kp_structure masked = {0};
    for (uint64_t round = 0; round < CSV_ROUNDS; round++) {
        uint64_t seed = round;
        const kp_csv_options options = {.escape = one_in(&seed, 3) ? '\\' : 0};
        const kp_dialect dialect = {.delimiter = ',',
                                    .quote = '"',
                                    .escape = options.escape,
                                    .is_spaced = one_in(&seed, 4)};
        kp_buffer text = {0};
        write_rows(&seed, &options, 3, &text);
        kp_structure serial = {.flaw = KP_NO_OFFSET};
        assert_true(kp_structure_find(&masked, kp_isa_best(), &dialect, kp_buffer_text(&text)));
        assert_true(kp_structure_find_serial(&serial, &dialect, kp_buffer_text(&text)));
        assert_int_equal(serial.flaw, masked.flaw);
        assert_same_offsets(serial.marks, masked.marks, masked.flaw);
        assert_same_offsets(serial.other_breaks, masked.other_breaks, masked.flaw);
        assert_same_offsets(serial.record_ends, masked.record_ends,
                            (uint32_t)serial.marks.count + 1);
        kp_structure_free(&serial);
        kp_buffer_free(&text);
    }
    kp_structure_free(&masked);
}

/* ---- JSON ---- */

static void write_gap(uint64_t *seed, bool is_pretty, kp_buffer *out) {
    kp_buffer_add(out, is_pretty && one_in(seed, 2) ? ANY_OF(seed, line_ends) : "");
    kp_buffer_add(out, one_in(seed, 3) ? " \t" : "");
}

static void write_object(uint64_t *seed, size_t depth, bool is_pretty, kp_buffer *out) {
    static const char *const scalars[] = {"1",        "null",         "\"}{\"",  "\"},{\"", "\"é\"",
                                          "\"\\\\\"", "\"\\\"}\\n\"", "[1,[2]]", "\"]\""};
    kp_buffer_add(out, "{");
    for (size_t members = below(seed, 4); members > 0; members--) {
        write_gap(seed, is_pretty, out);
        kp_buffer_add(out, "\"key\":");
        if (depth < 3 && one_in(seed, 4)) {
            kp_buffer_add(out, "[");
            for (size_t items = 1 + below(seed, 3); items > 0; items--) {
                write_gap(seed, is_pretty, out);
                write_object(seed, depth + 1, is_pretty, out);
                kp_buffer_add(out, items > 1 ? "," : "]");
            }
        } else {
            kp_buffer_add(out, ANY_OF(seed, scalars));
        }
        kp_buffer_add(out, members > 1 ? "," : "");
    }
    kp_buffer_add(out, "}");
}

static void write_json(uint64_t *seed, kp_arena *arena, kp_buffer *file, answer *wanted) {
    const bool is_array = one_in(seed, 2);
    const bool is_pretty = one_in(seed, 2);
    const bool is_cut_short = one_in(seed, 5);
    kp_buffer_add(file, one_in(seed, 5) ? "\xef\xbb\xbf\n" : "");
    kp_buffer_add(file, is_array ? "[" : "");
    for (size_t records = 1 + below(seed, one_in(seed, 10) ? 300 : 40); records > 0; records--) {
        write_gap(seed, true, file);
        const size_t start = file->size;
        const uint64_t line = line_at(kp_buffer_text(file), start);
        write_object(seed, 0, is_pretty, file);
        if (records == 1 && is_cut_short) {
            file->size--;
            wanted->fault = "never closed";
            wanted->fault_line = line;
            return;
        }
        const char *row =
            kp_arena_printf(arena, "%" PRIu64 ":%s;", line, kp_buffer_string(file) + start);
        assert_true(KP_PUSH(wanted->rows, row));
        write_gap(seed, true, file);
        kp_buffer_add(file, !is_array ? "" : records > 1 ? "," : "]");
    }
    write_gap(seed, true, file);
}

static void json_reads_as_it_was_written(void **state) {
    fixture *self = *state;
    for (uint64_t round = 0; round < JSON_ROUNDS; round++) {
        uint64_t seed = round;
        start_over(self);
        self->container.format = &kp_json_format;
        kp_buffer file = {0};
        answer wanted = {0};
        write_json(&seed, &self->source.arena, &file, &wanted);
        add_bytes(self, "t", kp_buffer_text(&file));
        tune(self, &seed, file.size);
        assert_answer(self, &wanted, &seed, round);
        kp_buffer_free(&file);
        free(wanted.rows.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(csv_reads_as_a_naive_reader_does),
        TEST(serial_structure_is_that_of_the_masks),
        TEST(json_reads_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
