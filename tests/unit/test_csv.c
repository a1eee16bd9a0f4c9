/* The CSV source: fields, forms, declared types, and how a read ends. */
#include "formats/csv/csv.h"
#include "text_fixture.h"

enum { ROWS = 60000 }; /* several chunks */

static const kp_declared_type bigint_id = {
    .field = "ID", .name = "bigint", .type.kind = KP_TYPE_BIGINT};

typedef struct totals {
    int64_t sum[MOST_THREADS];
    double share[MOST_THREADS];
} totals;

/* Row n has the id n, but for two rows that are replaced. */
static void open_rows(fixture *self, size_t first, const char *first_text, size_t second,
                      const char *second_text) {
    kp_buffer file = {0};
    kp_buffer_add(&file, "id,note\n");
    for (size_t row = 0; row < ROWS; row++) {
        if (row == first || row == second) {
            kp_buffer_add(&file, row == first ? first_text : second_text);
        } else {
            kp_buffer_printf(&file, "%07zu,\"a \"\"quoted\"\" note\"\n", row);
        }
    }
    start_over(self);
    add_bytes(self, "t.csv", kp_buffer_text(&file));
    kp_buffer_free(&file);
    self->container.types = &bigint_id;
    self->container.type_count = 1;
    self->source.setup.threads = MOST_THREADS;
    assert_int_equal(kp_csv_format.open(&self->source, &self->error), KP_OK);
}

static kp_status add_up(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    totals *all = context;
    const kp_text note = kp_text_of("a \"quoted\" note");
    for (size_t row = 0; row < batch->count; row++) {
        const kp_column *columns = batch->columns;
        if (columns[0].numbers[row] != (int64_t)kp_batch_row(batch, row) ||
            columns[1].texts[row].size != 7 || !kp_text_equal(columns[2].texts[row], note) ||
            !kp_text_equal(columns[3].texts[row], note)) {
            return KP_FAIL(error, KP_ERROR_CANCELLED, "the consumer has had enough");
        }
        all->sum[worker] += columns[0].numbers[row];
    }
    all->share[worker] += batch->share;
    return KP_OK;
}

static kp_status read_rows(fixture *self, const kp_row_set *rows, int64_t *sum, double *share) {
    const kp_field *const *fields = self->source.columns;
    const kp_selection selections[] = {{fields[0], KP_FORM_KEY},
                                       {fields[0], KP_FORM_DISPLAY},
                                       {fields[1], KP_FORM_KEY},
                                       {fields[1], KP_FORM_DISPLAY}};
    totals all = {0};
    const kp_read read = {selections, KP_COUNT(selections), rows, add_up, &all};
    const kp_status status = self->source.methods->read(&self->source, &read, &self->error);
    *sum = 0;
    *share = 0;
    for (size_t worker = 0; worker < MOST_THREADS; worker++) {
        *sum += all.sum[worker];
        *share += all.share[worker];
    }
    return status;
}

static const char *failure(fixture *self) {
    int64_t sum = 0;
    double share = 0;
    assert_int_not_equal(read_rows(self, NULL, &sum, &share), KP_OK);
    return self->error.message;
}

static void keys_are_typed_and_displays_are_as_written(void **state) {
    fixture *self = *state;
    open_rows(self, ROWS, "", ROWS, "");
    int64_t sum = 0;
    double share = 0;
    assert_int_equal(read_rows(self, NULL, &sum, &share), KP_OK);
    assert_int_equal(sum, (int64_t)ROWS * (ROWS - 1) / 2);
    assert_true(share > 0.999 && share < 1.001);
    assert_int_equal(self->file_rows[0], ROWS);

    kp_row_set chosen;
    assert_true(kp_row_set_init(&chosen, self->file_rows, 1));
    kp_row_set_add(&chosen, 33);
    kp_row_set_add(&chosen, ROWS - 1);
    assert_int_equal(read_rows(self, &chosen, &sum, &share), KP_OK);
    assert_int_equal(sum, 33 + ROWS - 1);
    assert_true(share > 0.999 && share < 1.001);
    kp_row_set_free(&chosen);
}

static void the_first_fault_is_the_one_reported(void **state) {
    fixture *self = *state;
    for (size_t second = 9001; second < 30000; second += 500) {
        open_rows(self, 9000, "1.5,x\n", second, second % 1000 == 1 ? "1,2,3\n" : "abc,x\n");
        assert_mentions(
            failure(self),
            "t.csv, line 9002: the value '1.5' of the column 'ID' is not a valid bigint");
    }
    open_rows(self, 9000, "1,2,3\n", 9001, "abc,x\n");
    assert_mentions(failure(self), "t.csv, line 9002: the row has too many cells");
}

static void a_consumer_can_stop_the_read(void **state) {
    fixture *self = *state;
    open_rows(self, 20000, "1,another note\n", ROWS, "");
    assert_string_equal(failure(self), "the consumer has had enough");
    assert_int_equal(self->error.status, KP_ERROR_CANCELLED);
}

static void fields_are_found_by_name(void **state) {
    fixture *self = *state;
    open_rows(self, ROWS, "", ROWS, "");
    kp_source *source = &self->source;
    const kp_field *field = NULL;
    assert_int_equal(source->methods->find(source, " Id", &field, &self->error), KP_OK);
    assert_ptr_equal(field, source->columns[0]);
    assert_int_equal(source->columns[0]->kind, KP_KIND_FIXED);
    assert_int_equal(source->columns[1]->kind, KP_KIND_TEXT);
    assert_int_equal(source->methods->find(source, "nite", &field, &self->error), KP_ERROR_USAGE);
    assert_mentions(self->error.message, "did you mean 'note'?");
}

static void a_type_needs_a_column(void **state) {
    fixture *self = *state;
    add_file(self, "t.csv", "key\n1\n");
    self->container.types = &bigint_id;
    self->container.type_count = 1;
    assert_int_equal(kp_csv_format.open(&self->source, &self->error), KP_ERROR_USAGE);
    assert_mentions(self->error.message, "there is no field 'ID' in t.csv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(keys_are_typed_and_displays_are_as_written),
        TEST(the_first_fault_is_the_one_reported),
        TEST(a_consumer_can_stop_the_read),
        TEST(fields_are_found_by_name),
        TEST(a_type_needs_a_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
