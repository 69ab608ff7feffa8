/* `testbed: vm`: QEMU guests. Each has eth0, on which SSH arrives from a port of this machine's loopback, and eth1,
 * which carries the load to the other guests. What they write to their disks is dropped when they end. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "remote/testbeds/kind.h"
#include "remote/testbeds/supervisor.h"
#include "remote/testbeds/vm_image.h"

enum {
    START_TIMEOUT_S = 120,
    BOOT_TIMEOUT_S = 900,
    SETTINGS_DISK_BYTES = 4096,
};

const struct schema vm_rows[] = {
    {"clients", SCHEMA_INTEGER, "How many guests send the load.", "1", .min = 1, .max = 8},
    {"count", SCHEMA_INTEGER, "How many such sets of guests share the rounds.", "1", .min = 1, .max = 16},
    {"cpus", SCHEMA_INTEGER, "The CPUs of each guest.", "2", .min = 1, .max = 64},
    {"memory_mb", SCHEMA_INTEGER, "The memory of each guest, in MiB.", "1024", .min = 256, .max = 1024 * 1024},
    {0},
};

struct guest {
    const char *name, *address;
    int port;
    int cable[2]; /* of all but the server: its own end, and the server's */
};

struct guests {
    struct arena *arena;
    const struct node *options;
    struct vm_image image;
    struct supervisor supervisor;
    struct ssh_key host_key, user_key;
    struct guest *items;
    size_t count;
};

static const char *file_of(const struct guests *guests, const struct guest *guest, const char *suffix)
{
    return supervisor_path(&guests->supervisor, guests->arena,
                           arena_printf(guests->arena, "%s%s", guest->name, suffix));
}

/* Read by vm_guest.sh at each boot. On a disk, the host key is in no argument list. */
static bool write_settings(const struct guests *guests, const struct guest *guest, struct error *err)
{
    struct arena *arena = guests->arena;
    const char *settings = arena_printf(arena, "name=%s address=%s user_key=%s host_key=%s\n", guest->name,
                                        guest->address, shell_quote(arena, ssh_key_line(arena, guests->user_key.blob)),
                                        shell_quote(arena, ssh_key_private_text(&guests->host_key, arena)));
    return supervisor_write(&guests->supervisor, arena_printf(arena, "%s.settings", guest->name),
                            arena_printf(arena, "%-*s", SETTINGS_DISK_BYTES, settings), 0600, err);
}

/* The server's QEMU has a hub, into which its own eth1 and each other guest's cable are plugged. */
static void add_load_network(struct qemu_command *command, const struct guests *guests, size_t index)
{
    if (index > 0)
        qemu_add(command, "-netdev", "socket,id=load,fd=%d", guests->items[index].cable[0]);
    else
        qemu_add(command, "-netdev", "hubport,id=load,hubid=0");
    for (size_t i = 1; index == 0 && i < guests->count; i++) {
        qemu_add(command, "-netdev", "socket,id=cable%zu,fd=%d", i, guests->items[i].cable[1]);
        qemu_add(command, "-netdev", "hubport,id=port%zu,hubid=0,netdev=cable%zu", i, i);
    }
    qemu_add(command, "-device", "virtio-net-pci,netdev=load,romfile=,mac=52:54:00:00:01:%02zx", index + 1);
}

/* QEMU goes into the background once it has started, so a failure is known at once. The supervisor then inherits it. */
static bool start_guest(const struct guests *guests, size_t index, struct error *err)
{
    const struct guest *guest = &guests->items[index];
    struct qemu_command command = qemu_begin(&guests->image, guests->arena, file_of(guests, guest, ".log"));
    qemu_add(&command, "-name", "perfexp-%s", guest->name);
    qemu_add(&command, "-smp", "%d", (int)node_integer(guests->options, "cpus", 2));
    qemu_add(&command, "-m", "%d", (int)node_integer(guests->options, "memory_mb", 1024));
    qemu_add_disk(&command, guests->image.disk, ",snapshot=on");
    qemu_add_disk(&command, file_of(guests, guest, ".settings"), ",readonly=on");
    qemu_add(&command, "-netdev", "user,id=ssh,ipv6=off,hostfwd=tcp:127.0.0.1:%d-:22", guest->port);
    qemu_add(&command, "-device", "virtio-net-pci,netdev=ssh,romfile=");
    add_load_network(&command, guests, index);
    qemu_add(&command, "-daemonize", NULL);
    return (write_settings(guests, guest, err) && child_run(command.words, START_TIMEOUT_S, NULL, NULL, err)) ||
           error_wrap(err, "cannot start the guest '%s'", guest->name);
}

