/* Times as a clock on the wall shows them: made from their fields, or moved between zones. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/temporal.h"
#include "expr/values/zone_move.h"

static kp_status read_date(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           int64_t *days) {
    const kp_date date = {args[0].integer, args[1].integer, args[2].integer};
    if (!kp_date_exists(date)) {
        return KP_RAISE(run, call, "the year %d has no day %d in month %d; leave such rows out",
                        (int)date.year, (int)date.day, (int)date.month);
    }
    *days = kp_days_of(date);
    return KP_OK;
}

static kp_status make_date(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    int64_t days = 0;
    KP_TRY(read_date(run, call, args, &days));
    return kp_temporal_result(run, call, days, result);
}

static kp_status make_timestamp(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                kp_value *result) {
    kp_moment moment = {0};
    KP_TRY(read_date(run, call, args, &moment.days));
    const int64_t hour = args[3].integer;
    const int64_t minute = args[4].integer;
    const int64_t micros = (int64_t)args[5].decimal;
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 ||
        micros > KP_MICROS_PER_MINUTE) {
        return KP_RAISE(run, call,
                        "a day has no time %d:%d:%s; use try_make_timestamp to take it as NULL",
                        (int)hour, (int)minute, kp_show(run, call->args[5]->type, args[5]));
    }
    moment.micros = hour * KP_MICROS_PER_HOUR + minute * KP_MICROS_PER_MINUTE + micros;
    kp_int128 time = kp_micros_of(moment);
    if (call->count > 6) {
        KP_TRY(kp_zone_move(run, call->args[6], args[6].text, KP_TO_UTC, &time));
    }
    return kp_temporal_result(run, call, time, result);
}

static kp_status bind_make_timestamp(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_mind_seconds(resolver, call, call->args[5]));
    return kp_expect(resolver, call, &call->args[5], kp_decimal_type(16, 6));
}

static kp_status move(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    const kp_zone_way way = kp_expr_calls(call, "to_utc_timestamp") ? KP_TO_UTC : KP_TO_LOCAL;
    kp_int128 time = args[0].integer;
    KP_TRY(kp_zone_move(run, call->args[1], args[1].text, way, &time));
    return kp_temporal_result(run, call, time, result);
}

static kp_status convert(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const size_t target = call->count - 2;
    kp_int128 time = args[target + 1].integer;
    if (target > 0) {
        KP_TRY(kp_zone_move(run, call->args[0], args[0].text, KP_TO_UTC, &time));
    }
    KP_TRY(kp_zone_move(run, call->args[target], args[target].text, KP_TO_LOCAL, &time));
    return kp_temporal_result(run, call, time, result);
}

static kp_status bind_move(kp_resolver *resolver, kp_expr *call) {
    return kp_keep_nanoseconds(resolver, call, 1);
}

#define FIELDS "int year, int month, int day, int hour, int minute, any second"

static const kp_function functions[] = {
    {"make_date", "int year, int month, int day -> date", "The date with these fields.",
     "make_date(2024, 2, 29) = DATE '2024-02-29'", .body = make_date},
    {"make_timestamp make_timestamp_ltz", FIELDS ", string? zone -> timestamp",
     "The time with these fields, in the zone or else in UTC.",
     "make_timestamp(2024, 6, 1, 2, 0, 0, 'Europe/Oslo') = TIMESTAMP '2024-06-01'",
     .body = make_timestamp, .bind = bind_make_timestamp},
    {"try_make_timestamp", FIELDS ", string? zone -> timestamp",
     "Likewise, and NULL when there is no such time.",
     "try_make_timestamp(2023, 2, 29, 0, 0, 0) IS NULL", make_timestamp, bind_make_timestamp,
     KP_TRIES},
    {"make_timestamp_ntz", FIELDS " -> timestamp_ntz", "The time with these fields, and no zone.",
     "make_timestamp_ntz(2024, 6, 1, 0, 0, 60) = TIMESTAMP_NTZ '2024-06-01 00:01:00'",
     .body = make_timestamp, .bind = bind_make_timestamp},
    {"from_utc_timestamp", "timestamp time, string zone -> timestamp",
     "What a clock in the zone shows at this time.",
     "hour(from_utc_timestamp('2024-06-01 12:00:00', 'America/New_York')) = 8", .body = move,
     .bind = bind_move},
    {"to_utc_timestamp", "timestamp time, string zone -> timestamp",
     "The time at which a clock in the zone shows this.",
     "hour(to_utc_timestamp('2024-06-01 12:00:00', '+02:00')) = 10", .body = move,
     .bind = bind_move},
    {"convert_timezone", "string? from, string to, timestamp_ntz time -> timestamp_ntz",
     "What a clock in `to` shows when one in `from`, or else in UTC, shows this.",
     "hour(convert_timezone('Europe/Oslo', 'Asia/Tokyo', '2024-06-01 12:00:00')) = 19",
     .body = convert, .bind = bind_move},
};

const kp_family kp_local_times_family = KP_FAMILY("Dates and times", functions);
