/* The type that several values have in common. */
#include "expr/cell_types.h"
#include "expr/nanoseconds.h"
#include "expr/values/order.h"

#include <strings.h>

/* How far apart two types may be. Each allows what those before it do. */
typedef enum reach {
    LOSSLESS,
    ANY_NUMBERS,
    STRINGS_TOO,
} reach;

typedef struct meeting {
    kp_resolver *resolver;
    const kp_expr *call;
    kp_purpose purpose;
    reach outer;
    reach inner;    /* for the members of collections */
    bool has_cells; /* so that (a, b) IN ((1, 2)) works on CSV, where no type is the same */
    bool fits;
} meeting;

static bool is_comparison(const kp_expr *call, kp_purpose purpose) {
    return (purpose == KP_TO_EQUATE || purpose == KP_TO_COMPARE) && call->kind == KP_EXPR_CALL &&
           !kp_expr_calls(call, "in");
}

static meeting plan_meeting(kp_resolver *resolver, const kp_expr *call, kp_purpose purpose) {
    const bool is_strict =
        (purpose == KP_TO_MATCH || purpose == KP_TO_SORT) && call->kind != KP_EXPR_SUBQUERY;
    const reach outer = is_strict ? ANY_NUMBERS : STRINGS_TOO;
    return (meeting){.resolver = resolver,
                     .call = call,
                     .purpose = purpose,
                     .outer = outer,
                     .inner = is_comparison(call, purpose) ? LOSSLESS : outer,
                     .fits = true};
}

/* Past 38 digits, those after the point give way. */
static kp_type wider_decimal(kp_type a, kp_type b) {
    const int whole = KP_MAX(a.precision - a.scale, b.precision - b.scale);
    const int scale = KP_MIN(KP_MAX(a.scale, b.scale), KP_MOST_PRECISION - whole);
    return kp_decimal_type(whole + scale, scale);
}

static bool meet_numbers(kp_type a, kp_type b, reach allowed, kp_type *type) {
    const bool has_decimal = a.kind == KP_TYPE_DECIMAL || b.kind == KP_TYPE_DECIMAL;
    if (kp_is_floating(a) || kp_is_floating(b)) {
        *type = KP_TYPE(DOUBLE);
        return !has_decimal || allowed > LOSSLESS;
    }
    if (!has_decimal) {
        *type = a.kind > b.kind ? a : b;
        return true;
    }
    *type = wider_decimal(kp_decimal_holding(a), kp_decimal_holding(b));
    return allowed > LOSSLESS || (kp_is_integral(a) && kp_type_equal(*type, b)) ||
           (kp_is_integral(b) && kp_type_equal(*type, a));
}

static bool meet_scalars(kp_type a, kp_type b, reach allowed, kp_type *type) {
    if (kp_is_number(a) && kp_is_number(b)) {
        return meet_numbers(a, b, allowed, type);
    }
    const bool has_nanoseconds = kp_counts_nanoseconds(a) || kp_counts_nanoseconds(b);
    if (kp_is_datetime(a) && kp_is_datetime(b)) {
        *type = a.kind > b.kind ? a : b;
        *type = has_nanoseconds ? kp_in_nanoseconds(*type) : *type;
        return true;
    }
    if (kp_is_interval(a) && a.kind == b.kind) {
        *type = has_nanoseconds ? kp_in_nanoseconds(a) : a;
        type->first_field = KP_MIN(a.first_field, b.first_field);
        type->last_field = KP_MAX(a.last_field, b.last_field);
        return true;
    }
    const kp_type other = a.kind == KP_TYPE_STRING ? b : a;
    *type = kp_is_integral(other) ? KP_TYPE(BIGINT) : kp_is_number(other) ? KP_TYPE(DOUBLE) : other;
    return allowed == STRINGS_TOO && (a.kind == KP_TYPE_STRING || b.kind == KP_TYPE_STRING) &&
           !kp_is_interval(other) && !kp_is_collection(other);
}

static kp_status meet(meeting *types, kp_type a, kp_type b, reach allowed, kp_type *type);

static kp_status meet_collections(meeting *types, kp_type a, kp_type b, kp_type *type) {
    kp_type *members = KP_NEW(types->resolver->arena, kp_type, a.member_count);
    KP_TRY_ALLOC(members, types->resolver->error);
    bool minds_names = a.kind == KP_TYPE_STRUCT && !types->has_cells;
    if (minds_names) {
        /* Spark ignores the names of structs that it takes for one type. */
        kp_type in_spark[] = {a, b};
        KP_TRY(kp_cut_type(types->resolver, &in_spark[0]));
        KP_TRY(kp_cut_type(types->resolver, &in_spark[1]));
        minds_names = !kp_type_equal(in_spark[0], in_spark[1]);
    }
    types->fits &= a.member_count == b.member_count;
    for (size_t index = 0; types->fits && index < a.member_count; index++) {
        const char *name = a.members[index].name;
        types->fits = !minds_names || strcasecmp(name, b.members[index].name) == 0;
        KP_TRY(meet(types, a.members[index], b.members[index], types->inner, &members[index]));
        members[index].name = name;
    }
    *type = a;
    type->members = types->fits ? members : a.members;
    return KP_OK;
}

