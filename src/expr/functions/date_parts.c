/* The fields of dates, timestamps and intervals. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/temporal.h"
#include "value/take.h"

typedef enum part {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    EXACT_SECOND,
    SECOND,
    QUARTER,
    WEEK,
    YEAR_OF_WEEK,
    DAY_OF_YEAR,
    DAY_FROM_SUNDAY,
    DAY_FROM_MONDAY,
    WEEKDAY,
} part;

typedef struct field {
    part part;            /* the first six are also the fields of an interval */
    const char *function; /* that gives it, if any does */
    const char *words;    /* for EXTRACT */
} field;

static const field fields[] = {
    {YEAR, "year", "year y years yr yrs"},
    {MONTH, "month", "month mon mons months"},
    {DAY, "day", "day d days"},
    {HOUR, "hour", "hour h hours hr hrs"},
    {MINUTE, "minute", "minute m min mins minutes"},
    {EXACT_SECOND, "", "second s sec seconds secs"},
    {SECOND, "second", ""},
    {QUARTER, "quarter", "quarter qtr"},
    {WEEK, "weekofyear", "week w weeks"},
    {YEAR_OF_WEEK, "", "yearofweek"},
    {DAY_OF_YEAR, "dayofyear", "doy"},
    {DAY_FROM_SUNDAY, "dayofweek", "dayofweek dow"},
    {DAY_FROM_MONDAY, "", "dayofweek_iso dow_iso"},
    {WEEKDAY, "weekday", ""},
};

static int64_t part_of_date(part wanted, int64_t days) {
    /* An ISO week belongs to the year that has its Thursday. */
    const int64_t thursday = days - kp_weekday(days) + 3;
    switch (wanted) {
    case YEAR:
        return kp_date_of(days).year;
    case MONTH:
        return kp_date_of(days).month;
    case DAY:
        return kp_date_of(days).day;
    case QUARTER:
        return (kp_date_of(days).month + 2) / 3;
    case WEEK:
        return (kp_day_of_year(thursday) + 6) / 7;
    case YEAR_OF_WEEK:
        return kp_date_of(thursday).year;
    case DAY_OF_YEAR:
        return kp_day_of_year(days);
    case DAY_FROM_SUNDAY:
        return kp_weekday(days + 1) + 1;
    default:
        return kp_weekday(days) + (wanted == DAY_FROM_MONDAY);
    }
}

static kp_status get_part(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run;
    const part wanted = ((const field *)call->prepared)->part;
    const kp_type type = call->args[call->count - 1]->type;
    int64_t value = args[call->count - 1].integer;
    if (type.kind == KP_TYPE_DATE) {
        result->integer = part_of_date(wanted, value);
        return KP_OK;
    }
    value = kp_is_interval(type) ? value : kp_moment_of(value).micros;
    const kp_interval_field unit = wanted == SECOND ? KP_SECOND : (kp_interval_field)wanted;
    if (unit != KP_YEAR && unit != KP_DAY) {
        value %= kp_field_size(unit - 1);
    }
    if (wanted == EXACT_SECOND) {
        result->decimal = value;
    } else {
        result->integer = value / kp_field_size(unit);
    }
    return KP_OK;
}

static kp_status bind_named(kp_resolver *resolver, kp_expr *call) {
    (void)resolver;
    for (size_t index = 0; index < KP_COUNT(fields); index++) {
        if (kp_expr_calls(call, fields[index].function)) {
            call->prepared = &fields[index];
        }
    }
    return KP_OK;
}

static const field *field_for(kp_text written) {
    for (size_t index = 0; index < KP_COUNT(fields); index++) {
        for (const char *words = fields[index].words; *words != '\0';) {
            const kp_text word = kp_next_word(&words);
            if (word.size == written.size && strncasecmp(word.data, written.data, word.size) == 0) {
                return &fields[index];
            }
        }
    }
    return NULL;
}

/* In the reading with nanoseconds. */
static kp_status rewrite_as_seconds(kp_resolver *resolver, kp_expr *call) {
    kp_expr *args[] = {NULL, call->args[1]};
    if (!kp_is_interval(args[1]->type)) {
        const kp_value minute = {.text = kp_text_of("minute")};
        KP_TRY(kp_make_literal(resolver, call, KP_TYPE(STRING), minute, &args[0]));
        KP_TRY(kp_make_call(resolver, call, "date_trunc", args, 2, &args[1]));
        KP_TRY(
            kp_make_call(resolver, call, "-", (kp_expr *[]){call->args[1], args[1]}, 2, &args[1]));
    }
    args[0] = args[1];
    KP_TRY(kp_convert(resolver, &args[0], kp_in_nanoseconds(args[0]->type)));
    KP_TRY(kp_convert(resolver, &args[0], kp_decimal_type(22, 9)));
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(INT), (kp_value){.integer = 60}, &args[1]));
    return kp_rewrite(resolver, call, "%", args, 2);
}

