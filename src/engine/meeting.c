/* Sides that have types widen to one, as files do. Sides of text are then read as that type. Where
 * types don't widen, one that the user declared is taken, and the others are read by their text. */
#include "engine/meeting.h"

#include "source/files.h"
#include "sql/remote.h"
#include "value/bound.h"
#include "value/key.h"
#include "value/widen.h"

static const kp_type text_type = {.kind = KP_TYPE_STRING};

/* One input's part. */
typedef struct side {
    kp_task_input *input;
    const kp_type *type; /* NULL for text that takes another side's */
    kp_form form;        /* that gives its values, or for KP_FORM_KEY their text */
    bool has_keys;       /* the source's own keys are those of that type, or that text */
} side;

typedef struct meeting {
    size_t part;
    side *sides;
    size_t count;
    kp_arena *arena;
    kp_type *common;     /* NULL while every side is text */
    const side *decider; /* a side that has that type, or one of those that make it */
} meeting;

static bool is_plain(kp_type type) {
    return kp_is_number(type) || type.kind == KP_TYPE_BOOLEAN;
}

/* For formats whose values each have a type. A member has none to learn. */
static kp_status learn_type(side *own, size_t part, const kp_type **type, kp_error *error) {
    kp_source *source = own->input->source;
    const kp_field *field = NULL;
    const kp_status status =
        source->methods->find_typed(source, own->input->fields[part]->name, &field, error);
    *type = status == KP_OK && field == own->input->fields[part] ? &field->type : &text_type;
    return status != KP_ERROR_USAGE ? status : KP_OK;
}

/* A database sends its values as text, which is a key only among its own. */
static kp_status describe_remote(side *own, size_t part, kp_error *error) {
    const kp_source *source = own->input->source;
    const kp_field *field = own->input->fields[part];
    const kp_type *type = &field->type;
    KP_TRY(source->remote->dialect->learn_type != NULL ? learn_type(own, part, &type, error)
                                                       : KP_OK);
    const bool is_database = kp_is_database(source->container);
    if (is_database && (kp_remote_column_of(field)->is_uuid || type->kind == KP_TYPE_OPAQUE)) {
        static const kp_type uuid = {.kind = KP_TYPE_UUID};
        static const kp_type bytes = {.kind = KP_TYPE_BINARY};
        *own =
            (side){own->input, type->kind == KP_TYPE_OPAQUE ? &bytes : &uuid, KP_FORM_KEY, false};
        return KP_OK;
    }
    const bool is_text =
        is_database ? !is_plain(*type) && field->kind == KP_KIND_TEXT
                    : type->kind == KP_TYPE_CELL || kp_format_has(source->format, KP_HAS_RECORDS);
    own->type = is_text ? NULL : type;
    own->form = is_database || is_text ? KP_FORM_KEY : KP_FORM_VALUE;
    own->has_keys = is_text || type->kind == KP_TYPE_STRING;
    return KP_OK;
}

static kp_status describe(kp_task_input *input, size_t part, side *own, kp_error *error) {
    const kp_field *field = input->fields[part];
    const kp_source *source = input->source;
    *own = (side){input, .form = KP_FORM_KEY, .has_keys = true};
    if (kp_is_computed(input, part)) {
        own->type = field->type.kind != KP_TYPE_CELL ? &field->type : NULL;
    } else if (field->declared != NULL) {
        *own = (side){input, &field->type, KP_FORM_VALUE, true};
    } else if (field->stored_type != NULL) {
        *own = (side){input, field->stored_type, KP_FORM_STORED,
                      source->remote == NULL || field->kind == KP_KIND_FIXED};
    } else if (kp_format_has(source->format, KP_IS_GRAPH)) {
        *own = (side){input, NULL, KP_FORM_DISPLAY, false}; /* its keys are its terms' numbers */
    } else if (source->remote != NULL) {
        return describe_remote(own, part, error);
    }
    return KP_OK;
}

static const kp_field *field_of(const meeting *job, const side *own) {
    return own->input->fields[job->part];
}

static bool is_json(const meeting *job, const side *own) {
    return own->type == NULL && kp_format_has(own->input->source->format, KP_HAS_RECORDS) &&
           !kp_is_computed(own->input, job->part);
}

/* Whether all sides come from one source or one kind of database, with one type. */
static bool are_alike(const meeting *job) {
    const kp_source *first = job->sides->input->source;
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        const kp_source *source = next->input->source;
        const kp_field *field = field_of(job, next);
        const bool is_kin = source->remote != NULL
                                ? first->remote != NULL && kp_is_database(source->container) &&
                                      source->remote->dialect == first->remote->dialect
                                : source == first && kp_format_has(source->format, KP_IS_GRAPH);
        if (!is_kin || kp_is_computed(next->input, job->part) || field->declared != NULL ||
            !kp_type_equal(field->type, field_of(job, job->sides)->type) ||
            (next->type == NULL) != (job->sides->type == NULL) ||
            (field->stored_type == NULL) != (field_of(job, job->sides)->stored_type == NULL)) {
            return false;
        }
    }
    return true;
}

