#include "duckdb/types.h"

#include "base/vector.h"

#include <strings.h>

enum { MOST_DIGITS = 38, DOUBLE_DIGITS = 15 };

typedef struct scalar {
    const char *name;
    size_t size;
    duckdb_type id;
    int digits; /* of an integer's largest value */
} scalar;

static const scalar scalars[] = {
    {"BOOLEAN", 1, DUCKDB_TYPE_BOOLEAN, 0},
    {"TINYINT", 1, DUCKDB_TYPE_TINYINT, 3},
    {"SMALLINT", 2, DUCKDB_TYPE_SMALLINT, 5},
    {"INTEGER", 4, DUCKDB_TYPE_INTEGER, 10},
    {"BIGINT", 8, DUCKDB_TYPE_BIGINT, 19},
    {"UTINYINT", 1, DUCKDB_TYPE_UTINYINT, 3},
    {"USMALLINT", 2, DUCKDB_TYPE_USMALLINT, 5},
    {"UINTEGER", 4, DUCKDB_TYPE_UINTEGER, 10},
    {"UBIGINT", 8, DUCKDB_TYPE_UBIGINT, 20},
    {"FLOAT", 4, DUCKDB_TYPE_FLOAT, 0},
    {"DOUBLE", 8, DUCKDB_TYPE_DOUBLE, 0},
    {"DATE", 4, DUCKDB_TYPE_DATE, 0},
    {"TIME", 8, DUCKDB_TYPE_TIME, 0},
    {"TIME_NS", 8, DUCKDB_TYPE_TIME_NS, 0},
    {"TIMETZ", 8, DUCKDB_TYPE_TIME_TZ, 0},
    {"TIMESTAMP_S", 8, DUCKDB_TYPE_TIMESTAMP_S, 0},
    {"TIMESTAMP_MS", 8, DUCKDB_TYPE_TIMESTAMP_MS, 0},
    {"TIMESTAMP", 8, DUCKDB_TYPE_TIMESTAMP, 0},
    {"TIMESTAMP_NS", 8, DUCKDB_TYPE_TIMESTAMP_NS, 0},
    {"TIMESTAMPTZ", 8, DUCKDB_TYPE_TIMESTAMP_TZ, 0},
    {"INTERVAL", 16, DUCKDB_TYPE_INTERVAL, 0},
    {"UUID", 16, DUCKDB_TYPE_UUID, 0},
    {"VARCHAR", 0, DUCKDB_TYPE_VARCHAR, 0},
    {"BLOB", 0, DUCKDB_TYPE_BLOB, 0},
    {"INTEGER", 4, DUCKDB_TYPE_SQLNULL, 0},
};

static const scalar *scalar_of(duckdb_type id) {
    static const scalar other = {NULL, 0, DUCKDB_TYPE_INVALID, 0};
    for (size_t index = 0; index < KP_COUNT(scalars); index++) {
        if (scalars[index].id == id) {
            return &scalars[index];
        }
    }
    return &other;
}

static bool is_nested(duckdb_type id) {
    return id == DUCKDB_TYPE_LIST || id == DUCKDB_TYPE_MAP || id == DUCKDB_TYPE_STRUCT;
}

static bool member_from(duckdb_logical_type logical, size_t index, kp_arena *arena,
                        kp_sql_type *member) {
    switch (duckdb_get_type_id(logical)) {
    case DUCKDB_TYPE_LIST:
        return kp_sql_type_from(duckdb_list_type_child_type(logical), arena, member);
    case DUCKDB_TYPE_MAP:
        return kp_sql_type_from(index == 0 ? duckdb_map_type_key_type(logical)
                                           : duckdb_map_type_value_type(logical),
                                arena, member);
    default:
        break;
    }
    const bool made =
        kp_sql_type_from(duckdb_struct_type_child_type(logical, index), arena, member);
    char *name = duckdb_struct_type_child_name(logical, index);
    member->name = member->sql_name = name != NULL ? kp_arena_string(arena, name) : NULL;
    duckdb_free(name);
    return made && member->name != NULL;
}

