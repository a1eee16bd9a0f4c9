#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef struct worker {
    kp_job_fn job;
    void *context;
    size_t index;
    pthread_t thread;
    kp_status status;
    kp_error error;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    self->status = self->job(self->context, self->index, &self->error);
    return NULL;
}

kp_status kp_workers_run(size_t count, kp_job_fn job, void *context, kp_error *error) {
    if (count <= 1) {
        return job(context, 0, error);
    }
    worker *workers = calloc(count, sizeof *workers);
    KP_TRY_ALLOC(workers, error);
    size_t started = 1;
    for (; started < count; started++) {
        worker *next = &workers[started];
        *next = (worker){.job = job, .context = context, .index = started};
        if (pthread_create(&next->thread, NULL, work, next) != 0) {
            break;
        }
    }
    kp_status status = job(context, 0, error);
    for (size_t index = 1; index < started; index++) {
        pthread_join(workers[index].thread, NULL);
        if (status == KP_OK && workers[index].status != KP_OK) {
            status = workers[index].status;
            *error = workers[index].error;
        }
    }
    free(workers);
    return status;
}

size_t kp_core_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

void *kp_workers_alloc(size_t count, size_t item_size) {
    const size_t size = (count * item_size / KP_CACHE_LINE + 1) * KP_CACHE_LINE;
    void *memory = aligned_alloc(KP_CACHE_LINE, size);
    return memory != NULL ? memset(memory, 0, size) : NULL;
}

void *kp_workers_alloc_in(kp_arena *arena, size_t count, size_t item_size) {
    char *memory = kp_arena_array(arena, 1, count * item_size + KP_CACHE_LINE);
    return memory != NULL ? memory + -(uintptr_t)memory % KP_CACHE_LINE : NULL;
}
