#include "value/widen.h"

#include "base/vector.h"
#include "value/big_decimal.h"

#include <strings.h>

enum { BIGINT_DIGITS = 19, DOUBLE_DIGITS = 15 };

static bool is_exact(const kp_type *type) {
    return kp_is_integral(*type) || type->kind == KP_TYPE_DECIMAL;
}

/* The digits before the point of an integer or a decimal. */
static int64_t whole_digits(const kp_type *type) {
    static const int digits[] = {3, 5, 10, BIGINT_DIGITS};
    return type->kind == KP_TYPE_DECIMAL ? (int64_t)type->precision - type->scale
                                         : digits[type->kind - KP_TYPE_TINYINT] +
                                               (type->kind == KP_TYPE_BIGINT && type->is_unsigned);
}

static bool fits_double(const kp_type *type) {
    return kp_is_floating(*type) || (kp_is_integral(*type) && whole_digits(type) <= DOUBLE_DIGITS);
}

static bool widen_exact(kp_type *type, const kp_type *other) {
    const int64_t whole = KP_MAX(whole_digits(type), whole_digits(other));
    const int scale = KP_MAX(type->scale, other->scale);
    const int64_t padding = (int64_t)scale - KP_MIN(type->scale, other->scale);
    if (padding > KP_MOST_PADDING || whole + scale > INT32_MAX) {
        return false;
    }
    *type = kp_is_integral(*type) && kp_is_integral(*other) && whole <= BIGINT_DIGITS
                ? KP_TYPE(BIGINT)
                : kp_decimal_type((int)(whole + scale), scale);
    return true;
}

static kp_unit finer_unit(const kp_type *type, const kp_type *other) {
    return kp_unit_scale(type->unit) > kp_unit_scale(other->unit) ? type->unit : other->unit;
}

/* 64 bits of nanoseconds reach only from 1677 to 2262, and other units far beyond. */
static void widen_instants(kp_type *type, const kp_type *other) {
    const kp_type_kind kind = KP_MAX(type->kind, other->kind);
    const kp_unit unit = finer_unit(type, other);
    const bool is_alike = type->unit == other->unit && type->precision == other->precision;
    *type = unit == KP_NANOSECONDS && !is_alike
                ? kp_in_nanoseconds((kp_type){.kind = kind})
                : (kp_type){.kind = kind, .precision = type->precision, .unit = unit};
}

size_t kp_member_named(const kp_type *holder, const char *name, size_t likely) {
    if (likely < holder->member_count && strcmp(holder->members[likely].name, name) == 0) {
        return likely;
    }
    size_t alike = holder->member_count;
    for (size_t index = 0; index < holder->member_count; index++) {
        if (strcmp(holder->members[index].name, name) == 0) {
            return index;
        }
        alike = alike > index && strcasecmp(holder->members[index].name, name) == 0 ? index : alike;
    }
    return alike;
}

static bool widen_members(kp_type *type, const kp_type *other, kp_arena *arena) {
    kp_type *members = KP_NEW(arena, kp_type, type->member_count + other->member_count);
    if (members == NULL) {
        return false;
    }
    const kp_type before = *type;
    for (size_t index = 0; index < before.member_count; index++) {
        members[index] = before.members[index];
    }
    type->members = members;
    for (size_t index = 0; index < other->member_count; index++) {
        const kp_type *member = &other->members[index];
        const bool is_struct = type->kind == KP_TYPE_STRUCT;
        const size_t at = is_struct ? kp_member_named(&before, member->name, index) : index;
        /* Of `id` and `ID` in one struct, only one can stand for another file's. */
        if (at == before.member_count ||
            (is_struct && kp_member_named(other, members[at].name, at) != index)) {
            members[type->member_count++] = *member;
        } else if (!kp_type_widen(&members[at], member, arena)) {
            return false;
        }
    }
    return true;
}

static bool widen(kp_type *type, const kp_type *other, kp_arena *arena) {
    if (kp_is_collection(*type) && type->kind == other->kind) {
        return widen_members(type, other, arena);
    }
    if (other->kind == KP_TYPE_NULL || kp_type_equal(*type, *other)) {
        return true;
    }
    if (type->kind == KP_TYPE_NULL) {
        *type = *other;
    } else if (is_exact(type) && is_exact(other)) {
        return widen_exact(type, other);
    } else if (fits_double(type) && fits_double(other)) {
        *type = KP_TYPE(DOUBLE);
    } else if (kp_is_datetime(*type) && kp_is_datetime(*other)) {
        widen_instants(type, other);
    } else if (type->kind == other->kind &&
               (type->kind == KP_TYPE_TIME || type->kind == KP_TYPE_DURATION)) {
        type->unit = finer_unit(type, other);
    } else if (KP_MIN(type->kind, other->kind) == KP_TYPE_BINARY &&
               KP_MAX(type->kind, other->kind) == KP_TYPE_GEOMETRY) {
        type->kind = KP_TYPE_BINARY;
    } else {
        return false;
    }
    return true;
}

bool kp_type_widen(kp_type *type, const kp_type *other, kp_arena *arena) {
    const kp_type before = *type;
    const bool is_widened = widen(type, other, arena);
    type->name = before.name;
    type->incomparable = before.incomparable != NULL ? before.incomparable : other->incomparable;
    type->is_utc = before.is_utc || other->is_utc;
    type->is_collated = before.is_collated || other->is_collated;
    return is_widened;
}

bool kp_type_map(kp_type *type, void (*change)(kp_type *type, const void *context),
                 const void *context, kp_arena *arena) {
    const char *name = type->name;
    change(type, context);
    type->name = name;
    if (!kp_is_collection(*type)) {
        return true;
    }
    kp_type *members = KP_NEW(arena, kp_type, type->member_count);
    bool is_mapped = members != NULL;
    for (size_t index = 0; is_mapped && index < type->member_count; index++) {
        members[index] = type->members[index];
        is_mapped = kp_type_map(&members[index], change, context, arena);
    }
    type->members = members;
    return is_mapped;
}

static void to_spark(kp_type *type, const void *context) {
    (void)context;
    if (type->kind == KP_TYPE_DURATION) {
        *type = KP_TYPE(BIGINT);
    } else if (type->incomparable != NULL || type->kind > KP_TYPE_OPAQUE ||
               kp_is_big_decimal(*type)) {
        *type = KP_TYPE(OPAQUE);
    } else if (type->is_unsigned) {
        *type = type->kind == KP_TYPE_BIGINT ? kp_decimal_type(BIGINT_DIGITS + 1, 0)
                                             : (kp_type){.kind = type->kind + 1};
    } else if (kp_is_timestamp(*type)) {
        const kp_type spark = {.kind = type->kind};
        *type = type->unit == KP_NANOSECONDS ? kp_in_nanoseconds(spark) : spark;
    }
}

bool kp_type_for_filters(const kp_type *stored, kp_arena *arena, kp_type *type) {
    *type = *stored;
    type->name = NULL;
    return kp_type_map(type, to_spark, NULL, arena);
}
