/* The lab's namespaces, mounts and network. All of this runs in the supervisor and its child, and dies with them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "remote/testbeds/lab.h"

enum {
    IP_TIMEOUT_S = 30,
    MAX_PASSWD_BYTES = 16 * 1024 * 1024,
    SAFE_MOUNT = MS_NOSUID | MS_NODEV | MS_NOEXEC,
};

/* Several queues, so that channels, XPS and RPS have something to act on. */
#define QUEUES "numtxqueues 4 numrxqueues 4"

static const char *const namespace_files[LAB_NAMESPACE_COUNT] = {
    [LAB_NETWORK] = "/proc/self/ns/net",
    [LAB_MOUNTS] = "/proc/self/ns/mnt",
    [LAB_HOSTNAME] = "/proc/self/ns/uts",
};

static bool worked(long result, const char *what, struct error *err)
{
    return result >= 0 || error_set(err, "%s: %s", what, strerror(errno));
}

static bool write_setting(const char *path, const char *text, struct error *err)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = worked(descriptor < 0 ? -1 : write(descriptor, text, strlen(text)), path, err);
    close(descriptor);
    return ok;
}

bool lab_enter_namespaces(void *context, struct error *err)
{
    const struct lab *lab = context;
    if (!lab->rootless)
        return worked(unshare(CLONE_NEWPID), "making a PID namespace", err);
    /* The ids map to themselves: an sshd that believes it is root would change groups, which is denied here. */
    const char *users = arena_printf(lab->arena, "%u %u 1", geteuid(), geteuid());
    const char *groups = arena_printf(lab->arena, "%u %u 1", getegid(), getegid());
    return worked(unshare(CLONE_NEWUSER | CLONE_NEWPID), "making a user namespace", err) &&
           write_setting("/proc/self/setgroups", "deny", err) && write_setting("/proc/self/uid_map", users, err) &&
           write_setting("/proc/self/gid_map", groups, err);
}

/* Without uid 0, only ambient capabilities survive exec and so reach ip, sshd and the hosts' commands. */
static bool pass_on_capabilities(struct error *err)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (!worked(syscall(SYS_capget, &header, sets), "reading capabilities", err))
        return false;
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        sets[i].inheritable = sets[i].permitted;
    if (!worked(syscall(SYS_capset, &header, sets), "keeping capabilities", err))
        return false;
    for (unsigned long capability = 0; prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0UL, 0UL) == 0;)
        capability++;
    return true;
}

/* What real root could use on the whole machine, namespaces or not. */
static bool drop_machine_wide_capabilities(struct error *err)
{
    static const unsigned long capabilities[] = {CAP_SYS_MODULE, CAP_SYS_TIME, CAP_SYS_BOOT, CAP_SYS_RAWIO,
                                                 CAP_AUDIT_CONTROL};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (!worked(prctl(PR_CAPBSET_DROP, capabilities[i], 0UL, 0UL, 0UL), "dropping capabilities", err))
            return false;
    return true;
}

static bool bind_over(const char *source, const char *path, struct error *err)
{
    return mount(source, path, NULL, MS_BIND, NULL) == 0 || error_set(err, "mounting %s: %s", path, strerror(errno));
}

static bool mount_fresh(const char *type, const char *path, struct error *err)
{
    return mount(type, path, type, SAFE_MOUNT, NULL) == 0 || error_set(err, "mounting %s: %s", path, strerror(errno));
}

/* WRITABLE, which may be NULL, is a folder below PATH that stays so. */
static bool make_read_only(const char *path, const char *writable, struct error *err)
{
    if (access(path, F_OK) != 0)
        return true;
    return bind_over(path, path, err) && (!writable || bind_over(writable, writable, err)) &&
           worked(mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | SAFE_MOUNT, NULL), path, err);
}

/* The real account may be locked, or have a shell or rc files that get in the way. */
static bool add_account(const struct lab *lab, struct error *err)
{
    struct buffer accounts = {0};
    buffer_printf(&accounts, "%s:*:%u:%u::" LAB_HOSTS_FOLDER ":/bin/sh\n", lab->user, geteuid(), getegid());
    bool ok = file_read("/etc/passwd", MAX_PASSWD_BYTES, &accounts, err);
    if (!strstr(accounts.data, "\nsshd:"))
        buffer_add_text(&accounts, "\nsshd:*:65534:65534::/run/sshd:/usr/sbin/nologin\n");
    ok = ok && supervisor_write(&lab->supervisor, "passwd", accounts.data, 0644, err) &&
         bind_over(lab_path(lab, "passwd"), "/etc/passwd", err);
    buffer_release(&accounts);
    return ok;
}

