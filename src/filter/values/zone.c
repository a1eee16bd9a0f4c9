#include "filter/values/zone.h"

#include "filter/values/calendar.h"
#include "filter/values/take.h"

#include <stdlib.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

/* For earlier years, builds of the zone database differ in which regions they merge. */
enum { FIRST_SURE_YEAR = 1970 };

/* Java's short ids. */
static const struct {
    char name[4];
    const char *id;
} short_ids[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

static bool is_exactly(kp_text text, const char *string) {
    return kp_text_equal(text, kp_text_of(string));
}

/* h, hh, hhmm, hhmmss, h:m or h:mm:ss, where h and m may have two digits. */
static bool read_offset(kp_text text, int64_t *offset) {
    const int sign = kp_take_sign(&text);
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (sign == 0 || !kp_take_number(&text, 1, 2, &hours)) {
        return false;
    }
    if (kp_take_byte(&text, ':')) {
        if (!kp_take_number(&text, text.size == 1 ? 1 : 2, 2, &minutes) ||
            (kp_take_byte(&text, ':') && !kp_take_number(&text, 2, 2, &seconds))) {
            return false;
        }
    } else if (kp_take_number(&text, 2, 2, &minutes)) {
        (void)kp_take_number(&text, 2, 2, &seconds);
    }
    *offset = sign * (hours * 3600 + minutes * 60 + seconds);
    return text.size == 0 && minutes < 60 && seconds < 60 &&
           llabs(*offset) <= KP_MOST_OFFSET_SECONDS;
}

static bool read_fixed(kp_text id, int64_t *offset) {
    static const char *const prefixes[] = {"UTC", "GMT", "UT"};
    for (size_t index = 0; index < KP_COUNT(prefixes); index++) {
        const size_t size = strlen(prefixes[index]);
        if (id.size >= size && memcmp(id.data, prefixes[index], size) == 0) {
            kp_skip(&id, size);
            return id.size == 0 || read_offset(id, offset);
        }
    }
    return is_exactly(id, "Z") || read_offset(id, offset);
}

static bool is_only_in_icu(kp_text id) {
    static const char *const ids[] = {"Canada/East-Saskatchewan", "Etc/Unknown", "Factory", "ROC",
                                      "US/Pacific-New"};
    for (size_t index = 0; index < KP_COUNT(ids); index++) {
        if (is_exactly(id, ids[index])) {
            return true;
        }
    }
    return false;
}

static bool open_region(kp_text id, kp_zone *zone) {
    if (id.size == 0 || id.size > KP_LONGEST_ZONE_ID || memchr(id.data, 0, id.size) != NULL ||
        is_only_in_icu(id)) {
        return false;
    }
    UChar wide[KP_LONGEST_ZONE_ID];
    UChar canonical[KP_LONGEST_ZONE_ID + 1];
    int32_t size = 0;
    UBool is_listed = false;
    UErrorCode code = U_ZERO_ERROR;
    u_strFromUTF8(wide, KP_COUNT(wide), &size, id.data, (int32_t)id.size, &code);
    (void)ucal_getCanonicalTimeZoneID(wide, size, canonical, KP_COUNT(canonical), &is_listed,
                                      &code);
    if (code != U_MEMORY_ALLOCATION_ERROR && (U_FAILURE(code) || !is_listed)) {
        return false;
    }
    *zone = (kp_zone){.is_region = true,
                      .calendar = ucal_open(wide, size, "", UCAL_GREGORIAN, &code)};
    return true;
}

bool kp_zone_open(kp_text id, kp_zone *zone) {
    *zone = (kp_zone){0};
    for (size_t index = 0; id.size == 3 && index < KP_COUNT(short_ids); index++) {
        if (is_exactly(id, short_ids[index].name)) {
            id = kp_text_of(short_ids[index].id);
        }
    }
    return read_fixed(id, &zone->offset) || open_region(id, zone);
}

void kp_zone_close(kp_zone *zone) {
    if (zone->calendar != NULL) {
        ucal_close(zone->calendar);
    }
    *zone = (kp_zone){0};
}

static bool shift(const kp_zone *zone, bool is_local, kp_int128 *time) {
    int64_t offset = zone->offset;
    if (zone->is_region) {
        const int64_t seconds =
            (int64_t)(*time / KP_MICROS_PER_SECOND) - (*time % KP_MICROS_PER_SECOND < 0);
        const int64_t year = kp_date_of(kp_floor_divide(seconds, 86400)).year;
        if (zone->calendar == NULL || year < FIRST_SURE_YEAR) {
            return false;
        }
        int32_t standard = 0;
        int32_t saving = 0;
        UErrorCode code = U_ZERO_ERROR;
        ucal_setMillis(zone->calendar, (double)seconds * 1000, &code);
        if (is_local) {
            ucal_getTimeZoneOffsetFromLocal(zone->calendar, UCAL_TZ_LOCAL_FORMER,
                                            UCAL_TZ_LOCAL_FORMER, &standard, &saving, &code);
        } else {
            standard = ucal_get(zone->calendar, UCAL_ZONE_OFFSET, &code);
            saving = ucal_get(zone->calendar, UCAL_DST_OFFSET, &code);
        }
        if (U_FAILURE(code)) {
            return false;
        }
        offset = (standard + saving) / 1000;
    }
    *time += (is_local ? -offset : offset) * KP_MICROS_PER_SECOND;
    return true;
}

bool kp_zone_to_local(const kp_zone *zone, kp_int128 *time) {
    return shift(zone, false, time);
}

bool kp_zone_to_utc(const kp_zone *zone, kp_int128 *time) {
    return shift(zone, true, time);
}

kp_status kp_zone_decline(kp_evaluation *run, const kp_expr *at, kp_text text) {
    UErrorCode code = U_ZERO_ERROR;
    return KP_DECLINE(run, at,
                      "for %s at that time, the zone rules here (%s, from ICU) may not be "
                      "Spark's; use an offset such as '-06:00'",
                      kp_show(run, KP_TYPE(STRING), (kp_value){.text = text}),
                      ucal_getTZDataVersion(&code));
}

typedef struct open_zone {
    kp_zone zone;
    char id[KP_LONGEST_ZONE_ID];
    size_t id_size; /* 0 when none is open */
} open_zone;

static void release_zone(void *state) {
    kp_zone_close(&((open_zone *)state)->zone);
    free(state);
}

kp_status kp_zone_move(kp_evaluation *run, const kp_expr *at, kp_text id, kp_zone_way way,
                       kp_int128 *time) {
    kp_memo *memo = kp_memo_of(run, at);
    KP_TRY_ALLOC(memo, run->error);
    if (memo->state == NULL) {
        *memo = (kp_memo){at, calloc(1, sizeof(open_zone)), release_zone};
        KP_TRY_ALLOC(memo->state, run->error);
    }
    open_zone *open = memo->state;
    if (open->id_size == 0 || !kp_text_equal(id, (kp_text){open->id, open->id_size})) {
        kp_zone_close(&open->zone);
        open->id_size = 0;
        if (id.size > sizeof open->id || !kp_zone_open(id, &open->zone)) {
            /* Not even a try_ function makes NULL of this. */
            return KP_DECLINE(run, at, "%s is no time zone; write 'Europe/Oslo' or '+01:00'",
                              kp_show(run, KP_TYPE(STRING), (kp_value){.text = id}));
        }
        memcpy(open->id, id.data, id.size);
        open->id_size = id.size;
    }
    return shift(&open->zone, way == KP_TO_UTC, time) ? KP_OK : kp_zone_decline(run, at, id);
}
