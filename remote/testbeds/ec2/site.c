#include "remote/testbeds/ec2/site.h"

#include <string.h>

#include "base/text.h"

bool ec2_subnet_find(struct ec2_api *api, const char *id, const char *zone, const struct node **subnet,
                     struct error *err)
{
    struct ec2_request request = {.action = "DescribeSubnets"};
    ec2_filter(api, &request, id ? "subnet-id" : "availability-zone", id ? id : zone);
    if (!id)
        ec2_filter(api, &request, "default-for-az", "true");
    const struct node *found;
    if (!ec2_list(api, &request, "subnetSet", &found, err))
        return false;
    *subnet = found->count ? found->items[0] : NULL;
    return true;
}

static bool find_subnet(struct ec2_site *site, struct ec2_api *api, const struct node *options, struct error *err)
{
    const char *id = node_text(options, "subnet", NULL), *zone = node_text(options, "zone", NULL);
    const struct node *subnet;
    if (!ec2_subnet_find(api, id, zone, &subnet, err))
        return false;
    if (!subnet && id)
        return error_input(err, "this account has no subnet '%s' in %s; check 'subnet' and 'region'", id, api->region);
    if (!subnet)
        return error_input(err, "this account has no default subnet in '%s'; check 'zone', or name a 'subnet'", zone);
    site->subnet = node_text(subnet, "subnetId", "");
    site->vpc = node_text(subnet, "vpcId", "");
    site->zone = node_text(subnet, "availabilityZone", NULL);
    site->zone_id = node_text(subnet, "availabilityZoneId", NULL);
    return true;
}

static bool lists(const struct node *set, const char *value)
{
    for (size_t i = 0; i < node_count(set); i++)
        if (text_equal(set->items[i]->text, value))
            return true;
    return false;
}

static bool find_architecture(struct ec2_api *api, const char *type, const char **architecture, struct error *err)
{
    struct ec2_request request = {.action = "DescribeInstanceTypes", .as_good = "InvalidInstanceType"};
    ec2_set(api, &request, "InstanceType.1", type);
    const struct node *found;
    if (!ec2_list(api, &request, "instanceTypeSet", &found, err))
        return false;
    if (found->count == 0)
        return error_input(err, "%s has no instance type '%s'; check its spelling", api->region, type);
    const struct node *about = found->items[0];
    if (!lists(node_get(node_get(about, "placementGroupInfo"), "supportedStrategies"), "cluster"))
        return error_input(err, "%s cannot be in a cluster placement group; choose a type such as c7i.xlarge", type);
    bool arm = lists(node_get(node_get(about, "processorInfo"), "supportedArchitectures"), "arm64");
    *architecture = arm ? "arm64" : "x86_64";
    return true;
}

/* EC2 lists them in no order. Its dates sort as text. */
static const struct node *newest(const struct node *images)
{
    const struct node *best = NULL;
    for (size_t i = 0; i < images->count; i++)
        if (!best || strcmp(node_text(images->items[i], "creationDate", ""), node_text(best, "creationDate", "")) > 0)
            best = images->items[i];
    return best;
}

static bool find_machine(struct ec2_machine *machine, struct ec2_api *api, const char *type, const struct node *image,
                         struct error *err)
{
    const char *architecture, *name = node_text(image, "name", NULL);
    if (!find_architecture(api, type, &architecture, err))
        return false;
    struct ec2_request request = {.action = "DescribeImages", .as_good = "InvalidAMIID.NotFound"};
    ec2_set(api, &request, name ? "Owner.1" : "ImageId.1", node_text(image, "owner", image->text));
    if (name)
        ec2_filter(api, &request, "name", name);
    ec2_filter(api, &request, "architecture", architecture);
    ec2_filter(api, &request, "state", "available");
    const struct node *found;
    if (!ec2_list(api, &request, "imagesSet", &found, err))
        return false;
    *machine = (struct ec2_machine){type, newest(found)};
    return machine->image || error_input(err, "%s has no image '%s' for %s, which %s needs; check 'image'", api->region,
                                         name ? name : image->text, architecture, type);
}

/* A name may match other images by the time that a run is resumed, even ones with another kernel. */
static const struct node *image_for(const char *fact, const struct node *options, const struct testbed_request *request,
                                    struct arena *arena)
{
    const struct node *image = node_get(options, "image");
    const char *past =
        image->type == NODE_MAP && request->past_fact ? request->past_fact(request->context, fact) : NULL;
    return past ? node_scalar(arena, past, image->place) : image;
}

bool ec2_site_find(struct ec2_site *site, struct ec2_api *api, const struct node *options,
                   const struct ec2_order *order, const struct testbed_request *request, struct error *err)
{
    if (!find_subnet(site, api, options, err) ||
        !find_machine(&site->server, api, order->server_type, image_for("server_image", options, request, api->arena),
                      err))
        return false;
    site->client = site->server;
    return text_equal(order->client_type, order->server_type) ||
           find_machine(&site->client, api, order->client_type, image_for("client_image", options, request, api->arena),
                        err);
}
