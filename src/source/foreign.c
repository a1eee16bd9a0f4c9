#include "source/foreign.h"

#include "base/vector.h"
#include "io/decompress.h"
#include "io/url.h"
#include "model/input_format.h"

#include <strings.h>

enum { HEAD_SIZE = 265, TAIL_SIZE = 4, TAR_MAGIC_AT = 257 };

typedef struct foreign_kind {
    const char *title;
    const char *endings[KP_FORMAT_WORDS];
    kp_text magic;   /* empty when other kinds start as it does */
    const char *way; /* what comes before the path, and what after */
    const char *way_end;
    size_t magic_at;
    const char *tail; /* what its last bytes start with, where text may start as it does */
} foreign_kind;

#define MAGIC(bytes) \
    { bytes, sizeof(bytes) - 1 }
#define IN_PYTHON "check it in Python with keyproof.check("
#define AND_KEYS ", unique=...)"
#define SAVE_AS "save it as .xlsx, as with `soffice --convert-to xlsx "
#define THEN_FOLDER "'`, and check its files; a .zip needs no unpacking"

static const foreign_kind kinds[] = {
    {"ORC",
     {".orc"},
     MAGIC("ORC"),
     IN_PYTHON "pyarrow.orc.read_table('",
     "')" AND_KEYS ", or give it what spark.read.orc reads",
     .tail = "ORC"},
    {"Feather (Arrow IPC)",
     {".feather", ".arrow", ".ipc"},
     MAGIC("ARROW1\0\0"),
     IN_PYTHON "pyarrow.ipc.open_file('",
     .way_end = "').read_all()" AND_KEYS},
    {"Feather 1",
     {0},
     MAGIC("FEA1"),
     IN_PYTHON "pyarrow.feather.read_table('",
     "')" AND_KEYS,
     .tail = "FEA1"},
    {"an Arrow IPC stream",
     {".arrows"},
     MAGIC("\xff\xff\xff\xff"),
     IN_PYTHON "pyarrow.ipc.open_stream('",
     .way_end = "')" AND_KEYS},
    {"an old .xls workbook", {".xls"}, .way = SAVE_AS, .way_end = "`"},
    {"a binary .xlsb workbook", {".xlsb"}, .way = SAVE_AS, .way_end = "`"},
    {"an OpenDocument spreadsheet", {".ods"}, .way = SAVE_AS, .way_end = "`"},
    {"a tar archive",
     {".tar", ".tgz", ".txz"},
     MAGIC("ustar\0"),
     "unpack it with `tar -xf '",
     THEN_FOLDER,
     .magic_at = TAR_MAGIC_AT},
    {"a tar archive",
     {".tbz2", ".tbz", ".tzst"},
     MAGIC("ustar  \0"),
     "unpack it with `tar -xf '",
     THEN_FOLDER,
     .magic_at = TAR_MAGIC_AT},
    {"a 7z archive",
     {".7z"},
     MAGIC("7z\xbc\xaf\x27\x1c"),
     "unpack it with `7z x '",
     .way_end = THEN_FOLDER},
    {"a RAR archive",
     {".rar"},
     MAGIC("Rar!\x1a\x07"),
     "unpack it with `unrar x '",
     .way_end = THEN_FOLDER},
    {"packed with LZ4",
     {".lz4"},
     MAGIC("\x04\x22\x4d\x18"),
     "pipe it in: lz4 -dc '",
     .way_end = "' | keyproof check - ..."},
    {"packed with compress",
     {0},
     MAGIC("\x1f\x9d"),
     "pipe it in: gzip -dc '",
     .way_end = "' | keyproof check - ..."},
};

static kp_status refuse(const foreign_kind *kind, const char *name, kp_error *error) {
    /* The way names the file only where that is its path. */
    const bool is_local = stat(name, &(struct stat){0}) == 0 && strncmp(name, "/dev/", 5) != 0;
    return KP_FAIL(error, KP_ERROR_USAGE, "%s is %s, which keyproof doesn't read; %s%s%s", name,
                   kind->title, kind->way, is_local ? name : "FILE", kind->way_end);
}

kp_status kp_refuse_foreign_name(const char *path, kp_error *error) {
    const size_t size = strlen(path) - kp_packed_ending_size(path);
    for (const foreign_kind *kind = kinds; kind < kinds + KP_COUNT(kinds); kind++) {
        for (const char *const *at = kind->endings; *at != NULL; at++) {
            if (size >= strlen(*at) &&
                strncasecmp(path + size - strlen(*at), *at, strlen(*at)) == 0) {
                return refuse(kind, path, error);
            }
        }
    }
    return KP_OK;
}

static const foreign_kind *kind_starting(kp_text start) {
    for (const foreign_kind *kind = kinds; kind < kinds + KP_COUNT(kinds); kind++) {
        if (kind->magic.size > 0 && start.size >= kind->magic_at + kind->magic.size &&
            memcmp(start.data + kind->magic_at, kind->magic.data, kind->magic.size) == 0) {
            return kind;
        }
    }
    return NULL;
}

bool kp_starts_foreign(kp_text start) {
    return kind_starting(start) != NULL;
}

static kp_status look_into(kp_input_reader *reader, const kp_input *input, kp_error *error) {
    char bytes[HEAD_SIZE];
    const size_t size = (size_t)KP_MIN(input->size, (uint64_t)HEAD_SIZE);
    KP_TRY(kp_read_at(reader, input, 0, bytes, size, error));
    const foreign_kind *kind = kind_starting((kp_text){bytes, size});
    if (kind == NULL || kind->tail == NULL) {
        return kind != NULL ? refuse(kind, input->name, error) : KP_OK;
    }
    /* Text has no zeros. */
    const bool is_binary = memchr(bytes, 0, size) != NULL;
    KP_TRY(kp_read_at(reader, input, input->size - TAIL_SIZE, bytes, TAIL_SIZE, error));
    return memcmp(bytes, kind->tail, strlen(kind->tail)) == 0 &&
                   (is_binary || (bytes[TAIL_SIZE - 1] != '\n' && bytes[TAIL_SIZE - 1] < ' '))
               ? refuse(kind, input->name, error)
               : KP_OK;
}

kp_status kp_refuse_foreign_input(const kp_input *input, kp_error *error) {
    kp_input_reader reader = {0};
    const kp_status status = input->size >= TAIL_SIZE ? look_into(&reader, input, error) : KP_OK;
    kp_input_reader_close(&reader);
    return status;
}

kp_status kp_refuse_foreign_file(const char *path, kp_roots roots, kp_error *error) {
    struct stat state;
    if (!kp_is_url(path) && stat(path, &state) == 0 && S_ISREG(state.st_mode)) {
        /* The bytes know better than the name: an .arrow file is often a stream. */
        const kp_input input = kp_input_of_file(path, path, roots, &state);
        KP_TRY(kp_refuse_foreign_input(&input, error));
    }
    return kp_refuse_foreign_name(path, error);
}
