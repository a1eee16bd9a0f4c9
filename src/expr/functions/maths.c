/* Functions of doubles. Where Spark has a formula of its own, its rounding errors are kept. */
#include "expr/functions/families.h"

#include <math.h>

#define BODY(name, is_defined, formula)                                                  \
    static kp_status name(kp_evaluation *run, const kp_expr *call, const kp_value *args, \
                          kp_value *result) {                                            \
        (void)run;                                                                       \
        (void)call;                                                                      \
        (void)args;                                                                      \
        *result = (is_defined) ? (kp_value){.real = (formula)} : KP_NULL_VALUE;          \
        return KP_OK;                                                                    \
    }
#define X (args[0].real)
#define Y (args[1].real)
#define TOTAL(name, formula) BODY(name, true, formula)

TOTAL(pi, M_PI)
TOTAL(euler, M_E)
TOTAL(nearest_integer, rint(X))
TOTAL(square_root, sqrt(X))
TOTAL(cube_root, (double)cbrtl(X)) /* cbrt() misses some whole roots */
TOTAL(hypotenuse, hypot(X, Y))
TOTAL(power, fabs(X) == 1 && !isfinite(Y) ? NAN : pow(X, Y))
TOTAL(exponential, exp(X))
TOTAL(exponential_less_one, expm1(X))
BODY(natural_log, !(X <= 0), log(X))
BODY(binary_log, !(X <= 0), log(X) / M_LN2)
BODY(common_log, !(X <= 0), log10(X))
BODY(log_of_next, !(X <= -1), log1p(X))
BODY(log_to_base, !(X <= 0 || Y <= 0), log(Y) / log(X))
TOTAL(degrees, (180 / M_PI) * X)
TOTAL(radians, (M_PI / 180) * X)
TOTAL(sine, sin(X))
TOTAL(cosine, cos(X))
TOTAL(tangent, tan(X))
TOTAL(cotangent, 1 / tan(X))
TOTAL(secant, 1 / cos(X))
TOTAL(cosecant, 1 / sin(X))
TOTAL(arc_sine, asin(X))
TOTAL(arc_cosine, acos(X))
TOTAL(arc_tangent, atan(X))
TOTAL(angle, atan2(X + 0.0, Y + 0.0)) /* the sum turns -0.0 into 0.0 */
TOTAL(hyperbolic_sine, sinh(X))
TOTAL(hyperbolic_cosine, cosh(X))
TOTAL(hyperbolic_tangent, tanh(X))
TOTAL(area_sine, isinf(X) ? X : log(X + sqrt(X * X + 1)))
TOTAL(area_cosine, log(X + sqrt(X * X - 1)))
TOTAL(area_tangent, (log1p(X) - log1p(-X)) / 2)

static kp_status bind_log(kp_resolver *resolver, kp_expr *call) {
    (void)resolver;
    call->body = call->count == 1 ? natural_log : log_to_base;
    return KP_OK;
}

static kp_status factorial(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    (void)run;
    (void)call;
    *result = (kp_value){.integer = 1, .is_null = args[0].integer < 0 || args[0].integer > 20};
    for (int64_t factor = 2; !result->is_null && factor <= args[0].integer; factor++) {
        result->integer *= factor;
    }
    return KP_OK;
}

#define OF_VALUE "double value -> double"
#define OF_ANGLE "double radians -> double"

