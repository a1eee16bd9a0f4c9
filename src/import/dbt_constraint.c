/* One of dbt's constraints as checks. */
#include "import/dbt.h"

/* dbt takes `to` and `to_columns` if it has both. */
static kp_status read_foreign_table(kp_import *import, const kp_node *node, kp_dbt_keys *keys) {
    const kp_node *to = kp_node_get(node, "to");
    const kp_node *columns = kp_node_get(node, "to_columns");
    const kp_node *expression = kp_node_get(node, "expression");
    if (to != NULL && kp_node_length(columns) > 0) {
        keys->other = columns;
        return kp_dbt_read_target(import, to, &keys->target, &keys->draft);
    }
    return expression != NULL
               ? kp_dbt_read_references_clause(import, expression, &keys->target, &keys->draft)
               : kp_draft_obstruct(import, &keys->draft,
                                   "it needs 'to' and 'to_columns', such as ref('users') and [id]");
}

kp_status kp_dbt_add_constraint(kp_import *import, const kp_dbt_subject *subject,
                                const kp_node *node) {
    enum { UNIQUE, PRIMARY_KEY, NOT_NULL, FOREIGN_KEY };
    static const char *const types[] = {"unique",      "primary_key", "not_null",
                                        "foreign_key", "check",       "custom"};
    const kp_node *type_node = kp_node_get(node, "type");
    if (type_node == NULL) {
        return KP_REFUSE(&import->reader, node, "a constraint needs a 'type', such as primary_key");
    }
    size_t type = 0;
    KP_TRY(kp_node_choice(&import->reader, type_node, types, KP_COUNT(types), &type));
    kp_dbt_keys keys = {subject->draft, subject->column, .own = kp_node_get(node, "columns")};
    kp_draft *draft = &keys.draft;
    draft->node = node;
    draft->kind = kp_arena_printf(import->reader.arena, "%s%s constraint",
                                  draft->table->is_disabled ? "disabled " : "", types[type]);
    KP_TRY_ALLOC(draft->kind, import->reader.error);
    const char *expression = kp_text_at(node, "expression");
    const bool hides_key = kp_string_equal(types[type], "custom") &&
                           kp_holds_any_of(expression, KP_WORDS("unique", "primary key"));
    if (draft->table->is_disabled || (type > FOREIGN_KEY && !hides_key)) {
        return kp_import_skip(import, draft->table, draft->kind);
    }
    draft->check.rule = type == NOT_NULL      ? &kp_not_null_rule
                        : type == FOREIGN_KEY ? &kp_exists_in_rule
                                              : &kp_unique_rule;
    draft->check.nulls =
        kp_holds_any_of(expression, KP_WORDS("not distinct")) ? KP_NULLS_VALUE : KP_NULLS_SKIP_ANY;
    const bool has_key = subject->column != NULL || kp_node_length(keys.own) > 0;
    if (hides_key || (!has_key && expression != NULL)) {
        KP_TRY(kp_draft_obstruct(
            import, draft, "its key is in the warehouse's SQL; give it 'type: %s' and 'columns'",
            types[type == FOREIGN_KEY ? FOREIGN_KEY : UNIQUE]));
    } else if (type == FOREIGN_KEY) {
        KP_TRY(read_foreign_table(import, node, &keys));
    }
    keys.is_primary = type == PRIMARY_KEY;
    kp_draft drafts[KP_DBT_MOST_READINGS];
    size_t count = 0;
    KP_TRY(kp_dbt_read_keys(import, &keys, drafts, &count));
    for (size_t i = 0; i < count; i++) {
        KP_TRY(type == PRIMARY_KEY ? kp_import_add_primary_key(import, drafts[i])
                                   : kp_import_add(import, &drafts[i]));
    }
    return KP_OK;
}
