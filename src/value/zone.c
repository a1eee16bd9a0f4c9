#include "value/zone.h"

#include "value/calendar.h"
#include "value/take.h"

#include <stdlib.h>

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

static bool open_region(kp_text id, kp_zone *zone) {
    const bool is_in_java =
        id.size <= KP_LONGEST_ZONE_ID && !is_exactly(id, "Factory") && !is_exactly(id, "ROC");
    zone->is_region = is_in_java && kp_zone_rules_load(id, &zone->rules);
    if (!zone->is_region) {
        kp_zone_close(zone);
    }
    return zone->is_region;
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
    kp_buffer_free(&zone->rules.file);
    *zone = (kp_zone){0};
}

int64_t kp_zone_offset_of_local(const kp_zone *zone, int64_t seconds) {
    if (!zone->is_region) {
        return zone->offset;
    }
    const kp_zone_rules *rules = &zone->rules;
    const int64_t before = kp_zone_rules_offset(rules, seconds - KP_SECONDS_PER_DAY);
    const int64_t after = kp_zone_rules_offset(rules, seconds + KP_SECONDS_PER_DAY);
    const bool is_after = kp_zone_rules_offset(rules, seconds - before) != before &&
                          kp_zone_rules_offset(rules, seconds - after) == after;
    return is_after ? after : before;
}

bool kp_zone_shift(const kp_zone *zone, kp_zone_way way, kp_int128 *time) {
    const bool is_local = way == KP_TO_UTC;
    int64_t offset = zone->offset;
    if (zone->is_region) {
        const int64_t seconds =
            (int64_t)(*time / KP_MICROS_PER_SECOND) - (*time % KP_MICROS_PER_SECOND < 0);
        if (seconds < -KP_SECONDS_PER_DAY) {
            return false;
        }
        offset = is_local ? kp_zone_offset_of_local(zone, seconds)
                          : kp_zone_rules_offset(&zone->rules, seconds);
    }
    *time += (is_local ? -offset : offset) * KP_MICROS_PER_SECOND;
    return true;
}
