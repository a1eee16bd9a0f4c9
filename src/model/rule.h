/* What a rule is: how a check file states it, how its counts become a verdict, and what reports
 * call them. How it runs is its `steps`, which engine/task.h describes.
 *
 * A new rule is a file in rules/, and a line of rules/table.c. No other code asks which rule a
 * check has: it asks the rule. */
#ifndef KP_MODEL_RULE_H
#define KP_MODEL_RULE_H

#include "base/buffer.h"

struct kp_check;
struct kp_node;
struct kp_reader;
struct kp_result;

/* What a check of the rule may have. */
enum {
    KP_TAKES_MANY_FIELDS = 1 << 0,
    KP_TAKES_COVERAGE = 1 << 1,
    KP_TAKES_NULLS = 1 << 2,
    KP_TAKES_NORMALIZE = 1 << 3,
    KP_TAKES_MESSAGE_FIELD = 1 << 4,
    KP_TAKES_BASELINE = 1 << 5,
    KP_TAKES_PERIOD = 1 << 6,
    KP_TAKES_HISTORY = 1 << 7,
    KP_TAKES_TARGET = 1 << 8, /* and it must have one */
};

enum { KP_MOST_RULES = 16, KP_MOST_PROPERTIES = 6 };

typedef enum kp_nulls { KP_NULLS_VALUE, KP_NULLS_SKIP_ANY, KP_NULLS_SKIP_ALL } kp_nulls;

/* Reports show a count or a list only if the rule has words for it. */
typedef struct kp_rule_words {
    const char *title;        /* "Not Null" */
    const char *fault;        /* follows "3 records" in a failure's message */
    const char *rows;         /* follows "3" or "Rows", where rows fail on their own */
    const char *rows_label;   /* of the number of anomalous rows */
    const char *group;        /* one group, where rows fail in groups */
    const char *groups_label; /* of their number */
} kp_rule_words;

typedef struct kp_rule {
    const char *name; /* as check files and reports spell it */
    unsigned takes;   /* KP_TAKES_ bits */
    kp_nulls nulls;   /* unless a check says otherwise */
    const char *properties[KP_MOST_PROPERTIES];
    /* Reads what is its own from a check's mapping. May be NULL. */
    kp_status (*read)(const struct kp_reader *reader, const struct kp_node *map,
                      struct kp_check *check);

    /* For a rule that holds `distinct_count` to a threshold: whether it holds, and if not, why.
     * NULL for one that counts anomalous rows, which the coverage or the baseline judges. */
    bool (*holds)(const struct kp_result *result);
    void (*explain)(const struct kp_result *result, kp_buffer *out);

    kp_rule_words words;
    bool has_groups;         /* its JSON has `groups`, and their number */
    const char *rows_key;    /* in JSON, of the rows that fail on their own; or NULL */
    bool rows_are_anomalies; /* so they are listed only when the check fails */

    const struct kp_rule_steps *steps;
} kp_rule;

/* Those that a check file may name, ended by NULL. */
extern const kp_rule *const kp_rules[KP_MOST_RULES];

/* For code that makes checks itself, as from SHACL and other tools' definitions. */
extern const kp_rule kp_unique_rule;
extern const kp_rule kp_not_null_rule;
extern const kp_rule kp_exists_in_rule;

#endif
