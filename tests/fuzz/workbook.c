/* For libFuzzer: reads any bytes as a workbook. Those that start as a zip archive does are one, and
 * others are its parts, with zeros between them.
 *
 * The parts are read again in UTF-16, which only expat can, and must give the same cells. Chosen
 * rows must agree with all rows. */
#include "formats/workbook/workbook.h"
#include "base/utf8.h"
#include "target.h"

#include <isa-l/crc.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* One cell can rightly make a million rows, which only take time. */
enum { MOST_ROWS = 5000, MOST_COLUMNS = 8 };

#define RELATION(id, kind, target) "<Relationship Id='" id "' Type='" kind "' Target='" target "'/>"

/* The name of each, and what it is if the input has too few. */
static const char *const parts[][2] = {
    {"xl/sheet0.xml", ""},
    {"xl/styles.xml", "<styleSheet/>"},
    {"xl/strings.xml", "<sst/>"},
    {"xl/workbook.xml", "<workbook><sheets><sheet name='S' r:id='r0'/></sheets></workbook>"},
    {"xl/_rels/workbook.xml.rels",
     "<Relationships>" RELATION("r0", "worksheet", "sheet0.xml")
         RELATION("r1", "styles", "styles.xml")
             RELATION("r2", "sharedStrings", "strings.xml") "</Relationships>"},
    {"_rels/.rels",
     "<Relationships>" RELATION("r0", "officeDocument", "xl/workbook.xml") "</Relationships>"},
};

static void add_numbers(kp_buffer *out, size_t width, const size_t *numbers) {
    for (; *numbers != SIZE_MAX; numbers++) {
        kp_buffer_append(out, numbers, width);
    }
}
#define ADD(out, width, ...) add_numbers(out, width, (const size_t[]){__VA_ARGS__, SIZE_MAX})

/* What is no character becomes one that XML forbids. */
static void add_utf16(kp_buffer *out, kp_text text) {
    ADD(out, 2, 0xfeff);
    for (size_t at = 0; at < text.size;) {
        int32_t code = 0;
        at += kp_decode_character((kp_text){text.data + at, text.size - at}, &code);
        if (code > 0xffff) {
            ADD(out, 2, 0xd7c0 + ((size_t)code >> 10), 0xdc00 + (size_t)code % 0x400);
        } else {
            ADD(out, 2, code < 0 ? 1 : (size_t)code);
        }
    }
}

static void add_entry(kp_buffer *zip, kp_buffer *directory, const char *name, kp_text content) {
    const size_t offset = zip->size;
    kp_buffer_add(zip, "PK\3\4");
    kp_buffer_add(directory, "PK\1\2\24\3");
    for (kp_buffer *out = zip; out != NULL; out = out == zip ? directory : NULL) {
        ADD(out, 2, 20, 0, 0, 0, 0);
        ADD(out, 4, crc32_gzip_refl(0, (const uint8_t *)content.data, content.size), content.size,
            content.size);
        ADD(out, 2, strlen(name), 0);
    }
    ADD(directory, 2, 0, 0, 0, 0, 0);
    ADD(directory, 4, offset);
    kp_buffer_add(directory, name);
    kp_buffer_add(zip, name);
    kp_buffer_append(zip, content.data, content.size);
}

static void pack(kp_text rest, bool in_utf16, kp_buffer *zip) {
    kp_buffer directory = {0};
    for (size_t index = 0; index < KP_COUNT(parts); index++) {
        kp_text part = {rest.data, strnlen(rest.data, rest.size)};
        const size_t taken = KP_MIN(part.size + 1, rest.size);
        rest = (kp_text){rest.data + taken, rest.size - taken};
        part = part.size > 0 ? part : kp_text_of(parts[index][1]);
        kp_buffer wide = {0};
        add_utf16(&wide, part);
        const bool names_encoding = part.size < 2 || part.data[0] != '<' || part.data[1] == '?';
        add_entry(zip, &directory, parts[index][0],
                  in_utf16 && !names_encoding ? kp_buffer_text(&wide) : part);
        kp_buffer_free(&wide);
    }
    const size_t offset = zip->size;
    kp_buffer_append(zip, directory.data, directory.size);
    kp_buffer_add(zip, "PK\5\6");
    ADD(zip, 2, 0, 0, KP_COUNT(parts), KP_COUNT(parts));
    ADD(zip, 4, directory.size, offset);
    ADD(zip, 2, 0);
    kp_buffer_free(&directory);
}

