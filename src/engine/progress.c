#include "engine/progress.h"

#include "base/vector.h"

enum { WHOLE_BITS = 40, TOLD_BITS = 9 };
static const double whole = (double)((uint64_t)1 << WHOLE_BITS);

static kp_status tell(kp_progress *progress, double fraction, kp_error *error) {
    if (!progress->is_cancelled && !atomic_exchange(&progress->is_telling, true)) {
        if (!progress->tell(progress->context, progress->step, KP_MIN(fraction, 1.0))) {
            progress->is_cancelled = true;
        }
        progress->is_telling = false;
    }
    return progress->is_cancelled ? KP_FAIL(error, KP_ERROR_CANCELLED, "the run was cancelled")
                                  : KP_OK;
}

kp_status kp_progress_begin(kp_progress *progress, const char *doing, const char *container,
                            kp_error *error) {
    (void)snprintf(progress->step, sizeof progress->step, "%s %s", doing, container);
    progress->done = 0;
    return progress->tell != NULL ? tell(progress, 0, error) : KP_OK;
}

kp_status kp_progress_add(kp_progress *progress, double share, kp_error *error) {
    if (progress->tell == NULL) {
        return KP_OK;
    }
    const uint64_t added = (uint64_t)(share * whole);
    const uint64_t before = atomic_fetch_add(&progress->done, added);
    const bool shows = (before ^ (before + added)) >> (WHOLE_BITS - TOLD_BITS) != 0;
    return shows || progress->is_cancelled ? tell(progress, (double)(before + added) / whole, error)
                                           : KP_OK;
}

kp_status kp_progress_poll(kp_progress *progress, kp_error *error) {
    return progress->tell != NULL ? tell(progress, (double)progress->done / whole, error) : KP_OK;
}

typedef struct shown_read {
    kp_progress *progress;
    const kp_read *read;
} shown_read;

static kp_status consume_and_show(void *context, size_t worker, const kp_batch *batch,
                                  kp_error *error) {
    const shown_read *shown = context;
    KP_TRY(shown->read->consume(shown->read->context, worker, batch, error));
    return kp_progress_add(shown->progress, batch->share, error);
}

kp_status kp_progress_read(kp_progress *progress, const char *doing, kp_source *source,
                           const kp_read *read, kp_error *error) {
    KP_TRY(kp_progress_begin(progress, doing, source->container->name, error));
    kp_read wrapped = *read;
    wrapped.consume = consume_and_show;
    wrapped.context = &(shown_read){progress, read};
    return source->methods->read(source, &wrapped, error);
}
