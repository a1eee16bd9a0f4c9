#ifndef KP_BASE_CLOCK_H
#define KP_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Microseconds since 1970, in UTC. */
static inline int64_t kp_now(void) {
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Milliseconds on one of the system's clocks. */
static inline int64_t kp_milliseconds(clockid_t clock) {
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

typedef struct kp_time_text {
    char text[32];
} kp_time_text;

/* Such as "2026-02-28T06:00:00Z". */
static inline kp_time_text kp_time_text_of(int64_t milliseconds) {
    const time_t seconds = (time_t)(milliseconds / 1000);
    struct tm parts = {0};
    kp_time_text made = {""};
    (void)gmtime_r(&seconds, &parts);
    (void)strftime(made.text, sizeof made.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return made;
}

#endif
