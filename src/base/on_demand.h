/* Libraries that are loaded when first needed, because they would slow every start.
 *
 * Code includes such a library's header and calls it as usual, but only after kp_library_load has
 * succeeded. Functions that release something may be called sooner, and then do nothing.
 *
 * cmake/OnDemand.cmake finds the functions that we call, and makes two things of each list:
 * - Stubs, which are linked in place of the library. Each jumps to an address that loading fills
 * in.
 * - A module, keyproof-NAME.so, which holds no code and is linked to the library. Loading opens the
 *   module, so the system's loader, dpkg-shlibdeps and auditwheel all see an ordinary dependency.
 *
 * Any thread may load. A library stays loaded until the process ends. */
#ifndef KP_BASE_ON_DEMAND_H
#define KP_BASE_ON_DEMAND_H

#include "base/error.h"

typedef struct kp_library_function {
    const char *name;
    void **address;
} kp_library_function;

typedef struct kp_library {
    const char *module;
    const kp_library_function *functions; /* ends with a NULL name */
    bool is_loaded;
} kp_library;

extern kp_library kp_library_duckdb, kp_library_postgres, kp_library_zip, kp_library_curl,
    kp_library_http;

/* `title` is for the error, such as "DuckDB". */
KP_MUST_CHECK kp_status kp_library_load(kp_library *library, const char *title, kp_error *error);

#endif