static const kp_function functions[] = {
    {"rint", OF_VALUE, "The nearest integer, as a double; a half goes to the even neighbour.",
     "rint(2.5) = 2", nearest_integer, NULL, 0},
    {"sqrt", OF_VALUE, "The square root; NaN for a negative number.", "sqrt(9) = 3", square_root,
     NULL, 0},
    {"cbrt", OF_VALUE, "The cube root.", "cbrt(-27) = -3", cube_root, NULL, 0},
    {"hypot", "double x, double y -> double", "The distance of a point from the origin.",
     "hypot(3, 4) = 5", hypotenuse, NULL, 0},
    {"pow power", "double base, double exponent -> double", "The base raised to a power.",
     "pow(2, 10) = 1024", power, NULL, 0},
    {"factorial", "int value -> bigint", "The factorial of 0 to 20; NULL for any other number.",
     "factorial(5) = 120", factorial, NULL, 0},
    {"e", "-> double", "Euler's number.", "round(e(), 3) = 2.718", euler, NULL, 0},
    {"exp", OF_VALUE, "Euler's number raised to a power.", "exp(0) = 1", exponential, NULL, 0},
    {"expm1", OF_VALUE, "`exp(value) - 1`, accurate near zero.", "expm1(0) = 0",
     exponential_less_one, NULL, 0},
    {"ln", OF_VALUE, "The natural logarithm; NULL unless the number is above zero.", "ln(1) = 0",
     natural_log, NULL, 0},
    {"log", "double? base, double value -> double",
     "The logarithm to a base, or the natural one; NULL unless both are above zero.",
     "log(2, 8) = 3", log_to_base, bind_log, 0},
    {"log2", OF_VALUE, "The logarithm to base 2.", "log2(8) = 3", binary_log, NULL, 0},
    {"log10", OF_VALUE, "The logarithm to base 10.", "log10(1000) = 3", common_log, NULL, 0},
    {"log1p", OF_VALUE, "`ln(1 + value)`, accurate near zero.", "log1p(0) = 0", log_of_next, NULL,
     0},
    {"pi", "-> double", "The number pi.", "round(pi(), 2) = 3.14", pi, NULL, 0},
    {"degrees", OF_ANGLE, "The angle in degrees.", "degrees(pi()) = 180", degrees, NULL, 0},
    {"radians", "double degrees -> double", "The angle in radians.", "radians(180) = pi()", radians,
     NULL, 0},
    {"sin", OF_ANGLE, "The sine.", "sin(0) = 0", sine, NULL, 0},
    {"cos", OF_ANGLE, "The cosine.", "cos(0) = 1", cosine, NULL, 0},
    {"tan", OF_ANGLE, "The tangent.", "tan(0) = 0", tangent, NULL, 0},
    {"cot", OF_ANGLE, "The cotangent.", "round(cot(1), 2) = 0.64", cotangent, NULL, 0},
    {"sec", OF_ANGLE, "The secant.", "sec(0) = 1", secant, NULL, 0},
    {"csc", OF_ANGLE, "The cosecant.", "csc(pi() / 2) = 1", cosecant, NULL, 0},
    {"asin", OF_VALUE, "The angle with this sine, in radians.", "asin(1) = pi() / 2", arc_sine,
     NULL, 0},
    {"acos", OF_VALUE, "The angle with this cosine, in radians.", "acos(-1) = pi()", arc_cosine,
     NULL, 0},
    {"atan", OF_VALUE, "The angle with this tangent, in radians.", "atan(1) = pi() / 4",
     arc_tangent, NULL, 0},
    {"atan2", "double y, double x -> double", "The angle of a point from the x axis, in radians.",
     "atan2(0, -1) = pi()", angle, NULL, 0},
    {"sinh", OF_VALUE, "The hyperbolic sine.", "sinh(0) = 0", hyperbolic_sine, NULL, 0},
    {"cosh", OF_VALUE, "The hyperbolic cosine.", "cosh(0) = 1", hyperbolic_cosine, NULL, 0},
    {"tanh", OF_VALUE, "The hyperbolic tangent.", "tanh(0) = 0", hyperbolic_tangent, NULL, 0},
    {"asinh", OF_VALUE, "The inverse of `sinh`.", "asinh(0) = 0", area_sine, NULL, 0},
    {"acosh", OF_VALUE, "The inverse of `cosh`.", "acosh(1) = 0", area_cosine, NULL, 0},
    {"atanh", OF_VALUE, "The inverse of `tanh`.", "atanh(0) = 0", area_tangent, NULL, 0},
};

const kp_family kp_maths_family = KP_FAMILY("Numbers", functions);
