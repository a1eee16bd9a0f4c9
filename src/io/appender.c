/* The buffers are a ring. Those from `written` to before `filled` are the thread's, and the one at
 * `filled` is the caller's. After a failure, buffers pass without being written. */
#include "io/appender.h"

#include "base/temp_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Linux fills its page cache faster in large pieces. */
enum { BUFFER_SIZE = 1 << 20, BUFFER_COUNT = 4 };

struct kp_appender {
    int descriptor;
    bool may_start_thread;
    bool has_thread;
    pthread_t thread;
    size_t size; /* of the caller's buffer */

    pthread_mutex_t lock; /* guards all below but the buffers' bytes */
    pthread_cond_t changed;
    size_t filled;
    size_t written;
    bool is_over;
    int failure; /* an errno */
    size_t sizes[BUFFER_COUNT];
    char *buffers;
};

kp_appender *kp_appender_new(int descriptor, bool may_start_thread) {
    kp_appender *made = malloc(sizeof *made);
    char *buffers = malloc((size_t)BUFFER_SIZE * (may_start_thread ? BUFFER_COUNT : 1));
    if (made == NULL || buffers == NULL) {
        free(made);
        free(buffers);
        return NULL;
    }
    *made = (kp_appender){descriptor, may_start_thread, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER, .buffers = buffers};
    return made;
}

/* Gives the failure after it. */
static int write_buffer(const kp_appender *own, size_t index, size_t size, int failure) {
    return failure != 0 || kp_write_all(own->descriptor, own->buffers + index * BUFFER_SIZE, size)
               ? failure
           : errno != 0 ? errno
                        : EIO;
}

static void *write_behind(void *context) {
    kp_appender *own = context;
    pthread_mutex_lock(&own->lock);
    while (!own->is_over) {
        if (own->written == own->filled) {
            pthread_cond_wait(&own->changed, &own->lock);
            continue;
        }
        const size_t index = own->written % BUFFER_COUNT;
        const size_t size = own->sizes[index];
        int failure = own->failure;
        pthread_mutex_unlock(&own->lock);
        failure = write_buffer(own, index, size, failure);
        pthread_mutex_lock(&own->lock);
        own->failure = failure;
        own->written++;
        pthread_cond_signal(&own->changed);
    }
    pthread_mutex_unlock(&own->lock);
    return NULL;
}

/* Hands the caller's buffer on, and waits until no more than `most` are unwritten. */
static bool hand_on(kp_appender *own, size_t most) {
    pthread_mutex_lock(&own->lock);
    if (own->has_thread) {
        own->sizes[own->filled++ % BUFFER_COUNT] = own->size;
        pthread_cond_signal(&own->changed);
    } else {
        own->failure = write_buffer(own, 0, own->size, own->failure);
    }
    while (own->filled - own->written > most) {
        pthread_cond_wait(&own->changed, &own->lock);
    }
    const int failure = own->failure;
    pthread_mutex_unlock(&own->lock);
    own->size = 0;
    errno = failure;
    return failure == 0;
}

char *kp_appender_room(kp_appender *appender, size_t *capacity) {
    *capacity = BUFFER_SIZE - appender->size;
    return appender->buffers + appender->filled % BUFFER_COUNT * BUFFER_SIZE + appender->size;
}

bool kp_appender_add(kp_appender *appender, size_t size) {
    appender->size += size;
    if (BUFFER_SIZE - appender->size >= KP_LEAST_APPENDER_ROOM) {
        return true;
    }
    if (appender->may_start_thread) {
        appender->may_start_thread = false;
        appender->has_thread = pthread_create(&appender->thread, NULL, write_behind, appender) == 0;
    }
    return hand_on(appender, BUFFER_COUNT - 1);
}

bool kp_appender_flush(kp_appender *appender) {
    return hand_on(appender, 0);
}

void kp_appender_free(kp_appender *appender) {
    if (appender == NULL) {
        return;
    }
    if (appender->has_thread) {
        pthread_mutex_lock(&appender->lock);
        appender->is_over = true;
        pthread_cond_signal(&appender->changed);
        pthread_mutex_unlock(&appender->lock);
        pthread_join(appender->thread, NULL);
    }
    pthread_cond_destroy(&appender->changed);
    pthread_mutex_destroy(&appender->lock);
    free(appender->buffers);
    free(appender);
}
