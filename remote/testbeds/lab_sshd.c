/* The lab listens on no port. For each connection the controller sends one end of a socket pair to the supervisor's
 * child, which starts `sshd -i` on it inside that host. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "remote/testbeds/lab.h"

/* One host's index, with a descriptor attached. */
struct dial_message {
    size_t index;
    struct iovec body;
    _Alignas(struct cmsghdr) char attachment[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static void dial_message_init(struct dial_message *dial)
{
    *dial = (struct dial_message){.body = {&dial->index, sizeof dial->index}};
    dial->message = (struct msghdr){.msg_iov = &dial->body, .msg_iovlen = 1, .msg_control = dial->attachment};
    dial->message.msg_controllen = sizeof dial->attachment;
}

/* TEXT as it must stand between double quotes in sshd_config. Some keywords also expand %. */
static const char *escaped(struct arena *arena, const char *text, bool expands)
{
    struct buffer out = {0};
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (*text == '%' && expands))
            buffer_add_char(&out, *text == '%' ? '%' : '\\');
        buffer_add_char(&out, *text);
    }
    return buffer_finish(&out, arena);
}

static bool configure_host(const struct lab_host *host, struct error *err)
{
    const struct lab *lab = host->lab;
    struct arena *arena = lab->arena;
    /* The hosts find the programs that the user would. */
    const char *search = getenv("PATH");
    search = arena_printf(arena, "%s%s/usr/local/bin:/usr/bin:/bin", search ? search : "", search ? ":" : "");
    const char *config = arena_printf(arena,
                                      "HostKey \"%s\"\n"
                                      "AuthorizedKeysFile \"%s\"\n"
                                      "SetEnv \"PATH=%s\" \"HOME=%s\"\n"
                                      "StrictModes no\n"
                                      "PermitRootLogin yes\n"
                                      "PasswordAuthentication no\n"
                                      "PermitUserRC no\n"
                                      "LogLevel INFO\n",
                                      escaped(arena, lab_path(lab, "host_key"), false),
                                      escaped(arena, lab_path(lab, "authorized_keys"), true),
                                      escaped(arena, search, false), escaped(arena, host->work, false));
    const char *folder = lab_path(lab, arena_printf(arena, "hosts/%s", host->name));
    return file_make_folders(folder, err) &&
           supervisor_write(&lab->supervisor, arena_printf(arena, "%s.conf", host->name), config, 0600, err);
}

bool lab_configure_sshd(const struct lab *lab, struct error *err)
{
    const char *authorized = arena_printf(lab->arena, "%s\n", ssh_key_line(lab->arena, lab->user_key.blob));
    bool ok =
        supervisor_write(&lab->supervisor, "host_key", ssh_key_private_text(&lab->host_key, lab->arena), 0600, err) &&
        supervisor_write(&lab->supervisor, "authorized_keys", authorized, 0600, err);
    for (size_t i = 0; ok && i < lab->host_count; i++)
        ok = configure_host(&lab->hosts[i], err);
    return ok;
}

static _Noreturn void become_sshd(const struct lab_host *host, int connection)
{
    const struct lab *lab = host->lab;
    const char *config = lab_path(lab, arena_printf(lab->arena, "%s.conf", host->name));
    dup2(connection, STDIN_FILENO);
    dup2(connection, STDOUT_FILENO);
    const char *log = lab_path(lab, arena_printf(lab->arena, "%s.log", host->name));
    dup2(open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    if ((!lab->isolated || lab_join(host)) && sched_setaffinity(0, sizeof host->cpus, &host->cpus) == 0)
        execl(lab->sshd, lab->sshd, "-i", "-E", log, "-f", config, (char *)NULL);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", lab->sshd, strerror(errno));
    _exit(1);
}

void lab_serve(void *context, int socket)
{
    const struct lab *lab = context;
    signal(SIGCHLD, SIG_IGN); /* which reaps the lab's orphans too */
    for (;;) {
        struct dial_message dial;
        dial_message_init(&dial);
        ssize_t length = recvmsg(socket, &dial.message, MSG_CMSG_CLOEXEC);
        if (length < 0 && errno == EINTR)
            continue;
        const struct cmsghdr *attachment = CMSG_FIRSTHDR(&dial.message);
        if (length <= 0 || !attachment)
            return;
        int connection;
        memcpy(&connection, CMSG_DATA(attachment), sizeof connection);
        if (fork() == 0)
            become_sshd(&lab->hosts[dial.index], connection);
        close(connection);
    }
}

bool lab_dial(void *context, int *socket, struct error *err)
{
    const struct lab_host *host = context;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, "cannot make a socket: %s", strerror(errno));
    *socket = ends[0];
    struct dial_message dial;
    dial_message_init(&dial);
    dial.index = (size_t)(host - host->lab->hosts);
    struct cmsghdr header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(dial.attachment, &header, sizeof header);
    memcpy(dial.attachment + CMSG_LEN(0), &ends[1], sizeof(int));
    bool sent = sendmsg(host->lab->supervisor.socket, &dial.message, MSG_NOSIGNAL) > 0;
    close(ends[1]);
    return sent || error_as(err, ERROR_HOST_LOST, "the lab has been killed");
}
