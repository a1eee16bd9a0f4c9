/* Dates and timestamps to and from text, by Java's patterns. */
#include "expr/coerce.h"
#include "expr/date_patterns/pattern.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/temporal.h"

static kp_status format(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result);

static kp_date_pattern_use use_of(const kp_expr *call) {
    return call->body == format ? KP_TO_FORMAT : KP_TO_PARSE;
}

/* A constant pattern is compiled once, and its mistakes are found before any row is read. */
static kp_status bind_pattern(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 1 && !kp_expr_is_constant(call->args[1])) {
        return KP_OK;
    }
    kp_date_pattern *pattern = KP_NEW(resolver->arena, kp_date_pattern, 1);
    KP_TRY_ALLOC(pattern, resolver->error);
    call->prepared = pattern;
    const kp_text text =
        call->count > 1 ? call->args[1]->value.text : kp_text_of("yyyy-MM-dd HH:mm:ss");
    const kp_status status =
        kp_date_pattern_compile(text, use_of(call), resolver->arena, pattern, resolver->error);
    return status == KP_ERROR_USAGE
               ? KP_REJECT(resolver, call->args[1], "%s", resolver->error->message)
               : status;
}

static kp_status pattern_of(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_date_pattern *pattern) {
    if (call->prepared != NULL) {
        *pattern = *(const kp_date_pattern *)call->prepared;
        return KP_OK;
    }
    run->failed = call->args[1];
    return kp_date_pattern_compile(args[1].text, use_of(call), &run->arena, pattern, run->error);
}

static kp_status format(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    kp_date_pattern pattern;
    KP_TRY(pattern_of(run, call, args, &pattern));
    /* Spark lets too many seconds wrap around. */
    const uint64_t unit = call->args[0]->type.kind == KP_TYPE_BIGINT ? KP_MICROS_PER_SECOND : 1;
    kp_value time = args[0];
    const int nanos = kp_cut_value(&call->args[0]->type, &time);
    kp_date_pattern_format(&pattern, (int64_t)((uint64_t)time.integer * unit), nanos,
                           kp_text_begin(run));
    return kp_text_end(run, call, result);
}

static bool may_have_nanoseconds(const kp_expr *pattern) {
    return !kp_expr_is_constant(pattern) ||
           memmem(pattern->value.text.data, pattern->value.text.size, "SSSSSSS", 7) != NULL;
}

static kp_status bind_format(kp_resolver *resolver, kp_expr *call) {
    if (may_have_nanoseconds(call->args[1]) && kp_was_cut(resolver, call->args[0])) {
        KP_TRY(kp_convert(resolver, &call->args[0], kp_in_nanoseconds(call->args[0]->type)));
    }
    return bind_pattern(resolver, call);
}

static kp_status parse(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    int64_t time = args[0].integer;
    int nanos = 0;
    if (kp_is_string(call->args[0]->type)) {
        kp_date_pattern pattern;
        KP_TRY(pattern_of(run, call, args, &pattern));
        KP_TRY(kp_date_pattern_parse(run, call, &pattern, args[0].text, &time, &nanos));
    }
    if (kp_counts_nanoseconds(call->type)) {
        result->decimal = kp_nanos_of(time, nanos);
        return KP_OK;
    }
    kp_note_cut(run->input, nanos);
    const int64_t unit = call->type.kind == KP_TYPE_DATE     ? KP_MICROS_PER_DAY
                         : call->type.kind == KP_TYPE_BIGINT ? KP_MICROS_PER_SECOND
                                                             : 1;
    /* Seconds are cut toward 1970, and days toward the past. */
    result->integer = unit == KP_MICROS_PER_SECOND ? time / unit : kp_floor_divide(time, unit);
    return KP_OK;
}

static kp_status rewrite_as_cast(kp_resolver *resolver, kp_expr *call) {
    const bool tries = (call->function->flags & KP_TRIES) != 0;
    *call = (kp_expr){.kind = KP_EXPR_CAST,
                      .span = call->span,
                      .args = call->args,
                      .count = 1,
                      .type = call->type,
                      .cast_mode = tries ? KP_CAST_TRIED : KP_CAST_WRITTEN};
    return kp_resolve(resolver, call);
}

