/* For libFuzzer: unpacks any bytes as a page, whose codec and size the first three give. Each
 * buffer has just its padding, and neither that nor what the output held before may change the
 * result. */
#include "formats/parquet/codecs.h"
#include "formats/parquet/format.h"
#include "target.h"

enum { HEAD = 3 };

/* NULL when it is refused. */
static char *unpack(int codec, kp_text packed, size_t size, int filler) {
    char *in = malloc(packed.size + KP_PAGE_PADDING);
    char *out = malloc(size + KP_PAGE_PADDING);
    require(in != NULL && out != NULL);
    memcpy(in, packed.data, packed.size);
    memset(in + packed.size, filler, KP_PAGE_PADDING);
    memset(out, filler, size + KP_PAGE_PADDING);
    kp_codecs codecs = {0};
    kp_error error;
    if (kp_page_unpack(&codecs, codec, (kp_text){in, packed.size}, out, size, &error) != KP_OK) {
        free(out);
        out = NULL;
    }
    kp_codecs_free(&codecs);
    free(in);
    return out;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < HEAD) {
        return 0;
    }
    const kp_text packed = {(const char *)bytes + HEAD, size - HEAD};
    const size_t unpacked = bytes[1] | (size_t)bytes[2] << 8;
    char *first = unpack(bytes[0], packed, unpacked, 0);
    char *second = unpack(bytes[0], packed, unpacked, 0xa5);
    require(first == NULL ? second == NULL
                          : second != NULL && memcmp(first, second, unpacked) == 0);
    free(first);
    free(second);
    return 0;
}
