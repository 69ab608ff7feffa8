#include "remote/testbeds/ec2/ec2.h"
#include "base/text.h"
#include "cmd/command.h"
#include "cmd/listing.h"
#include "cmd/terminal.h"

static const char *const uses[] = {
    [EC2_IN_USE] = "in use", [EC2_KEPT] = "kept", [EC2_LEFT] = "left behind", [EC2_FOREIGN] = "not ours"};

static const struct flag flags[] = {
    {.name = "region", .value = "REGION", .help = "Only this region, and there also launches with no record here."},
    {.name = "profile", .value = "NAME", .help = "Use this AWS profile, in place of the one that each launch used."},
    {0},
};

/* The recorded launches that --region leaves, each with the profile to use. */
static bool find_recorded(const struct invocation *call, struct ec2_launches *launches, struct error *err)
{
    struct ec2_launches all = {0};
    if (!ec2_recorded(&all, call->arena, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        struct ec2_launch launch = all.items[i];
        launch.profile = flag_value(call, "profile", launch.profile);
        if (text_equal(launch.region, flag_value(call, "region", launch.region)))
            *ARENA_PUSH(call->arena, launches->items, launches->count) = launch;
    }
    return true;
}

static bool search_region(const struct invocation *call, struct ec2_launches *launches, struct error *err)
{
    return !flag_given(call, "region") || ec2_discover(launches, flag_value(call, "region", NULL),
                                                       flag_value(call, "profile", NULL), call->arena, err);
}

static bool is_named(const struct invocation *call, const struct ec2_launch *launch)
{
    for (size_t i = 1; i < call->operand_count; i++)
        if (text_equal(call->operands[i], launch->id))
            return true;
    return false;
}

static bool check_names(const struct invocation *call, const struct ec2_launches *launches, struct error *err)
{
    for (size_t i = 1; i < call->operand_count; i++) {
        bool known = false;
        for (size_t j = 0; j < launches->count; j++)
            known |= text_equal(call->operands[i], launches->items[j].id);
        if (!known)
            return error_input(err,
                               "there is no launch '%s'; see 'perfexp ec2 list', and give --region for one that "
                               "was made elsewhere",
                               call->operands[i]);
    }
    return true;
}

static void add_row(struct table *table, const struct ec2_launch *launch, const struct ec2_resource *resource)
{
    table_text(table, launch->id);
    table_text(table, launch->region);
    table_text(table, uses[launch->use]);
    listing_time(table, launch->deadline_s);
    table_text(table, resource->kind);
    table_text(table, resource->id);
    table_text(table, resource->instance_type);
    table_text(table, resource->state);
}

static struct table resource_table(const struct ec2_launches *launches, struct arena *arena)
{
    static const char *const columns[][2] = {{"launch", "Launch"},      {"region", "Region"}, {"use", "Use"},
                                             {"deadline", "Deadline"},  {"kind", "Kind"},     {"id", "Id"},
                                             {"instance_type", "Type"}, {"state", "State"}};
    struct table table = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&table, TABLE_TEXT, columns[i][0], columns[i][1]);
    for (size_t i = 0; i < launches->count; i++) {
        const struct ec2_launch *launch = &launches->items[i];
        for (size_t j = 0; j < launch->resource_count; j++)
            add_row(&table, launch, &launch->resources[j]);
        if (launch->resource_count == 0)
            add_row(&table, launch, &(struct ec2_resource){.kind = "record"});
    }
    return table;
}

static bool list(const struct invocation *call, struct ec2_launches *launches, struct error *err)
{
    if (call->operand_count > 1)
        return error_input(err, "'ec2 list' takes no launch; it lists them all");
    /* A launch that has resources was found by the search for an earlier one. */
    for (size_t i = 0, recorded = launches->count; i < recorded; i++) {
        struct ec2_launch launch = launches->items[i];
        if (launch.resource_count == 0 && !ec2_discover(launches, launch.region, launch.profile, call->arena, err))
            return false;
    }
    if (!search_region(call, launches, err))
        return false;
    if (launches->count == 0)
        terminal_note("%s", flag_given(call, "region") ? "perfexp has nothing in that region."
                                                       : "No launch is recorded here; --region asks EC2 all the same.");
    struct table table = resource_table(launches, call->arena);
    struct listing listing = listing_begin(call->arena, flag_json(call));
    listing_table(&listing, "resources", &table);
    return listing_end(&listing, true, err);
}

/* One that fails does not keep the others from being removed. */
static bool down(const struct invocation *call, struct ec2_launches *launches, struct error *err)
{
    if (!search_region(call, launches, err) || !check_names(call, launches, err))
        return false;
    struct table table = {.arena = call->arena};
    table_column(&table, TABLE_TEXT, "launch", "Launch");
    table_column(&table, TABLE_TEXT, "region", "Region");
    table_column(&table, TABLE_TEXT, "outcome", "Outcome");
    size_t failures = 0;
    for (size_t i = 0; i < launches->count; i++) {
        const struct ec2_launch *launch = &launches->items[i];
        if (call->operand_count > 1 && !is_named(call, launch))
            continue;
        bool spared = !is_named(call, launch) && (launch->use == EC2_IN_USE || launch->use == EC2_FOREIGN);
        if (!spared)
            terminal_note("Removing the launch %s in %s", launch->id, launch->region);
        bool failed = !spared && !ec2_remove(launch, err);
        if (failed)
            terminal_warn("%s", err->message);
        failures += failed;
        table_text(&table, launch->id);
        table_text(&table, launch->region);
        table_text(&table, spared ? uses[launch->use] : failed ? "failed" : "removed");
    }
    if (table.cell_count == 0)
        terminal_note("There is nothing to remove.");
    struct listing listing = listing_begin(call->arena, flag_json(call));
    listing_table(&listing, "launches", &table);
    return listing_end(&listing, true, err) &&
           (failures == 0 || error_set(err, "%zu of the launches could not be removed", failures));
}

static bool run(struct invocation *call, struct error *err)
{
    const char *verb = call->operands[0];
    if (!text_equal(verb, "list") && !text_equal(verb, "down"))
        return error_input(err, "'ec2' cannot '%s'; give list or down", verb);
    struct ec2_launches launches = {0};
    return find_recorded(call, &launches, err) && (text_equal(verb, "list") ? list : down)(call, &launches, err);
}

const struct command ec2_command = {
    .name = "ec2",
    .operands = "list|down [LAUNCH...]",
    .least = 1,
    .most = SIZE_MAX,
    .summary = "List or remove what perfexp has launched on EC2",
    .description =
        "'list' shows the instances, key pairs and groups of each launch, in the regions where this machine has "
        "recorded one. 'down' removes those that were kept or left behind, and waits until they are gone.\n\n"
        "Nothing without perfexp's tags is touched, nor a launch that a live perfexp here is using. One that another "
        "user or machine made is removed only if it is named, with --region.",
    .flags = {flags, format_flags},
    .run = run,
};
