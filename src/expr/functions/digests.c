/* Checksums of bytes, and bytes as text. */
#include "base/ascii.h"
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/functions/text_binding.h"
#include "value/take.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <nettle/base64.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>

static kp_status to_hex(kp_evaluation *run, const kp_expr *call, kp_text bytes, const char *digits,
                        kp_value *result) {
    char *out = NULL;
    KP_TRY(kp_new_text(run, call, 2 * bytes.size, result, &out));
    for (size_t index = 0; index < bytes.size; index++) {
        *out++ = digits[(uint8_t)bytes.data[index] >> 4];
        *out++ = digits[bytes.data[index] & 15];
    }
    return KP_OK;
}

static const struct nettle_hash *algorithm_of(const kp_expr *call, const kp_value *args) {
    if (call->count == 1) {
        return kp_expr_calls(call, "md5") ? &nettle_md5 : &nettle_sha1;
    }
    switch (args[1].integer) {
    case 224:
        return &nettle_sha224;
    case 0:
    case 256:
        return &nettle_sha256;
    case 384:
        return &nettle_sha384;
    case 512:
        return &nettle_sha512;
    default:
        return NULL;
    }
}

static kp_status digest(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    const struct nettle_hash *algorithm = algorithm_of(call, args);
    if (algorithm == NULL) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    struct sha512_ctx largest_context;
    char sum[SHA512_DIGEST_SIZE];
    algorithm->init(&largest_context);
    algorithm->update(&largest_context, args[0].text.size, (const uint8_t *)args[0].text.data);
    algorithm->digest(&largest_context, algorithm->digest_size, (uint8_t *)sum);
    return to_hex(run, call, (kp_text){sum, algorithm->digest_size}, "0123456789abcdef", result);
}

static kp_status checksum(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run;
    (void)call;
    result->integer =
        (int64_t)crc32_gzip_refl(0, (const uint8_t *)args[0].text.data, args[0].text.size);
    return KP_OK;
}

static kp_status hex(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                     kp_value *result) {
    if (call->args[0]->type.kind != KP_TYPE_BIGINT) {
        return to_hex(run, call, args[0].text, "0123456789ABCDEF", result);
    }
    kp_buffer_printf(kp_text_begin(run), "%" PRIX64, (uint64_t)args[0].integer);
    return kp_text_end(run, call, result);
}

static kp_status bind_hex(kp_resolver *resolver, kp_expr *call) {
    return kp_is_number(call->args[0]->type) ? kp_convert(resolver, &call->args[0], KP_TYPE(BIGINT))
                                             : kp_bind_text(resolver, call);
}

static kp_status unhex(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    const kp_text text = args[0].text;
    const size_t padding = text.size % 2;
    char *out = NULL;
    KP_TRY(kp_new_text(run, call, (text.size + padding) / 2, result, &out));
    unsigned byte = 0;
    for (size_t index = 0; index < text.size; index++) {
        const int digit = kp_hex_digit(text.data[index]);
        result->is_null |= digit < 0;
        byte = byte << 4 | (unsigned)digit;
        out[(index + padding) / 2] = (char)byte;
    }
    return KP_OK;
}

/* Spark breaks the lines as MIME does. */
static kp_status to_base64(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    enum { LINE_BYTES = 57 };
    const kp_text bytes = args[0].text;
    kp_buffer *out = kp_text_begin(run);
    for (size_t at = 0; at < bytes.size; at += LINE_BYTES) {
        char line[BASE64_ENCODE_RAW_LENGTH(LINE_BYTES)];
        const size_t size = KP_MIN(bytes.size - at, (size_t)LINE_BYTES);
        base64_encode_raw(line, size, (const uint8_t *)bytes.data + at);
        kp_buffer_add(out, at > 0 ? "\r\n" : "");
        kp_buffer_append(out, line, BASE64_ENCODE_RAW_LENGTH(size));
    }
    return kp_text_end(run, call, result);
}

