/* A command's results on standard output: a table, a JSON array or JSON Lines. */
#ifndef KP_CLI_LISTING_H
#define KP_CLI_LISTING_H

#include "base/arena.h"
#include "cli/arguments.h"

enum { CLI_MOST_COLUMNS = 6 };

typedef enum cli_list_format { CLI_LIST_TEXT, CLI_LIST_JSON, CLI_LIST_LINES } cli_list_format;

typedef struct cli_listing {
    cli_command command;
    cli_list_format format;
    size_t count;
    bool is_out_of_memory;
    KP_VECTOR(const char *) cells; /* of rows that wait for the widths to be known */
    size_t widths[CLI_MOST_COLUMNS];
    kp_arena arena;
} cli_listing;

KP_MUST_CHECK kp_status cli_listing_begin(cli_listing *listing, const cli_arguments *arguments,
                                          kp_error *error);

/* Takes a JSON object, and a cell or NULL for each column of the table. For what the state file
 * holds as JSON, `cells` is NULL. False when no more can be written. */
bool cli_listing_add(cli_listing *listing, const char *json, const char *const *cells);

/* Writes the rest and frees the listing. Returns its own failure, else `status`. */
KP_MUST_CHECK kp_status cli_listing_end(cli_listing *listing, kp_status status, kp_error *error);

#endif
