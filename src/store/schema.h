/* The tables of the state, and how a file comes by them. */
#ifndef KP_STORE_SCHEMA_H
#define KP_STORE_SCHEMA_H

#include "store/store.h"

/* Step N takes a file from version N to version N + 1. An empty file is of version 0. */
typedef struct kp_schema {
    const char *const *steps;
    size_t version;
} kp_schema;

extern const kp_schema kp_current_schema;

/* Takes all the steps that the file lacks, or none. */
KP_MUST_CHECK kp_status kp_schema_apply(kp_store *store, kp_schema schema, kp_error *error);

#endif
