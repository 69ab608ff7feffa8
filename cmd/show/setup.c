#include "base/text.h"
#include "cmd/show/show.h"

static void add_host_columns(struct table *table)
{
    table_column(table, TABLE_TEXT, "testbed", NULL);
    table_column(table, TABLE_TEXT, "host", NULL);
    table_column(table, TABLE_TEXT, NULL, "Host");
}

static const char *host_title(struct arena *arena, const char *testbed, const char *host)
{
    return arena_printf(arena, "%s%s%s", testbed, *testbed && *host ? ": " : "", host);
}

static void add_host_cells(struct table *table, const char *testbed, const char *host)
{
    table_text(table, testbed);
    table_text(table, host);
    table_text(table, host_title(table->arena, testbed, host));
}

static void list_facts(struct table *table, const struct store_fact *facts, size_t count)
{
    add_host_columns(table);
    table_column(table, TABLE_TEXT, "name", NULL);
    table_column(table, TABLE_TEXT, "value", NULL);
    for (const struct store_fact *fact = facts; fact < facts + count; fact++) {
        add_host_cells(table, fact->testbed, fact->host);
        table_text(table, fact->name);
        table_text(table, fact->value);
    }
}

/* Hosts are mostly alike, so people get a line for each value of a fact, with the hosts that have it. */
static void group_facts(struct table *table, const struct store_fact *facts, size_t count)
{
    bool *listed = ARENA_NEW(table->arena, bool, count);
    table_column(table, TABLE_TEXT, NULL, "Fact");
    table_column(table, TABLE_PROSE, NULL, "Of");
    table_column(table, TABLE_PROSE, NULL, "Value");
    for (size_t first = 0; first < count; first++) {
        if (listed[first])
            continue;
        struct buffer hosts = {0};
        for (size_t i = first; i < count; i++) {
            if (!text_equal(facts[i].name, facts[first].name) || !text_equal(facts[i].value, facts[first].value))
                continue;
            buffer_printf(&hosts, "%s%s", i > first ? ", " : "",
                          host_title(table->arena, facts[i].testbed, facts[i].host));
            listed[i] = true;
        }
        table_text(table, facts[first].name);
        table_text(table, buffer_finish(&hosts, table->arena));
        table_text(table, facts[first].value);
    }
}

static bool show_facts(struct show *show, struct error *err)
{
    struct store_fact *facts;
    size_t count;
    if (!store_get_facts(show->store, show->run.id, show->arena, &facts, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Hosts"};
    if (show->listing.json)
        list_facts(&table, facts, count);
    else
        group_facts(&table, facts, count);
    listing_table(&show->listing, "facts", &table);
    return true;
}

static bool show_builds(struct show *show, struct error *err)
{
    struct store_build *builds;
    size_t count;
    if (!store_get_builds(show->store, show->run.id, show->arena, &builds, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Builds"};
    add_host_columns(&table);
    table_column(&table, TABLE_TEXT, "role", "Of");
    table_column(&table, TABLE_PROSE, "compiler", "Compiler");
    table_column(&table, TABLE_PROSE, "flags", "Flags");
    table_column(&table, TABLE_TEXT, "hash", NULL);
    table_column(&table, TABLE_TEXT, "cause", NULL);
    table_column(&table, TABLE_PROSE, NULL, "Result");
    for (const struct store_build *build = builds; build < builds + count; build++) {
        add_host_cells(&table, build->testbed, build->host);
        const char *texts[] = {build->role, build->compiler, build->flags, build->hash, build->cause};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            table_text(&table, texts[i]);
        if (build->cause) {
            table_text(&table, build->cause)->tone = TABLE_BAD;
            table_note(&table, "Add --logs to see what the builds printed.");
        } else {
            table_printf(&table, "%.12s", build->hash ? build->hash : "built");
        }
    }
    listing_table(&show->listing, "builds", &table);
    return true;
}

static bool show_sources(struct show *show, struct error *err)
{
    struct store_source *sources;
    size_t count;
    if (!store_get_sources(show->store, show->run.id, show->arena, &sources, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Sources"};
    table_column(&table, TABLE_TEXT, "kind", NULL);
    table_column(&table, TABLE_PROSE, "name", "Of");
    table_column(&table, TABLE_PROSE, "ref", "Ref");
    table_column(&table, TABLE_TEXT, "id", "Commit or digest");
    table_column(&table, TABLE_PROSE, "subject", "Subject");
    for (size_t i = 0; i < count; i++) {
        const char *texts[] = {sources[i].kind, sources[i].name, sources[i].ref, sources[i].id, sources[i].subject};
        for (size_t t = 0; t < COUNT_OF(texts); t++)
            table_text(&table, texts[t]);
    }
    listing_table(&show->listing, "sources", &table);
    return true;
}

static bool show_asides(struct show *show, struct error *err)
{
    struct store_aside *asides;
    size_t count;
    if (!store_get_asides(show->store, show->run.id, show->arena, &asides, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Set aside"};
    table_column(&table, TABLE_NUMBER, "trial", "Trial");
    table_column(&table, TABLE_PROSE, "reason", "Reason");
    for (size_t i = 0; i < count; i++) {
        listing_id(&table, asides[i].trial);
        table_text(&table, asides[i].reason);
    }
    listing_table(&show->listing, "trials_set_aside", &table);
    return true;
}

static bool show_warnings(struct show *show, struct error *err)
{
    struct store_note *notes;
    struct store_flag_total *flags;
    size_t note_count, flag_count;
    if (!store_get_notes(show->store, show->run.id, show->arena, &notes, &note_count, err) ||
        !store_get_flags(show->store, show->run.id, show->arena, &flags, &flag_count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Flagged trials"};
    table_column(&table, TABLE_TEXT, "flag", "Flag");
    table_column(&table, TABLE_NUMBER, "trials", "Trials");
    table_column(&table, TABLE_PROSE, "detail", "For example");
    for (size_t i = 0; i < flag_count; i++) {
        table_text(&table, flags[i].flag.name);
        table_count(&table, (int64_t)flags[i].count);
        table_text(&table, flags[i].flag.detail);
    }
    listing_table(&show->listing, "flags", &table);

    table = (struct table){.arena = show->arena};
    table_column(&table, TABLE_PROSE, "text", "Notes");
    for (size_t i = 0; i < note_count; i++)
        table_text(&table, notes[i].text);
    listing_table(&show->listing, "notes", &table);
    return true;
}

bool show_setup(struct show *show, struct error *err)
{
    return show_sources(show, err) && show_asides(show, err) && show_facts(show, err) && show_builds(show, err) &&
           show_warnings(show, err);
}