static kp_status bind_extract(kp_resolver *resolver, kp_expr *call) {
    const field *found =
        kp_expr_is_constant(call->args[0]) ? field_for(call->args[0]->value.text) : NULL;
    if (found == NULL) {
        return KP_REJECT(
            resolver, call->args[0],
            "this is no field; write year, yearofweek, quarter, month, week, day, dow, "
            "dow_iso, doy, hour, minute or second");
    }
    KP_TRY(kp_cut_nanoseconds(resolver, call));
    const part wanted = found->part;
    const kp_type source = call->args[1]->type;
    call->prepared = found;
    call->type = wanted == EXACT_SECOND ? kp_decimal_type(8, 6) : KP_TYPE(INT);
    if (!kp_is_interval(source)) {
        const bool is_of_time = wanted >= HOUR && wanted <= EXACT_SECOND;
        KP_TRY(kp_expect(resolver, call, &call->args[1],
                         is_of_time ? KP_TYPE(TIMESTAMP) : KP_TYPE(DATE)));
    } else if ((int)wanted < (int)source.first_field || (int)wanted > (int)source.last_field) {
        return KP_REJECT(resolver, call->args[0], "%s has no such field; name one that it has",
                         kp_type_name(resolver->arena, source));
    } else if (wanted == MONTH || wanted == HOUR || wanted == MINUTE) {
        call->type = KP_TYPE(TINYINT);
    }
    return wanted == EXACT_SECOND && kp_was_cut(resolver, call->args[1]) &&
                   kp_asks_for_exact_reading(resolver)
               ? rewrite_as_seconds(resolver, call)
               : KP_OK;
}

static kp_status short_name(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    (void)run;
    const int64_t days = args[0].integer;
    result->text.size = 3;
    result->text.data = kp_expr_calls(call, "dayname") ? kp_weekday_names[kp_weekday(days)]
                                                       : kp_month_names[kp_date_of(days).month - 1];
    return KP_OK;
}

#define OF_DATE(names, summary, example) \
    { names, "date day -> int", summary, example, get_part, bind_named, 0 }
#define OF_TIME(names, summary, example) \
    { names, "timestamp time -> int", summary, example, get_part, bind_named, 0 }

static const kp_function functions[] = {
    OF_DATE("year", "The year.", "year('2024-06-01') = 2024"),
    OF_DATE("quarter", "The quarter, from 1 to 4.", "quarter('2024-06-01') = 2"),
    OF_DATE("month", "The month, from 1 to 12.", "month('2024-06-01') = 6"),
    OF_DATE("weekofyear", "The ISO week, from 1 to 53.", "weekofyear('2021-01-03') = 53"),
    OF_DATE("day dayofmonth", "The day of the month.", "day('2024-06-01') = 1"),
    OF_DATE("dayofyear", "The day of the year, from 1.", "dayofyear('2024-02-01') = 32"),
    OF_DATE("dayofweek", "1 for Sunday, up to 7 for Saturday.", "dayofweek('2024-06-02') = 1"),
    OF_DATE("weekday", "0 for Monday, up to 6 for Sunday.", "weekday('2024-06-02') = 6"),
    OF_TIME("hour", "The hour, from 0 to 23.", "hour('2024-06-01 18:45:30') = 18"),
    OF_TIME("minute", "The minute.", "minute('2024-06-01 18:45:30') = 45"),
    OF_TIME("second", "The whole second.", "second('2024-06-01 18:45:30.9') = 30"),
    {"dayname", "date day -> string", "The weekday's first three letters.",
     "dayname('2024-06-02') = 'Sun'", .body = short_name},
    {"monthname", "date day -> string", "The month's first three letters.",
     "monthname('2024-06-02') = 'Jun'", .body = short_name},
    {"date_part datepart extract", "string field, any source -> number",
     "A field of a date, timestamp or interval: year, yearofweek, quarter, month, week, day, dow, "
     "dow_iso, doy, hour, minute, or second with its fraction.",
     "EXTRACT(quarter FROM DATE '2024-06-01') = 2", .body = get_part, .bind = bind_extract},
};

const kp_family kp_date_parts_family = KP_FAMILY("Dates and times", functions);
