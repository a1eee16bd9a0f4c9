/* What the build writes from the command's table of flags. */
#ifndef KP_MANUAL_MANUAL_H
#define KP_MANUAL_MANUAL_H

#include "cli/help.h"

void write_man_page(FILE *out);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);
void write_fish_completion(FILE *out);

/* Writes the text with a backslash before each of the `special` characters. */
void write_escaped(const char *text, const char *special, FILE *out);

#endif
