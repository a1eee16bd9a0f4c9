/* Answering with one item of a table, or with a page of them. */
#ifndef KP_SERVER_ITEMS_H
#define KP_SERVER_ITEMS_H

#include "server/handlers.h"
#include "server/shapes.h"

typedef struct srv_kind {
    const char *noun;
    const char *table;
    const char *json; /* from shapes.h */
} srv_kind;

extern const srv_kind srv_datastores, srv_containers, srv_checks, srv_operations, srv_schedules,
    srv_anomalies;

/* A parameter's value goes in place of the condition's one `?`; a list's, as a list. */
typedef struct srv_filter {
    const char *parameter;
    const char *condition;
} srv_filter;

#define SRV_DATE_FILTERS                                           \
    {"start_date", "created >= strftime('%s', ?) * 1000"}, {       \
        "end_date", "created < (strftime('%s', ?) + 86400) * 1000" \
    }

typedef struct srv_listing {
    const srv_kind *kind;
    const srv_filter *filters; /* ended by a zeroed one */
    const char *order;         /* NULL: by id, as `sort_created` says */
    bool has_archive;          /* the table has `is_open` */
    const char *counts;        /* a table with the filters' columns and `total`, or NULL */
} srv_listing;

KP_MUST_CHECK kp_status srv_answer_list(srv_request *request, const srv_listing *listing);

/* For a list from elsewhere: begin, add the items from `offset` that fit the page, and end. */
void srv_page_begin(srv_request *request, int64_t total);
int64_t srv_page_offset(const srv_request *request);
void srv_page_add(srv_request *request, const char *json);
void srv_page_end(srv_request *request);

/* Answers 404. */
KP_MUST_CHECK kp_status srv_refuse_missing(srv_request *request, const srv_kind *kind, int64_t id);

/* Both answer 404 when there is no such item. */
KP_MUST_CHECK kp_status srv_need_item(srv_request *request, const srv_kind *kind, int64_t id);
KP_MUST_CHECK kp_status srv_answer_item(srv_request *request, const srv_kind *kind, int64_t id);

/* Answers 404; or 409 if `arguments` has a `version`, and the item's is another. */
KP_MUST_CHECK kp_status srv_need_version(srv_request *request, const srv_kind *kind, int64_t id,
                                         const json_t *arguments);

/* Answers 422 when the body's `key` is not the id of such an item. */
KP_MUST_CHECK kp_status srv_need_reference(srv_request *request, const srv_kind *kind,
                                           const char *key);

/* Of the `id` in `arguments`. Answers 204, or as srv_need_version does. */
KP_MUST_CHECK kp_status srv_delete_item(srv_request *request, const srv_kind *kind,
                                        const json_t *arguments);

/* [{"name": ...}] for a list of names, as the API returns fields and tags. NULL when out of memory.
 */
json_t *srv_named_list(srv_work *work, const json_t *names);

#endif