bool kp_sql_type_from(duckdb_logical_type logical, kp_arena *arena, kp_sql_type *type) {
    *type = (kp_sql_type){.id = duckdb_get_type_id(logical)};
    type->is_instant = type->id == DUCKDB_TYPE_TIMESTAMP_TZ;
    bool made = true;
    if (type->id == DUCKDB_TYPE_DECIMAL) {
        type->precision = duckdb_decimal_width(logical);
        type->scale = duckdb_decimal_scale(logical);
    } else if (is_nested(type->id)) {
        type->member_count = type->id == DUCKDB_TYPE_STRUCT
                                 ? duckdb_struct_type_child_count(logical)
                                 : 1 + (size_t)(type->id == DUCKDB_TYPE_MAP);
        type->members = KP_NEW(arena, kp_sql_type, type->member_count);
        made = type->members != NULL;
        for (size_t index = 0; made && index < type->member_count; index++) {
            made = member_from(logical, index, arena, &type->members[index]);
            type->flaws |= type->members[index].flaws;
        }
    } else if (scalar_of(type->id)->name == NULL) {
        *type = (kp_sql_type){.id = DUCKDB_TYPE_VARCHAR, .flaws = KP_FLAW_UNKNOWN_TYPE};
    }
    duckdb_destroy_logical_type(&logical);
    return made;
}

size_t kp_sql_type_size(const kp_sql_type *type) {
    if (type->id != DUCKDB_TYPE_DECIMAL) {
        return scalar_of(type->id)->size;
    }
    if (type->precision <= 9) {
        return type->precision <= 4 ? 2 : 4;
    }
    return type->precision <= 18 ? 8 : 16;
}

kp_kind kp_sql_type_kind(const kp_sql_type *type) {
    if (type->id == DUCKDB_TYPE_VARCHAR || is_nested(type->id)) {
        return KP_KIND_TEXT;
    }
    const size_t size = kp_sql_type_size(type);
    return size > 0 && size <= sizeof(int64_t) ? KP_KIND_FIXED : KP_KIND_BYTES;
}

/* The digits before the point of an integer or a decimal; -1 for other types. */
static int whole_digits(const kp_sql_type *type) {
    if (type->id == DUCKDB_TYPE_DECIMAL) {
        return type->precision - type->scale;
    }
    return scalar_of(type->id)->digits > 0 ? scalar_of(type->id)->digits : -1;
}

static bool widen_exact_numbers(kp_sql_type *type, const kp_sql_type *other) {
    const int whole = KP_MAX(whole_digits(type), whole_digits(other));
    if (type->id != DUCKDB_TYPE_DECIMAL && other->id != DUCKDB_TYPE_DECIMAL && whole <= 19) {
        type->id = DUCKDB_TYPE_BIGINT;
        return true;
    }
    type->id = DUCKDB_TYPE_DECIMAL;
    type->scale = KP_MAX(type->scale, other->scale);
    type->precision = whole + type->scale;
    return type->precision <= MOST_DIGITS;
}

bool kp_sql_type_is_number(const kp_sql_type *type) {
    return whole_digits(type) >= 0 || type->id == DUCKDB_TYPE_FLOAT ||
           type->id == DUCKDB_TYPE_DOUBLE;
}

static bool fits_double(const kp_sql_type *type) {
    const int digits = scalar_of(type->id)->digits;
    return type->id == DUCKDB_TYPE_FLOAT || type->id == DUCKDB_TYPE_DOUBLE ||
           (digits > 0 && digits <= DOUBLE_DIGITS);
}

/* Each holds all the instants of the ones before it; 0 for other types. A value that is out of the
 * range of nanoseconds fails its cast. */
static int instant_rank(duckdb_type id) {
    const duckdb_type ranked[] = {DUCKDB_TYPE_DATE,         DUCKDB_TYPE_TIMESTAMP_S,
                                  DUCKDB_TYPE_TIMESTAMP_MS, DUCKDB_TYPE_TIMESTAMP,
                                  DUCKDB_TYPE_TIMESTAMP_TZ, DUCKDB_TYPE_TIMESTAMP_NS};
    for (size_t index = 0; index < KP_COUNT(ranked); index++) {
        if (ranked[index] == id) {
            return (int)index + 1;
        }
    }
    return 0;
}

static bool widen_members(kp_sql_type *type, const kp_sql_type *other, kp_arena *arena) {
    kp_sql_type *members = KP_NEW(arena, kp_sql_type, type->member_count + other->member_count);
    if (members == NULL) {
        return false;
    }
    type->members = memcpy(members, type->members, type->member_count * sizeof *members);
    for (size_t index = 0; index < other->member_count; index++) {
        const kp_sql_type *member = &other->members[index];
        size_t at = type->id == DUCKDB_TYPE_STRUCT ? 0 : index;
        while (type->id == DUCKDB_TYPE_STRUCT && at < type->member_count &&
               strcasecmp(members[at].sql_name, member->sql_name) != 0) {
            at++;
        }
        if (at == type->member_count) {
            members[type->member_count++] = *member;
        } else if (!kp_sql_type_widen(&members[at], member, arena)) {
            return false;
        }
    }
    return true;
}

