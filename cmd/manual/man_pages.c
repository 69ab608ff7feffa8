/* perfexp(1) and perfexp-matrix(5), in roff. */
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "cmd/manual/manual.h"

/* Text stays text: no line becomes a request, and dashes and quotes can be pasted into a shell. */
static void put_text(FILE *out, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", out);
        if (byte < COUNT_OF(escapes) && escapes[byte])
            fputs(escapes[byte], out);
        else
            fputc(byte, out);
    }
}

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_text(out, text);
    fputs(after, out);
}

/* Paragraphs are parted by an empty line, and other line ends are kept. */
static void put_paragraphs(FILE *out, const char *text, struct arena *arena)
{
    for (const char *joint = ".PP\n"; *text; text += strspn(text, "\n")) {
        size_t length = strcspn(text, "\n");
        put_line(out, joint, arena_copy(arena, text, length), "\n");
        text += length;
        joint = text_starts(text, "\n\n") ? ".PP\n" : ".br\n";
    }
}

static void put_head(FILE *out, const char *name, int section, const char *summary)
{
    fprintf(out, ".TH %s %d \"\" \"perfexp " PERFEXP_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", name, section);
    put_line(out, "", name, " \\- ");
    put_line(out, "", summary, "\n");
}

struct term {
    const char *name, *meaning;
};

static void put_terms(FILE *out, const char *heading, const struct term *terms, size_t count)
{
    fprintf(out, ".SH %s\n", heading);
    for (size_t i = 0; i < count; i++) {
        put_line(out, ".TP\n\\fB", terms[i].name, "\\fR\n");
        put_line(out, "", terms[i].meaning, "\n");
    }
}

static void put_flag(FILE *out, const struct flag *flag, struct arena *arena)
{
    fputs(".TP\n", out);
    if (flag->letter)
        fprintf(out, "\\fB\\-%c\\fR, ", flag->letter);
    put_line(out, "\\fB\\-\\-", flag->name, "\\fR");
    if (flag->value)
        put_line(out, " \\fI", flag->value, "\\fR");
    put_line(out, "\n", flag->help, "\n");
    if (flag->choices && !flag->takes_others)
        put_line(out, "One of: ", choices_join(arena, flag->choices, ", "), ".\n");
    if (flag->repeatable)
        fputs("May be repeated.\n", out);
}

static const struct term exit_statuses[] = {
    {"0", "Done."},
    {"1", "The work failed, or a trial did."},
    {"2", "Bad usage or input."},
    {"3", "A gate failed."},
    {"130", "Interrupted."},
};

static const struct term controller_variables[] = {
    {"NO_COLOR", "If it is not empty, there is no colour and no redrawing."},
    {"SSH_AUTH_SOCK", "The SSH agent."},
    {"XDG_CACHE_HOME",
     "Its folder perfexp holds downloads, the lab's builds and the guests' image (default: ~/.cache)."},
};

void manual_write_commands(FILE *out, const struct manual *manual)
{
    put_head(out, "perfexp", 1, "measure what tunings and builds are worth, alone and together");
    fputs(".SH SYNOPSIS\n\\fBperfexp\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR] [\\fIFLAGS\\fR]\n"
          ".br\n\\fBperfexp \\-\\-version\\fR\n.SH DESCRIPTION\n"
          "perfexp runs the combinations of a matrix on real hosts, proves that each setting was in force, and says\n"
          "what each change is worth, which changes interact, and in which order to make them.\n"
          "Results go to standard output, and progress and warnings to standard error.\n"
          "Every command takes \\fB\\-\\-help\\fR.\n.SH COMMANDS\n",
          out);
    for (size_t i = 0; i < manual->command_count; i++) {
        const struct manual_entry *entry = &manual->commands[i];
        const struct command *command = entry->command;
        put_line(out, ".SS \"", text_trim(arena_printf(manual->arena, "%s %s", command->name, command->operands)),
                 "\"\n");
        put_line(out, "", command->summary, ".\n");
        put_paragraphs(out, command->description, manual->arena);
        for (size_t flag = 0; flag + 1 < entry->flag_count; flag++)
            put_flag(out, entry->flags[flag], manual->arena);
    }
    put_terms(out, "EXIT STATUS", exit_statuses, COUNT_OF(exit_statuses));
    put_terms(out, "ENVIRONMENT", controller_variables, COUNT_OF(controller_variables));
    fputs(".SH SEE ALSO\n.BR perfexp\\-matrix (5),\n.BR ssh_config (5)\n", out);
}

/* Rows that were already listed, so that those which several keys share stand once. */
struct listed {
    const struct schema *rows;
    const char *path;
};

struct key_list {
    FILE *out;
    const struct manual *manual;
    struct listed *listed;
    size_t listed_count;
};

static void put_keys(struct key_list *list, const struct schema *row, const char *path);

/* Whether ROW is a section, met again as part of a patch. */
static bool repeats_section(const struct manual *manual, const struct schema *row)
{
    const struct schema *section = schema_find(manual->matrix->rows, row->name);
    return section && section != row && (row->base_only || (section->help == row->help && section->rows == row->rows));
}

static void put_key(struct key_list *list, const struct schema *row, const char *path)
{
    put_line(list->out, ".TP\n\\fB", path, "\\fR: ");
    put_line(list->out, "", schema_describe(row, list->manual->arena), "\n");
    if (row->help)
        put_line(list->out, "", row->help, "\n");
    if (row->fallback)
        put_line(list->out, "Default: ", row->fallback, ".\n");
    if (row->required)
        fputs("Required.\n", list->out);
    put_keys(list, row, path);
}

static void put_map_keys(struct key_list *list, const struct schema *rows, const char *path)
{
    struct arena *arena = list->manual->arena;
    for (size_t i = 0; i < list->listed_count; i++) {
        if (list->listed[i].rows == rows) {
            if (!text_starts(path, list->listed[i].path)) /* else it is another form of the same key */
                put_line(list->out, "For its keys, see \\fB", list->listed[i].path, "\\fR.\n");
            return;
        }
    }
    *ARENA_PUSH(arena, list->listed, list->listed_count) = (struct listed){rows, path};
    for (const struct schema *row = rows; row->type != SCHEMA_END; row++)
        if (!repeats_section(list->manual, row))
            put_key(list, row, *path ? arena_printf(arena, "%s.%s", path, row->name) : row->name);
}

static void put_keys(struct key_list *list, const struct schema *row, const char *path)
{
    struct arena *arena = list->manual->arena;
    if (row->type == SCHEMA_MAP)
        put_map_keys(list, row->rows, path);
    if (row->each)
        put_keys(list, row->each, arena_printf(arena, "%s%s", path, row->type == SCHEMA_LIST ? "[]" : ".NAME"));
    for (size_t i = 0; row->type == SCHEMA_EITHER && row->rows[i].type != SCHEMA_END; i++)
        put_keys(list, &row->rows[i], path);
}

static const char matrix_description[] =
    "A matrix is a YAML file with a base configuration and factors. Each level of a factor is a patch with the same "
    "sections as the base, and a cell is one level of every factor. 'perfexp init' writes a matrix to start from, and "
    "'perfexp plan' reports all of its mistakes.\n\n"
    "A factor that holds sections itself is a switch, with the levels off (the base) and on (its patch). Otherwise it "
    "has 'levels', or sweeps one key with 'set' and 'values'.\n\n"
    "In a patch, mappings merge by key, lists append, and a scalar replaces the base's. '!replace VALUE' replaces a "
    "list or a mapping, and '!unset' removes a key. Two factors that set one thing differently in a planned cell are "
    "an "
    "error, unless one of them 'overrides' the other.\n\n"
    "A scalar is text until its key gives it a type. Anchors and << work, and top-level keys that start with a dot "
    "only "
    "hold anchors. Paths are relative to the file that holds them. Commands are POSIX shell, and values reach them as "
    "variables.";

static const struct term command_variables[] = {
    {"PORT, SERVER_ADDR", "Where the server listens."},
    {"BUILD_DIR, FILES_DIR", "The folders of the build and of the cell's files."},
    {"TRIAL_DIR", "The working folder, which is empty when a trial starts."},
    {"ROUND", "The round, from 1."},
    {"FACTOR_<NAME>", "The level of each factor. NAME is in upper case, with _ for each dash."},
};

void manual_write_matrix(FILE *out, const struct manual *manual)
{
    put_head(out, "perfexp-matrix", 5, "the file that describes an experiment");
    fputs(".SH DESCRIPTION\n", out);
    put_paragraphs(out, matrix_description, manual->arena);
    fputs(".SH KEYS\nNAME stands for a name of your choice, and [] for an item of a list.\n", out);
    put_keys(&(struct key_list){.out = out, .manual = manual}, manual->matrix, "");
    put_terms(out, "VARIABLES", command_variables, COUNT_OF(command_variables));
    fputs(".SH SEE ALSO\n.BR perfexp (1)\n", out);
}
