#include "formats/workbook/epoch.h"

#include "base/vector.h"

#include <isa-l/igzip_lib.h>
#include <limits.h>

/* Places in the header that a zip file has before each member's name. */
enum { METHOD_AT = 8, NAME_SIZE_AT = 26, EXTRA_SIZE_AT = 28, HEADER_SIZE = 30 };

enum { DEFLATED = 8 };

/* The setting comes before the list of sheets. */
enum { OPENING_SIZE = 16 << 10 };

static size_t pair_at(const char *bytes) {
    return (size_t)(unsigned char)bytes[0] | (size_t)(unsigned char)bytes[1] << 8;
}

static bool says_1904(kp_text opening) {
    static const char *const settings[] = {"date1904=\"1\"", "date1904=\"true\"", "date1904='1'",
                                           "date1904='true'"};
    bool is_said = false;
    for (size_t index = 0; index < KP_COUNT(settings); index++) {
        const char *setting = settings[index];
        is_said |= memmem(opening.data, opening.size, setting, strlen(setting)) != NULL;
    }
    return is_said;
}

static kp_status look_in_packed(kp_text packed, bool *is_so, kp_error *error) {
    char opening[OPENING_SIZE];
    struct inflate_state *state = malloc(sizeof *state);
    KP_TRY_ALLOC(state, error);
    isal_inflate_init(state);
    state->next_in = (uint8_t *)packed.data;
    state->avail_in = (uint32_t)KP_MIN(packed.size, (size_t)UINT_MAX);
    state->next_out = (uint8_t *)opening;
    state->avail_out = sizeof opening;
    (void)isal_inflate(state);
    *is_so = says_1904((kp_text){opening, sizeof opening - state->avail_out});
    free(state);
    return KP_OK;
}

kp_status kp_workbook_counts_from_1904(kp_text workbook, bool *is_so, kp_error *error) {
    static const char name[] = "xl/workbook.xml";
    const size_t size = strlen(name);
    const char *end = workbook.data + workbook.size;
    *is_so = false;
    for (const char *at = workbook.data; (at = memmem(at, (size_t)(end - at), "PK\3\4", 4)) != NULL;
         at++) {
        const size_t left = (size_t)(end - at);
        if (left < HEADER_SIZE + size || pair_at(at + NAME_SIZE_AT) != size ||
            memcmp(at + HEADER_SIZE, name, size) != 0) {
            continue;
        }
        const size_t start = KP_MIN(left, HEADER_SIZE + size + pair_at(at + EXTRA_SIZE_AT));
        if (pair_at(at + METHOD_AT) == DEFLATED) {
            return look_in_packed((kp_text){at + start, left - start}, is_so, error);
        }
        *is_so = says_1904((kp_text){at + start, KP_MIN(left - start, (size_t)OPENING_SIZE)});
        break;
    }
    return KP_OK;
}