bool kp_sql_type_widen(kp_sql_type *type, const kp_sql_type *other, kp_arena *arena) {
    type->flaws |= other->flaws;
    type->is_instant |= other->is_instant;
    if (type->id == DUCKDB_TYPE_SQLNULL) {
        const kp_sql_type named = *type;
        *type = *other;
        type->name = named.name;
        type->sql_name = named.sql_name;
        return true;
    }
    if (other->id == DUCKDB_TYPE_SQLNULL) {
        return true;
    }
    if (type->id == other->id && type->id != DUCKDB_TYPE_DECIMAL) {
        return !is_nested(type->id) || widen_members(type, other, arena);
    }
    if (whole_digits(type) >= 0 && whole_digits(other) >= 0) {
        return widen_exact_numbers(type, other);
    }
    if (fits_double(type) && fits_double(other)) {
        type->id = DUCKDB_TYPE_DOUBLE;
        return true;
    }
    if (instant_rank(type->id) > 0 && instant_rank(other->id) > 0) {
        type->id = instant_rank(type->id) > instant_rank(other->id) ? type->id : other->id;
        if (type->id == DUCKDB_TYPE_TIMESTAMP_NS && (type->flaws & KP_FLAW_CUTS_NANOSECONDS) != 0) {
            type->id = DUCKDB_TYPE_TIMESTAMP_TZ;
        }
        return true;
    }
    return false;
}

void kp_sql_add_type(kp_buffer *sql, const kp_sql_type *type) {
    if (type->id == DUCKDB_TYPE_DECIMAL) {
        kp_buffer_printf(sql, "DECIMAL(%d, %d)", type->precision, type->scale);
    } else if (type->id == DUCKDB_TYPE_LIST) {
        kp_sql_add_type(sql, &type->members[0]);
        kp_buffer_add(sql, "[]");
    } else if (is_nested(type->id)) {
        kp_buffer_add(sql, type->id == DUCKDB_TYPE_MAP ? "MAP(" : "STRUCT(");
        for (size_t index = 0; index < type->member_count; index++) {
            kp_buffer_add(sql, index > 0 ? ", " : "");
            if (type->id == DUCKDB_TYPE_STRUCT) {
                kp_sql_add_name(sql, type->members[index].sql_name);
                kp_buffer_add_byte(sql, ' ');
            }
            kp_sql_add_type(sql, &type->members[index]);
        }
        kp_buffer_add_byte(sql, ')');
    } else {
        kp_buffer_add(sql, scalar_of(type->id)->name);
    }
}

static bool read_columns(duckdb_result *result, kp_arena *arena, kp_sql_type *row) {
    const size_t count = duckdb_column_count(result);
    *row = (kp_sql_type){.id = DUCKDB_TYPE_STRUCT,
                         .members = KP_NEW(arena, kp_sql_type, count),
                         .member_count = count};
    bool read = row->members != NULL;
    for (size_t index = 0; read && index < count; index++) {
        kp_sql_type *column = &row->members[index];
        read = kp_sql_type_from(duckdb_column_logical_type(result, index), arena, column);
        const char *name = duckdb_column_name(result, index);
        column->name = column->sql_name = name != NULL ? kp_arena_string(arena, name) : NULL;
        read = read && column->name != NULL;
    }
    return read;
}

kp_status kp_sql_type_of_query(kp_database *database, const char *sql, kp_arena *arena,
                               kp_sql_type *row, kp_error *error) {
    /* A prepared statement would copy all of its types to tell each one. */
    const char *empty = sql != NULL ? kp_arena_printf(arena, "%s LIMIT 0", sql) : NULL;
    KP_TRY_ALLOC(empty, error);
    duckdb_result result = {0};
    kp_status status = KP_OK;
    if (duckdb_query(database->connection, empty, &result) != DuckDBSuccess) {
        status = kp_database_failure(duckdb_result_error(&result), error);
    } else if (!read_columns(&result, arena, row)) {
        status = KP_FAIL_MEMORY(error);
    }
    duckdb_destroy_result(&result);
    return status;
}
