#include "base/memory.h"

#include "base/vector.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static size_t number_in(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (file != NULL) {
        (void)!fgets(text, sizeof text, file);
        (void)fclose(file);
    }
    const size_t number = strtoull(text, NULL, 10);
    return number > 0 ? number : SIZE_MAX;
}

/* The least of the limits from a cgroup up to the root. Shortens `group` on the way. */
static size_t least_above(const char *mount, char *group, const char *name) {
    size_t least = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * PATH_MAX];
        (void)snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
        const size_t own = number_in(path);
        least = KP_MIN(least, own);
    }
    return least;
}

size_t kp_default_memory_limit(void) {
    size_t allowed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[PATH_MAX];
    while (groups != NULL && fgets(line, sizeof line, groups) != NULL) {
        char *in_version_1 = strstr(line, ":memory:");
        size_t own = SIZE_MAX;
        if (strncmp(line, "0::", 3) == 0) {
            own = least_above("/sys/fs/cgroup", line + 3, "memory.max");
        } else if (in_version_1 != NULL) {
            own = least_above("/sys/fs/cgroup/memory", in_version_1 + strlen(":memory:"),
                              "memory.limit_in_bytes");
        }
        allowed = KP_MIN(allowed, own);
    }
    if (groups != NULL) {
        (void)fclose(groups);
    }
    return allowed / 4 * 3;
}

bool kp_parse_size(const char *text, size_t *bytes) {
    char *unit = NULL;
    const double number = strtod(text, &unit);
    unit += *unit == ' ';
    const char *const units = "KMGT";
    const char *found = *unit != '\0' ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    const double size = found != NULL ? ldexp(number, 10 * (int)(found - units + 1)) : 0;
    const bool is_size =
        size >= 0x1p20 && size < 0x1p60 &&
        (unit[1] == '\0' || strcasecmp(unit + 1, "B") == 0 || strcasecmp(unit + 1, "iB") == 0);
    if (is_size) {
        *bytes = (size_t)size;
    }
    return is_size;
}
