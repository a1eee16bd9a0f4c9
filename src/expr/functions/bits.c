/* Integers as bits, and in other bases. */
#include "expr/cell_types.h"
#include "expr/functions/families.h"
#include "expr/functions/operands.h"
#include "value/integer.h"

#include <inttypes.h>

#define BITWISE(name, expression)                                                        \
    static kp_status name(kp_evaluation *run, const kp_expr *call, const kp_value *args, \
                          kp_value *result) {                                            \
        (void)run;                                                                       \
        (void)call;                                                                      \
        result->integer = (expression);                                                  \
        return KP_OK;                                                                    \
    }

/* Java looks only at the low bits of a shift's distance. */
static int distance(const kp_expr *call, const kp_value *args) {
    return (int)args[1].integer & (kp_integer_bits(call->type.kind) - 1);
}

static uint64_t unsigned_bits(const kp_expr *call, int64_t value) {
    return call->type.kind == KP_TYPE_INT ? (uint32_t)value : (uint64_t)value;
}

static int64_t signed_bits(const kp_expr *call, uint64_t bits) {
    return call->type.kind == KP_TYPE_INT ? (int32_t)bits : (int64_t)bits;
}

BITWISE(bit_and, args[0].integer &args[1].integer)
BITWISE(bit_or, args[0].integer | args[1].integer)
BITWISE(bit_xor, args[0].integer ^ args[1].integer)
BITWISE(bit_not, ~args[0].integer)
BITWISE(bit_count, __builtin_popcountll((uint64_t)args[0].integer))
BITWISE(shift_left, signed_bits(call, (uint64_t)args[0].integer << distance(call, args)))
BITWISE(shift_right, args[0].integer >> distance(call, args))
BITWISE(shift_unsigned,
        signed_bits(call, unsigned_bits(call, args[0].integer) >> distance(call, args)))

static kp_status bind_pair(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_type_cell_operands(resolver, call));
    KP_TRY(kp_unify_operands(resolver, call, KP_TYPE(INT)));
    call->type = call->args[0]->type;
    return kp_require_integer_operand(resolver, call);
}

/* Spark converts nothing here, not even a string. */
static kp_status require_integer(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_cells_to_operand(resolver, &call->args[0]));
    if (call->args[0]->type.kind == KP_TYPE_NULL) {
        KP_TRY(kp_convert(resolver, &call->args[0], KP_TYPE(INT)));
    }
    return kp_require_integer_operand(resolver, call);
}

static kp_status bind_not(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(require_integer(resolver, call));
    call->type = call->args[0]->type;
    return KP_OK;
}

static kp_status bind_count(kp_resolver *resolver, kp_expr *call) {
    return call->args[0]->type.kind == KP_TYPE_BOOLEAN ? KP_OK : require_integer(resolver, call);
}

static kp_status bind_shift(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_type_cell_operands(resolver, call));
    call->type = call->args[0]->type.kind == KP_TYPE_BIGINT ? KP_TYPE(BIGINT) : KP_TYPE(INT);
    return kp_expect(resolver, call, &call->args[0], call->type);
}

static kp_status bit_get(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const int count = kp_integer_bits(call->args[0]->type.kind);
    const int64_t position = args[1].integer;
    if (position < 0 || position >= count) {
        return KP_RAISE(run, call, "%s has no bit %" PRId64 "; give a position from 0 to %d",
                        kp_type_name(&run->arena, call->args[0]->type), position, count - 1);
    }
    result->integer = (args[0].integer >> position) & 1;
    return KP_OK;
}

static kp_status bind_get(kp_resolver *resolver, kp_expr *call) {
    call->type = KP_TYPE(TINYINT);
    return require_integer(resolver, call);
}

enum { MOST_BASE = 36 };

static void add_in_base(kp_buffer *out, uint64_t value, uint64_t base) {
    if (value >= base) {
        add_in_base(out, value / base, base);
    }
    kp_buffer_add_byte(out, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % base]);
}

