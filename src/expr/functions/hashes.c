/* Spark's hashes of values of any type. Each value's hash is the seed of the next. */
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"

#include <math.h>
#include <xxhash.h>

enum { FIRST_SEED = 42 };

typedef uint64_t (*mixer)(const void *bytes, size_t size, uint64_t seed);

static uint32_t rotated(uint32_t bits, int by) {
    return bits << by | bits >> (32 - by);
}

/* Murmur3, except that each byte of the tail is a whole word, with its sign. */
static uint64_t spark_murmur(const void *bytes, size_t size, uint64_t seed) {
    const int8_t *data = bytes;
    uint32_t state = (uint32_t)seed;
    for (size_t at = 0; at < size;) {
        uint32_t word = (uint32_t)(int32_t)data[at];
        if (at < size - size % sizeof word) {
            memcpy(&word, data + at, sizeof word);
            at += sizeof word;
        } else {
            at++;
        }
        state =
            rotated(state ^ rotated(word * 0xcc9e2d51U, 15) * 0x1b873593U, 13) * 5 + 0xe6546b64U;
    }
    state ^= (uint32_t)size;
    state = (state ^ state >> 16) * 0x85ebca6bU;
    state = (state ^ state >> 13) * 0xc2b2ae35U;
    return state ^ state >> 16;
}

static uint64_t xxhash(const void *bytes, size_t size, uint64_t seed) {
    return XXH64(bytes != NULL ? bytes : "", size, seed);
}

/* As Java's BigInteger has it: big-endian, in the fewest bytes that keep the sign. */
static uint64_t hash_wide(mixer mix, kp_int128 value, uint64_t seed) {
    uint8_t bytes[sizeof value];
    size_t start = sizeof bytes;
    do {
        bytes[--start] = (uint8_t)value;
        value >>= 8;
    } while (value != (bytes[start] >= 0x80 ? -1 : 0));
    return mix(bytes + start, sizeof bytes - start, seed);
}

static uint64_t hash_real(mixer mix, kp_type_kind kind, double value, uint64_t seed) {
    const double plain = isnan(value) ? (double)NAN : value + 0.0;
    const float narrow = (float)plain;
    return kind == KP_TYPE_FLOAT ? mix(&narrow, sizeof narrow, seed)
                                 : mix(&plain, sizeof plain, seed);
}

static uint64_t hash_value(mixer mix, const kp_type *type, const kp_value *value, uint64_t seed) {
    if (value->is_null) {
        return seed;
    }
    if (kp_is_collection(*type)) {
        for (size_t index = 0; index < value->count; index++) {
            const kp_type *member = &type->members[index % type->member_count];
            seed = hash_value(mix, member, &value->items[index], seed);
        }
        return seed;
    }
    if (kp_storage_of(type) == KP_IN_TEXTS) {
        return mix(value->text.data, value->text.size, seed);
    }
    if (kp_is_floating(*type)) {
        return hash_real(mix, type->kind, value->real, seed);
    }
    if (kp_storage_of(type) == KP_IN_VALUES) {
        return hash_wide(mix, value->decimal, seed);
    }
    const int64_t wide = type->kind == KP_TYPE_DECIMAL ? (int64_t)value->decimal : value->integer;
    const int32_t narrow = (int32_t)wide;
    return type->kind <= KP_TYPE_INT || type->kind == KP_TYPE_DATE ||
                   type->kind == KP_TYPE_YEAR_MONTH
               ? mix(&narrow, sizeof narrow, seed)
               : mix(&wide, sizeof wide, seed);
}

static kp_status hash(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    (void)run;
    const bool is_narrow = call->type.kind == KP_TYPE_INT;
    uint64_t seed = FIRST_SEED;
    for (size_t index = 0; index < call->count; index++) {
        seed = hash_value(is_narrow ? spark_murmur : xxhash, &call->args[index]->type, &args[index],
                          seed);
    }
    result->integer = is_narrow ? (int32_t)seed : (int64_t)seed;
    return KP_OK;
}

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    for (size_t index = 0; index < call->count; index++) {
        if (kp_type_holds(call->args[index]->type, KP_TYPE_MAP)) {
            return KP_REJECT(resolver, call->args[index],
                             "a map has no hash; take that of map_keys and map_values");
        }
    }
    return kp_cut_nanoseconds(resolver, call);
}

static const kp_function functions[] = {
    {"hash", "any value, any... values -> int",
     "Spark's 32-bit hash. It depends on the type, and a CSV cell is a string here.",
     "hash(1) = -559580957", hash, bind, KP_SEES_NULLS},
    {"xxhash64", "any value, any... values -> bigint", "Likewise, in 64 bits.",
     "xxhash64(1) = -6698625589789238999", hash, bind, KP_SEES_NULLS},
};

const kp_family kp_hashes_family = KP_FAMILY("Hashes and encodings", functions);
