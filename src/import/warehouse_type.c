#include "import/warehouse_type.h"

#include "import/import.h"
#include "model/spark_type.h"

/* `digits` is what follows the type's name. NULL when out of memory. */
static const char *decimal_type(kp_arena *arena, const char *digits) {
    kp_error ignored;
    kp_declared_type type;
    const kp_node stated = {
        .kind = KP_NODE_SCALAR, .key = "", .text = kp_arena_printf(arena, "decimal%s", digits)};
    if (stated.text == NULL ||
        (*digits == '(' &&
         kp_spark_type_read(&(kp_reader){NULL, arena, &ignored}, &stated, &type) == KP_OK)) {
        return stated.text;
    }
    /* Warehouses differ on the default. */
    return KP_WIDE_DECIMAL;
}

const char *kp_warehouse_type(kp_arena *arena, const char *written) {
    const size_t size = strcspn(written, " (");
    const char *name = kp_arena_text(arena, (kp_text){written, size});
    if (name == NULL || kp_holds_any_of(written, KP_WORDS("[", "array"))) {
        return name != NULL ? "" : NULL;
    }
    if (kp_is_any_of(name, KP_WORDS("decimal", "numeric", "number", "bignumeric"))) {
        return decimal_type(arena, written + size + strspn(written + size, " "));
    }
    if (kp_is_any_of(name, KP_WORDS("ubigint", "uint64", "u64", "hugeint", "uhugeint", "int128",
                                    "uint128")) ||
        (kp_is_any_of(name, KP_WORDS("bigint")) &&
         kp_holds_any_of(written, KP_WORDS("unsigned")))) {
        return KP_WIDEST_INTEGER;
    }
    if (kp_is_any_of(name, KP_WORDS("int", "integer", "bigint", "smallint", "tinyint", "int2",
                                    "int4", "int8", "int64", "long"))) {
        return "bigint";
    }
    if (kp_is_any_of(name, KP_WORDS("float", "float4", "float8", "float64", "double", "real"))) {
        return "double";
    }
    if (kp_is_any_of(name, KP_WORDS("timestamp", "timestamptz", "timestamp_tz", "timestamp_ntz",
                                    "timestamp_ltz", "datetime", "datetime2"))) {
        return "timestamp";
    }
    return kp_is_any_of(name, KP_WORDS("boolean", "bool")) ? "boolean"
           : kp_is_any_of(name, KP_WORDS("date"))          ? "date"
                                                           : "";
}
