#include "expr/values/zone_move.h"

#include <stdlib.h>

kp_status kp_zone_decline(kp_evaluation *run, const kp_expr *at, kp_text text) {
    return KP_DECLINE(run, at,
                      "%s is not supported before 1970, where zone databases disagree; use an "
                      "offset such as '-06:00'",
                      kp_show(run, KP_TYPE(STRING), (kp_value){.text = text}));
}

typedef struct open_zone {
    kp_zone zone;
    char id[KP_LONGEST_ZONE_ID];
    size_t id_size; /* 0 when none is open */
} open_zone;

static void release_zone(void *state) {
    kp_zone_close(&((open_zone *)state)->zone);
    free(state);
}

kp_status kp_zone_move(kp_evaluation *run, const kp_expr *at, kp_text id, kp_zone_way way,
                       kp_int128 *time) {
    kp_memo *memo = kp_memo_of(run, at);
    KP_TRY_ALLOC(memo, run->error);
    if (memo->state == NULL) {
        *memo = (kp_memo){at, calloc(1, sizeof(open_zone)), release_zone};
        KP_TRY_ALLOC(memo->state, run->error);
    }
    open_zone *open = memo->state;
    if (open->id_size == 0 || !kp_text_equal(id, (kp_text){open->id, open->id_size})) {
        kp_zone_close(&open->zone);
        open->id_size = 0;
        if (id.size > sizeof open->id || !kp_zone_open(id, &open->zone)) {
            /* Not even a try_ function makes NULL of this. */
            return KP_DECLINE(run, at,
                              "%s is no time zone; write 'Europe/Oslo' or '+01:00', and see that "
                              "tzdata is installed",
                              kp_show(run, KP_TYPE(STRING), (kp_value){.text = id}));
        }
        memcpy(open->id, id.data, id.size);
        open->id_size = id.size;
    }
    return kp_zone_shift(&open->zone, way, time) ? KP_OK : kp_zone_decline(run, at, id);
}
