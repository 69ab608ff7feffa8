#include "experiments/run/message.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

#include "base/buffer.h"

#define ABSENT SIZE_MAX

struct header {
    size_t kind;
    size_t lengths[MESSAGE_MOST_FIELDS];
};

static bool transfer(int socket, char *bytes, size_t length, bool sending)
{
    while (length > 0) {
        ssize_t moved = sending ? send(socket, bytes, length, MSG_NOSIGNAL) : recv(socket, bytes, length, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        bytes += moved;
        length -= (size_t)moved;
    }
    return true;
}

bool message_send(int socket, const struct message *message)
{
    struct header header = {.kind = message->kind};
    for (size_t i = 0; i < MESSAGE_MOST_FIELDS; i++) {
        const struct message_field *field = &message->fields[i];
        header.lengths[i] = !field->text ? ABSENT : field->length ? field->length : strlen(field->text);
    }
    struct buffer bytes = {0};
    buffer_add(&bytes, &header, sizeof header);
    for (size_t i = 0; i < MESSAGE_MOST_FIELDS; i++)
        if (message->fields[i].text)
            buffer_add(&bytes, message->fields[i].text, header.lengths[i]);
    bool ok = transfer(socket, bytes.data, bytes.length, true);
    buffer_release(&bytes);
    return ok;
}

bool message_receive(int socket, struct arena *arena, struct message *message)
{
    struct header header;
    if (!transfer(socket, (char *)&header, sizeof header, false))
        return false;
    *message = (struct message){.kind = (enum message_kind)header.kind};
    for (size_t i = 0; i < MESSAGE_MOST_FIELDS; i++) {
        if (header.lengths[i] == ABSENT)
            continue;
        char *text = arena_alloc(arena, header.lengths[i] + 1, 1);
        if (!transfer(socket, text, header.lengths[i], false))
            return false;
        message->fields[i] = (struct message_field){text, header.lengths[i]};
    }
    return true;
}