static kp_status bind_parse(kp_resolver *resolver, kp_expr *call) {
    const kp_type given = call->args[0]->type;
    const bool is_cast = call->count == 1 && call->type.kind != KP_TYPE_BIGINT;
    const bool is_seconds = kp_is_number(given) && call->type.kind == KP_TYPE_TIMESTAMP;
    if (is_seconds && !is_cast) {
        return kp_reject_argument(resolver, call, call->args[0], "a string");
    }
    if (!kp_is_datetime(given) && !kp_is_string(given) && !is_seconds) {
        KP_TRY(kp_expect(resolver, call, &call->args[0], KP_TYPE(STRING)));
    }
    if (is_cast) {
        return rewrite_as_cast(resolver, call);
    }
    if (!kp_is_datetime(given)) {
        if (call->count > 1 && may_have_nanoseconds(call->args[1])) {
            KP_TRY(kp_type_for_spelt_times(resolver, &call->type));
        }
        return bind_pattern(resolver, call);
    }
    /* What is a date already needs no pattern, even a NULL one. */
    call->count = 1;
    KP_TRY(kp_convert(resolver, &call->args[0], KP_TYPE(TIMESTAMP)));
    return kp_keep_nanoseconds(resolver, call, 1);
}

static kp_status bind_unix_timestamp(kp_resolver *resolver, kp_expr *call) {
    if (call->count == 0) {
        kp_expr *now = NULL;
        KP_TRY(kp_make_call(resolver, call, "now", NULL, 0, &now));
        return kp_rewrite(resolver, call, "unix_seconds", &now, 1);
    }
    if (call->count == 1 && call->args[0]->type.kind == KP_TYPE_CELL) {
        KP_TRY(kp_convert(resolver, &call->args[0], KP_TYPE(TIMESTAMP)));
    }
    const kp_type given = call->args[0]->type;
    if (!kp_is_datetime(given) && !kp_is_string(given) && given.kind != KP_TYPE_NULL) {
        return kp_reject_argument(resolver, call, call->args[0], "a string, date or timestamp");
    }
    return bind_parse(resolver, call);
}

static kp_status bind_to_char(kp_resolver *resolver, kp_expr *call) {
    return kp_is_datetime(call->args[0]->type) || call->args[0]->type.kind == KP_TYPE_CELL
               ? kp_rewrite(resolver, call, "date_format", call->args, call->count)
               : KP_REJECT(resolver, call,
                           "to_char is supported only for dates and timestamps; use to_date first, "
                           "or format_number");
}

#define TEXT_AND_PATTERN "any text, string? pattern -> "

static const kp_function functions[] = {
    {"to_date", TEXT_AND_PATTERN "date",
     "The date that the text has in this pattern, or as a cast.",
     "to_date('31/01/2024', 'dd/MM/yyyy') = DATE '2024-01-31'", .body = parse, .bind = bind_parse},
    {"try_to_date", TEXT_AND_PATTERN "date", "Likewise, and NULL when it has none.",
     "try_to_date('31/02/2024', 'dd/MM/yyyy') IS NULL", parse, bind_parse, KP_TRIES},
    {"to_timestamp to_timestamp_ltz", TEXT_AND_PATTERN "timestamp",
     "The time that the text has in this pattern, or as a cast.",
     "to_timestamp('1 Jun 2024 6:30 PM', 'd MMM y h:mm a') = '2024-06-01 18:30:00'", .body = parse,
     .bind = bind_parse},
    {"try_to_timestamp", TEXT_AND_PATTERN "timestamp", "Likewise, and NULL when it has none.",
     "try_to_timestamp('soon') IS NULL", parse, bind_parse, KP_TRIES},
    {"to_timestamp_ntz", TEXT_AND_PATTERN "timestamp_ntz", "Likewise, and a zone is ignored.",
     "hour(to_timestamp_ntz('2024-06-01 12:00:00+02:00')) = 12", .body = parse, .bind = bind_parse},
    {"unix_timestamp to_unix_timestamp", "any? time, string? pattern -> bigint",
     "The seconds since 1970, of the time or else of now. The pattern is `yyyy-MM-dd HH:mm:ss` "
     "unless one is given.",
     "unix_timestamp('1970-01-02', 'yyyy-MM-dd') = 86400", .body = parse,
     .bind = bind_unix_timestamp},
    {"date_format", "timestamp time, string pattern -> string",
     "The time, written in this pattern.", "date_format('2024-06-01', 'EEE d MMM') = 'Sat 1 Jun'",
     .body = format, .bind = bind_format},
    {"to_char to_varchar", "any time, string pattern -> string",
     "As `date_format`. Numbers are not supported.", "to_char(DATE '2024-06-01', 'MM') = '06'",
     .bind = bind_to_char},
    {"from_unixtime", "bigint seconds, string? pattern -> string",
     "The time so many seconds into 1970, as text.", "from_unixtime(60) = '1970-01-01 00:01:00'",
     .body = format, .bind = bind_pattern},
};

const kp_family kp_date_texts_family = KP_FAMILY("Dates and times", functions);
