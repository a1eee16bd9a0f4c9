#include "import/reading.h"

#include <strings.h>

/* NULL for a folder or a stream. */
static const kp_input_format *likely_format(const kp_container *container) {
    return container->format != NULL ? container->format : kp_format_by_name(container->paths[0]);
}

bool kp_may_be_text(const kp_container *container) {
    const kp_input_format *format = likely_format(container);
    return format == NULL || kp_format_has(format, KP_HAS_HEADER | KP_HAS_RECORDS);
}

bool kp_declares_type(const kp_container *container, const char *field) {
    for (size_t i = 0; i < container->type_count; i++) {
        if (strcasecmp(container->types[i].field, field) == 0) {
            return true;
        }
    }
    return false;
}

static void take_csv_options(kp_csv_options *own, const kp_csv_options *given) {
    if (own->delimiter == 0) {
        own->delimiter = given->delimiter;
    }
    if (own->quote == 0 && !own->no_quote) {
        own->quote = given->quote;
        own->no_quote = given->no_quote;
    }
    if (own->escape == 0) {
        own->escape = given->escape;
    }
    if (!own->has_skip) {
        own->has_skip = given->has_skip;
        own->skip = given->skip;
    }
    own->comment = own->comment != NULL ? own->comment : given->comment;
    own->no_header |= given->no_header;
    own->skip_empty_rows |= given->skip_empty_rows;
}

/* Data that was exported to another format has no use for the options of this one. */
static void take_dialect(kp_container *own, const kp_container *dialect) {
    const kp_input_format *format = likely_format(own);
    if (!kp_format_has(format, KP_HAS_RECORDS)) {
        take_csv_options(&own->csv, &dialect->csv);
    }
    if (own->encoding == NULL && !kp_format_has(format, KP_HAS_SHEETS)) {
        own->encoding = dialect->encoding;
    }
    if (own->records == NULL && (kp_format_has(format, KP_HAS_RECORDS) || format == NULL)) {
        own->records = dialect->records;
    }
    if (own->sheet == NULL && (kp_format_has(format, KP_HAS_SHEETS) || format == NULL)) {
        own->sheet = dialect->sheet;
    }
}

static bool take_types(kp_container *own, const kp_described_table *table, kp_arena *arena) {
    kp_declared_type *types = KP_COPY(arena, own->types, own->type_count, table->type_count);
    own->types = types;
    for (size_t i = 0; types != NULL && i < table->type_count; i++) {
        if (!kp_declares_type(own, table->types[i].field)) {
            types[own->type_count++] = table->types[i];
            own->described_count++;
        }
    }
    return types != NULL;
}

/* An empty CSV cell is NULL in any case. Listing "" says that the list is whole. */
static bool take_null_values(kp_container *own, kp_strings given, kp_arena *arena) {
    const char **values = KP_COPY(arena, own->null_values, own->null_value_count, given.count + 1);
    if (values == NULL) {
        return false;
    }
    own->null_values = values;
    for (size_t i = 0; i < given.count; i++) {
        values[own->null_value_count++] = given.items[i];
    }
    if (!kp_strings_have(given, "") && kp_may_be_text(own) &&
        !kp_format_has(likely_format(own), KP_HAS_RECORDS)) {
        values[own->null_value_count++] = "";
    }
    return true;
}

static bool take_description(kp_container *own, const kp_description *given, kp_arena *arena) {
    kp_description *both = KP_COPY(arena, given, 1, 0);
    if (both == NULL) {
        return false;
    }
    if (own->description != NULL) {
        both->lookalikes = own->description->lookalikes;
        both->neighbours = own->description->neighbours;
    }
    own->description = both;
    return true;
}

const kp_container *kp_described_reading(const kp_container *container,
                                         const kp_described_table *table, kp_arena *arena) {
    const bool takes_types = table->type_count > 0 && !kp_has_tables(container) &&
                             !kp_format_has(container->format, KP_IS_IN_MEMORY);
    const bool takes_dialect = table->dialect != NULL && kp_may_be_text(container);
    const bool takes_nulls = table->null_values.items != NULL;
    if (!takes_types && !takes_dialect && !takes_nulls) {
        return container;
    }
    kp_container *copy = KP_COPY(arena, container, 1, 0);
    if (copy == NULL) {
        return NULL;
    }
    if (takes_dialect) {
        take_dialect(copy, table->dialect);
    }
    return (!kp_may_be_text(container) || take_description(copy, &table->description, arena)) &&
                   (!takes_types || take_types(copy, table, arena)) &&
                   (!takes_nulls || take_null_values(copy, table->null_values, arena))
               ? copy
               : NULL;
}
