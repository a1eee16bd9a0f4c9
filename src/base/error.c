#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static void append(kp_error *error, const char *text) {
    const size_t used = strlen(error->message);
    const size_t size = strnlen(text, sizeof error->message - used - 1);
    memcpy(error->message + used, text, size);
    error->message[used + size] = '\0';
}

void kp_error_set(kp_error *error, kp_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void kp_error_set_errno(kp_error *error, const char *format, ...) {
    char storage[128];
    const char *cause = strerror_r(errno, storage, sizeof storage);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, ": ");
    append(error, cause);
    error->status = KP_ERROR_SYSTEM;
}

void kp_error_prefix(kp_error *error, const char *format, ...) {
    const kp_error before = *error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, before.message);
}
