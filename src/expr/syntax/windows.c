/* What follows OVER, and ORDER BY. */
#include "expr/syntax/parser.h"

kp_status kp_parse_sort_keys(kp_parser *parser, kp_sort_keys *keys) {
    do {
        KP_TRY(kp_make_room(parser, &keys->items, keys->count, sizeof *keys->items));
        kp_sort_key *key = &keys->items[keys->count++];
        KP_TRY(kp_parse_expression(parser, &key->expr));
        key->descends = kp_is(parser->next, "desc");
        key->nulls_first = !key->descends;
        (void)kp_accept(parser, "asc desc");
        if (kp_accept(parser, "nulls")) {
            key->nulls_first = kp_is(parser->next, "first");
            if (!kp_accept(parser, "first last")) {
                return KP_UNEXPECTED(parser, "FIRST or LAST");
            }
        }
    } while (kp_accept(parser, ","));
    return KP_OK;
}

static kp_status parse_bound(kp_parser *parser, kp_frame_bound *bound) {
    if (kp_accept(parser, "current")) {
        bound->kind = KP_CURRENT_ROW;
        return kp_require(parser, "ROW");
    }
    const bool is_unbounded = kp_accept(parser, "unbounded");
    if (!is_unbounded) {
        KP_TRY(kp_parse_expression(parser, &bound->offset));
    }
    if (kp_accept(parser, "preceding")) {
        bound->kind = is_unbounded ? KP_UNBOUNDED_PRECEDING : KP_PRECEDING;
    } else if (kp_accept(parser, "following")) {
        bound->kind = is_unbounded ? KP_UNBOUNDED_FOLLOWING : KP_FOLLOWING;
    } else {
        return KP_UNEXPECTED(parser, "PRECEDING or FOLLOWING");
    }
    return KP_OK;
}

static kp_status parse_frame(kp_parser *parser, kp_window_spec *window) {
    window->frame = kp_is(kp_take(parser), "rows") ? KP_FRAME_ROWS : KP_FRAME_RANGE;
    window->last.kind = KP_CURRENT_ROW;
    if (!kp_accept(parser, "between")) {
        return parse_bound(parser, &window->first);
    }
    KP_TRY(parse_bound(parser, &window->first));
    KP_TRY(kp_require(parser, "AND"));
    return parse_bound(parser, &window->last);
}

kp_status kp_parse_window(kp_parser *parser, kp_window_spec **window) {
    *window = KP_NEW(parser->arena, kp_window_spec, 1);
    KP_TRY_ALLOC(*window, parser->error);
    if (!kp_accept(parser, "(") || (kp_is_name(parser->next) && kp_is(kp_peek(parser, 1), ")"))) {
        return KP_MISTAKE_HERE(parser, "named windows are not supported; write the window out, as "
                                       "in OVER (PARTITION BY a ORDER BY b)");
    }
    if (kp_accept(parser, "partition distribute cluster")) {
        KP_TRY(kp_require(parser, "BY"));
        KP_TRY(kp_parse_list(parser, &(*window)->partition));
    }
    if (kp_accept(parser, "order sort")) {
        KP_TRY(kp_require(parser, "BY"));
        KP_TRY(kp_parse_sort_keys(parser, &(*window)->order));
    }
    if (kp_is(parser->next, "rows range")) {
        KP_TRY(parse_frame(parser, *window));
    }
    return kp_require(parser, ")");
}
