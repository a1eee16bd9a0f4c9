/* Conditions, such that joins stay hash joins and yet a part never fails on a row that Spark keeps
 * from it, as in `x <> 0 AND 10 / x > 1`.
 *
 * Like Spark, the database tests each part of an AND as soon as it has the tables for it. Unlike
 * Spark, it may reorder the parts that it tests together. So these go into one CASE. */
#include "expr/subquery/writer.h"

enum { TABLE_BITS = 64 };

/* A bit for each table. Two that share one are taken for the same, which only costs time. */
typedef uint64_t table_set;

typedef struct part {
    const kp_expr *expr;
    table_set tables;
    bool has_subquery;
    bool is_written;
} part;

typedef KP_VECTOR(part) parts;

typedef struct table_search {
    size_t nested; /* the number of the subquery that the walk is in, or 0 */
    table_set tables;
} table_search;

static bool note_tables(void *context, kp_expr **place) {
    table_search *search = context;
    const kp_expr *expr = *place;
    if (expr->kind == KP_EXPR_COLUMN && (search->nested == 0 || expr->table < search->nested)) {
        search->tables |= (table_set)1 << (expr->table % TABLE_BITS);
    }
    if (kp_is_subquery(expr)) {
        const size_t nested = search->nested;
        search->nested = nested != 0 ? nested : expr->query->number;
        kp_each_clause(expr->query, note_tables, search);
        search->nested = nested;
    }
    return kp_each_child(expr, note_tables, search);
}

static table_set tables_of(const kp_expr *expr) {
    table_search search = {0};
    note_tables(&search, (kp_expr **)&expr);
    return search.tables;
}

static bool split(const kp_expr *expr, parts *all) {
    if (!kp_expr_calls(expr, "and")) {
        return KP_PUSH(*all, (part){expr, tables_of(expr),
                                    .has_subquery = kp_expr_find(expr, kp_is_subquery) != NULL});
    }
    for (size_t index = 0; index < expr->count; index++) {
        if (!split(expr->args[index], all)) {
            return false;
        }
    }
    return true;
}

/* Whether computing it for rows that have no partner can't fail where Spark would not. */
static bool is_harmless(const kp_expr *expr) {
    while (expr->kind == KP_EXPR_CAST && expr->cast_mode != KP_CAST_WRITTEN &&
           (expr->cast_mode != KP_CAST_IMPLICIT || !kp_is_string(expr->args[0]->type))) {
        expr = expr->args[0];
    }
    return expr->kind == KP_EXPR_COLUMN;
}

/* The operator of a comparison that the database can join by, or NULL. Spark, too, computes the
 * sides of an equality for every row. */
static const char *join_operator(const part *own) {
    static const char *const operators[][2] = {
        {"=", " = "},   {"<=>", " IS NOT DISTINCT FROM "},
        {"!=", " <> "}, {"<", " < "},
        {"<=", " <= "}, {">", " > "},
        {">=", " >= "},
    };
    const kp_expr *expr = own->expr;
    for (size_t index = 0; !own->has_subquery && index < KP_COUNT(operators); index++) {
        if (kp_expr_calls(expr, operators[index][0])) {
            const kp_expr *left = expr->args[0];
            const kp_expr *right = expr->args[1];
            const table_set sides[] = {tables_of(left), tables_of(right)};
            const bool joins = sides[0] != 0 && sides[1] != 0 && (sides[0] & sides[1]) == 0 &&
                               kp_type_equal(left->type, right->type) &&
                               (index < 2 || (is_harmless(left) && is_harmless(right)));
            return joins ? operators[index][1] : NULL;
        }
    }
    return NULL;
}

static void write_tuple_match(kp_query_writer *writer, const kp_expr *in, const char *each,
                              const char *after) {
    kp_write(writer, "EXISTS (SELECT 1 FROM ");
    kp_write_query(writer, in->query, KP_AS_KEYS);
    for (size_t index = 0; index < in->count; index++) {
        kp_buffer_printf(&writer->sql, "%s(t%zu_c%zu = ", index == 0 ? " WHERE " : " AND ",
                         in->query->number, index);
        kp_dialect_key(writer, in->args[index]);
        kp_buffer_printf(&writer->sql, ")%s", each);
    }
    kp_write(writer, after);
}

/* For NOT IN, a NULL on either side matches anything. That takes a loop over all pairs, so it is
 * only tried for the rows that have one. */
