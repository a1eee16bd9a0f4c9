/* Casts written as calls, such as int(x). */
#include "expr/functions/families.h"

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    kp_expr cast = {.kind = KP_EXPR_CAST, .span = call->span, .args = call->args, .count = 1};
    kp_type_kind_named(kp_text_of(call->name), &cast.type.kind);
    cast.type.precision = cast.type.kind == KP_TYPE_DECIMAL ? KP_DEFAULT_PRECISION : 0;
    *call = cast;
    return kp_resolve(resolver, call);
}

#define CONVERSION(name, example) \
    { name, "any value -> " name, "Short for `CAST(value AS " name ")`.", example, NULL, bind, 0 }

static const kp_function functions[] = {
    CONVERSION("string", "string(1.50) = '1.50'"),
    CONVERSION("boolean", "boolean('yes')"),
    CONVERSION("tinyint", "tinyint('7') = 7"),
    CONVERSION("smallint", "smallint('7') = 7"),
    CONVERSION("int", "int(2.9) = 2"),
    CONVERSION("bigint", "bigint('007') = 7"),
    CONVERSION("float", "float('0.5') = 0.5"),
    CONVERSION("double", "double('1e3') = 1000"),
    CONVERSION("decimal", "decimal(2.5) = 3"),
    CONVERSION("date", "date('2024-06-01 12:30:00') = DATE '2024-06-01'"),
    CONVERSION("timestamp", "timestamp(0) = TIMESTAMP '1970-01-01 00:00:00'"),
    CONVERSION("binary", "binary('A') = X'41'"),
};

const kp_family kp_conversions_family = KP_FAMILY("Conversions", functions);