static kp_status from_base64(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    const kp_text text = args[0].text;
    char *out = NULL;
    KP_TRY(kp_new_text(run, call, BASE64_DECODE_LENGTH(text.size), result, &out));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &result->text.size, (uint8_t *)out, text.size, text.data) ||
        !base64_decode_final(&decoder)) {
        return KP_DECLINE(run, call,
                          "%s is not padded Base64, which alone is supported; leave such rows out",
                          kp_show(run, KP_TYPE(STRING), args[0]));
    }
    return KP_OK;
}

static kp_status recode(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    if (!kp_is_word(args[1].text, "UTF-8")) {
        return KP_DECLINE(run, call, "the character set %s is not supported; use 'UTF-8'",
                          kp_show(run, KP_TYPE(STRING), args[1]));
    }
    *result = args[0];
    return kp_text_valid_prefix(args[0].text) == args[0].text.size
               ? KP_OK
               : KP_RAISE(run, call, "the bytes are not UTF-8; compare them as hex(bytes)");
}

/* With more than two arguments, decode is a CASE in which NULL matches NULL. */
static kp_status bind_decode(kp_resolver *resolver, kp_expr *call) {
    if (call->count == 2) {
        KP_TRY(kp_expect(resolver, call, &call->args[0], KP_TYPE(BINARY)));
        return kp_expect(resolver, call, &call->args[1], KP_TYPE(STRING));
    }
    const size_t count = (call->count - 1) | 1;
    kp_expr **args = KP_NEW(resolver->arena, kp_expr *, count);
    KP_TRY_ALLOC(args, resolver->error);
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(STRING), KP_NULL_VALUE, &args[count - 1]));
    for (size_t index = 1; index < call->count; index++) {
        args[index - 1] = call->args[index];
        if (index % 2 == 1 && index < count) {
            kp_expr *const pair[] = {call->args[0], call->args[index]};
            KP_TRY(kp_make_call(resolver, call, "<=>", pair, KP_COUNT(pair), &args[index - 1]));
        }
    }
    return kp_rewrite(resolver, call, "case", args, count);
}

static const kp_function functions[] = {
    {"md5", "binary bytes -> string", "The MD5 sum, in small hexadecimal digits.",
     "md5('a') LIKE '0cc175b9%'", .body = digest},
    {"sha1 sha", "binary bytes -> string", "The SHA-1 sum.", "sha1('a') LIKE '86f7e437%'",
     .body = digest},
    {"sha2", "binary bytes, int bits -> string",
     "The SHA-2 sum of 224, 256, 384 or 512 bits; else NULL.", "sha2('a', 256) LIKE 'ca978112%'",
     .body = digest},
    {"crc32", "binary bytes -> bigint", "The CRC-32 checksum.", "crc32('a') = 3904355907",
     .body = checksum},
    {"hex", "any value -> string",
     "A number, or the bytes of a text, in capital hexadecimal digits.", "hex(255) = 'FF'",
     .body = hex, .bind = bind_hex},
    {"unhex", "string digits -> binary", "The bytes that the digits stand for, or NULL.",
     "unhex('41') = X'41'", .body = unhex},
    {"base64", "binary bytes -> string", "The bytes in Base64, in lines of 76.",
     "base64('ab') = 'YWI='", .body = to_base64},
    {"unbase64", "string text -> binary", "The bytes that padded Base64 stands for.",
     "unbase64('YWI=') = X'6162'", .body = from_base64},
    {"encode", "string text, string charset -> binary",
     "The text's bytes. Only UTF-8 is supported.", "encode('é', 'UTF-8') = X'C3A9'",
     .body = recode},
    {"decode", "any value, any charset, any... more -> string",
     "The text that bytes stand for, in UTF-8 only. As `decode(value, search, result, ..., "
     "otherwise)`, the result after the first search that equals the value, even a NULL.",
     "decode(X'C3A9', 'UTF-8') = decode(2, 1, 'a', 2, 'é')", .body = recode, .bind = bind_decode},
};

const kp_family kp_digests_family = KP_FAMILY("Hashes and encodings", functions);
