/* Moving dates and timestamps by units of the calendar, and counting the units between two. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/functions/temporal_arithmetic.h"
#include "expr/nanoseconds.h"
#include "expr/values/temporal.h"
#include "value/take.h"

#include <math.h>

typedef struct unit {
    const char *name;
    const char *aliases[2]; /* for truncation */
    int64_t months;
    int64_t micros;
} unit;

static const unit units[] = {
    {"year", {"yyyy", "yy"}, .months = 12},
    {"quarter", .months = 3},
    {"month", {"mm", "mon"}, .months = 1},
    {"week", .micros = 7 * KP_MICROS_PER_DAY},
    {"day", {"dd"}, .micros = KP_MICROS_PER_DAY},
    {"hour", .micros = KP_MICROS_PER_HOUR},
    {"minute", .micros = KP_MICROS_PER_MINUTE},
    {"second", .micros = KP_MICROS_PER_SECOND},
    {"millisecond", .micros = 1000},
    {"microsecond", .micros = 1},
};

static const unit *unit_named(kp_text word) {
    for (const unit *next = units; next < units + KP_COUNT(units); next++) {
        if (kp_is_word(word, next->name) ||
            (next->aliases[0] != NULL && kp_is_word(word, next->aliases[0])) ||
            (next->aliases[1] != NULL && kp_is_word(word, next->aliases[1]))) {
            return next;
        }
    }
    return NULL;
}

static bool is_beyond_a_day(const unit *by) {
    return by->months > 0 || by->micros > KP_MICROS_PER_DAY;
}

static int64_t first_day_of(const unit *by, int64_t days) {
    if (by->months == 0) {
        return days - kp_weekday(days);
    }
    const kp_date date = kp_date_of(days);
    return kp_days_of((kp_date){date.year, date.month - (date.month - 1) % by->months, 1});
}

static kp_status truncate_date(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    const unit *by = unit_named(args[1].text);
    result->is_null = by == NULL || !is_beyond_a_day(by);
    return result->is_null
               ? KP_OK
               : kp_temporal_result(run, call, first_day_of(by, args[0].integer), result);
}

static kp_status truncate_time(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    const unit *by = unit_named(args[0].text);
    if (by == NULL) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    kp_moment moment = kp_moment_of(args[1].integer);
    if (is_beyond_a_day(by)) {
        moment = (kp_moment){first_day_of(by, moment.days), 0};
    } else {
        moment.micros -= moment.micros % by->micros;
    }
    return kp_temporal_result(run, call, kp_micros_of(moment), result);
}

static kp_status bind_date_add(kp_resolver *resolver, kp_expr *call) {
    return kp_bind_day_count(resolver, call, 1, kp_expr_calls(call, "date_sub") ? -1 : 1);
}

static kp_status days_between(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run;
    (void)call;
    result->integer = (int32_t)(args[0].integer - args[1].integer);
    return KP_OK;
}

static kp_status add_months(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    return kp_temporal_result(run, call, kp_add_months(args[0].integer, args[1].integer), result);
}

static int64_t days_left_in_month(kp_date date) {
    return kp_days_in_month(date.year, date.month) - date.day;
}

static kp_status last_day(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const int64_t days = args[0].integer;
    return kp_temporal_result(run, call, days + days_left_in_month(kp_date_of(days)), result);
}

static kp_status next_day(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const kp_text word = args[1].text;
    for (int64_t weekday = 0; weekday < 7; weekday++) {
        const char *name = kp_weekday_names[weekday];
        if ((word.size == 2 || word.size == 3 || word.size == strlen(name)) &&
            strncasecmp(name, word.data, word.size) == 0) {
            const int64_t first = args[0].integer + 1;
            const int64_t wait = kp_floor_remainder(weekday - kp_weekday(first), 7);
            return kp_temporal_result(run, call, first + wait, result);
        }
    }
    return KP_RAISE(run, call, "%s is no day of the week; write it as 'Mo', 'Mon' or 'Monday'",
                    kp_show(run, KP_TYPE(STRING), args[1]));
}

static int64_t month_number(kp_date date) {
    return date.year * 12 + date.month;
}

static kp_status months_between(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                kp_value *result) {
    (void)run;
    const kp_moment end = kp_moment_of(args[0].integer);
    const kp_moment start = kp_moment_of(args[1].integer);
    const kp_date to = kp_date_of(end.days);
    const kp_date from = kp_date_of(start.days);
    result->real = (double)(month_number(to) - month_number(from));
    if (to.day == from.day || (days_left_in_month(to) == 0 && days_left_in_month(from) == 0)) {
        return KP_OK;
    }
    const int64_t seconds = (to.day - from.day) * KP_SECONDS_PER_DAY +
                            end.micros / KP_MICROS_PER_SECOND - start.micros / KP_MICROS_PER_SECOND;
    result->real += (double)seconds / (31.0 * KP_SECONDS_PER_DAY);
    if (call->count < 3 || args[2].integer != 0) {
        result->real = floor(result->real * 1e8 + 0.5) / 1e8;
    }
    return KP_OK;
}

static kp_status add_units(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    const unit *by = call->prepared;
    const kp_int128 count = args[1].integer;
    kp_moment moment = kp_moment_of(args[2].integer);
    if (!kp_temporal_fits(count * by->months, KP_TYPE_YEAR_MONTH) ||
        !kp_temporal_fits(count * by->micros, KP_TYPE_DAY_TIME)) {
        return kp_temporal_overflow(run, call);
    }
    moment.days = kp_add_months(moment.days, (int64_t)(count * by->months));
    return kp_temporal_result(run, call, kp_micros_of(moment) + count * by->micros, result);
}

