/* LZO1X, which old Hadoop clusters wrote. An instruction copies from earlier in the output, and its
 * low two bits, or those of its distance, count up to 3 literals that follow. What a byte below 16
 * means depends on the literals before it:
 *
 *     0000llll  after none: l + 3 literals
 *     0000ddss  after 1 to 3: copy 2 bytes from within 1 KB; after more: 3 from 2 to 3 KB back
 *     0001hlll  copy l + 2 from 16 to 48 KB back; a distance of just 16 KB ends the block
 *     001lllll  copy l + 2 from within 16 KB
 *     llldddss  copy l + 1 from within 2 KB
 *
 * A length of 0 goes on in the next bytes. */
#include "base/cursor.h"
#include "formats/parquet/codecs.h"

enum { MANY_LITERALS = 4, FIRST_LITERALS = 17, FAR = 16384 };

static size_t take_length(kp_cursor *in, size_t code, size_t mask) {
    size_t length = code & mask;
    for (size_t more = 0; length == 0 && !in->failed; more += 255) {
        const size_t byte = kp_cursor_fixed(in, 1);
        length = byte != 0 ? mask + more + byte : 0;
    }
    return length;
}

size_t kp_lzo_unpack(kp_text packed, char *out, size_t size) {
    kp_cursor in = kp_cursor_of(packed);
    size_t made = 0;
    size_t literals =
        packed.size > 0 && *in.at > FIRST_LITERALS ? kp_cursor_fixed(&in, 1) - FIRST_LITERALS : 0;
    for (;;) {
        const kp_text bytes = kp_cursor_take(&in, literals);
        if (in.failed || bytes.size > size - made) {
            return SIZE_MAX;
        }
        memcpy(out + made, bytes.data, bytes.size);
        made += bytes.size;
        size_t code = kp_cursor_fixed(&in, 1);
        size_t length = 0;
        size_t distance = 0;
        if (code < 16 && literals == 0) {
            literals = take_length(&in, code, 15) + 3;
            continue;
        }
        if (code < 16) {
            length = literals >= MANY_LITERALS ? 3 : 2;
            distance = (kp_cursor_fixed(&in, 1) << 2) + (code >> 2) + (length == 3 ? 2049 : 1);
        } else if (code >= 64) {
            length = (code >> 5) + 1;
            distance = (kp_cursor_fixed(&in, 1) << 3) + (code >> 2 & 7) + 1;
        } else {
            length = take_length(&in, code, code < 32 ? 7 : 31) + 2;
            const size_t base = code < 32 ? FAR + ((code & 8) << 11) : 1;
            code = kp_cursor_fixed(&in, 2);
            if (base == FAR && code >> 2 == 0) {
                return !in.failed && kp_cursor_left(&in) == 0 ? made : SIZE_MAX;
            }
            distance = base + (code >> 2);
        }
        if (distance > made || length > size - made) {
            return SIZE_MAX;
        }
        for (; length > 0; length--, made++) {
            out[made] = out[made - distance];
        }
        literals = code & 3;
    }
}
