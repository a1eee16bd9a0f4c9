/* What filters and computed keys share: Spark SQL at work on one source. */
#ifndef KP_ENGINE_EXPRESSIONS_H
#define KP_ENGINE_EXPRESSIONS_H

#include "expr/subquery/subquery.h"

struct kp_engine;

/* It must not move once it is open. */
typedef struct kp_expressions {
    struct kp_engine *engine;
    kp_expr_input input;
    kp_arena arena; /* for the trees */
} kp_expressions;

void kp_expressions_open(kp_expressions *expressions, struct kp_engine *engine, kp_source *source);

/* Puts the row before the message of a fault in the data, and the part of `text` after it. `field`
 * is any of the source's, by which the row's line is read again; or NULL. */
void kp_place_failure(kp_source *source, const kp_field *field, const char *text,
                      kp_failure_place place, kp_error *error);

void kp_expressions_close(kp_expressions *expressions);

#endif
