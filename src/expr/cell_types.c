#include "expr/cell_types.h"

#include "expr/profile.h"
#include "expr/values/cell_shape.h"

/* A cell is compared with all its digits. */
#define CELL_TIME kp_in_nanoseconds(KP_TYPE(TIMESTAMP))

typedef enum content { TEXT, NUMBERS, MOMENTS, LOCAL_DATES } content;

/* What the profiles of some columns say together. */
typedef struct finding {
    kp_profile total;
    content content;     /* of the first column that holds more than text */
    const char *column;  /* that one */
    bool any_is_text;    /* some column has cells, and holds only text */
    bool any_is_unmixed; /* some column has nothing but numbers, or nothing but ISO dates */
} finding;

static uint64_t cell_count(const kp_profile *profile) {
    return profile->numbers + profile->comma_numbers + profile->moments + profile->local_dates +
           profile->words;
}

/* Words such as N/A don't make a column text, however often they stand in for a value. */
static content content_of(const kp_profile *profile) {
    const uint64_t numbers = profile->numbers + profile->comma_numbers;
    const uint64_t words = profile->different_words > KP_FEW_WORDS ? profile->words : 0;
    const uint64_t most = KP_MAX(numbers, KP_MAX(profile->moments, profile->local_dates));
    if (most <= words) {
        return TEXT;
    }
    return most == numbers ? NUMBERS : most == profile->moments ? MOMENTS : LOCAL_DATES;
}

static kp_status profile_cells(kp_resolver *resolver, kp_type cells, finding *found) {
    *found = (finding){0};
    for (size_t index = 0; index < cells.member_count; index++) {
        const char *name = cells.members[index].name;
        const kp_profile *profile = NULL;
        KP_TRY(
            kp_profile_column(resolver->input, name, resolver->arena, &profile, resolver->error));
        kp_profile_add(&found->total, profile);
        const content held = content_of(profile);
        if (found->content == TEXT) {
            found->content = held;
            found->column = name;
        }
        found->any_is_text |= held == TEXT && cell_count(profile) > 0;
        found->any_is_unmixed |=
            held != TEXT && KP_MAX(profile->numbers, profile->moments) == cell_count(profile);
    }
    return KP_OK;
}

static bool is_too_wide(const kp_profile *profile) {
    return profile->whole_digits + profile->scale > KP_MOST_PRECISION;
}

/* Exact where that can be, so that one 1e3 among long ids doesn't make neighbours equal. */
static kp_type compared_type(const kp_profile *profile) {
    if (profile->has_specials || is_too_wide(profile)) {
        return KP_TYPE(DOUBLE);
    }
    const int precision = (int)KP_MAX(profile->whole_digits + profile->scale, 1);
    return profile->needs_decimal ? kp_decimal_type(precision, (int)profile->scale)
                                  : KP_TYPE(BIGINT);
}

/* Exponents suggest a range in which products of decimals would overflow or vanish. */
static kp_type number_type(const kp_profile *profile) {
    return profile->has_exponents ? KP_TYPE(DOUBLE) : compared_type(profile);
}

static kp_type moment_type(const kp_profile *profile) {
    return profile->has_times ? CELL_TIME : KP_TYPE(DATE);
}

kp_status kp_cells_number_type(kp_resolver *resolver, kp_type cells, kp_type *type) {
    finding found;
    KP_TRY(profile_cells(resolver, cells, &found));
    *type = number_type(&found.total);
    return KP_OK;
}

kp_status kp_cells_are_absent(kp_resolver *resolver, const kp_expr *expr, bool *are_absent) {
    *are_absent = false;
    /* Anything else, such as coalesce, may add values of its own. */
    if (expr->type.kind == KP_TYPE_CELL && expr->kind == KP_EXPR_COLUMN && expr->table == 0) {
        finding found;
        KP_TRY(profile_cells(resolver, expr->type, &found));
        *are_absent = cell_count(&found.total) == 0 && !found.total.has_specials;
    }
    return KP_OK;
}

kp_status kp_cells_to_operand(kp_resolver *resolver, kp_expr **expr) {
    if ((*expr)->type.kind != KP_TYPE_CELL) {
        return KP_OK;
    }
    finding found;
    KP_TRY(profile_cells(resolver, (*expr)->type, &found));
    const bool is_dated = found.content == MOMENTS || found.content == LOCAL_DATES;
    return kp_convert(resolver, expr,
                      is_dated ? moment_type(&found.total) : number_type(&found.total));
}

static bool only_compares(kp_purpose purpose) {
    return purpose == KP_TO_EQUATE || purpose == KP_TO_COMPARE;
}

kp_status kp_cells_type_beside(kp_resolver *resolver, kp_type cells, kp_type other,
                               kp_purpose purpose, kp_type *type) {
    *type = kp_is_timestamp(other) ? kp_in_nanoseconds(other) : other;
    if (other.kind == KP_TYPE_STRING && purpose == KP_TO_CHOOSE) {
        *type = cells;
    } else if (kp_is_number(other) && !kp_is_floating(other)) {
        return kp_cells_number_type(resolver, cells, type);
    } else if (other.kind == KP_TYPE_DATE && only_compares(purpose)) {
        *type = CELL_TIME;
    } else if (other.kind == KP_TYPE_DATE) {
        finding found;
        KP_TRY(profile_cells(resolver, cells, &found));
        *type = moment_type(&found.total);
    } else if (kp_is_floating(other)) {
        *type = KP_TYPE(DOUBLE);
    } else if (kp_is_collection(other)) {
        *type = KP_TYPE(STRING);
    }
    return KP_OK;
}