static bool build_shared_mounts(const struct lab *lab, struct error *err)
{
    return worked(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "making mounts private", err) &&
           mount_fresh("proc", "/proc", err) && make_read_only("/proc/sys", "/proc/sys/net", err) &&
           make_read_only("/proc/irq", NULL, err) && make_read_only("/proc/sysrq-trigger", NULL, err) &&
           add_account(lab, err);
}

/* A /run of its own hides the machine's service manager from a host. The cache may itself be under /run. */
static bool build_run(const struct lab *lab, struct error *err)
{
    const char *sources[] = {lab->cache, lab->supervisor.folder, lab_path(lab, "hosts")};
    const char *paths[] = {lab->cache, lab->supervisor.folder, LAB_HOSTS_FOLDER};
    int kept[COUNT_OF(sources)];
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        kept[i] = open(sources[i], O_PATH | O_CLOEXEC);
    bool ok = worked(mount("tmpfs", "/run", "tmpfs", MS_NOSUID | MS_NODEV, "mode=755"), "mounting /run", err) &&
              worked(mkdir("/run/sshd", 0755), "/run/sshd", err);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (ok && access(paths[i], F_OK) != 0)
            ok = file_make_folders(paths[i], err) &&
                 bind_over(arena_printf(lab->arena, "/proc/self/fd/%d", kept[i]), paths[i], err);
        close(kept[i]);
    }
    return ok;
}

static bool hold_namespaces(struct lab_host *host, struct error *err)
{
    for (size_t i = 0; i < LAB_NAMESPACE_COUNT; i++) {
        /* Not closed on exec, so that ip can name the network. */
        host->namespaces[i] = open(namespace_files[i], O_RDONLY);
        if (!worked(host->namespaces[i], namespace_files[i], err))
            return false;
    }
    return true;
}

bool lab_join(const struct lab_host *host)
{
    for (size_t i = 0; i < LAB_NAMESPACE_COUNT; i++)
        if (setns(host->namespaces[i], 0) != 0)
            return false;
    return true;
}

static bool join(const struct lab_host *host, struct error *err)
{
    return worked(lab_join(host) ? 0 : -1, "entering a namespace", err);
}

static bool build_host(struct lab_host *host, struct error *err)
{
    return worked(unshare(CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWUTS), "making a host's namespaces", err) &&
           worked(sethostname(host->name, strlen(host->name)), "setting a host's name", err) &&
           mount_fresh("sysfs", "/sys", err) && make_read_only("/sys", "/sys/devices/virtual/net", err) &&
           build_run(host->lab, err) && hold_namespaces(host, err);
}

static bool run_ip(const struct lab *lab, const char *commands, struct error *err)
{
    const char *argv[] = {lab->ip, "-batch", lab_path(lab, "ip-commands"), NULL};
    return supervisor_write(&lab->supervisor, "ip-commands", commands, 0600, err) &&
           child_run(argv, IP_TIMEOUT_S, NULL, NULL, err);
}

/* Two hosts share one veth pair. More meet at a bridge, which lives in the namespace of this process. */
static bool link_hosts(const struct lab *lab, struct error *err)
{
    static const char end[] = "name eth0 " QUEUES " netns /proc/self/fd/";
    struct buffer commands = {0};
    if (lab->host_count == 2) {
        buffer_printf(&commands, "link add %s%d type veth peer %s%d\n", end, lab->hosts[0].namespaces[LAB_NETWORK], end,
                      lab->hosts[1].namespaces[LAB_NETWORK]);
    } else {
        buffer_add_text(&commands, "link add name switch up type bridge\n");
        for (size_t i = 0; i < lab->host_count; i++)
            buffer_printf(&commands,
                          "link add name port%zu mtu 65535 " QUEUES " type veth peer mtu 1500 %s%d\n"
                          "link set port%zu master switch up\n",
                          i, end, lab->hosts[i].namespaces[LAB_NETWORK], i);
    }
    return run_ip(lab, buffer_finish(&commands, lab->arena), err);
}

static bool bring_up(const struct lab_host *host, struct error *err)
{
    const char *commands =
        arena_printf(host->lab->arena, "link set lo up\naddress add %s/24 dev eth0\nlink set eth0 up\n", host->address);
    return join(host, err) && run_ip(host->lab, commands, err);
}

bool lab_build_hosts(void *context, struct error *err)
{
    struct lab *lab = context;
    struct lab_host base = {0};
    bool ok = worked(unshare(CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC), "making namespaces", err) &&
              (lab->rootless ? pass_on_capabilities(err) : drop_machine_wide_capabilities(err)) &&
              build_shared_mounts(lab, err) && hold_namespaces(&base, err);
    for (size_t i = 0; ok && i < lab->host_count; i++)
        ok = build_host(&lab->hosts[i], err) && join(&base, err);
    ok = ok && link_hosts(lab, err);
    for (size_t i = 0; ok && i < lab->host_count; i++)
        ok = bring_up(&lab->hosts[i], err);
    return ok && join(&base, err);
}