/* JSON's numbers are numbers to other text, in which 1.5 may be 1.50; and its arrays and objects
 * need a type to meet typed ones. */
static kp_status learn_from_json(meeting *job, kp_error *error) {
    bool has_other_text = false;
    bool has_type = false;
    bool has_collection = false;
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        has_other_text |= next->type == NULL && !is_json(job, next);
        has_type |= next->type != NULL && next->type->kind != KP_TYPE_NULL;
        has_collection |= next->type != NULL && kp_is_collection(*next->type);
    }
    for (side *next = job->sides;
         (has_collection || (has_other_text && !has_type)) && next < job->sides + job->count;
         next++) {
        const kp_type *type = &text_type;
        KP_TRY(is_json(job, next) ? learn_type(next, job->part, &type, error) : KP_OK);
        if (has_collection ? kp_is_collection(*type) : is_plain(*type)) {
            *next = (side){next->input, type, has_collection ? KP_FORM_VALUE : KP_FORM_KEY, false};
        }
    }
    return KP_OK;
}

static void add_side(kp_buffer *out, const meeting *job, const side *own) {
    kp_buffer_printf(out, "'%s' is ", own->input->names[job->part]);
    if (own->type != NULL) {
        kp_type_add_name(out, *own->type);
    }
    kp_buffer_printf(out, "%s in %s", own->type != NULL ? "" : "text",
                     kp_source_name(own->input->source));
}

static kp_status refuse(const meeting *job, const side *own, kp_error *error) {
    kp_buffer words = {0};
    add_side(&words, job, KP_MIN(own, job->decider));
    kp_buffer_add(&words, " but ");
    add_side(&words, job, KP_MAX(own, job->decider));
    const char *sides = kp_arena_take(job->arena, &words);
    KP_TRY_ALLOC(sides, error);
    const char *type = kp_is_number(*job->common) && own->type != NULL && kp_is_number(*own->type)
                           ? "decimal(38,9)"
                           : "string";
    const char *name = job->sides->input->names[job->part];
    const char *remedy =
        kp_is_computed(job->sides->input, job->part)
            ? kp_arena_printf(job->arena, "cast(%s AS %s)", name, type)
            : kp_arena_printf(job->arena, "--type '%s=%s', or with a cast in the key", name, type);
    KP_TRY_ALLOC(remedy, error);
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s, and no type holds both without loss; say how to compare them, as in %s",
                   sides, remedy);
}

/* pandas keeps integers as floats once one is missing. So floats meet 64-bit
 * integers as those, and one that is no such integer is an error. */
static bool meet_as_integers(meeting *job) {
    const side *widest = NULL;
    kp_type common = KP_TYPE(NULL);
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        if (next->type == NULL || next->type->kind == KP_TYPE_NULL || kp_is_floating(*next->type)) {
            continue;
        }
        if (!kp_type_widen(&common, next->type, job->arena) || !kp_is_integral(common)) {
            return false;
        }
        widest = next->type->kind == KP_TYPE_BIGINT ? next : widest;
    }
    if (widest != NULL) {
        *job->common = common;
        job->decider = widest;
    }
    return widest != NULL;
}

/* Most formats keep UUIDs as bytes, or as strings in either case. */
static bool meet_as_uuids(meeting *job) {
    const side *uuid = NULL;
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        const kp_type_kind kind = next->type != NULL ? next->type->kind : KP_TYPE_NULL;
        if (kind != KP_TYPE_UUID && kind != KP_TYPE_STRING && kind != KP_TYPE_BINARY &&
            kind != KP_TYPE_NULL) {
            return false;
        }
        uuid = kind == KP_TYPE_UUID ? next : uuid;
    }
    if (uuid != NULL) {
        *job->common = *uuid->type;
        job->decider = uuid;
    }
    return uuid != NULL;
}

static kp_status choose_type(meeting *job, kp_error *error) {
    const side *declared = NULL;
    const side *rival = NULL;
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        declared = declared == NULL && field_of(job, next)->declared != NULL ? next : declared;
        if (next->type == NULL || next->type->kind == KP_TYPE_NULL || rival != NULL) {
            continue;
        }
        if (job->common == NULL) {
            job->common = KP_COPY(job->arena, next->type, 1, 0);
            job->decider = next;
            KP_TRY_ALLOC(job->common, error);
        } else if (!kp_type_widen(job->common, next->type, job->arena)) {
            rival = next;
        }
    }
    if (declared == NULL && job->common != NULL && meet_as_uuids(job)) {
        return KP_OK;
    }
    if (rival != NULL && declared == NULL) {
        return meet_as_integers(job) ? KP_OK : refuse(job, rival, error);
    }
    if (rival != NULL) {
        *job->common = *declared->type;
        job->decider = declared;
    }
    return KP_OK;
}

