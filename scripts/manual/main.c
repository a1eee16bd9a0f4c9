/* Writes the man page and the shells' completions into the working directory. */
#include "manual.h"

#include <string.h>

void write_escaped(const char *text, const char *special, FILE *out) {
    for (const char *at = text; *at != '\0'; at++) {
        (void)fprintf(out, "%s%c", strchr(special, *at) != NULL ? "\\" : "", *at);
    }
}

static bool write_file(const char *name, void (*write)(FILE *out)) {
    FILE *out = fopen(name, "w");
    if (out != NULL) {
        write(out);
    }
    if (out == NULL || fclose(out) != 0) {
        perror(name);
        return false;
    }
    return true;
}

int main(void) {
    return !(write_file("keyproof.1", write_man_page) &&
             write_file("keyproof.bash", write_bash_completion) &&
             write_file("_keyproof", write_zsh_completion) &&
             write_file("keyproof.fish", write_fish_completion));
}
