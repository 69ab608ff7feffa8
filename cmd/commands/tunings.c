#include "base/text.h"
#include "cmd/command.h"
#include "cmd/terminal.h"
#include "remote/tunings/kind.h"

struct key {
    const char *name, *takes, *help, *fallback;
};

struct keys {
    struct key *items;
    size_t count;
};

/* Lists the keys below ROW, with NAME for those that the user chooses. */
static void gather_keys(struct keys *keys, const struct schema *row, const char *prefix, struct arena *arena)
{
    if (row->type == SCHEMA_NAMED && row->each->type == SCHEMA_MAP) {
        gather_keys(keys, row->each, arena_printf(arena, "%sNAME.", prefix), arena);
    } else if (row->type == SCHEMA_NAMED) {
        struct key key = {arena_printf(arena, "%sNAME", prefix), schema_describe(row->each, arena), row->each->help,
                          NULL};
        *ARENA_PUSH(arena, keys->items, keys->count) = key;
    }
    for (const struct schema *each = row->rows; row->type == SCHEMA_MAP && each->type != SCHEMA_END; each++) {
        bool named = each->type == SCHEMA_NAMED;
        struct key key = {arena_printf(arena, "%s%s%s", prefix, each->name, named ? ".NAME" : ""),
                          schema_describe(named ? each->each : each, arena), each->help, each->fallback};
        *ARENA_PUSH(arena, keys->items, keys->count) = key;
    }
}

static struct keys keys_of(const struct tuning_kind *kind, struct arena *arena)
{
    struct keys keys = {0};
    gather_keys(&keys, &kind->row, "", arena);
    return keys;
}

static json_t *kind_json(const struct tuning_kind *kind, struct arena *arena)
{
    struct keys keys = keys_of(kind, arena);
    json_t *list = json_array();
    for (const struct key *key = keys.items; key < keys.items + keys.count; key++)
        json_array_append_new(list, json_pack("{ss ss ss? ss?}", "key", key->name, "takes", key->takes, "about",
                                              key->help, "default", key->fallback));
    return json_pack("{ss ss ss ss ss so ss}", "kind", kind->row.name, "about", kind->row.help, "scope", kind->scope,
                     "needs", kind->needs, "risk", kind->risk, "keys", list, "example", kind->example);
}

static void print_example(const struct tuning_kind *kind, const char *indent, struct arena *arena)
{
    for (char **line = text_split(arena, kind->example, "\n", NULL); *line; line++)
        printf("%s%s\n", indent, *line);
}

static void print_kind(const struct tuning_kind *kind, struct arena *arena)
{
    printf("%s: %s\n\n  Scope  %s\n  Needs  %s\n  Risk   %s\n\nKeys\n", kind->row.name, kind->row.help, kind->scope,
           kind->needs, kind->risk);
    struct keys keys = keys_of(kind, arena);
    for (const struct key *key = keys.items; key < keys.items + keys.count; key++) {
        printf("  %s: %s\n      %s\n", key->name, key->takes, key->help);
        if (key->fallback)
            printf("      By default, %s.\n", key->fallback);
    }
    puts("\nExample\n  tune:");
    print_example(kind, "    ", arena);
}

static void print_list(struct arena *arena)
{
    puts("The kinds of `tune` and `tune_client`, in the order in which they are applied.");
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        const struct tuning_kind *kind = tuning_kinds[i];
        struct keys keys = keys_of(kind, arena);
        printf("\n%-14s%s\n%14sScope: %s. Risk: %s.\n%14sKeys:", kind->row.name, kind->row.help, "", kind->scope,
               kind->risk, "");
        for (size_t j = 0; j < keys.count; j++)
            printf("%s %s", j ? "," : "", keys.items[j].name);
        putchar('\n');
        print_example(kind, arena_printf(arena, "%16s", ""), arena);
    }
    puts("\n`perfexp tunings KIND` explains a kind's keys.");
}

static bool describe(struct invocation *call, const char *name, struct error *err)
{
    struct spelling spelling = {.typed = name};
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++) {
        const struct tuning_kind *kind = tuning_kinds[i];
        spelling_offer(&spelling, kind->row.name);
        if (!text_equal(kind->row.name, name))
            continue;
        if (flag_json(call))
            return terminal_json(kind_json(kind, call->arena), err);
        print_kind(kind, call->arena);
        return true;
    }
    return error_input(err, "there is no kind of tuning '%s'%s", name,
                       spelling.best ? spelling_hint(&spelling, call->arena) : "; `perfexp tunings` lists them");
}

static bool run(struct invocation *call, struct error *err)
{
    if (call->operand_count)
        return describe(call, call->operands[0], err);
    if (!flag_json(call)) {
        print_list(call->arena);
        return true;
    }
    json_t *kinds = json_array();
    for (size_t i = 0; i < TUNING_KIND_COUNT; i++)
        json_array_append_new(kinds, kind_json(tuning_kinds[i], call->arena));
    return terminal_json(json_pack("{so}", "kinds", kinds), err);
}

const struct command tunings_command = {
    .name = "tunings",
    .operands = "[KIND]",
    .most = 1,
    .summary = "List the kinds of tuning, or explain one",
    .description =
        "Lists what `tune` and `tune_client` can set: each kind with its keys, how far it reaches, its risk and "
        "an example.",
    .flags = {format_flags},
    .run = run,
};