/* The type as which text is read on its way to `type`. False when there is none. */
static bool type_to_parse(const kp_type *type, kp_type *parsed) {
    *parsed = kp_is_timestamp(*type)     ? kp_in_nanoseconds(KP_TYPE(TIMESTAMP))
              : type->is_unsigned        ? kp_decimal_type(20, 0)
              : kp_is_big_decimal(*type) ? kp_decimal_type(KP_MOST_PRECISION, type->scale)
                                         : *type;
    return type->kind == KP_TYPE_UUID || type->kind == KP_TYPE_BINARY ||
           ((is_plain(*type) || kp_is_datetime(*type)) && parsed->scale >= 0 &&
            parsed->scale <= KP_MOST_PRECISION);
}

/* That of a computed part, or a new one that only reads the field. NULL when out of memory. */
static kp_derivation *derivation_of(const meeting *job, const side *own) {
    kp_derivation **known = &own->input->derivations[job->part];
    if (*known == NULL && (*known = KP_NEW(job->arena, kp_derivation, 1)) != NULL) {
        const bool is_text = own->type == NULL || own->form == KP_FORM_KEY;
        **known = (kp_derivation){.form = own->form, .type = is_text ? &text_type : own->type};
    }
    return *known;
}

static bool widens_to(const kp_type *type, const kp_type *common, kp_arena *arena) {
    kp_type widened = *common;
    return kp_type_widen(&widened, type, arena) && kp_type_equal(widened, *common);
}

static kp_status lead_to_common(const meeting *job, const side *own, kp_error *error) {
    const kp_type *common = job->common != NULL ? job->common : &text_type;
    const bool is_text =
        own->type == NULL || (own->form == KP_FORM_KEY && !kp_is_computed(own->input, job->part));
    const kp_type *from = is_text ? &text_type : own->type;
    const bool is_narrowed = (kp_is_floating(*from) && kp_is_integral(*common)) ||
                             (from->kind == KP_TYPE_BINARY && common->kind == KP_TYPE_UUID);
    const bool parses = common->kind != KP_TYPE_STRING && !is_narrowed &&
                        (is_text || !widens_to(from, common, job->arena));
    kp_type *parsed = parses ? KP_NEW(job->arena, kp_type, 1) : NULL;
    KP_TRY_ALLOC(!parses || parsed != NULL, error);
    if (parses && !type_to_parse(common, parsed)) {
        return refuse(job, own, error);
    }
    kp_conversion plan;
    KP_TRY_ALLOC(kp_conversion_plan(parses ? parsed : from, common, false, job->arena, &plan),
                 error);
    /* Within a collection, a number has its own type's width. */
    if (!parses && own->has_keys && plan.is_identity &&
        (!kp_is_collection(*common) || kp_type_equal(*from, *common))) {
        return KP_OK;
    }
    kp_derivation *steps = derivation_of(job, own);
    KP_TRY_ALLOC(steps, error);
    steps->parsed = parsed;
    steps->conversion = plan;
    kp_buffer reason = {0};
    if (parses) {
        kp_buffer_add(&reason, "as it must be since ");
        add_side(&reason, job, job->decider);
    }
    steps->reason = kp_arena_take(job->arena, &reason);
    KP_TRY_ALLOC(steps->reason, error);
    return KP_OK;
}

static kp_status meet(meeting *job, kp_error *error) {
    if (are_alike(job)) {
        return KP_OK;
    }
    KP_TRY(learn_from_json(job, error));
    KP_TRY(choose_type(job, error));
    const kp_type *common = job->common != NULL ? job->common : &text_type;
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        KP_TRY(lead_to_common(job, next, error));
        next->input->parts[job->part].kind = kp_key_kind(common);
        next->input->parts[job->part].is_real = kp_is_floating(*common);
    }
    return KP_OK;
}

static kp_status make_bounds(const meeting *job, kp_error *error) {
    for (const side *next = job->sides; next < job->sides + job->count; next++) {
        if (next->type != NULL && !kp_may_be_bound(*next->type)) {
            kp_buffer words = {0};
            add_side(&words, job, next);
            const char *described = kp_arena_take(job->arena, &words);
            KP_TRY_ALLOC(described, error);
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s, and a period is of dates, timestamps or numbers; name another "
                           "field, or convert it with an expression",
                           described);
        }
        kp_derivation *steps = derivation_of(job, next);
        KP_TRY_ALLOC(steps, error);
        steps->is_bound = true;
        steps->reason = "as the bound of a period must be";
    }
    return KP_OK;
}

kp_status kp_inputs_meet(kp_task *task, kp_error *error) {
    const size_t count = task->result->check.other_count + 1;
    const size_t key_parts = task->own.shape.part_count;
    kp_arena *arena = &task->own.source->arena;
    for (size_t part = count > 1 ? 0 : key_parts; part < task->own.part_count; part++) {
        meeting job = {part, KP_NEW(arena, side, count), count, .arena = arena};
        KP_TRY_ALLOC(job.sides, error);
        for (size_t place = 0; place < count; place++) {
            KP_TRY(describe(kp_task_input_at(task, place), part, &job.sides[place], error));
        }
        KP_TRY(part < key_parts ? meet(&job, error) : make_bounds(&job, error));
    }
    return KP_OK;
}