/* Text can always be told apart, so it takes more for equality to leave it than for order. */
static bool equates_as_text(const finding *found) {
    const bool has_doubles = found->total.has_exponents || found->total.has_specials;
    return found->any_is_text || !found->any_is_unmixed ||
           (found->content == NUMBERS && !has_doubles && is_too_wide(&found->total));
}

kp_status kp_cells_own_type(kp_resolver *resolver, const kp_expr *call, kp_type cells,
                            kp_purpose purpose, kp_type *type) {
    const bool equates = purpose == KP_TO_EQUATE || purpose == KP_TO_MATCH;
    *type = cells;
    if (purpose == KP_TO_CHOOSE || (equates && cells.member_count == 1)) {
        return KP_OK;
    }
    finding found;
    KP_TRY(profile_cells(resolver, cells, &found));
    if (found.content == TEXT || (equates && equates_as_text(&found))) {
        return KP_OK;
    }
    if (found.content == LOCAL_DATES) {
        return KP_REJECT(resolver, call,
                         "the column '%s' has dates that are not ISO dates; give their form, as in "
                         "to_date(column, 'dd/MM/yyyy')",
                         found.column);
    }
    *type = found.content == NUMBERS ? compared_type(&found.total) : moment_type(&found.total);
    return KP_OK;
}

kp_status kp_cells_merge(kp_resolver *resolver, kp_type a, kp_type b, kp_type *type) {
    kp_type *columns = KP_NEW(resolver->arena, kp_type, a.member_count + b.member_count);
    KP_TRY_ALLOC(columns, resolver->error);
    *type = (kp_type){.kind = KP_TYPE_CELL, .members = columns, .member_count = a.member_count};
    memcpy(columns, a.members, a.member_count * sizeof *columns);
    for (const kp_type *next = b.members; next < b.members + b.member_count; next++) {
        size_t index = 0;
        while (index < a.member_count && strcmp(columns[index].name, next->name) != 0) {
            index++;
        }
        if (index == a.member_count) {
            columns[type->member_count++] = *next;
        }
    }
    return KP_OK;
}

/* What cells meet among the values that are unified. */
typedef struct company {
    size_t cells;
    size_t others; /* but for NULLs, and among them: */
    size_t exact_numbers;
    size_t iso_dates;
    const kp_expr *local_date;
    int whole_digits;
    int scale;
} company;

static company company_of(kp_expr *const *exprs, size_t count) {
    company met = {0};
    for (size_t index = 0; index < count; index++) {
        const kp_expr *expr = exprs[index];
        int64_t moment = 0;
        met.cells += expr->type.kind == KP_TYPE_CELL;
        met.others += expr->type.kind != KP_TYPE_CELL && expr->type.kind != KP_TYPE_NULL;
        if (kp_is_number(expr->type) && !kp_is_floating(expr->type)) {
            const kp_type decimal = kp_as_decimal(expr);
            met.exact_numbers++;
            met.whole_digits = KP_MAX(met.whole_digits, decimal.precision - decimal.scale);
            met.scale = KP_MAX(met.scale, decimal.scale);
        } else if (expr->type.kind == KP_TYPE_STRING && kp_expr_is_constant(expr)) {
            met.iso_dates += kp_cell_read_moment(expr->value.text, &moment);
            met.local_date = kp_cell_is_local_date(expr->value.text) ? expr : met.local_date;
        }
    }
    return met;
}

kp_status kp_cells_unify_by_use(kp_resolver *resolver, kp_purpose purpose, kp_expr **exprs,
                                size_t count, kp_type *type) {
    const company met = company_of(exprs, count);
    const bool orders = purpose == KP_TO_COMPARE || purpose == KP_TO_SORT;
    if (met.cells == 0 || met.others == 0) {
        return KP_OK;
    }
    if (orders && met.local_date != NULL) {
        return KP_REJECT(resolver, met.local_date,
                         "dates in this form would be ordered as text; write "
                         "to_date(column, 'dd/MM/yyyy') and an ISO date such as '2024-01-31'");
    }
    if (orders && met.iso_dates == met.others) {
        *type = CELL_TIME;
        return KP_OK;
    }
    /* Values that are only fit to be compared can't be compared with each other. */
    const bool cells_meet = met.cells > 1 && exprs[0]->type.kind == KP_TYPE_CELL;
    if (!only_compares(purpose) || cells_meet) {
        return KP_OK;
    }
    const int digits = met.whole_digits + met.scale;
    if (met.exact_numbers == met.others && digits < KP_MOST_PRECISION) {
        *type = kp_decimal_type(digits + 1, met.scale + 1);
    } else if (met.iso_dates == met.others) {
        *type = CELL_TIME;
    }
    for (size_t index = 0; type->kind != KP_TYPE_NULL && index < count; index++) {
        if (exprs[index]->type.kind == KP_TYPE_CELL) {
            KP_TRY(kp_convert_to_compare(resolver, &exprs[index], *type));
        }
    }
    return KP_OK;
}