static kp_status count_units(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    const unit *by = call->prepared;
    if (by->months == 0) {
        const kp_int128 micros = (kp_int128)args[2].integer - args[1].integer;
        return kp_temporal_result(run, call, micros / by->micros, result);
    }
    const kp_moment start = kp_moment_of(args[1].integer);
    kp_moment end = kp_moment_of(args[2].integer);
    /* A last day that is not whole does not count. */
    if (end.days > start.days && end.micros < start.micros) {
        end.days--;
    } else if (end.days < start.days && end.micros > start.micros) {
        end.days++;
    }
    const kp_date from = kp_date_of(start.days);
    const kp_date to = kp_date_of(end.days);
    const int64_t months = ((month_number(to) - month_number(from)) * 32 + to.day - from.day) / 32;
    result->integer = months / by->months;
    return KP_OK;
}

/* Two times that are each cut to microseconds may end up one more apart than they are, so the
 * second becomes the first and their distance. */
static kp_status cut_together(kp_resolver *resolver, kp_expr *call) {
    kp_expr **times = &call->args[1];
    if (!kp_was_cut(resolver, times[0]) && !kp_was_cut(resolver, times[1])) {
        return KP_OK;
    }
    kp_expr *terms[] = {times[0], NULL};
    KP_TRY(kp_make_call(resolver, call, "-", (kp_expr *[]){times[1], times[0]}, 2, &terms[1]));
    KP_TRY(kp_convert(resolver, &terms[1], kp_in_microseconds(terms[1]->type)));
    for (size_t index = 0; index < KP_COUNT(terms); index++) {
        terms[index] = KP_COPY(resolver->arena, terms[index], 1, 0);
        KP_TRY_ALLOC(terms[index], resolver->error);
        terms[index]->uncut = NULL;
    }
    return kp_make_call(resolver, call, "+", terms, 2, &times[1]);
}

/* The parser has made a string of the unit. */
static kp_status bind_unit(kp_resolver *resolver, kp_expr *call) {
    const bool adds = call->body == add_units;
    const kp_text word =
        kp_expr_is_constant(call->args[0]) ? call->args[0]->value.text : kp_text_of("");
    call->prepared = unit_named(adds && kp_is_word(word, "dayofyear") ? kp_text_of("day") : word);
    if (call->prepared == NULL) {
        return KP_REJECT(resolver, call->args[0],
                         "this is no unit; write one from YEAR to MICROSECOND, without quotes");
    }
    const bool is_local = adds && call->args[2]->type.kind == KP_TYPE_TIMESTAMP_NTZ;
    const kp_type time = is_local ? KP_TYPE(TIMESTAMP_NTZ) : KP_TYPE(TIMESTAMP);
    KP_TRY(kp_expect(resolver, call, &call->args[2], time));
    if (!adds) {
        return cut_together(resolver, call);
    }
    call->type = time;
    return kp_keep_nanoseconds(resolver, call, 1);
}

static const kp_function functions[] = {
    {"date_add dateadd", "date day, any days -> date", "The date so many days later.",
     "date_add('2024-02-28', 2) = DATE '2024-03-01'", .bind = bind_date_add},
    {"date_sub", "date day, any days -> date", "The date so many days earlier.",
     "date_sub('2024-03-01', 1) = DATE '2024-02-29'", .bind = bind_date_add},
    {"datediff date_diff", "date end, date start -> int", "The days from `start` to `end`.",
     "datediff('2024-03-01', '2024-02-28') = 2", .body = days_between},
    {"add_months", "date day, int months -> date",
     "The date so many months later, or the last day of a month that is too short.",
     "add_months('2024-01-31', 1) = DATE '2024-02-29'", .body = add_months},
    {"months_between", "timestamp end, timestamp start, boolean? rounded -> double",
     "The months from `start` to `end`, with days as 31sts, rounded to 8 places unless told not "
     "to.",
     "months_between('2024-02-29', '2023-12-31') = 2", .body = months_between},
    {"last_day", "date day -> date", "The last day of the month.",
     "last_day('2024-02-10') = DATE '2024-02-29'", .body = last_day},
    {"next_day", "date day, string weekday -> date",
     "The first later date on this day of the week.",
     "next_day('2024-06-01', 'Mon') = DATE '2024-06-03'", .body = next_day},
    {"trunc", "date day, string unit -> date",
     "The first day of the year, quarter, month or week; NULL for any other unit.",
     "trunc('2024-06-15', 'month') = DATE '2024-06-01'", .body = truncate_date},
    {"date_trunc", "string unit, timestamp time -> timestamp",
     "The start of the unit, from year to microsecond; NULL for any other.",
     "date_trunc('hour', '2024-06-01 18:45:30') = TIMESTAMP '2024-06-01 18:00:00'",
     .body = truncate_time},
    {"timestampadd", "string unit, bigint count, any time -> timestamp",
     "The time so many units later.",
     "timestampadd(HOUR, 6, '2024-06-01 18:00:00') = TIMESTAMP '2024-06-02'", .body = add_units,
     .bind = bind_unit},
    {"timestampdiff", "string unit, timestamp start, any end -> bigint",
     "The whole units from `start` to `end`.",
     "timestampdiff(MONTH, '2024-01-31', '2024-03-30') = 1", .body = count_units,
     .bind = bind_unit},
};

const kp_family kp_date_steps_family = KP_FAMILY("Dates and times", functions);