static kp_status meet_cells(meeting *types, kp_type cells, kp_type other, kp_type *type) {
    if (other.kind == KP_TYPE_CELL) {
        return kp_cells_merge(types->resolver, cells, other, type);
    }
    KP_TRY(kp_cells_type_beside(types->resolver, cells, other, types->purpose, type));
    return type->kind == KP_TYPE_CELL ? KP_OK : meet(types, *type, other, STRINGS_TOO, type);
}

static kp_status meet(meeting *types, kp_type a, kp_type b, reach allowed, kp_type *type) {
    if (a.kind == KP_TYPE_NULL || b.kind == KP_TYPE_NULL) {
        *type = a.kind == KP_TYPE_NULL ? b : a;
    } else if (a.kind == KP_TYPE_CELL || b.kind == KP_TYPE_CELL) {
        return a.kind == KP_TYPE_CELL ? meet_cells(types, a, b, type)
                                      : meet_cells(types, b, a, type);
    } else if (kp_type_equal(a, b) && !kp_type_holds(a, KP_TYPE_CELL)) {
        *type = a;
    } else if (kp_is_collection(a) && a.kind == b.kind) {
        return meet_collections(types, a, b, type);
    } else {
        types->fits &= meet_scalars(a, b, allowed, type);
    }
    return KP_OK;
}

/* Gives the cells that met nothing else their own type. */
static kp_status settle_cells(const meeting *types, kp_type *type) {
    if (type->kind == KP_TYPE_CELL) {
        return kp_cells_own_type(types->resolver, types->call, *type, types->purpose, type);
    }
    if (!kp_type_holds(*type, KP_TYPE_CELL)) {
        return KP_OK;
    }
    kp_type *members = KP_NEW(types->resolver->arena, kp_type, type->member_count);
    KP_TRY_ALLOC(members, types->resolver->error);
    for (size_t index = 0; index < type->member_count; index++) {
        members[index] = type->members[index];
        KP_TRY(settle_cells(types, &members[index]));
        members[index].name = type->members[index].name;
    }
    type->members = members;
    return KP_OK;
}

static kp_status admit(meeting *types, kp_type next, kp_type *common) {
    const kp_type before = *common;
    KP_TRY(meet(types, before, next, types->outer, common));
    kp_arena *arena = types->resolver->arena;
    return types->fits ? KP_OK
                       : KP_REJECT(types->resolver, types->call,
                                   "values of the types %s and %s can't be used together; "
                                   "convert one of them",
                                   kp_type_name(arena, before), kp_type_name(arena, next));
}

static kp_status meet_all(kp_resolver *resolver, const kp_expr *call, kp_purpose purpose,
                          const kp_type *types, size_t count, kp_type *type) {
    meeting planned = plan_meeting(resolver, call, purpose);
    kp_type cells = KP_TYPE(NULL);
    kp_type common = KP_TYPE(NULL);
    for (size_t index = 0; index < count; index++) {
        planned.has_cells |= kp_type_holds(types[index], KP_TYPE_CELL);
    }
    for (size_t index = 0; index < count; index++) {
        KP_TRY(admit(&planned, types[index], types[index].kind == KP_TYPE_CELL ? &cells : &common));
    }
    KP_TRY(admit(&planned, cells, &common));
    KP_TRY(settle_cells(&planned, &common));
    if (purpose != KP_TO_CHOOSE && !kp_type_has_order(common)) {
        return KP_REJECT(resolver, call, "values of type %s can't be compared; compare their parts",
                         kp_type_name(resolver->arena, common));
    }
    *type = common;
    return KP_OK;
}

kp_status kp_common_type(kp_resolver *resolver, const kp_expr *call, kp_purpose purpose,
                         const kp_type *types, size_t count, kp_type *type) {
    KP_TRY(meet_all(resolver, call, purpose, types, count, type));
    for (size_t index = 0; index < count; index++) {
        if (kp_type_any(types[index], kp_is_string)) {
            return kp_type_for_spelt_times(resolver, type);
        }
    }
    return KP_OK;
}

kp_status kp_unify(kp_resolver *resolver, const kp_expr *call, kp_purpose purpose, kp_expr **exprs,
                   size_t count, kp_type *type) {
    kp_type common = KP_TYPE(NULL);
    KP_TRY(kp_cells_unify_by_use(resolver, purpose, exprs, count, &common));
    if (common.kind == KP_TYPE_NULL) {
        kp_type *types = KP_NEW(resolver->arena, kp_type, count);
        KP_TRY_ALLOC(types, resolver->error);
        for (size_t index = 0; index < count; index++) {
            const bool faces_decimal = count == 2 && is_comparison(call, purpose) &&
                                       exprs[1 - index]->type.kind == KP_TYPE_DECIMAL;
            types[index] = faces_decimal ? kp_as_decimal(exprs[index]) : exprs[index]->type;
        }
        KP_TRY(meet_all(resolver, call, purpose, types, count, &common));
    }
    for (size_t index = 0; index < count; index++) {
        if (kp_may_spell_nanoseconds(exprs[index])) {
            KP_TRY(kp_type_for_spelt_times(resolver, &common));
        }
    }
    for (size_t index = 0; index < count; index++) {
        KP_TRY(kp_convert(resolver, &exprs[index], common));
    }
    *type = common;
    return KP_OK;
}