static kp_status bin(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                     kp_value *result) {
    add_in_base(kp_text_begin(run), (uint64_t)args[0].integer, 2);
    return kp_text_end(run, call, result);
}

static uint64_t digit_value(char byte) {
    const char lower = (char)(byte | ' ');
    if (lower >= 'a' && lower <= 'z') {
        return (uint64_t)(lower - 'a') + 10;
    }
    return byte >= '0' && byte <= '9' ? (uint64_t)(byte - '0') : MOST_BASE;
}

static kp_status conv(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    const uint64_t from = (uint64_t)args[1].integer;
    const uint64_t to = (uint64_t)imaxabs(args[2].integer);
    const bool is_signed = args[2].integer < 0;
    const char *at = args[0].text.data;
    const char *const end = at + args[0].text.size;
    while (at < end && *at == ' ') {
        at++;
    }
    if (at == end || from < 2 || from > MOST_BASE || to < 2 || to > MOST_BASE) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    const bool has_minus = *at == '-';
    uint64_t value = 0;
    for (at += has_minus; at < end && digit_value(*at) < from; at++) {
        if (__builtin_mul_overflow(value, from, &value) ||
            __builtin_add_overflow(value, digit_value(*at), &value)) {
            return KP_RAISE(run, call, "%s needs more than 64 bits; give conv a part of it",
                            kp_show(run, KP_TYPE(STRING), args[0]));
        }
    }
    const bool has_top_bit = value > INT64_MAX;
    kp_buffer *out = kp_text_begin(run);
    if (is_signed) {
        kp_buffer_add(out, has_minus || has_top_bit ? "-" : "");
        value = has_top_bit ? -value : value;
    } else if (has_minus) {
        value = has_top_bit ? UINT64_MAX : -value;
    }
    add_in_base(out, value, to);
    return kp_text_end(run, call, result);
}

#define PAIR "any left, any right -> integral"
#define SHIFT "any value, int distance -> integral"

static const kp_function functions[] = {
    {"&", PAIR, "The bits set in both.", "(6 & 3) = 2", bit_and, bind_pair, KP_OPERATOR},
    {"|", PAIR, "The bits set in either.", "(6 | 3) = 7", bit_or, bind_pair, KP_OPERATOR},
    {"^", PAIR, "The bits set in just one.", "(6 ^ 3) = 5", bit_xor, bind_pair, KP_OPERATOR},
    {"~", "any value -> integral", "Every bit flipped.", "~0 = -1", bit_not, bind_not, KP_OPERATOR},
    {"shiftleft <<", SHIFT, "The bits of an int or a bigint, moved up.", "shiftleft(3, 2) = 12",
     shift_left, bind_shift, 0},
    {"shiftright >>", SHIFT, "The bits moved down, keeping the sign.", "shiftright(-8, 1) = -4",
     shift_right, bind_shift, 0},
    {"shiftrightunsigned >>>", SHIFT, "The bits moved down, with zeros coming in.",
     "shiftrightunsigned(-1, 28) = 15", shift_unsigned, bind_shift, 0},
    {"bit_count", "any value -> int", "How many bits are set in an integer, taken as a bigint.",
     "bit_count(7) = 3", bit_count, bind_count, 0},
    {"bit_get getbit", "any value, int position -> tinyint",
     "The bit at a position, counted from 0 at the low end.", "bit_get(4, 2) = 1", bit_get,
     bind_get, 0},
    {"bin", "bigint value -> string", "The number in base 2.", "bin(13) = '1101'", bin, NULL, 0},
    {"conv", "string digits, int from_base, int to_base -> string",
     "A number of 64 bits in another base, from 2 to 36; with a sign if `to_base` is negative.",
     "conv('ff', 16, 10) = '255'", conv, NULL, 0},
};

const kp_family kp_bits_family = KP_FAMILY("Numbers", functions);
