/* Each shell offers the commands, then a command's own flags, and a flag's choices or files. */
#include "manual.h"

#include <string.h>

#define TOKEN_ACTIONS "create list revoke"

static bool takes_path(const cli_flag *flag) {
    return strcmp(flag->value, "FILE") == 0 || strcmp(flag->value, "PATH") == 0 ||
           strcmp(flag->value, "DIR") == 0;
}

static void write_bash_command(cli_command command, FILE *out) {
    (void)fprintf(out, "    %s)\n        case $previous in\n", cli_command_names[command]);
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (cli_flag_suits(flag, command) && flag->value != NULL && !takes_path(flag)) {
            (void)fprintf(out, "        %s) words='%s' ;;\n", flag->name,
                          cli_flag_choices(flag).text);
        }
    }
    (void)fputs("        *) [[ $current == -* ]] && words='", out);
    for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
        if (cli_flag_suits(flag, command)) {
            (void)fprintf(out, " %s", flag->name);
        }
    }
    (void)fputs("' ;;\n        esac\n        ;;\n", out);
}

void write_bash_completion(FILE *out) {
    (void)fputs("_keyproof() {\n"
                "    local current=$2 previous=$3 words=\n"
                "    # Bash splits --flag=value into three words.\n"
                "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                "    case ${COMP_WORDS[1]} in\n",
                out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        write_bash_command(command, out);
    }
    (void)fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help --version", out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        (void)fprintf(out, " %s", cli_command_names[command]);
    }
    (void)fputs("'\n"
                "    [[ $COMP_CWORD == 2 && $previous == token ]] && words+=' " TOKEN_ACTIONS "'\n"
                "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                "}\n"
                "complete -o default -F _keyproof keyproof\n",
                out);
}

static void write_zsh_flag(const cli_flag *flag, FILE *out) {
    (void)fprintf(out, "        \"%s%s%s[", flag->repeats ? "*" : "", flag->name,
                  flag->value != NULL ? "=" : "");
    write_escaped(cli_flag_help(flag).text, "\\\"$`[]", out);
    if (flag->value == NULL) {
        (void)fputs("]\" \\\n", out);
        return;
    }
    (void)fputs("]:", out);
    write_escaped(flag->value, ":", out);
    if (cli_flag_choices(flag).text[0] != '\0') {
        (void)fprintf(out, ":(%s)\" \\\n", cli_flag_choices(flag).text);
    } else {
        (void)fprintf(out, ":%s\" \\\n", takes_path(flag) ? "_files" : " ");
    }
}

void write_zsh_completion(FILE *out) {
    (void)fputs("#compdef keyproof\n\nif ((CURRENT == 2)); then\n    local -a actions=(\n", out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        (void)fprintf(out, "        \"%s:", cli_command_names[command]);
        write_escaped(cli_command_summaries[command], "\\\"$`", out);
        (void)fputs("\"\n", out);
    }
    (void)fputs("    )\n    _describe command actions\n    return\nfi\n"
                "shift words\n((CURRENT--))\ncase $words[1] in\n",
                out);
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        (void)fprintf(out, "%s)\n    _arguments \\\n", cli_command_names[command]);
        for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
            if (cli_flag_suits(flag, command)) {
                write_zsh_flag(flag, out);
            }
        }
        (void)fprintf(out, "        '%s'\n    ;;\n",
                      command == CLI_TOKEN ? "1:action:(" TOKEN_ACTIONS ")" : "*:file:_files");
    }
    (void)fputs("esac\n", out);
}

static void end_fish_line(const char *description, FILE *out) {
    (void)fputs(" -d '", out);
    write_escaped(description, "\\'", out);
    (void)fputs("'\n", out);
}

static void write_fish_flag(const cli_flag *flag, cli_command command, FILE *out) {
    (void)fprintf(out, "complete -c keyproof -n '__fish_seen_subcommand_from %s' -l %s",
                  cli_command_names[command], flag->name + strlen("--"));
    if (flag->short_name != NULL) {
        (void)fprintf(out, " -s %s", flag->short_name + strlen("-"));
    }
    if (flag->value != NULL) {
        (void)fputs(takes_path(flag) ? " -r" : " -x", out);
    }
    if (cli_flag_choices(flag).text[0] != '\0') {
        (void)fprintf(out, " -a '%s'", cli_flag_choices(flag).text);
    }
    end_fish_line(cli_flag_help(flag).text, out);
}

void write_fish_completion(FILE *out) {
    for (cli_command command = CLI_CHECK; command < CLI_COMMAND_COUNT; command++) {
        (void)fprintf(out, "complete -c keyproof -n __fish_use_subcommand -f -a %s",
                      cli_command_names[command]);
        end_fish_line(cli_command_summaries[command], out);
        for (const cli_flag *flag = cli_flags; flag < cli_flags + FLAG_COUNT; flag++) {
            if (cli_flag_suits(flag, command)) {
                write_fish_flag(flag, command, out);
            }
        }
    }
    (void)fputs("complete -c keyproof -n '__fish_seen_subcommand_from token' -f -a '" TOKEN_ACTIONS
                "'\n",
                out);
}
