/* Filling in a kp_error. A message names the cause, the place and the remedy. */
#ifndef KP_BASE_ERROR_H
#define KP_BASE_ERROR_H

#include <keyproof/keyproof.h>

#define KP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define KP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define KP_TRY(call)                    \
    do {                                \
        const kp_status tried = (call); \
        if (tried != KP_OK) {           \
            return tried;               \
        }                               \
    } while (0)

KP_PRINTF(3, 4) void kp_error_set(kp_error *error, kp_status status, const char *format, ...);

/* Adds ": " and the text of errno. */
KP_PRINTF(2, 3) void kp_error_set_errno(kp_error *error, const char *format, ...);

/* Puts a place, such as "checks.yaml:3: ", before the message that is there. */
KP_PRINTF(2, 3) void kp_error_prefix(kp_error *error, const char *format, ...);

/* Macros, so that the compiler and the analyser see that the result is never KP_OK. */
#define KP_FAIL(error, status, ...) (kp_error_set(error, status, __VA_ARGS__), (kp_status)(status))
#define KP_FAIL_ERRNO(error, ...) \
    (kp_error_set_errno(error, __VA_ARGS__), (kp_status)KP_ERROR_SYSTEM)
#define KP_FAIL_MEMORY(error) \
    KP_FAIL(error, KP_ERROR_MEMORY, "out of memory; free some, or run fewer checks at once")
#define KP_FAIL_CHANGED(error, name)                                                          \
    KP_FAIL(error, KP_ERROR_SYSTEM,                                                           \
            "%s changed while it was being checked; run again when nothing is writing to it", \
            name)

/* Returns from the caller when an allocation gave NULL or false. */
#define KP_TRY_ALLOC(allocated, error)    \
    do {                                  \
        if (!(allocated)) {               \
            return KP_FAIL_MEMORY(error); \
        }                                 \
    } while (0)

/* For the answer of a caller's function, which gives false to stop the work. */
static inline kp_status kp_go_on(bool goes_on, kp_error *error) {
    return goes_on ? KP_OK : KP_FAIL(error, KP_ERROR_CANCELLED, "cancelled");
}

#endif
