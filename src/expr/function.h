/* The table of operators and functions. It drives the resolver and writes the reference page. */
#ifndef KP_EXPR_FUNCTION_H
#define KP_EXPR_FUNCTION_H

#include "expr/evaluate.h"
#include "expr/resolve.h"

/* Unless a flag says otherwise, arguments are evaluated from the left, and the first that is NULL
 * is the result: the body never sees one. */
enum {
    KP_SEES_NULLS = 1,
    KP_LAZY = 2,      /* the body gets no `args`, and evaluates those that it needs */
    KP_TRIES = 4,     /* where the body raises, the result is NULL */
    KP_AGGREGATE = 8, /* only in a subquery, as are the next; they have no body */
    KP_WINDOW = 16,
    KP_OPERATOR = 32, /* not written as a call, so not on the reference page */
    KP_ASSERTS = 64,  /* meant to fail when a row reaches it, so never computed ahead */
};

/* A signature reads "string text, int position, int? length -> string". After a type, `?` marks an
 * optional argument, and `...` one that may be repeated or left out. Arguments are converted as
 * Spark converts them, to one of:
 *
 *     boolean int bigint double string binary date timestamp
 *     number     any number type; a string becomes a double
 *     integral   any integer type
 *     array map  of any members
 *     same       the type that all arguments so marked have in common
 *     ordered    likewise, for values that will be put in order
 *     any        as it is, so a cell stays a cell
 *     lambda     not resolved: `bind` knows the parameters' types
 *
 * The result is a plain type, or `first` or `same` for the type of that argument. With any other
 * words, `bind` must set it. */
typedef struct kp_function {
    const char *names; /* in lower case, with a space between them */
    const char *signature;
    const char *summary; /* a sentence for the reference page */
    const char *example; /* a constant filter that is true; for a subquery's, just a use */
    kp_body_fn body;
    /* Optional. Follows the conversions, and may convert further, set `type`, `body` and
     * `prepared`, or overwrite the call with another resolved node. */
    kp_status (*bind)(kp_resolver *resolver, kp_expr *call);
    unsigned flags;
} kp_function;

typedef struct kp_family {
    const char *title; /* neighbours with one title share a section of the reference page */
    const kp_function *functions;
    size_t count;
} kp_family;

#define KP_FAMILY(title, functions) \
    { title, functions, KP_COUNT(functions) }

/* The function with this name, in lower case, or NULL. */
const kp_function *kp_function_named(const char *name);

/* Takes the next of a function's `names`, or of a signature's words. Empty at the end. */
static inline kp_text kp_next_word(const char **words) {
    *words += strspn(*words, " ,");
    const kp_text word = {*words, strcspn(*words, " ,")};
    *words += word.size;
    return word;
}

/* Rejects a call whose name is no function's, with the likeliest remedy. */
void kp_explain_unknown_function(kp_resolver *resolver, const kp_expr *call);

#endif