static void write_tuple_in(kp_query_writer *writer, const kp_expr *in, bool is_negated) {
    kp_write(writer, "(");
    write_tuple_match(writer, in, "", ")");
    for (int side = 0; is_negated && side < 2; side++) {
        kp_write(writer, " OR ");
        write_tuple_match(writer, in, " IS NOT FALSE", " AND (");
        for (size_t index = 0; index < in->count; index++) {
            if (side == 0) {
                kp_buffer_printf(&writer->sql, "t%zu_c%zu", in->query->number, index);
            } else {
                kp_dialect_value(writer, in->args[index]);
            }
            kp_write(writer, index + 1 < in->count ? " IS NULL OR " : " IS NULL))");
        }
    }
    kp_write(writer, ")");
}

static void write_in(kp_query_writer *writer, const kp_expr *in) {
    kp_dialect_key(writer, in->args[0]);
    kp_write(writer, " IN ");
    kp_write_query(writer, in->query, KP_AS_KEYS);
}

/* Spark makes a join of IN, and of NOT IN, so neither is ever NULL: each is false instead. */
void kp_write_subquery(kp_query_writer *writer, const kp_expr *subquery, bool is_negated) {
    if (subquery->use == KP_SUBQUERY_SCALAR) {
        kp_write_query(writer, subquery->query, KP_AS_VALUES);
    } else if (subquery->use == KP_SUBQUERY_EXISTS) {
        kp_write(writer, "EXISTS ");
        kp_write_query(writer, subquery->query, KP_AS_TABLE);
    } else if (subquery->count > 1) {
        write_tuple_in(writer, subquery, is_negated);
    } else {
        kp_write(writer, "coalesce(");
        write_in(writer, subquery);
        kp_write(writer, is_negated ? ", TRUE)" : ", FALSE)");
    }
}

/* Writes a part that is a join of its own, if it is one. */
static bool write_join(kp_query_writer *writer, const part *own) {
    const char *sign = join_operator(own);
    const bool is_negated = kp_expr_calls(own->expr, "not");
    const kp_expr *inner = is_negated ? own->expr->args[0] : own->expr;
    if (sign != NULL) {
        kp_write(writer, " AND (");
        kp_dialect_key(writer, own->expr->args[0]);
        kp_write(writer, sign);
        kp_dialect_key(writer, own->expr->args[1]);
    } else if (kp_is_subquery(inner) && inner->use != KP_SUBQUERY_SCALAR) {
        kp_write(writer, is_negated ? " AND NOT (" : " AND (");
        if (inner->count == 1) {
            write_in(writer, inner);
        } else {
            kp_write_subquery(writer, inner, is_negated);
        }
    } else {
        return false;
    }
    kp_write(writer, ")");
    return true;
}

static bool goes_with(const part *own, const part *first) {
    return !own->is_written && own->tables == first->tables &&
           own->has_subquery == first->has_subquery;
}

/* The parts that go with the first, each after those before it that need no other tables. */
static void write_chain(kp_query_writer *writer, const parts *all, part first) {
    size_t last = all->count - 1;
    while (!goes_with(&all->items[last], &first)) {
        last--;
    }
    kp_write(writer, " AND ");
    bool is_guarded = false;
    for (size_t index = 0; index <= last && !kp_writer_stopped(writer); index++) {
        part *own = &all->items[index];
        const bool belongs = goes_with(own, &first);
        own->is_written = own->is_written || belongs;
        if (index == last) {
            kp_write(writer, is_guarded ? "ELSE " : "");
            kp_dialect_value(writer, own->expr);
        } else if (belongs || (!own->has_subquery && (own->tables & ~first.tables) == 0)) {
            kp_write(writer, is_guarded ? "WHEN " : "CASE WHEN ");
            kp_dialect_value(writer, own->expr);
            kp_write(writer, " IS NOT TRUE THEN FALSE ");
            is_guarded = true;
        }
    }
    kp_write(writer, is_guarded ? " END" : "");
}

void kp_write_condition(kp_query_writer *writer, const kp_expr *condition) {
    parts all = {0};
    writer->sql.failed |= !split(condition, &all);
    kp_write(writer, "TRUE");
    for (size_t index = 0; index < all.count && !kp_writer_stopped(writer); index++) {
        all.items[index].is_written = write_join(writer, &all.items[index]);
    }
    for (size_t index = 0; index < all.count && !kp_writer_stopped(writer); index++) {
        if (!all.items[index].is_written) {
            write_chain(writer, &all, all.items[index]);
        }
    }
    free(all.items);
}