typedef struct reading {
    const kp_read *read;
    uint64_t hashes[MOST_ROWS];
} reading;

static kp_status take_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    reading *job = context;
    for (size_t row = 0; row < batch->count; row++) {
        const kp_row_id id = kp_batch_row(batch, row);
        KP_TRY(kp_go_on(id < MOST_ROWS, error));
        uint64_t hash = 1;
        for (size_t index = 0; index < job->read->selection_count; index++) {
            const kp_text cell = batch->columns[index].texts[row];
            require(kp_text_valid_prefix(cell) == cell.size);
            hash = XXH3_64bits_withSeed(cell.data, cell.size, hash);
        }
        require(job->read->rows == NULL || job->hashes[id] == hash);
        job->hashes[id] = hash;
    }
    return KP_OK;
}

static uint64_t read_cells(kp_source *source) {
    kp_selection selections[MOST_COLUMNS];
    const size_t count = KP_MIN(source->column_count, (size_t)MOST_COLUMNS);
    for (size_t index = 0; index < count; index++) {
        selections[index] = (kp_selection){source->columns[index], KP_FORM_DISPLAY};
    }
    reading job = {0};
    kp_read read = {selections, count, NULL, take_batch, &job};
    job.read = &read;
    const kp_status status = source->methods->read(source, &read, &(kp_error){0});
    require(status == KP_OK || status == KP_ERROR_CANCELLED);
    if (status == KP_OK) {
        kp_row_set chosen;
        require(kp_row_set_init(&chosen, source->file_rows, 1));
        for (uint64_t row = 1; row < source->file_rows[0]; row += 2) {
            kp_row_set_add(&chosen, row);
        }
        read.rows = &chosen;
        require(source->methods->read(source, &read, &(kp_error){0}) == KP_OK);
        kp_row_set_free(&chosen);
    }
    return XXH3_64bits(job.hashes, sizeof job.hashes);
}

/* A hash of its cells, or 0 when it is refused. */
static uint64_t read_workbook(kp_text bytes) {
    const int descriptor = memfd_create("workbook", 0);
    require(write(descriptor, bytes.data, bytes.size) == (ssize_t)bytes.size);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const kp_container container = {"fuzz", (const char *[]){path}, 1,
                                    .format = &kp_workbook_format};
    kp_notes warnings = {0};
    /* So little memory that most shared strings are paged. */
    const kp_source_setup setup = {
        1, "/tmp", &warnings, (const char *[]){"id"}, 1, .memory_limit = 100};
    kp_source *source = NULL;
    kp_error error = {0};
    require(kp_source_open(&container, &setup, &source, &error) == KP_OK ||
            error.message[0] != '\0');
    const uint64_t hash = source != NULL ? read_cells(source) : 0;
    kp_source_close(source);
    kp_notes_free(&warnings);
    (void)close(descriptor);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const kp_text input = {(const char *)bytes, size};
    if (size == 0 || bytes[0] == 'P') {
        (void)read_workbook(input);
        return 0;
    }
    kp_buffer narrow = {0};
    kp_buffer wide = {0};
    pack(input, false, &narrow);
    pack(input, true, &wide);
    require(read_workbook(kp_buffer_text(&narrow)) == read_workbook(kp_buffer_text(&wide)));
    kp_buffer_free(&narrow);
    kp_buffer_free(&wide);
    return 0;
}
