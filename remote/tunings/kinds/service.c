#include "base/text.h"
#include "remote/tunings/kind.h"

static const char *const protectors[] = {
    "auditd*",   "firewalld*", "ufw*",       "nftables*", "ip*tables*", "netfilter-persistent*",
    "apparmor*", "fail2ban*",  "fapolicyd*", NULL};

static void expand(struct recipe *recipe, const struct node *node)
{
    for (size_t i = 0; i < node->count; i++) {
        const struct node *item = node->items[i];
        if (!recipe_check_name(recipe, item, "._-@:\\", "a systemd unit"))
            continue;
        bool stop = text_equal(item->text, "stopped");
        const char *name = recipe_add(recipe, (struct setting){.node = item,
                                                               .name = item->key,
                                                               .cure = "`systemctl status` on the host tells why",
                                                               .host_wide = true,
                                                               .insecure = stop && name_among(item->key, protectors),
                                                               .cuts_ssh = true});
        if (!stop && text_equal(item->key, "irqbalance"))
            recipe_needs(recipe, "irqbalance");
        recipe_call(recipe, "service", name, item->key, item->text, NULL);
        const char *unit = shell_quote(recipe->arena, item->key);
        /* The mask lasts until the next boot. Red Hat's auditd needs its init script, and the unit may not exist. */
        if (stop)
            buffer_printf(&recipe->plain,
                          "systemctl -q mask --runtime %s\n"
                          "systemctl stop %s || ! systemctl -q is-active %s || service %s stop\n",
                          unit, unit, unit, unit);
        else
            buffer_printf(&recipe->plain, "systemctl -q unmask --runtime %s\nsystemctl start %s\n", unit, unit);
    }
}

static const char *const states[] = {"running", "stopped", NULL};
static const struct schema state = {.type = SCHEMA_CHOICE, .choices = states, .help = "The unit's state."};

const struct tuning_kind service_kind = {
    .row = {.name = "service",
            .type = SCHEMA_NAMED,
            .each = &state,
            .help = "systemd units, by name: started or stopped, never disabled."},
    .scope = "host",
    .needs = "systemd; `allow: [insecure]` to stop auditd or a firewall",
    .risk = "can cut SSH",
    .example = "service: {irqbalance: stopped}",
    .library = "remote/tunings/kinds/service.sh",
    .resets_all = true,
    .expand = expand,
};
