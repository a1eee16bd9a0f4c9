#include "manual.h"

#include <string.h>

/* Quotes and hyphens stay ASCII, so that an example can be pasted into a shell. */
static void write_roff(const char *text, FILE *out) {
    bool starts_line = true;
    for (const char *at = text; *at != '\0'; at++) {
        if (starts_line) {
            at += strspn(at, " ");
            (void)fputs("\\&", out);
        }
        const char *escape = *at == '\\'   ? "\\e"
                             : *at == '-'  ? "\\-"
                             : *at == '\'' ? "\\(aq"
                                           : NULL;
        (void)(escape != NULL ? fputs(escape, out) : fputc(*at, out));
        starts_line = *at == '\n';
    }
}

static void write_line(const char *before, const char *text, const char *after, FILE *out) {
    (void)fputs(before, out);
    write_roff(text, out);
    (void)fputs(after, out);
}

static void write_flag(const cli_flag *flag, FILE *out) {
    (void)fputs(".TP\n", out);
    if (flag->short_name != NULL) {
        write_line("\\fB", flag->short_name, "\\fR, ", out);
    }
    write_line("\\fB", flag->name, "\\fR", out);
    if (flag->value != NULL) {
        write_line(" \\fI", flag->value, "\\fR", out);
    }
    write_line("\n", cli_flag_help(flag).text, "\n", out);
}

static void write_command(cli_command command, FILE *out) {
    const cli_page *page = &cli_pages[command];
    (void)fprintf(out, ".SH \"keyproof %s\"\n", cli_command_names[command]);
    write_line("", page->about, "", out);
    const cli_flag *previous = NULL;
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (!cli_flag_suits(flag, command)) {
            continue;
        }
        if (previous == NULL || previous->section != flag->section) {
            write_line(".SS ", cli_section_title(flag->section, command), "\n", out);
        }
        write_flag(flag, out);
        previous = flag;
    }
    write_line(".SS Examples\n.nf\n", page->ending, ".fi\n", out);
}

void write_man_page(FILE *out) {
    (void)fputs(".TH KEYPROOF 1 \"\" \"keyproof " KEYPROOF_VERSION "\"\n.SH NAME\n"
                "keyproof \\- prove that a key is unique, or show which rows break it\n"
                ".SH SYNOPSIS\n.nf\n",
                out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        write_line("", cli_pages[command].usage, "\n", out);
    }
    (void)fputs(".fi\n.SH COMMANDS\n", out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        (void)fprintf(out, ".TP 13\n.B %s\n", cli_command_names[command]);
        write_line("", cli_command_summaries[command], "\n", out);
    }
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        write_command(command, out);
    }
}
