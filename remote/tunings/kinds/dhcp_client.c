#include "base/text.h"
#include "remote/tunings/kind.h"

static const char STOP_SCRIPT[] =
    "# At a boot, the client must first have got the address.\n"
    "waits=0\n"
    "until [ -n \"$(ip -o -4 addr show dev \"$dev\")\" ]; do\n"
    "    [ $((waits += 1)) -le 60 ] || { echo \"$dev has no address, so its DHCP client stays\" >&2 && exit 1; }\n"
    "    sleep 1\n"
    "done\n"
    "# Safe only where the address is fixed. Its lifetime comes first, or it would vanish with its lease.\n"
    "for address in $(ip -o -4 addr show dev \"$dev\" dynamic | awk '{print $4}'); do\n"
    "    ip addr change \"$address\" dev \"$dev\" valid_lft forever preferred_lft forever\n"
    "done\n"
    "for pid in $(ss -Hp --packet | grep \"[*]:$dev .*dhclient\" | sed 's/.*pid=\\([0-9]*\\).*/\\1/'); do kill -s KILL "
    "\"$pid\"; done\n"
    "for unit in NetworkManager dhcpcd systemd-networkd; do\n"
    "    ! systemctl -q is-active $unit 2>/dev/null || echo \"$unit still runs; give $dev a static address in it\" "
    ">&2\n"
    "done\n";

static const char STOP_CAVEAT[] = "This ends only dhclient, and is safe only where the address is fixed. Under "
                                  "systemd-networkd, NetworkManager or dhcpcd, give the interface a static address.";

static void expand(struct recipe *recipe, const struct node *node)
{
    const char *interface = recipe_interface(recipe, node);
    const struct node *state = node_get(node, "state");
    if (!state)
        return;
    bool stop = text_equal(state->text, "stopped");
    const char *name = recipe_add(recipe, (struct setting){.node = state,
                                                           .name = "state",
                                                           .cure = "`ss -p --packet` on the host shows who listens",
                                                           .caveat = stop ? STOP_CAVEAT : NULL,
                                                           .cuts_ssh = stop});
    if (!stop)
        recipe_needs(recipe, "dhclient");
    recipe_call(recipe, "dhcp", name, interface, state->text, NULL);
    buffer_add_text(&recipe->plain,
                    stop
                        ? STOP_SCRIPT
                        : "ss -Hp --packet | grep -q \"[*]:$dev .*dhclient\" || dhclient -nw -sf /bin/true \"$dev\"\n");
}

static const char *const states[] = {"running", "stopped", NULL};
static const struct schema rows[] = {
    RECIPE_INTERFACE_ROW,
    {.name = "state", .type = SCHEMA_CHOICE, .choices = states, .help = "Stopping keeps the address for ever."},
    {0},
};

const struct tuning_kind dhcp_client_kind = {
    .row = {.name = "dhcp_client",
            .type = SCHEMA_MAP,
            .rows = rows,
            .help = "An interface's DHCP client, whose packet socket is offered every packet."},
    .scope = "interface; host for a network manager",
    .needs = "an address that stays without renewals; dhclient to start one",
    .risk = "can cut SSH, even after an hour, where addresses are not fixed",
    .example = "dhcp_client: {state: stopped}",
    .library = "remote/tunings/kinds/dhcp_client.sh",
    .stays = true,
    .expand = expand,
};
