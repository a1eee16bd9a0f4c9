#include "value/big_decimal.h"

#include <gmp.h>
#include <inttypes.h>
#include <stdlib.h>

static bool is_negative(const char *byte) {
    return (*byte & 0x80) != 0;
}

kp_text kp_big_trim(kp_text bytes) {
    while (bytes.size > 1 && bytes.data[0] == (is_negative(&bytes.data[1]) ? '\xff' : '\0')) {
        bytes = (kp_text){bytes.data + 1, bytes.size - 1};
    }
    return bytes.size > 0 ? bytes : (kp_text){"", 1};
}

bool kp_big_to_int128(kp_text bytes, kp_int128 *number) {
    *number = is_negative(bytes.data) ? -1 : 0;
    for (size_t at = 0; bytes.size <= sizeof *number && at < bytes.size; at++) {
        *number = *number * 256 + (unsigned char)bytes.data[at];
    }
    return bytes.size <= sizeof *number;
}

kp_text kp_big_of_int128(kp_int128 number, kp_arena *arena) {
    char *bytes = kp_arena_bytes(arena, sizeof number);
    for (size_t at = sizeof number; bytes != NULL && at-- > 0; number >>= 8) {
        bytes[at] = (char)number;
    }
    return bytes != NULL ? kp_big_trim((kp_text){bytes, sizeof number}) : (kp_text){0};
}

static void load(mpz_t number, kp_text bytes) {
    mpz_init(number);
    mpz_import(number, bytes.size, 1, 1, 1, 0, bytes.data);
    if (is_negative(bytes.data)) {
        mpz_neg(number, number);
        mpz_fdiv_r_2exp(number, number, 8 * bytes.size);
        mpz_neg(number, number);
    }
}

kp_text kp_big_add_zeros(kp_text bytes, int count, kp_arena *arena) {
    mpz_t number;
    load(number, bytes);
    for (int zero = 0; zero < count; zero++) {
        mpz_mul_ui(number, number, 10);
    }
    const size_t size = mpz_sizeinbase(number, 256) + 1;
    mpz_fdiv_r_2exp(number, number, 8 * size);
    char *scaled = KP_NEW(arena, char, size);
    if (scaled != NULL) {
        mpz_export(scaled + size - mpz_sizeinbase(number, 256), NULL, 1, 1, 1, 0, number);
    }
    mpz_clear(number);
    return scaled != NULL ? kp_big_trim((kp_text){scaled, size}) : (kp_text){0};
}

static void add_with_point(kp_buffer *out, const char *digits, int scale) {
    const size_t count = strlen(digits);
    if (scale < 0 || scale > KP_MOST_PADDING) {
        kp_buffer_printf(out, "%se%+" PRId64, digits, -(int64_t)scale);
    } else if (count <= (size_t)scale) {
        kp_buffer_printf(out, "0.%.*d%s", scale - (int)count, 0, digits);
    } else {
        kp_buffer_append(out, digits, count - (size_t)scale);
        kp_buffer_add(out, scale > 0 ? "." : "");
        kp_buffer_add(out, digits + count - (size_t)scale);
    }
}

void kp_big_add_text(kp_buffer *out, kp_text bytes, int scale) {
    mpz_t number;
    load(number, bytes);
    kp_buffer_add(out, mpz_sgn(number) < 0 ? "-" : "");
    mpz_abs(number, number);
    char *digits = malloc(mpz_sizeinbase(number, 10) + 2);
    if (digits != NULL) {
        add_with_point(out, mpz_get_str(digits, 10, number), scale);
    }
    out->failed |= digits == NULL;
    free(digits);
    mpz_clear(number);
}
