#include "remote/host/shell.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"

enum {
    OPEN_TIMEOUT_S = 20,
    NUDGE_S = 1,
    CHUNK_BYTES = 32 * 1024,
    MAX_WAITING_LINE_BYTES = 1024 * 1024,
};

bool shell_open(struct shell *shell, struct ssh_connection *connection, const char *command, struct error *err)
{
    uint64_t token[2];
    if (getrandom(token, sizeof token, 0) != sizeof token)
        return error_set(err, "no random numbers: %s", strerror(errno));
    *shell = (struct shell){.nudged_s = clock_now_s()};
    snprintf(shell->mark, sizeof shell->mark, "\036%016" PRIx64 "%016" PRIx64, token[0], token[1]);
    /* libssh2 cannot leave a channel half open and go on. */
    interrupt_hold(true);
    struct ssh_wait wait = {.start_s = clock_now_s(), .timeout_s = OPEN_TIMEOUT_S};
    bool ok = ssh_channel_open(connection, command, &wait, &shell->channel, err);
    interrupt_hold(false);
    return ok;
}

void shell_prepare(struct shell *shell)
{
    shell->kept = true;
    /* `command` keeps a syntax error from ending the shell. The mark's first byte is written as an escape, so that
     * no trace or listing of these functions can pass for the mark. The input is redirected for a group: bash 4 forgets
     * to put back that of `command eval` if the script has an `exec`. To bash, TMOUT is the deadline of every `read`.
     */
    buffer_printf(&shell->input,
                  "PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin; export PATH; unset TMOUT\n"
                  "perfexp_shell_run() { { command eval \"shift; $1\"; } </dev/null; }\n"
                  "perfexp_shell_end() { set +eux; command printf '\\036%s%%03d' $(($1 & 255)); "
                  "command printf '\\036%s000' >&2; }\n",
                  shell->mark + 1, shell->mark + 1);
}

void shell_load(struct shell *shell, const char *library)
{
    buffer_add_text(&shell->input, "perfexp_shell_run ");
    buffer_add_quoted(&shell->input, library);
    buffer_add_char(&shell->input, ';');
}

static void begin(struct shell *shell, struct host_call *call)
{
    size_t cap = call->cap ? call->cap : HOST_OUTPUT_CAP;
    shell->frames[0] = (struct frame){.mark = shell->mark, .cap = cap, .wants_lines = call->on_line != NULL};
    shell->frames[1] = (struct frame){.mark = shell->mark, .cap = cap};
    shell->call = call;
    shell->active_s = clock_now_s();
    call->done = false;
}

void shell_send(struct shell *shell, struct host_call *call)
{
    begin(shell, call);
    shell_load(shell, call->script);
    buffer_add_text(&shell->input, "perfexp_shell_end $?\n");
}

void shell_feed(struct shell *shell, struct host_call *call, int source)
{
    begin(shell, call);
    shell->feeding = true;
    shell->source = source;
}

static void finish(struct shell *shell, int status)
{
    struct host_call *call = shell->call;
    struct buffer *outputs[] = {&call->out, &call->errors};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        frame_end(&shell->frames[i], status);
        call->truncated |= frame_output(&shell->frames[i], outputs[i]);
        frame_release(&shell->frames[i]);
    }
    call->status = status;
    call->done = true;
    shell->call = NULL;
}

static void close_channel(struct shell *shell)
{
    if (shell->channel)
        ssh_channel_close(shell->channel);
    shell->channel = NULL;
    shell->feeding = false;
    buffer_release(&shell->input);
}

void shell_close(struct shell *shell)
{
    if (shell->call)
        finish(shell, -1);
    close_channel(shell);
}

static bool write_input(struct shell *shell, struct error *err)
{
    while (ssh_channel_write(shell->channel, &shell->input, err)) {
        if (!shell->feeding || shell->input.length)
            return true;
        char chunk[CHUNK_BYTES];
        ssize_t length = read(shell->source, chunk, sizeof chunk);
        if (length < 0)
            return errno == EINTR || error_set(err, "cannot read what is being sent: %s", strerror(errno));
        if (length == 0) {
            shell->feeding = !ssh_channel_end_input(shell->channel);
            return true;
        }
        buffer_add(&shell->input, chunk, (size_t)length);
        shell->active_s = clock_now_s();
    }
    return false;
}

/* What an idle shell prints is no call's. While lines wait to be taken, the rest stays on the host. */
static bool read_output(struct shell *shell, int stream, struct error *err)
{
    struct frame *frame = &shell->frames[stream];
    while (frame->lines.length < MAX_WAITING_LINE_BYTES) {
        char chunk[CHUNK_BYTES];
        size_t length = sizeof chunk;
        if (!ssh_channel_read(shell->channel, stream, chunk, &length, err))
            return false;
        if (length == 0)
            break;
        if (shell->call)
            frame_feed(frame, chunk, length);
    }
    return true;
}

static bool exchange(struct shell *shell, struct error *err)
{
    /* sshd's ChannelTimeout closes a session that is silent. An empty line is nothing to the shell. */
    if (shell->kept && !shell->input.length && clock_now_s() - shell->nudged_s > NUDGE_S) {
        buffer_add_char(&shell->input, '\n');
        shell->nudged_s = clock_now_s();
    }
    if (!write_input(shell, err) || !read_output(shell, 0, err) || !read_output(shell, 1, err))
        return false;
    int status;
    if (ssh_channel_ended(shell->channel, &status)) {
        close_channel(shell);
        /* With no mark, the script may not even have begun. sshd reports no status for a session that it closes. */
        if (shell->kept && shell->call && !shell->frames[0].ended && status == 0) {
            static const char why[] =
                "\nits shell ended before the script did; see sshd's log there, and its ChannelTimeout\n";
            frame_feed(&shell->frames[1], why, strlen(why));
            status = 255;
        }
        for (size_t i = 0; shell->call && i < COUNT_OF(shell->frames); i++)
            frame_end(&shell->frames[i], status);
    }
    return true;
}

bool shell_pump(struct shell *shell, struct error *err)
{
    if (shell->channel && !exchange(shell, err))
        return false;
    const struct frame *out = &shell->frames[0], *errors = &shell->frames[1];
    if (shell->call && out->ended && errors->ended && out->lines.length == 0) {
        double took_s = clock_now_s() - shell->active_s;
        if (shell->quickest_s == 0 || took_s < shell->quickest_s)
            shell->quickest_s = took_s;
        finish(shell, out->status);
    }
    return true;
}
