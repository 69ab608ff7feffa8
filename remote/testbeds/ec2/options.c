#include "remote/testbeds/ec2/options.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "remote/testbeds/ec2/ec2.h"
#include "remote/testbeds/kind.h"

enum {
    HOUR_S = 3600,
    UNPLANNED_LIFETIME_S = 4 * HOUR_S,
};

bool ec2_is_region(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");
    return !text[length] && strchr(text, '-') && text[length - 1] >= '0' && text[length - 1] <= '9';
}

static void check_region(const struct node *node, struct problems *problems)
{
    if (!ec2_is_region(node->text))
        problems_add(problems, node->place, "'%s' is not a region; write one such as us-east-1", node->text);
}

static void check_range(const struct node *node, struct problems *problems)
{
    const char *slash = strchr(node->text, '/');
    struct in_addr address;
    int64_t bits;
    if (!slash || !units_parse_integer(slash + 1, &bits) || bits < 0 || bits > 32 ||
        inet_pton(AF_INET, arena_copy(problems->arena, node->text, (size_t)(slash - node->text)), &address) != 1)
        problems_add(problems, node->place,
                     "'%s' is not a range of IPv4 addresses; write this machine's public address, as in 203.0.113.7/32",
                     node->text);
}

/* An empty value would drop out of a request, and a wildcard would widen it. */
static void check_name(const struct node *node, struct problems *problems)
{
    if (!*node->text || strpbrk(node->text, " \t\n*?"))
        problems_add(problems, node->place, "'%s' is not a name; write one word, with no wildcard", node->text);
}

static const struct schema image_rows[] = {
    {"owner", SCHEMA_TEXT, "The account that publishes it, or amazon or self.", .required = true, .check = check_name},
    {"name", SCHEMA_TEXT, "Its name, in which * stands for any text. The newest match is taken.", .required = true},
    {0},
};

static const struct schema image_forms[] = {
    {.type = SCHEMA_TEXT, .check = check_name},
    {.type = SCHEMA_MAP, .rows = image_rows},
    {0},
};

const struct schema ec2_rows[] = {
    {"region", SCHEMA_TEXT, "The region, such as us-east-1.", .required = true, .check = check_region},
    {"zone", SCHEMA_TEXT, "The zone, whose default subnet is used.", .check = check_name},
    {"subnet", SCHEMA_TEXT, "The id of a public subnet, in place of a zone.", .check = check_name},
    {"server_type", SCHEMA_TEXT, "The instance type of the server, and of each service.", .required = true,
     .check = check_name},
    {"client_type", SCHEMA_TEXT, "The clients' instance type; by default the server's.", .check = check_name},
    {"image", SCHEMA_EITHER, "An image with cloud-init and systemd: its id, or its owner and name.",
     .rows = image_forms, .required = true},
    {"user", SCHEMA_TEXT, "The image's login, such as admin, ubuntu or ec2-user.", .required = true,
     .check = check_name},
    {"ssh_from", SCHEMA_TEXT, "The addresses from which SSH is let in, such as 203.0.113.7/32.", .required = true,
     .check = check_range},
    {"clients", SCHEMA_INTEGER, "How many instances send the load.", "1", .min = 1, .max = 32},
    {"count", SCHEMA_INTEGER, "How many such sets of instances share the rounds.", "1", .min = 1, .max = 64},
    {"disk_gb", SCHEMA_INTEGER, "The size of each root disk, in GiB; by default the image's.", .min = 1, .max = 16384},
    {"lifetime", SCHEMA_DURATION,
     "When the instances end themselves, whatever happens; by default twice the planned time and an hour, or 4h.",
     .min = 600, .max = 30 * 24 * HOUR_S},
    {"profile", SCHEMA_TEXT, "The AWS profile whose keys are used; by default the environment's.", .check = check_name},
    {0},
};

void ec2_options_check(const struct node *options, struct problems *problems)
{
    const struct node *zone = node_get(options, "zone"), *subnet = node_get(options, "subnet");
    const char *region = node_text(options, "region", "");
    if (!zone && !subnet)
        problems_add(problems, options->place, "'ec2' does not say where to launch; give it 'zone' or 'subnet'");
    else if (zone && subnet)
        problems_add(problems, subnet->key_place, "a subnet fixes the zone; keep one of 'zone' and 'subnet'");
    else if (zone && zone->text && !text_starts(zone->text, region))
        problems_add(problems, zone->place, "'%s' is not a zone of %s; write one such as %sa", zone->text, region,
                     region);
}

struct ec2_order ec2_order(const struct node *options, size_t services, double planned_s)
{
    const char *server_type = node_text(options, "server_type", NULL);
    double usual_s = isnan(planned_s) ? UNPLANNED_LIFETIME_S : 60 * ceil(2 * planned_s / 60) + HOUR_S;
    return (struct ec2_order){
        .region = node_text(options, "region", NULL),
        .server_type = server_type,
        .client_type = node_text(options, "client_type", server_type),
        .services = services,
        .clients = (size_t)node_integer(options, "clients", 1),
        .lifetime_s = node_seconds(options, "lifetime", usual_s),
    };
}
