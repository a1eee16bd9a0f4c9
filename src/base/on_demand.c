#include "base/on_demand.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

/* Searches the folders that the loader would search for the file that holds this code. dlopen does
 * that only for its direct caller, which under a sanitizer is the sanitizer. */
static kp_status find_module(const char *module, char path[PATH_MAX], kp_error *error) {
    Dl_info file;
    void *self = NULL;
    Dl_serinfo size;
    if (dladdr1(&loading, &file, &self, RTLD_DL_LINKMAP) == 0 ||
        dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0) {
        return KP_FAIL(error, KP_ERROR_SYSTEM, "the loader doesn't say where keyproof is");
    }
    Dl_serinfo *search = malloc(size.dls_size);
    KP_TRY_ALLOC(search, error);
    *search = size;
    const unsigned count = dlinfo(self, RTLD_DI_SERINFO, search) == 0 ? search->dls_cnt : 0;
    const Dl_serpath *folders = search->dls_serpath;
    bool is_found = false;
    for (unsigned index = 0; index < count && !is_found; index++) {
        is_found = snprintf(path, PATH_MAX, "%s/%s", folders[index].dls_name, module) < PATH_MAX &&
                   access(path, F_OK) == 0;
    }
    free(search);
    return is_found ? KP_OK : KP_FAIL(error, KP_ERROR_SYSTEM, "%s is missing", module);
}

static kp_status load(kp_library *library, kp_error *error) {
    char path[PATH_MAX];
    KP_TRY(find_module(library->module, path, error));
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = module != NULL;
    for (const kp_library_function *at = library->functions; is_whole && at->name != NULL; at++) {
        void *address = dlsym(module, at->name);
        is_whole = address != NULL;
        *at->address = is_whole ? address : *at->address;
    }
    library->is_loaded = is_whole;
    return is_whole ? KP_OK : KP_FAIL(error, KP_ERROR_SYSTEM, "%s", dlerror());
}

kp_status kp_library_load(kp_library *library, const char *title, kp_error *error) {
    kp_error cause;
    (void)pthread_mutex_lock(&loading);
    const kp_status status = library->is_loaded ? KP_OK : load(library, &cause);
    (void)pthread_mutex_unlock(&loading);
    if (status == KP_ERROR_MEMORY) {
        return KP_FAIL_MEMORY(error);
    }
    return status == KP_OK ? KP_OK
                           : KP_FAIL(error, status, "can't load %s: %s; install keyproof again",
                                     title, cause.message);
}
