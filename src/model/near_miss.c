#include "model/near_miss.h"

#include <ctype.h>

enum { LONGEST = 256, SHORTEST_WITH_SLIP = 4 };

/* Its digits and lowered letters, terminated. False when they don't fit. */
static bool reduce(kp_text name, char *out) {
    size_t size = 0;
    for (size_t at = 0; at < name.size && size < LONGEST; at++) {
        const char byte = name.data[at];
        if (byte >= 'A' && byte <= 'Z') {
            out[size++] = (char)(byte - 'A' + 'a');
        } else if ((byte >= 'a' && byte <= 'z') || isdigit((unsigned char)byte) ||
                   (unsigned char)byte >= 0x80) {
            out[size++] = byte;
        }
    }
    out[size] = '\0';
    return size < LONGEST;
}

bool kp_is_near_miss(kp_text a, kp_text b) {
    char one[LONGEST + 1] = {0};
    char other[LONGEST + 1] = {0};
    if (!reduce(a, one) || !reduce(b, other)) {
        return false;
    }
    const char *longer = strlen(one) >= strlen(other) ? one : other;
    const char *shorter = longer == one ? other : one;
    const bool may_have_slip = strlen(longer) >= SHORTEST_WITH_SLIP;
    for (; *longer != '\0' && *longer == *shorter; shorter++) {
        longer++;
    }
    if (*longer == '\0' || !may_have_slip || isdigit((unsigned char)*longer)) {
        return *longer == '\0';
    }
    if (strcmp(longer + 1, shorter) == 0) {
        return true;
    }
    if (*shorter == '\0' || shorter[1] == '\0' || isdigit((unsigned char)*shorter)) {
        return false;
    }
    const bool is_swap = longer[0] == shorter[1] && longer[1] == shorter[0];
    return strcmp(longer + 1 + is_swap, shorter + 1 + is_swap) == 0;
}