static bool start_guests(void *context, struct error *err)
{
    struct guests *guests = context;
    for (size_t i = 1; i < guests->count; i++)
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, guests->items[i].cable) != 0)
            return error_set(err, "cannot make a socket: %s", strerror(errno));
    for (size_t i = 0; i < guests->count; i++)
        if (!start_guest(guests, i, err))
            return false;
    return true;
}

static bool find_free_port(int *port, struct error *err)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool ok = (bind(probe, (struct sockaddr *)&address, sizeof address) == 0 &&
               getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) ||
              error_set(err, "cannot find a free port on 127.0.0.1: %s", strerror(errno));
    close(probe);
    *port = ntohs(address.sin_port);
    return ok;
}

static bool plan_guests(struct guests *guests, const struct testbed *testbed, struct error *err)
{
    guests->count = testbed->name_count;
    guests->items = ARENA_NEW(guests->arena, struct guest, guests->count);
    for (size_t i = 0; i < guests->count; i++) {
        guests->items[i].name = testbed->names[i];
        guests->items[i].address = arena_printf(guests->arena, "10.0.0.%zu", i + 1);
        if (!find_free_port(&guests->items[i].port, err))
            return false;
    }
    return true;
}

static bool log_in(struct testbed *testbed, const struct guest *guest, const struct testbed_request *request,
                   struct error *err)
{
    const struct guests *guests = testbed->state;
    struct host *host = testbed_add_host(testbed, request, guest->name);
    host->address = guest->address;
    struct ssh_target target = {
        .typed = host->target,
        .user = "admin",
        .hostname = "127.0.0.1",
        .port = guest->port,
        .key = &guests->user_key,
        .host_key = guests->host_key.blob,
        .log = file_of(guests, guest, ".log"),
    };
    return host_open(host, &target, testbed_peer(testbed, host), BOOT_TIMEOUT_S, err);
}

static bool open_guests(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                        struct error *err)
{
    struct arena *arena = &testbed->arena;
    struct guests *guests = testbed->state = ARENA_NEW(arena, struct guests, 1);
    *guests = (struct guests){.arena = arena, .options = options};
    if (!vm_image_get(&guests->image, arena, request, err) || !ssh_key_generate(&guests->host_key, arena, err) ||
        !ssh_key_generate(&guests->user_key, arena, err) || !supervisor_open(&guests->supervisor, arena, err) ||
        !plan_guests(guests, testbed, err))
        return false;
    bool kvm = guests->image.kvm;
    facts_add(&testbed->facts, arena, "accelerator", kvm ? "kvm" : "tcg");
    testbed_notice(testbed, "the hosts are QEMU guests with %s, so the run is a rehearsal and its timings mean nothing",
                   kvm ? "an emulated network" : "emulated CPUs and an emulated network");
    testbed_progress(request,
                     kvm ? "booting the guests" : "booting the guests, which without KVM takes a minute or so");
    struct supervisor_task task = {.set_up = start_guests, .context = guests};
    if (!supervisor_start(&guests->supervisor, &task, (double)guests->count * START_TIMEOUT_S, err))
        return false;
    for (size_t i = 0; i < guests->count; i++)
        if (!log_in(testbed, &guests->items[i], request, err))
            return false;
    return true;
}

static bool enter_guest(struct testbed *testbed, size_t index, const char **command, struct error *err)
{
    struct arena *arena = &testbed->arena;
    const struct guests *guests = testbed->state;
    const struct supervisor *supervisor = &guests->supervisor;
    /* ssh parts the value of an option at its spaces. */
    const char *known =
        arena_printf(arena, "UserKnownHostsFile=\"%s\"", supervisor_path(supervisor, arena, "known_hosts"));
    *command = arena_printf(arena, "ssh -i %s -o IdentitiesOnly=yes -o %s -p %d admin@127.0.0.1",
                            shell_quote(arena, supervisor_path(supervisor, arena, "user_key")),
                            shell_quote(arena, known), guests->items[index].port);
    return supervisor_write(supervisor, "user_key", ssh_key_private_text(&guests->user_key, arena), 0600, err) &&
           supervisor_write(supervisor, "known_hosts",
                            arena_printf(arena, "* %s\n", ssh_key_line(arena, guests->host_key.blob)), 0600, err);
}

static void close_guests(struct testbed *testbed)
{
    struct guests *guests = testbed->state;
    supervisor_close(&guests->supervisor);
    ssh_key_release(&guests->host_key);
    ssh_key_release(&guests->user_key);
}

const struct testbed_kind vm_kind = {
    .name = "vm",
    .traits = {.emulated = true, .local = true, .allow_reboot = true, .allow_insecure = true},
    .outline = testbed_outline_own,
    .open = open_guests,
    .entry = enter_guest,
    .close = close_guests,
};
